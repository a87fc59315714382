"""What to do now, given what has been entered."""

from typing import NamedTuple

import numpy as np

from influence.engine import Problem, StagedAdvice, posteriors
from influence.model.continuous.strategies import regridded
from influence.model.graph import reachable
from influence.model.json_types import JsonObject
from influence.model.nodes import CHANCE, Node
from influence.model.strategy import Strategy
from influence.model.tolerance import LONG_SUM_ROUNDING
from influence.model.workups.flowchart import CHOOSE, Action, Flowchart


class NextMove(NamedTuple):
    """To test a `node`, to look at it, or to choose one of its options.

    Attributes:
        options: The chance of each option that the strategy may choose, the likeliest first.
        awaited: What has yet to be entered to settle which.
        staged: What is better still, where the decisions may be taken in stages.
        supposed: A decision that gave the evidence but was not entered, with the option that the strategy took.
    """

    action: Action
    node: Node
    options: dict[str, float]
    awaited: tuple[Node, ...] = ()
    staged: StagedAdvice | None = None
    supposed: tuple[Node, str] | None = None

    @classmethod
    def of(cls, problem: Problem, strategy: Strategy, period: int = 0) -> "NextMove | None":
        """Return a strategy's first move that comes after the evidence and not before `period`, if there is one."""
        ahead = _decisions_ahead(problem, period)
        if not ahead:
            return None
        decision = problem.diagram.nodes[ahead[0]]
        if staged := problem.staged_advice():
            return cls(CHOOSE, decision, {}, staged=staged)
        flowchart = strategy.flowchart and regridded(strategy, problem.diagram).flowchart
        if flowchart and decision.name in flowchart.decisions:
            return _next_in_flowchart(flowchart, problem, ahead)
        return _next_choice(decision, problem, strategy)._replace(supposed=_supposed(problem, strategy))

    @property
    def option(self) -> str | None:
        """What to choose, if that is settled."""
        if self.staged:
            return None if self.staged.more else self.staged.action
        return next(iter(self.options)) if len(self.options) == 1 else None

    def to_dict(self) -> JsonObject:
        """Return its JSON. Under a plan in stages, the action may be to draw more."""
        return {
            "action": "draw" if self.staged and self.staged.more else self.action,
            "node": self.node.name,
            "option": self.option,
            "options": dict(self.options),
            "awaited": [node.name for node in self.awaited],
            "draw_next": self.staged.more if self.staged else None,
        }


def _decisions_ahead(problem: Problem, period: int) -> list[str]:
    """Return the open decisions after the last that led to the evidence, and after those of earlier periods."""
    names, nodes = problem.open_decisions, problem.diagram.nodes
    past = decisions_behind(problem) + [name for name in names if 0 < (nodes[name].period or 0) < period]
    return names[max(map(names.index, past), default=-1) + 1 :]


def _supposed(problem: Problem, strategy: Strategy) -> tuple[Node, str] | None:
    nodes, behind = problem.diagram.nodes, decisions_behind(problem)
    if not behind or behind[-1] not in strategy.policy_tables() or behind[-1] in implied_options(problem):
        return None
    taken = _next_choice(nodes[behind[-1]], problem, strategy)
    return (taken.node, next(iter(taken.options))) if len(taken.options) == 1 else None


def _next_in_flowchart(flowchart: Flowchart, problem: Problem, ahead: list[str]) -> NextMove:
    steps = flowchart.given(problem.conditions.known).steps
    step = steps[0]
    while step.action == CHOOSE and step.node not in ahead:
        step = steps[step.successors[0]]
    node = problem.diagram.nodes[step.node]
    return NextMove(step.action, node, {node.states[step.option]: 1.0} if step.action == CHOOSE else {})


def _next_choice(decision: Node, problem: Problem, strategy: Strategy) -> NextMove:
    nodes, known = problem.diagram.nodes, problem.conditions.known
    policy = regridded(strategy, problem.diagram).policy_tables()[decision.name].given(known)
    if not policy.inputs:
        return NextMove(CHOOSE, decision, {decision.states[policy.choices.item()]: 1.0})
    asked = problem.roughly().suited_to_query(strategy, [decision.name])
    arrays, _ = posteriors(asked.query_network(strategy, [decision.name], joint=False), [decision.name], asked.limits)
    chances = arrays[decision.name]
    likeliest = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances > LONG_SUM_ROUNDING)]
    unseen = [nodes[name] for name in policy.inputs if name in nodes]
    awaited = tuple(node for node in unseen if node.kind == CHANCE and len(likeliest) > 1)
    return NextMove(CHOOSE, decision, {decision.states[at]: float(chances[at]) for at in likeliest}, awaited)


def decisions_behind(problem: Problem) -> list[str]:
    """Return the open decisions that influence the evidence, in order."""
    causes = reachable(problem.conditions.open_parents(problem.diagram), problem.conditions.evidence)
    return [name for name in problem.open_decisions if name in causes]


def implied_options(problem: Problem) -> dict[str, int]:
    """Return each open decision of which one option alone can give what was seen, as a reading implies a test."""
    if problem.repeats_forever:  # where a fixed option would hold in every later period
        return {}
    implied = {}
    for name, state in problem.conditions.observed.items():
        node = problem.diagram.nodes[name]
        decisions = [parent for parent in node.parents if parent in problem.open_decisions]
        if not decisions or name in problem.diagram.decisions or not problem.uses_table_of(node):
            continue
        sizes = [len(problem.diagram.nodes[parent].states) for parent in node.parents]
        rows = np.nonzero(np.broadcast_to(problem.diagram.tables(node)[..., state], sizes))
        for decision in decisions:
            options = np.unique(rows[node.parents.index(decision)])
            if len(options) == 1:
                implied[decision] = int(options[0])
    return implied
