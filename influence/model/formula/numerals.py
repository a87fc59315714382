"""Numbers as people write them."""

import math
import re

from influence.model.errors import InfluenceError

UNSIGNED_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
NUMBER = re.compile(rf"[-+]?{UNSIGNED_NUMBER}", re.ASCII)


def read_number(text: str) -> float | None:
    """Return the finite number that `text` spells in plain decimal notation, if any."""
    return float(text) if NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def percentage(number: float) -> float:
    """Return `number` percent, as if typed as a decimal: 0.7 / 100 is not quite 0.007."""
    digits, _, exponent = repr(float(number)).partition("e")
    return float(f"{digits}e{int(exponent or 0) - 2}")


def read_percentage(text: str) -> float | None:
    """Return the number before the percent sign that ends `text`, if it is written so: 5 for "5%"."""
    return read_number(text[:-1].rstrip()) if text.endswith("%") else None


def rate_complaint(value: float) -> str:
    """Return why `value` is no rate, or an empty text if it is one."""
    if 0 <= value <= 1:
        return ""
    remedy = f"did you mean {value:g}%?" if 1 < value <= 100 else "write it like 0.01 or 1%"
    return f"{value:g} is not a rate from 0 to 1; {remedy}"


def significant(number: float, digits: int) -> float:
    """Return `number` rounded to so many significant digits."""
    return float(f"{number:.{digits}g}")


def show_number(number: float) -> str:
    """Return the shortest text that reads back as `number`."""
    return repr(float(number) + 0.0).removesuffix(".0")


def spelt(raw: object) -> str:
    """Return a value from a document as text, or refuse a number that is too long for that."""
    try:
        return str(raw)
    except ValueError:  # Python will not spell a whole number of thousands of digits
        raise InfluenceError("this is too large a number") from None
