"""A rule for endless periods as a finite-state controller: its exact value, and its smallest form."""

import math
from typing import NamedTuple

import numpy as np

from influence.engine.endless.equations import Arcs, cycle_values, discounted_sum
from influence.engine.horizons.belief_points import blocks, plan_values, propagate
from influence.engine.horizons.interpolation import BeliefRows
from influence.engine.horizons.transitions import DOOMED, StageArrays
from influence.engine.value_vectors.policy_graph import redirected, sorted_distinct_rows

# With more arcs, eliminating the unknowns fills in so much of the matrix that iterating is quicker.
FEW_ARCS, FEW_ARCS_PER_UNKNOWN = 20_000, 4


class NodeLayer(NamedTuple):
    """The nodes before one step, each with a known state, an option, and a next node for each observation."""

    known: np.ndarray
    options: np.ndarray
    plans: np.ndarray


def start_value(steps: list[StageArrays], layers: list[NodeLayer], loop_start: int, factor: float) -> float:
    """Return the value of a controller at the start, which is minus infinity if it can reach anything forbidden."""
    layers, is_doomed = trimmed(steps, layers, loop_start)
    if is_doomed:
        return -math.inf
    steps = [step.with_penalty(0) for step in steps]
    values = controller_values(steps[loop_start:], layers[loop_start:], factor)
    return _go_back(steps[:loop_start], layers[:loop_start], values, earns=True).item()


def controller_values(steps: list[StageArrays], layers: list[NodeLayer], factor: float) -> np.ndarray:
    """Return the value of each first node in each hidden state, if the last layer leads back to the first."""
    shape = len(layers[0].known), steps[0].rewards.shape[2]
    arcs = sum(_arc_count(step, layer) for step, layer in zip(steps, layers))
    unknowns = sum(len(layer.known) * step.rewards.shape[2] for step, layer in zip(steps, layers))
    if shape[1] == 1 or arcs <= FEW_ARCS + FEW_ARCS_PER_UNKNOWN * unknowns:
        return cycle_values(list(map(_node_arcs, steps, layers)), factor).reshape(shape)

    rewards = _go_back(steps, layers, np.zeros(shape), earns=True)
    return discounted_sum(rewards, lambda values: _go_back(steps, layers, values.reshape(shape)), factor).reshape(shape)


def _go_back(steps: list[StageArrays], layers: list[NodeLayer], values: np.ndarray, earns: bool = False) -> np.ndarray:
    """Return the expectation of `values` from each first node and hidden state, with the rewards if it `earns` them."""
    for step, (known, options, plans) in zip(reversed(steps), reversed(layers)):
        values = plan_values(step.transition, known, options, values[plans])
        if earns:
            values += step.rewards[options, known]
    return values.ravel()


def _arc_count(step: StageArrays, layer: NodeLayer) -> int:
    return int(np.count_nonzero(step.transition.chances, (2, 3, 4))[layer.options, layer.known].sum())


def _node_arcs(step: StageArrays, layer: NodeLayer) -> Arcs:
    """Return the arcs from each node and hidden state to the next ones."""
    states, _, next_states = step.transition.chances.shape[2:]
    parts = []
    for matrix, is_own in blocks(step.transition, layer.known, layer.options):
        nodes, (state, outcome) = np.flatnonzero(is_own)[:, None], np.nonzero(matrix)
        columns = layer.plans[nodes, outcome // next_states] * next_states + outcome % next_states
        parts.append(np.broadcast_arrays(nodes * states + state, columns, matrix[state, outcome]))
    rows, columns, chances = (np.concatenate(each, axis=None) for each in zip(*parts))
    return Arcs(rows, columns, chances, step.rewards[layer.options, layer.known].ravel())


def following_layers(count: int, loop_start: int) -> list[int]:
    """Return the layer that comes after each, where the last leads back to `loop_start`."""
    return [*range(1, count), loop_start]


def trimmed(steps: list[StageArrays], layers: list[NodeLayer], loop_start: int) -> tuple[list[NodeLayer], bool]:
    """Return the nodes that can be reached from the start, and whether anything forbidden can be."""
    following = following_layers(len(layers), loop_start)
    possible = [np.zeros((len(layer.known), step.rewards.shape[2]), bool) for step, layer in zip(steps, layers)]
    possible[0][0] = True
    chances = [np.zeros(0)] * len(layers)
    turn: int | None = 0
    while turn is not None:
        layer, ahead = layers[turn], possible[following[turn]]
        joint = propagate(steps[turn].transition, BeliefRows(layer.known, possible[turn].astype(float)), layer.options)
        chances[turn] = joint.sum(-1)
        before = ahead.sum()
        np.logical_or.at(ahead, layer.plans, joint > 0)
        turn = following[turn] if ahead.sum() > before else None
    is_doomed = any(
        (step.rewards[layer.options, layer.known][own] < DOOMED).any()
        for step, layer, own in zip(steps, layers, possible)
    )
    is_kept = [own.any(1) for own in possible]
    kept_layers = []
    for layer, kept, own, after in zip(layers, is_kept, chances, following):
        new_numbers = is_kept[after].cumsum() - 1
        plans = new_numbers[redirected(layer.plans, own)]
        kept_layers.append(NodeLayer(layer.known[kept], layer.options[kept], plans[kept]))
    return kept_layers, is_doomed


def minimised(layers: list[NodeLayer], loop_start: int) -> list[NodeLayer]:
    """Merge the nodes that choose alike and go on alike, by splitting classes until none has to be."""
    following = following_layers(len(layers), loop_start)
    classes = [_classes(layer.options[:, None]) for layer in layers]
    while True:
        finer = [
            _classes(np.column_stack([own, classes[after][layer.plans]]))
            for layer, own, after in zip(layers, classes, following)
        ]
        if all(new.max() == old.max() for new, old in zip(finer, classes)):
            break
        classes = finer
    merged = []
    for layer, own, after in zip(layers, classes, following):
        first = np.unique(own, return_index=True)[1]
        merged.append(NodeLayer(layer.known[first], layer.options[first], classes[after][layer.plans[first]]))
    return merged


def _classes(signatures: np.ndarray) -> np.ndarray:
    return sorted_distinct_rows(signatures)[1]
