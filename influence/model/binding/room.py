"""Refusing a model whose nodes and states would not fit in memory, before any of them is spelt out."""

from collections.abc import Mapping

import numpy as np

from influence.model.binding.parameters import parameter_values
from influence.model.budget import costs
from influence.model.budget.limits import MAX_NODES, MAX_STATES, Limits
from influence.model.errors import Faults, InfluenceError, located
from influence.model.formula.evaluation import evaluate_number
from influence.model.formula.parsing import Cell
from influence.model.formula.scope import ParameterValues
from influence.model.specification.declarations import Range
from influence.model.specification.specification import Specification
from influence.model.tables.node_values import is_continuous_definition


def require_room_to_bind(model: Specification, settings: Mapping[str, object], limits: Limits) -> None:
    """Refuse a model that is too large at these settings. A count that is faulty is left for binding to report."""
    values = parameter_values(model.parameters, settings, Faults())
    nodes = len(model.declared())
    if model.periods:
        nodes += len(model.periods.declared()) * _count(_value(model.periods.count, values), MAX_NODES)
    states = _range_states(model, values)
    chance = [node for group in model.node_groups for node in group.chance.values()]
    is_continuous = any(not node.states and is_continuous_definition(node.definition) for node in chance)
    per_node = costs.BYTES_PER_PILOT_NODE if is_continuous else costs.BYTES_PER_NODE
    what = f"loading its {nodes:,} nodes" + (f" and {states:,} states" if states > nodes else "")
    with located(model.source):
        limits.require(what, memory=per_node * _count(nodes, MAX_NODES) + costs.BYTES_PER_STATE * states)


def _range_states(model: Specification, values: ParameterValues) -> int:
    """Return the number of states in the model's ranges. Equal ranges share their names, and so count once."""
    declared = [node for group in model.node_groups for _, node in group.declared()]
    spans = {node.states for node in declared if isinstance(node.states, Range)}
    ranges = {tuple(_value(cell, values) for cell in span.cells) for span in spans}
    return sum(_count((stop - start) / step + 1, MAX_STATES) for start, stop, step in ranges if step)


def _value(cell: Cell, values: ParameterValues) -> float:
    """Return the largest value of a cell, or NaN if it is faulty."""
    try:
        return float(np.max(evaluate_number(cell, values)))
    except InfluenceError:
        return np.nan


def _count(number: float, most: int) -> int:
    """Return a count, or 0 for one that is out of range."""
    return int(number) if 0 <= number <= most else 0
