"""The best strategy that qualifies, kept in each draw of the parameters: how sure it is to meet the requirements."""

from functools import partial

import numpy as np
from attrs import frozen

from influence.analysis.batch.points import require_same_shape
from influence.analysis.batch.runner import Runner
from influence.analysis.requirements.kept import KeptStrategy, mean_gain
from influence.analysis.strategies.advice import guarantee
from influence.analysis.subject.spread import measured
from influence.analysis.uncertainty.analysis import DRAWS
from influence.analysis.uncertainty.drawn_result import DrawnResult, error_over_draws
from influence.analysis.uncertainty.monte_carlo import (
    MonteCarloEstimate,
    log_likelihoods,
    normalised_weights,
)
from influence.analysis.uncertainty.parameter_draws import Sampler
from influence.analysis.uncertainty.random_draws import explaining_draws, random_draws
from influence.engine import Problem
from influence.model.errors import InfluenceError
from influence.model.json_types import JsonObject, quantiles_json
from influence.model.specification.requirements import NO_GOAL
from influence.results.solution import Solution

DRAWS_PER_SEARCH = 5  # since a search for a better strategy takes far longer than following one


@frozen(eq=False, repr=False)
class RequirementUncertainty(DrawnResult):
    """What `influence.uncertainty` returns under requirements.

    Attributes:
        solution: The best strategy that qualifies at the stated values, which is kept.
        samples: Each drawn parameter's value in each draw.
        values: The strategy's value in each draw.
        attained: Each requirement's figure in each draw, with a row for each. It is NaN where there is none.
        met: In the same layout, whether the requirement is met.
        weights: The weight of each draw. They are equal unless there is evidence.
        gains: In each of the first draws, what the best strategy for it gains, if it keeps the requirements as well.
    """

    solution: Solution
    seed: int
    values: np.ndarray
    attained: np.ndarray
    met: np.ndarray
    gains: np.ndarray
    range_error: float  # the largest that continuous nodes cause in a draw

    @classmethod
    def of(
        cls, solution: Solution, draws: int | None = None, seed: int = 0, runner: Runner | None = None
    ) -> "RequirementUncertainty":
        """Draw every parameter that has a distribution and is not set."""
        kept, sampler = KeptStrategy.of(solution), Sampler(solution.problem)
        problem, runner = sampler.problem.roughly(), runner or Runner(solution.problem.limits)
        draws = DRAWS.one_by_one if draws is None else draws
        samples = random_draws(runner, sampler, draws, seed)
        require_same_shape(problem, sampler.names)
        with explaining_draws(seed):
            log_weights, values, *rows = measured(runner, problem, samples, partial(_figures, kept))
            if values.min() == -np.inf:
                raise InfluenceError("the strategy can reach a forbidden payoff in some draws, so it has no average")
            searched = {name: each[: max(draws // DRAWS_PER_SEARCH, 2)] for name, each in samples.items()}
            weights = normalised_weights(log_weights)
            means = {name: float(weights @ each) for name, each in samples.items()}
            gains = kept.gains(runner, problem, searched, means)
            error = error_over_draws(runner, problem, samples, values)
        attained, met = np.split(np.array(rows), 2)
        return cls(solution.problem, samples, weights, solution, seed, values, attained, met > 0, gains, error)

    @property
    def evpi_estimate(self) -> MonteCarloEstimate:
        """The mean of the `gains`, with its standard error."""
        return mean_gain(self.gains, self.weights[: len(self.gains)])

    @property
    def evpi(self) -> float:
        """What it is worth to know every parameter, for choosing a strategy that keeps the requirements as well."""
        return self.evpi_estimate.value

    @property
    def mean(self) -> MonteCarloEstimate:
        """The mean of `values`."""
        return self.mean_of(self.values)

    @property
    def chance_of_qualifying(self) -> float:
        """The share of the draws in which the strategy meets every requirement."""
        return self.share(np.asarray(self.met.all(0)))

    def _outcome_columns(self) -> dict[str, np.ndarray]:
        attained = {each.text: row for each, row in zip(self.problem.goal.requirements, self.attained)}
        return {"total: recommended": self.values, **attained}

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence uncertainty` under requirements."""
        return {
            "draws": len(self.values),
            "seed": self.seed,
            **guarantee(self.problem, self.solution.gap, self.range_error),
            "evpi": self.evpi,
            "evpi_error": self.evpi_estimate.error,
            "value": {"at_model_values": self.solution.value, **self._spread_json(self.values)},
            "chance_of_qualifying": self.chance_of_qualifying,
            "requirements": [
                {
                    "requirement": each.text,
                    "chance_met": self.share(met),
                    "quantiles": quantiles_json(self.quantiles_of(row)),
                }
                for each, row, met in zip(self.problem.goal.requirements, self.attained, self.met)
            ],
        }

    def __repr__(self) -> str:
        return f"RequirementUncertainty(draws={len(self.values)}, chance_of_qualifying={self.chance_of_qualifying!r})"


def _figures(kept: KeptStrategy, problem: Problem) -> list[float]:
    """Return the draw's log weight and the strategy's value, then what it attains, and then whether that is enough."""
    value, attainments = kept.figures(problem)
    attained = [np.nan if each.value is None else each.value for each in attainments]
    log_weight = float(log_likelihoods(problem.with_goal(NO_GOAL))[0])
    return [log_weight, value, *attained, *(each.is_met for each in attainments)]
