"""The tornado's bars for chance nodes: what is best if one of them is known to be in each of its states."""

from functools import partial
from typing import NamedTuple

import numpy as np

from influence.analysis.batch.answers import finite
from influence.analysis.batch.memory import solving_memory
from influence.analysis.batch.runner import Runner
from influence.analysis.strategies.advice import first_choices
from influence.engine import Problem
from influence.model.budget.limits import unless_refused
from influence.model.continuous.intervals import ValueRange
from influence.model.continuous.quantity import Quantity
from influence.model.json_types import JsonObject
from influence.model.nodes import CHANCE, Node
from influence.model.strategy import Strategy
from influence.model.tolerance import LONG_SUM_ROUNDING, exceeds
from influence.results.beliefs import Beliefs
from influence.results.solution import Solution

MOST_STATES = 12
LEVELS = (0.1, 0.5, 0.9)  # the quantiles that stand for a quantity with more states


class NodeSetting(NamedTuple):
    """The problem with one node known, and what it is known to be."""

    label: str
    problem: Problem


def settings_of(problem: Problem, node: Node, belief: np.ndarray | Quantity) -> list[NodeSetting]:
    """Return what a node's bar varies: each possible state or, if those are many, a few that stand for them."""
    # Knowing the state makes any other evidence on the node idle.
    conditions = problem.conditions.without_evidence_on([node.name])
    if isinstance(belief, Quantity):
        texts = dict.fromkeys(belief.quantile_text(level) for level in LEVELS)
        given = {text: conditions.with_range(node.name, ValueRange.at(float(text))) for text in texts}
        return [NodeSetting(text, problem.under(each)) for text, each in given.items()]
    states = np.flatnonzero(belief)
    if len(states) > MOST_STATES and node.numbers is None:
        states = np.sort(np.argsort(-belief, kind="stable")[:MOST_STATES])
    elif node.numbers is not None:
        states = states[np.argsort(node.numbers[states])]
        if len(states) > MOST_STATES:
            states = states[np.unique(np.searchsorted(belief[states].cumsum(), LEVELS))]
    return [
        NodeSetting(node.states[state], problem.under(conditions.observing(node.name, state)))
        for state in states.tolist()
    ]


class NodePoint(NamedTuple):
    """With a node in one `state`: the optimum, the value of the strategy that is `kept`, and the best first choice."""

    state: str
    value: float
    kept: float
    first_choice: str
    gap: float
    error: float

    @property
    def loss(self) -> float:
        """What keeping the strategy loses here."""
        return self.value - self.kept if exceeds(self.value, self.kept, LONG_SUM_ROUNDING) else 0.0

    def to_dict(self) -> JsonObject:
        return {"state": self.state, "value": self.value, "loss": finite(self.loss), "first": self.first_choice}


class NodeBar(NamedTuple):
    """The `points` at which a chance node was tried. Unless it `is_whole`, they are only some of its states."""

    node: str
    label: str
    points: list[NodePoint]
    is_whole: bool

    @property
    def lowest(self) -> NodePoint:
        return min(self.points, key=lambda point: point.value)

    @property
    def highest(self) -> NodePoint:
        return max(reversed(self.points), key=lambda point: point.value)

    @property
    def swing(self) -> float:
        """The highest optimum less the lowest."""
        return self.highest.value - self.lowest.value

    @property
    def changes(self) -> list[NodePoint]:
        """The points at which another strategy would do better."""
        return [point for point in self.points if point.loss]

    def to_dict(self) -> JsonObject:
        return {
            "name": self.node,
            "label": self.label,
            "swing": self.swing,
            "advice_changes": bool(self.changes),
            "every_state": self.is_whole,
            "points": [point.to_dict() for point in self.points],
        }


def variable_nodes(problem: Problem) -> list[Node]:
    """Return the chance nodes that can be known beforehand: no open decision influences them, and they come once."""
    diagram, conditions = problem.diagram, problem.conditions
    influenced = problem.influenced_nodes()
    return [
        node
        for node in diagram.of_kind(CHANCE)
        if node.name not in influenced
        and node.name not in conditions.observed
        and not node.template
        and not node.is_formula
    ]


def node_bars(problem: Problem, strategy: Strategy, runner: Runner) -> list[NodeBar]:
    """Return a bar for each node that can be varied within the limits, widest first. `strategy` is the one advised."""
    nodes = variable_nodes(problem)
    if not nodes:
        return []
    beliefs = Beliefs.of(problem, [node.name for node in nodes], strategy)
    pieces = [(node, beliefs.about(node.name)) for node in nodes]
    find_bar = partial(_bar_unless_refused, problem.quiet(), strategy)
    bars = runner.map("the chance nodes", find_bar, pieces, solving_memory(problem))
    return sorted(filter(None, bars), key=lambda bar: -bar.swing)


def _bar_unless_refused(
    problem: Problem, strategy: Strategy, piece: tuple[Node, np.ndarray | Quantity]
) -> NodeBar | None:
    return unless_refused(_bar, problem, strategy, *piece)


def _bar(problem: Problem, strategy: Strategy, node: Node, belief: np.ndarray | Quantity) -> NodeBar:
    points = []
    for label, known in settings_of(problem, node, belief):
        best = Solution.of(known)
        kept = best.problem.value_of(strategy)
        if best.guarantee == "approximate" and best.value - kept <= (best.error or 0):
            kept = best.value
        points.append(NodePoint(label, best.value, kept, first_choices(best)[0].text, best.gap, best.error or 0.0))
    is_whole = isinstance(belief, np.ndarray) and len(points) == int(np.count_nonzero(belief))
    return NodeBar(node.name, node.title, points, is_whole)
