"""The expected value of partial perfect information (EVPPI): learning one parameter while the others stay uncertain.

It is a nested Monte Carlo estimate on a square grid. Each stratified value of the parameter meets the same stratified
draws of the others, which stay hidden. Independent repeats of the grid give the standard error.

A strategy chosen on one repeat also profits from the luck of that repeat's few draws. So the gain over the strategy
that is best on average comes out too high, and the gain over the repeat's own best strategy too low. The estimate lies
halfway, and its error spans both. A parameter that never changes the best strategy gains exactly 0, not noise.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from influence.analysis.batch.memory import Values, some_points
from influence.analysis.batch.points import ask
from influence.analysis.batch.runner import Runner
from influence.analysis.uncertainty.best_on_average import FindCandidates
from influence.analysis.uncertainty.hidden_runs import run_memory_measure, run_optima
from influence.analysis.uncertainty.monte_carlo import MonteCarloEstimate, normalised_weights
from influence.analysis.uncertainty.parameter_draws import Sampler, stream
from influence.analysis.uncertainty.strategy_values import evaluate_strategies, evaluates_in_batches, every_strategy
from influence.engine import Problem
from influence.model.budget.limits import unless_refused
from influence.model.errors import InfluenceError
from influence.model.strategy import Strategy
from influence.model.tolerance import without_rounding

REPEATS = 10
# The grids have as many points in all as there are draws, within these bounds. Strata make fewer go further, so past
# the usual number one point for every tenth draw is as precise as the EVPI itself.
FEWEST_POINTS = 4000
FEWEST_POINTS_ONE_BY_ONE = 160
USUAL_POINTS = 10_000
DRAWS_PER_FURTHER_POINT = 10


class Evppi(NamedTuple):
    """A parameter's EVPPI. Unless it is `exact`, only candidate strategies were tried, which tends to understate it."""

    estimate: MonteCarloEstimate
    exact: bool


def estimate_evppi(
    runner: Runner,
    sampler: Sampler,
    name: str,
    draws: int,
    seed: int,
    best_on_average: Strategy,
    find_candidates: FindCandidates,
) -> Evppi:
    """Return the value of learning the parameter `name`, along with any that its distribution uses."""
    problem, what = sampler.problem, f"the partial EVPI of {name}"
    side = _grid_side(sampler, draws)
    shape = REPEATS, side, side  # the axes: repeat, value of the learnt parameter, draw of the others
    samples = _grid_samples(sampler, name, seed, side)
    listed = every_strategy(problem, list(samples))
    run_memory = None if listed else run_memory_measure(problem, samples, side, runner)

    strategies = [best_on_average]
    if run_memory is None:
        strategies += [each for each in listed or find_candidates() if not each.is_identical_to(best_on_average)]
    evaluate = partial(evaluate_strategies, runner, what, problem, strategies=strategies)
    stands_alone = not any(name in sampler.group(other) for other in samples if other != name)
    if stands_alone and sampler.group(name) == [name] and problem.is_linear_in([name]):
        values, log_weights = _by_interpolation(evaluate, samples, name, side)
    else:
        values, log_weights = evaluate(samples)
    if values[0].min() == -np.inf:
        raise InfluenceError(
            "at some values the strategy that is best on the draws reaches a forbidden cell; draw more"
        )
    weights = normalised_weights(log_weights).reshape(shape)
    repeat_weights = weights.sum(axis=(1, 2))
    # From here on, values are weighted sums and not yet means. The axes: strategy, repeat, value of the parameter.
    sums = _weighted_sums(values.reshape(-1, *shape), weights)

    if run_memory:
        (optima,) = ask(runner, what, problem, samples, partial(run_optima, side), run_memory, side)
        informed = optima.reshape(shape)[:, :, 0] * weights.sum(axis=-1)
    else:
        informed = sums.max(axis=0)
    gain_over = partial(_mean_gain, informed.sum(axis=1), repeat_weights, np.abs(values[0]).max())

    too_high = gain_over(sums[0].sum(axis=1))
    best_in_repeat = sums.sum(axis=-1).max(axis=0)
    if run_memory and too_high.value:
        # A whole repeat is `side` times as large as a run, so it may be refused where the runs were not.
        repeat_optima = unless_refused(_repeat_optima, problem, samples, side**2)
        if repeat_optima is not None:
            best_in_repeat = repeat_weights * repeat_optima
    too_low = gain_over(best_in_repeat)
    return Evppi(_halfway(too_low, too_high), exact=bool(listed or run_memory))


def _by_interpolation(
    evaluate: Callable[[Values], tuple[np.ndarray, np.ndarray]], samples: Values, name: str, side: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the values and log weights on the grids from their two ends, if the values are linear in `name`."""
    learnt = samples[name].reshape(REPEATS, side, side)
    low, high = learnt.min(), learnt.max()
    ends = {each: draws.reshape(learnt.shape)[:, :2].ravel() for each, draws in samples.items()}
    ends[name] = np.broadcast_to([[low], [high]], (REPEATS, 2, side)).ravel()
    values, log_weights = evaluate(ends)
    at_low, at_high = np.split(values.reshape(-1, REPEATS, 2, side), 2, axis=2)
    rises = np.subtract(at_high, at_low, out=np.zeros(at_low.shape), where=at_low > -np.inf)
    on_grid = at_low + rises * (learnt - low) / (high - low or 1)
    return on_grid.reshape(len(values), -1), np.repeat(log_weights.reshape(REPEATS, 2, side)[:, :1], side, 1).ravel()


def _grid_side(sampler: Sampler, draws: int) -> int:
    """Return the number of values along each side of a repeat's grid."""
    fewest = FEWEST_POINTS if evaluates_in_batches(sampler.problem, sampler.names) else FEWEST_POINTS_ONE_BY_ONE
    points = max(min(draws, USUAL_POINTS), draws / DRAWS_PER_FURTHER_POINT, fewest)
    return round(math.sqrt(points / REPEATS))


def _grid_samples(sampler: Sampler, name: str, seed: int, side: int) -> Values:
    """Return every parameter at every point of the grids, flattened so that `side` points in a row share `name`."""
    learnt = sampler.group(name)
    uniforms = {}
    for parameter in sampler.names:
        stratified = _stratified_uniforms(stream(seed, parameter, name), side)
        uniforms[parameter] = stratified[:, :, None] if parameter in learnt else stratified[:, None, :]
    # Quantiles are slow, so each is found once and only then spread over the grid.
    drawn = sampler.values(uniforms)
    return {parameter: np.broadcast_to(each, (REPEATS, side, side)).ravel() for parameter, each in drawn.items()}


def _stratified_uniforms(random: np.random.Generator, count: int) -> np.ndarray:
    """Return, for each repeat, one uniform number from each of `count` equal strata, in random order."""
    strata = random.permuted(np.tile(np.arange(count), (REPEATS, 1)), axis=1)
    return (strata + random.random(strata.shape)) / count


def _weighted_sums(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the weighted sums over the last axis, or minus infinity where any of the values is forbidden."""
    is_forbidden = values == -np.inf
    sums = (np.where(is_forbidden, 0, values) * weights).sum(axis=-1)
    return np.where(is_forbidden.any(axis=-1), -np.inf, sums)


def _mean_gain(informed: np.ndarray, weights: np.ndarray, size: float, uninformed: np.ndarray) -> MonteCarloEstimate:
    """Return the mean gain, from each repeat's weight and its weighted sums of values of about this `size`."""
    gains = np.divide(informed - uninformed, weights, out=np.zeros(REPEATS), where=weights > 0)
    return MonteCarloEstimate.of(without_rounding(gains, size).clip(min=0), weights)


def _repeat_optima(problem: Problem, samples: Values, points_per_repeat: int) -> np.ndarray:
    """Return each repeat's optimum when all of its points are hidden."""
    optima = np.empty(REPEATS)
    for repeat in range(REPEATS):
        points = slice(repeat * points_per_repeat, (repeat + 1) * points_per_repeat)
        batch = problem.quiet().at(some_points(samples, points))
        optima[repeat] = batch.with_hidden_draws(points_per_repeat).batch_optimum().values.item()
    return optima


def _halfway(too_low: MonteCarloEstimate, too_high: MonteCarloEstimate) -> MonteCarloEstimate:
    """Return the midpoint of two biased estimates, with an error that spans both; but 0 if the lower is 0."""
    if not too_low.value:
        return too_low
    half_distance = (too_high.value - too_low.value) / 2
    return MonteCarloEstimate((too_high.value + too_low.value) / 2, math.hypot(too_high.error, half_distance))
