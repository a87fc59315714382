"""Monte Carlo estimates from weighted draws, with their standard errors."""

from typing import NamedTuple

import numpy as np

from influence.analysis.batch.points import batch_length, per_point
from influence.analysis.strategies.choices import Choice
from influence.engine import Problem, marginal
from influence.model.network import BATCH_NAME
from influence.model.tolerance import without_rounding


class MonteCarloEstimate(NamedTuple):
    """A mean over the draws, with its standard error."""

    value: float
    error: float

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray) -> "MonteCarloEstimate":
        """Estimate the mean of `values`, by `weights` that sum to 1."""
        count = len(values)
        mean = float(np.sum(weights * values))
        variance_of_mean = np.sum((weights * (values - mean)) ** 2) * count / (count - 1)
        return cls(mean, float(np.sqrt(variance_of_mean)))

    @classmethod
    def of_difference(cls, more: np.ndarray, less: np.ndarray, weights: np.ndarray) -> "MonteCarloEstimate":
        """Estimate the mean of `more - less`, which is exactly 0 if they differ by rounding alone."""
        return cls.of(without_rounding(more - less, np.abs(more).max()), weights)


def log_likelihoods(problem: Problem) -> np.ndarray:
    """Return the logarithm of the evidence's probability at each point of a batch, or 0 without evidence.

    Evidence says something about the parameters too, so these are the draws' importance weights.
    """
    if not problem.conditions.evidence:
        return np.zeros(batch_length(problem))
    kept = [BATCH_NAME] if problem.diagram.batch_size else []
    return per_point(problem, marginal(problem.network(), kept, problem.limits).log_probability)


def normalised_weights(log_weights: np.ndarray) -> np.ndarray:
    """Return the weights with these logarithms, scaled to sum to 1."""
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()


def choice_shares(choices: list[Choice], codes: np.ndarray, weights: np.ndarray) -> dict[Choice, MonteCarloEstimate]:
    """Return how often each choice is made, the commonest first. `codes` has each draw's position in `choices`."""
    shares = np.bincount(codes, weights, len(choices))
    shares = shares / shares.sum()
    # A draw deviates from a choice's share by 1 - share if it makes that choice, and else by the share itself.
    own_squares = np.bincount(codes, weights**2, len(choices))
    other_squares = own_squares.sum() - own_squares
    errors = np.sqrt(own_squares * (1 - shares) ** 2 + other_squares * shares**2)
    commonest_first = np.argsort(-shares, kind="stable")
    return {choices[code]: MonteCarloEstimate(float(shares[code]), float(errors[code])) for code in commonest_first}
