"""Priors that borrow strength from other groups."""

import numpy as np
import pytest
from pytest import approx

import influence


def write(path, groups):
    rows = [f"{name},{drawn},{found}" for name, lots in groups.items() for drawn, found in lots]
    path.write_text("\n".join(["Vendor,drawn,found", *rows]), encoding="utf-8")
    return path


def suppliers(rng, means, lots):
    return {
        f"S{at}": [(80, x) for x in rng.binomial(80, rng.gamma(2, mean / 2, lots))] for at, mean in enumerate(means)
    }


def test_borrowing_predicts_thin_suppliers_better_than_fitting_each_or_all(tmp_path):
    rng = np.random.default_rng(0)
    means = 0.01 * np.exp(rng.normal(0, 0.8, 50))
    groups = suppliers(rng, means, 3)
    fits = influence.plan_fit(write(tmp_path / "lots.csv", groups), by="vendor").fits
    borrowed = np.array([fits[name,].best.mean for name in groups])
    alone = np.array([influence.plan_fit(lots).best.mean for lots in groups.values()])

    def error(estimates):
        return np.mean(np.log(estimates / means) ** 2)

    assert error(borrowed) < 0.75 * min(error(alone), error(means.mean()))
    assert borrowed.mean() == approx(means.mean(), rel=0.2)


def test_a_long_record_speaks_for_itself_however_unlike_the_others(tmp_path):
    rng = np.random.default_rng(1)
    groups = suppliers(rng, [0.01] * 12, 20) | {"Odd": [(80, 14), (80, 18)] * 10, "New": [(80, 0)] * 3}
    fits = influence.plan_fit(write(tmp_path / "lots.csv", groups), by=["Vendor"]).fits
    assert fits["Odd",].best.mean == approx(0.2, rel=0.1)
    assert 0.003 < fits["New",].best.mean < 0.01


def test_one_group_is_fitted_as_the_whole_record_is(tmp_path):
    path = write(tmp_path / "lots.csv", {"A": [(50, 0), (50, 3), (50, 1)], "B": [(0, 0)]})
    result = influence.plan_fit(path, by="Vendor", export=tmp_path / "priors.csv", plot=tmp_path / "groups.svg")
    assert [fit.prior for fit in result.fits.values()] == [influence.plan_fit(path).prior]
    assert "left out: B" in result.notes[0]
    assert result.fits["A",].prior in (tmp_path / "priors.csv").read_text(encoding="utf-8-sig")


@pytest.mark.parametrize(("by", "cause"), [("Supplier", "the headings are Vendor"), ("Vendor,vendor", "twice")])
def test_a_wrong_heading_is_refused(by, cause, tmp_path):
    with pytest.raises(influence.InfluenceError, match=cause):
        influence.plan_fit(write(tmp_path / "lots.csv", {"A": [(50, 0)]}), by=by)


def test_a_lone_group_is_not_said_to_borrow(tmp_path):
    path = write(tmp_path / "lots.csv", {"A": [(50, 1)]})
    assert "other groups" not in str(influence.plan_fit(path, by="Vendor"))
