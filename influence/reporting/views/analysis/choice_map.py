"""The map of the best choice over two inputs."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from influence.analysis.sensitivity.axes import Axis
from influence.analysis.sensitivity.choice_map import ChoiceMap
from influence.model.errors import listed
from influence.reporting.blocks import Block, Column, Entry, Figure, Paragraph, Table
from influence.reporting.figures.axes import legend, plain_numbers
from influence.reporting.figures.charts import PALETTE, chart
from influence.reporting.numbers import entry_text, telling_apart
from influence.reporting.views.common.phrases import analysis_caveats, moving_choices, rules_in_full, spaced
from influence.reporting.views.common.scenario import opening
from influence.reporting.views.registry import view

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

MOST_COLOURS = 13
LONGEST_IN_CELL = 16  # characters; longer choices go by numbers in the table


@view.register
def show(result: ChoiceMap) -> Iterator[Block]:
    yield from opening(result.problem)
    across, down = result.axes
    yield Paragraph(f"The best choice of {result.decision.title}, by {across.label} and {down.label}", "lead")
    yield from analysis_caveats(result.problem, result.gap, result.range_error)
    yield from moving_choices(result.problem)
    if result.ties:
        yield Paragraph(f"At the model's own values {listed(result.ties)} tie; a tie shows as the first.", "note")
    yield _figure(result)
    is_numbered = max(len(choice) for choice in result.choices) > LONGEST_IN_CELL
    if is_numbered:
        marks = [f"({number})" for number in range(1, len(result.choices) + 1)]
        names = [f"{mark} {choice}" for mark, choice in zip(marks, result.choices)]
    else:
        marks = names = result.choices
    yield _grid_table(result, marks)
    shares: list[list[Entry]] = [[name, share] for name, share in zip(names, result.shares.values())]
    yield Table([Column(result.decision.title), Column("Best on this part of the grid", "bar")], shares)
    yield from rules_in_full(result.rules, result.choices)


def _grid_table(result: ChoiceMap, marks: list[str]) -> Table:
    """Return a coarse copy of the map, the same way up as the chart, with each choice written as its mark."""
    x_axis, y_axis = result.axes
    x_grid, y_grid = result.grids
    xs, ys = spaced(x_grid), spaced(y_grid)
    x_style, y_style = telling_apart(x_grid[xs].tolist()), telling_apart(y_grid[ys].tolist())
    columns = [Column(f"{y_axis.label} \\ {x_axis.label}", y_style)]
    columns += [Column(entry_text(x_grid[x], x_style)) for x in xs]
    rows: list[list[Entry]] = [[float(y_grid[y]), *(marks[result.best[x, y]] for x in xs)] for y in reversed(ys)]
    note = ""
    if len(xs) < len(x_grid) or len(ys) < len(y_grid):
        note = f"Part of a grid of {len(x_grid)} by {len(y_grid)}; --json has it all."
    return Table(columns, rows, note=note)


def _figure(result: ChoiceMap) -> Figure:
    alt = "The plane of the two inputs, coloured by the best first choice."
    return chart("map", f"The best choice of {result.decision.title}", alt, partial(_draw, result), 4.4)


def _coloured_choices(result: ChoiceMap) -> list[int]:
    """Return the positions of the choices that get a colour of their own: the commonest, in the options' order."""
    commonest = np.argsort([-share for share in result.shares.values()], kind="stable")[:MOST_COLOURS].tolist()
    ranks = {option: rank for rank, option in enumerate(result.decision.states)}
    return sorted(commonest, key=lambda position: (ranks.get(result.choices[position], len(ranks)), position))


def _draw(result: ChoiceMap, axes: "Axes") -> None:
    from matplotlib.colors import to_rgb
    from matplotlib.patches import Patch

    # The palette, then the same lightened; choices past that share one colour.
    strong = np.array([to_rgb(colour) for colour in PALETTE])
    palette = np.vstack([strong, (strong + 1.2) / 2.2])
    coloured = _coloured_choices(result)
    colour_of = np.full(len(result.choices), MOST_COLOURS)
    colour_of[coloured] = range(len(coloured))
    axes.pcolormesh(*result.grids, palette[colour_of[result.best.T]], shading="nearest", rasterized=True)

    labels = [result.choices[position] for position in coloured]
    if len(coloured) < len(result.choices):
        labels.append("others")
    handles: list[Artist] = [Patch(color=tuple(colour)) for colour in palette[: len(labels)]]
    x_axis, y_axis = result.axes
    if x_axis.covers(x_axis.base) and y_axis.covers(y_axis.base):
        handles += axes.plot(x_axis.base, y_axis.base, "o", color="white", markeredgecolor="black")
        labels.append("in the model")
    axes.set(xlabel=x_axis.label, ylabel=y_axis.label)
    axes.set(xlim=_extent(x_axis), ylim=_extent(y_axis))
    axes.grid(False)
    plain_numbers(axes.xaxis, axes.yaxis)
    legend(axes, handles, labels, result.decision.title)


def _extent(axis: Axis) -> tuple[float, float] | None:
    """Return the ends of a smooth range, and None for steps, which keep their whole cells."""
    return None if axis.step or axis.low == axis.high else (axis.low, axis.high)
