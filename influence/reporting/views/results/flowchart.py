"""A work-up for a reader: the numbered steps, and how often each test is done."""

from collections.abc import Iterator, Mapping

import numpy as np

from influence.analysis.strategies.rules.state_sets import states_text
from influence.model.errors import listed
from influence.model.workups.flowchart import TEST
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.numbers import amount, rounded
from influence.results.flowchart import FlowchartFigures, FlowchartStep
from influence.results.solution import Solution

MOST_STEPS = 40


def _instruction(step: FlowchartStep, names_decision: bool) -> str:
    if step.option is None:
        return f"{'test' if step.action == TEST else 'look at'} {step.node.title}"
    return f"choose {step.option} for {step.node.title}" if names_decision else f"choose {step.option}"


def flowchart_tables(flowchart: FlowchartFigures, most: int = MOST_STEPS) -> Iterator[Block]:
    """Yield up to `most` steps, the likeliest if there are more, and what testing they lead to."""
    if flowchart.next.branches:
        yield _step_table(flowchart, most)
    nodes = flowchart.problem.diagram.nodes
    if flowchart.tests:
        rows: list[list[Entry]] = [[nodes[name].title, chance] for name, chance in flowchart.tests.items()]
        yield Table([Column("Test"), Column("How often it is done", "bar")], rows)
        yield Paragraph(testing_text(flowchart))
    yield from _done_note(flowchart)


def testing_table(solutions: Mapping[str, Solution]) -> Iterator[Block]:
    """Yield how much each of the named strategies tests, if they are work-ups."""
    flowcharts = {name: each.flowchart for name, each in solutions.items() if each.flowchart}
    if not flowcharts:
        return
    first = next(iter(flowcharts.values()))
    nodes = first.problem.diagram.nodes
    count = Column(f"Expected number of {_tests_noun(first)}", "number")
    columns = [Column("Policy"), count, Column("Their expected cost", "number")]
    columns += [Column(nodes[name].title, "probability") for name in first.tests]
    rows: list[list[Entry]] = [
        [name, each.expected_tests, "" if each.expected_cost is None else each.expected_cost, *each.tests.values()]
        for name, each in flowcharts.items()
    ]
    yield Table(columns, rows, note="Under each test is how often it is done.").filled()
    yield from _done_note(first)


def _tests_noun(flowchart: FlowchartFigures) -> str:
    return "further tests" if flowchart.done else "tests"


def _done_note(flowchart: FlowchartFigures) -> Iterator[Block]:
    """Yield which tests count as done because their results are given, if any do."""
    if titles := [flowchart.problem.diagram.nodes[name].title for name in flowchart.done]:
        yield Paragraph(f"Counted as done, with any cost or harm in the total: {listed(titles)}.", "note")


def testing_text(flowchart: FlowchartFigures) -> str:
    """Return the mean number of tests, their mean cost, and the mean of each utility that depends on them."""
    diagram = flowchart.problem.diagram
    model, tests = diagram.model, _tests_noun(flowchart)
    text = f"Expected number of {tests}: {amount(round(flowchart.expected_tests, 3))}."
    if flowchart.expected_cost is not None:
        text += f" Expected cost of {tests}: {rounded(flowchart.expected_cost, model.unit)}."
    parts = []
    for name, mean in flowchart.side_effects.items():
        node = diagram.nodes[name]
        parts.append(
            f"{node.title} {rounded(mean, model.criteria[node.criterion].unit if node.criterion else model.unit)}"
        )
    return f"{text} What depends on the tests done, on average: {'; '.join(parts)}." if parts else text


def _step_table(flowchart: FlowchartFigures, most: int) -> Table:
    """Return a row for each branch. A last choice is no step of its own, but is named where it is reached."""
    steps = flowchart.steps
    forks = [step for step in steps if step.branches]
    shown = sorted(sorted(forks, key=lambda step: -step.probability)[:most], key=lambda step: step.number)
    names_decision = len({step.node.name for step in steps if step.option is not None}) > 1
    rows: list[list[Entry]] = []
    for step in shown:
        opening: list[Entry] = [step.number, _instruction(step, names_decision)]
        for states, end, share in step.branches:
            onward = steps[end - 1]
            result = "" if step.option is not None else states_text(step.node, np.array(states))
            then = f"go to {end}" if onward.branches else _instruction(onward, names_decision)
            rows.append([*opening, result, then, step.probability * (share or 0)])
            opening = [None, ""]
    cases = "Of such cases" if flowchart.problem.conditions.evidence else "Of all cases"
    columns = [Column("Step", "count"), Column("Do"), Column("If"), Column("Then"), Column(cases, "bar")]
    note = ""
    if len(shown) < len(forks):
        note = f"These are the {len(shown)} likeliest of {len(forks):,} steps; --all-rules lists them all."
    title = "Work-up" if names_decision else steps[-1].node.title
    return Table(columns, rows, title, note)
