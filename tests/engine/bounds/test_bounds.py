"""Answers for what no exact method fits: the value is what it claims, and the optimum lies between the bounds."""

import math

import numpy as np
import pytest
from pytest import approx

import influence
from influence import LimitError
from influence.api.arguments.scenario import pose
from influence.engine.bounds.allowance import Allowance
from influence.engine.bounds.mini_buckets import MiniBuckets
from influence.engine.sampling.sampler import ForwardSampler
from influence.model.budget.clock import Deadline
from influence.model.budget.limits import Limits
from influence.model.strategy import FIRST_OPTION
from tests.benchmarks import families
from tests.commands import run, run_json
from tests.reference import Joint, plain_elimination, random_diagram, random_evidence

TINY = {"time_limit": 1e-9, "max_memory": "100KB"}


def small_problems(count, memory="perfect", forbidden=False):
    for seed in range(count):
        document = random_diagram(seed, memory, forbidden, decisions=3, chance=7)
        evidence = random_evidence(document, seed) if seed % 2 else {}
        joint = Joint(document, **evidence)
        if joint.evidence_probability() > 0.1:
            yield influence.from_dict(document), evidence, joint


def earned(joint, solution, risk_tolerance=None):
    """The strategy's true value. It may look only at what each decision knows."""
    known = set()
    for name, decision in joint.model["decisions"].items():
        known = {*decision["observes"], *(known if joint.model["memory"] == "perfect" else ())}
        assert set(solution.strategy.policies[name].inputs) <= known
        known.add(name)
    policies = {name: (policy.inputs, policy.choices) for name, policy in solution.strategy.policies.items()}
    return joint.worth(joint.following(policies), risk_tolerance)


def mini_bucket_bound(network, most_cells, largest_loss=1000):
    sampler = ForwardSampler(network, range(len(network.variables)), Limits.of())
    typical = sampler.histories(20, dict.fromkeys(network.decisions, FIRST_OPTION), 0.5)
    allowance = Allowance(math.inf, Deadline(math.inf))
    return MiniBuckets(sampler.network, most_cells, typical, Limits.of(), allowance).bound(largest_loss)


@pytest.mark.parametrize("forbidden", [False, True])
def test_the_bound_is_true_however_small_its_terms(forbidden):
    for model, evidence, joint in small_problems(150, forbidden=forbidden):
        network, best = pose(model, **evidence).network(), joint.best_with_recall()
        for most_cells in (1, 4, 16):
            assert mini_bucket_bound(network, most_cells) >= best - 1e-9
        assert mini_bucket_bound(network, 16, largest_loss=5) >= best - 1e-9
        if not forbidden:
            assert mini_bucket_bound(network, 10**6) == approx(best, abs=1e-9)


@pytest.mark.parametrize(
    "document",
    [families.tangle(30, 4, 8), families.hidden_state(4, 3, 2, 2), families.observed_state(3, 4, 2, 2)],
    ids=["tangle", "hidden", "observed"],
)
def test_larger_terms_close_the_gap(document):
    network, best = influence.from_dict(document).diagram.network, plain_elimination(document)
    bounds = [mini_bucket_bound(network, cells) for cells in (2, 8, 32, 256, 2**20)]
    assert min(bounds) >= best - 1e-9
    assert bounds[0] > best + 1e-3
    assert bounds[-1] == approx(best)


@pytest.mark.parametrize("is_simulated", [False, True])
@pytest.mark.parametrize(
    ("memory", "forbidden", "risk_tolerance"),
    [("perfect", False, None), ("limited", False, None), ("perfect", True, None), ("perfect", False, 20.0)],
)
def test_with_tiny_limits_the_answer_brackets_the_optimum(monkeypatch, is_simulated, memory, forbidden, risk_tolerance):
    if is_simulated:
        monkeypatch.setattr("influence.engine.bounds.search._exact_value", lambda *arguments: None)
    scores, losses = [], []
    for model, evidence, joint in small_problems(30, memory, forbidden):
        if memory == "limited" and joint.strategy_count() > 600:
            continue
        best = (joint.best_with_recall if memory == "perfect" else joint.best_without_recall)(risk_tolerance)
        try:
            solution = influence.solve(model, risk_tolerance=risk_tolerance, **evidence, **TINY)
        except influence.InfluenceError as error:
            assert forbidden and "forbidden" in str(error)
            assert is_simulated or best == -math.inf
            continue
        value = earned(joint, solution, risk_tolerance)
        assert -math.inf < value <= best + 1e-9 <= solution.upper_bound + 2e-9
        assert solution.value == approx(value, abs=1e-9 + 4.5 * (solution.error or 0))
        assert solution.guarantee == "bounded" or value == approx(best)
        if solution.error:
            assert solution.guarantee == "bounded"
            scores.append((solution.value - value) / max(solution.error, 1e-9))
        losses.append(best - value)
    assert len(losses) >= 10
    # Utilities range from -10 to 10. A strategy that must be safe whatever is hidden may have to give up more.
    assert (np.median(losses) if forbidden and is_simulated else np.mean(losses)) < 0.1
    assert 0.3 < np.std(scores) < 1.6 if is_simulated else not scores


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A process whose 18 variables are all seen, with a cost and a benefit, which not even evaluation fits."""
    diagram = families.Diagram("large", 0)
    rng = np.random.default_rng(0)
    state = [diagram.chance(f"s0_{at}", 2) for at in range(18)]
    for stage in range(1, 4):
        action = diagram.decision(f"act{stage}", 2, state)
        causes = [[str(each) for each in rng.choice(state, 4, replace=False)] for _ in state]
        state = [diagram.chance(f"s{stage}_{at}", 2, [*own, action]) for at, own in enumerate(causes)]
        for at in range(0, 18, 3):
            diagram.utility(f"u{stage}_{at}", state[at : at + 3], rng.uniform(0, 1, (2, 2, 2)))
    document = diagram.model | {"criteria": {"early": {"weight": 1}, "late": {"weight": 2}}}
    document["parameters"] = {"fee": {"value": 0.1, "range": [0, 1], "distribution": "beta(2, 9)"}}
    document["utilities"]["charge"] = {"value": "-fee"}
    for name, utility in document["utilities"].items():
        utility["criterion"] = "late" if name.startswith("u3") else "early"
    path = tmp_path_factory.mktemp("bounds") / "large.json"
    influence.convert(influence.from_dict(document), path)
    return path


LIMITS = "--time-limit 0.1 --max-memory 5MB"


def test_a_simulated_answer_says_so_and_is_the_same_each_time(large):
    answer = run_json(f"solve {large} {LIMITS}")
    assert answer == run_json(f"solve {large} {LIMITS}")
    assert (answer["guarantee"], answer["cut_short"]) == ("bounded", False)
    assert 0 < answer["error"] < answer["gap"]
    criteria, errors = answer["criteria"], answer["errors"]["criteria"]
    slack = 4 * (answer["error"] + errors["early"] + 2 * errors["late"])
    assert criteria["early"] + 2 * criteria["late"] == approx(answer["expected_utility"], abs=slack)
    assert "The value is simulated, with a standard error of" in run(f"solve {large} {LIMITS}").stdout


def test_more_time_narrows_the_gap(large):
    hurried, patient = (influence.solve(large, time_limit=seconds, max_memory="5MB") for seconds in (0.1, 1))
    assert patient.gap < 0.8 * hurried.gap


def test_it_stops_early_once_the_gap_is_negligible():
    reports = []
    document = families.hidden_state(3, 2, 2, 2)
    for utility in document["utilities"].values():
        utility["table"] = utility["table"] + 1e6
    influence.solve(influence.from_dict(document), time_limit=1e-9, progress=lambda *report: reports.append(report))
    assert len(reports) == 2  # a round for the strategy, and one for the bound


def test_it_says_when_the_clock_cut_it_short(large, clock):
    clock.tick = 0.2
    solution = influence.solve(large, time_limit=1, max_memory="5MB")
    assert (solution.guarantee, solution.cut_short) == ("bounded", True)
    assert "The time limit cut the search short" in str(solution)


def test_its_exported_rules_can_be_evaluated(large, tmp_path):
    solution = influence.solve(large, time_limit=0.1, max_memory="5MB", export=tmp_path / "rules.csv")
    comparison = influence.evaluate(large, tmp_path / "rules.csv", time_limit=0.1, max_memory="5MB")
    error = comparison.to_dict()["error"]
    assert comparison.expected_utility == approx(solution.value, abs=4 * (error + solution.error))
    assert "are simulated" in str(comparison)


@pytest.mark.parametrize(
    "command",
    [
        "solve --exact",
        "voi",
        "sweep --vary fee=0:1",
        "tornado",
        "uncertainty",
        "risk",
        "draw --strategy",
    ],
)
def test_what_cannot_show_a_simulated_value_refuses_with_the_reason(large, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, _, options = command.partition(" ")
    result = run(f"{name} {large} {options} {LIMITS}")
    assert result.exit_code == 1 and "an exact answer would need" in result.stderr


def test_a_report_gives_the_bounded_answer_and_leaves_out_the_rest(large, tmp_path):
    assert run(f"report {large} -o {tmp_path / 'report.md'} {LIMITS}").exit_code == 0
    text = (tmp_path / "report.md").read_text(encoding="utf-8")
    assert "This is the best that was found. The value is simulated" in text and "No strategy is worth more" in text
    assert "The risk: an exact answer would need" in text and "is optimal" not in text


def test_exact_refuses_a_search_that_proves_nothing(clock):
    clock.tick = 0.01
    with pytest.raises(LimitError, match="no strategy was proved optimal"):
        influence.solve(influence.from_dict(families.monitors(14)), time_limit=0.5, exact=True)


def test_a_rare_forbidden_cell_is_never_left_to_chance(monkeypatch):
    monkeypatch.setattr("influence.engine.bounds.search._exact_value", lambda *arguments: None)

    def model(observes):
        builder = influence.Builder().chance("fault", [0, 1], table=[1 - 1e-12, 1e-12])
        builder.decision("go", [0, 1], observes=observes)
        return builder.utility("gain", parents=["fault", "go"], table=[[0, 1], [0, "forbidden"]]).build()

    assert influence.solve(model(["fault"]), **TINY).strategy.policies["go"].choices.tolist() == [1, 0]
    assert influence.solve(model([]), **TINY).strategy.policies["go"].choices == 0
    doomed = influence.Builder().chance("fault", [0, 1], table=[1 - 1e-12, 1e-12]).decision("go", [0, 1])
    doomed.utility("gain", parents=["fault", "go"], table=[[0, 1], ["forbidden", "forbidden"]])
    with pytest.raises(LimitError, match="surely avoids the forbidden cells"):
        influence.solve(doomed.build(), **TINY)


@pytest.mark.parametrize("stake", [-1e9, 1e9])
def test_an_outcome_too_rare_to_come_up_is_valued_or_shows_in_the_error(monkeypatch, stake):
    monkeypatch.setattr("influence.engine.bounds.search._exact_value", lambda *arguments: None)
    builder = (
        influence.Builder().chance("event", [0, 1], table=[1 - 1e-7, 1e-7]).chance("coin", [0, 1], table=[0.5, 0.5])
    )
    builder.decision("go", [0, 1]).utility("gain", value="go + coin").utility("rare", value=f"{stake} * event")
    model, truth = builder.build(), 1.5 + 1e-7 * stake
    solution = influence.solve(model, **TINY)
    assert solution.error < 0.1 and solution.value == approx(truth, abs=4 * solution.error)
    averse = influence.solve(model, risk_tolerance=1e10, **TINY)
    assert averse.value == approx(truth, abs=averse.error)
    monkeypatch.setattr("influence.engine.sampling.estimates.network_value", lambda *arguments: None)
    solution = influence.solve(model, **TINY)
    assert solution.value == approx(truth, abs=solution.error)


def test_a_function_too_large_for_a_table_is_simulated():
    builder = influence.Builder().decision("extra", [0, 1])
    for name in "ab":
        builder.chance(name, range(300), distribution="uniform()")
    builder.chance("both", range(600), value="a + b + extra").utility("gain", value="both")
    solution = influence.solve(builder.build(), time_limit=0.2, max_memory="20MB")
    assert solution.value == approx(300, abs=4 * solution.error)
    assert solution.strategy.policies["extra"].choices == 1
    assert solution.upper_bound >= 300
