"""How long each analysis of a report would take, in seconds."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from influence.analysis.sensitivity.node_bars import LEVELS, MOST_STATES
from influence.analysis.uncertainty.draw_optima import lie_on_a_line
from influence.analysis.uncertainty.strategy_values import every_strategy
from influence.engine import Problem
from influence.model.budget import costs
from influence.model.continuous.discretising import MOST_CONTINUOUS_AXES
from influence.model.nodes import CHANCE, Node
from influence.results.solution import Solution

if TYPE_CHECKING:
    from influence.inspection.lots.lot import Lot


class AnalysisTimes(NamedTuple):
    """Estimates from the seconds that it takes to `solve` the problem once more, at other parameter values.

    `searched_rules` are those that a search without recall has to settle. `share` is the part of the usual solves
    that a range or a batch needs, which is small if the strategies can be listed.
    """

    problem: Problem
    solve: float
    searched_rules: int
    largest_cells: float
    share: float

    @classmethod
    def of(cls, solution: Solution) -> "AnalysisTimes":
        """Estimate from the sizes of a problem that has been solved."""
        problem, diagram = solution.problem, solution.problem.diagram
        estimate = problem.estimate()
        # An answer that is only bounded has used up the time limit, and so would each further one.
        seconds = estimate.seconds if solution.outcome.is_optimal else problem.limits.seconds
        is_listed = every_strategy(problem, []) is not None
        for node in diagram.nodes.values():
            is_copy = is_listed and (node.period or 0) > 2 and node.same_table_as != node.name
            seconds += costs.SECONDS_PER_REBOUND_COPY if is_copy else costs.SECONDS_PER_REBOUND_NODE
            seconds += costs.SECONDS_PER_REBOUND_STATE * len(node.states)
        rules = 0
        if diagram.memory != "perfect":
            rules = sum(table.choices.size for table in solution.policies.values())
        if estimate.is_floor:
            seconds *= max(rules / costs.RULES_PER_QUICK_SEARCH, 1)
        return cls(problem, seconds, rules, estimate.largest_cells, costs.LISTED_SHARE if is_listed else 1.0)

    @property
    def search(self) -> float:
        """The time to find the best strategy, which under requirements is more than one solve."""
        return self.solve * (costs.SOLVES_PER_QUALIFYING_SEARCH if self.problem.goal else 1)

    def risk(self, profiles: int) -> float:
        return self.solve * costs.SOLVES_PER_RISK_PROFILE * profiles

    def frontier(self) -> float:
        return self.search * costs.SOLVES_PER_FRONTIER

    def value_of_information(self) -> float:
        candidates = {node.declared_name for node in self.problem.diagram.of_kind(CHANCE)}
        return self.search * self._informed_growth * (1 + len(candidates)) * (1 + self.searched_rules)

    @property
    def _informed_growth(self) -> float:
        """The factor by which seeing one more node slows a search.

        It is large under requirements with many continuous inputs, as each of its intervals meets each of their draws.
        """
        problem = self.problem
        inputs = [node for node in problem.diagram.of_kind(CHANCE) if node.is_continuous and not node.is_formula]
        if not problem.goal or len(inputs) - len(problem.scores_read) <= MOST_CONTINUOUS_AXES:
            return 1
        return costs.GROWTH_WITH_A_SEEN_INPUT * (costs.GROWTH_WITH_A_SCORE if problem.scores_read else 1)

    def best_on_average(self, candidates: int) -> float:
        """Return the time to find so many candidate strategies, and to value each over the parameters' spread."""
        return self.solve * 2 * candidates

    def sensitivity(self, ranges: int, nodes: Sequence[Node]) -> float:
        """Return the time for a tornado over so many ranges and these chance nodes, and for one sweep."""
        per_range = costs.SOLVES_PER_BATCHED_RANGE if self.problem.solves_batches else costs.SOLVES_PER_UNBATCHED_RANGE
        solves = per_range * ranges + costs.SOLVES_PER_REPORTED_SWEEP if ranges else 0
        return self.solve * solves * self.share + self.held_sensitivity(0, nodes)

    def held_sensitivity(self, points: int, nodes: Sequence[Node]) -> float:
        """Return the time to solve, and to value one strategy, at so many points and in each state of these nodes."""
        states = sum(len(LEVELS) if node.is_continuous else min(len(node.states), MOST_STATES) for node in nodes)
        return self.solve * 2 * (points + states)

    def batched_uncertainty(self, draws: int, parameters: int) -> float:
        """Return the time for one batch of draws for the EVPI, and one for each parameter's EVPPI."""
        arithmetic = draws * costs.SECONDS_PER_DRAWN_CELL * self.largest_cells
        return (arithmetic + costs.SOLVES_PER_BATCH_OF_DRAWS * self.share * self.solve) * (1 + parameters)

    def unbatched_uncertainty(self, draws: int, parameters: Sequence[str]) -> float:
        """Return the time for draws that are solved one by one. A lone parameter's EVPPI is the EVPI."""
        if lie_on_a_line(self.problem, parameters):
            return self.solve * costs.SOLVES_PER_DRAW_ON_A_LINE * draws
        solves = costs.SOLVES_PER_UNBATCHED_DRAW * draws
        if len(parameters) > 1:
            solves += costs.SOLVES_PER_UNBATCHED_EVPPI * len(parameters)
        return self.solve * solves


def plan_point_seconds(lot: "Lot") -> float:
    """Return the time to value the plans for a lot once more, at other parameter values."""
    return (
        costs.SECONDS_PER_REDRAWN_LOT
        + costs.SECONDS_PER_REDRAWN_COUNT * lot.chance.size
        + costs.SECONDS_PER_REDRAWN_UNIT * len(lot.prior)
    )
