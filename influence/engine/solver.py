"""The list of solving methods, and the choice among them."""

from collections.abc import Iterator

from influence.engine.elimination.method import Elimination
from influence.engine.horizons.induction import BackwardInduction
from influence.engine.limited_memory.method import LimitedMemorySearch
from influence.engine.method import Method, Task
from influence.engine.objective import EXPECTED_UTILITY, Objective
from influence.engine.outcome import BatchOutcome, Outcome
from influence.engine.value_vectors.method import ValueVectors
from influence.model.budget.clock import Deadline
from influence.model.budget.limits import Limits, result_or_refusal
from influence.model.network import Network


def _methods(network: Network) -> Iterator[type[Method]]:
    """Yield the methods in order of preference. The last for work-ups, and the last of all, always apply."""
    if network.workups:
        from influence.engine.workups.limited_memory import WorkupEnumeration
        from influence.engine.workups.method import WorkupBounds, WorkupInduction

        yield from (WorkupEnumeration, WorkupInduction, WorkupBounds)
    yield from (LimitedMemorySearch, BackwardInduction, ValueVectors, Elimination)


def choose_method(network: Network, limits: Limits, objective: Objective = EXPECTED_UTILITY) -> Method:
    """Return the first method that applies to this network, ready to estimate its cost or to solve it."""
    task = Task(network, objective, limits)
    for kind in _methods(network):
        method = kind(task)
        if method.applies():
            break
    return method


def optimise(network: Network, limits: Limits, objective: Objective = EXPECTED_UTILITY) -> Outcome:
    """Return the best strategy for a network that is no batch. What is refused gets bounds, if the limits allow."""
    deadline = Deadline(limits.seconds)
    method = choose_method(network, limits, objective)
    outcome = result_or_refusal(method.solve)
    if isinstance(outcome, Outcome):
        return outcome
    if not (limits.may_estimate and method.falls_back_on_bounds):
        raise outcome
    from influence.engine.bounds.search import solve_with_bounds

    del method  # to free what it has built
    return solve_with_bounds(network, limits, objective, deadline)


def optimise_batch(network: Network, limits: Limits, objective: Objective = EXPECTED_UTILITY) -> BatchOutcome:
    """Return the best strategy for each member of a batch whose members would each be solved exactly."""
    exact = next(kind for kind in _methods(network) if not kind.is_anytime)
    return exact(Task(network, objective, limits)).solve_batch()
