"""Narrowing the gap from both sides, in rounds of growing effort, until it is small or has stopped moving."""

import math
from collections.abc import Iterator

import numpy as np

from influence.engine.bounds.allowance import Allowance
from influence.engine.bounds.mini_buckets import MiniBuckets
from influence.engine.bounds.rollouts import Policies, Rollouts
from influence.engine.bounds.terms import forbidden_penalty, sum_of_maxima
from influence.engine.inference.marginals import network_value
from influence.engine.objective import Objective
from influence.engine.outcome import Outcome
from influence.engine.planning.requisite import ancestral_tables
from influence.engine.sampling.estimates import Simulation, careful_value
from influence.engine.sampling.guides import without_links
from influence.engine.sampling.sampler import FEWEST_HISTORIES, MOST_HISTORIES, ForwardSampler
from influence.engine.transforms import follow
from influence.model.budget import costs
from influence.model.budget.clock import GRACE_SECONDS, Deadline
from influence.model.budget.limits import Limits, unless_refused
from influence.model.errors import LimitError
from influence.model.network import Network
from influence.model.nodes import UTILITY
from influence.model.remedies import Increase
from influence.model.strategy import FIRST_OPTION, Strategy
from influence.model.tolerance import ROUNDING, SMALL_GAP

# Shares of the time limit. The rest is for reading the model and listing the rules.
STRATEGY_SHARE, BOUND_SHARE, VALUE_SHARE = 0.25, 0.4, 0.15
LEAST_PROGRESS = 0.02  # as a share of the gap
FEWEST_SECONDS = 0.1  # what any search gets, however low the limit
QUICK_SECONDS = 0.5  # a round as quick as this is too weak to show that more effort would be in vain
GROWTH = 2.5  # of the histories from one round to the next
TERM_CELLS = [2**width for width in (6, 10, 13, 16, 18, 20, 22, 24, 26)]
TYPICAL_HISTORIES = 200
MOST_POLICY_CELLS, CELLS_PER_HISTORY = 2**21, 100
EXPLORATION = 0.1  # the chance that a decision is taken at random, if there are only a few


def solve_with_bounds(network: Network, limits: Limits, objective: Objective, deadline: Deadline) -> Outcome:
    """Return a good strategy, its exact or simulated value, and a true upper bound."""
    search = _BoundedSearch(without_links(network), limits, objective, deadline)
    search.run()
    return search.outcome()


class _BoundedSearch:
    """The best `policies` so far, an estimate of their `value`, and the lowest `bound`."""

    def __init__(self, network: Network, limits: Limits, objective: Objective, deadline: Deadline) -> None:
        self._objective, self._progress, self._deadline = objective, limits.progress, deadline
        seconds = max(limits.seconds, FEWEST_SECONDS)
        self._limits = limits.quiet().with_seconds(seconds)
        tables = ancestral_tables(network, [*network.of_kind(UTILITY), *network.decisions])
        self._sampler = ForwardSampler(network, [*tables, *network.decisions], limits)
        self._network = self._sampler.network
        searching = Deadline(max(deadline.left - VALUE_SHARE * limits.seconds, GRACE_SECONDS / 2))
        self._for_strategy = Allowance(STRATEGY_SHARE * seconds, searching)
        self._for_bound = Allowance(BOUND_SHARE * seconds, searching)
        self.policies: Policies = dict.fromkeys(network.decisions, FIRST_OPTION)
        self.value, self.bound = -math.inf, sum_of_maxima(self._network)
        self._error = 0.0
        self._count = FEWEST_HISTORIES  # in the latest round for the strategy
        # In most histories no decision departs from its policy, as departures may be costly together.
        self._exploration = min(EXPLORATION, 1 / (2 * len(self.policies) + 1))

    @property
    def gap(self) -> float:
        return self.bound - self.value

    @property
    def _policy_cells(self) -> float:
        """The most cells of one policy: what the histories can tell apart, and the memory can hold."""
        room = (self._limits.memory - self._sampler.memory) / max(len(self.policies), 1)
        return min(MOST_POLICY_CELLS, CELLS_PER_HISTORY * self._count, room / costs.BYTES_PER_TERM_CELL)

    def run(self) -> None:
        """Give each side a round in turn. A side drops out after two rounds in a row that were slow and did little."""
        sides = {self._strategy_rounds(): 0, self._bound_rounds(): 0}
        while sides and not self.gap <= SMALL_GAP * abs(self.value) < math.inf:
            for rounds in list(sides):
                gap = self.gap
                seconds = next(rounds, None)
                if self.gap < (1 - LEAST_PROGRESS) * gap:
                    sides[rounds] = 0
                elif seconds is not None and seconds > QUICK_SECONDS:
                    sides[rounds] += 1
                if seconds is None or sides[rounds] == 2:
                    del sides[rounds]
                if self._progress:
                    self._progress("Narrowing the bounds", min(self._deadline.elapsed / self._deadline.seconds, 1))

    def _strategy_rounds(self) -> Iterator[float]:
        """Improve the policies on ever more histories, and yield the seconds of each round."""
        sampler, allowance, limits = self._sampler, self._for_strategy, self._limits
        rollouts = Rollouts(sampler, self._objective, allowance)
        options = max((self._network.sizes[decision] for decision in self.policies), default=1)
        room = limits.memory - sampler.memory
        most = min(MOST_HISTORIES, room / (sampler.bytes_per_history * (options + 1)))
        exploration = 1.0
        self._consider(self.policies)
        while True:
            before = allowance.spent
            self._consider(rollouts.improved(self.policies, self._count, exploration, self._policy_cells))
            seconds = allowance.spent - before
            yield seconds
            growth = min(GROWTH, most / self._count, (allowance.seconds - allowance.spent) / seconds)
            # The first round takes no earlier decision for granted, and so needs another after it.
            is_settled = growth <= 1 and exploration < 1
            if is_settled or not self.policies or not allowance.covers():
                return
            self._count, exploration = int(max(growth, 1) * self._count), self._exploration

    def _consider(self, policies: Policies) -> None:
        """Take newer policies unless they are clearly worse: they were fitted to more histories."""
        sampler, count = self._sampler, 2 * self._count
        self._for_strategy.spend(sampler.seconds_for(sampler.positions, count))
        utilities = self._network.of_kind(UTILITY)
        estimate = unless_refused(
            lambda: Simulation(sampler, policies, utilities, count, self._limits).value(self._objective)
        )
        if estimate is None:
            self.policies = policies
        elif estimate.value >= self.value - 3 * self._error:
            self.policies, (self.value, self._error) = policies, estimate

    def _bound_rounds(self) -> Iterator[float]:
        """Tighten the bound by ever larger terms, and yield the seconds of each round."""
        allowance, sampler = self._for_bound, self._sampler
        limits = self._limits._replace(memory=self._limits.memory - sampler.memory)
        largest_losses = self._largest_losses()
        for most_cells in TERM_CELLS:
            before = allowance.spent
            typical = sampler.histories(TYPICAL_HISTORIES, self.policies, self._exploration)
            buckets = MiniBuckets(self._network, most_cells, typical, limits, allowance)
            bounds = {loss: unless_refused(buckets.bound, loss) for loss in largest_losses}
            found = {loss: bound for loss, bound in bounds.items() if bound is not None}
            self.bound = min([self.bound, *found.values()])
            if len(found) < len(bounds):
                return
            if allowance.spent > allowance.seconds / 10:
                largest_losses = [min(found, key=found.__getitem__)]
            yield allowance.spent - before

    def _largest_losses(self) -> list[float]:
        """Return the caps on a utility's loss that are worth a try. The last leaves every finite cell as it is.

        Penalties that no good strategy incurs swamp what small terms leave out, so it may pay to relax them.
        """
        sampler, utilities = self._sampler, self._network.of_kind(UTILITY)
        histories = sampler.histories(FEWEST_HISTORIES, self.policies)
        incurred = possible = 0.0
        for utility in utilities:
            highest = float(sampler.tables[utility].max())
            incurred = max(incurred, highest - float(sampler.entries(utility, histories, FEWEST_HISTORIES).min()))
            possible = max(possible, highest - float(sampler.tables[utility].min()))
        penalty = forbidden_penalty(self._network)
        return [incurred, penalty] if 2 * incurred < possible else [penalty]

    def outcome(self) -> Outcome:
        """Value the policies afresh, as the estimate by which they were chosen is on the high side."""
        outcome = self._valued()
        if outcome.value == -math.inf < self.bound:
            allowance = Allowance(math.inf, Deadline(max(self._deadline.left, GRACE_SECONDS)))
            cautious = Rollouts(self._sampler, self._objective, allowance, is_cautious=True)
            self.policies = cautious.improved(self.policies, self._count, self._exploration, self._policy_cells)
            self._for_strategy.was_cut_short |= allowance.was_cut_short
            outcome = self._valued()
        if outcome.value == -math.inf < self.bound:
            cause = (
                "an exact answer is past the limits, and no strategy was found that surely avoids the forbidden cells"
            )
            raise LimitError(cause, remedies=[Increase("time_limit"), Increase("max_memory")])
        return outcome

    def _valued(self) -> Outcome:
        """Return the policies with their value, which is minus infinity unless they surely avoid what is forbidden."""
        limits, objective = self._limits, self._objective
        strategy = Strategy({self._network.variables[at].name: policy for at, policy in self.policies.items()})
        was_cut_short = self._for_strategy.was_cut_short or self._for_bound.was_cut_short
        unspent = sum(max(each.seconds - each.spent, 0) for each in (self._for_strategy, self._for_bound))
        seconds = VALUE_SHARE * limits.seconds
        ample = limits.with_seconds(seconds + (0 if was_cut_short else unspent))
        following = follow(self._network, strategy)
        value, error = _exact_value(following, ample, objective), None
        if value is None:
            if not _is_surely_allowed(following, strategy, ample):
                return Outcome(-math.inf, self.bound, strategy)
            value, error = careful_value(
                self._sampler, self.policies, following, limits.with_seconds(seconds), objective
            )
            value = min(value, self.bound)
        is_proved = error is None and self.bound <= value + ROUNDING * abs(value)
        return Outcome(value, value if is_proved else self.bound, strategy, error=error, was_cut_short=was_cut_short)


def _exact_value(following: Network, limits: Limits, objective: Objective) -> float | None:
    return unless_refused(network_value, following, limits, objective)


def _is_surely_allowed(following: Network, strategy: Strategy, limits: Limits) -> bool:
    """Return whether a strategy is proved to avoid every forbidden cell, which no simulation can show.

    The proof lets all that a utility and its decisions look at take any state.
    """
    for utility in following.variables:
        if utility.forbids:
            decisions = [following[name] for name in utility.parents if name in strategy.policies]
            inputs = [following[name].at_random() for each in (utility, *decisions) for name in each.parents]
            if network_value(Network.of([*inputs, *decisions, utility]), limits) == -np.inf:
                return False
    return True
