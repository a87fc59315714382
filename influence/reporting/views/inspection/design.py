"""A plan designed from risks."""

from collections.abc import Iterator

from influence.inspection.operating_curves.design import Design
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.numbers import amount, percent
from influence.reporting.views.inspection.plan_curves import plan_charts
from influence.reporting.views.inspection.plan_rules import bench_table
from influence.reporting.views.inspection.procedures import headline, procedure_blocks
from influence.reporting.views.inspection.qualities import (
    WITHOUT_FALSE_ALARMS,
    process_text,
    quality_text,
    quality_title,
    rate_text,
)
from influence.reporting.views.registry import view


@view.register
def design(result: Design) -> Iterator[Block]:
    """Yield the designed plan, the risks that it really has, and its charts."""
    risks, lines = result.risks, result.wald
    if lines:
        yield Paragraph("Wald's sequential test: draw one unit at a time, and count the positives in n draws.", "lead")
        yield Paragraph(f"Accept at or below {lines.accept:.3f} + {lines.slope:.3g} n")
        yield Paragraph(f"Reject at or above {lines.reject:.3f} + {lines.slope:.3g} n")
    else:
        yield headline(result.plan)
        yield from procedure_blocks(result.plan)
    yield Paragraph(process_text(result.assessment.process), "note")
    if result.objective and risks.rql is not None:
        objective, percentile = result.objective
        yield Paragraph(
            f"A lot in which just {rate_text(percentile)} of the units meet the objective of {amount(objective)} "
            f"log10 cfu/g has a mean of {quality_text(result.assessment, risks.rql)}, which is the RQL."
        )
    yield _risks_table(result)
    if result.misses_alpha:
        yield Paragraph(f"The producer's risk is above the {percent(risks.alpha)} asked.", "warning")
    if result.misses_beta:
        yield Paragraph(f"The consumer's risk is above the {percent(risks.beta)} asked.", "warning")
    if result.clean_lots_rejected is not None:
        sentence = f"False alarms alone reject {percent(result.clean_lots_rejected)} of clean lots."
        yield Paragraph(sentence, "warning" if result.clean_lots_rejected > risks.alpha else "note")
    if lines and (staged := result.assessment.procedure.bench_plan):
        yield bench_table(staged)
        yield Paragraph(f"Other commands take this plan as {result.plan.name}", "note")
    yield from plan_charts(result.assessment, lines.horizon // 8 + 1 if lines else 1)


def _risks_table(result: Design) -> Table:
    """Return the risks that were asked for beside the exact ones."""
    points, risks = result.assessment.points, result.risks
    good, bad = (quality_text(result.assessment, points.rate[end]) for end in (0, -1))
    rows: list[list[Entry]] = []
    if result.producer_risk is not None:
        rows.append(
            ["Producer's: a lot at the AQL is rejected", good, risks.alpha, result.producer_risk, points.asn[0]]
        )
    rows.append(["Consumer's: a lot at the RQL is accepted", bad, risks.beta, result.consumer_risk, points.asn[-1]])
    note = ""
    if (unaided := result.consumer_risk_without_false_alarms) is not None:
        rows.append(["Consumer's, without false alarms", bad, None, unaided, None])
        note = WITHOUT_FALSE_ALARMS
    columns = [Column("Risk"), Column(quality_title(result.assessment), "number"), Column("Asked", "probability")]
    columns.append(Column("Exact", "probability"))
    if result.wald:
        columns.append(Column("ASN", "number"))
    return Table(columns, [row[: len(columns)] for row in rows], note=note)
