"""What a lot is worth to someone who is told how many of its units are defective.

Where a payoff depends on the sample, as when the test destroys or repairs units, drawing may pay even then.
"""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np
from attrs import evolve

from influence.inspection.lots.counts import thinned
from influence.inspection.lots.known_lots import KnownLots, Sample
from influence.inspection.lots.lot import Lot
from influence.model.budget import costs
from influence.model.tolerance import LONG_SUM_DECIMALS, LONG_SUM_ROUNDING


class InformedLots(NamedTuple):
    """For each number of defective units: the best value, and the mean draws and chance of acceptance that earn it."""

    values: np.ndarray
    draws: np.ndarray
    accepted: np.ndarray


def best_for_each_lot(lot: Lot) -> InformedLots:
    """Return the best that can be done with each known lot, which is an upper bound on the value of any plan.

    Drawing may stop after any unit, and one stage at most is paid for.
    """
    values = lot.untested.max(0)
    draws = np.zeros(len(values))
    accepted = np.where(lot.first_best(lot.untested) == 0, 1.0, 0.0)
    if lot.sample_matters:
        known = KnownLots(lot)
        for lots, samples in known.samples(np.where(known.may_repay_a_sample(), lot.prior, 0)):
            values[lots], draws[lots], accepted[lots] = _optimal_stopping(lot, samples)
    return InformedLots(values, draws, accepted.round(LONG_SUM_DECIMALS))  # a certain verdict is a sum of chances


def _optimal_stopping(lot: Lot, samples: Iterator[Sample]) -> np.ndarray:
    """Return the three rows of `InformedLots` for some lots, by backward induction from the largest sample."""
    best = np.zeros(0)  # as [figure, lot, found], each times the chance of the count
    for drawn, chance, payoffs in samples:
        payoff = reduce(np.maximum, payoffs)
        tie = LONG_SUM_ROUNDING * (lot.scale * chance + np.abs(np.maximum(payoff, -1e300)))
        accepted = np.where(payoffs[0] >= payoff - tie, chance, 0)
        stopping = np.stack([payoff, drawn * chance, accepted])
        if drawn == lot.most:
            best = stopping
            continue
        best = thinned(best, drawn)[..., : chance.shape[1]]
        cost = lot.draw_cost if drawn else lot.draw_cost + lot.stage_cost
        best[0] -= cost * chance
        np.copyto(best, stopping, where=best[0] <= payoff + tie)
    return best[..., 0]


def informed_value(
    lot: Lot, before_sample: bool, drawn: int | None, verdict: int | None, weights: np.ndarray | None
) -> float:
    """Return the best single plan's value if the lot is revealed `before_sample`, or else before the verdict.

    `drawn` and `verdict` may be fixed, and with the first comes any evidence on `found`, as `weights`.
    """
    belief = lot.prior if drawn is None or weights is None else lot.posterior(drawn, weights)
    verdicts = slice(None) if verdict is None else slice(verdict, verdict + 1)
    if not lot.sample_matters:
        return float(lot.average(belief, lot.untested[verdicts].max(0)) - lot.single_costs[drawn or 0])
    if drawn is not None:
        lot = evolve(lot, most=drawn)
    if weights is None:
        weights = np.ones(lot.most + 1)
    kept_per_lot = 1 if before_sample else lot.most + 1
    lot.require(0, memory=costs.BYTES_PER_KNOWN_LOT_VALUE * int(np.count_nonzero(belief)) * kept_per_lot)
    shares, tables = [], []
    for lots, samples in KnownLots(lot).samples(belief):
        values = np.full((len(lots), lot.most + 1), -np.inf)  # as [lot, drawn]
        for size, chance, payoffs in samples:
            best = reduce(np.maximum, payoffs[verdicts])
            given_count = np.divide(best, chance, out=np.zeros(chance.shape), where=chance > 0)
            values[:, size] = lot.average(chance * weights[: chance.shape[1]], given_count) - lot.single_costs[size]
            if drawn is not None:
                break
        shares.append(belief[lots])
        tables.append(values.max(1, keepdims=True) if before_sample else values)
    by_size = lot.average(np.concatenate(shares), np.concatenate(tables).T)
    return float(by_size.max())
