"""Grouping a node's states into a few bands, each of which gets one bar."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from influence.model.continuous.intervals import ValueRange
from influence.model.continuous.quantity import Quantity
from influence.model.nodes import Node

MOST_BARS = 12
TAIL = 1e-3  # the probability at either end that goes into a single band
VALUE_BARS, VALUE_TAIL = 7, 0.02  # the same two for a continuous node
LONG_VALUE_LABEL = "100,000 to 200,000"  # as long as its labels usually get
SPARE_BARS = 3  # for the two tails, and for moving the cuts to round positions


class Band(NamedTuple):
    """Some of a node's states, by position."""

    label: str
    states: np.ndarray

    def probability(self, belief: np.ndarray) -> float:
        """Return the probability that the node is in one of these states."""
        return min(float(belief[self.states].sum()), 1.0)


class BandRoom(NamedTuple):
    """The most bands that a node can have whatever is believed, and labels as long as theirs get."""

    most: int
    labels: Sequence[str]
    has_each_state: bool  # whether every state always has a band to itself

    @classmethod
    def of(cls, node: Node) -> "BandRoom":
        if node.is_continuous:
            return cls(VALUE_BARS + 2, [LONG_VALUE_LABEL], has_each_state=False)
        if len(node.states) <= MOST_BARS:
            return cls(len(node.states), node.states, has_each_state=True)
        if node.numbers is None:
            return cls(MOST_BARS, node.states, has_each_state=False)
        ends = (*node.states[:MOST_BARS], *node.states[-MOST_BARS:])
        return cls(MOST_BARS, [f"{end} to {end}" for end in ends], has_each_state=False)


def bands(node: Node, belief: np.ndarray) -> list[Band]:
    """Return at most MOST_BARS bands that hold every state which `belief` allows."""
    possible = np.flatnonzero(belief)
    if len(belief) <= MOST_BARS:
        return _single_states(node, range(len(belief)))
    if len(possible) <= MOST_BARS:
        return _single_states(node, possible)
    if node.numbers is None or (np.diff(node.numbers) < 0).any():
        likeliest = np.sort(np.argsort(-belief, kind="stable")[: MOST_BARS - 1])
        others = np.delete(np.arange(len(belief)), likeliest)
        return [*_single_states(node, likeliest), Band(f"{len(others):,} others", others)]
    return _ranges(node, belief, first=possible[0], last=possible[-1])


def banded(node: Node, beliefs: Sequence[np.ndarray | Quantity]) -> list[tuple[str, list[float]]]:
    """Return bands that suit all of the beliefs: each one's label, and its probability under each belief."""
    arrays = [belief for belief in beliefs if isinstance(belief, np.ndarray)]
    if not arrays:
        return _value_bands([belief for belief in beliefs if isinstance(belief, Quantity)])
    shared = bands(node, np.mean(arrays, axis=0))
    return [(band.label, [band.probability(belief) for belief in arrays]) for band in shared]


def band_ranges(node: Node, belief: np.ndarray | Quantity) -> list[ValueRange | None]:
    """Return the numbers that each band of a belief stands for, or None for one that is no range."""
    if isinstance(belief, Quantity):
        cuts = _value_cuts([belief])
        if cuts is None:
            return [None]
        return [ValueRange(*ends, False, True) for ends in pairwise([-math.inf, *cuts.tolist(), math.inf])]
    found = bands(node, belief)
    if node.numbers is None or (np.diff(node.numbers) < 0).any():
        return [None for _ in found]
    spans = [node.numbers[band.states[[0, -1]]].tolist() for band in found]
    return [ValueRange(low, high, True, True) if low < high else None for low, high in spans]


def _value_cuts(quantities: list[Quantity]) -> np.ndarray | None:
    """Return cuts of one round width over the bulk of the quantities, or None if all are certain of one value."""
    low = min(quantity.quantile(VALUE_TAIL) for quantity in quantities)
    high = max(quantity.quantile(1 - VALUE_TAIL) for quantity in quantities)
    if low == high:
        return np.array([low]) if any(quantity.sd for quantity in quantities) else None
    power = 10.0 ** math.floor(math.log10((high - low) / VALUE_BARS))
    width = power * _round_width((high - low) / VALUE_BARS / power)
    return width * np.arange(math.ceil(low / width), math.floor(high / width) + 1)


def _value_bands(quantities: list[Quantity]) -> list[tuple[str, list[float]]]:
    """Return the ranges between those cuts, of which the outer two have no end."""
    cuts = _value_cuts(quantities)
    if cuts is None:
        return [(_value_text(quantities[0].quantile(0.5)), [1.0 for _ in quantities])]
    ends = list(map(_value_text, cuts.tolist()))
    labels = [f"up to {ends[0]}", *(f"{start} to {end}" for start, end in pairwise(ends)), f"above {ends[-1]}"]
    chances = np.transpose([np.diff(quantity.chance_up_to(cuts), prepend=0, append=1) for quantity in quantities])
    return list(zip(labels, chances.clip(0).tolist()))


def _value_text(value: float) -> str:
    return f"{value + 0.0:,.12g}"


def _single_states(node: Node, positions: Iterable[int]) -> list[Band]:
    labels = node.states
    if node.is_formula and node.numbers is not None and len(labels) <= MOST_BARS:  # no person named these states
        short = tuple(f"{number:.6g}" if number % 1 else label for label, number in zip(labels, node.numbers))
        labels = short if len(set(short)) == len(labels) else labels
    return [Band(labels[position], np.array([position])) for position in positions]


def _ranges(node: Node, belief: np.ndarray, first: int, last: int) -> list[Band]:
    """Return ranges of one round width over the bulk of the belief, and one for either tail."""
    low, high = np.searchsorted(np.cumsum(belief), [TAIL, 1 - TAIL])
    width = _round_width((high - low + 1) / (MOST_BARS - SPARE_BARS))
    round_positions = range(low // width * width, high + width + 1, width)
    cuts = [cut - first for cut in round_positions if first < cut <= last]
    ranges = []
    for states in np.split(np.arange(first, last + 1), cuts):
        ends = np.unique(states[[0, -1]])
        ranges.append(Band(" to ".join(node.states[end] for end in ends), states))
    return ranges


def _round_width(least: float) -> int:
    """Return the first of 1, 2, 5, 10, 20 and so on that is at least `least`."""
    power = 10 ** max(math.floor(math.log10(least)), 0)
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
