"""The forward pass, which builds the strategy: at each belief that arises, take the best value vector."""

from typing import NamedTuple

import numpy as np

from influence.engine.algebra.logarithmic import Logarithmic
from influence.engine.objective import EXPECTED_UTILITY, Objective
from influence.engine.ties import first_best
from influence.engine.value_vectors.stages import Stage
from influence.model.budget.limits import Limits
from influence.model.strategy import GraphLayer, Policy, Strategy
from influence.model.tolerance import TINY


class UnmergedLayer(NamedTuple):
    """Arrays over (node left, observation), but `choices` is over the nodes reached."""

    successors: np.ndarray
    chances: np.ndarray
    shortfalls: np.ndarray  # with an axis of options too, and weighted by `chances`
    choices: np.ndarray


def build_policy_graph(
    stages: list[Stage], sets: list[np.ndarray], limits: Limits, objective: Objective
) -> tuple[Strategy, dict[str, np.ndarray]]:
    """Return a graph with a node for each vector that is ever the best, and what other options fall short by."""
    layers, beliefs = [], np.ones((1, 1))
    for stage, vectors in zip(stages, sets):
        joint = stage.push_forward(beliefs, limits, objective)
        chances = joint.sum(-1)
        values, sizes = _weighted_values(joint, vectors, objective)
        options, count = values.shape[2:]
        # A node is known by the known state, the option and the vector, taken together as one number.
        option_and_vector = first_best(values.reshape(*chances.shape, -1), sizes.reshape(*chances.shape, -1))
        by_known_state = joint.reshape(*chances.shape, stage.cells(stage.end.known), -1)
        known_state = by_known_state.sum(-1).argmax(-1)
        keys = known_state * options * count + option_and_vector
        nodes, successors = np.unique(redirected(keys, chances), return_inverse=True)
        successors = successors.reshape(keys.shape)
        choices = nodes // count % options
        beliefs = np.zeros((len(nodes), options, joint.shape[-1]))
        np.add.at(beliefs, (successors, choices[successors]), joint)
        by_option = values.max(-1)
        best = by_option.max(-1, keepdims=True)
        shortfalls = np.where(best > -np.inf, best, 0) - by_option
        layers.append(UnmergedLayer(successors, chances, shortfalls, choices))
    return merge_equal_nodes(stages, layers)


def redirected(successors: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Return the successors by node and observation, where an arc with no chance follows its node's likeliest."""
    likeliest = successors[np.arange(len(successors)), chances.argmax(1)]
    return np.where(chances > 0, successors, likeliest[:, None])


def build_memoryless_policies(stages: list[Stage], sets: list[np.ndarray], limits: Limits) -> Strategy:
    """Return a table for each decision. Without recall, one vector has to serve all observations."""
    policies, beliefs = {}, np.ones((1, 1))
    for stage, vectors in zip(stages, sets):
        joint = stage.push_forward(beliefs, limits, EXPECTED_UTILITY)
        (values,), (sizes,) = _weighted_values(joint, vectors, EXPECTED_UTILITY)
        vector = values.max(1).sum(0).argmax()
        choices = first_best(values[..., vector], sizes[..., vector])
        beliefs = np.zeros((1, values.shape[1], joint.shape[-1]))
        np.add.at(beliefs[0], choices, joint[0])
        policies[stage.decision] = Policy(stage.network.names(stage.observed), choices.reshape(stage.observation_shape))
    return Strategy(policies)


def _weighted_values(joint: np.ndarray, vectors: np.ndarray, objective: Objective) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each row, observation, option and vector, the value times its chance, and the size of its terms."""
    by_option = vectors.reshape(len(vectors), -1, joint.shape[-1]).swapaxes(0, 1)
    if not objective.is_linear:
        algebra, weights = Logarithmic(objective), joint[:, :, None, None]
        given = algebra.contract(algebra.lift(weights, False), algebra.lift(by_option[None, None], True), (4,))
        assert given.utility is not None and given.size is not None
        chances = weights.sum(4)
        return given.utility[..., 0] * chances, given.size[..., 0] * chances
    finite = np.where(by_option > -np.inf, by_option, 0)
    values = np.tensordot(joint, finite, (2, 2))
    sizes = np.tensordot(joint, np.abs(finite), (2, 2))
    if by_option.min() == -np.inf:
        chance_of_forbidden = np.tensordot(joint, (by_option == -np.inf).astype(float), (2, 2))
        values[chance_of_forbidden > 0] = -np.inf
    return values, sizes


def merge_equal_nodes(stages: list[Stage], layers: list[UnmergedLayer]) -> tuple[Strategy, dict[str, np.ndarray]]:
    """From the end backwards, merge the nodes that choose alike and go on alike."""
    if not layers:
        return Strategy(), {}
    graph, shortfalls = [], {}
    choices, merged_into = np.unique(layers[-1].choices, return_inverse=True)
    for turn in reversed(range(len(layers))):
        stage, layer = stages[turn], layers[turn]
        # A node of the layer before is known by its own choice and by the merged nodes that it leads to.
        earlier_choices = layers[turn - 1].choices if turn else np.zeros(1, int)
        signatures = np.column_stack([earlier_choices, merged_into[layer.successors]])
        distinct, merged_into = sorted_distinct_rows(signatures)
        shape = [len(distinct), *stage.observation_shape]
        successors = distinct[:, 1:].reshape(shape)
        idle = idle_axes(successors)
        inputs = stage.network.names(each for axis, each in enumerate(stage.observed, 1) if axis not in idle)
        graph.append(GraphLayer(stage.decision, inputs, successors.min(idle), choices))
        shortfalls[stage.decision] = _mean_shortfalls(layer, merged_into, shape, idle)
        choices = distinct[:, 0]
    return Strategy(graph=tuple(reversed(graph))), shortfalls


def sorted_distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows in order, and each row's position among them. `np.unique` is much slower."""
    order = np.lexsort(rows.T[::-1])
    in_order = rows[order]
    is_new = np.ones(len(rows), bool)
    is_new[1:] = (in_order[1:] != in_order[:-1]).any(1)
    positions = np.empty_like(order)
    positions[order] = is_new.cumsum() - 1
    return in_order[is_new], positions


def idle_axes(successors: np.ndarray) -> tuple[int, ...]:
    """Return the axes of the observations that never change the node reached, and so are no inputs."""
    return tuple(axis for axis in range(1, successors.ndim) if (successors == successors.take([0], axis)).all())


def _mean_shortfalls(
    layer: UnmergedLayer, merged_into: np.ndarray, shape: list[int], idle: tuple[int, ...]
) -> np.ndarray:
    """Return each option's shortfall on each merged arc, as the mean over the arcs that it stands for."""
    shortfalls_and_chance = np.concatenate([layer.shortfalls, layer.chances[..., None]], -1)
    totals = np.zeros((shape[0], *shortfalls_and_chance.shape[1:]))
    np.add.at(totals, merged_into, shortfalls_and_chance)
    totals = totals.reshape(*shape, -1).sum(idle)
    return totals[..., :-1] / np.maximum(totals[..., -1:], TINY)
