"""Joint draws of many continuous nodes, as the states of one hidden node.

They are quasi-random points. Those would miss a loss that lies far out, so more points are shifted out along each
direction in which one may lie, and all are weighted by the balance heuristic (Veach and Guibas, 1995).
"""

import ast
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from influence.model.binding.bound_model import BoundModel
from influence.model.binding.discounting import utility_weight
from influence.model.continuous.breakpoints import behind, switches
from influence.model.continuous.pilot import DRAWS, Pilot
from influence.model.distributions.family import FURTHEST_SCORE
from influence.model.distributions.quasi_random import quasi_random_points
from influence.model.distributions.registry import MIXTURE
from influence.model.formula.evaluation import evaluate_number, evaluate_utility
from influence.model.formula.parsing import Formula
from influence.model.formula.syntax import branches
from influence.model.nodes import UTILITY, Node
from influence.model.specification.definitions import formulas_in

SHIFTS = (-5.5, -3.0, 3.0, 5.5)  # in standard deviations
MOST_DIRECTIONS = 32
SAME_DIRECTION = 0.95  # the cosine above which one direction serves for another
SHIFTED_SHARE = 1 / 2
FEWEST_SHIFTED = 8
STEEP_FUNCTIONS = ("exp", "expit", "normcdf")  # which may be all but 0 wherever the plain draws lie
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
    """Yield the directions, over these nodes, in which something changes abruptly.

    They are the axis of each mixture, which may have a rare part, and the slope of each switch or steep function.
    """
    for axis, name in zip(np.eye(len(names)), names):
        if any(_arguments(formula, [MIXTURE]) for formula in formulas_in(diagram.nodes[name].definition, ())):
            yield axis
    for node in diagram.nodes.values():
        if set(names).isdisjoint(node.parents):
            continue
        for switch, part in switches(node, diagram.nodes):
            if not set(names).isdisjoint(part.parents):
                yield _slope(evaluate_number(switch, pilot.values.scope(part)), pilot, names)
        for formula in formulas_in(node.definition, node.states):
            for argument in _arguments(formula, STEEP_FUNCTIONS):
                yield from _bulk_slopes([argument], node, pilot, names)


def utility_slopes(diagram: BoundModel, pilot: Pilot, names: Sequence[str]) -> list[np.ndarray]:
    """Return the slope of the total along these nodes, and then that of each formula that a utility may come to."""
    slopes = []
    for node in diagram.of_kind(UTILITY):
        weight = utility_weight(diagram, node, diagram.weights)
        results = [Formula.of(tree) for each in formulas_in(node.definition, ()) for tree in branches(each.tree)]
        slopes += [each if weight is None else weight * each for each in _bulk_slopes(results, node, pilot, names)]
    return [np.sum(slopes, axis=0), *slopes] if slopes else []


def _arguments(formula: Formula, functions: Collection[str]) -> list[Formula]:
    """Return the first argument of each call of one of these functions."""
    calls = [part for part in ast.walk(formula.tree) if isinstance(part, ast.Call)]
    return [Formula.of(call.args[0]) for call in calls if ast.unparse(call.func) in functions and call.args]


def _bulk_slopes(formulas: list[Formula], node: Node, pilot: Pilot, names: Sequence[str]) -> Iterator[np.ndarray]:
    """Yield the slope of each part of a node's definition that depends on the named nodes, without its extremes."""
    for formula in formulas:
        if not set(names).isdisjoint(behind(formula, node, pilot.values.diagram.nodes).parents):
            values = np.nan_to_num(evaluate_utility(formula, pilot.values.scope(node)))
            yield _slope(values.clip(*np.quantile(values, CLIPPED_LEVELS)), pilot, names)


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
