"""Each group's best plan, and what a change to it saves."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial
from importlib import import_module
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from influence.analysis.batch.runner import Runner
from influence.analysis.suppliers.lot_classes import (
    LOT_SIZE,
    ClassPlans,
    LotClass,
    PlanInUse,
    lot_classes,
    require_samples_fit,
)
from influence.formats.records.groups import Labels
from influence.formats.spreadsheets.lot_records import Records
from influence.formats.spreadsheets.rows import Entry
from influence.inspection.counts_problem import CountsProblem
from influence.inspection.plans.row_settings import RowSettings
from influence.inspection.prior_fitting.fit import Fit
from influence.inspection.prior_fitting.group_fits import GroupFits, LotGroup, divided, group_name
from influence.model.display import Displayed
from influence.model.errors import listed, located
from influence.model.json_types import JsonObject

YEAR = timedelta(days=365.25)
SHORTEST_SPAN = timedelta(days=28)  # of a record whose dates tell the lots in a year
MAIN_SHARE = 0.8  # of the saving
LIKE_DRAWS = 1.2  # the factor within which the plan in use should draw what the record did


class GroupPlan(NamedTuple):
    """One group: its `labels`, its `fit`, and the plans for each of its `classes` of lots."""

    labels: Labels
    fit: Fit
    classes: list[ClassPlans]

    @property
    def lots(self) -> int:
        """The number of its lots in the record."""
        return sum(each.lot_count for each in self.classes)

    @property
    def usual(self) -> ClassPlans:
        """The class that has the most lots."""
        return max(self.classes, key=lambda each: each.lot_count)

    @property
    def saving(self) -> float:
        """What the best single plans save on the lots of the record."""
        return sum(each.saving for each in self.classes)

    @property
    def sequential_saving(self) -> float:
        """Likewise for the best sequential plans."""
        return sum(each.sequential_saving for each in self.classes)


class PlanningTerms(NamedTuple):
    """What the user has said about the job. `against` names the plan that is `in_use`."""

    by: Sequence[str]
    whole_record: bool
    against: str | None
    has_reduced: bool  # whether that is a scheme with reduced inspection
    in_use: PlanInUse | None
    batch: int | None
    lots_per_year: int | None


@frozen(eq=False, repr=False)
class GroupPlans(Displayed):
    """The best plan for each group of a record, beside the plan in use.

    Attributes:
        groups: Each `GroupPlan`, with the largest saving first.
        period: The dates of the first and the last lot, if the record has dates.
        years: How many years' lots the record holds, or None if that is not known.
        yearly_saving: What the best single plans save in a year, or None if the years are not known.
        fits: The groups' priors.
        warnings: Reasons to doubt a prior or a plan.
    """

    problem: CountsProblem
    source: str | None
    terms: PlanningTerms
    groups: list[GroupPlan]
    fits: GroupFits
    period: tuple[date, date] | None
    years: float | None
    unsized: int  # the lots that have the inspection's size, as their rows give none

    @classmethod
    def of(
        cls, problem: CountsProblem, records: Records, settings: list[RowSettings], terms: PlanningTerms, runner: Runner
    ) -> "GroupPlans":
        """Fit and plan each group of lots that are in order. `settings` are the parameters that each row sets."""
        test = problem.lot.sampling
        require_samples_fit(records, settings, problem)
        with located(records.source):
            groups, notes = divided(records, terms.by, test, runner.limits, terms.whole_record)
        by_line = dict(zip(records.lines, settings))
        pieces = [
            (group, lot_classes(group.lots, [by_line[line] for line in group.lots.lines], test.lot_size))
            for group in groups
        ]
        # The time left is judged by the first groups, so those with large lots would overstate it.
        pieces.sort(key=lambda piece: sum(lots.mean_size for lots in piece[1]))
        import_module("scipy.optimize")  # likewise, its loading must not count as a group's work
        work = partial(_planned, evolve(problem, limits=problem.limits.quiet()), terms)
        planned = runner.map(f"planning for {len(groups):,} groups", work, pieces, problem.lot.bytes_held)
        headings = tuple(map(records.heading, terms.by))
        by_labels = {each.labels: each for each in planned}
        planned = [by_labels[group.labels] for group in groups]
        fits = GroupFits(headings, {each.labels: each.fit for each in planned}, test, notes)
        planned.sort(key=lambda each: -each.saving)
        unsized = sum(LOT_SIZE not in own for own in settings)
        period = (records.dates[0].date(), records.dates[-1].date()) if records.dates else None
        return cls(problem, records.source, terms, planned, fits, period, _years(records, terms.lots_per_year), unsized)

    @property
    def lots(self) -> int:
        """The number of lots in all groups."""
        return sum(group.lots for group in self.groups)

    @property
    def classes(self) -> list[ClassPlans]:
        """The classes of lots of all groups."""
        return [each for group in self.groups for each in group.classes]

    @property
    def present_utility(self) -> float:
        """The expected utility of the lots of the record under the plan in use."""
        return sum(each.lot_count * each.present_utility for each in self.classes)

    def per_period(self, on_record: float) -> float:
        """Return an amount for the lots of the record as one for a year or, if the years are not known, as it is."""
        return on_record / (self.years or 1)

    @property
    def saving(self) -> float:
        """What the best single plans save on the lots of the record."""
        return sum(group.saving for group in self.groups)

    @property
    def sequential_saving(self) -> float:
        """Likewise for the best sequential plans."""
        return sum(group.sequential_saving for group in self.groups)

    @property
    def yearly_saving(self) -> float | None:
        return self._yearly(self.saving)

    def _yearly(self, on_record: float) -> float | None:
        return on_record / self.years if self.years else None

    @property
    def main_groups(self) -> list[GroupPlan]:
        """The fewest groups that give most of the saving."""
        running = np.cumsum([group.saving for group in self.groups])
        return self.groups[: np.searchsorted(running, MAIN_SHARE * running[-1]) + 1]

    @property
    def draws(self) -> tuple[float, float]:
        """The units that the plan in use draws from the lots of the record, and those after the changes advised."""
        classes = self.classes
        advised = [each.single.most_draws if each.saving else each.present_draws for each in classes]
        counts = [each.lot_count for each in classes]
        return float(np.dot(counts, [each.present_draws for each in classes])), float(np.dot(counts, advised))

    @property
    def warnings(self) -> list[str]:
        warnings = [*self.problem.warnings, *self.fits.warnings]
        if cut := [group_name(group.labels) for group in self.groups if any(each.cut_short for each in group.classes)]:
            warnings.append(f"for {listed(cut)}, a best plan uses every draw allowed; a higher max_draws may pay")
        expected, drawn = self.draws[0], sum(int(each.lots.drawn.sum()) for each in self.classes)
        if self.terms.against and not expected / LIKE_DRAWS <= drawn <= expected * LIKE_DRAWS:
            hint = "; if lots never go on reduced inspection, add ,no-reduced to it"
            warnings.append(
                f"the record drew {drawn:,} units where {self.terms.against} would draw about {expected:,.0f}, so it "
                f"may not be the plan in use{hint if self.terms.has_reduced and drawn > expected else ''}"
            )
        return warnings

    def _amounts(self, lots: int, saving: float, sequential_saving: float) -> dict[str, Entry]:
        return {
            "lots": lots,
            "saving": saving,
            "sequential_saving": sequential_saving,
            "lots_per_year": self._yearly(lots),
            "yearly_saving": self._yearly(saving),
            "yearly_sequential_saving": self._yearly(sequential_saving),
        }

    def _class_figures(self, plans: ClassPlans) -> dict[str, Entry]:
        """Return one class's figures by name."""
        return {
            "smallest_lot": int(plans.lots.sizes.min()),
            "largest_lot": int(plans.lots.sizes.max()),
            "mean_lot": plans.lots.mean_size,
            "advice": plans.advice,
            "n": plans.single.most_draws,
            "c": plans.single.acceptance_number if plans.single.most_draws else None,
            "present_draws": plans.present_draws,
            "present_utility": plans.present_utility,
            "single_utility": plans.single_utility,
            "sequential_utility": plans.sequential_utility,
            **self._amounts(plans.lot_count, plans.saving, plans.sequential_saving),
        }

    def table(self) -> tuple[list[str], list[list[Entry]]]:
        """Return the headings and the rows to export: a row for each group and class of lots."""
        names = sorted({name for group in self.groups for each in group.classes for name in each.lots.settings})
        header: list[str] = []
        rows: list[list[Entry]] = []
        for group in self.groups:
            summary = group.fit.summary()
            fitted = {name: summary[name] for name in ("mean_rate", "prior", "changed_on", "changed_at_line")}
            for plans in group.classes:
                own = self._class_figures(plans) | fitted
                header = [*self.fits.by, *names, *own]
                rows.append([*group.labels, *map(plans.lots.settings.get, names), *own.values()])
        return header, rows

    def to_dict(self) -> JsonObject:
        """Return the groups' plans as JSON."""
        groups: list[JsonObject] = [
            {
                "group": dict(zip(self.fits.by, group.labels)),
                "prior": group.fit.prior,
                "mean_rate": group.fit.best.mean,
                "change": group.fit.change.to_dict() if group.fit.change else None,
                **self._amounts(group.lots, group.saving, group.sequential_saving),
                "classes": [{**self._class_figures(each), "set": each.lots.settings} for each in group.classes],
            }
            for group in self.groups
        ]
        return {
            "unit": self.problem.diagram.model.unit,
            "by": list(self.fits.by),
            "against": self.terms.against,
            "years": self.years,
            "present_utility": self.present_utility,
            **self._amounts(self.lots, self.saving, self.sequential_saving),
            "groups": groups,
            "notes": [*self.problem.diagram.model.notes, *self.fits.notes],
            "warnings": self.warnings,
        }

    def __repr__(self) -> str:
        return f"GroupPlans(groups={len(self.groups)}, saving={self.saving!r})"


def _planned(problem: CountsProblem, terms: PlanningTerms, piece: tuple[LotGroup, list[LotClass]]) -> GroupPlan:
    group, classes = piece
    fit = group.fitted(problem.lot.sampling)
    plans = []
    for lots in classes:
        with located(group.lots.source, lots.line, group_name(group.labels)):
            plans.append(ClassPlans.of(problem, lots, fit.best, terms.in_use, terms.batch))
    return GroupPlan(group.labels, fit, plans)


def _years(records: Records, lots_per_year: int | None) -> float | None:
    """Return how many years' lots a record holds. Its span runs one gap between deliveries past its last date."""
    if lots_per_year:
        return len(records.drawn) / lots_per_year
    if not records.dates or (span := records.dates[-1] - records.dates[0]) < SHORTEST_SPAN:
        return None
    deliveries = len(set(records.dates))
    return span / YEAR * deliveries / (deliveries - 1)
