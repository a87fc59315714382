"""Backward induction, for a long horizon in which all that matters is seen. It holds one period's tables at a time."""

from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from attrs import evolve

from influence.engine.horizons.transitions import (
    DOOMED,
    FORBIDDEN,
    StageArrays,
    StageCompiler,
    Transition,
    require_room_for,
)
from influence.engine.method import CostEstimate, Method
from influence.engine.outcome import Outcome
from influence.engine.ties import first_best
from influence.engine.value_vectors.stages import Stage, cut_into_stages, widest_names
from influence.model.budget import costs
from influence.model.budget.limits import unless_refused
from influence.model.network import Network
from influence.model.strategy import NO_STRATEGY, Policy, Strategy
from influence.model.tolerance import STEP_ROUNDING

FEW_DECISIONS = 3
FEW_POLICY_CELLS = 1000
FEW_TABLE_CELLS = 1e7  # elimination is quick with fewer, and takes a batch
WIDEST_CUT = 1e9
REMEMBERED_SHARE = 1 / 4  # of the memory, for transitions that an earlier period may have too


class BackwardInduction(Method):
    """The `Method` for many decisions with large tables, where nothing stays hidden from one to the next."""

    is_anytime: ClassVar[bool] = True  # it is exact, but takes no batch

    @cached_property
    def _stages(self) -> list[Stage]:
        """Empty if anything stays hidden. With nothing hidden, only what matters later is worth observing."""
        stages = cut_into_stages(self.task.network, WIDEST_CUT) or []
        return [] if any(stage.end.hidden for stage in stages) else list(map(observing_what_matters, stages))

    def applies(self) -> bool:
        network, objective = self.task.network, self.task.objective
        if self.task.requisite.policy_cells < FEW_POLICY_CELLS or not has_large_tables(network):
            return False
        if network.is_batch or not (network.perfect_recall and objective.is_linear):
            return False
        return bool(self._stages) and unless_refused(self.estimate) is not None

    def estimate(self) -> CostEstimate:
        stages, limits = self._stages, self.task.limits
        cells = require_room_for(stages, limits)
        seconds = cells * costs.SECONDS_PER_TRANSITION_CELL
        seconds += len(stages) * (costs.SECONDS_PER_STEP_OF_INDUCTION + cells * costs.SECONDS_PER_CELL)
        memory = cells * costs.BYTES_PER_TRANSITION_CELL + sum(stage.cells(stage.end.known) for stage in stages)
        limits.require(f"solving {len(stages) - 1:,} decisions in turn", memory, seconds, ["use fewer periods"])
        return CostEstimate("backward induction", memory, seconds, cells, widest_names(stages))

    def solve(self) -> Outcome:
        return self.solve_after(NO_STRATEGY)

    def can_follow(self, given: Strategy) -> bool:
        """Return whether a strategy is one of tables that look at nothing but what matters later."""
        network = self.task.network
        known = {stage.decision: network.names(stage.end.known) for stage in self._stages[:-1]}
        return not given.graph and all(
            name in known and all(each in known[name] or network[each].size == 1 for each in policy.inputs)
            for name, policy in given.policies.items()
        )

    def solve_after(self, given: Strategy) -> Outcome:
        """Return the optimum over the decisions that such a strategy leaves open."""
        return _solve(self._stages, StageCompiler(REMEMBERED_SHARE * self.task.limits.memory), given)


def has_large_tables(network: Network) -> bool:
    """Return whether a network has many decisions, and tables that are large when taken together."""
    if len(network.decisions) <= FEW_DECISIONS:
        return False
    tables = [family for family, variable in zip(network.families, network.variables) if variable.table is not None]
    return sum(map(network.cells, tables)) >= FEW_TABLE_CELLS


def observing_what_matters(stage: Stage) -> Stage:
    """Return a stage that leaves nothing hidden, without the observations that nothing later depends on."""
    return evolve(stage, observed=tuple(each for each in stage.observed if each in stage.end.known))


class _Backup(NamedTuple):
    """One step backwards: from the values `after` it to those `before`, by these choices."""

    rewards: np.ndarray
    after: np.ndarray
    before: np.ndarray
    choices: np.ndarray


def _fixed_choices(stage: Stage, policy: Policy) -> np.ndarray:
    """Return the choice of a policy in each known state at the start of a stage."""
    known = stage.network.names(stage.start.known)
    states = dict(zip(known, np.indices([stage.network.sizes[each] for each in stage.start.known], sparse=True)))
    choices = policy.choices[tuple(states.get(name, 0) for name in policy.inputs)]
    return np.broadcast_to(choices, [stage.network[name].size for name in known]).ravel()


def _solve(stages: list[Stage], compiler: StageCompiler, given: Strategy) -> Outcome:
    """Return the optimum of stages that leave nothing hidden, over the decisions that `given` has no table for."""
    values, policies = np.zeros(1), {}
    backups: dict[Transition, _Backup] = {}
    for stage in reversed(stages):
        step = compiler.of(stage)
        decision = next(iter(stage.network.names(stage.start.decision)), None)  # the first stage starts with none
        if decision and decision in given.policies:
            values = _back_up(step, values, _fixed_choices(stage, given.policies[decision])).before
            continue
        backup = _repeated(backups.get(step.transition), step, values)
        if backup is None:
            backups = {each: own for each, own in backups.items() if compiler.remembers(each)}
            backup = backups[step.transition] = _back_up(step, values)
        values = backup.before
        if decision:
            inputs = stage.start.known
            shape = [stage.network.sizes[each] for each in inputs]
            policies[decision] = Policy(stage.network.names(inputs), backup.choices.reshape(shape))
    value = -np.inf if values[0] < DOOMED else float(values[0])
    return Outcome(value, value, Strategy(dict(reversed(policies.items()))))


def _back_up(step: StageArrays, after: np.ndarray, choices: np.ndarray | None = None) -> _Backup:
    """Return the backup by these choices, or else by the best."""
    chances, rewards = step.transition.chances[:, :, 0, :, 0], step.rewards[:, :, 0]
    next_values = after[step.transition.next_known]
    values = rewards + np.vecdot(chances, next_values)
    sizes = np.abs(rewards) + np.vecdot(chances, np.abs(next_values))
    is_doomed = values < DOOMED
    values[is_doomed], sizes[is_doomed] = FORBIDDEN, 0
    if choices is None:
        choices = first_best(values, sizes, axis=0).astype(np.min_scalar_type(len(values)))
    return _Backup(step.rewards, after, np.take_along_axis(values, choices[None], 0)[0], choices)


def _repeated(later: _Backup | None, step: StageArrays, after: np.ndarray) -> _Backup | None:
    """Return this step's backup without working it out, if the policy has settled.

    It has if the rewards are a multiple of those of a later step with the same transition, and the values after it are
    that multiple of the later ones plus a constant. Every option's value then moves alike.
    """
    if later is None or after.shape != later.after.shape or after.min() < DOOMED or later.after.min() < DOOMED:
        return None
    allowed = later.rewards > DOOMED
    if not np.array_equal(allowed, step.rewards > DOOMED):
        return None
    rewards, later_rewards = step.rewards[allowed], later.rewards[allowed]
    scale = np.abs(later_rewards).sum()
    multiple = np.abs(rewards).sum() / scale if scale else 1.0
    shift = after[0] - multiple * later.after[0]
    is_alike = _are_close(after, multiple * later.after + shift) and _are_close(rewards, multiple * later_rewards)
    if not is_alike or not multiple or later.before.min() < DOOMED:
        return None
    return _Backup(step.rewards, after, multiple * later.before + shift, later.choices)


def _are_close(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return bool((np.abs(ours - theirs) <= STEP_ROUNDING * np.abs(ours)).all())
