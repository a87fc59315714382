"""The single-sampling scheme of MIL-STD-105E and ANSI/ASQ Z1.4: its three plans and its switching rules."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from influence.inspection.plans.plan import Plan
from influence.inspection.plans.procedure import ExtraFigure, PlanContext, Severity
from influence.inspection.procedures import z14_tables as tables
from influence.inspection.procedures.scheme import BySeverity, Scheme, Standing
from influence.inspection.procedures.z14_tables import NORMAL, REDUCED, TIGHTENED
from influence.model.errors import InfluenceError, listed
from influence.model.formula.numerals import read_number
from influence.model.json_types import JsonObject
from influence.model.remedies import Use
from influence.model.tolerance import LONG_SUM_DECIMALS

FORM = "write z1.4:LEVEL,AQL as in z1.4:II,1.0, and add ,no-reduced to leave reduced inspection out"
WINDOW = 5  # two rejections among so many lots on normal lead to tightened
TO_LEAVE_TIGHTENED, TO_REDUCE = 5, 10  # lots accepted in a row
TO_DISCONTINUE = 5  # lots rejected in one spell on tightened
HIGHEST_PERCENT_DEFECTIVE = 10  # a higher AQL is in defects per hundred units


@frozen(eq=False)
class StandardScheme(Scheme):
    """The Z1.4 scheme for one inspection level, AQL and lot size."""

    name: str
    severities: Mapping[str, Severity]
    level: str
    aql: str
    lot_size: int

    depends_on_lot_size = True
    can_be_discontinued = True

    @property
    def code_letter(self) -> str:
        return tables.code_letter(self.level, self.lot_size)

    @property
    def rule(self) -> str:
        return (
            f"follow Z1.4 at level {self.level} and AQL {self.aql}, with code letter {self.code_letter} "
            f"for lots of {self.lot_size:,}"
        )

    @property
    def notes(self) -> list[str]:
        notes = [
            f"Start on normal. Two lots rejected among {WINDOW} or fewer lead to tightened, and {TO_LEAVE_TIGHTENED} "
            f"accepted in a row lead back. With {TO_DISCONTINUE} rejected in one spell on tightened, acceptance is "
            "discontinued."
        ]
        if REDUCED in self.severities:
            notes.append(
                f"{TO_REDUCE} accepted in a row on normal lead to reduced. There, a count above the acceptance number "
                "leads back to normal, and the lot is rejected only from the rejection number."
            )
        if whole := [name for name, each in self.severities.items() if each.plan.most_draws == self.lot_size]:
            notes.append(f"The sample is the whole lot on {listed(whole)}: every unit is inspected.")
        return [
            *notes,
            "Figures are long-run averages in which discontinuation is not followed.",
            "Where a contract names the standard, its own text governs.",
        ]

    def after(self, standing: Standing, has_passed: bool) -> Standing:
        severity, passed, rejected = standing
        if severity == REDUCED:
            return standing if has_passed else Standing(NORMAL)
        if severity == TIGHTENED:
            if not has_passed:
                return Standing(TIGHTENED, 0, (rejected + 1) % TO_DISCONTINUE)
            return Standing(NORMAL) if passed + 1 == TO_LEAVE_TIGHTENED else Standing(TIGHTENED, passed + 1, rejected)
        if not has_passed:
            return Standing(TIGHTENED) if rejected else Standing(NORMAL, 0, 1)
        if passed + 1 >= TO_REDUCE:
            return Standing(REDUCED) if REDUCED in self.severities else Standing(NORMAL, TO_REDUCE)
        return Standing(NORMAL, passed + 1, rejected if passed + 1 < WINDOW - 1 else 0)

    def discontinues(self, standing: Standing, has_passed: bool) -> bool:
        return standing.severity == TIGHTENED and not has_passed and standing.rejected + 1 == TO_DISCONTINUE

    def as_inspected(self, standing: Standing, severity: str) -> Standing:
        # Reduced inspection is an option. A lot on which it was not taken up is one more on normal.
        return Standing(NORMAL, TO_REDUCE) if (standing.severity, severity) == (REDUCED, NORMAL) else standing

    def outlook(self, standing: Standing) -> str:
        severity, passed, rejected = standing
        if severity == REDUCED:
            return "One count above the acceptance number leads back to normal."
        if severity == TIGHTENED:
            return (
                f"Normal returns after {TO_LEAVE_TIGHTENED - passed} more accepted in a row. "
                f"Acceptance is discontinued after {TO_DISCONTINUE - rejected} more rejected."
            )
        if rejected:
            left = WINDOW - 1 - passed
            return (
                f"A rejection {'of the next lot' if left == 1 else f'among the next {left} lots'} leads to tightened."
            )
        if REDUCED in self.severities:
            return f"Reduced inspection is allowed after {TO_REDUCE - passed} more accepted in a row."
        return f"Two lots rejected among {WINDOW} lead to tightened."

    @cached_property
    def _standings(self) -> list[Standing]:
        """Every standing that can be reached, from the start on."""
        standings = [Standing()]
        for standing in standings:
            following = (self.after(standing, has_passed) for has_passed in (True, False))
            standings += [each for each in following if each not in standings]
        return standings

    def _transitions(self, passing: BySeverity, stops: bool) -> np.ndarray:
        """Return the chances as [quality, from, to]. If it `stops`, a discontinuation leads to no standing."""
        standings = self._standings
        chances = np.zeros((len(passing[NORMAL]), len(standings), len(standings)))
        for at, standing in enumerate(standings):
            passes = passing[standing.severity]
            for has_passed, chance in ((True, passes), (False, 1 - passes)):
                if not (stops and self.discontinues(standing, has_passed)):
                    chances[:, at, standings.index(self.after(standing, has_passed))] += chance
        return chances

    def shares(self, passing: BySeverity) -> BySeverity:
        count = len(self._standings)
        # The stationary distribution: what flows in flows out, and one such balance gives way to the sum being 1.
        balances = self._transitions(passing, stops=False).transpose(0, 2, 1) - np.eye(count)
        balances[:, 0] = 1
        stationary = np.linalg.inv(balances)[:, :, 0].round(LONG_SUM_DECIMALS).clip(0, 1)
        stationary /= stationary.sum(1, keepdims=True)
        severities = np.array([standing.severity for standing in self._standings])
        return {name: stationary[:, severities == name].sum(1).clip(0, 1) for name in self.severities}

    def discontinuation(self, passing: BySeverity, lots: int) -> np.ndarray:
        """Return the chance that acceptance is discontinued within so many lots of a start on normal."""
        going_on = self._transitions(passing, stops=True)
        stopping = (self._transitions(passing, stops=False) - going_on).sum(2)
        # With one more state, which is never left, a small chance keeps its digits.
        chain = np.pad(going_on, ((0, 0), (0, 1), (0, 1)))
        chain[:, :-1, -1], chain[:, -1, -1] = stopping, 1
        return np.linalg.matrix_power(chain, lots)[:, 0, -1].clip(0, 1)

    def switching_figures(self, passing: BySeverity, lots_per_year: int | None) -> list[ExtraFigure]:
        shares = super().switching_figures(passing, lots_per_year)
        if lots_per_year is None:
            return shares
        chance = self.discontinuation(passing, lots_per_year)
        return [*shares, ExtraFigure("discontinuation_probability", "Discontinued in a year", chance)]

    def to_dict(self) -> JsonObject:
        return {"level": self.level, "aql": float(self.aql), "code_letter": self.code_letter, **super().to_dict()}


def read(arguments: list[str], context: PlanContext) -> StandardScheme:
    """Read the level, the AQL and any `no-reduced`, and look up the plans for the lot's size."""
    options = [word.lower() for word in arguments[2:]]
    if len(arguments) < 2 or options not in ([], ["no-reduced"]):
        raise InfluenceError(FORM)
    level, aql, lot_size = _level(arguments[0]), _aql(arguments[1]), context.lot_size
    if lot_size is None:
        raise InfluenceError("the standard's sample depends on the size of the lot", remedies=[Use("lot_size", "N")])
    if lot_size < 2:
        raise InfluenceError("the standard's tables start at lots of 2")
    names = (NORMAL, TIGHTENED) if options else (NORMAL, TIGHTENED, REDUCED)
    severities = {name: _severity(name, level, aql, lot_size) for name in names}
    return StandardScheme(",".join([f"z1.4:{level}", aql, *options]), severities, level, aql, lot_size)


def _level(word: str) -> str:
    for level in tables.LEVELS:
        if word.upper() in (level, level.replace("-", "")):
            return level
    raise InfluenceError(f"'{word}' is no inspection level; the levels are {listed(tables.LEVELS)}")


def _aql(word: str) -> str:
    for aql in tables.AQLS:
        if read_number(word.removesuffix("%")) == float(aql):
            return aql
    raise InfluenceError(f"the tables have no AQL '{word}'; in percent, they have {', '.join(tables.AQLS)}")


def _severity(name: str, level: str, aql: str, lot_size: int) -> Severity:
    n, accept, reject = tables.single_plan(name, tables.code_letter(level, lot_size), aql)
    counts_defects = float(aql) > HIGHEST_PERCENT_DEFECTIVE
    plans = {c: evolve(Plan.single(min(n, lot_size), c), counts_defects=counts_defects) for c in {accept, reject - 1}}
    return Severity(plans[reject - 1], plans[accept])
