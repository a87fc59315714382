"""An inspection answers the questions of a diagram as the diagram with a node for every unit does."""

import numpy as np
import pytest
from pytest import approx

import influence
from influence.api.arguments.scenario import pose
from influence.engine import NetworkProblem
from influence.results.beliefs import Beliefs
from influence.results.solution import Solution
from tests.commands import run, run_json
from tests.inspection.support import model_of, random_inspection, unrolled


@pytest.mark.parametrize("seed", range(22))
@pytest.mark.parametrize("tolerance", [None, 20])
def test_the_single_value_is_the_unrolled_diagram_s(seed, tolerance):
    block = random_inspection(seed, stage_cost=seed % 3 * 0.2)
    ours, theirs = (influence.solve(each, risk_tolerance=tolerance) for each in (model_of(block), unrolled(block)))
    assert ours.value == approx(theirs.value, abs=1e-9)


@pytest.mark.parametrize("seed", range(22))
def test_perfect_information_is_the_unrolled_diagram_s(seed):
    block, tolerance = random_inspection(seed, stage_cost=0.1), 30 if seed % 3 == 0 else None
    problem = pose(model_of(block), risk_tolerance=tolerance)
    for before in ("drawn", "verdict"):
        told = influence.solve(unrolled(block, told=before), risk_tolerance=tolerance)
        assert problem.informed_optimum({before: ["defective"]}).value == approx(told.value, abs=1e-9)


@pytest.mark.parametrize("seed", range(22))
def test_the_dense_tables_say_the_same(seed):
    """They are what `table` shows and what other formats get."""
    model = model_of(random_inspection(seed))
    likelihood = {"defective": np.random.default_rng(seed).random(len(model.diagram.nodes["defective"].states))}
    for scenario in [{"likelihood": likelihood}, {"fix": {"drawn": 1}, "likelihood": likelihood}]:
        ours = pose(model, **scenario)
        dense = NetworkProblem(ours.diagram, ours.limits, {}, ours.conditions)
        assert ours.optimum().value == approx(dense.optimum().value, abs=1e-9)
    found = {"found": np.linspace(1, 0.2, len(model.diagram.nodes["found"].states))}
    for scenario in [{"likelihood": likelihood | found}, {"given": {"found": 0}}]:
        ours = pose(model, fix={"drawn": 1}, **scenario)
        dense = NetworkProblem(ours.diagram, ours.limits, {}, ours.conditions)
        if not ours.lot.possible[1, 0]:
            continue
        for extras in [{"explain": True}, {"joint": True}]:
            first, second = (Beliefs.of(each, ["defective", "found"], **extras) for each in (ours, dense))
            assert first.log_evidence_probability == approx(second.log_evidence_probability, abs=1e-12)
            assert first.arrays["defective"] == approx(second.arrays["defective"], abs=1e-12)
        assert first.joint == approx(second.joint, abs=1e-12)


@pytest.mark.parametrize("seed", range(22))
def test_outcomes_have_the_unrolled_diagram_s_certain_equivalents(seed):
    block = random_inspection(seed)
    drawn = block["max_draws"]
    problem = pose(model_of(block), fix={"drawn": drawn}, risk_tolerance=40)
    outcomes = problem.payoffs(Solution.of(problem).strategy).outcomes
    equivalent = -40 * np.log(outcomes.probability @ np.exp(-outcomes.payoff / 40)) - drawn * block["draw_cost"]
    fix = {f"go_{step + 1}": 1 for step in range(drawn)}
    assert equivalent == approx(influence.solve(unrolled(block), fix=fix, risk_tolerance=40).value, abs=1e-9)


def test_a_given_lot_has_its_own_probability():
    beliefs = run_json("query box found defective --fix drawn=2 --given defective=5")
    assert beliefs["evidence_probability"] == approx(1 / 11)
    assert [beliefs["posteriors"]["found"][count] for count in "012"] == approx([0.25, 0.5, 0.25])
    assert beliefs["posteriors"]["defective"]["5"] == approx(1)


def test_a_full_size_posterior_is_the_conjugate_one():
    """With a perfect test, the units that were not drawn are beta-binomial again."""
    perfect = {"sensitivity": 1, "specificity": 1}
    posterior = influence.query("incoming-lot", "defective", set=perfect, fix={"drawn": 200}, given={"found": 7})
    assert posterior.arrays["defective"] @ np.arange(5001) == approx(7 + 4800 * 8 / 250, rel=1e-10)


def test_keys_can_be_set_and_a_policy_evaluated():
    cheap = influence.solve("incoming-lot", set={"reject": -1, "max_draws": 20})
    assert cheap.expected_utility == approx(-1)
    policy = {"drawn": {"value": 156}, "verdict": {"value": "'accept' if found <= 5 else 'reject'"}}
    assert influence.evaluate("incoming-lot", policy).regret == approx(0, abs=1e-8)
    moved = pose("box").at({"lot_size": 4, "draw_cost": 0})
    assert moved.optimum().value == influence.solve("box", set={"lot_size": 4, "draw_cost": 0}).value


def test_strong_aversion_does_not_overflow_and_weak_aversion_changes_nothing():
    scenario = {"set": {"max_draws": 60}}
    assert influence.solve("incoming-lot", risk_tolerance=1, **scenario).value == approx(-4500)
    neutral = influence.solve("incoming-lot", **scenario).value
    for tolerance in (1e9, 1e12, 1e30):
        assert influence.solve("incoming-lot", risk_tolerance=tolerance, **scenario).value == approx(neutral, abs=0.01)


def test_check_and_table_work_at_full_size():
    assert run_json("check incoming-lot")["unchecked"] == []
    row = run_json("table incoming-lot found --fix drawn=1 --given defective=100")["rows"][0]
    assert row["probabilities"]["1"] == approx(0.02 * 0.95 + 0.98 * 0.01)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("query box --fix drawn=2 --given found=3", "more are found than the 2 drawn"),
        ("solve incoming-lot --set lot_size=100", "500 draws are more than the lot of 100 holds"),
        ("solve incoming-lot --set sensitivity=95", "did you mean 95%?"),
        ("solve box --set max_draws=200000", "lower max_draws"),
    ],
)
def test_impossible_requests_name_the_cause(line, words):
    result = run(line)
    assert (result.exit_code, words in result.stderr) == (1, True), result.stderr


def test_the_quick_sum_over_what_remains_is_the_full_one():
    block = {"lot_size": 60, "prior": "betabinomial(60, 1, 9)", "sensitivity": 0.8, "specificity": 0.9, "draw_cost": 1}
    quick, full = (
        pose(model_of(block | {"accept": f"-sqrt(remaining{more}) * (drawn > remaining)", "reject": 0})).lot.payoffs
        for more in ("", " + 0 * defective")
    )
    assert quick == approx(full, abs=1e-10)
