"""One-way sensitivity analysis: how the value and the advice change along one input."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from influence.analysis.batch.answers import finite
from influence.analysis.batch.pacing import with_time_shared
from influence.analysis.batch.points import ERROR_POINTS, in_batches, largest_error
from influence.analysis.batch.runner import Runner
from influence.analysis.sensitivity.axes import Axis, GivenRange, Vary, requested_ranges, require_points, with_axes
from influence.analysis.sensitivity.choice_map import ChoiceMap
from influence.analysis.sensitivity.line import Line
from influence.analysis.sensitivity.moving_cut_offs import CutOffs, moving_cut_offs
from influence.analysis.sensitivity.option_curves import MOST_OPTIONS, option_curves
from influence.analysis.sensitivity.thresholds.search import Switch, ThresholdSearch
from influence.analysis.strategies.advice import first_decision, guarantee, require_utilities
from influence.analysis.strategies.choices import ChoiceNames
from influence.engine import RISK_TOLERANCE, Objective, Problem
from influence.model.budget import costs
from influence.model.display import Displayed
from influence.model.errors import InfluenceError, UnattainableError
from influence.model.formula.numerals import significant
from influence.model.json_types import JsonObject
from influence.model.nodes import Node
from influence.model.remedies import Ask, LeaveOut
from influence.model.specification.declarations import Parameter
from influence.model.tolerance import ROUNDING, SWITCH_PRECISION, without_rounding

# Points along an axis by default.
BATCHED_POINTS = 101
UNBATCHED_LINE_POINTS = 21
UNBATCHED_MAP_POINTS = 15
SOLVES_PER_POINT = 4  # the optimum, the options, and the search for switches
EDGE_PRECISION = 1e-4  # of the range, for the place beyond which no strategy qualifies
MOST_SWITCHES = 40
MOST_SWITCHES_BY_SEARCH = 8  # where an anytime method makes each solve slow
FIGURES_PER_POINT = 5  # in the result, besides the value of each option


def sweep(problem: Problem, vary: Vary, points: int | None = None, runner: Runner | None = None) -> "Sweep | ChoiceMap":
    """Return the sweep along one input, or the map over two."""
    require_utilities(problem)
    ranges = requested_ranges(vary)
    if len(ranges) not in (1, 2):
        remedy = Ask("tornado", "for any number, one at a time")
        raise InfluenceError(f"vary one parameter or two, not {len(ranges)}", remedies=[remedy])
    if RISK_TOLERANCE in ranges and RISK_TOLERANCE not in problem.diagram.model.parameters:
        problem, varied, axes = _with_tolerance_axis(problem, ranges)
    else:
        varied, axes = with_axes(problem, ranges)
    if points is None:
        points = _default_points(varied, axes)
    require_points(points, len(axes))
    runner = runner or Runner(problem.limits)
    if len(axes) == 2:
        return ChoiceMap.of(problem, with_time_shared(varied, points**2), axes, points, runner)
    line = Line(with_time_shared(varied, SOLVES_PER_POINT * points), axes[0], runner)
    try:
        return Sweep.of(problem, line, points)
    except UnattainableError:
        part = _qualifying_part(line, points)
        if part is None:
            raise
        return evolve(Sweep.of(problem, Line(line.problem, part, runner), points), asked=line.axis)


def _qualifying_part(line: Line, points: int) -> Axis | None:
    """Return the longest stretch of a line over which some strategy qualifies, if there is one."""
    axis = line.axis
    grid = axis.grid(points)
    places = np.flatnonzero(line.values(grid) > -np.inf)
    if not len(places):
        return None
    run = max(np.split(places, np.flatnonzero(np.diff(places) > 1) + 1), key=len)

    def edge(inside: float, outside: float) -> float:
        while abs(inside - outside) > (1.5 * axis.step if axis.step else EDGE_PRECISION * axis.width):
            middle = float(axis.snapped(np.array([_round_middle(inside, outside)]))[0])
            if line.values(np.array([middle]))[0] > -np.inf:
                inside = middle
            else:
                outside = middle
        return inside

    ends = [(run[0], max(run[0] - 1, 0)), (run[-1], min(run[-1] + 1, len(grid) - 1))]
    low, high = (edge(float(grid[inside]), float(grid[outside])) for inside, outside in ends)
    return axis._replace(low=low, high=high) if low < high else None


def _round_middle(one: float, other: float) -> float:
    """Return the number with the fewest digits in the middle third between two."""
    middle = (one + other) / 2
    rounded = (significant(middle, digits) for digits in range(1, 18))
    return next(each for each in rounded if abs(each - middle) <= abs(one - other) / 6)


def _with_tolerance_axis(problem: Problem, ranges: Mapping[str, GivenRange]) -> tuple[Problem, Problem, list[Axis]]:
    """Return the problem as it is shown, the one in which the risk tolerance is a parameter too, and the axes.

    With no tolerance given, the axis has an infinite `base`, which is neutral to risk.
    """
    if problem.goal.maximizes:
        raise InfluenceError("a risk tolerance already says what to maximise", remedies=[LeaveOut("maximize")])
    model, given = problem.diagram.model, problem.objective.risk_tolerance
    parameters = {**model.parameters, RISK_TOLERANCE: Parameter(value=1.0, label="Risk tolerance")}
    diagram = evolve(problem.diagram, model=evolve(model, parameters=parameters))
    varied, axes = with_axes(evolve(problem, diagram=diagram).at({}), ranges)
    at = list(ranges).index(RISK_TOLERANCE)
    if axes[at].low <= 0:
        raise InfluenceError(f"a risk tolerance is a positive amount, so its range cannot start at {axes[at].low:g}")
    axes[at] = axes[at]._replace(base=given or math.inf)
    objective = Objective(axes[at].low, is_varied=True)
    varied = evolve(varied, objective=objective).at({RISK_TOLERANCE: axes[at].low})
    return evolve(problem, objective=objective), varied, axes


def _default_points(problem: Problem, axes: list[Axis]) -> int:
    if in_batches(problem, [axis.name for axis in axes]):
        return BATCHED_POINTS
    return UNBATCHED_LINE_POINTS if len(axes) == 1 else UNBATCHED_MAP_POINTS


def _telling_points(grid: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return where to estimate the error: at a few points, and where the optimum bends most, as intervals blur that."""
    sharpest = np.argsort(np.abs(np.diff(values, 2)))[-1:] + 1
    return np.asarray(grid[np.union1d(np.linspace(0, len(grid) - 1, ERROR_POINTS, dtype=int), sharpest)])


@frozen(eq=False, repr=False)
class Sweep(Displayed):
    """The optimum (`values`) and the best first choice (`choices`) along `grid`, and the `switches` of the advice.

    `options` holds the value of taking an option of `decision` and doing the best afterwards. It is minus infinity
    where the option is forbidden or does not exist. Where switches are many, those of the decision `unfinished` and
    of later ones are not all there. If decisions read continuous nodes, `cut_offs` has theirs at a few points.
    """

    problem: Problem
    axis: Axis
    decision: Node | None
    grid: np.ndarray
    values: np.ndarray
    choices: list[str]
    options: Mapping[str, np.ndarray]
    switches: list[Switch]
    unfinished: str | None
    cut_offs: Mapping[float, CutOffs]
    gap: float
    range_error: float  # the largest that continuous nodes cause away from the stated values
    rules: Mapping[str, str]  # the abridged choices in full
    asked: Axis | None = None  # the range that was asked for, if `axis` stops short where no strategy qualifies

    @classmethod
    def of(cls, problem: Problem, line: Line, points: int) -> "Sweep":
        """Solve at so many points of `line`, and locate the switches between them."""
        decision = first_decision(problem)
        figures = FIGURES_PER_POINT
        if decision:
            figures += min(len(decision.states), MOST_OPTIONS)
        line.reserve(points, figures * costs.BYTES_PER_SWEEP_FIGURE, figures * costs.SECONDS_PER_SWEEP_FIGURE)

        grid = line.axis.grid(points)
        probes = line.probes(grid)
        names = ChoiceNames()
        choices = [names.name(probe.first_choice) for probe in probes]
        most = MOST_SWITCHES_BY_SEARCH if problem.method().is_anytime or problem.goal else MOST_SWITCHES
        switches, unfinished = ThresholdSearch(line, line.axis, names).find_all(probes, most)
        options = option_curves(line, decision.name, probes, switches) if decision else {}

        values = np.array([probe.value for probe in probes])
        size = float(np.abs(values).max())
        switch_values = without_rounding(np.array([switch.value for switch in switches]), size, SWITCH_PRECISION)
        return cls(
            problem=problem,
            axis=line.axis,
            decision=decision,
            grid=grid,
            values=without_rounding(values, size),
            choices=choices,
            options={option: without_rounding(curve, size) for option, curve in options.items()},
            switches=[switch._replace(value=value) for switch, value in zip(switches, switch_values.tolist())],
            unfinished=unfinished,
            gap=max(probe.gap for probe in probes),
            range_error=largest_error(line.runner, line.problem, {line.axis.name: _telling_points(grid, values)}),
            rules=names.rules,
            cut_offs=moving_cut_offs(line, points),  # last, as it can be done without
        )

    def ties(self, at: int) -> list[str]:
        """Return the options that are equally best at a position in the grid, if several are."""
        tied = [option for option, curve in self.options.items() if curve[at] >= self.values[at] - self._rounding]
        return tied if len(tied) > 1 else []

    @cached_property
    def _rounding(self) -> float:
        return ROUNDING * float(np.abs(self.values).max())

    @property
    def largest_regret(self) -> float:
        """The most by which any of the `options` falls short of the best, anywhere on the grid."""
        return max((float((self.values - curve).max()) for curve in self.options.values()), default=0.0)

    def gains_over(self, option: str) -> tuple[np.ndarray, list[np.ndarray]]:
        """Return how much more than this option the optimum is worth along the grid, and how much each option is."""
        baseline = self.options[option]
        return self.values - baseline, [curve - baseline for curve in self.options.values()]

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence sweep` for one input."""
        return {
            "parameter": self.axis.to_dict(),
            "decision": self.decision.name if self.decision else None,
            **guarantee(self.problem, self.gap, self.range_error),
            "switches": [switch.to_dict() for switch in self.switches],
            "truncated": self.unfinished is not None,
            "unfinished": self.unfinished,
            **({"asked": self.asked.to_dict()} if self.asked else {}),
            **({"cut_offs": self._cut_offs_json()} if self.cut_offs else {}),
            "rules": dict(self.rules),
            "points": [self._point_json(position) for position in range(len(self.grid))],
        }

    def _cut_offs_json(self) -> list[JsonObject]:
        return [{"at": at, "nodes": cut_offs} for at, cut_offs in self.cut_offs.items()]

    def _point_json(self, position: int) -> JsonObject:
        return {
            "at": float(self.grid[position]),
            "value": float(self.values[position]),
            "choose": self.choices[position],
            "ties": self.ties(position),
            "options": {option: finite(curve[position]) for option, curve in self.options.items()},
        }

    def __repr__(self) -> str:
        return f"Sweep({self.axis.name!r}, switches={[switch.at for switch in self.switches]})"
