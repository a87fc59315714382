"""Passes with ever more value vectors, until the strategy is proven best or the time is up."""

import math

from attrs import evolve

from influence.engine.inference.marginals import network_value
from influence.engine.objective import EXPECTED_UTILITY, Objective
from influence.engine.outcome import Outcome
from influence.engine.transforms import follow
from influence.engine.value_vectors.backup import BackwardPass
from influence.engine.value_vectors.effort import largest_term, seconds_worth_spending
from influence.engine.value_vectors.policy_graph import build_memoryless_policies, build_policy_graph
from influence.engine.value_vectors.stages import Stage, require_time_for
from influence.model.budget import costs
from influence.model.budget.clock import Deadline
from influence.model.budget.limits import Limits, unless_refused
from influence.model.errors import LimitError
from influence.model.tolerance import OPTIMALITY_GAP, ROUNDING

FIRST_CAPACITY = 120
GROWTH = 2.5  # of the capacity from one pass to the next
SLOWDOWN = 12  # and of the time


def exact_vectors(
    stages: list[Stage], limits: Limits, objective: Objective = EXPECTED_UTILITY, slowdown: float = 1
) -> Outcome:
    """Return the optimum. Refuse as soon as a set outgrows what `slowdown` times the time of a first pass allows."""
    capacity = int(FIRST_CAPACITY * max(slowdown, 1) ** math.log(GROWTH, SLOWDOWN))
    outcome, _ = one_pass(stages, limits, objective, capacity, limits.seconds, exact=True)
    if not outcome.is_optimal:
        raise LimitError("the value vectors prove no exact answer")
    return outcome


def solve_by_vectors(stages: list[Stage], limits: Limits, objective: Objective = EXPECTED_UTILITY) -> Outcome:
    """Return the optimum if the sets stay small enough for the limits, and else the best strategy found, with a bound.

    A risk tolerance needs perfect recall.
    """
    deadline = Deadline(limits.seconds)
    capacity, began = FIRST_CAPACITY, 0.0
    best, was_thinned = one_pass(stages, limits, objective, capacity, limits.seconds)
    while was_thinned and not best.is_optimal:
        elapsed = deadline.elapsed
        expected_finish = elapsed + SLOWDOWN * (elapsed - began)
        if expected_finish > seconds_worth_spending(limits, best.value, best.upper_bound):
            return evolve(best, was_cut_short=True)
        capacity, began = int(capacity * GROWTH), elapsed
        result = unless_refused(one_pass, stages, limits, objective, capacity, deadline.left)
        if result is None:
            return evolve(best, was_cut_short=True)
        outcome, was_thinned = result
        best = outcome if outcome.is_optimal else outcome.best_of(best)
    return best


def one_pass(
    stages: list[Stage], limits: Limits, objective: Objective, capacity: int, seconds: float, exact: bool = False
) -> tuple[Outcome, bool]:
    """Go backwards, forwards, and evaluate the strategy. Return its outcome, and whether a set had to be thinned."""
    require_time_for(stages, limits)
    forward_seconds = min(len(stages) * costs.SECONDS_PER_STAGE, seconds) / 4
    backward = BackwardPass(stages, limits, objective, capacity, Deadline(seconds - forward_seconds), exact)
    network, limits = stages[0].network, limits.quiet()
    if network.perfect_recall:
        strategy, shortfalls = build_policy_graph(stages[:-1], backward.sets, limits, objective)
    else:
        strategy, shortfalls = build_memoryless_policies(stages[:-1], backward.sets, limits), {}
    value = network_value(follow(network, strategy), limits, objective)
    bound = float(backward.value + backward.loss)
    slack = OPTIMALITY_GAP * abs(bound)
    if not backward.tolerance:
        # A value near zero may be what is left of large terms, so rounding is judged by those too.
        slack = max(slack, ROUNDING * max(map(largest_term, backward.sets)))
    if bound <= value or bound - value <= slack:
        bound = value
    return Outcome(value, bound, strategy, shortfalls, was_cut_short=backward.was_cut_short), backward.tolerance > 0
