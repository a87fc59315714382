"""How long a report and the explorer keep a reader waiting."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import numpy as np

import influence
from tests.benchmarks.explored_kinds import visits
from tests.benchmarks.timing import best_time, print_table, verdict
from tests.web.support import serving

CLIENTS, VISITS = 8, 50


def network(count, seed=0):
    """A Bayesian network whose nodes have two to four states, and up to three parents among the last fifteen."""
    rng = np.random.default_rng(seed)
    sizes, nodes = rng.integers(2, 5, count), {}
    for at, size in enumerate(sizes):
        parents = rng.permutation(np.arange(max(at - 15, 0), at))[: rng.integers(1, 4)]
        table = rng.dirichlet(np.ones(size), sizes[parents])
        nodes[f"n{at}"] = {
            "states": [f"s{s}" for s in range(size)],
            "parents": [f"n{p}" for p in parents],
            "table": table,
        }
    return influence.from_dict({"chance": nodes})


def million_rules():
    seen = {name: {"states": {"from": 1, "to": 100}, "distribution": "uniform()"} for name in "abc"}
    decisions = {"act": {"options": ["no", "yes"], "observes": list(seen)}}
    utilities = {"gain": {"value": "a * b - 30 * c if act == 'yes' else 0"}}
    return influence.from_dict({"chance": seen, "decisions": decisions, "utilities": utilities})


def ask(address, path, query):
    with urlopen(f"{address}{path}?{urlencode(query)}") as response:
        return json.load(response)


def state(address, query):
    answer = ask(address, "state", query)
    assert "errors" not in answer, answer
    return answer


def update_time(model, queries):
    """The median over HTTP, each scenario being new to the server."""
    with serving(model) as address:
        state(address, {})
        return statistics.median(best_time(lambda query=query: state(address, query), most=1)[1] for query in queries)


def mixed_up():
    """How many answers to clients at work at once are not about their own evidence."""

    def visit(client):
        wrong = 0
        for turn in range(VISITS):
            black, draws = (client + turn) % 11, [1, 2, 5, 10, 25][turn % 5]
            nodes = state(address, {"given.black": black, "given.sample_size": draws})["nodes"]
            bars = {node["name"]: [bar["share"] for bar in node["bars"]] for node in nodes}
            wrong += not np.allclose([bars["black"][black], bars["result"][0]], [1, (1 - black / 10) ** draws])
        return wrong

    with serving("tokens-belief") as address, ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(visit, range(CLIENTS)))


def visit_row(visit):
    """The time of each step of a visit over HTTP, on a server that has shown a page before."""
    steps = [
        ("state", {}),
        ("state", visit.evidence),
        ("state", visit.slider),
        ("view", {"view": "risk"}),
        ("view", {"view": "tornado"}),
        ("view", {"view": "tornado", **visit.evidence}),
    ]
    row = [visit.name]
    with serving(visit.model) as address:
        state(address, visit.start)
        for path, query in steps:
            answer, seconds = best_time(partial(ask, address, path, visit.start | query), most=3)
            row.append(f"{'refused in ' if 'errors' in answer else ''}{seconds:.2f} s")
    return row


def report_time(words, folder):
    command = [sys.executable, "-m", "influence", "report", *words.split(), "-o", Path(folder, "report.html")]
    return best_time(lambda: subprocess.run(command, check=True, capture_output=True), 8)[1]


def run():
    rows = []

    def timed(job, seconds, target=None):
        rows.append(
            [
                job,
                f"{seconds * 1000:,.0f} ms",
                *([f"under {target * 1000:,.0f} ms", verdict(seconds < target)] if target else ["", ""]),
            ]
        )

    with tempfile.TemporaryDirectory() as folder:
        seconds = {name: report_time(name, folder) for name in ("tokens", "pump", "incoming-lot --against 200,5")}
    for name, each in seconds.items():
        timed(f"report on {name}, whole command", each, 2 if name == "tokens" else None)
    ratio = seconds["incoming-lot --against 200,5"] / seconds["tokens"]
    rows.append(["the last against the first", f"{ratio:.2f} times", "at most 2", verdict(ratio <= 2)])
    for name, model in [("200 nodes", network(200)), ("a million rules, without their CSV", million_rules())]:
        start, page = time.perf_counter(), influence.report(model).to_html()
        timed(f"report on {name} ({len(page) / 1000:.0f} kB)", time.perf_counter() - start)
    sliding = [
        {"set.draw_cost": 0.01 + turn / 50, "given.result": "positive", "fix.sample_size": 5} for turn in range(20)
    ]
    sliding += [{"set.draw_cost": 0.01 + turn / 50} for turn in range(21)]
    timed("explorer update on tokens", update_time("tokens", sliding), 0.05)
    clicks = [{f"given.n{(turn + 23 * more) % 70}": "s1" for more in range(3)} for turn in range(40)]
    timed("explorer update on 70 nodes", update_time(network(70), clicks), 0.2)
    timed("explorer update on 700 nodes", update_time(network(700), clicks[:10]))
    for months in (12, 120):
        readings = [
            {"set.months": months, "period": month, f"given.reading_{month}": "noisy"} for month in range(3, 10)
        ]
        timed(f"explorer update on the pump, {months} months", update_time("pump", readings))
    for size in (5000, 50000):
        counts = [{"set.lot_size": size, "fix.drawn": 30 + turn, "given.found": 1} for turn in range(7)]
        timed(f"explorer update on a lot of {size:,}", update_time("incoming-lot", counts))
    wrong = mixed_up()
    rows.append(
        [f"answers mixed up among {CLIENTS} clients", f"{wrong} of {CLIENTS * VISITS}", "none", verdict(not wrong)]
    )
    print_table(["Job", "Figure", "Target", ""], rows)
    steps = ["First page", "Evidence", "Slider", "Risk", "Tornado", "Tornado after evidence"]
    print_table(["The explorer on", *steps], list(map(visit_row, visits())))
