"""The protocol that every analysis works through, so that none asks what kind of model it has.

A kind of problem is a subclass that fills in the abstract methods.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from pkgutil import resolve_name
from typing import ClassVar, NamedTuple, Self

import numpy as np
from attrs import evolve, frozen

from influence.engine.inference.marginals import batch_values, evaluation_cost
from influence.engine.method import CostEstimate, Method
from influence.engine.objective import EXPECTED_UTILITY, Objective
from influence.engine.outcome import BatchOutcome, Outcome
from influence.engine.problems.conditions import NO_CONDITIONS, Conditions
from influence.engine.problems.contributions import Payoffs
from influence.engine.problems.strategy_diff import StrategyDiff
from influence.engine.sampling.estimates import SimulatedValue, simulated_value
from influence.engine.segment import Segment
from influence.engine.solver import choose_method, optimise_batch
from influence.model.budget.limits import Limits, unless_refused
from influence.model.diagram import Diagram, Model, bind
from influence.model.errors import Fault, InfluenceError
from influence.model.graph import children_of, reachable
from influence.model.network import Network
from influence.model.nodes import DECISION, UTILITY, Node
from influence.model.specification.requirements import NO_GOAL, Goal, Requirement
from influence.model.strategy import NO_STRATEGY, Strategy

Settings = Mapping[str, float | str | np.ndarray]  # parameter values; arrays of one length make a batch
Draws = Mapping[str, np.ndarray]
InformationArcs = Mapping[str, Sequence[str]]  # for each decision, what more it observes


class InformedOptimum(NamedTuple):
    """The optimum with more information. There is no `outcome` if the strategy is too large to be listed."""

    value: float
    upper_bound: float
    outcome: Outcome | None
    problem: "Problem | None" = None  # whose states the outcome refers to, if not those of the one that was asked


class StagedAdvice(NamedTuple):
    """With so many `found` among those `drawn`: to draw so many `more` or, if none, the `action` to take."""

    drawn: int
    found: int
    action: str
    more: int


class Attainment(NamedTuple):
    """How a strategy meets a requirement. There is no `value` if the requirement's condition never holds."""

    requirement: Requirement
    value: float | None
    limit: float
    is_met: bool
    error: float | None = None  # how far an approximate value may be off; within that, the requirement counts as met

    @property
    def is_met_outright(self) -> bool:
        """Whether it is met with no allowance for the error."""
        if self.value is None or not self.error:
            return self.is_met
        return self.requirement.sign * (self.value - self.limit) >= 0


@frozen(eq=False)
class Problem(ABC):
    """A diagram with its conditions, objective and limits. `settings` are the parameter values that made `diagram`.

    Throughout, the value of a strategy that can reach a forbidden cell is minus infinity.
    """

    diagram: Diagram
    limits: Limits
    settings: Settings
    conditions: Conditions = NO_CONDITIONS
    objective: Objective = EXPECTED_UTILITY

    strategy_noun: ClassVar[str] = "strategy"  # what a reader calls one of those that the optimum is taken over
    has_stages: ClassVar[bool] = False  # whether what its diagram does at once may be done in stages
    repeats_forever: ClassVar[bool] = False  # whether what is done in its last period is done again without end
    # Whether its networks can have a batch of parameter values. A kind that says so provides `with_hidden_draws`.
    takes_batches: ClassVar[bool] = False
    is_approximated: ClassVar[bool] = False  # whether it has an `error`, which takes a solve to find
    goal_kind: ClassVar[str] = "influence.engine.requirements.problem:GoalProblem"  # named, so as to be imported late

    # What each kind provides.

    @abstractmethod
    def network(self, strategy: Strategy = NO_STRATEGY) -> Network:
        """Return the network under the conditions, following `strategy`. It may have hidden nodes summed out."""

    @abstractmethod
    def query_network(self, strategy: Strategy, names: Sequence[str], joint: bool) -> Network:
        """Return the network that gives the posteriors of `names`: each alone or, if `joint`, all together."""

    @abstractmethod
    def optimum(self, partial: Strategy = NO_STRATEGY) -> Outcome:
        """Optimise every decision that is neither fixed nor covered by `partial`."""

    @abstractmethod
    def informed_optimum(self, arcs: InformationArcs) -> InformedOptimum:
        """Return the optimum if some decisions observe more."""

    @abstractmethod
    def best_on_average(self, draws: Draws) -> Strategy | None:
        """Return the strategy that is best when the draw is unknown, or None if none is proven so within the limits.

        The parameters drawn must leave the diagram's shape as it is.
        """

    @abstractmethod
    def value_of(self, strategy: Strategy) -> float:
        """Return the objective's value under a whole strategy."""

    @abstractmethod
    def criteria(self, strategy: Strategy) -> dict[str, float]:
        """Return each criterion's own expectation under a whole strategy."""

    @abstractmethod
    def payoffs(self, strategy: Strategy) -> Payoffs:
        """Return how a whole strategy can turn out."""

    @abstractmethod
    def strategy_diff(self, strategy: Strategy, other: Strategy, other_diagram: Diagram) -> StrategyDiff:
        """Return where `other`, which was made for `other_diagram`, would depart from `strategy`."""

    @abstractmethod
    def uses_table_of(self, node: Node) -> bool:
        """Return whether the node's table takes part in the answer, and so can be checked or varied."""

    # What a kind may provide.

    @classmethod
    def require_room(cls, model: Model, settings: Settings, limits: Limits) -> None:
        """Refuse a model that would pass the limits as soon as it is bound. By default none does."""
        return

    @classmethod
    def posed(
        cls, diagram: Diagram, limits: Limits, settings: Settings, conditions: Conditions, objective: Objective
    ) -> Self:
        """Return the problem of this kind."""
        return cls(diagram, limits, settings, conditions, objective)

    def suited_to(self, given: Strategy) -> Self:
        """Return it with states that suit the optimum after `given`. Only a continuous node's states ever change."""
        return self

    def suited_to_query(self, strategy: Strategy, names: Sequence[str]) -> Self:
        """Return it with states that suit the posteriors of `names` under a strategy."""
        return self

    def roughly(self) -> Self:
        """Return it for a side question, which needs fewer digits than the answer itself."""
        return self

    @property
    def error(self) -> float | None:
        """How far its optimum may be off because the model is only approximated, or None if it is not."""
        return None

    def batch_error(self) -> float:
        """Return the same for its `batch_optimum`, which may be found less finely."""
        return 0.0

    def posterior_error(self, name: str) -> float | None:
        """Return the same for the figures of a node's posterior, once it is `suited_to_query`."""
        return None

    def is_linear_in(self, names: Collection[str]) -> bool:
        """Return whether it is known that each strategy's value is linear in these parameters, and the best wins."""
        return False

    def segment_to(self, other: Self) -> Segment | None:
        """Return a quicker way to solve what lies between it and itself at other values, in which it `is_linear_in`."""
        return None

    @property
    def goal(self) -> Goal:
        """What its strategy must meet, and what else that maximises. It is false if there is neither."""
        return NO_GOAL

    def with_goal(self, goal: Goal) -> "Problem":
        """Return it with another goal, or with none. Refuse one that does not fit its diagram."""
        return resolve_name(self.goal_kind).around(self, goal) if goal else self

    def attainments(self, strategy: Strategy) -> list[Attainment]:
        """Return how a whole strategy meets each requirement."""
        return []

    @property
    def case_evidence(self) -> list[str]:
        """The evidence that only picks out a case, if its goal is over all cases: the strategy has an answer to it."""
        return []

    def for_all_cases(self) -> Self:
        """Return it without its `case_evidence`, and without the earlier choices that were made knowing that."""
        return self

    def require_all_cases(self) -> None:
        """Refuse `case_evidence`, for a question about which strategy to choose."""
        return

    def staged_advice(self) -> StagedAdvice | None:
        """Return what to do now if it `has_stages`, and enough is known of those so far."""
        return None

    def situation_shares(self, strategy: Strategy) -> dict[str, np.ndarray]:
        """Return how often each decision meets each situation in the long run. It needs `repeats_forever`."""
        raise NotImplementedError

    def with_hidden_draws(self, run_length: int) -> "Problem":
        """Return a batch whose decisions know only which run of so many draws they are in. It needs `takes_batches`."""
        raise NotImplementedError

    # What all kinds share.

    def at(self, values: Settings) -> Self:
        """Return the same problem at other parameter values."""
        settings = {**self.settings, **values}
        self.require_room(self.diagram.model, settings, self.limits)
        diagram = bind(self.diagram.model, settings, self.diagram.memory)
        conditions, objective = self.conditions.moved(self.diagram, diagram), self.objective.at(diagram.values)
        return evolve(self, diagram=diagram, settings=settings, conditions=conditions, objective=objective)

    def under(self, conditions: Conditions) -> Self:
        """Return the same problem under other conditions."""
        return evolve(self, conditions=conditions)

    def observing(self, arcs: InformationArcs) -> Self:
        """Return the same problem with some decisions observing more."""
        return evolve(self, diagram=with_arcs(self.diagram, arcs))

    def within(self, limits: Limits) -> Self:
        """Return the same problem with other limits."""
        return evolve(self, limits=limits)

    def quiet(self) -> Self:
        """Return it as a part of a larger job, which reports the progress of the whole."""
        return self.within(self.limits.quiet())

    @property
    def open_decisions(self) -> list[str]:
        """The decisions that are not fixed, in order."""
        return [name for name in self.diagram.decisions if name not in self.conditions.fixed]

    def influenced_nodes(self) -> Collection[str]:
        """Return the open decisions, and all that they influence."""
        return reachable(children_of(self.conditions.open_parents(self.diagram)), self.open_decisions)

    def can_see(self, name: str) -> bool:
        """Return whether some decision observes a node, or may test it."""
        diagram = self.diagram
        return name in diagram.tests or any(name in diagram.nodes[decision].parents for decision in diagram.decisions)

    @property
    def scores_read(self) -> list[Node]:
        """The continuous nodes that some decision observes or may test, and whose values are not given."""
        nodes, known = self.diagram.nodes.values(), self.conditions.known
        continuous = (node for node in nodes if node.is_continuous and node.name not in known)
        return [node for node in continuous if self.open_decisions and self.can_see(node.name)]

    def method(self) -> Method:
        """Return the method by which its network is solved."""
        return choose_method(self.network(), self.limits, self.objective)

    def estimate(self) -> CostEstimate:
        """Return what solving will take, or raise the error with which it would be refused at once."""
        return self.method().estimate()

    @property
    def solves_batches(self) -> bool:
        """Whether a batch of parameter values can be optimised in one plan. Ask it of a problem that is no batch."""
        return self.takes_batches and not self.objective.is_varied and not self.method().is_anytime

    def batch_optimum(self) -> BatchOutcome:
        """Return the optimum at each point of a batch. A problem that is no batch counts as a batch of one."""
        if self.diagram.batch_size is None:
            return BatchOutcome.of_one(self.optimum())
        self.conditions.require_early_evidence(self.diagram)
        return optimise_batch(self.network(), self.limits, self.objective)

    def batch_values(self, strategy: Strategy) -> np.ndarray:
        """Return a whole strategy's value at each point of a batch, or as a batch of one."""
        if self.diagram.batch_size is None:
            return np.array([self.value_of(strategy)])
        return batch_values(self.network(strategy), self.limits, self.objective)

    def values_of(self, strategies: Sequence[Strategy]) -> np.ndarray:
        """Return the `batch_values` of several strategies, with a row for each."""
        return np.stack([self.batch_values(strategy) for strategy in strategies])

    def criteria_of(self, strategies: Sequence[Strategy]) -> np.ndarray:
        """Return each criterion's own expectation. The axes: criterion, strategy, point of the batch."""
        if self.diagram.batch_size is None:
            return np.array([list(self.criteria(strategy).values()) for strategy in strategies]).T[..., None]
        names = self.diagram.model.criteria
        return np.stack([self.weighted({name: 1.0}).values_of(strategies) for name in names])

    def evaluation_memory(self, strategies: Sequence[Strategy]) -> float:
        """Return the bytes that `values_of` or `criteria_of` needs for a batch."""
        return max(evaluation_cost(self.network(strategy)).memory for strategy in strategies)

    def weighted(self, weights: Mapping[str, float]) -> Self:
        """Return the same problem with other weights on its criteria. One that is left out counts for nothing."""
        model = self.diagram.model
        criteria = {name: evolve(each, weight=weights.get(name, 0.0)) for name, each in model.criteria.items()}
        return evolve(self, diagram=evolve(self.diagram, model=evolve(model, criteria=criteria)))

    def simulated_mean(self, strategy: Strategy, criterion: str | None = None) -> SimulatedValue:
        """Return the mean of the total, or of one criterion, under a whole strategy that is too large to evaluate."""
        network = self.network(strategy)
        if criterion is not None:
            network = self.conditions.applied(self.diagram.weighted_network({criterion: 1.0}), strategy)
        share = self.limits.seconds / (len(self.diagram.model.criteria) + 1) / 2
        return simulated_value(network, self.limits.with_seconds(share), EXPECTED_UTILITY)

    def forbidden_error(self, strategy: Strategy | None, who: str) -> InfluenceError:
        """Return the error that `who` can reach a forbidden cell, naming a utility where `strategy` does so."""
        nodes = [node for node in self.diagram.of_kind(UTILITY) if node.forbids]
        node = nodes[0]
        if strategy is not None:
            network = self.network(strategy)
            node = next((each for each in nodes if self._reaches_forbidden(network, each.name)), node)
        text = f"{who} can reach a forbidden cell; choose otherwise, or allow an option in every situation"
        return InfluenceError(Fault(text, self.diagram.model.source, node.line, node.name))

    def _reaches_forbidden(self, network: Network, utility: str) -> bool:
        alone = Network.of(each for each in network.variables if each.kind != UTILITY or each.name == utility)
        values = unless_refused(batch_values, alone, self.limits)
        return values is not None and bool(values.min() == -np.inf)

    @property
    def warnings(self) -> list[str]:
        """A warning for each test whose result nobody observes: a decision's child that nothing depends on."""
        nodes, children = self.diagram.nodes, children_of(self.diagram.parents)
        unseen = {}
        for node in nodes.values():
            if node.kind in (DECISION, UTILITY) or node.test or children[node.name]:
                continue
            test = next((nodes[name] for name in node.parents if nodes[name].kind == DECISION), None)
            if test is not None and test.name != self.diagram.decisions[-1]:
                unseen[node.declared_name] = test.declared_name
        return [
            f"{result} depends on {test}, but no decision observes it; if it is a test's result, add it to 'observes'"
            for result, test in unseen.items()
        ]


def with_arcs(diagram: Diagram, arcs: InformationArcs) -> Diagram:
    """Return the diagram with these arcs added into its decisions."""
    informed = {name: diagram.nodes[name].observing(more) for name, more in arcs.items()}
    return evolve(diagram, nodes={**diagram.nodes, **informed})
