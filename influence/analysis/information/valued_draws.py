"""One set of draws with each strategy's value in each, from which any information about the parameters is valued."""

import math
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
from attrs import frozen

from influence.analysis.batch.memory import Values, point_count, some_points
from influence.analysis.batch.pacing import with_time_capped
from influence.analysis.batch.points import in_batches
from influence.analysis.batch.runner import Runner
from influence.analysis.information.regression import (
    MOST_TERMS,
    LearningGain,
    mean_over_repeats,
    posterior_means,
    regressed_gain,
)
from influence.analysis.information.rivals import MOST_CANDIDATES, find_rivals
from influence.analysis.requirements.kept import KeptStrategy, mean_gain
from influence.analysis.strategies.advice import first_decision, guarantee, require_utilities
from influence.analysis.uncertainty.draw_optima import DrawCounts, solve_draws
from influence.analysis.uncertainty.monte_carlo import MonteCarloEstimate, normalised_weights
from influence.analysis.uncertainty.parameter_draws import EDGE, Sampler, stream
from influence.analysis.uncertainty.random_draws import explaining_draws, require_valid_request
from influence.analysis.uncertainty.strategy_values import evaluate_strategies, evaluates_in_batches, every_strategy
from influence.engine import Problem, evaluation_cost, first_best, term_sizes
from influence.model.budget import costs
from influence.model.errors import InfluenceError, LimitError
from influence.model.formula.scope import ParameterValues
from influence.model.graph import reachable
from influence.model.json_types import JsonObject
from influence.model.specification.requirements import NO_GOAL
from influence.model.strategy import Strategy
from influence.model.tolerance import without_rounding
from influence.results.solution import Solution

REPEATS = 8  # independent scramblings of Sobol points, whose spread gives the standard error
DRAWS = DrawCounts(in_batches=2**15, one_by_one=2**8)
DRAWS_PER_CHECK = 8  # of what the candidates miss
MOST_CHECKS = DrawCounts(in_batches=1024, one_by_one=64)
KEPT_DRAWS = DrawCounts(in_batches=2**15, one_by_one=2**13)  # under requirements; the fewer with continuous nodes
DRAWS_PER_SEARCH = 256  # for the best strategy that qualifies
FEWEST_DRAWS = 2 * REPEATS
FEWEST_POINTS = 2**10  # in a repeat; where there are fewer draws, each meets several sets of data
MOST_DIMENSIONS = 21_201  # of Sobol points
DRAWS_PER_CONTROL = 200
VALUING_SHARE = 0.1  # of the time limit, for valuing the rivals in the draws, unless their number is given


@frozen(eq=False)
class ValuedDraws:
    """Quasi-random draws of the parameters, in arrays with the axes repeat and point.

    Attributes:
        values: Every parameter's value, drawn or not.
        gains: Each strategy's lead over the first, which is best on average, along a further axis.
        noise: Further uniform numbers to simulate data with, along a first axis.
        learnt: The drawn parameters on which what is to be learnt depends.
        count: The number of distinct draws.
        candidates: The strategies, unless they are all that there are.
        kept: Under requirements, the recommended strategy. It is the one candidate, and its rivals are searched for.
    """

    problem: Problem
    values: ParameterValues
    gains: np.ndarray
    weights: np.ndarray
    noise: np.ndarray
    learnt: list[str]
    count: int
    seed: int
    candidates: Sequence[Strategy]
    kept: KeptStrategy | None = None

    @classmethod
    def of(
        cls, sampler: Sampler, about: Collection[str], noises: int, draws: int | None, seed: int, runner: Runner
    ) -> "ValuedDraws":
        """Draw the parameters, in order to value information `about` some of them."""
        problem, names = sampler.problem, sampler.names
        asked = _usual_draws(problem, names) if draws is None else draws
        _require_valid(problem, names, asked, seed)
        kept = KeptStrategy.of(Solution.of(problem)) if problem.goal else None
        per_repeat = 2 ** math.ceil(math.log2(max(asked, FEWEST_DRAWS) / REPEATS))
        points = max(per_repeat, FEWEST_POINTS)
        numbers = REPEATS * points * (2 * len(names) + noises + MOST_TERMS + MOST_CANDIDATES)
        runner.reserve(f"keeping {REPEATS * per_repeat:,} draws", costs.BYTES_PER_STUDY_NUMBER * numbers)

        learnt = drawn_behind(sampler, about)
        cube = _sobol_points(noises + len(names), points, seed)
        in_order = dict.fromkeys([*learnt, *names])  # the first dimensions are the most even

        def first_uniforms(count: int) -> dict[str, np.ndarray]:
            return {name: cube[at, :, :count].ravel() for at, name in enumerate(in_order, noises)}

        samples = sampler.values(first_uniforms(per_repeat))
        with explaining_draws(seed):
            listed = every_strategy(problem, names)
            strategies = [kept.strategy] if kept else listed or find_rivals(runner, problem, samples, learnt)
            if draws is None and not (kept or listed):
                per_repeat = _affordable_draws(problem, samples, strategies) // REPEATS
                points = max(per_repeat, FEWEST_POINTS)
                samples = sampler.values(first_uniforms(per_repeat))
            values, log_weights = np.zeros((1, point_count(samples))), np.zeros(point_count(samples))
            if not kept or problem.conditions.evidence:  # a lone candidate has no lead to be valued
                plain = problem.with_goal(NO_GOAL)
                values, log_weights = evaluate_strategies(runner, "the draws", plain, samples, strategies)
        uniforms = first_uniforms(per_repeat)
        weights = normalised_weights(log_weights)
        others = [] if problem.conditions.evidence else [uniforms[name] for name in names if name not in learnt]
        gains = _gains(values, weights, others)

        def spread(array: np.ndarray) -> np.ndarray:
            return array.reshape(REPEATS, per_repeat, *array.shape[1:])[:, np.arange(points) % per_repeat]

        all_values = sampler.values_after(samples)
        return cls(
            problem=problem,
            values={name: spread(np.asarray(each)) if np.ndim(each) else each for name, each in all_values.items()},
            gains=spread(gains),
            weights=spread(weights) * per_repeat / points,
            noise=cube[:noises, :, :points],
            learnt=learnt,
            count=len(weights),
            seed=seed,
            candidates=() if listed else strategies,
            kept=kept,
        )

    def gain_from(self, statistics: Sequence[np.ndarray]) -> LearningGain:
        """Return the value of seeing these before the first decision."""
        gain = regressed_gain(self.gains, self.weights, statistics, min(self.count, self.effective_count))
        return gain.plus(self._doubt_about_first) if gain.value else gain

    @cached_property
    def _doubt_about_first(self) -> LearningGain:
        """An error alone: gains are over the first strategy, but a rival within two errors of it may be the better."""
        leads = [mean_over_repeats(each, self.weights, self.count) for each in np.moveaxis(self.gains, -1, 0)]
        return LearningGain(0.0, max(lead.error + lead.value / 2 for lead in leads), 0.0)

    def gain_from_knowing(self, names: Collection[str], sampler: Sampler, runner: Runner) -> LearningGain:
        """Return the value of learning these parameters exactly, which is their partial EVPI."""
        implied = {list(shares)[-1] for shares in sampler.rows.values() if set(shares) <= set(names)}
        statistics = [np.asarray(self.values[name]) for name in names if name not in implied]
        if set(names) >= set(sampler.names):
            best = self.gains.argmax(-1)
            gain = LearningGain.of_choices(self.gains, self.weights, best, best, self.count).plus(
                self._doubt_about_first
            )
        else:
            gain = self.gain_from(statistics)
        return gain.plus(self.missed_gain(statistics, sampler, runner))

    def missed_gain(self, statistics: Sequence[np.ndarray], sampler: Sampler, runner: Runner) -> LearningGain:
        """Return what strategies other than the candidates would add to the value of seeing these statistics.

        That is the optimum less the best candidate, at the parameters' posterior means, for a sample of the points.
        """
        if self.is_exact:
            return LearningGain(0.0, 0.0, 0.0)
        drawn = np.stack([self.values[name] for name in self.learnt], -1)
        # The last points of each repeat, since the candidates were found at the first.
        most = MOST_CHECKS.chosen(in_batches(self.problem, sampler.names))
        checks = self.count // DRAWS_PER_SEARCH if self.kept else min(self.count // DRAWS_PER_CHECK, most)
        last = slice(-max(checks // REPEATS, 1), None)
        means = posterior_means(drawn, self.weights, statistics, self.effective_count)[:, last]
        weights = self.weights[:, last].ravel()
        today = {name: float(np.sum(self.values[name] * self.weights)) for name in sampler.names}
        beliefs = {name: np.full(weights.size, mean) for name, mean in today.items()}
        beliefs |= dict(zip(self.learnt, means.reshape(weights.size, -1).T))
        weights = weights / weights.sum()
        if self.kept:
            gains = self.kept.gains(runner, self.problem, beliefs, today)
            return LearningGain(*mean_gain(gains, weights), min(float(weights @ (gains > 0)), 1.0))
        optima = solve_draws(runner, with_time_capped(self.problem, 4 * weights.size), beliefs).values
        reached = evaluate_strategies(runner, "the candidates", self.problem, beliefs, self.candidates)[0].max(0)
        missed = without_rounding(np.where(reached > -np.inf, optima - reached, 0), optima).clip(0)
        return LearningGain(*MonteCarloEstimate.of(missed, weights), min(float(weights @ (missed > 0)), 1.0))

    @property
    def is_exact(self) -> bool:
        return not self.candidates

    @property
    def effective_count(self) -> int:
        """As many equal draws as would be as precise. They are fewer only where evidence weighs the draws."""
        return round(self.count / (self.weights.size * np.sum(self.weights**2)))

    def to_dict(self) -> JsonObject:
        """Return what every result that rests on these draws says of them."""
        return {
            **guarantee(self.problem, 0.0),
            "draws": self.count,
            "seed": self.seed,
            "exact": self.is_exact,
            "strategies": self.gains.shape[-1],
        }


def drawn_behind(sampler: Sampler, names: Collection[str]) -> list[str]:
    """Return the drawn parameters on which these parameters depend."""
    direct = reachable(sampler.uses, names).intersection(sampler.names)
    behind = set(direct)
    for name in direct:
        share = sampler.parameters[name].share
        behind.update(sampler.rows[share.row] if share else sampler.group(name))
    return [name for name in sampler.names if name in behind]


def _usual_draws(problem: Problem, names: Sequence[str]) -> int:
    if problem.goal:
        return KEPT_DRAWS.chosen(not problem.is_approximated)
    return DRAWS.chosen(evaluates_in_batches(problem, names))


def _affordable_draws(problem: Problem, samples: Values, strategies: Sequence[Strategy]) -> int:
    """Return the number of the draws, halved until the plans for valuing the strategies fit a share of the time."""
    count, fewest = point_count(samples), DRAWS.one_by_one
    if count <= fewest:
        return count
    trial = problem.at(some_points(samples, slice(fewest)))
    seconds_each = sum(evaluation_cost(trial.network(strategy)).seconds for strategy in strategies) / fewest
    while count > fewest and count * seconds_each > VALUING_SHARE * problem.limits.seconds:
        count //= 2
    return count


def _require_valid(problem: Problem, names: list[str], draws: int, seed: int) -> None:
    require_utilities(problem)
    if first_decision(problem) is None:
        raise InfluenceError("no decision is open, so no information could change anything")
    if not problem.objective.is_linear:
        raise InfluenceError("information on parameters is valued by expected utility, so it takes no risk tolerance")
    require_valid_request(problem, names, draws, seed)


def _sobol_points(dimensions: int, points: int, seed: int) -> np.ndarray:
    """Return uniform numbers with the axes dimension, repeat and point."""
    from scipy.stats import qmc

    if dimensions > MOST_DIMENSIONS:
        raise LimitError(f"{dimensions:,} uncertain numbers are over the limit of {MOST_DIMENSIONS:,}")
    random = stream(seed, "sobol")
    repeats = [qmc.Sobol(dimensions, seed=random).random(points).T for _ in range(REPEATS)]
    return np.stack(repeats, axis=1).clip(EDGE, 1 - EDGE)


def _gains(values: np.ndarray, weights: np.ndarray, others: Sequence[np.ndarray]) -> np.ndarray:
    """Return, by draw and strategy, the lead over the strategy that is best on average, which is put first.

    `others` are the uniform numbers on which nothing is learnt. Their normal scores are control variates: taking out
    their effect leaves every expectation as it is, and most of the noise goes.
    """
    from scipy.special import ndtri

    values = values[values.min(1) > -np.inf]
    if not len(values):
        raise InfluenceError("every strategy tried reaches a forbidden cell in some draw; narrow the distributions")
    leads = without_rounding(values - values[0], np.abs(values).max())
    if 0 < DRAWS_PER_CONTROL * 2 * len(others) <= len(weights):
        scores = ndtri(others)
        controls = np.concatenate([scores, scores**2 - 1]).T
        slopes = np.linalg.lstsq(controls, (leads - leads.mean(1, keepdims=True)).T)[0]
        leads = leads - (controls @ slopes).T
    means = leads @ weights
    best = int(first_best(means, term_sizes(means)))
    rivals = leads - leads[best]
    return np.concatenate([rivals[[best]], rivals[rivals.any(1)]]).T
