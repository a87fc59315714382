"""Sampling plans side by side. Each part is a function of its own, for a report to arrange."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from influence.inspection.plans.comparison import Judged, PlanComparison
from influence.inspection.plans.figures import Figures
from influence.inspection.plans.procedure import procedure_of
from influence.inspection.plans.stage_rules import rule_sentence
from influence.model.errors import listed
from influence.reporting.blocks import Block, Column, Entry, Figure, Paragraph, Table
from influence.reporting.figures.charts import BLUE, GREEN, GREY, ORANGE, chart
from influence.reporting.numbers import amount, counted, in_unit, percent
from influence.reporting.views.common.plan_change import change_text, per_lot_and_year
from influence.reporting.views.common.scenario import opening
from influence.reporting.views.common.worth import Scale
from influence.reporting.views.inspection import plan_rules
from influence.reporting.views.inspection.plan_curves import curve_charts
from influence.reporting.views.inspection.procedures import scheme_on_lots
from influence.reporting.views.inspection.qualities import rate_text
from influence.reporting.views.registry import view

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TITLES = {
    "no test": "No test",
    "single": "Best single",
    "double": "Best double",
    "sequential": "Best sequential",
    "limited": "Single within the risks",
}


@view.register
def show(result: PlanComparison) -> Iterator[Block]:
    """Yield the whole comparison, from the recommendation to the curves."""
    yield from opening(result.problem)
    yield from recommendation(result)
    yield from savings(result)
    yield from compared(result)
    yield from value_by_size(result)
    if (plan := result.best.plan).most_draws:
        yield plan_rules.bench_table(plan, result.lot, f"At the bench: the best {plan.name} plan")
    yield from rule_chart(result)
    yield from curves(result)


def recommendation(result: PlanComparison) -> Iterator[Block]:
    """Yield the best plan in a sentence, and what it gains."""
    best, unit = result.best, result.lot.diagram.model.unit
    yield Paragraph(f"Best plan: {rule_sentence(best.plan, result.lot)}.", "lead")
    others = {"the best single plan": result.single, "no test": result.no_test}
    if result.single.plan.most_draws == 0:
        del others["the best single plan"]
    scale = Scale.of(result.problem)
    way = "less" if scale.is_cost else "more"
    gains = [f"{amount(each.regret)} {way} than {name}" for name, each in others.items() if 0 < each.regret < np.inf]
    sentence = f"Its expected utility is {amount(best.expected_utility, unit)} a lot"
    if scale.is_cost:
        sentence = f"It costs {amount(scale.shown(best.expected_utility), unit)} a lot on average"
    if gains:
        sentence += f": {' and '.join(gains)}"
    yield Paragraph(f"{sentence}.")


def savings(result: PlanComparison) -> Iterator[Block]:
    """Yield what a change from each plan in use is worth: to the best plan and, short of that, to the best single."""
    unit, single = result.lot.diagram.model.unit, result.single
    for each in result.against:
        name = each.plan.name
        if each.regret == np.inf:
            yield Paragraph(f"Your plan {name} can reach a forbidden outcome, so it has to change.", "lead")
        elif each.regret <= 0:
            yield Paragraph(f"Keep your plan {name}: none of the others does better.", "lead")
        else:
            change = change_text(name, result.best.figures, each.figures, unit, result.lots_per_year)
            yield Paragraph(change, "lead")
            if 0 < single.regret < each.regret:
                rule = rule_sentence(single.plan, result.lot)
                gain = per_lot_and_year(result.saving_by_single(each), unit, result.lots_per_year)
                yield Paragraph(f"A simpler change saves {gain}: {rule}.")


def _yearly_table(result: PlanComparison) -> Iterator[Block]:
    """Yield each plan's figures over a year, if the lots are counted."""
    if not result.lots_per_year:
        return
    scale = Scale.of(result.problem)
    titles = (_value_title(result), "Regret", "Units drawn")
    rows: list[list[Entry]] = [
        [name, *map(result.per_year, (scale.shown(each.expected_utility), each.regret, each.figures.expected_draws))]
        for name, each in _named(result).items()
    ]
    columns = [Column("Plan"), *(Column(title, "number") for title in titles)]
    yield Table(columns, rows, f"Over a year of {counted(result.lots_per_year, 'lot')}")


def _value_title(result: PlanComparison) -> str:
    scale = Scale.of(result.problem)
    return in_unit(scale.measure(result.problem), scale.unit)


def _named(result: PlanComparison) -> dict[str, Judged]:
    """Return every plan under its title."""
    best = [result.no_test, result.single, result.double, result.sequential, result.limited]
    named = {TITLES[each.plan.name]: each for each in best if each}
    return named | {f"Yours: {each.plan.name}": each for each in result.against}


def compared(result: PlanComparison) -> Iterator[Block]:
    """Yield the plans' figures, their rules, and what a reader must know to trust them."""
    lot, named, scale = result.lot, _named(result), Scale.of(result.problem)

    def row(name: str, figures: Figures, regret: float | None) -> list[Entry]:
        worth: list[Entry] = (
            [scale.shown(figures.expected_utility), regret]
            if figures.expected_utility > -np.inf
            else ["forbidden", None]
        )
        return [name, *worth, figures.expected_draws, figures.accept_bad, figures.reject_good]

    rows = [row(name, each.figures, each.regret) for name, each in named.items()]
    if result.perfect_information:
        rows.append(row("Perfect information", result.perfect_information, None))
    columns = [
        Column("Plan"),
        *(Column(title, "number") for title in (_value_title(result), "Regret", "Mean draws")),
        *(Column(title, "probability") for title in ("Bad lots accepted", "Good lots rejected")),
    ]
    note = f"A lot is good when {lot.conforming_rule}; {percent(lot.conforming_probability)} of lots are."
    yield Table(columns, rows, "Plans compared", f"{note} Regret is the loss per lot beside the best plan.")
    yield from _yearly_table(result)
    procedures = {name: procedure_of(each.plan) for name, each in named.items()}
    rules = [[name, each.rule_for(lot), each.short_text(most_stages=2)] for name, each in procedures.items()]
    yield Table([Column("Plan"), Column("Rule"), Column("As typed")], rules)
    for each in result.against:
        yield from scheme_on_lots(each.plan, lot, result.lots_per_year)
    yield from (Paragraph(text, "note") for text in _remarks(result))
    yield from (Paragraph(text, "warning") for text in _cautions(result))


def _remarks(result: PlanComparison) -> Iterator[str]:
    if len(result.lot.verdicts) > 2:
        yield f"A rejected lot gets the disposal that is best on its count: {listed(result.lot.verdicts[1:])}."
    if result.double and len(result.double.plan.draws) == 1 and result.single.plan.most_draws:
        yield "No second sample pays, so the best double plan is the single one."
    if result.is_held_to_batches:
        yield f"The sequential plan is held to batches of {result.batch:,}; without --batch it may do better."
    elif result.lot.stage_cost and result.sequential.plan.most_draws:
        yield f"Each stage costs {amount(result.lot.stage_cost)}; the sequential plan gives each the size that is best."
    if risks := result.risks:
        good = "good lots" if risks.aql is None else f"lots {rate_text(risks.aql)} defective"
        bad = "bad lots" if risks.rql is None else f"lots {rate_text(risks.rql)} defective"
        limits = []
        if risks.alpha < 1:
            limits.append(f"reject at most {rate_text(risks.alpha)} of {good}")
        if risks.beta < 1:
            limits.append(f"accept at most {rate_text(risks.beta)} of {bad}")
        yield f"The risks: {' and '.join(limits) or 'any'}."
    yield from (f"Left out: {reason}." for reason in result.omitted)


def _cautions(result: PlanComparison) -> Iterator[str]:
    best = [each for each in (result.single, result.double, result.sequential) if each]
    if odd := [each.plan.name for each in best if not each.plan.is_threshold]:
        yield f"The best rule is not a threshold on the count ({listed(odd)}), so follow its table exactly."
    if cut := [each.plan.name for each in best if each.cut_short]:
        yield f"Cut short by max_draws = {result.lot.most:,} ({listed(cut)}): allowing more draws may pay."
    if longer := [each.plan.name for each in result.against if each.regret < 0]:
        yield f"{listed(longer)} beats the plans searched; raise max_draws, or leave out any --batch."


def value_by_size(result: PlanComparison) -> Iterator[Block]:
    """Yield what one sample of each size is worth, as a short table and a chart."""
    lot, values, best = result.lot, result.by_size, result.single.plan.most_draws
    utility, shown = _value_title(result), Scale.of(result.problem).shown
    round_sizes = [step * 10**power for power in range(6) for step in (1, 2, 5)]
    rounds = [size for size in round_sizes if lot.most / 60 <= size < lot.most]
    rows: list[list[Entry]] = []
    for size in sorted({0, best, lot.most, *rounds}):
        worth = shown(float(values[size])) if values[size] > -np.inf else "forbidden"
        gain = result.gain_over_no_test(size)
        rows.append([size, worth, gain, float(lot.single_costs[size]), "best" if size == best else ""])
    columns = [
        Column("Draws", "count"),
        *(Column(title, "number") for title in (utility, "Gain over no test", "Cost of sampling")),
    ]
    yield Table([*columns, Column("")], rows, "One sample of each size")

    def draw(axes: "Axes") -> None:
        axes.plot([shown(value) if value > -np.inf else np.nan for value in values], color=BLUE, label="One sample")
        axes.plot(best, shown(values[best]), "o", color=BLUE, label=f"Best single: {best:,} draws", clip_on=False)
        levels = [
            ("Best sequential", result.sequential.figures, ORANGE, "--"),
            ("Perfect information", result.perfect_information, GREEN, "-."),
            ("No test", result.no_test.figures, GREY, ":"),
        ]
        for name, figures, colour, dashes in levels:
            if figures and figures.expected_utility > -np.inf:
                axes.axhline(shown(figures.expected_utility), color=colour, linestyle=dashes, label=name)
        axes.set(xlabel="Units drawn", ylabel=utility, xlim=(0, max(lot.most, 1)))
        axes.yaxis.set_major_formatter(lambda value, _: amount(round(value, 12)))
        axes.figure.legend(loc="outside upper center", ncols=3)

    alt = f"{utility} against the size of one sample. It is best at {best:,} draws."
    yield chart("plan-value", "The value of sampling", alt, draw)


def curves(result: PlanComparison) -> Iterator[Figure]:
    """Yield the OC, ASN and AOQ charts, with a line for each plan that draws anything."""
    plans = {name: result.assessment(each) for name, each in _named(result).items() if each.plan.most_draws}
    if plans:
        yield from curve_charts(plans)


def rule_chart(result: PlanComparison) -> Iterator[Figure]:
    """Yield the best plan's accept, go on and reject regions, unless it is not to test."""
    if result.best.plan.most_draws:
        yield plan_rules.rule_chart(result.best.plan)
