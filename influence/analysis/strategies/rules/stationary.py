"""The cases of a strategy for endless periods, whose tables for period 2 serve in every later one."""

from attrs import evolve

from influence.analysis.strategies.rules.cases import Cases
from influence.analysis.strategies.rules.graph_cases import (
    LONGEST_MEMORY,
    cases_on_numbered_steps,
    cases_on_recent_events,
    graph_stages,
)
from influence.analysis.strategies.rules.repetition import alike_periods
from influence.model.nodes import Node
from influence.results.rules import PolicyTable

MOST_STEPS = 30  # of a graph that may yet be told by recent events
SETTLED_BY = LONGEST_MEMORY + 2  # the period from which one rule has to serve

PeriodGroups = list[tuple[list[int], Cases]]


def stationary_cases(tables: list[PolicyTable]) -> dict[str, PeriodGroups]:
    """Return each decision's groups of periods with their cases. In the last group, the last period has no end."""
    stages = graph_stages(tables, loops=True)
    of_graph = _by_decision(cases_on_numbered_steps(stages, loops=True)) if stages else {}
    if stages and (steps := max(stage.ends.max() for stage in stages)) < MOST_STEPS:
        # Whatever can happen lately, at any step, has happened within so many periods.
        of_graph = _on_recent_events(tables, SETTLED_BY + steps + LONGEST_MEMORY + 2) or of_graph
    groups = _by_decision([Cases.of(table) for table in tables if table.steps is None]) | of_graph
    return {table.decision.declared_name: groups[table.decision.declared_name] for table in tables}


def _by_decision(cases: list[Cases]) -> dict[str, PeriodGroups]:
    repeats: dict[str, list[Cases]] = {}
    for each in cases:
        repeats.setdefault(each.decision.declared_name, []).append(each)
    return {
        name: sorted(alike_periods(own), key=lambda group: group[0][-1]) if own[0].decision.period else [([], own[0])]
        for name, own in repeats.items()
    }


def _on_recent_events(tables: list[PolicyTable], count: int) -> dict[str, PeriodGroups] | None:
    """Return the groups if, written out for `count` periods, each decision soon settles on one rule about events."""
    repeated = [table for table in tables if table.decision.period == 2]
    later = [
        evolve(table, decision=_later(table.decision, by), inputs=tuple(_later(node, by) for node in table.inputs))
        for by in range(1, count - 1)
        for table in repeated
    ]
    cases = cases_on_recent_events(graph_stages([*tables, *later]))
    if cases is None:
        return None
    found = _by_decision(cases)
    for groups in found.values():
        periods, last_cases = groups[-1]
        if periods:
            start = max(set(range(count)).difference(periods)) + 1
            if start > SETTLED_BY:
                return None
            groups[-1] = [period for period in periods if period <= start], last_cases
    return found


def _later(node: Node, periods: int) -> Node:
    if not node.period:
        return node
    return evolve(node, name=f"{node.template}_{node.period + periods}", period=node.period + periods)
