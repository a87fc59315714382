"""Each statistic as a function of a strategy's features, with linear bounds on it for the search.

A CVaR is the largest, over thresholds, of a mean that is linear (Rockafellar and Uryasev, 2000). So the search
branches on the threshold too: a window is a run of the possible totals in which it is taken to lie.
"""

import math
from functools import cached_property

import numpy as np
from attrs import frozen

from influence.engine.requirements.spaces.features import Features
from influence.model.binding.statistics import BoundStatistic

Window = tuple[int, int]  # positions among the ascending totals, both included
LARGEST_EXPONENT = 200.0


@frozen(eq=False)
class Mean:
    """The mean of something: `weights` times the features."""

    weights: np.ndarray

    @property
    def widest_window(self) -> Window:
        return 0, 0

    def value(self, vector: np.ndarray) -> float:
        return float(self.weights @ vector)

    def bound_weights(self, window: Window) -> np.ndarray:
        return self.weights


@frozen(eq=False)
class TailMean:
    """The mean of the worst `tail` of the `totals`, which has one for each ending, less an `offset`."""

    features: Features
    totals: np.ndarray
    tail: float
    offset: float = 0.0

    @cached_property
    def _ranking(self) -> tuple[np.ndarray, np.ndarray]:
        distinct, ranks = np.unique(self.totals, return_inverse=True)
        return distinct, ranks

    @property
    def widest_window(self) -> Window:
        return 0, len(self._ranking[0]) - 1

    def value(self, vector: np.ndarray) -> float:
        distinct, ranks = self._ranking
        chances = np.bincount(ranks, self.features.chances(vector))
        in_tail = (self.tail - (np.cumsum(chances) - chances)).clip(0, chances)
        return float(distinct @ in_tail / in_tail.sum()) - self.offset

    def bound_weights(self, window: Window) -> np.ndarray:
        """Return a bound for strategies whose threshold is in the window: totals within it count as its highest."""
        low, high = self._ranking[0][list(window)]
        shortfalls = np.where(self.totals < low, high - self.totals, 0)
        return self.features.over_endings(high - self.offset - shortfalls / self.tail)


Gauge = Mean | TailMean


def statistic_value(statistic: BoundStatistic, features: Features, vector: np.ndarray) -> float | None:
    """Return a statistic's value for a strategy, or None if its condition never holds."""
    value = excess_gauge(statistic, features, 0.0).value(vector)
    if statistic.given is not None:
        chance = float(features.mean_weights(statistic.given) @ vector)
        if chance <= 0:
            return None
        value /= chance
    return min(max(value, 0.0), 1.0) if statistic.written.is_chance else value + 0.0


def excess_gauge(statistic: BoundStatistic, features: Features, level: float, sign: int = 1) -> Gauge:
    """Return a gauge that is 0 or more just where the statistic is at least `level` or, with a sign of -1, at most."""
    if statistic.tail is not None:
        return TailMean(features, statistic.measure.at(features.endings), statistic.tail, level)
    return Mean(sign * (features.mean_weights(statistic.measure) - level * features.mean_weights(statistic.given)))


@frozen
class ExponentialUtility:
    """Exponential utility, measured from a total near the answer and in the units of the total."""

    risk_tolerance: float
    origin: float

    def utilities(self, totals: np.ndarray) -> np.ndarray:
        exponents = np.minimum((self.origin - totals) / self.risk_tolerance, LARGEST_EXPONENT)
        return -self.risk_tolerance * np.expm1(exponents)

    def certain_equivalent(self, mean: float) -> float:
        share = -mean / self.risk_tolerance
        return self.origin - self.risk_tolerance * math.log1p(share) if share > -1 else math.inf
