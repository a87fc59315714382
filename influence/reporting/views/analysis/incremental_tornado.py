"""The tornado of one option against another."""

import math
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from influence.analysis.cost_effectiveness.incremental_tornado import ICER, Increment, IncrementalTornado
from influence.model.errors import listed
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.figures.axes import bars_height, label_rows, legend
from influence.reporting.figures.charts import BLUE, ORANGE, VERMILION, chart
from influence.reporting.numbers import amount, in_unit, rounded
from influence.reporting.views.analysis.frontier import ratio_title
from influence.reporting.views.analysis.tornado import MOST_BARS, DrawnBar, draw_bar
from influence.reporting.views.common.coverage import not_varied, single_sample_only
from influence.reporting.views.common.glossary import explained
from influence.reporting.views.common.phrases import analysis_caveats
from influence.reporting.views.common.scenario import opening
from influence.reporting.views.registry import view

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

PAST_THE_LARGEST = 1.2  # where an unbounded bar is cut off


@view.register
def show(result: IncrementalTornado) -> Iterator[Block]:
    yield from opening(result.problem)
    yield from single_sample_only(result.problem)
    yield from explained(body(result))
    yield from not_varied(result.problem, result.unvaried)


def body(result: IncrementalTornado, chart_name: str = "tornado") -> Iterator[Block]:
    """Yield the headline, the chart and the table."""
    new, old = result.options
    figure = result.increment.on(result.measure)
    own = f"{result.increment.dominance}, with no ICER" if figure is None else rounded(figure, _unit(result))
    reversing = [bar.axis.label for bar in result.bars if bar.break_even]
    reversal = (
        f"The two break even within the range of {listed(reversing)}."
        if reversing
        else "No range changes which of the two is better."
    )
    yield Paragraph(f"{_noun(result)} of {new} against {old}: {own}.\n{reversal}", "lead")
    if len(result.problem.open_decisions) > 1:
        yield Paragraph("After either option, every later decision is at its best for each value.", "note")
    yield from analysis_caveats(result.problem, result.gap, result.range_error)
    alt = "A bar for each input, spanning the results that its range leads to, the widest on top."
    height = bars_height(min(len(result.bars), MOST_BARS)) + 0.6
    yield chart(chart_name, f"{new} against {old}", alt, partial(_draw, result), height)
    yield _table(result)


def _noun(result: IncrementalTornado) -> str:
    if result.measure == ICER:
        return "ICER"
    return "Incremental net benefit" if result.problem.diagram.model.criteria else "Gain"


def _unit(result: IncrementalTornado) -> str:
    if result.measure == ICER and result.trade_off:
        return ratio_title(result.problem, result.trade_off)
    return result.problem.diagram.model.unit


def _entry(result: IncrementalTornado, increment: Increment) -> Entry:
    figure = increment.on(result.measure)
    return increment.dominance if figure is None else figure


def _table(result: IncrementalTornado) -> Table:
    rows: list[list[Entry]] = []
    for bar in result.bars:
        inputs = map(amount, (bar.axis.base, bar.axis.low, bar.axis.high))
        ends = [_entry(result, bar.increments[end]) for end in (0, -1)]
        swing = bar.swing if math.isfinite(bar.swing) else "unbounded"
        rows.append([bar.axis.label, *inputs, *ends, swing, listed(map(amount, bar.break_even))])
    columns = [Column(title) for title in ("Parameter", "In the model", "Low", "High")]
    columns += [Column(title, "number") for title in ("At low", "At high", "Swing")]
    note = ""
    increments = [each for bar in result.bars for each in bar.increments]
    if result.measure == ICER and any(each.icer is not None and each.effect < 0 for each in increments):
        note = f"Where {result.options[0]} saves money and loses effect, a higher ICER is in its favour."
    return Table([*columns, Column("Break even at")], rows, in_unit(_noun(result), _unit(result)), note).filled()


def _draw(result: IncrementalTornado, axes: "Axes") -> None:
    from matplotlib.patches import Patch

    bars, own = result.bars[:MOST_BARS], result.increment.on(result.measure)
    threshold = result.trade_off.ratio if result.measure == ICER and result.trade_off else 0.0
    reach = [threshold or 0.0, *(each.on(result.measure) or 0.0 for bar in bars for each in bar.increments)]
    axes.use_sticky_edges = False
    labels = []
    for row, bar in enumerate(bars):
        ends = f"{amount(bar.axis.low)} to {amount(bar.axis.high)}"
        labels.append(f"{bar.axis.label} ({ends}{'' if math.isfinite(bar.swing) else '; ICER unbounded'})")
        if bar.extremes:
            extremes = [min(each, PAST_THE_LARGEST * max(map(abs, reach))) for each in bar.extremes]
            start = extremes[0] if own is None else min(max(own, extremes[0]), extremes[1])
            low, high = (bar.increments[end].on(result.measure) for end in (0, -1))
            at_ends = start if low is None else low, start if high is None else high
            draw_bar(DrawnBar(labels[-1], *at_ends, extremes, []), row, start, axes)
    handles: list[Artist] = [Patch(color=BLUE), Patch(color=ORANGE)]
    if own is not None:
        axes.axvline(own, color="black", linewidth=1)
    if threshold is not None:
        handles.append(axes.axvline(threshold, color=VERMILION, linestyle="--"))
    label_rows(axes, labels, in_unit(_noun(result), _unit(result)))
    legend(axes, handles, ["low end", "high end", "break even"][: len(handles)])
