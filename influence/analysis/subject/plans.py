"""A sampling plan as the subject of an analysis."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from attrs import define, field

from influence.analysis.risk.mixtures import distribution_of, mixed
from influence.analysis.risk.total_utility import UtilityDistribution
from influence.analysis.subject.courses import Course, Subject
from influence.engine import Problem
from influence.inspection.held.endings import PlanEndings
from influence.inspection.held.stopping_points import PlanMeans, StoppingPoints
from influence.inspection.lots.lot import Lot
from influence.inspection.open_lot import require_open_lot
from influence.inspection.plans.plan import Plan
from influence.inspection.plans.procedure import AnyPlan, mixture
from influence.inspection.plans.sequential import sequential_value
from influence.model.errors import InfluenceError

PART_TITLES = ("Sampling", "Lots accepted", "Lots rejected")


@define(eq=False)
class PlanCourse:
    """A plan as a `Course`. A rejected lot always gets the disposal that is best for `lot`, as on the bench page."""

    name: str
    plan: AnyPlan
    lot: Lot
    needs_same_states: bool = False
    _stops: dict[str, StoppingPoints] = field(init=False, factory=dict)
    # For each plan, the belief about the lot at which its endings were last listed, and those endings.
    _endings: dict[str, tuple[object, PlanEndings]] = field(init=False, factory=dict)

    def value(self, problem: Problem) -> float:
        return sum(self._means(problem))

    def parts(self, problem: Problem) -> dict[str, float]:
        return dict(zip(PART_TITLES, self._means(problem)))

    def outcomes(self, problem: Problem) -> UtilityDistribution:
        if self.value(problem) == -np.inf:
            raise InfluenceError(f"the plan {self.plan.name} can reach a forbidden payoff, so it has no risk profile")
        lot = require_open_lot(problem).lot
        return mixed((share, self._outcomes(plan, lot)) for share, plan in mixture(lot, self.plan))

    def _means(self, problem: Problem) -> PlanMeans:
        lot = require_open_lot(problem).lot
        shares, means = [], []
        for share, plan in mixture(lot, self.plan):
            plan.require_within(None if lot.sampling.replacement else lot.sampling.lot_size)
            if share:
                shares.append(share)
                means.append(self._stops_of(plan).means(lot))
        return PlanMeans(*np.average(means, axis=0, weights=shares).tolist())

    def _stops_of(self, plan: Plan) -> StoppingPoints:
        key = plan.text or plan.name
        if key not in self._stops:
            self._stops[key] = StoppingPoints.of(plan, self.lot)
        return self._stops[key]

    def _outcomes(self, plan: Plan, lot: Lot) -> UtilityDistribution:
        """Return the outcomes of a plain plan. Its endings are listed again only if the prior or the test has moved."""
        key, belief = plan.text or plan.name, (lot.sampling, lot.prior.tobytes())
        if key not in self._endings or self._endings[key][0] != belief:
            self._endings[key] = belief, PlanEndings.of(self._stops_of(plan), lot)
        _, endings = self._endings[key]
        return distribution_of(endings.totals(lot), endings.probability)


def plan_subject(problem: Problem, recommended: Course, present: Sequence[Course], batch: int | None) -> Subject:
    """Return a plan as the subject. It is measured against the best plan with stages of `batch`, or of any size."""
    return Subject(problem, "plan", recommended, tuple(present), partial(_best_value, batch))


def _best_value(batch: int | None, problem: Problem) -> float:
    return sequential_value(require_open_lot(problem).lot, batch)
