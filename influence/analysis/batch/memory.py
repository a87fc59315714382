"""The memory that a batch of parameter values needs, and how many points fit in one chunk."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from influence.engine import Problem
from influence.model.budget import costs
from influence.model.budget.limits import Limits
from influence.model.strategy import Strategy

CHUNK_BYTES = 192 * 2**20  # by the plan's estimate, which is on the high side; larger chunks are no faster
# The sizes of the two batches that are planned to see how memory grows.
SMALL_TRIAL, LARGE_TRIAL = 2, 66
UNLIMITED = Limits(math.inf, math.inf)

Values = Mapping[str, np.ndarray]  # for each parameter, its value at every point
Measure = Callable[[Problem], float]  # the bytes that it takes to answer a question about a batch


class ChunkSize(NamedTuple):
    """The points that are answered together, and the bytes which that takes."""

    points: int
    memory: float


def point_count(values: Values) -> int:
    """Return how many points there are."""
    return len(next(iter(values.values())))


def point_at(values: Values, position: int) -> dict[str, float]:
    """Return each parameter's value at one of the points."""
    return {name: float(column[position]) for name, column in values.items()}


def some_points(values: Values, which: slice | list[int]) -> Values:
    """Return the parameters' values at some of the points."""
    return {name: column[which] for name, column in values.items()}


def solving_memory(problem: Problem) -> float:
    """Return the bytes that it takes to optimise a problem or a batch."""
    return problem.estimate().memory


def strategy_bytes(strategy: Strategy) -> float:
    """Return the bytes that it takes to keep a strategy."""
    tables = [policy.choices.nbytes for policy in strategy.policies.values()]
    tables += [stage.successors.nbytes + stage.choices.nbytes for stage in strategy.graph]
    return sum(tables) + len(tables) * costs.BYTES_PER_POLICY


def chunk_size(problem: Problem, values: Values, measure: Measure, group: int, memory: float) -> ChunkSize:
    """Return the largest worthwhile chunk that fits in `memory` and holds whole groups of `group` points."""
    unlimited, count = problem.within(UNLIMITED), point_count(values)

    def memory_for(groups: int) -> float:
        batch = {name: np.resize(column, groups * group) for name, column in values.items()}
        return measure(unlimited.at(batch))

    added_groups = LARGE_TRIAL - SMALL_TRIAL
    large = memory_for(LARGE_TRIAL)
    all_at_once = large * max(count / group / added_groups, 1)
    if all_at_once <= min(memory / 4, CHUNK_BYTES):
        return ChunkSize(count, all_at_once)

    small = memory_for(SMALL_TRIAL)
    # The two trials may get different plans, so their difference alone can understate the growth.
    least_per_group = max(large / LARGE_TRIAL / 8, costs.BYTES_PER_PARAMETER_VALUE * group * len(values))
    per_group = max((large - small) / added_groups, least_per_group)
    room = min(memory, CHUNK_BYTES + 2 * small) - small
    groups = max(min(int(room // per_group), math.ceil(count / group)), 1)
    # A larger batch may get yet another plan, which needs more for each point.
    while groups > 1 and memory_for(groups) > memory:
        groups //= 2
    return ChunkSize(groups * group, small + groups * per_group)
