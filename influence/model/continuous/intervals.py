"""Ranges of a continuous quantity: the states that stand in for it, and what evidence says of it."""

import math
import sys
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from influence.model.formula.numerals import significant

SHOWN_DIGITS = 4  # of a quantity that spreads about as far as it lies from zero
MOST_DIGITS = 15


class ValueRange(NamedTuple):
    """The values between two ends. With equal ends it is one value."""

    low: float = -math.inf
    high: float = math.inf
    includes_low: bool = False
    includes_high: bool = False

    @classmethod
    def at(cls, value: float) -> Self:
        """Return the range that holds one value alone."""
        return cls(value, value, True, True)

    @property
    def is_point(self) -> bool:
        return self.low == self.high

    def holds(self, values: np.ndarray) -> np.ndarray:
        """Return which of the values are in it."""
        is_high_enough = values >= self.low if self.includes_low else values > self.low
        return is_high_enough & (values <= self.high if self.includes_high else values < self.high)

    def text(self, name: str) -> str:
        """Return it as a condition on a name, such as `1 < score <= 2`."""
        if self.is_point:
            return f"{name} = {self.low:.15g}"
        if self.high == math.inf:
            return f"{name} {'>=' if self.includes_low else '>'} {self.low:.15g}"
        below = f"{name} {'<=' if self.includes_high else '<'} {self.high:.15g}"
        return below if self.low == -math.inf else f"{self.low:.15g} {'<=' if self.includes_low else '<'} {below}"


class Intervals(tuple[str, ...]):
    """The states of a continuous node: ascending intervals, each with its upper end, that cover all numbers.

    They are state names like any others, so they go wherever those do, in a strategy for one. `edges` has one entry
    more than there are states; its first and last are not limits, but only how far the quantity is known to reach.
    `points` are the values that formulas get, and `is_atom` marks an interval that holds a single number.
    """

    edges: np.ndarray
    points: np.ndarray
    is_atom: np.ndarray
    digits: int

    @classmethod
    def of(cls, edges: np.ndarray, points: np.ndarray, is_atom: np.ndarray, digits: int) -> Self:
        """Name the intervals between `edges`."""
        ends = [number_text(edge, digits) for edge in edges.tolist()]
        names = [f"{low} to {high}" for low, high in pairwise(ends)]
        names[0], names[-1] = f"up to {ends[1]}", f"above {ends[-2]}"
        for position in np.flatnonzero(is_atom):
            names[position] = number_text(points[position], MOST_DIGITS)
        intervals = cls(names)
        intervals.edges, intervals.points, intervals.is_atom, intervals.digits = edges, points, is_atom, digits
        return intervals

    @property
    def cuts(self) -> np.ndarray:
        """The ends that neighbours share."""
        return self.edges[1:-1]

    def locate(self, values: np.ndarray | float) -> np.ndarray:
        """Return the position of the interval that holds each value."""
        return np.asarray(np.searchsorted(self.cuts, values))

    def span(self, first: int, last: int) -> tuple[float | None, float | None]:
        """Return the ends of a run of intervals, with None for no end."""
        low = float(self.edges[first]) if first else None
        high = float(self.edges[last + 1]) if last < len(self) - 1 else None
        return low, high

    def text(self, first: int, last: int) -> str:
        """Return a run of intervals in words, such as `above 1.126`."""
        if first == last:
            return self[first]
        low, high = [None if end is None else number_text(end, self.digits) for end in self.span(first, last)]
        if low is None:
            return "any value" if high is None else f"up to {high}"
        if high is None:
            return f"{low} or more" if self.is_atom[first] else f"above {low}"
        return f"{low} to {high}"


def intervals_between(edges: np.ndarray, atoms: np.ndarray, digits: int) -> Intervals:
    """Return intervals with these edges, in any order, and one for each atom."""
    edges = np.unique(np.concatenate([edges, atoms, np.nextafter(atoms, -np.inf)]))
    while len(edges) < 3:  # the engine takes a variable with one state to be known
        edges = np.append(edges, np.nextafter(edges[-1], np.inf))
    is_atom = np.isin(edges[1:], atoms)
    return Intervals.of(edges, np.where(is_atom, edges[1:], (edges[:-1] + edges[1:]) / 2), is_atom, digits)


def digits_for(centre: float, spread: float) -> int:
    """Return how many digits tell apart the values of a quantity that spreads so far about its centre."""
    if not spread:
        return MOST_DIGITS
    return min(SHOWN_DIGITS + int(math.log10(max(abs(centre) / spread, 1))), MOST_DIGITS)


def number_text(number: float, digits: int) -> str:
    """Return a number to so many significant digits, with no needless exponent."""
    if abs(number) < sys.float_info.min:  # the least step, which sets an interval apart from an atom at 0
        return "0"
    return f"{significant(number, digits):.15g}"
