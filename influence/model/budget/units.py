"""Amounts of memory and time, as people write them."""

import re

from influence.model.errors import InfluenceError
from influence.model.formula.numerals import significant

_BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]
_TIME_UNITS = [("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60)]


def read_size(size: float | str) -> float:
    """Return the bytes in a size such as 2GB, 512 MiB or a plain number. Every unit is a power of 1,024."""
    match = re.fullmatch(r"\s*(\d+\.?\d*(?:e\+?\d{1,2})?)\s*([kmgt]?)(?:i?b)?\s*", str(size).lower())
    if not match or not float(match[1]):
        raise InfluenceError(f"'{size}' is not an amount of memory; write it like 500MB or 8GB")
    power = " kmgt".index(match[2] or " ")
    return float(match[1]) * 1024**power


def show_bytes(count: float) -> str:
    for power, unit in enumerate(_BYTE_UNITS):
        if count < 1000 * 1024**power:
            return f"{_rounded(count / 1024**power, 3)} {unit}"
    return f"{count:.1e} bytes" if count < 1e300 else "more than 1e300 bytes"


def show_seconds(seconds: float) -> str:
    for unit, length in _TIME_UNITS:
        if seconds >= 3 * length:
            return f"{_rounded(seconds / length, 3)} {unit}"
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{_rounded(seconds * 1000, 2)} ms"


def _rounded(number: float, digits: int) -> str:
    """Return the number to so many digits, with no exponent below a million."""
    return f"{significant(number, digits):,g}"
