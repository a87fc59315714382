"""Arguments that may come in more than one form."""

from collections.abc import Iterable, Sequence
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TypeVar, overload

from influence.model.errors import InfluenceError
from influence.model.formula.numerals import percentage, rate_complaint, read_number, read_percentage

Rate = float | str  # 0.01 or "1%"
Item = TypeVar("Item")


@overload
def as_list(given: Sequence[Item] | None) -> list[Item]: ...
@overload
def as_list(given: Item | Sequence[Item] | None) -> list[Item]: ...
def as_list(given: Item | Sequence[Item] | None) -> list[Item]:
    """Return an argument that may be none, one or several as a list."""
    if isinstance(given, Sequence) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]


def read_names(given: object) -> list[str]:
    """Return the names of nodes: none, one, or several in a list, an array or the like."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return [str(name) for name in given]
    return [] if given is None else [str(given)]


def read_path(given: object, keyword: str) -> Path:
    """Return the file that an argument names."""
    if not isinstance(given, str | PathLike):
        raise InfluenceError(f"{keyword} takes the path of a file, not {given!r}")
    return Path(given)


def read_positive(raw: object, name: str, kind: str, below: float | None = None) -> float:
    """Return a positive number, and refuse anything else: "`name` must be a positive `kind`"."""
    if isinstance(raw, Real) and not isinstance(raw, bool):
        number = float(str(raw)) if isinstance(raw, int) else float(raw)  # too large an int is then infinite
        if number > 0 and (below is None or number < below):
            return number
    shown = repr(raw) if isinstance(raw, str) else raw
    raise InfluenceError(f"{name} must be a positive {kind}, not {shown}")


def read_rate(raw: Rate, name: str) -> float:
    """Return a share from 0 to 1, which may be a percentage or in ppm. `name` is the argument's, for an error."""
    text = str(raw).strip()
    if text.lower().endswith("ppm") and (parts := read_number(text[:-3].rstrip())) is not None:
        if not 0 <= parts <= 1e6:
            raise InfluenceError(f"{name}: {text} is not a rate from 0 to 1000000ppm")
        return parts / 1e6
    if (number := read_percentage(text)) is not None:
        if not 0 <= number <= 100:
            raise InfluenceError(f"{name}: {text} is not a rate from 0% to 100%")
        return percentage(number)
    if (rate := read_number(text)) is None:
        raise InfluenceError(f"{name}: '{text}' is not a rate; write it like 0.01 or 1%")
    if complaint := rate_complaint(rate):
        raise InfluenceError(f"{name}: {complaint}")
    return rate
