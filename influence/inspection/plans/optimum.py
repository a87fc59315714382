"""The best single, double and sequential plans for a lot."""

import numpy as np

from influence.inspection.lots.belief import weighted
from influence.inspection.lots.counts import thinned
from influence.inspection.lots.lot import Lot
from influence.inspection.plans.plan import ACCEPTS, GO_ON, REJECTS, Plan
from influence.inspection.plans.sequential import NextStage, fixed_batch, in_batches, next_stage
from influence.model.budget import costs
from influence.model.tolerance import ROUNDING

_UNSEEN = 1e-13  # a share of lots too small to tell two plans apart
_TOTALS_AT_ONCE = 24  # so that their rows stay in the processor's cache


def single_values(lot: Lot) -> np.ndarray:
    """Return the expected utility of one sample of each size, followed by the best verdict."""
    return weighted(lot.chance, lot.best_payoff).sum(1) - lot.single_costs


def _plan(
    lot: Lot, name: str, draws: np.ndarray, goes: np.ndarray | bool = False, targets: np.ndarray | None = None
) -> Plan:
    """Return the plan that draws on where `goes` says, as [stage, found], and elsewhere gives the best verdict."""
    verdicts = np.where(lot.best_verdict(draws) == 0, ACCEPTS, REJECTS)
    table = np.where(goes, GO_ON, verdicts).astype(np.int8)
    forbids = lot.payoffs.min() == -np.inf  # then even the rarest count matters
    return Plan.from_table(name, draws, table, lot.chance[draws], 0.0 if forbids else _UNSEEN, targets)


def best_single(lot: Lot, size: int | None = None, name: str = "single") -> Plan:
    """Return the best plan with one sample, of this `size` or else of any."""
    if size is None:
        size = int(lot.first_best(single_values(lot)))
    return _plan(lot, name, np.array([size]))


def best_limited(lot: Lot, good: np.ndarray, bad: np.ndarray, alpha: float, beta: float) -> Plan | None:
    """Return the best (n, c) that rejects at most `alpha` of good lots and accepts at most `beta` of bad ones.

    `good` and `bad` are P(found | drawn) for such lots.
    """

    def up_to(table: np.ndarray) -> np.ndarray:
        return np.pad(table.cumsum(1), ((0, 0), (1, 0)))

    def above(table: np.ndarray) -> np.ndarray:
        return up_to(table[:, ::-1])[:, ::-1]

    values = up_to(weighted(lot.chance, lot.payoffs[0])) + above(weighted(lot.chance, lot.payoffs[1:].max(0)))
    allowed = (above(good) <= alpha + ROUNDING) & (up_to(bad) <= beta + ROUNDING)
    values = np.where(allowed, values - lot.single_costs[:, None], -np.inf)
    n, rejection = divmod(int(lot.first_best(values.ravel())), lot.most + 2)
    return Plan.single(n, rejection - 1, "limited") if values.max() > -np.inf else None


def best_sequential(lot: Lot, batch: int | None = None, ahead: NextStage | None = None) -> Plan:
    """Return the best of all plans, or of those with stages of `batch` units. `ahead` is its `next_stage`, if known."""
    batch = fixed_batch(lot, batch)
    ahead = ahead or next_stage(lot, batch)
    goes = lot.exceeds(ahead.values, lot.best_payoff) & lot.possible
    if not goes[0, 0]:
        return best_single(lot, 0, "sequential")
    if batch is not None:
        draws = np.append(np.arange(batch, lot.most, batch), lot.most)
        return _plan(lot, "sequential", draws, goes[draws])
    return _adaptive_plan(lot, goes, ahead.sizes)


def _adaptive_plan(lot: Lot, goes: np.ndarray, sizes: np.ndarray) -> Plan:
    """Return the plan that draws `sizes` more wherever it `goes` on, both as [drawn, found]."""
    arrives = np.zeros(goes.shape, bool)
    arrives[0, 0] = True
    for drawn in range(lot.most):
        for found in np.flatnonzero(arrives[drawn] & goes[drawn]):
            size = sizes[drawn, found]
            arrives[drawn + size, found : found + size + 1] = True
    draws = np.flatnonzero(arrives.any(1))[1:]
    goes = goes[draws] & arrives[draws]
    targets = np.searchsorted(draws, draws[:, None] + sizes[draws]).clip(max=len(draws) - 1)
    skips = targets > np.arange(1, len(draws) + 1)[:, None]
    return _plan(lot, "sequential", draws, goes, targets if skips[goes].any() else None)


def best_double(lot: Lot) -> Plan:
    """Return the best plan with two samples, which is the single plan if no second sample pays."""
    lot.limits.require(
        f"the best double plan of up to {lot.most:,} draws",
        seconds=costs.SECONDS_PER_DOUBLE_PLAN_CELL * lot.most**3 / 3,
        remedies=["lower max_draws"],
    )
    search = _DoubleSearch(lot)
    for low in range(2, lot.most + 1, _TOTALS_AT_ONCE):
        totals = np.arange(low, min(low + _TOTALS_AT_ONCE, lot.most + 1))
        search.try_totals(totals)
        if lot.limits.progress:
            lot.limits.progress("Trying double plans", (totals[-1] / lot.most) ** 3)
    if search.winner is None:
        return best_single(lot, name="double")
    first, total, counts = search.winner
    goes = np.zeros((2, lot.most + 1), bool)
    goes[0, counts] = True
    return _plan(lot, "double", np.array([first, total]), goes)


class _DoubleSearch:
    """A search over pairs of sample sizes. Values over the counts are held multiplied by the chance of the count.

    `winner` has the first size, the total size, and the counts that call for the second sample.
    """

    def __init__(self, lot: Lot) -> None:
        self.lot = lot
        self.best = single_values(lot).max()
        self.winner: tuple[int, int, np.ndarray] | None = None
        self.stopping = weighted(lot.chance, lot.best_payoff)
        # No second sample beats going on unit by unit, which bounds each first sample and the counts that need more.
        unit_by_unit = in_batches(lot, 1, 0.0).values
        self.bounds = weighted(lot.chance, np.maximum(unit_by_unit, lot.best_payoff)).sum(1) - lot.single_costs
        is_open = lot.exceeds(unit_by_unit, lot.best_payoff) & (lot.chance > 0)
        self.open_counts = [np.flatnonzero(row) for row in is_open]
        self.settled = np.where(is_open, 0, self.stopping).sum(1) - lot.single_costs

    def try_totals(self, totals: np.ndarray) -> None:
        """Try some consecutive total sizes with each first size that may beat the best so far."""
        least = max(int((self.bounds > self.best).argmax()), 1)
        drawing_on = np.zeros((len(totals), totals[-1] + 2))  # as [total, found in the first sample]
        for first in range(totals[-1], least - 1, -1):
            drawing_on = thinned(drawing_on, first)
            if first >= totals[0]:
                drawing_on[first - totals[0]] = self.stopping[first, : first + 1]
            if self.bounds[first] > self.best and len(self.open_counts[first]):
                self._try_first(first, totals, drawing_on)

    def _try_first(self, first: int, totals: np.ndarray, drawing_on: np.ndarray) -> None:
        lot, counts = self.lot, self.open_counts[first]
        chance, stopping = lot.chance[first, counts], self.stopping[first, counts]
        more = totals[:, None] - first
        cost = lot.draw_cost * more + lot.stage_cost
        second = np.where(more > 0, drawing_on[:, counts] - cost * chance, -np.inf)
        values = self.settled[first] + np.maximum(second, stopping).sum(1)
        at = values.argmax()
        if lot.exceeds(values[at], self.best):
            gains = second[at] > stopping + lot.rounding(0.0) * chance
            self.best = values[at]
            self.winner = first, totals[at], counts[gains]
