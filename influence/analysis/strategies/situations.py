"""A table of situations, and pooling those in which a strategy acts alike."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from influence.engine import Objective
from influence.results.rules import REACHED, STATUSES, PolicyTable

UNREACHED = -1  # in place of a choice; it is below every option's position
MOST_PATTERNS = 64  # among more than these, only identical patterns are merged


class SituationTable(NamedTuple):
    """Arrays with an axis for each variable; `choices` has one more of decisions, and `values` one of amounts."""

    choices: np.ndarray
    probability: np.ndarray
    values: np.ndarray
    objective: Objective

    def split(self) -> Iterator[tuple[np.ndarray, "SituationTable"]]:
        """Yield each group of the first variable's states that lead to the same choices, with its pooled table."""
        # The last decision comes after every variable, so it alone tells which states are reached.
        last_choices = self.choices[..., -1].reshape(len(self.choices), -1)
        reached = np.flatnonzero(last_choices.max(1) != UNREACHED)
        for group in _compatible_groups(self.choices[reached].reshape(len(reached), -1)):
            states = reached[group]
            probability, values = pooled(self.probability[states], self.values[states], self.objective)
            yield states, SituationTable(self.choices[states].max(0), probability, values, self.objective)

    def total(self) -> tuple[float, np.ndarray]:
        """Return the probability of all the situations together, and the values given that one of them holds."""
        values = self.values.reshape(self.probability.size, self.values.shape[-1])
        probability, values = pooled(self.probability.ravel(), values, self.objective)
        return min(float(probability), 1.0), values


def is_reached(table: PolicyTable) -> np.ndarray:
    """Return for each situation whether the strategy reaches it. Where that is not known, all count as reached."""
    if table.status is None:
        return np.ones(table.choices.shape, bool)
    return table.status == STATUSES.index(REACHED)


def pooled(probability: np.ndarray, values: np.ndarray, objective: Objective) -> tuple[np.ndarray, np.ndarray]:
    """Return the total probability over the first axis, and the objective's values, which are NaN where it is 0."""
    return probability.sum(0), objective.mean(probability[..., None], values)


def rows_as_bytes(table: np.ndarray) -> np.ndarray:
    """Return each row as one string of bytes. `np.unique` is far quicker on these than along an axis."""
    return np.ascontiguousarray(table).view(f"V{table[0].nbytes}").ravel()


def _compatible_groups(patterns: np.ndarray) -> list[np.ndarray]:
    """Return groups of the rows of choices that agree wherever both are reached, in order of first appearance."""
    _, first_rows, pattern_of_row = np.unique(rows_as_bytes(patterns), return_index=True, return_inverse=True)
    by_appearance = np.argsort(first_rows)
    group_of_pattern = np.argsort(by_appearance)
    if len(first_rows) <= MOST_PATTERNS:
        merged: list[np.ndarray] = []
        for pattern in by_appearance:
            group_of_pattern[pattern] = _merge_into(merged, patterns[first_rows[pattern]])
    groups = group_of_pattern[pattern_of_row]
    ends = np.cumsum(np.bincount(groups))
    return np.split(np.argsort(groups, kind="stable"), ends[:-1])


def _merge_into(merged: list[np.ndarray], row: np.ndarray) -> int:
    """Merge `row` with the first of `merged` that it does not contradict, or else append it. Return its position."""
    for position, other in enumerate(merged):
        either_unreached = np.minimum(row, other) == UNREACHED
        if ((row == other) | either_unreached).all():
            merged[position] = np.maximum(row, other)
            return position
    merged.append(row)
    return len(merged) - 1
