"""Solving a problem at any value of one parameter."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from influence.analysis.batch.answers import object_array
from influence.analysis.batch.memory import chunk_size, solving_memory, strategy_bytes
from influence.analysis.batch.points import (
    Answer,
    batch_length,
    best_value,
    by_linearity,
    in_batches,
    keeps_shape,
    solve_at_points,
)
from influence.analysis.batch.runner import Runner
from influence.analysis.batch.segments import Segments
from influence.analysis.sensitivity.axes import Axis
from influence.analysis.strategies.advice import first_choices
from influence.analysis.strategies.choices import Choice
from influence.engine import BatchOutcome, Problem, StrategyDiff
from influence.model.budget import costs
from influence.model.network import BATCH_NAME
from influence.model.strategy import Policy, Strategy
from influence.model.tolerance import LAST_DIGITS, ROUNDING, difference
from influence.results.batch_solution import BatchSolution

KEPT_PROBLEMS = 8  # only the latest few, since each may hold large tables
SMALLEST_BATCH = 3  # fewer points go one by one, as their problems are then kept for the next question


@frozen(eq=False)
class Probe:
    """The optimum at one value of the parameter."""

    at: float
    value: float
    upper_bound: float
    first_choice: Choice
    strategy: Strategy

    @property
    def gap(self) -> float:
        """The most by which `value` may fall short of the optimum."""
        return self.upper_bound - self.value


class Line:
    """A problem along one axis. `problem_at` gives the problem at a value of the parameter.

    Along a line that `is_continuous`, every value can be tried, and a strategy found at one can be followed at another.
    Along one that `is_linear`, each strategy's value is a straight line, which spares most solves and evaluations.
    """

    def __init__(self, problem: Problem, axis: Axis, runner: Runner) -> None:
        self.problem = problem.quiet()
        self.axis = axis
        self.runner = runner
        self.is_batched = in_batches(problem, [axis.name])
        self.is_continuous = keeps_shape(problem, [axis.name]) and not axis.step
        self.is_linear = self.is_continuous and axis.width > 0 and by_linearity(problem, [axis.name])
        self._found: dict[Strategy, Probe] = {}  # where each strategy came from, along a linear line
        self._slopes: dict[Strategy, float] = {}
        self.problem_at = lru_cache(KEPT_PROBLEMS)(partial(_problem_at, self.problem, axis.name))
        self.segments = Segments(self.problem_at, axis.low, axis.high) if self.is_linear else None

    def reserve(self, points: int, bytes_each: float = 0.0, seconds_each: float = 0.0) -> None:
        """Make room for the probes of a grid, and for what the caller will make of each."""
        count = min(points, self.axis.step_count + 1) if self.axis.step else points
        bytes_each += costs.BYTES_PER_PROBE
        if not self.is_batched:
            bytes_each += costs.BYTES_PER_PIECE
        what = f"a grid of {count:,} points"
        self.runner.reserve(what, count * bytes_each, count * seconds_each)
        self.runner.require_time(what, count * costs.SECONDS_PER_PROBE)

    def probes(self, grid: np.ndarray) -> list[Probe]:
        """Return the optimum at each point of a rising grid."""
        if not self.is_linear:
            return self._solved(grid)
        # The optimum is convex, so a strategy that is best at two points is best between them.
        found: dict[int, Probe] = {}
        spans = [(0, len(grid) - 1)]
        while spans:
            new = sorted({end for span in spans for end in span} - found.keys())
            found |= zip(new, self._solved(grid[new]))
            unsettled, spans = [(low, high) for low, high in spans if high - low > 1], []
            for low, high in unsettled:
                if (at := self._crossing(found[low], found[high])) is None:
                    found |= {inside: self._moved(found[low], float(grid[inside])) for inside in range(low + 1, high)}
                else:
                    middle = int(np.clip(np.searchsorted(grid, at), low + 1, high - 1))
                    spans += [(low, middle), (middle, high)]
        return [found[position] for position in range(len(grid))]

    def _crossing(self, low: Probe, high: Probe) -> float | None:
        """Return where to solve next between two probes, or None if the lower one's strategy is best throughout."""
        if low.gap or high.gap:
            return (low.at + high.at) / 2
        at_low, at_high = max(self.lead(low, high), 0), self.lead(high, low)
        if at_high <= ROUNDING * abs(high.value) and low.first_choice == high.first_choice:
            return None
        return low.at + (high.at - low.at) * (at_low / (at_low + at_high) if at_low and at_high > 0 else 0.5)

    def _moved(self, probe: Probe, at: float) -> Probe:
        value = self.value_of(probe.strategy, at)
        return evolve(probe, at=at, value=value, upper_bound=value)

    def noted(self, probe: Probe) -> Probe:
        """Return a probe, having kept what its strategy is worth at its own point."""
        if self.is_linear:
            self._found.setdefault(probe.strategy, probe)
        return probe

    def _solved(self, grid: np.ndarray) -> list[Probe]:
        places = grid.tolist()
        found = {at: probe for at in places if (probe := self._on_segment(at))}
        if rest := [at for at in places if at not in found]:
            points = {self.axis.name: np.array(rest)}
            answer = solve_at_points(self.runner, "the grid", self.problem, points, _optima, _kept_bytes)
            found |= zip(rest, _Optima(*answer).probes(rest))
        return [self.noted(found[at]) for at in places]

    def _on_segment(self, at: float) -> Probe | None:
        """Solve at one point without binding the model there, if that can be done."""
        if self.segments is None:
            return None
        self.runner.require_time("the grid")
        if (outcome := self.segments.optimum(at)) is None:
            return None
        # Only the utilities move, so the problem at any point words the choices alike.
        solution = BatchSolution(self.problem, BatchOutcome.of_one(outcome))
        return Probe(at, outcome.value, outcome.upper_bound, first_choices(solution)[0], solution.strategy)

    def probe(self, at: float) -> Probe:
        """Solve at one point."""
        self.runner.require_time("locating the switching points", remedies=["narrow the range"])
        return self.noted(self._on_segment(at) or _optima(self.problem_at(at)).probes([at])[0])

    def batch_size(self, most: int) -> int:
        """Return how many places `probes_at` and `leads` have the memory for at once, up to about `most`."""
        if not self.is_batched:
            return 1
        points = {self.axis.name: self.axis.grid(most)}
        return chunk_size(self.problem, points, solving_memory, 1, self.runner.free_bytes).points

    def probes_at(self, places: list[float]) -> list[Probe]:
        """Solve at each of some points."""
        if not self.is_batched or len(places) < SMALLEST_BATCH:
            return [self.probe(at) for at in places]
        self.runner.require_time("locating the switching points", remedies=["narrow the range"])
        return _optima(self.problem.at({self.axis.name: np.array(places)})).probes(places)

    def leads(self, ones: Sequence[Probe], others: Sequence[Probe], places: list[float]) -> list[float]:
        """Return how much more the strategy of each probe is worth than that of another, at a place for each pair."""
        stacks = []
        if self.is_batched and len(places) >= SMALLEST_BATCH:
            stacks = [_stacked([probe.strategy for probe in probes]) for probes in (ones, others)]
        if stacks and all(stacks):
            batch = self.problem.at({self.axis.name: np.array(places)})
            values = [batch.batch_values(stack).tolist() for stack in stacks if stack]
        else:
            values = [
                [
                    probe.value if at == probe.at else self.value_of(probe.strategy, at)
                    for probe, at in zip(probes, places)
                ]
                for probes in (ones, others)
            ]
        return [difference(one, other, LAST_DIGITS) for one, other in zip(*values)]

    def values(self, grid: np.ndarray) -> np.ndarray:
        """Return the optimum alone at each point of a grid, which is quicker than probing."""
        self.runner.require_time("locating the extremes", remedies=["narrow the range"])
        (values,) = solve_at_points(self.runner, "the grid", self.problem, {self.axis.name: grid}, _best_values)
        return values

    def value_of(self, strategy: Strategy, at: float) -> float:
        """Return what a strategy is worth at a point; minus infinity if it is forbidden there."""
        if origin := self._found.get(strategy):
            return origin.value + self.slope(origin) * (at - origin.at)
        return float(self.problem_at(at).batch_values(strategy)[0])

    def slope(self, probe: Probe) -> float:
        """Return how fast the value of a probe's strategy rises along a linear line."""
        if probe.strategy not in self._slopes:
            far = max(self.axis.low, self.axis.high, key=lambda end: abs(end - probe.at))
            rise = float(self.problem_at(far).batch_values(probe.strategy)[0]) - probe.value
            self._slopes[probe.strategy] = rise / (far - probe.at)
        return self._slopes[probe.strategy]

    def lead(self, probe: Probe, other: Probe) -> float:
        """Return how much better the strategy of `probe` is, at its own point, than that of `other`."""
        return probe.value - self.value_of(other.strategy, probe.at)

    def diff(self, probe: Probe, other: Probe) -> StrategyDiff:
        """Return where the strategy of `other` would depart from that of `probe`, at the point of `probe`."""
        if self._moves_utilities_alone:  # then the same situations arise at every point
            return self.problem.strategy_diff(probe.strategy, other.strategy, self.problem.diagram)
        return self.problem_at(probe.at).strategy_diff(
            probe.strategy, other.strategy, self.problem_at(other.at).diagram
        )

    @cached_property
    def _moves_utilities_alone(self) -> bool:
        return self.is_continuous and self.problem.is_linear_in([self.axis.name])


def _problem_at(problem: Problem, parameter: str, at: float) -> Problem:
    return problem.at({parameter: at})


class _Optima(NamedTuple):
    """The fields of the probes of a batch, as arrays."""

    values: np.ndarray
    upper_bounds: np.ndarray
    first_choices: np.ndarray
    strategies: np.ndarray

    def probes(self, places: list[float]) -> list[Probe]:
        columns = [column.tolist() for column in self]
        return [Probe(*row) for row in zip(places, *columns)]


def _optima(problem: Problem) -> _Optima:
    solution = BatchSolution.of(problem)
    return _Optima(solution.values, solution.upper_bounds, first_choices(solution), _strategies(solution))


def _best_values(problem: Problem) -> Answer:
    return (best_value(problem),)


def _strategies(solution: BatchSolution) -> np.ndarray:
    """Return each point's own strategy. Neighbours that choose alike share one, which saves time and memory."""
    count = batch_length(solution.problem)
    if solution.strategy.flowchart:
        return object_array([solution.strategy_at(point) for point in range(count)])
    varying = [policy for policy in solution.strategy.policies.values() if BATCH_NAME in policy.inputs]
    if not varying:
        return object_array([solution.strategy] * count)
    is_new = np.arange(count) == 0
    for policy in varying:
        rows = np.moveaxis(policy.choices, policy.inputs.index(BATCH_NAME), 0).reshape(count, -1)
        is_new[1:] |= (rows[1:] != rows[:-1]).any(1)
    distinct = object_array([solution.strategy_at(point) for point in np.flatnonzero(is_new).tolist()])
    return distinct[np.cumsum(is_new) - 1]


def _stacked(strategies: Sequence[Strategy]) -> Strategy | None:
    """Return the strategy of a batch whose points follow these in turn, or None unless they are tables of one shape."""
    if any(strategy.graph or strategy.flowchart for strategy in strategies):
        return None
    policies = {}
    for name, first in strategies[0].policies.items():
        own = [strategy.policies[name] for strategy in strategies]
        if any(policy.inputs != first.inputs for policy in own):
            return None
        policies[name] = Policy((BATCH_NAME, *first.inputs), np.stack([policy.choices for policy in own]))
    return Strategy(policies)


def _kept_bytes(answer: Answer) -> float:
    """Weigh the distinct strategies in an answer of `_optima`."""
    distinct = set(_Optima(*answer).strategies.tolist())
    return sum(strategy_bytes(strategy) for strategy in distinct)
