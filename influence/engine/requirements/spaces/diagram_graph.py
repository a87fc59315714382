"""The graph of situations of an ordinary diagram, and the strategy that a choice in each situation stands for.

With perfect recall a situation is a history. Without it, histories are told apart only while they are few. After that
a situation is what the decision observes, with the state of the world just after the decision before: like the
junction-tree relaxation of Parmentier and others (2020), this grows only in step with the number of decisions.
"""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from influence.engine.requirements.spaces.paths import Column, OpenPaths, visiting_order
from influence.engine.requirements.spaces.protocol import Divisible
from influence.engine.requirements.spaces.situations import (
    MOST_CHOICES,
    SituationGraph,
    SituationLayer,
    too_many_situations,
)
from influence.engine.requirements.spaces.sums import Sums
from influence.model.budget.limits import Limits
from influence.model.network import Network
from influence.model.nodes import DECISION
from influence.model.strategy import FIRST_OPTION, GraphLayer, Policy, Strategy
from influence.model.tables.grouping import group_numbers, representatives

FEW_HISTORIES = 256
MOST_TABLE_ROWS = 2**20  # of a policy over the whole history; larger ones make a policy graph


class _DecisionTurn(NamedTuple):
    """One decision's situations: the choice that each follows from, and what it has seen since, as one number."""

    decision: int
    inputs: list[int]
    origins: np.ndarray
    seen: np.ndarray


def diagram_graph(network: Network, sums: Sums, limits: Limits, divisible: Divisible) -> SituationGraph:
    """Return the graph, or refuse one that is too large."""
    builder = _GraphBuilder(network, OpenPaths(network, sums, limits), divisible)
    for position, closed in visiting_order(network):
        if network.variables[position].kind == DECISION:
            builder.decide(position, closed)
        else:
            builder.paths.take_in(position)
            builder.paths.close(closed)
    return builder.graph()


class _GraphBuilder:
    """Makes a layer at each decision, from the paths since the one before. Their marks are the state just after it."""

    def __init__(self, network: Network, paths: OpenPaths, divisible: Divisible) -> None:
        self.network, self.paths, self._divisible = network, paths, divisible
        self._layers: list[SituationLayer] = []
        self._gains: list[np.ndarray] = []
        self._turns: list[_DecisionTurn] = []
        self._latest = SituationLayer(np.zeros(1, int), np.ones((1, 1), bool), csr_array((1, 0)))
        self._known: set[int] = set()

    def decide(self, position: int, closed: Sequence[int]) -> None:
        """End the latest layer at a decision's situations, and start the paths anew from each of its choices."""
        network, paths = self.network, self.paths
        self._settle_choices()
        inputs = [each for each in network.parents[position] if each not in self._known]
        if network.perfect_recall:
            self._known |= {*inputs, position}
        seen = paths.joint_states(inputs)
        situations = self._situations((seen, network.cells(inputs)))
        members = representatives(situations)
        self._require_few(len(members), position)
        turn = _DecisionTurn(position, inputs, paths.origins[members], seen[members])
        onward = csr_array((paths.weights, (paths.origins, situations)), (self._latest.is_allowed.size, len(members)))
        self._turns.append(turn)
        self._layers.append(self._latest._replace(onward=onward))
        self._latest = self._layer(turn, members)

        paths.weights = paths.weights / np.bincount(situations, paths.weights)[situations]
        paths.origins, paths.marks = situations, np.zeros(len(paths), int)
        paths.take_in(position)
        paths.origins = paths.origins * network.sizes[position] + paths.states.get(position, 0)
        paths.close(closed)
        if not network.perfect_recall:
            paths.marks = group_numbers(paths.state_columns(), len(paths))

    def _situations(self, seen: Column) -> np.ndarray:
        """Return each path's situation: by its history or, where that makes fewer, by its mark."""
        paths = self.paths
        by_history = group_numbers([(paths.origins, self._latest.is_allowed.size), seen], len(paths))
        if self.network.perfect_recall or by_history.max() < FEW_HISTORIES:
            return by_history
        by_state = group_numbers([(paths.marks, int(paths.marks.max()) + 1), seen], len(paths))
        return min(by_history, by_state, key=np.max)

    def _layer(self, turn: _DecisionTurn, members: np.ndarray) -> SituationLayer:
        """Return the layer after the latest, which leads nowhere yet. `members` has a path in each situation."""
        network = self.network
        rows = np.arange(len(members)) if network.perfect_recall else np.unique(turn.seen, return_inverse=True)[1]
        is_divisible = self._latest.is_divisible[turn.origins // self._latest.is_allowed.shape[1]]
        for each, name in zip(turn.inputs, network.names(turn.inputs)):
            if name in self._divisible:
                is_divisible = is_divisible | self._divisible[name][self.paths.states[each][members]]
        is_allowed = np.ones((len(rows), network.sizes[turn.decision]), bool)
        return SituationLayer(rows, is_allowed, csr_array((0, 0)), is_divisible=is_divisible, seen=turn.seen)

    def _settle_choices(self) -> None:
        """Note what the latest choices gain on the way, and follow no further those that can reach a forbidden cell."""
        paths, is_allowed = self.paths, self._latest.is_allowed.reshape(-1)
        gains = [np.bincount(paths.origins, paths.weights * each, is_allowed.size) for each in paths.gained]
        self._gains.append(np.reshape(gains, (-1, is_allowed.size)).T)
        is_allowed[paths.origins[paths.is_forbidden]] = False
        is_kept = is_allowed[paths.origins] & (paths.weights > 0)
        if not is_kept.all():
            paths.select(np.flatnonzero(is_kept) if is_kept.any() else np.zeros(1, int))
        paths.gained = np.zeros_like(paths.gained)

    def _require_few(self, count: int, position: int) -> None:
        """Refuse a decision with so many situations, as soon as the choices that must follow are too many."""
        network = self.network
        later = [network.sizes[each] for each in network.decisions if each >= position]
        least = count * math.prod(later if network.perfect_recall and not network.forbids else later[:1])
        if least + sum(layer.is_allowed.size for layer in self._layers) > MOST_CHOICES:
            raise too_many_situations()

    def graph(self) -> SituationGraph:
        self._settle_choices()
        paths, count = self.paths, self._latest.is_allowed.size
        layers = [*self._layers, self._latest._replace(onward=csr_array((count, 0)))]
        endings, features = paths.endings()
        earlier = sum(layer.is_allowed.size for layer in self._layers)
        shape = (earlier + count, features.ending_count)
        chances = csr_array((paths.weights, (earlier + paths.origins, endings)), shape)
        yields = hstack([csr_array(np.concatenate(self._gains)), chances], format="csr")
        return SituationGraph(layers, yields, features, partial(_strategy, self.network, self._turns))


def _strategy(
    network: Network, turns: Sequence[_DecisionTurn], options: np.ndarray, is_reached: np.ndarray
) -> Strategy:
    """Return tables over what each decision needs to know or, where the history is too long for that, a graph."""
    starts = np.cumsum([1, *(len(turn.seen) for turn in turns)])
    chosen = [options[start:end] for start, end in pairwise(starts)]
    reached = [is_reached[start:end] for start, end in pairwise(starts)]
    history = [each for turn in turns for each in (*turn.inputs, turn.decision)][:-1]
    if network.perfect_recall and network.cells(history) > MOST_TABLE_ROWS:
        return _policy_graph(network, turns, chosen, reached)
    policies = {}
    inputs: list[int] = []
    cells_by_choice = np.zeros(1, int)
    for turn, own, own_reached in zip(turns, chosen, reached):
        inputs, cells = [*inputs, *turn.inputs], turn.seen
        if network.perfect_recall:
            cells = cells_by_choice[turn.origins] * network.cells(turn.inputs) + turn.seen
        name = network.variables[turn.decision].name
        policies[name] = _smallest_policy(network, inputs, cells, own, own_reached)
        size = network.sizes[turn.decision]
        cells_by_choice = (cells[:, None] * size + np.arange(size)).ravel()
        inputs = [*inputs, turn.decision] if network.perfect_recall else []
    return Strategy(policies)


def _smallest_policy(
    network: Network, inputs: list[int], cells: np.ndarray, options: np.ndarray, is_reached: np.ndarray
) -> Policy:
    """Return the policy without each input that the situations reached do not need, trying the oldest first."""
    if not inputs:
        return FIRST_OPTION if not is_reached.any() else Policy((), np.asarray(options[is_reached][0]))
    states = dict(zip(inputs, np.unravel_index(cells, [network.sizes[each] for each in inputs])))

    def table_over(kept: list[int]) -> tuple[np.ndarray, bool]:
        table = np.zeros([1, *(network.sizes[each] for each in kept)], int)
        places = (np.zeros(len(cells), int), *(states[each] for each in kept))
        table[places] = options
        reached_places = tuple(each[is_reached] for each in places)
        table[reached_places] = options[is_reached]
        return table[0, ...], bool((table[reached_places] == options[is_reached]).all())

    kept = inputs
    for dropped in inputs:
        fewer = [each for each in kept if each != dropped]
        if table_over(fewer)[1]:
            kept = fewer
    return Policy(network.names(kept), table_over(kept)[0])


def _policy_graph(
    network: Network, turns: Sequence[_DecisionTurn], chosen: Sequence[np.ndarray], reached: Sequence[np.ndarray]
) -> Strategy:
    """Return the strategy as a graph, in which the situations that are reached and go on alike are one node."""
    nodes_by_turn: list[np.ndarray] = []  # each node's option, and then the node that each observation leads to
    onward = np.zeros((len(chosen[-1]), 0), int)
    for at in reversed(range(len(turns))):
        turn, is_reached = turns[at], reached[at]
        nodes, which = np.unique(np.column_stack([chosen[at], onward])[is_reached], axis=0, return_inverse=True)
        nodes_by_turn.insert(0, nodes)
        size_before = network.sizes[turns[at - 1].decision] if at else 1
        onward = np.zeros((len(chosen[at - 1]) if at else 1, network.cells(turn.inputs)), int)
        onward[turn.origins[is_reached] // size_before, turn.seen[is_reached]] = which.ravel()
    layers = []
    for turn, nodes in zip(turns, nodes_by_turn):
        successors = onward.reshape(len(onward), *(network.sizes[each] for each in turn.inputs))
        name = network.variables[turn.decision].name
        layers.append(GraphLayer(name, network.names(turn.inputs), successors, nodes[:, 0]))
        onward = nodes[:, 1:]
    return Strategy(graph=tuple(layers))
