"""The exact solver: backward induction over what has been seen, and never over the orders of seeing it."""

from collections.abc import Callable
from functools import cache, partial, reduce

import numpy as np
from attrs import frozen

from influence.engine.ties import first_best, term_sizes
from influence.engine.workups.backups import Combine, add_testing
from influence.engine.workups.lattice import NOT_DONE, Lattice, StageChances
from influence.model.workups.flowchart import END, IMPOSSIBLE, SEE, TEST, Action, Flowchart, StepTable


@frozen(eq=False)
class Induction:
    """The best weights: the `value` at the start, and at each stage those of its `choices` and its `situations`."""

    lattice: Lattice
    combine: Combine
    value: np.ndarray
    chances: list[StageChances]
    choices: list[np.ndarray]
    situations: list[np.ndarray]

    @classmethod
    def of(cls, lattice: Lattice, weights: np.ndarray, chance: np.ndarray, combine: Combine = np.add) -> "Induction":
        """Work backwards from a weight for each cell, which may be minus infinity. `chance` is that of the endings."""
        choices, situations = [], []
        weights = lattice.with_guideline(weights)
        for stage in reversed(lattice.stages):
            choices.append(weights)
            best = np.full(weights.shape[:-1], -np.inf)
            for option in np.moveaxis(weights, -1, 0):
                np.maximum(best, option, out=best)
            if stage.workup.most < len(stage.tests):
                np.copyto(best, -np.inf, where=lattice.tests_done(stage) > stage.workup.most)
            add_testing(best, {axis: lattice.may_test(stage, at) for at, axis in enumerate(stage.tests)}, combine)
            situations.append(best)
            weights = stage.untested(best)
            for _ in stage.observed:
                weights = reduce(combine, np.moveaxis(weights, -1, 0))
        return cls(lattice, combine, np.asarray(weights), lattice.chances(chance), choices[::-1], situations[::-1])

    def flowchart(self) -> Flowchart:
        """Return the best strategy, which in a batch first sees the member. Of equals it stops, or takes the first."""
        table, lattice = StepTable(), self.lattice
        if not lattice.network.is_batch:
            return table.flowchart(self._observing(table, 0, np.zeros((1, 0), int)).item())
        starts = self._observing(table, 0, np.arange(lattice.shape[0])[:, None])
        return table.flowchart(table.fork(SEE, lattice.names[0], starts.tolist()))

    def _observing(self, table: StepTable, turn: int, cells: np.ndarray) -> np.ndarray:
        """Return the step for each row of places on the first axes, which end before a stage's tests."""
        lattice = self.lattice
        if turn == len(lattice.stages) or not len(cells):
            return np.full(len(cells), END)
        stage, axis = lattice.stages[turn], cells.shape[1]
        if axis not in stage.observed:
            return self._testing(table, turn, np.c_[cells, np.full((len(cells), len(stage.tests)), NOT_DONE)])
        seen = _each_state(np.c_[cells, np.zeros(len(cells), int)], axis, lattice.shape[axis])
        unseen_axes = tuple(range(axis + 1, stage.observed.stop))
        is_possible = _at(self.chances[turn].before_tests.sum(unseen_axes), seen) > 0
        successors = self._observing(table, turn, seen[is_possible])
        return _forks(table, SEE, lattice.names[axis], is_possible, successors)

    def _testing(self, table: StepTable, turn: int, cells: np.ndarray) -> np.ndarray:
        """Return the step for each of some situations in a stage's work-up. All those of one depth go together."""
        stage, steps = self.lattice.stages[turn], np.zeros(len(cells), int)
        actions = self._best_actions(turn, cells)
        options = self.lattice.shape[stage.axis]
        stops = actions < options
        onward = self._observing(table, turn + 1, np.c_[cells[stops], actions[stops]])
        steps[stops] = _added(np.c_[actions[stops], onward], lambda row: table.choose(stage.decision, *row))
        forks = []
        for position in np.unique(actions[~stops] - options).tolist():
            axis, rows = stage.tests[position], actions == options + position
            results = _each_state(cells[rows], axis, self.lattice.shape[axis] - 1)
            is_possible = _at(self.chances[turn].before_choice, results) > 0
            forks.append((stage.workup.tests[position].name, rows, is_possible, results[is_possible]))
        if forks:
            successors = self._testing(table, turn, np.concatenate([reached for *_, reached in forks]))
            for name, rows, is_possible, reached in forks:
                own, successors = np.split(successors, [len(reached)])
                steps[rows] = _forks(table, TEST, name, is_possible, own)
        return steps

    def _best_actions(self, turn: int, cells: np.ndarray) -> np.ndarray:
        """Return the best action in each situation: the position of an option or, past those, of a test."""
        stage, best = self.lattice.stages[turn], self.situations[turn]
        options = _at(self.choices[turn], cells)
        tests = np.full((len(cells), len(stage.tests)), -np.inf)
        goes_on = options.max(1) < _at(best, cells)
        for position, axis in enumerate(stage.tests if goes_on.any() else ()):
            may_test = np.broadcast_to(self.lattice.may_test(stage, position), best.shape)
            rows = goes_on & (cells[:, axis] == NOT_DONE) & _at(may_test, cells)
            results = _at(best, _each_state(cells[rows], axis, best.shape[axis] - 1))
            tests[rows, position] = reduce(self.combine, results.T)
        values = np.c_[options, tests]
        return first_best(values, term_sizes(values))


def _at(array: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Return the entries at some cells, whose last axis has the places on the array's first axes."""
    return np.broadcast_to(array[*np.moveaxis(cells, -1, 0), ...], cells.shape[:-1] + array.shape[cells.shape[-1] :])


def _each_state(cells: np.ndarray, axis: int, count: int) -> np.ndarray:
    """Return each cell with each of the first so many places on one axis."""
    varied = np.repeat(cells[:, None], count, 1)
    varied[..., axis] = np.arange(count)
    return varied


def _forks(table: StepTable, action: Action, name: str, is_possible: np.ndarray, successors: np.ndarray) -> np.ndarray:
    """Return the step for each row of states, given the successors of those that are possible."""
    rows = np.full(is_possible.shape, IMPOSSIBLE)
    rows[is_possible] = successors
    return _added(rows, partial(table.fork, action, name))


def _added(rows: np.ndarray, add: Callable[[tuple[int, ...]], int]) -> np.ndarray:
    """Return the step for each row, adding one for each that is distinct."""
    return np.array(list(map(cache(add), map(tuple, rows.tolist()))), int)
