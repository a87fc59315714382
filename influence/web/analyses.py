"""The risk profile, the tornado and the report of the scenario on screen."""

from collections.abc import Iterator

from attrs import evolve

from influence.analysis.report.analyses import ReportedSensitivity
from influence.analysis.report.contents import DecisionContents
from influence.analysis.report.left_out import TooSlowForReportError
from influence.analysis.risk.profile import Risk
from influence.analysis.sensitivity.axes import ranged_parameters
from influence.analysis.sensitivity.node_bars import variable_nodes
from influence.api.reports import report
from influence.reporting.blocks import Block, Paragraph
from influence.reporting.layouts.html import to_page
from influence.reporting.views.analysis import risk as risk_view
from influence.reporting.views.analysis import tornado as tornado_view
from influence.reporting.views.common.scenario import conditions_text
from influence.reporting.views.report.analyses import findings
from influence.results.solution import Solution
from influence.web.scene import Scene
from influence.web.tornado import scenario_tornado

NOTHING_TO_VARY = Paragraph("There is nothing to vary: give a parameter a 'range' in the model's file.")


def risk(scene: Scene) -> Iterator[Block]:
    """Yield the distribution of the total given all the evidence, whose mean is the expected utility on screen."""
    solution = scene.solved
    # Solving again would be refused after late evidence, and could end a search at another strategy.
    if solution.late_evidence or solution.guarantee == "bounded":
        result = Risk.of_subject(DecisionContents(scene.problem, solution, {}).analyses.subject)
        result = evolve(result, problem=solution.from_start.problem)  # as only an optimum has an error
    else:
        result = Risk.of(scene.problem)
    yield from risk_view.comparison(result)
    yield Paragraph("This is at the parameters' values on screen.", "note")
    yield from _single_sample_note(scene)


def tornado(scene: Scene) -> Iterator[Block]:
    """Yield how the advice changes over each range. Where a report has a tornado of the scenario, it is that."""
    if not (ranged_parameters(scene.problem) or variable_nodes(scene.problem)):
        yield NOTHING_TO_VARY
    elif scene.staged and scene.staged.drawn:  # the advice on screen is then not the solution's
        yield from scenario_tornado(scene)
    elif reported := _reported_tornado(scene.solved):
        yield from _single_sample_note(scene)
        yield from reported
    else:
        yield from scenario_tornado(scene)


def _reported_tornado(solution: Solution) -> list[Block]:
    """Return the tornado that a report has of this solution, if it has one."""
    if solution.late_evidence or solution.overall or solution.problem.goal.maximizes:
        return []
    try:
        result = DecisionContents(solution.problem, solution, {}).analyses.sensitivity
    except TooSlowForReportError:
        return []
    if isinstance(result, ReportedSensitivity):
        return list(tornado_view.body(result.tornado))
    return list(findings(result)) if result else []


def _single_sample_note(scene: Scene) -> Iterator[Block]:
    if scene.problem.has_stages:
        yield Paragraph(f"This is about the best {scene.problem.strategy_noun}, which draws no more later.", "note")


def report_page(scene: Scene) -> str:
    """Return the report on the evidence that can be known before every decision, which names any other."""
    question, solution, problem = scene.question, scene.solution, scene.problem
    if solution:
        fixed = problem.conditions.fixed
        implied = {name: problem.diagram.nodes[name].states[fixed[name]] for name in solution.implied}
        question = question.without_evidence_on(solution.late_evidence).fixing(implied)
    title, *blocks = report(
        scene.model,
        require=question.require,
        maximize=question.maximize,
        risk_tolerance=question.risk_tolerance,
        **question.scenario,
    ).blocks()
    if solution and solution.late_evidence:
        name, value = scene.headline
        text = (
            f"Seen along the way, and left out of this report: {conditions_text(problem, solution.late_evidence)}. "
            f"The report is about the whole strategy, from its start.\n{scene.advice} {name}: {value}."
        )
        blocks.insert(0, Paragraph(text, "warning"))
    elif scene.staged and scene.staged.drawn and scene.staged.more:
        text = f"{scene.advice} That follows the best sequential plan. The report supposes that no more are drawn."
        blocks.insert(0, Paragraph(text, "warning"))
    return to_page([title, *blocks])
