"""The strategies of a network that has too many situations to list, reached through the ordinary solver.

It cannot be branched on, so the answer is the best strategy that some multipliers make optimal, with their bound.
"""

import math
from collections.abc import Sequence

import numpy as np

from influence.engine.inference.marginals import joint_posterior
from influence.engine.requirements.spaces.features import Features
from influence.engine.requirements.spaces.protocol import Contender, Restriction, UnbranchedSpace
from influence.engine.requirements.spaces.situations import too_many_situations
from influence.engine.requirements.spaces.sums import Sums, added, means_of, reweighted
from influence.engine.solver import optimise
from influence.engine.transforms import deterministic_variable, follow
from influence.model.binding.statistics import Sum
from influence.model.budget import costs
from influence.model.budget.clock import GRACE_SECONDS, Deadline
from influence.model.budget.limits import Limits
from influence.model.network import Network, Variable
from influence.model.nodes import UTILITY
from influence.model.strategy import Policy

SOLVE_SHARE = 1 / 16  # of the time that is left, for one solve
MOST_TALLY_BYTES = 2**28


class SolverSpace(UnbranchedSpace):
    """A `StrategySpace`. The followed sums are tallied in a chain of variables, of which the last is the ending."""

    def __init__(self, network: Network, sums: Sums, limits: Limits) -> None:
        self._limits, self._deadline = limits.quiet()._replace(may_estimate=False), Deadline(limits.seconds)
        tallies, values = _tallies(network, sums.followed, limits)
        self._network = network.replace(tallies)
        self._ending = tuple(each.name for each in tallies[-1:])
        self.features = Features(sums.averaged, dict(zip(sums.followed, values.T)), len(values))

    def best(self, weights: np.ndarray, restrictions: Sequence[Restriction]) -> tuple[float, Contender | None]:
        coefficients: dict[str, float] = {}
        for weight, terms in zip(weights.tolist(), self.features.averaged):
            for name, coefficient in terms:
                coefficients[name] = coefficients.get(name, 0.0) + weight * coefficient
        by_ending = self.features.chances(weights)
        ending = Variable("\0ending", UTILITY, 1, self._ending, by_ending if self._ending else by_ending.reshape(()))
        limits = self._limits.with_seconds(max(self._deadline.left * SOLVE_SHARE, GRACE_SECONDS))
        outcome = optimise(reweighted(self._network, coefficients).replace([ending]), limits)
        if outcome.value == -math.inf:
            return outcome.upper_bound, None
        followed = follow(self._network, outcome.strategy)
        chances = joint_posterior(followed, self._ending, self._limits)[0] if self._ending else np.ones(1)
        vector = np.concatenate([means_of(followed, self.features.averaged, self._limits), chances])
        return outcome.upper_bound, Contender(vector, lambda: outcome.strategy)


def _tallies(network: Network, sums: Sequence[Sum], limits: Limits) -> tuple[list[Variable], np.ndarray]:
    """Return a variable for the sums after each of their utilities, and the sums in each state of the last one."""
    coefficients = [dict(each) for each in sums]
    tallies: list[Variable] = []
    values = np.zeros((1, len(sums)))
    for position in network.of_kind(UTILITY):
        utility = network.variables[position]
        own = np.array([each.get(utility.name, 0.0) for each in coefficients])
        if not own.any():
            continue
        rows = len(values) * network.cells(network.parents[position])
        _require_room(limits, costs.BYTES_PER_PATH * rows)
        table = utility.built()
        gains = np.where(table > -np.inf, table, 0).reshape(1, -1, 1) * own
        after = added(values[:, None, :], gains).reshape(rows, -1)
        shape = (*(each.size for each in tallies[-1:]), *table.shape)
        values, states = np.unique(after, axis=0, return_inverse=True)
        _require_room(limits, costs.BYTES_PER_SCANNED_CELL * rows * len(values))
        inputs = (*(each.name for each in tallies[-1:]), *utility.parents)
        policy = Policy(inputs, states.reshape(shape))
        tallies.append(deterministic_variable(f"\0sums up to {utility.name}", len(values), policy))
    return tallies, values


def _require_room(limits: Limits, memory: float) -> None:
    if memory > MOST_TALLY_BYTES:
        raise too_many_situations()
    limits.require("following the total", memory=memory)
