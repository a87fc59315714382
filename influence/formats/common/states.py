"""Numbers and states in other tools' files: reading them, naming them, and finding the state of a value."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import compress, pairwise

import numpy as np

from influence.model.binding.parameters import require_few_states
from influence.model.errors import InfluenceError
from influence.model.formula.numerals import read_number, show_number
from influence.model.formula.state_arrays import Text
from influence.model.tolerance import ROUNDING

_INFINITIES = ("inf", "+inf", "-inf", "infinity", "+infinity", "-infinity")


def numbers_in(words: Sequence[str]) -> np.ndarray:
    """Return the words as numbers, or refuse the first that is no finite number."""
    with suppress(ValueError):
        numbers = np.array(words, dtype=float)
        if np.isfinite(numbers).all():
            return numbers
    wrong = next(word for word in words if read_number(word) is None)
    raise InfluenceError(f"'{wrong[:40]}' is not a finite number; write one such as 0.25, with a point")


def levels_in(words: Sequence[str]) -> np.ndarray:
    """Return the values or bounds of states, of which the outermost may be infinite."""
    levels = np.empty(len(words))
    is_infinite = np.array([word.lower() in _INFINITIES for word in words], dtype=bool)
    levels[is_infinite] = [float(word) for word in compress(words, is_infinite)]
    levels[~is_infinite] = numbers_in(list(compress(words, ~is_infinite)))
    return levels


def intervals(bounds: np.ndarray) -> tuple[str, ...]:
    """Return a name for the interval between each bound and the next."""
    return tuple(f"{show_number(low)} to {show_number(high)}" for low, high in pairwise(bounds))


def numbered(count: float, prefix: str = "") -> tuple[str, ...]:
    """Return names for states that a file only counts."""
    require_few_states(count)
    if count < 1 or count % 1:
        raise InfluenceError(f"a node cannot have {count:g} states; correct the count")
    return tuple(f"{prefix}{at}" for at in range(int(count)))


def by_position(labels: Sequence[str], defaults: Sequence[str]) -> tuple[str, ...]:
    """Return distinct names for the states of a tool that goes by position, where labels may be empty or repeated."""
    names = [label or default for label, default in zip(labels, defaults)]
    counts = Counter(names)
    return tuple(name if counts[name] == 1 else f"{name} ({at})" for at, name in enumerate(names))


def certain(positions: Sequence[int] | np.ndarray, width: int) -> np.ndarray:
    """Return a row of `width` probabilities for each position, with 1 there and 0 elsewhere."""
    is_chosen = np.asarray(positions)[..., None] == np.arange(width)
    return is_chosen.astype(float)


def deterministic_rows(value: Text | np.ndarray, states: tuple[str, ...], levels: np.ndarray | None) -> np.ndarray:
    """Return the rows of a node that takes the state of each value for certain; NaN where there is no such state."""
    positions = positions_of(value, states, levels)
    return np.where(positions[..., None] < 0, np.nan, certain(positions, len(states)))


def positions_of(value: Text | np.ndarray | float, states: tuple[str, ...], levels: np.ndarray | None) -> np.ndarray:
    """Return the position of the state that each value names, equals or falls in; -1 where there is none."""
    if isinstance(value, Text):
        positions = np.array([_position_named(name, states, levels) for name in value.states])
        return np.asarray(positions[value.codes])
    numbers = np.asarray(value)
    if levels is None:
        return np.full(numbers.shape, -1)
    if len(levels) == len(states):
        is_same = np.isclose(numbers[..., None], levels, rtol=ROUNDING, atol=np.finfo(float).tiny)
        return np.where(is_same.any(-1), is_same.argmax(-1), -1)
    if levels[0] <= levels[-1]:
        return _intervals_holding(numbers, levels)
    from_last = _intervals_holding(numbers, levels[::-1])
    return np.where(from_last < 0, -1, len(states) - 1 - from_last)


def _intervals_holding(numbers: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Return the interval between rising `bounds` that holds each number; -1 where there is none.

    An interval holds its lower bound, and the highest holds its upper one too.
    """
    highest = len(bounds) - 2
    found = np.minimum(np.searchsorted(bounds, numbers, "right") - 1, highest)
    for point in np.flatnonzero(bounds[:-1] == bounds[1:]):  # an interval of no width is there to hold its one value
        found = np.where(numbers == bounds[point], point, found)
    return np.where((numbers >= bounds[0]) & (numbers <= bounds[-1]), found, -1)


def _position_named(name: str, states: tuple[str, ...], levels: np.ndarray | None) -> int:
    """Return the position that a text stands for. A choice between a state and a number makes text of both."""
    if name in states:
        return states.index(name)
    number = read_number(name)
    return -1 if number is None else int(positions_of(number, states, levels))
