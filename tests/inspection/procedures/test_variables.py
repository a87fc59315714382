"""Variables plans, against the noncentral t distribution and against simulated measurements."""

from functools import partial

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import influence
from influence.inspection.procedures.variables import VariablesPlan
from tests.commands import run, run_json

RATES = np.array([1e-5, 0.001, 0.025, 0.1, 0.4])


@np.errstate(divide="ignore")  # which scipy 1.13 raises without cause
def exact(n, k, rates, is_known=False):
    distance = stats.norm.isf(rates) * n**0.5
    return stats.norm.cdf(distance - k * n**0.5) if is_known else stats.nct.sf(k * n**0.5, n - 1, distance)


@pytest.mark.parametrize(("n", "k"), [(2, 3.0), (3, 0.5), (19, 1.58), (200, 3.1), (5000, 1.95)])
@pytest.mark.parametrize("sigma", ["known", "unknown"])
def test_one_limit(n, k, sigma):
    points = influence.plan_assess(f"variables:{n},{k},{sigma}", at=RATES).points
    assert points.accept_probability == approx(exact(n, k, RATES, sigma == "known"), abs=1e-8)


@pytest.mark.parametrize(("n", "is_known"), [(4, False), (6, False), (40, False), (2, True), (15, True)])
@pytest.mark.parametrize(("below", "above"), [(0.03, 0.03), (0.005, 0.09), (0.06, 0.08)])
def test_two_limits_agree_with_a_simulation(n, is_known, below, above):
    plan = VariablesPlan.of(n, 1.3, is_known, True)
    samples = np.random.default_rng(n).normal(size=(40_000, n))
    mean, sd = samples.mean(1), 1 if is_known else samples.std(1, ddof=1)

    def estimate(index):
        if is_known:
            return stats.norm.sf(index * (n / (n - 1)) ** 0.5)
        return stats.beta.cdf(0.5 - index * n**0.5 / (2 * (n - 1)), n / 2 - 1, n / 2 - 1)

    indices = np.array([(mean - stats.norm.ppf(below)) / sd, (stats.norm.isf(above) - mean) / sd])
    accepted = estimate(indices).sum(0) <= estimate(1.3)
    assert plan.acceptance_between(np.array(below), np.array(above)) == approx(accepted.mean(), abs=0.01)
    assert [plan.accepts(each) for each in indices.T[:200].tolist()] == accepted[:200].tolist()


@pytest.mark.parametrize(("aql", "rql"), [(0.025, 0.1), (0.001, 0.01), (0.01, 0.3), (0.01, 0.013)])
@pytest.mark.parametrize("sigma", ["known", "unknown"])
def test_a_design_keeps_its_risks_and_no_smaller_plan_can(aql, rql, sigma):
    design = influence.plan_design(aql=aql, rql=rql, variables=True, sigma=sigma)
    good, bad = exact(design.n, design.k, [aql, rql], sigma == "known")
    assert 1 - good <= 0.05 and bad <= 0.1 and design.consumer_risk == approx(bad)
    n, distance = design.n - 1, stats.norm.isf(aql) * (design.n - 1) ** 0.5
    highest_k = (stats.norm.ppf(0.05, distance) if sigma == "known" else stats.nct.ppf(0.05, n - 1, distance)) / n**0.5
    assert exact(n, highest_k, rql, sigma == "known") > 0.1


def test_the_textbook_design():
    assert run_json("plan design --variables --aql 2.5% --rql 10%")["plan"] == "variables:43,1.587"
    assert run_json("plan design --variables --sigma known --aql 2.5% --rql 10%")["n"] == 19


@pytest.mark.parametrize("sigma", ["known", "unknown"])
def test_a_two_sided_design_keeps_its_risks_however_the_defects_divide(sigma):
    plan = influence.plan_design(aql="1%", rql="8%", variables=True, sigma=sigma, two_sided=True).plan
    splits = np.linspace(0.0001, 0.5, 97)
    assert plan.acceptance_between(0.01 * splits, 0.01 * (1 - splits)).min() >= 0.95 - 1e-4
    assert plan.acceptance_between(0.08 * splits, 0.08 * (1 - splits)).max() <= 0.1 + 1e-4


def test_the_verdict_on_a_column(tmp_path):
    (tmp_path / "w.csv").write_text("Line 3\n\nunit;Weight\n1;501,5\n2;503\n3;\n4;499,5\n5;502\n6;504\nMean;502\n")
    line = f"plan decide {tmp_path}/w.csv --column weight --plan"
    result = run_json(f"{line} variables:5,1.5 --lower 499")
    assert (result["action"], result["mean"], result["indices"]) == ("accept", 502, {"lower": approx(3 / 2.875**0.5)})
    assert len(result["notes"]) == 2
    assert run_json(f"{line} variables:5,1.5 --upper 504")["action"] == "reject"
    assert run_json(f"{line} variables:5,1.5,known --upper 504 --sd 1")["action"] == "accept"
    assert "With 5 measurements: keep drawing, 3 more." in run(f"{line} variables:8,1.5 --lower 499").stdout
    assert "k holds only for the plan's 4" in run(f"{line} variables:4,1.5 --lower 499").stderr


def test_an_operator_called_max_is_no_summary(tmp_path):
    (tmp_path / "w.csv").write_text("by,g\nMax,501\nAnn,503\nMax,505\nMean,503\n")
    assert run_json(f"plan decide {tmp_path}/w.csv --column g --plan variables:3,1 --lower 499")["measured"] == 3


def test_two_limits_count_together():
    def action(**limits):
        return influence.plan_decide([-1, 0, 1] * 5, plan="variables:15,1.5", **limits).action

    assert (action(lower=-1.35), action(upper=1.35), action(lower=-1.35, upper=1.35)) == ("accept", "accept", "reject")


@pytest.mark.parametrize("offset", [0, 10, 250, 10_000])
@pytest.mark.parametrize("sigma", ["known", "unknown"])
def test_a_mean_that_is_just_k_inside_a_limit_is_accepted(offset, sigma):
    values = [f"{offset}.{tenth}" for tenth in "234"]
    decide = partial(influence.plan_decide, values, plan=f"variables:3,2,{sigma}", sd=0.1 if sigma == "known" else None)
    assert decide(lower=f"{offset}.1").action == decide(upper=f"{offset}.5").action == "accept"
    assert decide(lower=f"{offset}.1000001").action == decide(upper=f"{offset}.4999999").action == "reject"
