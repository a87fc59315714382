"""The best pooling design of each kind, beside testing each unit alone and the designs in use."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from attrs import evolve, frozen

from influence.inspection.pooling.designs import EACH_ALONE, Assay, NestedPools, PoolArray, PoolDesign
from influence.model.display import Displayed
from influence.model.json_types import JsonObject
from influence.model.tolerance import ROUNDING
from influence.results.accuracy import share_of

INDIVIDUAL, TWO_STAGE, THREE_STAGE, ARRAY = KINDS = ("individual", "two_stage", "three_stage", "array")
NOTABLE_LOSS = 0.1  # of the positives that testing each unit alone would find
OTHER_PREVALENCES = (0.25, 0.5, 1, 2, 4)  # times the one given


class PoolCosts(NamedTuple):
    """The cost of a test, of a positive unit that is missed, and of a negative unit that is reported positive."""

    test: float
    miss: float
    false_alarm: float
    currency: str = ""


class PoolFigures(NamedTuple):
    """A design with its figures, each per unit tested.

    Attributes:
        design: The design, with its `sizes`, its `rounds` and its `text`.
        tests_per_unit: The mean number of tests.
        sensitivity: The share of positive units that it reports.
        specificity: The share of negative units that it clears.
        misses: The share of all units that are positive and not reported.
        false_alarms: The share of all units that are negative and reported.
        positive_predictive_value: The share of the units reported that are positive, or None if it reports none.
        negative_predictive_value: The share of the units cleared that are negative, or None if it clears none.
        cost: The cost of tests and errors, or None if no costs were given.
    """

    design: PoolDesign
    tests_per_unit: float
    sensitivity: float
    specificity: float
    misses: float
    false_alarms: float
    positive_predictive_value: float | None
    negative_predictive_value: float | None
    cost: float | None

    @classmethod
    def of(cls, design: PoolDesign, assay: Assay, costs: PoolCosts | None) -> "PoolFigures":
        """Work out a design's figures."""
        tests, sensitivity, false_alarm = design.outcome(assay)
        found, misses = assay.prevalence * sensitivity, assay.prevalence * (1 - sensitivity)
        false_alarms, cleared = (1 - assay.prevalence) * false_alarm, (1 - assay.prevalence) * (1 - false_alarm)
        cost = costs.test * tests + costs.miss * misses + costs.false_alarm * false_alarms if costs else None
        predictive = share_of(found, false_alarms), share_of(cleared, misses)
        return cls(design, tests, sensitivity, 1 - false_alarm, misses, false_alarms, *predictive, cost)

    def to_dict(self) -> JsonObject:
        design = self.design
        return {**self._asdict(), "design": design.text, "sizes": list(design.sizes) or [1], "rounds": design.rounds}


@frozen(eq=False, repr=False)
class PoolComparison(Displayed):
    """The best pooling designs side by side. Each is a `PoolFigures`.

    Attributes:
        best: The best of all: the cheapest if costs are given, or else that with the fewest tests per positive found.
        by_kind: The best under each of "individual", "two_stage", "three_stage" and "array", or None if no design of
            that kind keeps within the limits.
        against: The designs that were given.
        warnings: Reasons to doubt the choice.
    """

    assay: Assay
    max_pool: int
    max_units: int | None = None
    min_sensitivity: float = 0.0
    costs: PoolCosts | None = None
    in_use: Sequence[PoolDesign] = ()
    units_per_year: int | None = None
    dilution: str | None = None  # the formula of the sensitivity, if it depends on the pool's size

    def figures(self, design: PoolDesign) -> PoolFigures:
        """Return the figures of any design."""
        return PoolFigures.of(design, self.assay, self.costs)

    @property
    def criterion(self) -> str:
        """What each kind's best design has least of. Under dilution, mere tests favour pools that find nothing."""
        if self.costs:
            return "cost"
        return "tests per positive found" if self.dilution else "tests"

    def _score(self, figures: PoolFigures) -> float:
        if figures.cost is not None:
            return figures.cost
        return figures.tests_per_unit / figures.sensitivity if self.dilution else figures.tests_per_unit

    def _designs(self, kind: str) -> Iterator[PoolDesign]:
        """Yield the designs of a kind that keep within the limits on size, the smallest first."""
        largest = min(self.max_pool, self.max_units or self.max_pool)
        if kind == INDIVIDUAL:
            yield EACH_ALONE
        elif kind == TWO_STAGE:
            yield from (NestedPools((size,)) for size in range(2, largest + 1))
        elif kind == THREE_STAGE:
            for inner in range(2, largest // 2 + 1):
                yield from (NestedPools((outer, inner)) for outer in range(2 * inner, largest + 1, inner))
        else:
            arrays = (PoolArray((side, side)) for side in range(2, largest + 1))
            yield from (each for each in arrays if not self.max_units or each.units <= self.max_units)

    def _allowed(self, kind: str) -> Iterator[PoolFigures]:
        """Yield the figures of a kind's designs that find enough positives."""
        least = max(self.min_sensitivity - ROUNDING, 0)
        return (each for each in map(self.figures, self._designs(kind)) if each.sensitivity > least)

    @cached_property
    def by_kind(self) -> dict[str, PoolFigures | None]:
        return {kind: min(self._allowed(kind), key=self._score, default=None) for kind in KINDS}

    @property
    def best(self) -> PoolFigures:
        # Tests are counted per positive found, so that no kind wins by missing more and so retesting less.
        finalists = [each for each in self.by_kind.values() if each]
        return min(
            finalists, key=lambda each: each.tests_per_unit / each.sensitivity if each.cost is None else each.cost
        )

    @property
    def best_kind(self) -> str:
        """The kind of the best design."""
        return next(kind for kind, each in self.by_kind.items() if each is self.best)

    @property
    def alone(self) -> PoolFigures:
        """The figures of testing each unit alone."""
        return self.figures(EACH_ALONE)

    @property
    def against(self) -> list[PoolFigures]:
        return [self.figures(design) for design in self.in_use]

    def saving(self, present: PoolFigures) -> float:
        """Return the cost, or without costs the tests, that the best design saves per unit beside another."""
        if present.cost is None or self.best.cost is None:
            return present.tests_per_unit - self.best.tests_per_unit
        return present.cost - self.best.cost

    def per_year(self, per_unit: float) -> float | None:
        """Return an amount for each unit as one for a year, or None if the units are not counted."""
        return per_unit * self.units_per_year if self.units_per_year else None

    def scores_by_size(self, kind: str) -> dict[int, float]:
        """Return the least of the `criterion` that a kind attains with each size of its largest pool."""
        scores: dict[int, float] = {}
        per_positive = self.assay.prevalence if self.criterion == "tests per positive found" else 1
        for each in self._allowed(kind):
            size, score = max(each.design.sizes, default=1), self._score(each) / per_positive
            scores[size] = min(scores.get(size, score), score)
        return dict(sorted(scores.items()))

    def at_other_prevalences(self) -> list["PoolComparison"]:
        """Return the same question at lower and higher prevalences, with the best design as the one in use."""
        prevalences = [times * self.assay.prevalence for times in OTHER_PREVALENCES]
        assays = [self.assay._replace(prevalence=each) for each in prevalences if each < 1]
        return [evolve(self, assay=assay, in_use=[self.best.design]) for assay in assays]

    @property
    def cost_untested(self) -> float | None:
        """The cost per unit of testing nothing, and so missing every positive, if a miss has a cost."""
        return self.assay.prevalence * self.costs.miss if self.costs and self.costs.miss else None

    @property
    def is_at_limit(self) -> bool:
        """Whether the best design has the largest pool that was tried."""
        return max(self.best.design.sizes, default=1) == self.max_pool

    @property
    def warnings(self) -> list[str]:
        warnings, best, untested = [], self.best, self.cost_untested
        loses_many = best.sensitivity < (1 - NOTABLE_LOSS) * self.alone.sensitivity
        if loses_many and not self.costs and not self.min_sensitivity:
            warnings.append(
                f"the best design finds {best.sensitivity:.0%} of positives, and testing each unit alone "
                f"{self.alone.sensitivity:.0%}; give the cost of a miss, or the least sensitivity that you accept"
            )
        if untested is not None and best.cost is not None and untested < best.cost:
            warnings.append("at these costs it is cheaper to test nothing; check the cost of a miss")
        return warnings

    def _json(self, figures: PoolFigures) -> JsonObject:
        if not self.units_per_year:
            return figures.to_dict()
        cost = None if figures.cost is None else self.per_year(figures.cost)
        return {**figures.to_dict(), "yearly_tests": self.per_year(figures.tests_per_unit), "yearly_cost": cost}

    def to_dict(self) -> JsonObject:
        """Return the designs as JSON."""
        return {
            "prevalence": self.assay.prevalence,
            "criterion": self.criterion,
            "best": self.best_kind,
            **{kind: self._json(figures) if figures else None for kind, figures in self.by_kind.items()},
            "against": [self._json(each) for each in self.against],
            "units_per_year": self.units_per_year,
            "warnings": self.warnings,
        }

    def __repr__(self) -> str:
        return f"PoolComparison(best={self.best.design.text!r}, tests_per_unit={self.best.tests_per_unit!r})"
