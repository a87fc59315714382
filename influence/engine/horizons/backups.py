"""Bounds from both sides at belief points, one stage at a time, and what that costs.

From below, each point keeps its best way of going on (Pineau, Gordon and Thrun, 2003). From above, a belief is worth no
more than the fast informed bound, nor than any mixture of points that makes it up (Hauskrecht, 2000).
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from influence.engine.horizons.belief_points import Link, Points, Vectors, plan_values
from influence.engine.horizons.interpolation import interpolation_seconds
from influence.engine.horizons.transitions import StageArrays
from influence.engine.value_vectors.policy_graph import sorted_distinct_rows
from influence.model.budget import costs

INHERITED = 0.03  # how much counts a gap that a belief merely inherits from the points that make it up
NONE = np.zeros(0, int)

Edge = tuple[Link, Link]  # two that follow one another


class CutBounds(NamedTuple):
    """What is known at one cut. `upper` and `gaps` run over its points and then its corners."""

    vectors: Vectors
    upper: np.ndarray
    gaps: np.ndarray
    plans: np.ndarray = NONE  # for each vector and observation, the vector of the next cut that it goes on with
    vector_of: np.ndarray = NONE  # for each point
    hopes: np.ndarray = NONE  # each point's best option by the upper bound
    blame: np.ndarray = NONE  # how much of the gap at each successor would go if it were a point
    is_mixed: np.ndarray = NONE  # whether each successor's upper bound is that of its mixture


def back_up(
    edge: Edge, rewards: np.ndarray, ahead: CutBounds, informed: Sequence[Vectors], floor: float = -np.inf
) -> CutBounds:
    """Return the bounds before a stage. `informed` bounds its start and its end, and `floor` any value not doomed."""
    link, following = edge
    successors, mixtures = link.successors.beliefs, link.mixtures[following]
    best, lower = ahead.vectors.best_at(successors)
    mixed = mixtures.mix(ahead.upper)
    upper = np.minimum(mixed, informed[1].best_at(successors)[1])
    is_mixed = upper == mixed
    gaps = np.maximum(upper, floor) - np.maximum(lower, floor)
    blame = np.maximum(gaps - mixtures.mix(ahead.gaps), INHERITED * gaps)

    immediate = link.immediate(rewards)
    lower_options, upper_options = immediate + link.ahead(lower), immediate + link.ahead(upper)
    vectors, plans, vector_of = _plan_vectors(link, rewards, lower_options.argmax(1), best, ahead.vectors)
    # A mixture may give a doomed point a weight that is only rounding, so no point's bound goes under the floor.
    upper = np.maximum(upper_options.max(1), floor)
    gaps = upper - np.maximum(lower_options.max(1), floor)
    upper, gaps = with_corners(link.points, upper, gaps, informed[0], floor)
    return CutBounds(vectors, upper, gaps, plans, vector_of, upper_options.argmax(1), blame, is_mixed)


def with_corners(
    points: Points, upper: np.ndarray, gaps: np.ndarray, informed: Vectors, floor: float = -np.inf
) -> tuple[np.ndarray, np.ndarray]:
    """Return the upper bounds and the gaps of the points, each followed by those of the corners."""
    count = points.corner_count
    if points.has_corners:
        corners, corner_gaps = upper[:count], gaps[:count]
    else:
        corners, corner_gaps = np.maximum(informed.by_known_state().max(1).ravel(), floor), np.zeros(count)
    return np.concatenate([upper, corners]), np.concatenate([gaps, corner_gaps])


def _plan_vectors(
    link: Link, rewards: np.ndarray, options: np.ndarray, best: np.ndarray, ahead: Vectors
) -> tuple[Vectors, np.ndarray, np.ndarray]:
    """Return the distinct ways of going on of the points, in order of known state and option; see `CutBounds`."""
    known = link.points.beliefs.known
    plans = best[link.reached[np.arange(len(known)), options]]
    rows, vector_of = sorted_distinct_rows(np.column_stack([known, options, plans[:, ::-1]]))
    known, options, plans = rows[:, 0], rows[:, 1], rows[:, :1:-1]
    values = rewards[options, known] + plan_values(link.transition, known, options, ahead.values[plans])
    return Vectors(known, options, values), plans, vector_of


def informed_bounds(steps: Sequence[StageArrays], last: Vectors) -> list[Vectors]:
    """Return the fast informed bound at the start of each step, and then the `last`, which holds after them."""
    return list(accumulate(reversed(steps), _informed_bound, initial=last))[::-1]


def _informed_bound(ahead: Vectors, step: StageArrays) -> Vectors:
    """Return each option's value if every later decision knew the hidden state of one stage before."""
    chances, next_known = step.transition.chances, step.transition.next_known
    options, known, states, observations, next_states = chances.shape
    if ahead.known_count > 1:
        by_known = ahead.by_known_state()
        if next_states == 1:  # the best option is then the same whatever came before
            by_known = by_known.max(1, keepdims=True)
        by_option = zip(chances.swapaxes(2, 3), next_known)
        values = step.rewards + np.stack([(own @ by_known[to].swapaxes(2, 3)).max(-1).sum(1) for own, to in by_option])
    else:
        best = (ahead.values @ chances.reshape(-1, next_states).T).max(0)
        values = step.rewards + best.reshape(options, known, states, observations).sum(-1)
    rows = np.arange(known * options)
    return Vectors(rows // options, rows % options, values.swapaxes(0, 1).reshape(-1, states))


def pass_cost(edges: Sequence[Edge], latest: Sequence[CutBounds], growth: float = 1) -> tuple[float, float]:
    """Return the bytes and the seconds of a pass over these edges, with `growth` times as many points as now.

    The `latest` pass, if there was one, tells how few distinct vectors the points have.
    """
    most_vectors = 2 * max((len(cut.vectors.known) for cut in latest), default=np.inf)
    memory = seconds = 0.0
    for link, following in edges:
        successors, states = growth * len(link.successors), following.transition.chances.shape[2]
        vectors = growth * min(len(following.points) / 2, most_vectors)
        products = successors * vectors * (states + 8) + link.transition.chances[0, 0].size * growth * len(link.points)
        seconds += costs.SECONDS_PER_BACKUP + costs.SECONDS_PER_PRODUCT * products
        seconds += costs.SECONDS_PER_CELL * (3 * successors * states + growth * link.chances.size)
        seconds += _known_state_seconds(link, following, growth)
        memory += 8 * (successors + vectors * (3 * states + 8))
    for link, following in set(edges):
        successors, states = growth * len(link.successors), following.transition.chances.shape[2]
        seconds += interpolation_seconds(successors, growth * len(following.points), states)
        memory += costs.BYTES_PER_BELIEF_CELL * growth * link.chances.size * (states + 4)
    return memory, seconds


def _known_state_seconds(link: Link, following: Link, growth: float) -> float:
    """Return what it adds to a backup that there are several known states.

    Each successor is scored against a vector for every known state ahead, and against the informed bound of every
    option there. Each known state also has a turn in a loop, which picks out its own points.
    """
    known = link.transition.chances.shape[1]
    options_ahead, known_ahead = following.transition.chances.shape[:2]
    scores = len(link.successors) * (known_ahead - 1) * (1 + options_ahead)
    turns = (known - 1) * (costs.SECONDS_PER_STEP + growth * len(link.points) * costs.SECONDS_PER_PRODUCT)
    return growth * scores * costs.SECONDS_PER_CELL + link.transition.chances.shape[0] * turns
