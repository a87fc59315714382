"""One scenario once it is solved, and what is said of it wherever it is shown."""

from functools import cached_property

from attrs import evolve, frozen

from influence.analysis.strategies.advice import require_utilities
from influence.engine import Problem, StagedAdvice
from influence.model.budget.limits import Limits
from influence.model.diagram import Model
from influence.model.errors import ImpossibleEvidenceError
from influence.model.nodes import DECISION, UTILITY
from influence.model.strategy import NO_STRATEGY, Strategy
from influence.reporting.views.common.next_move import next_move_text
from influence.reporting.views.common.scenario import measure, value_text
from influence.reporting.views.results.beliefs import evidence_chance, evidence_title
from influence.results.beliefs import Beliefs
from influence.results.next_move import NextMove
from influence.results.solution import Solution
from influence.results.underway import solve_underway
from influence.web.address import Question
from influence.web.remedies import impossible_value, naming_the_evidence


@frozen(eq=False)
class Scene:
    """A Bayesian network has no `solution`. `period` is 0 if no node repeats."""

    model: Model
    question: Question
    problem: Problem
    period: int
    solution: Solution | None

    @classmethod
    def of(cls, model: Model, question: Question, period: int) -> "Scene":
        """Solve the problem that the question makes of the model."""
        try:
            problem = question.posed(model)
        except ImpossibleEvidenceError:
            raise impossible_value(question.scenario.get("given") or {}) from None
        period = min(max(period, 1), problem.diagram.period_count)
        if not problem.diagram.of_kind(DECISION, UTILITY):
            return cls(model, question, problem, period, None)
        with naming_the_evidence(problem):
            solution = solve_underway(problem)
        return cls(model, question, solution.problem, period, solution)

    def within(self, limits: Limits) -> "Scene":
        """Return it with other limits for what is asked of its strategy. Its `question` keeps its own."""
        problem = self.problem.within(limits)
        return evolve(self, problem=problem, solution=self.solution and evolve(self.solution, problem=problem))

    @property
    def solved(self) -> Solution:
        """The solution, for a question about the total utility. A model with none is refused."""
        require_utilities(self.problem)
        assert self.solution is not None
        return self.solution

    @property
    def strategy(self) -> Strategy:
        return self.solution.strategy if self.solution else NO_STRATEGY

    @cached_property
    def move(self) -> NextMove | None:
        return NextMove.of(self.problem, self.strategy, self.period)

    @property
    def staged(self) -> StagedAdvice | None:
        """The advice, if it follows a plan in stages that the figures do not."""
        return self.move.staged if self.move else None

    @property
    def advice(self) -> str:
        """What to do now, in a sentence. A model with no decisions has none."""
        if self.move:
            return next_move_text(self.move, self.problem)
        return "No decision is left to take." if self.problem.diagram.decisions else ""

    @cached_property
    def headline(self) -> tuple[str, str]:
        """The name of the main figure, and that figure."""
        if self.solution is None:
            with naming_the_evidence(self.problem):
                beliefs = Beliefs.of(self.problem, [])
            return evidence_title(beliefs), evidence_chance(beliefs)
        name = measure(self.problem)
        if self.problem.has_stages:
            name += f" of a {self.problem.strategy_noun}"
        elif self.problem.conditions.evidence:
            name += ", given the evidence"
        return name, value_text(self.problem, self.solution.value)
