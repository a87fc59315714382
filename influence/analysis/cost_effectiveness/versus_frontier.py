"""The expected total against another statistic: the best strategy under each of a series of limits on that."""

import ast
import math
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from influence.analysis.strategies.advice import guarantee, reached_rules, require_utilities, summary
from influence.engine import Problem
from influence.model.binding.statistics import StatisticBinder
from influence.model.budget.limits import unless_refused
from influence.model.display import Displayed
from influence.model.errors import InfluenceError
from influence.model.formula.parsing import Formula, parse_cell
from influence.model.json_types import JsonObject
from influence.model.specification.requirements import Goal, Requirement, Statistic
from influence.model.strategy import NO_STRATEGY
from influence.model.tolerance import OPTIMALITY_GAP, exceeds
from influence.results.solution import Solution

LEVELS, ROUGH_LEVELS = 12, 6  # evenly spaced limits; the second is for a model on a grid
MOST_POINTS = 30
SOLVE_SHARE = 1 / 16  # of the time limit, for each point
LEAST_STEP = 1e-7  # of the statistic's size: a strategy that gains less is no further point


class VersusPoint(NamedTuple):
    """A strategy, with the `value` of the statistic under it."""

    value: float
    solution: Solution

    @property
    def expected_utility(self) -> float:
        return self.solution.expected_utility


@frozen(eq=False, repr=False)
class VersusFrontier(Displayed):
    """The strategies that give up the least for each value of a statistic, as `influence.frontier` returns them.

    Attributes:
        points: The strategies by ascending `value`, each with its `expected_utility` and its `solution`.
        best: The one among them with the highest expected utility.
        is_complete: Whether no other strategy belongs between them.
    """

    problem: Problem
    statistic: Statistic
    points: list[VersusPoint]
    best: VersusPoint
    is_complete: bool

    @classmethod
    def of(cls, problem: Problem, statistic: Statistic) -> "VersusFrontier":
        """Trace from the optimum in the direction that is better or, where that cannot be told, in both."""
        require_utilities(problem)
        tracer = _Tracer(problem, statistic)
        best = tracer.point(Solution.of(tracer.problem))
        if best is None:
            raise InfluenceError(f"{statistic.condition} never holds under the best strategy, so there is no start")
        sides = [tracer.trace(best, sign) for sign in _better_directions(problem, statistic)]
        points = [each for found, _ in sides for each in found]
        if not any(_is_as_good(each, best) for each in points):
            points.append(best)
        points.sort(key=lambda each: each.value)
        best = max(points, key=lambda each: each.expected_utility)
        return cls(problem, statistic, points, best, all(is_complete for _, is_complete in sides))

    @property
    def gap(self) -> float:
        """The most by which any of the strategies may fall short."""
        return max(each.solution.gap for each in self.points)

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence frontier --versus`."""
        return {
            **guarantee(self.problem, self.gap),
            "versus": self.statistic.text,
            "complete": self.is_complete,
            "points": [
                {
                    "value": each.value,
                    "expected_utility": each.expected_utility,
                    "price": self.best.expected_utility - each.expected_utility,
                    "summary": summary(each.solution),
                    "policies": reached_rules(each.solution),
                }
                for each in self.points
            ],
        }

    def __repr__(self) -> str:
        return f"VersusFrontier({self.statistic.text!r}, points={len(self.points)})"


class _Tracer:
    """Solves one problem under further limits on a statistic."""

    def __init__(self, problem: Problem, statistic: Statistic) -> None:
        self._is_rough = problem.is_approximated
        self.problem = problem.within(problem.limits.for_part(SOLVE_SHARE)).roughly()
        self._statistic = statistic
        self._measured = self.problem.with_goal(Goal((self._limit(0.0, 1),)))

    def _limit(self, level: float, sign: int) -> Requirement:
        return Requirement(
            f"{self._statistic.text} {'>=' if sign > 0 else '<='} {level:.6g}", self._statistic, sign > 0, level
        )

    def point(self, solution: Solution) -> VersusPoint | None:
        value = self._measured.attainments(solution.strategy)[0].value
        return None if value is None else VersusPoint(value, solution)

    def _best(self, goal: Goal) -> VersusPoint | None:
        problem = self.problem.with_goal(
            evolve(goal, requirements=(*self.problem.goal.requirements, *goal.requirements))
        )
        suited = unless_refused(problem.suited_to, NO_STRATEGY)
        outcome = unless_refused(suited.optimum) if suited else None
        if suited is None or outcome is None or outcome.value == -math.inf:
            return None
        return self.point(Solution(suited, outcome))

    def trace(self, start: VersusPoint, sign: int) -> tuple[list[VersusPoint], bool]:
        """Return the points beyond `start` on one side, and whether they are all."""
        end = self._best(Goal((), self._statistic, sign))
        if end is None:
            return [], False
        least_step = LEAST_STEP * max(abs(start.value), abs(end.value))
        if sign * (end.value - start.value) <= least_step:
            return [], not self._is_rough
        found = [start]
        for level in np.linspace(start.value, end.value, 1 + (ROUGH_LEVELS if self._is_rough else LEVELS))[1:].tolist():
            if sign * (level - found[-1].value) > least_step:
                point = self._best(Goal((self._limit(level, sign),)))
                found.append(point or end)
        settled = 1  # the points before this one have nothing between them
        while not self._is_rough and settled < len(found) <= MOST_POINTS:
            before, after = found[settled - 1], found[settled]
            point = self._best(Goal((self._limit(before.value + sign * least_step / 2, sign),)))
            if point is None:
                break
            if sign * (after.value - point.value) > least_step / 2:
                found.insert(settled, point)
            settled += 1
        kept = [
            each for at, each in enumerate(found) if at and not any(_is_as_good(one, each) for one in found[at + 1 :])
        ]
        return kept, settled == len(found) and end.solution.gap == 0


def _is_as_good(one: VersusPoint, other: VersusPoint) -> bool:
    return not exceeds(other.expected_utility, one.expected_utility, OPTIMALITY_GAP)


def _better_directions(problem: Problem, statistic: Statistic) -> list[int]:
    """Return 1 if more of a statistic is better, -1 if less is, and both if the model does not say."""
    if statistic.kind == "cvar":
        return [1]
    binder, cell = StatisticBinder(problem.diagram), parse_cell(statistic.argument)
    match statistic.kind, cell.tree if isinstance(cell, Formula) else None:
        case "mean", ast.Name(name):
            direction = binder.better_direction(name)
        case "p", ast.Compare(ast.Name(name), [ast.Gt() | ast.GtE()]):
            direction = binder.better_direction(name)
        case "p", ast.Compare(ast.Name(name), [ast.Lt() | ast.LtE()]):
            direction = -binder.better_direction(name)
        case _:
            direction = 0
    return [direction] if direction else [-1, 1]
