"""The best strategy that qualifies, kept while each input moves: what it is worth, and where it fails."""

from functools import partial
from typing import NamedTuple

from attrs import frozen

from influence.analysis.batch.answers import finite, object_array
from influence.analysis.batch.points import ERROR_POINTS, Answer, ask, largest_error
from influence.analysis.batch.runner import Runner
from influence.analysis.requirements.kept import KeptFigures, KeptStrategy, best_qualifying
from influence.analysis.sensitivity.axes import (
    Vary,
    nothing_to_vary,
    require_points,
    tornado_ranges,
    with_axes,
)
from influence.analysis.sensitivity.coverage import Unvaried
from influence.analysis.sensitivity.node_bars import settings_of, variable_nodes
from influence.analysis.strategies.advice import guarantee
from influence.engine import Problem
from influence.model.display import Displayed
from influence.model.json_types import JsonObject
from influence.model.nodes import Node
from influence.model.specification.requirements import NO_GOAL
from influence.model.tolerance import LONG_SUM_ROUNDING, exceeds
from influence.results.beliefs import Beliefs
from influence.results.requirements import attainment_json
from influence.results.solution import Solution

POINTS = 3


class KeptPoint(NamedTuple):
    """How the strategy stands with one input `at` a value or in a state.

    `best` is the value of the best strategy that qualifies there: minus infinity if none does, and None for a node.
    """

    at: float | str
    figures: KeptFigures
    best: float | None = None

    def to_dict(self) -> JsonObject:
        return {
            "at": self.at,
            "value": finite(self.figures.value),
            "qualifies": self.figures.qualifies,
            "best": None if self.best is None else finite(self.best),
            "requirements": [attainment_json(each) for each in self.figures.attainments],
        }


class KeptBar(NamedTuple):
    """The `points` at which a parameter or a chance node was tried."""

    name: str
    label: str
    points: list[KeptPoint]

    @property
    def swing(self) -> float:
        """The strategy's highest value less its lowest."""
        values = [point.figures.value for point in self.points]
        return max(values) - min(values)

    @property
    def failures(self) -> list[KeptPoint]:
        """The points at which it does not qualify."""
        return [point for point in self.points if not point.figures.qualifies]

    def to_dict(self) -> JsonObject:
        points = [point.to_dict() for point in self.points]
        return {"name": self.name, "label": self.label, "swing": finite(self.swing), "points": points}


@frozen(eq=False, repr=False)
class RequirementTornado(Displayed):
    """What `influence.tornado` returns under requirements.

    Attributes:
        solution: The best strategy that qualifies with nothing moved, which is kept.
        bars: A bar for each range, the widest first.
        nodes: A bar for each chance node that no decision sees, as if its state were the only one to occur.
        unvaried: What was not examined.
    """

    solution: Solution
    bars: list[KeptBar]
    nodes: list[KeptBar]
    unvaried: Unvaried
    range_error: float  # the largest that continuous nodes cause away from the stated values

    @classmethod
    def of(
        cls, solution: Solution, vary: Vary | None = None, points: int | None = None, runner: Runner | None = None
    ) -> "RequirementTornado":
        """Vary each parameter that has a range, and each chance node."""
        kept, problem = KeptStrategy.of(solution), solution.problem.quiet().roughly()
        runner = runner or Runner(solution.problem.limits)
        points = POINTS if points is None else points
        require_points(points)
        ranges = tornado_ranges(problem, vary, keeps_strategy=True)
        bars, error = [], 0.0
        for name, given in ranges.items():
            varied, (axis,) = with_axes(problem, {name: given})
            question = partial(_point, kept, axis.name, solution.error or 0.0)
            (found,) = ask(runner, "the ranges", varied, {axis.name: axis.grid(points)}, question, None)
            bars.append(KeptBar(axis.name, axis.label, found.tolist()))
            error = max(error, largest_error(runner, varied, {axis.name: axis.grid(ERROR_POINTS)}))
        nodes = runner.map("the chance nodes", partial(_node_bar, kept, problem), hidden_nodes(problem))
        if not bars and not nodes:
            raise nothing_to_vary()
        unvaried = Unvaried.of(problem, ranges, [bar.name for bar in nodes])
        bars, nodes = (sorted(each, key=lambda bar: -bar.swing) for each in (bars, nodes))
        return cls(solution, bars, nodes, unvaried, error)

    @property
    def problem(self) -> Problem:
        return self.solution.problem

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence tornado` under requirements."""
        return {
            "value": self.solution.value,
            **guarantee(self.problem, self.solution.gap, self.range_error),
            "requirements": [attainment_json(each) for each in self.solution.requirements],
            "parameters": [bar.to_dict() for bar in self.bars],
            "nodes": [bar.to_dict() for bar in self.nodes],
            "not_varied": self.unvaried.to_dict(),
        }

    def __repr__(self) -> str:
        return f"RequirementTornado({[bar.name for bar in (*self.bars, *self.nodes)]})"


def hidden_nodes(problem: Problem) -> list[Node]:
    """Return the chance nodes that can be varied, but for those to which a strategy has an answer already."""
    return [node for node in variable_nodes(problem) if not problem.can_see(node.name)]


def _point(kept: KeptStrategy, parameter: str, error: float, problem: Problem) -> Answer:
    figures, best = kept.figures(problem), best_qualifying(problem)
    if figures.qualifies and not exceeds(best - error, figures.value, LONG_SUM_ROUNDING):
        best = figures.value
    return (object_array([KeptPoint(float(problem.diagram.values[parameter]), figures, best)]),)


def _node_bar(kept: KeptStrategy, problem: Problem, node: Node) -> KeptBar:
    plain = problem.with_goal(NO_GOAL)
    belief = Beliefs.of(plain, [node.name], kept.strategy).about(node.name)
    points = [KeptPoint(label, kept.figures(known)) for label, known in settings_of(problem, node, belief)]
    return KeptBar(node.name, node.title, points)
