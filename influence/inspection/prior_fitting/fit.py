"""The choice between the priors fitted to a record."""

from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from influence.engine import log_sum
from influence.formats.spreadsheets.lot_records import Records
from influence.formats.spreadsheets.rows import Entry
from influence.inspection.prior_fitting.agreement import Agreement, agreements_with
from influence.inspection.prior_fitting.drift import ProcessChange
from influence.inspection.prior_fitting.excursions import fit_excursions
from influence.inspection.prior_fitting.hyperprior import VAGUE, Hyperprior
from influence.inspection.prior_fitting.likelihood import RecordLikelihood
from influence.inspection.prior_fitting.limits import require_limits
from influence.inspection.prior_fitting.recent import RecentLots, require_sampled, sampled
from influence.inspection.prior_fitting.shapes import FittedPrior, fit_shape
from influence.inspection.prior_fitting.splits import SplittingColumn, splitting_column
from influence.model.budget.limits import Limits
from influence.model.display import Displayed
from influence.model.distributions.lot_sampling import Sampling
from influence.model.json_types import JsonObject

CLEAN_ODDS = 3.0  # how much better a share of clean lots must explain the record
EXCURSION_ODDS = 10.0  # and excursions, than either other shape
FEWEST_FOR_EXCURSIONS = 8  # lots
POOR_FIT = 0.01  # a p-value
IMPLAUSIBLE = 1e-3  # the chance of so few or so many positives, under the test as it is stated


@frozen(eq=False, repr=False)
class Fit(Displayed):
    """A prior for an inspection, fitted to the past lots since the process last changed.

    Attributes:
        prior: The chosen prior, as an inspection file takes it.
        candidates: Each `FittedPrior` tried: plain, with clean lots and, if the record allows, with excursions.
        chosen: The position of the chosen one among them.
        agreements: How well each of them agrees with the record.
        change: The last `ProcessChange`, or None if the record is steady.
        split: A column whose groups differ in quality, if there is one.
        warnings: Reasons to doubt the fit.
    """

    recent: RecentLots
    test: Sampling
    candidates: tuple[FittedPrior, ...]
    shows_defects: bool  # whether it has more positives than a run of clean lots would
    split: SplittingColumn | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, records: Records, test: Sampling, limits: Limits, whole_record: bool = False) -> "Fit":
        """Fit a record that is in order, from its last change on, unless the `whole_record` is to count."""
        recent, split, notes = undivided(records, test, limits, whole_record)
        return evolve(cls.of_recent(recent, test), split=split, notes=notes)

    @classmethod
    def of_recent(cls, recent: RecentLots, test: Sampling, belief: Hyperprior = VAGUE) -> "Fit":
        """Fit each shape to the lots since the last change."""
        record = RecordLikelihood(recent.drawn, recent.found, test)
        candidates = [fit_shape(record, with_clean, belief) for with_clean in (False, True)]
        shows_defects = bool(max(each.log_evidence for each in candidates) > record.if_clean @ record.lots)
        if shows_defects and len(recent.drawn) >= FEWEST_FOR_EXCURSIONS:
            candidates.append(fit_excursions(record, candidates[0], belief))
        return cls(recent, test, tuple(candidates), shows_defects)

    @property
    def drawn(self) -> np.ndarray:
        """The sample size of each lot that was fitted."""
        return self.recent.drawn

    @property
    def found(self) -> np.ndarray:
        """The positives in each lot that was fitted."""
        return self.recent.found

    @property
    def change(self) -> ProcessChange | None:
        return self.recent.change

    @property
    def chosen(self) -> int:
        """The position of the chosen candidate. A record without defects cannot set clean lots apart."""
        plain, with_clean, *with_excursions = (each.log_evidence for each in self.candidates)
        if with_excursions and with_excursions[0] - max(plain, with_clean) > np.log(EXCURSION_ODDS):
            return 2
        return 1 if self.shows_defects and with_clean - plain > np.log(CLEAN_ODDS) else 0

    @property
    def best(self) -> FittedPrior:
        """The chosen candidate."""
        return self.candidates[self.chosen]

    @property
    def prior(self) -> str:
        return self.best.prior

    @cached_property
    def agreements(self) -> tuple[Agreement, ...]:
        return agreements_with(self.candidates, self.drawn, self.found, self.test)

    @property
    def supports(self) -> list[float]:
        """The probability of each candidate given the record, if they were equally likely before."""
        evidence = np.array([each.log_evidence for each in self.candidates])
        return log_sum(evidence, (0,))[1].tolist()

    @property
    def warnings(self) -> list[str]:
        return self.doubts(among=1)

    def doubts(self, among: int) -> list[str]:
        """Return the warnings on one `among` so many fits, of which a few would fail a test by chance."""
        from scipy.special import bdtr

        warnings, p_value = [], self.agreements[self.chosen].p_value
        drawn, found, test = int(self.drawn.sum()), int(self.found.sum()), self.test
        if bdtr(found, drawn, 1 - test.specificity) < IMPLAUSIBLE / among:
            warnings.append("the record has fewer positives than false alarms alone would give; check the specificity")
        if bdtr(drawn - found, drawn, 1 - test.sensitivity) < IMPLAUSIBLE / among:
            warnings.append(
                "the record has more positives than wholly defective lots would give; check the sensitivity"
            )
        if p_value is not None and p_value < POOR_FIT / among:
            warnings.append("the prior fits the record poorly; look for a mix of suppliers, materials or tests")
        return warnings

    def summary(self) -> dict[str, Entry]:
        """Return the figures that an exported table has for it, by heading."""
        change = self.change
        return {
            "lots_fitted": len(self.drawn),
            "drawn": int(self.drawn.sum()),
            "found": int(self.found.sum()),
            "mean_rate": self.best.mean,
            "rate_95": self.best.rate_below(0.95),
            "prior": self.prior,
            "changed_on": change.date if change else None,
            "changed_at_line": change.line if change else None,
            "lots_before_change": change.lots_before if change else None,
        }

    def table(self) -> tuple[list[str], list[list[Entry]]]:
        """Return the headings and the one row to export."""
        summary = self.summary()
        return list(summary), [list(summary.values())]

    def to_dict(self) -> JsonObject:
        """Return the prior and the shapes tried as JSON."""
        return {
            "prior": self.prior,
            "mean_rate": self.best.mean,
            "lots": len(self.drawn),
            "drawn": int(self.drawn.sum()),
            "found": int(self.found.sum()),
            "sensitivity": self.test.sensitivity,
            "specificity": self.test.specificity,
            "change": self.change.to_dict() if self.change else None,
            "split": self.split.to_dict() if self.split else None,
            "candidates": [
                {
                    **each.to_dict(),
                    "chosen": at == self.chosen,
                    "p_value": fit.p_value,
                    "classes": [
                        {"found_from": low, "observed": seen, "expected": due}
                        for low, seen, due in zip(fit.lows, fit.observed.tolist(), fit.expected.tolist())
                    ],
                }
                for at, (each, fit) in enumerate(zip(self.candidates, self.agreements))
            ],
            "notes": list(self.notes),
            "warnings": self.warnings,
        }

    def __repr__(self) -> str:
        return f"Fit(prior={self.prior!r})"


def undivided(
    records: Records, test: Sampling, limits: Limits, whole_record: bool
) -> tuple[RecentLots, SplittingColumn | None, tuple[str, ...]]:
    """Return the lots to fit as one, any column that would divide them, and the notes on the record."""
    require_sampled(records)
    lots, notes = sampled(records), records.notes
    require_limits([lots], test, limits)
    split = splitting_column(lots)
    if split and split.sorts_record and not lots.dates and not whole_record:
        whole_record = True
        notes = (*notes, f"The rows are sorted by '{split.heading}', so no change over time is looked for.")
    recent = RecentLots.of(lots, whole_record)
    return recent, split, (*notes, *recent.notes)
