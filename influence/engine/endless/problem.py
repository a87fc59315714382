"""The problem that a model with `count: forever` poses."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np
from attrs import evolve, frozen

from influence.engine.endless.cycle import PERIODS_WRITTEN_OUT, Cycle, find_cycle
from influence.engine.endless.diff import UnrolledDiff
from influence.engine.endless.long_run import long_run_network
from influence.engine.endless.method import StationaryPolicyIteration
from influence.engine.endless.rules import graph_turns, graph_value
from influence.engine.endless.unrolling import moved, repeats, unrolled_diagram, unrolled_strategy
from influence.engine.horizons.graph_diff import GraphDiff, is_graph_of
from influence.engine.horizons.transitions import compile_all
from influence.engine.inference.marginals import joint_posterior
from influence.engine.method import Method
from influence.engine.outcome import Outcome
from influence.engine.problems.contributions import Payoffs
from influence.engine.problems.network_problem import with_information
from influence.engine.problems.problem import Draws, InformationArcs, InformedOptimum, Problem
from influence.engine.problems.strategy_diff import StrategyDiff
from influence.engine.transforms import follow, observe
from influence.model.binding.discounting import endless_factor
from influence.model.budget.limits import Limits
from influence.model.diagram import Diagram
from influence.model.errors import InfluenceError, LimitError, listed
from influence.model.graph import children_of, reachable
from influence.model.network import Network, Variable
from influence.model.nodes import UTILITY, Node
from influence.model.remedies import LeaveOut, Use
from influence.model.strategy import NO_STRATEGY, Strategy, graph_variable

SET_A_COUNT = "set a count of periods"


@frozen(eq=False)
class EndlessProblem(Problem):
    """Periods without end. Its diagram has two, and what is done in the second is done in every later one.

    Its `network` is that of those two periods alone, which gives their beliefs but not the total utility.
    """

    takes_batches: ClassVar[bool] = False
    repeats_forever: ClassVar[bool] = True

    def network(self, strategy: Strategy = NO_STRATEGY) -> Network:
        return self.conditions.applied(self.diagram.network, strategy)

    def query_network(self, strategy: Strategy, names: Sequence[str], joint: bool) -> Network:
        return self.network(strategy)

    def method(self) -> Method:
        return self._method(self._written_out.network, NO_STRATEGY)

    def optimum(self, partial: Strategy = NO_STRATEGY) -> Outcome:
        self.conditions.require_early_evidence(self.diagram, partial)
        return self._method(self._written_out.network, partial).solve()

    def informed_optimum(self, arcs: InformationArcs) -> InformedOptimum:
        later = {copy: inputs for _, copy, inputs in repeats(self.diagram, arcs, PERIODS_WRITTEN_OUT)}
        outcome = self._method(with_information(self._written_out.network, {**arcs, **later}), NO_STRATEGY).solve()
        return InformedOptimum(outcome.value, outcome.upper_bound, outcome)

    def best_on_average(self, draws: Draws) -> Strategy | None:
        return None

    def value_of(self, strategy: Strategy) -> float:
        return self._value(self._written_out.network, strategy)

    def criteria(self, strategy: Strategy) -> dict[str, float]:
        networks = {name: self._written_out.weighted_network({name: 1.0}) for name in self.diagram.model.criteria}
        return {name: self._value(network, strategy) for name, network in networks.items()}

    def payoffs(self, strategy: Strategy) -> Payoffs:
        cause = "with no last period the total has endlessly many outcomes, which cannot be listed"
        raise LimitError(cause, remedies=[SET_A_COUNT])

    def strategy_diff(self, strategy: Strategy, other: Strategy, other_diagram: Diagram) -> StrategyDiff:
        strategy, other = map(self.conditions.with_fixed, (strategy, other))
        if strategy.graph and self.diagram.has_same_states(other_diagram):
            cycle = self._cycle(self._written_out.network, NO_STRATEGY)
            if all(is_graph_of(cycle.deciding_stages, each) for each in (strategy, other)):
                steps = compile_all(cycle.stages, self.limits).steps
                return GraphDiff(graph_turns(cycle, steps), self.diagram, [strategy, other])
        return UnrolledDiff(self, strategy, other, other_diagram)

    def uses_table_of(self, node: Node) -> bool:
        return True

    def situation_shares(self, strategy: Strategy) -> dict[str, np.ndarray]:
        diagram, factor = self.diagram, endless_factor(self.diagram)
        cycle = self._cycle(self._written_out.network, strategy)
        first_periods, long_run = cycle.opening[0].network, long_run_network(cycle, factor, self.limits)
        in_graph, shares = strategy.successor_tables(), {}

        def situations(network: Network, decision: str, has_steps: bool) -> np.ndarray:
            inputs = first_periods[graph_variable(decision) if has_steps else decision].parents
            return _posterior(network, inputs, first_periods, self.limits)

        for name in diagram.decisions:
            shares[name] = situations(first_periods, name, name in in_graph)
            if diagram.nodes[name].period == 2:
                afterwards = situations(long_run, moved(diagram, [name], 1)[0], name in in_graph)
                shares[name] = (1 - factor) * shares[name] + factor * afterwards
        return shares

    @cached_property
    def _written_out(self) -> Diagram:
        return unrolled_diagram(self.diagram, PERIODS_WRITTEN_OUT)

    def _value(self, network: Network, strategy: Strategy) -> float:
        if strategy.graph:  # following it in the network would take a table over each pair of its steps
            self._require_stationary(strategy)
            cycle, settled = self._cycle(network, NO_STRATEGY), self.conditions.with_fixed(strategy)
            if is_graph_of(cycle.deciding_stages, settled):
                return graph_value(cycle, settled, endless_factor(self.diagram), self.limits)
        return self._method(network, strategy).solve().value

    def _method(self, network: Network, strategy: Strategy) -> StationaryPolicyIteration:
        return StationaryPolicyIteration(self._cycle(network, strategy), endless_factor(self.diagram), self.limits)

    def _cycle(self, network: Network, strategy: Strategy) -> Cycle:
        """Return the cycle of a network that is written out, under the conditions and following `strategy`."""
        diagram, conditions = self.diagram, self.conditions
        self._require_stationary(strategy)
        settled = conditions.with_fixed(strategy)
        # A decision that is fixed in period 1 alone stays a decision, so that all periods have the same stages.
        alone = [name for name in conditions.fixed if self._is_settled_alone(name, settled)]
        policies = {name: policy for name, policy in settled.policies.items() if name not in alone}
        self._require_evidence_before([name for name in diagram.decisions if name not in policies])
        network = follow(network, unrolled_strategy(evolve(settled, policies=policies), diagram, PERIODS_WRITTEN_OUT))
        network = network.replace(_forcing(network[name], conditions.fixed[name]) for name in alone)
        likelihoods = {name: conditions.weights(name, network[name].size) for name in conditions.evidence}
        return find_cycle(observe(network, {}, likelihoods), self._written_out)

    def _require_evidence_before(self, decisions: Sequence[str]) -> None:
        """Refuse evidence that these decisions influence, since it is taken in before the first stage."""
        influenced = reachable(children_of(self.diagram.parents), decisions)
        if late := [name for name in self.conditions.evidence if name in influenced]:
            cause = f"with no last period, {listed(late)} cannot be given, as it follows a decision"
            raise InfluenceError(cause, remedies=[SET_A_COUNT])

    def _is_settled_alone(self, name: str, settled: Strategy) -> bool:
        """Return whether a decision of one period is settled, and that of the other is not."""
        node = self.diagram.nodes[name]
        return bool(node.period) and not {f"{node.template}_1", f"{node.template}_2"} <= settled.decisions

    def _require_stationary(self, strategy: Strategy) -> None:
        """Refuse all under which no one rule would be best in every period."""
        diagram, conditions = self.diagram, self.conditions
        if not self.objective.is_linear:
            cause = "under a risk tolerance the best rule changes from period to period, so there must be a last one"
            raise InfluenceError(cause, remedies=[LeaveOut("risk_tolerance"), SET_A_COUNT])
        if diagram.memory == "limited":
            cause = "a rule for endless periods is found only under perfect memory"
            raise InfluenceError(cause, remedies=[Use("memory", "perfect"), SET_A_COUNT])
        if late := [name for name in conditions.evidence if diagram.nodes[name].period == 2]:
            cause = f"with no last period, period 2 stands for every later one, so {listed(late)} cannot be given"
            raise InfluenceError(cause, remedies=[SET_A_COUNT])
        settled = conditions.with_fixed(strategy)
        for name in diagram.decisions:
            is_first_fixed = name in conditions.fixed and diagram.nodes[name].period == 1
            if name in settled.decisions and not is_first_fixed and self._is_settled_alone(name, settled):
                cause = f"with no last period, {diagram.nodes[name].template} must be settled in all periods or in none"
                raise InfluenceError(cause, remedies=[SET_A_COUNT])
        layers = [layer for layer in strategy.graph if diagram.nodes[layer.decision].period == 2]
        if layers and len(layers[-1].choices) != len(layers[0].successors):
            cause = "with no last period, the last decisions of periods 1 and 2 must lead to the same steps"
            raise InfluenceError(cause, remedies=["solve this model again"])


def _forcing(decision: Variable, option: int) -> Variable:
    """Return a utility that forbids every other option."""
    table = np.where(np.arange(decision.size) == option, 0, -np.inf)
    return Variable(f"\0forcing {decision.name}", UTILITY, 1, (decision.name,), table, forbids=True)


def _posterior(network: Network, names: Sequence[str], whole: Network, limits: Limits) -> np.ndarray:
    """Return the joint chances of variables of `whole`, of which `network` may lack those with one state."""
    chances, _ = joint_posterior(network, [name for name in names if whole[name].size > 1], limits)
    return chances.reshape([whole[name].size for name in names])
