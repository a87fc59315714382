"""The search over limited-memory strategies. The answer is the global optimum, or has a bound."""

import math
from functools import partial

from attrs import evolve

from influence.engine.bounds.search import solve_with_bounds
from influence.engine.elimination.method import Elimination, evaluation_cost
from influence.engine.limited_memory.branch_and_bound import branch_and_bound
from influence.engine.limited_memory.cost import branching_seconds
from influence.engine.limited_memory.patience import Patience
from influence.engine.limited_memory.policy_updating import best_response
from influence.engine.limited_memory.reduction import extremal_decisions, minimal_reduction, recall_adds_nothing
from influence.engine.method import Task
from influence.engine.objective import Objective
from influence.engine.outcome import Outcome
from influence.engine.transforms import follow
from influence.engine.value_vectors.method import ValueVectors
from influence.engine.value_vectors.refinement import exact_vectors, solve_by_vectors
from influence.engine.value_vectors.stages import stages_without_recall
from influence.model.budget.clock import Deadline
from influence.model.budget.limits import Limits, unless_refused
from influence.model.network import Network
from influence.model.strategy import Policy, Strategy
from influence.model.tolerance import ROUNDING

SHORT_SECONDS = 1.0
LAST_SHARE = 0.9  # of the time that is left, as the rules still have to be listed


def solve_without_recall(task: Task) -> Outcome:
    """Settle the decisions that can be solved alone, for as long as there are any, and search over the rest."""
    network, objective, limits = task.network, task.objective, task.limits
    deadline = Deadline(limits.seconds)
    settled: dict[str, Policy] = {}
    while True:
        network, found = minimal_reduction(network, objective)
        if not found:
            rest = Task(network, objective, limits)
            if recall_adds_nothing(network, rest.requisite):
                outcome = Elimination(rest).solve()
                break
            if objective.is_linear and not deadline.has_passed:
                extremal = extremal_decisions(network)
                found = {name: best_response(network, name, {}, limits, objective) for name in extremal}
        if not found:
            outcome = _search(network, limits, objective, deadline)
            break
        settled |= found
        network = follow(network, Strategy(found))
    return outcome.joined_with(Strategy(settled))


def _search(network: Network, limits: Limits, objective: Objective, deadline: Deadline) -> Outcome:
    """Search by value vectors and by branch and bound. Either may finish, so each first gets a short try."""

    def time_share(fraction: float, most: float = math.inf) -> Limits:
        return limits.with_seconds(max(min(fraction * deadline.left, most), 1e-3))

    stages = stages_without_recall(network, objective)
    if stages and (exact := unless_refused(exact_vectors, stages, time_share(1 / 4))):
        return exact
    if limits.may_estimate and not stages:
        # Where branch and bound has no time even to start, the refusal leads to a search by simulation.
        evaluation = evaluation_cost(Task(network, objective, limits))
        limits.require("the search", seconds=branching_seconds(network, evaluation))
    with_recall = _optimum_with_recall(network, time_share(1 / 8, SHORT_SECONDS), objective)
    bound = with_recall.upper_bound if with_recall else math.inf
    short_try = Patience(limits.seconds, most_seconds=min(limits.seconds / 16, SHORT_SECONDS))
    best = unless_refused(branch_and_bound, network, time_share(1 / 8), objective, None, bound, short_try)
    if best and best.is_optimal:
        return best
    if not (with_recall and with_recall.is_optimal):
        bound = min(bound, _bound_with_recall(network, time_share(1 / 4), objective))
        if best and bound <= best.value + ROUNDING * abs(best.value):
            return evolve(best, upper_bound=best.value)
    if stages and (by_vectors := unless_refused(solve_by_vectors, stages, time_share(1 / 2))):
        best = by_vectors.best_of(best)
    if best and best.is_optimal:
        return best
    last_try = partial(
        branch_and_bound, network, time_share(LAST_SHARE), objective, best, bound, Patience(limits.seconds)
    )
    if best is None or best.value == -math.inf:
        return last_try()
    return unless_refused(last_try) or best


def _optimum_with_recall(network: Network, limits: Limits, objective: Objective) -> Outcome | None:
    """Return the outcome if the decisions recalled everything, which none without recall can beat, if it fits."""
    task = Task(evolve(network, perfect_recall=True), objective, limits.quiet())
    by_vectors = ValueVectors(task)
    return unless_refused(by_vectors.solve if by_vectors.applies() else Elimination(task).solve)


def _bound_with_recall(network: Network, limits: Limits, objective: Objective) -> float:
    """Return a bound from perfect recall, solved if that fits and else relaxed further."""
    outcome = _optimum_with_recall(network, limits, objective)
    outcome = outcome or unless_refused(solve_with_bounds, network, limits.quiet(), objective, Deadline(limits.seconds))
    return outcome.upper_bound if outcome else math.inf
