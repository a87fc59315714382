"""A controller as a `Strategy` for two periods, of which the second leads back to its own start, and the reverse."""

from collections.abc import Sequence

import numpy as np

from influence.engine.endless.controller import NodeLayer, following_layers, minimised, start_value
from influence.engine.endless.cycle import Cycle, is_marker
from influence.engine.horizons.graph_diff import GraphTurn, successors_by_observation
from influence.engine.horizons.transitions import StageArrays, compile_all
from influence.engine.value_vectors.policy_graph import idle_axes, sorted_distinct_rows
from influence.engine.value_vectors.stages import Stage
from influence.model.budget.limits import Limits
from influence.model.strategy import GraphLayer, Policy, Strategy


def stationary_tables(cycle: Cycle, layers: list[NodeLayer]) -> Strategy:
    """Return a table for each decision. With nothing hidden, a layer has one node for each known state."""
    policies = {}
    for stage, layer in zip(cycle.deciding_stages, layers[1:]):
        shape = [stage.network.sizes[each] for each in stage.end.known]
        policies[stage.decision] = Policy(stage.network.names(stage.end.known), layer.options.reshape(shape))
    return Strategy({name: policy for name, policy in policies.items() if not is_marker(name)})


def stationary_graph(cycle: Cycle, layers: list[NodeLayer]) -> Strategy:
    """Return a policy graph in which the last decisions of periods 1 and 2 have the same steps."""
    stages, entry = cycle.deciding_stages, cycle.loop_start - 1
    layers = minimised(layers, entry + 1)
    first, last = layers[entry], layers[-1]
    # The nodes that lead into period 2 and those that lead back to it become one set.
    rows = np.vstack([np.column_stack([each.options, each.plans]) for each in (first, last)])
    distinct, merged_into = sorted_distinct_rows(rows)
    shared = NodeLayer(np.zeros(len(distinct), int), distinct[:, 0], distinct[:, 1:])
    numbers = {entry: merged_into[: len(first.options)], len(layers) - 1: merged_into[len(first.options) :]}
    layers = [shared if turn in numbers else layer for turn, layer in enumerate(layers)]
    graph = []
    for turn, stage in enumerate(stages):
        plans = layers[turn].plans
        successors = numbers[turn + 1][plans] if turn + 1 in numbers else plans
        graph.append(_graph_layer(stage, successors, layers[turn + 1].options))
    return Strategy(graph=tuple(layer for layer in graph if not is_marker(layer.decision)))


def graph_turns(cycle: Cycle, steps: list[StageArrays]) -> list[GraphTurn]:
    """Return the turns of a graph of the cycle's decisions. The last ends in the first decision of period 2 again."""
    stages, loop_start = cycle.deciding_stages, cycle.loop_start
    layers = [*range(len(stages)), loop_start - 1]
    return [
        GraphTurn(step.transition, layer, stages[layer], following)
        for step, layer, following in zip(steps, layers, following_layers(len(steps), loop_start))
    ]


def graph_value(cycle: Cycle, strategy: Strategy, factor: float, limits: Limits) -> float:
    """Return the value of a strategy that is a graph of the cycle's decisions."""
    steps = compile_all(cycle.stages, limits).steps
    return start_value(steps, _graph_controller(graph_turns(cycle, steps), strategy.graph), cycle.loop_start, factor)


def _graph_controller(turns: list[GraphTurn], graph: Sequence[GraphLayer]) -> list[NodeLayer]:
    """Return a graph as a controller, with a node for each of its steps in each known state."""
    layers, choices = [], np.zeros(1, int)
    for transition, position, stage, _ in turns:
        known_count = transition.chances.shape[1]
        step, known = np.divmod(np.arange(len(choices) * known_count), known_count)
        successors = successors_by_observation(graph[position], stage)[step]
        plans = successors * stage.cells(stage.end.known) + transition.next_known[choices[step], known]
        layers.append(NodeLayer(known, choices[step], plans))
        choices = graph[position].choices.astype(int)
    return layers


def _graph_layer(stage: Stage, successors: np.ndarray, choices: np.ndarray) -> GraphLayer:
    successors = successors.reshape(len(successors), *stage.observation_shape)
    idle = idle_axes(successors)
    inputs = stage.network.names(each for axis, each in enumerate(stage.observed, 1) if axis not in idle)
    return GraphLayer(stage.decision, inputs, successors.min(idle), choices)
