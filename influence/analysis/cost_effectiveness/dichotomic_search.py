"""Finding the corners of the efficient frontier by the dichotomic search of Aneja and Nair (1979).

It starts from the cheapest strategy and the most effective one. Any other corner between two known ones shows up when
solving at the willingness to pay at which those two tie.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve

from influence.analysis.batch.memory import strategy_bytes
from influence.analysis.batch.runner import Runner
from influence.analysis.cost_effectiveness.trade_off import TradeOff
from influence.engine import Problem
from influence.model.continuous.strategies import cut_offs
from influence.model.remedies import Use
from influence.model.strategy import Strategy
from influence.model.tolerance import LONG_SUM_ROUNDING, exceeds
from influence.results.batch_solution import BatchSolution
from influence.results.solution import Solution

REMEDIES = [Use("fix", purpose="to settle some decisions")]
BATCH_MARGIN = 20  # a batch stays this many times within the limits, as ties may have it run again in logarithms
MOST_BATCH_BYTES = 2**27  # a larger one is no quicker
CURVE_SHARE = 0.01  # of the range of costs: how near the corners come to a frontier that is a curve
STEP_ERRORS, MOST_STEP_SHARE = 20, 0.1  # the least step along a curve: in errors, and at most of the range of costs

Weights = tuple[float, float]  # on the cost and on the effect


class CostEffectPoint(NamedTuple):
    """A strategy in the cost-effectiveness plane, signed so that less `cost` and more `effect` are better.

    It keeps no solution, as each holds tables of its own and a frontier may have thousands of points.
    """

    strategy: Strategy
    criteria: dict[str, float]
    gap: float
    cost: float
    effect: float

    @classmethod
    def of(cls, trade_off: TradeOff, solution: Solution) -> "CostEffectPoint":
        """Place the solution's strategy in the plane."""
        criteria = solution.criteria
        cost = -trade_off.cost_sign * criteria[trade_off.cost]
        effect = trade_off.effect_sign * criteria[trade_off.effect]
        return cls(solution.strategy, criteria, solution.gap, cost, effect)

    def costs_more_than(self, other: "CostEffectPoint") -> bool:
        """Return whether its cost is higher by more than rounding."""
        return exceeds(self.cost, other.cost, LONG_SUM_ROUNDING)

    def achieves_more_than(self, other: "CostEffectPoint") -> bool:
        """Return whether its effect is higher by more than rounding."""
        return exceeds(self.effect, other.effect, LONG_SUM_ROUNDING)

    def icer_over(self, other: "CostEffectPoint") -> float:
        """Return the incremental cost-effectiveness ratio: the extra cost for each extra unit of effect."""
        return (self.cost - other.cost) / (self.effect - other.effect)

    def beats_mixtures_of(self, cheap: "CostEffectPoint", dear: "CostEffectPoint", margin: float = 0.0) -> bool:
        """Return whether it lies on the better side of the line through the other two, by a `margin` of cost."""
        ratio = dear.icer_over(cheap)
        net_benefit = ratio * (self.effect - cheap.effect) - (self.cost - cheap.cost)
        size = max(abs(point.cost) + ratio * abs(point.effect) for point in (self, cheap, dear))
        return net_benefit > max(LONG_SUM_ROUNDING * size, margin)


def efficient_points(problem: Problem, trade_off: TradeOff, runner: Runner) -> list[CostEffectPoint]:
    """Return the corners of the frontier, cheapest first."""
    batch_size = _batch_size(problem)

    def best_at(weights: Sequence[Weights]) -> list[CostEffectPoint]:
        points = []
        for start in range(0, len(weights), batch_size):
            runner.require_time("the frontier", remedies=REMEDIES)
            found = _best_points(problem.quiet(), trade_off, weights[start : start + batch_size])
            runner.reserve("the frontier", sum(strategy_bytes(point.strategy) for point in found), remedies=REMEDIES)
            points += found
        return points

    points = cheapest, most_effective = best_at([(1, 0), (0, 1)])
    # Neighbours that may have a corner between them. All of them are tried in one round, so that they share a plan.
    pairs = [(cheapest, most_effective)]
    while pairs := [(cheap, dear) for cheap, dear in pairs if _is_a_trade(cheap, dear)]:
        if runner.limits.progress:
            unsettled = sum(dear.effect - cheap.effect for cheap, dear in pairs)
            runner.limits.progress("The frontier", max(1 - unsettled / (most_effective.effect - cheapest.effect), 0))
        tried = zip(pairs, best_at([(1, dear.icer_over(cheap)) for cheap, dear in pairs]))
        pairs = []
        for (cheap, dear), between in tried:
            # A cut-off moves smoothly, so the corners would have no end.
            margin = CURVE_SHARE * (most_effective.cost - cheapest.cost) if cut_offs(between.strategy) else 0.0
            if between.beats_mixtures_of(cheap, dear, margin):
                points.append(between)
                pairs += [(cheap, between), (between, dear)]
    if any(cut_offs(point.strategy) for point in points):
        # The recommended strategy stays the best at the model's weights, though an approximation may just pass it.
        optimum = Solution.of(problem.quiet())
        own, ratio = CostEffectPoint.of(trade_off, optimum), trade_off.ratio
        if ratio is None:
            return _corners([*points, own])
        points = [each for each in points if ratio * (each.effect - own.effect) < each.cost - own.cost]
        error_in_cost = (optimum.error or 0.0) / abs(float(problem.diagram.weights[trade_off.cost]))
        return _spaced(_corners([*points, own]), own, STEP_ERRORS * error_in_cost)
    return _corners(points)


def _spaced(corners: list[CostEffectPoint], own: CostEffectPoint, step: float) -> list[CostEffectPoint]:
    """Thin the corners that have cut-offs to at least a `step` apart in cost, outwards from the optimum `own`.

    Both ends and `own` always stay. The ICER of a step that is little more than the error would be noise.
    """
    step = min(step, MOST_STEP_SHARE * (corners[-1].cost - corners[0].cost))
    kept = [corners[0], *(each for each in corners[1:-1] if each is own or not cut_offs(each.strategy)), corners[-1]]
    for corner in sorted(corners, key=lambda each: abs(each.cost - own.cost)):
        if all(abs(corner.cost - each.cost) > step for each in kept):
            kept.append(corner)
    return _corners(kept)


def _is_a_trade(cheap: CostEffectPoint, dear: CostEffectPoint) -> bool:
    return dear.achieves_more_than(cheap) and dear.costs_more_than(cheap)


def _batch_size(problem: Problem) -> int:
    """Return how many pairs of weights to solve for at once."""
    if not problem.solves_batches:
        return 1
    estimate, limits = problem.estimate(), problem.limits
    by_memory = min(limits.memory / BATCH_MARGIN, MOST_BATCH_BYTES) / max(estimate.memory, 1)
    by_time = limits.seconds / BATCH_MARGIN / estimate.seconds
    return max(int(min(by_memory, by_time)), 1)


def _best_points(problem: Problem, trade_off: TradeOff, weights: Sequence[Weights]) -> list[CostEffectPoint]:
    """Return the best strategy at each pair of weights."""
    if len(weights) == 1:
        best = Solution.of(trade_off.weighted(problem.roughly(), *weights[0]))
        # Each weighting has a grid of its own, so the points are all placed by that of the problem itself.
        return [CostEffectPoint.of(trade_off, best if best.error is None else evolve(best, problem=problem))]
    on_cost, on_effect = np.array(weights, float).T
    solution = BatchSolution.of(trade_off.weighted_batch(problem, on_cost, on_effect))
    ones, zeros = np.ones(len(weights)), np.zeros(len(weights))
    costs = -trade_off.weighted_batch(problem, ones, zeros).batch_values(solution.strategy)
    effects = trade_off.weighted_batch(problem, zeros, ones).batch_values(solution.strategy)
    points = []
    for member, (cost, effect) in enumerate(zip(costs.tolist(), effects.tolist())):
        means = {trade_off.cost: -trade_off.cost_sign * cost, trade_off.effect: trade_off.effect_sign * effect}
        criteria = {name: means[name] + 0.0 for name in problem.diagram.model.criteria}  # never a negative zero
        points.append(CostEffectPoint(solution.strategy_at(member), criteria, 0.0, cost, effect))
    return points


def _corners(points: list[CostEffectPoint]) -> list[CostEffectPoint]:
    """Return the points by cost, without those that are dominated or that lie on a line between two others."""
    corners: list[CostEffectPoint] = []
    for point in sorted(points, key=lambda each: each.cost):
        if corners and not point.achieves_more_than(corners[-1]):
            continue
        while corners and not point.costs_more_than(corners[-1]):
            corners.pop()
        while len(corners) > 1 and not corners[-1].beats_mixtures_of(corners[-2], point):
            corners.pop()
        corners.append(point)
    return corners
