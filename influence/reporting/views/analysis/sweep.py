"""A sweep along one input."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from influence.analysis.sensitivity.sweep import Sweep
from influence.model.errors import listed
from influence.reporting.blocks import Block, Column, Entry, Figure, Paragraph, Table
from influence.reporting.figures.axes import legend, line_style, plain_numbers
from influence.reporting.figures.charts import GREY, PALETTE, chart
from influence.reporting.numbers import amount, entry_text, in_unit, telling_apart
from influence.reporting.views.common.phrases import (
    analysis_caveats,
    apart_from_scores,
    change_text,
    rules_in_full,
    spaced,
    title_of,
)
from influence.reporting.views.common.scenario import measure, opening, value_unit
from influence.reporting.views.common.worth import UTILITIES, Scale
from influence.reporting.views.registry import view

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

ALL_POINTS = 25
MARKED_SWITCHES = 5
MARKED_STEPS = 50
HAIRLINE = 0.03  # of a chart's height


@view.register
def show(result: Sweep) -> Iterator[Block]:
    yield from opening(result.problem)
    yield from _body(result)


def _body(result: Sweep) -> Iterator[Block]:
    """Yield the blocks that follow the opening."""
    yield Paragraph(_headline(result), "lead")
    if asked := result.asked:
        ends = [("below", result.axis.low, asked.low), ("above", result.axis.high, asked.high)]
        places = " or ".join(f"just {side} {entry_text(at, 'exact')}" for side, at, end in ends if at != end)
        yield Paragraph(f"No strategy qualifies {places}, so the sweep stops there.", "lead")
    if result.problem.objective.is_varied:
        yield Paragraph("The higher it is, the nearer the advice comes to what is best on average.")
    else:
        yield Paragraph(f"In the model it is {entry_text(result.axis.base, 'exact')}.")
    yield from analysis_caveats(result.problem, result.gap, result.range_error)
    if result.switches:
        yield switch_table(result)
    if result.cut_offs:
        yield _cut_off_table(result)
    yield figure(result)
    shown = spaced(result.grid, ALL_POINTS)
    yield _grid_table(result, shown)
    yield from rules_in_full(result.rules, (result.choices[position] for position in shown))


def _headline(result: Sweep) -> str:
    axis, count = result.axis, len(result.switches)
    span = f"as {axis.label} goes from {entry_text(axis.low, 'exact')} to {entry_text(axis.high, 'exact')}"
    if result.decision is None:
        return f"The value goes from {amount(result.values[0])} to {amount(result.values[-1])} {span}."
    if count == 0:
        return f"The advice stays the same {span}{apart_from_scores(result.problem)}."
    times = {1: "once", 2: "twice"}.get(count, f"{count} times")
    if result.unfinished is not None:
        times = f"at least {times}"
    return f"The advice changes {times} {span}{apart_from_scores(result.problem)}."


def switch_table(result: Sweep, scale: Scale = UTILITIES) -> Table:
    """Return the table of switching points, with a row for each thing that changes."""
    rows: list[list[Entry]] = []
    for switch in result.switches:
        first, *others = (change_text(result.problem, change) for change in switch.changes)
        rows.append([switch.at, scale.shown(switch.value), first])
        rows += [[None, None, text] for text in others]
    notes = []
    if result.axis.step:
        notes.append("Each is the first step at which the new advice holds.")
    if result.unfinished:
        decision = title_of(result.problem, result.unfinished)
        notes.append(f"From {decision} on there are too many to list; narrow the range to see them.")
    style = telling_apart([result.axis.low, result.axis.high, *(switch.at for switch in result.switches)])
    value = Column(scale.measure(result.problem), "number")
    columns = [Column(result.axis.label, style), value, Column("What changes")]
    return Table(columns, rows, "Switching points", " ".join(notes))


def _cut_off_table(result: Sweep) -> Table:
    names = list(dict.fromkeys(name for cut_offs in result.cut_offs.values() for name in cut_offs))
    rows: list[list[Entry]] = [
        [at, *("; ".join(entry_text(cut, "exact") for cut in cut_offs.get(name, [])) for name in names)]
        for at, cut_offs in result.cut_offs.items()
    ]
    columns = [Column(result.axis.label, telling_apart(list(result.cut_offs)))]
    columns += [Column(title_of(result.problem, name)) for name in names]
    return Table(columns, rows, "The best cut-offs", "Solve at a value to see what is done on either side.")


def _grid_table(result: Sweep, shown: list[int]) -> Table:
    """Return the table of the values at these positions in the grid."""
    decision = result.decision
    columns = [
        Column(result.axis.label, telling_apart(result.grid[shown].tolist())),
        Column(in_unit("Best", value_unit(result.problem)), "number"),
    ]
    if decision:
        columns.append(Column(decision.title))
        columns += [Column(f"If {option}", "number") for option in result.options]
    notes = []
    if len(shown) < len(result.grid):
        notes.append(f"{len(shown)} of {len(result.grid):,} points; --json has them all.")
    if decision and len(result.options) < len(decision.states):
        notes.append(f"Of {len(decision.states):,} options, only some that are best somewhere are shown.")
    rows = [_grid_row(result, position) for position in shown]
    return Table(columns, rows, measure(result.problem), " ".join(notes))


def _grid_row(result: Sweep, position: int) -> list[Entry]:
    row: list[Entry] = [float(result.grid[position]), float(result.values[position])]
    if result.decision:
        tied = result.ties(position)
        row.append(f"tie: {listed(tied, 4)}" if tied else result.choices[position])
        for curve in result.options.values():
            row.append(float(curve[position]) if curve[position] > -np.inf else "ruled out")
    return row


def figure(result: Sweep, scale: Scale = UTILITIES) -> Figure:
    """Return the chart of each option's value along the range."""
    alt = "A line for the value of each option of the first decision, with the switching points marked."
    draw = partial(_draw, result, scale)
    return chart(f"sweep-{result.axis.name}", f"Sensitivity to {result.axis.label}", alt, draw, 4)


class _Heights(NamedTuple):
    """What the chart plots, under the `title` of its vertical axis."""

    title: str
    best: np.ndarray
    switches: list[float]
    options: list[np.ndarray]


def _heights(result: Sweep, scale: Scale) -> _Heights:
    """Return the values to plot or, where their lines would merge, the gains over the first option.

    The lines merge where all options ride on one trend, such as the price of health.
    """
    unit = value_unit(result.problem)
    if len(result.options) > 1 and result.largest_regret < HAIRLINE * np.ptp(result.values):
        baseline = next(iter(result.options))
        best, options = result.gains_over(baseline)
        switches = [float(np.interp(switch.at, result.grid, best)) for switch in result.switches]
        return _Heights(in_unit(f"Gain over {baseline}", unit), best, switches, options)
    sign = scale.shown(1)
    switches = [sign * switch.value for switch in result.switches]
    options = [sign * curve for curve in result.options.values()]
    return _Heights(in_unit(scale.measure(result.problem), unit), sign * result.values, switches, options)


def _draw(result: Sweep, scale: Scale, axes: "Axes") -> None:
    axis, heights = result.axis, _heights(result, scale)
    handles = _draw_lines(result, heights, axes)
    labels = ["the best", *result.options]
    _focus_on(np.append(heights.best, heights.switches), axes)
    if result.switches:
        handles += _mark_switches([switch.at for switch in result.switches], heights.switches, axes)
        labels.append("advice changes")
    if axis.covers(axis.base):
        handles.append(axes.axvline(axis.base, color=GREY, linestyle=":"))
        labels.append("in the model")
    axes.set(xlabel=axis.label, ylabel=heights.title)
    plain_numbers(axes.xaxis, axes.yaxis)
    legend(axes, handles, labels, result.decision.title if result.decision else "")


def _draw_lines(result: Sweep, heights: _Heights, axes: "Axes") -> list["Artist"]:
    """Draw the optimum, with a corner at each switch, and over it a line for each option."""
    places = np.append(result.grid, [switch.at for switch in result.switches])
    best = np.append(heights.best, heights.switches)
    order = np.argsort(places)
    colour, width = ("#c8c8c8", 6) if result.options else (PALETTE[0], 2)
    lines: list[Artist] = [*axes.plot(places[order], best[order], color=colour, linewidth=width)]
    marker = "." if result.axis.step and len(result.grid) <= MARKED_STEPS else ""
    for position, curve in enumerate(heights.options):
        (line,) = axes.plot(result.grid, np.where(np.isfinite(curve), curve, np.nan), marker=marker)
        line.set(**line_style(position))
        lines.append(line)
    return lines


def _focus_on(best: np.ndarray, axes: "Axes") -> None:
    """Cut off hopeless options, which would flatten the part that matters."""
    bottom, top = axes.get_ylim()
    spread = np.ptp(best)
    lowest_shown, highest_shown = best.min() - 1.5 * spread, best.max() + 1.5 * spread
    if spread > 0 and bottom < lowest_shown:
        axes.set_ylim(lowest_shown, min(top, best.max() + 0.15 * spread))
    elif spread > 0 and top > highest_shown:  # as with costs
        axes.set_ylim(max(bottom, best.min() - 0.15 * spread), highest_shown)


def _mark_switches(places: list[float], heights: list[float], axes: "Axes") -> list["Artist"]:
    """Draw a dot at each switch and, if they are few, write its place beside it."""
    dots = axes.plot(places, heights, "o", color="black", markersize=5)
    if len(places) <= MARKED_SWITCHES:
        for at, height in zip(places, heights):
            axes.annotate(amount(at), (at, height), xytext=(3, 7), textcoords="offset points", fontsize=8)
    return [*dots]
