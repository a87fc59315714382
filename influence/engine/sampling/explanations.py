"""The likeliest explanations of the evidence, by simulated annealing from many starts at once."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from influence.engine.contraction import log_of
from influence.engine.sampling.histories import Histories, normalised
from influence.model.network import Network

HOTTEST = 4.0  # the temperature of the first sweep, which falls to 1
GREEDY_SWEEPS = 2  # that follow, and take each variable's likeliest state
LEAST_ENTRY = 1e-9  # stands for a 0, so that the search can cross what is impossible
LEAST_PEAK = 1e-4  # beside the highest, for an explanation to matter


class Explanations(NamedTuple):
    """Histories of the causes of the evidence, likeliest first, and each one's share of their probability."""

    histories: Histories
    shares: np.ndarray

    def states_in(self, rank: int) -> dict[int, int]:
        return {variable: int(states[rank]) for variable, states in self.histories.items()}


def likely_explanations(
    network: Network, tables: Mapping[int, np.ndarray], starts: Histories, free: Collection[int], sweeps: int
) -> Explanations:
    """Return the peaks of the product of `tables` that are found by moving the `free` variables of `starts`."""
    peaks = _annealed(network, tables, starts, free, sweeps)
    heights = np.zeros(len(next(iter(peaks.values()))))
    for owner, table in tables.items():
        heights += log_of(table)[*(peaks[each] for each in network.families[owner])]
    _, distinct = np.unique(list(peaks.values()), axis=1, return_index=True)
    in_order = distinct[np.argsort(-heights[distinct], kind="stable")]
    kept = in_order[heights[in_order] > heights.max() + np.log(LEAST_PEAK)]
    return Explanations({variable: states[kept] for variable, states in peaks.items()}, normalised(heights[kept]))


def _annealed(
    network: Network, tables: Mapping[int, np.ndarray], starts: Histories, free: Collection[int], sweeps: int
) -> Histories:
    """Return the histories after sweeps of Gibbs sampling at a falling temperature."""
    random, histories = np.random.default_rng(0), dict(starts)
    logs = {owner: np.log(np.maximum(table, LEAST_ENTRY)) for owner, table in tables.items()}
    for temperature in [*np.geomspace(HOTTEST, 1, sweeps), *[0] * GREEDY_SWEEPS]:
        for variable in free:
            states = histories[variable]
            every_state = np.arange(network.sizes[variable])[:, None]
            # With Gumbel noise added, each state scores highest in proportion to its probability.
            scores = temperature * random.gumbel(size=(len(every_state), len(states)))
            for owner in logs.keys() & {variable, *network.children[variable]}:
                family = network.families[owner]
                scores += logs[owner][*(every_state if each == variable else histories[each] for each in family)]
            histories[variable] = scores.argmax(0).astype(states.dtype)
    return histories
