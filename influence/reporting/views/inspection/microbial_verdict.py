"""The verdict of a microbiological plan."""

from collections.abc import Iterator

from influence.inspection.procedures.microbial import MicrobialVerdict
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.numbers import counted
from influence.reporting.views.inspection.lot_rows import action_text
from influence.reporting.views.inspection.procedures import headline
from influence.reporting.views.registry import view


@view.register
def show(result: MicrobialVerdict) -> Iterator[Block]:
    """Yield the verdict, its reason, and each unit's class."""
    plan = result.plan
    action = action_text(result.action, result.draw_next)
    yield Paragraph(f"With {counted(len(result.counts), 'count')}: {action}.", "lead")
    reason = f"Above m: {counted(result.above_m, 'unit')}, with {plan.c:,} allowed."
    if plan.assay.is_three_class:
        reason += f" Above M: {counted(result.above_upper, 'unit')}, with none allowed."
    yield Paragraph(reason)
    units = enumerate(zip(result.counts, result.classes), 1)
    rows: list[list[Entry]] = [[number, count.text, name] for number, (count, name) in units]
    yield Table([Column("Unit", "count"), Column("cfu/g"), Column("Class")], rows)
    yield headline(plan)._replace(role="note")
    yield from (Paragraph(note, "note") for note in result.notes)
