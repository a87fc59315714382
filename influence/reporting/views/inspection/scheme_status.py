"""Where a scheme stands after a record of lots."""

from collections.abc import Iterator

from influence.inspection.plans.stage_rules import rule_sentence
from influence.inspection.procedures.scheme_status import LotSeries, SchemeStatus
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.numbers import counted, percent
from influence.reporting.views.inspection.lot_rows import MOST_LOTS, action_text, record_columns
from influence.reporting.views.inspection.procedures import headline, severities_table
from influence.reporting.views.registry import view

DISCONTINUED = "Acceptance is discontinued until the supplier has put things right. It then resumes on tightened."


@view.register
def show(result: SchemeStatus) -> Iterator[Block]:
    """Yield what applies today: for one series with its lots, and for several as a row each."""
    if result.by:
        yield Paragraph(f"Today, under {result.series[0].scheme.name}:", "lead")
        columns = [*map(Column, result.by), Column("Lots", "count"), *map(Column, ("Inspection", "Rule", "Outlook"))]
        rows: list[list[Entry]] = [
            [*each.labels, len(each.lots), each.standing.severity, _rule(each), _outlook(each)]
            for each in result.series
        ]
        yield Table(columns, rows, note="An export has the verdict on each lot.")
    else:
        yield from _one_series(result.series[0])
    yield from (Paragraph(note, "note") for note in result.notes)


def _rule(series: LotSeries) -> str:
    severity = series.severity
    rule = rule_sentence(severity.passing)
    if severity.numbers and severity.plan is not severity.passing:
        n, accept, reject = severity.numbers
        rule = f"draw {n:,}, with the acceptance number {accept:,} and the rejection number {reject:,}"
    return rule if severity.frequency == 1 else f"on a random {percent(severity.frequency)} of lots, {rule}"


def _outlook(series: LotSeries) -> str:
    return DISCONTINUED if series.is_discontinued else series.scheme.outlook(series.standing)


def _one_series(series: LotSeries) -> Iterator[Block]:
    last, records = series.lots[-1], series.records
    today = f"Today, after {counted(len(series.lots), 'lot')}: {series.standing.severity} inspection; {_rule(series)}."
    yield Paragraph(DISCONTINUED if series.is_discontinued else today, "lead")
    if not series.is_discontinued:
        yield Paragraph(_outlook(series))
    action = action_text(last.action, last.draw_next)
    yield Paragraph(f"The last lot, with {records.found[-1]:,} found in {records.drawn[-1]:,}: {action}.")
    columns = [*record_columns(records), *map(Column, ("Inspection", "Action", "Switch"))]
    rows: list[list[Entry]] = []
    for cells, lot in zip(records.rows[-MOST_LOTS:], series.lots[-MOST_LOTS:]):
        change = "" if lot.next_severity == lot.severity else f"to {lot.next_severity}"
        inspection = lot.severity if lot.judged_on == lot.severity else f"{lot.judged_on} ({lot.severity} was due)"
        rows.append([*cells, inspection, lot.action, "discontinued" if lot.discontinues else change])
    note = f"The last {MOST_LOTS}; an export has them all." if len(series.lots) > MOST_LOTS else ""
    yield Table(columns, rows, note=note).filled()
    yield headline(series.scheme)._replace(role="plain")
    yield severities_table(series.scheme)
