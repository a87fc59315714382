"""Tables that are added up to a value, and the arithmetic on them."""

import math
from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from influence.engine.contraction import contract
from influence.engine.sampling.histories import Histories
from influence.model.network import Network
from influence.model.nodes import UTILITY


class ValueTerm(NamedTuple):
    """A table with an axis for each of `variables`."""

    variables: tuple[int, ...]
    table: np.ndarray

    def spread(self, variables: Sequence[int]) -> np.ndarray:
        """Return the table with an axis for each of `variables`, which hold its own. The others have length 1."""
        lengths = dict(zip(self.variables, self.table.shape))
        order = [self.variables.index(variable) for variable in variables if variable in lengths]
        return self.table.transpose(order).reshape([lengths.get(variable, 1) for variable in variables])

    def plus(self, other: "ValueTerm") -> "ValueTerm":
        variables = union([self, other] if self.table.size >= other.table.size else [other, self])
        return ValueTerm(variables, np.asarray(self.spread(variables) + other.spread(variables)))

    def times(self, factor: float) -> "ValueTerm":
        return ValueTerm(self.variables, np.asarray(factor * self.table))

    def summed_with(self, weights: "ValueTerm", variable: int) -> "ValueTerm":
        """Return the sum over `variable` of its product with `weights`."""
        variables = union([self, weights])
        axis = variables.index(variable)
        table = contract(self.spread(variables), weights.spread(variables), (axis,)).squeeze(axis)
        # With the axes in the order in which they lie in memory, later sums run over long stretches.
        order = sorted(range(table.ndim), key=table.strides.__getitem__, reverse=True)
        left = _without(variables, variable)
        return ValueTerm(tuple(left[axis] for axis in order), table.transpose(order))

    def maximised(self, variable: int, less: np.ndarray | None = None) -> "ValueTerm":
        """Return the highest entry over `variable`, after taking off an amount for each of its states."""
        layers = list(np.moveaxis(self.table, self.variables.index(variable), 0))
        lowered = layers if less is None else map(np.subtract, layers, less)
        return ValueTerm(_without(self.variables, variable), np.asarray(reduce(np.maximum, lowered)))

    def in_each_state(self, variables: Sequence[int], histories: Histories) -> list[np.ndarray]:
        """Return entries [state, history] for each of `variables`, put in each of its states with the rest as drawn."""
        flat, shape = self.table.ravel(), self.table.shape
        drawn = np.ravel_multi_index([histories[each] for each in self.variables], shape)
        entries = []
        for variable in variables:
            axis = self.variables.index(variable)
            shifts = np.arange(shape[axis])[:, None] - histories[variable]
            entries.append(flat.take(drawn + shifts * math.prod(shape[axis + 1 :])))
        return entries

    def mean(self, kept: Collection[int], histories: Histories) -> "ValueTerm":
        """Return the mean over all variables but `kept`, each taken as often in each state as in `histories`."""
        term = self
        for variable, size in zip(self.variables, self.table.shape):
            if variable not in kept:
                counts = np.bincount(histories[variable], minlength=size)
                term = term.summed_with(ValueTerm((variable,), counts / counts.sum()), variable)
        return term


def union(terms: Iterable[ValueTerm]) -> tuple[int, ...]:
    """Return the variables of all the terms, in the order in which they come."""
    return tuple(dict.fromkeys(variable for term in terms for variable in term.variables))


def _without(variables: tuple[int, ...], variable: int) -> tuple[int, ...]:
    return tuple(each for each in variables if each != variable)


def forbidden_penalty(network: Network) -> float:
    """Return a finite loss to stand for a forbidden cell: more than all the utilities together can make up for."""
    tables = [network.table(position) for position in network.of_kind(UTILITY)]
    return 10 * sum(float(np.abs(table).max(where=table > -np.inf, initial=0)) for table in tables) or 1.0


def sum_of_maxima(network: Network) -> float:
    """Return the total if every utility were at its highest, which bounds any objective."""
    return sum(float(network.table(position).max()) for position in network.of_kind(UTILITY))
