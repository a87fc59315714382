"""The verdict of a variables plan."""

from collections.abc import Iterator

from influence.inspection.procedures.variables import MeasuredVerdict
from influence.reporting.blocks import Block, Column, Paragraph, Table
from influence.reporting.numbers import amount, counted
from influence.reporting.views.inspection.lot_rows import action_text
from influence.reporting.views.inspection.procedures import headline
from influence.reporting.views.inspection.qualities import rate_text
from influence.reporting.views.registry import view


@view.register
def show(result: MeasuredVerdict) -> Iterator[Block]:
    """Yield the verdict, and the figures that it rests on."""
    plan = result.plan
    action = action_text(result.action, result.draw_next)
    yield Paragraph(f"With {counted(len(result.measurements), 'measurement')}: {action}.", "lead")
    if not result.draw_next:
        spread = "known sigma" if plan.is_known else "standard deviation"
        yield Paragraph(f"Mean {result.mean:,.8g}, {spread} {amount(result.sd)}.")
        columns = [Column("Limit"), Column("At", "exact"), Column("Mean inside it by", "number"), Column("k", "exact")]
        rows = [(side, result.limits[side], index, plan.k) for side, index in result.indices.items()]
        yield Table(columns, rows, note="The last two are in standard deviations.")
        if result.estimated_outside is not None:
            yield Paragraph(f"An estimated {rate_text(result.estimated_outside)} of the lot is beyond the limits.")
    if result.outside:
        yield Paragraph(f"Beyond a limit, whatever the verdict: {counted(result.outside, 'measured unit')}.", "warning")
    yield headline(plan)._replace(role="note")
    yield Paragraph("The verdict supposes that the measurements are normal.", "note")
    yield from (Paragraph(note, "note") for note in result.notes)
