"""Tables over the counts [drawn, found], made without a table over the lot as well.

Draws are exchangeable: a sample with one unit left out at random is a smaller sample. So the largest sample is
summed over the lot once, and each smaller one follows from the next by `thinned`. Logarithms keep rare counts;
plain numbers are much quicker, and are tried first.
"""

import math
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from influence.engine import log_of, log_sum
from influence.model.distributions.discrete import log_binomial, log_comb
from influence.model.distributions.lot_sampling import Sampling

NEGLIGIBLE = 100.0  # a term this far below the largest, in logarithms, adds nothing to a sum
_BLOCK = 32
_LOTS_AT_ONCE = 8192
_PLAIN_DRAWS = 1000  # past this, binomial coefficients overflow
_PLAIN_CELLS = 2**22  # past this, the kernel is too large to keep
_SAFE = 1e-290  # what underflow has taken from a sum this large is only rounding
_REMEMBERED_CELLS = 2**19  # a sweep over costs asks for the same tables again and again

UnitWeights = tuple[float, float]  # the logarithms of a unit's weights for testing negative and positive


def ratio(logs: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Return the quotient of two tables of logarithms, and 0 where the counts cannot occur."""
    return np.exp(logs - np.where(whole > -np.inf, whole, np.inf))


def thinned(row: np.ndarray, drawn: int) -> np.ndarray:
    """Return probabilities (times anything) over `found` at `drawn`, from a last axis of those at one more draw."""
    width = min(drawn + 1, row.shape[-1])
    found = np.arange(width)
    smaller = row[..., :width] * ((drawn + 1 - found) / (drawn + 1))
    above = row[..., 1 : width + 1]
    smaller[..., : above.shape[-1]] += above * ((found[: above.shape[-1]] + 1) / (drawn + 1))
    return smaller


class CountTables:
    """What a prior says about the counts. None of it depends on a cost, and none of it may be changed."""

    def __init__(self, sampling: Sampling, packed_prior: bytes, most: int) -> None:
        self.sampling, self.prior, self.most = sampling, np.frombuffer(packed_prior), most
        plain = _plain_table(sampling, self.prior, most)
        if plain is None:
            logs = log_table(sampling, log_of(self.prior), most)
            self.chance, self.possible = np.exp(logs), logs > -np.inf
        else:
            logs, self.chance, self.possible = None, plain, plain > 0
        self.chance.flags.writeable = False
        self._logs = logs
        self._mean = lru_cache(maxsize=4)(partial(_mean, sampling, self.prior, self.chance, logs))

    @cached_property
    def log_chance(self) -> np.ndarray:
        return log_of(self.chance) if self._logs is None else self._logs

    @cached_property
    def next_results(self) -> tuple[np.ndarray, np.ndarray]:
        return next_results(self.log_chance)

    def mean(self, amounts: np.ndarray, count: str = "") -> np.ndarray:
        """Return the expectation of an amount for each number of defective units, times any `count` named."""
        return self._mean(np.asarray(amounts, dtype=float).tobytes(), count)


def next_results(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the chances that the next draw is negative and that it is positive, given log P(found | drawn)."""
    found = np.arange(len(logs) - 1)
    size = found[:, None] + 1
    negative = ratio(logs[1:, :-1], logs[:-1, :-1]) * np.maximum(size - found, 0)
    positive = ratio(logs[1:, 1:], logs[:-1, :-1]) * (found + 1)
    whole = np.maximum(negative + positive, 0.5)  # it is `size` but for rounding, or else 0
    return negative / whole, positive / whole


def _plain_mean(sampling: Sampling, weights: np.ndarray, chance: np.ndarray) -> np.ndarray | None:
    """Return the sum of `weights` given the counts, or None unless they have one sign and need no logarithms."""
    largest = weights[np.abs(weights).argmax()]
    if not largest or weights.min() < 0 < weights.max():
        return None
    if (table := _plain_table(sampling, weights / largest, len(chance) - 1)) is None:
        return None
    np.divide(table, chance, out=table, where=chance > 0)
    return np.multiply(table, largest, out=table)


def _mean(
    sampling: Sampling, prior: np.ndarray, chance: np.ndarray, log_chance: np.ndarray | None, packed: bytes, count: str
) -> np.ndarray:
    """Return `CountTables.mean`. There is no `log_chance` if the chances needed no logarithms."""
    amounts = np.frombuffer(packed)
    if log_chance is None:
        is_plain = not count and np.isfinite(amounts).all()
        if is_plain and (plain := _plain_mean(sampling, prior * amounts, chance)) is not None:
            return plain
        log_chance = log_of(chance)
    if not count and np.count_nonzero(prior) == 1:  # the counts say nothing more of a lot that is known
        return np.where(log_chance > -np.inf, amounts[prior.argmax()], 0.0)
    mean, most = np.zeros(log_chance.shape), len(log_chance) - 1
    for sign in (1, -1):
        weights = log_of(prior) + log_of(sign * amounts)  # of the amounts that have this sign
        if weights.max() > -np.inf:
            logs = _log_count_table(sampling, weights, most, count) if count else log_table(sampling, weights, most)
            mean += sign * ratio(logs, log_chance)
    return mean


_remembered = lru_cache(maxsize=5)(CountTables)


def tables_of(sampling: Sampling, prior: np.ndarray, most: int, remember: bool) -> CountTables:
    """Return the tables for up to `most` draws. With `remember`, small ones are kept for the next call."""
    make = _remembered if remember and (most + 1) ** 2 <= _REMEMBERED_CELLS else CountTables
    return make(sampling, prior.tobytes(), most)


def log_table(sampling: Sampling, weights: np.ndarray, most: int) -> np.ndarray:
    """Return the logarithm of the sum over the lot of weight times P(found | drawn). `weights` are logarithms."""
    table = np.full((most + 1, most + 1), -np.inf)
    largest = weights.max()
    if largest == -np.inf:
        return table
    plain = _plain_table(sampling, np.exp(weights - largest), most)
    if plain is not None:
        np.log(plain, out=table, where=plain > 0)
        table += largest
        return table
    top = _summed(_kernel(sampling, most), weights, most)
    if not (sampling.replacement or sampling.is_perfect):
        top = _log_positives(top, *unit_weights(sampling))
    # Large factorials round, and the total must not.
    table[most] = top + (log_sum(weights, (0,))[0] - log_sum(top, (0,))[0])
    logs = np.log(np.arange(1.0, most + 1))
    for drawn in range(most - 1, -1, -1):  # `thinned`, in logarithms
        above = table[drawn + 1]
        share = logs[: drawn + 1] - logs[drawn]
        np.logaddexp(above[: drawn + 1] + share[::-1], above[1 : drawn + 2] + share, out=table[drawn, : drawn + 1])
    return table


def kernel_cells(lots: int, most: int) -> int:
    """Return the size of the one table over the lot that is kept, or 0 if it is too large to be kept."""
    return lots * most if most <= _PLAIN_DRAWS and lots * most <= _PLAIN_CELLS else 0


def _plain_table(sampling: Sampling, weights: np.ndarray, most: int) -> np.ndarray | None:
    """Return `log_table` without logarithms, or None if the lot is too large or some count too rare for that."""
    if not kernel_cells(len(weights), most):
        return None
    top = _plain_sum(sampling if sampling.replacement else Sampling(sampling.lot_size), most, weights.tobytes())
    if not (sampling.replacement or sampling.is_perfect):
        top = _positives(top, *unit_weights(sampling))
    # The chance of one order of results is the sum of those of its two continuations.
    orders = _pascal(most)
    table = np.zeros(orders.shape)
    row = table[most] = top / orders[most]
    if row.min() < _SAFE:
        return None
    for drawn in range(most - 1, -1, -1):
        row = np.add(row[:-1], row[1:], out=table[drawn, : drawn + 1])
    return np.multiply(table, orders, out=table)


def _positives(held: np.ndarray, good: UnitWeights, defective: UnitWeights) -> np.ndarray:
    """Return `_log_positives` without logarithms. Horner's scheme takes a block of units at each step."""
    units = math.isqrt(len(held))
    tables = _block_readings(good, defective, units)
    first = (len(held) - 1) % units + 1
    total, all_defective = held[:first] @ tables[first - 1], tables[first][-1]
    for start in range(first, len(held), units):
        block = held[start : start + units] @ tables[units - 1]
        total = np.convolve(total, tables[units][0]) + np.convolve(all_defective, block)
        all_defective = np.convolve(all_defective, tables[units][-1])
    return total


@lru_cache(maxsize=1)  # the chances and each mean ask for the same
def _block_readings(good: UnitWeights, defective: UnitWeights, units: int) -> list[np.ndarray]:
    """Return the tables of `log_readings` without logarithms."""
    good_chances, defective_chances = np.exp([good, defective])
    tables = [np.ones((1, 1))]
    for size in range(1, units + 1):
        table, last = np.zeros((size + 1, size + 1)), tables[-1]
        table[:-1, :-1] = good_chances[0] * last
        table[:-1, 1:] += good_chances[1] * last
        table[-1] = np.convolve(last[-1], defective_chances)
        tables.append(table)
    return tables


@lru_cache(maxsize=4)  # a sweep over the test's accuracy asks for the same sums at every point
def _plain_sum(sampling: Sampling, drawn: int, packed_weights: bytes) -> np.ndarray:
    return _plain_kernel(sampling, drawn) @ np.frombuffer(packed_weights)


@lru_cache(maxsize=2)
def _plain_kernel(sampling: Sampling, drawn: int) -> np.ndarray:
    chances = np.exp(_kernel(sampling, drawn)(slice(None), slice(None)))
    return np.divide(chances, chances.sum(0), out=chances)


@lru_cache(maxsize=2)
def _pascal(most: int) -> np.ndarray:
    """Return the binomial coefficients, as [drawn, found]."""
    table = np.eye(most + 1)
    table[:, 0] = 1
    for drawn in range(most):
        table[drawn + 1, 1:] = table[drawn, 1:] + table[drawn, :-1]
    return table


def _log_count_table(sampling: Sampling, weights: np.ndarray, most: int, count: str) -> np.ndarray:
    """Return `log_table` with each term also multiplied by `remaining` or `missed`.

    Either is a number of units times the chance that one of them is defective, and the others are a smaller lot.
    """
    size, drawn = sampling.lot_size, np.arange(most + 1)[:, None]
    others = weights[1:] + log_of(np.arange(1, size + 1) / size)
    smaller = log_table(sampling._replace(lot_size=size - 1), others, min(most, size - 1))
    table = np.full((most + 1, most + 1), -np.inf)
    if count == "remaining":
        table[: len(smaller), : len(smaller)] = smaller
        return table + log_of(size - drawn)
    table[1:, :most] = smaller[:most, :most]
    return table + log_of(drawn * (1 - sampling.sensitivity))


def log_held(size: int, drawn: int) -> np.ndarray:
    """Return, as [held, defective], the logarithm of the ways to place the other defective units outside a sample."""
    padding = np.full(drawn, -np.inf)
    outside = np.concatenate([padding, log_comb(size - drawn, np.arange(size - drawn + 1)), padding])
    return sliding_window_view(outside, size + 1)[::-1]


def _kernel(sampling: Sampling, drawn: int) -> Callable[[slice, slice], np.ndarray]:
    """Return a window, [count, defective], on the logarithm of P(found) with replacement, or else of P(held)."""
    size, counts = sampling.lot_size, np.arange(drawn + 1)[:, None]
    if sampling.replacement:
        rates = sampling.positive_rate(np.arange(size + 1) / size)
        return lambda rows, lots: log_binomial(counts[rows], drawn, rates[lots])
    inside, outside, whole = log_comb(drawn, counts), log_held(size, drawn), log_comb(size, np.arange(size + 1))
    return lambda rows, lots: outside[rows, lots] - whole[lots] + inside[rows]


def _summed(kernel: Callable[[slice, slice], np.ndarray], weights: np.ndarray, drawn: int) -> np.ndarray:
    """Return the logarithm of the weighted sum of `kernel` over the lots, leaving out negligible terms.

    The likelihood ratio is monotone, so the lots that matter to two counts span those of the counts between.
    """
    weighted = np.flatnonzero(weights > -np.inf)
    support = slice(weighted[0], weighted[-1] + 1)

    def mattering(count: int) -> np.ndarray:
        logs = kernel(slice(count, count + 1), support)[0] + weights[support]
        return np.flatnonzero(logs >= logs.max() - NEGLIGIBLE)[[0, -1]] + support.start

    sums = np.full(drawn + 1, -np.inf)
    for start in range(0, drawn + 1, _BLOCK):
        rows = slice(start, min(start + _BLOCK, drawn + 1))
        ends = np.concatenate([mattering(rows.start), mattering(rows.stop - 1)])
        for low in range(ends.min(), ends.max() + 1, _LOTS_AT_ONCE):
            lots = slice(low, min(low + _LOTS_AT_ONCE, ends.max() + 1))
            sums[rows] = np.logaddexp(sums[rows], log_sum(kernel(rows, lots) + weights[lots], (1,))[0][:, 0])
    return sums


def unit_weights(sampling: Sampling) -> tuple[UnitWeights, UnitWeights]:
    """Return the weights of a good unit and of a defective one."""
    good = log_of(np.array([sampling.specificity, 1 - sampling.specificity]))
    defective = log_of(np.array([1 - sampling.sensitivity, sampling.sensitivity]))
    return (good[0], good[1]), (defective[0], defective[1])


def _with_unit(rows: np.ndarray, unit: UnitWeights) -> np.ndarray:
    """Return the distribution of positives, along the last axis, once one more unit is tested."""
    longer = np.full((*rows.shape[:-1], rows.shape[-1] + 1), -np.inf)
    longer[..., :-1] = rows + unit[0]
    if unit[1] > -np.inf:
        np.logaddexp(longer[..., 1:], rows + unit[1], out=longer[..., 1:])
    return longer


def _log_positives(held: np.ndarray, good: UnitWeights, defective: UnitWeights) -> np.ndarray:
    """Return weights on a sample's positives from those on its defective units, by Horner's scheme."""
    total, all_defective = held[:1], np.zeros(1)
    most_held = np.flatnonzero(held > -np.inf).max(initial=0)
    for count in range(1, len(held)):
        total = _with_unit(total, good)
        if count <= most_held:
            all_defective = _with_unit(all_defective, defective)
            total = np.logaddexp(total, held[count] + all_defective)
    return total


def log_readings(good: UnitWeights, defective: UnitWeights, most: int) -> Iterator[np.ndarray]:
    """Yield the logarithm of P(found), as [held, found], for each number of draws from 0."""
    table = np.zeros((1, 1))
    yield table
    for _ in range(most):
        table = np.vstack([_with_unit(table, good), _with_unit(table[-1], defective)])
        yield table


def descending(
    sampling: Sampling, lots: np.ndarray, most: int, wanted: Collection[str] = (), negligible: float = 1e-18
) -> Iterator[tuple[int, dict[str, np.ndarray]]]:
    """Yield P(found) as [lot, found] for known lots, from `most` draws down to none, less the negligible high counts.

    It has the key "". If they are `wanted`, the same times `remaining` and times `missed` come with it.
    """
    size = sampling.lot_size
    chance = sampling.found(lots, most, negligible)
    other = None  # P(found among the other units), times the chance that one given unit is defective
    if {"remaining", "missed"} & set(wanted):  # as in `_log_count_table`
        smaller = sampling._replace(lot_size=size - 1).found(np.maximum(lots - 1, 0), min(most, size - 1), negligible)
        other = np.pad(smaller, ((0, 0), (0, 1))) * lots[:, None] / size
    for drawn in range(most, -1, -1):
        if (most - drawn) % _BLOCK == 0:
            chance = chance[:, : np.flatnonzero(chance.max(0) > negligible)[-1] + 2]
        tables = {"": chance}
        if other is not None:
            other = other[:, : chance.shape[1]]
            tables["remaining"] = other * (size - drawn)
            other = thinned(other, drawn - 1) if 0 < drawn < size else other[:, :drawn]
            if "missed" in wanted:
                tables["missed"] = np.zeros(chance.shape)
                tables["missed"][:, : other.shape[1]] = other * (drawn * (1 - sampling.sensitivity))
        yield drawn, tables
        if drawn:
            chance = thinned(chance, drawn - 1)
