"""Fitting a prior to a record of past lots."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import influence
from tests.commands import run
from tests.inspection.support import model_of


def record(seed, lots, clean=0.0, sensitivity=1.0, specificity=1.0):
    rng = np.random.default_rng(seed)
    rates = rng.beta(3, 37, lots) * (rng.random(lots) >= clean)
    drawn = rng.choice([80, 125], lots)
    return np.stack([drawn, rng.binomial(drawn, rates * sensitivity + (1 - rates) * (1 - specificity))], 1)


def test_a_long_record_gives_back_its_prior_through_the_test_s_errors():
    test = {"sensitivity": 0.7, "specificity": 0.98}
    fit = influence.plan_fit(record(1, 3000, **test), **test)
    assert (fit.chosen, fit.warnings) == (0, [])
    assert fit.candidates[0].mean == approx(0.075, rel=0.04)
    assert fit.candidates[0].a == approx(3, rel=0.15)
    assert fit.agreements[0].expected.sum() == approx(3000)


def test_clean_lots_are_found_where_there_are_some():
    fit = influence.plan_fit(record(2, 1500, clean=0.7))
    assert fit.chosen == 1 and fit.candidates[1].clean == approx(0.7, abs=0.04)
    assert fit.agreements[0].p_value < 0.01 < fit.agreements[1].p_value
    model = model_of({"lot_size": 100, "prior": fit.prior, "draw_cost": 1, "accept": "-defective", "reject": -1000})
    assert influence.solve(model).value == approx(-100 * fit.candidates[1].mean)


def test_expected_lots_are_the_beta_binomial_s():
    fit = influence.plan_fit([(50, found) for found in (0, 0, 1, 2, 2, 5, 9)])
    shape, agreement = fit.candidates[0], fit.agreements[0]
    below = stats.betabinom.cdf(np.array(agreement.lows[1:]) - 1, 50, shape.a, shape.b)
    assert agreement.expected.cumsum()[:-1] == approx(7 * below)


@pytest.mark.parametrize("lots", [5, 20, 2000])
def test_a_spotless_record_still_allows_defects(lots):
    fit = influence.plan_fit([(50, 0)] * lots)
    assert 0.2 / (50 * lots) < fit.candidates[fit.chosen].mean < 3 / (50 * lots)
    assert fit.chosen == 0 and "shows no defects" in str(fit)


def test_a_record_without_spread_still_allows_some():
    fit = influence.plan_fit([(100, 2)] * 30)
    shape = fit.candidates[fit.chosen]
    assert shape.mean == approx(0.02, rel=0.1)
    assert 1.3 * shape.mean < shape.rate_below(0.95) < 3 * shape.mean


@pytest.mark.parametrize(("drawn", "rate", "lots"), [(2000, 0.1, 100), (10**6, 0.0012, 10), (10**9, 1e-6, 30)])
def test_large_samples_show_that_lots_are_alike(drawn, rate, lots):
    fit = influence.plan_fit([(drawn, found) for found in np.random.default_rng(0).binomial(drawn, rate, lots)])
    assert fit.chosen == 0 and fit.best.rate_below(0.95) == approx(rate, rel=0.15)


def test_a_record_that_contradicts_the_test_is_pointed_out():
    assert "specificity" in influence.plan_fit([(100, 0)] * 30, specificity="95%").warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "Supplier A\n\nLot;DRAWN ;Found\nA;50;1\n;;\nB;1.000,0;3\n",
        "found\tdrawn\r\n1\t50\r\n3\t1000\r\n",
        "lot,drawn,found\nA,50,1\nlot,drawn,found\nB,1000,3\nTotal,1050,4\n",
    ],
)
def test_a_record_as_people_save_it(text, tmp_path):
    (tmp_path / "lots.csv").write_text(text, newline="")
    assert influence.plan_fit(tmp_path / "lots.csv").prior == influence.plan_fit([(50, 1), (1000, 3)]).prior


def test_every_bad_row_is_named(tmp_path):
    (tmp_path / "lots.csv").write_text("drawn,found\n50,51\n50,2%\n50,\n50,1.5\n-3,0\n")
    errors = run(f"plan fit {tmp_path / 'lots.csv'}").stderr.splitlines()
    causes = ["more than the 50 drawn", "not a share", "missing", "whole number", "whole number"]
    assert [f"line {line}" in error and cause in error for line, error, cause in zip(range(2, 7), errors, causes)] == [
        True
    ] * 5


def test_more_positives_than_the_test_can_give_are_doubted():
    lots = [(50, 50), (50, 45)]
    assert "check the sensitivity" in influence.plan_fit(lots, sensitivity=0.5).warnings[0]
    assert not influence.plan_fit(lots, sensitivity=0.95).warnings
