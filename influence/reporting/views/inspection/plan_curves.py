"""The charts of operating curves."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING

from influence.inspection.operating_curves.assessment import Assessment, Curves, curves_side_by_side
from influence.reporting.blocks import Figure
from influence.reporting.figures.axes import legend
from influence.reporting.figures.charts import DASHES, chart
from influence.reporting.numbers import amount
from influence.reporting.views.inspection.plan_rules import CHART_STAGES, rule_chart
from influence.reporting.views.inspection.qualities import quality_text, quality_title, rate_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Each chart's name, its field of Curves, its title and its axis.
CHARTS = {
    "oc": ("accept_probability", "Operating characteristic (OC)", "Lots accepted"),
    "asn": ("asn", "Average sample number (ASN)", "Units drawn on average"),
    "aoq": ("aoq", "Average outgoing quality (AOQ), if rejected lots are sorted", "Defective among outgoing units"),
    "ati": ("ati", "Average total inspection (ATI), if rejected lots are sorted", "Units tested on average"),
}


def plan_charts(assessment: Assessment, most_stages: int = CHART_STAGES) -> Iterator[Figure]:
    """Yield the curves of an assessment's plans and, for one staged plan, its rule up to `most_stages`."""
    plan = assessment.procedure.bench_plan
    yield from curve_charts({each.plan.name: each for each in assessment.plans}, tuple(CHARTS))
    if plan and not assessment.others and plan.most_draws and not plan.counts_defects:
        yield rule_chart(plan, most_stages)


def curve_charts(plans: Mapping[str, Assessment], names: tuple[str, ...] = ("oc", "asn", "aoq")) -> Iterator[Figure]:
    """Yield a chart for each of `names`, with a line for each plan. Nothing is computed until one is rendered."""
    first = next(iter(plans.values()))

    @cache
    def curves() -> dict[str, Curves]:
        return dict(zip(plans, curves_side_by_side(list(plans.values()))))

    for name in names:
        if name in first.curve_names:
            field, title, axis = CHARTS[name]
            alt = f"{axis}, against the quality of a lot, for: {'; '.join(plans)}."
            yield chart(f"plan-{name}", title, alt, _drawing(curves, field, axis, first))


def _drawing(
    curves: Callable[[], dict[str, Curves]], field: str, axis: str, first: Assessment
) -> Callable[["Axes"], None]:
    """Return the function that draws one field of the curves."""

    def draw(axes: "Axes") -> None:
        lines = [
            axes.plot(each.rate, getattr(each, field), DASHES[at % len(DASHES)], clip_on=False)[0]
            for at, each in enumerate(curves().values())
        ]
        title = quality_title(first)
        axes.set(xlabel="Defective units in the lot" if title == "Defective" else title, ylabel=axis, ylim=(0, None))
        axes.margins(x=0)
        axes.xaxis.set_major_formatter(lambda rate, _: quality_text(first, rate))
        is_share = field in ("accept_probability", "aoq")
        axes.yaxis.set_major_formatter(lambda value, _: rate_text(value) if is_share else amount(value))
        if len(lines) > 1:
            legend(axes, lines, list(curves()))

    return draw
