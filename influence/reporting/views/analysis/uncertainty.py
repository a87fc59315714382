"""The view of a probabilistic sensitivity analysis: the EVPI, the best strategy on average, and each EVPPI."""

import math
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from influence.analysis.uncertainty.analysis import Uncertainty
from influence.analysis.uncertainty.drawn_parameter import DrawnParameter
from influence.model.errors import listed
from influence.model.formula.numerals import significant
from influence.model.nodes import Node
from influence.reporting.blocks import Block, Column, Entry, Figure, Paragraph, Table
from influence.reporting.figures.axes import (
    bars_height,
    legend,
    plain_numbers,
    ranked_bars,
)
from influence.reporting.figures.charts import GREY, SKY, chart
from influence.reporting.numbers import amount, in_unit, rounded, with_error
from influence.reporting.views.analysis import acceptability
from influence.reporting.views.common.coverage import drawn_titles, single_sample_only
from influence.reporting.views.common.glossary import explained
from influence.reporting.views.common.phrases import analysis_caveats, rules_in_full
from influence.reporting.views.common.scenario import opening
from influence.reporting.views.common.worth import Scale
from influence.reporting.views.registry import view

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CHOICES = 20
MOST_BARS = 15
HISTOGRAM_BINS = 50
FEW_TRIED = "Only a few strategies were compared on average, so the EVPI may be overstated."


@view.register
def show(result: Uncertainty) -> Iterator[Block]:
    """Yield the whole answer of `influence uncertainty`."""
    yield from opening(result.problem)
    yield from single_sample_only(result.problem)
    yield from explained(body(result))


def body(result: Uncertainty) -> Iterator[Block]:
    """Yield the answer without its opening or `result.warnings`, though the table of parameters marks the same."""
    unit = result.problem.diagram.model.unit
    yield Paragraph(f"Value of knowing every parameter (EVPI): {with_error(*result.evpi_estimate, unit)}", "lead")
    yield Paragraph(f"From {len(result.values):,} draws with seed {result.seed}; ± is one standard error.", "note")
    if result.problem.conditions.evidence:
        weighed = f"Each draw weighs as it explains the evidence; they are as good as {result.effective_draws:,.0f}."
        yield Paragraph(weighed, "note")
    yield from _caveats(result)
    if result.decision:
        yield _best_on_average_table(result)
        yield _choice_table(result, result.decision)
        yield from rules_in_full(result.rules, result.choices)
    if result.acceptability:
        yield from acceptability.body(result.problem, result.acceptability)
    yield _spread_figure(result)
    yield _spread_table(result)
    yield _parameter_table(result)
    if result.decision:
        yield _evppi_figure(result)


def overview(result: Uncertainty) -> Iterator[Block]:
    """Yield what a report shows, which has already said what is best on average."""
    problem, unit = result.problem, result.problem.diagram.model.unit
    if result.decision:
        titles = drawn_titles(problem, result.samples)
        gain = f"would gain {rounded(result.evpi, unit)} on average" if result.evpi else "would not change the advice"
        yield Paragraph(f"Knowing {titles} exactly before deciding {gain} (the EVPI).", "lead")
    error = f"; the EVPI has a standard error of {amount(significant(result.evpi_estimate.error, 2), unit)}"
    yield Paragraph(f"From {len(result.values):,} random draws{error if result.evpi else ''}.", "note")
    if not result.average.exact:
        yield Paragraph(FEW_TRIED, "note")
    yield from _caveats(result)
    yield _parameter_table(result)
    if result.decision:
        yield _choice_table(result, result.decision)
        yield from rules_in_full(result.rules, result.choices)
    if result.acceptability:
        yield from acceptability.body(result.problem, result.acceptability)
    yield _spread_table(result)


def _caveats(result: Uncertainty) -> Iterator[Block]:
    yield from analysis_caveats(result.problem, result.gap, result.range_error)
    for reason in result.left_out:
        yield Paragraph(f"Left out: {reason}.", "warning")


def _best_on_average_table(result: Uncertainty) -> Table:
    diagram, average = result.problem.diagram, result.average
    unit, advice = diagram.model.unit, result.advice
    rows: list[list[Entry]] = [[diagram.nodes[name].title, rule] for name, rule in advice.items()]
    if average.gain is None:
        notes = ["The strategy that is best at the model's own values is forbidden in some draws."]
    elif average.gain.value:
        notes = [f"It is not the best at the model's own values, and beats that by {with_error(*average.gain, unit)}."]
    else:
        notes = ["It is also the best at the model's own values."]
    if not average.exact:
        notes.append(FEW_TRIED)
    if any(name not in advice for name in result.problem.open_decisions):
        notes.append("Only the first decisions are shown; --json has them all.")
    subject = "Best on average" if average.exact else "Best on average of the candidate strategies"
    title = f"{subject}: {with_error(*average.worth, unit)}"
    return Table([Column("Decision"), Column("Choose")], rows, title, " ".join(notes))


def _choice_table(result: Uncertainty, decision: Node) -> Table:
    choices = list(result.choices.items())
    rows: list[list[Entry]] = [[name, share.value, share.error] for name, share in choices[:MOST_CHOICES]]
    notes = []
    if len(choices) > MOST_CHOICES:
        notes.append(f"The commonest {MOST_CHOICES} of {len(choices):,}.")
    if result.advised in result.rules:
        rule_number = result.advised.partition(":")[0]
        notes.append(f"At the model's own values the best is {rule_number}.")
    if result.ties:
        notes.append(f"At the model's own values {listed(result.ties)} tie; a tie counts for the first.")
    columns = [Column(decision.title), Column("Best in", "bar"), Column("±", "probability")]
    return Table(columns, rows, "How often each first choice is best", " ".join(notes))


def _spread_table(result: Uncertainty) -> Table:
    scale, average = Scale.of(result.problem), result.average
    columns = [Column(""), *(Column(title, "number") for title in ("Mean", "±", "SD"))]
    columns += [Column(f"{level * 100:g}%", "number") for level in result.quantiles]
    spreads = [("Best on average" if result.decision else "All draws", average.worth, average.values)]
    if result.decision:
        spreads.append(("Best in each draw", result.mean, result.values))
    rows: list[list[Entry]] = []
    for title, mean, values in spreads:
        # The levels are symmetric, so they fit costs too.
        ascending = sorted(map(scale.shown, result.quantiles_of(values).values()))
        rows.append([title, scale.shown(mean.value), mean.error, result.sd_of(values), *ascending])
    note = f"At the model's own values the best is {amount(scale.shown(result.base.value), scale.unit)}."
    return Table(columns, rows, scale.title("The expected {} over the draws"), note)


def _spread_figure(result: Uncertainty) -> Figure:
    alt = "A histogram of what the strategy that is best on average comes to in each draw."
    return chart("spread", "The spread of the chosen strategy's outcome", alt, partial(_draw_spread, result))


def _draw_spread(result: Uncertainty, axes: "Axes") -> None:
    scale = Scale.of(result.problem)
    shares, edges = result.histogram(HISTOGRAM_BINS)
    axes.stairs(shares, [scale.shown(edge) for edge in edges], fill=True, color=SKY)
    handles = [
        axes.axvline(scale.shown(result.average.worth.value), color="black"),
        axes.axvline(scale.shown(result.base.value), color=GREY, linestyle=":"),
    ]
    axes.set(xlabel=scale.title("Expected {} in a draw"), ylabel="Share of the draws")
    axes.yaxis.set_major_formatter(lambda share, _: f"{share * 100:.3g}%")
    plain_numbers(axes.xaxis)
    legend(axes, handles, ["mean", "the best at the model's values"])


def _parameter_table(result: Uncertainty) -> Table:
    rows: list[list[Entry]] = []
    for parameter in result.parameters:
        described: list[Entry] = [_label(result, parameter.name), parameter.distribution]
        evppi: list[Entry] = [None, None]
        if parameter.evppi:
            evppi = [parameter.evppi.estimate.value, significant(parameter.evppi.estimate.error, 2)]
        centres = [amount(each) if not math.isnan(each) else "" for each in (parameter.value, parameter.mean)]
        rows.append([*described, *centres, *evppi, _remarks(result, parameter)])
    figures = [Column("In the model"), Column("Mean"), Column("Partial EVPI", "number"), Column("±", "number")]
    columns = [Column("Parameter"), Column("Distribution"), *figures, Column("Note")]
    declared = result.problem.diagram.model.parameters
    not_drawn = [_label(result, name) for name in result.problem.settings if declared[name].distribution]
    note = f"Set, and so not drawn: {listed(not_drawn)}." if not_drawn else ""
    return Table(columns, rows, "What is worth learning", note).filled()


def _label(result: Uncertainty, name: str) -> str:
    parameter = result.problem.diagram.model.parameters.get(name)  # a Dirichlet row is none
    return parameter.label if parameter and parameter.label else name


def _remarks(result: Uncertainty, parameter: DrawnParameter) -> str:
    remarks = []
    if parameter.is_far_from_mean:
        remarks.append("far from its mean")
    if parameter.learnt_with:
        labels = [_label(result, name) for name in parameter.learnt_with]
        remarks.append(f"learnt with {listed(labels, 3)}")
    if parameter.evppi is None:
        remarks.append("past the limits")
    elif not parameter.evppi.exact:
        remarks.append("among candidates")
    return "; ".join(remarks)


def _evppi_figure(result: Uncertainty) -> Figure:
    labels, estimates = ["All parameters"], [result.evpi_estimate]
    for parameter in result.parameters[:MOST_BARS]:
        if parameter.evppi:
            labels.append(_label(result, parameter.name))
            estimates.append(parameter.evppi.estimate)
    draw = partial(
        ranked_bars,
        labels=labels,
        values=[estimate.value for estimate in estimates],
        errors=[estimate.error for estimate in estimates],
        title=in_unit("Value of knowing it for certain", result.problem.diagram.model.unit),
    )
    alt = "A bar for the EVPI of each parameter."
    return chart("evpi", "What is worth learning", alt, draw, bars_height(len(labels)))
