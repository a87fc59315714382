"""What a report recommends where parameters have distributions: the course that is best on average.

If the stated values give one that does as well, that one stays, and with it its exact figures.
"""

from itertools import islice

import numpy as np
from attrs import evolve

from influence.analysis.batch.runner import Runner
from influence.analysis.report.left_out import ANALYSIS_SHARE, leave_out_if_slow
from influence.analysis.report.time_estimates import AnalysisTimes
from influence.analysis.subject.spread import Average, ParameterSpread, error_of, is_real_gain, mean_of
from influence.analysis.uncertainty.best_on_average import proven_best
from influence.analysis.uncertainty.monte_carlo import normalised_weights
from influence.analysis.uncertainty.strategy_values import evaluate_strategies
from influence.engine import Outcome
from influence.model.budget.limits import unless_refused
from influence.model.errors import InfluenceError
from influence.model.strategy import Strategy
from influence.results.solution import Solution

CANDIDATE_DRAWS = 4


def strategy_on_average(stated: Solution, spread: ParameterSpread) -> tuple[Solution, Average]:
    """Return the solution to recommend, and how it fares on average. `stated` is the optimum at the stated values."""
    problem = stated.problem
    leave_out_if_slow(AnalysisTimes.of(stated).best_on_average(CANDIDATE_DRAWS + 1), problem.limits)
    proven = None if _needs_search(spread) else unless_refused(proven_best, problem, spread.draws, ANALYSIS_SHARE)
    strategies = [stated.strategy, *([proven] if proven else _candidates(spread))]
    means, values, weights = _over_draws(spread, strategies)
    best = int(np.argmax(means))
    if means[best] == -np.inf:
        raise InfluenceError("every strategy tried reaches a forbidden cell in some draw; narrow the distributions")
    if not is_real_gain(means[best] - means[0], values[best], values[0], weights):
        return stated, Average(spread, means[0], error_of(values[0], weights), is_proven=bool(proven))
    solution = Solution(spread.averaged or problem, Outcome(means[best], means[best], strategies[best]))
    error = error_of(values[best], weights)
    return solution, Average(spread, means[best], error, overruled_mean=means[0], is_proven=bool(proven))


def on_average(given: Solution, spread: ParameterSpread) -> Solution:
    """Return a given policy with its value on average, in place of that at the stated values."""
    if spread.averaged:
        return Solution.of(spread.averaged, given.partial)
    (mean,), _, _ = _over_draws(spread, [given.strategy])
    return evolve(given, outcome=Outcome(mean, mean, given.outcome.strategy))


def _needs_search(spread: ParameterSpread) -> bool:
    """Return whether the best of all strategies on average would take a search, for which a report has no time."""
    problem = spread.problem
    if problem.takes_batches and not problem.solves_batches:
        return True
    limits = problem.limits.for_part(ANALYSIS_SHARE)
    return spread.averaged is not None and spread.averaged.within(limits).method().is_anytime


def _candidates(spread: ParameterSpread) -> list[Strategy]:
    """Return the optima at the parameters' means, and in a few of the draws."""
    at_means = spread.at_means().quiet()
    return [Solution.of(each.roughly()).strategy for each in (at_means, *islice(spread.problems(), CANDIDATE_DRAWS))]


def _over_draws(spread: ParameterSpread, strategies: list[Strategy]) -> tuple[list[float], np.ndarray, np.ndarray]:
    """Return each strategy's value on average, its value in each draw, and the weights of the draws."""
    problem = spread.problem
    values, log_weights = evaluate_strategies(Runner(problem.limits), "the average", problem, spread.draws, strategies)
    weights = normalised_weights(log_weights)
    return [mean_of(row, weights, problem.objective) for row in values], values, weights
