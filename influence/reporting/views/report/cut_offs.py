"""The section on decisions that turn on a score: the ROC curve, and value against cut-off."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from influence.analysis.beliefs.score_cut_offs import RocCurve, ScoreCutOff, score_cut_offs
from influence.analysis.report.contents import DecisionContents
from influence.model.errors import listed
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.figures.axes import plain_numbers
from influence.reporting.figures.charts import BLUE, GREY, VERMILION, chart
from influence.reporting.numbers import amount, in_unit, percent
from influence.reporting.views.common.scenario import measure
from influence.reporting.views.report.builder import ReportDraft
from influence.reporting.views.results.accuracy import TITLES
from influence.results.solution import Solution

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def cut_off_section(draft: ReportDraft[DecisionContents]) -> Iterator[Block]:
    """Yield, for each decision on a score, how well its rule tells the cases apart and what other cut-offs give."""
    solution = draft.contents.solution
    for found in score_cut_offs(solution):
        if found.roc:
            yield from _accuracy_blocks(found, found.roc)
        rule = f"{found.below} up to the cut-off, and {found.above} above it"
        legend = f"What each cut-off on {found.score.title} is worth, if the choice is {rule}."
        if len(found.chosen) > 1:
            legend += " The recommended rule has more than one cut-off, and so is none of these."
        if solution.requirements:
            legend += " Those that are worth more than the recommended one do not meet the requirements."
        alt = f"A curve of value against cut-off, with the recommended rule marked at {_chosen(found)}."
        yield chart(f"cut-off-{found.decision.name}", legend, alt, partial(_draw_values, found, solution))


def _chosen(found: ScoreCutOff) -> str:
    return listed(map(amount, found.chosen))


def _accuracy_blocks(found: ScoreCutOff, roc: RocCurve) -> Iterator[Block]:
    case, acts = roc.rule.condition, f"the rule chooses {roc.rule.choice}"
    in_others, in_cases = map(percent, roc.rule_rates)
    yield Paragraph(
        f"Cutting {found.score.title} at {_chosen(found)}, {acts} in {in_cases} of the cases "
        f"where {case}, and in {in_others} of the others.",
        "lead",
    )
    meanings = [
        f"Where {case}, how often {acts}",
        "In the other cases, how often it does not",
        f"Where {acts}, how often {case}",
        "Where it does not, how often that is not so",
    ]
    rows: list[list[Entry]] = [[*row] for row in zip(TITLES, roc.rule.shares.values(), meanings)]
    yield Table([Column("Measure"), Column("Value", "probability"), Column("Meaning")], rows, found.decision.title)
    legend = (
        f"The ROC curve of {found.score.title}: each point is a cut-off. The area under it is {roc.area:.3f}, "
        "where 0.5 is a guess and 1 is perfect."
    )
    alt = "Sensitivity against the false positive rate, with the recommended rule marked."
    yield chart(f"roc-{found.decision.name}", legend, alt, partial(_draw_roc, roc), height=4.2)


def _draw_roc(roc: RocCurve, axes: "Axes") -> None:
    from matplotlib.ticker import PercentFormatter

    axes.plot(roc.false_positive_rates, roc.true_positive_rates, color=BLUE, label="Every cut-off")
    axes.plot([0, 1], [0, 1], ":", color=GREY, label="A guess")
    axes.plot(*roc.rule_rates, "o", color=VERMILION, label="Recommended")
    axes.set(xlabel="False positive rate (1 - specificity)", ylabel="Sensitivity", aspect="equal")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower right")


def _draw_values(found: ScoreCutOff, solution: Solution, axes: "Axes") -> None:
    axes.plot(found.cut_offs, found.values, color=BLUE)
    marked = [solution.total_value for _ in found.chosen]
    axes.plot(found.chosen, marked, "o", color=VERMILION, label=f"Recommended: {_chosen(found)}")
    value_title = in_unit(measure(solution.problem), solution.problem.diagram.model.unit)
    axes.set(xlabel=f"Cut-off on {found.score.title}", ylabel=value_title)
    plain_numbers(axes.yaxis)
    axes.legend()
