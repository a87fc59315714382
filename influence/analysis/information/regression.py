"""The value of choosing a strategy after seeing some statistics, by regression (Strong, Oakley and Brennan, 2014).

Each strategy's value in a draw is regressed on what would be seen in that draw, which gives its expectation after the
data. The strategy that is then best is chosen, and credited with its true value in the draw. No posterior is worked
out, so any prior serves, and a large study is as easy as a small one.

A rule that is fitted on the draws that it is judged on looks too good, and one that is fitted on other draws is a
little worse than the best. The estimate lies halfway, and its error spans both.
"""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from influence.analysis.uncertainty.monte_carlo import MonteCarloEstimate
from influence.model.tolerance import TINY

MOST_TERMS = 200  # unless there are more statistics than that, each of which has a linear term
DRAWS_PER_TERM = 16
MOST_PIECES = 48  # of the curve for one statistic
MOST_CROSSED_PIECES = 7  # along each side of the surface for two
MOST_FULLY_CROSSED = 5  # statistics, of which every product is a term
FURTHEST_KNOT = 3.0  # as a normal score
RIDGE = 1e-10
TAIL_DRAWS = 8  # the most extreme, which show how long the tail is


class LearningGain(NamedTuple):
    """What is gained on average by learning something, and the chance that it changes the strategy."""

    value: float
    error: float
    chance_of_change: float

    @classmethod
    def of_choices(
        cls, gains: np.ndarray, weights: np.ndarray, hopeful: np.ndarray, fair: np.ndarray, draws: int
    ) -> "LearningGain":
        """Value two rules that give each point a strategy, by `gains` with the axes repeat, point and strategy.

        `draws` of the points are distinct.
        """
        chosen = np.take_along_axis(gains, np.stack([hopeful, fair], -1), -1)
        value, error = mean_over_repeats(chosen.mean(-1), weights, draws)
        half_distance = np.sum((chosen[..., 0] - chosen[..., 1]) * weights) / 2
        chance = float(weights[hopeful > 0].sum()) if value > 0 else 0.0
        return cls(max(value, 0.0), math.hypot(error, half_distance), chance)

    def plus(self, more: "LearningGain") -> "LearningGain":
        chance = max(self.chance_of_change, more.chance_of_change)
        return LearningGain(self.value + more.value, math.hypot(self.error, more.error), chance)


def mean_over_repeats(figures: np.ndarray, weights: np.ndarray, draws: int) -> MonteCarloEstimate:
    """Return the mean of figures with the axes repeat and point, of which `draws` are distinct.

    In most runs all repeats miss a long tail alike, so their spread does not show it. The error therefore also takes in
    how far the largest draw's term stands out from the next few.
    """
    terms, repeat_weights = figures * weights, weights.sum(1)
    value, error = MonteCarloEstimate.of(terms.sum(1) / np.maximum(repeat_weights, TINY), repeat_weights)
    sizes = np.abs(terms) * terms.size / draws
    tail_error = sizes.max() - np.quantile(sizes, max(1 - TAIL_DRAWS / draws, 0))
    return MonteCarloEstimate(value, math.hypot(error, tail_error))


def posterior_means(
    quantities: np.ndarray, weights: np.ndarray, statistics: Sequence[np.ndarray], draws: int
) -> np.ndarray:
    """Return the expectation, given the statistics, of each quantity along a last axis.

    One that the regression would put outside the quantities' range is moved towards their mean, all in one proportion,
    so that shares still sum to 1.
    """
    flat, flat_weights = quantities.reshape(weights.size, -1), weights.ravel()
    mean = flat_weights @ flat
    columns = [column.ravel() for column in _standardised(statistics)]
    if not columns:
        return np.broadcast_to(mean, quantities.shape)
    terms = np.stack(_spline_terms(columns, min(MOST_TERMS, draws // DRAWS_PER_TERM)))
    weighted = terms * flat_weights
    shifts = terms.T @ np.linalg.solve(weighted @ terms.T + RIDGE * np.eye(len(terms)), weighted @ (flat - mean))
    room = np.where(shifts > 0, flat.max(0) - mean, flat.min(0) - mean)
    excess = np.divide(shifts, room, out=np.zeros(shifts.shape), where=room != 0).max(1, initial=1, keepdims=True)
    return (mean + shifts / excess).reshape(quantities.shape)


def _standardised(statistics: Sequence[np.ndarray]) -> list[np.ndarray]:
    return [(each - each.mean()) / each.std() for each in statistics if np.ptp(each) > 0]


def regressed_gain(
    gains: np.ndarray, weights: np.ndarray, statistics: Sequence[np.ndarray], draws: int
) -> LearningGain:
    """Return the gain from seeing `statistics`, which like `weights` have the axes repeat and point.

    `gains` has a further axis, for each strategy's lead over the first. `draws` of the points are distinct.
    """
    columns = _standardised(statistics)
    if not columns or gains.shape[-1] == 1:
        return LearningGain(0.0, 0.0, 0.0)
    terms = np.stack(_spline_terms(columns, min(MOST_TERMS, draws // DRAWS_PER_TERM)), axis=1)
    roots = np.sqrt(weights)
    scaled = terms * roots[:, None]
    squares, products = scaled @ scaled.swapaxes(1, 2), scaled @ (gains * roots[..., None])
    all_squares = squares.sum(0) + RIDGE * np.eye(terms.shape[1])
    on_all = np.linalg.solve(all_squares, products.sum(0))
    on_others = np.linalg.solve(all_squares - squares, products.sum(0) - products)
    hopeful, fair = ((terms.swapaxes(1, 2) @ fitted).argmax(-1) for fitted in (on_all, on_others))
    return LearningGain.of_choices(gains, weights, hopeful, fair, draws)


def _spline_terms(columns: Sequence[np.ndarray], most: int) -> list[np.ndarray]:
    """Return about `most` terms: a linear spline in each column and, as room allows, a coarser one in each pair."""
    pieces = int(np.clip(most // (2 * len(columns)), 1, MOST_PIECES))
    terms = [np.ones_like(columns[0]), *(term for column in columns for term in _hinges(column, pieces))]
    room_for_pair = max(most - len(terms), 0) // max(math.comb(len(columns), 2), 1)
    if len(columns) > 1 and (side := min(math.isqrt(room_for_pair), MOST_CROSSED_PIECES)):
        for first, second in combinations([_hinges(column, side) for column in columns], 2):
            terms += [one * other for one in first for other in second]
        if len(columns) <= MOST_FULLY_CROSSED:
            groups = (group for size in range(3, len(columns) + 1) for group in combinations(columns, size))
            terms += [np.prod(group, axis=0) for group in groups]
    return terms


def _hinges(column: np.ndarray, pieces: int) -> list[np.ndarray]:
    """Return the terms of a linear spline. A third of its knots are spaced to reach into the tails."""
    from scipy.special import ndtr

    in_tails = pieces // 3 if pieces > MOST_CROSSED_PIECES else 0
    even = np.linspace(0, 1, pieces - in_tails + 1)[1:-1]
    levels = np.append(even, ndtr(np.linspace(-FURTHEST_KNOT, FURTHEST_KNOT, in_tails)))
    ordered = np.sort(column, axis=None)
    knots = np.unique(ordered[(levels * column.size).astype(int)])
    # Each hinge opens towards the nearer end, which keeps them far from being proportional.
    inner = [knot for knot in knots.tolist() if ordered[0] < knot < ordered[-1]]
    return [column, *(np.maximum(column - knot if knot > 0 else knot - column, 0) for knot in inner)]
