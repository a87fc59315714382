"""Working out the rows of a node's table from its definition, on whole arrays."""

import math
from collections.abc import Mapping
from itertools import product

import numpy as np

from influence.model import tolerance
from influence.model.binding.bound_model import BoundModel
from influence.model.distributions.calls import mass
from influence.model.errors import Faults, InfluenceError, listed, located, unknown
from influence.model.formula.blockwise import broadcast_shape
from influence.model.formula.evaluation import NOT_FINITE, evaluate, evaluate_number, evaluate_rest, evaluate_utility
from influence.model.formula.parsing import Cell, Formula, parse_cell
from influence.model.formula.scope import Scope
from influence.model.formula.state_arrays import TRUTHS, UNDEFINED, Text, as_text, counterparts, is_yes_no
from influence.model.nodes import UTILITY, Node
from influence.model.specification.definitions import (
    Computed,
    Counts,
    Definition,
    Distribution,
    FullTable,
    NoisyOr,
    Probabilities,
    Split,
    Value,
)
from influence.model.tables.layout import RowLayout
from influence.model.tables.validation import checked_rows
from influence.model.tolerance import STEP_ROUNDING


class Rows(RowLayout):
    """Builds the rows of a node's table that one branch of its definition covers, with a method for each form."""

    def build(self, definition: Definition) -> np.ndarray:
        """Return the checked rows, as an array that broadcasts to `(*shape, width)`."""
        with located(line=definition.line):
            match definition:
                case Split():
                    return self._split(definition)
                case Counts():
                    return checked_rows(self, self._shares(self._full_table(definition)))
                case FullTable():
                    return checked_rows(self, self._full_table(definition))
                case Value() if self.node.kind == UTILITY:
                    utilities = evaluate_utility(parse_cell(definition.text), self.scope())
                    return checked_rows(self, utilities[..., None])
                case Value():
                    return self.with_all_axes(self._deterministic(definition.text))
                case Probabilities():
                    omits_states = definition.rest is None and len(definition.cells) < self.width
                    return checked_rows(self, self._probabilities(definition), omits_states)
                case Distribution():
                    return checked_rows(self, self._distribution(definition))
                case NoisyOr():
                    return self.with_all_axes(self._noisy_or(definition))
                case Computed():
                    return checked_rows(self, definition.compute(self.scope()))
            raise InfluenceError("it has no numbers yet; give it a table, probabilities, a distribution or a value")

    def _split(self, split: Split) -> np.ndarray:
        index = self.parent_index(split.on)
        parent = self.parents[index]
        kept = self.kept_states[index]
        branches = _branch_places(split, parent, kept)
        earlier_axes: list[slice | np.ndarray] = [slice(None)] * (self.first_parent_axis + index)
        table = np.empty((*self.shape, self.width))
        formulas = self.formulas_without(parent.name)
        faults = Faults()
        for places, branch in branches:
            if len(places):
                with faults.gather():
                    rows = type(self)(self.diagram, self.node, {**self.chosen, parent.name: kept[places]})
                    rows.inherited = formulas
                    table[(*earlier_axes, places)] = rows.build(branch)
        faults.raise_any()
        return table

    def _full_table(self, table: FullTable) -> np.ndarray:
        """Return the chosen rows of a table, with its parents in the node's order."""
        indices = [self.parent_index(name) for name in table.parents]
        if len(set(indices)) < len(indices):
            raise InfluenceError("a parent is listed twice; list each once")
        sizes = [len(self.parents[index].states) for index in indices]
        _require_shape(table, sizes if self.node.kind == UTILITY else [*sizes, self.width])
        if len(table.row_lines) == math.prod(sizes):
            self.lines = self._arranged(np.reshape(table.row_lines, (*sizes, 1)), indices)
        cells = self._arranged(table.cells.reshape(*sizes, self.width), indices)
        return cells if table.is_literal else self._evaluated(cells)

    def _arranged(self, cells: np.ndarray, indices: list[int]) -> np.ndarray:
        """Return the chosen rows of an array whose axes are the parents at `indices`, with the node's own axes."""
        for axis, index in enumerate(indices):
            if self.parents[index].name in self.chosen:
                cells = cells.take(self.kept_states[index], axis)
        axis_order = sorted(range(len(indices)), key=indices.__getitem__)
        shape = [size if axis - self.first_parent_axis in indices else 1 for axis, size in enumerate(self.shape)]
        return cells.transpose(*axis_order, -1).reshape(*shape, cells.shape[-1])

    def _shares(self, counts: np.ndarray) -> np.ndarray:
        totals = counts.sum(-1, keepdims=True)
        if not totals.all():
            raise self.fault_at(totals == 0, "every count is 0; give the row some cases, or add 1 to each count")
        return counts / totals

    def _evaluated(self, cells: np.ndarray) -> np.ndarray:
        """Evaluate each distinct formula once, then copy its value to the places where it stands."""
        flat = cells.ravel().tolist()  # numpy's own iterators stop at 32 axes
        result = np.empty((*self.shape, self.width))
        result[...] = np.reshape([0.0 if isinstance(cell, Formula) else cell for cell in flat], cells.shape)
        places_of: dict[Formula, list[tuple[int, ...]]] = {}
        for place, cell in zip(product(*map(range, cells.shape)), flat):
            if isinstance(cell, Formula):
                places_of.setdefault(cell, []).append(place)
        scope = self.scope()
        value_of = evaluate_utility if self.node.kind == UTILITY else evaluate_number
        for formula, places in places_of.items():
            value = np.broadcast_to(value_of(formula, scope)[..., None], result.shape)
            for place in places:
                index = tuple(position if size > 1 else slice(None) for position, size in zip(place, cells.shape))
                result[index] = value[index]
        return result

    def _deterministic(self, text: str) -> np.ndarray:
        """Return rows that are certain of the state that `text` names or works out."""
        return (self._named_states(text)[..., None] == np.arange(self.width)).astype(float)

    def _named_states(self, text: str) -> np.ndarray:
        """Return the position of that state in each row."""
        is_state = text in self.node.states
        value = Text(0, (text,)) if is_state else as_text(evaluate(parse_cell(text), self.scope()))
        positions = _state_positions(self.node, value.states)[value.codes]
        wrong = positions < 0
        if wrong.any():
            name = value.states[np.asarray(value.codes)[wrong][0]]
            cause = NOT_FINITE if name == UNDEFINED else unknown("state", name, self.node.states)
            raise self.fault_at(wrong[..., None], cause)
        return np.asarray(positions)

    def _probabilities(self, definition: Probabilities) -> np.ndarray:
        scope = self.scope()
        rest = [] if definition.rest is None else [definition.rest]
        positions = self.node.positions([*definition.cells, *rest], "probabilities")
        columns = [evaluate_number(cell, scope) for cell in definition.cells.values()]
        if rest:
            columns.append(evaluate_rest(definition.cells.values(), columns, scope))
        shape = broadcast_shape(column.shape for column in columns)
        table = np.zeros((*shape, self.width))
        for position, column in zip(positions, columns):
            table[..., position] = column
        return table

    def _distribution(self, definition: Distribution) -> np.ndarray:
        formula = definition.formula
        states = self.node.numbers
        if states is None:
            if formula.text.replace(" ", "") != "uniform()":
                raise InfluenceError(f"{formula} needs states that are numbers, such as {{from: 0, to: 10}}")
            states = np.arange(self.width)
        table = self.with_all_axes(mass(formula, self.scope(), states))
        undefined = np.isnan(table)
        if undefined.any():
            raise self.fault_at(
                undefined,
                f"{formula} is undefined; counts must be whole and fit in their population, "
                "probabilities lie from 0 to 1, and other arguments be positive",
            )
        outside = 1 - table.sum(-1, keepdims=True)
        spills = outside > tolerance.TYPED_SUM_ROUNDING
        if definition.overflow:
            table[..., -1:] += np.where(outside > STEP_ROUNDING, outside, 0)
        elif spills.any():
            raise self.fault_at(
                spills,
                f"{outside[spills][0]:.3g} of the probability of {formula} falls outside the states; "
                "add states, or write 'overflow: last'",
            )
        return table

    def _noisy_or(self, definition: NoisyOr) -> np.ndarray:
        if self.width != 2:
            raise InfluenceError(f"a noisy-OR needs two states, not {self.width}")
        scope = self.scope()
        # Both are carried along, since 1 minus the other would lose the digits of a small chance.
        present = self._chance(definition.leak, scope)
        absent = 1 - present
        for name, chances in definition.causes.items():
            index = self.parent_index(name)
            positions = self.parents[index].positions(chances, "causes")
            for position, cell in zip(positions, chances.values()):
                chance = np.where(self.parent_states(index) == position, self._chance(cell, scope), 0.0)
                present = present + absent * chance
                absent = absent * (1 - chance)
        is_effect_first = self.node.position(definition.effect) == 0
        return np.stack([present, absent] if is_effect_first else [absent, present], -1)

    def _chance(self, cell: Cell, scope: Scope) -> np.ndarray:
        """Return the value of a cell, which must be a probability."""
        chance = evaluate_number(cell, scope)
        wrong = ~((chance >= 0) & (chance <= 1))
        if wrong.any():
            raise self.fault_at(wrong[..., None], f"{chance[wrong][0]:g} is not a chance from 0 to 1")
        return chance


class FunctionRows(Rows):
    """Builds, for a definition that `is_function`, rows that hold nothing but the position of the certain state."""

    def __init__(self, diagram: BoundModel, node: Node, chosen: Mapping[str, np.ndarray]) -> None:
        super().__init__(diagram, node, chosen)
        self.width = 1

    def _deterministic(self, text: str) -> np.ndarray:
        return self._named_states(text)[..., None]


def is_function(definition: Definition) -> bool:
    """Return whether a chance node so defined is certain of its state, given its parents."""
    if isinstance(definition, Split):
        return all(map(is_function, definition.branches))
    return isinstance(definition, Value)


def _branch_places(split: Split, parent: Node, kept: np.ndarray) -> list[tuple[np.ndarray, Definition]]:
    """Return each branch with the places that it covers among the `kept` states of the parent."""
    named = parent.positions(split.cases, "cases")
    branches = [(np.flatnonzero(kept == state), case) for state, case in zip(named, split.cases.values())]
    is_named = np.zeros(len(parent.states), bool)
    is_named[named] = True
    others = np.flatnonzero(~is_named[kept])
    if split.otherwise:
        branches.append((others, split.otherwise))
    elif len(others):
        missing = listed(parent.states[state] for state in kept[others])
        raise InfluenceError(f"no case covers {split.on} = {missing}; add it, or add 'otherwise'")
    return branches


def _require_shape(table: FullTable, wanted: list[int]) -> None:
    if list(table.cells.shape) == wanted:
        return
    axes = [*table.parents, "its own states"]
    needs = " by ".join(f"{size} ({axis})" for size, axis in zip(wanted, axes)) or "a single number"
    has = " by ".join(map(str, table.cells.shape)) or "a single number"
    remedy = "check it against 'parents'"
    are_whole_numbers = table.is_literal and not (table.cells % 1).any()
    if are_whole_numbers and table.cells.size > math.prod(wanted):
        remedy += ", and write decimals with a point (0,5 is two numbers)"
    raise InfluenceError(f"the table is {has}, but must be {needs}; {remedy}")


def _state_positions(node: Node, names: tuple[str, ...]) -> np.ndarray:
    """Return the position of each name among the node's states, however it is spelt, or -1."""
    found = [_find_state(node, name) for name in names]
    positions = np.array([-1 if position is None else position for position in found])
    if node.numbers is None and None in found:
        return np.where(positions < 0, counterparts(names, node.states), positions)
    return positions


def _find_state(node: Node, name: str) -> int | None:
    """Return the position of a state, where 1 and 0 stand for yes and no, and the other way round."""
    position = node.find(name)
    if position is not None:
        return position
    if name in ("0", "1"):
        return node.find(name == "1")
    if is_yes_no((name,)) and node.numbers is not None:
        return node.find(TRUTHS[name.casefold()])
    return None
