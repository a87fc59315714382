"""Given policies beside the optimum."""

from collections.abc import Iterator

from influence.model.errors import listed
from influence.model.formula.numerals import significant
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Style, Table
from influence.reporting.numbers import in_unit
from influence.reporting.views.common.guarantee import CUT_SHORT, error_text, no_better
from influence.reporting.views.common.scenario import maximizes_chance, opening, value_text, value_unit
from influence.reporting.views.common.worth import UTILITIES, Scale
from influence.reporting.views.registry import view
from influence.reporting.views.results.accuracy import accuracy_table
from influence.reporting.views.results.flowchart import testing_table
from influence.reporting.views.results.requirements import attained_text, failures_text
from influence.results.comparison import Comparison
from influence.results.solution import Solution


@view.register
def show(result: Comparison) -> Iterator[Block]:
    """Yield the scenario and the table of policies."""
    yield from opening(result.problem)
    yield from verdicts(result)
    yield comparison_table(result)
    solutions = ({_best_title(result.optimum): result.optimum} if result.optimum else {}) | dict(result.candidates)
    yield from testing_table(solutions)
    yield from accuracy_table(solutions)


def _best_title(best: Solution) -> str:
    return "Optimum" if best.outcome.is_optimal else "Best found"


def verdicts(result: Comparison) -> Iterator[Block]:
    """Yield whether each policy meets the requirements, if there are any."""
    for name, each in result.candidates.items() if result.problem.goal.requirements else ():
        verdict = "qualifies: it meets every requirement" if each.qualifies else f"fails {failures_text(each)}"
        yield Paragraph(f"{name} {verdict}.", "lead")


def _goal_entries(solution: Solution) -> list[Entry]:
    entries: list[Entry] = [solution.expected_utility] if solution.problem.goal.maximizes else []
    return entries + [attained_text(each) + ("" if each.is_met else " (fails)") for each in solution.requirements]


def comparison_table(result: Comparison, best_title: str = "") -> Table:
    """Return each policy's value, regret and criteria, below those of the optimum."""
    model, best = result.problem.diagram.model, result.optimum
    goal = result.problem.goal
    scale = UTILITIES if goal.maximizes else Scale.of(result.problem)
    value_title = in_unit(scale.measure(result.problem), value_unit(result.problem))
    style: Style = "probability" if maximizes_chance(result.problem) else "number"
    columns = [Column("Policy"), Column(value_title, style), Column("Regret", style)]
    columns += [Column(in_unit(each.label or name, each.unit), "number") for name, each in model.criteria.items()]
    if goal.maximizes:
        columns.append(Column(in_unit("Expected utility", model.unit), "number"))
    columns += [Column(each.text) for each in goal.requirements]
    rows: list[list[Entry]] = []
    if best is not None:
        title = best_title or _best_title(best)
        rows.append([title, scale.shown(best.value), 0.0, *best.criteria.values(), *_goal_entries(best)])
    for name, each in result.candidates.items():
        rows.append(
            [name, scale.shown(each.value), result.regret_of(name), *each.criteria.values(), *_goal_entries(each)]
        )
    return Table(columns, rows, note=" ".join(_notes(result)))


def _notes(result: Comparison) -> Iterator[str]:
    nodes = result.problem.diagram.nodes
    for name in result.candidates:
        if decisions := result.optimised(name):
            yield f"{name} leaves {listed(nodes[each].title for each in decisions)} to be optimised."
            if result.candidates[name].guarantee == "bounded":
                yield "The best that was found for them is not proved optimal."
    for name, each in [("the best found", result.optimum), *result.candidates.items()]:
        if each is not None and each.outcome.is_simulated:
            yield f"The figures of {name} are simulated; its value has a standard error of {error_text(each)}."
    errors = [
        each.error or 0
        for each in (result.optimum, *result.candidates.values())
        if each and each.guarantee == "approximate"
    ]
    if errors:
        most = value_text(result.problem, significant(max(errors), 2))
        yield f"The values are approximate: each may be off by about {most}."
    if result.unattainable:
        yield " ".join(f"{fault.text[0].upper()}{fault.text[1:]}." for fault in result.unattainable)
    elif result.optimum is None:
        yield "The optimum is past the limits, so there is no regret to show; 'influence solve' says why."
    elif result.optimum.guarantee == "bounded":
        yield f"{no_better(result.problem)} {value_text(result.problem, result.optimum.upper_bound)}."
        if result.optimum.cut_short:
            yield CUT_SHORT
