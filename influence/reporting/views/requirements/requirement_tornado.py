"""The best strategy that qualifies, kept while each input moves."""

import math
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from influence.analysis.requirements.requirement_tornado import KeptBar, KeptPoint, RequirementTornado
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.figures.axes import bars_height, legend, plain_numbers
from influence.reporting.figures.charts import BLUE, VERMILION, chart
from influence.reporting.numbers import amount, in_unit, rounded
from influence.reporting.views.common.coverage import not_varied
from influence.reporting.views.common.phrases import analysis_caveats, series
from influence.reporting.views.common.scenario import opening
from influence.reporting.views.common.worth import Scale
from influence.reporting.views.registry import view
from influence.reporting.views.results.requirements import attained_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BARS = 20


@view.register
def show(result: RequirementTornado) -> Iterator[Block]:
    """Yield the whole answer of `influence tornado` under requirements."""
    yield from opening(result.problem)
    yield from body(result)


def body(result: RequirementTornado) -> Iterator[Block]:
    """Yield the answer without its opening."""
    yield Paragraph("\n".join(_findings(result)), "lead")
    yield from analysis_caveats(result.problem, result.solution.gap, result.range_error)
    bars = [bar for bar in (*result.bars, *result.nodes) if math.isfinite(bar.swing)]
    if bars := sorted(bars, key=lambda bar: -bar.swing)[:MOST_BARS]:
        alt = "A bar for each input, spanning what the recommended strategy is worth over its range."
        yield chart("tornado", "What matters most", alt, partial(_draw, result, bars), bars_height(len(bars)) + 0.4)
    if result.bars:
        yield _parameter_table(result)
    if result.nodes:
        note = "The requirements are over all cases together, so these rows show where the risk lies, not a failure."
        if any(result.problem.diagram.nodes[bar.name].is_continuous for bar in result.nodes):
            note += " A continuous quantity is set at its 10th, 50th and 90th percentiles."
        rows = [row for bar in result.nodes for row in _rows(result, bar)]
        yield Table(_columns(result, "Quantity"), rows, "The recommended strategy, by how things turn out", note)
    yield from not_varied(result.problem, result.unvaried)


def _findings(result: RequirementTornado) -> Iterator[str]:
    unit = result.problem.diagram.model.unit
    failing = [f"{bar.label} is {series(map(_place, bar.failures), 'or')}" for bar in result.bars if bar.failures]
    if failing:
        yield f"The recommended strategy no longer qualifies if {', or if '.join(failing)}."
        yield "Only a few points were tried, so it may fail much nearer the stated values too."
    elif result.bars:
        is_sure = all(point.figures.qualifies_outright for bar in result.bars for point in bar.points)
        doubt = "" if is_sure else ", or misses by less than the error"
        yield f"The recommended strategy qualifies at every point that was tried in the ranges{doubt}."
    losses = [
        (point.best - point.figures.value, bar.label, _place(point))
        for bar in result.bars
        for point in bar.points
        if point.best is not None and point.figures.qualifies
    ]
    loss, label, place = max(losses, default=(0.0, "", ""))
    if loss:
        yield f"Another that qualifies does better by up to {rounded(loss, unit)}, which is when {label} is {place}."
    elif losses:
        yield "Wherever it qualifies, no other that does was found to be better."
    if result.nodes and result.nodes[0].swing:
        yield f"Of the uncertain quantities, {result.nodes[0].label} moves its {Scale.of(result.problem).noun} most."


def _place(point: KeptPoint) -> str:
    return point.at if isinstance(point.at, str) else amount(point.at)


def _columns(result: RequirementTornado, first: str) -> list[Column]:
    requirements = [Column(each.text) for each in result.problem.goal.requirements]
    return [Column(first), Column("If it is"), Column(Scale.of(result.problem).title(), "number"), *requirements]


def _rows(result: RequirementTornado, bar: KeptBar) -> list[list[Entry]]:
    scale = Scale.of(result.problem)
    rows: list[list[Entry]] = []
    for point in bar.points:
        value, attainments = point.figures
        worth = scale.shown(value) if value > -math.inf else "forbidden"
        rows.append([None if rows else bar.label, _place(point), worth, *map(attained_text, attainments)])
    return rows


def _parameter_table(result: RequirementTornado) -> Table:
    scale = Scale.of(result.problem)
    columns = _columns(result, "Parameter")
    columns += [Column("Qualifies"), Column(in_unit("Best that qualifies", scale.unit), "number")]
    rows: list[list[Entry]] = []
    for bar in result.bars:
        for row, point in zip(_rows(result, bar), bar.points):
            best = "none does" if point.best is None or point.best == -math.inf else scale.shown(point.best)
            rows.append([*row, _verdict(point), best])
    return Table(columns, rows, "The recommended strategy, if a parameter is off")


def _verdict(point: KeptPoint) -> str:
    if point.figures.qualifies_outright:
        return "yes"
    return "too close to tell" if point.figures.qualifies else "no"


def _draw(result: RequirementTornado, bars: list[KeptBar], axes: "Axes") -> None:
    scale, failing = Scale.of(result.problem), {bar.name for bar in result.bars if bar.failures}
    axes.use_sticky_edges = False
    keys = {"with nothing moved": axes.axvline(scale.shown(result.solution.value), color="black", linewidth=1)}
    marks = {}
    for row, bar in enumerate(bars):
        least = min(scale.shown(point.figures.value) for point in bar.points)
        drawn = axes.barh(row, bar.swing, 0.6, least, color=VERMILION if bar.name in failing else BLUE)
        if bar.name in failing:
            marks["fails somewhere in the range"] = drawn[0]
    axes.set_yticks(range(len(bars)), [bar.label for bar in bars])
    axes.set(ylim=(len(bars) - 0.4, -0.6), xlabel=scale.title("{} of the recommended strategy"))
    plain_numbers(axes.xaxis)
    legend(axes, [*keys.values(), *marks.values()], [*keys, *marks])
