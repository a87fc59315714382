"""Pictures of a diagram and of its best strategy."""

from typing import Unpack

from influence.api.arguments.keywords import checks_keywords
from influence.api.arguments.scenario import Scenario, pose
from influence.api.models import ModelLike, PathName
from influence.engine import Problem
from influence.model.errors import InfluenceError
from influence.model.remedies import LeaveOut, Use
from influence.model.specification.requirements import NO_GOAL
from influence.reporting.blocks import Figure
from influence.reporting.figures.drawing import Drawing, drawing_kind
from influence.results.beliefs import strategy_for_query
from influence.results.solution import Solution

MOST_TREE_NODES = 400


@checks_keywords
def draw(
    model: ModelLike,
    output: PathName | None = None,
    *,
    strategy: bool = False,
    tree: bool = False,
    bars: bool = False,
    all_periods: bool = False,
    risk_tolerance: float | None = None,
    **scenario: Unpack[Scenario],
) -> Drawing:
    """Draw the diagram, the best strategy as a tree or policy graph, or the whole decision tree.

    Args:
        model: A model, its file, or the name of a shipped one.
        output: An .svg, .png, .pdf or .dot file to write it to.
        strategy: Draw the best strategy in place of the diagram.
        tree: Draw the rolled-back decision tree, with every option, in place of the diagram.
        bars: Show each node's probabilities. Evidence and fixed decisions imply it.
        all_periods: Draw every period, and not one for all.
        risk_tolerance: The tolerance at which the strategy that is drawn, or that the bars follow, is the best.
        **scenario: See `Scenario`.

    Returns:
        The drawing, which shows itself in a notebook, and has `save` and its `dot` source.

    Example:
        >>> drawing = influence.draw("oil", "oil.svg", strategy=True)
        >>> "closed or open" in drawing.dot
        True
    """
    if output is not None:
        drawing_kind(output)
    problem = pose(model, risk_tolerance=risk_tolerance, goal=NO_GOAL, **scenario)
    if strategy and tree:
        cause = "the strategy and the tree are two different pictures"
        raise InfluenceError(cause, remedies=[LeaveOut("strategy"), LeaveOut("tree")])
    if strategy or tree:
        figure = _solution_figure(problem, "tree" if tree else "strategy", bars, all_periods)
    else:
        figure = _diagram_figure(problem, bars, all_periods)
    drawing = Drawing(figure, problem.diagram.model.files)
    if output is not None:
        drawing.save(output)
    return drawing


def _solution_figure(problem: Problem, picture: str, bars: bool, all_periods: bool) -> Figure:
    """Return the `picture` that is named "strategy" or "tree", and refuse the options of a diagram."""
    from influence.reporting.figures.decision_tree import decision_tree_figure
    from influence.reporting.figures.strategy_tree import strategy_figure

    if bars:
        cause = f"the {picture} and the bars are two different pictures"
        raise InfluenceError(cause, remedies=[LeaveOut(picture), LeaveOut("bars")])
    if not problem.diagram.decisions:
        cause = f"the model has no decision, so there is no {picture} to draw"
        raise InfluenceError(cause, remedies=[LeaveOut(picture)])
    if picture == "tree" and problem.goal:
        cause = "a decision tree is rolled back one branch at a time, which cannot keep to the model's requirements"
        raise InfluenceError(cause, remedies=[Use("strategy", True), Use("ignore_require", True)])
    if all_periods:
        cause = f"only the diagram is unrolled into all its periods, not the {picture}"
        raise InfluenceError(cause, remedies=[LeaveOut(picture), LeaveOut("all_periods")])
    solution = Solution.of(problem)
    return decision_tree_figure(solution) if picture == "tree" else strategy_figure(solution, MOST_TREE_NODES)


def _diagram_figure(problem: Problem, bars: bool, all_periods: bool) -> Figure:
    """Return the diagram's picture, with bars also where only they can show the evidence or a fixed decision."""
    from influence.analysis.beliefs.monitors import monitors
    from influence.reporting.figures.diagrams import diagram_figure
    from influence.reporting.figures.outline import outline, typical_period

    diagram = problem.diagram
    shown = outline(diagram, None if all_periods else typical_period(diagram))
    if bars or problem.conditions.evidence or problem.conditions.fixed:
        followed = strategy_for_query(problem, list(diagram.nodes))
        return diagram_figure(shown, monitors(problem, followed, shown.nodes.values()))
    if not problem.objective.is_linear:
        remedies = [Use("strategy", True), Use("bars", True)]
        raise InfluenceError(
            "a risk tolerance does not change the diagram", remedies=[*remedies, LeaveOut("risk_tolerance")]
        )
    return diagram_figure(shown)
