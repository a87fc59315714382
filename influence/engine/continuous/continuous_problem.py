"""A problem with continuous nodes, which is answered on a discrete diagram that is fine enough for the question."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np
from attrs import evolve, field, frozen

from influence.engine.continuous.cut_offs import OFFSETS_BY_ROUND, cuts_near_cut_offs, without_gaps
from influence.engine.continuous.derived import network_with_tallies
from influence.engine.continuous.far_tails import far_tail_error
from influence.engine.continuous.focus import focused
from influence.engine.continuous.inquiries import (
    OptimumInquiry,
    PosteriorInquiry,
    ProblemOn,
    optimum_error,
    table_seconds,
)
from influence.engine.continuous.payoffs import GroupedPayoffs, profile_memory
from influence.engine.continuous.refinement import ERROR_FACTORS, FIRST_FULL_LEVEL, TIME_SHARE, estimated_errors, refine
from influence.engine.objective import Objective
from influence.engine.outcome import BatchOutcome, Outcome
from influence.engine.problems.conditions import Conditions
from influence.engine.problems.contributions import Payoffs
from influence.engine.problems.network_problem import NetworkProblem
from influence.engine.problems.problem import Draws, InformationArcs, InformedOptimum, Problem, Settings, with_arcs
from influence.engine.problems.strategy_diff import StrategyDiff
from influence.model.budget.limits import Limits, unless_refused
from influence.model.continuous.discretising import Cuts, Discretiser
from influence.model.continuous.poles import require_no_poles
from influence.model.continuous.strategies import cut_offs, regridded
from influence.model.diagram import Diagram, bind
from influence.model.errors import ImpossibleEvidenceError, InfluenceError
from influence.model.network import Network
from influence.model.nodes import UTILITY, Node
from influence.model.strategy import NO_STRATEGY, Strategy

KEPT_CELLS = 2**23  # of a diagram's tables, which one answer reads several times
KEPT_SHARE = 1 / 64  # of the memory limit in bytes, as cells
# A risk profile moves by whole intervals, so it gets more of them than a mean needs, if their tables are quick.
PROFILE_LEVEL, PROFILE_SECONDS = 16, 0.02


class _Solved(NamedTuple):
    """An optimum, and what it is the optimum for."""

    outcome: Outcome
    partial: Strategy
    conditions: Conditions
    objective: Objective


@frozen(eq=False)
class ContinuousProblem(Problem):
    """Its `diagram` has intervals for the states of each continuous node; `lowered` is what the engine gets of it.

    A strategy that was made on other intervals keeps its own cut-offs, except in `network`.
    """

    discretiser: Discretiser[Diagram] = field(kw_only=True)
    level: int = field(kw_only=True)
    lowered: Diagram = field(kw_only=True)
    solved: _Solved | None = field(default=None, kw_only=True)
    posterior_errors: Mapping[str, float] = field(factory=dict, kw_only=True)

    is_approximated: ClassVar[bool] = True
    goal_kind: ClassVar[str] = "influence.engine.requirements.continuous:ContinuousGoalProblem"

    # Choosing the grid.

    @classmethod
    def posed(
        cls, diagram: Diagram, limits: Limits, settings: Settings, conditions: Conditions, objective: Objective
    ) -> Self:
        if not conditions.ranges:  # which may keep a divisor from zero
            require_no_poles(diagram)
        discretiser = _discretiser(diagram, conditions, objective)
        shared = diagram, limits, settings, conditions, objective
        rough = cls(*shared, discretiser=discretiser, level=0, lowered=diagram)._on_grid(discretiser, FIRST_FULL_LEVEL)
        if not rough._has_optimum:
            return rough
        return unless_refused(rough.suited_to, NO_STRATEGY) or rough

    @property
    def _has_optimum(self) -> bool:
        """Whether there is anything to optimise. Otherwise it is still good for a query, or to be drawn."""
        try:
            self.conditions.require_early_evidence(self.diagram)
            return bool(self.lowered.network.of_kind(UTILITY))
        except InfluenceError:
            return False

    def _on_grid(self, discretiser: Discretiser[Diagram], level: int, lowered: Diagram | None = None) -> Self:
        lowered = lowered or discretiser.at_level(level)
        return evolve(
            self,
            diagram=self._with_own_weights(discretiser.shown(lowered)),
            conditions=self.conditions.on_intervals(lowered),
            discretiser=discretiser,
            level=level,
            lowered=lowered,
            solved=None,
            posterior_errors={},
        )

    def _with_own_weights(self, diagram: Diagram) -> Diagram:
        """Return a diagram of the discretiser with this problem's model, whose criteria may have other weights."""
        return diagram if diagram.model is self.diagram.model else evolve(diagram, model=self.diagram.model)

    def _discrete(self, lowered: Diagram) -> NetworkProblem:
        """Return the same question about a diagram of the discretiser."""
        lowered = self._with_own_weights(lowered)
        if lowered.tables.room and not lowered.tables.kept:
            lowered.tables.room = int(min(KEPT_CELLS, self.limits.memory * KEPT_SHARE))
        limits = self.limits._replace(may_estimate=False)  # a simulated value could not be told from a coarse grid
        return NetworkProblem(lowered, limits, self.settings, self.conditions.on_intervals(lowered), self.objective)

    def _discretiser_for(self, strategy: Strategy, asked: Sequence[str] = ()) -> Discretiser[Diagram]:
        """Return a discretiser whose intervals end at the strategy's cut-offs, and follow the evidence."""
        discretiser, cuts = self.discretiser, cut_offs(strategy)
        if cuts or asked or discretiser.cuts:
            discretiser = evolve(discretiser, cuts=cuts, asked=(*self.conditions.evidence, *asked))
        return focused(discretiser, self._discrete) if self.conditions.evidence else discretiser

    def grids_for(self, source: Diagram, strategy: Strategy) -> tuple[Discretiser[Diagram], ProblemOn]:
        """Return a discretiser of `source`, which is its own with a goal's nodes, and its question on each diagram."""
        discretiser = evolve(self.discretiser, source=source, needs_tails_of_total=True)
        extended = evolve(self, diagram=source, discretiser=discretiser)
        return extended._discretiser_for(strategy), extended._discrete

    def _optimum_at_hand(self, given: Strategy) -> Outcome | None:
        solved = self.solved
        if solved and solved.conditions is self.conditions and solved.objective == self.objective:
            return solved.outcome if solved.partial.is_identical_to(given) else None
        return None

    def suited_to(self, given: Strategy) -> Self:
        if self._optimum_at_hand(given) and (not given.decisions or regridded(given, self.diagram) is given):
            return self
        self.conditions.require_early_evidence(self.diagram, given)
        discretiser = self._discretiser_for(given)
        paced = self.within(self.limits.for_part(TIME_SHARE))
        inquiry = OptimumInquiry(paced._discrete, given)
        refined = refine(inquiry, discretiser.at_level, discretiser.finest_level, self.limits)
        assert inquiry.outcome is not None
        lowered, outcome = paced._with_cut_offs(discretiser, refined.level, refined.diagram, inquiry.outcome, given)
        *coarser, values = refined.history
        values = np.append(outcome.value, values[1:])
        error = optimum_error(values, estimated_errors(values, coarser))
        error += far_tail_error(paced._discrete(lowered), outcome.strategy, outcome.value, error)
        outcome = evolve(
            outcome,
            error=error,
            is_approximate=True,
            was_cut_short=outcome.was_cut_short or refined.was_cut_short,
        )
        suited = self._on_grid(discretiser, refined.level, lowered)
        return evolve(suited, solved=_Solved(outcome, regridded(given, lowered), suited.conditions, self.objective))

    def _with_cut_offs(
        self, discretiser: Discretiser[Diagram], level: int, lowered: Diagram, outcome: Outcome, given: Strategy
    ) -> tuple[Diagram, Outcome]:
        """Return the diagram with intervals that end at the cut-offs, and its optimum."""
        free = [name for name in self.open_decisions if name not in given.decisions]
        cuts: dict[str, np.ndarray] = {}
        for offsets in OFFSETS_BY_ROUND:
            whole = regridded(given, lowered).overridden(outcome.strategy)
            more = cuts_near_cut_offs(self._discrete(lowered), whole, free, offsets)
            if not more:
                break
            cuts |= {name: np.union1d(cuts.get(name, []), places) for name, places in more.items()}
            lowered = discretiser.at_level(level, cuts)
            outcome = self._discrete(lowered).optimum(regridded(given, lowered))
        whole = without_gaps(self._discrete(lowered), regridded(given, lowered).overridden(outcome.strategy), free)
        states = {name: node.states for name, node in lowered.nodes.items()}
        return lowered, evolve(outcome, strategy=evolve(whole, states=states))

    def suited_to_query(self, strategy: Strategy, names: Sequence[str]) -> Self:
        discretiser = self._discretiser_for(strategy, names)
        inquiry = PosteriorInquiry(self._discrete, strategy, names)
        refined = refine(inquiry, discretiser.at_level, discretiser.finest_level, self.limits)
        errors = dict.fromkeys(names, 0.0)
        for name, error in zip(inquiry.owners, refined.errors.tolist()):
            errors[name] = max(errors[name], error)
        return evolve(self._on_grid(discretiser, refined.level, refined.diagram), posterior_errors=errors)

    def roughly(self) -> Self:
        return self.within(self.limits._replace(is_rough=True))

    def at(self, values: Settings) -> Self:
        """Return the same problem at other parameter values, with intervals that are as many but have moved."""
        settings = {**self.settings, **values}
        source = bind(self.diagram.model, settings, self.diagram.memory)
        conditions = self.conditions.moved(self.diagram, source)
        moved = evolve(self, settings=settings, conditions=conditions, objective=self.objective.at(source.values))
        moved = evolve(moved, discretiser=_discretiser(source, conditions, moved.objective))
        return moved._on_grid(moved._discretiser_for(NO_STRATEGY), self.level)

    def under(self, conditions: Conditions) -> Self:
        if conditions.ranges == self.conditions.ranges:
            return super().under(conditions)
        source = self._with_own_weights(self.discretiser.source)
        return self.posed(source, self.limits, self.settings, conditions.off_intervals(), self.objective)

    def weighted(self, weights: Mapping[str, float]) -> Self:
        return evolve(super().weighted(weights), solved=None)

    # Answering on it.

    @cached_property
    def _on_own_grid(self) -> NetworkProblem:
        return self._discrete(self.lowered)

    def _following(self, strategy: Strategy, level: int | None = None) -> tuple[NetworkProblem, Strategy]:
        """Return the problem on intervals that end at the strategy's cut-offs, and the strategy over those."""
        cuts: Cuts = cut_offs(strategy)
        is_at_home = all(strategy.states[name] is self.lowered.nodes[name].states for name in cuts)
        if is_at_home and level in (None, self.level):
            return self._on_own_grid, regridded(strategy, self.lowered)
        is_whole = strategy.decisions.issuperset(self.open_decisions)
        lowered = self.discretiser.at_level(self.level if level is None else level, cuts, are_all_cut_offs=is_whole)
        return self._discrete(lowered), regridded(strategy, lowered)

    def network(self, strategy: Strategy = NO_STRATEGY) -> Network:
        return self._on_own_grid.network(regridded(strategy, self.lowered))

    def query_network(self, strategy: Strategy, names: Sequence[str], joint: bool) -> Network:
        return network_with_tallies(self._on_own_grid, regridded(strategy, self.lowered), names)

    def optimum(self, partial: Strategy = NO_STRATEGY) -> Outcome:
        solved = self.suited_to(partial).solved
        assert solved is not None
        return solved.outcome

    @property
    def error(self) -> float | None:
        return self.optimum().error

    def batch_error(self) -> float:
        """Return the error on its own grid, from the distances to the few that are coarser."""
        inquiry, history = OptimumInquiry(self._discrete, NO_STRATEGY), []
        for level in range(max(self.level - len(ERROR_FACTORS), 0), self.level):
            with suppress(ImpossibleEvidenceError):  # narrow evidence can fall between the points of a coarse grid
                history.append(inquiry.answer(self.discretiser.at_level(level)).values)
        values = inquiry.answer(self.lowered).values
        return optimum_error(values, estimated_errors(values, history)) if history else self.error or 0.0

    def posterior_error(self, name: str) -> float | None:
        return self.posterior_errors.get(name)

    def batch_optimum(self) -> BatchOutcome:
        """Return the optimum on its own grid, with no refinement, so that the value moves smoothly along a sweep."""
        return BatchOutcome.of_one(self._optimum_at_hand(NO_STRATEGY) or self._on_own_grid.optimum())

    def observing(self, arcs: InformationArcs) -> Self:
        source = with_arcs(self.discretiser.source, arcs)
        return self._on_grid(_discretiser(source, self.conditions, self.objective), 0)

    def informed_optimum(self, arcs: InformationArcs) -> InformedOptimum:
        informed = self.observing(arcs).suited_to(NO_STRATEGY)
        outcome = informed.optimum()
        return InformedOptimum(outcome.value, outcome.upper_bound, outcome, informed)

    def best_on_average(self, draws: Draws) -> Strategy | None:
        return None

    def value_of(self, strategy: Strategy) -> float:
        problem, followed = self._following(strategy)
        return problem.value_of(followed)

    def criteria(self, strategy: Strategy) -> dict[str, float]:
        problem, followed = self._following(strategy)
        return problem.criteria(followed)

    def payoffs(self, strategy: Strategy) -> Payoffs:
        problem, followed = self._following(strategy, self._profile_level())
        return GroupedPayoffs(problem.payoffs(followed), self.limits)

    def _profile_level(self) -> int:
        """Return the level for a risk profile: lower than its own if memory is short, and higher if that is quick."""
        level, lowered = self.level, self.lowered
        while level > FIRST_FULL_LEVEL and not self.limits.allows(memory=profile_memory(lowered)):
            level -= 1
            lowered = self.discretiser.at_level(level)
        # A problem that was never solved is one of many draws, whose profiles smooth each other.
        if level < self.level or not self.solved:
            return level
        utilities = [node.name for node in self.diagram.of_kind(UTILITY)]
        seconds, memory = table_seconds(self._on_own_grid, utilities), profile_memory(lowered)
        finest_level = min(PROFILE_LEVEL, self.discretiser.finest_level)
        while level < finest_level and seconds < PROFILE_SECONDS and self.limits.allows(memory=2 * memory):
            level, seconds, memory = level + 1, 2 * seconds, 2 * memory
        return level

    def strategy_diff(self, strategy: Strategy, other: Strategy, other_diagram: Diagram) -> StrategyDiff:
        """Compare the decisions that read no continuous node. A cut-off that moves a little is no change of plan."""
        ours, theirs = regridded(strategy, self.lowered), regridded(other, self.lowered)
        policies, nodes = theirs.policy_tables(), self.lowered.nodes
        known = self.conditions.known
        reading = [
            name for name, each in policies.items() if any(_is_read(nodes.get(one), known) for one in each.inputs)
        ]
        compared = Strategy(
            {name: each for name, each in theirs.policies.items() if name not in reading}, flowchart=theirs.flowchart
        )
        shared = {name: node for name, node in nodes.items() if node.is_continuous}
        other_diagram = evolve(other_diagram, nodes={**other_diagram.nodes, **shared})
        return self._on_own_grid.strategy_diff(ours, compared, other_diagram)

    def uses_table_of(self, node: Node) -> bool:
        return not any(self.diagram.nodes[name].is_continuous for name in (node.name, *node.parents))


def _discretiser(source: Diagram, conditions: Conditions, objective: Objective) -> Discretiser[Diagram]:
    """Return the discretiser that a question about `source` starts from."""
    is_risk_averse = not objective.is_linear
    return Discretiser(source, conditions.ranges, asked=conditions.evidence, needs_tails_of_total=is_risk_averse)


def _is_read(node: Node | None, known: Mapping[str, int]) -> bool:
    """Return whether an input of a policy is a continuous node whose value is still open."""
    return node is not None and node.is_continuous and node.name not in known
