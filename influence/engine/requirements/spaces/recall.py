"""Strategies that recall, on the graph of situations of a network that does not: point-based value iteration.

Such a graph is a partially observable Markov decision process, in which a situation is the hidden state and its row
the observation. Plans are backed up at sampled beliefs only (Pineau, Gordon and Thrun, 2003), so it gives no bound.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from influence.engine.requirements.spaces.protocol import Contender, Restriction, UnbranchedSpace
from influence.engine.requirements.spaces.situations import SituationGraph, SituationLayer
from influence.model.budget import costs
from influence.model.budget.clock import Deadline
from influence.model.network import Network
from influence.model.strategy import GraphLayer, Strategy

MOST_BELIEFS = 512  # in each layer, of which half are drawn anew in each round
MOST_VALUES = 2**25  # in a round: one for each choice and each plan after it
MOST_RULES = 2**17  # of all plans together, since every strategy that is found is kept
MOST_ROUNDS = 4
EXPLORING = 0.2  # the chance that a sampled run takes an option at random
LEAST_GAIN = 1e-3  # as a share of the value, to be worth another round
LEAST_WEIGHT = 1e-12  # of a situation that every belief rules out


class _Plans(NamedTuple):
    """Ways to go on from one layer. For each plan and row: the option to take, and the plan of the next layer."""

    options: np.ndarray
    successors: np.ndarray


class RecallSpace(UnbranchedSpace):
    """A `StrategySpace` whose `best` gives the value of the best that it finds in place of a bound."""

    def __init__(self, graph: SituationGraph, network: Network, memory: float, deadline: Deadline) -> None:
        self.features, self._graph, self._network, self._deadline = graph.features, graph, network, deadline
        self._random = np.random.default_rng(0)
        by_values = min(MOST_VALUES, memory / costs.BYTES_PER_PLAN_VALUE) / graph.choice_starts[-1]
        by_rules = MOST_RULES / max(sum(network.cells(network.parents[each]) for each in network.decisions), 1)
        self._sample_size = math.ceil(min(MOST_BELIEFS, by_values, by_rules) / 2)
        self._beliefs = self._sampled_beliefs(None)
        self._found: list[Contender] = []

    def best(self, weights: np.ndarray, restrictions: Sequence[Restriction]) -> tuple[float, Contender | None]:
        """Improve on the best found so far, with beliefs that are drawn along the latest plans, while that gains."""
        best = max(self._found, key=lambda each: weights @ each.vector, default=None)
        value = float(weights @ best.vector) if best else -math.inf
        gains = np.split(self._graph.gains(weights), self._graph.choice_starts[1:-1])
        for done in range(MOST_ROUNDS):
            if self._deadline.has_passed:
                break
            older = self._beliefs
            reached, plans = self._backed_up(gains)
            newer = self._sampled_beliefs(plans)
            self._beliefs = [vstack([new, old[: self._sample_size]], format="csr") for new, old in zip(newer, older)]
            if reached - LEAST_GAIN * abs(reached) > value:
                value, best = reached, Contender(self._vector(plans), partial(self._strategy, plans))
                self._found.append(best)
            elif done:
                break
        return value, best

    def _backed_up(self, gains: Sequence[np.ndarray]) -> tuple[float, list[_Plans]]:
        """Return the value at the start, and each layer's plans: the best for each of its beliefs."""
        plans, values = [], np.zeros((0, 1))  # of each plan of the next layer, in each of its situations
        for layer, own, beliefs in reversed(list(zip(self._graph.layers, gains, self._beliefs))):
            plan_count = values.shape[1]
            by_way = (own[:, None] + layer.onward @ values).reshape(len(layer.rows), -1)  # an option and a plan
            ways = np.unique(_best_ways(beliefs, layer, by_way), axis=0)
            values = np.take_along_axis(by_way, ways.T[layer.rows], 1)
            plans.append(_Plans(*np.divmod(ways, plan_count)))
        return values.item(), plans[::-1]

    def _sampled_beliefs(self, plans: Sequence[_Plans] | None) -> list[csr_array]:
        """Return each layer's beliefs in some runs, which mostly follow the plans or, with none, act at random."""
        count, found = self._sample_size, []
        beliefs, following = csr_array(np.ones((count, 1))), np.zeros(count, int)
        for at, layer in enumerate(self._graph.layers):
            found.append(beliefs)
            chances = np.cumsum((beliefs @ _row_indicators(layer)).toarray(), 1)
            rows = (chances > self._random.random((count, 1)) * chances[:, -1:]).argmax(1)
            options = self._random.integers(layer.is_allowed.shape[1], size=count)
            if plans:
                is_exploring = self._random.random(count) < EXPLORING
                options = np.where(is_exploring, options, plans[at].options[following, rows])
                following = plans[at].successors[following, rows]
            entries = beliefs.tocoo()
            is_seen = layer.rows[entries.col] == rows[entries.row]
            runs, situations, weights = entries.row[is_seen], entries.col[is_seen], entries.data[is_seen]
            weights = weights / np.bincount(runs, weights)[runs]
            choices = situations * layer.is_allowed.shape[1] + options[runs]
            beliefs = csr_array((weights, (runs, choices)), (count, layer.is_allowed.size)) @ layer.onward
        return found

    def _vector(self, plans: Sequence[_Plans]) -> np.ndarray:
        """Return the features of following the plans from the start."""
        flow, made = csr_array(np.ones((1, 1))), []  # for each plan, into each situation
        for layer, own in zip(self._graph.layers, plans):
            entries = flow.tocoo()
            at = entries.row, layer.rows[entries.col]
            choices = entries.col * layer.is_allowed.shape[1] + own.options[at]
            shape = own.successors.max() + 1, layer.is_allowed.size
            made.append(np.bincount(choices, entries.data, layer.is_allowed.size))
            flow = csr_array((entries.data, (own.successors[at], choices)), shape) @ layer.onward
        return self._graph.vector(np.concatenate(made))

    def _strategy(self, plans: Sequence[_Plans]) -> Strategy:
        """Return the plans as a policy graph, with a node for each option and next plan that can come together."""
        network, graph = self._network, []
        following = plans[0].successors[0]  # for each node of the layer before
        for decision, layer, own in zip(network.decisions, self._graph.layers[1:], plans[1:]):
            ways = np.stack([own.options[following], own.successors[following]], -1)
            nodes, by_row = np.unique(ways.reshape(-1, 2), axis=0, return_inverse=True)
            inputs = network.parents[decision]
            successors = np.zeros((len(following), network.cells(inputs)), int)
            successors[:, layer.seen] = by_row.reshape(len(following), -1)[:, layer.rows]
            successors = successors.reshape(-1, *(network.sizes[each] for each in inputs))
            graph.append(GraphLayer(network.variables[decision].name, network.names(inputs), successors, nodes[:, 0]))
            following = nodes[:, 1]
        return Strategy(graph=tuple(graph))


def _row_indicators(layer: SituationLayer) -> csr_array:
    """Return the matrix that has a 1 for each situation and its row."""
    return csr_array((np.ones(len(layer.rows)), (np.arange(len(layer.rows)), layer.rows)))


def _best_ways(beliefs: csr_array, layer: SituationLayer, by_way: np.ndarray) -> np.ndarray:
    """Return the best column of `by_way` for each belief and row. A row that a belief rules out goes by all of them."""
    indicators, entries = _row_indicators(layer), beliefs.tocoo()
    pooled = np.bincount(entries.col, entries.data, len(layer.rows))
    ways = np.tile((indicators.T.multiply(np.maximum(pooled, LEAST_WEIGHT)) @ by_way).argmax(1), (beliefs.shape[0], 1))
    pairs, which = np.unique(entries.row * ways.shape[1] + layer.rows[entries.col], return_inverse=True)
    after_seeing = csr_array((entries.data, (which, entries.col)), (len(pairs), len(layer.rows)))
    ways.flat[pairs] = (after_seeing @ by_way).argmax(1)
    return ways
