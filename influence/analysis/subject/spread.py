"""The spread of the uncertain parameters, as a few evenly placed draws, and what is best on average over it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from attrs import frozen

from influence.analysis.batch.memory import Values, point_count
from influence.analysis.batch.points import ask, keeps_shape
from influence.analysis.batch.runner import Runner
from influence.analysis.risk.mixtures import mixed
from influence.analysis.risk.total_utility import UtilityDistribution
from influence.analysis.subject.courses import Course
from influence.analysis.uncertainty.monte_carlo import MonteCarloEstimate, log_likelihoods, normalised_weights
from influence.analysis.uncertainty.parameter_draws import Sampler, drawn_parameters, stream
from influence.analysis.uncertainty.strategy_values import evaluates_in_batches
from influence.engine import EXPECTED_UTILITY, AveragedProblem, Objective, Problem

FEW_DRAWS = 24  # where each has to be solved alone
MANY_DRAWS = 2000
ORDERS_TRIED = 50
MOST_DRAWN_CELLS = 2e6
RISK_MEMORY = 2.0**27  # more would only make the bins of a risk profile finer than the draws are
# Evenly placed draws err far less than random ones, so a gain of this many of the latter's standard errors is real.
REAL_GAIN = 0.5


@frozen(eq=False)
class ParameterSpread:
    """A Latin hypercube: each parameter takes the middle of each of its equally likely slices once."""

    problem: Problem
    draws: Values

    @classmethod
    def of(cls, problem: Problem, most: int = MANY_DRAWS) -> "ParameterSpread | None":
        """Draw the parameters that have a distribution and are not set. Return None if there are none."""
        names = drawn_parameters(problem)
        if not names:
            return None
        count = FEW_DRAWS
        if evaluates_in_batches(problem, names):
            affordable = MOST_DRAWN_CELLS / problem.estimate().largest_cells
            count = int(np.clip(affordable, FEW_DRAWS, most))
        return cls(problem, Sampler(problem).values(_latin_hypercube(names, count)))

    @property
    def count(self) -> int:
        return point_count(self.draws)

    @property
    def keeps_shape(self) -> bool:
        """Whether the diagram has the same nodes and states in every draw."""
        return keeps_shape(self.problem, self.draws)

    @cached_property
    def averaged(self) -> Problem | None:
        """The problem with the draw unknown, if it can be put as one network."""
        if not evaluates_in_batches(self.problem, list(self.draws)):
            return None
        return AveragedProblem.of(self.problem, self.draws)

    @cached_property
    def weights(self) -> np.ndarray:
        """The weight of each draw, where they are taken one by one. They are equal unless there is evidence."""
        if not self.problem.conditions.evidence:
            return np.full(self.count, 1 / self.count)
        return normalised_weights(np.concatenate([log_likelihoods(problem) for problem in self.problems()]))

    def at_means(self) -> Problem:
        """Return the problem with each drawn parameter at the mean of its draws."""
        return self.problem.at({name: float(draws.mean()) for name, draws in self.draws.items()})

    def problems(self) -> Iterator[Problem]:
        """Yield the problem at each draw."""
        for row in zip(*self.draws.values()):
            yield self.problem.quiet().at(dict(zip(self.draws, map(float, row))))

    def values(self, measure: Callable[[Problem], Sequence[float]]) -> np.ndarray:
        """Return the figures that `measure` gives, with a row for each figure and a column for each draw."""
        return measured(Runner(self.problem.limits), self.problem, self.draws, measure)

    def outcomes(self, courses: Sequence[Course]) -> list[UtilityDistribution]:
        """Return the distribution of each course's total utility, the parameters' spread included."""
        if self.averaged:
            limits = self.problem.limits
            problem = self.averaged.within(limits._replace(memory=min(limits.memory, RISK_MEMORY)))
            return [course.outcomes(problem) for course in courses]
        by_draw = [[course.outcomes(problem) for course in courses] for problem in self.problems()]
        return [mixed(zip(self.weights.tolist(), distributions)) for distributions in zip(*by_draw)]


def _latin_hypercube(names: Sequence[str], count: int) -> dict[str, np.ndarray]:
    """Return uniform numbers for each name, in the order, of those tried, that is least correlated with the others."""
    middles = (np.arange(count) + 0.5) / count
    columns: dict[str, np.ndarray] = {}
    for name in names:
        orders = stream(0, name).permuted(np.tile(middles, (ORDERS_TRIED, 1)), axis=1)
        covariances = (orders - 0.5) @ (np.array([*columns.values()]).reshape(-1, count) - 0.5).T
        columns[name] = orders[np.argmin((covariances**2).sum(1))]
    return columns


def measured(
    runner: Runner, problem: Problem, points: Values, measure: Callable[[Problem], Sequence[float]]
) -> np.ndarray:
    """Return the figures that `measure` gives at each point, one by one, with a row for each figure."""
    (figures,) = ask(runner, "the points", problem, points, partial(_as_answer, measure), None)
    return figures.T


def _as_answer(measure: Callable[[Problem], Sequence[float]], problem: Problem) -> tuple[np.ndarray, ...]:
    return (np.array([measure(problem)]),)


class Average(NamedTuple):
    """How the recommended course fares over the spread of the parameters.

    Attributes:
        mean: Its value on average.
        error: How far that may be off, as the draws are few.
        overruled_mean: If it is not the course that is best at the stated values, that one's value on average.
        is_proven: Whether it was compared with every course, and not only with a few candidates.
    """

    spread: ParameterSpread
    mean: float
    error: float
    overruled_mean: float | None = None
    is_proven: bool = True

    @property
    def overrules(self) -> bool:
        """Whether the recommendation is not what the stated values alone would give."""
        return self.overruled_mean is not None


def mean_of(values: np.ndarray, weights: np.ndarray, objective: Objective = EXPECTED_UTILITY) -> float:
    """Return the objective's value over the draws, or minus infinity if any draw is forbidden."""
    if values.min() == -np.inf:
        return -np.inf
    return objective.mean(weights, values).item()


def error_of(values: np.ndarray, weights: np.ndarray) -> float:
    """Return how far the mean of a value in each draw may be off."""
    return REAL_GAIN * MonteCarloEstimate.of(values, weights).error


def is_real_gain(gain: float, values: np.ndarray, rival: np.ndarray, weights: np.ndarray) -> bool:
    """Return whether a course's `gain` over a rival is more than the draws' noise, given both's values in each."""
    if min(values.min(), rival.min()) == -np.inf:
        return bool(values.min() > -np.inf)
    difference = MonteCarloEstimate.of_difference(values, rival, weights)
    return any(difference) and gain > REAL_GAIN * difference.error
