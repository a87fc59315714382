"""Plans that are designed from risks alone, with no costs and no prior."""

from bisect import bisect_left
from collections.abc import Callable

from attrs import evolve, frozen

from influence.inspection.operating_curves.assessment import Assessment
from influence.inspection.operating_curves.process import HYPERGEOMETRIC, POISSON, CountWindow, Process
from influence.inspection.operating_curves.risk_points import RiskPoints
from influence.inspection.plans.plan import MOST_DRAWS, Plan
from influence.inspection.plans.procedure import AnyPlan
from influence.inspection.plans.wald import Wald
from influence.model.budget.limits import Limits
from influence.model.display import Displayed
from influence.model.errors import InfluenceError, LimitError
from influence.model.json_types import JsonObject
from influence.model.remedies import Remedy, Use
from influence.model.tolerance import PROBABILITY_ROUNDING, ROUNDING

_USUAL_TRIALS = 60  # distributions of the largest size that a search computes


class _Search:
    """The distributions that a search asks for, within its limits."""

    def __init__(self, process: Process, risks: RiskPoints, limits: Limits) -> None:
        self.process, self.risks, self.limits = process, risks, limits
        good, bad = risks.rates(process)
        assert bad is not None
        self.good, self.bad = good or 0.0, bad
        self.most = min(process.lot_size or MOST_DRAWS, MOST_DRAWS)
        self.seconds = 0.0

    def _found(self, n: int, rate: float) -> CountWindow:
        seconds = self.process.seconds_for_found(n, rate)
        self.seconds += seconds
        remedies = [Use("model", "binomial")] if self.process.model == HYPERGEOMETRIC else []
        expected = max(self.seconds, _USUAL_TRIALS * seconds)
        self.limits.require(f"trying plans of {n:,} draws", seconds=expected, remedies=remedies)
        return self.process.found(n, rate)

    def size_for(self, c: int, least: int) -> int:
        """Return the least sample from `least` that keeps the consumer's risk when up to `c` are accepted."""
        return first_passing(
            lambda n: self._found(n, self.bad).at_most(c) <= self.risks.beta + ROUNDING, least, self.most
        )

    def number_for(self, n: int) -> tuple[int, float]:
        """Return the least acceptance number that keeps the producer's risk, and the share needed of that count."""
        first, chances = self._found(n, self.good)
        needed, below = 1 - self.risks.alpha - ROUNDING, chances.cumsum()
        at = min(int(below.searchsorted(needed)), len(chances) - 1)
        return first + at, 1 - (below[at] - needed) / chances[at]

    def least_size(self) -> int:
        """Return the least sample that would do if a coin could settle the lots at the acceptance number.

        It is a lower bound (Neyman and Pearson), and unlike a real plan that one only improves with size.
        """

        def suffices(n: int) -> bool:
            c, share = self.number_for(n)
            bad = self._found(n, self.bad)
            return share * bad.at_most(c) + (1 - share) * bad.at_most(c - 1) <= self.risks.beta + PROBABILITY_ROUNDING

        return first_passing(suffices, 1, self.most)


def smallest_plan(process: Process, risks: RiskPoints, zero: bool, limits: Limits) -> Plan:
    """Return the smallest single plan that meets both risks or, with `zero`, the consumer's with no positive."""
    # With `zero` nothing holds the producer's risk, so false alarms would shrink the sample by rejecting at random.
    search = _Search(process.without_false_alarms() if zero else process, risks, limits)
    size = f"the lot of {search.most:,}" if search.most == process.lot_size else f"{search.most:,} draws"
    if zero:
        if (n := search.size_for(0, 1)) <= search.most:
            return Plan.single(n, 0)
        raise InfluenceError(f"no zero-acceptance plan within {size} meets this risk; raise the RQL or beta")
    n = search.least_size()
    while n <= search.most:  # the number that a size needs, and the size that a number needs: both only ever rise
        c, _ = search.number_for(n)
        if (needed := search.size_for(c, n)) == n:
            return evolve(Plan.single(n, c), counts_defects=process.model == POISSON and c >= n)
        n = needed
    remedies: list[Remedy] = ["move the AQL and the RQL apart", "allow larger risks"]
    if search.most == process.lot_size and process.model != HYPERGEOMETRIC:
        remedies.append(Use("model", HYPERGEOMETRIC))
    raise InfluenceError(f"no single plan within {size} meets both risk points", remedies=remedies)


def wald_plan(lines: Wald, process: Process, risks: RiskPoints) -> Plan:
    """Return Wald's test as a plan, which ends with the lot."""
    if (most := min(lines.horizon, process.lot_size or lines.horizon)) > MOST_DRAWS:
        raise LimitError(
            f"this test may run to {most:,} draws, over the limit of {MOST_DRAWS:,}",
            remedies=[
                "move the AQL and the RQL apart",
                "allow larger risks",
                Use("lot_size", purpose="to end it sooner"),
            ],
        )
    return lines.plan("wald:" + ",".join(f"{each:.10g}" for each in risks), process.lot_size)


def first_passing(holds: Callable[[int], bool], low: int, high: int) -> int:
    """Return the least number from `low` that passes a test which stays true from there on; past `high` if none."""
    step = 1
    while low + step <= high and not holds(low + step - 1):
        low, step = low + step, step * 2
    return low + bisect_left(range(low, min(low + step, high + 1)), True, key=holds)


@frozen(eq=False, repr=False)
class Design(Displayed):
    """A plan through two risk points, with the risks that it really has.

    Attributes:
        plan: The plan that was found.
        n: Its sample size, or None for Wald's test; `c` is its acceptance number.
        k: For a variables plan, the standard deviations by which the mean must lie inside the limit.
        wald: The lines of Wald's test, if that was asked for.
        producer_risk: The chance that a lot at the AQL is rejected, or None without an AQL.
        consumer_risk: The chance that a lot at the RQL is accepted.
        risks: The risk points that were asked for.
        assessment: The plan's operating curves.
        objective: The performance objective from which the RQL follows, and the share of units that must meet it.
    """

    assessment: Assessment
    risks: RiskPoints
    wald: Wald | None = None
    objective: tuple[float, float] | None = None

    @property
    def plan(self) -> AnyPlan:
        return self.assessment.plan

    @property
    def n(self) -> int | None:
        return None if self.wald else self.plan.most_draws

    @property
    def c(self) -> int | None:
        return None if self.wald else self.assessment.procedure.acceptance_number

    @property
    def k(self) -> float | None:
        return self.assessment.procedure.acceptability_constant

    @property
    def producer_risk(self) -> float | None:
        return None if self.risks.aql is None else 1 - float(self.assessment.least_acceptance[0])

    @property
    def consumer_risk(self) -> float:
        return float(self.assessment.points.accept_probability[-1])

    @property
    def clean_lots_rejected(self) -> float | None:
        """The share of clean lots that false alarms alone reject, or None if the test raises none."""
        alarms = self.assessment.false_alarms
        return alarms.clean_rejected if alarms else None

    @property
    def consumer_risk_without_false_alarms(self) -> float | None:
        """The consumer's risk if each positive is confirmed, or None if the test raises no false alarms."""
        alarms = self.assessment.false_alarms
        return float(alarms.accept_probability[-1]) if alarms else None

    @property
    def misses_alpha(self) -> bool:
        """Whether the producer's risk is above the one asked for."""
        return self.producer_risk is not None and self.producer_risk > self.risks.alpha + PROBABILITY_ROUNDING

    @property
    def misses_beta(self) -> bool:
        """Whether the consumer's risk is above the one asked for."""
        return self.consumer_risk > self.risks.beta + PROBABILITY_ROUNDING

    @property
    def warnings(self) -> list[str]:
        """What false alarms do to the plan, where that matters."""
        warnings = []
        clean, unaided = self.clean_lots_rejected, self.consumer_risk_without_false_alarms
        if clean is not None and clean > self.risks.alpha + PROBABILITY_ROUNDING:
            warnings.append(
                f"false alarms alone reject {100 * clean:.3g}% of clean lots; confirm each positive before it counts, "
                "or design a single plan that allows for them, from an AQL (which may be 0) and not for zero acceptance"
            )
        if unaided is not None and unaided > max(self.risks.beta, self.consumer_risk) + PROBABILITY_ROUNDING:
            warnings.append(
                f"the plan counts on false alarms, and without them accepts {100 * unaided:.3g}% of lots at the RQL; "
                "make sure of the specificity, or leave it out if positives are confirmed before they count"
            )
        return warnings

    def to_dict(self) -> JsonObject:
        """Return the plan and its risks as JSON."""
        rule = self.assessment.procedure.terms()
        if self.objective:
            rule["objective"], rule["percentile"] = self.objective
        if lines := self.wald:
            rule = {"accept_intercept": lines.accept, "reject_intercept": lines.reject, "slope": lines.slope}
        return {
            **rule,
            "plan": self.plan.name,
            **self.risks._asdict(),
            "producer_risk": self.producer_risk,
            "consumer_risk": self.consumer_risk,
            "consumer_risk_without_false_alarms": self.consumer_risk_without_false_alarms,
            "clean_lots_rejected": self.clean_lots_rejected,
            **self.assessment.process.to_dict(),
            "points": self.assessment.listed_points(),
            "warnings": self.warnings,
        }

    def __repr__(self) -> str:
        return f"Design(plan={self.plan.name!r})"
