"""The view of the value of information."""

from collections.abc import Iterator
from functools import partial

from influence.analysis.information.value_of_information import ValueOfInformation
from influence.analysis.uncertainty.parameter_draws import drawn_parameters
from influence.model.formula.numerals import significant
from influence.model.nodes import DECISION
from influence.reporting.blocks import Block, Column, Entry, Figure, Paragraph, Table
from influence.reporting.figures.axes import bars_height, ranked_bars
from influence.reporting.figures.charts import chart
from influence.reporting.numbers import amount, in_unit
from influence.reporting.views.common.coverage import drawn_titles
from influence.reporting.views.common.phrases import title_of
from influence.reporting.views.common.scenario import opening
from influence.reporting.views.common.worth import Scale
from influence.reporting.views.registry import view
from influence.reporting.views.results.rule_tables import rule_table
from influence.results.rules import PolicyTable

MOST_ROWS = 60
MOST_BARS = 15


@view.register
def show(result: ValueOfInformation) -> Iterator[Block]:
    """Yield the whole answer of `influence voi`."""
    yield from opening(result.problem)
    yield from _body(result)
    if titles := drawn_titles(result.problem, drawn_parameters(result.problem)):
        text = f"This is at the stated values of {titles}; 'influence uncertainty' gives the value of knowing them."
        yield Paragraph(text, "note")


def _body(result: ValueOfInformation) -> Iterator[Block]:
    """Yield the answer without its opening."""
    problem = result.problem
    if result.value is not None:
        yield Paragraph(lead(result), "lead")
    scale = Scale.of(problem)
    yield Paragraph(f"{scale.measure(problem)} without it: {amount(scale.shown(result.uninformed), scale.unit)}")
    if result.gains:
        yield gain_table(result)
    yield figure(result)
    if result.value and not result.gains[0].is_within_error and (rules := _own_rules(result)):
        table = rule_table(rules)
        first_clause = table.note.partition(";")[0]  # the rest tells how to list the rules of a plain solve
        yield table._replace(title=f"With the information, {table.title}", note=first_clause)


def lead(result: ValueOfInformation) -> str:
    """Return the headline, which claims no more than the figures show."""
    before, value = _before(result), result.value or 0.0
    if not result.gains:
        return f"No other node could be seen {before}."
    nodes = title_of(result.problem, *result.gains[0].nodes)
    worth = f"{nodes} {before}: {amount(value, result.problem.diagram.model.unit)}"
    if result.gains[0].is_within_error:
        most = max((gain.most or 0) + (gain.error or 0) for gain in result.gains)
        subject = nodes if result.is_named else "any node examined"
        bound = amount(significant(most, 2), result.problem.diagram.model.unit)
        return f"The value of seeing {subject} {before} is too small to measure: from 0 to about {bound}."
    if result.is_named:
        return f"Value of seeing {worth}"
    if value and result.is_conclusive:
        return f"Most worth seeing is {worth}"
    if value:
        return f"Most worth seeing, as far as could be found, is {worth}"
    if result.is_conclusive:
        return f"No single node is worth seeing {before}."
    return f"No gain was found from seeing a node {before}, but not all could be ruled out."


def _own_rules(result: ValueOfInformation) -> PolicyTable | None:
    """Return the rules with the information, if it comes before a single open decision. A work-up has none."""
    decisions = result.problem.diagram.every(result.before, DECISION)
    if not result.solution or len(decisions) > 1 or decisions[0].name in result.problem.conditions.fixed:
        return None
    return result.solution.policies.get(decisions[0].name)


def _before(result: ValueOfInformation) -> str:
    return f"before deciding on {title_of(result.problem, result.before)}"


def gain_table(result: ValueOfInformation) -> Table:
    """Return the table with a row for each gain, and with its bounds if some optimum is not proven."""
    unit, gains = result.problem.diagram.model.unit, result.gains[:MOST_ROWS]
    columns = [
        Column("Seen"),
        Column(in_unit("Value", unit), "number"),
        Column(f"{Scale.of(result.problem).measure(result.problem)} with it", "number"),
    ]
    scale = Scale.of(result.problem)
    rows: list[list[Entry]] = []
    for gain in gains:
        informed = None if gain.informed is None else scale.shown(gain.informed)
        rows.append([title_of(result.problem, *gain.nodes), "too large" if gain.refusal else gain.value, informed])
    notes = []
    refused = [gain for gain in gains if gain.refusal]
    if refused:
        notes.append(f"{title_of(result.problem, *refused[0].nodes)}: {refused[0].refusal}.")
    if result.gap:
        columns += [Column("At least", "number"), Column("At most", "number")]
        rows = [[*row, gain.least, gain.most] for row, gain in zip(rows, gains)]
        notes.append("The strategies are the best found, not proved best, so each value is known only within bounds.")
    if error := max((gain.error or 0 for gain in gains), default=0):
        notes.append(f"The values are approximate: each may be off by about {amount(significant(error, 2), unit)}.")
    if len(result.gains) > MOST_ROWS:
        notes.append(f"The first {MOST_ROWS} of {len(result.gains):,}; --json has them all.")
    return Table(columns, rows, note=" ".join(notes))


def figure(result: ValueOfInformation) -> Figure:
    """Return the chart with a bar for each of the largest gains."""
    gains = [gain for gain in result.gains if gain.value is not None][:MOST_BARS]
    title = f"Value of information {_before(result)}"
    draw = partial(
        ranked_bars,
        labels=[title_of(result.problem, *gain.nodes) for gain in gains],
        values=[gain.value or 0.0 for gain in gains],
        title=in_unit(title, result.problem.diagram.model.unit),
    )
    return chart("voi", title, "A bar for the value of seeing each node.", draw, bars_height(len(gains)))
