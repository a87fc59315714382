"""The forms in which a node's numbers can be given. Each knows the names that it mentions."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping

import numpy as np
from attrs import cmp_using, field, frozen

from influence.model.errors import InfluenceError, unknown
from influence.model.formula.parsing import Cell, Formula, names_in, parse_cell
from influence.model.formula.scope import Scope
from influence.model.specification.immutable import FrozenDict, frozen_array, frozen_dict, pickled_by_fields


@frozen
class Definition:
    """Structure with no numbers yet, and the base of every other form."""

    parents: tuple[str, ...] = ()
    line: int | None = field(default=None, eq=False, kw_only=True)

    def mentions(self, states: Collection[str]) -> tuple[str, ...]:
        """Return the nodes and parameters that it names, in order. `states` are those of the node it defines."""
        return self.parents

    @property
    def is_complete(self) -> bool:
        """Whether it gives numbers for every row."""
        return type(self) is not Definition

    @property
    def is_literal(self) -> bool:
        """Whether it is a table of plain numbers."""
        return False


@frozen(kw_only=True)
class FullTable(Definition):
    """A table written out, with one axis per parent and then the node's states. It holds floats, or cells."""

    cells: np.ndarray = field(eq=cmp_using(eq=np.array_equal), hash=False, converter=frozen_array)
    row_lines: tuple[int, ...] = field(default=(), eq=False, repr=False)  # in the file, where those are known

    def __reduce__(self) -> tuple[object, ...]:
        return pickled_by_fields(self)

    @property
    def is_literal(self) -> bool:
        return self.cells.dtype != object

    def mentions(self, states: Collection[str]) -> tuple[str, ...]:
        return self.parents if self.is_literal else self.parents + names_in(*self.cells.ravel())


@frozen(kw_only=True)
class Counts(FullTable):
    """A table of numbers of cases. Each row is divided by its sum, or drawn from the Dirichlet with those counts."""

    @classmethod
    def of(cls, table: FullTable) -> "Counts":
        """Take a table's cells for counts, or refuse them."""
        if not table.is_literal:
            raise InfluenceError("counts are plain numbers; for formulas, write a 'table' of probabilities")
        if table.cells.min() < 0:
            raise InfluenceError(f"a count is {table.cells.min():g}; it cannot be negative")
        return cls(parents=table.parents, cells=table.cells, line=table.line, row_lines=table.row_lines)


@frozen(kw_only=True)
class Probabilities(Definition):
    """A cell for each state. `rest` names the state that takes what is left."""

    cells: Mapping[str, Cell] = field(converter=frozen_dict)
    rest: str | None = None

    def mentions(self, states: Collection[str]) -> tuple[str, ...]:
        return names_in(*self.cells.values())


@frozen(kw_only=True)
class Distribution(Definition):
    """A named distribution. With `overflow`, mass outside the states goes to the last one."""

    formula: Formula
    overflow: bool = False

    def mentions(self, states: Collection[str]) -> tuple[str, ...]:
        return self.formula.names


@frozen(kw_only=True)
class Value(Definition):
    """A utility, or the state taken for certain. It stays text, since a state's name need not parse."""

    text: str

    def mentions(self, states: Collection[str]) -> tuple[str, ...]:
        if self.text in states:
            return ()
        try:
            return names_in(parse_cell(self.text))
        except InfluenceError:
            looks_like_a_state = re.fullmatch(r"[\w ]{1,200}", self.text) and " if " not in self.text
            if states and looks_like_a_state:
                raise InfluenceError(unknown("state", self.text, states)) from None
            raise


@frozen(kw_only=True)
class Split(Definition):
    """A tree that branches on the states of one parent."""

    on: str
    cases: Mapping[str, Definition] = field(converter=frozen_dict)
    otherwise: Definition | None = None

    @property
    def branches(self) -> list[Definition]:
        """The definition of each case, and then that of any other."""
        cases = list(self.cases.values())
        return [*cases, self.otherwise] if self.otherwise else cases

    def mentions(self, states: Collection[str]) -> tuple[str, ...]:
        return (self.on, *(name for branch in self.branches for name in branch.mentions(states)))

    @property
    def is_complete(self) -> bool:
        return all(branch.is_complete for branch in self.branches)


def _frozen_causes(causes: Mapping[str, Mapping[str, Cell]]) -> Mapping[str, Mapping[str, Cell]]:
    return FrozenDict({name: FrozenDict(chances) for name, chances in causes.items()})


@frozen(kw_only=True)
class NoisyOr(Definition):
    """`causes` maps a parent, then its state, to the chance that this alone brings about `effect`."""

    effect: str
    leak: Cell = 0.0
    causes: Mapping[str, Mapping[str, Cell]] = field(converter=_frozen_causes)

    def mentions(self, states: Collection[str]) -> tuple[str, ...]:
        chances = [cell for cause in self.causes.values() for cell in cause.values()]
        return (*self.causes, *names_in(self.leak, *chances))


@frozen(kw_only=True)
class Computed(Definition):
    """Rows of an inspection that no other form can express. `compute` takes the values of `names`; `text` is shown."""

    text: str
    names: tuple[str, ...]
    compute: Callable[[Scope], np.ndarray] = field(eq=False, repr=False)

    def mentions(self, states: Collection[str]) -> tuple[str, ...]:
        return self.names


def cells_with_lines(definition: Definition, states: Collection[str]) -> Iterator[tuple[Cell, int | None]]:
    """Yield the cells that may be formulas, each with its line. `states` are those of the node that it defines."""
    cells: list[Cell] = []
    match definition:
        case Split():
            for branch in definition.branches:
                yield from cells_with_lines(branch, states)
        case FullTable() if not definition.is_literal:
            cells = definition.cells.ravel().tolist()
        case Probabilities():
            cells = list(definition.cells.values())
        case Distribution():
            cells = [definition.formula]
        case Value() if definition.text not in states:
            cells = [parse_cell(definition.text)]
        case NoisyOr():
            cells = [definition.leak, *(cell for cause in definition.causes.values() for cell in cause.values())]
    yield from ((cell, definition.line) for cell in cells)


def formulas_in(definition: Definition, states: Collection[str]) -> list[Formula]:
    """Return the distinct formulas in the definition of a node that has these `states`."""
    cells = (cell for cell, _ in cells_with_lines(definition, states))
    return list(dict.fromkeys(cell for cell in cells if isinstance(cell, Formula)))
