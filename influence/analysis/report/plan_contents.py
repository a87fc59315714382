"""The results that the report on a sampling plan is made of. They hold no strategy but the recommended plan."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial

import numpy as np
from attrs import evolve, frozen

from influence.analysis.report.left_out import content_or_reason, leave_out_if_slow
from influence.analysis.report.time_estimates import plan_point_seconds
from influence.analysis.risk.profile import Risk
from influence.analysis.sensitivity.axes import ranged_parameters
from influence.analysis.subject.courses import Course, StrategyCourse, Subject
from influence.analysis.subject.held_tornado import POINTS, HeldTornado
from influence.analysis.subject.held_uncertainty import HeldUncertainty
from influence.analysis.subject.plans import PlanCourse, plan_subject
from influence.analysis.subject.spread import Average, ParameterSpread, error_of, is_real_gain, mean_of
from influence.engine import Problem
from influence.inspection.held.averaged_lot import AveragedLot
from influence.inspection.lots.lot import Lot
from influence.inspection.open_lot import require_open_lot
from influence.inspection.operating_curves.assessment import Assessment
from influence.inspection.plans.comparison import Judged, PlanComparison
from influence.inspection.plans.figures import Figures, figures
from influence.inspection.plans.plan import ACCEPTS, REJECTS, Plan
from influence.inspection.plans.procedure import AnyPlan
from influence.model.errors import InfluenceError
from influence.model.strategy import Strategy
from influence.model.tolerance import LONG_SUM_ROUNDING, difference
from influence.results.solution import Solution

RECOMMENDED, CHOSEN = "Recommended plan", "Chosen plan"

FindPlan = Callable[[Lot], AnyPlan]


@frozen(eq=False)
class PlanContents:
    """What the report on a sampling plan holds.

    Attributes:
        plans: The best plans of each kind at the stated values, and those in use.
        course: The plan that every section is about.
        policies: The policies in use, each with all its decisions settled.
        is_chosen: Whether the user chose the plan or its kind, so that it need not be the best of all.
        average: How it fares over the parameters' spread, if they have one and it could be taken in.
        average_refusal: Why it could not.
    """

    plans: PlanComparison
    course: PlanCourse
    policies: Mapping[str, Strategy]
    is_chosen: bool
    average: Average | None = None
    average_refusal: InfluenceError | None = None

    @classmethod
    def of(
        cls,
        plans: PlanComparison,
        plan: AnyPlan,
        policies: Mapping[str, Strategy],
        is_chosen: bool,
        find_plan: FindPlan | None,
    ) -> "PlanContents":
        """Report on `plan`, unless `find_plan`, which found it at the stated values, finds a better one on average."""
        whole = {name: Solution.of(plans.problem, policy).strategy for name, policy in policies.items()}
        stated = cls(plans, PlanCourse(CHOSEN if is_chosen else RECOMMENDED, plan, plans.lot), whole, is_chosen)
        if stated.course.value(plans.problem) == -np.inf:
            raise InfluenceError(f"the plan {plan.name} can reach a forbidden payoff; choose another")
        averaged = content_or_reason(partial(stated._on_average, find_plan))
        return evolve(stated, average_refusal=averaged) if isinstance(averaged, InfluenceError) else averaged

    def _on_average(self, find_plan: FindPlan | None) -> "PlanContents":
        """Return the contents with the parameters' spread taken in, if they have any."""
        spread = ParameterSpread.of(self.problem)
        if spread is None:
            return self
        self._require_time(spread.count)
        courses = [self.course]
        if find_plan and spread.keeps_shape:
            lot = AveragedLot.of(self.plans.lot, zip(spread.weights.tolist(), map(_lot, spread.problems())))
            courses.append(PlanCourse(self.course.name, find_plan(lot), lot))
        values = spread.values(lambda problem: [course.value(problem) for course in courses])
        means = [mean_of(row, spread.weights) for row in values]
        if is_real_gain(means[-1] - means[0], values[-1], values[0], spread.weights):
            average = Average(spread, means[-1], error_of(values[-1], spread.weights), overruled_mean=means[0])
            return evolve(self, course=courses[-1], average=average)
        if means[0] == -np.inf:
            raise InfluenceError("the plan reaches a forbidden payoff in some draws; narrow the distributions")
        error = error_of(values[0], spread.weights)
        return evolve(self, average=Average(spread, means[0], error, is_proven=len(courses) > 1))

    def _require_time(self, points: int) -> None:
        leave_out_if_slow(plan_point_seconds(self.plans.lot) * points, self.problem.limits)

    @property
    def problem(self) -> Problem:
        return self.plans.problem

    @property
    def solution_to_export(self) -> None:
        """A plan's whole rule is on its page for the bench."""
        return None

    @cached_property
    def subject(self) -> Subject:
        lot = self.plans.lot
        present: list[Course] = [PlanCourse(f"Yours: {each.plan.name}", each.plan, lot) for each in self.plans.against]
        present += [StrategyCourse(f"Yours: {name}", policy) for name, policy in self.policies.items()]
        return plan_subject(self.problem, self.course, present, self.plans.batch)

    @property
    def is_limited(self) -> bool:
        """Whether it is the best single plan within the risk limits."""
        return self.plans.limited is not None and self.course.plan is self.plans.limited.plan

    @property
    def is_searched_on_average(self) -> bool:
        """Whether the plan that is best on average was looked for."""
        return self.average is not None and self.average.is_proven

    @property
    def rivals(self) -> str:
        """What a reader calls one of the plans that it was chosen from."""
        return f"{self.course.plan.name} plan" if self.is_chosen else "plan"

    @property
    def spread(self) -> ParameterSpread | None:
        """The draws of the uncertain parameters, if there are any and they could be taken in."""
        return self.average.spread if self.average else None

    @property
    def overrules(self) -> bool:
        """Whether the plan is best on average and not at the stated values, so that its figures are averages."""
        return self.average is not None and self.average.overrules

    @cached_property
    def figures(self) -> Figures:
        """The figures of the plan."""
        return self._figures_of(self.course, self.course.plan)

    @cached_property
    def present_figures(self) -> list[tuple[str, Figures]]:
        """The name and the figures of each plan and policy in use."""
        plans: list[AnyPlan] = [each.plan for each in self.plans.against]
        plans += [self._as_plan(name, policy) for name, policy in self.policies.items()]
        return [(plan.name, self._figures_of(course, plan)) for course, plan in zip(self.subject.present, plans)]

    @cached_property
    def parts(self) -> dict[str, float]:
        """The parts of the plan's expected utility."""
        weights, problems = zip(*self._weighted_problems())
        parts = [self.course.parts(problem) for problem in problems]
        return {title: float(np.dot(weights, [each[title] for each in parts])) for title in parts[0]}

    def lead_over(self, other: Judged) -> float:
        """Return how much more the plan is worth than one of those compared, at the stated values."""
        return difference(self.course.value(self.problem), other.expected_utility, LONG_SUM_ROUNDING)

    def _weighted_problems(self) -> Iterable[tuple[float, Problem]]:
        """Return the problems that the figures are averaged over, each after its weight."""
        if self.overrules and self.spread:
            return zip(self.spread.weights.tolist(), self.spread.problems())
        return [(1.0, self.problem)]

    def _figures_of(self, course: Course, plan: AnyPlan) -> Figures:
        """Return a plan's figures at the stated values or, if those are overruled, on average."""
        totals, good_share = np.zeros(5), 0.0
        for weight, problem in self._weighted_problems():
            lot = _lot(problem)
            own, good = figures(lot.widened(plan.most_draws), plan), lot.conforming_probability
            errors = (own.accept_bad or 0) * (1 - good), (own.reject_good or 0) * good
            totals += weight * np.array([course.value(problem), own.expected_draws, own.accept_probability, *errors])
            good_share += weight * good
        utility, draws, accepted, bad_accepted, good_rejected = totals.tolist()
        accept_bad = min(bad_accepted / (1 - good_share), 1.0) if bad_accepted else own.accept_bad
        reject_good = min(good_rejected / good_share, 1.0) if good_rejected else own.reject_good
        return Figures(utility, draws, accepted, accept_bad, reject_good)

    def _as_plan(self, name: str, policy: Strategy) -> Plan:
        """Return the plan that draws and accepts as a policy does."""
        sample = self.plans.problem.sample_under(policy)
        draws = np.array([sample.drawn])
        return Plan(name, draws, draws, draws, np.where(sample.verdicts == 0, ACCEPTS, REJECTS)[None])

    @cached_property
    def assessments(self) -> dict[str, Assessment]:
        """The operating curves of the plan and of the plans in use, unless they draw nothing."""
        named = {self.course.name: Judged(self.course.plan, self.figures, 0.0)}
        named |= {course.name: each for course, each in zip(self.subject.present, self.plans.against)}
        return {name: self.plans.assessment(each) for name, each in named.items() if each.plan.most_draws}

    @cached_property
    def risk(self) -> Risk:
        return Risk.of_subject(self.subject, spread=self.spread)

    @cached_property
    def sensitivity(self) -> HeldTornado | None:
        """How the plan fares over the parameters' ranges, if any has one."""
        ranges = ranged_parameters(self.problem)
        self._require_time(len(ranges) * POINTS)
        if not ranges:
            return None
        if self.overrules and self.spread:
            return HeldTornado.around_means(self.subject, self.spread)
        return HeldTornado.of(self.subject)

    @cached_property
    def uncertainty(self) -> HeldUncertainty | None:
        """How the plan fares over the parameters' distributions, if any has one."""
        if self.average_refusal:
            raise self.average_refusal
        return HeldUncertainty.over(self.subject, self.spread) if self.spread else None


def _lot(problem: Problem) -> Lot:
    return require_open_lot(problem).lot
