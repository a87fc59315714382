"""The strategies that information on the parameters might lead to, where there are too many to try them all."""

from collections.abc import Collection, Sequence

import numpy as np

from influence.analysis.batch.memory import Values, point_at, point_count
from influence.analysis.batch.pacing import with_time_capped
from influence.analysis.batch.points import in_batches
from influence.analysis.batch.runner import Runner
from influence.analysis.uncertainty.best_on_average import distinct
from influence.analysis.uncertainty.draw_optima import solve_draws
from influence.analysis.uncertainty.strategy_values import evaluate_strategies
from influence.engine import Problem
from influence.model.budget.limits import MAX_UTILITY
from influence.model.strategy import Strategy
from influence.model.tolerance import without_rounding
from influence.results.solution import Solution

MOST_CANDIDATES = 32
MOST_DRAWS = 1365  # from which beliefs are made
DRAWS_PER_SOLVE = 16  # where each belief is solved alone
SHRINKAGES = (1, 0.6, 0.3)  # a study moves beliefs only a part of the way to the truth


def find_rivals(runner: Runner, problem: Problem, samples: Values, learnt: Collection[str]) -> list[Strategy]:
    """Return the optima at the stated values, at the means, and at some beliefs that learning might lead to.

    Where many beliefs can be solved at once, each further strategy is found at one where those so far fall short.
    Otherwise the beliefs that are solved lie far apart, so that a strategy which is best only in a tail is found.
    """
    beliefs = _beliefs(samples, learnt)
    paced = with_time_capped(problem, 2 * MOST_CANDIDATES).quiet().roughly()

    def optimum_at(belief: int) -> Strategy:
        runner.require_time("finding candidate strategies")
        return Solution.of(paced.at(point_at(beliefs, belief))).strategy

    def best_of(some: Sequence[Strategy]) -> np.ndarray:
        return evaluate_strategies(runner, "the candidates", problem, beliefs, some)[0].max(0)

    strategies = distinct([Solution.of(paced).strategy, optimum_at(0)])
    if not in_batches(problem, samples):
        count = min(point_count(samples) // DRAWS_PER_SOLVE, MOST_CANDIDATES - 2)
        return distinct([*strategies, *map(optimum_at, _far_apart([beliefs[name] for name in learnt], count))])
    optima = solve_draws(runner, problem, beliefs).values
    reached = best_of(strategies)
    for _ in range(MOST_CANDIDATES - len(strategies)):
        regrets = without_rounding(np.nan_to_num(optima - reached, posinf=MAX_UTILITY), optima).clip(0)
        if not regrets.any():
            break
        strategies.append(optimum_at(int(np.searchsorted(regrets.cumsum(), regrets.sum() / 2))))
        reached = np.maximum(reached, best_of(strategies[-1:]))
    return distinct(strategies)


def _beliefs(samples: Values, learnt: Collection[str]) -> Values:
    """Return the parameters' means, and then points that lie all or a part of the way from there to a draw."""
    beliefs = {}
    for name, draws in samples.items():
        shifts = np.outer(draws[:MOST_DRAWS] - draws.mean(), SHRINKAGES) * (name in learnt)
        beliefs[name] = draws.mean() + np.append(0, shifts)
    return beliefs


def _far_apart(coordinates: Sequence[np.ndarray], count: int) -> list[int]:
    """Return `count` points, each the furthest in rank from point 0 and from those before it."""
    ranks = np.argsort(np.argsort(coordinates))
    distances = np.full(ranks.shape[1], np.inf)
    chosen = [0]
    for _ in range(count):
        distances = np.minimum(distances, np.square(ranks - ranks[:, [chosen[-1]]]).sum(0))
        chosen.append(int(distances.argmax()))
    return chosen[1:]
