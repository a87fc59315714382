"""What a strategy is chosen to maximise."""

from typing import NamedTuple

import numpy as np

from influence.engine.contraction import Axes, log_of, log_sum, total
from influence.model.formula.scope import ParameterValues

RISK_TOLERANCE = "risk_tolerance"


class Objective(NamedTuple):
    """The expected total utility or, with a `risk_tolerance`, its certain equivalent under exponential utility."""

    risk_tolerance: float | None = None
    is_varied: bool = False  # the tolerance is the parameter RISK_TOLERANCE, which a sweep has added

    def at(self, values: ParameterValues) -> "Objective":
        """Return it at these parameter values."""
        return self._replace(risk_tolerance=float(values[RISK_TOLERANCE])) if self.is_varied else self

    @property
    def is_linear(self) -> bool:
        """Whether it is an expectation, so that each utility node can be valued apart from the others."""
        return self.risk_tolerance is None

    def mean(self, weights: np.ndarray, values: np.ndarray, axis: int = 0) -> np.ndarray:
        """Return the value of each lottery along `axis`, whose `weights` need not sum to 1.

        A value with no weight is ignored. A lottery is NaN if it has no weight, and forbidden if a value in it is.
        """
        with np.errstate(invalid="ignore"):
            shares = weights / weights.sum(axis, keepdims=True)
        values = np.where(shares > 0, values, 0)
        expected = np.asarray((shares * values).sum(axis))
        if self.is_linear:
            return expected
        shares, values = np.nan_to_num(shares), np.where(np.isfinite(values), values, 0)
        equivalents = self.average(shares, log_of(shares), values, (axis,)).squeeze(axis)
        return np.where(np.isfinite(expected), equivalents, expected)

    def average(self, shares: np.ndarray, log_shares: np.ndarray, utility: np.ndarray, axes: Axes) -> np.ndarray:
        """Return the `mean` over `axes` of finite utilities. `log_shares` holds the shares that underflow too."""
        if self.risk_tolerance is None:
            return total(shares * utility, axes)
        # Measured from the worst outcome, so that no exponent is positive.
        worst = np.where(log_shares > -np.inf, utility, np.inf).min(axes, keepdims=True)
        worst = np.where(worst < np.inf, worst, 0)
        with np.errstate(over="ignore"):
            exponents = np.minimum((worst - utility) / self.risk_tolerance, 0)
        # expm1 keeps the digits of a large tolerance, and the sum of logarithms those of a small one.
        near = total(shares * np.expm1(exponents), axes)
        far = log_sum(log_shares + exponents, axes)[0]
        log_mean = np.where(near > -0.5, np.log1p(np.maximum(near, -0.5)), far)
        return worst - self.risk_tolerance * log_mean

    def log_weight(self, gained: np.ndarray) -> np.ndarray | float:
        """Return the logarithm of how much a history counts beyond its probability: the more, the less it gained."""
        if self.risk_tolerance is None:
            return 0.0
        return -np.where(gained > -np.inf, gained, 0) / self.risk_tolerance


EXPECTED_UTILITY = Objective()
