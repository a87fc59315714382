"""A plan's rule as a chart, and as a table for the person at the bench."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from influence.inspection.lots.lot import Lot
from influence.inspection.plans.plan import Arrival, Plan
from influence.inspection.plans.stage_rules import rule_sentence, span_text, stage_rule
from influence.reporting.blocks import Block, Column, Entry, Figure, Paragraph, Table
from influence.reporting.figures.charts import chart
from influence.reporting.views.inspection.plan_regions import draw_rule

CHART_STAGES = 2000


def bench_table(plan: Plan, lot: Lot | None = None, title: str = "At the bench") -> Table:
    """Return the rule as a table. Like stages share a row and, with `lot`, each disposal has a column."""
    disposals = lot.verdicts[1:] if lot else ("reject",)
    is_even = plan.is_evenly_spaced

    def row_key(arrival: Arrival) -> tuple[list[str], int | None]:
        return _stage_cells(plan, arrival, lot), None if is_even else arrival.stage

    rows: list[list[Entry]] = []
    for (rule, _), group in groupby(plan.arrivals(), row_key):
        draws = [arrival.drawn for arrival in group]
        rows.append([span_text([(draws[0], draws[-1])]), *rule])
    titles = ["Units drawn", "Accept", "Keep drawing", *(name[:1].upper() + name[1:] for name in disposals)]
    note = "Find the row for the units drawn so far, then the column that holds all the positives found so far."
    if len(plan.draws) > 1 and not (plan.is_unit_by_unit or plan.is_adaptive):
        note += f" Each batch is {plan.draws[0]:,} units" if is_even else " To keep drawing is to go on to the next row"
        note += f", up to {plan.most_draws:,} in all."
    table = Table([*map(Column, titles)], rows, title, note).filled()
    return table._replace(rows=[[entry or "-" for entry in row] for row in table.rows])


def _stage_cells(plan: Plan, arrival: Arrival, lot: Lot | None) -> list[str]:
    """Return the counts that lead to accepting, to going on and to each disposal, as text."""
    rule = stage_rule(plan, arrival, lot)
    going = span_text(rule.go_on)
    if plan.is_adaptive:
        going = "; ".join(f"{found:,}: {size:,} more" for found, size in arrival.next_draws().items())
    return [span_text(rule.accept), going, *(span_text(spans, rule.top) for spans in rule.disposals)]


def bench(plan: Plan, lot: Lot | None = None) -> Iterator[Block]:
    """Yield one page for the person who draws the units."""
    sentence = rule_sentence(plan, lot)
    yield Paragraph(f"{sentence[:1].upper()}{sentence[1:]}.", "lead")
    if plan.most_draws:
        yield bench_table(plan, lot, "")


def rule_chart(plan: Plan, most_stages: int = CHART_STAGES) -> Figure:
    """Return a chart of where the plan accepts, goes on and rejects, over the units drawn and the positives found."""
    stages = min(len(plan.draws), most_stages, CHART_STAGES)
    alt = f"The counts at which the plan accepts, goes on and rejects: {rule_sentence(plan)}."
    return chart("plan-rule", "When to accept, go on or reject", alt, partial(draw_rule, plan, stages))
