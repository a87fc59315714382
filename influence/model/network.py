"""A diagram as the engine sees it: sizes, numbered arcs, and tables that need not exist yet."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from attrs import frozen

from influence.model.graph import topological_order
from influence.model.nodes import CHANCE, DECISION, UTILITY
from influence.model.workups.workup import AvailableTest, Workup

# A batch is a variable that every decision knows and that is never eliminated. Evidence is a variable with
# one state whose table is a likelihood.
BATCH, EVIDENCE = "batch", "evidence"
BATCH_NAME = "\0batch"  # the names of added variables start with a character that no node's name can have

TableSource = np.ndarray | Callable[[], np.ndarray]


@frozen
class StateFunction:
    """The table of a variable whose parents determine its state: `positions` gives that state, `dense` the table."""

    positions: Callable[[], np.ndarray]
    dense: Callable[[], np.ndarray]

    def __call__(self) -> np.ndarray:
        return self.dense()


class Variable(NamedTuple):
    """One variable. `table` has an axis per parent and then, for a chance variable, its own. A decision has none."""

    name: str
    kind: str
    size: int = 1
    parents: tuple[str, ...] = ()
    table: TableSource | None = None
    forbids: bool = False  # its table may hold minus infinity
    workup: Workup | None = None  # the tests that a decision may do, which are not among its parents

    @property
    def tests(self) -> tuple[AvailableTest, ...]:
        """Those of its work-up, if it has one."""
        return self.workup.tests if self.workup else ()

    def at_random(self) -> "Variable":
        """Return it as a chance variable with no parents that favours no state."""
        return Variable(self.name, CHANCE, self.size, (), np.full(self.size, 1 / self.size))

    def built(self) -> np.ndarray:
        """Return its table, which is built now if it does not exist yet."""
        assert self.table is not None
        return self.table() if callable(self.table) else self.table


@frozen(eq=False)
class Network:
    """Variables in topological order, with the batch and the evidence before the first decision.

    `parents`, `children` and `families` (a table's axes) are positions, and leave out parents with one state.
    """

    variables: list[Variable]
    index: dict[str, int]
    sizes: list[int]
    parents: list[tuple[int, ...]]
    children: list[list[int]]
    families: list[tuple[int, ...]]
    decisions: list[int]
    perfect_recall: bool
    forbids: bool

    @classmethod
    def of(cls, variables: Iterable[Variable], perfect_recall: bool = True) -> "Network":
        """Sort and number `variables`. Decisions are taken in the order in which they come."""
        named = {variable.name: variable for variable in variables}
        order = [named[name] for name in _temporal_order(named)]
        index = {variable.name: position for position, variable in enumerate(order)}
        sizes = [variable.size for variable in order]
        parents = [tuple([index[name] for name in each.parents if named[name].size > 1]) for each in order]
        children: list[list[int]] = [[] for _ in order]
        for position, own in enumerate(parents):
            for parent in own:
                children[parent].append(position)
        families = [(*own, position) if sizes[position] > 1 else own for position, own in enumerate(parents)]
        decisions = [position for position, variable in enumerate(order) if variable.kind == DECISION]
        forbids = any(variable.forbids for variable in order)
        return cls(order, index, sizes, parents, children, families, decisions, perfect_recall, forbids)

    def replace(self, changed: Iterable[Variable]) -> "Network":
        """Return it with these variables in place of those of the same name, or added."""
        return Network.of([*self.variables, *changed], self.perfect_recall)

    def __getitem__(self, name: str) -> Variable:
        return self.variables[self.index[name]]

    @property
    def is_batch(self) -> bool:
        return self.variables[0].kind == BATCH

    @property
    def workups(self) -> dict[str, Workup]:
        """The work-up of each open decision that has one."""
        return {each.name: each.workup for each in map(self.variables.__getitem__, self.decisions) if each.workup}

    def table(self, position: int) -> np.ndarray:
        """Return a variable's table, with the axes of its family."""
        table = self.variables[position].built()
        family = self.families[position]
        return table if table.ndim == len(family) else table.reshape([self.sizes[each] for each in family])

    def built(self) -> "Network":
        """Return it with every table built once, for a job that reads them many times."""
        return self.replace(each._replace(table=each.built()) for each in self.variables if callable(each.table))

    def at_random(self) -> "Network":
        """Return it with each decision as a chance variable that favours no option."""
        return self.replace(self.variables[position].at_random() for position in self.decisions)

    def of_kind(self, *kinds: str) -> list[int]:
        return [position for position, variable in enumerate(self.variables) if variable.kind in kinds]

    def cells(self, positions: Iterable[int]) -> int:
        """Return the size of a table over these variables."""
        return math.prod(map(self.sizes.__getitem__, positions))

    def names(self, positions: Iterable[int]) -> tuple[str, ...]:
        return tuple([self.variables[position].name for position in positions])

    def printable_names(self, positions: Iterable[int]) -> list[str]:
        """Return the names for a message, without the mark of an added variable."""
        return [name.lstrip("\0") for name in self.names(positions)]


def _temporal_order(named: dict[str, Variable]) -> list[str]:
    """Order each variable as late as it can be, but each utility straight after the last decision that it waits for."""
    parents = {name: variable.parents for name, variable in named.items()}
    decisions = [name for name, variable in named.items() if variable.kind == DECISION]
    if not decisions:
        return topological_order(parents)
    start = [name for kind in (BATCH, EVIDENCE) for name, variable in named.items() if variable.kind == kind]
    turns: dict[str, int] = {}
    decisions_taken = 0
    for name in topological_order(parents, start + decisions):
        if decisions_taken < len(decisions):
            turns[name] = decisions_taken
        else:
            turns[name] = max([turns[parent] for parent in parents[name]], default=0)
        if named[name].kind == DECISION:
            decisions_taken += 1
    utilities = [name for name, variable in named.items() if variable.kind == UTILITY]
    return topological_order(parents, start + sorted(decisions + utilities, key=turns.__getitem__))
