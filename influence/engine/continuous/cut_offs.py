"""Finding the values of an observed continuous node at which the best choice changes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve

from influence.engine.inference.marginals import marginal
from influence.engine.problems.problem import Problem
from influence.model.continuous.intervals import Intervals
from influence.model.network import Network
from influence.model.strategy import Policy, Strategy
from influence.model.workups.flowchart import Flowchart

MOST_CUT_OFFS = 40  # of one decision
FORK_PARTS = 8
# Where to cut beside an estimated cut-off, in distances between two points: first around it, and then at it.
OFFSETS_BY_ROUND = ((-1 / 8, -1 / 24, 1 / 24, 1 / 8), (0.0,))
NEAR_ZERO = 1 / 20  # of such a distance: a cut-off so near is 0, which significant digits would not show


class _Choices(NamedTuple):
    """A policy with its last continuous input, `name`, moved to the last axis, and the options' values beyond that."""

    decision: str
    name: str
    intervals: Intervals
    choices: np.ndarray
    is_possible: np.ndarray
    values: np.ndarray


def with_options_open(network: Network, decisions: Sequence[str]) -> Network:
    """Return a network that follows a strategy, but with these decisions taken at random."""
    return network.replace(network[name].at_random() for name in decisions)


def cuts_near_cut_offs(
    problem: Problem, strategy: Strategy, free: Sequence[str], offsets: Sequence[float]
) -> dict[str, np.ndarray]:
    """Return the places at these `offsets` from where the values of two neighbouring choices cross.

    Only the `free` decisions that read one continuous node count: over two, the boundary is a curve.
    """
    cuts = _around_forks(problem, strategy.flowchart) if strategy.flowchart and free else {}
    for found in _choices(problem, strategy, free, most_continuous=1):
        places, distances = _crossings(found)
        if len(places) <= MOST_CUT_OFFS:
            places = (places[:, None] + np.outer(distances, offsets)).ravel()
            cuts[found.name] = np.union1d(cuts.get(found.name, []), places)
    return {name: places for name, places in cuts.items() if len(places)}


def _around_forks(problem: Problem, flowchart: Flowchart) -> dict[str, np.ndarray]:
    """Return places that divide the intervals on either side of each cut-off in a flowchart, if there are few."""
    before: dict[str, set[int]] = defaultdict(set)
    for step in flowchart.steps:
        before[step.node].update(np.flatnonzero(np.diff(step.successors)).tolist())
    cuts = {}
    for name, positions in before.items():
        intervals = problem.diagram.nodes[name].states
        if isinstance(intervals, Intervals) and 0 < len(positions) <= MOST_CUT_OFFS:
            lows = np.array(sorted(positions))
            cuts[name] = np.linspace(intervals.points[lows], intervals.points[lows + 1], FORK_PARTS).ravel()
    return cuts


def _crossings(found: _Choices) -> tuple[np.ndarray, np.ndarray]:
    """Return each cut-off by linear interpolation, and the distance between the points on either side of it."""
    count = len(found.intervals)
    choices, is_possible = found.choices.reshape(-1, count), found.is_possible.reshape(-1, count)
    values = found.values.reshape(*choices.shape, -1)
    rows, low = np.nonzero((choices[:, 1:] != choices[:, :-1]) & is_possible[:, 1:] & is_possible[:, :-1])
    before, after = choices[rows, low], choices[rows, low + 1]
    points = found.intervals.points
    with np.errstate(all="ignore"):
        lead_below = values[rows, low, before] - values[rows, low, after]
        lead_above = values[rows, low + 1, after] - values[rows, low + 1, before]
        share = (lead_below / (lead_below + lead_above)).clip(0, 1)  # at a tie, rounding may put it outside
    is_between = np.isfinite(share) & np.isfinite(lead_above)
    distances = (points[low + 1] - points[low])[is_between]
    places = points[low][is_between] + share[is_between] * distances
    return np.where(np.abs(places) < NEAR_ZERO * distances, 0.0, places), distances


def without_gaps(problem: Problem, strategy: Strategy, free: Sequence[str]) -> Strategy:
    """Return the strategy with each interval that cannot occur choosing like the nearest one below it that can."""
    policies = dict(strategy.policies)
    for found in _choices(problem, strategy, free, most_continuous=len(problem.diagram.nodes)):
        possible = np.where(found.is_possible, np.arange(len(found.intervals)), 0)
        nearest = np.maximum(np.maximum.accumulate(possible, -1), found.is_possible.argmax(-1)[..., None])
        inputs = policies[found.decision].inputs
        choices = np.take_along_axis(found.choices, nearest, -1)
        policies[found.decision] = Policy(inputs, np.moveaxis(choices, -1, inputs.index(found.name)))
    return evolve(strategy, policies=policies)


def _choices(problem: Problem, strategy: Strategy, free: Sequence[str], most_continuous: int) -> Iterator[_Choices]:
    """Yield what each of the free decisions that reads a continuous node chooses, with what its options are worth."""
    nodes, known = problem.diagram.nodes, problem.conditions.known
    for turn, decision in enumerate(free):
        policy = strategy.policies.get(decision)
        continuous = [name for name in policy.inputs if nodes[name].is_continuous] if policy else []
        continuous = [name for name in continuous if name not in known]
        if policy is None or not 0 < len(continuous) <= most_continuous:
            continue
        # With perfect recall a rule is the best whatever came before, so those off the strategy's path count too.
        at_random = free[: turn + 1] if problem.diagram.memory == "perfect" else [decision]
        network = with_options_open(problem.network(strategy), at_random)
        logs, values = marginal(network, [*policy.inputs, decision], problem.limits, problem.objective)
        name, intervals = continuous[-1], nodes[continuous[-1]].intervals
        axis, shape = policy.inputs.index(name), policy.choices.shape
        is_possible = np.broadcast_to(logs[..., 0] > -np.inf, shape)
        values = np.broadcast_to(values, (*shape, values.shape[-1]))
        choices, is_possible = np.moveaxis(policy.choices, axis, -1), np.moveaxis(is_possible, axis, -1)
        yield _Choices(decision, name, intervals, choices, is_possible, np.moveaxis(values, axis, -2))
