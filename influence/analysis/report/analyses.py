"""The analyses that test a report's recommended strategy."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from attrs import evolve, frozen

from influence.analysis.batch.points import in_batches
from influence.analysis.batch.runner import Runner
from influence.analysis.cost_effectiveness.frontier import Frontier
from influence.analysis.cost_effectiveness.incremental_tornado import IncrementalTornado
from influence.analysis.information.value_of_information import ValueOfInformation
from influence.analysis.report.left_out import content_or_reason, is_slow, leave_out_if_slow
from influence.analysis.report.time_estimates import AnalysisTimes
from influence.analysis.requirements.requirement_tornado import RequirementTornado
from influence.analysis.requirements.requirement_uncertainty import RequirementUncertainty
from influence.analysis.risk.profile import MOST_OPTIONS, Risk, RiskProfile, option_profiles
from influence.analysis.sensitivity.axes import ranged_parameters
from influence.analysis.sensitivity.node_bars import variable_nodes
from influence.analysis.sensitivity.sweep import Sweep, sweep
from influence.analysis.sensitivity.tornado import Tornado
from influence.analysis.strategies.advice import first_decision
from influence.analysis.subject.courses import StrategyCourse, Subject
from influence.analysis.subject.held_tornado import POINTS, HeldTornado
from influence.analysis.subject.spread import FEW_DRAWS, Average, ParameterSpread
from influence.analysis.uncertainty.analysis import DRAWS, Uncertainty
from influence.analysis.uncertainty.parameter_draws import drawn_parameters
from influence.engine import NO_CONDITIONS, Problem
from influence.inspection.open_lot import has_plans
from influence.model.budget.limits import unless_refused
from influence.model.errors import InfluenceError
from influence.model.nodes import UTILITY, Node
from influence.results.solution import Solution

UNBATCHED_DRAWS = 100
RISK_DRAWS = 200
FINE_BINS = 0.01  # of the standard deviation
MOST_SWITCHES = 12  # more than these are noise, and their chart a black band


class ReportedSensitivity(NamedTuple):
    """The tornado, and the sweep of the weightiest parameter that changes the advice, if any does.

    `named_switches` counts those of the sweep that the tornado has too: the nearest on either side.
    """

    tornado: Tornado
    sweep: Sweep | None = None
    named_switches: int = 0


Sensitivity = ReportedSensitivity | HeldTornado | RequirementTornado


@frozen(eq=False)
class ReportAnalyses:
    """Each is run when it is first read. It is None where it does not apply, and refused if it would be too slow.

    `problem` has the stated values. That of the recommended `solution` is averaged, if the `average` overrules them.
    A problem with a goal has `GoalAnalyses`.
    """

    problem: Problem
    solution: Solution
    candidates: Mapping[str, Solution]
    average: Average | None

    @cached_property
    def subject(self) -> Subject:
        """The recommended strategy and the given ones, as courses that can be held while the inputs move."""
        present = tuple(StrategyCourse(name, each.strategy) for name, each in self.candidates.items())
        recommended = StrategyCourse("Recommended", self.solution.strategy)
        return Subject(self.problem, "strategy", recommended, present, _best_value)

    @property
    def overrules(self) -> bool:
        """Whether the recommended strategy is best on average, and not at the stated values."""
        return self.average is not None and self.average.overrules

    @property
    def has_stated_tables(self) -> bool:
        """Whether the values in the strategy's tables are those at the stated values, though these are overruled."""
        return self.average is not None and self.average.overrules and not self.average.spread.averaged

    @cached_property
    def risk(self) -> Risk | None:
        """The risk profiles of the recommended strategy, of the given ones, and of the first decision's options."""
        risk = self.subject_risk
        if risk is None:
            return None
        solutions = [self.solution, *self.candidates.values()]
        profiles = [profile._replace(solution=each) for profile, each in zip(risk.profiles, solutions)]
        options = content_or_reason(lambda: self._option_profiles(profiles[0], risk.spread))
        return evolve(risk, profiles=profiles, options=[] if isinstance(options, InfluenceError) else options)

    @cached_property
    def subject_risk(self) -> Risk | None:
        """The risk over the parameters' spread, with as many draws as leave its bins fine.

        Each draw brings its own totals, so more draws need coarser bins. If even a few are past the limits, it is the
        risk at the stated values.
        """
        if not self._has_utilities:
            return None
        leave_out_if_slow(self._times.risk(1 + len(self.candidates)), self.problem.limits)
        risk = None
        for most in (RISK_DRAWS, FEW_DRAWS) if self.average else ():
            spread = ParameterSpread.of(self.problem, most)
            risk = unless_refused(Risk.of_subject, self.subject, spread=spread) or risk
            if risk and all(each.outcomes.error <= FINE_BINS * each.outcomes.sd for each in risk.profiles):
                break
        return risk or Risk.of_subject(self.subject)

    def _option_profiles(self, best: RiskProfile, spread: ParameterSpread | None) -> list[RiskProfile]:
        decision = first_decision(self.problem)
        if decision is None or len(decision.states) > MOST_OPTIONS:
            return []
        problem = self._solved_problem
        leave_out_if_slow(self._times.risk(len(decision.states)) * (1 + self._times.searched_rules), problem.limits)
        return option_profiles(problem, best, Runner(problem.limits), spread)

    @cached_property
    def frontier(self) -> Frontier | None:
        """The trade-off between two criteria."""
        if not self._has_choice or len(self.problem.diagram.model.criteria) != 2:
            return None
        self._require_plain_aim()
        leave_out_if_slow(self._times.frontier(), self.problem.limits)
        return Frontier.of(self._solved_problem)

    @cached_property
    def information(self) -> ValueOfInformation | None:
        """The value of knowing each chance node before the first open decision."""
        # Sampling plans are compared with perfect information already.
        if not self._has_choice or has_plans(self.problem.under(NO_CONDITIONS)):
            return None
        self._require_plain_aim()
        return self._information()

    def _information(self) -> ValueOfInformation:
        leave_out_if_slow(self._times.value_of_information(), self.problem.limits)
        return ValueOfInformation.of(self._solved_problem.roughly())

    @cached_property
    def sensitivity(self) -> Sensitivity | None:
        """How the advice changes over the parameters' ranges and the chance nodes' states."""
        ranges, nodes = ranged_parameters(self.problem), variable_nodes(self.problem)
        if not self._has_utilities or not (ranges or nodes):
            return None
        self._require_plain_aim()
        return self._sensitivity(ranges, nodes)

    def _sensitivity(self, ranges: list[str], nodes: list[Node]) -> Sensitivity | None:
        """Return the switching points or, if they are too many or too slow to find, what keeping the strategy loses."""
        points = len(ranges) * POINTS
        if self.average and self.overrules:
            return self._sensitivity_on_average(self.average.spread, points, nodes)
        problem, times = self._for_many_solves
        if is_slow(times.sensitivity(len(ranges), nodes), problem.limits):
            leave_out_if_slow(self._times.held_sensitivity(points, nodes), problem.limits)
            return HeldTornado.of(self.subject, strategy=self.solution.strategy)
        tornado = Tornado.of(problem)
        bar = next((bar for bar in tornado.bars if bar.advice_changes), None)
        if bar is None:
            return ReportedSensitivity(tornado)
        swept = sweep(problem, bar.axis.name)
        assert isinstance(swept, Sweep)
        if len(swept.switches) > MOST_SWITCHES:
            return HeldTornado.of(self.subject, strategy=self.solution.strategy)
        return ReportedSensitivity(tornado, swept, len(bar.switches))

    @cached_property
    def incremental_sensitivity(self) -> IncrementalTornado | None:
        """The tornado of the recommended option against its neighbour on the frontier, the cheaper one if any."""
        ranges, frontier = ranged_parameters(self.problem), self.frontier
        if frontier is None or not ranges or self.overrules or self.problem.goal:
            return None
        decision, best = self.problem.diagram.nodes[self.problem.open_decisions[0]], frontier.best
        rivals = [*reversed(frontier.strategies[:best]), *frontier.strategies[best + 1 :], *frontier.others]
        options = [each.choices[decision.name] for each in [frontier.strategies[best], *rivals[:1]]]
        if len(set(options).intersection(decision.states)) < 2:
            return None
        problem, times = self._for_many_solves
        leave_out_if_slow(times.sensitivity(len(ranges), []), problem.limits)
        return IncrementalTornado.of(problem, options, None, None, None, Runner(problem.limits))

    def _sensitivity_on_average(self, spread: ParameterSpread, points: int, nodes: list[Node]) -> HeldTornado:
        """Move each input while the others are averaged over or, if that is too slow, held at their means."""
        limits = self.problem.limits
        if spread.averaged and not is_slow(self._times.held_sensitivity(points, nodes), limits):
            return HeldTornado.of(self.subject, strategy=self.solution.strategy, is_averaged=True)
        leave_out_if_slow(AnalysisTimes.of(Solution.of(self.problem)).held_sensitivity(points, []), limits)
        return HeldTornado.around_means(self.subject, spread)

    @cached_property
    def uncertainty(self) -> Uncertainty | RequirementUncertainty | None:
        """What the doubt about the parameters that have distributions costs."""
        drawn = drawn_parameters(self.problem)
        if not self._has_utilities or not drawn:
            return None
        self._require_plain_aim()
        return self._uncertainty(drawn)

    def _uncertainty(self, drawn: list[str]) -> Uncertainty | RequirementUncertainty:
        problem, times = self._for_many_solves
        if in_batches(problem, drawn):
            draws = DRAWS.in_batches
            seconds = times.batched_uncertainty(draws, len(drawn))
        else:
            draws = UNBATCHED_DRAWS
            seconds = times.unbatched_uncertainty(draws, drawn)
        leave_out_if_slow(seconds, problem.limits)
        return Uncertainty.of(problem, draws)

    @cached_property
    def _for_many_solves(self) -> tuple[Problem, AnalysisTimes]:
        """The problem at the stated values, with its times. One that is approximated gets a grid that is quick."""
        if self.problem.is_approximated:
            rough = Solution.of(self.problem.roughly().at({}))
            return rough.problem, AnalysisTimes.of(rough)
        return self.problem, AnalysisTimes.of(Solution.of(self.problem)) if self.overrules else self._times

    def _require_plain_aim(self) -> None:
        """Refuse an analysis of the best expected total over all cases, if the recommendation has another aim."""
        self.problem.require_all_cases()
        if self.problem.goal.maximizes:
            raise InfluenceError("it is about the best expected total, and so another strategy")

    @property
    def _solved_problem(self) -> Problem:
        """The problem of which the recommended strategy is the optimum. Any other would bring in a second subject."""
        if self.average and self.overrules and (self.has_stated_tables or not self.average.is_proven):
            raise InfluenceError("it can be worked out only at the stated values, where another strategy is best")
        return self.solution.problem

    @cached_property
    def _times(self) -> AnalysisTimes:
        return AnalysisTimes.of(self.solution)

    @property
    def _has_utilities(self) -> bool:
        return bool(self.problem.diagram.of_kind(UTILITY))

    @property
    def _has_choice(self) -> bool:
        return self._has_utilities and bool(self.problem.open_decisions)


def _best_value(problem: Problem) -> float:
    return problem.optimum().value
