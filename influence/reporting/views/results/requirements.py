"""How a strategy meets its requirements, and what they cost."""

from collections.abc import Iterator

from influence.engine import Attainment, Problem
from influence.model.formula.numerals import significant
from influence.model.specification.requirements import Statistic
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.numbers import amount, entry_text, percent
from influence.reporting.views.common.phrases import title_of
from influence.reporting.views.common.scenario import measure, value_text
from influence.results.requirements import Price
from influence.results.solution import Solution

EVIDENCE_NOTE = "The requirements are met given this evidence, which no decision would otherwise see."
CASE_NOTE = "The requirements and their costs are over all cases, and the other figures over those with this evidence."
RIVALS_NOTE = (
    "Under requirements, this is the value of changing to a better strategy that keeps them as well: each limit moves "
    "as far as the recommended strategy's own figure turns out to. Nothing is counted for finding out whether they "
    "are truly met."
)
RULES_NOTE = "The values beside the rules are those of the total alone, so the option chosen need not have the highest."


def goal_blocks(solution: Solution) -> Iterator[Block]:
    """Yield a row for each requirement, with what it costs, and what is given up for another objective."""
    problem = solution.problem
    if not problem.goal:
        return
    prices = solution.prices
    if (best := prices.best_expected_utility) is not None:
        yield Paragraph(f"The highest expected utility of any strategy is {amount(best, problem.diagram.model.unit)}.")
    if solution.requirements:
        rows: list[list[Entry]] = [
            [each.requirement.text, attained_text(each), _binds(price), _price_text(problem, price)]
            for each, price in zip(solution.requirements, prices.each)
        ]
        columns = [Column("Requirement"), Column("Attained"), Column("Binds"), Column("Costs")]
        yield Table(columns, rows, "Requirements", " ".join(_price_notes(solution)))
    if solution.overall:
        yield Paragraph(f"{_following_text(solution)} {CASE_NOTE}", "note")
    elif solution.requirements and problem.conditions.evidence:
        yield Paragraph(EVIDENCE_NOTE, "note")
    for table in solution.policies.values():
        if table.is_lottery:
            yield Paragraph(
                f"The rule for {table.decision.title} draws lots: what it looks at does not change what the options "
                "are worth. If that is a test that was not done, give it one fixed result.",
                "warning",
            )


def rules_note(solution: Solution) -> Iterator[Block]:
    """Yield why a rule need not choose the option with the highest value, if the solution has a goal."""
    if solution.problem.goal and any(not table.fixed for table in solution.policies.values()):
        yield Paragraph(RULES_NOTE, "note")


def _following_text(solution: Solution) -> str:
    if solution.partial.decisions or not solution.departures:
        return "This follows the strategy that was chosen for all cases."
    return (
        f"This case may depart from the strategy for all cases at {title_of(solution.problem, *solution.departures)}. "
        "The advice is the best that does as well as that strategy on each requirement, in such a case."
    )


def statistic_text(statistic: Statistic, value: float) -> str:
    return percent(value) if statistic.is_chance else amount(value)


def attained_text(attainment: Attainment) -> str:
    """Return a requirement's value, with enough digits to show that one which fails does."""
    statistic, value = attainment.requirement.statistic, attainment.value
    if value is None:
        return "its condition never holds"
    text = statistic_text(statistic, value)
    if not attainment.is_met and text == statistic_text(statistic, attainment.limit):
        text = f"{entry_text(100 * value, 'exact')}%" if statistic.is_chance else entry_text(value, "exact")
    if attainment.error and attainment.error > 1e-9 * (1 if statistic.is_chance else abs(value)):
        scale, sign = (100, "%") if statistic.is_chance else (1, "")
        text += f" ± {amount(significant(scale * attainment.error, 1))}{sign}"
    return text


def failures_text(solution: Solution) -> str:
    """Return the requirements that a given strategy fails, each with its value."""
    failed = [each for each in solution.requirements if not each.is_met]
    return "; ".join(f"{each.requirement.text} (it has {attained_text(each)})" for each in failed)


def _binds(price: Price | None) -> str:
    if price is None:
        return "not known"
    return ("yes" if price.amount > 0 else "no") + ("" if price.is_proved else ", as far as was found")


def _price_text(problem: Problem, price: Price | None) -> str:
    if price is None:
        return "past the limits"
    if price.amount == 0 or (price.is_proved and problem.error is None):
        return value_text(problem, price.amount)
    return f"about {value_text(problem, significant(price.amount, 3))}"


def _price_notes(solution: Solution) -> Iterator[str]:
    problem, together = solution.problem, solution.prices.together
    maximized = problem.goal.maximizes
    what = maximized.text if maximized else measure(problem).lower()
    if len(solution.requirements) == 1:
        yield f"The cost is how much higher the {what} could be without it."
    else:
        yield f"A cost is how much higher the {what} could be without that one alone."
        if together:
            yield f"Together they cost {_price_text(problem, together)}."
