"""A node's card: its monitor, and a size that no evidence changes, so that no card moves under the pointer."""

import math
from typing import NamedTuple

from rich.cells import cell_len

from influence.analysis.beliefs.bands import BandRoom
from influence.analysis.beliefs.monitors import Monitor
from influence.api.arguments.ranges import range_as_typed, what_to_type
from influence.engine import Problem
from influence.model.continuous.intervals import ValueRange
from influence.model.json_types import JsonObject
from influence.model.nodes import CHANCE, DECISION, Node
from influence.reporting.numbers import amount, percent

MOST_SUGGESTIONS = 100
USUAL_CHOICES = 4  # that a strategy takes among many options; the card scrolls to any more
# In pixels, as in board.css.
NARROWEST, WIDEST, LETTER, LINE, PADDING = 220, 340, 7.4, 16, 8
BESIDE_A_TITLE, BESIDE_A_LABEL = 44, 122


class CardSize(NamedTuple):
    """In pixels. Each bar is a `row` high."""

    width: int
    height: int
    row: int

    @classmethod
    def of(cls, node: Node, title: str) -> "CardSize":
        """Return a size with room for the whole title, and for as many bars and as long a label as it can have."""
        room = BandRoom.of(node)
        label = max(map(cell_len, room.labels), default=0)
        wanted = max(BESIDE_A_TITLE + LETTER * cell_len(title), BESIDE_A_LABEL + LETTER * label)
        width = math.ceil(min(max(wanted, NARROWEST), WIDEST))
        row = PADDING + LINE * _lines(label, width - BESIDE_A_LABEL)
        head = 3 * PADDING + LINE * _lines(cell_len(title), width - BESIDE_A_TITLE)
        if room.has_each_state:
            return cls(width, head + row * max(room.most, 1), row)
        bars = USUAL_CHOICES if node.kind == DECISION else room.most
        box = LINE + PADDING  # in which to type a state that has no bar
        return cls(width, head + box + row * bars, row)


def _lines(letters: int, room: float) -> int:
    """Return the lines that a text needs. One that wraps leaves about a fifth of each empty."""
    return 1 if letters * LETTER <= room else math.ceil(letters * LETTER / (0.8 * room))


def card(problem: Problem, node: Node, monitor: Monitor) -> JsonObject:
    """Return what the card shows. `entry` is the key of the address that a click on it sets."""
    conditions, has_box = problem.conditions, not BandRoom.of(node).has_each_state
    # A range of a test's score is no result, so a click on its band would leave the test on offer.
    takes_ranges = node.kind == CHANCE and node.name not in problem.diagram.tests
    spans = [span if takes_ranges else None for span in monitor.ranges]
    known = None if node.name in conditions.ranges else conditions.known.get(node.name)
    return {
        "name": node.name,
        "description": node.description,
        "kind": node.kind,
        "entry": f"{'fix' if node.kind == DECISION else 'given'}.{node.name}",
        "known": monitor.known,
        "state": None if known is None else node.states[known],
        "bars": [
            {"label": label, "share": share, "text": percent(share), "enters": _entered(node, label, span)}
            for (label, share), span in zip(monitor.bars, spans)
        ],
        "prompt": _prompt(node, takes_ranges) if has_box else "",
        "suggestions": node.states[:MOST_SUGGESTIONS] if has_box and node.numbers is None else (),
        "value": "" if monitor.expectation is None else amount(monitor.expectation, monitor.unit),
    }


def _prompt(node: Node, takes_ranges: bool) -> str:
    return "Its exact value" if node.is_continuous and not takes_ranges else what_to_type(node)


def _entered(node: Node, label: str, span: ValueRange | None) -> str | None:
    """Return the state or the range that a click on a bar enters, if any."""
    if span is not None:
        return range_as_typed(span)
    return None if node.is_continuous or node.find(label) is None else label
