"""The best strategy for a goal on a network."""

import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

from attrs import evolve, frozen

from influence.engine.objective import Objective
from influence.engine.requirements.evaluation import BoundGoal, allowance, grain, smallest_term
from influence.engine.requirements.gauges import ExponentialUtility, Gauge, Mean, excess_gauge, statistic_value
from influence.engine.requirements.search import BRIEF_BRANCHES, GoalSearch, SearchResult
from influence.engine.requirements.spaces.diagram_graph import diagram_graph
from influence.engine.requirements.spaces.protocol import Contender, Divisible, StrategySpace
from influence.engine.requirements.spaces.recall import RecallSpace
from influence.engine.requirements.spaces.situations import SituationGraph, too_many_situations
from influence.engine.requirements.spaces.solver_space import SolverSpace
from influence.engine.requirements.spaces.sums import Sums
from influence.engine.requirements.spaces.workup_graph import workup_graph
from influence.model.binding.statistics import BoundStatistic, Measure
from influence.model.budget.clock import GRACE_SECONDS, Deadline
from influence.model.budget.limits import Limits, result_or_refusal, unless_refused
from influence.model.errors import LimitError
from influence.model.network import Network
from influence.model.remedies import Increase
from influence.model.specification.requirements import TOTAL
from influence.model.strategy import NO_STRATEGY, Strategy
from influence.model.tolerance import LONG_SUM_ROUNDING, OPTIMALITY_GAP

GRAPH_BYTES = 2**31  # a larger one would be too slow to search
NEAR_TOLERANCES = 3  # within so many risk tolerances of its origin, the exponential utility keeps its digits
LEAST_SECONDS = 1e-3
BOUND_SHARE, BELIEFS_SHARE = 1 / 3, 2 / 3  # each of the time that is left, in a search without histories
TIE_BRANCHES = BRIEF_BRANCHES // 4


class Best(NamedTuple):
    """A strategy with its value, which is minus infinity if none qualifies, and the bounds of `SearchResult`."""

    strategy: Strategy
    value: float
    bound: float
    divided_bound: float
    was_cut_short: bool = False


def best_for_goal(
    goal: BoundGoal, network: Network, limits: Limits, objective: Objective, divisible: Divisible
) -> Best:
    """Solve a goal on a network that has its probes.

    Where there are too many histories for that, it searches a graph that has none, and the gap can be wide.
    """
    deadline, sums = Deadline(limits.seconds), goal.sums(objective)
    tie_branches = 1 if divisible else TIE_BRANCHES  # on a grid, hardly any two strategies tie
    solver_on = partial(_GoalSolver, goal, network, limits, objective, deadline, tie_branches)

    def with_histories() -> Best:
        space = _graph(network, sums, limits, divisible) or SolverSpace(network, sums, _with_grace(limits))
        return _as_best(solver_on(space).solve())

    best = result_or_refusal(with_histories)
    if isinstance(best, Best):
        return best
    if not network.perfect_recall or network.workups or deadline.has_passed:
        raise best
    graph = _graph(evolve(network, perfect_recall=False), sums, limits.with_seconds(deadline.left), divisible)
    if graph is None:
        raise too_many_situations()
    return _as_best(_without_histories(solver_on(graph), graph, divisible))


def _with_grace(limits: Limits) -> Limits:
    return limits.with_seconds(max(limits.seconds, GRACE_SECONDS))


def _graph(network: Network, sums: Sums, limits: Limits, divisible: Divisible) -> SituationGraph | None:
    """Return the graph of situations, or None if it is too large."""
    limits = _with_grace(limits)._replace(memory=min(limits.memory, GRAPH_BYTES))
    return unless_refused(workup_graph if network.workups else diagram_graph, network, sums, limits, divisible)


def _without_histories(solver: "_GoalSolver", graph: SituationGraph, divisible: Divisible) -> SearchResult:
    """Return the better of a strategy found by beliefs and the best that recalls nothing, with a bound on all."""
    for_bound = Deadline(solver.deadline.left * BOUND_SHARE)
    relaxed = evolve(solver, deadline=for_bound, only_bounds=True).solve()
    if relaxed.bound <= relaxed.value:
        return relaxed
    tried = [relaxed]
    if not divisible:  # on grids it would be repeated too often
        for_beliefs = Deadline(solver.deadline.left * BELIEFS_SHARE)
        space = RecallSpace(graph, solver.network, solver.limits.memory, for_beliefs)
        if recalling := unless_refused(evolve(solver, space=space, deadline=for_beliefs).solve):
            tried.append(recalling._replace(was_cut_short=for_beliefs.has_passed))
    found = evolve(solver, known=[each.best for each in tried if each.best]).solve()
    bound = max(relaxed.bound, found.value)
    return SearchResult(found.best, found.value, bound, bound, any(each.was_cut_short for each in [*tried, found]))


def _as_best(found: SearchResult) -> Best:
    """Return what a search found, or refuse if it neither found a strategy nor proved that there is none."""
    if found.best is None and found.bound > -math.inf:
        remedies = [Increase("time_limit")] if found.was_cut_short else []
        cause = "no strategy that meets the requirements was found, though there may be one"
        raise LimitError(cause, remedies=[*remedies, "ease a requirement"])
    strategy = found.best.strategy() if found.best and found.best.strategy else NO_STRATEGY
    return Best(strategy, found.value, found.bound, found.divided_bound, found.was_cut_short)


@frozen(eq=False)
class _GoalSolver:
    """The searches for one goal in one space of strategies, of which some may be `known` to be good."""

    goal: BoundGoal
    network: Network
    limits: Limits
    objective: Objective
    deadline: Deadline
    tie_branches: int
    space: StrategySpace
    known: Sequence[Contender] = ()
    only_bounds: bool = False  # as in `GoalSearch`

    def solve(self) -> SearchResult:
        """Return the optimum, or the best that is found in time."""
        if self.goal.maximizes:
            return self._best_statistic(self.goal.maximizes)
        if self.objective.risk_tolerance is not None:
            return self._best_certain_equivalent(self.objective.risk_tolerance)
        return self._search_for_total().run()

    @cached_property
    def _floors(self) -> list[Gauge]:
        """For each requirement, the gauge that is 0 or more where it is met, up to rounding."""
        floors = []
        for requirement in self.goal.requirements:
            sign = requirement.written.sign
            level = requirement.limit - sign * allowance(requirement, self.network, LONG_SUM_ROUNDING)
            floors.append(excess_gauge(requirement.statistic, self.space.features, level, sign))
        return floors

    def _search(self, objective: Gauge, size: float, more: Sequence[Gauge] = ()) -> GoalSearch:
        """Return a search under the requirements and `more`, in which a gap counts for nothing beside `size`."""
        limits = self.limits.with_seconds(max(self.deadline.left, LEAST_SECONDS))
        search = GoalSearch(
            self.space, objective, [*self._floors, *more], limits, OPTIMALITY_GAP * size, self.only_bounds
        )
        for candidate in self.known:
            search.consider(candidate)
        return search

    @property
    def _total(self) -> Measure:
        return Measure({TOTAL: self.goal.total})

    @property
    def _total_grain(self) -> float:
        return smallest_term(dict(self.goal.total), self.network)

    def _search_for_total(self, more: Sequence[Gauge] = ()) -> GoalSearch:
        return self._search(Mean(self.space.features.mean_weights(self._total)), self._total_grain, more)

    def _best_certain_equivalent(self, tolerance: float) -> SearchResult:
        """Maximise the exponential utility, which keeps its digits only if it is measured from near the answer."""
        features = self.space.features
        totals = self._total.at(features.endings)
        origin, _ = self.space.best(features.over_endings(totals), ())
        start: list[Contender] = []
        while True:
            scale = ExponentialUtility(tolerance, origin if origin > -math.inf else 0.0)
            found = self._search(Mean(features.over_endings(scale.utilities(totals))), self._total_grain).run(start)
            if found.best is None:
                bound = scale.certain_equivalent(found.bound)
                return found._replace(bound=bound, divided_bound=bound)
            chances = features.chances(found.best.vector)
            value = self.objective.mean(chances, totals).item()
            if abs(value - origin) <= NEAR_TOLERANCES * tolerance:
                break
            origin, start = value, [found.best]
        reached = scale.certain_equivalent(found.value)
        gap, divided_gap = (scale.certain_equivalent(each) - reached for each in (found.bound, found.divided_bound))
        return found._replace(value=value, bound=value + gap, divided_bound=value + divided_gap)

    def _best_statistic(self, statistic: BoundStatistic) -> SearchResult:
        """Maximise it and, among the strategies that tie, look briefly for the best expected total."""
        features, sign, size = self.space.features, self.goal.sign, grain(statistic, self.network)
        if statistic.given is None:
            found = self._search(excess_gauge(statistic, features, 0.0, sign), size).run()
        else:
            found = self._best_ratio(statistic, size)
        if found.best is None:
            return found
        level = found.value - LONG_SUM_ROUNDING * (abs(found.value) + size)
        tie = excess_gauge(statistic, features, sign * level, sign)
        best = self._search_for_total([tie]).run([found.best], self.tie_branches).best
        is_defined = best is not None and statistic_value(statistic, features, best.vector) is not None
        return found._replace(best=best) if is_defined else found

    def _best_ratio(self, statistic: BoundStatistic, size: float) -> SearchResult:
        """Maximise a conditional mean by asking again and again for more than the best so far (Dinkelbach, 1967)."""
        features, sign = self.space.features, self.goal.sign
        chance = features.mean_weights(statistic.given)
        found = self._search(Mean(chance), 0.0).run()
        best, value = None, -math.inf
        while found.best and (ratio := statistic_value(statistic, features, found.best.vector)) is not None:
            if found.best is best or sign * ratio <= value:
                break
            best, value = found.best, sign * ratio
            own_size = (abs(ratio) + size) * float(chance @ best.vector)
            found = self._search(excess_gauge(statistic, features, ratio, sign), own_size).run([best])
        if best is None:
            return SearchResult(None, value, found.bound if found.bound > 0 else value, value, found.was_cut_short)
        least_chance = -self.space.best(-chance, ())[0]
        gain = found.bound / least_chance if least_chance > 0 else math.inf
        bound = value if found.bound <= found.value else value + gain
        if statistic.written.is_chance:
            bound = min(bound, max(sign, 0))
        if bound == math.inf:
            raise LimitError("the best conditional mean was not proved in time", remedies=[Increase("time_limit")])
        divided_gain = (found.divided_bound - found.bound) / float(chance @ best.vector)
        return SearchResult(best, value, bound, bound + divided_gain, found.was_cut_short)
