"""A plan that is kept in every draw of the uncertain parameters."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from influence.analysis.subject.held_uncertainty import HeldUncertainty
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.figures.axes import legend, line_style, percentages, plain_numbers
from influence.reporting.figures.charts import chart
from influence.reporting.numbers import in_unit, rounded, rounded_percent
from influence.reporting.views.common.coverage import drawn_titles
from influence.reporting.views.common.glossary import explained
from influence.reporting.views.common.scenario import opening
from influence.reporting.views.common.worth import Scale
from influence.reporting.views.registry import view

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@view.register
def show(result: HeldUncertainty) -> Iterator[Block]:
    """Yield the whole answer of `influence uncertainty` for a plan."""
    yield from opening(result.problem)
    yield from explained(body(result))
    alt = "For each plan, the share of the draws in which its average outcome is this or worse."
    yield chart("spread", "The spread of the average outcome", alt, partial(_draw, result))


def body(result: HeldUncertainty) -> Iterator[Block]:
    """Yield the answer without its opening and its chart."""
    problem, scale = result.problem, Scale.of(result.problem)
    mean = result.mean_of(result.values[0]).value
    sentences = [f"Over the spread of the parameters, the plan {scale.worth(mean)} a lot."]
    for course, savings in zip(result.subject.present, result.savings):
        share = result.share(savings > 0)
        how_often = "every one" if share == 1 else rounded_percent(share)
        sentences.append(f"It beats your {course.name.removeprefix('Yours: ')} in {how_often} of the draws.")
    yield Paragraph(" ".join(sentences), "lead")
    loss = rounded(result.mean_of(result.losses).value, scale.unit)
    yield Paragraph(
        f"Knowing {drawn_titles(problem, result.samples)} exactly, and taking the best plan for that, "
        f"would save {loss} a lot. The EVPI is no more than this."
    )
    rows = [_row(result, result.subject.recommended.name, result.values[0], scale.is_cost)]
    for course, values, savings in zip(result.subject.present, result.values[1:], result.savings):
        rows += [_row(result, course.name, values, scale.is_cost), _row(result, "Saving over it", savings, False)]
    rows.append(_row(result, "Loss beside the best plan for the draw", result.losses, False))
    columns = [
        Column(scale.title("{} a lot")),
        *(Column(title, "number") for title in ("Mean", "2.5%", "50%", "97.5%")),
    ]
    count = len(result.weights)
    source = f"{count:,} evenly placed draws" if result.seed is None else f"{count:,} draws with seed {result.seed}"
    yield Table(columns, rows, note=f"From {source}. Each figure is an average over many lots.")


def _row(result: HeldUncertainty, title: str, figures: np.ndarray, as_cost: bool) -> list[Entry]:
    shown = 0.0 - figures if as_cost else figures
    quantiles = result.quantiles_of(shown)
    return [title, result.mean_of(shown).value, quantiles[0.025], quantiles[0.5], quantiles[0.975]]


def _draw(result: HeldUncertainty, axes: "Axes") -> None:
    scale, handles = Scale.of(result.problem), []
    for position, values in enumerate(result.values):
        order = np.argsort(values)
        shown = [scale.shown(value) for value in values[order]]
        handles += axes.step(shown, result.weights[order].cumsum(), where="post", **line_style(position))
    axes.set(xlabel=in_unit(f"Average {scale.noun} a lot", scale.unit), ylabel="Draws with this or worse")
    plain_numbers(axes.xaxis)
    percentages(axes.yaxis)
    legend(axes, handles, [course.name for course in result.subject.courses])
