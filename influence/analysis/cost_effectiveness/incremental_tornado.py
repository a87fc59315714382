"""The tornado of one option against another: each input's effect on the incremental net benefit, or on the ICER."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from attrs import frozen

from influence.analysis.batch.answers import finite
from influence.analysis.batch.memory import solving_memory
from influence.analysis.batch.pacing import with_time_shared
from influence.analysis.batch.points import ERROR_POINTS, largest_error, solve_at_points
from influence.analysis.batch.runner import Runner
from influence.analysis.cost_effectiveness.trade_off import TradeOff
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
from influence.analysis.sensitivity.thresholds.roots import Height, find_root
from influence.analysis.strategies.advice import first_decision, guarantee, require_utilities
from influence.engine import Problem
from influence.model.display import Displayed
from influence.model.errors import InfluenceError, unknown
from influence.model.json_types import JsonObject
from influence.model.nodes import Node
from influence.model.remedies import LeaveOut
from influence.model.tolerance import LONG_SUM_ROUNDING, without_rounding
from influence.results.batch_solution import BatchSolution

MEASURES = NET_BENEFIT, ICER = "net-benefit", "icer"
POINTS = 9
BREAK_EVEN_PRECISION = 1e-9  # of the range


class Increment(NamedTuple):
    """What one option has over the other, if every later decision is at its best.

    `cost` and `effect` are 0 unless there are two criteria. Less cost and more effect are better.
    `gap` is the most by which either option's value may fall short.
    """

    net_benefit: float
    cost: float
    effect: float
    gap: float

    @property
    def icer(self) -> float | None:
        """The extra cost for each extra unit of effect, or None if nothing is traded."""
        return self.cost / self.effect if self.cost * self.effect > 0 else None

    @property
    def dominance(self) -> str | None:
        """Why there is no ICER, if there is none."""
        if self.icer is not None:
            return None
        if not (self.cost or self.effect):
            return "tie"
        return "dominant" if self.effect > self.cost else "dominated"

    def on(self, measure: str) -> float | None:
        return self.icer if measure == ICER else self.net_benefit

    def to_dict(self, has_criteria: bool) -> JsonObject:
        traded: JsonObject = {"cost": self.cost, "effect": self.effect, "icer": self.icer, "dominance": self.dominance}
        return {"net_benefit": self.net_benefit, **(traded if has_criteria else {})}


class IncrementalBar(NamedTuple):
    """The `increments` along an input's range, and the values of the input at which the two options `break_even`."""

    axis: Axis
    measure: str
    increments: list[Increment]
    break_even: list[float]

    @property
    def extremes(self) -> tuple[float, float] | None:
        """The least and the most of the measure. Where an option dominates, the ICER runs to 0 or without bound."""
        figures = [figure for each in self.increments if (figure := each.on(self.measure)) is not None]
        if not figures:
            return None
        if self.measure == ICER:
            for one, other in pairwise(self.increments):
                if np.sign(one.cost) != np.sign(other.cost):
                    figures.append(0.0)
                if np.sign(one.effect) != np.sign(other.effect):
                    figures.append(math.inf)
        return min(figures), max(figures)

    @property
    def swing(self) -> float:
        """The distance between the extremes."""
        low, high = self.extremes or (0.0, 0.0)
        return float(without_rounding(np.asarray(high - low), abs(low), LONG_SUM_ROUNDING))

    def to_dict(self, has_criteria: bool) -> JsonObject:
        return {
            **self.axis.to_dict(),
            "swing": finite(self.swing),
            "at_low": self.increments[0].to_dict(has_criteria),
            "at_high": self.increments[-1].to_dict(has_criteria),
            "break_even": self.break_even,
        }


@frozen(eq=False, repr=False)
class IncrementalTornado(Displayed):
    """What `influence.tornado` returns when it compares two options of the first decision.

    Attributes:
        options: The option of interest, and its comparator.
        measure: What ranks the bars: "net-benefit" or "icer".
        increment: The `net_benefit`, `cost`, `effect` and `icer` of the first over the second, with nothing moved.
        bars: A bar for each parameter that was varied, the widest first.
        trade_off: Which criterion is the cost and which the effect, if there are two.
        unvaried: What was not examined.
    """

    problem: Problem
    decision: Node
    options: tuple[str, str]
    measure: str
    increment: Increment
    bars: list[IncrementalBar]
    trade_off: TradeOff | None
    unvaried: Unvaried
    range_error: float  # the largest that continuous nodes cause away from the stated values

    @classmethod
    def of(
        cls,
        problem: Problem,
        options: Sequence[str],
        measure: str | None,
        vary: Vary | None,
        points: int | None,
        runner: Runner,
    ) -> "IncrementalTornado":
        """Vary each parameter that has a range. `vary` adds inputs, or overrides ranges."""
        require_utilities(problem)
        decision = first_decision(problem)
        if decision is None:
            raise InfluenceError(
                "no decision is open, so there are no options to compare", remedies=[LeaveOut("compare")]
            )
        positions = [decision.position(option) for option in options]
        if len(set(positions)) != 2 or len(positions) != 2:
            raise InfluenceError(f"name two options of {decision.name} to compare: the new one, then its comparator")
        pair = decision.states[positions[0]], decision.states[positions[1]]
        measure = measure or NET_BENEFIT
        if measure not in MEASURES:
            raise InfluenceError(unknown("measure", measure, MEASURES))
        trade_off = TradeOff.of(problem) if measure == ICER or len(problem.diagram.model.criteria) == 2 else None
        ranges = tornado_ranges(problem, vary)
        if not ranges:
            raise nothing_to_vary()
        points = POINTS if points is None else points
        require_points(points)

        shared = with_time_shared(problem, 2 * points * len(ranges)).quiet()
        question = partial(_increments, decision.name, pair, trade_off)
        find_bar = partial(_bar, shared, runner.inner(), question, measure, points)
        bars = runner.map("the parameters", find_bar, list(ranges.items()), solving_memory(problem))
        bars.sort(key=lambda bar: -bar.swing)
        increment = Increment(*question(shared)[0][0].tolist())
        error = max(_error(runner, shared, decision.name, pair, request) for request in ranges.items())
        return cls(
            problem, decision, pair, measure, increment, bars, trade_off, Unvaried.of(problem, ranges, []), error
        )

    @property
    def gap(self) -> float:
        """The most by which any value behind it may fall short."""
        return max(self.increment.gap, *(each.gap for bar in self.bars for each in bar.increments))

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence tornado --compare`."""
        has_criteria = self.trade_off is not None
        return {
            "decision": self.decision.name,
            "compare": list(self.options),
            "measure": self.measure,
            "increment": self.increment.to_dict(has_criteria),
            **guarantee(self.problem, self.gap, self.range_error),
            "parameters": [bar.to_dict(has_criteria) for bar in self.bars],
            "not_varied": self.unvaried.to_dict(),
        }

    def __repr__(self) -> str:
        return f"IncrementalTornado({[bar.axis.name for bar in self.bars]})"


def _increments(
    decision: str, options: tuple[str, str], trade_off: TradeOff | None, problem: Problem
) -> tuple[np.ndarray, ...]:
    """Return the fields of an `Increment`, with a row for each point of a batch."""
    figures, gaps = [], []
    for option in options:
        position = problem.diagram.nodes[decision].position(option)
        solution = BatchSolution.of(problem.under(problem.conditions.fixing(decision, position)))
        cost = effect = np.zeros(len(solution.values))
        if trade_off:
            criteria = dict(
                zip(problem.diagram.model.criteria, solution.problem.criteria_of([solution.strategy])[:, 0])
            )
            cost, effect = (
                -trade_off.cost_sign * criteria[trade_off.cost],
                trade_off.effect_sign * criteria[trade_off.effect],
            )
        figures.append(np.stack([solution.values, cost, effect], axis=-1))
        gaps.append(solution.upper_bounds - solution.values)
    new, old = figures
    return (np.column_stack([without_rounding(new - old, np.abs(new), LONG_SUM_ROUNDING), np.maximum(*gaps)]),)


def _error(
    runner: Runner, problem: Problem, decision: str, options: tuple[str, str], request: tuple[str, GivenRange]
) -> float:
    """Return the most by which the difference between two options may be off along a range."""
    if not problem.is_approximated:
        return 0.0
    varied, (axis,) = with_axes(problem, dict([request]))
    fixings = [varied.conditions.fixing(decision, varied.diagram.nodes[decision].position(each)) for each in options]
    return sum(largest_error(runner, varied.under(each), {axis.name: axis.grid(ERROR_POINTS)}) for each in fixings)


def _bar(
    problem: Problem,
    new_runner: Callable[[], Runner],
    question: Callable[[Problem], tuple[np.ndarray, ...]],
    measure: str,
    points: int,
    request: tuple[str, GivenRange],
) -> IncrementalBar:
    """Return the bar of one input, which `request` gives with its range."""
    varied, (axis,) = with_axes(problem, dict([request]))
    grid = axis.grid(points)
    (rows,) = solve_at_points(new_runner(), "the grid", varied, {axis.name: grid}, question)
    increments = [Increment(*row) for row in rows.tolist()]

    def net_benefit(at: float) -> float:
        return float(question(varied.at({axis.name: axis.snapped(np.array([at])).item()}))[0][0, 0])

    heights = [Height(at, each.net_benefit) for at, each in zip(grid.tolist(), increments) if each.net_benefit]
    precision = axis.step / 4 if axis.step else BREAK_EVEN_PRECISION * axis.width
    roots = [
        find_root(net_benefit, one, other, lambda _: precision)
        for one, other in pairwise(heights)
        if one.value * other.value < 0
    ]
    if axis.step:  # the first step at which the other option is better
        roots = axis.at_steps(np.ceil((np.array(roots) - axis.low) / axis.step)).tolist() if roots else []
    return IncrementalBar(axis, measure, increments, roots)
