"""A prior fitted to past lots."""

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING

from influence.inspection.plans.stage_rules import span_text
from influence.inspection.prior_fitting.drift import ProcessChange
from influence.inspection.prior_fitting.fit import Fit
from influence.inspection.prior_fitting.shapes import FittedPrior
from influence.reporting.blocks import Block, Column, Entry, Figure, Paragraph, Table
from influence.reporting.figures.charts import BLUE, GREEN, GREY, ORANGE, chart
from influence.reporting.numbers import counted
from influence.reporting.views.inspection.qualities import rate_text
from influence.reporting.views.registry import view

if TYPE_CHECKING:
    from matplotlib.axes import Axes


SHAPES = ("Beta-binomial", "With clean lots", "With excursions")


@view.register
def fit(result: Fit) -> Iterator[Block]:
    """Yield the fitted prior, the lines for an inspection file, and how each shape fits."""
    best, lots = result.best, result.recent.record
    positives, units = counted(int(lots.found.sum()), "positive"), counted(int(lots.drawn.sum()), "unit")
    yield Paragraph(f"{counted(len(lots.drawn), 'lot')}, with {positives} in {units} drawn.")
    yield from (Paragraph(note, "note") for note in result.notes)
    yield from split_warning(result)
    if change := result.change:
        yield Paragraph(
            f"The quality changed {change_place(change)}: {rate_text(change.rate_since)} of units were positive in "
            f"the last {change.lots_since:,} lots, and {rate_text(change.rate_before)} in the {change.lots_before:,} "
            "before. The prior is fitted to the lots since.",
            "lead",
        )
    yield Paragraph(
        f"Expect the next lot to be {rate_text(best.mean)} defective, "
        f"and 19 lots in 20 to be within {rate_text(best.rate_below(0.95))}.{_kinds_of_lot(best)}",
        "lead",
    )
    yield Paragraph("For the inspection file:")
    test = {"sensitivity": result.test.sensitivity, "specificity": result.test.specificity}
    lines = [f"prior: {result.prior}", *(f"{name}: {value:.10g}" for name, value in test.items() if value < 1)]
    yield Paragraph("\n".join(f"  {line}" for line in lines), "code")
    if not result.shows_defects:
        yield Paragraph("The record shows no defects, so this prior says what so many draws could have missed.", "note")
    rows: list[list[Entry]] = [
        [name, each.prior, support, agreement.p_value, "chosen" if each is best else ""]
        for name, each, support, agreement in zip(SHAPES, result.candidates, result.supports, result.agreements)
    ]
    note = "Clean lots need three times the beta-binomial's support, in a record with defects."
    note += " A p-value under 1% means a poor fit"
    note += "; a blank one, too thin a record to test." if None in [row[3] for row in rows] else "."
    if len(rows) == len(SHAPES):
        note = f"Excursions need ten times the support of either other shape. {note}"
    columns = [Column("Shape"), Column("Prior"), Column("Support", "probability"), Column("p-value", "probability")]
    yield Table([*columns, Column("")], rows, "Shapes tried", note)
    yield from _agreement(result)
    yield _history(result)


def split_warning(result: Fit) -> Iterator[Paragraph]:
    """Yield a warning if a column divides the record into groups that differ."""
    if split := result.split:
        (best, lowest), (worst, highest) = split.lowest, split.highest
        option = f"--by {shlex.quote(split.heading)}"
        yield Paragraph(
            f"The column '{split.heading}' splits the record into {split.groups:,} groups that differ, from "
            f"{rate_text(lowest)} positive ({best}) to {rate_text(highest)} ({worst}). This prior is for their mix; "
            f"{option} fits each.",
            "warning",
        )


def change_place(change: ProcessChange) -> str:
    """Return when a change happened, as in "around 2026-03-31"."""
    if change.date:
        return f"around {change.date}"
    line = f" (line {change.line})" if change.line else ""
    return f"around lot {change.lots_before + 1:,}{line}"


def _kinds_of_lot(prior: FittedPrior) -> str:
    """Return a further sentence on clean lots or excursions, or nothing."""
    if excursion := prior.excursion:
        return (
            f" Usual lots average {rate_text(prior.usual_mean)}, "
            f"and {rate_text(excursion.share)} of lots are excursions that average {rate_text(excursion.mean)}."
        )
    return f" {rate_text(prior.clean)} of lots are clean." if prior.clean else ""


def _history(result: Fit) -> Figure:
    """Return a chart of the lots in their order, with the level before and since any change."""
    lots, change = result.recent.record, result.change

    def draw(axes: "Axes") -> None:
        numbers = range(1, len(lots.drawn) + 1)
        axes.plot(numbers, lots.rates, ".", color=GREY, label="A lot", clip_on=False, rasterized=len(numbers) > 2000)
        start = change.lots_before + 0.5 if change else 0.5
        if change:
            axes.hlines(change.rate_before, 0.5, start, color=ORANGE, linestyle="--", label="Before the change")
        axes.hlines(result.recent.rate, start, len(numbers) + 0.5, color=BLUE, label="The lots fitted")
        axes.set(xlabel="Lot, oldest first", ylabel="Positives in the sample", ylim=(0, None))
        axes.yaxis.set_major_formatter(lambda rate, _: rate_text(rate))
        axes.figure.legend(loc="outside upper center", ncols=3)

    finding = f"It changed {change_place(change)}." if change else "One level is fitted to all."
    return chart("plan-history", "The record in order", f"The share of positives in each lot. {finding}", draw)


def _agreement(result: Fit) -> Iterator[Block]:
    """Yield the lots seen beside those that each shape expects, as a table and a chart."""
    lows, observed = result.agreements[0].lows, result.agreements[0].observed
    classes = [span_text([(low, high - 1)], -1) for low, high in zip(lows, [*lows[1:], 0])]
    expected = [each.expected.round(1) for each in result.agreements]
    columns = [Column("Found"), Column("Lots in the record", "count")]
    columns += [Column(name, "number") for name in SHAPES[: len(expected)]]
    rows = list(zip(classes, observed.tolist(), *(each.tolist() for each in expected)))
    yield Table(columns, rows, "Lots seen and expected")

    def draw(axes: "Axes") -> None:
        axes.bar(classes, observed, color=GREY, alpha=0.4, label="The record")
        for name, values, colour, marker in zip(SHAPES, expected, (BLUE, ORANGE, GREEN), "ox+"):
            axes.plot(classes, values, marker, color=colour, label=name)
        axes.set(xlabel="Positives found", ylabel="Lots")
        axes.xaxis.grid(False)
        axes.figure.legend(loc="outside upper center", ncols=4)

    yield chart(
        "plan-fit", "Lots seen and expected", "Past lots by the positives found, beside what each shape expects.", draw
    )
