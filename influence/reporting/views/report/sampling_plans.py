"""The sections of a report on a sampling plan."""

from collections.abc import Iterator

from influence.analysis.report.left_out import content_or_reason
from influence.analysis.report.plan_contents import PlanContents
from influence.inspection.plans.comparison import PlanComparison
from influence.inspection.plans.procedure import procedure_of
from influence.reporting.blocks import Block, Paragraph
from influence.reporting.figures.diagrams import page_diagram, page_outline
from influence.reporting.numbers import counted, rounded, rounded_count, rounded_percent
from influence.reporting.views.analysis import held_tornado, held_uncertainty, risk
from influence.reporting.views.common.phrases import series
from influence.reporting.views.common.plan_change import change_text, per_lot_and_year
from influence.reporting.views.common.worth import Scale
from influence.reporting.views.inspection import plan_comparison
from influence.reporting.views.inspection.plan_curves import curve_charts
from influence.reporting.views.inspection.procedures import bench_blocks, plan_sentence
from influence.reporting.views.report.assumptions import assumptions_section
from influence.reporting.views.report.builder import ReportDraft, ReportSection, left_out_section
from influence.reporting.views.report.decision import average_paragraph, cost_table


def recommendation_section(draft: ReportDraft[PlanContents]) -> Iterator[Block]:
    """Yield the plan, what it costs, and what a change to it brings."""
    contents = draft.contents
    plans, figures, scale = contents.plans, contents.figures, Scale.of(contents.problem)
    rule = plan_sentence(contents.course.plan, contents.course.lot)
    lines = [f"{contents.course.name}: {rule}.", f"It {_worth(contents, figures.expected_utility)}."]
    disposals = contents.course.lot.verdicts[1:]
    staged = procedure_of(contents.course.plan).bench_plan
    if len(disposals) > 1 and staged and staged.most_draws:
        lines.insert(1, f"For a lot that is not accepted, the bench table chooses {series(disposals, 'or')}.")
    yield Paragraph("\n".join(lines), "lead")
    profiles = content_or_reason(lambda: contents.risk)
    yield from risk.downside(profiles)
    for position, (name, present) in enumerate(contents.present_figures):
        risks = risk.added_risks(profiles, position)
        yield Paragraph(change_text(name, figures, present, scale.unit, plans.lots_per_year, risks), "lead")
        if present.expected_utility > -float("inf"):
            yield Paragraph(f"Your plan {name} {_worth(contents, present.expected_utility)}.")
    if not contents.overrules and not contents.is_chosen and not contents.is_limited:
        yield from _simpler_change(plans)
    yield Paragraph(_behaviour_text(contents))
    yield from cost_table(scale, contents.parts, plans.lots_per_year)
    if not contents.overrules:
        yield Paragraph(" ".join(_rival_sentences(contents)))
    value, was_searched = figures.expected_utility, contents.is_searched_on_average
    yield from average_paragraph(contents, value, contents.rivals, was_searched)


def _worth(contents: PlanContents, utility: float) -> str:
    """Return what a plan costs or is worth, by the lot and by the year."""
    scale, yearly = Scale.of(contents.problem), contents.plans.per_year(utility)
    text = f"{scale.worth(utility)} a lot on average"
    return text if yearly is None else f"{text}, or {scale.text(yearly)} a year"


def _simpler_change(plans: PlanComparison) -> Iterator[Block]:
    """Yield what the best single sample would save over the first plan in use, if that is something but not all."""
    if plans.against and 0 < plans.single.regret < plans.against[0].regret < float("inf"):
        unit = plans.lot.diagram.model.unit
        saving = per_lot_and_year(plans.saving_by_single(plans.against[0]), unit, plans.lots_per_year)
        yield Paragraph(f"A simpler change saves {saving}: {plan_sentence(plans.single.plan, plans.lot)}.")


def _behaviour_text(contents: PlanContents) -> str:
    figures = contents.figures
    draws = rounded_count(figures.expected_draws)
    clauses = [f"The {contents.course.name.lower()} draws {draws} {'unit' if draws == '1' else 'units'} on average"]
    if figures.accept_bad is not None:
        clauses.append(f"accepts {rounded_percent(figures.accept_bad)} of the bad lots")
    if figures.reject_good is not None:
        clauses.append(f"rejects {rounded_percent(figures.reject_good)} of the good lots")
    lot = contents.plans.lot
    # On average, the counts that meet the condition differ from draw to draw.
    rule = lot.conforming_condition if contents.overrules else lot.conforming_rule
    return f"{series(clauses)}. A lot is good when {rule}."


def _rival_sentences(contents: PlanContents) -> Iterator[str]:
    """Yield how the plan stands beside the best one, the best single one and no test."""
    plans, scale = contents.plans, Scale.of(contents.problem)
    if (lead := contents.lead_over(plans.best)) < 0:
        saving = per_lot_and_year(-lead, scale.unit, plans.lots_per_year)
        which = "Without the risk limits, the best plan" if contents.is_limited else "The best plan"
        yield f"{which} would save {saving} more: {plan_sentence(plans.best.plan, plans.lot)}."
    else:
        held = f" in batches of {plans.batch:,}" if plans.is_held_to_batches else ""
        yield f"Under the model's assumptions, no plan of up to {plans.lot.most:,} draws{held} does better."
    lead = contents.lead_over(plans.single)
    if plans.single.plan.most_draws and 0 < lead < float("inf"):
        yield f"The best single sample, of {counted(plans.single.plan.most_draws, 'unit')}, {scale.behind(lead)} a lot."
    if 0 < (lead := contents.lead_over(plans.no_test)) < float("inf"):
        yield f"Beside no test at all, the plan saves {rounded(lead, scale.unit)} a lot."


def plans_section(draft: ReportDraft[PlanContents]) -> Iterator[Block]:
    """Yield the plans side by side, and the charts of the plan and of those in use."""
    contents = draft.contents
    if contents.overrules:
        yield Paragraph("These are at the stated values, where the best plan is not the one that is best on average.")
    yield from plan_comparison.compared(contents.plans)
    if contents.course.plan is contents.plans.single.plan:
        yield from plan_comparison.value_by_size(contents.plans)
    if contents.assessments:
        yield from curve_charts(contents.assessments)


def model_section(draft: ReportDraft[PlanContents]) -> Iterator[Block]:
    """Yield the diagram. It has no bars, which could show only a single sample."""
    yield page_diagram(page_outline(draft.contents.problem.diagram), None)


def risk_section(draft: ReportDraft[PlanContents]) -> Iterator[Block]:
    """Yield how one lot can turn out."""
    yield from risk.overview(draft.contents.risk)


def sensitivity_section(draft: ReportDraft[PlanContents]) -> Iterator[Block]:
    """Yield what keeping the plan would lose across each range."""
    if result := draft.contents.sensitivity:
        yield from held_tornado.body(result)


def uncertainty_section(draft: ReportDraft[PlanContents]) -> Iterator[Block]:
    """Yield how the plan fares over the parameters' distributions."""
    if result := draft.contents.uncertainty:
        yield from held_uncertainty.body(result)


def bench_section(draft: ReportDraft[PlanContents]) -> Iterator[Block]:
    """Yield the plan for whoever carries it out, unless it draws nothing."""
    plan, lot = draft.contents.course.plan, draft.contents.course.lot
    if not plan.most_draws:
        return
    yield Paragraph(draft.title, "note")
    yield from bench_blocks(plan, lot)


PLAN_SECTIONS: list[ReportSection[PlanContents]] = [
    ReportSection("recommendation", "Recommendation", recommendation_section),
    ReportSection("plans", "Sampling plans", plans_section, command="plan optimize"),
    ReportSection("risk", "The risk", risk_section, command="risk"),
    ReportSection("sensitivity", "If the figures are off", sensitivity_section, command="tornado"),
    ReportSection("uncertainty", "Uncertain parameters", uncertainty_section, command="uncertainty"),
    ReportSection("bench", "At the bench", bench_section, own_page=True),
    ReportSection("model", "The model", model_section),
    ReportSection(None, "Left out", left_out_section),
    ReportSection("assumptions", "Assumptions", assumptions_section),
]
