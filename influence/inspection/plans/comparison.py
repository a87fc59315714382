"""The best plans of each kind side by side, with the user's own."""

import math
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from attrs import evolve, frozen

from influence.inspection.counts_problem import CountsProblem
from influence.inspection.lots.lot import Lot
from influence.inspection.operating_curves.assessment import Assessment
from influence.inspection.operating_curves.process import Process
from influence.inspection.operating_curves.risk_points import RiskPoints
from influence.inspection.plans import optimum
from influence.inspection.plans.figures import Figures, figures, perfect_information_bound
from influence.inspection.plans.plan import Plan
from influence.inspection.plans.procedure import AnyPlan, procedure_of
from influence.inspection.plans.sequential import fixed_batch, sequential_value
from influence.model.budget.limits import result_or_refusal, unless_refused
from influence.model.display import Displayed
from influence.model.errors import InfluenceError, LimitError
from influence.model.json_types import JsonObject
from influence.model.remedies import CommandLine
from influence.model.tolerance import MEAN_DRAWS_ROUNDING

SIDE_SHARE = 1 / 8  # of the time limit, for each figure that the answer can do without
_MOST_TYPED_STAGES = 10
_LONGEST_EXTENDED = 1000  # past so many draws, a higher max_draws is not tried
_NOTABLE_GAIN = 1e-4  # of the usual payoff; less would not show in a rounded figure

PlanKind = TypeVar("PlanKind", bound=AnyPlan, covariant=True)


class Judged(NamedTuple, Generic[PlanKind]):
    """A plan with its figures. `regret` is what it loses per lot beside the best plan."""

    plan: PlanKind
    figures: Figures
    regret: float
    cut_short: bool = False  # more draws than max_draws would be worth more

    @property
    def expected_utility(self) -> float:
        return self.figures.expected_utility

    def to_dict(self) -> JsonObject:
        procedure = procedure_of(self.plan)
        return {
            **self.figures.to_dict(),
            "regret": self.regret if np.isfinite(self.regret) else None,
            **procedure.terms(),
            "plan": procedure.short_text(_MOST_TYPED_STAGES),
            "cut_short": self.cut_short,
            **procedure.to_dict(),
        }


@frozen(eq=False, repr=False)
class PlanComparison(Displayed):
    """The best plans for an inspection, side by side. Each is a `Judged`: a `plan`, its `figures` and its `regret`.

    Attributes:
        best: The best plan, under the simplest name that it has.
        no_test: The best verdict without a sample.
        single: The best plan with one sample; `by_size` has the value of each size.
        double: The best plan with two samples, or None if the search was past the limits.
        sequential: The best plan with any number of stages.
        batch: The size of the sequential plan's stages, or None if each has the size that is best for it.
        limited: The best single plan within the `risks`, if any were asked for.
        against: The plans that were given.
        perfect_information: The figures that no plan can beat, or None if they were past the limits.
        omitted: Why something was left out.
        lots_per_year: The lots that come in a year, if that was given.
    """

    problem: CountsProblem
    no_test: Judged[Plan]
    single: Judged[Plan]
    double: Judged[Plan] | None
    sequential: Judged[Plan]
    batch: int | None
    perfect_information: Figures | None
    limited: Judged[Plan] | None
    risks: RiskPoints | None
    against: tuple[Judged[AnyPlan], ...]
    by_size: np.ndarray
    omitted: tuple[str, ...]
    lots_per_year: int | None = None

    @classmethod
    def of(
        cls,
        problem: CountsProblem,
        against: Sequence[AnyPlan] = (),
        batch: int | None = None,
        risks: RiskPoints | None = None,
        lots_per_year: int | None = None,
    ) -> "PlanComparison":
        """Find the best plans, and judge them and the plans `against` them."""
        lot = problem.lot
        batch = fixed_batch(lot, batch)
        plans = [optimum.best_single(lot, 0, "no test"), optimum.best_single(lot), optimum.best_sequential(lot, batch)]
        if risks:
            plans.append(_limited(lot, risks))
        omitted = []
        double = result_or_refusal(optimum.best_double, lot)
        if isinstance(double, LimitError):
            omitted.append(double.describe(CommandLine(keywords=())))
        else:
            plans.append(double)
        informed = unless_refused(perfect_information_bound, _hurried(lot))
        if informed is None:
            omitted.append("the ceiling of perfect information would take long here; a higher time limit adds it")
        found = {plan.name: (plan, figures(lot, plan)) for plan in plans}
        best = max(own.expected_utility for _, own in found.values())
        if best == -np.inf:
            raise InfluenceError("every plan can reach a forbidden payoff; allow a verdict for every count")
        cut = _cut_short(lot, batch, found)

        def judged(plan: AnyPlan, own: Figures) -> Judged:
            differs = lot.differs(best, own.expected_utility)
            return Judged(plan, own, best - own.expected_utility if differs else 0.0, plan.name in cut)

        rows = {name: judged(*each) for name, each in found.items()}
        longest = max([plan.most_draws for plan in against], default=0)
        wide = lot.widened(longest)
        return cls(
            problem,
            no_test=rows["no test"],
            single=rows["single"],
            double=rows.get("double"),
            sequential=rows["sequential"],
            batch=batch,
            perfect_information=informed,
            limited=rows.get("limited"),
            risks=risks,
            against=tuple(judged(plan, figures(wide, plan)) for plan in against),
            by_size=optimum.single_values(lot),
            omitted=tuple(omitted),
            lots_per_year=lots_per_year,
        )

    @property
    def lot(self) -> Lot:
        return self.problem.lot

    @property
    def best(self) -> Judged[Plan]:
        """The sequential plan, under the simplest name that it has. Only a fixed batch lets another beat it."""
        winners = [
            each for each in (self.no_test, self.single, self.double, self.sequential) if each and not each.regret
        ]
        if self.sequential.regret:
            return winners[0]
        draws = self.sequential.figures.expected_draws
        return next(
            each for each in winners if math.isclose(each.figures.expected_draws, draws, rel_tol=MEAN_DRAWS_ROUNDING)
        )

    @property
    def is_held_to_batches(self) -> bool:
        """Whether the sequential plan was given a batch size that it would not have chosen."""
        return self.batch != fixed_batch(self.lot, None)

    def per_year(self, per_lot: float) -> float | None:
        """Return an amount for each lot as one for a year, or None if it is infinite or the lots are not counted."""
        return per_lot * self.lots_per_year if self.lots_per_year and math.isfinite(per_lot) else None

    def _judged_json(self, judged: Judged[AnyPlan]) -> JsonObject:
        content = judged.to_dict()
        for each in procedure_of(judged.plan).extra_figures_on(self.lot, self.lots_per_year):
            content[each.key] = each.values.item()
        if self.lots_per_year:
            content["yearly_utility"] = self.per_year(judged.expected_utility)
            content["yearly_regret"] = self.per_year(judged.regret)
        return content

    def saving_by_single(self, judged: Judged) -> float:
        """Return what a change from this plan to the best single one saves per lot."""
        return judged.regret - self.single.regret

    def gain_over_no_test(self, size: int) -> float | None:
        """Return what one sample of this size gains, or None if it or no test can reach a forbidden payoff."""
        value, untested = self.by_size[size], self.by_size[0]
        return float(value - untested) if min(value, untested) > -np.inf else None

    def assessment(self, judged: Judged) -> Assessment:
        """Return a plan's operating curves for this lot and test. They are worked out only when they are read."""
        return Assessment(judged.plan, Process.of_lot(self.lot.sampling), self.lot.limits)

    def to_dict(self) -> JsonObject:
        """Return the comparison as JSON."""
        lot = self.lot
        return {
            "unit": lot.diagram.model.unit,
            "best": self.best.plan.name.replace(" ", "_"),
            "no_test": self._judged_json(self.no_test) | {"verdict": lot.verdicts[lot.best_verdict(0)[0]]},
            "single": self._judged_json(self.single),
            "double": self._judged_json(self.double) if self.double else None,
            "sequential": self._judged_json(self.sequential) | {"batch": self.batch},
            "perfect_information": self.perfect_information.to_dict() if self.perfect_information else None,
            "limited": self._judged_json(self.limited) if self.limited else None,
            "against": [{"name": each.plan.name, **self._judged_json(each)} for each in self.against],
            "by_sample_size": [value if value > -np.inf else None for value in self.by_size.tolist()],
            "conforming": lot.conforming_rule,
            "conforming_probability": lot.conforming_probability,
            "lots_per_year": self.lots_per_year,
            "omitted": list(self.omitted),
        }

    def __repr__(self) -> str:
        return f"PlanComparison(best={self.best.plan.name!r}, expected_utility={self.best.expected_utility!r})"


def _hurried(lot: Lot) -> Lot:
    """Return the lot with the time limit for a figure that the answer can do without."""
    return evolve(lot, limits=lot.limits.with_seconds(lot.limits.seconds * SIDE_SHARE))


def _cut_short(lot: Lot, batch: int | None, found: dict[str, tuple[Plan, Figures]]) -> set[str]:
    """Return the names of the plans that use every draw allowed, or would gain from a limit up to twice as high."""
    more = lot.most + min(max(lot.most, 10), 500)
    more = more if lot.sampling.replacement else min(more, lot.sampling.lot_size)
    if more == lot.most:
        return set()
    cut = {name for name, (plan, _) in found.items() if name != "no test" and plan.most_draws == lot.most}
    if lot.most > _LONGEST_EXTENDED:
        return cut
    values = unless_refused(_best_values, _hurried(lot.widened(more)), batch)
    for name, value in (values or {}).items():
        _, own = found[name]
        if value > own.expected_utility + _NOTABLE_GAIN * lot.scale:
            cut.add(name)
        else:
            cut.discard(name)
    return cut


def _limited(lot: Lot, risks: RiskPoints) -> Plan:
    """Return the best single plan within the risks: at the rates given, or else among all good and all bad lots."""
    at_aql, at_rql = risks.defective(lot.sampling.lot_size)
    good = _chance_given(lot, at_aql, lot.conforms)
    bad = _chance_given(lot, at_rql, ~lot.conforms)
    plan = optimum.best_limited(lot, good, bad, risks.alpha, risks.beta)
    if plan is None:
        raise InfluenceError(
            f"no single plan of up to {lot.most:,} draws keeps within these risks; raise them, or max_draws"
        )
    return plan


def _chance_given(lot: Lot, defective: int | None, among: np.ndarray) -> np.ndarray:
    """Return P(found | drawn) for a lot with so many `defective` units or, without a number, for one `among` these."""
    weights = np.where(among, lot.prior, 0)
    if defective is not None:
        weights = np.bincount([defective], minlength=len(lot.prior))
    if not weights.any():
        return np.zeros(lot.chance.shape)
    return evolve(lot, prior=weights / weights.sum()).chance


def _best_values(lot: Lot, batch: int | None) -> dict[str, float]:
    """Return the expected utility of the best single and the best sequential plan."""
    return {"single": optimum.single_values(lot).max(), "sequential": sequential_value(lot, batch)}
