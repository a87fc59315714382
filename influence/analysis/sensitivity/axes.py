"""What a sweep varies: a parameter, or one cell of a table, over a range."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from influence.analysis.batch.answers import finite
from influence.analysis.batch.points import keeps_shape, require_same_shape
from influence.analysis.sensitivity.table_cells import with_cell_as_parameter
from influence.engine import Problem
from influence.model.errors import InfluenceError, LimitError, located, unknown
from influence.model.formula.evaluation import evaluate_number
from influence.model.formula.numerals import significant
from influence.model.formula.parsing import Formula, parse_cell
from influence.model.graph import reachable
from influence.model.json_types import JsonObject
from influence.model.remedies import Use
from influence.model.specification.declarations import Parameter
from influence.model.tolerance import STEP_COUNT_ROUNDING

MOST_POINTS = 1_000_000
MOST_STEPS = 1e12

GivenRange = str | Sequence[float] | None  # "0:1", (0, 1), (0, 10, 2), or None for the model's own
Vary = str | Sequence[str] | Mapping[str, GivenRange]  # texts such as "p=0:1", or names with their ranges


class Axis(NamedTuple):
    """An input with its range.

    `base` is the model's own value. With a `step`, only `low` and whole steps from it are tried.
    """

    name: str
    label: str
    low: float
    high: float
    base: float
    step: float | None = None

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def step_count(self) -> int:
        """How many whole steps fit in the range."""
        return math.floor(self.width / self.step + STEP_COUNT_ROUNDING) if self.step else 0

    def covers(self, at: float) -> bool:
        """Return whether a value lies in the range, its ends included."""
        return self.low <= at <= self.high

    def grid(self, points: int) -> np.ndarray:
        """Return evenly spaced values from end to end: `points` of them, or every step if those are fewer."""
        if self.step:
            steps = np.linspace(0, self.step_count, min(points, self.step_count + 1))
            return self.at_steps(np.unique(steps.round()))
        grid = _tidy(np.linspace(self.low, self.high, points)).clip(self.low, self.high)
        grid[[0, -1]] = self.low, self.high  # which may have more digits than a tidy number
        return grid

    def at_steps(self, steps: np.ndarray | int) -> np.ndarray:
        """Return the values that lie so many steps above the low end."""
        counts = np.atleast_1d(steps)
        return np.where(counts == 0, self.low, _tidy(self.low + counts * (self.step or 0)))

    def snapped(self, places: np.ndarray) -> np.ndarray:
        """Return the value nearest to each place among those that may be tried."""
        if not self.step:
            return places
        return self.at_steps(np.round((places - self.low) / self.step))

    def to_dict(self) -> JsonObject:
        return self._asdict() | {"base": finite(self.base)}


def _tidy(numbers: np.ndarray) -> np.ndarray:
    """Return the numbers as they would be typed: 0.3 for 0.30000000000000004."""
    return np.array([significant(number, 15) for number in numbers.tolist()])


def require_points(points: int, dimensions: int = 1) -> None:
    """Refuse a number of points along each axis that makes no grid, or too large a one."""
    if not isinstance(points, int | np.integer) or points < 2:
        raise InfluenceError(f"points must be a whole number from 2, not {points}")
    if points**dimensions > MOST_POINTS:
        raise LimitError(f"a grid of {points**dimensions:,} points is over the limit of {MOST_POINTS:,}; ask for fewer")


def requested_ranges(vary: Vary | None) -> dict[str, GivenRange]:
    """Return the name of each input to vary, with its range as it was given."""
    if isinstance(vary, Mapping):
        return dict(vary)
    texts = [vary] if isinstance(vary, str) else vary or []
    ranges: dict[str, GivenRange] = {}
    for text in texts:
        match = re.fullmatch(r"\s*(?P<name>[^\[=]+(?:\[.*\])?)\s*(?:=(?P<range>.*))?", text, re.DOTALL)
        if not match:
            raise InfluenceError(f"write what to vary as NAME=LOW:HIGH, not '{text}'")
        name = match["name"].strip()
        if name in ranges:
            raise InfluenceError(f"{name} is varied twice; keep one range")
        ranges[name] = match["range"]
    return ranges


def ranged_parameters(problem: Problem) -> list[str]:
    """Return the parameters that have a range."""
    return [name for name, parameter in problem.diagram.model.parameters.items() if parameter.range]


def tornado_ranges(problem: Problem, vary: Vary | None, keeps_strategy: bool = False) -> dict[str, GivenRange]:
    """Return the parameters that have a range, with what `vary` adds or overrides.

    A tornado that `keeps_strategy` passes over those that change the model's shape, and refuses one that is asked for.
    """
    own, asked = ranged_parameters(problem), requested_ranges(vary)
    if keeps_strategy:
        require_same_shape(problem, asked)
        own = [name for name in own if keeps_shape(problem, [name])]
    return dict.fromkeys(own) | asked


def nothing_to_vary() -> InfluenceError:
    """Return the error of a tornado that would have no bar."""
    remedies = ("add 'range: [low, high]' to some", Use("vary", "LOW:HIGH", name="NAME"))
    return InfluenceError("no parameter has a range", remedies=remedies)


def with_axes(problem: Problem, ranges: Mapping[str, GivenRange]) -> tuple[Problem, list[Axis]]:
    """Return the problem in which each of these inputs is a parameter, and their axes. All are to vary together."""
    parameters = problem.diagram.model.parameters
    named = [name for name in ranges if name in parameters]
    cells = [name for name in ranges if name not in parameters]
    for name in cells:
        if not name.endswith("]"):
            hint = "a table's cell is written like node[parent=state, state]"
            raise InfluenceError(f"{unknown('parameter', name, parameters)}; {hint}")
        if not keeps_shape(problem, named):
            raise InfluenceError(f"{name} cannot vary along with a parameter that changes the model's shape")
        problem = with_cell_as_parameter(problem, name, _with_dependents(problem, ranges))
    return problem, [_axis(problem, name, given) for name, given in ranges.items()]


def _with_dependents(problem: Problem, names: Iterable[str]) -> set[str]:
    """Return the parameters among `names`, and those that are worked out from them."""
    parameters = problem.diagram.model.parameters
    formulas = {name: each.value for name, each in parameters.items() if isinstance(each.value, Formula)}
    users = {name: [user for user, formula in formulas.items() if name in formula.names] for name in parameters}
    return reachable(users, set(names) & set(parameters))


def _axis(problem: Problem, name: str, given: GivenRange) -> Axis:
    """Return a parameter's axis, or refuse its range."""
    parameter, values = problem.diagram.model.parameters[name], problem.diagram.values
    with located(node=name):
        cells = _range_cells(name, parameter, given)
        numbers = [float(evaluate_number(parse_cell(cell), values)) for cell in cells]
        low, high = numbers[:2]
        step = numbers[2] if len(numbers) == 3 else None
        is_own_single_value = low == high and given is None
        if not (math.isfinite(high - low) and (low < high or is_own_single_value)):
            raise InfluenceError(f"its range must run from a lower number to a higher, not from {low:g} to {high:g}")
        if step is not None and not (high - low) / MOST_STEPS < step <= high - low:
            raise InfluenceError(f"its step must be positive and fit in the range, not {step:g}")
    axis = Axis(name, parameter.label or name, low, high, float(values[name]), step)
    if step:
        # The range ends at its last step, so that no figure is told of a value which was not tried.
        return axis._replace(high=axis.at_steps(axis.step_count).item())
    return axis._replace(step=1.0) if _is_count(problem, axis) else axis


def _range_cells(name: str, parameter: Parameter, given: GivenRange) -> Sequence[object]:
    """Return the low end, the high end and perhaps the step, each as it was written."""
    if given is None:
        if parameter.range is None:
            raise InfluenceError(f"it has no range of its own; write {name}=LOW:HIGH")
        return parameter.range
    cells = given.split(":") if isinstance(given, str) else list(np.ravel(given))
    if len(cells) not in (2, 3):
        raise InfluenceError("write its range as LOW:HIGH, or LOW:HIGH:STEP")
    return cells


def _is_count(problem: Problem, axis: Axis) -> bool:
    """Return whether the input is whole at both ends, and sets a shape or makes no sense between whole numbers."""
    if not all(number.is_integer() for number in (axis.low, axis.high, axis.base)):
        return False
    if not keeps_shape(problem, [axis.name]):
        return True
    return not _is_valid(problem, axis.name, axis.low + 0.5) and _is_valid(problem, axis.name, axis.low + 1)


def _is_valid(problem: Problem, name: str, value: float) -> bool:
    try:
        problem.at({name: value})
    except InfluenceError:
        return False
    return True
