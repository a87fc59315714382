"""A course that is kept in every draw of the uncertain parameters."""

from functools import partial

import numpy as np
from attrs import frozen

from influence.analysis.batch.memory import Values
from influence.analysis.batch.runner import Runner
from influence.analysis.strategies.advice import guarantee
from influence.analysis.subject.courses import Subject
from influence.analysis.subject.spread import ParameterSpread, measured
from influence.analysis.uncertainty.analysis import DRAWS
from influence.analysis.uncertainty.drawn_result import DrawnResult
from influence.analysis.uncertainty.monte_carlo import (
    log_likelihoods,
    normalised_weights,
)
from influence.analysis.uncertainty.parameter_draws import Sampler
from influence.analysis.uncertainty.random_draws import explaining_draws, random_draws
from influence.engine import Problem
from influence.model.errors import InfluenceError
from influence.model.json_types import JsonObject
from influence.model.tolerance import LONG_SUM_ROUNDING, without_rounding


@frozen(eq=False, repr=False)
class HeldUncertainty(DrawnResult):
    """What `influence.uncertainty` returns for a plan.

    Attributes:
        subject: The course that is kept, and those in use.
        samples: Each drawn parameter's value in each draw.
        seed: That of the draws, or None if they are evenly placed.
        best: The value of the best course in each draw, had the draw been known.
        values: The value of the kept course in each draw, and then a row for each course in use.
        weights: The weight of each draw. They are equal unless there is evidence.
    """

    subject: Subject
    seed: int | None
    best: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, subject: Subject, draws: int | None, seed: int, runner: Runner) -> "HeldUncertainty":
        """Draw at random every parameter that has a distribution and is not set."""
        samples = random_draws(runner, Sampler(subject.problem), DRAWS.one_by_one if draws is None else draws, seed)
        with explaining_draws(seed):
            return cls._of_samples(subject, samples, seed, runner)

    @classmethod
    def over(cls, subject: Subject, spread: ParameterSpread) -> "HeldUncertainty":
        """Use the evenly placed draws of a spread."""
        return cls._of_samples(subject, spread.draws, None, Runner(subject.problem.limits))

    @classmethod
    def _of_samples(cls, subject: Subject, samples: Values, seed: int | None, runner: Runner) -> "HeldUncertainty":
        log_weights, best, *values = measured(runner, subject.problem, samples, partial(_weight_and_values, subject))
        for course, row in zip(subject.courses, values):
            if row.min() == -np.inf:
                raise InfluenceError(f"{course.name} can reach a forbidden payoff in some draws, so it has no average")
        return cls(subject.problem, samples, normalised_weights(log_weights), subject, seed, best, np.array(values))

    @property
    def losses(self) -> np.ndarray:
        """What the kept course loses in each draw, beside the best one for that draw."""
        return self._difference(self.best, self.values[0])

    @property
    def savings(self) -> np.ndarray:
        """What the kept course saves in each draw, with a row for each course in use."""
        return self._difference(self.values[0], self.values[1:])

    def _outcome_columns(self) -> dict[str, np.ndarray]:
        totals = {f"total: {course.name}": row for course, row in zip(self.subject.courses, self.values)}
        return totals | {"total: best in the draw": self.best}

    def _difference(self, more: np.ndarray, less: np.ndarray) -> np.ndarray:
        return without_rounding(more - less, more, LONG_SUM_ROUNDING)

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence uncertainty` for a plan."""
        against: list[JsonObject] = [
            {"name": course.name, "saving": self._spread_json(savings), "chance_of_saving": self.share(savings > 0)}
            for course, savings in zip(self.subject.present, self.savings)
        ]
        return {
            "plan": self.subject.recommended.name,
            "draws": len(self.weights),
            "seed": self.seed,
            **guarantee(self.problem, 0.0),
            "value": self._spread_json(self.values[0]),
            "loss": self._spread_json(self.losses),
            "against": against,
        }

    def __repr__(self) -> str:
        return f"HeldUncertainty(draws={len(self.weights)}, mean={self.mean_of(self.values[0]).value!r})"


def _weight_and_values(subject: Subject, problem: Problem) -> list[float]:
    return [float(log_likelihoods(problem)[0]), *subject.values(problem)]
