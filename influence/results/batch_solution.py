"""The answers to one decision problem at many values of its parameters."""

import math
from functools import cached_property

import numpy as np
from attrs import frozen

from influence.engine import BatchOutcome, Problem, member_strategy
from influence.model.strategy import NO_STRATEGY, Strategy
from influence.results.solution import who_is_forbidden, whole_strategy


@frozen(eq=False)
class BatchSolution:
    """The best strategy at each point of a batch of parameter values. A single problem counts as a batch of one."""

    problem: Problem
    outcome: BatchOutcome

    @classmethod
    def of(cls, problem: Problem) -> "BatchSolution":
        """Optimise every decision that is not fixed, at each point."""
        solution = cls(problem, problem.batch_optimum())
        if solution.values.min() == -math.inf:
            raise problem.forbidden_error(solution.strategy, who_is_forbidden(problem, NO_STRATEGY))
        return solution

    @property
    def values(self) -> np.ndarray:
        return self.outcome.values

    @property
    def upper_bounds(self) -> np.ndarray:
        return self.outcome.upper_bounds

    @cached_property
    def strategy(self) -> Strategy:
        """The strategies of all points in one: a policy that differs among them has the batch as an input."""
        return whole_strategy(self.problem, self.outcome.find_strategy())

    def strategy_at(self, point: int) -> Strategy:
        return member_strategy(self.strategy, point)
