"""The sections that test the recommendation, each a shorter form of an analysis's own view."""

from collections.abc import Iterator
from functools import singledispatch

from influence.analysis.cost_effectiveness.incremental_tornado import IncrementalTornado
from influence.analysis.information.value_of_information import ValueOfInformation
from influence.analysis.report.analyses import ReportedSensitivity
from influence.analysis.report.contents import DecisionContents
from influence.analysis.report.left_out import content_or_reason
from influence.analysis.requirements.requirement_tornado import RequirementTornado
from influence.analysis.requirements.requirement_uncertainty import RequirementUncertainty
from influence.analysis.subject.held_tornado import HeldTornado
from influence.analysis.uncertainty.analysis import Uncertainty
from influence.analysis.uncertainty.parameter_draws import drawn_parameters
from influence.engine import Problem
from influence.model.formula.parsing import Formula
from influence.model.nodes import DECISION
from influence.reporting.blocks import Block, Paragraph
from influence.reporting.numbers import rounded
from influence.reporting.views.analysis import (
    frontier,
    held_tornado,
    incremental_tornado,
    risk,
    sweep,
    tornado,
    uncertainty,
)
from influence.reporting.views.analysis import value_of_information as information
from influence.reporting.views.common.coverage import parameter_titles
from influence.reporting.views.common.phrases import title_of
from influence.reporting.views.common.worth import Scale
from influence.reporting.views.report.builder import ReportDraft
from influence.reporting.views.requirements import requirement_tornado, requirement_uncertainty

FEWEST_BARS = 3  # that are worth a chart


def risk_section(draft: ReportDraft[DecisionContents]) -> Iterator[Block]:
    """Yield the risk profile's headline, chart and summary."""
    result = draft.contents.analyses.risk
    if result is None:
        return
    # A payer would take one patient's spread for the doubt about the mean, which is far smaller.
    if len(result.problem.diagram.model.criteria) == 2:
        text = "This is how one case, such as one patient, may turn out. Over many such cases, chance averages out."
        if drawn_parameters(result.problem) and draft.wants("uncertainty"):
            text += " The doubt about the average itself is under 'Uncertain parameters'."
        yield Paragraph(text)
    yield from risk.overview(result)


def frontier_section(draft: ReportDraft[DecisionContents]) -> Iterator[Block]:
    """Yield the efficient frontier of two criteria."""
    if result := draft.contents.analyses.frontier:
        yield from frontier.body(result)
        moved = content_or_reason(lambda: draft.contents.analyses.incremental_sensitivity)
        if isinstance(moved, IncrementalTornado):
            yield from incremental_tornado.body(moved, "incremental-tornado")


def information_section(draft: ReportDraft[DecisionContents]) -> Iterator[Block]:
    """Yield what is most worth knowing before the first decision."""
    result = draft.contents.analyses.information
    if result is None or not result.gains:
        return
    yield from _requirements_aside(draft, result)
    yield from _information_lead(result)
    # Under requirements a noisy test can be worth more, as it lets a strategy take a risk in a share of the cases.
    if result.value and not (result.gains[0].is_within_error or result.gap or draft.contents.problem.goal):
        yield Paragraph("No test of it, however good, is worth more than that.")
    yield from _unexamined_parameters(result.problem)
    yield information.gain_table(result)
    worthwhile = [each for each in result.gains if each.value and not each.is_within_error]
    if len(worthwhile) >= FEWEST_BARS:
        yield information.figure(result)


def _requirements_aside(draft: ReportDraft[DecisionContents], result: ValueOfInformation) -> Iterator[Block]:
    """Yield a warning, and the command that does better, if the values were found without the requirements."""
    if result.problem.goal == draft.contents.solution.problem.goal:
        return
    # They cost nothing without the information, and with it no strategy that qualifies beats the best of all.
    text = "This section leaves the requirements aside, as it would take too long with them."
    yield Paragraph(f"{text} With them, a value may be lower. This command keeps to them:", "warning")
    yield draft.command("voi")


def _information_lead(result: ValueOfInformation) -> Iterator[Block]:
    problem = result.problem
    decision = title_of(problem, result.before)
    if result.gains[0].is_within_error:
        yield Paragraph(information.lead(result), "lead")
    elif result.value:
        node, gain = title_of(problem, *result.gains[0].nodes), rounded(result.value, problem.diagram.model.unit)
        when = " in every period" if len(problem.diagram.every(result.before, DECISION)) > 1 else ""
        verb = "save" if Scale.of(problem).is_cost else "add"
        yield Paragraph(f"Knowing {node} before deciding on {decision}{when} would {verb} {gain}.", "lead")
    elif result.is_conclusive:
        examined = title_of(problem, *(gain.nodes[0] for gain in result.gains))
        verdict = "is not worth" if len(result.gains) == 1 else "are each, on their own, not worth"
        yield Paragraph(f"{examined} {verdict} finding out before deciding on {decision}.", "lead")


def _unexamined_parameters(problem: Problem) -> Iterator[Block]:
    """Yield that the value of knowing a parameter is not among those found, and where it is."""
    drawn, parameters = drawn_parameters(problem), problem.diagram.model.parameters
    # One that is worked out from others is as well known as they are.
    derived = {name for name, each in parameters.items() if isinstance(each.value, Formula) and each.value.names}
    others = [name for name in parameters if name not in drawn and (name not in derived or name in problem.settings)]
    sentences = ["Only chance nodes are examined here."]
    if drawn:
        sentences.append(
            "What it is worth to know a parameter that has a distribution is under 'Uncertain parameters'."
        )
    if others:
        sentences.append(f"Taken as known: {parameter_titles(problem, others)}.")
    if drawn or others:
        yield Paragraph(" ".join(sentences), "note")


def sensitivity_section(draft: ReportDraft[DecisionContents]) -> Iterator[Block]:
    """Yield the tornado, and then the whole range of the weightiest parameter that changes the advice."""
    if result := draft.contents.analyses.sensitivity:
        yield from findings(result)


def uncertainty_section(draft: ReportDraft[DecisionContents]) -> Iterator[Block]:
    """Yield the uncertainty analysis. What is best on average is the headline."""
    if result := draft.contents.analyses.uncertainty:
        yield from findings(result)


@singledispatch
def findings(result: object) -> Iterator[Block]:
    """Return what a report shows of a tornado or an uncertainty analysis, of whichever kind."""
    raise TypeError(f"a report does not show a {type(result).__name__}")


findings.register(HeldTornado, held_tornado.body)
findings.register(RequirementTornado, requirement_tornado.body)
findings.register(RequirementUncertainty, requirement_uncertainty.body)


@findings.register
def _draws(result: Uncertainty) -> Iterator[Block]:
    yield from uncertainty.overview(result)
    yield from (Paragraph(text, "warning") for text in result.warnings)


@findings.register
def _switching_points(result: ReportedSensitivity) -> Iterator[Block]:
    yield from tornado.body(result.tornado)
    if result.sweep:
        scale = Scale.of(result.tornado.problem)
        yield sweep.figure(result.sweep, scale)
        if len(result.sweep.switches) > result.named_switches:
            yield sweep.switch_table(result.sweep, scale)


def study_section(draft: ReportDraft[DecisionContents]) -> Iterator[Block]:
    """Yield what a further study is worth at each size, if one was described."""
    if result := draft.contents.study:
        from influence.reporting.views.learning import study

        yield from study.body(result)
        for text in result.warnings:
            if text not in draft.contents.problem.warnings:
                yield Paragraph(f"{text[0].upper()}{text[1:]}.", "warning")
