"""The likeliest explanations of the evidence, by simulated annealing from many starts at once."""

from typing import NamedTuple

import numpy as np

from influence.engine.contraction import log_of
from influence.engine.planning.requisite import ancestral_tables
from influence.engine.sampling.guides import MOST_GUIDING_CELLS
from influence.engine.sampling.histories import Histories, normalised
from influence.model.budget import costs
from influence.model.network import Network

STARTS, MOST_SWEEPS = 500, 20
HOTTEST = 4.0  # the temperature of the first sweep, which falls to 1
GREEDY_SWEEPS = 2  # that follow, and take each variable's likeliest state
FOR_ZERO = 1e-6  # of a table's least other entry: it stands for a 0, so that the search can cross what is impossible
LEAST_SHARE = 1e-6  # for an explanation to matter


class Explanations(NamedTuple):
    """Histories of the causes of the evidence, and the share of the posterior that each stands for."""

    histories: Histories
    shares: np.ndarray

    def states_in(self, number: int) -> dict[int, int]:
        return {variable: int(states[number]) for variable, states in self.histories.items()}


class ExplanationSearch:
    """Finds likely histories by moving the `free` causes of the evidence, which have up to `most_states`.

    A large table that is not built yet is left so, and the variables in it stay as they start.
    """

    def __init__(self, network: Network, most_states: float) -> None:
        self._network, self._causes = network, ancestral_tables(network, [])
        self._tables: dict[int, np.ndarray] = {}
        held: set[int] = set()
        for owner in self._causes:
            family = network.families[owner]
            if callable(network.variables[owner].table) and network.cells(family) > MOST_GUIDING_CELLS:
                held.update(family)
            else:
                self._tables[owner] = network.table(owner)
        self._floors = {at: FOR_ZERO * table.min(where=table > 0, initial=1) for at, table in self._tables.items()}
        self.free = [at for at in self._causes if 1 < network.sizes[at] <= most_states and at not in held]

    def run(self, starts: Histories, seconds: float) -> Explanations:
        """Return the histories that `STARTS` others lead to, in about so many seconds.

        Those that climb to the same peak of the posterior divide its share, which goes by its height. The peaks
        themselves would not do: among many variables a peak is far from typical, and so is its weight.
        """
        sweeps = min(int(seconds / self._sweep_seconds()), MOST_SWEEPS)
        causes = {at: starts[at] for at in self._causes if at in starts}
        drawn = self._swept(causes, [*np.geomspace(HOTTEST, 1, sweeps), 1])
        peaks = self._swept(drawn, [0] * GREEDY_SWEEPS)
        _, peak_of, climbers = np.unique(list(peaks.values()), axis=1, return_inverse=True, return_counts=True)
        shares = normalised(self._log_probabilities(peaks) - np.log(climbers[peak_of.ravel()]))
        kept = (shares > LEAST_SHARE) & (self._log_probabilities(drawn) > -np.inf)
        return Explanations({at: states[kept] for at, states in drawn.items()}, shares[kept])

    def _log_probabilities(self, histories: Histories) -> np.ndarray:
        return sum((log_of(self._entries(owner, histories)) for owner in self._tables), np.zeros(STARTS))

    def _swept(self, starts: Histories, temperatures: list[float]) -> Histories:
        """Return the histories after a sweep of Gibbs sampling at each temperature."""
        random, histories = np.random.default_rng(0), dict(starts)
        for temperature in temperatures:
            for variable in self.free:
                scores = self._scores(variable, histories)
                # With Gumbel noise added, each state scores highest in proportion to its probability.
                scores += temperature * random.gumbel(size=scores.shape)
                histories[variable] = scores.argmax(0).astype(starts[variable].dtype)
        return histories

    def _scores(self, variable: int, histories: Histories) -> np.ndarray:
        """Return the log-probability [state, history] of a variable given all others, but for a constant."""
        size = self._network.sizes[variable]
        every_state = {variable: np.arange(size)[:, None]}
        scores = np.zeros((size, STARTS))
        for owner in self._tables_with(variable):
            states = {each: histories[each] for each in self._network.families[owner]} | every_state
            entries = self._entries(owner, states)
            scores += log_of(np.maximum(entries, self._floors[owner]))
        return scores

    def _tables_with(self, variable: int) -> list[int]:
        return [owner for owner in (variable, *self._network.children[variable]) if owner in self._tables]

    def _entries(self, owner: int, histories: Histories) -> np.ndarray:
        return np.asarray(self._tables[owner][*(histories[each] for each in self._network.families[owner])])

    def _sweep_seconds(self) -> float:
        passes = sum(self._network.sizes[at] * (8 + 4 * len(self._tables_with(at))) for at in self.free)
        return passes * (costs.SECONDS_PER_SAMPLING_PASS + costs.SECONDS_PER_SAMPLED_CELL * STARTS)
