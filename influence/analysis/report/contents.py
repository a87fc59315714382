"""The results that a report is made of. All but the answer itself is worked out on demand."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

from attrs import evolve, frozen

from influence.analysis.beliefs.after_each_result import BeliefUpdates
from influence.analysis.beliefs.after_evidence import EvidenceEffect
from influence.analysis.beliefs.monitors import Monitor, monitors
from influence.analysis.report.analyses import ReportAnalyses
from influence.analysis.report.best_on_average import on_average, strategy_on_average
from influence.analysis.report.goal_analyses import GoalAnalyses
from influence.analysis.report.left_out import content_or_reason
from influence.analysis.strategies.reported_rules import ReportedRules
from influence.analysis.subject.courses import StrategyCourse
from influence.analysis.subject.spread import Average, ParameterSpread
from influence.engine import Problem
from influence.model.budget import costs
from influence.model.budget.limits import unless_refused
from influence.model.errors import InfluenceError
from influence.model.formula.evaluation import evaluate_number
from influence.model.nodes import CHANCE, UTILITY, Node
from influence.model.strategy import NO_STRATEGY, Strategy
from influence.model.tolerance import exceeds
from influence.results.beliefs import Beliefs
from influence.results.comparison import Comparison
from influence.results.solution import Solution
from influence.results.trace import Trace

if TYPE_CHECKING:
    from influence.analysis.information.study import Study

MOST_TRACES = 3
EXPORT_SHARE = 1 / 2  # of the time limit, for writing every rule beside the report


class ReportContents(Protocol):
    """What every kind of report holds."""

    @property
    def problem(self) -> Problem:
        """The model with its scenario, at the stated values."""

    @property
    def solution_to_export(self) -> Solution | None:
        """The solution, if its rules are too many to print but few enough to be written beside the report."""


@frozen(eq=False)
class BeliefContents:
    """What the report on a Bayesian network holds."""

    problem: Problem
    effect: EvidenceEffect

    @classmethod
    def of(cls, problem: Problem) -> "BeliefContents":
        """Find the beliefs with the evidence and without it."""
        return cls(problem, EvidenceEffect.of(problem))

    @property
    def solution_to_export(self) -> None:
        """A network has no rules."""
        return None

    def monitors(self, nodes: Iterable[Node]) -> dict[str, Monitor] | None:
        """Return these nodes' monitors, or None if they are past the limits."""
        return unless_refused(monitors, self.problem, NO_STRATEGY, nodes)


class Worsening(NamedTuple):
    """A criterion or a utility that a change of strategy makes worse, with its mean `before` and `after`."""

    title: str
    unit: str
    before: float
    after: float


@frozen(eq=False)
class DecisionContents:
    """What a decision report holds.

    Attributes:
        solution: The recommended strategy, which every section is about. Its problem is averaged over the parameters'
            spread, if that changes the advice.
        candidates: The given policies, valued in the same way.
        average: How it fares over the parameters' spread, if they have one and it could be taken in.
        average_refusal: Why it could not.
        plans_refusal: Why an inspection's plans could not be compared, so that this is the best single sample.
        study: The value of a further study, if one was described.
    """

    problem: Problem
    solution: Solution
    candidates: Mapping[str, Solution]
    average: Average | None = None
    average_refusal: InfluenceError | None = None
    plans_refusal: InfluenceError | None = None
    study: "Study | None" = None

    @classmethod
    def of(cls, problem: Problem, policies: Mapping[str, Strategy]) -> "DecisionContents":
        """Find the strategy to recommend, and value the given policies."""
        candidates = {name: Solution.of(problem, policy) for name, policy in policies.items()}
        stated = cls(problem, Solution.best_found(problem), candidates)
        averaged = content_or_reason(stated._on_average)
        return evolve(stated, average_refusal=averaged) if isinstance(averaged, InfluenceError) else averaged

    def _on_average(self) -> "DecisionContents":
        """Return the contents with the parameters' spread taken in, if they have any."""
        spread = ParameterSpread.of(self.problem) if self.problem.diagram.of_kind(UTILITY) else None
        if spread is None:
            return self
        if self.problem.goal:
            raise InfluenceError("requirements and other aims are judged at those values")
        solution, average = strategy_on_average(self.solution, spread)
        if not average.overrules:
            return evolve(self, average=average)
        candidates = {name: on_average(each, spread) for name, each in self.candidates.items()}
        return evolve(self, solution=solution, candidates=candidates, average=average)

    @property
    def comparison(self) -> Comparison:
        """The given policies beside the recommended one."""
        return Comparison(self.problem, self.candidates, self.solution)

    @cached_property
    def rules(self) -> ReportedRules:
        return ReportedRules.of(self.solution)

    @property
    def solution_to_export(self) -> Solution | None:
        """The solution, if its rules are too many to print but few enough to be written beside the report."""
        if self.rules.is_whole:
            return None
        count = sum(table.choices.size for table in self.solution.policies.values())
        is_quick = count * costs.SECONDS_PER_EXPORTED_RULE < self.problem.limits.seconds * EXPORT_SHARE
        return self.solution if is_quick else None

    @cached_property
    def belief_updates(self) -> BeliefUpdates:
        return BeliefUpdates.of(self.solution)

    @cached_property
    def traces(self) -> list[Trace]:
        """The course of the first few repeated chance nodes, if every decision is taken before the periods."""
        problem, diagram = self.solution.problem, self.problem.diagram
        if problem.repeats_forever or any(diagram.nodes[name].period for name in diagram.decisions):
            return []
        repeated = [node for node in diagram.of_kind(CHANCE) if node.template and not node.is_formula]
        shown = list(dict.fromkeys(node.template for node in repeated))[:MOST_TRACES]
        names = [node.name for node in repeated if node.template in shown]
        return list(Beliefs.of(problem, names, self.solution.strategy).traces.values()) if names else []

    @cached_property
    def analyses(self) -> ReportAnalyses:
        kind = GoalAnalyses if self.problem.goal else ReportAnalyses
        return kind(self.problem, self.solution, self.candidates, self.average)

    def parts(self, solution: Solution) -> dict[str, float]:
        """Return the parts of a strategy's expected utility, or none if they are past the limits."""
        if self.analyses.has_stated_tables:
            return {}
        return unless_refused(StrategyCourse("", solution.strategy).parts, solution.problem) or {}

    def worsening(self, policy: Solution) -> list[Worsening]:
        """Return the criteria, or else the utilities, that get worse if a policy gives way to the recommended one."""
        diagram = self.problem.diagram
        if not diagram.model.criteria:
            before, after = self.parts(policy), self.parts(self.solution)
            worse = [title for title in before if title in after and exceeds(before[title], after[title])]
            return [Worsening(title, diagram.model.unit, before[title], after[title]) for title in worse]
        found = []
        for name, criterion in diagram.model.criteria.items():
            weight = float(evaluate_number(criterion.weight, diagram.values))
            old, new = policy.criteria[name], self.solution.criteria[name]
            if exceeds(weight * old, weight * new):
                found.append(Worsening(criterion.label or name, criterion.unit, old, new))
        return found

    def monitors(self, nodes: Iterable[Node]) -> dict[str, Monitor] | None:
        """Return these nodes' monitors under the strategy, or None if they are past the limits."""
        return unless_refused(monitors, self.solution.problem, self.solution.strategy, nodes)
