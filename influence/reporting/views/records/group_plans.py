"""Each group's best plan, and what a change to it saves."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from influence.analysis.suppliers.group_plans import MAIN_SHARE, GroupPlans
from influence.analysis.suppliers.lot_classes import LOT_SIZE, ClassPlans
from influence.inspection.prior_fitting.group_fits import group_name
from influence.model.errors import listed
from influence.model.formula.parsing import names_in
from influence.model.specification.inspection import NUMBERS
from influence.reporting.blocks import Block, Column, Entry, Figure, Paragraph, Table
from influence.reporting.figures.charts import BLUE, ORANGE, chart
from influence.reporting.numbers import amount, counted, in_unit, rounded, rounded_percent, with_even_decimals
from influence.reporting.views.common.scenario import scenario_lines
from influence.reporting.views.records.fit import split_warning
from influence.reporting.views.records.group_fits import changes
from influence.reporting.views.registry import view

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CHARTED = 15


@view.register
def group_plans(result: GroupPlans) -> Iterator[Block]:
    """Yield the whole saving, each group's plan, and what they rest on."""
    yield from _summary(result)
    for group in result.groups:
        yield from split_warning(group.fit)
    if len(result.groups) > 1:
        yield from with_even_decimals([_by_change(result)])
    yield _chart(result)
    yield from with_even_decimals([_by_group(result)])
    yield from changes(result.fits.by, result.fits.fits)
    if any(len(group.classes) > 1 for group in result.groups):
        yield from with_even_decimals([_by_class(result)])
    yield _costs(result)
    yield from (Paragraph(note, "note") for note in _notes(result))


def _period(result: GroupPlans) -> str:
    return "a year" if result.years else "on these lots"


def _summary(result: GroupPlans) -> Iterator[Paragraph]:
    unit, period, groups = result.problem.diagram.model.unit, _period(result), result.groups
    within = f" in {counted(len(groups), 'group')}, by {' and '.join(result.fits.by)}" if result.fits.by else ""
    dates = f", from {result.period[0]} to {result.period[1]}" if result.period else ""
    yield Paragraph(f"{counted(result.lots, 'lot')}{within}{dates}.")
    present = result.terms.against or "the sample sizes in the record"
    if result.saving:
        saving = rounded(result.per_period(result.saving), unit)
        yield Paragraph(f"Changing from {present} to the best single plans saves {saving} {period}.", "lead")
        if result.present_utility + result.saving <= 0:
            cost = -result.present_utility
            total = rounded(result.per_period(cost), unit)
            yield Paragraph(
                f"That is {rounded_percent(result.saving / cost)} of the expected cost of {total} {period}."
            )
        now, then = (rounded(round(result.per_period(each))) for each in result.draws)
        yield Paragraph(f"The new plans draw {then} units {period}, in place of {now}.")
        if len(main := result.main_groups) < len(groups):
            names = listed(group_name(group.labels) for group in main).removesuffix(".")
            yield Paragraph(
                f"At least {MAIN_SHARE:.0%} of the saving comes from {counted(len(main), 'group')}: {names}."
            )
    else:
        yield Paragraph(f"No single plan does better than {present}.", "lead")
    if result.sequential_saving > result.saving:
        saving = rounded(result.per_period(result.sequential_saving), unit)
        yield Paragraph(f"The best sequential plans save {saving} {period}.")
    if any(not each.single.most_draws for each in result.classes):
        yield Paragraph("Lots without a sample add nothing to the record, so test some of them to notice a change.")


def _sizes(plans: ClassPlans) -> str:
    """Return the range of a class's lot sizes, and any parameters that its rows set."""
    low, high = plans.lots.sizes.min(), plans.lots.sizes.max()
    settings = [f"{name} = {amount(value)}" for name, value in plans.lots.settings.items()]
    return "; ".join([f"{low:,}" if low == high else f"{low:,} to {high:,}", *settings])


def _plan_columns(result: GroupPlans) -> list[Column]:
    return [Column("Mean sample now", "count"), Column("Best n,c"), _saving(result), Column("If sequential", "number")]


def _saving(result: GroupPlans) -> Column:
    return Column(in_unit("Saving a year" if result.years else "Saving", result.problem.diagram.model.unit), "number")


def _change(plans: ClassPlans) -> str:
    if not plans.saving:
        return "Keep the plan"
    return "Sample under another plan" if plans.single.most_draws else f"Stop sampling, and {plans.verdict}"


def _by_change(result: GroupPlans) -> Table:
    """Return the lots and the saving of each kind of change, since they differ in who must agree to them."""
    rows: list[list[Entry]] = []
    for change in dict.fromkeys(map(_change, result.classes)):
        classes = [each for each in result.classes if _change(each) == change]
        groups = sum(change in map(_change, group.classes) for group in result.groups)
        saving = result.per_period(sum(each.saving for each in classes))
        rows.append([change, groups, sum(each.lot_count for each in classes), saving])
    columns = [Column("Change"), Column("Groups", "count"), Column("Lots", "count"), _saving(result)]
    is_divided = any(len(set(map(_change, group.classes))) > 1 for group in result.groups)
    return Table(columns, rows, "What changes", "A group counts under each change that it has." if is_divided else "")


def _costs(result: GroupPlans) -> Table:
    """Return the payoffs and the parameters on which every saving rests."""
    problem = result.problem
    payoffs, parameters = problem.lot.inspection.payoffs, problem.diagram.model.parameters
    rows: list[list[Entry]] = [[f"Payoff of the verdict {name}", str(cell)] for name, cell in payoffs.items()]
    by_row = {name for each in result.classes for name in each.lots.settings}
    for name in dict.fromkeys([*NUMBERS, *sorted(names_in(*payoffs.values()))]):
        if name in parameters and name != LOT_SIZE:
            value = amount(float(problem.diagram.values[name]))
            rows.append([parameters[name].label or name, f"{value}, or the row's own" if name in by_row else value])
    note = "The savings count only these costs. A contract that names a plan still governs."
    return Table([Column("Input"), Column("Value")], rows, "Costs and test", note)


def _by_group(result: GroupPlans) -> Table:
    rows: list[list[Entry]] = []
    for group in result.groups:
        usual, savings = group.usual, map(result.per_period, (group.saving, group.sequential_saving))
        plan: list[Entry] = [_sizes(usual), usual.present_draws, usual.advice]
        rows.append([*group.labels, group.lots, group.fit.best.mean, *plan, *savings])
    columns = [*map(Column, result.fits.by), Column("Lots", "count"), Column("Defective now", "probability")]
    note = (
        "Defective now is what to expect of the next lot. The plan n,c draws n units, and accepts with up to c found."
    )
    if any(len(group.classes) > 1 for group in result.groups):
        note += (
            " It is for the group's most usual lots; the savings are on all its lots, each under the plan for its size."
            " Those plans are under 'Plans by lot size'."
        )
    return Table([*columns, Column("Lot size"), *_plan_columns(result)], rows, "Plans by group", note)


def _by_class(result: GroupPlans) -> Table:
    rows: list[list[Entry]] = []
    for group in result.groups:
        for each in group.classes if len(group.classes) > 1 else ():
            savings = map(result.per_period, (each.saving, each.sequential_saving))
            rows.append([*group.labels, _sizes(each), each.lot_count, each.present_draws, each.advice, *savings])
    columns = [*map(Column, result.fits.by), Column("Lot size"), Column("Lots", "count"), *_plan_columns(result)]
    return Table(columns, rows, "Plans by lot size", "Each range of sizes is planned and costed at its mean size.")


def _notes(result: GroupPlans) -> Iterator[str]:
    problem = result.problem
    yield from (*scenario_lines(problem), *problem.diagram.model.notes, *result.fits.notes)
    yield "The inspection's prior is replaced by one that is fitted to the record."
    if result.unsized:
        size = problem.lot.sampling.lot_size
        yield (
            f"The record gives no lot_size for {counted(result.unsized, 'lot')}, so the inspection's {size:,} is used. "
            "--lot-size-column names another heading."
        )
    if result.terms.against is None:
        yield (
            "The record does not tell the acceptance numbers in use, so each sample is credited with the best. "
            "--against names the plan in use, which may well do worse."
        )
    if result.years is None:
        yield "Without dates that span four weeks, yearly figures need --lots-per-year."
    elif not result.terms.lots_per_year:
        yield f"By its dates, the record has {counted(round(result.per_period(result.lots)), 'lot')} a year."


def _chart(result: GroupPlans) -> Figure:
    shown = result.groups[:MOST_CHARTED][::-1]
    label = in_unit(f"Saving {_period(result)}", result.problem.diagram.model.unit)

    def draw(axes: "Axes") -> None:
        places = range(len(shown))
        axes.barh(places, [result.per_period(each.saving) for each in shown], color=BLUE, label="Best single plan")
        sequential = [result.per_period(each.sequential_saving) for each in shown]
        axes.plot(sequential, places, "d", color=ORANGE, label="Best sequential plan")
        axes.set_yticks(places, [group_name(each.labels)[:40] for each in shown])
        axes.set(xlabel=label, xlim=(0, None), ylim=(-0.7, len(shown) - 0.3))
        axes.xaxis.set_major_formatter(lambda value, _: amount(round(value, 12)))
        axes.yaxis.grid(False)
        axes.figure.legend(loc="outside upper center", ncols=2)

    title = "Saving by group" if len(shown) == len(result.groups) else f"The {MOST_CHARTED} largest savings"
    alt = f"{label} for each group. It is largest for {group_name(shown[-1].labels)}."
    return chart("plan-savings", title, alt, draw, height=1.4 + 0.22 * len(shown))
