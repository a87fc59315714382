"""Schemes: procedures that switch between staged plans by the results of earlier lots."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from influence.inspection.lots.lot import Lot
from influence.inspection.operating_curves.curves import Curves, PlanWalker
from influence.inspection.plans.figures import figures
from influence.inspection.plans.plan import Plan
from influence.inspection.plans.procedure import ExtraFigure, Mixture, Procedure
from influence.model.json_types import JsonObject

NORMAL = "normal"
SKIPPED = Plan.single(0, 0, "skipped")
BySeverity = Mapping[str, np.ndarray]


class Standing(NamedTuple):
    """Where a scheme stands: its severity, the lots passed in a row there, and the rejections that still count."""

    severity: str = NORMAL
    passed: int = 0
    rejected: int = 0


class Scheme(Procedure):
    """A procedure with several severities. Its figures are long-run averages over independent lots."""

    title = "Scheme"
    depends_on_lot_size: ClassVar[bool] = False

    @abstractmethod
    def after(self, standing: Standing, has_passed: bool) -> Standing:
        """Return where the scheme stands after one more lot has been inspected."""

    @abstractmethod
    def shares(self, passing: BySeverity) -> BySeverity:
        """Return the long-run share of lots at each severity, given the chance that a lot passes there."""

    @abstractmethod
    def outlook(self, standing: Standing) -> str:
        """Return a sentence on what would change the severity."""

    def discontinues(self, standing: Standing, has_passed: bool) -> bool:
        """Return whether this result ends acceptance under the scheme, until the supplier has improved."""
        return False

    def as_inspected(self, standing: Standing, severity: str) -> Standing:
        """Return the standing in which a lot counts that was inspected at another severity than the one due."""
        return standing

    @property
    def most_draws(self) -> int:
        return max(plan.most_draws for plan in self.staged)

    @property
    def staged(self) -> tuple[Plan, ...]:
        return tuple(dict.fromkeys(plan for each in self.severities.values() for plan in (each.plan, each.passing)))

    def _passing(self, acceptance: Callable[[Plan], np.ndarray]) -> BySeverity:
        return {name: acceptance(each.passing) for name, each in self.severities.items()}

    def _passing_on(self, lot: Lot) -> BySeverity:
        wide = lot.widened(self.most_draws)
        return self._passing(lambda plan: np.array([figures(wide, plan).accept_probability]))

    def _plans_met(self, passing: BySeverity) -> list[tuple[np.ndarray, Plan]]:
        """Return each staged plan after the share of lots that meet it."""
        met = []
        for name, share in self.shares(passing).items():
            plan, _, frequency = self.severities[name]
            met.append((share * frequency, plan))
            if frequency < 1:
                met.append((share * (1 - frequency), SKIPPED))
        return met

    def curves(self, walker: PlanWalker, rates: np.ndarray) -> Curves:
        own = {plan: walker.curves(plan, rates) for plan in self.staged}
        met = self._plans_met(self._passing(lambda plan: own[plan].accept_probability))
        own[SKIPPED] = walker.untested(rates)
        return Curves.mixed([(share, own[plan]) for share, plan in met])

    def mixture(self, lot: Lot) -> Mixture:
        self.require_priced()
        return [(share.item(), plan) for share, plan in self._plans_met(self._passing_on(lot)) if share.item() > 0]

    def switching_figures(self, passing: BySeverity, lots_per_year: int | None) -> list[ExtraFigure]:
        """Return what the switching rules come to, given the chance that a lot passes at each severity."""
        return [ExtraFigure(f"share_{name}", f"On {name}", share) for name, share in self.shares(passing).items()]

    def extra_figures(self, walker: PlanWalker, rates: np.ndarray, lots_per_year: int | None) -> list[ExtraFigure]:
        passing = self._passing(lambda plan: walker.curves(plan, rates).accept_probability)
        return self.switching_figures(passing, lots_per_year)

    def extra_figures_on(self, lot: Lot, lots_per_year: int | None) -> list[ExtraFigure]:
        return self.switching_figures(self._passing_on(lot), lots_per_year)

    def to_dict(self) -> JsonObject:
        return {"severities": {name: each.to_dict() for name, each in self.severities.items()}}
