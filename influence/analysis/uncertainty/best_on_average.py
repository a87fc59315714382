"""The strategy with the highest mean over the draws of the parameters, which the EVPI is measured against.

It is the optimum of the diagram with the draw as one more hidden node. Where that cannot be solved exactly, the best of
a few candidate strategies stands in for it.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from influence.analysis.batch.memory import Values, point_at, some_points
from influence.analysis.batch.points import batch_length, by_linearity, keeps_shape
from influence.analysis.batch.runner import Runner
from influence.analysis.uncertainty.hidden_runs import TIME_SHARE
from influence.analysis.uncertainty.monte_carlo import MonteCarloEstimate
from influence.analysis.uncertainty.strategy_values import evaluate_strategies, evaluates_in_batches
from influence.engine import Outcome, Problem, first_best, term_sizes
from influence.model.errors import InfluenceError
from influence.model.strategy import Strategy
from influence.results.solution import Solution

CANDIDATE_DRAWS = 12
SHOWN_DRAWS = 256  # enough to tell which situations a strategy reaches

# Gives the candidate strategies, of which the first is the optimum at the model's own values. They cost a solve each,
# so they are found only if they are needed.
FindCandidates = Callable[[], Sequence[Strategy]]


class BestOnAverage(NamedTuple):
    """The strategy with the highest mean `worth` over the draws; unless `exact`, among the candidates only.

    `gain` is its lead over the strategy that is best at the model's own values, or None if a draw forbids that one.
    `values` is its own in each draw.
    """

    solution: Solution
    worth: MonteCarloEstimate
    exact: bool
    gain: MonteCarloEstimate | None
    values: np.ndarray


def best_on_average(
    runner: Runner, base: Solution, samples: Values, weights: np.ndarray, find_candidates: FindCandidates
) -> BestOnAverage:
    """Return the best strategy on average. `base` is the model's own optimum."""
    problem = base.problem
    proven = proven_best(problem, samples, TIME_SHARE)
    strategies = distinct([base.strategy, proven]) if proven else find_candidates()
    values, _ = evaluate_strategies(runner, "the average", problem, samples, strategies)
    return best_among(problem, samples, weights, strategies, values, 0, is_exact=proven is not None)


def best_among(
    problem: Problem,
    samples: Values,
    weights: np.ndarray,
    strategies: Sequence[Strategy],
    values: np.ndarray,
    own: int,
    is_exact: bool,
) -> BestOnAverage:
    """Return the same from the `values` of some strategies, of which that at position `own` is the model's optimum."""
    means = np.array([_mean(row, weights) for row in values])
    if means.max() == -np.inf:
        raise InfluenceError("every strategy tried reaches a forbidden cell in some draw; narrow the distributions")
    best = int(first_best(means, term_sizes(means)))
    worth = MonteCarloEstimate.of(values[best], weights)
    gain = MonteCarloEstimate.of_difference(values[best], values[own], weights) if means[own] > -np.inf else None
    solution = as_solution(problem, samples, strategies[best], worth.value)
    return BestOnAverage(solution, worth, is_exact, gain, values[best])


def candidate_strategies(base: Solution, samples: Values, choice_codes: np.ndarray) -> list[Strategy]:
    """Return the optima at the model's own values, in one draw for each first choice, and in the first few draws."""
    one_for_each_choice = np.unique(choice_codes, return_index=True)[1].tolist()
    first_few = range(min(len(choice_codes), CANDIDATE_DRAWS))
    chosen_draws = list(dict.fromkeys([*one_for_each_choice, *first_few]))[:CANDIDATE_DRAWS]
    optima = [Solution.of(base.problem.quiet().at(point_at(samples, draw))).strategy for draw in chosen_draws]
    return distinct([base.strategy, *optima])


def _mean(values: np.ndarray, weights: np.ndarray) -> float:
    """Return the weighted mean, or minus infinity if any draw is forbidden, however little it weighs."""
    if values.min() == -np.inf:
        return -np.inf
    return float(np.sum(weights * values))


def proven_best(problem: Problem, samples: Values, time_share: float) -> Strategy | None:
    """Return the optimum of the diagram with the hidden draw, or None unless it is proved in a share of the time."""
    if not keeps_shape(problem, samples):
        return None
    if by_linearity(problem, samples):
        at_means = Solution.of(problem.quiet().at({name: float(draws.mean()) for name, draws in samples.items()}))
        return at_means.strategy if at_means.outcome.is_optimal else None
    return problem.within(problem.limits.for_part(time_share)).best_on_average(samples)


def as_solution(problem: Problem, samples: Values, strategy: Strategy, value: float) -> Solution:
    """Return `strategy` as a solution over the first few draws, to read its rules from."""
    if evaluates_in_batches(problem, list(samples)):
        batch = problem.at(some_points(samples, slice(SHOWN_DRAWS)))
        problem = batch.with_hidden_draws(batch_length(batch))
    return Solution(problem.quiet(), Outcome(value, value, strategy))


def distinct(strategies: Sequence[Strategy]) -> list[Strategy]:
    """Return the strategies in order, without repeats."""
    kept: list[Strategy] = []
    for strategy in strategies:
        if not any(strategy.is_identical_to(other) for other in kept):
            kept.append(strategy)
    return kept
