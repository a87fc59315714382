"""Joint draws of many continuous nodes, as the states of one hidden node.

They are quasi-random points. Those would miss a loss that lies far out, so more points are shifted out along each
direction in which one may lie, and all are weighted by the balance heuristic (Veach and Guibas, 1995).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from influence.model.distributions.family import FURTHEST_SCORE
from influence.model.distributions.quasi_random import quasi_random_points

SHIFTS = (-5.5, -3.0, 3.0, 5.5)  # in standard deviations
SHIFTED_SHARE = 1 / 2
FEWEST_SHIFTED = 8


class JointDraws(NamedTuple):
    """`levels` has a row for each draw and a column for each node: the share of its probability that lies below."""

    levels: np.ndarray
    weights: np.ndarray


def joint_draws(dimensions: int, count: int, directions: Sequence[np.ndarray]) -> JointDraws:
    """Return `count` draws, which is a power of 2, and the shifted ones. Each count has its own scrambling."""
    from scipy.special import ndtr, ndtri

    # The first coordinates are the most even, so they are turned to face the directions. Normal scores stay normal.
    rotation, _ = np.linalg.qr(np.column_stack([*directions, np.eye(dimensions)]))

    def scores(how_many: int, stream: int) -> np.ndarray:
        points = quasi_random_points(dimensions, how_many, np.random.default_rng([count, stream]))
        return ndtri(points) @ rotation.T

    shifts = [distance * direction for direction in directions for distance in SHIFTS]
    each = max(2 ** int(np.log2(SHIFTED_SHARE * count / max(len(shifts), 1))), FEWEST_SHIFTED)
    shifted = [scores(each, stream) + shift for stream, shift in enumerate(shifts, 1)]
    drawn = np.concatenate([scores(count, 0), *shifted])
    relative_density = np.full(len(drawn), float(count))
    for shift in shifts:
        relative_density += each * np.exp(drawn @ shift - shift @ shift / 2)
    weights = 1 / relative_density
    return JointDraws(ndtr(drawn.clip(-FURTHEST_SCORE, FURTHEST_SCORE)), weights / weights.sum())
