"""How sure the best strategy that qualifies is to meet its requirements."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from influence.analysis.requirements.requirement_uncertainty import RequirementUncertainty
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.figures.axes import legend, percentages, plain_numbers
from influence.reporting.figures.charts import BLUE, VERMILION, chart
from influence.reporting.numbers import amount, rounded_percent, with_error
from influence.reporting.views.common.coverage import drawn_titles
from influence.reporting.views.common.glossary import explained
from influence.reporting.views.common.phrases import analysis_caveats
from influence.reporting.views.common.scenario import opening
from influence.reporting.views.common.worth import Scale
from influence.reporting.views.registry import view
from influence.reporting.views.results.requirements import RIVALS_NOTE, statistic_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LEVELS = (0.025, 0.5, 0.975)


@view.register
def show(result: RequirementUncertainty) -> Iterator[Block]:
    """Yield the whole answer of `influence uncertainty` under requirements."""
    yield from opening(result.problem)
    yield from explained(body(result))


def body(result: RequirementUncertainty) -> Iterator[Block]:
    """Yield the answer without its opening."""
    problem = result.problem
    yield Paragraph(qualifying_text(result), "lead")
    yield Paragraph(f"Drawn, with seed {result.seed}: {drawn_titles(problem, result.samples)}.", "note")
    yield from analysis_caveats(problem, result.solution.gap, result.range_error)
    yield _table(result)
    at = int(np.argmin([result.share(met) for met in result.met]))
    alt = "The strategy's value against what it attains, with a point for each draw and a line at the limit."
    yield chart("spread", "The recommended strategy in each draw", alt, partial(_draw, result, at))
    evpi = with_error(*result.evpi_estimate, problem.diagram.model.unit)
    yield Paragraph(f"The EVPI is {evpi}, from the first {len(result.gains):,} draws.")
    yield Paragraph(RIVALS_NOTE, "note")


def qualifying_text(result: RequirementUncertainty) -> str:
    """Return how often the strategy meets the requirements, given the doubt about the parameters."""
    share, what = result.chance_of_qualifying, "requirement" if len(result.met) == 1 else "requirements"
    often = "all" if share == 1 else rounded_percent(share)
    text = f"The recommended strategy meets the {what} in {often} of {len(result.values):,} draws of the parameters."
    return text if share >= 1 - LEVELS[0] else f"{text} To be surer, set a stricter limit than you must meet."


def _table(result: RequirementUncertainty) -> Table:
    scale = Scale.of(result.problem)
    worth = result.quantiles_of(scale.shown(1) * result.values)
    totals = [scale.shown(result.solution.value), *(worth[level] for level in LEVELS)]
    rows: list[list[Entry]] = [[scale.title("Expected {}"), *map(amount, totals), None]]
    for stated, attained, met in zip(result.solution.requirements, result.attained, result.met):
        figures = [stated.value, *map(result.quantiles_of(attained).get, LEVELS)]
        texts = [None if each is None else statistic_text(stated.requirement.statistic, each) for each in figures]
        rows.append([stated.requirement.text, *texts, rounded_percent(result.share(met))])
    titles = ["Of the strategy", "At the stated values", "2.5%", "50%", "97.5%", "Met in"]
    return Table([Column(title) for title in titles], rows)


def _draw(result: RequirementUncertainty, at: int, axes: "Axes") -> None:
    scale, stated = Scale.of(result.problem), result.solution.requirements[at]
    attained, values, met = result.attained[at], scale.shown(1) * result.values, result.met[at]
    handles = axes.plot(attained[met], values[met], ".", color=BLUE)
    handles += axes.plot(attained[~met], values[~met], "x", color=VERMILION, markersize=4)
    handles.append(axes.axvline(stated.limit, color="black", linewidth=1))
    axes.set(xlabel=stated.requirement.statistic.text, ylabel=scale.title("Expected {}"))
    plain_numbers(axes.xaxis, axes.yaxis)
    if stated.requirement.statistic.is_chance:
        percentages(axes.xaxis)
    legend(axes, handles, ["meets it", "fails it", "the limit"])
