"""The view of risk profiles."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from influence.analysis.risk.profile import Risk, RiskProfile, UtilityShare
from influence.analysis.risk.total_utility import UtilityDistribution
from influence.analysis.strategies.advice import first_decision
from influence.analysis.uncertainty.parameter_draws import drawn_parameters
from influence.engine import PayoffScenario, Problem
from influence.model.errors import InfluenceError, listed
from influence.reporting.blocks import Block, Column, Entry, Figure, Paragraph, Table
from influence.reporting.figures.axes import legend, line_style, percentages, plain_numbers
from influence.reporting.figures.charts import GREY, chart
from influence.reporting.numbers import PERCENT_DECIMALS, entry_text, in_unit, percent, rounded, rounded_percent
from influence.reporting.views.common.coverage import drawn_titles, single_sample_only
from influence.reporting.views.common.glossary import explained
from influence.reporting.views.common.phrases import analysis_caveats, conditions, title_of
from influence.reporting.views.common.scenario import at_stated_values, introducing, opening
from influence.reporting.views.common.worth import Scale
from influence.reporting.views.registry import view
from influence.reporting.views.results.requirements import failures_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_OUTCOMES = 25
MOST_SHARES = 25
CURVE_LEVELS = 2000  # more steps than these would not show in a chart
UNSEEN_TAIL = 1e-4  # a probability that no chart can show


@view.register
def show(result: Risk) -> Iterator[Block]:
    """Yield the whole answer of `influence risk`."""
    yield from opening(result.problem)
    yield from at_stated_values(result.problem)
    if result.subject is None:
        yield from single_sample_only(result.problem)
    yield from explained(comparison(result))
    for profile in result.profiles:
        if profile.solution and not profile.solution.qualifies:
            yield Paragraph(f"{profile.name} fails {failures_text(profile.solution)}.", "warning")
    yield from _details(result)


def overview(result: Risk) -> Iterator[Block]:
    """Yield what a report shows: the comparison, and whether it takes in the parameters' spread."""
    lead, *others = comparison(result)
    yield lead
    titles = drawn_titles(result.problem, drawn_parameters(result.problem))
    if result.spread:
        yield Paragraph(f"This includes the spread of {titles}, from {result.spread.count:,} even draws.", "note")
    elif titles:
        yield Paragraph(f"This is at the stated values: the spread of {titles} could not be taken in.", "warning")
    yield from others


def comparison(result: Risk) -> Iterator[Block]:
    """Yield the comparison of all profiles."""
    yield Paragraph(_lead(result), "lead")
    yield from analysis_caveats(result.problem, result.gap)
    if result.optimum is None and result.subject is None:
        yield Paragraph("The optimum is past the limits, so it is not shown; 'influence solve' says why.", "note")
    yield _figure(result)
    yield _summary_table(result)
    yield from _option_table(result)


def _details(result: Risk) -> Iterator[Block]:
    """Yield the outcomes of the first profile, and their sources."""
    problem, first, scale = result.problem, result.profiles[0], Scale.of(result.problem)
    whose = f" ({first.name})" if len(result.profiles) > 1 else ""
    if len(first.outcomes.totals) <= MOST_OUTCOMES:
        yield _outcome_table(first.outcomes, scale, whose)
    if first.sources:
        yield _share_table(first.sources.shares, scale, whose)
        if first.sources.scenarios:
            yield _scenario_table(problem, first.sources.scenarios, whose)


def _lead(result: Risk) -> str:
    """Return a line on the first profile and, beside a recommendation, one on each course in use."""
    profiles = result.profiles if result.subject else result.profiles[:1]
    return "\n".join(_profile_text(result, profile) for profile in profiles)


def _profile_text(result: Risk, profile: RiskProfile) -> str:
    scale = Scale.of(result.problem)
    mean = "mean" if scale.noun == "value" else f"mean {scale.noun}"
    is_named = len(result.profiles) > 1 or result.optimum is None
    start = f"{profile.name}: {mean}" if is_named else mean.capitalize()
    clauses = [f"{start} {scale.text(profile.outcomes.mean)}"]
    if result.straddles_zero:
        clauses.append(f"chance of a loss {_chance_of_loss(profile, rounded_percent)}")
    clauses.append(f"{_worst_cases(result)} average {scale.text(profile.cvar)}")
    return "; ".join(clauses) + "."


def _worst_cases(result: Risk, noun: str = "") -> str:
    if result.subject and result.subject.noun == "plan":
        noun = "lots"
    worst = f"the worst {_level(result.profiles[0].tail)}"
    return f"{worst} of {noun}" if noun else worst


def downside(result: Risk | InfluenceError | None) -> Iterator[Block]:
    """Yield how badly the recommended course can turn out, if that is known and its outcome is not certain."""
    if not isinstance(result, Risk):
        return
    scale, profile = Scale.of(result.problem), result.profiles[0]
    if scale.text(profile.cvar) == scale.text(profile.outcomes.mean):
        return
    text = f"In {_worst_cases(result, 'cases')} it {scale.worth(profile.cvar)} on average."
    if result.straddles_zero and profile.chance_of_loss:
        text = f"The chance of a loss is {_chance_of_loss(profile, rounded_percent)}. {text}"
    yield Paragraph(text)


def added_risks(result: Risk | InfluenceError | None, position: int) -> list[str]:
    """Return the risks that grow if the course in use at this position gives way to the recommended one."""
    if not isinstance(result, Risk):
        return []
    scale, new, old = Scale.of(result.problem), result.profiles[0], result.profiles[1 + position]
    risks = []
    before, after = (_chance_of_loss(each, rounded_percent) for each in (old, new))
    if result.straddles_zero and before != after and new.chance_of_loss_bounds[0] > old.chance_of_loss_bounds[1]:
        risks.append(f"the chance of a loss rises from {before} to {after}")
    before, after = scale.text(old.cvar), scale.text(new.cvar)
    if before != after and old.cvar - new.cvar > old.outcomes.error + new.outcomes.error:
        risks.append(f"the average {scale.noun} of {_worst_cases(result, 'cases')} goes from {before} to {after}")
    return risks


def _chance_of_loss(profile: RiskProfile, show: Callable[[float], str]) -> str:
    """Return the chance of a loss, as a range if binning leaves it open."""
    low, high = map(show, profile.chance_of_loss_bounds)
    return low if low == high else f"{low} to {high}"


def _option_table(result: Risk) -> Iterator[Block]:
    """Yield a row for each option of the first decision."""
    decision, scale = first_decision(result.problem), Scale.of(result.problem)
    if decision is None or not result.options:
        if decision and result.profiles[0].solution:
            note = f"The options of {decision.title} have no curves of their own here; --fix shows any one."
            yield Paragraph(note, "note")
        return
    columns = [Column(decision.title), Column(scale.title("Mean {}"), "number"), Column("Standard deviation", "number")]
    columns.append(Column(f"Mean of the worst {_level(result.options[0].tail)}", "number"))
    rows: list[list[Entry]] = [
        [each.name, scale.shown(each.outcomes.mean), each.outcomes.sd, scale.shown(each.cvar)]
        for each in result.options
    ]
    if result.straddles_zero:
        columns.append(Column("Chance of a loss", "number"))
        rows = [[*row, _chance_of_loss(each, _even_percent)] for row, each in zip(rows, result.options)]
    notes = []
    if decision.parents:
        notes.append("Here the option is taken whatever has been seen.")
    if len(result.problem.open_decisions) > 1:
        within = " within the requirements" if result.problem.goal.requirements else ""
        notes.append(f"The later decisions are the best for that option{within}.")
    if barred := [each for each in decision.states if each not in (profile.name for profile in result.options)]:
        notes.append(f"No strategy that is allowed was found with {listed(barred)}.")
    yield Table(columns, rows, "Each option", " ".join(notes))


def _even_percent(probability: float) -> str:
    return entry_text(probability, "probability", PERCENT_DECIMALS)


def _level(probability: float) -> str:
    return f"{probability * 100:g}%"


def _summary_table(result: Risk) -> Table:
    """Return the table with a column of figures for each profile."""
    figures = [_figures(result, profile) for profile in result.profiles]
    rows = [[title, *(column[title] for column in figures)] for title in figures[0]]
    scale = Scale.of(result.problem)
    columns = [Column(scale.unit if scale.noun == "value" else scale.title())]
    columns += [Column(profile.name, "number") for profile in result.profiles]
    return Table(columns, rows, note=_binning_note(result))


def _figures(result: Risk, profile: RiskProfile) -> dict[str, Entry]:
    """Return a profile's column of the summary, by the titles of the rows."""
    shown, figures = Scale.of(result.problem).shown, dict[str, Entry]()
    if profile.certain_equivalent is not None:
        figures["Certain equivalent"] = shown(profile.certain_equivalent)
    figures["Mean"] = shown(profile.outcomes.mean)
    figures["Standard deviation"] = profile.outcomes.sd
    if result.straddles_zero:
        figures["Chance of a loss"] = _chance_of_loss(profile, percent)
    figures[f"CVaR (mean of the worst {_level(profile.tail)})"] = shown(profile.cvar)
    if result.has_extremes:
        figures["Worst"] = shown(profile.outcomes.lowest)
    is_cost = Scale.of(result.problem).is_cost
    for level, total in profile.quantiles.items():
        figures[f"{_level(1 - level if is_cost else level)} quantile"] = shown(total)
    if result.has_extremes:
        figures["Best"] = shown(profile.outcomes.highest)
    return figures


def _binning_note(result: Risk) -> str:
    binned = [profile for profile in result.profiles if profile.outcomes.error]
    if not binned:
        return ""
    error = rounded(max(profile.outcomes.error for profile in binned), result.problem.diagram.model.unit)
    return f"The totals are many and were binned, which moves a quantile or the CVaR by {error} at most."


def _outcome_table(outcomes: UtilityDistribution, scale: Scale, whose: str) -> Table:
    columns = [
        Column(scale.title() if scale.is_cost else in_unit("Total", scale.unit), "number"),
        Column("Probability", "bar"),
        Column("Cumulative", "probability"),
    ]
    rows = zip(
        map(scale.shown, outcomes.totals.tolist()), outcomes.probabilities.tolist(), outcomes.cumulative.tolist()
    )
    return Table(columns, [list(row) for row in rows], f"Outcomes{whose}")


def _share_table(shares: list[UtilityShare], scale: Scale, whose: str) -> Table:
    largest = sorted(shares, key=lambda each: -each.share)[:MOST_SHARES]
    rows: list[list[Entry]] = [[each.label, scale.shown(each.mean), each.share] for each in largest]
    note = f"The largest {MOST_SHARES} of {len(shares):,}; --json has them all." if len(shares) > MOST_SHARES else ""
    mean = scale.title("Mean {}") if scale.is_cost else in_unit("Mean", scale.unit)
    columns = [Column("Utility"), Column(mean, "number"), Column("Share", "bar")]
    return Table(columns, rows, f"Where the mean comes from{whose}", note)


def _scenario_table(problem: Problem, scenarios: list[PayoffScenario], whose: str) -> Table:
    """Return the table of whole scenarios or, where single cells of the utilities stand in for them, of events."""
    scale = Scale.of(problem)
    rows: list[list[Entry]] = [
        [
            conditions(problem, each.when) or "always",
            each.probability,
            *map(scale.shown, (each.utility, each.contribution)),
        ]
        for each in scenarios
    ]
    amounts = [Column("Cost" if scale.is_cost else "Utility", "number"), Column("Contribution", "number")]
    if scenarios[0].node is None:
        columns = [Column("Scenario"), Column("Probability", "probability"), *amounts]
        return Table(columns, rows, f"Scenarios that contribute most{whose}")
    columns = [Column("Node"), Column("Event"), Column("Expected times", "number"), *amounts]
    rows = [[title_of(problem, each.node or ""), *row] for each, row in zip(scenarios, rows)]
    return Table(columns, rows, f"Events that contribute most{whose}", "Whole scenarios are too many to rank.")


def _figure(result: Risk) -> Figure:
    """Return the chart with a cumulative curve for each profile."""
    alt = "For each strategy, the chance of an outcome this bad or worse."
    return chart("risk", "Risk profile", alt, partial(_draw, result))


def _curves(result: Risk) -> Iterator[tuple[str, RiskProfile]]:
    """Yield each curve with its label. An option that runs along a profile shares its curve."""
    decision = first_decision(result.problem)
    title = introducing(decision.title) if decision else ""
    shared = []
    for profile in result.profiles:
        option = result.option_taken(profile)
        yield (f"{profile.name} ({title} {option.name})" if option else profile.name), profile
        if option:
            shared.append(option.name)
    yield from ((f"{title} {option.name}", option) for option in result.options if option.name not in shared)


def _draw(result: Risk, axes: "Axes") -> None:
    scale = Scale.of(result.problem)
    labels, curves = zip(*_curves(result))
    worst, best = _axis_range(curves)
    handles = []
    for position, profile in enumerate(curves):
        outcomes = profile.outcomes
        totals, heights = outcomes.cumulative_curve(CURVE_LEVELS)
        places = [min(worst, outcomes.totals[0]), *totals, max(best, outcomes.totals[-1])]
        width = 2.5 if position < len(result.profiles) else 1.2
        style = line_style(position)
        handles += axes.step(list(map(scale.shown, places)), [0, *heights, 1], where="post", linewidth=width, **style)
    tail = result.profiles[0].tail
    handles.append(axes.axhline(tail, color=GREY, linestyle=":"))
    title = in_unit("Total utility", scale.unit) if scale.noun == "value" else scale.title()
    chance = "Chance of this or more" if scale.is_cost else "Chance of this or less"
    axes.set(xlim=sorted(map(scale.shown, (worst, best))), xlabel=title, ylabel=chance)
    plain_numbers(axes.xaxis)
    percentages(axes.yaxis)
    legend(axes, handles, [*labels, f"worst {_level(tail)}"])


def _axis_range(profiles: Sequence[RiskProfile]) -> tuple[float, float]:
    """Return the totals at the chart's edges. A few outcomes are all shown; among many, the far tails are not."""
    ends = []
    for profile in profiles:
        if len(profile.outcomes.totals) > MOST_OUTCOMES:
            ends += [profile.quantile(UNSEEN_TAIL), profile.quantile(1 - UNSEEN_TAIL)]
        else:
            ends += [profile.outcomes.lowest, profile.outcomes.highest]
    low, high = min(ends), max(ends)
    margin = (high - low) / 20 or abs(high) / 20 or 1
    return low - margin, high + margin
