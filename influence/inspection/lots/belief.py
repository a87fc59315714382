"""What the counts of a sample tell about a lot."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Self

import numpy as np
from attrs import evolve, frozen

from influence.engine import EXPECTED_UTILITY, Objective, log_of, log_sum, lottery_values
from influence.inspection.lots import counts
from influence.inspection.lots.counts import CountTables
from influence.model.binding.parameters import parameter_values
from influence.model.budget import costs
from influence.model.budget.limits import MAX_STATES, Limits
from influence.model.diagram import Diagram, Model
from influence.model.distributions.discrete import log_binomial, log_comb
from influence.model.distributions.lot_sampling import Sampling, counts_scope, sampling_of
from influence.model.errors import Faults, located
from influence.model.formula.evaluation import evaluate_utility
from influence.model.formula.parsing import Cell, names_in
from influence.model.formula.scope import ParameterValues
from influence.model.specification.inspection import COUNTS, DEFECTIVE, Inspection
from influence.model.tolerance import TINY


@frozen(eq=False)
class LotBelief:
    """An inspection at given parameter values, with a `prior` over the number of defective units.

    Tables have the axes [drawn, found], each from 0 to `most`.
    """

    diagram: Diagram
    prior: np.ndarray
    most: int
    limits: Limits
    objective: Objective = EXPECTED_UTILITY
    beside: float = 0  # bytes that the lot from which this one was made holds meanwhile

    @property
    def inspection(self) -> Inspection:
        assert self.diagram.model.inspection is not None
        return self.diagram.model.inspection

    @property
    def values(self) -> ParameterValues:
        return self.diagram.values

    @property
    def sampling(self) -> Sampling:
        return sampling_of(self.values, self.inspection.replacement)

    @property
    def verdicts(self) -> tuple[str, ...]:
        """The names of the verdicts: accept, then each disposal."""
        return tuple(self.inspection.payoffs)

    def _number(self, name: str) -> float:
        return np.asarray(self.values[name], dtype=float).item()

    @cached_property
    def draw_cost(self) -> float:
        return self._number("draw_cost")

    @cached_property
    def stage_cost(self) -> float:
        return self._number("stage_cost")

    @property
    def single_costs(self) -> np.ndarray:
        """The cost of one sample of each size."""
        sizes = np.arange(self.most + 1)
        return np.where(sizes > 0, self.draw_cost * sizes + self.stage_cost, 0.0)

    @property
    def sample_matters(self) -> bool:
        """Whether a payoff depends on the sample, and not on the lot alone."""
        return bool(set(names_in(*self.inspection.payoffs.values())) & set(COUNTS) - {DEFECTIVE})

    @property
    def bytes_held(self) -> float:
        """The memory that its tables and the lot itself take at most."""
        over_counts = (self.most + 1) ** 2 * (
            costs.BYTES_PER_COUNT + costs.BYTES_PER_COUNT_AND_VERDICT * len(self.verdicts)
        )
        kernel = counts.kernel_cells(len(self.prior), self.most)
        over_lot = costs.BYTES_PER_LOT_UNIT * len(self.prior) + costs.BYTES_PER_KERNEL_CELL * kernel
        return self.beside + over_counts + over_lot

    def widened(self, most: int) -> Self:
        """Return the same lot, with tables that reach at least `most` draws."""
        return self if most <= self.most else evolve(self, most=most, beside=self.bytes_held)

    def require(self, cells: float, memory: float = 0) -> None:
        """Refuse a payoff that has too many `cells` to sum, or needs too much `memory` on top of the tables."""
        self.limits.require(
            f"this payoff, with up to {self.most:,} draws,",
            memory=self.bytes_held + memory,
            seconds=cells * costs.SECONDS_PER_PAYOFF_CELL,
            remedies=["lower max_draws", "make it linear in remaining and missed"],
        )

    @cached_property
    def _tables(self) -> CountTables:
        with located(self.diagram.model.source):
            self.limits.require(
                f"a lot of {len(self.prior) - 1:,} with up to {self.most:,} draws",
                memory=self.bytes_held,
                seconds=costs.SECONDS_PER_COUNT * (self.most + 1) ** 2
                + costs.SECONDS_PER_LOT_AND_DRAW * len(self.prior) * self.most,
                remedies=["lower max_draws or lot_size"],
            )
        has_room = self.limits.memory > self.bytes_held + costs.BYTES_OF_REMEMBERED_COUNTS
        return counts.tables_of(self.sampling, self.prior, self.most, remember=has_room)

    @property
    def log_chance(self) -> np.ndarray:
        """The logarithm of P(found | drawn)."""
        return self._tables.log_chance

    @property
    def chance(self) -> np.ndarray:
        """P(found | drawn)."""
        return self._tables.chance

    @property
    def possible(self) -> np.ndarray:
        """Whether the counts can occur, even where their chance is too small for a float."""
        return self._tables.possible

    @property
    def next_results(self) -> tuple[np.ndarray, np.ndarray]:
        """The chances that the next draw is negative and that it is positive, for fewer than `most` draws."""
        return self._tables.next_results

    def over_lot(self, cell: Cell) -> np.ndarray:
        """Return a formula's value for each number of defective units, with nothing drawn."""
        scope = counts_scope(np.arange(len(self.prior)), 0, 0)
        return np.broadcast_to(evaluate_utility(cell, {**self.values, **scope}), len(self.prior))

    def mean(self, amounts: np.ndarray, count: str = "") -> np.ndarray:
        """Return the expectation, given the counts, of an amount for each lot, times any `count` named."""
        return self._tables.mean(amounts, count)

    def average(self, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Return the expectation or the certain equivalent along the last axis."""
        if self.objective.is_linear:
            return weighted(weights, values).sum(-1) / np.maximum(weights.sum(-1), TINY)
        logs = log_of(np.broadcast_to(weights, values.shape))
        return lottery_values(logs, values, (values.ndim - 1,), self.objective)[..., 0]

    def posterior(self, drawn: int, weights: np.ndarray) -> np.ndarray:
        """Return the belief about the defective units, given a weight for each count of positives."""
        lots = np.flatnonzero(self.prior)
        logs = np.full(len(lots), -np.inf)
        for term in self._log_likelihood_terms(lots, drawn, weights[: drawn + 1]):
            np.logaddexp(logs, term, out=logs)
        logs += log_of(self.prior[lots])
        posterior = np.zeros(len(self.prior))
        posterior[lots] = log_sum(logs, (0,))[1]
        return posterior

    def _log_likelihood_terms(self, lots: np.ndarray, drawn: int, weights: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the logarithms of terms that add up to the likelihood of each of `lots`."""
        sampling = self.sampling
        found = np.flatnonzero(weights).tolist()
        if sampling.replacement:
            rates = sampling.positive_rate(lots / sampling.lot_size)
            for count in found:
                yield np.log(weights[count]) + log_binomial(count, drawn, rates)
            return
        steps = np.arange(drawn + 1)
        if len(found) == 1:
            reading = sampling.log_reading(found[0], steps, drawn)
        else:
            reading = log_of(sampling.readings(steps, drawn) @ weights)
        inside = reading + log_comb(drawn, steps)
        outside = counts.log_held(sampling.lot_size, drawn)
        ways = log_comb(sampling.lot_size, lots)
        for held in np.flatnonzero(inside > -np.inf):
            yield inside[held] + outside[held][lots] - ways


def require_room(model: Model, settings: Mapping[str, object], limits: Limits) -> None:
    """Refuse a lot that is too large for the memory allowed, before its states are spelt out."""
    size = parameter_values(model.parameters, settings, Faults())["lot_size"]
    if np.ndim(size) == 0 and size < MAX_STATES:  # any other size is a fault, which binding names
        with located(model.source):
            limits.require(
                f"a lot of {size:,.0f}", memory=costs.BYTES_PER_LOT_UNIT * float(size), remedies=["lower lot_size"]
            )


def weighted(chance: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return `chance` times `values`, where a forbidden value counts only if it can occur."""
    return chance * np.where(chance > 0, values, 0)
