"""A forward pass over a network, on the joint states that can occur of the variables which are still needed."""

from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from influence.engine.planning.requisite import ancestral_tables
from influence.engine.requirements.spaces.features import Features
from influence.engine.requirements.spaces.sums import Sums, added, reweighted
from influence.model.binding.statistics import Sum
from influence.model.budget import costs
from influence.model.budget.limits import Limits
from influence.model.errors import ImpossibleEvidenceError, listed
from influence.model.network import EVIDENCE, Network, StateFunction
from influence.model.nodes import DECISION, UTILITY
from influence.model.tables.grouping import group_numbers, representatives

Column = tuple[np.ndarray, int]  # whole numbers, and how many they can be


def visiting_order(network: Network, kept: Collection[int] = ()) -> Iterator[tuple[int, list[int]]]:
    """Yield each variable that matters, parents first, with those that nothing after it needs, unless `kept`."""
    observed = [parent for decision in network.decisions for parent in network.parents[decision]]
    matters = {*ancestral_tables(network, [*network.of_kind(UTILITY), *observed, *kept]), *network.decisions}
    # A utility comes as soon as its parents have, so that they need not stay open for it.
    turns = {at: (max(network.parents[at], default=-1), at) for at in network.of_kind(UTILITY)}
    order = sorted(matters, key=lambda at: turns.get(at, (at, -1)))
    last_use = {variable: at for at in order for variable in network.families[at]}
    for at in order:
        yield at, [each for each in network.families[at] if last_use[each] == at and each not in kept]


class OpenPaths:
    """Ways for things to go so far, as arrays with an entry for each. Those that no later step can tell apart merge.

    `origins` says which choice each one follows from, and `weights` how likely it is given that choice.
    """

    def __init__(self, network: Network, sums: Sums, limits: Limits) -> None:
        self.network, self.sums, self.limits = network, sums, limits
        self.origins: np.ndarray = np.zeros(1, int)
        self.weights: np.ndarray = np.ones(1)
        self.states: dict[int, np.ndarray] = {}
        self.running: np.ndarray = np.zeros((len(sums.followed), 1))  # the followed sums
        self.gained: np.ndarray = np.zeros((len(sums.averaged), 1))  # the mean of the others, since the origin
        self.is_forbidden: np.ndarray = np.zeros(1, bool)
        self.marks: np.ndarray = np.zeros(1, int)  # for the caller; paths with different marks do not merge
        self._coefficients = [dict(each) for each in (*sums.followed, *sums.averaged)]
        self._has_chosen = False
        self._made = 0

    @classmethod
    def to_the_end(
        cls, network: Network, followed: tuple[Sum, ...], limits: Limits, kept: Sequence[str] = ()
    ) -> "OpenPaths":
        """Follow some sums through a network that has no decisions, with the `kept` variables left open."""
        network = reweighted(network, {name: 1.0 for each in followed for name, _ in each})
        paths = cls(network, Sums((), followed), limits)
        for position, closed in visiting_order(network, [network.index[name] for name in kept]) if followed else ():
            paths.take_in(position)
            paths.close(closed)
        return paths

    def __len__(self) -> int:
        return len(self.origins)

    def take_in(self, position: int) -> None:
        """Extend each path by every state that a variable can take, or add a utility to its sums."""
        network, variable = self.network, self.network.variables[position]
        rows = self.joint_states(network.parents[position])
        if variable.kind == UTILITY:
            self._add(variable.name, self._table(position).ravel()[rows])
        elif variable.kind == DECISION:
            self._has_chosen = True
            self._branch(position, np.zeros(len(self), int), np.ones((1, variable.size)))
        elif isinstance(variable.table, StateFunction):
            self.states[position] = np.ravel(variable.table.positions())[rows]
        else:
            self._branch(position, rows, self._table(position).reshape(-1, variable.size))

    def _table(self, position: int) -> np.ndarray:
        self._require_room(0, self.network.cells(self.network.families[position]))
        return self.network.table(position)

    def _add(self, name: str, values: np.ndarray) -> None:
        self.is_forbidden = self.is_forbidden | (values == -np.inf)
        values = np.where(values > -np.inf, values, 0)
        followed = len(self.running)
        for at, coefficients in enumerate(self._coefficients):
            if name in coefficients and at < followed:
                self.running[at] = added(self.running[at], coefficients[name] * values)
            elif name in coefficients:
                self.gained[at - followed] += coefficients[name] * values

    def _branch(self, position: int, rows: np.ndarray, table: np.ndarray) -> None:
        """Split each path into one for each state that is possible in its row of the table."""
        widths = np.count_nonzero(table, axis=1)
        copies = widths[rows]
        self._require_room(int(copies.sum()), table.size)
        sources = np.repeat(np.arange(len(self)), copies)
        # The k-th copy of a path takes the k-th possible cell of its row.
        offsets = (np.cumsum(widths) - widths)[rows] - (np.cumsum(copies) - copies)
        cells = np.flatnonzero(table)[offsets[sources] + np.arange(len(sources))]
        if len(self) and not len(cells):
            raise ImpossibleEvidenceError.plain()
        self.select(sources)
        self.weights = self.weights * table.ravel()[cells]
        if table.shape[1] > 1:
            self.states[position] = cells % table.shape[1]
        elif self.network.variables[position].kind == EVIDENCE and not self._has_chosen:
            self.weights /= self.weights.sum()  # or much evidence would underflow

    def _require_room(self, count: int, table_cells: int) -> None:
        self._made += count
        columns = len(self.states) + len(self._coefficients)
        memory = count * (costs.BYTES_PER_PATH + costs.BYTES_PER_PATH_STATE * columns)
        memory += costs.BYTES_PER_SCANNED_CELL * table_cells
        detail = f"It has to follow {listed(self.network.printable_names(self.states))} together" if self.states else ""
        self.limits.require("the requirements", memory, self._made * costs.SECONDS_PER_PATH, detail=detail)

    def close(self, variables: Sequence[int]) -> None:
        """Forget these variables, and merge the paths that are then alike."""
        for each in variables:
            del self.states[each]
        if variables and len(self):
            self._merge()

    def _merge(self) -> None:
        labels = [(each, int(each.max()) + 1) for each in (self.origins, self.marks, self.is_forbidden)]
        groups = group_numbers([*labels, *self._columns(self.states)], len(self))
        members = representatives(groups)
        if len(members) == len(self):
            return
        if (self.running != self.running[:, members[groups]]).any():  # ranking the sums is slow
            groups = group_numbers([(groups, len(members)), *self._sum_columns()], len(self))
            members = representatives(groups)
        weights = np.bincount(groups, self.weights)
        shares = self.weights / np.where(weights > 0, weights, 1)[groups]
        gained = [np.bincount(groups, shares * each) for each in self.gained]
        self.select(members)
        self.weights, self.gained = weights, np.reshape(gained, (-1, len(weights)))

    def state_columns(self) -> list[Column]:
        """Return all that the future depends on: the open variables and the followed sums."""
        return [*self._columns(self.states), *self._sum_columns()]

    def _columns(self, variables: Iterable[int]) -> list[Column]:
        return [(self.states[each], self.network.sizes[each]) for each in variables]

    def _sum_columns(self) -> list[Column]:
        rankings = [np.unique(each, return_inverse=True) for each in self.running]
        return [(ranks, len(distinct)) for distinct, ranks in rankings]

    def joint_states(self, variables: Collection[int]) -> np.ndarray:
        """Return the position of each path's states among the joint states of these open variables."""
        if not variables:
            return np.zeros(len(self), int)
        self._require_room(0, self.network.cells(variables))
        states, sizes = zip(*self._columns(variables))
        return np.ravel_multi_index(states, sizes)

    def select(self, positions: np.ndarray) -> None:
        """Keep the paths at these positions, which may repeat."""
        self.states = {variable: states[positions] for variable, states in self.states.items()}
        self.origins, self.weights, self.marks = self.origins[positions], self.weights[positions], self.marks[positions]
        self.running, self.gained = self.running[:, positions], self.gained[:, positions]
        self.is_forbidden = self.is_forbidden[positions]

    def endings(self) -> tuple[np.ndarray, Features]:
        """Return which ending each path has, and the features that these make."""
        endings = group_numbers(self._sum_columns(), len(self))
        members = representatives(endings)
        values = dict(zip(self.sums.followed, self.running[:, members]))
        return endings, Features(self.sums.averaged, values, len(members))
