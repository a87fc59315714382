"""Every input over its range, one at a time: how far the value swings, and where the advice stops holding."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from attrs import frozen

from influence.analysis.batch.answers import finite
from influence.analysis.batch.memory import CHUNK_BYTES, solving_memory
from influence.analysis.batch.pacing import with_time_shared
from influence.analysis.batch.points import ERROR_POINTS, keeps_shape, largest_error
from influence.analysis.batch.runner import Runner
from influence.analysis.sensitivity.axes import (
    Axis,
    GivenRange,
    Vary,
    nothing_to_vary,
    require_points,
    tornado_ranges,
    with_axes,
)
from influence.analysis.sensitivity.coverage import Unvaried
from influence.analysis.sensitivity.extremes import extremes, just_inside
from influence.analysis.sensitivity.line import Line, Probe
from influence.analysis.sensitivity.node_bars import NodeBar, node_bars, variable_nodes
from influence.analysis.sensitivity.sweep import SOLVES_PER_POINT
from influence.analysis.sensitivity.thresholds.search import Switch, ThresholdSearch
from influence.analysis.strategies.advice import first_decision, guarantee, require_utilities
from influence.analysis.strategies.choices import ChoiceNames
from influence.engine import Change, Problem
from influence.model.budget import costs
from influence.model.display import Displayed
from influence.model.json_types import JsonObject
from influence.model.nodes import Node
from influence.model.tolerance import ROUNDING, excess
from influence.results.solution import Solution

# Points along each range by default, and at each step of the search for an extreme.
BATCHED_POINTS, BATCHED_FINER_POINTS = 41, 80
UNBATCHED_POINTS, UNBATCHED_FINER_POINTS = 7, 2


class Bar(NamedTuple):
    """The optimum at each end of a range and its extremes within, and the switches nearest the model's own value.

    `loss` is what keeping the advice gives up at the worse end. It is 0 if the input changes the model's shape.
    """

    axis: Axis
    at_low: float
    at_high: float
    lowest: float
    highest: float
    first_at_low: str
    first_at_high: str
    below: Switch | None
    above: Switch | None
    loss: float
    gap: float
    error: float
    rules: dict[str, str]  # the abridged choices in full

    @property
    def swing(self) -> float:
        """The highest optimum in the range less the lowest."""
        return excess(self.highest, self.lowest)

    @property
    def switches(self) -> list[Switch]:
        """Those of `below` and `above` that there are."""
        return [switch for switch in (self.below, self.above) if switch]

    @property
    def advice_changes(self) -> bool:
        return bool(self.switches)

    @property
    def changes_within_range(self) -> bool:
        """Whether a switch lies in the range. If that leaves out the model's own value, one may lie before it."""
        return any(self.axis.covers(switch.at) for switch in self.switches)

    def to_dict(self) -> JsonObject:
        return {
            **self.axis.to_dict(),
            "swing": self.swing,
            "loss": finite(self.loss),
            "advice_changes": self.advice_changes,
            "at_low": self.at_low,
            "at_high": self.at_high,
            "lowest": self.lowest,
            "highest": self.highest,
            "first_at_low": self.first_at_low,
            "first_at_high": self.first_at_high,
            "below": self.below.to_dict() if self.below else None,
            "above": self.above.to_dict() if self.above else None,
            "rules": self.rules,
        }


@frozen(eq=False, repr=False)
class Tornado(Displayed):
    """How far each input swings the optimum, as `influence.tornado` returns it.

    Attributes:
        value: The optimum at the model's own values.
        bars: A bar for each parameter that was varied. Those that change the advice come first, by their `loss`;
            then the others, by their `swing`.
        nodes: A bar for each chance node, the widest first.
        unvaried: What was not examined.
    """

    problem: Problem
    decision: Node | None
    value: float
    bars: list[Bar]
    nodes: list[NodeBar]
    unvaried: Unvaried

    @classmethod
    def of(
        cls, problem: Problem, vary: Vary | None = None, points: int | None = None, runner: Runner | None = None
    ) -> "Tornado":
        """Vary each parameter that has a range, and each chance node. `vary` adds inputs, or overrides ranges."""
        require_utilities(problem)
        ranges = tornado_ranges(problem, vary)
        node_count = len(variable_nodes(problem))
        if not ranges and not node_count:
            raise nothing_to_vary()
        if points is not None:
            require_points(points)
        runner = runner or Runner(problem.limits)
        solves = (points or UNBATCHED_POINTS) * (SOLVES_PER_POINT * len(ranges) + node_count)
        shared = with_time_shared(problem, solves)
        solution = Solution.of(shared)
        find_bar = partial(_bar, shared.quiet(), runner.inner(), points)
        bars = runner.map("the parameters", find_bar, list(ranges.items()), _bar_memory(problem, points))
        bars.sort(key=lambda bar: (not bar.advice_changes, -bar.loss, -bar.swing))
        nodes = node_bars(shared, solution.strategy, runner)
        unvaried = Unvaried.of(problem, ranges, [bar.node for bar in nodes])
        return cls(problem, first_decision(problem), solution.value, bars, nodes, unvaried)

    @property
    def gap(self) -> float:
        """The most by which any optimum in it may fall short."""
        gaps = [bar.gap for bar in self.bars] + [point.gap for bar in self.nodes for point in bar.points]
        return max(gaps, default=0.0)

    @property
    def range_error(self) -> float:
        """The largest error that continuous nodes cause in any bar."""
        errors = [bar.error for bar in self.bars] + [point.error for bar in self.nodes for point in bar.points]
        return max(errors, default=0.0)

    @property
    def finely_changed_decision(self) -> Node | None:
        """A numeric decision that one of the switches moves by no more than a single unit, if there is one."""
        changes = [change for bar in self.bars for switch in bar.switches for change in switch.changes]
        for change in changes:
            decision = self.problem.diagram.nodes.get(change.decision)
            if decision and _is_by_one_unit(decision, change):
                return decision
        return None

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence tornado`."""
        return {
            "value": self.value,
            "decision": self.decision.name if self.decision else None,
            **guarantee(self.problem, self.gap, self.range_error),
            "parameters": [bar.to_dict() for bar in self.bars],
            "nodes": [bar.to_dict() for bar in self.nodes],
            "not_varied": self.unvaried.to_dict(),
        }

    def __repr__(self) -> str:
        return f"Tornado({[bar.axis.name for bar in self.bars]})"


def _is_by_one_unit(decision: Node, change: Change) -> bool:
    """Return whether a change is from a number to the next. Two options, such as 0 and 1, are no quantity."""
    before, after = decision.find(change.before), decision.find(change.after)
    if decision.numbers is None or len(decision.states) <= 2 or before is None or after is None:
        return False
    return bool(abs(decision.numbers[after] - decision.numbers[before]) == 1)


def _bar_memory(problem: Problem, points: int | None) -> float:
    """Return the bytes that it takes to find one bar."""
    one_solve = solving_memory(problem)
    whole_grid = (points or BATCHED_POINTS) * (one_solve + costs.BYTES_PER_PROBE)
    return one_solve + min(whole_grid, CHUNK_BYTES)


def _bar(
    problem: Problem, new_runner: Callable[[], Runner], points: int | None, request: tuple[str, GivenRange]
) -> Bar:
    """Return the bar of one input, which `request` gives with its range."""
    varied, (axis,) = with_axes(problem, dict([request]))
    line = Line(varied, axis, new_runner())
    if points is None and line.is_linear:
        points = 2  # the search for a switch misses none
    elif points is None:
        points = BATCHED_POINTS if line.is_batched else UNBATCHED_POINTS
    line.reserve(points)

    # The advice is that at the model's own value, even where the range leaves that out.
    grid = np.union1d(axis.grid(points), [axis.base])
    on_grid = line.probes(grid)
    in_range = [probe for probe in on_grid if axis.covers(probe.at)]
    # A convex optimum that slopes the same way at both ends has no turn to look for.
    if not (line.is_linear and line.slope(in_range[0]) * line.slope(in_range[-1]) >= 0):
        inside = np.setdiff1d(just_inside(axis), grid)
        in_range = sorted([*in_range, *(line.probes(inside) if inside.size else [])], key=lambda probe: probe.at)

    names = ChoiceNames()
    searched = axis if axis.step else axis._replace(low=on_grid[0].at, high=on_grid[-1].at)
    search = ThresholdSearch(line, searched, names)
    below = search.find_nearest([probe for probe in reversed(on_grid) if probe.at <= axis.base])
    above = search.find_nearest([probe for probe in on_grid if probe.at >= axis.base])

    gap = max(probe.gap for probe in on_grid)
    values = [*_extreme_values(line, in_range, gap)]
    values += [switch.value for switch in (below, above) if switch and axis.covers(switch.at)]
    low_end, high_end = in_range[0], in_range[-1]
    loss = 0.0
    if (below or above) and keeps_shape(varied, [axis.name]):
        advised = next(probe for probe in on_grid if probe.at == axis.base)
        loss = max(excess(end.value, line.value_of(advised.strategy, end.at)) for end in (low_end, high_end))
    return Bar(
        axis=axis,
        at_low=low_end.value,
        at_high=high_end.value,
        lowest=min(values),
        highest=max(values),
        first_at_low=names.name(low_end.first_choice),
        first_at_high=names.name(high_end.first_choice),
        below=below,
        above=above,
        loss=loss,
        gap=gap,
        error=largest_error(line.runner, varied, {axis.name: axis.grid(ERROR_POINTS)}),
        rules=names.rules,
    )


def _extreme_values(line: Line, probes: list[Probe], gap: float) -> tuple[float, float]:
    """Return the lowest and the highest optimum along the line. A turn within the solver's `gap` is no turn."""
    known = {probe.at: probe.value for probe in probes}
    noise = max(ROUNDING * max(abs(probe.value) for probe in probes), gap)
    finer_points = BATCHED_FINER_POINTS if line.is_batched else UNBATCHED_FINER_POINTS
    return extremes(line.values, line.axis, known, finer_points, noise)
