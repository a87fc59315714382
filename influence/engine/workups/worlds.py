"""A work-up as beliefs over a list of worlds, in each of which the tests' results are independent."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from influence.engine.inference.marginals import marginal
from influence.engine.objective import EXPECTED_UTILITY
from influence.model.budget.limits import Limits
from influence.model.errors import ImpossibleEvidenceError
from influence.model.graph import reachable
from influence.model.network import Network, Variable
from influence.model.nodes import UTILITY

FORBIDDEN_FACTOR = 100.0  # of the largest utility


class FlagTerm(NamedTuple):
    """The utilities that depend on whether some `tests` are done, by their positions.

    `table` has a row for each set of them, whose bits are in that order, and then axes of worlds and options, which
    may have length 1. `hopeful` has the most that each entry can become if more tests are done.
    """

    tests: list[int]
    table: np.ndarray
    hopeful: np.ndarray

    @classmethod
    def of(cls, tests: list[int], table: np.ndarray) -> "FlagTerm":
        """Make it from a table that has an axis for each flag."""
        hopeful = table
        for axis in range(len(tests)):
            hopeful = np.flip(np.maximum.accumulate(np.flip(hopeful, axis), axis), axis)
        shape = (-1, *table.shape[len(tests) :])
        return cls(tests, table.reshape(shape), hopeful.reshape(shape))

    def rows(self, done: np.ndarray) -> np.ndarray:
        """Return the row for each set of tests, which has a bit for each test of the work-up."""
        rows = np.zeros(len(done), int)
        for test in self.tests:
            rows = 2 * rows + (done >> test & 1)
        return rows


class Worlds:
    """The possible states of all that the tests depend on and that the network's one decision observes.

    `likelihoods` has an array for each test, with a row for each result. The `prices` are terms that depend on nothing
    but the tests done, and the `payoffs` are the other terms.
    """

    def __init__(self, network: Network, limits: Limits) -> None:
        ((decision, self.workup),) = network.workups.items()
        self.decision = network[decision]
        self.observed = [name for name in self.decision.parents if network[name].size > 1]
        self.names = world_names(network, self.decision)
        self._limits = limits
        flags = [network[test.flag].at_random() for test in self.workup.tests]
        self._network = network.replace([self.decision.at_random(), *flags])
        logs = marginal(self._network, self.names, limits).log_probability
        if logs.max() == -np.inf:
            raise ImpossibleEvidenceError.plain()
        self._possible = np.flatnonzero(logs > -np.inf)
        self.states = dict(zip(self.names, np.unravel_index(self._possible, logs.shape or (1,))))
        prior = np.exp(np.ravel(logs)[self._possible] - logs.max())
        self.prior = prior / prior.sum()
        self.likelihoods = [self._likelihoods(name) for name in self.workup.names]
        self.prices: list[FlagTerm] = []
        self.payoffs: list[FlagTerm] = []
        self._add_terms()

    def size_of(self, name: str) -> int:
        return self._network[name].size

    def _likelihoods(self, test: str) -> np.ndarray:
        """Return the chance of each result in each world."""
        network = self._network
        if test in self.states:
            return (np.arange(network[test].size)[:, None] == self.states[test]).astype(float)
        position = network.index[test]
        rows = network.table(position)[tuple(self.states[name] for name in network.names(network.parents[position]))]
        return np.broadcast_to(rows, (len(self.prior), network[test].size)).T

    def _add_terms(self) -> None:
        """Make a price of each utility over flags alone, and a payoff of all others that share their flags."""
        network, flags = self._network, [test.flag for test in self.workup.tests]
        parents = {variable.name: variable.parents for variable in network.variables}
        groups: dict[tuple[int, ...], list[Variable]] = defaultdict(list, {(): []})
        for utility in (network.variables[position] for position in network.of_kind(UTILITY)):
            if utility.parents and set(utility.parents) <= set(flags):
                self.prices.append(FlagTerm.of(list(map(flags.index, utility.parents)), utility.built()))
            else:
                ancestors = reachable(parents, [utility.name])
                groups[tuple(at for at, flag in enumerate(flags) if flag in ancestors)].append(utility)
        others = [variable for variable in network.variables if variable.kind != UTILITY]
        for tests, utilities in groups.items():
            keep = [*(flags[at] for at in tests), *self.names, self.decision.name]
            table = marginal(Network.of([*others, *utilities]), keep, self._limits, EXPECTED_UTILITY).utility
            table = table.reshape(*[2] * len(tests), -1, self.decision.size)[..., self._possible, :]
            self.payoffs.append(FlagTerm.of(list(tests), table))

    def price(self, done: np.ndarray, is_hopeful: bool = False) -> np.ndarray:
        """Return the sum of the prices for each set of tests."""
        total = np.zeros(len(done))
        for term in self.prices:
            total += (term.hopeful if is_hopeful else term.table)[term.rows(done)]
        return total

    def least_prices(self) -> np.ndarray:
        """Return the most that each test can add to the prices, whichever others are done."""
        changes = np.zeros(len(self.likelihoods))
        for term in self.prices:
            table = _above_forbidden(term.table).reshape([2] * len(term.tests))
            changes[term.tests] += [np.diff(table, axis=axis).max() for axis in range(table.ndim)]
        return changes

    def hopeful_payoffs(self) -> np.ndarray:
        """Return, for each world and option, a finite payoff that no set of tests does better than."""
        return _above_forbidden(self._payoff_table(np.zeros(1, int), is_hopeful=True)[0])

    def option_values(self, beliefs: np.ndarray, done: np.ndarray) -> np.ndarray:
        """Return each option's payoffs, weighted by each row of unnormalised beliefs."""
        return _weighted(beliefs, self._payoff_table(done, is_hopeful=False))

    def perfect_information(self, beliefs: np.ndarray, done: np.ndarray) -> np.ndarray:
        """Return the weighted payoffs if the world were known, which no further tests can beat."""
        return _weighted(beliefs, self._payoff_table(done, is_hopeful=True).max(-1, keepdims=True))[:, 0]

    def _payoff_table(self, done: np.ndarray, is_hopeful: bool) -> np.ndarray:
        base, *others = self.payoffs
        return sum(((term.hopeful if is_hopeful else term.table)[term.rows(done)] for term in others), base.table)


def world_names(network: Network, decision: Variable) -> tuple[str, ...]:
    """Return what a decision observes, those of its tests on which something depends, and the parents of the others."""
    names = list(decision.parents)
    for name in (test.name for test in decision.tests):
        names += [name] if network.children[network.index[name]] else network[name].parents
    return tuple(dict.fromkeys(name for name in names if network[name].size > 1))


def _above_forbidden(table: np.ndarray) -> np.ndarray:
    """Return the table with a very poor value in place of what is forbidden."""
    allowed = np.where(table > -np.inf, table, 0)
    return np.maximum(table, -FORBIDDEN_FACTOR * (np.abs(allowed).max() + 1))


def _weighted(beliefs: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Return the sum over worlds of beliefs times a table, which is one for all rows or one for each."""

    def product(table: np.ndarray) -> np.ndarray:
        return beliefs @ table[0] if len(table) == 1 else np.einsum("sw,swo->so", beliefs, table)

    is_forbidden = table == -np.inf
    if not is_forbidden.any():
        return product(table)
    return np.where(product(is_forbidden) > 0, -np.inf, product(np.where(is_forbidden, 0, table)))
