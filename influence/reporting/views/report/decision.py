"""The section that says what to do, and what that is worth."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from attrs import evolve

from influence.analysis.cost_effectiveness.frontier import Frontier
from influence.analysis.report.contents import DecisionContents
from influence.analysis.report.left_out import content_or_reason
from influence.analysis.requirements.requirement_uncertainty import RequirementUncertainty
from influence.analysis.uncertainty.analysis import Uncertainty
from influence.model.formula.numerals import significant
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.numbers import amount, percent, rounded, rounded_percent
from influence.reporting.views.analysis import frontier, risk
from influence.reporting.views.common.coverage import drawn_titles
from influence.reporting.views.common.phrases import policy_title
from influence.reporting.views.common.scenario import value_text
from influence.reporting.views.common.worth import Scale
from influence.reporting.views.report.builder import ReportDraft, reason_text
from influence.reporting.views.requirements.requirement_uncertainty import qualifying_text
from influence.reporting.views.results.recommendation import criteria_lines, guarantee_text, margin_text, summary
from influence.reporting.views.results.requirements import failures_text, goal_blocks, statistic_text
from influence.results.solution import Solution

if TYPE_CHECKING:
    from influence.analysis.report.plan_contents import PlanContents

MOST_PARTS = 12


def recommendation_section(draft: ReportDraft[DecisionContents]) -> Iterator[Block]:
    """Yield the recommended strategy, what it gains over those in use, and how sure that is."""
    contents = draft.contents
    solution, problem, analyses = contents.solution, contents.problem, contents.analyses
    scale = Scale.of(problem)
    yield Paragraph(summary(solution), "lead")
    yield from goal_blocks(solution)
    profiles = content_or_reason(lambda: analyses.subject_risk)
    for position, (name, policy) in enumerate(contents.candidates.items()):
        yield Paragraph(_change_text(contents, name, policy, risk.added_risks(profiles, position)), "lead")
    if not analyses.has_stated_tables:
        yield from criteria_lines(solution)
        yield from _increments(contents)
    trade_off = content_or_reason(lambda: analyses.frontier)
    if isinstance(trade_off, Frontier):
        yield Paragraph(frontier.icer_text(trade_off))
        yield from _chance_of_being_best(draft)
    else:  # beside an ICER, a chance of a loss would be taken for the chance that the strategy is not cost-effective
        yield from risk.downside(profiles)
    if scale.is_cost:
        yield from cost_table(scale, contents.parts(solution))
    sentences = [] if analyses.has_stated_tables else [margin_text(solution)]
    if problem.open_decisions and not analyses.overrules:
        sentences.append(guarantee_text(solution, "at the stated values" if contents.average else ""))
    if text := " ".join(filter(None, sentences)):
        yield Paragraph(text)
    yield from _chance_of_qualifying(draft)
    if contents.study:
        from influence.reporting.views.learning import study

        yield Paragraph(f"On a further study: {study.lead(contents.study)}")
    yield from average_paragraph(contents, solution.value, problem.strategy_noun)
    if analyses.has_stated_tables:
        yield Paragraph("The chances and values in the diagram and in the rules are at the stated values.", "note")


def _increments(contents: DecisionContents) -> Iterator[Block]:
    """Yield the ICER over each policy in use, and over the best strategy of all if that does not qualify."""
    solution = contents.solution
    if len(solution.criteria) != 2:
        return
    rivals = {f"your {policy_title(name)}": policy for name, policy in contents.candidates.items()}
    if solution.requirements and solution.price and not solution.overall:
        free = solution.problem.with_goal(evolve(solution.problem.goal, requirements=()))
        rivals["the best strategy with no requirements"] = Solution.of(free)
    for title, rival in rivals.items():
        text = frontier.increment_text(solution.problem, solution.criteria, rival.criteria)
        yield Paragraph(f"Beside {title}, {text}")


def _chance_of_being_best(draft: ReportDraft[DecisionContents]) -> Iterator[Block]:
    """Yield how often the recommendation is the best in a draw, if the report has that analysis anyway."""
    analyses = draft.contents.analyses
    if analyses.overrules or not draft.wants("uncertainty"):
        return
    result = content_or_reason(lambda: analyses.uncertainty)
    if isinstance(result, Uncertainty) and result.advised in result.choices:
        subject = "It" if len(result.problem.open_decisions) == 1 else "Its first choice"
        share, draws = rounded_percent(result.choices[result.advised].value), len(result.values)
        yield Paragraph(f"{subject} is the best in {share} of {draws:,} draws of the uncertain inputs.")


def _chance_of_qualifying(draft: ReportDraft[DecisionContents]) -> Iterator[Block]:
    """Yield how often the requirements are met in a draw, if the report has that analysis anyway."""
    if draft.contents.problem.goal and draft.wants("uncertainty"):
        result = content_or_reason(lambda: draft.contents.analyses.uncertainty)
        if isinstance(result, RequirementUncertainty):
            yield Paragraph(qualifying_text(result), "lead")


def refused_plans_section(draft: ReportDraft[DecisionContents]) -> Iterator[Block]:
    """Leave the plans out, with the reason, if they could not be compared."""
    if draft.contents.plans_refusal:
        raise draft.contents.plans_refusal
    yield from ()


def _change_text(contents: DecisionContents, name: str, policy: Solution, risks: list[str]) -> str:
    """Return what a change from a policy in use gains, and which criteria, utilities and `risks` get worse by it."""
    regret, model = contents.comparison.regret_of(name), contents.problem.diagram.model
    if not policy.qualifies:
        return f"Your {policy_title(name)} fails {failures_text(policy)}, so it cannot stay."
    if regret and (maximized := contents.problem.goal.maximizes):
        gain = value_text(contents.problem, regret)
        return f"Changing from your {policy_title(name)} raises {maximized.text} by {gain}."
    if not regret:
        return f"Your {policy_title(name)} does at least as well, so it can stay."
    scale = Scale.of(contents.problem)
    verb = "saves" if scale.is_cost else "gains"
    text = f"Changing from your {policy_title(name)} {verb} {rounded(regret, model.unit)}."
    worse = []
    for change in contents.worsening(policy):
        sign = -1 if scale.is_cost else 1
        before, after = (rounded(sign * each, change.unit) for each in (change.before, change.after))
        if before == after:
            worse.append(f"{change.title} moves by {rounded(sign * (change.after - change.before), change.unit)}")
        else:
            worse.append(f"{change.title} goes from {before} to {after}")
    worse += [*_worse_statistics(policy, contents.solution), *risks]
    return f"{text} What gets worse: {'; '.join(worse)}." if worse else text


def _worse_statistics(old: Solution, new: Solution) -> list[str]:
    """Return each fall in sensitivity or specificity, and each requirement's figure that moves towards its limit."""
    titles: dict[tuple[str, str], str] = {}  # by the two figures, as a requirement may be on the sensitivity
    if old.accuracy and new.accuracy:
        for name in ("sensitivity", "specificity"):
            before, after = old.accuracy.shares[name], new.accuracy.shares[name]
            if before is not None and after is not None and after < before:
                titles[percent(before), percent(after)] = name
    for (requirement, before, *_), (_, after, *_) in zip(old.requirements, new.requirements):
        if before is not None and after is not None and requirement.sign * (after - before) < 0:
            statistic = requirement.statistic
            titles.setdefault((statistic_text(statistic, before), statistic_text(statistic, after)), statistic.text)
    return [f"{title} goes from {was} to {now}" for (was, now), title in titles.items() if was != now]


def cost_table(scale: Scale, parts: Mapping[str, float], lots_per_year: int | None = None) -> Iterator[Block]:
    """Yield what the average total is made of, if it has several parts."""
    if len(parts) < 2:
        return
    ranked = sorted(parts.items(), key=lambda part: -abs(part[1]))
    if len(ranked) > MOST_PARTS:
        ranked[MOST_PARTS:] = [("All others", sum(mean for _, mean in ranked[MOST_PARTS:]))]
    ranked.append(("In all", sum(parts.values())))
    columns = [Column("Part"), Column(scale.title("Average {}"), "number")]
    rows: list[list[Entry]] = [[title, scale.shown(mean)] for title, mean in ranked]
    if lots_per_year:
        columns.append(Column(f"A year of {lots_per_year:,} lots", "number"))
        rows = [[*row, scale.shown(mean) * lots_per_year] for row, (_, mean) in zip(rows, ranked)]
    yield Table(columns, rows, f"Where the {scale.noun} comes from")


def average_paragraph(
    contents: "DecisionContents | PlanContents", value: float, noun: str, was_searched: bool = True
) -> Iterator[Block]:
    """Yield what the parameters' spread does to a recommendation whose headline figure is `value`."""
    problem, average = contents.problem, contents.average
    if refusal := contents.average_refusal:
        text = f"This rests on the parameters' stated values. Their spread is not taken in: {reason_text(refusal)}."
        yield Paragraph(text, "warning")
    if average is None:
        return
    scale = Scale.of(problem)
    opening = f"Averaged over the spread of {drawn_titles(problem, average.spread.draws)}"
    if average.overruled_mean is not None:
        rivals = "" if average.is_proven else " of those that were tried"
        fate = "can reach a forbidden outcome"
        if average.overruled_mean > -float("inf"):
            fate = f"on average {scale.behind(average.mean - average.overruled_mean)}"
        text = f"The stated values alone would favour another {noun}, which {fate}."
        yield Paragraph(f"{opening}, this is the best {noun}{rivals}. {text}")
        precision = f", so the headline may be off by up to about {amount(significant(average.error, 1), scale.unit)}"
        source = f"The figures are averages over {average.spread.count:,} even draws"
        yield Paragraph(f"{source}{precision if average.error else ''}.", "note")
        return
    is_same = scale.text(average.mean) == scale.text(value) or abs(average.mean - value) <= average.error
    findings = ["it does about as well" if is_same else f"it {scale.worth(average.mean)}"]
    if was_searched and problem.open_decisions:
        findings.append(f"no {noun}{'' if average.is_proven else ' that was tried'} does measurably better")
    yield Paragraph(f"The figures are at the stated values. {opening}, {', and '.join(findings)}.")
