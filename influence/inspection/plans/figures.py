"""The exact figures of any plan for a lot, and the bound that perfect information sets on them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from influence.inspection.lots.belief import weighted
from influence.inspection.lots.lot import Lot
from influence.inspection.lots.perfect_information import best_for_each_lot
from influence.inspection.plans.plan import ACCEPTS, GO_ON, REJECTS, Plan
from influence.inspection.plans.procedure import AnyPlan, mixture
from influence.model.json_types import JsonObject


class Figures(NamedTuple):
    """What a plan yields per lot. The risks are shares of the bad and of the good lots, or None if there are none."""

    expected_utility: float  # minus infinity if something forbidden can happen
    expected_draws: float
    accept_probability: float
    accept_bad: float | None
    reject_good: float | None

    @classmethod
    def of(cls, lot: Lot, utility: float, draws: float, accepted: float, bad: float, good: float) -> "Figures":
        """Make figures. `bad` and `good` are the shares of all lots that are wrongly accepted and wrongly rejected."""
        accept_bad = _share(bad, lot.prior[~lot.conforms].sum())
        reject_good = _share(good, lot.prior[lot.conforms].sum())
        return cls(float(utility), float(draws), min(float(accepted), 1.0), accept_bad, reject_good)

    def to_dict(self) -> JsonObject:
        utility = self.expected_utility if self.expected_utility > -np.inf else None
        return {**self._asdict(), "expected_utility": utility}


def figures(lot: Lot, plan: AnyPlan) -> Figures:
    """Return the exact figures of any plan. For a scheme they are long-run averages."""
    shares, plans = zip(*mixture(lot, plan))
    wide = lot.widened(plan.most_draws)
    parts = [_staged_figures(wide, each) for each in plans]
    if len(parts) == 1:
        return parts[0]

    def mean(values: Iterable[float | None]) -> float:
        return float(np.average(np.array(list(values), float), weights=shares))

    utility, draws, accepted, bad, good = map(mean, zip(*parts))
    # Without any bad or any good lots, no plan has that risk.
    return Figures(utility, draws, accepted, None if np.isnan(bad) else bad, None if np.isnan(good) else good)


def _staged_figures(lot: Lot, plan: Plan) -> Figures:
    """Return a staged plan's figures. A rejected lot gets the disposal that is best on what is known."""
    utility = draws = accepted = bad_accepted = good_rejected = 0.0
    stages = 1.0 if plan.draws[0] else 0.0  # the mean number that are paid for
    for arrival in plan.arrivals():
        drawn, found = arrival.drawn, arrival.found
        going = np.where(arrival.actions == GO_ON, arrival.reach, 0)
        accepting = np.where(arrival.actions == ACCEPTS, arrival.reach, 0)
        rejecting = np.where(arrival.actions == REJECTS, arrival.reach, 0)
        chance, payoffs = lot.chance[drawn, found], lot.payoffs[:, drawn, found]
        stopping = (accepting + rejecting) * chance
        payoff = np.where(arrival.actions == ACCEPTS, payoffs[0], payoffs[1:].max(0))
        utility += weighted(stopping, payoff - lot.draw_cost * drawn).sum()
        draws += stopping.sum() * drawn
        stages += going @ chance
        accepted += accepting @ chance
        bad_accepted += accepting @ lot.chance_bad[drawn, found]
        good_rejected += rejecting @ lot.chance_good[drawn, found]
    return Figures.of(lot, utility - lot.stage_cost * stages, draws, accepted, bad_accepted, good_rejected)


def _share(part: float, whole: float) -> float | None:
    return min(float(part / whole), 1.0) if whole else None


def perfect_information_bound(lot: Lot) -> Figures:
    """Return the figures of someone who is told the lot's number of defective units. No plan can beat them."""
    values, draws, accepted = best_for_each_lot(lot)
    return Figures.of(
        lot,
        utility=weighted(lot.prior, values).sum(),
        draws=float(lot.prior @ draws),
        accepted=float(lot.prior @ accepted),
        bad=float(lot.prior @ np.where(lot.conforms, 0, accepted)),
        good=float(lot.prior @ np.where(lot.conforms, 1 - accepted, 0)),
    )
