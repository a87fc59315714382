"""The view of the value of a study."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from influence.analysis.information.study import Study
from influence.model.formula.numerals import significant
from influence.reporting.blocks import Block, Column, Entry, Figure, Paragraph, Table
from influence.reporting.figures.axes import legend, plain_numbers
from influence.reporting.figures.charts import BLUE, GREEN, GREY, VERMILION, chart
from influence.reporting.numbers import amount, in_unit, rounded
from influence.reporting.views.common.coverage import parameter_titles, single_sample_only
from influence.reporting.views.common.glossary import explained
from influence.reporting.views.common.scenario import opening
from influence.reporting.views.learning.parameter_information import method_notes
from influence.reporting.views.registry import view

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDE_RANGE = 30  # of the largest size over the smallest, from which the axis is logarithmic
SMALL_ERROR = 0.02  # as a share of a value, below which a sentence leaves it out


@view.register
def show(result: Study) -> Iterator[Block]:
    """Yield the whole answer of `influence study`."""
    yield from opening(result.problem)
    yield from single_sample_only(result.problem)
    yield from explained(body(result))


def body(result: Study) -> Iterator[Block]:
    """Yield the answer without its opening or `result.warnings`."""
    yield Paragraph(lead(result), "lead")
    learnt = parameter_titles(result.problem, result.parameters)
    if result.evppi:
        ceiling = _worth(result, result.evppi, result.perfect.error)
        yield Paragraph(f"Knowing {learnt} exactly would be worth {ceiling}; no such study can pass that.")
    else:
        yield Paragraph(f"Even knowing {learnt} exactly was not found to change the advice.")
    yield _figure(result)
    yield _table(result)
    yield from method_notes(result.draws)


def _worth(result: Study, value: float, error: float) -> str:
    """Return the value for one decision as that for all, with its error if that is not small."""
    population, unit = result.design.population, result.problem.diagram.model.unit
    total, total_error = population * value, population * error
    text = rounded(total, unit)
    if error > SMALL_ERROR * value:
        text = f"{rounded(total)} ± {amount(significant(total_error, 2), unit)}"
    return text if population == 1 else f"{text} over {amount(population)} decisions"


def lead(result: Study) -> str:
    """Return the headline: the best size, or that none pays."""
    leader, unit = result.leader, result.problem.diagram.model.unit
    worth = _worth(result, leader.evsi, leader.error)
    if not leader.evsi:
        return "No study of these sizes was found to change the advice, so none is worth paying for."
    if result.best is None:
        return f"A study of {leader.n:,} is worth {worth}, before its cost."
    balance = f"is worth {worth} and costs {rounded(leader.cost, unit)}"
    if result.best:
        return f"The best size is {leader.n:,}: that study {balance}, a net gain of {rounded(leader.net, unit)}."
    return f"No study of these sizes pays. The one that loses least, of {leader.n:,}, {balance}."


def _table(result: Study) -> Table:
    sizes, design, unit = result.sizes, result.design, result.problem.diagram.model.unit
    columns: list[tuple[Column, list[Entry]]] = [
        (Column("n", "count"), [size.n for size in sizes]),
        (Column(in_unit("EVSI", unit), "number"), [size.evsi for size in sizes]),
        (Column("±", "number"), [significant(size.error, 2) for size in sizes]),
        (Column("Advice changes", "probability", 1), [round(size.chance_of_change, 3) for size in sizes]),
    ]
    if design.population != 1:
        columns.append((Column("For all decisions", "number"), [design.population * size.evsi for size in sizes]))
    if design.cost is not None:
        columns.append((Column("Cost", "number"), [size.cost for size in sizes]))
        columns.append((Column("Net gain", "number"), [size.net for size in sizes]))
    return Table.of_columns(columns, f"The value of seeing {' and '.join(design.data)}")


def _figure(result: Study) -> Figure:
    alt = "The value of a study as its size grows, below that of perfect information"
    alt += "." if result.design.cost is None else ", with its cost and the net gain."
    return chart("study", "The value of a study", alt, partial(_draw, result))


def _draw(result: Study, axes: "Axes") -> None:
    population = result.design.population
    sizes, evsi, errors, _, costs, net = np.array(result.sizes).T
    worth, band = population * evsi, 2 * population * errors
    axes.fill_between(sizes, worth - band, worth + band, color=BLUE, alpha=0.2, linewidth=0)
    handles = [*axes.plot(sizes, worth, ".-", color=BLUE), axes.axhline(population * result.evppi, color=GREY, ls=":")]
    labels = ["value", "perfect information"]
    if result.design.cost is not None:
        handles += [*axes.plot(sizes, costs, ".--", color=VERMILION), *axes.plot(sizes, net, ".-", color=GREEN)]
        labels += ["cost", "net gain"]
    if result.best:
        handles += axes.plot(result.best, result.leader.net, "o", color="black")
        labels.append(f"best: {result.best:,}")
    if ceiling := max(population * result.evppi, worth.max()):  # the cost of a hopeless size would flatten the rest
        low, high = axes.get_ylim()
        room = max(ceiling, costs.min())
        axes.set_ylim(max(low, -1.1 * room if net.max() < 0 else -room / 2), min(high, 1.5 * room))
    axes.axhline(0, color="black", linewidth=0.8)
    if sizes[-1] >= WIDE_RANGE * sizes[0]:
        axes.set_xscale("log")
    axes.set(xlabel="Size of the study", ylabel=in_unit("Value", result.problem.diagram.model.unit))
    plain_numbers(axes.xaxis, axes.yaxis)
    legend(axes, handles, labels)
