"""The priors of a record's groups."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from influence.formats.records.groups import Labels
from influence.inspection.prior_fitting.fit import Fit
from influence.inspection.prior_fitting.group_fits import GroupFits, group_name
from influence.reporting.blocks import Block, Column, Entry, Figure, Paragraph, Table
from influence.reporting.figures.charts import BLUE, GREY, chart
from influence.reporting.numbers import counted
from influence.reporting.views.inspection.qualities import rate_text
from influence.reporting.views.records.fit import change_place
from influence.reporting.views.registry import view

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CHARTED = 40


@view.register
def group_fits(result: GroupFits) -> Iterator[Block]:
    """Yield each group's prior, and the changes found."""
    fits = result.fits
    lots = sum(len(fit.recent.record.drawn) for fit in fits.values())
    yield Paragraph(f"{counted(lots, 'lot')} in {counted(len(fits), 'group')}, by {' and '.join(result.by)}.", "lead")
    yield from (Paragraph(note, "note") for note in result.notes)
    rows: list[list[Entry]] = [
        [*labels, len(fit.drawn), fit.recent.rate, fit.best.mean, fit.best.rate_below(0.95), fit.prior]
        for labels, fit in fits.items()
    ]
    rates = [Column(title, "probability") for title in ("Positives", "Next lot", "19 in 20 within")]
    note = "Each prior weighs the group's own lots against what is usual in the other groups."
    if len(fits) == 1:
        note = "With no other group to compare, the prior rests on these lots alone."
    if not result.test.is_perfect:
        note += " It is about true defects, so give the inspection file the same sensitivity and specificity."
    yield Table(
        [*map(Column, result.by), Column("Lots fitted", "count"), *rates, Column("Prior")], rows, "Priors", note
    )
    yield from changes(result.by, fits)
    yield _chart(result)


def changes(by: Sequence[str], fits: Mapping[Labels, Fit]) -> Iterator[Table]:
    """Yield a table of the groups whose process has changed, if any has."""
    rows: list[list[Entry]] = [
        [*labels, change_place(change), change.lots_before, change.rate_before, change.lots_since, change.rate_since]
        for labels, fit in fits.items()
        if (change := fit.change)
    ]
    if rows:
        columns = [*map(Column, by), Column("Changed")]
        for period in ("before", "since"):
            columns += [Column(f"Lots {period}", "count"), Column(f"Positives {period}", "probability")]
        note = "These priors are fitted to the lots since the change."
        if len(fits) > 1:
            note += " Up to about one steady group in thirty is listed by chance."
        yield Table(columns, rows, "Changes in quality", note)


def _chart(result: GroupFits) -> Figure:
    worst = sorted(result.fits.items(), key=lambda each: each[1].best.mean)[-MOST_CHARTED:]

    def draw(axes: "Axes") -> None:
        places = range(len(worst))
        priors = [fit.best for _, fit in worst]
        tops = [prior.rate_below(0.95) for prior in priors]
        axes.hlines(places, 0, tops, color=BLUE, alpha=0.3, linewidth=5, label="19 lots in 20")
        axes.plot([prior.mean for prior in priors], places, "o", color=BLUE, label="Next lot", clip_on=False)
        axes.plot([fit.recent.rate for _, fit in worst], places, "x", color=GREY, label="Positives", clip_on=False)
        axes.set_yticks(places, [group_name(labels)[:40] for labels, _ in worst])
        axes.set(xlabel="Defective", xlim=(0, None), ylim=(-0.7, len(worst) - 0.3))
        axes.xaxis.set_major_formatter(lambda rate, _: rate_text(rate))
        axes.yaxis.grid(False)
        axes.figure.legend(loc="outside upper center", ncols=3)

    title = "Quality by group" if len(worst) == len(result.fits) else f"The {MOST_CHARTED} worst groups"
    alt = f"The expected defect rate of each group's next lot. It is highest for {group_name(worst[-1][0])}."
    return chart("plan-groups", title, alt, draw, height=1.4 + 0.22 * len(worst))
