"""Upper bounds on partial strategies.

Policies are settled row by row. What is not settled yet is given more to know, which makes it a problem for plain
elimination and its value an upper bound. Many partial strategies go through one plan, along the batch axis.
"""

import math
from collections.abc import Iterator

import numpy as np

from influence.engine.elimination.method import Elimination
from influence.engine.method import Task
from influence.engine.objective import Objective
from influence.engine.planning.planner import plan_decisions
from influence.engine.planning.requisite import find_requisite
from influence.engine.transforms import deterministic_variable
from influence.model.budget import costs
from influence.model.budget.limits import Limits, unless_refused
from influence.model.network import BATCH, BATCH_NAME, Network, Variable
from influence.model.nodes import CHANCE, UTILITY
from influence.model.strategy import Policy

BATCH_CELLS = 2e6
LARGEST_BATCH = 2048
CHEAP_BOUND_CELLS = 1e6


class Relaxation:
    """A partial strategy is an array of the options chosen in the first few `rows`, which name their decisions.

    The `largest` policy has no rows here: it is never branched on, but solved for. `seconds` is the estimated time
    of all the bounds so far.
    """

    def __init__(self, network: Network, limits: Limits, objective: Objective) -> None:
        decisions = [
            network.variables[at]._replace(parents=network.names(network.parents[at])) for at in network.decisions
        ]
        self.network, self._objective = network.replace(decisions), objective
        self.seconds = 0.0
        self._shapes = {each.name: [network[parent].size for parent in each.parents] for each in decisions}
        log_policy_counts = {each.name: math.prod(self._shapes[each.name]) * math.log(each.size) for each in decisions}
        self.largest = max(reversed(log_policy_counts), key=log_policy_counts.__getitem__)
        row_counts = {name: math.prod(shape) for name, shape in self._shapes.items() if name != self.largest}
        limits.require("the policies", memory=costs.BYTES_PER_POLICY_ROW * sum(row_counts.values()))
        self.rows: list[str] = []
        self._spans: dict[str, slice] = {}
        for name, count in row_counts.items():
            self._spans[name] = slice(len(self.rows), len(self.rows) + count)
            self.rows += [name] * count
        # Recall gives the tighter bound. Seeing all that has happened is used where recall costs too much.
        recall_cells, sight_cells = self._plan_cells(self.network), self._plan_cells(_seeing_all(self.network))
        self._prefers_sight = recall_cells > max(CHEAP_BOUND_CELLS, sight_cells)
        cells = sight_cells if self._prefers_sight else recall_cells
        self.batch_size = int(min(BATCH_CELLS / cells, LARGEST_BATCH))

    def _plan_cells(self, network: Network) -> float:
        plan = unless_refused(plan_decisions, network, find_requisite(network, self._objective))
        return plan.cells if plan else math.inf

    def bounds(self, partials: np.ndarray, limits: Limits) -> np.ndarray | None:
        """Return no less than the best completion of each partial strategy, or None if that would pass the limits."""
        network = self.network.replace(self._settled_variables(partials))
        # With every row settled, recall adds nothing, and its bound is the value itself.
        is_complete = partials.shape[1] == len(self.rows)
        if is_complete or not self._prefers_sight:
            bounds = unless_refused(self._optima, network, limits)
            if bounds is not None:
                return bounds
        return unless_refused(self._optima, _seeing_all(network), limits)

    def _optima(self, network: Network, limits: Limits) -> np.ndarray:
        method = Elimination(Task(network, self._objective, limits))
        self.seconds += method.estimate().seconds
        return method.solve_batch().values

    def _settled_variables(self, partials: np.ndarray) -> Iterator[Variable]:
        """Yield the batch, each decision that is settled in full, and a utility that holds the next one to its rows."""
        count = len(partials)
        yield Variable(BATCH_NAME, BATCH, count)
        for name, span in self._spans.items():
            decision, shape, choices = self.network[name], self._shapes[name], partials[:, span]
            inputs = (BATCH_NAME, *decision.parents)
            if choices.shape[1] == math.prod(shape):
                yield deterministic_variable(name, decision.size, Policy(inputs, choices.reshape(count, *shape)))
            elif choices.size:
                table = np.zeros((count, math.prod(shape), decision.size))
                is_other_option = choices[..., None] != np.arange(decision.size)
                table[:, : choices.shape[1]][is_other_option] = -np.inf
                yield Variable("\0settled", UTILITY, 1, (*inputs, name), table.reshape(count, *shape, -1), forbids=True)

    def policies(self, complete: np.ndarray) -> dict[str, Policy]:
        """Return the policies, all but the largest, that an option for every row stands for."""
        return {
            name: Policy(self.network[name].parents, complete[span].reshape(self._shapes[name]))
            for name, span in self._spans.items()
        }


def _seeing_all(network: Network) -> Network:
    """Return the network in which each decision sees every chance variable since the decision before."""
    changed = []
    for previous, position in zip([0, *network.decisions], network.decisions):
        seen = tuple(each.name for each in network.variables[previous:position] if each.kind == CHANCE)
        changed.append(network.variables[position]._replace(parents=seen))
    return network.replace(changed)
