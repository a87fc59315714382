import itertools
from pathlib import Path

import pytest

import influence
from influence.api.arguments.scenario import pose
from influence.api.goals import read_goal
from influence.reporting.views.common.next_move import next_move_text
from influence.results.next_move import NextMove
from influence.results.underway import solve_underway
from tests.commands import run, run_json

KINDS = Path(__file__).parents[1] / "cli" / "kinds"


def underway(model, require=None, **scenario):
    return solve_underway(pose(model, goal=read_goal(require), **scenario))


def advice(model, period=0, **scenario):
    solution = underway(model, **scenario)
    move = NextMove.of(solution.problem, solution.strategy, period)
    return move and next_move_text(move, solution.problem)


def test_after_any_whole_history_it_is_the_best_option():
    for first, second, act in itertools.product(["ok", "noisy"], ["ok", "noisy"], ["run", "repair"]):
        given = {"reading_1": first, "reading_2": second}
        fix = {"inspect_1": "yes", "act_1": act, "inspect_2": "yes"}
        scenario = {"set": {"months": 5}, "given": given}
        best = max(
            ["run", "repair", "replace"],
            key=lambda option: influence.solve("pump", fix=fix | {"act_2": option}, **scenario).value,
        )
        assert str(influence.solve("pump", fix=fix, **scenario)).startswith(f"Next, Action (2): {best}.\n")


def test_a_report_on_a_history_leads_with_the_choice():
    history = {"fix": {"inspect_1": "yes", "act_1": "run", "inspect_2": "yes"}, "given": {"reading_2": "noisy"}}
    text = str(influence.report("pump", sections="recommendation", **history))
    assert "Next, Action (2): repair." in text
    assert "fixed at" not in text


@pytest.mark.parametrize(
    ("model", "scenario", "text"),
    [
        ("tokens", {}, "First, Sample size: 10."),
        ("tokens", {"given": {"result": "positive"}}, "If Sample size was 10, then next, Verdict: reject."),
        ("tokens", {"fix": {"sample_size": 5}}, "Next, Verdict depends on Test result (reject 80%, accept 20%)."),
        ("tokens", {"fix": {"sample_size": 5, "verdict": "accept"}}, None),
        ("pump", {"given": {"reading_6": "noisy"}}, "Next, Action (6): repair."),
        ("pump", {"period": 12}, "Next, Inspection (12): no."),
    ],
)
def test_it_is_the_first_open_decision_after_what_was_entered(model, scenario, text):
    assert advice(model, **scenario) == text


@pytest.mark.parametrize(
    ("scenario", "asks_for_counts"),
    [
        ({"given": {"found": 1}}, True),
        ({"fix": {"drawn": 3}}, True),
        ({"fix": {"drawn": 3}, "given": {"found": "0 to 1"}}, True),
        ({"fix": {"drawn": 3}, "given": {"found": 0}, "risk_tolerance": 1e9}, False),
    ],
)
def test_advice_on_a_lot_says_when_it_is_not_the_sequential_plans(scenario, asks_for_counts):
    text = advice("box", **scenario)
    assert text.startswith("Under the best single-sample plan: ")
    assert ("Give both counts exactly" in text) == asks_for_counts


def test_a_result_says_nothing_of_the_signs_on_which_the_strategy_would_test():
    given = {"fever": "no", "result": "positive"}
    solution = underway("clinic", given=given)
    assert solution.implied == ("test",)
    assert solution.value == pytest.approx(influence.solve("clinic", fix={"test": "yes"}, given=given).value)
    assert "depends on Cough" in advice("clinic", given=given)


def test_a_result_of_a_test_that_the_strategy_skips_shows_that_it_was_done():
    costly = {"set": {"test_cost": 30}, "given": {"result": "closed"}}
    solution = underway("oil", **costly)
    assert (solution.implied, solution.late_evidence) == (("test",), [])
    assert "The evidence shows that Seismic test = yes" in str(solution)
    assert solution.value == pytest.approx(influence.solve("oil", fix={"test": "yes"}, **costly).value)


@pytest.mark.parametrize(("drawn", "found"), [(3, 0), (3, 1), (12, 0), (25, 0)])
def test_solve_leads_with_what_plan_decide_says_of_a_lot(drawn, found):
    (lot,) = influence.plan_decide("box", drawn=drawn, found=found).advice
    action = f"draw {lot.draw_next} more" if lot.draw_next else lot.action
    text = str(influence.solve("box", fix={"drawn": drawn}, given={"found": found}))
    assert text.startswith(f"With {found} found in {drawn}: {action}")


def test_solve_says_what_to_do_after_a_late_reading():
    line = "solve pump --set months=20 --given reading_10=noisy"
    assert run(line).stdout.startswith("Next, Action (10): repair.\n")
    answer, before = run_json(line), run_json("solve pump --set months=20")
    assert (answer["next_move"]["node"], answer["next_move"]["option"]) == ("act_10", "repair")
    assert (answer["late_evidence"], answer["upper_bound"]) == (["reading_10"], None)
    assert answer["from_start"]["expected_utility"] == before["expected_utility"]
    assert answer["policies"] == before["policies"]


@pytest.mark.parametrize(
    ("model", "node", "aim"),
    [
        ("oil", "result", {}),
        ("oil", "result", {"require": "P(total < 0) <= 65%"}),
        ("pump", "reading_3", {}),
        ("pigs", "test2", {}),
    ],
)
def test_the_figures_after_each_result_average_to_those_from_the_start(model, node, aim):
    start = influence.solve(model, **aim)
    chances = influence.query(model, node, policy=start).posteriors[node]
    cases = [(chance, underway(model, given={node: state}, **aim)) for state, chance in chances.items() if chance]
    assert len(cases) > 1 and all(each.late_evidence == [node] for _, each in cases)
    assert sum(chance * each.expected_utility for chance, each in cases) == pytest.approx(start.expected_utility)
    for name, mean in start.criteria.items():
        assert sum(chance * each.criteria[name] for chance, each in cases) == pytest.approx(mean)
    assert all(each.upper_bound == start.upper_bound and each.price == start.price for _, each in cases)


@pytest.mark.parametrize("result", [-0.5, 1.5, ">1"])
def test_a_late_continuous_result_is_valued_within_its_stated_error(result):
    late = underway(KINDS / "continuous.yaml", given={"gauge": result})
    policy = late.from_start
    exact = influence.evaluate(late.problem.diagram.model, policy, fix={"test": "yes"}, given={"gauge": result})
    assert late.late_evidence == ["gauge"]
    assert late.value == pytest.approx(exact.expected_utility, abs=2 * late.error + 1e-9)


def test_solve_refuses_late_evidence_that_the_advice_could_not_take_in():
    assert "wear_3 cannot be known before every decision" in run("solve pump --given wear_3=worn").stderr


def test_a_count_is_whole_but_a_ceiling_need_not_be(tmp_path):
    for line in ("solve tokens", f"convert tokens {tmp_path}/copy.yaml"):
        assert "Tokens in the box is a count, so it cannot be 2.5" in run(f"{line} --set tokens=2.5").stderr
    shop = influence.Builder().parameter("budget", 10).decision("spend", {"from": 0, "to": "budget"})
    assert influence.solve(shop.utility("gain", value="budget + spend").build(), set={"budget": 2.5}).value == 4.5
