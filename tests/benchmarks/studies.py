"""Fitting tables to cases beside pyAgrum's learner, and the value of a study. Times are of the processor."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyagrum as gum

import influence
from tests.analysis.learning.networks import draw_cases, random_network, structure, write_cases
from tests.benchmarks.peer import to_bayes_net
from tests.benchmarks.timing import print_table, verdict

PEER_ROUNDS = 2  # of EM, since all that it needs would take minutes


def seconds(job, *arguments, **keywords):
    start = time.process_time()
    job(*arguments, **keywords)
    return time.process_time() - start


def fit_by_peer(path, network, has_missing):
    chance = structure(network)["chance"]
    template = to_bayes_net({"chance": {name: node | {"table": network[name][1]} for name, node in chance.items()}})
    learner = gum.BNLearner(str(path), template, ["?"])
    learner.setNumberOfThreads(1)
    learner.useSmoothingPrior(1)
    if has_missing:
        learner.useEM(1e-9)
        learner.EMsetMaxIter(PEER_ROUNDS)
    return learner.learnParameters(template.dag())


def fit_times(network, count, missing, with_peer):
    """Our time, and pyAgrum's if it is wanted."""
    model, cases = (
        influence.from_dict(structure(network)),
        draw_cases(np.random.default_rng(1), network, count, missing),
    )
    with TemporaryDirectory() as folder:
        path = write_cases(Path(folder, "cases.csv"), network, cases, "?")
        ours = seconds(influence.fit, model, path)
        return ours, seconds(fit_by_peer, path, network, missing > 0) if with_peer else None


def fitting_rows():
    network = random_network(np.random.default_rng(0), 20, most_parents=3)
    fit_times(network, 100, 0, False)  # which imports what is needed
    ours, peers = np.min([fit_times(network, 1_000_000, 0, True) for _ in range(3)], axis=0)  # one run varies by half
    yield ["fit 1,000,000 cases of 20 nodes from CSV", f"{ours:.1f} s", "10 s", verdict(ours < 10)]
    yield ["pyAgrum's time, over ours", f"{peers / ours:.2f}", 2, verdict(peers >= 2 * ours)]
    ours, _ = fit_times(network, 100_000, 0.1, False)
    yield ["fit 100,000 cases, a tenth of the cells missing", f"{ours:.1f} s", "30 s", verdict(ours < 30)]
    ours, peers = fit_times(network, 5000, 0.1, True)
    job = f"pyAgrum's first {PEER_ROUNDS} rounds on 5,000 such cases, over our whole fit"
    yield [job, f"{peers / ours:.0f}", 2, verdict(peers >= 2 * ours)]


def study_rows():
    def study(sizes):
        start = time.thread_time()  # BLAS's other threads spin while they wait, which would count as work
        influence.study("sick-sicker", data="binomial(n, life_sick)", sizes=sizes)
        return time.thread_time() - start

    ten = study("50:500:50")
    yield ["study of Sick-Sicker, ten sizes, with its imports", f"{ten:.1f} s", "10 s", verdict(ten < 10)]
    yield ["ten sizes, over one", f"{study('50:500:50') / study(250):.1f}", "", ""]


def run() -> None:
    print_table(["Job", "Measured", "Target", ""], [*fitting_rows(), *study_rows()])
