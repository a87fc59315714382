"""The expected total against another statistic."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from influence.analysis.cost_effectiveness.versus_frontier import VersusFrontier, VersusPoint
from influence.analysis.strategies.advice import summary
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.figures.axes import legend, plain_numbers
from influence.reporting.figures.charts import BLUE, ORANGE, chart
from influence.reporting.numbers import amount, in_unit
from influence.reporting.views.common.phrases import analysis_caveats, title_of
from influence.reporting.views.common.scenario import opening
from influence.reporting.views.registry import view
from influence.reporting.views.results.requirements import statistic_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@view.register
def show(result: VersusFrontier) -> Iterator[Block]:
    """Yield what the ends of the frontier give up, its chart and its strategies."""
    text = result.statistic.text
    yield from opening(result.problem)
    yield Paragraph(_lead(result), "lead")
    yield from analysis_caveats(result.problem, result.gap)
    alt = "A point for each efficient strategy, with the best on average marked."
    yield chart("frontier", f"Expected utility against {text}", alt, partial(_draw, result))
    columns = [
        Column(text, "probability" if result.statistic.is_chance else "number"),
        Column(_total_title(result), "number"),
        Column("Gives up", "number"),
        Column("Strategy"),
    ]
    note = "No other strategy is efficient." if result.is_complete else "Further strategies may lie between these."
    note += " To see one in full, solve with its value as a requirement."
    yield Table(columns, [_row(result, each) for each in result.points], "Efficient strategies", note)


def _total_title(result: VersusFrontier) -> str:
    return in_unit("Expected utility", result.problem.diagram.model.unit)


def _lead(result: VersusFrontier) -> str:
    statistic, best, unit = result.statistic, result.best, result.problem.diagram.model.unit
    worth = amount(best.expected_utility, unit)
    sentences = [
        f"The best on average is worth {worth}, and has {statistic.text} = {statistic_text(statistic, best.value)}."
    ]
    for end in (result.points[0], result.points[-1]):
        if end is not best:
            price = amount(best.expected_utility - end.expected_utility, unit)
            verb = "raised" if end.value > best.value else "lowered"
            sentences.append(f"That can be {verb} to {statistic_text(statistic, end.value)} by giving up {price}.")
    return " ".join(sentences)


def _row(result: VersusFrontier, point: VersusPoint) -> list[Entry]:
    rules = "; ".join(f"{title_of(result.problem, name)}: {text}" for name, text in summary(point.solution).items())
    return [point.value, point.expected_utility, result.best.expected_utility - point.expected_utility, rules]


def _draw(result: VersusFrontier, axes: "Axes") -> None:
    from matplotlib.ticker import PercentFormatter

    values, totals = zip(*((each.value, each.expected_utility) for each in result.points))
    handles = [
        *axes.plot(values, totals, "o", color=BLUE, linestyle=":"),
        *axes.plot(result.best.value, result.best.expected_utility, "D", color=ORANGE, markersize=8),
    ]
    axes.set(xlabel=result.statistic.text, ylabel=_total_title(result))
    plain_numbers(axes.xaxis, axes.yaxis)
    if result.statistic.is_chance:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    legend(axes, handles, ["efficient", "best on average"])
