"""Policy iteration by simulation. From the last decision to the first, each option is tried in every history."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import islice

import numpy as np

from influence.engine.bounds.allowance import Allowance
from influence.engine.bounds.policy_fitting import PolicyFit
from influence.engine.bounds.terms import ValueTerm, forbidden_penalty
from influence.engine.objective import Objective
from influence.engine.planning.requisite import first_known
from influence.engine.sampling.histories import Histories, normalised
from influence.engine.sampling.sampler import ForwardSampler
from influence.model.nodes import UTILITY
from influence.model.strategy import Policy

MOST_FOLLOWED = 400  # variables after a decision, so that a long horizon takes time in proportion
MOST_CANDIDATES = 40

Policies = dict[int, Policy]


class Rollouts:
    """Improves the policies of a sampler's network.

    If it `is_cautious`, it shuns each option that would be forbidden in any state of what the decision cannot see.
    """

    def __init__(
        self, sampler: ForwardSampler, objective: Objective, allowance: Allowance, is_cautious: bool = False
    ) -> None:
        self._is_cautious = is_cautious
        self._sampler, self._objective, self._allowance = sampler, objective, allowance
        self._network = network = sampler.network
        self._penalty = forbidden_penalty(network)
        self._known_from = first_known(network, network.perfect_recall)

    def improved(self, policies: Policies, count: int, exploration: float, most_cells: float) -> Policies:
        """Return the policies after one round over `count` histories, or as much of it as the allowance covers.

        Earlier decisions act at random in the share `exploration`, so that later ones learn to answer any choice.
        """
        sampler, policies = self._sampler, dict(policies)
        histories = sampler.histories(count, policies, exploration)
        weights = normalised(sampler.log_weights(histories, count))
        self._allowance.spend(sampler.seconds_for(sampler.positions, count))
        readers: dict[int, list[int]] = {}  # the decisions whose new policies look at each variable
        for decision in reversed(self._network.decisions):
            if not self._allowance.covers():
                break
            if decision not in histories:
                continue
            followed = list(islice(self._influenced(decision, readers), MOST_FOLLOWED))
            branches, gains = self._tried(decision, followed, histories, policies)
            fit = PolicyFit(sampler, decision, histories, self._scores(gains), weights, self._allowance)
            policies[decision] = self._fitted(fit, decision, followed, most_cells)
            for name in policies[decision].inputs:
                readers.setdefault(self._network.index[name], []).append(decision)
            chosen = sampler.draw(decision, histories, count, policies).astype(np.intp) * count + np.arange(count)
            histories |= {position: states.take(chosen) for position, states in branches.items()}
        return policies

    def _influenced(self, decision: int, readers: dict[int, list[int]]) -> Iterator[int]:
        """Yield what the decision influences under the later policies, in order of time."""
        tables = self._sampler.tables
        heap, seen = [decision], {decision}
        while heap:
            position = heappop(heap)
            if position != decision:
                yield position
            children = [child for child in self._network.children[position] if child in tables]
            for other in {*children, *readers.get(position, ())} - seen:
                seen.add(other)
                heappush(heap, other)

    def _tried(
        self, decision: int, followed: list[int], histories: Histories, policies: Policies
    ) -> tuple[Histories, np.ndarray]:
        """Return the states and the utility gained, as [option, history], if each option is taken in each history."""
        sampler, drawn = self._sampler, histories[decision]
        count, options = len(drawn), self._network.sizes[decision]
        branches = {decision: np.arange(options, dtype=drawn.dtype)[:, None].repeat(count, 1)}
        states, gains = histories | branches, np.zeros((options, count))
        for position in followed:
            if self._network.variables[position].kind == UTILITY:
                gains += np.maximum(sampler.entries(position, states, count), -self._penalty)
            elif position in histories:
                states[position] = branches[position] = sampler.draw(position, states, count, policies)
        self._allowance.spend(sampler.seconds_for([decision, *followed], options * count))
        return branches, gains

    def _scores(self, gains: np.ndarray) -> np.ndarray:
        """Return how much better each option does than the mean of all, in the objective's terms."""
        if tolerance := self._objective.risk_tolerance:
            gains = -np.expm1((gains.min() - gains) / tolerance)
        return gains - gains.mean(0)

    def _fitted(self, fit: PolicyFit, decision: int, followed: list[int], most_cells: float) -> Policy:
        """Return the best policy over what the decision knows of each table that it influences, and of their causes."""
        network, tables = self._network, self._sampler.tables
        groups, restrictions = [], []
        for position in followed:
            if position in tables:
                parents = network.parents[position]
                known = tuple(parent for parent in parents if self._knows(decision, parent))
                groups.append(known)
                if network.variables[position].forbids and decision in parents:
                    restrictions += self._restrictions(position, {*known, decision})
        candidates = list(islice(self._nearest_known(decision, followed), MOST_CANDIDATES))
        return fit.policy(groups, candidates, restrictions, most_cells)

    def _restrictions(self, utility: int, known: set[int]) -> list[ValueTerm]:
        """Return a term over the `known` parents that is minus infinity for each option to be shunned."""
        parents, tables = self._network.parents[utility], self._sampler.tables
        unknown = tuple(axis for axis, parent in enumerate(parents) if parent not in known)
        # A later decision among them has answered for itself.
        is_left_to_later = any(parent not in tables and parent > max(known) for parent in parents)
        if unknown and (is_left_to_later or not self._is_cautious):
            return []
        allowed = (tables[utility] > -np.inf).all(unknown)
        return [ValueTerm(tuple(each for each in parents if each in known), np.where(allowed, 0, -np.inf))]

    def _knows(self, decision: int, variable: int) -> bool:
        if self._network.perfect_recall:
            return self._known_from[variable] <= decision
        return variable in self._network.parents[decision]

    def _nearest_known(self, decision: int, followed: list[int]) -> Iterator[int]:
        """Yield what the decision knows, by its distance through hidden variables from what the decision influences."""
        network, tables = self._network, self._sampler.tables
        queue, seen = list(followed), {decision, *followed}
        for position in queue:
            if len(queue) > 10 * MOST_FOLLOWED:
                return
            near = list(network.parents[position])
            for child in network.children[position]:
                if child < decision and child in tables:
                    near += network.families[child]
            for other in near:
                if other not in seen:
                    seen.add(other)
                    if self._knows(decision, other):
                        yield other
                    else:
                        queue.append(other)
