"""The advice for one lot whose result is in."""

from functools import cache
from typing import NamedTuple

import numpy as np

from influence.inspection.lots.lot import Lot
from influence.inspection.plans.optimum import best_sequential
from influence.inspection.plans.plan import ACCEPTS, GO_ON, REJECTS, Plan
from influence.inspection.plans.sequential import NextStage, next_stage
from influence.model.errors import InfluenceError
from influence.model.remedies import LeaveOut, Use

KEEP_DRAWING = "keep drawing"


class Advice(NamedTuple):
    """What to do with one lot: accept, a disposal or keep drawing. `values` leave out the draws already paid for.

    If it is to keep drawing, `draw_next` is the units to draw before any verdict is possible, and `draw_to_accept` the
    fewest after which it is accepted if all of them pass; None if that cannot happen.
    """

    drawn: int
    found: int
    action: str
    draw_next: int
    conforming_probability: float
    expected_defective: float
    values: dict[str, float | None]
    draw_to_accept: int | None = None


class Adviser:
    """Follows `plan` or else the best sequential plan. Off that plan, it advises what is best from there on."""

    def __init__(self, lot: Lot, plan: Plan | None, batch: int | None) -> None:
        if plan:
            lot = lot.widened(plan.most_draws)
        self.lot = lot
        self.ahead = None if plan else next_stage(lot, batch)
        self.plan = plan or best_sequential(lot, batch, self.ahead)
        self.arrivals = {arrival.drawn: arrival for arrival in self.plan.arrivals()}
        self.step = cache(self._step)
        self.good = lot.mean(lot.conforms)
        self.defective = lot.mean(np.arange(len(lot.prior), dtype=float))

    def advise(self, drawn: int, found: int) -> Advice:
        """Return the advice for a lot with `found` positives among `drawn` units."""
        lot = self.lot
        self._check(drawn, found)
        payoffs = lot.payoffs[:, drawn, found]
        values = dict(zip(lot.verdicts, payoffs.tolist()))
        if self.ahead and drawn < lot.most:
            values[KEEP_DRAWING] = float(self.ahead.values[drawn, found])
        action, _ = self.step(drawn, found)
        verdict = 0 if action == ACCEPTS else int(lot.best_disposal(drawn, found))
        if action != GO_ON and payoffs[verdict] == -np.inf:
            raise InfluenceError(f"with {found:,} found in {drawn:,}, the verdict would be a forbidden one")
        return Advice(
            drawn,
            found,
            KEEP_DRAWING if action == GO_ON else lot.verdicts[verdict],
            self._draws_to_verdict(drawn, found),
            min(float(self.good[drawn, found]), 1.0),
            float(self.defective[drawn, found]),
            {name: value if value > -np.inf else None for name, value in values.items()},
            self._draws_to_acceptance(drawn, found) if action == GO_ON else None,
        )

    def _draws_to_verdict(self, drawn: int, found: int) -> int:
        """Return the units that are drawn from here whatever they show, before the plan can end or change its step."""
        size, counts = drawn, [found]
        while len(steps := {self.step(size, count) for count in counts}) == 1:
            ((action, more),) = steps
            if action != GO_ON:
                break
            size += more
            counts = [count for count in range(counts[0], counts[-1] + more + 1) if self.lot.possible[size, count]]
        return size - drawn

    def _draws_to_acceptance(self, drawn: int, found: int) -> int | None:
        """Return the units after which the lot is accepted if all of them pass, or None if it is not."""
        size = drawn
        while self.lot.possible[size, found]:
            action, more = self.step(size, found)
            if action != GO_ON:
                return size - drawn if action == ACCEPTS else None
            size += more
        return None

    def _check(self, drawn: int, found: int) -> None:
        """Refuse counts that cannot occur, or that lie beyond the plan."""
        lot, most = self.lot, self.plan.most_draws
        if drawn > lot.sampling.lot_size and not lot.sampling.replacement:
            raise InfluenceError(f"{drawn:,} drawn are more than the lot of {lot.sampling.lot_size:,} holds; check it")
        if not self.ahead and drawn > most:
            raise InfluenceError(f"{drawn:,} drawn are more than the plan's {most:,}", remedies=[LeaveOut("plan")])
        if drawn > lot.most:
            raise InfluenceError(
                f"{drawn:,} drawn are more than max_draws, {lot.most:,}", remedies=[Use("set", drawn, name="max_draws")]
            )
        if not lot.possible[drawn, found]:
            raise InfluenceError(
                f"{found:,} found in {drawn:,} is impossible under this prior and test; check it, or widen the prior"
            )

    def _step(self, drawn: int, found: int) -> tuple[int, int]:
        """Return the action, and the units to draw next."""
        if arrival := self.arrivals.get(drawn):
            met = np.flatnonzero((arrival.found == found) & (arrival.reach > 0))
            if met.size:
                return int(arrival.actions[met[0]]), int(arrival.further[met[0]])
        if self.ahead:
            return self._best_step(self.ahead, drawn, found)
        if self.plan.is_adaptive and drawn >= self.plan.draws[0]:
            message = f"no stage of this plan ends with {found:,} found in {drawn:,}"
            raise InfluenceError(message, remedies=[LeaveOut("plan")])
        return self.plan.step(drawn, found)

    def _best_step(self, ahead: NextStage, drawn: int, found: int) -> tuple[int, int]:
        """Return the best step from counts that the best plan never meets."""
        lot = self.lot
        if lot.exceeds(ahead.values[drawn, found], lot.best_payoff[drawn, found]):
            return GO_ON, int(ahead.sizes[drawn, found])
        accepts = lot.first_best(lot.payoffs[:, drawn, found]) == 0
        return (ACCEPTS if accepts else REJECTS), 0
