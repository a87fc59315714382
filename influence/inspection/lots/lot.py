"""A lot with the worth of each verdict on it."""

from functools import cached_property

import numpy as np
from attrs import frozen

from influence.engine import first_best, log_of
from influence.inspection.lots import counts
from influence.inspection.lots.belief import LotBelief
from influence.inspection.lots.payoffs import Cells, Product, products
from influence.model.errors import located
from influence.model.formula.evaluation import evaluate_condition
from influence.model.specification.inspection import DEFECTIVE
from influence.model.tolerance import LONG_SUM_ROUNDING, ROUNDING


@frozen(eq=False)
class Lot(LotBelief):
    """A belief about a lot, with the payoff of each verdict on each count, and which lots conform."""

    @cached_property
    def _products(self) -> list[list[Product]]:
        _ = self._tables  # its refusal is not about any one payoff
        found = []
        for name, cell in self.inspection.payoffs.items():
            with located(self.diagram.model.source, self.inspection.lines.get(name), name):
                found.append(products(self, cell))
        return found

    def payoffs_at(self, cells: Cells) -> np.ndarray:
        """Return a part of `payoffs`, without working out the rest."""
        possible = self.possible[cells]
        tables = np.zeros((len(self.verdicts), *possible.shape))
        for table, terms in zip(tables, self._products):
            for product in terms:
                table += product.at(cells)
        np.copyto(tables, 0.0, where=~possible)
        return tables

    @cached_property
    def payoffs(self) -> np.ndarray:
        """What each verdict is worth, as [verdict, drawn, found], before the cost of sampling; 0 where impossible."""
        return self.payoffs_at(...)

    @cached_property
    def untested(self) -> np.ndarray:
        """The payoffs as [verdict, defective], with nothing drawn."""
        return np.stack([self.over_lot(cell) for cell in self.inspection.payoffs.values()])

    @cached_property
    def best_payoff(self) -> np.ndarray:
        """What the best verdict is worth, as [drawn, found]."""
        return self.payoffs.max(0)

    @cached_property
    def forbids(self) -> bool:
        """Whether some counts allow no verdict."""
        return bool(self.best_payoff.min() == -np.inf)

    def best_verdict(self, drawn: int | np.ndarray) -> np.ndarray:
        """Return the best verdict for each count of positives among `drawn`."""
        return self.first_best(self.payoffs[:, drawn])

    @cached_property
    def scale(self) -> float:
        """The usual size of the payoff that is taken, against which rounding is judged."""
        best = self.untested.max(0)
        return float(self.prior @ np.abs(np.where(best > -np.inf, best, 0)))

    def rounding(self, value: np.ndarray | float) -> np.ndarray:
        """Return the largest difference from `value` that is still a tie."""
        return LONG_SUM_ROUNDING * (self.scale + np.minimum(np.abs(value), 1e300))

    def exceeds(self, first: np.ndarray | float, second: np.ndarray | float) -> np.ndarray:
        """Return whether `first` is larger by more than rounding."""
        return first > second + self.rounding(second)

    def differs(self, first: float, second: float) -> bool:
        """Return whether either value is larger than the other by more than rounding."""
        return bool(self.exceeds(first, second) or self.exceeds(second, first))

    def first_best(self, values: np.ndarray) -> np.ndarray:
        """Return the position, along the first axis, of the first value that ties with the best."""
        return first_best(values, sizes=self.rounding(values) / ROUNDING, axis=0)

    @cached_property
    def conforms(self) -> np.ndarray:
        """Whether a lot with each number of defective units is good."""
        if rule := self.inspection.conforming:
            return evaluate_condition(rule, {**self.values, DEFECTIVE: np.arange(len(self.prior), dtype=float)}) == 1
        return self.first_best(self.untested) == 0

    @property
    def conforming_condition(self) -> str:
        """Which lots are good, in words."""
        return str(self.inspection.conforming or "accepting it untested pays at least as well as rejecting it")

    @property
    def conforming_rule(self) -> str:
        """Which lots are good, in words and in counts."""
        good, rule = np.flatnonzero(self.conforms), self.conforming_condition
        if not len(good) or len(good) == len(self.prior):
            return f"{rule} ({'every' if len(good) else 'no'} lot)"
        span = f"{good[0]:,} to {good[-1]:,}" if len(good) > 1 else f"{good[0]:,}"
        return f"{rule} ({span} defective)" if good[-1] - good[0] < len(good) else rule

    def chance_among(self, lots: np.ndarray) -> np.ndarray:
        """Return P(found, and the lot is one of these | drawn)."""
        return np.exp(counts.log_table(self.sampling, log_of(np.where(lots, self.prior, 0)), self.most))

    @cached_property
    def chance_good(self) -> np.ndarray:
        return self.chance_among(self.conforms)

    @cached_property
    def chance_bad(self) -> np.ndarray:
        return self.chance_among(~self.conforms)

    @property
    def conforming_probability(self) -> float:
        """The share of lots that are good."""
        return min(float(self.prior @ self.conforms), 1.0)

    def best_disposal(self, drawn: int, found: int | np.ndarray) -> np.ndarray:
        """Return the position among `verdicts` of the best way to reject a lot with these counts."""
        return 1 + self.first_best(self.payoffs[1:, drawn, found])
