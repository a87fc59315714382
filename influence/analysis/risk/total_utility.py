"""The distribution of the total utility in a network with no decisions left, without listing its scenarios.

It is a dynamic program over the network's tables, in the order of table_order.py. The state is the joint state of the
variables that later tables still need, and the value of a state is the distribution of the total so far. It runs in two
passes, so that the cost is known before the number of bins is chosen:

1. forward_pass.py finds the states that are possible, the steps between them, and the exact moments.
2. convolution.py carries the distributions through those steps.
"""

import math
from typing import NamedTuple

import numpy as np

from influence.analysis.risk.convolution import convolve_utilities
from influence.analysis.risk.forward_pass import forward_pass
from influence.model.budget.limits import Limits
from influence.model.network import Network
from influence.model.tolerance import LONG_SUM_ROUNDING, ROUNDING, exceeds


class UtilityDistribution(NamedTuple):
    """The possible `totals` in ascending order, with their `probabilities`.

    If they were binned, no outcome lies further than `error` from its total. The other figures are always exact.
    """

    totals: np.ndarray
    probabilities: np.ndarray
    mean: float
    sd: float
    lowest: float
    highest: float
    error: float = 0.0

    @property
    def cumulative(self) -> np.ndarray:
        """The probability of each total or less."""
        return np.cumsum(self.probabilities).clip(max=1)

    def is_close_to(self, other: "UtilityDistribution") -> bool:
        """Return whether the two have the same mean, spread and extremes, but for rounding."""
        own, others = ([each.mean, each.sd, each.lowest, each.highest] for each in (self, other))
        return bool(np.allclose(own, others, rtol=LONG_SUM_ROUNDING, atol=0))

    def quantile(self, level: float) -> float:
        """Return the least total whose cumulative probability reaches `level`."""
        position = np.searchsorted(self.cumulative[:-1], level * (1 - ROUNDING))
        return float(self.totals[position])

    def chance_below(self, total: float) -> float:
        """Return the probability of getting less than `total`."""
        return min(math.fsum(self.probabilities[self.totals < total]), 1.0)

    def cvar(self, tail: float) -> float:
        """Return the conditional value at risk: the mean of the worst share `tail` of the outcomes."""
        chance_of_less = np.append(0, self.cumulative[:-1])
        chance_in_tail = (tail - chance_of_less).clip(0, self.probabilities)
        return float(self.totals @ (chance_in_tail / tail))

    def cumulative_curve(self, levels: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the totals at which the cumulative probability passes a multiple of 1 / `levels`, and its values."""
        cumulative = self.cumulative
        rises = np.flatnonzero(np.diff(np.ceil(cumulative * levels), prepend=0))
        return self.totals[rises], cumulative[rises]


def utility_distribution(network: Network, limits: Limits) -> UtilityDistribution:
    """Return the distribution of the sum of the network's utilities, given its evidence."""
    steps, moments = forward_pass(network, limits)
    totals, probabilities, error = convolve_utilities(steps, limits)
    lowest, highest = moments.lowest.item(), moments.highest.item()
    if error:
        # A bin may lie beyond the exact extremes, which then take its probability.
        totals, positions = np.unique(totals.clip(lowest, highest), return_inverse=True)
        probabilities = np.bincount(positions, probabilities)
    return UtilityDistribution(
        totals=totals + 0.0,  # turns -0.0 into 0.0
        probabilities=probabilities / probabilities.sum(),
        mean=moments.means.item(),
        sd=math.sqrt(moments.variances.item()) if exceeds(highest, lowest, ROUNDING) else 0.0,
        lowest=lowest,
        highest=highest,
        error=error,
    )
