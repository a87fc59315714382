"""Solving when some evidence is seen only along the way, after an open decision that influences it."""

from contextlib import suppress
from functools import cached_property

from attrs import evolve, field, frozen

from influence.engine import Attainment, Problem
from influence.model.budget.limits import Limits
from influence.model.errors import ImpossibleEvidenceError
from influence.model.json_types import JsonObject
from influence.results.next_move import implied_options
from influence.results.requirements import Prices
from influence.results.rules import PolicyTable
from influence.results.solution import Solution

START_KEYS = ("expected_utility", "certain_equivalent", "objective", "upper_bound", "gap", "error", "criteria")


@frozen(eq=False, repr=False)
class SolutionUnderway(Solution):
    """The strategy that is best from the start, with its figures in the cases where the late evidence turns up.

    The guarantee, the bound, the rules and the requirements stay those from the start. Given the evidence, the value
    of another option of an earlier decision would mean nothing, as that option would have changed the evidence.
    """

    _from_start: Solution = field(kw_only=True)

    @property
    def from_start(self) -> Solution:
        return self._from_start

    @property
    def late_evidence(self) -> list[str]:
        return late_evidence(self.problem)

    @property
    def guarantee(self) -> str:
        return self.from_start.guarantee

    @property
    def upper_bound(self) -> float:
        return self.from_start.upper_bound

    @property
    def gap(self) -> float:
        return self.from_start.gap

    @property
    def cut_short(self) -> bool:
        return self.from_start.cut_short

    @cached_property
    def requirements(self) -> list[Attainment]:
        return self.from_start.requirements

    @cached_property
    def prices(self) -> Prices:
        return self.from_start.prices

    @cached_property
    def policies(self) -> dict[str, PolicyTable]:
        return self.from_start.policies

    @cached_property
    def reached_policies(self) -> dict[str, PolicyTable]:
        return self.from_start.reached_policies

    def policy_of(self, decision: str) -> PolicyTable | None:
        return self.from_start.policy_of(decision)

    def policies_within(self, limits: Limits) -> dict[str, PolicyTable]:
        return self.from_start.policies_within(limits)

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence solve`, with a bound only beside the value that it bounds."""
        from_start = {key: value for key, value in self.from_start.figures_json().items() if key in START_KEYS}
        late: JsonObject = {"late_evidence": list(self.late_evidence), "from_start": from_start}
        return super().to_dict() | {"upper_bound": None} | late


def solve_underway(problem: Problem) -> Solution:
    """Return the best strategy given the evidence that is known beforehand, and its value given the rest too.

    A test's result shows that the test was done, and that decision is fixed in two cases. One is that the strategy
    would skip the test. The other is that it tests only on signs that were not entered, which the result would then
    wrongly reveal, and that no evidence is late once the test is fixed.
    """
    implied, conditions = implied_options(problem), problem.conditions
    if not implied:
        return _followed(problem)
    fixed = evolve(conditions, fixed={**conditions.fixed, **implied})
    signs = {parent for name in implied for parent in problem.diagram.nodes[name].parents}
    if signs <= conditions.known.keys() or late_evidence(evolve(problem, conditions=fixed)):
        with suppress(ImpossibleEvidenceError):
            return _followed(problem)
    return evolve(_followed(problem.under(fixed)), implied=tuple(implied))


def _followed(problem: Problem) -> Solution:
    if not (late := late_evidence(problem)):
        return Solution.of(problem)
    early = problem.conditions.without_evidence_on(late)
    from_start = Solution.of(problem.under(early))
    followed = from_start.followed_in(problem)
    return SolutionUnderway(followed.problem, followed.outcome, from_start=from_start)


def late_evidence(problem: Problem) -> list[str]:
    """Return the nodes with evidence that an open decision influences."""
    influenced = problem.influenced_nodes()
    return [name for name in problem.conditions.evidence if name in influenced]
