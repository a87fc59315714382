"""Following a plan through lots of known quality, to its acceptances and its draws."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from influence.inspection.lots.counts import thinned
from influence.inspection.operating_curves.process import NEGLIGIBLE_CHANCE, POISSON, Process, found_in_lot
from influence.inspection.plans.plan import ACCEPTS, GO_ON, Plan
from influence.model.budget import costs
from influence.model.distributions.lot_sampling import Sampling

_CELLS_AT_ONCE = 500_000
_LONGEST_THINNING = 500  # across a longer stage, it is quicker to compute a distribution afresh


class WalkTotals(NamedTuple):
    """Expectations for one lot, at each rate. `accepted_draws` and `remaining` count a rejected lot as 0."""

    accepted: np.ndarray
    accepted_draws: np.ndarray
    draws: np.ndarray
    remaining: np.ndarray  # the share of the lot that is defective and not drawn


class WalkCost(NamedTuple):
    """The bytes and the seconds that following a plan takes."""

    memory: float
    seconds: float


def _batches(rates: np.ndarray, cells_each: float) -> list[np.ndarray]:
    """Return the rates in groups whose tables are small enough to be held at once."""
    return np.array_split(rates, _batch_count(len(rates), cells_each))


def _batch_count(rates: int, cells_each: float) -> int:
    return min(rates, int(rates * cells_each / _CELLS_AT_ONCE) + 1)


def _bands(plan: Plan, stages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return, for the end of each of `stages`, the first count past those that matter, and how many do at most."""
    tops = plan.reject[stages] if plan.is_threshold else np.full(len(stages), plan.most_draws + 1)
    lows = np.append(0, plan.accept[stages[:-1]] + 1) if plan.is_threshold and not plan.is_adaptive else 0
    return tops, np.maximum(tops - lows, 1)


class _Going(NamedTuple):
    """Lots that go on after `drawn` units: their chance as [rate, count], for the counts from `low`."""

    drawn: int
    low: int
    chances: np.ndarray


class IndependentWalk:
    """For the binomial and Poisson models: carries the distribution of the count from stage to stage.

    Single draws between which the plan's numbers do not change are taken as one curtailed stage.
    """

    def __init__(self, plan: Plan, process: Process) -> None:
        self.plan, self.process = plan, process
        is_passed = np.zeros(len(plan.draws), bool)
        if plan.is_threshold and not plan.is_adaptive:
            is_single = np.diff(plan.draws, prepend=0) == 1
            accepts_more = np.diff(plan.accept, prepend=-1) > 0
            is_passed[:-1] = is_single[:-1] & is_single[1:] & ~accepts_more[:-1] & (np.diff(plan.reject) == 0)
        self.stages = np.flatnonzero(~is_passed)
        self.sizes = np.diff(plan.draws[self.stages], prepend=0)
        self.is_curtailed = np.diff(self.stages, prepend=-1) > 1
        self.tops, self.widths = _bands(plan, self.stages)
        self.width = int(self.widths.max())
        self.doublings = 2 * int(self.sizes.max()).bit_length() if self.is_curtailed.any() else 0
        self.tables = plan.most_draws if plan.is_adaptive else len(np.unique(self.sizes)) + self.doublings

    def cost(self, count: int, highest_rate: float) -> WalkCost:
        """Return what `totals` takes at this many rates."""
        reached = self.widths if self.process.model == POISSON else np.minimum(self.widths, self.sizes + 1)
        products = (self.widths[1:] * (np.minimum(reached[1:], self.widths[:-1]) + 10.0)).sum()
        products += self.tables * self.width * (60.0 + (self.width if self.doublings else 0))
        steps = _batch_count(count, self.tables * self.width) * (len(self.stages) + 3 * self.tables)
        memory = costs.BYTES_PER_CURVE_CELL * max(self.tables * self.width, _CELLS_AT_ONCE)
        seconds = costs.SECONDS_PER_CURVE_STEP * steps + costs.SECONDS_PER_CURVE_PRODUCT * count * products
        return WalkCost(memory, seconds)

    def totals(self, rates: np.ndarray) -> WalkTotals:
        """Return the expectations at each defect rate."""
        return WalkTotals(*np.hstack([self._totals(some) for some in _batches(rates, self.tables * self.width)]))

    def _totals(self, rates: np.ndarray) -> np.ndarray:
        plan, sampling = self.plan, self.process.sampling

        @cache
        def found(size: int) -> np.ndarray:
            return self.process.lowest_counts(size, rates, self.width)

        @cache
        def draws_within(size: int) -> np.ndarray:
            """Return, for each count, the mean number of `size` draws that start with no more positives than that."""
            if size == 1:
                return np.ones((len(rates), self.width))
            half = size // 2
            return draws_within(half) + _convolved(found(half), draws_within(size - half), self.width)

        accepted, accepted_draws, draws = np.zeros((3, len(rates)))
        bound_for: dict[int, list[_Going]] = defaultdict(list, {0: [_Going(0, 0, np.ones((len(rates), 1)))]})
        for at, (stage, top) in enumerate(zip(self.stages.tolist(), self.tops.tolist())):
            if not (groups := bound_for.pop(at, [])):
                continue
            drawn, low = int(plan.draws[stage]), min(top, *(group.low for group in groups))
            arrived = np.zeros((len(rates), top - low))
            for before, first, chances in groups:
                if self.is_curtailed[at]:
                    room = top - 1 - first - np.arange(chances.shape[1])
                    taken = np.where(room < 0, 1, draws_within(drawn - before)[:, np.maximum(room, 0)])
                    draws += (chances * taken).sum(1)
                else:
                    draws += chances.sum(1) * (drawn - before)
                if first < top:
                    arrived[:, first - low :] += _convolved(chances, found(drawn - before), top - first)
            counts_here = np.arange(low, top)
            actions = plan.actions(stage, counts_here)
            targets = plan.target(stage, counts_here)
            accepts = arrived[:, actions == ACCEPTS].sum(1)
            goes = actions == GO_ON
            accepted += accepts
            accepted_draws += accepts * drawn
            for target in set(targets[goes].tolist()):
                chosen = goes & (targets == target)
                first, last = np.flatnonzero(chosen)[[0, -1]].tolist()
                bound_for[at + target - stage].append(
                    _Going(drawn, low + first, np.where(chosen, arrived, 0)[:, first : last + 1])
                )
        draws_within.cache_clear()  # it refers to itself, so its tables would outlive this call
        found.cache_clear()
        remaining = rates * (accepted - accepted_draws / (sampling.lot_size or np.inf))
        return np.array([accepted, accepted_draws, draws, remaining])


def _convolved(one: np.ndarray, other: np.ndarray, width: int) -> np.ndarray:
    """Return the first `width` terms of the convolution of each row of one table with that row of the other."""
    short, long = one[:, :width], other[:, :width]
    if short.shape[1] > long.shape[1]:
        short, long = long, short
    lead = short.shape[1] - 1
    padded = np.zeros((len(long), lead + width))
    padded[:, lead : lead + long.shape[1]] = long
    return np.einsum("rij,rj->ri", sliding_window_view(padded, lead + 1, 1), short[:, ::-1].copy())


class _StageCounts(NamedTuple):
    """`gains` has a row for each count from `low`: what it adds to the acceptances and the draws, times its chance."""

    drawn: int
    low: int
    gains: np.ndarray


class LotWalk:
    """For the hypergeometric model: weighs each count of each stage by its chance in one sample of that size."""

    def __init__(self, plan: Plan, process: Process) -> None:
        self.plan, self.process = plan, process

    @cached_property
    def _stages(self) -> list[_StageCounts]:
        """The plan's stages, from the last to the first."""
        plan, stages = self.plan, []
        for each in plan.arrivals(int(plan.reject.max()) if plan.is_threshold else plan.most_draws):
            accepting = np.where(each.actions == ACCEPTS, each.reach, 0)
            gains = np.array([accepting, each.reach * each.further]).T
            stages.append(_StageCounts(each.drawn, int(each.found[0]), gains))
        return stages[::-1]

    def _width(self, highest_rate: float) -> float:
        """Return about how many counts have a chance that matters."""
        most = self.plan.most_draws
        return min(most + 1, 100 + 1.2 * most * self.process.sampling.positive_rate(highest_rate))

    def cost(self, count: int, highest_rate: float) -> WalkCost:
        """Return what `totals` takes at this many rates."""
        plan, width = self.plan, self._width(highest_rate)
        sizes = np.diff(plan.draws)
        _, bands = _bands(plan, np.arange(len(plan.draws)))
        seconds = 0.0
        if "_stages" not in vars(self):
            seconds += sizes @ (costs.SECONDS_PER_LOT_CURVE_STEP + costs.SECONDS_PER_ARRIVING_COUNT * bands[1:])
        thinnings = sizes[sizes <= _LONGEST_THINNING].sum()
        seconds += thinnings * costs.SECONDS_PER_LOT_CURVE_STEP * _batch_count(count, width)
        seconds += thinnings * costs.SECONDS_PER_THINNED_CELL * count * width
        fresh_windows = 2 * count * (1 + np.count_nonzero(sizes > _LONGEST_THINNING))
        seconds += fresh_windows * self.process.seconds_for_found(plan.most_draws, highest_rate)
        seconds += fresh_windows * costs.SECONDS_PER_COPIED_COUNT * width
        memory = costs.BYTES_PER_PLAN_STAGE * len(bands) + costs.BYTES_PER_ARRIVING_COUNT * bands.sum()
        memory += costs.BYTES_PER_LOT_CURVE_CELL * max(width, _CELLS_AT_ONCE)
        return WalkCost(memory, seconds)

    def totals(self, rates: np.ndarray) -> WalkTotals:
        """Return the expectations at each defect rate."""
        return WalkTotals(*np.hstack([self._totals(some) for some in _batches(rates, self._width(rates.max()))]))

    def _totals(self, rates: np.ndarray) -> np.ndarray:
        sampling, size = self.process.sampling, self.process.sampling.lot_size
        lots, sizes = np.rint(rates * size).astype(int), [stage.drawn for stage in self._stages]
        chances = _descending(sampling, lots, sizes)
        # Given that a unit outside the sample is defective, the sample comes from the rest of the lot.
        rest = sampling._replace(lot_size=size - 1)
        given_defective = _descending(rest, np.maximum(lots - 1, 0), [min(drawn, size - 1) for drawn in sizes])
        accepted, accepted_draws, draws, undrawn = np.zeros((4, len(lots)))
        for stage, chance, other in zip(self._stages, chances, given_defective):
            accepts, further = _weighed(stage, chance)
            accepted += accepts
            accepted_draws += accepts * stage.drawn
            draws += further
            undrawn += _weighed(stage, other)[0] * (size - stage.drawn)
        return np.array([accepted, accepted_draws, draws + self.plan.draws[0], undrawn / size * lots / size])


def _weighed(stage: _StageCounts, chances: np.ndarray) -> np.ndarray:
    """Return, for each lot, the chance of being accepted at this stage, and the draws expected in the next."""
    part = chances[:, stage.low : stage.low + len(stage.gains)]
    return (part @ stage.gains[: part.shape[1]]).T


def _descending(sampling: Sampling, lots: np.ndarray, sizes: list[int]) -> Iterator[np.ndarray]:
    """Yield P(found) as [lot, found], for each of some falling sample sizes."""
    table, drawn = _found_table(sampling, lots, sizes[0]), sizes[0]
    for size in sizes:
        if drawn - size > _LONGEST_THINNING:
            table, drawn = _found_table(sampling, lots, size), size
        while drawn > size:
            drawn -= 1
            table = thinned(table, drawn)
            if drawn % 32 == 0:
                table[table < 1e-100] = 0  # before they sink to where arithmetic is slow
                table = table[:, : np.flatnonzero(table.max(0) > NEGLIGIBLE_CHANCE)[-1] + 1]
        yield table


def _found_table(sampling: Sampling, lots: np.ndarray, drawn: int) -> np.ndarray:
    """Return P(found) as [lot, found], for one sample size."""
    windows = [found_in_lot(sampling, drawn, defective) for defective in lots.tolist()]
    table = np.zeros((len(lots), max(first + len(chances) for first, chances in windows)))
    for row, (first, chances) in zip(table, windows):
        row[first : first + len(chances)] = chances
    return table
