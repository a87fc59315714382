"""Stages as arrays: the chance of each observation and next state, and the expected utility on the way.

Stages with the same arcs and probabilities share one `Transition`, so a period's tables are multiplied only once.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from attrs import frozen

from influence.engine.algebra.linear import SAFE_EVIDENCE
from influence.engine.value_vectors.stages import Stage
from influence.model.budget import costs
from influence.model.budget.clock import GRACE_SECONDS
from influence.model.budget.limits import Limits
from influence.model.errors import LimitError
from influence.model.network import EVIDENCE, StateFunction
from influence.model.nodes import UTILITY

# Minus infinity cannot go through a matrix product, so what is forbidden counts as FORBIDDEN. Even at the least chance
# that is kept, it drags a total below DOOMED, which no other total comes near.
FORBIDDEN, DOOMED = -1e250, -1e80
MOST_AXES = 50  # of numpy's einsum
REMEMBERED_TRANSITIONS = 16


class Factor(NamedTuple):
    """An array with an axis for each of some variables, which are numbered within their stage."""

    array: np.ndarray
    axes: tuple[int, ...]


@frozen(eq=False)
class Transition:
    """What happens in a stage.

    `chances` has the axes option, known state and hidden state at its start, then observation and next hidden state.
    `next_known` has option, known state and observation. `utility_weights` has the chance of each utility's cells.
    """

    chances: np.ndarray
    next_known: np.ndarray
    utility_weights: list[Factor]

    @property
    def bytes_held(self) -> int:
        return self.chances.nbytes + self.next_known.nbytes + sum(each.array.nbytes for each in self.utility_weights)


STANDSTILL = Transition(np.ones((1, 1, 1, 1, 1)), np.zeros((1, 1, 1), int), [])  # what follows the last stage


class StageArrays(NamedTuple):
    """A stage's transition, and its expected utility for each option, known state and hidden state at its start."""

    transition: Transition
    rewards: np.ndarray

    @property
    def largest_reward(self) -> float:
        """The largest size of a reward that is not forbidden."""
        return float(np.abs(self.rewards).max(initial=0, where=self.rewards > DOOMED))

    def with_penalty(self, penalty: float) -> "StageArrays":
        """Return the arrays in which what is forbidden only costs so much."""
        return self._replace(rewards=np.where(self.rewards > DOOMED, self.rewards, -penalty))


class CompiledStages(NamedTuple):
    """The arrays of each stage, the bytes that they hold, and the estimated seconds that they took."""

    steps: list[StageArrays]
    memory: float
    seconds: float


class Pattern(NamedTuple):
    """A stage's arcs, with its variables numbered from those of its start on."""

    sizes: tuple[int, ...]
    start: tuple[int, int, int]  # how many variables are the decision, known, and hidden
    tables: tuple[tuple[str, tuple[int, ...]], ...]  # the kind and the parents of each further variable
    observed: tuple[int, ...]
    known: tuple[int, ...]
    hidden: tuple[int, ...]

    def cells(self, variables: Sequence[int] | set[int]) -> int:
        return math.prod(self.sizes[each] for each in variables)


FUNCTION = "function"  # the kind of a chance variable that is held as the position of its state


class StageCompiler:
    """Turns stages into arrays, and remembers the latest transitions, up to `most_bytes` of them.

    `memory` is that of all the transitions made so far, and `seconds` their estimated time.
    """

    def __init__(self, most_bytes: float = math.inf) -> None:
        self._most_bytes = most_bytes
        self._made: deque[tuple[Pattern, list[np.ndarray], Transition]] = deque(maxlen=REMEMBERED_TRANSITIONS)
        self._utilities: list[np.ndarray] = []  # held, so that the next period finds its tables already built
        self.memory = self.seconds = 0.0

    def remembers(self, transition: Transition) -> bool:
        return any(own is transition for _, _, own in self._made)

    def of(self, stage: Stage) -> StageArrays:
        """Return a stage's arrays, with the transition of an earlier stage if that is the same."""
        pattern = _pattern(stage)
        kinds = [kind for kind, _ in pattern.tables]
        tables = [_table(stage, position) for position, kind in zip(stage.tables, kinds) if kind != UTILITY]
        transition = self._transition(pattern, tables)
        self._utilities = [_table(stage, position) for position, kind in zip(stage.tables, kinds) if kind == UTILITY]
        start = list(range(sum(pattern.start)))
        rewards = np.zeros(transition.chances.shape[:3])
        parents = [own for kind, own in pattern.tables if kind == UTILITY]
        for weights, table, axes in zip(transition.utility_weights, self._utilities, parents):
            rewards += _expectation(weights, Factor(table, axes), start, stage.network.forbids).reshape(rewards.shape)
            self.seconds += weights.array.size * costs.SECONDS_PER_CELL
        return StageArrays(transition, rewards)

    def _transition(self, pattern: Pattern, tables: list[np.ndarray]) -> Transition:
        for own_pattern, own_tables, transition in reversed(self._made):
            if own_pattern == pattern and all(map(_are_equal, own_tables, tables)):
                return transition
        transition = _multiply_out(pattern, tables)
        self._made.append((pattern, tables, transition))
        self.memory += transition.bytes_held
        self.seconds += transition.chances.size * costs.SECONDS_PER_TRANSITION_CELL
        while len(self._made) > 1 and sum(own.bytes_held for _, _, own in self._made) > self._most_bytes:
            self._made.popleft()
        return transition


def compile_all(stages: Sequence[Stage], limits: Limits) -> CompiledStages:
    """Return the arrays of all stages, or refuse them once they pass the limits together."""
    require_room_for(stages, limits)
    compiler, steps = StageCompiler(), []
    for stage in stages:
        steps.append(compiler.of(stage))
        limits.require("the tables of all periods", compiler.memory, compiler.seconds - GRACE_SECONDS)
    return CompiledStages(steps, compiler.memory, compiler.seconds)


def _are_equal(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return ours is theirs or np.array_equal(ours, theirs)


def require_room_for(stages: Sequence[Stage], limits: Limits) -> float:
    """Refuse stages whose transitions would not fit, before any table is built. Return the most cells at once."""
    most = 0
    for pattern in set(map(_pattern, stages)):
        start = set(range(sum(pattern.start)))
        most = max(most, pattern.cells(start) * pattern.cells(pattern.observed) * pattern.cells(pattern.hidden))
        for variable, before, after in _schedule(pattern):
            if len(before) >= MOST_AXES:
                raise LimitError(f"a stage has more than {MOST_AXES} variables at once")
            own = pattern.tables[variable - len(start)]
            is_dense = own[0] not in (FUNCTION, UTILITY)
            table_cells = pattern.cells(own[1]) * (pattern.sizes[variable] if is_dense else 1)
            most = max(most, table_cells, pattern.cells(before), pattern.cells(after))
    memory, seconds = most * costs.BYTES_PER_TRANSITION_CELL, most * costs.SECONDS_PER_TRANSITION_CELL
    limits.require("the table of all that can happen between two decisions", memory, seconds, ["merge states"])
    return most


def _pattern(stage: Stage) -> Pattern:
    network, start = stage.network, stage.start
    number = {position: place for place, position in enumerate([*start.variables, *stage.tables])}.__getitem__
    tables = []
    for position in stage.tables:
        variable = network.variables[position]
        kind = FUNCTION if isinstance(variable.table, StateFunction) else variable.kind
        tables.append((kind, tuple(map(number, network.parents[position]))))
    return Pattern(
        tuple([network.sizes[position] for position in (*start.variables, *stage.tables)]),
        (len(start.decision), len(start.known), len(start.hidden)),
        tuple(tables),
        *(tuple(map(number, group)) for group in (stage.observed, stage.end.known, stage.end.hidden)),
    )


def _table(stage: Stage, position: int) -> np.ndarray:
    """Return a table with an axis for each parent and, unless it is a function or a utility, for its own states."""
    network, variable = stage.network, stage.network.variables[position]
    shape = [network.sizes[parent] for parent in network.parents[position]]
    if isinstance(variable.table, StateFunction):
        table = variable.table.positions()
    else:
        table = variable.built()
        if variable.kind != UTILITY:
            shape.append(variable.size)
    return table if table.ndim == len(shape) else table.reshape(shape)


def _schedule(pattern: Pattern) -> Iterator[tuple[int, set[int], set[int]]]:
    """Yield each variable in turn, with those that are open before and after it. The fewest cells go first."""
    first = sum(pattern.start)
    waiting = dict(enumerate(pattern.tables, first))
    kept = {*range(first), *pattern.observed, *pattern.hidden}
    users: dict[int, set[int]] = {variable: set() for variable in range(len(pattern.sizes))}
    for variable, (_, parents) in waiting.items():
        for parent in parents:
            users[parent].add(variable)
    before = set(range(first))
    while waiting:
        # A utility is weighed by the posterior, so it waits for all evidence.
        has_evidence = any(kind == EVIDENCE for kind, _ in waiting.values())
        afters = {
            variable: {each for each in before | {variable} if each in kept or users[each] - {variable}}
            for variable, (kind, parents) in waiting.items()
            if before.issuperset(parents) and not (has_evidence and kind == UTILITY)
        }
        variable = min(afters, key=lambda each: pattern.cells(afters[each]))
        yield variable, before, afters[variable]
        before = afters[variable]
        for parent in waiting.pop(variable)[1]:
            users[parent].discard(variable)


def _multiply_out(pattern: Pattern, tables: list[np.ndarray]) -> Transition:
    """Go forwards through a stage with the joint chance of the open variables, given those of the start."""
    start = list(range(sum(pattern.start)))
    arcs = dict(enumerate(pattern.tables, len(start)))
    table_of = dict(zip([variable for variable, (kind, _) in arcs.items() if kind != UTILITY], tables))
    joint = Factor(np.ones([pattern.sizes[each] for each in start]), tuple(start))
    weights = {}
    for variable, _, after in _schedule(pattern):
        kind, parents = arcs[variable]
        if kind == UTILITY:
            weights[variable] = _product([joint], sorted({*start, *parents}))
            joint = _product([joint], sorted(after))
        elif kind == FUNCTION and variable in after:
            function = Factor(table_of[variable], parents)
            joint = _with_function(joint, function, variable, sorted(after - {variable}), pattern.sizes[variable])
        elif kind == FUNCTION:
            joint = _product([joint], sorted(after))
        else:
            joint = _product([joint, Factor(table_of[variable], (*parents, variable))], sorted(after))
    evidence = float(joint.array.sum()) if any(kind == EVIDENCE for kind, _ in pattern.tables) else 1.0
    if evidence < SAFE_EVIDENCE:
        raise LimitError("the evidence is too rare for the arrays of a long horizon")
    utility_weights = [Factor(weights[each].array / evidence, weights[each].axes) for each in sorted(weights)]
    chances = _spread(joint, [*start, *pattern.observed, *pattern.hidden], pattern.sizes)
    decisions, known, _ = pattern.start
    groups = start[:decisions], start[decisions : decisions + known], start[decisions + known :], pattern.observed
    chances = chances.reshape(*map(pattern.cells, groups), -1)
    chances /= evidence
    return Transition(chances, _next_known(pattern).reshape(*chances.shape[:2], -1), utility_weights)


def _product(factors: list[Factor], kept: Sequence[int]) -> Factor:
    """Return the product of the factors, summed over all variables but `kept`."""
    label = {axis: place for place, axis in enumerate({axis for factor in factors for axis in factor.axes})}
    operands = [part for factor in factors for part in (factor.array, [label[axis] for axis in factor.axes])]
    return Factor(np.asarray(np.einsum(*operands, [label[axis] for axis in kept])), tuple(kept))


def _with_function(joint: Factor, function: Factor, variable: int, kept: list[int], size: int) -> Factor:
    """Return `joint` over `kept` and a variable that is a function of others, without a table of 0s and 1s."""
    shape = dict(zip(joint.axes, joint.array.shape))
    in_order = _product([function], [axis for axis in joint.axes if axis in function.axes]).array
    states = in_order.reshape([shape[axis] if axis in function.axes else 1 for axis in joint.axes])
    kept_shape = [shape[axis] for axis in kept]
    rows = np.arange(math.prod(kept_shape)).reshape([shape[axis] if axis in kept else 1 for axis in joint.axes])
    cells = np.broadcast_to(rows * size + states, joint.array.shape)
    sums = np.bincount(cells.ravel(), joint.array.ravel(), rows.size * size).reshape(*kept_shape, size)
    return _product([Factor(sums, (*kept, variable))], sorted([*kept, variable]))


def _spread(joint: Factor, axes: list[int], sizes: tuple[int, ...]) -> np.ndarray:
    """Return `joint` on these axes. Where a variable is there twice, it lies on their diagonal."""
    spread = np.zeros([sizes[axis] for axis in axes])
    _product([Factor(spread, tuple(axes))], joint.axes).array[...] = joint.array  # a view, as nothing is summed
    return spread if axes else np.array(joint.array)


def _next_known(pattern: Pattern) -> np.ndarray:
    """Return the known state at the end, for each state of what was known at the start or has been observed."""
    given = [*range(pattern.start[0] + pattern.start[1]), *pattern.observed]
    shape = [pattern.sizes[each] for each in given]
    states = dict(zip(given, np.indices(shape, sparse=True)))
    position = np.zeros(shape, int)
    for variable in pattern.known:
        position = position * pattern.sizes[variable] + states[variable]
    return position


def _expectation(weights: Factor, utility: Factor, start: list[int], may_forbid: bool) -> np.ndarray:
    if not may_forbid:
        return _product([weights, utility], start).array
    is_forbidden = utility.array == -np.inf
    allowed = _product([weights, Factor(np.where(is_forbidden, 0, utility.array), utility.axes)], start).array
    return np.where(_product([weights, Factor(is_forbidden, utility.axes)], start).array > 0, FORBIDDEN, allowed)
