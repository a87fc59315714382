"""Finding where a function of one number changes sign, by Dekker's method: secant steps, with halving as a safeguard.

SciPy's `brentq` would serve, but importing it takes longer than most sweeps do.
"""

import math
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import NamedTuple, TypeVar

Found = TypeVar("Found")
Search = Generator[float, float, Found]  # yields each place that it needs a function's value at, and is sent that value


class Height(NamedTuple):
    """A function's value at one place. It may be infinite."""

    at: float
    value: float


def run_together(
    searches: Sequence[Search[Found]], values_at: Callable[[Mapping[int, float]], Sequence[float]]
) -> list[Found]:
    """Return what each search finds. `values_at` gets the next place of all that go on, by their positions."""
    found: dict[int, Found] = {}
    places: dict[int, float] = {}
    values: dict[int, float] = {}
    while len(found) < len(searches):
        if places:
            values, places = dict(zip(places, values_at(places))), {}
        for position, search in enumerate(searches):
            if position not in found:
                try:
                    places[position] = search.send(values[position]) if values else next(search)
                except StopIteration as end:
                    found[position] = end.value
    return [found[position] for position in range(len(searches))]


def find_root(
    function: Callable[[float], float], one: Height, other: Height, tolerance: Callable[[float], float]
) -> float:
    """Return the result of one `root_search` on `function`."""
    return run_together([root_search(one, other, tolerance)], lambda places: [function(places[0])])[0]


def root_search(one: Height, other: Height, tolerance: Callable[[float], float], level: float = 0.0) -> Search[float]:
    """Find where a function meets `level`, or jumps across it, between places that are above it and below it.

    The heights are measured from `level`. `tolerance` gives the error that is allowed at a place. A straight line
    takes a single step.
    """
    best, opposite = sorted([one, other], key=lambda height: abs(height.value))
    previous, last_step = opposite, math.inf
    while best.value != 0 and abs(opposite.at - best.at) > tolerance(best.at):
        to_middle = (opposite.at - best.at) / 2
        step = _secant_step(best, previous)
        # A step too small to matter is lengthened, so that it lands beyond the root and closes the bracket.
        step = math.copysign(max(abs(step), tolerance(best.at) / 2), step)
        if not (0 < step / to_middle < 1 and abs(step) < last_step / 2):
            step = to_middle
        latest = Height(best.at + step, (yield best.at + step) - level)
        if (latest.value > 0) == (opposite.value > 0):
            opposite = best
        previous, best, last_step = best, latest, abs(step)
        if abs(opposite.value) < abs(best.value):
            previous, best, opposite = best, opposite, best
    return best.at


def _secant_step(start: Height, other: Height) -> float:
    """Return the way from `start` to the zero of the line through both, or infinity if there is no such zero."""
    rise = other.value - start.value
    if rise == 0 or not math.isfinite(rise):
        return math.inf
    return -start.value / rise * (other.at - start.at)
