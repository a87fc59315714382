"""What is followed while the inputs move: the optimum at each point, a plan, or the best strategy that qualifies.

Each has its own tornado and its own analysis of draws, which are imported only when they are asked for.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from influence.analysis.batch.runner import Runner
from influence.api.arguments.values import as_list
from influence.engine import Problem
from influence.model.errors import InfluenceError
from influence.model.remedies import LeaveOut, Use
from influence.results.solution import Solution

if TYPE_CHECKING:
    from influence.analysis.requirements.requirement_tornado import RequirementTornado
    from influence.analysis.requirements.requirement_uncertainty import RequirementUncertainty
    from influence.analysis.sensitivity.axes import Vary
    from influence.analysis.sensitivity.tornado import Tornado
    from influence.analysis.subject.courses import Subject
    from influence.analysis.subject.held_tornado import HeldTornado
    from influence.analysis.subject.held_uncertainty import HeldUncertainty
    from influence.analysis.uncertainty.analysis import Uncertainty
    from influence.api.arguments.plan_terms import PlanLike


def read_standpoint(
    problem: Problem, plan: "PlanLike | None", against: "PlanLike | Sequence[PlanLike]"
) -> "Reoptimising | KeepingPlan | KeepingQualified":
    """Return what an analysis of the problem follows, given its `plan` and `against` keywords."""
    if names_plans(plan, against):
        from influence.api.arguments.subjects import read_subject

        return KeepingPlan(read_subject(problem, plan, against))
    return KeepingQualified(problem) if problem.goal else Reoptimising(problem)


def names_plans(plan: "PlanLike | None", against: "PlanLike | Sequence[PlanLike]") -> bool:
    """Return whether a sampling plan is to be followed."""
    return plan is not None or bool(as_list(against))


class Reoptimising(NamedTuple):
    """The problem is solved afresh at each point."""

    problem: Problem

    def check_comparison(self, keyword: str) -> None:
        """Accept a keyword that sets strategies side by side."""

    def tornado(self, vary: "Vary | None", points: int | None, runner: Runner) -> "Tornado":
        from influence.analysis.sensitivity.tornado import Tornado

        return Tornado.of(self.problem.roughly(), vary, points, runner)

    def uncertainty(self, draws: int | None, seed: int, max_ratio: float | None, runner: Runner) -> "Uncertainty":
        from influence.analysis.uncertainty.analysis import Uncertainty

        return Uncertainty.of(self.problem, draws, seed, max_ratio, runner)


class KeepingPlan(NamedTuple):
    """A sampling plan is kept, beside those in use."""

    subject: "Subject"

    def check_comparison(self, keyword: str) -> None:
        """Refuse a keyword that sets strategies side by side."""
        raise InfluenceError("plans are compared with those in use", remedies=[LeaveOut(keyword)])

    def tornado(self, vary: "Vary | None", points: int | None, runner: Runner) -> "HeldTornado":
        from influence.analysis.subject.held_tornado import HeldTornado

        return HeldTornado.of(self.subject, vary, points, runner)

    def uncertainty(self, draws: int | None, seed: int, max_ratio: float | None, runner: Runner) -> "HeldUncertainty":
        from influence.analysis.subject.held_uncertainty import HeldUncertainty

        return HeldUncertainty.of(self.subject, draws, seed, runner)


class KeepingQualified(NamedTuple):
    """The best strategy that meets the requirements at the stated values is kept."""

    problem: Problem

    def check_comparison(self, keyword: str) -> None:
        """Refuse a keyword that sets strategies side by side, whether they qualify or not."""
        cause = "under requirements this analysis follows the recommended strategy, and compares no others"
        raise InfluenceError(cause, remedies=[LeaveOut(keyword), Use("ignore_require", True)])

    def tornado(self, vary: "Vary | None", points: int | None, runner: Runner) -> "RequirementTornado":
        from influence.analysis.requirements.requirement_tornado import RequirementTornado

        return RequirementTornado.of(Solution.of(self.problem), vary, points, runner)

    def uncertainty(
        self, draws: int | None, seed: int, max_ratio: float | None, runner: Runner
    ) -> "RequirementUncertainty":
        from influence.analysis.requirements.requirement_uncertainty import RequirementUncertainty

        return RequirementUncertainty.of(Solution.of(self.problem), draws, seed, runner)
