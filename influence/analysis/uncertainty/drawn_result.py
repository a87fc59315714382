"""What every analysis of weighted draws of the parameters has, whatever it follows in them."""

from abc import ABC, abstractmethod

import numpy as np
from attrs import frozen

from influence.analysis.batch.memory import Values, some_points
from influence.analysis.batch.points import largest_error
from influence.analysis.batch.runner import Runner
from influence.analysis.uncertainty.monte_carlo import MonteCarloEstimate
from influence.engine import Problem
from influence.model.display import Displayed
from influence.model.json_types import JsonObject, quantiles_json

QUANTILES = (0.025, 0.25, 0.5, 0.75, 0.975)
MOST_ERROR_DRAWS = 8  # since finding the error takes about two solves


@frozen(eq=False, repr=False)
class DrawnResult(Displayed, ABC):
    """Each drawn parameter's `samples`, and the draws' `weights`, which are equal unless there is evidence.

    The `figures` that its methods take have one element for each draw.
    """

    problem: Problem
    samples: Values
    weights: np.ndarray

    @abstractmethod
    def _outcome_columns(self) -> dict[str, np.ndarray]:
        """Return what came of each draw, by the heading of its column."""

    def draw_columns(self) -> dict[str, np.ndarray]:
        """Return the table of the draws: the parameters, what came of them, and the weights if those differ."""
        weights = {"weight of the draw": self.weights} if self.problem.conditions.evidence else {}
        return {**self.samples, **self._outcome_columns(), **weights}

    @property
    def effective_draws(self) -> float:
        """The effective sample size: as many equal draws as would be as precise (Kish's formula)."""
        return float(1 / np.sum(self.weights**2))

    def mean_of(self, figures: np.ndarray) -> MonteCarloEstimate:
        """Return their mean, with its standard error."""
        return MonteCarloEstimate.of(figures, self.weights)

    def sd_of(self, figures: np.ndarray) -> float:
        """Return their standard deviation."""
        return float(np.sqrt(self.weights @ (figures - self.weights @ figures) ** 2))

    def quantiles_of(self, figures: np.ndarray) -> dict[float, float]:
        """Return the quantiles, by level, of those that are not NaN."""
        has = ~np.isnan(figures)
        if not has.any():
            return {}
        found = np.quantile(figures[has], QUANTILES, weights=self.weights[has], method="inverted_cdf")
        return dict(zip(QUANTILES, found.tolist()))

    def share(self, holds: np.ndarray) -> float:
        """Return the share of the draws in which something holds."""
        return 1.0 if holds.all() else float(self.weights @ holds)

    def _spread_json(self, figures: np.ndarray) -> JsonObject:
        mean, quantiles = self.mean_of(figures), quantiles_json(self.quantiles_of(figures))
        return {"mean": mean.value, "error": mean.error, "sd": self.sd_of(figures), "quantiles": quantiles}


def error_over_draws(runner: Runner, problem: Problem, samples: Values, values: np.ndarray) -> float:
    """Return the largest error that continuous nodes cause in the draws where `values` or a parameter is extreme."""
    extremes = [int(at) for each in (values, *samples.values()) for at in (each.argmin(), each.argmax())]
    chosen = list(dict.fromkeys(extremes))[:MOST_ERROR_DRAWS]
    return largest_error(runner, problem, some_points(samples, chosen))
