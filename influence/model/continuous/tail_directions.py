"""The directions in which something rare may matter, over the normal scores of nodes that are drawn together."""

import ast
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np
from attrs import frozen

from influence.model.binding.bound_model import BoundModel
from influence.model.binding.discounting import utility_weight
from influence.model.continuous.breakpoints import behind, switches
from influence.model.continuous.pilot import DRAWS, Pilot
from influence.model.distributions.registry import MIXTURE
from influence.model.formula.evaluation import evaluate_number, evaluate_utility
from influence.model.formula.parsing import Formula
from influence.model.formula.syntax import branches
from influence.model.graph import reachable
from influence.model.nodes import UTILITY, Node
from influence.model.specification.definitions import formulas_in

MOST_DIRECTIONS = 32
SAME_DIRECTION = 0.95  # the cosine above which one direction serves for another
STEEP_FUNCTIONS = ("exp", "expit", "normcdf")  # which may be all but 0 wherever the plain draws lie
CLIPPED_LEVELS = (0.2, 0.8)  # among the distinct values, so that the far draws of one heavy tail do not settle a slope


def tail_directions(slopes: Iterable[np.ndarray]) -> list[np.ndarray]:
    """Return unit vectors along the first few slopes, leaving out any that is much like an earlier one."""
    kept: list[np.ndarray] = []
    for slope in slopes:
        length = np.linalg.norm(slope)
        if length > 0 and all(abs(slope @ other) < SAME_DIRECTION * length for other in kept):
            kept.append(slope / length)
    return kept[:MOST_DIRECTIONS]


@frozen(eq=False)
class Slopes:
    """Finds how parts of a diagram rise with the scores of the `sampled` nodes, by regression on a pilot's draws."""

    diagram: BoundModel
    pilot: Pilot
    sampled: Sequence[str]

    def of_sharp_changes(self) -> Iterator[np.ndarray]:
        """Yield the axis of each mixture, whose parts may be rare, and the slope of each switch or steep function."""
        nodes = self.diagram.nodes
        for axis, name in zip(np.eye(len(self.sampled)), self.sampled):
            if _first_arguments(nodes[name], [MIXTURE]):
                yield axis
        for node in filter(self._has_sampled_parent, nodes.values()):
            for switch, part in switches(node, nodes):
                if self._has_sampled_parent(part):
                    yield self._regression(evaluate_number(switch, self.pilot.values.scope(part)))
            yield from self._of_parts(node, _first_arguments(node, STEEP_FUNCTIONS))

    def of_seen(self, seen: Collection[str]) -> Iterator[np.ndarray]:
        """Yield the slope of each continuous node that is `seen` and depends on sampled ones."""
        for name in self.pilot.spreads:
            if name in seen and not reachable(self.diagram.parents, [name]).isdisjoint(self.sampled):
                yield self._regression(_without_extremes(np.asarray(self.pilot.values.known[name])))

    def of_utilities(self) -> list[np.ndarray]:
        """Return the slope of the total, and then that of each formula that a utility may come to."""
        slopes = []
        for node in filter(self._has_sampled_parent, self.diagram.of_kind(UTILITY)):
            weight = utility_weight(self.diagram, node, self.diagram.weights)
            results = [Formula.of(tree) for each in formulas_in(node.definition, ()) for tree in branches(each.tree)]
            slopes += [slope if weight is None else weight * slope for slope in self._of_parts(node, results)]
        return [np.sum(slopes, axis=0), *slopes] if slopes else []

    def _of_parts(self, node: Node, parts: Iterable[Formula]) -> Iterator[np.ndarray]:
        """Yield the slope of each of these parts of a node's definition that depends on sampled nodes."""
        for part in parts:
            if self._has_sampled_parent(behind(part, node, self.diagram.nodes)):
                yield self._regression(_without_extremes(evaluate_utility(part, self.pilot.values.scope(node))))

    def _has_sampled_parent(self, node: Node) -> bool:
        return not set(node.parents).isdisjoint(self.sampled)

    def _regression(self, values: np.ndarray) -> np.ndarray:
        """Return the coefficient of each sampled node's score, given a value for each of the pilot's draws."""
        values = np.broadcast_to(np.nan_to_num(values), DRAWS)
        scores = np.stack([self.pilot.scores[name] for name in self.sampled], axis=1)
        return np.linalg.lstsq(scores, values - values.mean())[0]


def _first_arguments(node: Node, functions: Collection[str]) -> list[Formula]:
    """Return the first argument of each call of one of these functions in a node's definition."""
    parts = (part for formula in formulas_in(node.definition, node.states) for part in ast.walk(formula.tree))
    calls = [part for part in parts if isinstance(part, ast.Call) and ast.unparse(part.func) in functions]
    return [Formula.of(call.args[0]) for call in calls if call.args]


def _without_extremes(values: np.ndarray) -> np.ndarray:
    values = np.nan_to_num(values)
    return values.clip(*np.quantile(np.unique(values), CLIPPED_LEVELS))
