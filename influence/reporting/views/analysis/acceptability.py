"""The cost-effectiveness part of a probabilistic analysis: the plane, the acceptability curves, and the EVPI."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from influence.analysis.uncertainty.acceptability import AcceptabilityCurve
from influence.engine import Problem
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.figures.axes import legend, line_style, percentages, plain_numbers
from influence.reporting.figures.charts import BLUE, GREY, chart
from influence.reporting.numbers import in_unit, percent, rounded
from influence.reporting.views.analysis.frontier import choice_table, criterion_title, ratio_title

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

MOST_CURVES = 10
POINTS_IN_THE_PLANE = 1500  # of all strategies together
THRESHOLD = "the model's threshold"


def body(problem: Problem, curve: AcceptabilityCurve) -> Iterator[Block]:
    """Yield the charts and tables, of the strategies that are most often best if there are many."""
    shown = _shown(curve)
    alt = "For each strategy, the chance that it is best as the willingness to pay rises."
    yield chart("acceptability", "Acceptability curves and frontier", alt, partial(_draw_curves, problem, curve, shown))
    yield _acceptability_table(problem, curve, shown)
    if curve.beaten.any():
        share = percent(float(curve.beaten.max()))
        yield Paragraph(
            f"The curves compare candidates. Another strategy beats them all in up to {share} of the draws.", "note"
        )
    choices = {curve.candidates[position].name: curve.candidates[position].choices for position in shown}
    yield from choice_table(problem, choices, "The strategies of the curves")
    if len(shown) > 1:
        alt = f"A point for each draw: the extra cost and effect of each strategy over {curve.candidates[0].name}."
        yield chart("plane", "Cost-effectiveness plane", alt, partial(_draw_plane, problem, curve, shown), height=4.4)
    yield _mean_table(problem, curve, shown)
    alt = "The value of knowing every parameter as the willingness to pay rises."
    yield chart("evpi-curve", "EVPI by the willingness to pay", alt, partial(_draw_evpi, problem, curve), height=3)


def _shown(curve: AcceptabilityCurve) -> list[int]:
    """Return the positions of the cheapest strategy, those on the frontier, and those whose curves rise highest."""
    highest = np.argsort(-curve.chances.max(axis=1), kind="stable").tolist()
    return sorted(list(dict.fromkeys([0, *curve.frontier.tolist(), *highest]))[:MOST_CURVES])


def _acceptability_table(problem: Problem, curve: AcceptabilityCurve, shown: list[int]) -> Table:
    rows: list[list[Entry]] = []
    for at in range(0, len(curve.ratios), 2):
        best = curve.candidates[curve.frontier[at]].name
        rows.append([float(curve.ratios[at]), *curve.chances[shown, at].tolist(), best, float(curve.evpi[at])])
    columns = [Column(ratio_title(problem, curve.trade_off), "number")]
    columns += [Column(curve.candidates[position].name, "probability") for position in shown]
    columns += [Column("Best on average"), Column(_evpi_title(problem, curve), "number")]
    note = f"From {curve.draws:,} draws"
    if not problem.conditions.evidence:
        note += f"; a share's standard error is at most {percent(curve.largest_error)}"
    if not curve.exact:
        note += ". The best on average is the best of the candidates, so the EVPI may be overstated"
    if len(shown) < len(curve.candidates):
        note += f". Of {len(curve.candidates)} strategies {len(shown)} are shown; --json has them all"
    return Table(columns, rows, "Acceptability: how often each strategy is best", f"{note}.")


def _mean_table(problem: Problem, curve: AcceptabilityCurve, shown: list[int]) -> Table:
    criteria = curve.trade_off.cost, curve.trade_off.effect
    rows: list[list[Entry]] = []
    for candidate in (curve.candidates[position] for position in shown):
        means = curve.means(candidate)
        increments = [_increment_text(curve, curve.increments(candidate, name)) for name in criteria]
        rows.append([candidate.name, *(means[name] for name in criteria), *(increments if rows else ["", ""])])
    titles = [criterion_title(problem, name) for name in criteria]
    columns = [Column("Strategy"), *(Column(title, "number") for title in titles)]
    columns += [Column(f"Incremental {title}") for title in titles]
    note = f"Increments are over {curve.candidates[0].name}, the cheapest, with the range of 95% of the draws."
    return Table(columns, rows, "Means over the draws", note if len(rows) > 1 else "").filled()


def _increment_text(curve: AcceptabilityCurve, increments: np.ndarray) -> str:
    low, high = curve.interval(increments)
    return f"{rounded(float(increments @ curve.weights))} ({rounded(low)} to {rounded(high)})"


def _evpi_title(problem: Problem, curve: AcceptabilityCurve) -> str:
    return in_unit("EVPI", problem.diagram.model.criteria[curve.trade_off.cost].unit)


def _draw_curves(problem: Problem, curve: AcceptabilityCurve, shown: list[int], axes: "Axes") -> None:
    handles: list[Artist] = []
    for place, position in enumerate(shown):
        handles += axes.plot(curve.ratios, curve.chances[position], **line_style(place))
    frontier = curve.chances[curve.frontier, np.arange(len(curve.ratios))]
    handles += axes.plot(curve.ratios, frontier, "o", color="black", fillstyle="none", markersize=6)
    labels = [*(curve.candidates[position].name for position in shown), "frontier: best on average"]
    axes.set(ylabel="Chance of being best", ylim=(-0.03, 1.03))
    percentages(axes.yaxis)
    _finish_by_ratio(problem, curve, axes, handles, labels)


def _draw_evpi(problem: Problem, curve: AcceptabilityCurve, axes: "Axes") -> None:
    axes.plot(curve.ratios, curve.evpi, ".-", color=BLUE)
    axes.set(ylabel=_evpi_title(problem, curve), ylim=(0, None))
    plain_numbers(axes.yaxis)
    _finish_by_ratio(problem, curve, axes, [], [])


def _finish_by_ratio(
    problem: Problem, curve: AcceptabilityCurve, axes: "Axes", handles: "list[Artist]", labels: list[str]
) -> None:
    """Give a chart its axis of the willingness to pay, with the model's own marked, and its legend."""
    own_ratio = curve.trade_off.ratio
    if own_ratio and own_ratio <= curve.ratios[-1]:
        handles, labels = [*handles, axes.axvline(own_ratio, color=GREY, linestyle=":")], [*labels, THRESHOLD]
    axes.set(xlabel=in_unit("Willingness to pay", ratio_title(problem, curve.trade_off)))
    plain_numbers(axes.xaxis)
    if handles:
        legend(axes, handles, labels)


def _draw_plane(problem: Problem, curve: AcceptabilityCurve, shown: list[int], axes: "Axes") -> None:
    cost, effect, cost_sign, effect_sign, own_ratio = curve.trade_off
    draws = curve.typical_draws(POINTS_IN_THE_PLANE // (len(shown) - 1))
    handles: list[Artist] = []
    for place, position in enumerate(shown[1:], 1):
        colour = line_style(place)["color"]
        effects, costs = (curve.increments(curve.candidates[position], name) for name in (effect, cost))
        axes.plot(effects[draws], costs[draws], ".", color=colour, markersize=3, alpha=0.4, markeredgewidth=0)
        mean = effects @ curve.weights, costs @ curve.weights
        handles += axes.plot(*mean, "Ds"[place // 7], color=colour, markeredgecolor="black", zorder=3)
    labels = [curve.candidates[position].name for position in shown[1:]]
    axes.axhline(0, color="black", linewidth=0.8)
    axes.axvline(0, color="black", linewidth=0.8)
    if own_ratio:
        handles.append(axes.axline((0, 0), slope=-cost_sign * effect_sign * own_ratio, color=GREY, linestyle=":"))
        labels.append(THRESHOLD)
    axes.set(
        xlabel=f"Incremental {criterion_title(problem, effect)}", ylabel=f"Incremental {criterion_title(problem, cost)}"
    )
    plain_numbers(axes.xaxis, axes.yaxis)
    legend(axes, handles, labels, f"Against {curve.candidates[0].name}")
