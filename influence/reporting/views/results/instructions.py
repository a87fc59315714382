"""What to do, in a sentence for each decision."""

from collections.abc import Iterator
from itertools import islice

from influence.analysis.strategies.rules.decision_list import FEW_RULES
from influence.analysis.strategies.rules.rulebook import DecisionRules, Passage, rulebook
from influence.analysis.strategies.rules.state_sets import states_text
from influence.reporting.views.common.next_move import next_move_text
from influence.reporting.views.common.scenario import introducing
from influence.results.solution import Solution

MOST_DECISIONS = 6
MOST_FIXED = 2  # more are a history, which the scenario tells
MOST_RULES = 6  # in a sentence
LONGEST_SENTENCE = 400


def instructions(solution: Solution) -> list[str]:
    """Return a line for each of the first decisions, and for each group of its periods."""
    if solution.flowchart and not solution.policies:
        onward = " Then follow the flowchart below." if solution.flowchart.next.branches else ""
        return [line + onward for line in _next_move(solution)]
    if len(solution.problem.conditions.fixed) > MOST_FIXED and (lines := _next_move(solution)):
        return [*lines, "The whole strategy is below."]
    decisions = list(islice(rulebook(solution, FEW_RULES), MOST_DECISIONS))
    if any(each.has_steps for each in decisions):
        tables = list(solution.policies.values())
        first = next((table for table in tables if not table.fixed), tables[0])
        opening = [] if first.inputs else [f"{introducing(first.decision.title)} choose {first.rules()[0].choose}."]
        return [*opening, "Follow the numbered steps of the strategy below, which keep track of what has been seen."]
    lines = [line for each in decisions for line in _lines(each)]
    if solution.flowchart:
        lines.append("For the tests, follow the flowchart below.")
    later = len(solution.policies) - sum(each.repeats for each in decisions)
    if later == 1:
        lines.append("Then follow the strategy below for the last decision.")
    elif later > 1:
        lines.append(f"Then follow the strategy below for the {later:,} later decisions.")
    return lines


def _next_move(solution: Solution) -> list[str]:
    move = solution.next_move
    return [next_move_text(move, solution.problem)] if move else []


def _lines(rules: DecisionRules) -> list[str]:
    """Return a decision's rules as sentences or, if they are too long for that, point to them."""
    decision = rules.decision
    if rules.table and rules.table.fixed:
        return [f"{introducing(decision.title)} fixed at {rules.table.rules()[0].choose}."]
    if rules.is_whole and rules.rule_count <= MOST_RULES:
        lines = list(sentences(rules))
        if sum(map(len, lines)) <= LONGEST_SENTENCE:
            return lines
    return [f"{introducing(decision.title)} follow its rules below."]


def sentences(rules: DecisionRules) -> Iterator[str]:
    """Yield a sentence for each passage of a decision's rules: the longest run of periods, and then the exceptions."""
    for passage in rules.passages:
        title = rules.decision.title
        if len(rules.passages) > 1:
            title += f", in period{'s' if len(passage.periods) > 1 or passage.goes_on else ''} {passage.periods_text}"
        elif passage.periods:
            title += ", in every period"
        yield f"{introducing(title)} {'; '.join(_clauses(passage))}."


def _clauses(passage: Passage) -> Iterator[str]:
    """Yield each rule as 'if ..., choose ...'. Where all look at one node, only the first names it."""
    clauses, options = passage.clauses or [], passage.cases.decision.states
    for position, clause in enumerate(clauses):
        choose = f"choose {options[clause.choice]}"
        if not clause.conditions:
            yield f"otherwise {choose}" if position else choose
        elif not position:
            yield f"if {clause.when}, {choose}"
        elif passage.is_ordered:
            yield f"else if {clause.when}, {choose}"
        else:
            yield f"if {states_text(*clause.conditions[0])}, {choose}"
