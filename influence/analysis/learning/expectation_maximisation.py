"""The EM algorithm: estimates from cases in which cells are missing at random (Lauritzen, 1995).

Complete cases are counted once. The others are shared out over what they might have been, by their posteriors under the
estimates so far, and that is repeated until the estimates settle.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from influence.analysis.learning.families import SMOOTHING, Columns, NodeFamily
from influence.engine import CasePropagation
from influence.formats.records.cases import MISSING
from influence.model.budget import costs
from influence.model.budget.limits import Limits
from influence.model.errors import Fault, InfluenceError

SETTLED = 1e-6  # how far the estimates may still be from where EM is heading
MOST_ROUNDS = 5000
CELLS_AT_ONCE = 2**19
FEWEST_CASES_AT_ONCE = 32
MOST_SUPPLEMENTED_CELLS = 2e8  # for a round for each unknown, which then take about two seconds
CELLS_PER_FAMILY = 10_000  # as long as its share of a round takes, however few the cases
NUDGE = 1e-7
LEAST_SHARE_KEPT = 0.01
FEWEST_ROUNDS = 10  # for which there must be time
# A family with no scope has nothing to infer, but this node of one state lets it be propagated like the others.
NO_NODE = "\0none"

ByKey = dict[str, np.ndarray]


class WeightedCases(NamedTuple):
    """Some cases, each with the number of times that it occurs and its line."""

    columns: Columns
    weights: np.ndarray
    lines: np.ndarray

    def part(self, which: np.ndarray | slice) -> "WeightedCases":
        columns = {name: column[which] for name, column in self.columns.items()}
        return WeightedCases(columns, self.weights[which], self.lines[which])

    def distinct(self) -> "WeightedCases":
        """Return each pattern of cells once, with the weights added up."""
        cells = np.ascontiguousarray(np.stack(list(self.columns.values()), -1))
        patterns = cells.view(f"V{cells.itemsize * len(self.columns)}").ravel()
        _, first, positions = np.unique(patterns, return_index=True, return_inverse=True)
        return self.part(first)._replace(weights=np.bincount(positions, self.weights))


class Estimates(NamedTuple):
    """For each key, the expected `statistics`, and the number of complete cases that each row is `worth`.

    `log_likelihoods` has that of the estimates in each round; the last belongs to these statistics.
    """

    statistics: ByKey
    worth: ByKey
    log_likelihoods: list[float]
    has_settled: bool


class ExpectationMaximisation:
    """Fits the `families` to `cases`, but for those that have `given` tables. `sizes` are of the discrete nodes."""

    def __init__(
        self,
        families: Sequence[NodeFamily],
        given: ByKey,
        sizes: Mapping[str, int],
        cases: WeightedCases,
        limits: Limits,
    ) -> None:
        self.families, self.given, self.sizes, self.limits = families, given, sizes, limits
        self.fitted = {family.key: family for family in families if family.key not in given}
        self.available = self._statistics(cases)  # each from the cases that record its own family
        is_complete = np.ones(len(cases.weights), bool)
        for name in sizes:
            is_complete &= cases.columns[name] != MISSING
        self.complete = self.available if is_complete.all() else self._statistics(cases.part(is_complete))
        self._require_possible(cases)
        self.incomplete = cases.part(~is_complete).distinct()
        self.chunks: list[WeightedCases] = []
        self.most_rounds = MOST_ROUNDS
        if len(self.incomplete.weights):
            self._plan()

    def _plan(self) -> None:
        """Order the propagation, and split the incomplete cases into chunks, unless that passes the limits."""
        scopes = [family.scope or (NO_NODE,) for family in self.families] + [(name,) for name in self.sizes]
        self.propagation = CasePropagation({**self.sizes, NO_NODE: 1}, [*scopes, (NO_NODE,)])
        cells, count = self.propagation.cells, len(self.incomplete.weights)
        at_once = max(CELLS_AT_ONCE // cells, FEWEST_CASES_AT_ONCE)
        seconds = costs.SECONDS_PER_CASE_CELL * cells * count
        self.limits.require(
            f"filling in the missing cells of {count:,} different cases",
            costs.BYTES_PER_CASE_CELL * cells * min(at_once, count),
            FEWEST_ROUNDS * seconds,
            ["remove arcs", "merge states"],
        )
        self.most_rounds = int(min(MOST_ROUNDS, self.limits.seconds / seconds))
        self.chunks = [self.incomplete.part(slice(start, start + at_once)) for start in range(0, count, at_once)]

    def _statistics(self, cases: WeightedCases) -> ByKey:
        sums: ByKey = {}
        for family in self.families:
            sums[family.key] = sums.get(family.key, 0) + family.statistics(cases.columns, cases.weights)
        return sums

    def _require_possible(self, cases: WeightedCases) -> None:
        """Refuse a case that falls in a cell to which a given table allows no chance."""
        for family in self.families:
            table = self.given.get(family.key)
            if table is not None and self.available[family.key][table == 0].any():
                states = np.array([cases.columns[name] for name in family.scope])
                raise _impossible(cases, (states != MISSING).all(0) & (table[*states] == 0))

    def run(self, prior_count: float) -> Estimates:
        """Return the statistics at the estimates that are likeliest, once `prior_count` is added to each count."""
        estimates = self._maximised(self.available, max(prior_count, SMOOTHING) if self.chunks else prior_count)
        log_likelihoods: list[float] = []
        earlier_step, has_settled = 0.0, False
        while not has_settled and len(log_likelihoods) < self.most_rounds:
            if self.limits.progress:
                self.limits.progress("Fitting", 1 - 0.9 ** len(log_likelihoods))
            used = estimates
            statistics, log_likelihood = self._expected(used)
            log_likelihoods.append(log_likelihood)
            estimates = self._maximised(statistics, prior_count)
            step = max(np.abs(estimates[key] - used[key]).max() for key in self.fitted)
            # The steps shrink geometrically, so those still to come sum to step * rate / (1 - rate).
            has_settled = bool(step < SETTLED**2 or step**2 <= SETTLED * (earlier_step - step))
            earlier_step = step
        return Estimates(statistics, self._worth(used, statistics, prior_count), log_likelihoods, has_settled)

    def _maximised(self, statistics: ByKey, prior_count: float) -> ByKey:
        return self.given | {key: family.estimate(statistics[key], prior_count) for key, family in self.fitted.items()}

    def _expected(self, estimates: ByKey) -> tuple[ByKey, float]:
        """Return the expected statistics of all cases, and their log-likelihood."""
        statistics = {key: self.complete[key].copy() for key in self.fitted}
        log_likelihood = 0.0
        for key, family in {family.key: family for family in self.families}.items():
            occurs = self.complete[key] != 0
            log_likelihood += float(self.complete[key][occurs] @ family.log_terms(estimates[key])[occurs])
        for chunk, log_probabilities, posteriors in self._posteriors(estimates):
            log_likelihood += float(log_probabilities @ chunk.weights)
            for family, posterior in posteriors:
                statistics[family.key] += family.expected_statistics(posterior, chunk.columns, chunk.weights)
        return statistics, log_likelihood

    def _worth(self, estimates: ByKey, statistics: ByKey, prior_count: float) -> ByKey:
        """Return how many complete cases would tell as much about each row. What is only inferred tells less."""
        if self.chunks:
            unknowns = sum(estimates[key].size for key in self.fitted)
            round_cells = self.propagation.cells * len(self.incomplete.weights) + CELLS_PER_FAMILY * len(self.families)
            if unknowns * round_cells <= MOST_SUPPLEMENTED_CELLS:
                return self._supplemented_worth(statistics, max(prior_count, SMOOTHING))
        worth = {key: family.row_cases(self.complete[key]) for key, family in self.fitted.items()}
        for chunk, _, posteriors in self._posteriors(estimates):
            for family, posterior in posteriors:
                key = family.key
                worth[key] = worth[key] + family.information(posterior, chunk.columns, chunk.weights, statistics[key])
        return worth

    def _supplemented_worth(self, statistics: ByKey, prior_count: float) -> ByKey:
        """Return the same, allowing for the doubt about all other rows, by supplemented EM (Meng and Rubin, 1991).

        The estimates' covariance is (I - J)^-1 times what complete cases would give, where J is a round's Jacobian.
        """
        estimates = self._maximised(statistics, prior_count)
        shapes = {key: estimates[key].shape for key in self.fitted}
        ends = np.cumsum([math.prod(shape) for shape in shapes.values()])

        def flat(each: ByKey) -> np.ndarray:
            return np.concatenate([each[key].ravel() for key in shapes])

        def by_key(vector: np.ndarray) -> ByKey:
            return {key: part.reshape(shapes[key]) for key, part in zip(shapes, np.split(vector, ends[:-1]))}

        def after_round(vector: np.ndarray) -> np.ndarray:
            return flat(self._maximised(self._expected(self.given | by_key(vector))[0], prior_count))

        start, identity = flat(estimates), np.eye(ends[-1])
        moved = np.column_stack([after_round(start + NUDGE * unit) for unit in identity])
        jacobian = (moved - after_round(start)[:, None]) / NUDGE
        complete, totals, first = np.zeros_like(identity), {}, 0
        for key, family in self.fitted.items():
            totals[key] = family.row_cases(statistics[key], prior_count)
            blocks = family.covariance(estimates[key]) / totals[key][..., None, None]
            for block in blocks.reshape(-1, *blocks.shape[-2:]):
                complete[first : first + len(block), first : first + len(block)] = block
                first += len(block)
        least, actual = by_key(complete.diagonal()), by_key(np.linalg.solve(identity - jacobian, complete).diagonal())
        worth = {}
        for key, family in self.fitted.items():
            cases, variance = family.row_cases(statistics[key]), np.abs(actual[key].sum(-1))
            kept = np.divide(least[key].sum(-1), variance, out=np.ones(variance.shape), where=variance > 0)
            # The prior is no part of what the cases tell, but they always tell a little.
            worth[key] = np.clip(cases - totals[key] * (1 - kept), LEAST_SHARE_KEPT * cases, cases)
        return worth

    def _posteriors(
        self, estimates: ByKey
    ) -> Iterator[tuple[WeightedCases, np.ndarray, list[tuple[NodeFamily, np.ndarray]]]]:
        """Yield each chunk with the logarithms of its cases' probabilities, and each fitted family's posterior."""
        for chunk in self.chunks:
            factors, log_scales = zip(*(each.factor(estimates[each.key], chunk.columns) for each in self.families))
            findings = [_findings(chunk.columns[name], size) for name, size in self.sizes.items()]
            shaped = [factor if family.scope else factor[None] for family, factor in zip(self.families, factors)]
            logs, posteriors = self.propagation.posteriors([*shaped, *findings, np.ones((1, 1))], len(factors))
            if (logs == -np.inf).any():
                raise _impossible(chunk, logs == -np.inf)
            of_fitted = [
                (family, posterior if family.scope else posterior[0])
                for family, posterior in zip(self.families, posteriors)
                if family.key in self.fitted
            ]
            yield chunk, logs + sum(log_scales), of_fitted


def _findings(states: np.ndarray, size: int) -> np.ndarray:
    """Return 1 for each state that a case may be in, and otherwise 0."""
    return ((states == np.arange(size)[:, None]) | (states == MISSING)).astype(float)


def _impossible(cases: WeightedCases, is_impossible: np.ndarray) -> InfluenceError:
    cause = "the tables that the model already has give this case no chance; correct the case, or fit those nodes too"
    return InfluenceError(Fault(cause, line=int(cases.lines[is_impossible].min())))
