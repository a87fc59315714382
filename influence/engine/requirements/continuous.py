"""A goal for a problem with continuous nodes.

The search runs on a grid, whose intervals are then divided around the cut-offs. Its strategy is judged on grids of its
own, and each limit is moved by what the two disagree by, so that the answer meets the limits and not just the grid's.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple, Self, cast

import numpy as np
from attrs import define, evolve, field, frozen

from influence.engine.continuous.continuous_problem import ContinuousProblem
from influence.engine.continuous.cut_offs import MOST_CUT_OFFS, without_gaps
from influence.engine.continuous.inquiries import ProblemOn, table_seconds
from influence.engine.continuous.refinement import GridFigures, estimated_errors, refine
from influence.engine.objective import Objective
from influence.engine.outcome import Outcome
from influence.engine.problems.conditions import Conditions
from influence.engine.problems.problem import Attainment, Problem
from influence.engine.requirements.evaluation import BoundGoal, goal_figures
from influence.engine.requirements.optimum import Best, best_for_goal
from influence.engine.requirements.problem import NONE_QUALIFIES, Assessed, GoalProblem, attainments_of
from influence.model.binding.statistics import BoundRequirement
from influence.model.budget.limits import unless_refused
from influence.model.continuous.discretising import Cuts
from influence.model.continuous.intervals import Intervals, number_text
from influence.model.continuous.strategies import cut_offs, differ_only_in_cut_offs, regridded
from influence.model.diagram import Diagram
from influence.model.nodes import DECISION, UTILITY
from influence.model.specification.requirements import Goal
from influence.model.strategy import NO_STRATEGY, Strategy

SEARCH_EFFORT, PATH_EFFORT = 5, 2  # times that of building the tables and solving once
BRANCHING_LEVEL = 6  # the finest for several statistics, which cannot be settled by moving one cut-off
GRID_SHARE = 1 / 24  # of the time limit, for the search on one grid
ROUNDS, CORRECTIONS = 3, 8  # of dividing the intervals, and then at most of making the limits stricter
PARTS = np.linspace(-1, 1, 9)  # of the distance from a cut-off to the edges beside it
SWEEP_LEVEL, SWEEP_ROUNDS, ROUGH_ROUNDS = 4, 5, 3


@define
class _GoalInquiry:
    """An `Inquiry` whose figures are in proportion to their own sizes, or to a chance's standard deviation."""

    problem_on: ProblemOn
    figures: Callable[[Diagram], np.ndarray]
    effort: float
    is_chance: Sequence[bool]

    def seconds(self, diagram: Diagram) -> float:
        problem = self.problem_on(diagram)
        wanted = [node.name for node in diagram.of_kind(UTILITY, DECISION)]
        return self.effort * (table_seconds(problem, wanted) + problem.estimate().seconds)

    def answer(self, diagram: Diagram) -> GridFigures:
        values = self.figures(diagram)
        sizes = np.abs(np.nan_to_num(values, neginf=0.0))
        return GridFigures(values, np.where(self.is_chance, np.sqrt(np.abs(sizes * (1 - sizes))), sizes))


class _GoalAnswer(NamedTuple):
    """An optimum that has been found, with what it answers: the conditions and the objective, and what was given."""

    outcome: Outcome
    question: tuple[Conditions, Objective]
    partial: Strategy
    plain: Problem  # the base before it was put on this optimum's intervals


@frozen(eq=False)
class ContinuousGoalProblem(GoalProblem[ContinuousProblem]):
    """A `GoalProblem` on grids. Once it is `suited_to` a strategy, it keeps that optimum as its `answer`."""

    answer: _GoalAnswer | None = field(default=None, kw_only=True)

    is_approximated: ClassVar[bool] = True

    @cached_property
    def _bound(self) -> BoundGoal:
        return BoundGoal.of(self.goal, evolve(self._plain.discretiser.source, model=self.diagram.model))

    @property
    def _question(self) -> tuple[Conditions, Objective]:
        return self.conditions, self.objective

    def suited_to(self, given: Strategy) -> Self:
        """Return it on intervals that end at the cut-offs of its optimum, which it keeps."""
        outcome = self.optimum(given)
        plain = self._plain if outcome.value == -math.inf else self._plain.suited_to(outcome.strategy)
        suited, strategy = self.around(plain, self.goal), regridded(outcome.strategy, plain.diagram)
        given = regridded(given, plain.diagram)
        answer = _GoalAnswer(evolve(outcome, strategy=strategy), suited._question, given, self._plain)
        suited = evolve(suited, answer=answer)
        if outcome.value > -math.inf:
            suited._assessments.append((self.conditions.with_fixed(strategy), self._assessed(outcome.strategy)))
        return suited

    def with_goal(self, goal: Goal) -> Problem:
        if self.answer and self.answer.question == self._question:
            return self.answer.plain.within(self.limits).with_goal(goal)
        return super().with_goal(goal)

    def suited_to_query(self, strategy: Strategy, names: Sequence[str]) -> Self:
        return self.around(self._plain.suited_to_query(strategy, names), self.goal)

    def optimum(self, partial: Strategy = NO_STRATEGY) -> Outcome:
        answer = self.answer
        if answer and answer.question == self._question and answer.partial.is_identical_to(partial):
            return answer.outcome
        return super().optimum(partial) if partial.decisions else self._own_optimum

    @cached_property
    def _own_optimum(self) -> Outcome:
        return GoalProblem.optimum(self)

    def _quick_optimum(self, level: int = SWEEP_LEVEL) -> Outcome:
        """Return the optimum on one coarse grid, so that a sweep takes no longer than a few solves."""
        discretiser, problem_on = self._plain.grids_for(self._bound.probed, NO_STRATEGY)
        best = self._search_on(problem_on(discretiser.at_level(level)), self._bound, NO_STRATEGY)
        for _ in range(ROUGH_ROUNDS if self.limits.is_rough else SWEEP_ROUNDS):
            if cuts := _around_cut_offs(best.strategy):
                problem = problem_on(discretiser.at_level(level, cuts))
                best = self._search_on(problem, self._bound, NO_STRATEGY)
        return Outcome(best.value, best.bound, best.strategy)

    def roughly(self) -> Self:
        return self.within(self._plain.roughly().limits)

    @property
    def error(self) -> float | None:
        return (self.answer.outcome if self.answer else self._own_optimum).error or 0.0

    def batch_error(self) -> float:
        """Return the error of its quick optimum, from the distances to those on the two grids before."""
        overall = self.for_all_cases()
        found = [overall._quick_optimum(level) for level in range(SWEEP_LEVEL - 2, SWEEP_LEVEL + 1)]
        values = [
            np.array([self.value_of(each.strategy) if self.case_evidence else each.value])
            for each in found
            if each.value > -math.inf
        ]
        return float(estimated_errors(values[-1], values[:-1])[0]) if len(values) > 1 else 0.0

    def posterior_error(self, name: str) -> float | None:
        return self._plain.posterior_error(name)

    def _search_on(self, problem: Problem, goal: BoundGoal, partial: Strategy) -> Best:
        """Return the optimum on one grid, as a whole strategy that names its intervals."""
        nodes, given = problem.diagram.nodes, regridded(partial, problem.diagram)
        limits = self.limits.for_part(GRID_SHARE)
        divisible = {name: ~node.states.is_atom for name, node in nodes.items() if isinstance(node.states, Intervals)}
        best = best_for_goal(goal, problem.network(given), limits, self.objective, divisible)
        if best.value == -math.inf:
            return best
        free = [name for name in self.open_decisions if name not in given.decisions]
        whole = without_gaps(problem, given.overridden(best.strategy), free)
        return best._replace(strategy=evolve(whole, states={name: node.states for name, node in nodes.items()}))

    def _searched(self, partial: Strategy, plain: Outcome | None) -> Outcome:
        """Search on ever finer grids, and polish the cut-offs on the last."""
        goal = self._bound
        discretiser, problem_on = self._plain.grids_for(goal.probed, partial)
        by_grid: dict[Diagram, Best] = {}

        def optimum_on(diagram: Diagram) -> np.ndarray:
            by_grid[diagram] = self._search_on(problem_on(diagram), goal, partial)
            return np.array([by_grid[diagram].divided_bound])

        finest_level = BRANCHING_LEVEL if len(goal.statistics) > 1 else discretiser.finest_level
        inquiry = _GoalInquiry(problem_on, optimum_on, SEARCH_EFFORT, self._are_chances[-1:])
        refined = refine(inquiry, discretiser.at_level, finest_level, self.limits)
        best, problem = by_grid[refined.diagram], problem_on(refined.diagram)
        if best.value == -math.inf:
            return NONE_QUALIFIES
        unpolished = best
        best, assessed = self._polished(best, problem, partial, refined.level)
        if not assessed.qualifies:
            return NONE_QUALIFIES
        grid_error = float(refined.errors[0] + abs(refined.history[-1][0] - assessed.value))
        own_error = (assessed.error or 0.0) + self._worth_of_errors(unpolished, problem, partial, assessed)
        error = own_error + best.divided_bound - best.bound
        # Each grid has other draws. If all agree on the rule, their noise only moved cut-offs that are now polished.
        latest = list(by_grid.values())[-len(refined.history) :]
        if not (discretiser.sampled and all(differ_only_in_cut_offs(each.strategy, best.strategy) for each in latest)):
            error = max(error, grid_error)
        bound, was_cut_short = assessed.value + (best.bound - best.value), best.was_cut_short or refined.was_cut_short
        return Outcome(
            assessed.value, bound, best.strategy, error=error, is_approximate=True, was_cut_short=was_cut_short
        )

    def _worth_of_errors(self, best: Best, problem: Problem, partial: Strategy, assessed: Assessed) -> float:
        """Return how far the optimum on a grid moves if each limit does by the error of its statistic."""
        goal, changes = self._bound, [0.0]
        for sign in (-1, 1) if goal.requirements else ():
            pairs = zip(goal.requirements, assessed.attainments)
            moved = [_corrected(each, 0.0, sign * (attained.error or 0.0)) for each, attained in pairs]
            other = unless_refused(self._search_on, problem, goal._replace(requirements=moved), partial)
            if other and other.value > -math.inf:
                changes.append(abs(other.divided_bound - best.divided_bound))
        return max(changes)

    def _polished(self, best: Best, problem: Problem, partial: Strategy, level: int) -> tuple[Best, Assessed]:
        """Divide the intervals around the cut-offs, and correct the limits for the errors of the grid.

        It returns the last strategy that qualifies, if any does, with its cut-offs rounded as a reader will see them.
        """
        goal, cuts = self._bound, dict[str, np.ndarray]()
        discretiser, problem_on = self._plain.grids_for(goal.probed, partial)
        tried: list[tuple[Best, Assessed]] = []
        margins = np.zeros(len(goal.requirements))
        for done in range(ROUNDS + CORRECTIONS):
            shown = _as_shown(best.strategy, cut_offs(partial))
            assessed = self._assessed(shown)
            tried.append((best._replace(strategy=shown), assessed))
            more = _around_cut_offs(best.strategy) if done < ROUNDS else {}
            if not more:
                misses = [_miss(each) for each in assessed.attainments]
                if not any(misses):
                    break
                margins = 2 * margins + misses
            on_grid = goal_figures(goal, problem.network(best.strategy), self.limits, self.objective)[:-1]
            shifts = np.nan_to_num(on_grid - np.array([each.value for each in assessed.attainments], float))
            moved = list(map(_corrected, goal.requirements, shifts.tolist(), margins.tolist()))
            cuts |= {name: np.union1d(cuts.get(name, []), places) for name, places in more.items()}
            problem = problem_on(discretiser.at_level(level, cuts))
            again = unless_refused(self._search_on, problem, goal._replace(requirements=moved), partial)
            if again is None or again.value == -math.inf:
                break
            best = again
        return next((each for each in reversed(tried) if each[1].qualifies), tried[-1])

    @property
    def _are_chances(self) -> list[bool]:
        """Whether each of the figures of `goal_figures` is a chance."""
        statistics = [*(each.statistic for each in self.goal.requirements), self.goal.maximizes]
        return [each is not None and each.is_chance for each in statistics]

    def _assess(self, strategy: Strategy) -> Assessed:
        goal = self._bound
        discretiser, problem_on = self._plain.grids_for(goal.probed, strategy)

        def figures(diagram: Diagram) -> np.ndarray:
            network = problem_on(diagram).network(regridded(strategy, diagram))
            return goal_figures(goal, network, self.limits, self.objective)

        def grid_at(level: int) -> Diagram:
            return discretiser.at_level(level, are_all_cut_offs=True)

        inquiry = _GoalInquiry(problem_on, figures, PATH_EFFORT, self._are_chances)
        refined = refine(inquiry, grid_at, discretiser.finest_level, self.limits)
        values, (*errors, error) = refined.history[-1], refined.errors.tolist()
        network = problem_on(discretiser.at_level(0)).network()
        return Assessed(attainments_of(goal, network, values[:-1].tolist(), errors), float(values[-1]), error)


def _miss(attainment: Attainment) -> float:
    """Return by how much a requirement is not met outright."""
    return 0.0 if attainment.is_met_outright else abs((attainment.value or 0) - attainment.limit)


def _corrected(requirement: BoundRequirement, shift: float, margin: float) -> BoundRequirement:
    """Return the requirement with its limit shifted, and made stricter by a margin."""
    limit = requirement.limit + shift + requirement.written.sign * margin
    is_no_chance = requirement.written.statistic.is_chance and not 0 < limit < 1
    return requirement if is_no_chance else requirement._replace(limit=limit)


def _intervals(strategy: Strategy, name: str) -> Intervals:
    """Return the states of a node that has cut-offs."""
    return cast(Intervals, strategy.states[name])


def _as_shown(strategy: Strategy, kept: Cuts) -> Strategy:
    """Return the strategy with its cut-offs rounded to the digits that are shown, but for those at atoms or `kept`."""
    states = dict(strategy.states)
    for name in cut_offs(strategy):
        old = _intervals(strategy, name)
        is_kept = np.append(old.is_atom, False) | np.append(False, old.is_atom) | np.isin(old.edges, kept.get(name, []))
        rounded = [float(number_text(edge, old.digits)) for edge in old.edges.tolist()]
        edges = np.maximum.accumulate(np.where(is_kept, old.edges, rounded))
        states[name] = Intervals.of(edges, old.points, old.is_atom, old.digits)
    return evolve(strategy, states=states)


def _around_cut_offs(strategy: Strategy) -> Cuts:
    """Return places that divide the two intervals beside each of a strategy's cut-offs."""
    cuts = {}
    for name, places in cut_offs(strategy).items():
        if len(places) > MOST_CUT_OFFS:  # as along a curve over two nodes, where each interval counts for little
            continue
        edges = _intervals(strategy, name).edges
        at = np.searchsorted(edges, places).clip(1, len(edges) - 2)
        reach = np.where(PARTS < 0, (edges[at] - edges[at - 1])[:, None], (edges[at + 1] - edges[at])[:, None])
        cuts[name] = (places[:, None] + reach * PARTS)[:, 1:-1].ravel()
    return cuts
