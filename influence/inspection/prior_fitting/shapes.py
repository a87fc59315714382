"""Fitting a beta-binomial prior, with or without a share of clean lots.

The best-fitting beta-binomial of a thin record is falsely certain: with no defects it says that none can occur. So
every shape is weighed by how well it fits, and the prior has the mean and the spread of the next lot over them.
"""

from typing import NamedTuple

import numpy as np

from influence.engine import log_sum
from influence.inspection.prior_fitting.hyperprior import VAGUE, Hyperprior
from influence.inspection.prior_fitting.likelihood import RecordLikelihood
from influence.model.distributions.discrete import betabinomial
from influence.model.formula.numerals import significant
from influence.model.json_types import JsonObject
from influence.model.tolerance import TINY

STEPS = 25  # along each axis of the grid of shapes
MOST_NARROWINGS = 20
WIDENING = 3.0  # of an axis, past an end that cuts off the peak
CELLS_AT_ONCE = 100_000
_FIRST_SPANS = np.array([[-24.0, 12.0], [-7.0, 9.0], [-8.0, 8.0]])  # of the grid's three axes
_PEAK, _MATTERS = 3, 12  # how far below the highest log-weight a cell is still of the peak, and still counts
_CLOSE_ENOUGH = 0.7  # if a narrower grid would keep this share of every axis


class Excursion(NamedTuple):
    """A `share` of unusually bad lots, with a beta(a, b) rate."""

    share: float
    a: float
    b: float

    @property
    def mean(self) -> float:
        """The expected defect rate of such a lot."""
        return self.a / (self.a + self.b)


class FittedPrior(NamedTuple):
    """A beta(a, b) rate in the usual lots, beside a share of `clean` lots or an occasional `excursion`.

    `log_evidence` allows for its free numbers.
    """

    clean: float
    a: float
    b: float
    log_evidence: float
    excursion: Excursion | None = None

    @property
    def betas(self) -> list[tuple[float, float, float]]:
        """The share, a and b of each kind of lot that is not clean."""
        if self.excursion:
            return [(1 - self.excursion.share, self.a, self.b), self.excursion]
        return [(1 - self.clean, self.a, self.b)]

    @property
    def usual_mean(self) -> float:
        """The expected defect rate of a lot that is neither clean nor an excursion."""
        return self.a / (self.a + self.b)

    @property
    def mean(self) -> float:
        """The expected defect rate of the next lot."""
        return sum(share * a / (a + b) for share, a, b in self.betas)

    @property
    def free_numbers(self) -> int:
        """How many of its numbers were fitted."""
        return 3 * len(self.betas) - (0 if self.clean else 1)

    @property
    def prior(self) -> str:
        """The formula that an inspection file takes."""
        parts = [(share, f"betabinomial(lot_size, {a:g}, {b:g})") for share, a, b in self.betas]
        if self.clean:
            parts.insert(0, (self.clean, "0"))
        if len(parts) == 1:
            return parts[0][1]
        return f"mixture({', '.join(f'{share:.10g}, {part}' for share, part in parts)})"

    def chances(self, units: int, most: int) -> np.ndarray:
        """Return the chance of each number of defective ones among so many `units` of a lot, from 0 to `most`."""
        chances = np.zeros(most + 1)
        chances[0] = self.clean
        for share, a, b in self.betas:
            chances += share * betabinomial(np.arange(most + 1), units, a, b)
        return chances

    def rate_below(self, share: float) -> float:
        """Return the defect rate that this share of lots stays within."""
        from scipy.special import betainc, betaincinv

        if not self.excursion:
            return float(betaincinv(self.a, self.b, max(share - self.clean, 0) / (1 - self.clean)))
        from scipy.optimize import brentq

        def excess(rate: float) -> float:
            return sum(weight * betainc(a, b, rate) for weight, a, b in self.betas) - share

        return float(brentq(excess, 0, 1))

    def to_dict(self) -> JsonObject:
        excursion = self.excursion._asdict() if self.excursion else None
        return {"prior": self.prior, **self._asdict(), "excursion": excursion, "mean_rate": self.mean}


class _ShapeGrid:
    """A grid of shapes. Its axes are the log-odds of the mean rate, the evenness, and the log-odds of a clean lot."""

    def __init__(self, spans: np.ndarray, with_clean: bool) -> None:
        from scipy.special import expit

        self.spans, self.with_clean = spans, with_clean
        self.steps = (spans[:, 1] - spans[:, 0]) / (STEPS - 1)
        self.odds = np.linspace(spans[0, 0], spans[0, 1], STEPS)[:, None, None]
        self.evenness = np.linspace(spans[1, 0], spans[1, 1], STEPS)[:, None]
        self.clean = np.linspace(spans[2, 0], spans[2, 1], STEPS) if with_clean else np.array([-np.inf])
        self.a = np.exp(self.evenness) / expit(-self.odds)
        self.b = np.exp(self.evenness) / expit(self.odds)

    def log_weights(self, record: RecordLikelihood, belief: Hyperprior) -> np.ndarray:
        """Return the logarithm of each cell's prior probability times the record's likelihood."""
        from scipy.special import log_expit

        log_clean, log_tainted = log_expit(self.clean), log_expit(-self.clean)
        may_be_clean = np.isfinite(record.if_clean) & self.with_clean
        lots, surely_tainted = record.lots[may_be_clean], np.where(may_be_clean, 0, record.lots)
        if_clean = log_clean[:, None] + record.if_clean[may_be_clean]
        logs = np.empty((STEPS, STEPS, len(self.clean)))
        rows_at_once = max(CELLS_AT_ONCE // (STEPS * max(len(record.held), if_clean.size)), 1)
        for first in range(0, STEPS, rows_at_once):
            rows = slice(first, first + rows_at_once)
            if_tainted = record.log_likelihoods(self.a[rows].ravel(), self.b[rows].ravel())
            either = np.logaddexp(if_tainted[:, None, may_be_clean] + log_tainted[:, None], if_clean)
            by_shape = (if_tainted @ surely_tainted)[:, None] + log_tainted * surely_tainted.sum() + either @ lots
            logs[rows] = by_shape.reshape(logs[rows].shape)
        odds_step, evenness_step, clean_step = self.steps
        logs += belief.log_odds_density(self.odds, shift=log_tainted) + np.log(odds_step)
        evenness = VAGUE.evenness if self.with_clean else belief.evenness  # which is about all lots together
        logs += evenness.log_density(self.evenness) + np.log(evenness_step)
        if self.with_clean:
            logs += log_clean + log_tainted + np.log(clean_step)  # any share alike
        return logs

    def narrowed(self, log_weights: np.ndarray) -> "_ShapeGrid | None":
        """Return a grid around the cells that matter, or None if this one holds them closely enough."""
        places = np.argwhere(log_weights > log_weights.max() - _MATTERS)
        ends = np.stack([places.min(0) - 1.5, places.max(0) + 1.5], 1)
        spans = self.spans[:, :1] + self.steps[:, None] * ends
        # A coarse grid of means makes lots look uneven, so the peak may lie beyond what was kept.
        peak = np.argwhere(log_weights > log_weights.max() - _PEAK)[:, :2]
        is_cut_off = np.stack([peak.min(0) == 0, peak.max(0) == STEPS - 1], 1)
        if is_cut_off.any():
            spans[:2] += is_cut_off * np.array([-WIDENING, WIDENING])
            return _ShapeGrid(spans, self.with_clean)
        is_as_wide = np.ptp(spans, axis=1) > _CLOSE_ENOUGH * np.ptp(self.spans, axis=1)
        axes = 3 if self.with_clean else 2
        return None if is_as_wide[:axes].all() else _ShapeGrid(spans, self.with_clean)


def fit_shape(record: RecordLikelihood, with_clean: bool, belief: Hyperprior = VAGUE) -> FittedPrior:
    """Return the prior with the mean and the spread of the next lot, over a grid that closes in on shapes that fit."""
    from scipy.special import expit

    grid = _ShapeGrid(_FIRST_SPANS, with_clean)
    logs = grid.log_weights(record, belief)
    for _ in range(MOST_NARROWINGS):
        if (narrower := grid.narrowed(logs)) is None:
            break
        grid = narrower
        logs = grid.log_weights(record, belief)
    log_evidence, shares = log_sum(logs, (0, 1, 2))
    weights = shares * expit(-grid.clean)
    tainted = weights.sum()
    weights = _trimmed(_trimmed(weights / tainted, (1, 2), belief.trim), (0, 2), belief.trim)
    means = grid.a / (grid.a + grid.b)
    variances = means * (1 - means) / (grid.a + grid.b + 1)
    mean = (weights * means).sum()
    variance = (weights * (variances + (means - mean) ** 2)).sum()
    size = mean * (1 - mean) / variance - 1  # a + b, by the method of moments
    clean = round(1 - four_digits(tainted), 10) if with_clean else 0.0
    return FittedPrior(clean, four_digits(mean * size), four_digits((1 - mean) * size), log_evidence.item())


def four_digits(number: float) -> float:
    """Return a number rounded to four significant digits."""
    return significant(number, 4)


def _trimmed(weights: np.ndarray, others: tuple[int, int], trim: float) -> np.ndarray:
    """Return the weights without a share at both ends of one axis."""
    shares = weights.sum(others, keepdims=True)
    kept = np.diff(shares.cumsum().clip(trim, 1 - trim), prepend=trim).reshape(shares.shape) / (1 - 2 * trim)
    return weights * kept / np.maximum(shares, TINY)
