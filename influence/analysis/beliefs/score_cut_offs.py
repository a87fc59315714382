"""A decision that turns on one score: its value at every cut-off, and how well the score tells two cases apart."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from influence.engine import Objective, Problem, joint_posterior, marginal
from influence.model.continuous.quantity import Quantity
from influence.model.formula.state_arrays import TRUTHS
from influence.model.graph import reachable
from influence.model.network import Network
from influence.model.nodes import CHANCE, Node
from influence.model.tolerance import PROBABILITY_ROUNDING
from influence.results.accuracy import Accuracy
from influence.results.solution import Solution

MOST_SCORES = 3
SHOWN_TAIL = 2e-3  # of the score's probability at either end, which the curve of values leaves out


class RocCurve(NamedTuple):
    """The shares of negative and of positive cases that each single cut-off would flag, and how the `rule` does."""

    rule: Accuracy
    false_positive_rates: np.ndarray
    true_positive_rates: np.ndarray

    @property
    def rule_rates(self) -> tuple[float, float]:
        """The same two shares for the rule."""
        rule = self.rule
        return 1 - (rule.specificity or 0.0), rule.sensitivity or 0.0

    @property
    def area(self) -> float:
        """The area under the ROC curve."""
        return float(np.trapezoid(self.true_positive_rates, self.false_positive_rates))


class ScoreCutOff(NamedTuple):
    """A decision that takes one of two options, by a `score`. `chosen` are the cut-offs of the strategy.

    `values` is what it is worth to choose `below` up to each of `cut_offs`, and `above` beyond it.
    """

    decision: Node
    score: Node
    chosen: list[float]
    below: str
    above: str
    cut_offs: np.ndarray
    values: np.ndarray
    roc: RocCurve | None


def score_cut_offs(solution: Solution) -> list[ScoreCutOff]:
    """Return the first few decisions whose choice, in the situations reached, depends on one continuous node alone."""
    found: list[ScoreCutOff] = []
    for decision, score in _readings(solution):
        if len(found) < MOST_SCORES and (cut_off := _cut_off(solution, decision, score)):
            found.append(cut_off)
    return found


def _readings(solution: Solution) -> Iterator[tuple[Node, Node]]:
    """Yield each open decision with the one continuous node that it reads. Of a repeated one, only the first period."""
    nodes, known = solution.problem.diagram.nodes, solution.problem.conditions.known
    for name in solution.problem.open_decisions:
        policy = solution.strategy.policies.get(name)
        scores = [each for each in (policy.inputs if policy else ()) if nodes[each].is_continuous and each not in known]
        if len(scores) == 1 and nodes[name].period in (None, 1):
            yield nodes[name], nodes[scores[0]]


def _cut_off(solution: Solution, decision: Node, score: Node) -> ScoreCutOff | None:
    problem, intervals = solution.problem, score.intervals
    network = problem.network(solution.strategy)
    joint, _ = joint_posterior(network, [score.name, decision.name], problem.limits)
    possible = np.flatnonzero(joint.sum(1))
    choices = joint[possible].argmax(1)
    options = list(dict.fromkeys(choices.tolist()))
    if len(options) != 2 or joint.max(1).sum() < 1 - PROBABILITY_ROUNDING:
        return None
    values = _values_by_cut_off(problem, network, decision, score, options)
    if values[:, 1].max() > values[:, 0].max():
        options, values = options[::-1], values[:, ::-1]
    chosen = intervals.cuts[possible[:-1][np.diff(choices) != 0]]
    quantity = Quantity(intervals, joint.sum(1))
    low, high = min(quantity.quantile(SHOWN_TAIL), chosen[0]), max(quantity.quantile(1 - SHOWN_TAIL), chosen[-1])
    is_shown = (low <= intervals.cuts) & (intervals.cuts <= high) & np.isfinite(values[:, 0])
    below, above = (decision.states[option] for option in options)
    roc = _roc_curve(problem, network, decision, score, options)
    return ScoreCutOff(
        decision, score, chosen.tolist(), below, above, intervals.cuts[is_shown], values[is_shown, 0], roc
    )


def _values_by_cut_off(
    problem: Problem, network: Network, decision: Node, score: Node, options: list[int]
) -> np.ndarray:
    """Return the objective at each cut-off, in two columns: with the options in this order, and the other way round."""
    trying_all = network.replace([network[decision.name].at_random()])
    logs, values = marginal(trying_all, [score.name, decision.name], problem.limits, problem.objective)
    shares = np.exp(logs[:, :1] - logs.max())
    values, objective = values[:, options], problem.objective
    weight_up_to, up_to = _running_means(shares, values, objective)
    weight_beyond, beyond = _running_means(shares[::-1], values[::-1, ::-1], objective)
    weights = np.stack([weight_up_to[:-1], weight_beyond[-2::-1]])
    return objective.mean(weights, np.stack([up_to[:-1], beyond[-2::-1]]))


def _running_means(weights: np.ndarray, values: np.ndarray, objective: Objective) -> tuple[np.ndarray, np.ndarray]:
    """Return the weight and the objective's value of all rows up to each. Each round pools twice as many."""
    weights, values, span = weights.copy(), values.copy(), 1
    while span < len(weights):
        pairs = np.stack([weights[:-span], weights[span:]])
        values[span:] = objective.mean(pairs, np.stack([values[:-span], values[span:]]))
        weights[span:] = pairs.sum(0)
        span *= 2
    return weights, values


def _roc_curve(problem: Problem, network: Network, decision: Node, score: Node, options: list[int]) -> RocCurve | None:
    """Return the curve for the nearest hidden cause of the score that has two states, if there is one."""
    condition = _hidden_condition(problem, decision, score)
    if condition is None:
        return None
    joint, _ = joint_posterior(network, [condition.name, score.name, decision.name], problem.limits)
    prevalences = joint.sum((1, 2))
    if not prevalences.all():
        return None
    truths = [TRUTHS.get(state.casefold()) for state in condition.states]
    positive = truths.index(1.0) if 1.0 in truths else int(prevalences.argmin())
    by_score, by_option = (joint.sum(axis)[[1 - positive, positive]] for axis in (2, 1))
    rates = by_option / by_option.sum(1, keepdims=True)
    inaction, action = sorted(options, key=lambda option: rates[1, option] - rates[0, option])
    at_most = np.cumsum(np.pad(by_score, ((0, 0), (1, 0))), 1) / by_score.sum(1, keepdims=True)
    curve = at_most if np.trapezoid(at_most[1], at_most[0]) > 0.5 else 1 - at_most[:, ::-1]
    (false_positive, true_negative), (true_positive, false_negative) = by_option[:, [action, inaction]].tolist()
    case = f"{condition.title} is {condition.states[positive]}"
    rule = Accuracy(case, decision.states[action], true_positive, false_positive, false_negative, true_negative)
    return RocCurve(rule, *curve)


def _hidden_condition(problem: Problem, decision: Node, score: Node) -> Node | None:
    diagram = problem.diagram
    ancestors = reachable(diagram.parents, [score.name])
    for name in [*score.parents, *reversed(list(diagram.nodes))]:
        node = diagram.nodes[name]
        is_hidden = name not in problem.conditions.known and not diagram.knows(decision.name, name)
        if name in ancestors and is_hidden and node.kind == CHANCE and len(node.states) == 2 and not node.is_continuous:
            return node
    return None
