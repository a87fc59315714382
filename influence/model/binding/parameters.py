"""The values of parameters, and of the shapes that depend on them."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np

from influence.model.budget.limits import MAX_STATES
from influence.model.errors import Faults, InfluenceError, LimitError, unknown
from influence.model.formula import decimal_arithmetic as rounding
from influence.model.formula.evaluation import evaluate_bounded, evaluate_parameter
from influence.model.formula.numerals import read_number, significant
from influence.model.formula.parsing import Cell, Formula, names_in, parse_cell
from influence.model.formula.scope import Numbers, ParameterValues
from influence.model.formula.state_arrays import is_yes_no
from influence.model.graph import CycleError, reachable, topological_order
from influence.model.specification.declarations import Parameter, Range, States
from influence.model.specification.specification import Specification


def parameter_values(
    parameters: Mapping[str, Parameter], settings: Mapping[str, object], faults: Faults
) -> dict[str, Numbers]:
    """Return every parameter's value, after `settings` (cells, or 1-d arrays for a batch). A faulty one is NaN."""
    cells: dict[str, Cell | np.ndarray] = {name: parameter.value for name, parameter in parameters.items()}
    for name, setting in settings.items():
        if name in parameters:
            with faults.gather(node=name):
                cells[name] = _read_setting(setting)
        else:
            faults.add(unknown("parameter", name, parameters))
    values: dict[str, Numbers] = dict.fromkeys(cells, np.float64("nan"))
    uses = _parameters_used(cells)
    try:
        order = topological_order(uses)
    except CycleError as cycle:
        faults.add(f"parameters are defined by each other: {', '.join(cycle.args)}", parameters[cycle.args[0]].line)
        return values
    for name in order:
        cell = cells[name]
        is_unread = isinstance(cell, float) and np.isnan(cell)  # its fault was noted in reading it
        if not is_unread and all(np.isfinite(values[used]).all() for used in uses[name]):
            line = None if name in settings else parameters[name].line
            with faults.gather(line, name):
                values[name] = _finite_value(cell, values)
    return values


def _read_setting(setting: object) -> Cell | np.ndarray:
    is_batch = np.asarray(setting).ndim > 0
    return np.asarray(setting, dtype=float) if is_batch else parse_cell(setting)


def _parameters_used(cells: Mapping[str, Cell | np.ndarray]) -> dict[str, list[str]]:
    """Return, for each parameter, the others that its formula mentions."""
    return {
        name: [used for used in cell.names if used in cells] if isinstance(cell, Formula) else []
        for name, cell in cells.items()
    }


def _finite_value(cell: Cell | np.ndarray, values: ParameterValues) -> Numbers:
    value = cell if isinstance(cell, np.ndarray) else evaluate_parameter(cell, values)
    if not np.isfinite(value).all():
        raise InfluenceError("its value is not a finite number; look for a division by zero or an overflow")
    return value


def batch_size_of(values: ParameterValues) -> int | None:
    """Return the length of the parameters that are arrays, or None if there is none."""
    return next((len(value) for value in values.values() if isinstance(value, np.ndarray) and value.ndim), None)


def shape_parameters(model: Specification, more: Iterable[str] = ()) -> set[str]:
    """Return the parameters that bear on a number of states, periods or tests, or on `more`, and so take no batch."""
    cells = [model.periods.count] if model.periods else []
    for group in model.node_groups:
        cells += [node.max_tests for node in group.decisions.values() if node.max_tests is not None]
        cells += [cell for _, node in group.declared() if isinstance(node.states, Range) for cell in node.states.cells]
    uses = _parameters_used({name: parameter.value for name, parameter in model.parameters.items()})
    return reachable(uses, [name for name in (*names_in(*cells), *more) if name in uses])


def single_number(cell: Cell, values: ParameterValues) -> float:
    """Return the value of a cell that sets a shape, and refuse a batch of them."""
    value = _finite_value(cell, values)
    if np.ndim(value):
        raise InfluenceError(f"{cell} sets the model's shape, so it takes one value at a time")
    return float(value)


def state_names(states: States, values: ParameterValues) -> tuple[str, ...]:
    """Return the name of each state. Refuse too many, and two that are alike."""
    if isinstance(states, Range):
        return _range_names(states, values)
    require_few_states(len(states))
    _require_distinct(states)
    return states


def state_cells(states: States, values: ParameterValues) -> tuple[Cell, ...]:
    """Return what listed states count as in a formula, if some name parameters and the rest are numbers."""
    if isinstance(states, Range) or values.keys().isdisjoint(states) or is_yes_no(states):
        return ()
    cells: list[Cell] = []
    for state in states:
        number = read_number(state)
        if number is None and (state not in values or "`" in state):
            return ()
        cells.append(Formula.parse(f"`{state}`") if number is None else number)
    return tuple(cells) if names_in(*cells) else ()


def _range_names(span: Range, values: ParameterValues) -> tuple[str, ...]:
    start, stop, step = [single_number(cell, values) for cell in span.cells]
    steps = _whole_steps(span, values) if step else -1.0
    if steps < 0:
        raise InfluenceError(f"there is no state from {start:g} to {stop:g} in steps of {step:g}")
    require_few_states(steps + 1)
    if start == 0 and step == 1:
        return counts_up_to(int(steps))
    return _spaced_names(start, stop, step, int(steps) + 1)


@lru_cache(maxsize=4)  # so that nodes with the same range share its names
def _spaced_names(start: float, stop: float, step: float, count: int) -> tuple[str, ...]:
    largest = max(abs(start), abs(stop), abs(step))
    decimals = max(14 - int(np.log10(largest)), 0)  # which leaves the largest 15 digits
    numbers = start + step * np.arange(count)
    numbers = numbers.round(decimals) + 0.0  # adding zero turns -0 into 0
    names = tuple(f"{number:.15g}" for number in numbers.tolist())
    _require_distinct(names)
    return names


def _whole_steps(span: Range, values: ParameterValues) -> float:
    """Return how many steps fit between the start and the stop, as they would in decimals."""
    start, stop, step = [evaluate_bounded(cell, values) for cell in span.cells]
    with np.errstate(all="ignore"):
        return float(rounding.floor_divide(rounding.subtract(stop, start), step).value)


@lru_cache(maxsize=4)  # a count, such as that of a lot, is bound again for every point of a sweep
def counts_up_to(last: int) -> tuple[str, ...]:
    """Return the names of the counts from 0."""
    return tuple(map(str, range(last + 1)))


def _require_distinct(states: tuple[str, ...]) -> None:
    seen: set[str] = set()
    for state in states:
        if state in seen:
            raise InfluenceError(f"the state '{state}' is listed twice; give each state its own name")
        seen.add(state)


def require_few_states(count: float) -> None:
    """Refuse more states than a node may have."""
    if count > MAX_STATES:
        raise LimitError(f"{count:,.15g} states are over the limit of {MAX_STATES:,}; use fewer")


def recurring_range(states: States, values: ParameterValues) -> tuple[float, float] | None:
    """Return the start and step of a range, such as one of thirds, whose states have too many digits for names."""
    if not isinstance(states, Range):
        return None
    start = single_number(states.start, values)
    step = single_number(states.step, values)
    are_short_decimals = all(significant(number, 13) == number for number in (start, step))
    return None if are_short_decimals else (start, step)
