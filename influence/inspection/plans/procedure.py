"""The one notion of a plan that the commands know: a procedure for accepting and rejecting lots.

A staged `Plan` is the procedure of applying it to every lot. The other kinds are in `inspection/procedures`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import ClassVar, NamedTuple

import numpy as np
from attrs import frozen

from influence.formats.records.measurements import SampleColumn
from influence.inspection.lots.lot import Lot
from influence.inspection.operating_curves.curves import Curves, PlanWalker
from influence.inspection.operating_curves.process import POISSON, Process
from influence.inspection.plans.plan import Plan
from influence.inspection.plans.stage_rules import rule_sentence
from influence.inspection.procedures.lot_verdict import LotVerdict
from influence.model.errors import InfluenceError
from influence.model.json_types import JsonObject
from influence.model.remedies import Ask, LeaveOut, Use

Mixture = list[tuple[float, Plan]]  # staged plans, each after the share of lots that meet it
LEAST_ACCEPTANCE = "least_accept_probability"  # the extra figure of a plan whose OC is a band
ROUND_RATES = np.outer(10.0 ** np.arange(-8, 0), [1.5, 2, 3, 4, 5, 6, 8, 10]).ravel()  # up to 100%
_ROUND_DEFECTS_PER_UNIT = ROUND_RATES[ROUND_RATES <= 0.01] * 1e8  # from there up to a million


class ExtraFigure(NamedTuple):
    """A probability that only some kinds of plan have, at each quality. `key` is its name in JSON."""

    key: str
    title: str
    values: np.ndarray


class Severity(NamedTuple):
    """How lots are inspected in one state of a scheme.

    `plan` gives the verdict. For the switching rules a lot has passed if `passing` accepts it, which may be stricter.
    """

    plan: Plan
    passing: Plan
    frequency: float = 1.0  # the share of lots that are inspected at all

    @property
    def numbers(self) -> tuple[int, int, int] | None:
        """The sample size, the acceptance number and the rejection number, if there is one sample."""
        if len(self.plan.draws) > 1:
            return None
        return self.plan.most_draws, int(self.passing.accept[0]), int(self.plan.reject[0])

    def to_dict(self) -> JsonObject:
        numbers = dict(zip(("n", "accept", "reject"), self.numbers or (None, None, None)))
        return {**numbers, "plan": self.plan.name, "frequency": self.frequency}


class PlanContext(NamedTuple):
    """What a kind of plan may need to read its text: the lot's size, and readers of a rate and of a staged plan."""

    lot_size: int | None
    rate: Callable[[str, str], float]
    staged: Callable[[str], Plan]


class Procedure(ABC):
    """A rule for accepting lots. A kind states its rule and its curves, and is refused wherever more is needed.

    Attributes:
        name: What it is called in results, which is also how it is typed.
        most_draws: The most units that it draws from one lot.
        rule: What to do, as the end of a sentence.
    """

    name: str
    own_model: ClassVar[str | None] = None  # the distribution of what it measures, if it counts no positives
    severities: Mapping[str, Severity] = MappingProxyType({})  # between which it switches, by name
    can_be_discontinued: ClassVar[bool] = False  # so that one of its extra figures is about a year
    sorts_rejected_lots: ClassVar[bool] = True  # so that it has an AOQ
    verdict_keywords: ClassVar[tuple[str, ...]] = ()  # the numbers that `verdict` takes beside the readings

    @property
    @abstractmethod
    def rule(self) -> str: ...

    @property
    @abstractmethod
    def most_draws(self) -> int: ...

    @abstractmethod
    def curves(self, walker: PlanWalker, rates: np.ndarray) -> Curves:
        """Return the operating curves at these qualities, under the walker's process."""

    @abstractmethod
    def to_dict(self) -> JsonObject:
        """Return the rule as JSON."""

    @property
    def title(self) -> str:
        return "Plan"

    @property
    def text(self) -> str | None:
        return self.name

    def short_text(self, most_stages: int) -> str | None:
        """Return it as it is typed, or None if it cannot be, or would list more stages than these."""
        return self.name

    def rule_for(self, lot: Lot) -> str:
        """Return the `rule`, with any disposals of this inspection in place of rejection."""
        return self.rule

    def terms(self) -> JsonObject:
        """Return the numbers that define it, for the top level of a result's JSON."""
        return self.to_dict()

    @property
    def acceptance_number(self) -> int | None:
        """The c, if it takes one sample and accepts with up to so many positives."""
        return None

    @property
    def acceptability_constant(self) -> float | None:
        """The k, if it accepts when the mean is so many standard deviations inside a limit."""
        return None

    @property
    def log_sd(self) -> float | None:
        """If a lot's quality is its mean log10 concentration, the standard deviation around that."""
        return None

    @property
    def is_about_concentration(self) -> bool:
        """Whether a lot's quality is a concentration, and not the share of units that are defective."""
        return self.log_sd is not None

    @property
    def staged(self) -> tuple[Plan, ...]:
        """The staged plans that `curves` has the walker follow."""
        return ()

    @property
    def bench_plan(self) -> Plan | None:
        """The staged plan whose table and chart are its whole rule, if there is one."""
        return None

    @property
    def judges_readings(self) -> bool:
        """Whether it has a `verdict` on what was read from each unit."""
        return False

    def verdict(self, readings: SampleColumn, given: Mapping[str, float]) -> LotVerdict:
        """Judge one lot by its readings. `given` has those of the `verdict_keywords` that have a value."""
        raise NotImplementedError

    @property
    def notes(self) -> list[str]:
        """What a reader must know of its rules and its figures."""
        return []

    def require_within(self, lot_size: int | None) -> None:
        """Refuse a procedure that may draw more units than the lot holds."""
        Plan.single(self.most_draws, 0, self.name).require_within(lot_size)

    def check(self, process: Process, curtail: bool) -> None:
        """Refuse a process, or curtailing, for which it has no curves."""
        if curtail and not self.staged:
            raise InfluenceError(f"the plan {self.name} judges one whole sample", remedies=[LeaveOut("curtail")])
        if process.model != POISSON and any(plan.counts_defects for plan in self.staged):
            raise InfluenceError(
                f"the plan {self.name} counts defects per unit, and not defective units",
                remedies=[Use("model", POISSON)],
            )

    def round_qualities(self, process: Process) -> np.ndarray:
        """Return round qualities, ascending, among which its acceptance falls."""
        return np.append(ROUND_RATES, _ROUND_DEFECTS_PER_UNIT) if process.allows_many_defects else ROUND_RATES

    def extra_figures(self, walker: PlanWalker, rates: np.ndarray, lots_per_year: int | None) -> list[ExtraFigure]:
        """Return what it has to show beside its curves."""
        return []

    def extra_figures_on(self, lot: Lot, lots_per_year: int | None) -> list[ExtraFigure]:
        """Return its extra figures for lots that are drawn from an inspection's prior, with one value each."""
        return []

    def require_priced(self) -> None:
        """Refuse a procedure that an inspection cannot put a cost on."""
        if not self.staged:
            reason = "judges measurements"
        elif any(plan.counts_defects for plan in self.staged):
            reason = "counts defects per unit"
        else:
            return
        raise InfluenceError(
            f"the plan {self.name} {reason}, and an inspection has costs only for counts of defective units",
            remedies=[Ask("plan_assess", "for its risks")],
        )

    def mixture(self, lot: Lot) -> Mixture:
        """Return the staged plans that an inspection's lots meet in the long run, by which it is costed."""
        self.require_priced()
        (plan,) = self.staged
        return [(1.0, plan)]


AnyPlan = Plan | Procedure


@frozen(eq=False)
class EveryLot(Procedure):
    """One staged plan, applied to every lot."""

    name: str
    plan: Plan

    @property
    def rule(self) -> str:
        return rule_sentence(self.plan)

    def rule_for(self, lot: Lot) -> str:
        return rule_sentence(self.plan, lot)

    def short_text(self, most_stages: int) -> str | None:
        return self.plan.text if len(self.plan.draws) <= most_stages else None

    def terms(self) -> JsonObject:
        return {"n": self.most_draws, "c": self.acceptance_number} if len(self.plan.draws) == 1 else {}

    @property
    def acceptance_number(self) -> int | None:
        return self.plan.acceptance_number

    @property
    def bench_plan(self) -> Plan:
        return self.plan

    @property
    def most_draws(self) -> int:
        return self.plan.most_draws

    @property
    def staged(self) -> tuple[Plan, ...]:
        return (self.plan,)

    def curves(self, walker: PlanWalker, rates: np.ndarray) -> Curves:
        return walker.curves(self.plan, rates)

    def to_dict(self) -> JsonObject:
        return self.plan.to_dict()


def procedure_of(plan: AnyPlan) -> Procedure:
    """Return any plan as a procedure."""
    return EveryLot(plan.name, plan) if isinstance(plan, Plan) else plan


def mixture(lot: Lot, plan: AnyPlan) -> Mixture:
    """Return the staged plans that an inspection's lots meet in the long run under any plan, with their shares."""
    return procedure_of(plan).mixture(lot)
