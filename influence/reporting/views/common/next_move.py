"""What to do now, in a sentence."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from influence.engine import Problem, StagedAdvice
from influence.model.errors import listed
from influence.model.workups.flowchart import CHOOSE, SEE, TEST
from influence.reporting.blocks import Block, Paragraph
from influence.reporting.numbers import rounded_percent
from influence.reporting.views.common.scenario import conditions_text, introducing
from influence.results.solution import Solution

if TYPE_CHECKING:
    from influence.results.next_move import NextMove

MOST_NAMED = 3


def next_move_blocks(solution: Solution, role: Literal["lead", "plain"]) -> Iterator[Block]:
    """Yield a solution's first move, if it has one that is quick to find."""
    if move := solution.next_move:
        yield Paragraph(next_move_text(move, solution.problem), role)
        yield from staged_note(move, solution.problem)


def implied_note(solution: Solution) -> Iterator[Block]:
    """Yield the decisions that the evidence has fixed, if any."""
    if solution.implied:
        taken = conditions_text(solution.problem, solution.implied)
        yield Paragraph(f"The evidence shows that {taken}, so that is taken as fixed.", "note")


def late_evidence_note(solution: Solution) -> Paragraph:
    """Return what an answer that takes in late evidence supposes."""
    late = conditions_text(solution.problem, solution.late_evidence)
    return Paragraph(
        f"Seen along the way: {late}. What to do next and the figures given the evidence suppose that the strategy "
        "below was followed until then. That strategy and its own figures are from the start, without this evidence.",
        "note",
    )


def staged_note(move: "NextMove", problem: Problem) -> Iterator[Block]:
    """Yield which plan the move follows, if that is not the strategy that the figures are about."""
    if move.staged:
        rest = f"The figures and rules are those of the best {problem.strategy_noun}."
        yield Paragraph(f"What to do now follows the best sequential plan. {rest}", "note")


def next_move_text(move: "NextMove", problem: Problem) -> str:
    """Return a sentence such as "Next, Action (30): repair." or "First, test Scan."."""
    if move.staged:
        return _staged_text(move.staged)
    text = _move_text(move, problem)
    if not problem.has_stages:
        return text
    text = f"Under the best {problem.strategy_noun}: {text[0].lower()}{text[1:]}"
    lacks_counts = problem.objective.is_linear and not problem.conditions.known.keys() >= set(move.node.parents)
    return f"{text} Give both counts exactly to see whether to draw more." if lacks_counts else text


def _move_text(move: "NextMove", problem: Problem) -> str:
    conditions, title = problem.conditions, move.node.title
    is_underway = conditions.evidence or conditions.fixed or (move.node.period or 0) > 1
    opening = "Next" if is_underway else "First"
    if move.supposed:
        opening = f"If {move.supposed[0].title} was {move.supposed[1]}, then next"
    if move.action in (TEST, SEE):
        return f"{opening}, {'test' if move.action == TEST else 'look at'} {title}."
    if len(move.options) > 1:
        cause = listed((node.title for node in move.awaited), MOST_NAMED) or "what came before"
        shares = listed((f"{option} {rounded_percent(share)}" for option, share in move.options.items()), MOST_NAMED)
        return f"{opening}, {title} depends on {cause} ({shares})."
    (option,) = move.options
    if move.action == CHOOSE and move.node.workup:
        has_results = any(node.test in conditions.observed for node in problem.diagram.nodes.values())
        return f"Do no {'more tests' if has_results else 'test'}: choose {option} for {title}."
    return f"{opening}, {introducing(title)} {option}."


def _staged_text(advice: StagedAdvice) -> str:
    if not advice.drawn:
        return f"First, draw {advice.more:,}." if advice.more else f"Draw none: {advice.action}."
    action = f"draw {advice.more:,} more, to {advice.drawn + advice.more:,} in all" if advice.more else advice.action
    return f"With {advice.found:,} found in {advice.drawn:,}: {action}."
