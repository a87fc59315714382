"""The forward pass of the point-based search: at each belief that arises, take the best vector."""

import math

import numpy as np

from influence.engine.horizons.belief_points import Vectors, expected_rewards, propagate
from influence.engine.horizons.interpolation import BeliefRows
from influence.engine.horizons.transitions import DOOMED, StageArrays
from influence.engine.value_vectors.policy_graph import UnmergedLayer, merge_equal_nodes, redirected
from influence.engine.value_vectors.stages import LEAST_CHANCE, Stage
from influence.model.strategy import Strategy

CHUNK_CELLS = 2_000_000


def graph_of_vectors(
    stages: list[Stage], steps: list[StageArrays], vectors: list[Vectors], with_shortfalls: bool = True
) -> tuple[float, Strategy, dict[str, np.ndarray]]:
    """Return the value of a policy graph, the graph, and what other options fall short by. `vectors[k]` starts step k.

    The value is summed along the way, so it is the graph's own. It is at least what the vectors promise.
    """
    nodes, options = BeliefRows(np.zeros(1, int), np.ones((1, 1))), np.zeros(1, int)  # with the chance of each node
    value, layers = 0.0, []
    for turn, step in enumerate(steps):
        value += float(np.vecdot(nodes.chances, step.rewards[options, nodes.known]).sum())
        if turn == len(steps) - 1:
            break
        joint = propagate(step.transition, nodes, options)
        chances = joint.sum(-1)
        is_possible = chances > 0
        known = step.transition.next_known[options, nodes.known][is_possible]
        arcs = BeliefRows(known, joint[is_possible] / chances[is_possible, None])
        chosen = np.zeros(chances.shape, int)
        chosen[is_possible] = vectors[turn + 1].first_best_at(arcs)
        used, successors = np.unique(redirected(chosen, chances), return_inverse=True)
        successors = successors.reshape(chances.shape)
        options = vectors[turn + 1].options[used]
        lost = np.zeros((len(known), 0))
        if with_shortfalls:
            lost = _shortfalls(steps[turn + 1], arcs, options[successors[is_possible]], vectors[turn + 2])
        shortfalls = np.zeros((*chances.shape, lost.shape[1]))
        shortfalls[is_possible] = chances[is_possible, None] * lost
        layers.append(UnmergedLayer(successors, chances, shortfalls, options))
        reached = np.zeros((len(used), joint.shape[-1]))
        np.add.at(reached, successors, joint)
        # However unlikely a history is, it needs a sound choice: nothing possible may underflow to zero.
        nodes = BeliefRows(vectors[turn + 1].known[used], np.where(reached > 0, np.maximum(reached, LEAST_CHANCE), 0))
    return -math.inf if value < DOOMED else value, *merge_equal_nodes(stages[:-1], layers)


def _shortfalls(step: StageArrays, beliefs: BeliefRows, chosen: np.ndarray, ahead: Vectors) -> np.ndarray:
    """Return how far each option, with the best follow-up that is known, falls short of the chosen one."""
    values = expected_rewards(step.rewards, beliefs)
    transition = step.transition
    size = max(CHUNK_CELLS // transition.chances[:, 0, 0].size, 1)
    for start in range(0, len(chosen), size):
        rows = slice(start, start + size)
        values[rows] += ahead.expected_best(transition, beliefs.take(rows))
    own = values[np.arange(len(chosen)), chosen, None]
    return np.where(values < DOOMED, np.inf, np.maximum(own - values, 0))
