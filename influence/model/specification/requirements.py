"""Requirements as they are written: a statistic of how a strategy turns out, and the limit that it must keep."""

import re
from typing import Literal

from attrs import field, frozen

from influence.model.errors import InfluenceError
from influence.model.formula.parsing import Cell, parse_cell

TOTAL = "total"
FORMS = "P(condition), P(condition | condition), mean(quantity) or cvar(20%)"

Kind = Literal["p", "mean", "cvar"]
_KINDS: dict[str, Kind] = {"p": "p", "mean": "mean", "cvar": "cvar"}
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]+`""")
_SIGNS = {">=": True, "≥": True, "<=": False, "≤": False}  # whether the limit is a floor


@frozen
class Statistic:
    """A chance, a mean or a CVaR. `argument` is the text of its event, its quantity or its tail."""

    text: str
    kind: Kind
    argument: str
    condition: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Statistic":
        """Parse the left side of a requirement, with nothing after it."""
        statistic, rest = _leading_statistic(text)
        if rest:
            raise InfluenceError(f"'{text}' goes on after {statistic.text}; write just {FORMS}")
        return statistic

    @property
    def is_chance(self) -> bool:
        return self.kind == "p"


@frozen
class Requirement:
    """A statistic with its `limit`, which is a floor or a cap."""

    text: str
    statistic: Statistic
    is_floor: bool
    limit: Cell
    line: int | None = field(default=None, eq=False)

    @classmethod
    def parse(cls, text: str, line: int | None = None) -> "Requirement":
        """Parse a text such as "P(total < 0) <= 10%"."""
        statistic, rest = _leading_statistic(text)
        sign = next((sign for sign in _SIGNS if rest.startswith(sign)), None)
        if sign is None or not rest.removeprefix(sign).strip():
            raise InfluenceError(f"'{text}' needs >= or <= and then a limit, as in P(total < 0) <= 10%")
        if statistic.kind == "cvar" and not _SIGNS[sign]:
            raise InfluenceError(
                f"{statistic.text} is the mean of the worst totals, so it takes a floor; "
                f"to cap a cost or a loss at 500, write {statistic.text} >= -500"
            )
        return cls(text.strip(), statistic, _SIGNS[sign], parse_cell(rest.removeprefix(sign)), line)

    @property
    def sign(self) -> int:
        """1 for a floor and -1 for a cap: the direction in which its statistic meets it better."""
        return 1 if self.is_floor else -1


@frozen
class Goal:
    """What a strategy must meet, and what it `maximizes` if not the expected total. A `sign` of -1 minimises that.

    One that is `for_all_cases` holds before anything that a decision sees is known, even if that is given as evidence.
    """

    requirements: tuple[Requirement, ...] = ()
    maximizes: Statistic | None = None
    sign: int = 1
    for_all_cases: bool = False

    def __bool__(self) -> bool:
        return bool(self.requirements or self.maximizes)


NO_GOAL = Goal()


def _leading_statistic(text: str) -> tuple[Statistic, str]:
    """Return the statistic that a text starts with, and the rest of the text."""
    text = text.strip()
    masked = _QUOTED.sub(lambda quoted: "x" * len(quoted[0]), text)
    opening = re.match(r"(\w+)\s*\(", masked)
    if opening is None or opening[1].casefold() not in _KINDS:
        raise InfluenceError(f"cannot read '{text}'; start it with {FORMS}")
    kind, start = _KINDS[opening[1].casefold()], opening.end()
    depth, ends = 1, []
    for position in range(start, len(masked)):
        depth += {"(": 1, ")": -1}.get(masked[position], 0)
        if depth == 0 or (depth == 1 and masked[position] == "|"):
            ends.append(position)
        if depth == 0:
            break
    if depth:
        raise InfluenceError(f"the brackets of '{text}' do not match")
    parts = [text[before + 1 : end].strip() for before, end in zip([start - 1, *ends], ends)]
    if not all(parts) or len(parts) > (1 if kind == "cvar" else 2):
        raise InfluenceError(f"cannot read '{text}'; write {FORMS}, and join conditions with 'and' or 'or'")
    for part in parts:
        parse_cell(part)
    return Statistic(text[: ends[-1] + 1], kind, *parts), text[ends[-1] + 1 :].strip()
