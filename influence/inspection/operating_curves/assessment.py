"""How a plan treats lots of each quality: its operating characteristic, and the curves that follow from it."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen
from numpy.typing import ArrayLike

from influence.inspection.operating_curves.curves import Curves, PlanWalker
from influence.inspection.operating_curves.levels import PASSES, PERCENTAGES, STEPS, quality_levels
from influence.inspection.operating_curves.process import HYPERGEOMETRIC, POISSON, Process
from influence.inspection.plans.procedure import (
    LEAST_ACCEPTANCE,
    AnyPlan,
    ExtraFigure,
    Procedure,
    procedure_of,
)
from influence.inspection.procedures.three_class import ThreeClassPlan
from influence.model.budget.limits import Limits
from influence.model.display import Displayed
from influence.model.errors import InfluenceError
from influence.model.json_types import JsonObject
from influence.model.tolerance import GRID_RATE_DECIMALS, PROBABILITY_ROUNDING, REJECTION_DECIMALS, ROUNDING, exceeds

GRID = 101
_POINTS = 11  # where no rates are asked for
_HARDLY_ANY = 0.005  # the share of lots accepted at which the curves end
_REFINEMENTS, _FINER_GRID = 5, 21  # in the search for the AOQL


class FalseAlarms(NamedTuple):
    """What a plan owes to a test's false alarms. They reject good lots, and bad ones that would have slipped by."""

    clean_rejected: float  # the share of lots without any defective unit
    accept_probability: np.ndarray  # at an assessment's points, if there were no false alarms


@frozen(eq=False, repr=False)
class Assessment(Displayed):
    """How a plan treats lots of each quality.

    Attributes:
        plan: The plan that is assessed.
        process: How positives arise: the model, the lot's size and the test.
        points: The `Curves` at the rates asked for, or else at eleven rates.
        curves: The `Curves` on a grid that shows the whole fall of acceptance.
        levels: The qualities at which 95, 50, 10 and 5 percent of lots are accepted; None for one that is never met.
        extra_figures: What this kind of plan adds at the points, such as a scheme's share of lots at each severity.
        aoql: The worst outgoing quality and the rate at which it lies, or None where lots cannot be sorted.
        false_alarms: What the plan owes to false alarms, or None if the test raises none.
        marginal: The share of marginal units, for a three-class plan: its c counts those, and one defective rejects.
        others: The assessments of any further plans, at the same qualities.
    """

    plan: AnyPlan
    process: Process
    limits: Limits
    at: Sequence[float] = ()
    curtail: bool = False
    marginal: float | None = None
    lots_per_year: int | None = None
    in_ppm: bool = False  # whether rates are shown in parts per million
    others: tuple["Assessment", ...] = ()

    def __attrs_post_init__(self) -> None:
        self.plan.require_within(self.process.lot_size)
        self.procedure.check(self.process, self.curtail)
        if self.procedure.own_model and not self.procedure.is_about_concentration and max(self.at, default=0) > 1:
            raise InfluenceError(
                "a plan that measures units has no rate above 100%, so assess it apart from the others"
            )
        if self.marginal is not None and exceeds(max(self.at, default=0) + self.marginal, 1):
            raise InfluenceError("the defective and the marginal units come to more than 100%; lower one")

    @classmethod
    def together(cls, assessments: Sequence["Assessment"]) -> "Assessment":
        """Return the first assessment with the rest as its `others`, all at the same qualities."""
        first, *others = assessments
        if others and not len(first.at):
            rates = _table_qualities(assessments).tolist()
            first, *others = (evolve(each, at=rates) for each in assessments)
        return evolve(first, others=tuple(others))

    @property
    def plans(self) -> tuple["Assessment", ...]:
        """This assessment, and then the others."""
        return (self, *self.others)

    @cached_property
    def procedure(self) -> Procedure:
        """The plan as it is applied."""
        return procedure_of(self.plan) if self.marginal is None else ThreeClassPlan.of(self.plan, self.marginal)

    @cached_property
    def _walkers(self) -> dict[Process, PlanWalker]:
        return {}

    def _walker(self, process: Process) -> PlanWalker:
        return self._walkers.setdefault(process, PlanWalker(process, self.limits, self.curtail))

    def _require(self, process: Process, counts: Sequence[int], highest_rate: float) -> None:
        self._walker(process).require(self.procedure.staged, counts, highest_rate)

    def require_points(self) -> None:
        """Refuse at once if the figures at the rates asked for would pass a limit."""
        passes = 2 if self.process.has_false_alarms else 1
        self._require(
            self.process, [len(self.at) or _POINTS] * passes, max(self.at) if len(self.at) else self.widest_rate
        )

    def require_curves(self) -> None:
        """Refuse at once if the points, the curves, the levels and the AOQL together would pass a limit."""
        counts = [len(self.at) or _POINTS] * 2 + [GRID] + [_FINER_GRID] * _REFINEMENTS
        counts += [len(PERCENTAGES) * STEPS] * PASSES
        rounds = self.procedure.round_qualities(self.process)
        self._require(self.process.with_independent_units(), [len(rounds), *counts], 1.0)
        self._require(self.process, counts, max([self.widest_rate, *self.at]))

    def curves_at(self, rates: ArrayLike, process: Process | None = None) -> Curves:
        """Return the curves at these defect rates, under its own process or another."""
        process = process or self.process
        return self.procedure.curves(self._walker(process), process.attainable(rates))

    @cached_property
    def span(self) -> tuple[float, float]:
        """Two round qualities, between which acceptance falls from its highest to hardly any."""
        rates = self.procedure.round_qualities(self.process)
        chances = self.curves_at(rates, self.process.with_independent_units()).accept_probability
        accepted = np.flatnonzero(chances > _HARDLY_ANY)
        high = rates[min(accepted[-1] + 1, len(rates) - 1)] if len(accepted) else rates[-1]
        if not self.procedure.is_about_concentration:
            return 0.0, float(high)
        unharmed = np.flatnonzero(chances >= chances[0] * (1 - _HARDLY_ANY))
        return float(min(rates[unharmed[-1]], high - 1)), float(high)

    @property
    def widest_rate(self) -> float:
        """A round rate beyond which hardly any lot is accepted."""
        return self.span[1]

    @property
    def is_per_unit(self) -> bool:
        """Whether the rates can only be numbers of defects per unit, and not shares of defective units."""
        counts_defects = any(plan.counts_defects for plan in self.procedure.staged)
        return self.process.model == POISSON and (counts_defects or self.points.rate.max() > 1)

    @property
    def curve_names(self) -> tuple[str, ...]:
        """The curves that it has to show, among "oc", "asn", "aoq" and "ati"."""
        if self.procedure.is_about_concentration:
            return ("oc",)
        if not self.procedure.sorts_rejected_lots:
            return ("oc", "asn")
        return ("oc", "asn", "aoq", "ati") if self.process.lot_size else ("oc", "asn", "aoq")

    @cached_property
    def levels(self) -> dict[int, float | None]:
        whole_units = self.process.lot_size if self.process.model == HYPERGEOMETRIC else None
        return quality_levels(self.curves, self.curves_at, whole_units)

    @cached_property
    def extra_figures(self) -> list[ExtraFigure]:
        return self.procedure.extra_figures(self._walker(self.process), self.points.rate, self.lots_per_year)

    @property
    def least_acceptance(self) -> np.ndarray:
        """The least chance of acceptance at the points. It is the only one, unless a rate leaves something open."""
        extras = {each.key: each.values for each in self.extra_figures}
        return extras.get(LEAST_ACCEPTANCE, self.points.accept_probability)

    @cached_property
    def false_alarms(self) -> FalseAlarms | None:
        """What the plan owes to false alarms, or None if the test raises none."""
        if not self.process.has_false_alarms:
            return None
        spotless = -np.inf if self.procedure.is_about_concentration else 0.0
        clean = self.curves_at([spotless], self.process.with_independent_units())  # as a clean lot's units are
        without = self.curves_at(self.points.rate, self.process.without_false_alarms())
        rejected = round(1 - float(clean.accept_probability[0]), REJECTION_DECIMALS) + 0.0
        return FalseAlarms(rejected, without.accept_probability)

    def _grid(self, low: float, high: float, count: int) -> np.ndarray:
        return np.unique(self.process.attainable(np.linspace(low, high, count).round(GRID_RATE_DECIMALS)))

    @cached_property
    def curves(self) -> Curves:
        return self.curves_at(self._grid(*self.span, GRID))

    @cached_property
    def points(self) -> Curves:
        return self.curves_at(np.array(self.at) if len(self.at) else _table_qualities([self]))

    @cached_property
    def aoql(self) -> tuple[float, float] | None:
        """The peak of the outgoing quality, and the rate at which it lies.

        With a test that misses defects it is the first peak: the curve rises again as sorting lets more through.
        """
        curves = self.curves
        if curves.aoq is None:
            return None
        falls = np.flatnonzero(np.diff(curves.aoq) < 0)
        if not len(falls) and self.widest_rate > 1:
            return None  # defects per unit have no end, and nor has what sorting misses
        if not len(falls):
            curves = self.curves_at(self._grid(0, 1, GRID))
        at = int(falls[0]) if len(falls) and self.process.sampling.sensitivity < 1 else None
        for _ in range(_REFINEMENTS):
            assert curves.aoq is not None
            at = int(curves.aoq.argmax()) if at is None else at
            peak = float(curves.aoq[at]), float(curves.rate[at])
            closer = self._grid(
                curves.rate[max(at - 1, 0)], curves.rate[min(at + 1, len(curves.rate) - 1)], _FINER_GRID
            )
            if len(closer) <= 3:
                break
            curves, at = self.curves_at(closer), None
        return peak

    @property
    def level_concentrations(self) -> dict[int, tuple[float, float]]:
        """The geometric and the arithmetic mean at each of the `levels` that is met, if those are concentrations."""
        if (sd := self.procedure.log_sd) is None:
            return {}
        shift = math.log(10) * sd**2 / 2
        return {level: (10**mean, 10 ** (mean + shift)) for level, mean in self.levels.items() if mean is not None}

    @property
    def missed_share(self) -> float:
        """The share of the defective units that sorting lets through."""
        return 1 - self.process.sampling.sensitivity

    @property
    def rate_past_aoql(self) -> float | None:
        """The defect rate above which sorted lots go out worse than the AOQL, if there is one."""
        if self.aoql is None:
            return None
        limit, _ = self.aoql
        return limit / self.missed_share if 0 < limit < self.missed_share - ROUNDING else None

    @property
    def rates_were_rounded(self) -> bool:
        """Whether a rate asked for had to move to a whole number of units in the lot."""
        return bool(len(self.at)) and not np.allclose(self.points.rate, self.at, rtol=PROBABILITY_ROUNDING, atol=0)

    def listed_points(self) -> list[dict[str, float | None]]:
        """Return `points` for JSON, with the extra figures, and what false alarms do if the test has any."""
        extras = {each.key: each.values for each in self.extra_figures}
        if self.false_alarms:
            extras["accept_probability_without_false_alarms"] = self.false_alarms.accept_probability
        points = self.points.points()
        for key, values in extras.items():
            for point, value in zip(points, values.tolist()):
                point[key] = value
        return points

    def to_dict(self) -> JsonObject:
        """Return the figures at the points as JSON. With several plans, `plans` has those of each."""
        if not self.others:
            return self._own_json()
        return {**self._own_json(), "plans": [each._own_json() for each in self.plans]}

    def _own_json(self) -> JsonObject:
        limit, rate = self.aoql or (None, None)
        return {
            **procedure_of(self.plan).terms(),
            "plan": {"name": self.plan.name, **self.plan.to_dict()},
            **self.process.to_dict(),
            "curtailed": self.curtail,
            "marginal": self.marginal,
            "clean_lots_rejected": self.false_alarms.clean_rejected if self.false_alarms else None,
            "points": self.listed_points(),
            "levels": {str(level): quality for level, quality in self.levels.items()},
            "lots_per_year": self.lots_per_year,
            "aoql": limit,
            "aoql_at": rate,
        }

    def __repr__(self) -> str:
        return f"Assessment(plan={self.plan.name!r}, model={self.process.model!r})"


def curves_side_by_side(assessments: Sequence[Assessment]) -> list[Curves]:
    """Return the curves of some plans, on a grid that shows the whole fall of each."""
    rates = _shared_grid(assessments, GRID)
    return [each.curves_at(rates) for each in assessments]


def _table_qualities(assessments: Sequence[Assessment]) -> np.ndarray:
    """Return the qualities to list where none are asked for. Concentrations go by half or whole logs."""
    rates = _shared_grid(assessments, _POINTS)
    if not assessments[0].procedure.is_about_concentration:
        return rates
    step = 0.5 if np.ptp(rates) <= _POINTS / 2 else 1
    return np.arange(rates[0] // step * step, rates[-1] + step, step)


def _shared_grid(assessments: Sequence[Assessment], count: int) -> np.ndarray:
    """Return qualities that every plan's lots can have, across the fall of each plan's acceptance."""
    lows, highs = zip(*(each.span for each in assessments))
    rates = np.linspace(min(lows), max(highs), count).round(GRID_RATE_DECIMALS)
    for each in assessments:
        rates = each.process.attainable(rates)
    return np.unique(rates)
