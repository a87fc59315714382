"""The advice for lots whose results are in."""

from collections import Counter
from collections.abc import Iterator

from influence.inspection.plans.adviser import KEEP_DRAWING
from influence.inspection.plans.deciding import Verdicts
from influence.inspection.plans.stage_rules import span_text
from influence.reporting.blocks import Block, Column, Paragraph, Table
from influence.reporting.numbers import amount, counted, in_unit, percent
from influence.reporting.views.common.scenario import opening
from influence.reporting.views.inspection.lot_rows import MOST_LOTS, record_columns
from influence.reporting.views.inspection.qualities import rate_text
from influence.reporting.views.registry import view


@view.register
def verdicts(result: Verdicts) -> Iterator[Block]:
    """Yield the advice, and the rule that it follows."""
    yield from opening(result.problem)
    yield from _lone(result) if result.is_lone else _several(result)
    rule = "the best sequential policy"
    if result.plan:
        rule = f"the plan {result.plan.name}"
    elif result.batch:
        rule += f" in batches of {result.batch:,}"
    yield Paragraph(f"This follows {rule}. A lot conforms when {result.conforming_rule}.", "note")
    yield from (Paragraph(note, "note") for note in result.notes)


def _lone(result: Verdicts) -> Iterator[Block]:
    """Yield the advice for one result, with the value of each option."""
    advice, lot = result.advice[0], result.problem.lot
    more = f", {advice.draw_next:,} more before any verdict is possible" if advice.action == KEEP_DRAWING else ""
    yield Paragraph(f"With {advice.found:,} found in {advice.drawn:,}: {advice.action}{more}.", "lead")
    if advice.draw_to_accept and advice.draw_to_accept > advice.draw_next:
        yield Paragraph(f"It takes {advice.draw_to_accept:,} more, with no further positive, to accept the lot.")
    yield Paragraph(f"Probability that the lot conforms: {percent(advice.conforming_probability)}")
    yield Paragraph(
        f"Defective units in the lot of {lot.sampling.lot_size:,}: {amount(advice.expected_defective)} expected "
        f"({rate_text(result.expected_rate)}), and {span_text([result.interval])} "
        "with a probability of 90% or more."
    )
    unit = lot.diagram.model.unit
    rows = [
        [name, "forbidden" if value is None else value, "choose" if name == advice.action else ""]
        for name, value in advice.values.items()
    ]
    columns = [Column("Option"), Column(in_unit("Value from here", unit), "number"), Column("")]
    yield Table(columns, rows)


def _several(result: Verdicts) -> Iterator[Block]:
    """Yield a tally of the actions, and a row for each lot."""
    counts = Counter(advice.action for advice in result.advice)
    order = [name for name in (*result.problem.lot.verdicts, KEEP_DRAWING) if name in counts]
    lots = len(result.advice)
    yield Paragraph(f"{counted(lots, 'lot')}: {', '.join(f'{name} {counts[name]:,}' for name in order)}.", "lead")
    columns = [
        *record_columns(result.records),
        Column("Action"),
        Column("Draw next", "count"),
        Column("To accept", "count"),
        Column("Conforms", "bar"),
        Column("Expected defective", "number"),
    ]
    rows = [
        [
            *cells,
            advice.action,
            advice.draw_next or None,
            advice.draw_to_accept,
            advice.conforming_probability,
            advice.expected_defective,
        ]
        for cells, advice in zip(result.records.rows, result.advice[:MOST_LOTS])
    ]
    note = f"The first {MOST_LOTS}; --export FILE.csv writes them all." if lots > MOST_LOTS else ""
    if counts[KEEP_DRAWING]:
        note = f"Draw next: before any verdict is possible. To accept: if no further unit is positive. {note}".strip()
    yield Table(columns, rows, note=note)
