"""The rules of a decision that reads a continuous node, with neighbouring intervals that choose alike as one."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from attrs import asdict, evolve, field, frozen

from influence.engine import Objective
from influence.model.continuous.intervals import Intervals
from influence.model.json_types import JsonObject
from influence.results.rules import IMPOSSIBLE, REACHED, STATUSES, PolicyTable, Rule

ARRAYS = ("choices", "steps", "probability", "weights", "status", "values", "tied")
TYPICAL_LEVELS = (0.05, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99)


class _RangeRule(NamedTuple):
    """A rule, and the two ends of the range that it has for each continuous input."""

    rule: Rule
    ends: dict[str, list[float | None]]


class _Runs(NamedTuple):
    """For each rule: its row, its place within that row, whether it is reached, and a rank that is low if likely."""

    rows: np.ndarray
    places: np.ndarray
    is_reached: np.ndarray
    ranks: np.ndarray


@frozen(eq=False)
class IntervalPolicyTable(PolicyTable):
    """A table in which each cut-off matters somewhere. A rule spans all up to the next that matters to itself."""

    objective: Objective = field(kw_only=True)

    @cached_property
    def _runs(self) -> _Runs:
        axis = _continuous_axes(self)[-1]
        outcomes = np.moveaxis(self.choices if self.steps is None else self.steps, axis, -1)
        starts = np.flatnonzero(np.diff(outcomes.astype(int), prepend=np.iinfo(np.int32).min))
        rows = starts // outcomes.shape[-1]
        places = np.arange(len(rows)) - np.searchsorted(rows, rows)
        if self.status is None or self.probability is None:
            return _Runs(rows, places, np.ones(len(rows), bool), np.zeros(len(rows)))
        status = np.minimum.reduceat(np.moveaxis(self.status, axis, -1).ravel(), starts)
        probability = np.add.reduceat(np.moveaxis(self.probability, axis, -1).ravel(), starts)
        runs = _Runs(rows, places, status == STATUSES.index(REACHED), status - probability)
        return runs if self.steps is None else _Runs(*(each[runs.is_reached] for each in runs))

    @property
    def rule_count(self) -> int:
        return len(self._runs.rows)

    @property
    def reached_count(self) -> int:
        return int(np.count_nonzero(self._runs.is_reached))

    def _likeliest(self, most: int | None) -> list[_RangeRule]:
        kept = np.sort(np.argsort(self._runs.ranks, kind="stable")[:most])
        rows, places = self._runs.rows[kept].tolist(), self._runs.places[kept].tolist()
        by_row = {row: self._rules_in_row(row) for row in set(rows)}
        return [by_row[row][place] for row, place in zip(rows, places)]

    def _rules_in_row(self, number: int) -> list[_RangeRule]:
        """Return the rules along the last continuous input, at one joint state of the other inputs."""
        axes = _continuous_axes(self)
        shape = [1 if axis == axes[-1] else size for axis, size in enumerate(self.choices.shape)]
        place = [int(at) for at in np.unravel_index(number, shape)]
        window = tuple(slice(None) if axis == axes[-1] else slice(at, at + 1) for axis, at in enumerate(place))
        arrays = {name: array[window] for name in ARRAYS if (array := getattr(self, name)) is not None}
        row = _pooled(evolve(self, **arrays), axes[-1], self.objective)
        found = []
        for position, rule in enumerate(row.rules_at(range(row.choices.size))):
            states = [position if axis == axes[-1] else at for axis, at in enumerate(place)]
            when = {node.name: node.states[state] for node, state in zip(row.inputs, states)}
            ends = {
                row.inputs[axis].name: list(row.inputs[axis].intervals.span(states[axis], states[axis]))
                for axis in axes
            }
            found.append(_RangeRule(rule._replace(when=when), ends))
        return found

    def rules(self, most: int | None = None) -> list[Rule]:
        return [each.rule for each in self._likeliest(most)]

    def typical_rules(self) -> list[Rule]:
        """Return the rules that are reached at a few typical values of the first of two continuous inputs."""
        axes = _continuous_axes(self)
        if len(axes) != 2 or self.probability is None:
            return []
        chances = np.moveaxis(self.probability, axes[0], 0).reshape(self.choices.shape[axes[0]], -1).sum(1)
        positions = np.searchsorted(np.cumsum(chances)[:-1], chances.sum() * np.array(TYPICAL_LEVELS))
        first = self.inputs[axes[0]]
        typical = {first.states[position] for position in positions}
        return [rule for rule in self.rules() if rule.status == REACHED and rule.when[first.name] in typical]

    def rules_json(self, most: int | None) -> list[JsonObject]:
        return [rule._asdict() | {"when": {**rule.when, **ends}} for rule, ends in self._likeliest(most)]


def with_ranges(table: PolicyTable, objective: Objective) -> PolicyTable:
    """Return the table with its rules as ranges, if it reads a continuous node."""
    axes = _continuous_axes(table)
    if not axes:
        return table
    for axis in axes:
        table = _pooled(table, axis, objective)
    return IntervalPolicyTable(**asdict(table, recurse=False), objective=objective)


def _continuous_axes(table: PolicyTable) -> list[int]:
    return [axis for axis, node in enumerate(table.inputs) if node.is_continuous]


def _pooled(table: PolicyTable, axis: int, objective: Objective) -> PolicyTable:
    """Return the table with each run of intervals along an axis as one, where they choose alike in all situations."""
    outcomes = np.moveaxis(table.choices if table.steps is None else table.steps, axis, 0)
    rows = outcomes.reshape(len(outcomes), -1)
    starts = np.flatnonzero(np.append(True, (rows[1:] != rows[:-1]).any(1)))
    inputs = list(table.inputs)
    inputs[axis] = evolve(inputs[axis], states=_joined(inputs[axis].intervals, starts))
    steps = None if table.steps is None else table.steps.take(starts, axis)
    pooled = evolve(table, inputs=tuple(inputs), choices=table.choices.take(starts, axis), steps=steps)
    if table.probability is None or table.weights is None or table.status is None:
        return pooled
    assert table.values is not None and table.tied is not None
    probability = np.add.reduceat(table.probability, starts, axis)
    lengths = np.diff(starts, append=len(rows))
    weights = np.where(np.repeat(probability > 0, lengths, axis), table.probability, table.weights)
    runs = zip(np.split(weights[..., None], starts[1:], axis), np.split(table.values, starts[1:], axis))
    values = np.stack([objective.mean(*run, axis) for run in runs], axis)
    is_tied = table.tied | (table.status == STATUSES.index(IMPOSSIBLE))[..., None]
    return evolve(
        pooled,
        probability=probability.clip(max=1),
        weights=np.add.reduceat(weights, starts, axis),
        status=np.minimum.reduceat(table.status, starts, axis),
        values=values,
        tied=np.logical_and.reduceat(is_tied, starts, axis) & ~np.isnan(values),
    )


def _joined(intervals: Intervals, starts: np.ndarray) -> Intervals:
    """Return the intervals that begin at these positions, each of which runs up to the next."""
    bounds = np.append(starts, len(intervals))
    joined = Intervals([intervals.text(first, following - 1) for first, following in pairwise(bounds.tolist())])
    joined.edges, joined.points, joined.digits = intervals.edges[bounds], intervals.points[starts], intervals.digits
    joined.is_atom = intervals.is_atom[starts] & (np.diff(bounds) == 1)
    return joined
