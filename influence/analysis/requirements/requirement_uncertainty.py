"""The best strategy that qualifies, kept in each draw of the parameters: how sure it is to meet the requirements."""

from functools import partial

import numpy as np
from attrs import frozen

from influence.analysis.batch.memory import Values
from influence.analysis.batch.points import require_same_shape
from influence.analysis.batch.runner import Runner
from influence.analysis.requirements.kept import KeptStrategy, mean_gain
from influence.analysis.strategies.advice import guarantee
from influence.analysis.subject.spread import measured
from influence.analysis.uncertainty.analysis import DRAWS
from influence.analysis.uncertainty.monte_carlo import (
    MonteCarloEstimate,
    log_likelihoods,
    normalised_weights,
    weighted_quantiles,
)
from influence.analysis.uncertainty.parameter_draws import Sampler
from influence.analysis.uncertainty.random_draws import explaining_draws, random_draws, weight_column
from influence.engine import Problem
from influence.model.display import Displayed
from influence.model.errors import InfluenceError
from influence.model.json_types import JsonObject, quantiles_json
from influence.model.specification.requirements import NO_GOAL
from influence.results.solution import Solution

DRAWS_PER_SEARCH = 5  # since a search for a better strategy takes far longer than following one


@frozen(eq=False, repr=False)
class RequirementUncertainty(Displayed):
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
    samples: Values
    values: np.ndarray
    attained: np.ndarray
    met: np.ndarray
    weights: np.ndarray
    gains: np.ndarray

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
        attained, met = np.split(np.array(rows), 2)
        return cls(solution, seed, samples, values, attained, met > 0, weights, gains)

    @property
    def problem(self) -> Problem:
        return self.solution.problem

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
        return MonteCarloEstimate.of(self.values, self.weights)

    def share(self, holds: np.ndarray) -> float:
        """Return the share of the draws in which something holds."""
        return 1.0 if holds.all() else float(self.weights @ holds)

    @property
    def chance_of_qualifying(self) -> float:
        """The share of the draws in which the strategy meets every requirement."""
        return self.share(np.asarray(self.met.all(0)))

    def quantiles_of(self, figures: np.ndarray) -> dict[float, float]:
        """Return the quantiles of a figure for each draw, by level, among the draws that have one."""
        has = ~np.isnan(figures)
        return weighted_quantiles(figures[has], self.weights[has]) if has.any() else {}

    def draw_columns(self) -> dict[str, np.ndarray]:
        """Return the table of the draws: the parameters, the total, and each requirement's figure."""
        attained = {each.text: row for each, row in zip(self.problem.goal.requirements, self.attained)}
        return {
            **self.samples,
            "total: recommended": self.values,
            **attained,
            **weight_column(self.problem, self.weights),
        }

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence uncertainty` under requirements."""
        return {
            "draws": len(self.values),
            "seed": self.seed,
            **guarantee(self.problem, self.solution.gap),
            "evpi": self.evpi,
            "evpi_error": self.evpi_estimate.error,
            "value": {
                "at_model_values": self.solution.value,
                "mean": self.mean.value,
                "error": self.mean.error,
                "quantiles": quantiles_json(self.quantiles_of(self.values)),
            },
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
