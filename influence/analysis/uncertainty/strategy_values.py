"""The values of given strategies in each draw of the parameters."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import product

import numpy as np

from influence.analysis.batch.memory import Values, point_count
from influence.analysis.batch.points import ask, by_linearity, keeps_shape
from influence.analysis.batch.runner import Runner
from influence.analysis.uncertainty.monte_carlo import log_likelihoods
from influence.engine import Problem
from influence.model.errors import InfluenceError
from influence.model.remedies import Ask, Use
from influence.model.strategy import Policy, Strategy
from influence.results.solution import Solution

MOST_LISTED_STRATEGIES = 32
StatesByNode = dict[str, tuple[str, ...]]


def evaluates_in_batches(problem: Problem, names: Sequence[str]) -> bool:
    """Return whether a given strategy can be valued at many values of these parameters at once.

    That asks less than optimising in batches does, since it needs no search.
    """
    return keeps_shape(problem, names) and problem.takes_batches


def every_strategy(problem: Problem, names: Sequence[str]) -> list[Strategy] | None:
    """Return all the strategies that there are, if they are a few lists of options that can be valued in batches.

    That is so where no decision observes anything but other decisions. The best of them is then the optimum, whatever
    is known of the parameters in `names`.
    """
    diagram, decisions = problem.diagram, problem.open_decisions
    counts = [len(diagram.nodes[name].states) for name in decisions]
    if math.prod(counts) > MOST_LISTED_STRATEGIES or not evaluates_in_batches(problem, names):
        return None
    observed = {parent for name in diagram.decisions for parent in diagram.nodes[name].parents}
    if not observed.issubset(diagram.decisions) or any(node.forbids for node in diagram.nodes.values()):
        return None
    states = {name: node.states for name, node in diagram.nodes.items()}
    strategies = []
    for options in product(*map(range, counts)):
        policies = {name: Policy((), np.array(option)) for name, option in zip(decisions, options)}
        strategies.append(problem.conditions.with_fixed(Strategy(policies, states=states)))
    return strategies


def position_among(listed: Sequence[Strategy], solution: Solution) -> int:
    """Return which of `every_strategy` does what a solution does."""
    taken = dict(solution.problem.conditions.fixed)
    for name in solution.problem.open_decisions:
        policy = solution.strategy.policy_tables()[name]
        # An input that is fixed has shrunk to one state.
        situation = [min(taken.get(each, 0), size - 1) for each, size in zip(policy.inputs, policy.choices.shape)]
        taken[name] = int(policy.choices[*situation])
    is_alike = [all(each.policies[name].choices == option for name, option in taken.items()) for each in listed]
    return is_alike.index(True)


def evaluate_criteria(
    runner: Runner, what: str, problem: Problem, samples: Values, strategies: Sequence[Strategy]
) -> np.ndarray:
    """Return each criterion's own expectation. The axes: criterion, strategy, draw."""
    measure = partial(_memory, strategies) if evaluates_in_batches(problem, list(samples)) else None
    (criteria,) = ask(runner, what, problem, samples, partial(_criteria_of_batch, strategies), measure)
    return np.moveaxis(criteria, 0, -1)


def _criteria_of_batch(strategies: Sequence[Strategy], problem: Problem) -> tuple[np.ndarray, ...]:
    return (np.moveaxis(problem.criteria_of(strategies), -1, 0),)


def evaluate_strategies(
    runner: Runner, what: str, problem: Problem, samples: Values, strategies: Sequence[Strategy]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the values, with a row for each strategy and a column for each draw, and the draws' log weights."""
    if not problem.takes_batches and by_linearity(problem, samples) and point_count(samples) > 2 * len(samples):
        return _by_interpolation(runner, what, problem, samples, strategies)
    measure = partial(_memory, strategies) if evaluates_in_batches(problem, list(samples)) else None
    required_states = None if keeps_shape(problem, samples) else _strategy_states(problem)
    question = partial(_evaluate_batch, required_states, strategies)
    values, log_weights = ask(runner, what, problem, samples, question, measure)
    return values.T, log_weights


def _by_interpolation(
    runner: Runner, what: str, problem: Problem, samples: Values, strategies: Sequence[Strategy]
) -> tuple[np.ndarray, np.ndarray]:
    """Return values that are linear in the parameters from those at their least, and with each in turn at its most."""
    draws = np.array(list(samples.values()))
    least, most = draws.min(axis=1, keepdims=True), draws.max(axis=1, keepdims=True)
    corners = np.where(np.eye(len(draws), len(draws) + 1, 1), most, least)
    values, _ = evaluate_strategies(runner, what, problem, dict(zip(samples, corners)), strategies)
    shares = np.divide(draws - least, most - least, out=np.zeros(draws.shape), where=most > least)
    origin = values[:, :1]
    rises = np.subtract(values[:, 1:], origin, out=np.zeros((len(values), len(draws))), where=origin > -np.inf)
    return origin + rises @ shares, np.zeros(draws.shape[1])


def _evaluate_batch(
    required_states: StatesByNode | None, strategies: Sequence[Strategy], problem: Problem
) -> tuple[np.ndarray, ...]:
    """Return at each point the values of the strategies and the logarithm of the weight."""
    if required_states is not None and required_states != _strategy_states(problem):
        raise InfluenceError(
            "the decisions, or what they observe, differ from draw to draw, so no one strategy fits all draws",
            remedies=[Use("set", purpose="on the parameter that changes the model's shape"), Ask("sweep", "about it")],
        )
    return problem.values_of(strategies).T, log_likelihoods(problem)


def _strategy_states(problem: Problem) -> StatesByNode:
    """Return the states of the decisions and of what they observe, which is all that a strategy refers to."""
    nodes = problem.diagram.nodes
    states = {}
    for decision in problem.diagram.decisions:
        for name in (decision, *nodes[decision].parents):
            states[name] = nodes[name].states
    return states


def _memory(strategies: Sequence[Strategy], problem: Problem) -> float:
    return problem.evaluation_memory(strategies)
