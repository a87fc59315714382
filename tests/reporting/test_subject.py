"""A report is about one strategy or plan, claims only what it examined, and speaks as its reader would."""

import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import influence
from influence.reporting.blocks import Figure, Paragraph, Table, sections
from influence.reporting.layouts.terminal import to_text
from influence.reporting.numbers import entry_text
from tests.benchmarks.explored_kinds import investment
from tests.commands import run, run_json
from tests.reporting.support import svg_texts

CASES = Path(__file__).parents[1] / "cases/reports"
PAGES = CASES.with_name("pages")
HOUSINGS = CASES / "housings.yaml"
SMALL = {"max_draws": 130}
LAUNCH_NOW = {"pilot": {"value": "no"}, "go": {"value": "yes"}}


def parts(report):
    return {first.text: rest for first, *rest in sections(report.blocks())[1:]}


def words(blocks):
    return " ".join(to_text(blocks).split())


def lot(**changes):
    """A lot of 40 whose escape cost is most likely 10, and 40 on average."""
    cost = {"value": 10, "range": [5, 80], "distribution": "triangular(5, 10, 105)"} | changes
    block = {"lot_size": 40, "prior": "betabinomial(40, 1, 9)", "max_draws": 15, "draw_cost": 1}
    block |= {"accept": "-cost * remaining", "reject": -90}
    return influence.from_dict({"unit": "EUR", "parameters": {"cost": cost}, "inspection": block})


@pytest.mark.parametrize("options", [{}, {"plan": "double"}, {"plan": "80,2"}, {"beta": "5%"}, {"batch": 25}])
def test_every_section_is_about_the_plan(options):
    limits = {name: value for name, value in options.items() if name != "plan"}
    plans = influence.plan_optimize(HOUSINGS, against=["125,3", "80,2"], set=SMALL, **limits)
    chosen = {"double": plans.double, "80,2": plans.against[1]}.get(options.get("plan"), plans.limited or plans.best)
    contents = influence.report(HOUSINGS, against="125,3", set=SMALL, **options).contents
    value, present = chosen.expected_utility, plans.against[0].expected_utility
    assert contents.figures == approx(chosen.figures)
    assert [profile.outcomes.mean for profile in contents.risk.profiles] == approx([value, present])
    assert contents.sensitivity.stated.kept == approx(value)
    assert contents.sensitivity.stated.savings == approx([value - present])
    assert sum(contents.parts.values()) == approx(value)


def test_a_model_of_costs_reads_as_costs():
    policy = {"drawn": {"value": 20}, "verdict": {"value": "accept"}}
    report = influence.report(HOUSINGS, against="125,3", lots_per_year=50, set=SMALL, policy=policy)
    cost = -report.contents.figures.expected_utility
    text = words(report.blocks())
    assert f"It costs {cost:.0f} EUR a lot on average, or {round(cost * 50, -1):,.0f} EUR a year." in text
    assert re.search(r"Changing from your plan 125,3 saves .* a year\)\. What gets (worse|better)", text)
    assert "Yours: policy 1" in words(parts(report)["The risk"])
    assert not [word for word in ("Optimum", "hance of a loss", "advice changes", "Expected utility") if word in text]


def test_a_scheme_in_use_gets_its_yearly_cost_and_its_risk():
    options = {"against": "z1.4:II,1.0", "lots_per_year": 50, "set": SMALL}
    cost = -influence.plan_optimize(HOUSINGS, **options).against[0].expected_utility
    report = influence.report(HOUSINGS, sections="recommendation,risk", **options)
    text = f"Your plan z1.4:II,1.0 costs {cost:,.0f} EUR a lot on average, or {round(50 * cost, -1):,.0f} EUR a year."
    assert text in words(report.blocks())
    assert report.contents.risk.profiles[1].outcomes.mean == approx(-cost)


def test_keeping_a_plan_loses_what_optimising_again_would_save():
    result = influence.tornado(lot(), plan="5,0", against="10,2", points=3)
    for at, values in result.bars[0].points.items():
        plans = influence.plan_optimize(lot(), against=["5,0", "10,2"], set={"cost": at})
        kept, present = plans.against
        assert (values.loss, *values.savings) == approx((kept.regret, present.regret - kept.regret))


def test_the_risk_of_a_plan_is_that_of_the_same_single_sample():
    plain = influence.risk(lot(), set={"cost": 30}).profiles[0]
    held = influence.risk(lot(), set={"cost": 30}, plan="single").profiles[0]
    assert (held.cvar, held.outcomes.sd) == approx((plain.cvar, plain.outcomes.sd))
    assert held.quantiles == approx(plain.quantiles)


def test_the_uncertainty_of_a_plan_values_it_in_each_draw():
    result = influence.uncertainty(lot(), plan="5,0", against="10,2", draws=3)
    for at, cost in enumerate(result.samples["cost"]):
        plans = influence.plan_optimize(lot(), against=["5,0", "10,2"], set={"cost": cost})
        assert result.values[:, at] == approx([each.expected_utility for each in plans.against])
        assert result.losses[at] == approx(plans.against[0].regret)


@pytest.mark.parametrize("command", ["risk", "tornado", "uncertainty --draws 4"])
def test_the_analyses_take_a_plan(command, tmp_path):
    influence.save(lot(), tmp_path / "lot.yaml")
    line = f"{command} {tmp_path}/lot.yaml --plan double --against 5,0"
    assert "Best double" in str(run_json(line))
    assert "5,0" in run(f"{line} --plot {tmp_path}/chart.svg").stdout
    assert "plans need a file with 'inspection'" in run(f"{command} tokens --plan 5,0").stderr


def test_the_plan_is_the_best_on_average():
    # The payoffs are linear in the cost, so the best on average is the best at its mean.
    report, at_mean = influence.report(lot()), influence.plan_optimize(lot(value=40)).best
    assert report.contents.course.plan.text == at_mean.plan.text != influence.plan_optimize(lot()).best.plan.text
    assert list(report.contents.figures)[:3] == approx(list(at_mean.figures)[:3], rel=2e-3)
    assert report.contents.risk.mean == approx(report.contents.figures.expected_utility)
    assert report.contents.risk.sd > 1.05 * influence.risk(lot(value=40), plan="sequential").sd
    assert "The stated values alone would favour another plan" in words(report.blocks())


def test_a_plan_that_is_best_on_average_is_not_judged_at_the_stated_values():
    report = influence.report(lot(), against="5,0", sections="recommendation,sensitivity")
    tornado, present = report.contents.sensitivity, report.contents.present_figures[0][1]
    assert tornado.stated.loss == approx(0, abs=1e-9)
    assert tornado.stated.savings == approx([report.contents.figures.expected_utility - present.expected_utility])
    assert "defective)" not in words(parts(report)["Recommendation"])


def test_the_strategy_is_the_best_on_average():
    report = influence.report(CASES / "skewed-revenue.yaml", policy={"invest": {"value": "yes"}})
    text = words(parts(report)["Recommendation"])
    assert "invest: choose no. On average this is worth 0 kUSD." in text
    assert "Changing from your policy 1 gains 13.3 kUSD." in text
    risky = report.contents.analyses.risk.profiles[1]
    assert (risky.outcomes.mean, risky.chance_of_loss) == approx((260 / 3 - 100, 80**2 / 110 / 90), abs=2e-3)
    for command in ("solve", "risk"):
        assert run(f"{command} {CASES}/skewed-revenue.yaml").stdout.startswith("At the parameters' stated values")


def test_a_strategy_that_is_best_on_average_is_held_on_average():
    report = influence.report(CASES / "launch.yaml", policy=LAUNCH_NOW)
    tornado = report.contents.analyses.sensitivity
    # The market is good in a third of cases on average, though the stated value is 60%.
    piloted, at_once = 0.8 * 400_000 / 3 - 0.3 * 220_000 * 2 / 3, (400_000 - 2 * 220_000) / 3
    fees = next(bar for bar in tornado.bars if bar.axis.name == "fee")
    for fee, values in fees.points.items():
        assert (values.kept, *values.present) == approx((piloted - fee, at_once), abs=5)
        assert values.loss == approx(max(fee - piloted, 0), abs=5)
    assert tornado.stated.kept == approx(report.contents.solution.value)


def test_a_fixed_sample_gets_the_verdicts_that_are_best_on_average():
    solution = influence.report(lot(), fix={"drawn": 10}).contents.solution
    assert solution.value == approx(influence.solve(lot(value=40), fix={"drawn": 10}).value, rel=2e-3)


def test_where_both_views_agree_the_exact_figure_stays_and_the_risk_has_the_spread():
    contents = influence.report("tokens").contents
    assert contents.solution.value == influence.solve("tokens").value
    stated, spread = influence.risk("tokens").profiles[0], contents.analyses.risk.profiles[0]
    assert spread.outcomes.sd > stated.outcomes.sd
    # The spread moves few outcomes across zero, and the bins must not either.
    assert spread.chance_of_loss_bounds == approx([stated.chance_of_loss] * 2, abs=0.01)


def test_the_tornado_covers_chance_nodes():
    model = CASES / "aeroplane.yaml"
    bars = {bar.node: bar for bar in influence.tornado(model).nodes}
    assert len(bars) == 6 and not bars["opcost"].changes
    for point in bars["load"].points:
        best = influence.solve(model, given={"load": point.state}).value
        kept = influence.solve(model, given={"load": point.state}, fix={"buy": "buy"}).value
        assert (point.value, point.loss) == approx((best, best - kept))
    text = words(influence.report(model, sections="sensitivity").blocks())
    assert "Load factor is 0.5" in text and "advice holds" not in text


def test_what_was_not_examined_is_named():
    assert "This is at the stated values of revenue" in run(f"voi {CASES}/skewed-revenue.yaml").stdout
    assert run_json("tornado oil")["not_varied"]["nodes"] == ["result"]
    document = influence.to_dict(influence.load(CASES / "skewed-revenue.yaml"))
    document["parameters"] = {"revenue": 110}
    document["chance"] = {"luck": {"states": [0, 1], "table": [0.5, 0.5]}}
    text = words(influence.report(influence.from_dict(document)).blocks())
    assert "luck is not worth finding out" in text and "Taken as known: revenue." in text
    assert "The advice holds over all that was varied: luck." in text and "Not varied: revenue." in text


def test_a_change_of_policy_tells_what_gets_worse():
    report = influence.report("screening", policy={"programme": {"value": "none"}}, sections="recommendation")
    assert "gains 254 GBP. What gets worse: Cost goes from 180 GBP to 337 GBP." in words(report.blocks())


def test_the_recommendation_tells_of_its_risk_and_of_the_risk_that_a_change_adds():
    text = words(influence.report(CASES / "launch.yaml", policy=LAUNCH_NOW, sections="recommendation").blocks())
    # Money is lost unless a good market passes the pilot: 1 - 0.8 / 3. The worst is a failed launch and the fee.
    assert "The chance of a loss is 73%. In the worst 5% of cases it is worth -250,000 EUR on average." in text
    assert "the chance of a loss rises from 67% to 73%; " in text
    assert "the average value of the worst 5% of cases goes from -220,000 EUR to -250,000 EUR." in text
    safer = influence.report(CASES / "skewed-revenue.yaml", policy={"invest": {"value": "yes"}})
    assert "worst" not in words(parts(safer)["Recommendation"])


def test_a_change_of_plan_tells_if_its_worst_lots_cost_more():
    options = {"plan": "80,2", "against": "125,3", "set": SMALL}
    new, old = (-profile.cvar for profile in influence.risk(HOUSINGS, **options).profiles)
    text = words(influence.report(HOUSINGS, sections="recommendation", **options).blocks())
    assert f"the worst 5% of lots goes from {old:,.0f} EUR to {new:,.0f} EUR. What gets better" in text
    back = influence.report(HOUSINGS, sections="recommendation", plan="125,3", against="80,2", set=SMALL)
    assert "lots goes from" not in words(back.blocks())


def test_a_tornado_that_is_too_slow_gives_way_to_what_keeping_the_strategy_loses():
    contents = influence.report("pump").contents
    bar = contents.analyses.sensitivity.bars[0]
    moved = influence.solve("pump", set={bar.axis.name: bar.worst_point})
    assert bar.largest_loss == approx(moved.value - moved.problem.value_of(contents.solution.strategy))
    assert bar.largest_loss > 1


def test_a_small_model_is_drawn_whole_and_has_its_next_best():
    report = influence.report(PAGES / "screen-and-confirm.yaml", sections="recommendation,model")
    (diagram,) = parts(report)["The model"]
    assert set(report.problem.diagram.nodes) <= set(svg_texts(diagram.render("svg")))
    assert "The next best, 60 for n, costs 38.9 EUR more." in words(report.blocks())


def test_a_strategy_of_some_hundred_rules_is_on_the_page():
    seen = {name: {"states": [f"{name}{at}" for at in range(9)], "distribution": "uniform()"} for name in "abc"}
    table = np.random.default_rng(0).random((9, 9, 9, 4)).tolist()
    decisions = {"d": {"options": list("wxyz"), "observes": list(seen)}}
    utilities = {"u": {"parents": list("abcd"), "table": table}}
    report = influence.report(influence.from_dict({"chance": seen, "decisions": decisions, "utilities": utilities}))
    assert report.contents.rules.is_whole and report.contents.rules.decisions[0].rule_count > 100


def test_the_pictures_of_a_model_of_costs_show_costs():
    report = influence.report(PAGES / "long-labels.yaml", sections="model,sensitivity")
    diagram, _, sweep = (svg_texts(each.render("svg")) for each in report.blocks() if isinstance(each, Figure))
    assert "mean cost 72,000,000 USD" in " ".join(diagram) and "Expected cost (USD)" in sweep
    assert not [text for text in sweep if text.startswith(("-", "\N{MINUS SIGN}"))]


@pytest.fixture(scope="module", params=["screening", "oil", "tokens", "lot"])
def blocks(request):
    options = {"against": "5,0", "lots_per_year": 12} if request.param == "lot" else {}
    return influence.report(lot() if options else request.param, **options).blocks()


def test_sentences_are_rounded_and_a_column_has_one_number_of_decimals(blocks):
    for block in blocks:
        if isinstance(block, Paragraph) and block.role in ("lead", "plain"):
            assert not re.findall(r"\d{2}\.\d{2,}|[1-9]\.\d{3,}", block.text)
        for at, column in enumerate(block.columns if isinstance(block, Table) else []):
            numbers = [row[at] for row in block.rows if isinstance(row[at], float)]
            texts = [entry_text(number, column.style, column.decimals) for number in numbers]
            assert column.style != "number" or len({len(text.partition(".")[2]) for text in texts}) <= 1


def test_a_term_is_explained_once_where_it_first_appears(blocks):
    texts = [block.title if isinstance(block, Figure) else to_text([block]) for block in blocks]
    for term in ("EVPI", "CVaR", "ICER"):
        uses = [at for at, text in enumerate(texts) if term in text]
        explanations = [at for at in uses if texts[at].startswith(f"{term} is the")]
        assert explanations == [at + 1 for at in uses[:1]]


def test_criteria_keep_their_own_units():
    report = influence.report("screening")
    life = report.contents.monitors([report.problem.diagram.nodes["life"]])["life"]
    assert (life.expectation, life.unit) == (approx(report.contents.solution.criteria["health"]), "QALY")
    text = words(report.blocks())
    assert "The next best, scan for Programme, has 37.2 GBP less net benefit." in text
    assert "the best is swab, with an ICER of 7,640 GBP per QALY over none." in text
    assert "swab 336.7 19.90051 156.7 0.02051 7,640" in text


def test_sections_are_chosen_by_key():
    report = influence.report("oil", sections="Risk, recommendation,trade-off")
    assert list(parts(report)) == ["Recommendation", "The risk", "Left out"]
    assert "The trade-off: it does not apply" in words(report.blocks())
    assert "--sections assumptions" in words(influence.report("oil", sections=["assumptions"]).blocks())
    with pytest.raises(influence.InfluenceError, match="no section 'bench'; it has recommendation, "):
        influence.report("oil", sections="bench")


def test_each_option_of_the_first_decision_has_a_risk_profile():
    options = influence.risk("oil").options
    assert [option.name for option in options] == ["yes", "no"]
    for option in options:
        fixed = influence.risk("oil", fix={"test": option.name}).profiles[0].outcomes
        assert np.array_equal(option.outcomes.totals, fixed.totals)
        assert option.outcomes.probabilities == approx(fixed.probabilities)


def test_the_shipped_inspections_set_a_good_example():
    assert not [block for block in influence.plan_optimize("incoming-lot").blocks() if block[1:] == ("warning",)]
    best = influence.plan_optimize("food-safety").best.plan
    assert max(high for stage in range(len(best.draws)) for _, high in best.spans(stage)["accept_at"]) == 0


def test_a_parameter_that_follows_from_an_uncertain_one_is_not_called_known():
    document = influence.to_dict(influence.load(CASES / "skewed-revenue.yaml"))
    document["parameters"] |= {"half": "revenue / 2", "fee": 3}
    document["chance"] = {"luck": {"states": [0, 1], "table": [0.5, 0.5]}}
    assert "Taken as known: fee." in words(influence.report(influence.from_dict(document)).blocks())


def test_a_section_that_is_left_out_is_offered_for_the_same_plan():
    report = influence.report(lot(), beta="30%", rql="30%", time_limit=0.1, sections="sensitivity")
    plan = report.contents.course.plan.text
    assert plan != influence.plan_optimize(lot()).best.plan.text
    assert f"influence tornado model.json --time-limit 0.1 --plan {plan}" in words(parts(report)["Left out"])


def test_information_that_is_too_slow_to_value_under_requirements_is_valued_without_any_that_do_not_bind():
    def section(cap, **limits):
        report = influence.report("oil", require=f"P(total < 0) <= {cap}", sections="information", **limits)
        return words(report.blocks())

    under = section("55%")
    assert "would add" in under and "leaves the requirements aside" not in under and "No test of it" not in under
    binding, slack = (section(cap, time_limit=0.7) for cap in ("55%", "90%"))
    assert "would add" not in binding and "To run it alone: influence voi oil" in binding
    assert "would add" in slack and "may be lower. This command keeps to them: influence voi oil" in slack


def test_a_report_does_not_search_a_grid_of_three_continuous_axes_for_each_input():
    for inputs in (3, 8):
        report = influence.report(investment(inputs).model, require="P(total < 0) <= 30%", sections="information")
        assert ("influence voi" in words(report.blocks())) == (inputs == 8)


def test_a_change_of_policy_names_the_accuracy_and_the_requirements_that_get_worse():
    everyone = {"treat": {"value": "yes"}}
    model = influence.from_dict(influence.to_dict(influence.load("cutoff")) | {"require": ["P(treat) >= 5%"]})
    report = influence.report(model, policy=everyone, condition="sick", choice="treat", sections="recommendation")
    text = words(report.blocks())
    assert "sensitivity goes from 100% to" in text and "P(treat) goes from 100% to" in text
    assert "specificity goes" not in text


def test_a_capped_strategy_claims_no_margin_that_was_not_tried():
    text = str(influence.tornado(investment(3).model, require="P(total < -pilot_cost) <= 3%"))
    assert "no longer qualifies if price is 0.8" in text and "may fail much nearer" in text


def test_solve_does_not_promise_that_a_report_averages_under_requirements():
    assert "'influence report' takes in" in str(influence.solve("tokens"))
    assert "'influence uncertainty' shows" in str(influence.solve("tokens", require="P(total < 0) <= 99%"))


def test_why_a_rule_passes_over_a_higher_value_is_said_beside_the_rules():
    report = parts(influence.report("oil", require="P(total < 0) <= 55%", sections="recommendation,strategy,risk"))
    assert "need not have the highest" in words(report["The strategy"])
    assert "need not have the highest" not in words(report["Recommendation"])
    assert "the best for that option within the requirements." in words(report["The risk"])
