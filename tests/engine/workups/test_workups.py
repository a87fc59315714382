"""Work-ups as their users meet them: the format, flowcharts, results in hand, guidelines, and accuracy."""

import copy
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import influence
from influence import InfluenceError
from tests.commands import run
from tests.engine.workups.enumeration import random_workup

CASES = Path(__file__).parents[2] / "cases" / "workups"
STAGING, DIABETES = CASES / "staging.yaml", CASES / "diabetes.yaml"
SCORE = {
    "chance": {
        "sick": {"states": ["no", "yes"], "table": [0.9, 0.1]},
        "score": {"distribution": "normal(2 * sick, 1)"},
    },
    "decisions": {"treat": {"options": ["no", "yes"], "tests": {"score": {"cost": 1}}}},
    "utilities": {"outcome": {"parents": ["sick", "treat"], "table": [[0, -20], [-200, -60]]}},
}


def edited(model, *path_and_value):
    document = copy.deepcopy(model) if isinstance(model, dict) else influence.to_dict(influence.load(model))
    *path, key, value = path_and_value
    place = document
    for step in path:
        place = place[step]
    place[key] = value
    return influence.from_dict(document)


@pytest.mark.parametrize("model", [STAGING, CASES / "two-criteria.yaml", "chest-pain"])
def test_it_is_written_back_as_it_was_read(model, tmp_path):
    influence.save(influence.load(model), tmp_path / "copy.yaml")
    assert influence.load(tmp_path / "copy.yaml") == influence.load(model)


@pytest.mark.parametrize(
    ("path", "value", "reason"),
    [
        ("tests marcer", {}, "did you mean 'marker'"),
        ("tests health", {}, "health is no test's result"),
        ("tests scan", {"cost": -18}, "write it as 18"),
        ("tests scan", {"cost": "fee"}, "unknown parameter 'fee'"),
        ("tests scan", {"cost": "3 * (stage == 'late')"}, "cannot depend on the node stage"),
        ("tests scan", {"price": 3}, "unknown key 'price'"),
        ("tests scan", {"after": ["biopsy"]}, "wait for each other"),
        ("tests scan", {"after": ["stage"]}, "in 'after' of scan"),
        ("max_tests", 1.5, "a whole number"),
    ],
)
def test_faults(path, value, reason):
    with pytest.raises(InfluenceError, match=reason):
        edited(STAGING, "decisions", "care", *path.split(), value)


def test_faults_beyond_the_decision():
    with pytest.raises(InfluenceError, match="no decision can test stage"):
        edited(STAGING, "utilities", "more", {"value": "tested.stage"})
    with pytest.raises(InfluenceError, match="cycle"):
        edited(STAGING, "chance", "scan", {"states": ["a", "b"], "value": "'a' if tested.marker else 'b'"})
    with pytest.raises(InfluenceError, match="the cost of quick is a utility"):
        edited(CASES / "two-criteria.yaml", "decisions", "therapy", "tests", "quick", {"cost": 3})


def test_the_figures_of_a_flowchart_by_hand():
    flowchart = influence.solve(DIABETES).flowchart
    symptom = 0.93 * 0.01 + 0.07 * 0.85
    doubt = 0.93 * 0.01 * 0.99 + 0.07 * 0.85 * 0.03
    assert [(step.action, step.node.name) for step in flowchart.steps[:3]] == [
        ("see", "symptom"),
        ("test", "urine"),
        ("test", "blood"),
    ]
    assert [step.option for step in flowchart.steps[3:]] == ["no", "yes"]  # each once, however it is reached
    assert flowchart.tests == approx({"urine": symptom, "blood": doubt})
    assert flowchart.expected_cost == approx(10 * symptom + 15 * doubt)


@pytest.mark.parametrize("most", [2, 5])
def test_results_given_one_by_one_lead_along_the_flowchart(most):
    steps = influence.solve(STAGING, set={"most": most}).flowchart.steps
    waiting = [(steps[0], {})]
    while waiting:
        step, given = waiting.pop()
        advice = influence.solve(STAGING, set={"most": most}, given=given).flowchart.next
        assert (advice.node.name, advice.option) == (step.node.name, step.option)
        for states, number, _ in step.branches:
            waiting.append((steps[number - 1], given | {step.node.name: step.node.states[states[0]]}))


def test_the_first_line_says_what_to_do_next():
    assert run(f"solve {STAGING} --given marker=high").stdout.startswith("Next, test scan.")
    given = "--given symptom=yes --given urine=positive"
    assert run(f"solve {DIABETES} {given}").stdout.startswith("Do no more tests: choose yes for therapy.")


def test_a_known_test_is_not_bought_again():
    seen = edited(DIABETES, "decisions", "therapy", "observes", ["symptom", "urine"])
    chances = influence.query(DIABETES, "urine").posteriors["urine"]
    by_result = sum(chance * influence.solve(DIABETES, given={"urine": each}).value for each, chance in chances.items())
    free = edited(DIABETES, "decisions", "therapy", "tests", "urine", {})
    unpaid = by_result + 10
    assert influence.solve(seen).value == approx(unpaid) == approx(influence.solve(free).value)
    assert influence.voi(DIABETES, "urine").value == approx(unpaid - influence.solve(DIABETES).value)


def test_a_given_result_has_been_paid_for():
    fork = influence.solve(DIABETES).flowchart.steps[1]
    cases = {each: {"symptom": "yes", "urine": each} for each in fork.node.states}
    solutions = [influence.solve(DIABETES, given=given) for given in cases.values()]
    assert sum(each.value * way.probability for each, way in zip(solutions, fork.branches)) == approx(fork.value)
    assert sorted(each.flowchart.expected_cost for each in solutions) == [0, approx(15)]
    text = str(influence.solve(DIABETES, given=cases["negative"]))
    assert "Expected cost of further tests: 15." in text and "Of all cases" not in text
    assert "Counted as done, with any cost or harm in the total: urine." in text


def test_a_bar_on_the_total_allows_for_the_tests_that_are_given():
    model = influence.Builder().chance("sick", ["no", "yes"], table=[0.5, 0.5])
    for name, right in {"a": 0.8, "b": 0.99}.items():
        model.chance(name, ["no", "yes"], parents=["sick"], table=[[right, 1 - right], [1 - right, right]])
    model.decision("treat", ["no", "yes"], tests={"a": {"cost": 10}, "b": {"cost": 10}})
    model = model.utility("health", value="100 * (treat == sick)").build()
    solution = influence.solve(model, maximize="P(total >= 85)", given={"a": "yes"})
    assert solution.value == approx(0.8) and solution.flowchart.next.option == "yes"  # a second test would leave 80


def test_tests_in_periods_are_those_of_the_same_periods_written_out():
    result = {"states": ["no", "yes"], "parents": ["bad"], "table": [[0.9, 0.1], [0.2, 0.8]]}
    bad = {"states": ["no", "yes"], "table": [0.7, 0.3]}
    repeated = {
        "count": 2,
        "chance": {"gauge": result},
        "decisions": {"act": {"options": ["no", "yes"], "tests": {"gauge": {"cost": 1}, "bad": {"cost": 9}}}},
        "utilities": {"gain": {"value": "40 * (act == bad) - tested.gauge"}},
    }
    plain = influence.Builder().chance("bad", **bad)
    for name in "ab":
        plain.chance(name, **result).decision(
            f"act_{name}", ["no", "yes"], tests={name: {"cost": 2}, "bad": {"cost": 9}}
        )
        plain.utility(f"gain_{name}", value=f"40 * (act_{name} == bad)")
    solution = influence.solve(influence.from_dict({"chance": {"bad": bad}, "periods": repeated}))
    assert solution.value == approx(influence.solve(plain.build()).value) and solution.flowchart.expected_tests > 0


def test_a_continuous_result_is_cut_where_the_odds_turn():
    solution = influence.solve(influence.from_dict(SCORE), condition="sick", choice="treat")
    cut = 1 + np.log(0.9 * 20 / (0.1 * 140)) / 2
    first, second = solution.to_dict()["flowchart"]["steps"][0]["branches"]
    assert first["states"] == [[None, approx(cut, abs=1e-3)]] and second["states"][0][1] is None
    caught, alarmed = stats.norm.sf(cut - 2), stats.norm.sf(cut)
    assert solution.value == approx(-1 - 18 * alarmed - 20 + 14 * caught, abs=solution.error)
    assert (solution.accuracy.sensitivity, solution.accuracy.specificity) == approx((caught, 1 - alarmed), abs=1e-3)
    assert influence.voi(influence.from_dict(SCORE), "score").value == approx(1, abs=0.01)


# Guidelines


def test_a_guideline_by_hand():
    scan = {"split": "scan", "cases": {"clear": {"value": "watch"}}, "otherwise": {"value": "operate"}}
    nested = {"care": {"split": "marker", "cases": {"low": {"value": "watch"}, "high": scan}}}
    formula = {"care": {"value": "'operate' if marker == 'high' and scan != 'clear' else 'watch'"}}
    prior, high = np.array([0.8, 0.12, 0.08]), np.array([0.15, 0.6, 0.85])
    operated = high * [0.08, 0.85, 0.97]
    health = operated * [800, 820, 150] + (1 - operated) * [1000, 300, 100]
    found = influence.evaluate(STAGING, [nested, formula], condition="stage=early,late", choice="care=operate")
    for each in found.candidates.values():
        assert each.value == approx(prior @ (health - 18 * high) - 7)
        assert each.flowchart.tests["scan"] == approx(prior @ high)
        assert each.accuracy.sensitivity == approx(prior[1:] @ operated[1:] / 0.2)
        assert each.accuracy.specificity == approx(1 - operated[0])
        assert each.accuracy.positive_predictive_value == approx(prior[1:] @ operated[1:] / (prior @ operated))
        assert each.accuracy.negative_predictive_value == approx(0.8 * (1 - operated[0]) / (1 - prior @ operated))


@pytest.mark.parametrize(
    ("rule", "options", "reason"),
    [
        ("'operate' if biopsy == 'early' else 'watch'", {}, "does biopsy without scan"),
        ("'operate' if marker == enzyme else 'watch'", {"set": {"most": 1}}, "may do 2 tests, but max_tests is 1"),
        (
            "'watch' if scan == 'clear' else 'drugs'",
            {"set": {"most": 1}, "given": {"marker": "low"}},
            "counting marker",
        ),
        ("'operate' if stage == 'early' else 'watch'", {}, "reads stage, which care cannot know"),
        ("'operate' if tested.scan else 'watch'", {}, "cannot know"),
        ("'operate' if marker == 'high' else 'watch'", {"fix": {"care": "watch"}}, "which is fixed"),
    ],
)
def test_a_guideline_that_cannot_be_followed(rule, options, reason):
    with pytest.raises(InfluenceError, match=reason):
        influence.evaluate(STAGING, {"care": {"value": rule}}, **options)


@pytest.mark.parametrize("score", [1.499, 1.501])
def test_given_results_count_towards_max_tests_only_on_the_routes_that_fit_them(score):
    document = copy.deepcopy(SCORE)
    for name in "ab":
        document["chance"][name] = {"states": ["no", "yes"], "parents": ["sick"], "table": [[0.9, 0.1], [0.2, 0.8]]}
    document["decisions"]["treat"] |= {"tests": ["score", "a", "b"], "max_tests": 2}
    model, policy = influence.from_dict(document), {"treat": {"value": "score > 1.5 and a or score <= 1.5 and b"}}
    on_route, off_route = "ab" if score > 1.5 else "ba"
    (followed,) = influence.evaluate(model, policy, given={"score": score, on_route: "yes"}).candidates.values()
    assert followed.flowchart.next.option == "yes"
    with pytest.raises(InfluenceError, match=f"may do 3 tests, counting score, {off_route},"):
        influence.evaluate(model, policy, given={"score": score, off_route: "yes"})


def test_a_later_decision_knows_just_the_results_that_the_guideline_has():
    document = influence.to_dict(influence.load(DIABETES))
    document["decisions"]["diet"] = {"options": ["no", "yes"]}
    document["utilities"]["ease"] = {"value": "50 * (diet == diabetes)"}
    model = influence.from_dict(document)
    first = {"therapy": {"value": "symptom and blood == 'positive'"}}
    stated = first | {"diet": {"value": "tested.blood and blood == 'positive'"}}
    left_open, whole = influence.evaluate(model, [first, stated]).candidates.values()
    assert left_open.value == approx(whole.value) and left_open.flowchart.tests == approx(whole.flowchart.tests)
    with pytest.raises(InfluenceError, match="reads blood where it may not have been done"):
        influence.evaluate(model, first | {"diet": {"value": "blood == 'positive'"}})


@pytest.mark.parametrize("seed", range(12))
def test_a_solution_and_its_export_are_policies(seed, tmp_path):
    model, path = (
        influence.from_dict(random_workup(seed) if seed else SCORE),
        tmp_path / f"steps.{'csv' if seed % 4 else 'xlsx'}",
    )
    solution = influence.solve(model, export=path)
    for each in influence.evaluate(model, [solution, path]).candidates.values():
        assert each.value == approx(solution.value, abs=solution.error or 1e-9)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("urine,,negative,,3", "urine,,negative,,1", "lead back to each other"),
        ("urine,,negative,,3", "urine,,negative,,9", "line 4: unknown step"),
        ("urine,,negative", "urine,,positive", "needs one row for each of negative, positive"),
        (",blood,,", ",,blood,", "reads blood where it may not have been done"),
        (",blood,,", ",urine,,", "does urine twice"),
    ],
)
def test_an_edited_export_is_checked(old, new, reason, tmp_path):
    path = tmp_path / "steps.csv"
    influence.solve(DIABETES, export=path)
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(InfluenceError, match=reason):
        influence.evaluate(DIABETES, path)


def test_a_sweep_finds_where_a_test_stops_paying():
    document = influence.to_dict(influence.load(DIABETES)) | {"parameters": {"fee": {"value": 15, "range": [11, 90]}}}
    document["decisions"]["therapy"]["tests"]["blood"]["cost"] = "fee"
    switch = influence.sweep(influence.from_dict(document), "fee").switches[-1]
    ill, well = 0.07 * 0.85 * 0.03, 0.93 * 0.01 * 0.99
    gain = 100 * well * 0.98 - 500 * ill * 0.04 - 10 * (0.93 * 0.01 + 0.07 * 0.85)  # over treating the symptom
    assert switch.at == approx(gain / (ill + well))
    assert switch.changes == [("therapy", {"symptom": "yes"}, "test urine", "yes")]


# What a strategy chose, in any model


def test_evidence_on_a_decision_is_about_what_was_chosen():
    accuracy = influence.solve("chest-pain").accuracy
    beliefs = influence.query("chest-pain", "disease", given={"care": "discharge"})
    assert beliefs.posteriors["disease"]["none"] == approx(accuracy.negative_predictive_value)
    assert beliefs.evidence_probability == approx(accuracy.true_negative + accuracy.false_negative)
    ordinary = influence.solve("screening", condition="disease=present", choice="follow_up=biopsy").accuracy
    biopsied = influence.query("screening", "disease", given={"follow_up": "biopsy"}).posteriors["disease"]
    assert biopsied["present"] == approx(ordinary.positive_predictive_value)


@pytest.mark.parametrize(
    ("model", "node", "decision"),
    [("box", "defective", "verdict"), ("pigs", "health2", "treat3"), (STAGING, "scan", "care")],
)
def test_it_is_a_column_of_the_joint_table(model, node, decision):
    beliefs = influence.query(model, [node, decision], joint=True)
    option, column = next(iter(beliefs.posteriors[decision])), beliefs.joint[:, 0]
    assert influence.query(model, node, given={decision: option}).arrays[node] == approx(column / column.sum())


@pytest.mark.parametrize(
    ("model", "options", "reason"),
    [
        (STAGING, {"condition": "stage=late"}, "need both"),
        (STAGING, {"condition": "stage", "choice": "care=drugs"}, "stage is not a condition"),
        (STAGING, {"condition": "stage=lat", "choice": "care=drugs"}, "did you mean 'late'"),
        (STAGING, {"given": {"care": "drugs"}}, "care is a decision"),
        ("box", {"given": {"verdict": "accept"}}, "verdict is a decision"),
        (STAGING, {"fix": {"tested.scan": "no"}}, "to rule the test out"),
        ("box", {"condition": "defective > 1", "choice": "verdict=reject"}, "not found for an inspection"),
    ],
)
def test_what_is_refused(model, options, reason):
    with pytest.raises(InfluenceError, match=reason):
        influence.solve(model, **options)


def two_decisions(**care):
    chance = {"sick": {"states": ["no", "yes"], "table": [0.7, 0.3]}}
    for name, table in {"a": [[0.9, 0.1], [0.2, 0.8]], "b": [[0.95, 0.05], [0.1, 0.9]]}.items():
        chance[name] = {"states": ["low", "high"], "parents": ["sick"], "table": table}
    decisions = {"care": {"options": ["watch", "treat"], **care}, "later": {"options": ["stay", "go"]}}
    utilities = {
        "health": {"parents": ["sick", "care"], "table": [[100, 80], [0, 70]]},
        "end": {"parents": ["sick", "later"], "table": [[50, 0], [0, 50]]},
    }
    return influence.from_dict({"chance": chance, "decisions": decisions, "utilities": utilities})


def test_a_free_test_is_not_taken_for_one_that_nobody_observes():
    assert influence.solve(two_decisions(tests=["a", "b"])).problem.warnings == []


def test_under_limited_memory_a_flowchart_may_not_carry_results_to_a_later_decision():
    model = two_decisions(tests=["a", "b"])
    with pytest.raises(InfluenceError, match="later cannot recall the steps up to care"):
        influence.evaluate(model, influence.solve(model), memory="limited")


def test_a_test_that_is_named_twice_in_after_is_waited_for_once():
    model = two_decisions(tests={"a": {}, "b": {"after": ["a", "a"]}})
    assert model.diagram.workups["care"].tests[1].after == ("a",)


def test_under_limited_memory_a_sweep_finds_a_change_outside_the_flowchart():
    document = influence.to_dict(two_decisions(tests=["a"])) | {"memory": "limited", "parameters": {"prize": 50}}
    document["utilities"]["end"]["table"] = [[50, 0], [0, "prize"]]
    (switch,) = influence.sweep(influence.from_dict(document), {"prize": (10, 300)}, points=3).switches
    assert switch.at == approx(50 * 0.7 / 0.3) and switch.changes == [("later", {}, "stay", "go")]
