"""Microbiological plans, against published figures and against simulated units."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import influence
from tests.commands import run, run_json


def test_the_figures_of_two_well_known_plans():
    line = "plan assess 5,2 --limits 1000,10000 --sd 0.8"
    assert run_json(line)["levels"]["5"] == approx(3.5161139126458245, rel=1e-7)
    assert "95% of the time at a geometric mean of 3,280 cfu/g" in run(line).stdout
    line = "plan assess 10,0 --grams 25 --sd 0.8"
    assert run_json(line)["levels"]["5"] == approx(-2.2497527656233114, rel=1e-7)
    assert "a geometric mean of 1 cell in 178 g" in run(line).stdout


@pytest.mark.parametrize(
    ("reading", "mean"),
    [({"limits": 100}, 1.5), ({"limits": [100, 1000]}, 1.5), ({"grams": 25, "sensitivity": 0.8}, -2.3)],
)
def test_acceptance_agrees_with_a_simulation(reading, mean):
    random = np.random.default_rng(0)
    counts = 10 ** random.normal(mean, 1.1, (100_000, 5))
    positive = counts > 100
    if "grams" in reading:
        positive = (random.poisson(25 * counts) > 0) & (random.random(counts.shape) < 0.8)
    accepted = positive.sum(1) <= 1
    if reading.get("limits") == [100, 1000]:
        accepted &= counts.max(1) <= 1000
    result = influence.plan_assess("5,1", sd=1.1, at=mean, **reading)
    assert result.points.accept_probability[0] == approx(accepted.mean(), abs=0.006)


@pytest.mark.parametrize(("reading", "objective"), [({"grams": 25}, -1), ({"limits": "100,1000", "accept": 2}, 3)])
def test_a_design_is_the_least_that_meets_a_performance_objective(reading, objective):
    design = influence.plan_design(sd=0.8, objective=objective, **reading)
    assert stats.norm.sf(objective, design.risks.rql, 0.8) == approx(0.01)
    assay = {key: value for key, value in reading.items() if key != "accept"}
    plans = [(design.n, design.c), (design.n - 1, design.c)]
    own, smaller = influence.plan_assess(plans, sd=0.8, at=design.risks.rql, **assay).plans
    assert own.points.accept_probability[0] <= 0.05 < smaller.points.accept_probability[0]
    assert design.c == reading.get("accept", 0)


def test_a_two_class_design_from_both_risks_is_the_attribute_plan():
    design = influence.plan_design(limits=100, sd=0.5, aql=1, rql=1.6)
    same = influence.plan_design(aql=stats.norm.sf(2), rql=stats.norm.sf(0.8), beta=0.05)
    assert (design.n, design.c) == (same.n, same.c)


def test_false_alarms_do_not_shrink_the_sample():
    def design(specificity):
        return influence.plan_design(grams=25, sd=0.8, rql=-2.5, specificity=specificity)

    assert design(0.9).n == design(1).n
    assert design(0.9).clean_lots_rejected == approx(1 - 0.9 ** design(1).n)


def test_the_table_goes_by_half_logs_and_names_the_concentration():
    result = influence.plan_assess("10,0", grams=25, sd=0.8)
    assert set(np.diff(result.points.rate)) == {0.5} and "1 cell in 1,000 g" in str(result)


def verdict(counts):
    return influence.plan_decide(counts, plan="5,2", limits=[1000, 10000])


@pytest.mark.parametrize(
    ("counts", "action"),
    [
        ([1000, 1000, 1000, 10000, 10000], "accept"),
        ([1001, 0, 0, 10000, 10000], "reject"),
        ([0, 0, 0, 0, 10001], "reject"),
        ([0, 0, 0, 2000], "keep drawing"),
        ([2000, 2000, 2000], "reject"),
        (["<10", "ND", "< 1000", "1.2 x 10^3", "4.5E+03 cfu/g"], "accept"),
        (["1,5 x 10^4"], "reject"),
        ([">10000"], "reject"),
        ([">3000", 20000], "reject"),
    ],
)
def test_the_verdict_on_counts(counts, action):
    assert verdict(counts).action == action


def test_a_designed_plan_brings_its_limits():
    design = influence.plan_design(limits="1000,10000", sd=0.8, aql=2, rql=3.5)
    assert [influence.plan_decide([count] * 7, plan=design).action for count in (1000, 1001)] == ["accept", "reject"]


def test_verdicts_on_simulated_lots_accept_as_the_curve_says():
    lots = 10 ** np.random.default_rng(0).normal(3, 0.8, (1000, 5))
    assert np.mean([verdict(lot).action == "accept" for lot in lots]) == approx(0.3489, abs=0.04)


@pytest.mark.parametrize(
    "text", ['cfu\n"1,200"\n<10', "n;cfu\n1;1.200\n2;<10", "n;cfu\n1;1,200\n2;<10", "cfu\n1 200\n<10"]
)
def test_a_mark_of_thousands_does_not_shrink_a_count(text, tmp_path):
    (tmp_path / "c.csv").write_text(text)
    result = run_json(f"plan decide {tmp_path}/c.csv --column cfu --plan 2,0 --limits 1000")
    assert [unit["class"] for unit in result["units"]] == ["above m", "within m"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cfu\n10\n>3000", "line 3: >3000 may lie on either side of the limit 10,000"),
        ("cfu\n<5000", "either side of the limit 1,000"),
        ("cfu\nTNTC", "write the count it exceeds"),
        ("cfu\n-1", "cannot be -1"),
        ("cfu\npending", "'pending' is not a number"),
        ("log10 cfu/g\n4.2", "holds logarithms"),
        ("<10\n20", "no heading"),
        ("cfu" + "\n1" * 6, "the plan tests 5 units"),
    ],
)
def test_a_count_in_doubt_is_refused(text, cause, tmp_path):
    (tmp_path / "c.csv").write_text(text)
    assert cause in run(f"plan decide {tmp_path}/c.csv --plan 5,2 --limits 1000,10000").stderr


def test_a_designed_plan_is_assessed_under_another_spread():
    design = influence.plan_design(grams=25, sd=0.8, rql=-2)
    again, typed = (influence.plan_assess(each, grams=25, sd=0.4, at=-2) for each in (design, design.plan.name))
    assert again.to_dict() == typed.to_dict()


@pytest.mark.filterwarnings("error")
def test_a_share_of_positives_that_underflows_raises_no_warning():
    assert influence.plan_assess("5,2", limits=100, sd=0.26).curves.accept_probability[0] > 0.99
