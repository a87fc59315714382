"""Solving by variable elimination, which gives a table for each decision."""

from functools import partial
from typing import ClassVar

import numpy as np

from influence.engine.algebra.linear import Linear, Pair
from influence.engine.algebra.logarithmic import Triple
from influence.engine.elimination.executor import Run, effort_for, execute, execute_carefully
from influence.engine.method import CostEstimate, Method, Task
from influence.engine.objective import EXPECTED_UTILITY
from influence.engine.outcome import BatchOutcome, Outcome
from influence.engine.planning.cost import plan_cost
from influence.engine.planning.plan import EliminationPlan
from influence.engine.planning.planner import plan_sum
from influence.engine.planning.slicing import slice_to_fit
from influence.model.budget.limits import Limits, unless_refused
from influence.model.errors import ImpossibleEvidenceError
from influence.model.nodes import UTILITY
from influence.model.strategy import FIRST_OPTION, Policy, Strategy

TIE_SECONDS = 10.0  # the most that is spent on telling ties from near misses


class Elimination(Method):
    """The exact `Method` for perfect recall, and the only one that takes a batch."""

    is_anytime: ClassVar[bool] = False

    def applies(self) -> bool:
        return True

    def estimate(self) -> CostEstimate:
        return _estimate(self.task.plan, self.task)

    def solve(self) -> Outcome:
        run, utility = self._run()
        value = utility if isinstance(utility, float) else utility.item()
        return Outcome(value, value, partial(_strategy, run, self.task.limits))

    def solve_batch(self) -> BatchOutcome:
        """Return the optimum of each member of the batch. A network without one is a batch of one."""
        run, utility = self._run()
        network = self.task.network
        values = np.broadcast_to(np.ravel(utility), network.sizes[0] if network.is_batch else 1)
        return BatchOutcome(values, values, partial(_strategy, run, self.task.limits))

    def _run(self) -> tuple[Run[Pair] | Run[Triple], np.ndarray | float]:
        run = execute(self.task.plan, self.task.limits, self.task.objective)
        log_evidence, utility = run.read()
        if not isinstance(log_evidence, float) and (log_evidence == -np.inf).any():
            raise ImpossibleEvidenceError.plain()
        return run, utility


def evaluation_cost(task: Task) -> CostEstimate:
    """Return the cost of evaluating one strategy, which any method has to pay, or refuse it."""
    network = task.network.at_random()
    return _estimate(plan_sum(network, network.of_kind(UTILITY)), task)


def _estimate(plan: EliminationPlan, task: Task) -> CostEstimate:
    effort = effort_for(task.network, task.objective)
    slice_to_fit(plan, task.limits, effort)
    memory, seconds, largest = plan_cost(plan, effort)
    return CostEstimate("elimination", memory, seconds, largest.cells, tuple(plan.spanned_by(largest)))


def _strategy(run: Run[Pair] | Run[Triple], limits: Limits) -> Strategy:
    """Return the run's choices under their names. Where rounding may have broken a tie, a careful run settles it."""
    plan, network = run.plan, run.plan.network
    if isinstance(run.algebra, Linear) and run.algebra.had_close_call():
        brief = limits.with_seconds(min(limits.seconds, TIE_SECONDS))
        run = unless_refused(execute_carefully, plan, brief, EXPECTED_UTILITY) or run
    policies = dict.fromkeys(network.names(network.decisions), FIRST_OPTION)
    for decision, choices in run.choices.items():
        scope = plan.scope_of(decision)
        inputs = [position for position in plan.requisite.inputs[decision] if position in scope]
        policies[network.variables[decision].name] = Policy(network.names(inputs), plan.gather(choices, inputs))
    return Strategy(policies)
