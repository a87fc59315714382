"""Any problem with a goal: requirements that its strategy must meet, or something else to maximise."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np
from attrs import evolve, field, frozen

from influence.engine.method import CostEstimate
from influence.engine.outcome import BatchOutcome, Outcome
from influence.engine.problems.conditions import Conditions
from influence.engine.problems.contributions import Payoffs
from influence.engine.problems.problem import Attainment, Draws, InformationArcs, InformedOptimum, Problem, Settings
from influence.engine.problems.strategy_diff import StrategyDiff
from influence.engine.requirements.evaluation import BoundGoal, allowance, goal_figures
from influence.engine.requirements.optimum import best_for_goal
from influence.engine.requirements.unattainable import unattainable
from influence.model.budget.limits import unless_refused
from influence.model.continuous.strategies import cut_offs
from influence.model.diagram import Diagram
from influence.model.errors import InfluenceError, listed
from influence.model.network import Network
from influence.model.nodes import Node
from influence.model.remedies import Use
from influence.model.specification.requirements import TOTAL, Goal
from influence.model.strategy import NO_STRATEGY, Strategy
from influence.model.tolerance import REQUIREMENT_ROUNDING

# Shares of the time limit. The rest is for finding what the requirements cost.
PLAIN_SHARE, SEARCH_SHARE = 1 / 4, 1 / 2
NONE_QUALIFIES = Outcome(-math.inf, -math.inf, NO_STRATEGY)

Base = TypeVar("Base", bound=Problem)


class Assessed(NamedTuple):
    """How a whole strategy meets each requirement, and the value that is maximised, with its error if it has one."""

    attainments: list[Attainment]
    value: float
    error: float | None = None

    @property
    def qualifies(self) -> bool:
        return self.value > -math.inf and all(each.is_met for each in self.attainments)


@frozen(eq=False)
class GoalProblem(Problem, Generic[Base]):
    """The `base` problem with a goal. Its optimum is minus infinity if no strategy qualifies.

    A strategy that is given in part is completed so as to qualify if it can be, and otherwise as well as it can be.
    """

    base: Base = field(kw_only=True)
    _goal: Goal = field(kw_only=True)

    @classmethod
    def around(cls, plain: Base, goal: Goal) -> Self:
        """Return the problem with this goal, or refuse a goal that does not fit its diagram."""
        if refusal := plain.diagram.model.why_no_requirements:
            raise InfluenceError(refusal)
        shared = plain.diagram, plain.limits, plain.settings, plain.conditions, plain.objective
        problem = cls(*shared, base=plain, goal=goal)
        _ = problem._bound  # which finds any faults now
        return problem

    @property
    def goal(self) -> Goal:
        return self._goal

    def with_goal(self, goal: Goal) -> Problem:
        return self._plain.with_goal(goal)

    @cached_property
    def _plain(self) -> Base:
        """The base, brought into line with whatever has been changed here."""
        shared = {name: getattr(self, name) for name in ("diagram", "limits", "settings", "conditions", "objective")}
        return evolve(self.base, **shared)

    @cached_property
    def _bound(self) -> BoundGoal:
        return BoundGoal.of(self.goal, self.diagram)

    # What the goal changes.

    @property
    def case_evidence(self) -> list[str]:
        return list(filter(self.can_see, self.conditions.evidence)) if self.goal.for_all_cases else []

    def for_all_cases(self) -> Self:
        case, diagram, conditions = self.case_evidence, self.diagram, self.conditions
        if not case:
            return self
        conditions.require_early_evidence(diagram)
        last_open = diagram.decisions.index(self.open_decisions[-1]) if self.open_decisions else 0
        earlier = [name for name in diagram.decisions[:last_open] if name not in diagram.workups]
        made = {decision for decision in earlier if any(diagram.knows(decision, name) for name in case)}
        fixed = {name: option for name, option in conditions.fixed.items() if name not in made}
        return self.under(evolve(conditions.without_evidence_on(case), fixed=fixed))

    def require_all_cases(self) -> None:
        if self.case_evidence:
            self.conditions.require_early_evidence(self.diagram)
            cause = f"the requirements are over all cases, and evidence on {listed(self.case_evidence)} picks out some"
            raise InfluenceError(cause, remedies=["leave it out", Use("ignore_require", True)])

    def batch_optimum(self) -> BatchOutcome:
        outcome = self.for_all_cases()._quick_optimum()
        if self.case_evidence and outcome.value > -math.inf:
            outcome = outcome.worth(self.value_of(outcome.strategy))
        return BatchOutcome.of_one(outcome)

    def _quick_optimum(self) -> Outcome:
        """Return the optimum as one of the many that an analysis needs."""
        return self.optimum()

    def optimum(self, partial: Strategy = NO_STRATEGY) -> Outcome:
        outcome = self._qualifying_optimum(partial)
        if outcome.value == -math.inf and partial.decisions and self.goal.requirements:
            return self.with_goal(evolve(self.goal, requirements=())).optimum(partial)
        return outcome

    def _qualifying_optimum(self, partial: Strategy) -> Outcome:
        """Return the ordinary optimum if that qualifies, and otherwise search."""
        self.conditions.require_early_evidence(self.diagram)
        if self.goal.maximizes:
            return self._searched(partial, None)
        limits = self.limits._replace(seconds=self.limits.seconds * PLAIN_SHARE, may_estimate=False)
        plain = unless_refused(self._plain.within(limits).optimum, partial)
        if plain and plain.value == -math.inf:
            return plain
        if plain and all(each.is_met_outright for each in self.attainments(_whole(partial, plain))):
            return plain
        return self._searched(partial, plain)

    def _searched(self, partial: Strategy, plain: Outcome | None) -> Outcome:
        """Return the search's optimum, checked apart from it. The ordinary optimum, if known, is a bound too."""
        limits = self.limits.with_seconds(self.limits.seconds * SEARCH_SHARE)
        network = self._probed.network(partial)
        best = best_for_goal(self._bound, network, limits, self.objective, divisible={})
        if best.value == -math.inf:
            return NONE_QUALIFIES
        assessed = self._assessed(partial.overridden(best.strategy))
        if not assessed.qualifies:
            raise InfluenceError("a requirement is too near what a strategy attains to tell; move its limit a little")
        gap = min(best.bound, plain.upper_bound if plain else math.inf) - best.value
        return Outcome(assessed.value, assessed.value + max(gap, 0), best.strategy, was_cut_short=best.was_cut_short)

    @cached_property
    def _probed(self) -> Problem:
        """The base with the utilities added that the statistics are sums of."""
        return evolve(self._plain, diagram=self._bound.probed)

    @cached_property
    def _assessments(self) -> list[tuple[Strategy, Assessed]]:
        return []

    def _assessed(self, strategy: Strategy) -> Assessed:
        """Return the figures of a whole strategy. Those of the latest are kept, as a result asks for them again."""
        strategy = self.conditions.with_fixed(strategy)
        if not any(_is_same(strategy, latest) for latest, _ in self._assessments):
            self._assessments[:] = [(strategy, self._assess(strategy))]
        return self._assessments[0][1]

    def _assess(self, strategy: Strategy) -> Assessed:
        network = self._probed.network(strategy)
        *values, value = goal_figures(self._bound, network, self.limits, self.objective).tolist()
        return Assessed(attainments_of(self._bound, network, values), value)

    def attainments(self, strategy: Strategy) -> list[Attainment]:
        return self._assessed(strategy).attainments

    def value_of(self, strategy: Strategy) -> float:
        """Return the value that is maximised, whether the strategy qualifies or not."""
        return self._assessed(strategy).value if self.goal.maximizes else self._plain.value_of(strategy)

    def batch_values(self, strategy: Strategy) -> np.ndarray:
        """Return that value as a batch of one, or minus infinity if the strategy does not qualify."""
        qualifies = self.for_all_cases()._assessed(strategy).qualifies
        return np.array([self._assessed(strategy).value if qualifies else -math.inf])

    def forbidden_error(self, strategy: Strategy | None, who: str) -> InfluenceError:
        """Return the error that names a requirement which cannot be met, with the best that can be attained."""
        if self.case_evidence:
            return self.for_all_cases().forbidden_error(strategy, who)
        plain = self._plain.within(self.limits.for_part(PLAIN_SHARE))
        free = unless_refused(plain.optimum)
        if free is not None and free.value == -math.inf:
            return plain.forbidden_error(free.strategy, who)
        if strategy and strategy.decisions - self.conditions.fixed.keys():
            return plain.forbidden_error(strategy, who)
        return unattainable(self.goal, plain)

    @property
    def warnings(self) -> list[str]:
        """Those of the base, in which a node that only the goal mentions has a use."""
        return self._probed.warnings

    def estimate(self) -> CostEstimate:
        return self._plain.estimate()._replace(method="a search among the strategies that qualify", is_floor=True)

    def informed_optimum(self, arcs: InformationArcs) -> InformedOptimum:
        self.require_all_cases()
        informed = self.around(self._plain.observing(arcs), self.goal).suited_to(NO_STRATEGY)
        outcome = informed.optimum()
        return InformedOptimum(outcome.value, outcome.upper_bound, outcome, informed)

    def best_on_average(self, draws: Draws) -> Strategy | None:
        return None

    # What it leaves as it is.

    def at(self, values: Settings) -> Self:
        return self.around(self._plain.at(values), self.goal)

    def weighted(self, weights: Mapping[str, float]) -> Self:
        self.require_all_cases()
        for each in self._bound.statistics:
            if TOTAL in each.measure.sums or (each.given and TOTAL in each.given.sums):
                cause = f"{each.written.text} is about the total, which changes with the weights of the criteria"
                raise InfluenceError(cause, remedies=["state it for a criterion", Use("ignore_require", True)])
        return self.around(self._plain.weighted(weights), self.goal)

    def under(self, conditions: Conditions) -> Self:
        return self.around(self._plain.under(conditions), self.goal)

    def network(self, strategy: Strategy = NO_STRATEGY) -> Network:
        return self._plain.network(strategy)

    def query_network(self, strategy: Strategy, names: Sequence[str], joint: bool) -> Network:
        return self._plain.query_network(strategy, names, joint)

    def criteria(self, strategy: Strategy) -> dict[str, float]:
        return self._plain.criteria(strategy)

    def payoffs(self, strategy: Strategy) -> Payoffs:
        return self._plain.payoffs(strategy)

    def strategy_diff(self, strategy: Strategy, other: Strategy, other_diagram: Diagram) -> StrategyDiff:
        return self._plain.strategy_diff(strategy, other, other_diagram)

    def uses_table_of(self, node: Node) -> bool:
        return self._plain.uses_table_of(node)


def attainments_of(
    goal: BoundGoal, network: Network, values: Sequence[float], errors: Sequence[float] | None = None
) -> list[Attainment]:
    """Return how these values of the statistics meet the requirements. One whose condition never holds is met."""
    attainments = []
    for at, (requirement, value) in enumerate(zip(goal.requirements, values)):
        error = None if errors is None else errors[at]
        excess = requirement.written.sign * (value - requirement.limit)
        is_met = not excess < -allowance(requirement, network, REQUIREMENT_ROUNDING) - (error or 0.0)
        attainments.append(
            Attainment(requirement.written, None if np.isnan(value) else value, requirement.limit, is_met, error)
        )
    return attainments


def _is_same(one: Strategy, other: Strategy) -> bool:
    """Return whether two strategies have the same tables and the same cut-offs."""
    cuts = [{name: places.tolist() for name, places in cut_offs(each).items()} for each in (one, other)]
    return one.is_identical_to(other) and cuts[0] == cuts[1]


def _whole(partial: Strategy, outcome: Outcome) -> Strategy:
    """Return the strategy that an optimum completes. One on a grid is whole already, and has its own intervals."""
    return outcome.strategy if outcome.is_approximate else partial.overridden(outcome.strategy)
