"""Branch and bound over the rows of the policies and the thresholds of CVaRs, with mixtures for bounds."""

import heapq
import math
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from influence.engine.requirements.gauges import Gauge, Window
from influence.engine.requirements.mixtures import best_mixture
from influence.engine.requirements.spaces.protocol import Contender, Mixture, Restriction, StrategySpace
from influence.model.budget import costs
from influence.model.budget.clock import Deadline
from influence.model.budget.limits import Limits
from influence.model.tolerance import NEGLIGIBLE_GAP, OPTIMALITY_GAP

LEAST_GAIN = OPTIMALITY_GAP / 1000  # as a share of the best value, for a strategy to replace the best
BRIEF_BRANCHES = 2000  # that are spent on a gap which has become negligible
MOST_DIVISIONS = 20  # branchings on where a cut-off lies, which finer intervals settle better


class SearchResult(NamedTuple):
    """The best strategy that qualifies, if any was found, and a bound on all. The bound is minus infinity if none does.

    `divided_bound` is what might be reached if the intervals of continuous nodes were divided further.
    """

    best: Contender | None
    value: float
    bound: float
    divided_bound: float
    was_cut_short: bool


class _Subset(NamedTuple):
    """The strategies that keep some restrictions, with a window for the objective and for each requirement."""

    bound: float
    restrictions: tuple[Restriction, ...]
    windows: tuple[Window, ...]


class GoalSearch:
    """Maximises `objective` with each of `floors` at 0 or more. Values within `slack` of each other count as equal.

    If it `only_bounds`, it branches on no row, so that its bound holds also for decisions that recall everything.
    """

    def __init__(
        self,
        space: StrategySpace,
        objective: Gauge,
        floors: Sequence[Gauge],
        limits: Limits,
        slack: float = 0.0,
        only_bounds: bool = False,
    ) -> None:
        self._space, self._objective, self._floors, self._limits = space, objective, floors, limits
        self._slack, self._only_bounds = slack, only_bounds
        self._deadline = Deadline(limits.seconds)
        self._best: Contender | None = None
        self._divisions = 0
        self._value = self._unsettled_bound = self._divided_bound = -math.inf

    def run(self, start: Sequence[Contender] = (), most_branches: float = math.inf) -> SearchResult:
        """Search from some strategies that are known. Each dive starts at the branch with the highest bound."""
        for candidate in start:
            self.consider(candidate)
        root = _Subset(math.inf, (), tuple(gauge.widest_window for gauge in (self._objective, *self._floors)))
        order = count()
        waiting = [(-root.bound, next(order), root)]
        diving: _Subset | None = None
        known: list[Contender] = []
        done, was_cut_short = 0, False
        while diving or (waiting and -waiting[0][0] > self._to_beat()):
            was_cut_short = bool(done) and self._deadline.has_passed
            has_room = self._limits.allows(costs.BYTES_PER_OPEN_BRANCH * len(waiting))
            if was_cut_short or done >= most_branches or not has_room:
                break
            if diving is None:
                diving, known = heapq.heappop(waiting)[2], []
                if diving.bound <= self._to_beat(NEGLIGIBLE_GAP):
                    most_branches = min(most_branches, done + BRIEF_BRANCHES)
            children, mixture = self._explore(diving, known)
            diving = children.pop(0) if children else None
            done += 1
            for child in children:
                heapq.heappush(waiting, (-child.bound, next(order), child))
            if diving:
                latest = diving.restrictions[-1:]
                known = [each for _, each in mixture if all(self._space.keeps(each, one) for one in latest)]
            if self._limits.progress:
                self._limits.progress("Searching strategies", min(self._deadline.elapsed / self._limits.seconds, 1))
        open_bounds = [each.bound for _, _, each in waiting[:1]] + ([diving.bound] if diving else [])
        bound = max([self._unsettled_bound, *open_bounds])
        if bound <= self._to_beat():
            bound = self._value
        return SearchResult(self._best, self._value, bound, max(bound, self._divided_bound), was_cut_short)

    def _to_beat(self, gap: float = OPTIMALITY_GAP) -> float:
        """Return the bound that a branch must pass to be worth exploring."""
        if self._best is None:
            return -math.inf
        return self._value + gap * abs(self._value) + self._slack

    def _qualifies(self, candidate: Contender) -> bool:
        return candidate.strategy is not None and all(floor.value(candidate.vector) >= 0 for floor in self._floors)

    def consider(self, candidate: Contender) -> None:
        """Keep a candidate if it qualifies and is the best so far."""
        value = self._objective.value(candidate.vector)
        if value > self._to_beat(LEAST_GAIN) - self._slack and self._qualifies(candidate):
            self._best, self._value = candidate, value

    def _explore(self, branch: _Subset, known: Sequence[Contender]) -> tuple[list[_Subset], Mixture]:
        """Bound a branch, and return what it splits into, the most promising first, with its best mixture."""

        def best(weights: np.ndarray) -> tuple[float, Contender | None]:
            bound, candidate = self._space.best(weights, branch.restrictions)
            if candidate:
                self.consider(candidate)
            return bound, candidate

        gauges = [self._objective, *self._floors]
        weights = np.array([gauge.bound_weights(window) for gauge, window in zip(gauges, branch.windows)])
        bound, mixture = best_mixture(weights[0], weights[1:], best, known, self._to_beat)
        branch = branch._replace(bound=min(bound, branch.bound))
        rounded = list(self._space.rounded(mixture, self._qualifies)) if mixture else []
        for candidate in rounded:
            self.consider(candidate)
        if branch.bound <= self._to_beat() or not mixture:
            return [], mixture
        if halves := self._halved_windows(branch, mixture, weights):
            return halves, mixture
        split = None if self._only_bounds else self._space.split(mixture)
        if split is None:
            self._unsettled_bound = max(self._unsettled_bound, branch.bound)
            return [], mixture
        self._divisions += split.is_divisible
        has_tried = self._best is not None and self._divisions > MOST_DIVISIONS
        if split.is_divisible and (has_tried or any(map(self._qualifies, rounded))):
            self._divided_bound = max(self._divided_bound, branch.bound)
            return [], mixture
        ways = [Restriction(split.row, split.option, is_forced) for is_forced in (True, False)]
        return [branch._replace(restrictions=(*branch.restrictions, way)) for way in ways], mixture

    def _halved_windows(self, branch: _Subset, mixture: Mixture, weights: np.ndarray) -> list[_Subset]:
        """Return the halves of the first window whose bound flatters a part of the mixture, if one does."""
        for at, (gauge, (low, high)) in enumerate(zip([self._objective, *self._floors], branch.windows)):
            if low == high:
                continue
            vectors = [each.vector for _, each in mixture]
            if all(weights[at] @ vector <= gauge.value(vector) for vector in vectors):
                continue
            middle = (low + high) // 2
            halves = [(low, middle), (middle + 1, high)]
            halves.sort(key=lambda half: -gauge.bound_weights(half) @ vectors[0])
            return [branch._replace(windows=(*branch.windows[:at], half, *branch.windows[at + 1 :])) for half in halves]
        return []
