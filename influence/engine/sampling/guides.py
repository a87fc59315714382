"""Guides that steer samples towards the evidence, by loopy belief propagation (after Yuan and Druzdzel, 2003).

Drawn blindly, hardly a history would agree with dozens of findings. The guides need not be exact: each history's weight
makes up for them, and they rule out only what is impossible.
"""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from influence.engine.contraction import log_of
from influence.engine.planning.requisite import ancestral_tables
from influence.model.network import EVIDENCE, Network
from influence.model.nodes import CHANCE

SWEEPS = 6
EINSUM_AXES = 52
MOST_GUIDING_CELLS = 10**5  # of a table
LEAST_MESSAGE = 1e-6  # beside its highest entry, so that no message rules a state out
CAUTION = 0.6  # a power that flattens what the tables say of later variables, as loops make them too sure


class Guide(NamedTuple):
    """How well each state of a variable suits one table, given `inputs` that are drawn before it."""

    inputs: tuple[int, ...]
    logs: np.ndarray  # [proposal, state, row]


def without_links(network: Network, kept: Collection[str] = ()) -> Network:
    """Return the network with each cause of the evidence that has one child summed into it, while tables stay small.

    That joins up the chain of a noisy-OR, so that each cause is guided by all that were drawn before it.
    """
    variables = {variable.name: variable for variable in network.variables}
    for position in reversed(ancestral_tables(network, [])):
        link, children = variables[network.variables[position].name], network.children[position]
        if link.kind != CHANCE or len(children) != 1 or link.name in kept:
            continue
        child = variables[network.variables[children[0]].name]
        parents = tuple(name for name in dict.fromkeys([*child.parents, *link.parents]) if name != link.name)
        shape = [*(variables[name].size for name in parents), child.size]
        if (
            child.kind in (CHANCE, EVIDENCE)
            and math.prod(shape) * link.size <= MOST_GUIDING_CELLS
            and len(shape) < EINSUM_AXES
        ):
            axis = [*parents, child.name, link.name].index
            operands: list[np.ndarray | list[int]] = []
            for each in (link, child):
                family = [*each.parents, each.name]
                operands += [each.built().reshape([variables[name].size for name in family]), [*map(axis, family)]]
            table = np.einsum(*operands, list(range(len(shape))))
            variables[child.name] = child._replace(parents=parents, table=table)
            del variables[link.name]
    return Network.of(variables.values(), network.perfect_recall)


def find_guides(network: Network, tables: Mapping[int, np.ndarray]) -> dict[int, list[Guide]]:
    """Return, for each variable with a child among `tables`, a guide for each such child."""
    messages = _Messages(network, tables)
    for sweep in range(SWEEPS):
        for owner in sorted(tables, reverse=sweep % 2 == 0):
            messages.update(owner, [messages.sent_to(owner, variable) for variable in network.families[owner]])
    return _guides(network, tables, messages)


def guides_towards(
    network: Network, tables: Mapping[int, np.ndarray], explanation: Mapping[int, int]
) -> dict[int, list[Guide]]:
    """Return the same guides, if each table took its variables to be in the states of an explanation."""
    messages = _Messages(network, tables)
    for owner in tables:
        family = network.families[owner]
        messages.update(owner, [np.arange(network.sizes[variable]) == explanation[variable] for variable in family])
    return _guides(network, tables, messages)


def _guides(network: Network, tables: Mapping[int, np.ndarray], messages: "_Messages") -> dict[int, list[Guide]]:
    guides: dict[int, list[Guide]] = {}
    for owner, table in tables.items():
        family = network.families[owner]
        received = [messages.sent_to(owner, variable) ** CAUTION for variable in family]
        for variable in network.parents[owner]:
            earlier = [axis for axis, each in enumerate(family) if each < variable]
            summed = _summed(table, received, [family.index(variable), *earlier])
            logs = log_of(summed.reshape(1, len(summed), -1))
            guides.setdefault(variable, []).append(Guide(tuple(family[axis] for axis in earlier), logs))
    return guides


class _Messages:
    """What each table tells each of its variables, in logarithms, and their sum for each variable."""

    def __init__(self, network: Network, tables: Mapping[int, np.ndarray]) -> None:
        self._families, self._tables = network.families, tables
        self._told = {
            (owner, each): np.zeros(network.sizes[each]) for owner in tables for each in self._families[owner]
        }
        self._sums = {variable: np.zeros(network.sizes[variable]) for _, variable in self._told}

    def sent_to(self, owner: int, variable: int) -> np.ndarray:
        """Return what all tables but one say of a variable."""
        logs = self._sums[variable] - self._told[owner, variable]
        return np.maximum(np.exp(logs - logs.max()), LEAST_MESSAGE)

    def update(self, owner: int, received: list[np.ndarray]) -> None:
        """Let a table tell each of its variables what follows from the weights that it has `received` on the others."""
        for axis, variable in enumerate(self._families[owner]):
            message = _summed(self._tables[owner], received, [axis])
            told = np.log(np.maximum(message / (message.max() or 1), LEAST_MESSAGE))
            self._sums[variable] += told - self._told[owner, variable]
            self._told[owner, variable] = told


def _summed(table: np.ndarray, weights: list[np.ndarray], kept: list[int]) -> np.ndarray:
    """Return the table with the axes `kept`, in that order, and summed over each other one with its weights."""
    others = [axis for axis in range(table.ndim) if axis not in kept]
    table = table.transpose(kept + others)
    for axis in reversed(others):
        table = table @ weights[axis]
    return table
