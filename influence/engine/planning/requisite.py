"""Which variables bear on the result, and which observations on each decision.

An observation is requisite if, given all else that the decision knows, it is not d-separated from the
utilities that the decision influences (Lauritzen and Nilsson, 2001). One backward pass finds them all.
"""

import math
from collections.abc import Iterable
from functools import reduce
from operator import and_
from typing import NamedTuple

from influence.engine.objective import EXPECTED_UTILITY, Objective
from influence.model.network import BATCH, EVIDENCE, Network
from influence.model.nodes import UTILITY

NEVER = 10**9
HOPELESS_ROWS = 2**62
# A set of utilities is a mask of bits. The lowest bit stands for the evidence.
EVIDENCE_BIT, FIRST_UTILITY_BIT = 1, 2
MANY_BITS = 2**60


class Requisite(NamedTuple):
    """The variables whose `tables` matter, and the `inputs` that each decision needs, if it bears on anything.

    Decision d knows variable v if `known_from[v] <= d`.
    """

    tables: list[int]
    inputs: dict[int, list[int]]
    known_from: list[int]
    policy_cells: float = 0  # the rows of all policies, times their options
    # Where the pass gave up: a decision whose policy would have more rows than any machine can hold.
    hopeless: int | None = None


def find_requisite(network: Network, objective: Objective = EXPECTED_UTILITY, perfect_recall: bool = True) -> Requisite:
    """Return what matters in `network`, if its decisions have `perfect_recall` or else know only their parents."""
    variables, parents, size_of = network.variables, network.parents, network.sizes.__getitem__
    # Under a risk tolerance the utilities multiply. They then link their parents, as evidence does.
    multiplied = not objective.is_linear
    known_from = first_known(network, perfect_recall)
    tables: list[int] = []
    inputs: dict[int, list[int]] = {}
    below: dict[int, int] = {}  # for each variable still to come, the utilities that it is known to reach
    bit = EVIDENCE_BIT
    policy_cells = 0
    for position in range(len(variables) - 1, -1, -1):
        variable = variables[position]
        if variable.kind == UTILITY:
            if bit > MANY_BITS and _share_a_bit(below.values()):
                # One utility is below all, so the others tell nothing more; a long chain's masks stay short.
                bit = FIRST_UTILITY_BIT
                below = dict.fromkeys(below, bit)
            bit = FIRST_UTILITY_BIT if multiplied else bit << 1
            reached = bit
        else:
            reached = below.pop(position, EVIDENCE_BIT if variable.kind == EVIDENCE else 0)
            if not reached:
                continue
        needed: Iterable[int] = parents[position]
        if variable.table is not None:
            tables.append(position)
        elif variable.kind != BATCH:
            most_known = NEVER
            if not perfect_recall:
                for parent in needed:
                    known_from[parent] = min(known_from[parent], position)
                most_known = len(parents[position]) + (1 if known_from[0] == 0 else 0)
            starts = [earlier for earlier, mask in below.items() if mask & reached]
            needed = inputs[position] = _bayes_ball(network, position, starts, known_from, multiplied, most_known)
            rows = math.prod(map(size_of, needed))
            if rows > HOPELESS_ROWS:
                return Requisite(tables, inputs, known_from, math.inf, position)
            policy_cells += rows * variable.size
        for parent in needed:
            below[parent] = below.get(parent, 0) | reached
    return Requisite(tables, inputs, known_from, policy_cells)


def _share_a_bit(masks: Iterable[int]) -> bool:
    """Return whether some bit is set in every mask. The search starts from -1, which has all of its bits set."""
    return reduce(and_, masks, -1) != 0


def first_known(network: Network, perfect_recall: bool) -> list[int]:
    """Return, for each variable, the position from which decisions know it. Without recall they know just the batch."""
    known_from = [NEVER] * len(network.variables)
    if perfect_recall:
        for decision in reversed(network.decisions):
            known_from[decision] = decision + 1
            for parent in network.parents[decision]:
                known_from[parent] = decision
    if network.decisions and network.is_batch:
        known_from[0] = 0
    return known_from


def _bayes_ball(
    network: Network, decision: int, starts: list[int], known_from: list[int], multiplied: bool, most_known: int
) -> list[int]:
    """Return the known variables that a ball reaches from `starts`. Past the decision nothing is known to bounce it."""
    hidden = [start for start in starts if known_from[start] > decision]
    if not hidden:
        return sorted(starts)
    variables, parents, children = network.variables, network.parents, network.children
    bouncing_kinds = (EVIDENCE, UTILITY) if multiplied else (EVIDENCE,)
    found = {start for start in starts if known_from[start] <= decision}
    rising, falling = set(hidden), set(hidden)
    # A negative entry ~v only falls to v's children; the others rise to its parents too.
    for entry in hidden:
        if len(found) == most_known:
            break
        above = list(parents[entry]) if entry >= 0 else []
        for child in children[entry if entry >= 0 else ~entry]:
            if child < decision and child not in falling:
                falling.add(child)
                if known_from[child] <= decision:
                    found.add(child)
                    above += parents[child]
                elif variables[child].kind in bouncing_kinds:
                    above += parents[child]
                else:
                    hidden.append(~child)
        for parent in above:
            if known_from[parent] <= decision:
                found.add(parent)
            elif parent not in rising:
                rising.add(parent)
                hidden.append(parent)
    return sorted(found)


def unused_tables(network: Network) -> set[int]:
    """Return the variables whose tables bear on no expected utility, and so are never built in solving."""
    with_tables = {position for position, variable in enumerate(network.variables) if variable.table is not None}
    return with_tables.difference(find_requisite(network).tables)


def ancestral_tables(network: Network, targets: Iterable[int]) -> list[int]:
    """Return the variables with a table among `targets`, the evidence and their ancestors, children first."""
    needed = {*targets, *network.of_kind(EVIDENCE)}
    tables = []
    for position in range(len(network.variables) - 1, -1, -1):
        if position in needed:
            needed.update(network.parents[position])
            if network.variables[position].table is not None:
                tables.append(position)
    return tables
