from unittest.mock import Mock

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import linprog

import influence
from influence.engine import Objective
from influence.engine.objective import EXPECTED_UTILITY
from influence.engine.planning.planner import plan_decisions
from influence.engine.value_vectors.pruning import prune
from influence.engine.value_vectors.refinement import one_pass, solve_by_vectors
from influence.engine.value_vectors.stages import cut_into_stages
from influence.model.budget.limits import Limits
from influence.model.diagram import bind
from influence.model.strategy import Strategy
from influence.results.solution import Solution
from tests.benchmarks import families
from tests.reference import Joint, plain_elimination, random_diagram, random_evidence


def advantage(vector, others):
    """The most by which `vector` beats all of `others` at one belief."""
    states = len(vector)
    bounds = [(0, None)] * states + [(None, None)]
    rows = np.column_stack([others - vector, np.ones(len(others))])
    return -linprog([0] * states + [-1], rows, np.zeros(len(others)), [[1] * states + [0]], [1], bounds).fun


@pytest.mark.parametrize("tolerance", [0, 0.05])
def test_pruning_loses_no_more_than_it_says_and_keeps_little_else(tolerance):
    rng = np.random.default_rng(0)
    for states in [2, 3, 6, 12]:
        vectors = rng.normal(size=(40, states)).round(1 if states == 3 else 9)
        kept, loss = prune(vectors, tolerance)
        assert max(advantage(vector, kept) for vector in vectors) <= loss + 1e-8 <= tolerance + 2e-8
        assert all(advantage(vector, np.delete(kept, row, 0)) > -1e-7 for row, vector in enumerate(kept))


@pytest.mark.parametrize("forbidden, risk_tolerance", [(False, None), (True, None), (True, 8.0)])
def test_any_small_diagram_gets_a_graph_worth_the_brute_force_optimum(forbidden, risk_tolerance):
    for seed in range(120):
        document = random_diagram(seed, forbidden=forbidden, decisions=4, chance=6)
        evidence = random_evidence(document, seed) if seed % 2 else {}
        joint = Joint(document, **evidence)
        if joint.evidence_probability() and (best := joint.best_with_recall(risk_tolerance)) > -np.inf:
            problem = influence.solve(influence.from_dict(document), risk_tolerance=risk_tolerance, **evidence).problem
            outcome = solve_by_vectors(cut_into_stages(problem.network(), 1e6), problem.limits, problem.objective)
            assert (outcome.value, outcome.upper_bound) == approx((best, best), abs=1e-9), seed
            assert problem.value_of(outcome.strategy) == approx(best, abs=1e-9), seed
            for table in Solution(problem, outcome, Strategy()).policies.values():
                rules = table.rules()
                assert sum(rule.probability for rule in rules) == approx(1)
                chances, values = np.array([(rule.probability, rule.values[rule.choose]) for rule in rules]).T
                if risk_tolerance:
                    total = -risk_tolerance * np.log(chances @ np.exp(-values / risk_tolerance))
                else:
                    total = chances @ values
                assert total == approx(best, abs=1e-9), seed


def test_short_horizons_equal_plain_elimination_and_few_vectors_bracket_it():
    inexact = 0
    for seed in range(12):
        document = families.hidden_state(5, 2 + seed % 4, 3, 2, seed)
        best, parts = plain_elimination(document), cut_into_stages(influence.from_dict(document).diagram.network, 1e6)
        exact = solve_by_vectors(parts, Limits.of())
        assert exact.value == exact.upper_bound == approx(best, rel=1e-10)
        rough, _ = one_pass(parts, Limits.of(), EXPECTED_UTILITY, capacity=1, seconds=60)
        assert rough.value - 1e-9 <= best <= rough.upper_bound + 1e-9
        inexact += rough.value < rough.upper_bound
    assert inexact > 3


def test_the_planner_takes_tables_for_a_short_pump_and_a_graph_for_a_long_one():
    short, long = (influence.solve("pump", set={"months": months}) for months in (3, 24))
    assert not short.strategy.graph
    assert max(len(stage.choices) for stage in long.strategy.graph) <= 4
    assert influence.evaluate("pump", long, set={"months": 24}).regret == 0


@pytest.mark.parametrize("risk_tolerance", [1, 30, 1e4, 1e12, 1e200])
def test_a_risk_tolerance_of_any_size_is_bracketed(risk_tolerance):
    best = influence.solve("pump", set={"months": 3}, risk_tolerance=risk_tolerance)
    outcome = solve_by_vectors(cut_into_stages(best.problem.network(), 1e6), Limits.of(), Objective(risk_tolerance))
    assert outcome.value - 1e-9 <= best.value <= outcome.upper_bound + 1e-9
    assert outcome.value == approx(best.value, rel=1e-9)


@pytest.mark.parametrize("risk_tolerance", [None, 200])
def test_an_option_in_a_graph_is_valued_at_its_best_follow_up(risk_tolerance):
    first = influence.solve("pump", risk_tolerance=risk_tolerance).policies["inspect_1"].rules()[0]
    for option, value in first.values.items():
        assert value == approx(influence.solve("pump", fix={"inspect_1": option}, risk_tolerance=risk_tolerance).value)


def test_a_long_chain_that_elimination_suits_is_planned_once_and_never_cut(monkeypatch):
    planning = Mock(wraps=plan_decisions)
    monkeypatch.setattr("influence.engine.method.plan_decisions", planning)
    monkeypatch.setattr("influence.engine.value_vectors.method.FEW_POLICY_CELLS", 100)
    monkeypatch.setattr("influence.engine.value_vectors.method.cut_into_stages", None)
    influence.solve(influence.from_dict(families.observed_state(50, 1, 10, 3)))
    assert planning.call_count == 1


def test_too_many_periods_for_the_time_limit_are_refused_before_any_is_solved():
    steps = []
    with pytest.raises(influence.LimitError, match=r"10,000 decisions in turn .* over the limit of 3 s"):
        influence.solve(
            "pump", set={"months": 5000}, time_limit=3, exact=True, progress=lambda what, done: steps.append(done)
        )
    assert not steps


def test_slow_periods_are_refused_soon_after_the_time_limit(clock):
    stages = cut_into_stages(bind(influence.load("pump"), {"months": 100}).network, 1e6)
    start = clock.time
    with pytest.raises(influence.LimitError, match="over the limit of 10 s"):
        solve_by_vectors(stages, Limits.of(time_limit=10, progress=lambda what, done: clock.advance(0.25)))
    assert 9 < clock.time - start < 12


def test_running_out_of_time_near_the_end_still_gives_a_true_bound(clock):
    model = influence.from_dict(families.hidden_state(12, 4, 3, 2, 1))
    best = influence.solve(model).value
    limits = Limits.of(time_limit=1, progress=lambda what, done: clock.advance(0.15))
    hurried = solve_by_vectors(cut_into_stages(model.diagram.network, 1e6), limits)
    assert hurried.was_cut_short and not hurried.is_optimal
    assert hurried.value - 1e-9 <= best <= hurried.upper_bound + 1e-9
