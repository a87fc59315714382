"""The analyses of a report whose strategy has requirements to meet."""

from attrs import frozen

from influence.analysis.information.value_of_information import ValueOfInformation
from influence.analysis.report.analyses import UNBATCHED_DRAWS, ReportAnalyses
from influence.analysis.report.left_out import is_slow, leave_out_if_slow
from influence.analysis.report.time_estimates import AnalysisTimes
from influence.analysis.requirements.requirement_tornado import RequirementTornado, hidden_nodes
from influence.analysis.requirements.requirement_uncertainty import RequirementUncertainty
from influence.analysis.subject.held_tornado import POINTS
from influence.model.budget.limits import unless_refused
from influence.model.nodes import Node
from influence.model.specification.requirements import NO_GOAL
from influence.results.solution import Solution


@frozen(eq=False)
class GoalAnalyses(ReportAnalyses):
    """These keep the recommended strategy while the inputs move, and find where it fails to qualify."""

    def _information(self) -> ValueOfInformation:
        """Return the values under the requirements or, if that is slow and they cost nothing, without them.

        Requirements that bind can change which node is most worth knowing.
        """
        if self.solution.price != 0:
            return super()._information()
        if not is_slow(self._times.value_of_information(), self.problem.limits):
            found = unless_refused(ValueOfInformation.of, self._solved_problem.roughly())
            if found and found.value is not None:
                return found
        free = Solution.of(self.problem.with_goal(NO_GOAL))
        return ReportAnalyses(free.problem, free, {}, None)._information()

    def _sensitivity(self, ranges: list[str], nodes: list[Node]) -> RequirementTornado | None:
        hidden = hidden_nodes(self.problem)
        rough = Solution.of(self.problem.with_goal(NO_GOAL).roughly().at({}))
        leave_out_if_slow(AnalysisTimes.of(rough).held_sensitivity(len(ranges) * POINTS, hidden), self.problem.limits)
        return RequirementTornado.of(self.solution) if ranges or hidden else None

    def _uncertainty(self, drawn: list[str]) -> RequirementUncertainty:
        leave_out_if_slow(self._times.unbatched_uncertainty(UNBATCHED_DRAWS, drawn[:1]), self.problem.limits)
        return RequirementUncertainty.of(self.solution, UNBATCHED_DRAWS)
