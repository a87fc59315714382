"""Joint draws of many continuous nodes, as the states of one hidden node.

They are quasi-random points. Those would miss a loss that lies far out, so more points are shifted out along each
direction in which one may lie, and all are weighted by the balance heuristic (Veach and Guibas, 1995).
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from influence.model.binding.bound_model import BoundModel
from influence.model.binding.discounting import utility_weight
from influence.model.continuous.breakpoints import switches
from influence.model.continuous.pilot import DRAWS, Pilot
from influence.model.distributions.family import FURTHEST_SCORE
from influence.model.distributions.quasi_random import quasi_random_points
from influence.model.distributions.registry import MIXTURE
from influence.model.formula.evaluation import evaluate_number, evaluate_utility
from influence.model.formula.parsing import Formula
from influence.model.formula.syntax import branches
from influence.model.nodes import UTILITY
from influence.model.specification.definitions import cells_with_lines

SHIFTS = (-5.5, -3.0, 3.0, 5.5)  # in standard deviations
MOST_DIRECTIONS = 32
SAME_DIRECTION = 0.95  # the cosine above which one direction serves for another
SHIFTED_SHARE = 1 / 2
FEWEST_SHIFTED = 8
CLIPPED_LEVELS = (0.01, 0.99)  # so that a few far draws of a heavy tail do not settle a slope


class JointDraws(NamedTuple):
    """`levels` has a row for each draw and a column for each node: the share of its probability that lies below."""

    levels: np.ndarray
    weights: np.ndarray


def tail_directions(slopes: Iterable[np.ndarray]) -> list[np.ndarray]:
    """Return unit vectors along the first few slopes, leaving out any that is much like an earlier one."""
    kept: list[np.ndarray] = []
    for slope in slopes:
        length = np.linalg.norm(slope)
        if length > 0 and all(abs(slope @ other) < SAME_DIRECTION * length for other in kept):
            kept.append(slope / length)
    return kept[:MOST_DIRECTIONS]


def switch_slopes(diagram: BoundModel, pilot: Pilot, names: Sequence[str]) -> Iterator[np.ndarray]:
    """Yield the axis of each mixture among these nodes, which may have a rare part, and the slope of each switch."""
    for axis, name in zip(np.eye(len(names)), names):
        if any(MIXTURE in str(cell) for cell, _ in cells_with_lines(diagram.nodes[name].definition, ())):
            yield axis
    for node in diagram.nodes.values():
        for switch, part in switches(node, diagram.nodes) if node.has_own_table else ():
            if not set(names).isdisjoint(part.parents):
                yield _slope(evaluate_number(switch, pilot.values.scope(part)), pilot, names)


def utility_slopes(diagram: BoundModel, pilot: Pilot, names: Sequence[str]) -> list[np.ndarray]:
    """Return the slope of the total along these nodes, and then that of each formula that a utility may come to."""
    slopes = []
    for node in diagram.of_kind(UTILITY):
        if set(names).isdisjoint(node.parents):
            continue
        weight = utility_weight(diagram, node, diagram.weights)
        formulas = dict.fromkeys(cell for cell, _ in cells_with_lines(node.definition, ()) if isinstance(cell, Formula))
        for branch in (Formula.of(tree) for formula in formulas for tree in branches(formula.tree)):
            values = np.nan_to_num(evaluate_utility(branch, pilot.values.scope(node)), neginf=0)
            if np.ptp(values) > 0:
                slope = _slope(values.clip(*np.quantile(values, CLIPPED_LEVELS)), pilot, names)
                slopes.append(slope if weight is None else weight * slope)
    return [np.sum(slopes, axis=0), *slopes] if slopes else []


def _slope(values: np.ndarray, pilot: Pilot, names: Sequence[str]) -> np.ndarray:
    """Return the coefficients of a regression of the pilot's `values` on the normal scores of these nodes."""
    values = np.broadcast_to(np.nan_to_num(values), DRAWS)
    scores = np.stack([pilot.scores[name] for name in names], axis=1)
    return np.linalg.lstsq(scores, values - values.mean())[0]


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
