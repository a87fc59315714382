"""The cut-offs on continuous nodes along a sweep. They move smoothly, so no switching point shows them."""

import numpy as np

from influence.analysis.batch.answers import object_array
from influence.analysis.batch.points import Answer, ask
from influence.analysis.sensitivity.line import Line
from influence.analysis.strategies.situations import is_reached
from influence.engine import Problem
from influence.model.budget.limits import unless_refused
from influence.model.continuous.strategies import cut_offs
from influence.model.errors import UnattainableError
from influence.model.formula.numerals import significant
from influence.model.strategy import Strategy
from influence.results.solution import Solution

POINTS = 6  # few, as each is solved again on a grid that is refined around its cut-offs
MOST_CUT_OFFS = 12  # of one node; more trace a boundary over two nodes

CutOffs = dict[str, list[float]]  # for a continuous node, the values at which the best strategy does something else


def moving_cut_offs(line: Line, points: int) -> dict[float, CutOffs]:
    """Return the cut-offs at a few of so many points of a line; none if there are none, or no time is left."""
    if not line.problem.scores_read:
        return {}
    grid = line.axis.grid(min(points, POINTS))
    answer = unless_refused(ask, line.runner, "the cut-offs", line.problem, {line.axis.name: grid}, _solved, None)
    return dict(zip(grid.tolist(), answer[0].tolist())) if answer and any(answer[0]) else {}


def _solved(problem: Problem) -> Answer:
    try:
        return (object_array([_reached_cut_offs(Solution.of(problem.roughly()))]),)
    except UnattainableError:  # at an end of the range, a strategy may qualify on the sweep's grid alone
        return (object_array([{}]),)


def _reached_cut_offs(solution: Solution) -> CutOffs:
    """Return the cut-offs in the situations that the strategy reaches."""
    strategy = solution.strategy
    places = cut_offs(Strategy({}, states=strategy.states, flowchart=strategy.flowchart))
    for table in solution.reached_policies.values():
        reached = is_reached(table)
        for axis, node in enumerate(table.inputs):
            if node.is_continuous:
                changes = np.diff(table.choices, axis=axis) != 0
                changes &= np.delete(reached, 0, axis) & np.delete(reached, -1, axis)
                own = node.intervals.cuts[np.nonzero(changes)[axis]]
                places[node.name] = np.union1d(places.get(node.name, []), own)
    nodes = solution.problem.diagram.nodes
    return {
        name: [significant(cut, nodes[name].intervals.digits) for cut in cuts.tolist()]
        for name, cuts in places.items()
        if 0 < len(cuts) <= MOST_CUT_OFFS
    }
