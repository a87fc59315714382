"""A policy from simulated scores. Each option's score is fitted as a sum of small tables over what is known."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from influence.engine.bounds.allowance import Allowance
from influence.engine.bounds.terms import ValueTerm, union
from influence.engine.sampling.histories import Histories
from influence.engine.sampling.sampler import ForwardSampler
from influence.model.budget import costs
from influence.model.strategy import Policy

Group = tuple[int, ...]
HISTORIES_PER_ROW = 8  # the fewest from which a table is fitted
NOISE_PENALTY = 2.5  # a row must explain this many times what noise alone would
MOST_SELECTED_GROUPS = 3


class PolicyFit:
    """Fits `scores`, which are [option, history], with the histories weighted by the evidence."""

    def __init__(
        self,
        sampler: ForwardSampler,
        decision: int,
        histories: Histories,
        scores: np.ndarray,
        weights: np.ndarray,
        allowance: Allowance,
    ) -> None:
        self._sampler, self._network, self._decision = sampler, sampler.network, decision
        self._histories, self._weights, self._allowance = histories, weights, allowance
        self._count = len(weights)
        self._unit_weight = float(weights @ weights)  # of one history, among as many equal ones as are just as telling
        self._residuals = scores * weights  # what the tables do not explain yet, weighted
        self._tables: dict[Group, np.ndarray] = {}  # each as [option, row]

    def policy(
        self, groups: Sequence[Group], candidates: Sequence[int], restrictions: Sequence[ValueTerm], most_cells: float
    ) -> Policy:
        """Return the policy that takes the best option by the fit, and looks at as much as fits in `most_cells`.

        It tries tables over `groups` and over those `candidates` that tell most. `restrictions` are minus infinity for
        an option that is forbidden.
        """
        network, decision = self._network, self._decision
        self._refit(())
        inputs = set(union(restrictions)) - {decision}
        most_rows = max(most_cells / network.sizes[decision], network.cells(inputs))
        gains = {
            group: self._gain(self._rows(group), group) for group in dict.fromkeys(groups) if self._is_small(group)
        }
        for group in sorted(gains, key=gains.__getitem__, reverse=True):
            if gains[group] > 0:
                while network.cells(inputs.union(group)) > most_rows:
                    dropped = next(each for each in group if each not in inputs)
                    group = tuple(each for each in group if each != dropped)
                if self._gain(self._rows(group), group) > 0:
                    self._refit(group)
                    inputs.update(group)
        for _ in range(MOST_SELECTED_GROUPS):
            group = self._selected(candidates, inputs, most_rows)
            if not group:
                break
            self._refit(group)
            inputs.update(group)
        for group in list(self._tables):  # a second pass lets each table correct for the later ones
            self._refit(group)
        return self._best_options(restrictions)

    def _is_small(self, group: Group) -> bool:
        return self._network.cells(group) * HISTORIES_PER_ROW * self._unit_weight <= 1

    def _rows(self, group: Group) -> np.ndarray:
        return self._sampler.rows(group, self._histories, self._count)

    def _sums(self, rows: np.ndarray, group: Group) -> tuple[np.ndarray, np.ndarray]:
        """Return the residuals as [option, row], and each row's weight with that of one more history."""
        length, options = self._network.cells(group), len(self._residuals)
        passes = options + 1
        self._allowance.spend(passes * (costs.SECONDS_PER_FITTING_PASS + costs.SECONDS_PER_FITTED_CELL * self._count))
        sums = np.array([np.bincount(rows, residuals, length) for residuals in self._residuals])
        return sums, np.bincount(rows, self._weights, length) + max(self._unit_weight, 1e-300)

    def _gain(self, rows: np.ndarray, group: Group) -> float:
        """Return how much of the residuals a table would explain, less a penalty for each row that it uses."""
        sums, weights = self._sums(rows, group)
        used_rows = np.count_nonzero(sums.any(0))
        return float((sums**2 / weights).sum() - NOISE_PENALTY * self._noise * (used_rows + 1))

    def _refit(self, group: Group) -> None:
        """Move into the group's table what it can explain of the residuals."""
        rows = self._rows(group)
        sums, weights = self._sums(rows, group)
        change = sums / weights
        self._tables[group] = self._tables.get(group, 0) + change
        self._residuals -= change.take(rows, 1) * self._weights
        self._allowance.spend(2 * costs.SECONDS_PER_FITTED_CELL * self._residuals.size)
        self._noise = float(np.vdot(self._residuals, self._residuals))

    def _selected(self, candidates: Sequence[int], inputs: set[int], most_rows: float) -> Group:
        """Return a group by forward selection: the candidate that explains most joins it, while one helps."""
        network = self._network
        group: Group = ()
        best_gain = 0.0
        while True:
            rows = self._rows(group)
            gains = {
                each: self._gain(rows * network.sizes[each] + self._histories[each], (*group, each))
                for each in candidates
                if self._is_small((*group, each)) and network.cells({*inputs, *group, each}) <= most_rows
            }
            ranked = sorted(gains, key=gains.__getitem__, reverse=True)
            if not ranked or gains[ranked[0]] <= best_gain:
                return group
            group, best_gain = (*group, ranked[0]), gains[ranked[0]]
            candidates = ranked[1 : 1 + max(3 * len(ranked) // 4, 8)]  # the weakest are seldom chosen later

    def _best_options(self, restrictions: Sequence[ValueTerm]) -> Policy:
        """Return the best option in each situation, without the inputs that make no difference to it."""
        network, decision = self._network, self._decision
        terms = list(restrictions)
        for group, table in self._tables.items():
            variables = (decision, *group)
            terms.append(ValueTerm(variables, table.reshape([network.sizes[each] for each in variables])))
        inputs = sorted(set(union(terms)) - {decision})
        whole = reduce(ValueTerm.plus, terms)
        self._allowance.spend(costs.SECONDS_PER_TERM_CELL * whole.table.size * (4 + len(terms)))
        choices = np.asarray(whole.spread([decision, *inputs]).argmax(0), np.min_scalar_type(network.sizes[decision]))
        for axis in reversed(range(len(inputs))):
            first = choices.take([0], axis)
            if (choices == first).all():
                choices = first.squeeze(axis)
                del inputs[axis]
        return Policy(network.names(inputs), np.asarray(choices, order="C"))
