"""Phrases that the views of the analyses share."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from influence.engine import Change, Problem
from influence.model.errors import joined, listed
from influence.model.formula.numerals import significant
from influence.model.workups.workup import Workup
from influence.reporting.blocks import Block, Paragraph
from influence.reporting.numbers import amount
from influence.reporting.views.common.scenario import introducing

SHOWN_POINTS = 11
MOST_RULES = 5
MOST_IN_A_SERIES = 12


def analysis_caveats(problem: Problem, gap: float, error: float = 0.0) -> Iterator[Block]:
    """Yield how far the figures may be off: by a search's `gap`, and by the error that continuous nodes cause.

    `error` is the largest away from the stated values. A gap that is within the error is told as a part of it.
    """
    error = 0.0 if problem.error is None else max(problem.error, error)
    if gap > error:
        text = (
            f"Some strategies here are the best found, not proved best: an optimum may be up to {amount(gap)} higher."
        )
        yield Paragraph(text, "warning")
    else:
        error += gap
    if problem.error is not None:
        most = amount(significant(error, 2), problem.diagram.model.unit)
        size = f" The optimum may be off by about {most}, and the others by more." if error else ""
        yield Paragraph(f"The figures are approximate.{size}", "note")


def moving_choices(problem: Problem) -> Iterator[Block]:
    """Yield a note that choices whose cut-offs move are not among the changes of advice, if there are any."""
    if titles := listed(node.title for node in problem.scores_read):
        text = f"Choices that turn on {titles} move with the parameters, which is not counted as a change of advice."
        yield Paragraph(text, "note")


def apart_from_scores(problem: Problem) -> str:
    """Return the words that keep a claim about the advice from covering choices whose cut-offs move, if any do."""
    scores = problem.scores_read
    return f", apart from choices that turn on {listed(node.title for node in scores)}" if scores else ""


def series(texts: Iterable[str], conjunction: str = "and") -> str:
    """Return the texts as a part of a sentence: "a, b and c". Many are cut short."""
    items = list(texts)
    return joined(items, conjunction) if 0 < len(items) <= MOST_IN_A_SERIES else listed(items, MOST_IN_A_SERIES)


def policy_title(name: str) -> str:
    """Return what a sentence calls a given policy. One with no name of its own is called "policy 1" already."""
    return name if name.startswith("policy ") else f"policy {name}"


def title_of(problem: Problem, *names: str) -> str:
    """Return what a reader calls these nodes. A repeated node's name stands for all of its periods."""
    return listed(_title(problem, name) for name in names)


def _title(problem: Problem, name: str) -> str:
    nodes = problem.diagram.nodes
    if name in nodes:
        return nodes[name].title
    labels = {node.template: node.label for node in nodes.values()}
    return labels.get(name) or name


def conditions(problem: Problem, when: Mapping[str, str]) -> str:
    """Return a situation in words."""
    return ", ".join(f"{title_of(problem, name)} = {state}" for name, state in when.items())


def change_text(problem: Problem, change: Change) -> str:
    """Return a change of advice in words."""
    when = f" when {conditions(problem, change.when)}" if change.when else ""
    return f"{introducing(title_of(problem, change.decision))} {change.after} instead of {change.before}{when}"


def rules_in_full(rules: Mapping[str, str], shown: Iterable[str]) -> Iterator[Block]:
    """Spell out the numbered rules among the choices that are `shown`."""
    names = [name for name in dict.fromkeys(shown) if name in rules]
    for name in names[:MOST_RULES]:
        yield Paragraph(f"{name.partition(':')[0].capitalize()}: {rules[name]}.", "note")
    if len(names) > MOST_RULES:
        yield Paragraph("--json spells out the other rules too.", "note")


def spaced(grid: np.ndarray, most: int = SHOWN_POINTS) -> list[int]:
    """Return the positions that a table shows: all of up to `most`, or else a few at even steps."""
    count = len(grid) if len(grid) <= most else SHOWN_POINTS
    return np.linspace(0, len(grid) - 1, count).round().astype(int).tolist()


def workup_text(workup: Workup) -> str:
    """Return the tests that a decision may do, with the limits on their order and number."""
    tests = [f"{test.name} (after {listed(test.after)})" if test.after else test.name for test in workup.tests]
    limit = f", up to {workup.most} of them" if workup.most < len(tests) else ""
    return f"{listed(tests) or 'nothing more'}, in any order{limit}"
