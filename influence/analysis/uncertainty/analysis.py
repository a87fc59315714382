"""Probabilistic sensitivity analysis: what uncertain parameters do to the value and the advice, and the EVPI.

The expected value of perfect information (EVPI) is the mean of the optimum in each draw, less the mean of the one
strategy that is best on average.
"""

from collections.abc import Callable, Mapping
from functools import cache, cached_property, partial
from typing import TypeVar

import numpy as np
from attrs import frozen

from influence.analysis.batch.memory import Values
from influence.analysis.batch.pacing import with_time_capped
from influence.analysis.batch.points import in_batches
from influence.analysis.batch.runner import Runner
from influence.analysis.strategies.advice import (
    first_choices,
    first_decision,
    first_ties,
    guarantee,
    reached_rules,
    require_utilities,
    summary,
)
from influence.analysis.strategies.choices import ChoiceNames
from influence.analysis.uncertainty.acceptability import AcceptabilityCurve, acceptability_curve, require_valid_ratio
from influence.analysis.uncertainty.best_on_average import (
    CANDIDATE_DRAWS,
    BestOnAverage,
    FindCandidates,
    best_among,
    best_on_average,
    candidate_strategies,
    distinct,
)
from influence.analysis.uncertainty.candidates import outcome_columns
from influence.analysis.uncertainty.draw_optima import (
    DrawCounts,
    DrawOptima,
    best_of_listed,
    require_valid_draws,
    solve_draws,
)
from influence.analysis.uncertainty.drawn_parameter import DrawnParameter
from influence.analysis.uncertainty.drawn_result import DrawnResult, error_over_draws
from influence.analysis.uncertainty.evppi import Evppi, estimate_evppi
from influence.analysis.uncertainty.monte_carlo import (
    MonteCarloEstimate,
    choice_shares,
    normalised_weights,
)
from influence.analysis.uncertainty.parameter_draws import Sampler
from influence.analysis.uncertainty.random_draws import explaining_draws, random_draws
from influence.analysis.uncertainty.strategy_values import evaluate_strategies, every_strategy, position_among
from influence.engine import Problem
from influence.model.budget.limits import result_or_refusal
from influence.model.errors import LimitError
from influence.model.json_types import JsonObject, quantiles_json
from influence.model.nodes import Node
from influence.model.remedies import COMMAND_LINE
from influence.model.strategy import Strategy
from influence.model.tolerance import HISTOGRAM_RESOLUTION
from influence.results.solution import Solution

DRAWS = DrawCounts(in_batches=10_000, one_by_one=200)
HISTOGRAM_RANGE = (0.001, 0.999)  # as quantiles, since a long tail would leave all other draws in one bin
ENOUGH_EFFECTIVE_DRAWS = 100

Part = TypeVar("Part")


@frozen(eq=False, repr=False)
class Uncertainty(DrawnResult):
    """A probabilistic sensitivity analysis, as `influence.uncertainty` returns it.

    Attributes:
        evpi: The value of learning every parameter before deciding. `evpi_estimate` adds its standard error.
        strategy: The strategy that is best on average. `advice` puts it in words, and `average` has its figures.
        samples: Each drawn parameter's value in each draw.
        values: The optimum in each draw, had the draw been known.
        weights: The weight of each draw. They are equal unless there is evidence.
        choices: How often each choice at `decision`, the first open one, is best.
        parameters: Each drawn parameter with its `evppi`, the one most worth learning first.
        acceptability: The acceptability curves, their frontier and the EVPI by the willingness to pay, if
            the model has two criteria.
        base: The solution at the model's own values, whose first choice is `advised`.
        left_out: Why a part of the analysis is missing, if one was past the limits.
    """

    decision: Node | None
    seed: int
    values: np.ndarray
    base: Solution
    advised: str
    choices: Mapping[str, MonteCarloEstimate]
    choice_codes: np.ndarray  # equal for the draws that have the same first choice
    rules: Mapping[str, str]  # the abridged choices in full
    average: BestOnAverage
    evpi_estimate: MonteCarloEstimate
    parameters: list[DrawnParameter]
    acceptability: AcceptabilityCurve | None
    left_out: list[str]
    gap: float  # the most by which the optimum in a draw may fall short
    range_error: float  # the largest that continuous nodes cause in a draw

    @classmethod
    def of(
        cls,
        problem: Problem,
        draws: int | None = None,
        seed: int = 0,
        max_ratio: float | None = None,
        runner: Runner | None = None,
    ) -> "Uncertainty":
        """Draw every parameter that has a distribution and is not set, and analyse the draws."""
        require_utilities(problem)
        runner = runner or Runner(problem.limits)
        sampler = Sampler(problem)
        is_batched = in_batches(problem, sampler.names)
        if draws is None:
            draws = DRAWS.chosen(is_batched)
        samples = random_draws(runner, sampler, draws, seed, is_batched)
        if max_ratio is not None:
            require_valid_ratio(problem, max_ratio)
        sampler = Sampler(with_time_capped(problem, draws + CANDIDATE_DRAWS))
        base = Solution.of(sampler.problem)
        with explaining_draws(seed):
            return _analyse_draws(runner, sampler, samples, base, seed, max_ratio)

    @property
    def evpi(self) -> float:
        """The expected value of perfect information: what it is worth to know every parameter before deciding."""
        return self.evpi_estimate.value

    @property
    def strategy(self) -> Strategy:
        """The strategy that is best on average."""
        return self.average.solution.strategy

    @property
    def advice(self) -> dict[str, str]:
        """The first few decisions of the strategy that is best on average, in words."""
        return summary(self.average.solution)

    @cached_property
    def mean(self) -> MonteCarloEstimate:
        """The mean of `values`."""
        return self.mean_of(self.values)

    @property
    def sd(self) -> float:
        """The standard deviation of `values`."""
        return self.sd_of(self.values)

    @cached_property
    def quantiles(self) -> dict[float, float]:
        """The quantiles of `values`, by level."""
        return self.quantiles_of(self.values)

    def histogram(self, bins: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the weights and the edges of bins of what `strategy` is worth in a draw, without the far tails."""
        low, high = np.quantile(self.average.values, HISTOGRAM_RANGE)
        if high - low <= HISTOGRAM_RESOLUTION * abs(high):
            margin = max(abs(high) / 100, HISTOGRAM_RESOLUTION)
            low, high = low - margin, high + margin
        return np.histogram(self.average.values, bins, (low, high), weights=self.weights)

    def _outcome_columns(self) -> dict[str, np.ndarray]:
        """Return each criterion, and then the total, under each candidate."""
        if self.acceptability:
            strategies = [candidate.strategy for candidate in self.acceptability.candidates]
        else:
            strategies = every_strategy(self.problem, list(self.samples)) or distinct(
                [self.strategy, *candidate_strategies(self.base, self.samples, self.choice_codes)]
            )
        return outcome_columns(Runner(self.problem.limits), self.problem, self.samples, strategies)

    @property
    def ties(self) -> list[str]:
        """The options of the first decision that are equally good at the model's own values, if several are."""
        return first_ties(self.base)

    @property
    def warnings(self) -> list[str]:
        """Signs that the draws may not stand for what the model's author meant."""
        found = [
            f"{each.name} is {each.value:.6g} in the model, far from its distribution's mean of {each.mean:.4g}"
            for each in self.parameters
            if each.is_far_from_mean
        ]
        effective = self.effective_draws
        if effective < min(ENOUGH_EFFECTIVE_DRAWS, len(self.values) / 2):
            found.append(f"the evidence puts its weight on few draws, as good as {effective:,.0f}; draw more")
        return found

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence uncertainty`."""
        average = self.average
        return {
            "draws": len(self.values),
            "effective_draws": self.effective_draws,
            "seed": self.seed,
            **guarantee(self.problem, self.gap, self.range_error),
            "evpi": self.evpi,
            "evpi_error": self.evpi_estimate.error,
            "value": {"at_model_values": self.base.value, **self._spread_json(self.values)},
            "decision": self.decision.name if self.decision else None,
            "first_choices": [
                {"choose": name, "share": share.value, "error": share.error} for name, share in self.choices.items()
            ],
            "first_choice_at_model_values": self.advised if self.decision else None,
            "rules": dict(self.rules),
            "ties": self.ties,
            "best_on_average": {
                "expected_utility": average.worth.value,
                "error": average.worth.error,
                "sd": self.sd_of(average.values),
                "quantiles": quantiles_json(self.quantiles_of(average.values)),
                "exact": average.exact,
                "gain": average.gain.value if average.gain else None,
                "gain_error": average.gain.error if average.gain else None,
                "choices": self.advice,
                "policies": reached_rules(average.solution),  # their values would rest on only a few of the draws
            },
            "parameters": [parameter.to_dict() for parameter in self.parameters],
            "acceptability": self.acceptability.to_dict() if self.acceptability else None,
            "left_out": self.left_out,
            "warnings": self.warnings,
        }

    def __repr__(self) -> str:
        return f"Uncertainty(draws={len(self.values)}, evpi={self.evpi!r})"


class _OptionalParts:
    """Runs the parts that the analysis can do without, and keeps the reason for each that is past the limits."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.refusals: list[str] = []

    def attempt(self, job: Callable[[], Part]) -> Part | None:
        """Return the result of `job`, or None if it is refused or no time is left for it."""
        result = result_or_refusal(self._run_in_time, job)
        if isinstance(result, LimitError):
            self.refusals.append(result.describe(COMMAND_LINE))
            return None
        return result

    def _run_in_time(self, job: Callable[[], Part]) -> Part:
        self.runner.require_time("the rest of the analysis")
        return job()


def _analyse_draws(
    runner: Runner, sampler: Sampler, samples: Values, base: Solution, seed: int, max_ratio: float | None
) -> Uncertainty:
    """Solve each draw, find the EVPI, and then add the acceptability curve and each EVPPI that the limits allow."""
    problem = sampler.problem
    decision = first_decision(problem)
    optima, average, find_candidates = _solve(runner, base, samples)
    uninformed = average.values
    weights = normalised_weights(optima.log_weights)
    names = ChoiceNames()
    shares = choice_shares(optima.first_choices, optima.choice_codes, weights) if decision else {}
    choices = {names.name(choice): share for choice, share in shares.items()}

    # A search that was cut short, or held to a grid, may miss even the strategy that is best on average.
    may_fall_short = (optima.upper_bounds > optima.values) | (base.guarantee == "approximate")
    informed = np.where(may_fall_short, np.maximum(optima.values, uninformed), optima.values)
    evpi = MonteCarloEstimate.of_difference(informed, uninformed, weights)
    range_error = error_over_draws(runner, problem, samples, informed)

    optional = _OptionalParts(runner)
    curve = None
    if decision and len(problem.diagram.model.criteria) == 2:
        find_curve = partial(
            acceptability_curve, runner, problem, samples, optima.log_weights, average, max_ratio, names
        )
        curve = optional.attempt(find_curve)

    def evppi_of(name: str) -> Evppi | None:
        if len(sampler.group(name)) == len(samples):  # learning it reveals every parameter
            return Evppi(evpi, average.exact)
        best = average.solution.strategy
        find_evppi = partial(estimate_evppi, runner, sampler, name, len(weights), seed, best, find_candidates)
        return optional.attempt(find_evppi)

    return Uncertainty(
        problem=problem,
        decision=decision,
        seed=seed,
        samples=samples,
        values=informed,
        weights=weights,
        base=base,
        advised=names.name(first_choices(base)[0]),
        choices=choices,
        choice_codes=optima.choice_codes,
        rules=names.rules,
        average=average,
        evpi_estimate=evpi,
        parameters=_ranked_parameters(sampler, evppi_of),
        acceptability=curve,
        left_out=optional.refusals[:1],  # the later ones mostly follow from the first
        gap=max(float((optima.upper_bounds - informed).max()), 0.0),
        range_error=range_error,
    )


def _solve(runner: Runner, base: Solution, samples: Values) -> tuple[DrawOptima, BestOnAverage, FindCandidates]:
    """Return the optimum in each draw, the best strategy on average, and what finds more strategies."""
    problem = base.problem
    listed = every_strategy(problem, list(samples))
    if listed is None:
        optima = solve_draws(runner, problem, samples)
        find_candidates = cache(partial(candidate_strategies, base, samples, optima.choice_codes))
        weights = normalised_weights(optima.log_weights)
        return optima, best_on_average(runner, base, samples, weights, find_candidates), find_candidates
    require_valid_draws(runner, problem, samples)
    values, log_weights = evaluate_strategies(runner, "the draws", problem, samples, listed)
    own = position_among(listed, base)
    average = best_among(problem, samples, normalised_weights(log_weights), listed, values, own, True)
    return best_of_listed(problem, listed, values, log_weights), average, listed.copy


def _ranked_parameters(sampler: Sampler, evppi_of: Callable[[str], Evppi | None]) -> list[DrawnParameter]:
    """Return each parameter with its EVPPI, the highest first. Those that are drawn together share one."""
    parameters = []
    by_group: dict[tuple[str, ...], Evppi | None] = {}
    for name in sampler.leading_names:
        group = tuple(sampler.group(name))
        if group not in by_group:
            by_group[group] = evppi_of(name)
        parameters.append(DrawnParameter.of(sampler, name, by_group[group]))
    return sorted(parameters, key=_learning_value, reverse=True)


def _learning_value(parameter: DrawnParameter) -> float:
    """Return the EVPPI to rank a parameter by. One that has none ranks last."""
    return parameter.evppi.estimate.value if parameter.evppi else -np.inf
