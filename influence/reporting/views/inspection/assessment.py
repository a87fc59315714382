"""How a plan treats lots of each quality."""

from collections.abc import Iterator

from influence.inspection.operating_curves.assessment import Assessment
from influence.inspection.operating_curves.process import HYPERGEOMETRIC
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.numbers import counted, percent
from influence.reporting.views.inspection.plan_curves import plan_charts
from influence.reporting.views.inspection.procedures import headline, procedure_blocks
from influence.reporting.views.inspection.qualities import (
    WITHOUT_FALSE_ALARMS,
    concentration_text,
    process_text,
    quality_text,
    quality_title,
    rate_text,
)
from influence.reporting.views.registry import view


@view.register
def show(assessment: Assessment) -> Iterator[Block]:
    """Yield each plan's rule and figures, then the plans side by side, and the charts."""
    for each in assessment.plans:
        yield from _figures(each)
    if assessment.others:
        columns = [(Column(each.plan.name, "probability"), each.points.accept_probability) for each in assessment.plans]
        qualities = [quality_text(assessment, each) for each in assessment.points.rate]
        yield Table.of_columns(
            [(Column(quality_title(assessment), "number"), qualities), *((own, v.tolist()) for own, v in columns)],
            "Lots accepted by each plan",
        )
    yield from plan_charts(assessment)


def _figures(assessment: Assessment) -> Iterator[Block]:
    """Yield one plan's rule, its figures at each rate, its levels and its AOQL."""
    procedure = assessment.procedure
    yield headline(procedure)
    yield from procedure_blocks(procedure)
    yield Paragraph(process_text(assessment.process), "note")
    yield points_table(assessment)
    if procedure.can_be_discontinued and assessment.lots_per_year is None:
        yield Paragraph("Give the lots per year for the chance of discontinuation within one.", "note")
    if assessment.false_alarms:
        yield Paragraph(f"False alarms alone reject {percent(assessment.false_alarms.clean_rejected)} of clean lots.")
    yield from _levels(assessment)
    if assessment.aoql:
        limit, rate = (quality_text(assessment, each) for each in assessment.aoql)
        lots = f"with {rate} defects per unit" if assessment.is_per_unit else f"{rate} defective"
        yield Paragraph(f"Worst outgoing quality (AOQL): {limit}, for lots {lots}.")
        if assessment.rate_past_aoql is not None:
            missed = assessment.missed_share
            yield Paragraph(
                f"That is the first peak. Sorting misses {rate_text(missed)} of the defective units, so lots over "
                f"{rate_text(assessment.rate_past_aoql)} defective go out worse still.",
                "note",
            )


def _levels(assessment: Assessment) -> Iterator[Block]:
    """Yield the qualities at which given shares of lots are accepted."""
    levels = {level: quality for level, quality in assessment.levels.items() if quality is not None}
    if not levels:
        return
    columns = [Column("Lots accepted", "number"), Column(quality_title(assessment), "number")]
    rows: list[list[Entry]] = [[f"{level}%", quality_text(assessment, each)] for level, each in levels.items()]
    if means := assessment.level_concentrations:
        columns += [Column("Geometric mean", "number"), Column("Arithmetic mean", "number")]
        for row, level in zip(rows, levels):
            row += map(concentration_text, means[level])
        if 5 in means:
            geometric = concentration_text(means[5][0])
            yield Paragraph(f"A lot is rejected 95% of the time at a geometric mean of {geometric}.", "lead")
    note = ""
    if assessment.process.model == HYPERGEOMETRIC:
        note = "Each is the least number of defective units at which no more than that share of lots is accepted."
    yield Table(columns, rows, "Quality levels", note)


def points_table(assessment: Assessment) -> Table:
    """Return the table of a plan's figures at each rate."""
    points = assessment.points
    columns: list[tuple[Column, list[Entry]]] = [
        (Column(quality_title(assessment), "number"), [quality_text(assessment, each) for each in points.rate]),
        (Column("Accepted", "bar"), points.accept_probability.tolist()),
    ]
    notes = []
    if assessment.procedure.is_about_concentration:  # every lot has the same sample, and few think in logarithms
        columns.append((Column("Geometric mean", "number"), [concentration_text(10**each) for each in points.rate]))
    else:
        columns.append((Column("ASN, curtailed" if assessment.curtail else "ASN", "number"), points.asn.tolist()))
        notes.append("ASN: units drawn on average.")
    if points.aoq is not None:
        columns.append((Column("AOQ", "number"), [quality_text(assessment, each) for each in points.aoq]))
        outgoing = "defects per unit" if assessment.is_per_unit else "share defective"
        tested = "" if points.ati is None else ", and ATI the units tested"
        notes.append(f"If rejected lots are sorted, AOQ is the {outgoing} going out{tested}.")
    if points.ati is not None:
        columns.append((Column("ATI", "number"), points.ati.tolist()))
    columns += [(Column(each.title, "probability"), each.values.tolist()) for each in assessment.extra_figures]
    if alarms := assessment.false_alarms:
        columns.append((Column("Accepted without false alarms", "probability"), alarms.accept_probability.tolist()))
        notes.append(WITHOUT_FALSE_ALARMS)
    if assessment.lots_per_year and assessment.procedure.can_be_discontinued:
        notes.append(f"A year is {counted(assessment.lots_per_year, 'lot')}, from a start on normal.")
    if assessment.rates_were_rounded:
        notes.append("Rates are rounded to a whole number of units in the lot.")
    return Table.of_columns(columns, note=" ".join(notes))
