"""A three-class plan at a given share of marginal units."""

import numpy as np
from attrs import frozen

from influence.inspection.operating_curves.curves import Curves, PlanWalker
from influence.inspection.operating_curves.process import BINOMIAL, POISSON, Process, binomial_at_most, found_in_lot
from influence.inspection.plans.plan import Plan
from influence.inspection.plans.procedure import ROUND_RATES, AnyPlan, Procedure, procedure_of
from influence.model.distributions import discrete as distributions
from influence.model.distributions.lot_sampling import Sampling
from influence.model.errors import InfluenceError
from influence.model.json_types import JsonObject
from influence.model.tolerance import TINY

_ONE_SAMPLE = "a three-class plan is one whole sample, written n,c, and its test makes no error"


@frozen(eq=False)
class ThreeClassPlan(Procedure):
    """One defective unit rejects a lot, and the plan's c counts marginal units, whose share is `marginal`."""

    name: str
    n: int
    c: int
    marginal: float

    title = "Three-class plan"
    sorts_rejected_lots = False

    @classmethod
    def of(cls, plan: AnyPlan, marginal: float) -> "ThreeClassPlan":
        """Return a single plan as a three-class one, and refuse any other."""
        own = procedure_of(plan).bench_plan
        if own is None or own.acceptance_number is None or own.counts_defects:
            raise InfluenceError(_ONE_SAMPLE)
        if own.acceptance_number < 0:
            raise InfluenceError(f"the plan {own.name} can accept no lot; its c is the marginal units allowed, from 0")
        return cls(own.name, own.most_draws, own.acceptance_number, marginal)

    @property
    def most_draws(self) -> int:
        return self.n

    @property
    def rule(self) -> str:
        return f"draw {self.n:,}, and accept with no defective unit and up to {self.c:,} marginal"

    @property
    def notes(self) -> list[str]:
        return [f"{100 * self.marginal:.4g}% of the units are marginal."]

    def check(self, process: Process, curtail: bool) -> None:
        if curtail or not process.sampling.is_perfect:
            raise InfluenceError(_ONE_SAMPLE)

    def round_qualities(self, process: Process) -> np.ndarray:
        return np.minimum(ROUND_RATES, 1 - self.marginal)

    def curves(self, walker: PlanWalker, rates: np.ndarray) -> Curves:
        return Curves.of_one_sample(rates, self._acceptance(walker.process, rates), self.n)

    def _acceptance(self, process: Process, rates: np.ndarray) -> np.ndarray:
        """Return the chance of no defective unit and few enough marginal ones, at each defect rate."""
        n, c, size, marginal = self.n, self.c, process.sampling.lot_size, self.marginal
        if process.model == POISSON:
            return np.exp(-n * rates) * process.found(n, marginal).at_most(c)
        if process.model == BINOMIAL:
            among_the_rest = np.minimum(marginal / np.maximum(1 - rates, TINY), 1)
            return (1 - rates) ** n * binomial_at_most(c, n, among_the_rest)
        defective, marginals = np.rint(rates * size), int(marginal * size + 0.5)
        others = np.maximum(size - defective, n).astype(int).tolist()
        within = [found_in_lot(Sampling(lot), n, min(marginals, lot)).at_most(c) for lot in others]
        return distributions.hypergeometric(0, size, defective, n) * within

    def to_dict(self) -> JsonObject:
        return Plan.single(self.n, self.c).to_dict()
