"""A set of a node's states in words. Every rule, table and tree takes its wording from here."""

from itertools import pairwise

import numpy as np

from influence.model.continuous.intervals import Intervals
from influence.model.errors import joined
from influence.model.nodes import Node


def state_order(node: Node) -> np.ndarray | None:
    """Return the positions of a node's states from least to greatest, or None if they are mere names."""
    if isinstance(node.states, Intervals):
        return np.arange(len(node.states))
    return None if node.numbers is None else np.argsort(node.numbers)


def states_text(node: Node, states: np.ndarray) -> str:
    """Return the states at these positions as 'a, b or c', with each run of numbers as a range: '0 to 5'."""
    return joined(_names(node, states), "or")


def name_count(node: Node, states: np.ndarray) -> int:
    """Return how many names and ranges it takes to say these states."""
    return len(_names(node, states))


def with_gaps_closed(node: Node, wanted: np.ndarray, barred: np.ndarray) -> np.ndarray:
    """Return the `wanted` states that are not `barred` and, among numbers, the free ones between them."""
    is_barred = np.zeros(len(node.states), bool)
    is_barred[barred] = True
    is_taken = np.zeros(len(node.states), bool)
    is_taken[wanted] = True
    is_taken &= ~is_barred
    order = state_order(node)
    if order is not None:
        ranks = np.flatnonzero((is_taken | is_barred)[order])
        for low, high in pairwise(ranks.tolist()):
            if high > low + 1 and is_taken[order[low]] and is_taken[order[high]]:
                is_taken[order[low:high]] = True
    return np.flatnonzero(is_taken)


def periods_text(periods: list[int]) -> str:
    """Return ascending periods as '1 and 59 to 60', or as '3 to 57 in steps of 3'."""
    names = []
    start = 0
    while start < len(periods):
        end = start
        step = periods[start + 1] - periods[start] if start + 1 < len(periods) else 1
        while end + 1 < len(periods) and periods[end + 1] - periods[end] == step:
            end += 1
        if step == 1 and end > start:
            names.append(f"{periods[start]} to {periods[end]}")
        elif end - start > 2:
            names.append(f"{periods[start]} to {periods[end]} in steps of {step}")
        else:
            names.append(str(periods[start]))
            end = start
        start = end + 1
    return joined(names, "and")


def _names(node: Node, states: np.ndarray) -> list[str]:
    order = state_order(node)
    if isinstance(node.states, Intervals):
        return [node.states.text(run[0], run[-1]) for run in _runs(np.arange(len(node.states)), states)]
    if order is None or len(states) < 3:
        return [node.states[state] for state in states]
    return [_range_text(node, run) for run in _runs(order, states)]


def _runs(order: np.ndarray, states: np.ndarray) -> list[np.ndarray]:
    """Return the states in ascending order, split wherever another state lies between."""
    ranks = np.flatnonzero(np.isin(order, states))
    gaps = np.flatnonzero(np.diff(ranks) > 1) + 1
    return np.split(order[ranks], gaps)


def _range_text(node: Node, run: np.ndarray) -> str:
    first, last = node.states[run[0]], node.states[run[-1]]
    return first if len(run) == 1 else f"{first} to {last}"
