"""The ordinary kind of problem, which is answered on the diagram's own network."""

from collections.abc import Collection, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
from attrs import evolve, field, frozen

from influence.engine.horizons.induction import BackwardInduction, has_large_tables
from influence.engine.inference.cohort import CohortPass, Options
from influence.engine.inference.marginals import network_value
from influence.engine.objective import EXPECTED_UTILITY
from influence.engine.outcome import Outcome
from influence.engine.problems.contributions import NetworkPayoffs, Payoffs
from influence.engine.problems.hidden_draws import hide_draws
from influence.engine.problems.problem import Draws, InformationArcs, InformedOptimum, Problem
from influence.engine.problems.strategy_diff import JointDiff, NetworkStrategyDiff, StrategyDiff
from influence.engine.segment import Segment
from influence.engine.solver import choose_method, optimise
from influence.engine.value_vectors.method import ValueVectors
from influence.model.binding.linearity import is_linear_in
from influence.model.budget.limits import unless_refused
from influence.model.diagram import Diagram
from influence.model.formula.evaluation import evaluate_number
from influence.model.network import Network
from influence.model.nodes import Node
from influence.model.strategy import NO_STRATEGY, Strategy

if TYPE_CHECKING:
    from influence.engine.horizons.graph_diff import HorizonDiffs

MOST_SEARCHED_DRAWS = 20_000


@frozen(eq=False)
class NetworkProblem(Problem):
    """Any diagram. With a `run_length` it is a batch whose decisions know only the run of draws that they are in."""

    run_length: int | None = field(default=None, kw_only=True)

    takes_batches: ClassVar[bool] = True

    def network(self, strategy: Strategy = NO_STRATEGY) -> Network:
        return self._prepared(self.diagram.network, strategy)

    def _prepared(self, network: Network, strategy: Strategy, in_hindsight: bool = False) -> Network:
        network = self.conditions.applied(network, strategy, in_hindsight)
        return network if self.run_length is None else hide_draws(network, self.run_length)

    def query_network(self, strategy: Strategy, names: Sequence[str], joint: bool) -> Network:
        return self._prepared(self.diagram.network, strategy, in_hindsight=True)

    def optimum(self, partial: Strategy = NO_STRATEGY) -> Outcome:
        self.conditions.require_early_evidence(self.diagram, partial)
        outcome = self._by_induction(self.diagram.network, partial)
        return outcome or optimise(self.network(partial), self.limits, self.objective)

    def _by_induction(self, network: Network, given: Strategy) -> Outcome | None:
        """Return the optimum after `given` if backward induction can follow it, which holds one period at a time."""
        is_plain = self.run_length is None and not (self.conditions.evidence or self.conditions.fixed)
        if not (is_plain and given.policies and has_large_tables(network)):
            return None
        method = choose_method(network, self.limits, self.objective)
        return method.solve_after(given) if isinstance(method, BackwardInduction) and method.can_follow(given) else None

    def informed_optimum(self, arcs: InformationArcs) -> InformedOptimum:
        outcome = optimise(with_information(self.network(), arcs), self.limits, self.objective)
        return InformedOptimum(outcome.value, outcome.upper_bound, outcome)

    def best_on_average(self, draws: Draws) -> Strategy | None:
        count = len(next(iter(draws.values())))
        method = self.at(draws).with_hidden_draws(count).method()
        if method.is_anytime and count > MOST_SEARCHED_DRAWS:
            return None
        outcome = unless_refused(method.solve)
        if outcome is None or not outcome.is_optimal or outcome.value == -np.inf:
            return None
        return self.conditions.with_fixed(outcome.strategy)

    def with_hidden_draws(self, run_length: int) -> "NetworkProblem":
        return evolve(self, run_length=run_length)

    def value_of(self, strategy: Strategy) -> float:
        return self._value_on(self.diagram.network, strategy)

    def _value_on(self, network: Network, strategy: Strategy) -> float:
        outcome = self._by_induction(network, strategy)
        if outcome:
            return outcome.value
        return network_value(self._prepared(network, strategy), self.limits, self.objective)

    def criteria(self, strategy: Strategy) -> dict[str, float]:
        plain = evolve(self, objective=EXPECTED_UTILITY)
        return {
            name: plain._value_on(self.diagram.weighted_network({name: 1.0}), strategy)
            for name in self.diagram.model.criteria
        }

    def values_of(self, strategies: Sequence[Strategy]) -> np.ndarray:
        cohort = self._cohort(strategies)
        if cohort is None:
            return super().values_of(strategies)
        criteria = self.diagram.model.criteria
        weights = [evaluate_number(each.weight, self.diagram.values) for each in criteria.values()] or [np.ones(())]
        means = cohort.means(self._options(strategies), list(criteria) or [None])
        return np.sum([weight * rows for weight, rows in zip(weights, means)], axis=0)

    def criteria_of(self, strategies: Sequence[Strategy]) -> np.ndarray:
        cohort = self._cohort(strategies)
        if cohort is None:
            return super().criteria_of(strategies)
        return cohort.means(self._options(strategies), list(self.diagram.model.criteria))

    def evaluation_memory(self, strategies: Sequence[Strategy]) -> float:
        cohort = self._cohort(strategies)
        return super().evaluation_memory(strategies) if cohort is None else cohort.memory(len(strategies))

    def _cohort(self, strategies: Sequence[Strategy]) -> CohortPass | None:
        """Return the forward pass, if this is a plain batch over periods and the strategies look at nothing."""
        is_plain = self.run_length is None and self.objective.is_linear and not self.conditions.evidence
        if not (is_plain and self.diagram.batch_size and self.diagram.period_count and self.diagram.decisions):
            return None
        if self.diagram.workups or not all(each.is_unconditional for each in strategies):
            return None
        return CohortPass.of(self.diagram)

    def _options(self, strategies: Sequence[Strategy]) -> Options:
        whole = [self.conditions.with_fixed(strategy) for strategy in strategies]
        return {name: np.array([each.policies[name].choices for each in whole], int) for name in self.diagram.decisions}

    def payoffs(self, strategy: Strategy) -> Payoffs:
        return NetworkPayoffs(self.diagram, self.network(strategy), self.limits)

    def strategy_diff(self, strategy: Strategy, other: Strategy, other_diagram: Diagram) -> StrategyDiff:
        by_inference = partial(
            NetworkStrategyDiff, self.diagram, self.conditions, self.limits, strategy, other, other_diagram
        )
        if strategy.flowchart and other.flowchart:
            from influence.engine.workups.diff import FlowchartDiff

            steps = FlowchartDiff(strategy.flowchart, self.diagram, other.flowchart, other_diagram)
            has_tables = other.policies.keys() - self.conditions.fixed.keys()
            return JointDiff(self.diagram.decisions, [steps, by_inference()]) if has_tables else steps
        if strategy.graph and other.graph and self.diagram.has_same_states(other_diagram):
            both = [self.conditions.with_fixed(each) for each in (strategy, other)]
            return self._horizon_diffs.between(both, by_inference)
        return by_inference()

    @cached_property
    def _horizon_diffs(self) -> "HorizonDiffs":
        from influence.engine.horizons.graph_diff import HorizonDiffs

        return HorizonDiffs(self.network(), self.diagram, self.limits)

    def is_linear_in(self, names: Collection[str]) -> bool:
        if self.diagram.workups:  # whose `max_tests` may be a formula too
            return False
        return self.objective.is_linear and is_linear_in(self.diagram, self.settings, names)

    def segment_to(self, other: Self) -> Segment | None:
        self.conditions.require_early_evidence(self.diagram)
        method = self.method()
        return method.segment_to(other.network()) if isinstance(method, ValueVectors) else None

    def uses_table_of(self, node: Node) -> bool:
        return True


def with_information(network: Network, arcs: InformationArcs) -> Network:
    """Return the network with these arcs added into its decisions."""
    informed = []
    for name, more in arcs.items():
        decision = network[name]
        informed.append(decision._replace(parents=tuple(dict.fromkeys([*decision.parents, *more]))))
    return network.replace(informed)
