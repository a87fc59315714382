"""The questions other than the optimum, on models with continuous nodes, against closed forms."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import influence
from influence import InfluenceError
from influence.analysis.beliefs.score_cut_offs import score_cut_offs
from influence.reporting.views.common.phrases import analysis_caveats
from tests.commands import run, run_json
from tests.engine.continuous.closed_forms import PHI, document, gain
from tests.test_cases import FOLDER

CUT_OFF = 1 + math.log(0.9 * 20 / (0.1 * 140)) / 2


def health(cut_off, prevalence=0.1):
    """The value of treating above a score, in the shipped model."""
    return prevalence * (-200 + 140 * PHI(2 - cut_off)) - 20 * (1 - prevalence) * PHI(-cut_off)


def piloted():
    """Four forecasts that add up, of which the first may be measured beforehand at a cost."""
    content = document(dict.fromkeys("abcd", "normal(0.25, 1)"), "go * npv - 0.02 * pilot", ["trial"])
    content["chance"]["trial"] = {"distribution": "normal(a * pilot, 0.5)"}
    content["formulas"] = {"npv": "a + b + c + d - 0.8"}
    content["decisions"] = {"pilot": {"options": ["no", "yes"]}, **content["decisions"]}
    return influence.from_dict(content)


def test_the_cut_off_is_solved_for():
    content = run_json("solve cutoff")
    low, high = content["policies"]["treat"]["rules"]
    assert (low["when"]["score"], low["choose"]) == ([None, approx(CUT_OFF, abs=1e-4)], "no")
    assert (high["when"]["score"], high["choose"]) == ([approx(CUT_OFF, abs=1e-4), None], "yes")
    assert abs(content["expected_utility"] - health(CUT_OFF)) <= content["error"]


@pytest.mark.parametrize(
    ("rule", "value"),
    [("score > 1.5", health(1.5)), ("0.5 < score < 3", health(0.5) - health(3) - 20), ("score > 40", -20)],
)
def test_a_policy_states_its_own_cut_offs(rule, value):
    comparison = influence.evaluate("cutoff", {"treat": {"value": rule}})
    assert comparison.regret == approx(health(CUT_OFF) - value, abs=2e-4)


def test_exported_rules_are_a_policy(tmp_path):
    assert run(f"solve cutoff --export {tmp_path.as_posix()}/rules.csv").exit_code == 0
    assert influence.evaluate("cutoff", tmp_path / "rules.csv").regret == approx(0, abs=2e-4)


def test_the_roc_curve_and_the_value_of_each_cut_off():
    [found] = score_cut_offs(influence.solve("cutoff"))
    accuracy, hits, alarms = found.roc.rule, PHI(2 - CUT_OFF), PHI(-CUT_OFF)
    assert (accuracy.sensitivity, accuracy.specificity) == approx((hits, 1 - alarms), abs=1e-4)
    assert accuracy.positive_predictive_value == approx(hits / (hits + 9 * alarms), abs=1e-4)
    assert accuracy.negative_predictive_value == approx(9 * (1 - alarms) / (10 - 9 * alarms - hits), abs=1e-4)
    assert found.roc.area == approx(PHI(2**0.5), abs=1e-3)
    assert found.values == approx(health(found.cut_offs))


def test_a_vast_risk_tolerance_values_cut_offs_and_rules_as_none_does():
    plain, tolerant = influence.solve("cutoff"), influence.solve("cutoff", risk_tolerance=1e18)
    [found] = score_cut_offs(tolerant)
    assert found.values == approx(health(found.cut_offs))
    for rule, wanted in zip(*(each.to_dict()["policies"]["treat"]["rules"] for each in (tolerant, plain))):
        assert rule["values"] == approx(wanted["values"], abs=1e-3)


def test_a_boundary_over_two_scores_is_shown_by_some_of_its_rules():
    lines = run(f"solve {(FOLDER / 'continuous' / 'two-scores.yaml').as_posix()}").stdout.splitlines()
    rules = [line.split() for line in lines if " above " in line and line.endswith("yes")]
    assert len(rules) == 7
    for low, _, high, _, urine, _ in rules:
        log_ratio = 1.5 * (float(low) + float(high)) / 2 - 1.125 + 0.16 * (float(urine) - 12)
        assert log_ratio == approx(math.log(18 / 14), abs=0.1)


def test_a_sweep_moves_the_cut_off():
    swept = influence.sweep("cutoff", {"prevalence": (0.02, 0.3)}, points=2).to_dict()
    best = [max(health(np.linspace(-2, 4, 6001), prevalence)) for prevalence in (0.02, 0.3)]
    assert [point["value"] for point in swept["points"]] == approx(best, abs=5e-3)
    true = [1 + math.log(20 * (1 - prevalence) / (140 * prevalence)) / 2 for prevalence in (0.02, 0.3)]
    assert [each["nodes"]["score"] for each in swept["cut_offs"]] == [[approx(cut, abs=1e-3)] for cut in true]


def test_a_sweep_shows_only_the_cut_offs_that_are_reached():
    swept = influence.sweep("fill-weight", {"unit_cost": (1, 2)}, points=2)
    assert [len(each["average"]) for each in swept.cut_offs.values()] == [1, 1]


def test_a_cut_off_that_moves_in_a_workup_is_not_passed_off_as_the_same_advice():
    content = influence.to_dict(influence.load("cutoff"))
    content["decisions"]["treat"] = {"options": ["no", "yes"], "tests": ["score"]}
    model = influence.from_dict(content)
    swept = influence.sweep(model, "prevalence=0.1:0.3", points=2)
    assert swept.cut_offs[0.1] == {"score": [approx(CUT_OFF, abs=0.02)]}
    assert swept.cut_offs[0.3]["score"][0] < 0.5
    assert "apart from choices that turn on Score" in str(swept)
    assert "Choices that turn on Score move" in str(influence.tornado(model))


@pytest.mark.parametrize(("low", "high"), [(0.02, 0.3), (0.0999, 0.1001)])
def test_the_value_of_knowing_a_parameter_is_that_of_moving_the_cut_off(low, high):
    content = influence.to_dict(influence.load("cutoff"))
    content["parameters"]["prevalence"]["distribution"] = f"uniform({low}, {high})"
    result = influence.uncertainty(influence.from_dict(content), draws=12)
    values = health(np.linspace(-2, 4, 6001)[:, None], result.samples["prevalence"])
    assert result.evpi >= 0
    # The best cut-off on average is sought among those of the draws, which overstates it a little.
    assert result.evpi == approx(values.max(0).mean() - values.mean(1).max(), rel=0.05, abs=1e-4)


def costed(observes):
    content = document({"score": "normal(2 * sick, 1)"}, "0", observes)
    content["chance"]["sick"] = {"states": ["no", "yes"], "table": [0.9, 0.1]}
    content["criteria"] = {"cost": {"weight": -1}, "health": {"weight": 30_000}}
    content["utilities"] = {
        "price": {"criterion": "cost", "value": "go * (3000 + 100 * (score - 2 * sick))"},
        "gain": {"criterion": "health", "value": "0.5 * sick * go"},
    }
    return influence.from_dict(content)


def test_each_weighting_of_a_frontier_is_solved_anew():
    _, treat_all = influence.frontier(costed([])).strategies
    assert treat_all.ratio == approx(60_000, rel=1e-3)


def test_the_frontier_of_a_cut_off_follows_its_curve():
    model = costed(["score"])
    frontier = influence.frontier(model)
    assert 6 <= len(frontier.strategies) <= 40
    for each in frontier.strategies[1:-1]:
        cut_off = 2 - stats.norm.ppf(each.criteria["health"] / 0.05)
        noise = 0.9 * stats.norm.pdf(cut_off) + 0.1 * stats.norm.pdf(cut_off - 2)
        cost = 3000 * (0.9 * PHI(-cut_off) + 0.1 * PHI(2 - cut_off)) + 100 * noise
        assert each.criteria["cost"] == approx(cost, abs=0.5)
    assert frontier.strategies[frontier.best].criteria == approx(influence.solve(model).criteria)


def test_the_frontier_under_a_requirement_is_the_one_that_a_report_finds_from_the_solution():
    content = influence.to_dict(influence.load("cutoff"))
    content["criteria"] = {"cost": {"weight": -1}, "health": {"weight": 1}}
    content["utilities"]["outcome"]["criterion"] = "health"
    content["utilities"]["fee"] = {"criterion": "cost", "value": "5 * treat"}
    model = influence.from_dict(content | {"require": ["P(treat | sick) >= 60%"]})
    asked, reported = influence.frontier(model), influence.Frontier.of(influence.solve(model).problem)
    assert [each.ratio for each in asked.strategies] == [each.ratio for each in reported.strategies]


@pytest.mark.filterwarnings("error")
def test_a_forbidden_range_and_a_cut_off_at_zero():
    content = document({"x": "normal(0, 1)"}, "forbidden if go and x > 1.3 else go * x", ["x"])
    solution = influence.solve(influence.from_dict(content))
    ends = [rule["when"]["x"] for rule in solution.to_dict()["policies"]["go"]["rules"]]
    assert ends == [[None, 0], [0, 1.3], [1.3, None]]
    assert abs(solution.value - (stats.norm.pdf(0) - stats.norm.pdf(1.3))) <= solution.error


def test_a_certain_equivalent_that_rests_on_a_far_tail():
    loss = influence.from_dict(document({"x": "gamma(2, 100)"}, "-x"))
    for tolerance in (150, 125):
        solution = influence.solve(loss, risk_tolerance=tolerance)
        assert abs(solution.value - 2 * tolerance * math.log(1 - 100 / tolerance)) <= solution.error
    with pytest.raises(InfluenceError, match="may not even be finite; bound the tails of x"):
        influence.solve(loss, risk_tolerance=90)


@pytest.mark.parametrize("risk_tolerance", [None, 3])
def test_a_gain_that_only_a_far_tail_brings_is_no_fault(risk_tolerance):
    model = influence.from_dict(document({"x": "normal(0, 1)"}, "go * (x - 7.3)", ["x"]))
    assert influence.solve(model, risk_tolerance=risk_tolerance).value == approx(0, abs=1e-12)


def test_a_pilot_among_many_forecasts():
    solution = influence.solve(piloted(), tolerance="0.2%")
    assert abs(solution.value - (gain(0.2, 1.25**-0.5) - 0.02)) <= solution.error < 0.005


def test_the_risk_of_a_given_cut_off_among_many_forecasts():
    policy = {"pilot": {"value": "yes"}, "go": {"value": "trial > 0"}}
    profile = influence.risk(piloted(), policy=policy, tolerance="0.5%").profiles[0]
    joint = stats.multivariate_normal([0.25, 0.2], [[1.25, 1], [1, 4]])
    gains = 1 - PHI(-0.25 / 1.25**0.5) - PHI(-0.18 / 2) + joint.cdf([0, 0.02])
    assert profile.chance_of_loss == approx(1 - gains, abs=0.005)


def test_a_formula_of_many_forecasts_is_queried():
    content = influence.query(piloted(), "npv", tolerance="0.5%").to_dict()["posteriors"]["npv"]
    true = {level: stats.norm.ppf(float(level), 0.2, 2) for level in content["quantiles"]}
    assert content["quantiles"] == approx(true, abs=content["error"])
    assert (content["mean"], content["sd"]) == approx((0.2, 2), abs=0.01)


def test_the_tornado_swings_a_forecast_between_its_own_percentiles():
    model = influence.from_dict(document({"x": "percentiles(0, 200000, 500000)"}, "2 * x"))
    [bar] = influence.tornado(model).nodes
    assert [(point.state, point.value) for point in bar.points] == [("0", 0), ("200000", 4e5), ("500000", 1e6)]


@pytest.mark.parametrize(
    ("chance", "utility", "given", "words"),
    [
        ({"x": "lognormal(0, 9)"}, "x", {}, "no finite mean"),
        ({"x": "gamma(2, 2)"}, "exp(x)", {}, "may not even be finite"),
        ({"x": "uniform(0, 1)"}, "1 / x", {}, "divides by x.*no finite mean"),
        ({"x": "normal(5, 1)", "y": "normal(1, 1)"}, "abs(x / (y - 0.5))", {}, "divides by y - 0.5"),
        ({"x": "normal(1, 1)", "y": "normal(0, x)"}, "y", {}, "where x = -.*sd >= 0"),
        ({"x": "percentiles(1, 2, 30)"}, "x", {}, "five sixths"),
        ({"x": "uniform(0, 1)"}, "x", {"x": ">2"}, "x > 2 has probability zero"),
        ({"x": "uniform(0, 1)"}, "x", {"x": 2}, "probability zero"),
    ],
)
def test_what_has_no_answer_is_refused(chance, utility, given, words):
    with pytest.raises(InfluenceError, match=words):
        influence.solve(influence.from_dict(document(chance, utility)), given=given)


@pytest.mark.parametrize(
    ("distribution", "utility", "expected"),
    [
        ("uniform(-1, 1)", "(exp(x) - 1) / x if x != 0 else 1", 1.0572509),
        ("uniform(0, 1)", "1 / x if x > 0.001 else 0", math.log(1000)),
        ("uniform(0, 1)", "min(1 / x, 10)", 1 + math.log(10)),
        ("lognormal(0, 1.5)", "1 / x", math.exp(1.125)),
        ("gamma(2, 1)", "1 / x", 1),
    ],
)
def test_a_division_that_has_a_mean_is_not_refused(distribution, utility, expected):
    solution = influence.solve(influence.from_dict(document({"x": distribution}, utility)))
    assert abs(solution.value - expected) <= solution.error + 1e-7


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("solve oil --tolerance 1%", "no continuous nodes"),
        ("solve cutoff --tolerance 0", "positive"),
        ("relevance cutoff sick --tolerance 1%", "would change nothing"),
        ("table cutoff sick --tolerance 1%", "would change nothing"),
    ],
)
def test_a_tolerance_that_cannot_be_used_is_refused(command, words):
    assert words in run(command).stderr


def measured():
    """Going pays `scale * (x - limit)`, after a noisy look at x. At the stated limit it is nearly always best."""
    content = document({"x": "normal(0, 1)", "y": "normal(x, 1)"}, "go * scale * (x - limit)", ["y"])
    return influence.from_dict({**content, "parameters": {"limit": -6, "scale": 1}})


@pytest.mark.parametrize("ends", [(-6, 0.3), (-6, 6), (-9, 30)])
def test_the_error_of_a_sweep_covers_every_point(ends):
    swept = influence.sweep(measured(), {"limit": ends}, points=14).to_dict()
    worst = max(abs(point["value"] - gain(-point["at"], 0.5**0.5)) for point in swept["points"])
    assert influence.solve(measured()).error < worst <= swept["error"] < 100 * worst


def test_the_error_of_a_map_covers_every_point():
    swept = influence.sweep(measured(), {"limit": (-6, 0.3), "scale": (1, 50)}, points=4)
    true = np.outer([gain(-limit, 0.5**0.5) for limit in swept.grids[0]], swept.grids[1])
    assert swept.values == approx(true, abs=swept.to_dict()["error"])


def test_the_error_of_a_tornado_covers_its_ends():
    tornado = influence.tornado(measured(), {"limit": (-6, 0.3)})
    assert tornado.bars[0].at_high == approx(gain(-0.3, 0.5**0.5), abs=tornado.to_dict()["error"])


def test_the_error_of_a_comparison_covers_its_ends():
    content = document({"x": "lognormal(0, spread)"}, "go * sqrt(x)", [])
    model = influence.from_dict({**content, "parameters": {"spread": 0.01}})
    tornado = influence.tornado(model, {"spread": (0.01, 1.5)}, compare="yes,no")
    found = tornado.bars[0].increments[-1].net_benefit
    assert found == approx(math.exp(1.5**2 / 8), abs=tornado.to_dict()["error"])


def test_a_gap_within_the_error_is_no_warning_of_its_own():
    problem = influence.solve("cutoff").problem
    assert ["not proved" in each.text for each in analysis_caveats(problem, problem.error / 100)] == [False]
    assert ["not proved" in each.text for each in analysis_caveats(problem, problem.error * 2)] == [True, False]


def test_the_error_of_an_uncertainty_analysis_covers_every_draw():
    content = document({"x": "lognormal(0, spread)"}, "go * sqrt(x)", [])
    spread = {"value": 0.01, "distribution": "uniform(0.01, 1.5)"}
    drawn = influence.uncertainty(influence.from_dict({**content, "parameters": {"spread": spread}}), draws=20)
    worst = np.abs(drawn.values - np.exp(drawn.samples["spread"] ** 2 / 8)).max()
    assert drawn.base.error < worst <= drawn.to_dict()["error"]
    assert "too large" not in str(drawn)


def test_the_error_of_a_sweep_under_a_requirement_covers_every_point():
    swept = influence.sweep(measured(), {"limit": (-6, 0.3)}, points=3, require="P(total < 0) <= 50%")
    assert swept.values == approx([gain(-limit, 0.5**0.5) for limit in swept.grid], abs=swept.to_dict()["error"])


def test_no_icer_on_a_curve_is_over_a_step_that_is_lost_in_the_error():
    score = {
        "split": "clot",
        "cases": {"no": {"distribution": "normal(6, 0.77)"}, "yes": {"distribution": "normal(7.26, 0.68)"}},
    }
    chance = {"clot": {"states": ["no", "yes"], "table": [0.78, 0.22]}, "score": score}
    for name, false_alarm, catch in [("exam", 0.3, 0.71), ("scan", 0.05, 0.9), ("ct", 0.04, 0.93)]:
        table = [[1 - false_alarm, false_alarm], [1 - catch, catch]]
        chance[name] = {"states": ["neg", "pos"], "parents": ["clot"], "table": table}
    fees = "25 * tested.exam + 30 * tested.score + 160 * tested.scan + 450 * tested.ct"
    model = influence.from_dict(
        {
            "criteria": {"cost": {"weight": -1}, "health": {"weight": 20000}},
            "chance": chance,
            "decisions": {"treat": {"options": ["no", "yes"], "tests": {name: {} for name in list(chance)[1:]}}},
            "utilities": {
                "testing": {"criterion": "cost", "value": fees},
                "care": {"criterion": "cost", "parents": ["clot", "treat"], "table": [[0, 900], [1500, 1100]]},
                "qalys": {"criterion": "health", "parents": ["clot", "treat"], "table": [[10, 9.95], [9.7, 9.8]]},
            },
            "require": ["P(treat | clot) >= 96%"],
        }
    )
    frontier, optimum = influence.frontier(model), influence.solve(model)
    assert min(cost for cost, _ in frontier.increments) > 20 * optimum.error
    assert frontier.strategies[frontier.best].criteria == pytest.approx(optimum.criteria)
