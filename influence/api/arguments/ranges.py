"""Evidence that gives a number, or a range of numbers."""

import math
import re

from influence.model.continuous.intervals import ValueRange
from influence.model.errors import InfluenceError, located
from influence.model.formula.parsing import parse_cell
from influence.model.nodes import Node

_BOUND = re.compile(r"\s*([<>]=?)(.*)")
# Ranges in words, as tables and monitors show them.
_IN_SIGNS = {
    r"up to (\S+)": r"<=\1",
    r"above (\S+)": r">\1",
    r"(\S+) or more": r">=\1",
    r"(\S+) to (\S+)": r">=\1 and <=\2",
}


def _in_signs(text: str) -> str:
    """Return a range such as "1 to 2" with signs for its words, and any other text as it is."""
    for words, signs in _IN_SIGNS.items():
        if match := re.fullmatch(words, text.strip()):
            return match.expand(signs)
    return text


def is_range(given: object) -> bool:
    """Return whether evidence is written as a range: such as ">1.5", ">1 and <=2" or "1 to 2", or a pair of ends."""
    return isinstance(given, tuple | list) or (isinstance(given, str) and bool(_BOUND.match(_in_signs(given))))


def is_in_numbers(node: Node, given: object) -> bool:
    """Return whether evidence on a node is a value or a range, and not the name of a state."""
    return node.is_continuous or (node.numbers is not None and is_range(given) and node.find(given) is None)


def range_on(node: Node, given: object) -> ValueRange:
    """Return the value or the range that evidence on a node states, or refuse one that it does not take."""
    with located(node=node.name):
        stated = read_range(given)
        if stated.is_point and node.is_formula and node.is_continuous:
            raise InfluenceError("a formula over continuous nodes takes no exact value as evidence; give it a range")
    return stated


def what_to_type(node: Node) -> str:
    """Return a short hint on the evidence that a node takes."""
    if node.is_continuous:
        return "A range, like >1.5" if node.is_formula else "A value, or a range like >1.5"
    return "Enter any one…" if node.numbers is None else f"Any from {node.states[0]} to {node.states[-1]}"


def read_range(given: object) -> ValueRange:
    """Return the value or the range that evidence states. A pair includes its ends, and None is no end."""
    if not is_range(given):
        return ValueRange.at(_number(given))
    if isinstance(given, tuple | list):
        if len(given) != 2:
            raise InfluenceError("a range is a pair of its lowest and highest values, with None for no end")
        bounds = [(sign, _number(end)) for sign, end in zip((">=", "<="), given) if end is not None]
    else:
        bounds = [_bound(part) for part in _in_signs(str(given)).split(" and ")]
    low, excludes_low = max([(end, sign == ">") for sign, end in bounds if ">" in sign], default=(-math.inf, True))
    high, includes_high = min([(end, sign == "<=") for sign, end in bounds if "<" in sign], default=(math.inf, False))
    if low > high or (low == high and (excludes_low or not includes_high)):
        raise InfluenceError(f"no value lies between {low:g} and {high:g}, so that range has probability zero")
    return ValueRange(low, high, not excludes_low, includes_high)


def _bound(text: str) -> tuple[str, float]:
    match = _BOUND.match(text)
    if match is None:
        raise InfluenceError(f"'{text}' is no bound; write one such as >1.5 or <=2")
    return match[1], _number(match[2])


def _number(raw: object) -> float:
    cell = parse_cell(raw)
    if not isinstance(cell, float):
        raise InfluenceError(f"give a number such as 1.5, or a range such as >1.5, not '{raw}'")
    return cell


def range_as_typed(given: ValueRange) -> str:
    """Return the text that `read_range` reads as this value or range."""
    if given.is_point:
        return f"{given.low:.15g}"
    ends = [(">=" if given.includes_low else ">", given.low), ("<=" if given.includes_high else "<", given.high)]
    return " and ".join(f"{sign}{end:.15g}" for sign, end in ends if math.isfinite(end))
