"""Passes over ever more belief points, until the bounds at the start meet or the limits are reached."""

import math

import numpy as np

from influence.engine.horizons.backups import CutBounds, back_up, informed_bounds, pass_cost
from influence.engine.horizons.belief_points import NOTHING_AHEAD, Link, Vectors
from influence.engine.horizons.graph_building import graph_of_vectors
from influence.engine.horizons.point_choice import GROWTH, Guides, add_points, guides_of, interpolate, trace_blame
from influence.engine.horizons.transitions import DOOMED, FORBIDDEN, STANDSTILL, compile_all
from influence.engine.outcome import Outcome
from influence.engine.value_vectors.effort import Effort, largest_term
from influence.engine.value_vectors.stages import Stage
from influence.model.budget import costs
from influence.model.budget.clock import GRACE_SECONDS
from influence.model.budget.limits import Limits
from influence.model.errors import LimitError
from influence.model.tolerance import OPTIMALITY_GAP, ROUNDING


class PointSearch:
    """The search over a finite horizon. Stages with one transition share their points, and so all work on beliefs."""

    def __init__(self, stages: list[Stage], limits: Limits) -> None:
        self._stages = stages
        self._steps, memory, seconds = compile_all(stages, limits)
        self._effort = effort = Effort(limits, memory, seconds)
        transitions = [*(step.transition for step in self._steps), STANDSTILL]
        # Making the links goes through the known states once for each of them, so it cannot wait for the full estimate.
        least_seconds = costs.SECONDS_PER_CELL * sum(each.chances.shape[1] ** 2 for each in set(transitions))
        _require_pass(limits, 0, least_seconds)
        link_of = {transition: Link(transition) for transition in dict.fromkeys(transitions)}
        self._links = [link_of[transition] for transition in transitions]
        self._edges = list(zip(self._links, self._links[1:]))
        effort.seconds += costs.SECONDS_PER_CELL * sum(each.chances.size for each in transitions)
        first_memory, first_seconds = pass_cost(self._edges, [])
        _require_pass(limits, effort.memory + first_memory, effort.seconds + first_seconds)
        self._informed = informed_bounds(self._steps, NOTHING_AHEAD)
        self._floor = -2 * sum(step.largest_reward for step in self._steps) - 1  # below any total that is allowed
        self._latest: list[CutBounds] = []
        self._best: list[Vectors] = []
        self._value, self._bound = -math.inf, float(self._informed[0].values.max())

    def run(self, most_seconds: float = math.inf) -> Outcome:
        """Go on while that is worth it and the estimated cost in all stays within `most_seconds`."""
        if not self._latest:
            self._go_backwards({})
        while not self._is_proven(self._value) and not self._effort.was_cut_short:
            cost = pass_cost(self._edges, self._latest, 1 + GROWTH)
            if not self._effort.allows(cost, self._value, self._bound, most_seconds):
                break
            guides = guides_of(self._links, self._latest, self._informed)
            blames = trace_blame([(edge, cut, 1) for edge, cut in zip(self._edges, self._latest)])
            if not add_points(blames, guides):
                break
            self._go_backwards(guides)
        return self._outcome()

    def _go_backwards(self, guides: Guides) -> None:
        """Back up every point, and keep what is better. Only the first pass goes on when the time is up."""
        self._effort.seconds += pass_cost(self._edges, self._latest)[1]
        for edge in dict.fromkeys(self._edges):
            if self._latest and self._effort.is_out_of_time():
                return
            interpolate(edge, guides)
        cuts = [CutBounds(NOTHING_AHEAD, np.zeros(2), np.zeros(2))]
        for turn in reversed(range(len(self._steps))):
            if self._latest and self._effort.is_out_of_time():
                return
            rewards, informed = self._steps[turn].rewards, self._informed[turn : turn + 2]
            cuts.append(back_up(self._edges[turn], rewards, cuts[-1], informed, self._floor))
        self._latest = cuts[::-1]
        start = self._latest[0]
        self._bound = min(self._bound, float(start.upper[0]) if start.upper[0] > self._floor else FORBIDDEN)
        if start.vectors.values[0, 0] > self._value:
            self._best, self._value = [cut.vectors for cut in self._latest], float(start.vectors.values[0, 0])

    def _is_proven(self, value: float) -> bool:
        terms = largest_term(self._best[1].values)
        return self._bound < DOOMED or self._bound - value <= max(OPTIMALITY_GAP * abs(self._bound), ROUNDING * terms)

    def _outcome(self) -> Outcome:
        value, strategy, shortfalls = graph_of_vectors(self._stages, self._steps, self._best)
        if self._is_proven(value):
            return Outcome(value, value, strategy, shortfalls)
        if value == -math.inf:
            raise LimitError("no strategy that avoids every forbidden cell was found within the limits")
        return Outcome(value, self._bound, strategy, shortfalls, was_cut_short=self._effort.was_cut_short)


def _require_pass(limits: Limits, memory: float, seconds: float) -> None:
    """Refuse a pass of this cost. A brief one is allowed however low the time limit."""
    limits.require("a pass over the periods", memory, seconds if seconds > GRACE_SECONDS else 0)
