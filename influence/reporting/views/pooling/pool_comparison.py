"""Pooling designs side by side, with the steps of the best."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from influence.inspection.pooling.pool_comparison import KINDS, PoolComparison, PoolFigures
from influence.reporting.blocks import Block, Column, Entry, Figure, Heading, Paragraph, Table
from influence.reporting.figures.charts import BLUE, DASHES, GREEN, GREY, ORANGE, chart
from influence.reporting.numbers import amount, in_unit, percent, rounded
from influence.reporting.views.registry import view

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TITLES = dict(zip(KINDS, ("Each alone", "Two-stage", "Three-stage", "Square array")))


@view.register
def pool_comparison(result: PoolComparison) -> Iterator[Block]:
    """Yield the best design, all the designs' figures, the steps at the bench, and what it all rests on."""
    yield from _recommendation(result)
    yield Heading("Designs compared")
    yield from _tables(result)
    yield _chart(result)
    yield Heading("At the bench")
    steps = [*result.best.design.steps(), "Report a unit as positive only if its own test is positive."]
    yield from (Paragraph(f"Step {number}: {step}") for number, step in enumerate(steps, 1))
    yield Heading("What this rests on")
    yield _inputs(result)
    yield _other_prevalences(result)
    yield Paragraph(
        "Units are taken to be positive independently, and tests to err independently. A test that misses a weak "
        "sample in a pool is likely to miss it again, so validate the sensitivity at the pool size that you adopt.",
        "note",
    )


def _currency(result: PoolComparison) -> str:
    return result.costs.currency if result.costs else ""


def _recommendation(result: PoolComparison) -> Iterator[Paragraph]:
    best, alone = result.best, result.alone
    least = "the lowest cost" if result.costs else "the fewest tests per positive found"
    yield Paragraph(f"Test {best.design.description}. Of the best of each kind, it has {least}.", "lead")
    tests = "1 test" if rounded(best.tests_per_unit) == "1" else f"{rounded(best.tests_per_unit)} tests"
    finds = f"It takes {tests} a unit, and finds {percent(best.sensitivity)} of positives"
    if percent(best.sensitivity) != percent(alone.sensitivity):
        finds += f", where testing each unit alone finds {percent(alone.sensitivity)}"
    yield Paragraph(f"{finds}.")
    measure = _currency(result) if result.costs else "tests"
    for present in result.against or [alone]:
        name, saving = present.design.description, result.saving(present)
        if present.design == best.design:
            if result.against:
                yield Paragraph("That is your present design, so keep it.")
            continue
        verb, size = "saves" if saving >= 0 else "takes a further", abs(saving)
        yearly = result.per_year(size)
        in_a_year = "" if yearly is None else f", or {rounded(yearly, measure)} a year"
        yield Paragraph(f"Beside testing {name}, it {verb} {rounded(size, measure)} a unit{in_a_year}.")
    if result.is_at_limit:
        yield Paragraph(f"No pool over {result.max_pool:,} was tried, and a larger one may do better.", "note")


def _named(result: PoolComparison) -> list[tuple[str, PoolFigures]]:
    named = [(TITLES[kind], figures) for kind, figures in result.by_kind.items() if figures]
    return named + [("Yours", figures) for figures in result.against]


def _tables(result: PoolComparison) -> Iterator[Block]:
    named = _named(result)
    figures = [each for _, each in named]
    names: tuple[Column, list[Entry]] = (Column("Design"), [name for name, _ in named])
    cost = in_unit("Cost", _currency(result))
    columns: list[tuple[Column, list[Entry]]] = [
        names,
        (Column("Pools"), [each.design.text for each in figures]),
        (Column("Rounds", "count"), [each.design.rounds for each in figures]),
        (Column("Tests", "number"), [each.tests_per_unit for each in figures]),
        (Column("Sensitivity", "probability"), [each.sensitivity for each in figures]),
        (Column("Specificity", "probability"), [each.specificity for each in figures]),
        (Column("PPV", "probability"), [each.positive_predictive_value for each in figures]),
        (Column("NPV", "probability"), [each.negative_predictive_value for each in figures]),
    ]
    if result.costs:
        columns.append((Column(cost, "number"), [each.cost for each in figures]))
    note = "PPV is the share of positive reports that are right, and NPV that of negative ones. "
    yield Table.of_columns(columns, "For each unit", f"{note}Rounds follow one another, so each delays the result.")
    if lacking := [TITLES[kind].lower() for kind, each in result.by_kind.items() if each is None]:
        yield Paragraph(f"No design of these kinds keeps within the limits: {', '.join(lacking)}.", "note")
    if result.units_per_year:
        columns = [
            names,
            (Column("Tests", "count"), [result.per_year(each.tests_per_unit) for each in figures]),
            (Column("Positives missed", "number"), [result.per_year(each.misses) for each in figures]),
            (Column("False alarms", "number"), [result.per_year(each.false_alarms) for each in figures]),
        ]
        if result.costs:
            columns.append((Column(cost, "number"), [result.per_year(each.cost or 0) for each in figures]))
        yield Table.of_columns(columns, f"In a year of {result.units_per_year:,} units")


def _inputs(result: PoolComparison) -> Table:
    assay, costs = result.assay, result.costs
    rows = [
        ["Prevalence", percent(assay.prevalence)],
        ["Sensitivity of one test", result.dilution or percent(assay.sensitivities[1])],
        ["Specificity of one test", percent(assay.specificity)],
        ["Largest pool", f"{result.max_pool:,}"],
    ]
    if result.max_units:
        rows.append(["Most units at once", f"{result.max_units:,}"])
    if result.min_sensitivity:
        rows.append(["Least sensitivity of a design", percent(result.min_sensitivity)])
    if costs:
        prices = {"a test": costs.test, "a miss": costs.miss, "a false alarm": costs.false_alarm}
        rows += [[f"Cost of {name}", amount(price, costs.currency)] for name, price in prices.items()]
    note = "" if result.dilution else "The sensitivity is the same for every size of pool: there is no dilution."
    return Table([Column("Input"), Column("Value")], rows, note=note)


def _other_prevalences(result: PoolComparison) -> Table:
    def measure(figures: PoolFigures) -> float:
        return figures.tests_per_unit if figures.cost is None else figures.cost

    rows: list[list[Entry]] = [
        [other.assay.prevalence, measure(other.against[0]), other.best.design.text, measure(other.best)]
        for other in result.at_other_prevalences()
    ]
    what = "Cost" if result.costs else "Tests"
    columns = [
        Column("Prevalence", "probability"),
        Column(f"{what} a unit with {result.best.design.text}", "number"),
        Column("Best there"),
        Column(f"{what} a unit with that", "number"),
    ]
    return Table(columns, rows, "If the prevalence is different")


def _chart(result: PoolComparison) -> Figure:
    what = "tests per unit" if result.criterion == "tests" else result.criterion
    label = in_unit("Cost per unit", _currency(result)) if result.costs else what.capitalize()

    def draw(axes: "Axes") -> None:
        lowest = []
        for kind, colour, dashes in zip(KINDS, (GREY, BLUE, ORANGE, GREEN), (":", *DASHES)):
            if not (scores := result.scores_by_size(kind)):
                continue
            size = min(scores, key=scores.__getitem__)
            if size == 1:
                axes.axhline(scores[1], color=colour, linestyle=dashes, label=TITLES[kind])
            else:
                axes.plot(list(scores), list(scores.values()), color=colour, linestyle=dashes, label=TITLES[kind])
                axes.plot(size, scores[size], "o", color=colour)
            lowest.append(scores[size])
        axes.set(xlabel="Units in the largest pool", ylabel=label, xscale="log", ylim=(0, 1.25 * max(lowest) or 1))
        axes.set_xticks([size for size in (2, 5, 10, 20, 50, 100, 1000, 10_000) if size <= result.max_pool])
        axes.xaxis.set_major_formatter(lambda size, _: amount(size))
        axes.minorticks_off()
        axes.figure.legend(loc="outside upper center", ncols=2)

    alt = f"{label} against the size of the pool. The best choice is {result.best.design.description}."
    return chart("plan-pool", "Each size of pool", alt, draw)
