"""Steering draws towards the evidence, by a mixture of proposals (multiple importance sampling).

The first proposal comes from loopy belief propagation. That settles on one explanation of the evidence, and may all but
hide a rival, which no standard error would then reveal. So each rival that a search finds gets a proposal of its own.
"""

import math
from collections.abc import Mapping
from copy import copy
from functools import reduce
from itertools import accumulate

import numpy as np

from influence.engine.contraction import log_of
from influence.engine.planning.requisite import ancestral_tables
from influence.engine.sampling.guides import MOST_GUIDING_CELLS, Guide, find_guides, guides_towards
from influence.engine.sampling.histories import Histories, table_rows
from influence.model.network import Network


class Steering:
    """The `guides` of those `uncertain` variables that the evidence bears on, under each of so many `proposals`.

    A variable with more than `most_states` is not steered.
    """

    def __init__(self, network: Network, uncertain: Mapping[int, np.ndarray], most_states: float) -> None:
        self._network = network
        self._tables = {
            at: network.table(at)
            for at in ancestral_tables(network, [])
            if network.cells(network.families[at]) <= MOST_GUIDING_CELLS
        }
        found = find_guides(network, self._tables)
        self.guides = {at: found[at] for at in uncertain if at in found and network.sizes[at] <= most_states}
        self.proposals = 1
        self._own_logs = {at: log_of(uncertain[at].reshape(-1, network.sizes[at]).T) for at in self.guides}

    @property
    def memory(self) -> int:
        guides = sum(guide.logs.nbytes for own in self.guides.values() for guide in own)
        return guides + sum(logs.nbytes for logs in self._own_logs.values())

    def draw(
        self, position: int, histories: Histories, followed: np.ndarray, uniform: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return a variable's state in each history, by the proposal that it has `followed` and its `uniform` number.

        With them come the log-weights [proposal, history] that would make up for each proposal alone.
        """
        own_logs, chances = self._chances(position, histories, len(uniform))
        own_chances = np.choose(followed, chances) if self.proposals > 1 else chances[0]
        sums = np.array(list(accumulate(own_chances)))  # `cumsum` is slow along a short axis
        states = (sums[:-1] <= sums[-1] * uniform).sum(0, dtype=np.min_scalar_type(len(sums)))
        return states, _log_weights(own_logs, chances, states)

    def log_weights(self, histories: Histories, count: int) -> np.ndarray:
        """Return the log-weights that would make up for the steering, had these histories been drawn."""
        each_draw = (_log_weights(*self._chances(at, histories, count), histories[at]) for at in self.guides)
        return mixed(sum(each_draw, np.zeros((self.proposals, count))))

    def with_proposal(self, explanation: Mapping[int, int]) -> "Steering":
        """Return it with one more proposal, which favours the histories near an explanation."""
        added = guides_towards(self._network, self._tables, explanation)
        wider = copy(self)
        wider.proposals += 1
        wider.guides = {
            at: [Guide(old.inputs, np.concatenate([old.logs, new.logs])) for old, new in zip(guides, added[at])]
            for at, guides in self.guides.items()
        }
        return wider

    def _chances(self, position: int, histories: Histories, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the variable's log-probabilities [state, history], and its unscaled chances under each proposal."""
        network = self._network
        own_logs = self._own_logs[position].take(table_rows(network, network.parents[position], histories, count), 1)
        guides = self.guides[position]
        entries = (guide.logs.take(table_rows(network, guide.inputs, histories, count), 2) for guide in guides)
        logs = reduce(np.add, entries, own_logs)
        chances = np.exp(logs - logs.max(1, keepdims=True, initial=-1e300))
        # About one draw in each history is left to chance, lest the guides hide a state that they underrate.
        chances += (logs > -np.inf) / (len(self.guides) * len(own_logs))
        return own_logs, chances


def _log_weights(own_logs: np.ndarray, chances: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Return the log of the states' probability over their chance under each proposal. What is impossible weighs 0."""
    cells = states.astype(np.intp) * len(states) + np.arange(len(states))
    drawn = chances.reshape(len(chances), own_logs.size).take(cells, 1)
    return own_logs.take(cells) + log_of(np.divide(chances.sum(1), drawn, out=np.zeros(drawn.shape), where=drawn > 0))


def mixed(log_weights: np.ndarray) -> np.ndarray:
    """Return the log-weights under an even mixture of the proposals: the harmonic mean of those under each."""
    return np.asarray(math.log(len(log_weights)) - np.logaddexp.reduce(-log_weights))
