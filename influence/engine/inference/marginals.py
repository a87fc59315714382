"""Joint probabilities and expected utilities, each by one elimination."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from influence.engine.algebra.linear import SAFE_EVIDENCE, Linear, Pair
from influence.engine.elimination.executor import Run, effort_for, execute_carefully
from influence.engine.objective import EXPECTED_UTILITY, Objective
from influence.engine.planning.cost import PlanCost, plan_cost
from influence.engine.planning.planner import plan_sum
from influence.model.budget.limits import Limits
from influence.model.errors import ImpossibleEvidenceError
from influence.model.network import BATCH, EVIDENCE, Network
from influence.model.nodes import UTILITY


class Marginal(NamedTuple):
    """Arrays with an axis for each variable kept. `utility` is given their states, and 0 where those cannot occur."""

    log_probability: np.ndarray
    utility: np.ndarray

    def posterior(self) -> np.ndarray:
        """Return the probability of each joint state given the evidence, which must be possible."""
        weights = np.exp(self.log_probability - self.log_probability.max())
        return weights / weights.sum()


def marginal(network: Network, keep: Sequence[str], limits: Limits, objective: Objective | None = None) -> Marginal:
    """Return the probability of the evidence jointly with `keep`, which must hold the batch if there is one.

    The utilities are taken in only if there is an `objective` to value them by.
    """
    kept = [network.index[name] for name in keep]
    plan = plan_sum(network, [] if objective is None else network.of_kind(UTILITY), kept)
    if objective is None or (objective.is_linear and not network.forbids):
        run: Run[Pair] = Run(plan, Linear(), limits)
        found = Marginal(*run.read_over(kept))
        # Single cells may well be zero; it is only the whole, in each member of a batch, that must not underflow.
        summed = tuple(axis for axis, position in enumerate(kept) if network.variables[position].kind != BATCH)
        if np.exp(found.log_probability).sum(summed).min() > SAFE_EVIDENCE:
            return found
    careful_run = execute_carefully(plan, limits, objective or EXPECTED_UTILITY)
    return Marginal(*careful_run.read_over(kept))


def weighted_marginal(network: Network, keep: Sequence[str], limits: Limits) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the probability of the evidence jointly with `keep`, and that times the expected utility.

    It spares a large table the logarithms of `marginal`, and so is None if a cell is forbidden or there is evidence.
    """
    if network.forbids or network.of_kind(EVIDENCE):
        return None
    kept = [network.index[name] for name in keep]
    plan = plan_sum(network, network.of_kind(UTILITY), kept)
    run: Run[Pair] = Run(plan, Linear(), limits)
    probability, weighted = run.result
    return (
        plan.gather(1.0 if probability is None else probability, kept),
        plan.gather(0.0 if weighted is None else weighted, kept),
    )


def batch_values(network: Network, limits: Limits, objective: Objective = EXPECTED_UTILITY) -> np.ndarray:
    """Return the objective's value given the evidence, for each member of the batch or as a batch of one.

    It is minus infinity if anything forbidden can happen.
    """
    found = marginal(network, network.names(network.of_kind(BATCH)), limits, objective)
    if (found.log_probability == -np.inf).any():
        raise ImpossibleEvidenceError.plain()
    return found.utility.reshape(-1)


def network_value(network: Network, limits: Limits, objective: Objective = EXPECTED_UTILITY) -> float:
    """Return the objective's value given the evidence, for a network that is no batch."""
    return batch_values(network, limits, objective).item()


def evaluation_cost(network: Network) -> PlanCost:
    """Return what `batch_values` takes for an expected utility, without slicing."""
    plan = plan_sum(network, network.of_kind(UTILITY), network.of_kind(BATCH))
    return plan_cost(plan, effort_for(network, EXPECTED_UTILITY))


def joint_posterior(network: Network, names: Sequence[str], limits: Limits) -> tuple[np.ndarray, float]:
    """Return the posterior of `names` together, and the logarithm of the evidence's probability."""
    logs = marginal(network, names, limits).log_probability
    top = logs.max()
    if top == -np.inf:
        raise ImpossibleEvidenceError.plain()
    weights = np.exp(logs - top)
    return weights / weights.sum(), float(top + np.log(weights.sum()))


def tables_in_plan_order(network: Network) -> list[int]:
    """Return the tables that bear on the total utility, in an order in which few variables are open at once."""
    return plan_sum(network, network.of_kind(UTILITY)).tables_depth_first()
