"""The first and the last step of an analysis: posing its problem, and saving its chart."""

from collections.abc import Sequence
from typing import TypeVar

from influence.api.arguments.plotting import check_plot, save_plot
from influence.api.arguments.scenario import Scenario, pose
from influence.api.models import ModelLike, PathName
from influence.engine import Problem
from influence.model.display import Displayed
from influence.model.specification.requirements import Goal

Result = TypeVar("Result", bound=Displayed)


def posed(
    model: ModelLike, plot: PathName | None, risk_tolerance: float | None, scenario: Scenario, goal: Goal
) -> Problem:
    """Return the problem, having refused a `plot` that could not be written."""
    check_plot(plot)
    return pose(model, risk_tolerance=risk_tolerance, goal=goal, **scenario)


def plotted(result: Result, problem: Problem, plot: PathName | None, policies: Sequence[PathName] = ()) -> Result:
    """Return the result, having written its chart if one is asked for."""
    save_plot(result, plot, [*problem.diagram.model.files, *policies])
    return result
