"""Values and posteriors by importance sampling, each with its standard error."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from influence.engine.inference.marginals import network_value
from influence.engine.objective import Objective
from influence.engine.planning.requisite import ancestral_tables
from influence.engine.sampling.histories import normalised
from influence.model.budget.limits import Limits, unless_refused
from influence.model.errors import LimitError
from influence.model.network import EVIDENCE, Network
from influence.model.nodes import UTILITY
from influence.model.remedies import Increase
from influence.model.strategy import Policy

if TYPE_CHECKING:
    from influence.engine.sampling.sampler import ForwardSampler

FEWEST_EFFECTIVE = 100  # histories; with fewer, a standard error is itself too unsure to be shown
MOST_MISSED_SHARE = 0.1
TIME_SHARE = 0.25  # of the limit, for an estimate that is asked for by itself
RARE_EVIDENCE = "the evidence is too rare to be simulated, or is impossible"
RARE_LOSSES = "at this risk tolerance the value rests on outcomes that are too rare to be simulated"


class SimulatedValue(NamedTuple):
    """A value with its standard error."""

    value: float
    error: float


class SampledPosteriors(NamedTuple):
    """The posterior of each group of variables, and the standard errors, from so many `samples`.

    `evidence_error` is the standard error of the evidence's probability, as a share of it.
    """

    arrays: list[np.ndarray]
    errors: list[np.ndarray]
    log_evidence: float
    evidence_error: float
    samples: int


def simulated_value(network: Network, limits: Limits, objective: Objective) -> SimulatedValue:
    """Return the objective's value in a network with no open decision, in which nothing forbidden can happen."""
    sampler = _sampler_of(network, network.names(network.of_kind(UTILITY)), limits)
    return careful_value(sampler, {}, sampler.network, limits.with_seconds(TIME_SHARE * limits.seconds), objective)


def _sampler_of(network: Network, names: Collection[str], limits: Limits) -> "ForwardSampler":
    """Return a sampler of these variables and the evidence."""
    from influence.engine.sampling.guides import without_links
    from influence.engine.sampling.sampler import ForwardSampler

    network = without_links(network, names)
    return ForwardSampler(network, ancestral_tables(network, [network.index[name] for name in names]), limits)


def careful_value(
    sampler: "ForwardSampler", policies: Mapping[int, Policy], following: Network, limits: Limits, objective: Objective
) -> SimulatedValue:
    """Return the value of `policies`, which `following` follows, with regard to what is too rare to have come up.

    Utilities with an unseen cell large enough to matter are valued exactly. If they cannot be, the error is raised to
    what one history in that cell would change.
    """
    network, count = sampler.network, sampler.affordable_count(limits.with_seconds(limits.seconds / 2))
    utilities = network.of_kind(UTILITY)
    simulation = Simulation(sampler, policies, utilities, count, limits)
    value, error = simulation.value(objective)
    unseen = {each: simulation.unseen_effect(each, objective) for each in utilities}
    doubtful = {each for each in utilities if unseen[each] > error}
    if doubtful and objective.is_linear:
        others = [each for each in utilities if each not in doubtful]
        left_out = set(network.names(others))
        alone = Network.of(variable for variable in following.variables if variable.name not in left_out)
        if (exact := unless_refused(network_value, alone, limits)) is not None:
            rest = Simulation(sampler, policies, others, count, limits).value(objective)
            return SimulatedValue(exact + rest.value, max([rest.error, *(unseen[each] for each in others)]))
    return SimulatedValue(value, max([error, *unseen.values()]))


class Simulation:
    """The total of some `utilities` in `count` new histories."""

    def __init__(
        self,
        sampler: "ForwardSampler",
        policies: Mapping[int, Policy],
        utilities: list[int],
        count: int,
        limits: Limits,
    ) -> None:
        self._tables = sampler.tables
        self._seen = dict.fromkeys(utilities, (math.inf, -math.inf))  # each one's lowest and highest entry
        total_chunks, weight_chunks = [], []
        for length, histories in sampler.chunks(count, policies, limits):
            log_weights = sampler.log_weights(histories, length)
            is_possible = log_weights > -np.inf
            totals = np.zeros(np.count_nonzero(is_possible))
            for utility, (lowest, highest) in self._seen.items():
                entries = sampler.entries(utility, histories, length)[is_possible]
                self._seen[utility] = entries.min(initial=lowest), entries.max(initial=highest)
                totals += entries
            total_chunks.append(totals)
            weight_chunks.append(log_weights[is_possible])
        log_weights = np.concatenate(weight_chunks)
        self._totals, self._shares = np.concatenate(total_chunks), normalised(log_weights)
        self._missed_share = _missed_share(sampler, log_weights)

    def value(self, objective: Objective) -> SimulatedValue:
        """Return the objective's value. It is minus infinity if a history is forbidden."""
        totals, shares, tolerance = self._totals, self._shares, objective.risk_tolerance
        worst = float(totals.min())
        if worst == -math.inf:
            return SimulatedValue(worst, 0.0)
        if tolerance is None:
            return self._mean_of(totals)
        losses = np.expm1((worst - totals) / tolerance)
        mean, error = self._mean_of(losses)
        _require_effective(shares * (1 + losses) / (1 + mean), RARE_LOSSES)
        return SimulatedValue(worst - tolerance * math.log1p(mean), tolerance * error / (1 + mean))

    def unseen_effect(self, utility: int, objective: Objective) -> float:
        """Return how far one more history would move the value, if a utility in it were as extreme as it can be."""
        table, (lowest, highest) = self._tables[utility], self._seen[utility]
        fall, rise = lowest - table.min(where=table > -np.inf, initial=lowest), table.max() - highest
        shares = np.array([1 - self._missed_share, self._missed_share])
        return max(abs(objective.mean(shares, np.array([0, change])).item()) for change in (-fall, rise))

    def _mean_of(self, values: np.ndarray) -> SimulatedValue:
        """Return the weighted mean. Its error is at least what a missed share could change."""
        mean = float(self._shares @ values)
        error = np.linalg.norm(self._shares * (values - mean))
        return SimulatedValue(mean, float(max(error, self._missed_share * np.abs(values - mean).max())))


def sampled_posteriors(network: Network, groups: Sequence[Sequence[str]], limits: Limits) -> SampledPosteriors:
    """Return the joint posterior of each group of variables, with an axis for each."""
    sampler = _sampler_of(network, set().union(*groups), limits)
    network = sampler.network
    positions = [[network.index[name] for name in group] for group in groups]
    count = sampler.affordable_count(limits.with_seconds(TIME_SHARE * limits.seconds))
    # For each group and cell, the sum of the weights and of their squares. All are in units of exp(`top`).
    sums = [np.zeros((2, network.cells(group))) for group in positions]
    top, weight_chunks = -1e300, []
    for length, histories in sampler.chunks(count, {}, limits):
        weight_chunks.append(sampler.log_weights(histories, length))
        old_top, top = top, max(top, weight_chunks[-1].max())
        weights, rescale = np.exp(weight_chunks[-1] - top), math.exp(old_top - top)
        for group, own in zip(positions, sums):
            rows = sampler.rows([each for each in group if each in histories], histories, length)
            own[0] = own[0] * rescale + np.bincount(rows, weights, own.shape[1])
            own[1] = own[1] * rescale**2 + np.bincount(rows, weights**2, own.shape[1])
    log_weights = np.concatenate(weight_chunks)
    missed = _missed_share(sampler, log_weights)
    weights = np.exp(log_weights - top)
    arrays, errors = [], []
    for group, own in zip(positions, sums):
        shape = [network.sizes[each] for each in group]
        arrays.append((own[0] / own[0].sum()).reshape(shape))
        errors.append(_standard_errors(own[0], own[1], missed).reshape(shape))
    evidence_error = float(weights.std() / weights.mean()) / math.sqrt(count)
    if network.of_kind(EVIDENCE):
        evidence_error = math.hypot(evidence_error, missed)
    return SampledPosteriors(arrays, errors, top + math.log(weights.mean()), evidence_error, count)


def _standard_errors(weights: np.ndarray, squares: np.ndarray, missed: float) -> np.ndarray:
    """Return the standard error of each cell's share. It allows for a share that may have been `missed`."""
    if len(weights) == 1:
        return np.zeros(1)
    shares, own = weights / weights.sum(), squares / weights.sum() ** 2
    variances = own * (1 - shares) ** 2 + (own.sum() - own) * shares**2
    return np.sqrt(variances + missed**2)


def _missed_share(sampler: "ForwardSampler", log_weights: np.ndarray) -> float:
    """Return the share of the posterior that a sample may have missed, or refuse a sample that is too poor."""
    _require_effective(normalised(log_weights), RARE_EVIDENCE)
    missed = sampler.missed_share(log_weights)
    if missed > MOST_MISSED_SHARE:
        raise _refusal(RARE_EVIDENCE)
    return missed


def _require_effective(shares: np.ndarray, cause: str) -> None:
    """Refuse an estimate in which a few histories have much of the weight."""
    if not 0 < shares @ shares <= 1 / FEWEST_EFFECTIVE:
        raise _refusal(cause)


def _refusal(cause: str) -> LimitError:
    return LimitError(f"an exact answer is past the limits, and {cause}", remedies=[Increase("time_limit")])
