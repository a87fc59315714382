"""The best strategy that qualifies at the stated values, kept while the parameters move."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from influence.analysis.batch.memory import Values
from influence.analysis.batch.points import Answer, ask, require_same_shape
from influence.analysis.batch.runner import Runner
from influence.analysis.uncertainty.monte_carlo import MonteCarloEstimate
from influence.engine import Attainment, Problem
from influence.model.specification.requirements import NO_GOAL, Requirement
from influence.model.strategy import Strategy
from influence.model.tolerance import LONG_SUM_ROUNDING, exceeds
from influence.results.solution import Solution


class KeptFigures(NamedTuple):
    """What a strategy is worth, and how it meets each requirement."""

    value: float
    attainments: list[Attainment]

    @property
    def qualifies(self) -> bool:
        return self.value > -math.inf and all(each.is_met for each in self.attainments)

    @property
    def qualifies_outright(self) -> bool:
        """Whether it qualifies with no allowance for the error of its figures."""
        return self.qualifies and all(each.is_met_outright for each in self.attainments)


@frozen(eq=False)
class KeptStrategy:
    """A whole `strategy`, and how it stands at the `stated` values."""

    strategy: Strategy
    stated: KeptFigures

    @classmethod
    def of(cls, solution: Solution) -> "KeptStrategy":
        solution.problem.require_all_cases()
        return cls(solution.strategy, KeptFigures(solution.value, solution.requirements))

    def figures(self, problem: Problem) -> KeptFigures:
        """Return how it stands in the problem at other values."""
        return KeptFigures(problem.value_of(self.strategy), problem.attainments(self.strategy))

    def gains(self, runner: Runner, problem: Problem, beliefs: Values, today: Mapping[str, float]) -> np.ndarray:
        """Return what the best rival gains over it at each of some beliefs, beyond what one does at those of `today`.

        Each limit moves by as much as this strategy's own figure does. So it stays a choice, no rival gains by merely
        doing less for a requirement, and on average over what may come to be believed the limits are still kept.
        """
        require_same_shape(problem, list(beliefs))
        points = {name: np.append(today[name], values) for name, values in beliefs.items()}
        (gains,) = ask(runner, "the rival strategies", problem.roughly(), points, self._gain, None)
        return gains[1:] - gains[0]

    def _gain(self, problem: Problem) -> Answer:
        here = self.figures(problem)
        moved = tuple(map(_moved_limit, self.stated.attainments, here.attainments))
        best = best_qualifying(problem.with_goal(evolve(problem.goal, requirements=moved)))
        is_better = here.value > -math.inf and exceeds(best, here.value, LONG_SUM_ROUNDING)
        return (np.array([best - here.value if is_better else 0.0]),)


def best_qualifying(problem: Problem) -> float:
    """Return the value of the best strategy that qualifies, or minus infinity. It is found as a sweep would."""
    outcome = problem.batch_optimum()
    if outcome.values[0] == -math.inf or not problem.is_approximated:
        return float(outcome.values[0])
    return problem.with_goal(NO_GOAL).value_of(outcome.find_strategy())  # on the same grid as its rival


def _moved_limit(stated: Attainment, here: Attainment) -> Requirement:
    """Return the requirement with a limit that leaves a strategy as much to spare `here` as at the stated values."""
    if stated.value is None or here.value is None:
        return here.requirement
    slack = stated.value - stated.limit if stated.is_met_outright else 0.0
    limit = here.value - slack
    if here.requirement.statistic.is_chance:
        limit = min(max(limit, 0.0), 1.0)
    return evolve(here.requirement, limit=limit)


def mean_gain(gains: np.ndarray, weights: np.ndarray) -> MonteCarloEstimate:
    """Return the mean of some `KeptStrategy.gains`. It is never negative, as information can be ignored."""
    value, error = MonteCarloEstimate.of(gains, weights / weights.sum())
    return MonteCarloEstimate(max(value, 0.0), error)
