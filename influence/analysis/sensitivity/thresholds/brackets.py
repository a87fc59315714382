"""Narrowing down where the best strategy changes between two probes.

The change is looked for where the values of the two strategies cross, which takes no solving. The solver then checks
that place, and may find a third strategy there, which makes two brackets of one. Where there is no crossing to go by,
as along whole steps or when the change is too rare to show in the totals, the bracket is halved.

Many brackets are narrowed side by side, so that each step of theirs is one batch.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from attrs import evolve

from influence.analysis.sensitivity.axes import Axis
from influence.analysis.sensitivity.line import Line, Probe
from influence.analysis.sensitivity.thresholds.roots import Found, Height, Search, root_search, run_together
from influence.model import tolerance
from influence.model.formula.numerals import significant
from influence.model.tolerance import LONG_SUM_ROUNDING, ROUNDING

ROOT_SHARE = 1e-3  # of a switch's tolerance, to which a crossing is found
MARGIN_SHARE = 0.45  # of a switch's tolerance, so that a margin on each side makes a bracket that is narrow enough
STALLED_SHARE = 0.6  # a part that keeps more of its bracket's width is halved next, which makes sure of progress
# Under requirements the advice also jumps where a strategy stops qualifying, which only halving finds.
JUMP_PRECISION, ROUGH_JUMP_PRECISION = 1e-7, 2e-3  # as shares of the range; the second is for a model on a grid


class Bracket(NamedTuple):
    """Two probes that may have a switch between them. The search goes from `near` to `far`, either up or down.

    `crossing` is where the values of their strategies cross, if that has been found.
    """

    near: Probe
    far: Probe
    crossing: float | None = None
    is_stalled: bool = False

    @property
    def width(self) -> float:
        return abs(self.far.at - self.near.at)

    @property
    def middle(self) -> float:
        return (self.near.at + self.far.at) / 2

    @property
    def size(self) -> float:
        """The size of the values at its ends, which rounding is in proportion to."""
        return max(abs(self.near.value), abs(self.far.value))

    def holds(self, at: float) -> bool:
        """Return whether a place lies strictly between the ends."""
        return min(self.near.at, self.far.at) < at < max(self.near.at, self.far.at)


class Crossing(NamedTuple):
    """Where two strategies are worth the same, and how far to either side the solver may still call them tied."""

    at: float
    tie_reach: float


class Narrowing:
    """Splits brackets along `line` until they are as narrow as a switch on `axis` is to be precise."""

    def __init__(self, line: Line, axis: Axis) -> None:
        self.line = line
        self.axis = axis
        # The other methods are slow and break ties in no fixed way, so they cannot tell one side from the other.
        self.solver_is_exact = line.problem.solves_batches

    def tolerance(self, at: float) -> float:
        """Return how far off a switch at this place may be."""
        if self.line.problem.goal:
            is_rough = self.line.problem.is_approximated
            return (ROUGH_JUMP_PRECISION if is_rough else JUMP_PRECISION) * self.axis.width
        return max(tolerance.SWITCH_PRECISION * abs(at), tolerance.SWITCH_PRECISION_AT_ZERO * self.axis.width)

    def is_narrow(self, bracket: Bracket) -> bool:
        """Return whether the bracket needs no more splitting."""
        if self.axis.step:
            return bracket.width <= 1.5 * self.axis.step  # neighbours, whatever the rounding
        return bracket.width <= self.tolerance(bracket.near.at)

    def split(self, brackets: Sequence[Bracket]) -> list[list[Bracket]]:
        """Return for each bracket the narrower ones, in order from the near end, that hold all of its switches."""
        crossings: Sequence[Crossing | None] = [None] * len(brackets)
        if self.line.is_continuous and not self.line.problem.goal:
            crossings = self._search_leads(self._crossing, brackets)
            if not self.solver_is_exact:
                return [self._split_at(each, found) if found else [] for each, found in zip(brackets, crossings)]
        sides = [self._sides(each, found) if found else [] for each, found in zip(brackets, crossings)]
        cuts = [around or [self._middle(bracket)] for bracket, around in zip(brackets, sides)]
        probes = iter(self.line.probes_at([at for places in cuts for at in places]))
        return [
            _parts(bracket, [next(probes) for _ in places], crossing if around else None)
            for bracket, crossing, around, places in zip(brackets, crossings, sides, cuts)
        ]

    def best_places(self, brackets: Sequence[Bracket]) -> list[float]:
        """Return the best estimate of the switch in each narrow bracket, whose near end is the lower."""
        return self._search_leads(self._best_place, brackets)

    def _search_leads(self, search: Callable[[Bracket], Search[Found]], brackets: Sequence[Bracket]) -> list[Found]:
        """Run a search in each bracket, on how much the near end's strategy leads the far end's by."""

        def leads_at(places: Mapping[int, float]) -> list[float]:
            asking = [brackets[position] for position in places]
            return self.line.leads([each.near for each in asking], [each.far for each in asking], [*places.values()])

        return run_together([search(bracket) for bracket in brackets], leads_at)

    def _best_place(self, bracket: Bracket) -> Search[float]:
        if self.axis.step:
            return bracket.far.at
        if bracket.crossing is not None:
            return bracket.crossing
        at = bracket.middle
        if self.line.problem.goal:
            rounded = (significant(at, digits) for digits in range(1, 18))
            return next(each for each in rounded if abs(each - at) <= 0.51 * bracket.width)
        if not (self.line.is_continuous and self.solver_is_exact):
            return at
        # Among large totals the solver changes its mind a little off the crossing, so look for that nearby.
        here = Height(at, (yield at))
        if not tolerance.VISIBLE_LEAD * abs(bracket.near.value) < abs(here.value) < math.inf:
            return at
        beyond = at + math.copysign(tolerance.SOLVER_TIE_REACH * at, here.value)
        beyond = min(max(beyond, self.axis.low), self.axis.high)
        there = Height(beyond, (yield beyond))
        # A lead that is reversed and far larger there is a slope through zero, and not a jump or noise.
        is_close_crossing = -math.inf < there.value / here.value < -10
        return (yield from root_search(here, there, self._root_tolerance)) if is_close_crossing else at

    def _crossing(self, bracket: Bracket) -> Search[Crossing | None]:
        """Find where the strategies of the two ends cross, or None if their totals do not show it."""
        if bracket.is_stalled:
            return None
        near, far = bracket.near, bracket.far
        near_lead = yield near.at
        far_lead = -(yield far.at)
        least_lead, fall = min(near_lead, far_lead), near_lead + far_lead
        noise = tolerance.STRATEGY_TIE * bracket.size
        # The two are as good as each other throughout, or a search has missed the better one at an end.
        if fall <= 4 * noise or least_lead < -LONG_SUM_ROUNDING * bracket.size:
            return None
        # Where the two tie at one end, the switch is where they stop tying: where the lead passes the noise.
        level = max(noise - least_lead, 0)
        if near_lead <= far_lead:
            level = -level
        ends = Height(near.at, near_lead - level), Height(far.at, -far_lead - level)
        at = yield from root_search(*ends, self._root_tolerance, level)
        return Crossing(at, 2 * ROUNDING * abs(near.value) * bracket.width / fall)

    def _root_tolerance(self, at: float) -> float:
        return ROOT_SHARE * self.tolerance(at)

    def _middle(self, bracket: Bracket) -> float:
        return self.axis.snapped(np.array([bracket.middle])).item()

    def _sides(self, bracket: Bracket, crossing: Crossing) -> list[float]:
        """Return the places just before the crossing and just after it, or none if the totals say too little of it."""
        if crossing.tie_reach >= bracket.width / 8:
            return []
        margin = max(MARGIN_SHARE * self.tolerance(crossing.at), crossing.tie_reach)
        margin = math.copysign(margin, bracket.far.at - bracket.near.at)
        return [at for at in (crossing.at - margin, crossing.at + margin) if bracket.holds(at)]

    def _split_at(self, bracket: Bracket, crossing: Crossing) -> list[Bracket]:
        """Solve at the crossing, which is the switch unless a third strategy is better there."""
        near, far, at = bracket.near, bracket.far, crossing.at
        best = self.line.probe(at)
        noise = tolerance.STRATEGY_TIE * bracket.size
        is_inside = min(abs(at - near.at), abs(at - far.at)) > self.tolerance(at)
        if is_inside and self.line.lead(best, near) > noise and self.line.lead(best, far) > noise:
            return [Bracket(near, best), Bracket(best, far)]
        return [Bracket(evolve(near, at=at, value=best.value), evolve(far, at=at, value=best.value), at)]


def _parts(bracket: Bracket, cuts: Sequence[Probe], crossing: Crossing | None) -> list[Bracket]:
    """Return the brackets between the cuts. The one that holds the crossing keeps it."""
    parts = []
    for near, far in pairwise([bracket.near, *cuts, bracket.far]):
        part = Bracket(near, far)
        if crossing:
            known = crossing.at if part.holds(crossing.at) else None
            part = Bracket(near, far, known, is_stalled=part.width > STALLED_SHARE * bracket.width)
        parts.append(part)
    return parts
