"""Microbiological plans: two-class, three-class and presence/absence, against a lot's mean log concentration.

Within a lot the log10 of the concentration is normal from unit to unit, with a standard deviation that is known.
"""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from attrs import frozen

from influence.formats.records.measurements import ColonyCount, SampleColumn
from influence.inspection.operating_curves.curves import Curves, PlanWalker
from influence.inspection.operating_curves.process import Process, binomial_at_most
from influence.inspection.plans.adviser import KEEP_DRAWING
from influence.inspection.plans.procedure import AnyPlan, Procedure, procedure_of
from influence.inspection.procedures.lot_verdict import LotVerdict
from influence.model.errors import Faults, InfluenceError, located
from influence.model.json_types import JsonObject
from influence.model.remedies import LeaveOut
from influence.model.tolerance import TINY

LOGNORMAL = "lognormal"
LARGEST_SD = 3.0
_SCORES = np.arange(-14, 14, 0.04)  # the trapezoid rule on these is exact to rounding, up to LARGEST_SD
_SCORE_WEIGHTS = np.exp(-(_SCORES**2) / 2) / np.exp(-(_SCORES**2) / 2).sum()
CLASSES = WITHIN, ABOVE_M, ABOVE_UPPER = ("within m", "above m", "above M")


class MicrobialAssay(NamedTuple):
    """How a unit is read: its count against the `limits` m and M, or the presence of any cell in so many `grams`."""

    sd: float
    limits: tuple[float, ...] = ()
    grams: float | None = None

    @property
    def is_three_class(self) -> bool:
        return len(self.limits) == 2

    def share_above(self, means: np.ndarray, limit: float) -> np.ndarray:
        """Return the share of units whose concentration is above a limit."""
        # The standard library serves for so few values, and scipy takes longer to import than all else here.
        return np.vectorize(math.erfc)((math.log10(limit) - means) / (self.sd * math.sqrt(2))) / 2

    def share_positive(self, means: np.ndarray) -> np.ndarray:
        """Return the share of units above m or, for presence, with at least one cell: their count is Poisson."""
        if self.grams is None:
            return self.share_above(means, self.limits[0])
        cells = self.grams * 10.0 ** (means[:, None] + self.sd * _SCORES)
        return np.minimum(-np.expm1(-cells) @ _SCORE_WEIGHTS, 1)

    def mean_for(self, objective: float, percentile: float) -> float:
        """Return the mean log concentration of the lot in which just `percentile` of the units meet an objective."""
        return objective - NormalDist(0, self.sd).inv_cdf(percentile)


@frozen(eq=False)
class MicrobialPlan(Procedure):
    """Test `n` units, and accept if no more than `c` are positive or marginal, and none is above M."""

    name: str
    n: int
    c: int
    assay: MicrobialAssay

    own_model = LOGNORMAL
    sorts_rejected_lots = False

    @classmethod
    def of(cls, plan: AnyPlan, assay: MicrobialAssay) -> "MicrobialPlan":
        """Return a single plan as a microbiological one, and refuse any other."""
        n, c = plan.most_draws, procedure_of(plan).acceptance_number
        if c is None or c < 0:
            raise InfluenceError(f"a microbiological plan is one sample, written n,c as in 5,2, and not {plan.name}")
        if not n or c > (n if assay.is_three_class else n - 1):
            raise InfluenceError(f"the plan {plan.name} can reject no lot; c must be below n")
        return cls(plan.name, n, c, assay)

    @property
    def title(self) -> str:
        if self.assay.grams is not None:
            return "Presence/absence plan"
        return "Three-class plan" if self.assay.is_three_class else "Two-class plan"

    @property
    def most_draws(self) -> int:
        return self.n

    @property
    def acceptance_number(self) -> int:
        return self.c

    @property
    def log_sd(self) -> float:
        return self.assay.sd

    @property
    def judges_readings(self) -> bool:
        return self.assay.grams is None

    @property
    def rule(self) -> str:
        allowed = f"at most {self.c:,}" if self.c else "none"
        verb = "are" if self.c > 1 else "is"
        units = "1 unit" if self.n == 1 else f"{self.n:,} units"
        if self.assay.grams is not None:
            return f"test {units} of {self.assay.grams:,g} g, and accept if {allowed} {verb} positive"
        rule = f"test {units}, and accept if {allowed} {verb} above {self.assay.limits[0]:,.10g} cfu/g"
        return f"{rule} and none is above {self.assay.limits[1]:,.10g}" if self.assay.is_three_class else rule

    @property
    def notes(self) -> list[str]:
        return [f"The log10 of the concentration has a standard deviation of {self.assay.sd:g} within a lot."]

    def check(self, process: Process, curtail: bool) -> None:
        super().check(process, curtail)
        if self.assay.is_three_class and not process.sampling.is_perfect:
            raise InfluenceError(
                "a three-class plan reads counts, whose errors belong in the standard deviation",
                remedies=[LeaveOut("sensitivity"), LeaveOut("specificity")],
            )

    def round_qualities(self, process: Process) -> np.ndarray:
        middle = math.log10(self.assay.limits[0] if self.assay.grams is None else 1 / self.assay.grams)
        return round(middle) + np.arange(-30, 30, 0.5)

    def acceptance(self, process: Process, means: np.ndarray) -> np.ndarray:
        """Return the chance of accepting lots with these mean log concentrations."""
        positive = process.sampling.positive_rate(self.assay.share_positive(means))
        if not self.assay.is_three_class:
            return binomial_at_most(self.c, self.n, positive)
        unacceptable = self.assay.share_above(means, self.assay.limits[1])
        marginal = (positive - unacceptable) / np.maximum(1 - unacceptable, TINY)  # among the units within M
        return (1 - unacceptable) ** self.n * binomial_at_most(self.c, self.n, np.clip(marginal, 0, 1))

    def curves(self, walker: PlanWalker, rates: np.ndarray) -> Curves:
        return Curves.of_one_sample(rates, self.acceptance(walker.process, rates), self.n)

    def verdict(self, readings: SampleColumn, given: Mapping[str, float]) -> "MicrobialVerdict":
        with located(str(readings.sheet.path)):
            return MicrobialVerdict.of(self, readings.colony_counts(), readings.notes)

    def to_dict(self) -> JsonObject:
        return {"n": self.n, "c": self.c, "sd": self.assay.sd, "limits": self.assay.limits, "grams": self.assay.grams}


@frozen(eq=False, repr=False)
class MicrobialVerdict(LotVerdict):
    """What a microbiological plan makes of a lot's counts. A count that equals a limit is within it.

    Attributes:
        action: Accept, reject or, while counts are lacking and those in hand do not reject the lot, keep drawing.
        draw_next: The counts that a verdict still needs.
        counts: Each unit's count, with its `text` as the laboratory wrote it.
        classes: For each unit, "within m", "above m" or "above M".
    """

    plan: MicrobialPlan
    counts: Sequence[ColonyCount]
    classes: Sequence[str]
    notes: Sequence[str]

    @classmethod
    def of(cls, plan: MicrobialPlan, counts: Sequence[ColonyCount], notes: Sequence[str]) -> "MicrobialVerdict":
        """Put each count in its class, and refuse one that may lie on either side of a limit."""
        if len(counts) > plan.n:
            raise InfluenceError(
                f"there are {len(counts):,} counts, and the plan tests {plan.n:,} units",
                remedies=["give one lot's counts of one organism"],
            )
        limits, faults, classes = plan.assay.limits, Faults(), []
        for count in counts:
            exceeded = bisect_left(limits, count.lowest)
            if exceeded != bisect_left(limits, count.highest):
                faults.add(
                    f"{count.text} may lie on either side of the limit {limits[exceeded]:,.10g}; "
                    "have the unit counted at another dilution",
                    count.line,
                )
            classes.append(CLASSES[exceeded])
        verdict = cls(plan, counts, classes, notes)
        if verdict.action != "reject":  # each count has its lowest class, so a rejection is beyond doubt
            faults.raise_any()
        return verdict

    @property
    def above_m(self) -> int:
        """The units above m, whether or not they are above M too."""
        return len(self.classes) - self.classes.count(WITHIN)

    @property
    def above_upper(self) -> int:
        """The units above M."""
        return self.classes.count(ABOVE_UPPER)

    @property
    def action(self) -> str:
        if self.above_upper or self.above_m > self.plan.c:
            return "reject"
        return KEEP_DRAWING if len(self.counts) < self.plan.n else "accept"

    @property
    def draw_next(self) -> int:
        return self.plan.n - len(self.counts) if self.action == KEEP_DRAWING else 0

    def to_dict(self) -> JsonObject:
        """Return the verdict as JSON."""
        return {
            "action": self.action,
            "draw_next": self.draw_next,
            "plan": self.plan.name,
            "n": self.plan.n,
            "c": self.plan.c,
            "limits": self.plan.assay.limits,
            "above_m": self.above_m,
            "above_upper": self.above_upper,
            "units": [{"count": count.text, "class": name} for count, name in zip(self.counts, self.classes)],
            "notes": list(self.notes),
        }
