"""Policy iteration on belief points, for periods without end.

From below, the best vectors at the points make a controller, whose value is a system of linear equations. From above,
the points and their mixtures make a small process that is fully seen, which is solved in the same way. Its values are
then raised by whatever one more round would add to them, so the bound is true even if the iteration has not ended.
"""

import math
from typing import NamedTuple

import numpy as np

from influence.engine.endless.controller import NodeLayer, controller_values, following_layers
from influence.engine.endless.equations import USUAL_ROUNDS, Arcs, cycle_values
from influence.engine.endless.informed import endless_informed_bounds
from influence.engine.horizons.backups import CutBounds, Edge, back_up, pass_cost, with_corners
from influence.engine.horizons.belief_points import Link, Vectors
from influence.engine.horizons.point_choice import GROWTH, Guides, add_points, guides_of, interpolate, trace_blame
from influence.engine.horizons.transitions import StageArrays
from influence.engine.value_vectors.effort import Effort
from influence.model.budget import costs
from influence.model.budget.clock import GRACE_SECONDS
from influence.model.budget.limits import unless_refused
from influence.model.tolerance import OPTIMALITY_GAP, ROUNDING

MOST_ITERATIONS = 6  # in a pass
SWEEPS = 4  # round the loop, in each iteration
MOST_ITERATIONS_IF_SEEN = 200  # where nothing is hidden, so that there is one pass only
MOST_INFORMED_ROUNDS = 200
INFORMED_TIME_SHARE = 1 / 4
FOLLOWED_ROUNDS = 40  # through which the blame for the gap is traced


class Found(NamedTuple):
    """A controller, its value, and a bound on any other's. A gap within `slack` counts as closed."""

    value: float
    upper_bound: float
    slack: float
    layers: list[NodeLayer]


class PolicyIteration:
    """One search, in which `steps` from `loop_start` on repeat, and what is forbidden costs a finite penalty.

    That can only raise the upper bound, and leaves the value of a controller that avoids it as it is.
    """

    def __init__(
        self, steps: list[StageArrays], loop_start: int, factor: float, penalty: float, effort: Effort
    ) -> None:
        self._loop_start, self._factor, self._effort = loop_start, factor, effort
        self._hides_nothing = all(step.rewards.shape[2] == 1 for step in steps)
        # A value near zero may be what is left of such terms.
        self._reach = sum(step.largest_reward for step in steps) / (1 - factor)
        self._steps = [step.with_penalty(penalty * (self._reach or 1)) for step in steps]
        self._links = [Link(step.transition) for step in steps]
        following = following_layers(len(steps), loop_start)
        self._edges = [(link, self._links[after]) for link, after in zip(self._links, following)]
        self._cuts: list[CutBounds] = []
        memory, seconds = self._iteration_cost(1)
        effort.limits.require("a rule for endless periods", effort.memory + memory, seconds - GRACE_SECONDS)
        self._informed = self._informed_bounds()
        _, known, states = steps[loop_start].rewards.shape
        self._head = self._head_bounds(Vectors.zeros(known, states), np.zeros(len(self._links[loop_start].points)))

    def _informed_bounds(self) -> list[Vectors]:
        effort, loop = self._effort, self._steps[self._loop_start :]
        seconds = costs.SECONDS_PER_CELL * sum(step.transition.chances.size for step in loop)
        affordable = 1 + int(INFORMED_TIME_SHARE * effort.limits.seconds / seconds)
        rounds = 1 if self._hides_nothing else min(affordable, MOST_INFORMED_ROUNDS)  # the points are then exact
        effort.seconds += rounds * seconds
        return endless_informed_bounds(self._steps, self._loop_start, self._factor, rounds)

    def run(self) -> Found:
        """Make passes over ever more points, until the gap is closed or another pass is not worth its cost."""
        effort = self._effort
        affordable = 1 + int((effort.limits.seconds + GRACE_SECONDS) / self._iteration_cost(1)[1] / 2)
        best = self._pass({}, MOST_ITERATIONS_IF_SEEN if self._hides_nothing else min(affordable, MOST_ITERATIONS))
        while best.upper_bound - best.value > best.slack:
            memory, seconds = self._iteration_cost(1 + GROWTH)
            cost = memory, MOST_ITERATIONS * seconds
            if not effort.allows(cost, best.value, best.upper_bound) or effort.is_out_of_time():
                break
            guides = guides_of(self._links, self._cuts, self._informed)
            has_grown = add_points(self._blames(), guides)
            found = unless_refused(self._pass, guides, MOST_ITERATIONS)
            if not found or not (has_grown or found.value > best.value or found.upper_bound < best.upper_bound):
                break
            bound = min(best.upper_bound, found.upper_bound)
            best = (found if found.value > best.value else best)._replace(upper_bound=bound, slack=found.slack)
        return best

    def _iteration_cost(self, growth: float) -> tuple[float, float]:
        """Return the bytes and seconds of one iteration. Solving the equations fills in much of their matrix."""
        memory, seconds = pass_cost(self._edges * (SWEEPS + 2), self._cuts, growth)
        unknowns = growth * sum(len(link.points) for link in self._links)
        cells = min(unknowns**2, costs.FILL_PER_UNKNOWN * unknowns)
        products = sum(
            USUAL_ROUNDS * growth * len(cut.vectors.known) * step.transition.chances[0, 0].size
            for cut, step in zip(self._cuts, self._steps)
        )
        seconds += cells * costs.SECONDS_PER_TRANSITION_CELL + products * costs.SECONDS_PER_PRODUCT
        return memory + cells * costs.BYTES_PER_TRANSITION_CELL, seconds

    def _pass(self, guides: Guides, most_iterations: int) -> Found:
        """Iterate both policies on the points as they are now."""
        for edge in self._edges:
            interpolate(edge, guides)
        factor, seconds = self._factor, self._iteration_cost(1)[1]
        loop, opening = slice(self._loop_start, None), slice(self._loop_start)
        head, value, layers = self._head_with_new_points(), -math.inf, []
        for iteration in range(most_iterations):
            self._effort.seconds += seconds
            cuts = [head]
            for _ in range(SWEEPS):
                ahead = _scaled(cuts[0], factor)
                cuts = self._go_backwards(ahead, loop)
            closed, swept = self._closed(cuts), cuts[0].vectors
            vectors = swept._replace(values=controller_values(self._steps[loop], closed, factor))
            upper = cycle_values(list(map(_point_arcs, self._edges[loop], cuts, [*cuts[1:], ahead])), factor)
            first_cuts = self._go_backwards(self._head_bounds(vectors, upper), opening)
            if first_cuts[0].vectors.values[0, 0] >= value:
                value, layers = float(first_cuts[0].vectors.values[0, 0]), [*map(_layer, first_cuts), *closed]
            # Closing the loop may lose what the sweeps have won, so both go on. The very first sweeps prove nothing.
            is_first = not self._cuts and not iteration
            old, head = head, self._head_bounds(vectors if is_first else _joined(vectors, swept), upper)
            change = max(np.abs(head.upper - old.upper).max(), np.abs(head.gaps - old.gaps).max())
            if change <= ROUNDING * np.abs(upper).max() or (self._cuts and self._effort.is_out_of_time()):
                break
        self._head = head
        cuts = self._go_backwards(_scaled(head, factor), loop)
        rise = max((cuts[0].upper - head.upper).max(), 0) / (1 - factor)
        self._cuts = [*self._go_backwards(head._replace(upper=head.upper + rise), opening), *cuts]
        bound = float(self._cuts[0].upper[0])
        return Found(value, bound, max(OPTIMALITY_GAP * abs(bound), ROUNDING * self._reach), layers)

    def _head_with_new_points(self) -> CutBounds:
        """Return the bounds at the start of the loop, where a new point has the values of its corners."""
        link, upper = self._links[self._loop_start], self._head.upper
        count = link.points.corner_count
        new = link.points.beliefs.take(slice(len(upper) - count, None))
        corners = upper[-count:].reshape(-1, new.chances.shape[1])
        upper = np.concatenate([upper[:-count], np.vecdot(new.chances, corners[new.known])])
        return self._head_bounds(self._head.vectors, upper)

    def _head_bounds(self, vectors: Vectors, upper: np.ndarray) -> CutBounds:
        """Return the bounds at the start of the loop, from these vectors and these values of its points."""
        points = self._links[self._loop_start].points
        gaps = upper - vectors.best_at(points.beliefs)[1]
        return CutBounds(vectors, *with_corners(points, upper, gaps, self._informed[self._loop_start]))

    def _go_backwards(self, ahead: CutBounds, turns: slice) -> list[CutBounds]:
        cuts = [ahead]
        for turn in reversed(range(len(self._steps))[turns]):
            informed = self._informed[turn : turn + 2]
            cuts.append(back_up(self._edges[turn], self._steps[turn].rewards, cuts[-1], informed))
        return cuts[:0:-1]

    def _closed(self, cuts: list[CutBounds]) -> list[NodeLayer]:
        """Return the vectors of one round as a controller, whose last nodes go on with the best of its own first."""
        link, last = self._links[-1], _layer(cuts[-1])
        origins = np.unique(cuts[-1].vector_of, return_index=True)[1]
        best, _ = cuts[0].vectors.best_at(link.successors.beliefs)
        return [*map(_layer, cuts[:-1]), last._replace(plans=best[link.reached[origins, last.options]])]

    def _blames(self) -> dict[Edge, np.ndarray]:
        factors = [*[1.0] * (len(self._edges) - 1), self._factor]
        path = list(zip(self._edges, self._cuts, factors))
        return trace_blame(path[: self._loop_start] + path[self._loop_start :] * FOLLOWED_ROUNDS)


def _layer(cut: CutBounds) -> NodeLayer:
    return NodeLayer(cut.vectors.known, cut.vectors.options, cut.plans)


def _joined(ours: Vectors, theirs: Vectors) -> Vectors:
    """Return two sets that have the same known states in the same order as one, which is still in that order."""
    return Vectors(*(np.stack(pair, 1).reshape(-1, *pair[0].shape[1:]) for pair in zip(ours, theirs)))


def _scaled(bounds: CutBounds, factor: float) -> CutBounds:
    return CutBounds(bounds.vectors.scaled(factor), factor * bounds.upper, factor * bounds.gaps)


def _point_arcs(edge: Edge, cut: CutBounds, ahead: CutBounds) -> Arcs:
    """Return the arcs from each point, by the option that the upper bound takes there, to the following points.

    Whatever else makes up a point's bound, as the fast informed bound may, counts as its reward.
    """
    link, following = edge
    points, count = np.arange(len(cut.hopes)), len(following.points)
    chances, reached = link.chances[points, cut.hopes], link.reached[points, cut.hopes]
    point, observation = np.nonzero(chances * cut.is_mixed[reached])
    members, weights = (each[reached[point, observation]] for each in link.mixtures[following])
    if following.points.has_corners:
        members = np.where(members < count, members, members - count)
    arc, place = np.nonzero(weights * (members < count))
    rows, columns, chances = point[arc], members[arc, place], chances[point, observation][arc] * weights[arc, place]
    passed_on = np.bincount(rows, chances * ahead.upper[columns], len(points))
    return Arcs(rows, columns, chances, cut.upper[points] - passed_on)
