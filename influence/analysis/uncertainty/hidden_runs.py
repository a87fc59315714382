"""Optimising over runs of consecutive draws: the decisions know which run they are in, but not which of its draws."""

from functools import partial

import numpy as np

from influence.analysis.batch.memory import Measure, Values, point_count, some_points
from influence.analysis.batch.runner import Runner
from influence.analysis.uncertainty.strategy_values import evaluates_in_batches
from influence.engine import Problem
from influence.model.budget import costs
from influence.model.budget.limits import unless_refused

TIME_SHARE = 0.2  # of the time limit, for solving with the draw hidden
TRIAL_RUNS = 2  # the fewest that make a batch


def run_optima(run_length: int, problem: Problem) -> tuple[np.ndarray, ...]:
    """Return, at each point of a batch, the optimum over the run that the point is in."""
    optima = problem.with_hidden_draws(run_length).batch_optimum().values
    return (np.repeat(optima, run_length),)


def run_memory_measure(problem: Problem, samples: Values, run_length: int, runner: Runner) -> Measure | None:
    """Return what measures the memory of `run_optima`, or None if the runs cannot be solved exactly in good time."""
    if not evaluates_in_batches(problem, list(samples)):
        return None
    run_count = point_count(samples) // run_length
    trial_samples = some_points(samples, slice(TRIAL_RUNS * run_length))
    trial = problem.at(trial_samples).with_hidden_draws(run_length)
    # Each parameter has runs of its own to solve, and they all share the time.
    seconds = runner.limits.seconds * TIME_SHARE * TRIAL_RUNS / run_count / len(samples)
    seconds += costs.SECONDS_PER_TRIAL_VARIABLE * len(trial.network().variables)
    method = trial.within(runner.limits.with_seconds(seconds)).method()
    if method.is_anytime or unless_refused(method.estimate) is None:
        return None
    return partial(_memory, run_length)


def _memory(run_length: int, problem: Problem) -> float:
    return problem.with_hidden_draws(run_length).estimate().memory
