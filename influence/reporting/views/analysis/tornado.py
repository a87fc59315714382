"""The tornado: parameters and chance nodes ranked by what bears on the choice."""

import math
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from influence.analysis.sensitivity.thresholds.search import Switch
from influence.analysis.sensitivity.tornado import Bar, Tornado
from influence.engine import Change
from influence.model.errors import listed
from influence.reporting.blocks import Block, Column, Entry, Figure, Paragraph, Table
from influence.reporting.figures.axes import bars_height, label_rows, legend
from influence.reporting.figures.charts import BLUE, ORANGE, chart
from influence.reporting.numbers import amount, entry_text, in_unit, telling_apart
from influence.reporting.views.analysis.node_bars import changes_text, node_table
from influence.reporting.views.common.coverage import not_varied, single_sample_only
from influence.reporting.views.common.phrases import analysis_caveats, apart_from_scores, change_text, moving_choices
from influence.reporting.views.common.scenario import opening
from influence.reporting.views.common.worth import Scale
from influence.reporting.views.registry import view

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BARS = 20
MOST_CHANGES = 2


@view.register
def show(result: Tornado) -> Iterator[Block]:
    yield from opening(result.problem)
    yield from single_sample_only(result.problem)
    yield from body(result)


def body(result: Tornado) -> Iterator[Block]:
    """Yield the blocks that follow the opening."""
    changing = [bar for bar in result.bars if bar.advice_changes]
    sentences = [_where_it_changes(changing) if changing else "", changes_text(result.nodes)]
    if any(sentences):
        yield Paragraph("\n".join(filter(None, sentences)), "lead")
    elif result.decision:
        varied = listed([*(bar.axis.label for bar in result.bars), *(bar.label for bar in result.nodes)])
        yield Paragraph(
            f"The advice holds over all that was varied{apart_from_scores(result.problem)}: {varied}.", "lead"
        )
    yield Paragraph(f"{_measure(result)} with nothing moved: {Scale.of(result.problem).text(result.value)}")
    if decision := result.finely_changed_decision:
        yield Paragraph(f"Even one more or less in {decision.title} counts as a change of advice.")
    yield from analysis_caveats(result.problem, result.gap, result.range_error)
    yield from moving_choices(result.problem)
    yield _figure(result)
    if result.bars:
        yield _swing_table(result)
    if changing:
        rows = [row for bar in changing for row in _nearest_changes(result, bar)]
        yield Table([Column("Parameter"), Column("Where"), Column("What changes")], rows, "The nearest changes")
    ends = [_choices_at_ends(bar) for bar in result.bars if bar.first_at_low != bar.first_at_high]
    if ends and result.decision:
        columns = [Column("Parameter"), Column("At the low end"), Column("At the high end")]
        yield Table(columns, ends, f"The best choice of {result.decision.title}")
    yield from node_table(result.problem, result.nodes)
    yield from not_varied(result.problem, result.unvaried)


def _measure(result: Tornado) -> str:
    """Return the name of what the bars measure."""
    return Scale.of(result.problem).measure(result.problem)


def _where_it_changes(bars: list[Bar]) -> str:
    """Return the sentence that names the parameters which change the advice."""
    within = [bar.axis.label for bar in bars if bar.changes_within_range]
    before = [bar.axis.label for bar in bars if not bar.changes_within_range]
    places = []
    if within:
        places.append(f"within the range of {listed(within)}")
    if before:
        places.append(f"between the model's own value and the range of {listed(before)}")
    return f"The advice changes {', and '.join(places)}."


def _swing_table(result: Tornado) -> Table:
    scale = Scale.of(result.problem)
    noun = scale.noun.capitalize()
    columns = [Column(title) for title in ("Parameter", "In the model", "Low", "High")]
    columns += [
        Column(title, "number") for title in (f"{noun} at low", f"{noun} at high", in_unit("Swing", scale.unit))
    ]
    rows: list[list[Entry]] = []
    for bar in result.bars:
        # The inputs of different rows have nothing in common, so each is rounded on its own.
        inputs = map(amount, (bar.axis.base, bar.axis.low, bar.axis.high))
        rows.append([bar.axis.label, *inputs, scale.shown(bar.at_low), scale.shown(bar.at_high), bar.swing])
    if result.decision:
        columns.append(Column("Advice holds"))
        for row, bar in zip(rows, result.bars):
            row.append(_where_it_holds(bar))
    if not any(bar.loss for bar in result.bars):
        return Table(columns, rows)
    for row, bar in zip(rows, result.bars):
        row.append(bar.loss if math.isfinite(bar.loss) else "forbidden")
    note = "The loss is what keeping the advice gives up at the worse end of the range, and it ranks the rows."
    return Table([*columns, Column("Loss", "number")], rows, note=note)


def _nearest_changes(result: Tornado, bar: Bar) -> Iterator[list[Entry]]:
    """Yield a row for the switch on each side, told going away from the model's own value."""
    if bar.below:
        undone = [change._replace(before=change.after, after=change.before) for change in bar.below.changes]
        yield [bar.axis.label, f"below {_place(bar, bar.below)}", _changes_text(result, undone)]
    if bar.above:
        yield [bar.axis.label, f"from {_place(bar, bar.above)}", _changes_text(result, bar.above.changes)]


def _changes_text(result: Tornado, changes: list[Change]) -> str:
    texts = [change_text(result.problem, change) for change in changes[:MOST_CHANGES]]
    if len(changes) > MOST_CHANGES:
        texts.append("and more")
    return "; ".join(texts)


def _choices_at_ends(bar: Bar) -> list[Entry]:
    """Return the row of the best first choice at each end of the range, with abridged rules in full."""
    low, high = bar.first_at_low, bar.first_at_high
    return [bar.axis.label, bar.rules.get(low, low), bar.rules.get(high, high)]


def _where_it_holds(bar: Bar) -> str:
    ends = []
    if bar.below:
        ends.append(f"from {_place(bar, bar.below)}")
    if bar.above:
        ends.append(f"until {_place(bar, bar.above)}")
    return " ".join(ends) or "throughout"


def _place(bar: Bar, switch: Switch) -> str:
    """Return the place of a switch, with enough digits to tell it from the model's own value and the range's ends."""
    return entry_text(switch.at, telling_apart([bar.axis.low, bar.axis.base, bar.axis.high, switch.at]))


class DrawnBar(NamedTuple):
    """A bar as the reader sees it: its values at the two ends, at the extremes, and where the advice changes."""

    label: str
    at_low: float
    at_high: float
    extremes: list[float]
    marks: list[float]
    loss: float = 0.0


def _drawn_bars(result: Tornado) -> list[DrawnBar]:
    """Return the first bars of the parameters and the chance nodes together."""
    shown, bars = Scale.of(result.problem).shown, []
    for bar in result.bars:
        label = f"{bar.axis.label} ({amount(bar.axis.low)} to {amount(bar.axis.high)})"
        extremes, marks = [shown(bar.lowest), shown(bar.highest)], [shown(switch.value) for switch in bar.switches]
        bars.append(DrawnBar(label, shown(bar.at_low), shown(bar.at_high), sorted(extremes), marks, bar.loss))
    for node in result.nodes:
        first, last = node.points[0], node.points[-1]
        label = f"{node.label} ({first.state} to {last.state})"
        extremes, marks = [shown(node.lowest.value), shown(node.highest.value)], [shown(p.value) for p in node.changes]
        loss = max(point.loss for point in node.points)
        bars.append(DrawnBar(label, shown(first.value), shown(last.value), sorted(extremes), marks, loss))
    return sorted(bars, key=lambda bar: (not bar.marks, -bar.loss, bar.extremes[0] - bar.extremes[1]))[:MOST_BARS]


def _figure(result: Tornado) -> Figure:
    """Return the chart of the bars that matter most."""
    alt = "A bar for each input, spanning the values that its range leads to. Those that change the advice are on top."
    height = bars_height(min(len(result.bars) + len(result.nodes), MOST_BARS)) + 0.6
    return chart("tornado", "What matters most", alt, partial(_draw, result), height)


def _draw(result: Tornado, axes: "Axes") -> None:
    bars, scale = _drawn_bars(result), Scale.of(result.problem)
    axes.use_sticky_edges = False
    for row, bar in enumerate(bars):
        draw_bar(bar, row, scale.shown(result.value), axes)
    axes.axvline(scale.shown(result.value), color="black", linewidth=1)
    label_rows(axes, [bar.label for bar in bars], in_unit(_measure(result), scale.unit))
    ends_legend(axes)


def ends_legend(axes: "Axes") -> None:
    """Say what the colours and the marks of `draw_bar` mean."""
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    mark = Line2D([], [], marker="D", color="white", markeredgecolor="black", linestyle="")
    legend(axes, [Patch(color=BLUE), Patch(color=ORANGE), mark], ["low end", "high end", "advice changes"])


def draw_bar(bar: DrawnBar, row: int, own_value: float, axes: "Axes") -> None:
    """Draw the whole swing in grey, the way from the model's own value to each end in colour, and the switches."""
    left, right = bar.extremes
    axes.barh(row, right - left, 0.6, left, color="#c8c8c8")
    axes.update_datalim([(left, row), (right, row)])
    start = min(max(own_value, left), right)
    parts = [(bar.at_low - start, BLUE), (bar.at_high - start, ORANGE)]
    # The longer part first, as both may lie on one side.
    for length, colour in sorted(parts, key=lambda part: -abs(part[0])):
        axes.barh(row, length, 0.6, start, color=colour)
    axes.plot(bar.marks, [row] * len(bar.marks), "D", color="white", markeredgecolor="black", markersize=6)
