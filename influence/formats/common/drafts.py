"""Nodes as other tools' files give them, with flat tables: what readers produce and writers consume."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import SupportsIndex
from urllib.parse import parse_qsl

import numpy as np
from attrs import define, evolve

from influence.model.budget import costs
from influence.model.budget.limits import MAX_AXES, MAX_NODES, Limits
from influence.model.errors import Fault, InfluenceError, LimitError, unknown
from influence.model.nodes import CHANCE, UTILITY
from influence.model.specification.definitions import Definition

EXACT = "influence_exact"  # the property in which our writers keep what a format cannot spell
CONTINUOUS = "it is continuous, and only discrete nodes are read from this format; give it intervals, or write YAML"


@define
class Draft:
    """A node as a file gives it. It has `numbers`, or a `definition`, or neither if it is unfinished.

    `numbers` run through its own states fastest, then its last parent. Minus infinity is a forbidden utility,
    and a row of zeros claims that the row cannot occur. `levels` are the values of its states, or their bounds.
    """

    name: str
    kind: str = CHANCE
    states: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    numbers: np.ndarray | None = None
    definition: Definition | None = None
    levels: np.ndarray | None = None
    is_formula: bool = False  # its definition is a named formula
    tests: tuple[str, ...] = ()  # those that a decision may do in any order
    is_implied: bool = False  # it is the flag of such a test, which the model adds by itself
    exact: str = ""
    label: str = ""
    description: str = ""
    criterion: str | None = None
    line: int | None = None

    def error(self, message: str) -> InfluenceError:
        """Return an error that is placed at this node."""
        return InfluenceError(Fault(message, line=self.line, node=self.name))

    def restored(self) -> "Draft":
        """Return the node with the names and texts that `exact` records, where the other tool left them as written."""
        exact = dict(parse_qsl(self.exact, keep_blank_values=True))
        name = exact.get(f"name.{self.name}") or self.name
        label = exact.get(f"label.{self.label}", self.label)
        return evolve(
            self,
            name=name,
            states=tuple(exact.get(f"state.{state}") or state for state in self.states),
            label="" if label in (name, self.name) else label,
            description=exact.get(f"description.{self.description}", self.description),
        )


class Drafts(dict[str, Draft]):
    """A file's nodes by name. Together, their states and tables must fit the `limits`."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._memory = 0
        self._table_cells: Counter[str] = Counter()

    def add(self, draft: Draft) -> Draft:
        """Add a node and return it. Refuse a name that is empty or taken."""
        names = (draft.name, *draft.states)
        if not all(names) or "\0" in "".join(names):
            raise draft.error("the name of a node or a state is empty or holds a null character; correct it")
        if draft.name in self:
            raise draft.error("another node has this name too; rename one of them")
        if len(self) >= MAX_NODES:
            raise LimitError(f"the file has more nodes than the limit of {MAX_NODES:,}")
        self._memory += costs.BYTES_PER_NODE + costs.BYTES_PER_STATE * len(draft.states)
        self.limits.require(f"loading its nodes as far as {draft.name}", memory=self._memory)
        self[draft.name] = draft
        return draft

    def __missing__(self, name: str) -> Draft:
        raise InfluenceError(unknown("node", name, self))

    def shape(self, draft: Draft) -> tuple[int, ...]:
        """Return the shape of a node's table. Refuse a table that cannot exist or is too large."""
        if len(draft.parents) > MAX_AXES:
            raise LimitError(f"{draft.name} has {len(draft.parents)} parents, past the limit of {MAX_AXES}")
        axes = [self[name] for name in draft.parents]
        if draft.kind != UTILITY:
            axes.append(draft)
        for axis in axes:
            if axis.kind == UTILITY:
                raise draft.error(f"its table depends on the utility {axis.name}, which has no states; remove the arc")
            if not axis.states:
                raise draft.error(f"its table needs the states of {axis.name}, which has none; list them")
        shape = tuple(len(axis.states) for axis in axes)
        self.reserve(draft, math.prod(shape))
        return shape

    def reserve(self, draft: Draft, cells: int) -> None:
        """Allow for a node's table of so many cells, or refuse one that does not fit beside the others."""
        self._memory += costs.BYTES_PER_READ_CELL * (cells - self._table_cells[draft.name])
        self._table_cells[draft.name] = cells
        self.limits.require(f"loading its tables as far as that of {draft.name}", memory=self._memory)

    def table(self, draft: Draft) -> np.ndarray:
        """Return a node's numbers, with an axis for each parent and one for its own states."""
        assert draft.numbers is not None
        shape = self.shape(draft)
        if draft.numbers.size != math.prod(shape):
            raise draft.error(
                f"its table has {draft.numbers.size:,} numbers, but its states and parents call for "
                f"{math.prod(shape):,}; correct the table or the parents"
            )
        return draft.numbers.reshape(shape)

    def row(self, draft: Draft, place: Iterable[SupportsIndex]) -> str:
        """Return the start of a message about the row of a node's table that holds the cell at `place`."""
        parts = [f"{name} = {self[name].states[at]}" for name, at in zip(draft.parents, place)]
        return f"where {', '.join(parts)}, " if parts else ""

    def require_defined(self, draft: Draft, table: np.ndarray) -> None:
        """Refuse a table that an expression has left with a gap."""
        defined = np.isfinite(table)
        if not defined.all():
            row = self.row(draft, np.unravel_index(defined.argmin(), table.shape))
            result = "no finite number" if draft.kind == UTILITY else "no distribution over its states"
            raise InfluenceError(f"{row}its expression gives {result}; correct it")

    def restored(self) -> "Drafts":
        """Return the nodes under their exact names."""
        exact = {name: draft.restored() for name, draft in self.items()}
        drafts = Drafts(self.limits)
        for draft in exact.values():
            draft.parents = tuple(exact[name].name if name in exact else name for name in draft.parents)
            drafts.add(draft)
        return drafts
