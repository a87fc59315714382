"""A work-up among other decisions under limited memory: the best work-up for each of their policies."""

import math
from collections.abc import Iterator
from itertools import product
from typing import ClassVar

import numpy as np
from attrs import evolve

from influence.engine.method import CostEstimate, Method
from influence.engine.outcome import Outcome
from influence.engine.transforms import follow
from influence.engine.workups.method import WorkupBounds, WorkupInduction
from influence.model.budget import costs
from influence.model.errors import InfluenceError, listed
from influence.model.network import Variable
from influence.model.remedies import Use
from influence.model.strategy import FIRST_OPTION, Policy, Strategy
from influence.model.tolerance import exceeds

MOST_LOG_POLICIES = 100.0  # which no time limit allows, and a float still holds


class WorkupEnumeration(Method):
    """Tries every policy of the decisions that have no tests."""

    is_anytime: ClassVar[bool] = True  # it takes no batch
    falls_back_on_bounds: ClassVar[bool] = False

    def applies(self) -> bool:
        network = self.task.network
        return not network.perfect_recall and len(network.decisions) > 1

    @property
    def _others(self) -> list[Variable]:
        network = self.task.network
        return [network.variables[at] for at in network.decisions if not network.variables[at].workup]

    def _shape(self, decision: Variable) -> list[int]:
        return [self.task.network[name].size for name in decision.parents]

    def _given(self, strategy: Strategy) -> Method:
        """Return the method for the work-up alone, once the other decisions follow `strategy`."""
        task = evolve(self.task, network=follow(self.task.network, strategy))
        return exact if (exact := WorkupInduction(task)).applies() else WorkupBounds(task)

    def estimate(self) -> CostEstimate:
        workups, names = self.task.network.workups, [decision.name for decision in self._others]
        if len(workups) > 1:
            raise InfluenceError(
                f"under limited memory only one work-up is solved, and {listed(workups)} are open",
                remedies=[Use("memory", "perfect"), Use("fix", purpose="on the others")],
            )
        each = self._given(Strategy(dict.fromkeys(names, FIRST_OPTION))).estimate()
        log_count = sum(math.prod(self._shape(decision)) * math.log(decision.size) for decision in self._others)
        seconds = math.exp(min(log_count, MOST_LOG_POLICIES)) * (each.seconds + costs.SECONDS_PER_WORKUP)
        what = f"under limited memory, a work-up for every policy of {listed(names)}"
        self.task.limits.require(what, seconds=seconds, remedies=[Use("memory", "perfect")])
        return each._replace(seconds=seconds)

    def solve(self) -> Outcome:
        self.estimate()
        outcomes = (self._given(given).solve().joined_with(given) for given in self._strategies())
        best = next(outcomes)
        bound = best.upper_bound
        for outcome in outcomes:
            bound = max(bound, outcome.upper_bound)
            if exceeds(outcome.value, best.value):
                best = outcome
        return evolve(best, upper_bound=bound if exceeds(bound, best.value) else best.value)

    def _strategies(self) -> Iterator[Strategy]:
        """Yield every combination of policies of the other decisions."""
        names = [decision.name for decision in self._others]
        for policies in product(*map(self._policies, self._others)):
            yield Strategy(dict(zip(names, policies)))

    def _policies(self, decision: Variable) -> list[Policy]:
        shape = self._shape(decision)
        inputs = tuple(name for name, size in zip(decision.parents, shape) if size > 1)
        tables = product(range(decision.size), repeat=math.prod(shape))
        return [Policy(inputs, np.reshape(table, [size for size in shape if size > 1])) for table in tables]
