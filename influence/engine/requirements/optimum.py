"""The best strategy for a goal on a network."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from attrs import evolve

from influence.engine.objective import Objective
from influence.engine.requirements.evaluation import BoundGoal, allowance, grain, smallest_term
from influence.engine.requirements.gauges import ExponentialUtility, Gauge, Mean, excess_gauge, statistic_value
from influence.engine.requirements.search import BRIEF_BRANCHES, GoalSearch, SearchResult
from influence.engine.requirements.spaces.diagram_graph import diagram_graph
from influence.engine.requirements.spaces.protocol import Contender, Divisible, StrategySpace
from influence.engine.requirements.spaces.situations import TOO_MANY
from influence.engine.requirements.spaces.solver_space import SolverSpace
from influence.engine.requirements.spaces.sums import Sums
from influence.engine.requirements.spaces.workup_graph import workup_graph
from influence.model.binding.statistics import BoundRequirement, BoundStatistic, Measure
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

    Where recall makes that too hard, the strategy is the best that recalls nothing, and only the bound allows for it.
    """
    deadline = Deadline(limits.seconds)
    best = result_or_refusal(lambda: _GoalSolver(goal, network, limits, objective, divisible).solve())
    if isinstance(best, Best):
        return best
    if not network.perfect_recall or network.workups or deadline.has_passed:
        raise best
    forgetful, rest = evolve(network, perfect_recall=False), limits.with_seconds(deadline.left)
    return _GoalSolver(goal, forgetful, rest, objective, divisible).solve_with_bound_on_recall()


def _strategy_space(network: Network, sums: Sums, limits: Limits, divisible: Divisible) -> StrategySpace:
    """Return the graph of situations or, if that is too large, the strategies as the ordinary solver reaches them."""
    limits = limits.with_seconds(max(limits.seconds, GRACE_SECONDS))
    build = workup_graph if network.workups else diagram_graph
    graph = unless_refused(build, network, sums, limits._replace(memory=min(limits.memory, GRAPH_BYTES)), divisible)
    return graph or SolverSpace(network, sums, limits)


def _as_best(found: SearchResult) -> Best:
    """Return what a search found, or refuse if it neither found a strategy nor proved that there is none."""
    if found.best is None and found.bound > -math.inf:
        remedies = [Increase("time_limit")] if found.was_cut_short else []
        cause = "no strategy that meets the requirements was found, though there may be one"
        raise LimitError(cause, remedies=[*remedies, "ease a requirement"])
    strategy = found.best.strategy() if found.best and found.best.strategy else NO_STRATEGY
    return Best(strategy, found.value, found.bound, found.divided_bound, found.was_cut_short)


class _GoalSolver:
    """The searches for one goal on one network."""

    def __init__(
        self, goal: BoundGoal, network: Network, limits: Limits, objective: Objective, divisible: Divisible
    ) -> None:
        self._goal, self._network, self._limits = goal, network, limits
        self._deadline = Deadline(limits.seconds)
        self._total = Measure({TOTAL: goal.total})
        self._objective = objective
        sums = Sums.needed_by(goal.statistics, [] if objective.is_linear else [goal.total])
        if goal.total not in (*sums.followed, *sums.averaged):
            sums = sums._replace(averaged=(*sums.averaged, goal.total))
        self._space = _strategy_space(network, sums, limits, divisible)
        self._only_bounds = False
        self._tie_branches = 1 if divisible else TIE_BRANCHES  # on a grid, hardly any two strategies tie
        self._floors = [self._floor(each) for each in goal.requirements]

    def _floor(self, requirement: BoundRequirement) -> Gauge:
        """Return the gauge that is 0 or more where a requirement is met, up to rounding."""
        sign = requirement.written.sign
        level = requirement.limit - sign * allowance(requirement, self._network, LONG_SUM_ROUNDING)
        return excess_gauge(requirement.statistic, self._space.features, level, sign)

    def solve(self) -> Best:
        """Return the optimum, or the best that is found in time."""
        return _as_best(self._found())

    def solve_with_bound_on_recall(self) -> Best:
        """Return the same, with a bound that would hold even if the decisions recalled everything."""
        if isinstance(self._space, SolverSpace):  # whose bounds know nothing of recall
            raise LimitError(TOO_MANY)
        self._only_bounds = True
        relaxed = self._found()
        if relaxed.bound <= relaxed.value:
            return _as_best(relaxed)
        self._only_bounds = False
        found = self._found()
        bound = max(relaxed.bound, found.value)
        return _as_best(found._replace(bound=bound, divided_bound=bound))

    def _found(self) -> SearchResult:
        if self._goal.maximizes:
            return self._best_statistic(self._goal.maximizes)
        if self._objective.risk_tolerance is not None:
            return self._best_certain_equivalent(self._objective.risk_tolerance)
        return self._search_for_total().run()

    def _search(self, objective: Gauge, size: float, more: Sequence[Gauge] = ()) -> GoalSearch:
        """Return a search under the requirements and `more`, in which a gap counts for nothing beside `size`."""
        limits = self._limits.with_seconds(max(self._deadline.left, LEAST_SECONDS))
        return GoalSearch(
            self._space, objective, [*self._floors, *more], limits, OPTIMALITY_GAP * size, self._only_bounds
        )

    @property
    def _total_grain(self) -> float:
        return smallest_term(dict(self._goal.total), self._network)

    def _search_for_total(self, more: Sequence[Gauge] = ()) -> GoalSearch:
        return self._search(Mean(self._space.features.mean_weights(self._total)), self._total_grain, more)

    def _best_certain_equivalent(self, tolerance: float) -> SearchResult:
        """Maximise the exponential utility, which keeps its digits only if it is measured from near the answer."""
        features = self._space.features
        totals = self._total.at(features.endings)
        origin, _ = self._space.best(features.over_endings(totals), ())
        start: list[Contender] = []
        while True:
            scale = ExponentialUtility(tolerance, origin if origin > -math.inf else 0.0)
            found = self._search(Mean(features.over_endings(scale.utilities(totals))), self._total_grain).run(start)
            if found.best is None:
                bound = scale.certain_equivalent(found.bound)
                return found._replace(bound=bound, divided_bound=bound)
            chances = features.chances(found.best.vector)
            value = self._objective.mean(chances, totals).item()
            if abs(value - origin) <= NEAR_TOLERANCES * tolerance:
                break
            origin, start = value, [found.best]
        reached = scale.certain_equivalent(found.value)
        gap, divided_gap = (scale.certain_equivalent(each) - reached for each in (found.bound, found.divided_bound))
        return found._replace(value=value, bound=value + gap, divided_bound=value + divided_gap)

    def _best_statistic(self, statistic: BoundStatistic) -> SearchResult:
        """Maximise it and, among the strategies that tie, look briefly for the best expected total."""
        features, sign, size = self._space.features, self._goal.sign, grain(statistic, self._network)
        if statistic.given is None:
            found = self._search(excess_gauge(statistic, features, 0.0, sign), size).run()
        else:
            found = self._best_ratio(statistic, size)
        if found.best is None:
            return found
        level = found.value - LONG_SUM_ROUNDING * (abs(found.value) + size)
        tie = excess_gauge(statistic, features, sign * level, sign)
        best = self._search_for_total([tie]).run([found.best], self._tie_branches).best
        is_defined = best is not None and statistic_value(statistic, features, best.vector) is not None
        return found._replace(best=best) if is_defined else found

    def _best_ratio(self, statistic: BoundStatistic, size: float) -> SearchResult:
        """Maximise a conditional mean by asking again and again for more than the best so far (Dinkelbach, 1967)."""
        features, sign = self._space.features, self._goal.sign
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
        least_chance = -self._space.best(-chance, ())[0]
        gain = found.bound / least_chance if least_chance > 0 else math.inf
        bound = value if found.bound <= found.value else value + gain
        if statistic.written.is_chance:
            bound = min(bound, max(sign, 0))
        if bound == math.inf:
            raise LimitError("the best conditional mean was not proved in time", remedies=[Increase("time_limit")])
        divided_gain = (found.divided_bound - found.bound) / float(chance @ best.vector)
        return SearchResult(best, value, bound, bound + divided_gain, found.was_cut_short)
