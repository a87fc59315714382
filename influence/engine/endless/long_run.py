"""Endless periods with nothing left to decide: how often each situation arises, and what all of them are worth.

Such a cycle has one stage for each period, and all that it carries over is hidden.
"""

import numpy as np

from influence.engine.endless.cycle import Cycle
from influence.engine.endless.equations import USUAL_ROUNDS, discounted_sum
from influence.engine.objective import EXPECTED_UTILITY
from influence.engine.value_vectors.stages import LEAST_CHANCE, Stage
from influence.model.budget.clock import GRACE_SECONDS
from influence.model.budget.limits import Limits, unless_refused
from influence.model.network import EVIDENCE, Network, Variable

FEW_STATES = 1000  # with more, the matrix of a period is not written out


def long_run_value(cycle: Cycle, factor: float, limits: Limits) -> float:
    """Return the expected total, if each period counts `factor` times the one before."""
    *weights, start = _opening_chances(cycle, limits)
    weights.append(_shares(cycle, start, factor, limits) / (1 - factor))
    value = 0.0
    for stage, own in zip(cycle.stages, weights):
        nothing_ahead = np.zeros((1, stage.cells(stage.end.hidden)))
        rewards = stage.back_project(nothing_ahead, limits, EXPECTED_UTILITY).utility.ravel()
        value += float(own[own > 0] @ rewards[own > 0])
    return value


def long_run_network(cycle: Cycle, factor: float, limits: Limits) -> Network:
    """Return a network in which period 3 is a period drawn from the third on, each in proportion to its discount."""
    shares = _shares(cycle, _opening_chances(cycle, limits)[-1], factor, limits)
    (stage,) = cycle.repeated
    network, carried = stage.network, stage.start.hidden
    prior = shares.reshape([network.sizes[each] for each in carried])
    variables = [network.variables[each].at_random() for each in carried]
    variables.append(Variable("\0long run", EVIDENCE, 1, network.names(carried), prior))
    for own in (stage, *cycle.next_round):
        variables += own.own_variables()
    return Network.of(variables)


def _opening_chances(cycle: Cycle, limits: Limits) -> list[np.ndarray]:
    """Return the chances of the states at each cut up to the one at which the repeated stage starts."""
    chances = [np.ones(1)]
    for stage in cycle.opening:
        chances.append(_after(stage, chances[-1][None], limits)[0])
    return chances


def _shares(cycle: Cycle, start: np.ndarray, factor: float, limits: Limits) -> np.ndarray:
    """Return each state's share of the discounted rounds. It is 0 only if the state can never arise."""
    (stage,) = cycle.repeated
    moves = unless_refused(_after, stage, np.eye(len(start)), limits) if len(start) <= FEW_STATES else None
    round_limits = limits.with_seconds(max(limits.seconds, GRACE_SECONDS) / USUAL_ROUNDS)

    def one_round(weights: np.ndarray) -> np.ndarray:
        if moves is not None:
            return np.asarray(weights @ moves)
        positive, negative = _after(stage, np.maximum([weights, -weights], 0), round_limits)
        return np.asarray(positive - negative)

    if moves is None:
        visits = discounted_sum(start, one_round, factor)
    else:
        visits = np.linalg.solve(np.eye(len(start)) - factor * moves.T, start)
    is_possible = start > 0
    while (wider := is_possible | (one_round(is_possible.astype(float)) > 0)).sum() > is_possible.sum():
        is_possible = wider
    return np.where(is_possible, np.maximum(visits / visits.sum(), LEAST_CHANCE), 0)


def _after(stage: Stage, rows: np.ndarray, limits: Limits) -> np.ndarray:
    """Return where each row of weights on the start of a stage lies at its end."""
    joint = stage.push_forward(rows, limits.quiet(), EXPECTED_UTILITY)[:, 0]
    return np.asarray(joint * (rows.sum() / joint.sum()))
