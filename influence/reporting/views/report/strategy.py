"""The section with the recommended strategy's picture and rules."""

from collections.abc import Iterator

from influence.analysis.report.contents import DecisionContents
from influence.reporting.blocks import Block, Heading, Paragraph
from influence.reporting.views.report.builder import ReportDraft
from influence.reporting.views.results.accuracy import accuracy_table
from influence.reporting.views.results.comparison import comparison_table
from influence.reporting.views.results.flowchart import testing_table
from influence.reporting.views.results.requirements import rules_note
from influence.reporting.views.results.strategy import every_option, merged_rule_tables, strategy_picture


def strategy_section(draft: ReportDraft[DecisionContents]) -> Iterator[Block]:
    """Yield the strategy's picture and rules, where to find any that do not fit, and the given policies."""
    contents = draft.contents
    if not contents.problem.diagram.decisions:
        return
    yield strategy_picture(contents.solution)
    yield from rules_note(contents.solution)
    yield from merged_rule_tables(contents.rules)
    if contents.solution_to_export and draft.rules_file:
        yield Paragraph(f"Every rule is in {draft.rules_file}, beside this report.", "note")
    elif not contents.rules.is_whole:
        yield Paragraph("This writes every rule to a file:", "note")
        yield draft.command("solve", "--export", "rules.csv")
    solutions = {"Recommended" if contents.candidates else "": contents.solution, **contents.candidates}
    yield from accuracy_table(solutions)
    yield from every_option(contents.solution)
    if contents.candidates:
        yield Heading("Your policies beside the recommended one", 3)
        yield comparison_table(contents.comparison, "Recommended")
        yield from testing_table(solutions)
