"""Operating curves against unit-by-unit recursions, and designs against trying every plan."""

from functools import cache

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import influence
from influence.inspection.operating_curves.process import Process
from influence.inspection.plans.plan import ACCEPTS, GO_ON
from influence.model.distributions.lot_sampling import Sampling
from tests.commands import run, run_json

PLANS = ["6,1", "4,0,3+5,2,3", "2,#,2+2,0,3+3,1,3+2,2,3", "wald:10%,40%,0.1,0.1,12", "12,0"]


def walked(plan, size, defective, model, sensitivity, specificity, curtail):
    """Acceptance, draws, defective units going out and units tested."""

    @cache
    def after(drawn, held, found):
        stage = int(np.searchsorted(plan.draws, drawn))
        action = plan.actions(stage, found)
        left = defective - held if model == "hypergeometric" else (size - drawn) * defective / size
        if action != GO_ON and (drawn == plan.draws[stage] or (curtail and action != ACCEPTS)):
            return np.array(
                [1, drawn, left, drawn] if action == ACCEPTS else [0, drawn, left * (1 - sensitivity), size]
            )
        bad = left / (size - drawn)
        ways = [(bad * sensitivity, 1, 1), (bad * (1 - sensitivity), 1, 0)]
        ways += [((1 - bad) * (1 - specificity), 0, 1), ((1 - bad) * specificity, 0, 0)]
        missed = np.array([0, 0, bad * (1 - sensitivity), 0])
        return missed + sum(chance * after(drawn + 1, held + k, found + x) for chance, k, x in ways if chance > 0)

    return after(0, 0, 0) / [1, 1, size, 1]


@pytest.mark.parametrize("plan", PLANS)
@pytest.mark.parametrize("model", ["binomial", "hypergeometric"])
@pytest.mark.parametrize(("sensitivity", "specificity", "curtail"), [(1, 1, False), (0.8, 0.9, True), (0.7, 1, False)])
def test_curves_follow_the_plan_unit_by_unit(plan, model, sensitivity, specificity, curtail):
    test = {"sensitivity": sensitivity, "specificity": specificity, "curtail": curtail}
    result = influence.plan_assess(plan, model=model, lot_size=12, at=np.arange(13) / 12, **test)
    expected = [walked(result.plan, 12, defective, model, **test) for defective in range(13)]
    assert np.transpose(result.points[1:]) == approx(np.array(expected), abs=1e-12)


def test_a_poisson_double_plan():
    (point,) = run_json("plan assess 50,1,4+100,3,4 --model poisson --at 3%")["points"]
    first, second = stats.poisson(1.5), stats.poisson(3)
    assert point["accept_probability"] == approx(
        first.cdf(1) + first.pmf(2) * second.cdf(1) + first.pmf(3) * second.cdf(0)
    )
    assert point["asn"] == approx(50 + 100 * (first.pmf(2) + first.pmf(3)))
    assert point["ati"] is None


def test_the_aoql_is_the_peak_and_not_a_grid_point():
    limit, rate = influence.plan_assess("50,0").aoql
    assert (limit, rate) == (approx((50 / 51) ** 50 / 51, rel=1e-9), approx(1 / 51, rel=1e-4))
    lots = np.arange(501)
    outgoing = sum((lots - held) * stats.hypergeom.pmf(held, 500, lots, 89) for held in range(3)) / 500
    assert influence.plan_assess((89, 2), lot_size=500).aoql == approx((outgoing.max(), outgoing.argmax() / 500))


def test_three_class_plans():
    (point,) = run_json("plan assess 5,1 --marginal 30% --at 5%")["points"]
    assert point["accept_probability"] == approx(0.65**5 + 5 * 0.3 * 0.65**4)
    assert round(point["accept_probability"], 2) == 0.38
    in_lot = influence.plan_assess("5,1", marginal=0.3, at=0.05, lot_size=20).points.accept_probability[0]
    assert in_lot == approx(sum(stats.multivariate_hypergeom.pmf([5 - i, i, 0], [13, 6, 1], 5) for i in (0, 1)))


def test_an_optimised_policy_averages_to_its_own_figures():
    curves = influence.plan_assess("sequential", inspection="box", at=np.arange(11) / 10).points
    exact = influence.plan_optimize("box").sequential.figures
    assert (curves.accept_probability.mean(), curves.asn.mean()) == approx(
        (exact.accept_probability, exact.expected_draws)
    )


@pytest.mark.parametrize("chart", ["oc", "asn", "aoq", "ati", "rule"])
def test_charts_are_written(chart, tmp_path):
    influence.plan_assess("20,0,3+20,2,3", lot_size=100, plot=tmp_path / "chart.svg", chart=chart)
    assert "Units" in (text := (tmp_path / "chart.svg").read_text()) or "Defective units" in text


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("assess 89,2 --at 1.5", "did you mean 1.5%?"),
        ("assess 89,2 --at 1,5%", "may hold a decimal comma"),
        ("assess 89,2 --lot-size 50", "more than the lot of 50"),
        ("assess 2,89", "put the sample size first"),
        ("assess 50,1,4+100,3,6", "the last stage must decide"),
        ("assess 50,4,1+100,3,4", "above its acceptance number"),
        ("assess fifty", "write n,c"),
        ("assess sequential", "use --inspection"),
        ("assess 89,2 --model hypergeometric", "use --lot-size"),
        ("assess 5,1 --marginal 70% --at 40%", "more than 100%"),
        ("design --aql 5% --rql 1%", "above the acceptable one"),
        ("design --aql 1% --rql 1.1% --lot-size 200 --model binomial", "no single plan within the lot of 200"),
        ("design --aql 1% --rql 1.00001%", "meets both risk points"),
        ("design --aql 1% --rql 5% --alpha 95% --beta 10%", "add up to less than 100%"),
        ("design --aql 1% --rql 5% --sensitivity 50% --specificity 50%", "no better than chance"),
    ],
)
def test_impossible_requests_name_the_cause(line, words):
    result = run(f"plan {line}")
    assert (result.exit_code, words in result.stderr) == (1, True), result.stderr


def test_an_assessment_shows_what_false_alarms_do():
    result = run_json("plan assess 115,0 --specificity 99% --at 1%")
    assert result["clean_lots_rejected"] == approx(1 - 0.99**115)
    assert result["points"][0]["accept_probability_without_false_alarms"] == approx(0.99**115)


@pytest.mark.parametrize("model", ["binomial", "poisson"])
def test_a_long_wald_test_against_one_draw_at_a_time(model):
    result = influence.plan_assess("wald:1%,3%,0.05,0.1,1500", model=model, at=0.018)
    unit = [0.982, 0.018] if model == "binomial" else stats.poisson.pmf(np.arange(12), 0.018)
    going, accepted, draws = np.ones(1), 0, 0
    for accept, reject in zip(result.plan.accept, result.plan.reject):
        draws += going.sum()
        going = np.convolve(going, unit)[:reject]
        accepted += going[: accept + 1].sum()
        going[: accept + 1] = 0
    assert (result.points.accept_probability[0], result.points.asn[0]) == approx((accepted, draws), rel=1e-10)


def test_jobs_past_a_limit_are_refused():
    with pytest.raises(influence.LimitError):
        influence.plan_design(aql="0.1%", rql="0.15%", wald=True, lot_size=700_000, time_limit=5)
    with pytest.raises(influence.LimitError):
        influence.plan_fit([(100_000 + lot, 4000 + lot) for lot in range(30)], specificity=0.99, time_limit=20)


@pytest.mark.parametrize("drawn", [0, 1, 7, 200_000])
def test_the_lowest_counts_agree_with_scipy(drawn):
    rates, counts = np.array([0, 1e-9, 0.004, 0.5, 1]), np.arange(1000)
    binomial = Process("binomial", Sampling(0)).lowest_counts(drawn, rates, len(counts))
    assert binomial == approx(stats.binom.pmf(counts[: drawn + 1], drawn, rates[:, None]), rel=1e-9, abs=1e-290)
    poisson = Process("poisson", Sampling(0)).lowest_counts(drawn, rates, len(counts))
    assert poisson == approx(stats.poisson.pmf(counts, drawn * rates[:, None]), rel=1e-9, abs=1e-290)
