"""The numbers of a Netica node: from its probabilities, its function table or its equation."""

import re
from collections.abc import Mapping

import numpy as np

from influence.formats.common.brace_syntax import SLASH_COMMENTS, Statement, list_in, text_in, words
from influence.formats.common.drafts import Draft, Drafts
from influence.formats.common.states import certain, deterministic_rows, numbers_in, positions_of
from influence.formats.netica.strings import prose_in
from influence.model.errors import InfluenceError, located, unknown
from influence.model.formula.numerals import read_number
from influence.model.nodes import CHANCE, UTILITY

NodeFields = dict[str, Statement]
IMPOSSIBLE = "@imposs"
UNDEFINED = ("@undef", "*")
_EQUATION = re.compile(r"\s*(\w+)\s*\(([^()|]*\|)?[^()]*\)\s*=(.*)", re.DOTALL)


def numbers_of(
    drafts: Drafts, draft: Draft, fields: NodeFields, constants: Mapping[str, NodeFields]
) -> np.ndarray | None:
    """Return a node's table if it is complete, else that of its equation, or None if it has neither."""
    key = "functable" if "functable" in fields else "probs"
    entries = words(fields[key].text) if key in fields else []
    if not entries or any(mark in entries for mark in UNDEFINED):
        equation = prose_in(fields, "equation")
        return _from_equation(drafts, draft, equation, fields, constants) if equation.strip() else None
    with located(line=fields[key].line):
        if key == "probs":
            if draft.kind == UTILITY:
                raise InfluenceError("a utility with probabilities is not read; give it a value for each row")
            return numbers_in(["0" if entry == IMPOSSIBLE else entry for entry in entries])
        if draft.kind == UTILITY:
            return _utilities(draft, list_in(fields, "states"), entries)
        positions = {entry: _position(draft, entry) for entry in dict.fromkeys(entries)}
        drafts.reserve(draft, len(entries) * len(draft.states))
        return certain([positions[entry] for entry in entries], len(draft.states))


def _utilities(draft: Draft, states: tuple[str, ...], entries: list[str]) -> np.ndarray:
    """Return the values in a utility's function table. An entry is a number, or names a level by position or state."""
    levels = [] if draft.levels is None else [str(level) for level in draft.levels]
    meanings = {f"#{at}": level for at, level in enumerate(levels)}
    meanings.update(zip(states, levels))
    meanings[IMPOSSIBLE] = "0"
    numbers = numbers_in([meanings.get(entry, entry) for entry in entries])
    return np.where([entry == IMPOSSIBLE for entry in entries], -np.inf, numbers)


def _position(draft: Draft, entry: str) -> int:
    """Return the state that an entry of a function table means; -1, which gives a row of zeros, if impossible."""

    if entry == IMPOSSIBLE:
        return -1
    for names in (draft.states, [f"#{at}" for at in range(len(draft.states))]):
        if entry in names:
            return names.index(entry)
    number = read_number(entry)
    position = -1 if number is None else int(positions_of(number, draft.states, _levels(draft)))
    if position < 0:
        raise InfluenceError(unknown("state", entry, draft.states))
    return position


def _levels(draft: Draft) -> np.ndarray:
    """Return what each state counts as in an equation: its level, its truth or else its position."""
    if draft.levels is not None:
        return draft.levels
    names = [state.lower() for state in draft.states]
    if set(names) in ({"true", "false"}, {"yes", "no"}, {"present", "absent"}, {"on", "off"}):
        return np.array([float(name in ("true", "yes", "present", "on")) for name in names])
    return np.arange(len(names), dtype=float)


def _from_equation(
    drafts: Drafts, draft: Draft, equation: str, fields: NodeFields, constants: Mapping[str, NodeFields]
) -> np.ndarray:
    """Return the table of `X (parents) = value`, or of `P (X | parents) = probability`."""
    from influence.formats.common.expression_syntax import NETICA, parse_one
    from influence.formats.common.expressions import ExpressionScope

    if not (match := _EQUATION.fullmatch(re.sub(SLASH_COMMENTS, " ", equation))):
        raise InfluenceError("its equation must start like 'X (A, B) =' or 'P (X | A, B) ='; correct it")
    is_probability = draft.kind == CHANCE and (match[1] != draft.name or bool(match[2]))
    shape = drafts.shape(draft)
    axes = [drafts[name] for name in draft.parents]
    if is_probability:
        axes.append(draft)
    aliases = _link_names(fields)
    scope = ExpressionScope(NETICA, (state for each in [*axes, draft] for state in each.states))
    for name, own in constants.items():
        if (value := read_number(text_in(own, "value"))) is not None:
            scope.add_number(aliases.get(name) or name, np.asarray(value))
    grids = np.indices(shape[: len(axes)], sparse=True)
    for axis, codes in zip(axes, grids):
        scope.add_node(aliases.get(axis.name) or axis.name, axis.states, codes, _levels(axis))
    expression = parse_one(match[3], NETICA)
    if is_probability or draft.kind == UTILITY:
        table = np.broadcast_to(scope.number(expression), shape)
    else:
        rows = deterministic_rows(scope.value(expression), draft.states, _levels(draft))
        table = np.broadcast_to(rows, shape)
    drafts.require_defined(draft, table)
    return table.copy()


def _link_names(fields: NodeFields) -> dict[str, str]:
    """Return the name by which the equation knows each parent; empty where that is the parent's own."""
    if "inputs" not in fields:
        return {}
    links = fields["inputs"].text.strip("()").split(",")
    return {parent: link.strip() for parent, link in zip(list_in(fields, "parents"), links)}
