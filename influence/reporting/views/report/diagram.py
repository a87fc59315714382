"""The section that shows the model."""

from collections.abc import Iterator, Sequence

from influence.analysis.report.contents import BeliefContents, DecisionContents
from influence.reporting.blocks import Block, Paragraph
from influence.reporting.figures.diagrams import page_diagram, page_outline, whole_on_page
from influence.reporting.views.common.worth import Scale
from influence.reporting.views.report.beliefs import changes_table
from influence.reporting.views.report.builder import ReportDraft


def decision_model_section(draft: ReportDraft[DecisionContents]) -> Iterator[Block]:
    """Yield the diagram."""
    yield from _diagram(draft.contents)


def belief_model_section(draft: ReportDraft[BeliefContents]) -> Iterator[Block]:
    """Yield the diagram, and each node's probabilities."""
    yield from _diagram(draft.contents, [change.node.name for change in draft.contents.effect.changes if change.size])
    yield changes_table(draft.contents.effect)


def _diagram(contents: BeliefContents | DecisionContents, moved: Sequence[str] = ()) -> Iterator[Block]:
    diagram = contents.problem.diagram
    shown = page_outline(diagram, contents.problem.conditions.evidence, moved)
    monitors = contents.monitors(shown.nodes.values())
    if monitors and Scale.of(contents.problem).is_cost:
        monitors = {name: monitor._replace(is_cost=True) for name, monitor in monitors.items()}
    if monitors and diagram.decisions:
        # That every node is there matters more than the bars.
        if not shown.left_out and not whole_on_page(shown, monitors) and (plain := whole_on_page(shown, None)):
            yield plain
            return
        yield Paragraph("The bars show how likely everything is under the recommended strategy.")
    yield page_diagram(shown, monitors, contents.problem.conditions.evidence, moved)
