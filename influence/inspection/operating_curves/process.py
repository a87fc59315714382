"""How positives arise, and the distribution of their count in one sample, however large.

A distribution is kept only within ten standard deviations of its mean, so its cost grows with the root of the sample.
"""

import math
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen
from numpy.typing import ArrayLike

from influence.engine import log_of
from influence.model.budget import costs
from influence.model.distributions.lot_sampling import Rates, Sampling
from influence.model.json_types import JsonObject

BINOMIAL, HYPERGEOMETRIC, POISSON = MODELS = "binomial", "hypergeometric", "poisson"
NEGLIGIBLE_CHANCE = 1e-24


class CountWindow(NamedTuple):
    """The chances of the counts from `first` on. Those of all other counts are negligible."""

    first: int
    chances: np.ndarray

    def at_most(self, count: int) -> float:
        """Return the chance of no more than `count`."""
        return float(self.chances[: max(count + 1 - self.first, 0)].sum())

    def plus(self, other: "CountWindow") -> "CountWindow":
        """Return the distribution of the sum of two independent counts."""
        return CountWindow(self.first + other.first, np.convolve(self.chances, other.chances))


@frozen
class Process:
    """How positives arise. `sampling.lot_size` is 0 for a lot that is far larger than any sample."""

    model: str
    sampling: Sampling

    @classmethod
    def of_lot(cls, sampling: Sampling) -> "Process":
        """Return the process of drawing from an inspection's lot."""
        if sampling.replacement:
            return cls(BINOMIAL, sampling._replace(lot_size=0))
        return cls(HYPERGEOMETRIC, sampling)

    @property
    def lot_size(self) -> int | None:
        return self.sampling.lot_size or None

    @property
    def has_false_alarms(self) -> bool:
        return self.sampling.specificity < 1

    @property
    def allows_many_defects(self) -> bool:
        """Whether a rate may pass one defect per unit. A false alarm is about a good unit, so it may not with those."""
        return self.model == POISSON and not self.has_false_alarms

    def without_false_alarms(self) -> "Process":
        return evolve(self, sampling=self.sampling._replace(specificity=1.0))

    def with_independent_units(self) -> "Process":
        return evolve(self, model=BINOMIAL) if self.model == HYPERGEOMETRIC else self

    def attainable(self, rates: ArrayLike) -> np.ndarray:
        """Return the nearest rates that a lot can have, since it holds a whole number of defective units."""
        size = self.sampling.lot_size
        return np.floor(np.asarray(rates) * size + 0.5) / size if self.model == HYPERGEOMETRIC else np.asarray(rates)

    def positive_rate(self, rate: Rates) -> Rates:
        """Return the positives for each unit drawn, on average."""
        return rate * self.sampling.sensitivity if self.allows_many_defects else self.sampling.positive_rate(rate)

    def found(self, drawn: int, rate: float) -> CountWindow:
        """Return the distribution of the positives among `drawn` units, where `rate` of the lot is defective."""
        if self.model == HYPERGEOMETRIC:
            return found_in_lot(self.sampling, drawn, round(rate * self.sampling.lot_size))
        positive = float(self.positive_rate(rate))
        return _poisson(drawn * positive) if self.model == POISSON else _binomial(drawn, positive)

    def lowest_counts(self, drawn: int, rates: np.ndarray, width: int) -> np.ndarray:
        """Return P(found) as [rate, count], for the counts below `width` that independent draws can give.

        Counts that run from 0 need only running sums of logarithms, and so a command need not wait for scipy.
        """
        positive = self.positive_rate(rates)[:, None]
        counts = np.arange(width if self.model == POISSON else min(width, drawn + 1))
        if self.model == POISSON:
            ways, rest = drawn / counts[1:], -drawn * positive
        else:
            with np.errstate(divide="ignore"):
                ways, rest = (drawn - counts[:-1]) / counts[1:], _log_power(np.log1p(-positive), drawn - counts)
        return np.exp(np.append(0, log_of(ways).cumsum()) + _log_power(log_of(positive), counts) + rest)

    def seconds_for_found(self, drawn: int, rate: float) -> float:
        """Return about how long `found` takes, at rates up to this one."""
        share = min(rate, 0.5)
        width = min(drawn, 2 * _half_width(drawn * share * (1 - share)))
        if self.model == HYPERGEOMETRIC and not self.sampling.is_perfect:
            per_count = costs.SECONDS_PER_MISREAD_COUNT + costs.SECONDS_PER_MISREAD_CELL * width
            return costs.SECONDS_PER_MISREAD_WINDOW + per_count * width
        return costs.SECONDS_PER_COUNT_WINDOW + costs.SECONDS_PER_WINDOW_COUNT * width

    def to_dict(self) -> JsonObject:
        test: JsonObject = {"sensitivity": self.sampling.sensitivity, "specificity": self.sampling.specificity}
        return {"model": self.model, "lot_size": self.lot_size, **test}


def found_in_lot(sampling: Sampling, drawn: int, defective: int) -> CountWindow:
    """Return the distribution of the positives among `drawn` units of a lot that holds `defective`."""
    held = _hypergeometric(sampling.lot_size, defective, drawn)
    if sampling.is_perfect:
        return held
    hit, alarm = sampling.sensitivity, 1 - sampling.specificity
    # Every likely sample has the same fewest defective units and the same fewest good ones. Only the rest vary.
    varying = len(held.chances) - 1
    shared = _binomial(held.first, hit).plus(_binomial(drawn - held.first - varying, alarm))
    good_unit, defective_unit = np.array([alarm, 1 - alarm]), np.array([hit, 1 - hit])  # reversed, for `correlate`
    rest, all_defective = held.chances[:1], np.ones(1)
    for chance in held.chances[1:].tolist():  # Horner's scheme
        all_defective = np.correlate(all_defective, defective_unit, "full")
        rest = np.correlate(rest, good_unit, "full") + chance * all_defective
    return _trimmed(shared.plus(_trimmed(CountWindow(0, rest))))


def binomial_at_most(count: int, drawn: int, chances: np.ndarray) -> np.ndarray:
    """Return the probability of no more than `count` positives in independent draws, for each chance of one."""
    return np.minimum([_binomial(drawn, chance).at_most(count) for chance in chances.tolist()], 1)


def _binomial(drawn: int, chance: float) -> CountWindow:
    if chance in (0, 1):
        return CountWindow(round(drawn * chance), np.ones(1))
    counts = _likely(drawn * chance, drawn * chance * (1 - chance), 0, drawn)
    return _from_ratios(counts, (drawn - counts) / (counts + 1) * (chance / (1 - chance)))


def _poisson(mean: float) -> CountWindow:
    counts = _likely(mean, mean, 0, math.inf if mean else 0)
    return _from_ratios(counts, mean / (counts + 1))


def _hypergeometric(size: int, defective: int, drawn: int) -> CountWindow:
    good, rate = size - defective, defective / max(size, 1)
    variance = drawn * rate * (1 - rate) * (size - drawn) / max(size - 1, 1)
    counts = _likely(drawn * rate, variance, max(drawn - good, 0), min(drawn, defective))
    return _from_ratios(counts, (defective - counts) * (drawn - counts) / ((counts + 1) * (good - drawn + counts + 1)))


def _log_power(logs: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """Return the logarithm of chances to these powers, where even 0 to the power of 0 is 1."""
    return np.where(powers > 0, logs, 0) * powers


def _half_width(variance: float) -> float:
    return 10 * math.sqrt(variance) + 30


def _likely(mean: float, variance: float, least: int, most: float) -> np.ndarray:
    """Return the counts from `least` to `most` that are near enough to the mean to matter."""
    spread = _half_width(variance)
    return np.arange(max(int(mean - spread), least), min(int(mean + spread), most) + 1, dtype=float)


def _from_ratios(counts: np.ndarray, ratios: np.ndarray) -> CountWindow:
    """Return the distribution with these ratios P(count + 1) / P(count).

    Factorials of a large lot would round away an exact tie with a risk.
    """
    logs = np.concatenate([[0.0], log_of(ratios[:-1]).cumsum()])
    chances = np.exp(logs - logs.max())
    return _trimmed(CountWindow(int(counts[0]), chances / chances.sum()))


def _trimmed(window: CountWindow) -> CountWindow:
    """Return the window without its negligible ends."""
    kept = np.flatnonzero(window.chances > NEGLIGIBLE_CHANCE)
    return CountWindow(window.first + int(kept[0]), window.chances[kept[0] : kept[-1] + 1])
