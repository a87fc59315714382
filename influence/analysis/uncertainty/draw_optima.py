"""Solving the problem in each draw of the parameters, as if the draw were known before any decision."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from influence.analysis.batch.answers import distinct_choices, object_array
from influence.analysis.batch.memory import Values, some_points
from influence.analysis.batch.points import by_linearity, solve_at_points
from influence.analysis.batch.runner import Runner
from influence.analysis.sensitivity.axes import Axis
from influence.analysis.sensitivity.line import Line
from influence.analysis.strategies.advice import NO_CHOICE, best_choices, first_decision
from influence.analysis.strategies.choices import Choice
from influence.analysis.uncertainty.monte_carlo import log_likelihoods
from influence.engine import Problem, first_best, term_sizes, unused_tables
from influence.model.network import BATCH_NAME, Variable
from influence.model.strategy import Strategy


class DrawCounts(NamedTuple):
    """A number of draws for each of the two ways in which they may have to be solved."""

    in_batches: int
    one_by_one: int

    def chosen(self, is_batched: bool) -> int:
        """Return the number that applies."""
        return self.in_batches if is_batched else self.one_by_one


class DrawOptima(NamedTuple):
    """For each draw: the optimum, its upper bound, the logarithm of its weight, and its position in `first_choices`."""

    values: np.ndarray
    upper_bounds: np.ndarray
    log_weights: np.ndarray
    choice_codes: np.ndarray
    first_choices: list[Choice]


def solve_draws(runner: Runner, problem: Problem, samples: Values) -> DrawOptima:
    """Return the optimum in each draw of `samples`."""
    if lie_on_a_line(problem, samples):
        return _along_a_line(runner, problem, *next(iter(samples.items())))
    values, upper_bounds, choices, log_weights = solve_at_points(runner, "the draws", problem, samples, _solve_batch)
    distinct, codes = distinct_choices(choices)
    return DrawOptima(values, upper_bounds, log_weights, codes, distinct)


def lie_on_a_line(problem: Problem, names: Collection[str]) -> bool:
    """Return whether the draws of these parameters need solving only near a change of strategy."""
    return len(names) == 1 and by_linearity(problem, names)


def _along_a_line(runner: Runner, problem: Problem, name: str, draws: np.ndarray) -> DrawOptima:
    """Return the optima of the draws of a lone parameter that bears linearly on the utilities, and so on no weight."""
    places, which = np.unique(draws, return_inverse=True)
    axis = Axis(name, name, float(places[0]), float(places[-1]), float(problem.diagram.values[name]))
    in_order = Line(problem, axis, runner).probes(places)
    probes = [in_order[position] for position in which]
    distinct, codes = distinct_choices(object_array([probe.first_choice for probe in probes]))
    values, upper_bounds = np.array([(probe.value, probe.upper_bound) for probe in probes]).T
    return DrawOptima(values, upper_bounds, np.zeros(len(draws)), codes, distinct)


def best_of_listed(
    problem: Problem, listed: Sequence[Strategy], values: np.ndarray, log_weights: np.ndarray
) -> DrawOptima:
    """Return the optimum in each draw, from the `values` of every strategy that there is."""
    best = first_best(values, term_sizes(values), axis=0)
    distinct, codes = distinct_choices(first_options(problem, listed)[best])
    optima = values.max(axis=0)
    return DrawOptima(optima, optima, log_weights, codes, distinct)


def first_options(problem: Problem, listed: Sequence[Strategy]) -> np.ndarray:
    """Return the first `Choice` of each of some strategies that look at nothing."""
    decision = first_decision(problem)
    if decision is None:
        return object_array([NO_CHOICE] * len(listed))
    return object_array([Choice(decision.states[each.policies[decision.name].choices]) for each in listed])


def require_valid_draws(runner: Runner, problem: Problem, samples: Values) -> None:
    """Refuse a draw that spoils a table which bears on nothing, and so is never built in valuing a strategy."""
    batch = problem.at(some_points(samples, slice(2)))
    if _unused_drawn_tables(batch):
        solve_draws(runner, problem, samples)


def _solve_batch(problem: Problem) -> tuple[np.ndarray, ...]:
    """Return at each point the optimum, its upper bound, the first choice and the logarithm of the weight."""
    if problem.diagram.batch_size:
        _check_unused_tables(problem)
    return *best_choices(problem), log_likelihoods(problem)


def _check_unused_tables(problem: Problem) -> None:
    """Build the drawn tables that bear on nothing. The solver skips them, but a draw that spoils one is a fault."""
    for variable in _unused_drawn_tables(problem):
        variable.built()


def _unused_drawn_tables(batch: Problem) -> list[Variable]:
    network = batch.network()
    drawn_tables = set(network.children[network.index[BATCH_NAME]])
    return [network.variables[position] for position in sorted(drawn_tables.intersection(unused_tables(network)))]
