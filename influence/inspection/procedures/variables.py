"""Variables plans: a lot is judged by how far the mean of some normal measurements lies inside the limits.

A quality index is the distance from the mean to a limit, in standard deviations. With one limit the lot is accepted
if it is at least k. With two, the estimated shares beyond both limits are added, and may come to no more than one
index of k would give: the "M method" of MIL-STD-414, with its unbiased estimates of Lieberman and Resnikoff.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from attrs import frozen
from numpy.polynomial.legendre import leggauss
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincinv, gammaln, ndtr, ndtri, xlogy

from influence.formats.records.measurements import SampleColumn
from influence.formats.spreadsheets.lot_records import whole_number
from influence.inspection.operating_curves.curves import Curves, PlanWalker
from influence.inspection.operating_curves.process import Process
from influence.inspection.plans.adviser import KEEP_DRAWING
from influence.inspection.plans.plan import MOST_DRAWS
from influence.inspection.plans.procedure import LEAST_ACCEPTANCE, ExtraFigure, PlanContext, Procedure
from influence.inspection.procedures.lot_verdict import LotVerdict
from influence.model.errors import InfluenceError
from influence.model.formula.numerals import read_number, show_number
from influence.model.json_types import JsonObject
from influence.model.remedies import LeaveOut, Use
from influence.model.tolerance import FIFTEENTH_DIGIT, TINY

FORM = "write variables:N,K as in variables:43,1.587; add ,known for a known sigma, and ,two-sided for two limits"
LOWER, UPPER = "lower", "upper"
LARGEST_K = 8.0
# With two limits: the parts of the defective units that may lie beyond the further one, if any do.
_SPLITS = np.array([0.001, 0.01, 0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5])
_BOUNDARY_POINTS = 600
_REACH = 9  # standard deviations, beyond which a chance is negligible
_PANELS, (_NODES, _WEIGHTS) = 24, leggauss(12)
_STEPS = ((np.arange(_PANELS)[:, None] + (_NODES + 1) / 2) / _PANELS).ravel()  # quadrature nodes from 0 to 1
_STEP_WEIGHTS = np.tile(_WEIGHTS, _PANELS) / (2 * _PANELS)


def fewest_measurements(is_known: bool, is_two_sided: bool) -> int:
    """Return the least sample for which the rule is defined."""
    if is_two_sided:
        return 2 if is_known else 4
    return 1 if is_known else 2


@frozen(eq=False)
class VariablesPlan(Procedure):
    """Measure `n` units, and accept if their mean is at least `k` standard deviations inside the limit."""

    name: str
    n: int
    k: float
    is_known: bool
    is_two_sided: bool

    title = "Variables plan"
    own_model = "normal"
    judges_readings = True
    verdict_keywords = (LOWER, UPPER, "sd")

    @classmethod
    def of(cls, n: int, k: float, is_known: bool, is_two_sided: bool) -> "VariablesPlan":
        """Return the plan under the name by which it is typed."""
        words = [f"variables:{n}", show_number(k)]
        words += [word for word, holds in (("known", is_known), ("two-sided", is_two_sided)) if holds]
        return cls(",".join(words), n, k, is_known, is_two_sided)

    @property
    def most_draws(self) -> int:
        return self.n

    @property
    def acceptability_constant(self) -> float:
        return self.k

    @property
    def rule(self) -> str:
        if self.is_two_sided and self.most_outside > 0:
            return (
                f"measure {self.n:,}, and accept if the estimated share beyond the two limits together is at most "
                f"{100 * self.most_outside:.4g}%"
            )
        limit = "each limit" if self.is_two_sided else "the limit"
        spread = "times the known sigma" if self.is_known else "sample standard deviations"
        return f"measure {self.n:,}, and accept if the mean is at least {self.k:g} {spread} inside {limit}"

    @property
    def notes(self) -> list[str]:
        notes = ["The figures hold only if the measurements are normal, and the gauge's error is small beside sigma."]
        if self.is_two_sided:
            notes.append(
                "Acceptance depends on how the defective units divide between the limits. "
                "The figures are for the division that is accepted most often."
            )
        return notes

    def check(self, process: Process, curtail: bool) -> None:
        super().check(process, curtail)
        if not process.sampling.is_perfect:
            raise InfluenceError(
                f"the plan {self.name} measures units, so it has no test that misses defects or raises false alarms",
                remedies=[LeaveOut("sensitivity"), LeaveOut("specificity")],
            )

    def estimated_share(self, index: ArrayLike) -> np.ndarray:
        """Return the unbiased estimate of the share of a lot beyond a limit, from its quality index."""
        n = self.n
        if self.is_known:
            return ndtr(-np.asarray(index) * math.sqrt(n / (n - 1)))
        return betainc(n / 2 - 1, n / 2 - 1, np.clip(0.5 - np.asarray(index) * math.sqrt(n) / (2 * n - 2), 0, 1))

    def _index_for(self, share: ArrayLike) -> np.ndarray:
        """Return the quality index that gives this estimate."""
        n = self.n
        if self.is_known:
            return -ndtri(share) / math.sqrt(n / (n - 1))
        return (0.5 - betaincinv(n / 2 - 1, n / 2 - 1, share)) * (2 * n - 2) / math.sqrt(n)

    @cached_property
    def most_outside(self) -> float:
        """M: the largest estimate of the share beyond two limits with which a lot is accepted."""
        return float(self.estimated_share(self.k))

    def accepts(self, indices: list[float]) -> bool:
        """Return whether a lot is accepted with these quality indices, one for each limit."""
        if min(indices) < self.k:
            return False
        return len(indices) == 1 or float(self.estimated_share(indices).sum()) <= self.most_outside

    @cached_property
    def _boundary(self) -> tuple[np.ndarray, np.ndarray]:
        """Distances between two limits, in standard deviations, and the least index with which each is accepted."""
        most = self.most_outside
        if most == 0:
            return np.array([2 * self.k]), np.array([self.k])
        centred, lopsided = self._index_for([most / 2, most * ndtr(-_REACH)])
        far = np.linspace(centred, lopsided, _BOUNDARY_POINTS)
        near = np.maximum(self._index_for(most - self.estimated_share(far)), self.k)
        return near + far, near

    def _spreads(self, highest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return nodes and weights, along a last axis, for the sample's spread over sigma, up to `highest`."""
        if self.is_known:
            return np.ones(1), np.where(highest >= 1, 1.0, 0.0)
        freedom = self.n - 1
        reach = _REACH / math.sqrt(freedom)
        low = max(1 - reach, 0)
        high = np.clip(highest, low, 1 + reach)
        # The nodes crowd towards the top, where the acceptable means close up like a square root.
        spreads = high - (high - low) * _STEPS**2
        constant = math.log(2) + freedom / 2 * math.log(freedom / 2) - gammaln(freedom / 2)
        density = np.exp(constant + xlogy(freedom - 1, spreads) - freedom * spreads**2 / 2)
        return spreads, density * 2 * (high - low) * _STEPS * _STEP_WEIGHTS

    def _one_limit(self, rates: np.ndarray) -> np.ndarray:
        spreads, weights = self._spreads(np.array([np.inf]))
        return ndtr(math.sqrt(self.n) * (-ndtri(rates)[:, None] - self.k * spreads)) @ weights / weights.sum()

    def acceptance_between(self, below: np.ndarray, above: np.ndarray) -> np.ndarray:
        """Return the chance of accepting lots with these shares below the lower limit and above the upper one."""
        to_lower, to_upper = (-ndtri(np.maximum(share, TINY))[..., None] for share in (below, above))
        widths, indices = self._boundary
        spreads, weights = self._spreads((to_lower + to_upper) / widths[0])
        margins = spreads * np.interp((to_lower + to_upper) / np.maximum(spreads, TINY), widths, indices)
        root = math.sqrt(self.n)
        inside = ndtr(root * (to_upper - margins)) - ndtr(root * (margins - to_lower))
        return (np.maximum(inside, 0) * weights).sum(-1)

    def acceptance(self, rates: np.ndarray) -> np.ndarray:
        """Return the chance of acceptance as [split, rate], with a row for each way to divide the defective units."""
        rates = np.minimum(rates, 1)  # a chart may be shared with a plan that counts defects
        chances = self._one_limit(rates)[None]
        if self.is_two_sided:
            chances = np.vstack(
                [chances, self.acceptance_between(np.outer(_SPLITS, rates), np.outer(1 - _SPLITS, rates))]
            )
        return np.where(rates == 0, 1.0, np.minimum(chances, 1))

    def curves(self, walker: PlanWalker, rates: np.ndarray) -> Curves:
        accepted, size = self.acceptance(rates).max(0), walker.process.lot_size
        curves = Curves.of_one_sample(rates, accepted, self.n)
        if size is None:
            return curves._replace(aoq=rates * accepted)
        return curves._replace(aoq=rates * accepted * (1 - self.n / size), ati=size - accepted * (size - self.n))

    def extra_figures(self, walker: PlanWalker, rates: np.ndarray, lots_per_year: int | None) -> list[ExtraFigure]:
        if not self.is_two_sided:
            return []
        return [ExtraFigure(LEAST_ACCEPTANCE, "Accepted at least", self.acceptance(rates).min(0))]

    def verdict(self, readings: SampleColumn, given: Mapping[str, float]) -> "MeasuredVerdict":
        """Judge a lot by its measurements. Two limits make any plan two-sided."""
        plan, limits = self, {side: given[side] for side in (LOWER, UPPER) if side in given}
        if len(limits) == 2:
            if self.n < (fewest := fewest_measurements(self.is_known, is_two_sided=True)):
                raise InfluenceError(f"with two limits, such a plan needs at least {fewest} measurements")
            plan = VariablesPlan.of(self.n, self.k, self.is_known, is_two_sided=True)
        return MeasuredVerdict(plan, readings.measurements(), limits, given.get("sd"), readings.notes)

    def to_dict(self) -> JsonObject:
        return {
            "n": self.n,
            "k": self.k,
            "sigma": "known" if self.is_known else "unknown",
            "two_sided": self.is_two_sided,
            "most_outside": self.most_outside if self.is_two_sided else None,
        }


@frozen(eq=False, repr=False)
class MeasuredVerdict(LotVerdict):
    """What a variables plan makes of a lot's measurements.

    Attributes:
        action: Accept, reject or, while measurements are lacking, keep drawing.
        draw_next: The measurements that are lacking.
        limits: The specification limits, under "lower" and "upper".
        mean: The mean of the measurements.
        sd: The known sigma, or else the sample's standard deviation.
        indices: For each limit, the standard deviations by which the mean lies inside it.
        outside: The measurements that are beyond a limit.
    """

    plan: VariablesPlan
    measurements: np.ndarray
    limits: Mapping[str, float]
    sigma: float | None
    notes: Sequence[str] = ()

    def __attrs_post_init__(self) -> None:
        plan, limits = self.plan, self.limits
        if not limits or (plan.is_two_sided and len(limits) < 2):
            missing = [Use(side, "LIMIT") for side in (LOWER, UPPER) if side not in limits]
            raise InfluenceError(f"the plan {plan.name} lacks a specification limit", remedies=missing)
        if limits.get(LOWER, -math.inf) >= limits.get(UPPER, math.inf):
            raise InfluenceError("the lower limit must be below the upper one")
        if plan.is_known and not (self.sigma or 0) > 0:
            raise InfluenceError(f"the plan {plan.name} needs the known sigma, above 0", remedies=[Use("sd", "SIGMA")])
        if not plan.is_known and self.sigma is not None:
            raise InfluenceError(
                f"the plan {plan.name} takes the standard deviation from the sample",
                remedies=[LeaveOut("sd"), "design a plan for a known sigma"],
            )
        if self.draw_next < 0:
            raise InfluenceError(
                f"there are {len(self.measurements):,} measurements, and k holds only for the plan's {plan.n:,}",
                remedies=["give one lot's sample, with no row for a mean or a total"],
            )
        if not self.draw_next and not plan.is_known and np.ptp(self.measurements) == 0:
            raise InfluenceError("all the measurements are equal, so the gauge is too coarse for a variables plan")

    @property
    def draw_next(self) -> int:
        return self.plan.n - len(self.measurements)

    @property
    def mean(self) -> float:
        return float(self.measurements.mean())

    @property
    def sd(self) -> float:
        return self.sigma or float(self.measurements.std(ddof=1))

    @cached_property
    def indices(self) -> dict[str, float]:
        signs = {LOWER: 1, UPPER: -1}
        indices = {side: signs[side] * (self.mean - limit) / self.sd for side, limit in self.limits.items()}
        # An index that is just k in decimals must not fall short of it in binary.
        k, rounding = self.plan.k, FIFTEENTH_DIGIT * (np.abs(self.measurements).max() / self.sd + self.plan.k)
        return {side: k if abs(index - k) <= rounding else index for side, index in indices.items()}

    @property
    def estimated_outside(self) -> float | None:
        """With two limits, the estimated share of the lot that is beyond either."""
        return float(self.plan.estimated_share([*self.indices.values()]).sum()) if self.plan.is_two_sided else None

    @property
    def outside(self) -> int:
        values, limits = self.measurements, self.limits
        return int(np.count_nonzero((values < limits.get(LOWER, -math.inf)) | (values > limits.get(UPPER, math.inf))))

    @property
    def action(self) -> str:
        if self.draw_next:
            return KEEP_DRAWING
        return "accept" if self.plan.accepts([*self.indices.values()]) else "reject"

    def to_dict(self) -> JsonObject:
        """Return the verdict as JSON."""
        content: JsonObject = {
            "action": self.action,
            "draw_next": self.draw_next,
            "plan": self.plan.name,
            **self.plan.to_dict(),
            "measured": len(self.measurements),
            "limits": dict(self.limits),
            "outside": self.outside,
            "notes": list(self.notes),
        }
        if self.draw_next:
            return content
        sample: JsonObject = {"mean": self.mean, "sd": self.sd, "indices": dict(self.indices)}
        return {**content, **sample, "estimated_outside": self.estimated_outside}


def read(arguments: list[str], context: PlanContext) -> VariablesPlan:
    """Read the sample size, k, and any of `known`, `unknown` and `two-sided`."""
    options = {word.lower() for word in arguments[2:]}
    k = read_number(arguments[1]) if len(arguments) > 1 else None
    if k is None or options - {"known", "unknown", "two-sided"} or {"known", "unknown"} <= options:
        raise InfluenceError(FORM)
    is_known, is_two_sided = "known" in options, "two-sided" in options
    n = whole_number(arguments[0], "the sample size of such a plan", fewest_measurements(is_known, is_two_sided))
    if n > MOST_DRAWS:
        raise InfluenceError(f"{n:,} measurements are over the limit of {MOST_DRAWS:,}")
    if not 0 < k <= LARGEST_K:
        raise InfluenceError(f"k is a number of standard deviations, above 0 and up to {LARGEST_K:g}, not {k:g}")
    return VariablesPlan.of(n, k, is_known, is_two_sided)
