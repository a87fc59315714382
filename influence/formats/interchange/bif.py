"""Reading Bayesian networks in the BIF interchange format."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from influence.formats.common.brace_syntax import SLASH_COMMENTS, Statement, parse, unquoted, words
from influence.formats.common.drafts import CONTINUOUS, Draft, Drafts
from influence.formats.common.importing import assemble
from influence.formats.common.states import numbers_in
from influence.model.budget.limits import Limits
from influence.model.diagram import Model
from influence.model.errors import Faults, listed, located, unknown

_HEADING = re.compile(r"(network|variable|probability)\b(.*)", re.DOTALL)
_BETWEEN_COMMAS = re.compile(r"[(\[][-+\w. ]+,[-+\w. ]+[)\]]|[^,\s][^,]*")  # an interval such as (0, 5] is one name


def read(data: bytes, path: Path, limits: Limits) -> Model:
    """Return the Bayesian network in a BIF file."""
    if re.match(rb"(\xef\xbb\xbf)?\s*<", data):  # Weka and others give XMLBIF this extension too
        from influence.formats.interchange import xmlbif

        return xmlbif.read(data, path, limits)
    drafts, faults, title = Drafts(limits), Faults(), ""
    tables = []
    for item in parse(data, SLASH_COMMENTS).body or ():
        heading = _HEADING.match(item.text)
        names = words(heading[2]) if heading else []
        if not heading or item.body is None or not (names or heading[1] == "network"):
            raise item.unexpected("a network, variable or probability block")
        if heading[1] == "network":
            title = " ".join(names)
        elif heading[1] == "variable":
            drafts.add(_variable(" ".join(names), item))
        else:
            tables.append((heading[2], item))
    for listing, item in tables:
        name, *parents = _variables(listing, drafts)
        with faults.gather(item.line, name):
            draft = drafts[name]
            if draft.numbers is not None:
                raise item.error("it has a second probability block; keep one")
            draft.parents, draft.line = tuple(parents), item.line
            draft.numbers = _table(drafts, draft, item.body or [])
    faults.raise_any()
    header = Model(title="" if title.lower() == "unknown" else title)
    return assemble(header, drafts, path, "perfect", memory_reason="")


def _between_commas(text: str) -> tuple[str, ...]:
    return tuple(unquoted(part.strip()) for part in _BETWEEN_COMMAS.findall(text))


def _states(text: str, count: int) -> tuple[str, ...]:
    """Return the states in a list. Blanks may part them, or lie within them as in pgmpy; `count` tells which."""
    by_blanks, by_commas = tuple(words(text)), _between_commas(text)
    return by_commas if len(by_blanks) != count and len(by_commas) == count else by_blanks


def _variables(text: str, drafts: Drafts) -> Sequence[str]:
    """Return the names in `( child | parent, parent )`, which may hold blanks too."""
    by_commas = _between_commas(text.strip().removeprefix("(").removesuffix(")").replace("|", ","))
    return by_commas if all(name in drafts for name in by_commas) else words(text)


def _variable(name: str, item: Statement) -> Draft:
    """Return the node that a variable block declares."""
    draft = Draft(name, line=item.line)
    for inner in item.body or ():
        if count := re.fullmatch(r"type\s+discrete\s*\[\s*([0-9]{1,9})\s*\]", inner.text):
            draft.states = _states(" ".join(each.text for each in inner.body or ()), int(count[1]))
            if len(draft.states) != int(count[1]):
                raise draft.error(f"it declares {count[1]} states but lists {len(draft.states)}; correct one of them")
        elif re.match(r"type\s+continuous", inner.text):
            raise draft.error(CONTINUOUS)
        elif not inner.text.startswith("property"):
            raise inner.unexpected("'type discrete [n] { ... };' or a property")
    return draft


def _table(drafts: Drafts, draft: Draft, items: list[Statement]) -> np.ndarray | None:
    """Return the numbers in a probability block, which has one flat table or labelled rows; None if it is empty."""
    *sizes, width = drafts.shape(draft)
    rows: dict[tuple[str, ...], Statement] = {}
    default = None
    items = [item for item in items if not item.text.startswith("property")]
    for item in items:
        if item.text.startswith("("):
            key, _, numbers = item.text[1:].rpartition(")")
            states = _states(key, len(sizes))
            if states in rows:
                raise item.error(f"the row ({listed(states)}) is given twice; keep one")
            rows[states] = Statement(numbers, item.line)
        elif item.text.startswith("table") and len(items) == 1:
            with located(line=item.line):
                table = numbers_in(words(item.text.removeprefix("table")))
            # Unlike every other format, a flat table here runs through the node's own states slowest.
            return table.reshape(width, -1).T if table.size == math.prod(sizes) * width else table
        elif item.text.startswith("default"):
            if default:
                raise item.error("the default is given twice; keep one")
            default = Statement(item.text.removeprefix("default"), item.line)
        else:
            raise item.unexpected("one table, or rows such as '(yes, no) 0.1, 0.9;',")
    return _by_rows(drafts, draft, rows, default) if rows or default else None


def _by_rows(
    drafts: Drafts, draft: Draft, rows: dict[tuple[str, ...], Statement], default: Statement | None
) -> np.ndarray:
    """Return the table of labelled rows, with `default` for those that are left out."""
    shape = drafts.shape(draft)
    *sizes, width = shape
    all_rows = list(rows.items())
    if default:
        all_rows.append((draft.parents, default))
    cells: list[str] = []
    for states, row in all_rows:
        numbers = row.text.replace(",", " ").split()
        if len(numbers) != width:
            raise row.error(f"this row has {len(numbers)} numbers for {width} states; correct it")
        if len(states) != len(sizes):
            raise row.error(f"this row names {len(states)} states for {len(sizes)} parents; correct it")
        cells += numbers
    places = np.zeros(len(rows), int)
    for name, column in zip(draft.parents, zip(*rows)):
        positions = {state: at for at, state in enumerate(drafts[name].states)}
        found = [positions.get(state, -1) for state in column]
        if -1 in found:
            at = found.index(-1)
            raise list(rows.values())[at].error(unknown(f"state of {name},", column[at], positions))
        places = places * len(positions) + found
    given = numbers_in(cells).reshape(-1, width)
    table = np.full((math.prod(sizes), width), given[-1] if default else np.nan)
    table[places] = given[: len(rows)]
    if (missing := np.isnan(table)).any():
        place = np.unravel_index(missing.argmax(), shape)
        states = tuple(drafts[name].states[at] for name, at in zip(draft.parents, place))
        raise draft.error(f"the row ({listed(states)}) is missing; add it, or add a default")
    return table
