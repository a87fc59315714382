"""A course that is kept while each parameter moves over its range: what it loses, and what it still saves.

The best plan for a lot changes by a draw or two at every step, so where "the advice changes" says nothing about it.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from influence.analysis.batch.answers import finite
from influence.analysis.batch.runner import Runner
from influence.analysis.sensitivity.axes import (
    Axis,
    Vary,
    nothing_to_vary,
    require_points,
    tornado_ranges,
    with_axes,
)
from influence.analysis.sensitivity.coverage import Unvaried
from influence.analysis.sensitivity.node_bars import NodeBar, node_bars
from influence.analysis.strategies.advice import guarantee
from influence.analysis.subject.courses import Subject
from influence.analysis.subject.spread import ParameterSpread, measured
from influence.engine import Problem
from influence.model.display import Displayed
from influence.model.json_types import JsonObject
from influence.model.strategy import Strategy
from influence.model.tolerance import LONG_SUM_ROUNDING, difference

POINTS = 5


class HeldValues(NamedTuple):
    """At one setting of the parameters: the value of the `best` course, the `kept` one, and each `present` one."""

    best: float
    kept: float
    present: tuple[float, ...]

    @classmethod
    def of(cls, values: list[float]) -> "HeldValues":
        """Name the figures of `Subject.values`."""
        best, kept, *present = values
        return cls(best, kept, tuple(present))

    @property
    def loss(self) -> float:
        """What the kept course loses beside the best one."""
        return difference(self.best, self.kept, LONG_SUM_ROUNDING)

    @property
    def savings(self) -> list[float]:
        """What the kept course saves over each present one. It is negative where that one does better."""
        return [difference(self.kept, value, LONG_SUM_ROUNDING) for value in self.present]

    def to_dict(self) -> JsonObject:
        savings = [finite(saving) for saving in self.savings]
        return {"value": finite(self.kept), "best": finite(self.best), "loss": finite(self.loss), "savings": savings}


class HeldBar(NamedTuple):
    """The values at each of the `points` that were tried along one range."""

    axis: Axis
    points: dict[float, HeldValues]

    @property
    def worst_point(self) -> float:
        """Where keeping the course loses most."""
        return max(self.points, key=lambda at: self.points[at].loss)

    @property
    def largest_loss(self) -> float:
        return self.points[self.worst_point].loss

    def saving_range(self, position: int) -> tuple[float, float]:
        """Return the least and the most that is saved over one of the present courses."""
        savings = [values.savings[position] for values in self.points.values()]
        return min(savings), max(savings)

    def to_dict(self) -> JsonObject:
        points = [{"at": at, **values.to_dict()} for at, values in self.points.items()]
        return {**self.axis.to_dict(), "largest_loss": finite(self.largest_loss), "points": points}


@frozen(eq=False, repr=False)
class HeldTornado(Displayed):
    """What `influence.tornado` returns for a plan.

    Attributes:
        subject: The course that is kept, and those in use.
        stated: Their values with nothing moved.
        bars: A bar for each range, the one where most can be lost first.
        nodes: A bar for each chance node, if the course is a strategy.
        unvaried: What was not examined.
        is_averaged: Whether the parameters that have distributions were averaged over, while one input moved.
        is_at_means: Whether they were held at their means instead of their stated values.
    """

    subject: Subject
    stated: HeldValues
    bars: list[HeldBar]
    nodes: list[NodeBar]
    unvaried: Unvaried
    is_averaged: bool = False
    is_at_means: bool = False

    @classmethod
    def of(
        cls,
        subject: Subject,
        vary: Vary | None = None,
        points: int | None = None,
        runner: Runner | None = None,
        strategy: Strategy | None = None,
        is_averaged: bool = False,
    ) -> "HeldTornado":
        """Vary each parameter that has a range. Given the subject's `strategy`, vary each chance node too."""
        problem = subject.problem
        ranges = tornado_ranges(problem, vary, any(course.needs_same_states for course in subject.courses))
        points = POINTS if points is None else points
        require_points(points)
        runner = runner or Runner(problem.limits)
        measure = partial(_averaged_values, subject) if is_averaged else subject.values
        nodes = node_bars(_averaged(problem) if is_averaged else problem, strategy, runner) if strategy else []
        if not ranges and not nodes:
            raise nothing_to_vary()
        bars = []
        for name, given in ranges.items():
            varied, (axis,) = with_axes(problem, {name: given})
            bars.append(_bar(runner, varied, axis, points, measure))
        bars.sort(key=lambda bar: -bar.largest_loss)
        unvaried = Unvaried.of(problem, ranges, [bar.node for bar in nodes])
        return cls(subject, HeldValues.of(measure(problem)), bars, nodes, unvaried, is_averaged)

    @classmethod
    def around_means(cls, subject: Subject, spread: ParameterSpread) -> "HeldTornado":
        """Vary each range around the means of the spread, for a course that the stated values do not favour."""
        return evolve(cls.of(subject._replace(problem=spread.at_means())), is_at_means=True)

    @property
    def problem(self) -> Problem:
        return self.subject.problem

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence tornado` for a plan."""
        return {
            "plan": self.subject.recommended.name,
            "against": [course.name for course in self.subject.present],
            **self.stated.to_dict(),
            **guarantee(self.problem, 0.0),
            "parameters": [bar.to_dict() for bar in self.bars],
            "not_varied": self.unvaried.to_dict(),
        }

    def __repr__(self) -> str:
        return f"HeldTornado({[bar.axis.name for bar in self.bars]})"


def _bar(
    runner: Runner, problem: Problem, axis: Axis, points: int, measure: Callable[[Problem], list[float]]
) -> HeldBar:
    grid: np.ndarray = axis.grid(points)
    columns = measured(runner, problem, {axis.name: grid}, measure).T.tolist()
    return HeldBar(axis, dict(zip(grid.tolist(), map(HeldValues.of, columns))))


def _averaged(problem: Problem) -> Problem:
    """Return the problem averaged over the parameters that have distributions and are not set."""
    spread = ParameterSpread.of(problem)
    return spread.averaged if spread and spread.averaged else problem


def _averaged_values(subject: Subject, problem: Problem) -> list[float]:
    return subject.values(_averaged(problem))
