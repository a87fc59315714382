"""Cost-effectiveness under uncertainty, by the willingness to pay: acceptability curves, their frontier, and the EVPI.

Where the strategies are too many to list, the curves are those of candidates: the efficient strategies, the best on
average at each willingness to pay, and then the optimum of any draw that none of these attains.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from influence.analysis.batch.answers import distinct_choices
from influence.analysis.batch.memory import Values, point_at, point_count, some_points
from influence.analysis.batch.points import in_batches, solve_at_points
from influence.analysis.batch.runner import Runner
from influence.analysis.cost_effectiveness.dichotomic_search import efficient_points
from influence.analysis.cost_effectiveness.trade_off import TradeOff, require_two_criteria
from influence.analysis.strategies.advice import best_choices, first_decision
from influence.analysis.strategies.choices import ChoiceNames
from influence.analysis.uncertainty.best_on_average import BestOnAverage, proven_best
from influence.analysis.uncertainty.candidates import Candidate, named_candidates
from influence.analysis.uncertainty.draw_optima import DrawCounts, first_options
from influence.analysis.uncertainty.hidden_runs import TIME_SHARE
from influence.analysis.uncertainty.monte_carlo import normalised_weights
from influence.analysis.uncertainty.strategy_values import evaluate_criteria, every_strategy
from influence.engine import Problem, first_best, term_sizes
from influence.model.budget.limits import MAX_UTILITY
from influence.model.errors import InfluenceError
from influence.model.json_types import JsonObject
from influence.model.remedies import LeaveOut
from influence.model.strategy import Strategy
from influence.model.tolerance import LONG_SUM_ROUNDING, without_rounding
from influence.results.solution import Solution

MOST_DRAWS = DrawCounts(in_batches=20_000, one_by_one=100)
RATIO_COUNT = 21
MOST_CANDIDATES = 24  # past which no more are sought among the draws
WHAT = "the acceptability curve"


class AcceptabilityCurve(NamedTuple):
    """What is best in each of the first `draws`, at each of `ratios`, which are amounts that one is willing to pay.

    Attributes:
        candidates: Whole strategies, the cheapest on average first.
        chances: The share of the draws in which each candidate is the best of them, with a column for each ratio.
        frontier: At each ratio, the position of the candidate that is best on average.
        evpi: At each ratio, the value of knowing every parameter.
        exact: Whether the best on average is proved at each ratio. If not, `evpi` may be too high.
        beaten: At each ratio, the share of the draws in which some other strategy does better than every candidate.
        shares: For each first choice, the share of the draws in which the optimum starts with it.
        weights: The weight of each draw.
    """

    trade_off: TradeOff
    ratios: np.ndarray
    candidates: list[Candidate]
    chances: np.ndarray
    frontier: np.ndarray
    evpi: np.ndarray
    exact: bool
    beaten: np.ndarray
    shares: Mapping[str, np.ndarray]
    weights: np.ndarray

    @property
    def draws(self) -> int:
        return len(self.weights)

    @property
    def largest_error(self) -> float:
        """The largest standard error that a share can have, if the draws weigh the same."""
        return 0.5 / self.draws**0.5

    def means(self, candidate: Candidate) -> dict[str, float]:
        """Return the mean of each of a candidate's criteria."""
        return {name: float(draws @ self.weights) for name, draws in candidate.criteria.items()}

    def increments(self, candidate: Candidate, criterion: str) -> np.ndarray:
        """Return, for each draw, how much more of a criterion a candidate has than the cheapest."""
        return candidate.criteria[criterion] - self.candidates[0].criteria[criterion]

    def interval(self, figures: np.ndarray) -> list[float]:
        """Return the range of the central 95% of a figure for each draw."""
        return np.quantile(figures, [0.025, 0.975], weights=self.weights, method="inverted_cdf").tolist()

    def typical_draws(self, most: int) -> np.ndarray:
        """Return the positions of some draws that stand for all of them, each as often as its weight deserves."""
        count = min(most, self.draws)
        return np.searchsorted(self.weights.cumsum(), (np.arange(count) + 0.5) / count)

    def to_dict(self) -> JsonObject:
        """Return the curve's part of the JSON."""
        return {
            "ratios": self.ratios.tolist(),
            "draws": self.draws,
            "strategies": [
                {"name": each.name, "choices": each.choices, "criteria": self.means(each), "shares": row.tolist()}
                for each, row in zip(self.candidates, self.chances)
            ],
            "frontier": [self.candidates[position].name for position in self.frontier],
            "evpi": self.evpi.tolist(),
            "exact": self.exact,
            "beaten": self.beaten.tolist(),
            "shares": {name: by_ratio.tolist() for name, by_ratio in self.shares.items()},
        }


def require_valid_ratio(problem: Problem, max_ratio: float) -> None:
    """Refuse an end for the curves if there are none, or if it is out of range."""
    require_two_criteria(problem)
    if first_decision(problem) is None:
        cause = "no decision is open, so there is no acceptability curve"
        raise InfluenceError(cause, remedies=[LeaveOut("max_ratio")])
    if not 0 < max_ratio <= MAX_UTILITY:
        raise InfluenceError(f"the largest ratio must be a positive number up to {MAX_UTILITY:g}, not {max_ratio}")


def acceptability_curve(
    runner: Runner,
    problem: Problem,
    samples: Values,
    log_weights: np.ndarray,
    average: BestOnAverage,
    max_ratio: float | None,
    names: ChoiceNames,
) -> AcceptabilityCurve:
    """Return the curves from a willingness to pay of 0 up to `max_ratio`, over the first of the draws."""
    trade_off = TradeOff.of(problem)
    ratios = np.linspace(0, max_ratio or _default_max_ratio(problem, trade_off, runner), RATIO_COUNT)
    used = slice(MOST_DRAWS.chosen(in_batches(problem, samples)))
    weights = normalised_weights(log_weights[used])
    pool = _Pool(runner, problem, some_points(samples, used), trade_off, ratios)

    exact = True
    if listed := every_strategy(problem, list(samples)):
        pool.add_all(listed)
        optima, first_choices = pool.best_benefits(), first_options(problem, listed)[pool.best()]
    else:
        question = partial(_optima_by_ratio, trade_off, ratios.tolist())
        optima, first_choices = (each.T for each in solve_at_points(runner, WHAT, problem, pool.samples, question))
        pool.add([*_efficient_strategies(problem, trade_off, ratios, runner), average.solution.strategy])
        exact = average.exact and in_batches(problem, samples) and pool.add_best_on_average()
        if problem.error is None:
            pool.add_missing(optima)

    choices, codes = distinct_choices(first_choices.ravel())
    shares = _shares(codes.reshape(len(ratios), -1), weights, len(choices))
    mean_benefits = np.array([pool.benefits(ratio) @ weights for ratio in ratios])
    regrets = pool.shortfalls(optima)
    gains = (pool.best_benefits() + regrets) @ weights - mean_benefits.max(axis=1)
    order = np.argsort(-pool.benefits(0) @ weights, kind="stable")
    return AcceptabilityCurve(
        trade_off=trade_off,
        ratios=ratios,
        candidates=named_candidates(
            problem, pool.samples, [pool.strategies[at] for at in order], pool.criteria[:, order]
        ),
        chances=_shares(pool.best(), weights, len(order))[order],
        frontier=np.argsort(order)[first_best(mean_benefits, term_sizes(mean_benefits))],
        evpi=without_rounding(gains, np.abs(optima).max(axis=1), LONG_SUM_ROUNDING),
        exact=exact,
        beaten=(regrets > 0) @ weights,
        shares={names.name(choice): row for choice, row in zip(choices, shares)},
        weights=weights,
    )


class _Pool:
    """The candidate `strategies` so far, and their `criteria`, whose axes are the criterion, strategy and draw."""

    def __init__(
        self, runner: Runner, problem: Problem, samples: Values, trade_off: TradeOff, ratios: np.ndarray
    ) -> None:
        self.runner = runner
        self.problem = problem.quiet()
        self.samples = samples
        self.trade_off = trade_off
        self.ratios = ratios
        self.strategies: list[Strategy] = []
        self.criteria = np.empty((2, 0, point_count(samples)))

    def add_all(self, strategies: Sequence[Strategy]) -> None:
        """Add each strategy that no draw forbids."""
        for strategy, criteria in self._allowed(strategies):
            self._append(strategy, criteria)

    def add(self, strategies: Sequence[Strategy]) -> None:
        """Add each strategy that no draw forbids, unless it has the same outcomes as one that is there."""
        new = [each for each in strategies if not any(map(each.is_identical_to, self.strategies))]
        for strategy, criteria in self._allowed(new):
            if not np.isclose(self.criteria, criteria[:, None], LONG_SUM_ROUNDING, 0).all(axis=(0, 2)).any():
                self._append(strategy, criteria)

    def _allowed(self, strategies: Sequence[Strategy]) -> list[tuple[Strategy, np.ndarray]]:
        """Return the strategies that no draw forbids, each with its criteria in every draw."""
        if not strategies:
            return []
        found = evaluate_criteria(self.runner, WHAT, self.problem, self.samples, strategies).swapaxes(0, 1)
        return [(strategy, criteria) for strategy, criteria in zip(strategies, found) if np.isfinite(criteria).all()]

    def _append(self, strategy: Strategy, criteria: np.ndarray) -> None:
        self.strategies.append(strategy)
        self.criteria = np.concatenate([self.criteria, criteria[:, None]], axis=1)

    def add_best_on_average(self) -> bool:
        """Add the strategy that is best on average at each ratio, and return whether each was found."""
        for ratio in self.ratios.tolist():
            self.runner.require_time(WHAT)
            strategy = proven_best(self.trade_off.weighted(self.problem, 1, ratio), self.samples, TIME_SHARE)
            if strategy is None:
                return False
            self.add([strategy])
        return True

    def add_missing(self, optima: np.ndarray) -> None:
        """Add the optima of the draws in which every candidate falls short, the furthest short first."""
        while len(self.strategies) < MOST_CANDIDATES and (shortfalls := self.shortfalls(optima)).any():
            at, draw = np.unravel_index(shortfalls.argmax(), shortfalls.shape)
            there = self.problem.at(point_at(self.samples, int(draw)))
            count = len(self.strategies)
            self.add([Solution.of(self.trade_off.weighted(there, 1, float(self.ratios[at]))).strategy])
            if len(self.strategies) == count:
                break

    def benefits(self, ratio: float) -> np.ndarray:
        """Return each strategy's net benefit in each draw."""
        by_name = dict(zip(self.problem.diagram.model.criteria, self.criteria))
        cost, effect, cost_sign, effect_sign, _ = self.trade_off
        return cost_sign * by_name[cost] + ratio * effect_sign * by_name[effect]

    def best(self) -> np.ndarray:
        """Return the position of the best strategy, with a row for each ratio and a column for each draw."""
        return np.array([first_best(each, term_sizes(each), axis=0) for each in map(self.benefits, self.ratios)])

    def best_benefits(self) -> np.ndarray:
        """Return the best strategy's net benefit, with a row for each ratio and a column for each draw."""
        return np.array([self.benefits(ratio).max(axis=0) for ratio in self.ratios])

    def shortfalls(self, optima: np.ndarray) -> np.ndarray:
        """Return how far the best net benefits fall short of the optima."""
        size = np.abs(self.criteria).max() * (1 + self.ratios[:, None])
        return without_rounding(optima - self.best_benefits(), size, LONG_SUM_ROUNDING).clip(min=0)


def _shares(codes: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """Return the share of the draws that have each code, with a column for each row of `codes`."""
    sums = np.array([np.bincount(row, weights, count) for row in codes]).T
    return sums / sums.sum(axis=0)


def _efficient_strategies(problem: Problem, trade_off: TradeOff, ratios: np.ndarray, runner: Runner) -> list[Strategy]:
    """Return the frontier at the model's own values or, if it is long, the part that is best at one of the ratios."""
    points = efficient_points(problem.quiet(), trade_off, runner)
    if len(points) > MOST_CANDIDATES:
        best = {int(np.argmax([ratio * point.effect - point.cost for point in points])) for ratio in ratios}
        points = [points[position] for position in sorted(best)]
    return [point.strategy for point in points]


def _default_max_ratio(problem: Problem, trade_off: TradeOff, runner: Runner) -> float:
    """Return twice the model's own willingness to pay or, if it has none, twice the frontier's highest ICER."""
    if trade_off.ratio:
        return 2 * trade_off.ratio
    points = efficient_points(problem, trade_off, runner)
    return 2 * points[-1].icer_over(points[-2]) if len(points) > 1 else 1.0


def _optima_by_ratio(trade_off: TradeOff, ratios: list[float], problem: Problem) -> tuple[np.ndarray, ...]:
    """Return the optima and their first choices, with a row for each point of a batch and a column for each ratio."""
    columns = [best_choices(trade_off.weighted(problem, on_cost=1, on_effect=ratio)) for ratio in ratios]
    return np.stack([each.values for each in columns], -1), np.stack([each.choices for each in columns], -1)
