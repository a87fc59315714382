"""A solution's value and rules."""

from collections.abc import Iterator
from functools import partial

from influence.model.nodes import DECISION, UTILITY
from influence.reporting.blocks import Block, Figure, Paragraph
from influence.reporting.numbers import amount
from influence.reporting.views.common.guarantee import caveats, error_text
from influence.reporting.views.common.next_move import implied_note, late_evidence_note, next_move_blocks
from influence.reporting.views.common.scenario import at_stated_values, measure, opening, value_text
from influence.reporting.views.registry import view
from influence.reporting.views.results.accuracy import accuracy_table
from influence.reporting.views.results.flowchart import MOST_STEPS, flowchart_tables
from influence.reporting.views.results.requirements import goal_blocks, rules_note
from influence.reporting.views.results.rule_tables import EXPORT, MOST_ARCS, MOST_RULES, graph_table, rule_table
from influence.results.solution import Solution

MOST_DECISIONS = 24
MOST_ROWS = 200_000  # when all rules are asked for


@view.register
def show(solution: Solution) -> Iterator[Block]:
    """Yield what the strategy is worth, its picture and its rules."""
    if solution.is_underway:
        yield from next_move_blocks(solution, "lead")
    yield from opening(solution.problem)
    if not solution.problem.diagram.of_kind(DECISION, UTILITY):
        yield Paragraph("There is nothing to decide or to gain here; 'influence query' says what to believe.", "lead")
        return
    yield from implied_note(solution)
    yield from at_stated_values(solution.problem)
    if solution.late_evidence:
        yield from _worth_given_evidence(solution)
    from_start = solution.from_start
    yield from _worth(from_start, " from the start" if solution.late_evidence else "")
    yield from goal_blocks(from_start)
    yield from rules_note(from_start)
    if solution.flowchart and not solution.is_underway:
        yield from next_move_blocks(solution, "plain")
    yield from _strategy(from_start, solution.shows_all_rules)
    yield from accuracy_table({"": from_start})


def _strategy(solution: Solution, shows_all_rules: bool) -> Iterator[Block]:
    """Yield the strategy's picture, its flowchart and its rules."""
    flowchart = solution.flowchart
    if solution.policies or flowchart:
        yield Figure("strategy", partial(_draw, solution), "", "The strategy as a picture; its rules follow.")
    if flowchart:
        yield from flowchart_tables(flowchart, MOST_ROWS if shows_all_rules else MOST_STEPS)
    yield from _all_rules(solution) if shows_all_rules else _reached_rules(solution)


def _reached_rules(solution: Solution) -> Iterator[Block]:
    """Yield a row for each situation that the strategy reaches or, where those are many, the shortest rules found."""
    tables = list(solution.reached_policies.values())
    if solution.strategy.graph:
        is_short = sum(table.rule_count for table in tables) <= MOST_ARCS
    else:
        is_short = len(tables) <= MOST_DECISIONS and all(table.reached_count <= MOST_RULES for table in tables)
    if is_short and not solution.problem.repeats_forever:
        yield from [graph_table(tables)] if solution.strategy.graph else map(rule_table, tables)
        return
    from influence.analysis.strategies.reported_rules import ReportedRules
    from influence.reporting.views.results.strategy import rule_tables

    rules = ReportedRules.of(solution)
    yield from rule_tables(rules, MOST_RULES)
    yield Paragraph(f"For a row for each situation, use --all-rules; {EXPORT}.", "note")


def _all_rules(solution: Solution) -> Iterator[Block]:
    """Yield a row for each situation, be it reached or not."""
    tables = list(solution.policies.values())
    if solution.strategy.graph:
        yield graph_table(tables, MOST_ROWS)
        return
    for table in tables:
        yield rule_table(table, max(MOST_ROWS // len(tables), MOST_RULES), with_unreached=True)


def _draw(solution: Solution, kind: str) -> bytes:
    """Render the strategy's picture, which a terminal never asks for."""
    from influence.reporting.figures.strategy_tree import strategy_figure

    return strategy_figure(solution).render(kind)


def _worth(solution: Solution, when: str) -> Iterator[Block]:
    """Yield what the strategy is worth, and how sure it is to be the best."""
    problem = solution.problem
    yield Paragraph(f"{measure(problem)}{when}: {value_text(problem, solution.value)} ({solution.guarantee})", "lead")
    yield from _expected_utility(solution)
    yield from map(Paragraph, caveats(solution))
    yield from _criteria(solution)


def _worth_given_evidence(solution: Solution) -> Iterator[Block]:
    """Yield what the strategy is worth in the cases with the late evidence, which it was not chosen to be best in."""
    problem = solution.problem
    error = f" (which may be off by about {error_text(solution)})" if solution.error else ""
    yield Paragraph(f"{measure(problem)}, given the evidence: {value_text(problem, solution.value)}{error}", "lead")
    yield from _expected_utility(solution)
    yield from _criteria(solution)
    yield late_evidence_note(solution)


def _expected_utility(solution: Solution) -> Iterator[Block]:
    """Yield the mean of the total, if something else was maximised."""
    if not solution.problem.objective.is_linear or solution.problem.goal.maximizes:
        yield Paragraph(f"Expected utility: {amount(solution.expected_utility, solution.problem.diagram.model.unit)}")


def _criteria(solution: Solution) -> Iterator[Block]:
    for name, value in solution.criteria.items():
        criterion = solution.problem.diagram.model.criteria[name]
        yield Paragraph(f"Expected {criterion.label or name}: {amount(value, criterion.unit)}")
