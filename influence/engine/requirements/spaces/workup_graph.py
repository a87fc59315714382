"""The graph of situations of a diagram with work-ups: one for each set of results, whatever the order of the tests.

A strategy reaches a set of results in one order at most, so nothing is lost by that. Each situation has a flow of 1
or 0, and the chances are in what the last choices yield. Under limited memory, situations that look alike to their
decision share a row.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from influence.engine.requirements.spaces.features import Features
from influence.engine.requirements.spaces.paths import OpenPaths
from influence.engine.requirements.spaces.protocol import Divisible
from influence.engine.requirements.spaces.situations import (
    MOST_CHOICES,
    SituationGraph,
    SituationLayer,
    too_many_situations,
)
from influence.engine.requirements.spaces.sums import Sums, reweighted
from influence.engine.solver import choose_method
from influence.engine.transforms import follow
from influence.engine.workups.induction import Induction
from influence.engine.workups.lattice import NOT_DONE, Lattice, LatticeStage
from influence.model.budget.limits import Limits
from influence.model.network import Network
from influence.model.strategy import Policy, Strategy
from influence.model.tables.grouping import group_numbers
from influence.model.tolerance import TINY
from influence.model.workups.flowchart import Flowchart

ABSENT = -1


class _TestingLevel(NamedTuple):
    """The situations of one stage in which equally many tests have been done, as positions in its array of cells."""

    turn: int
    cells: np.ndarray
    start: int  # the number of the first


def workup_graph(network: Network, sums: Sums, limits: Limits, divisible: Divisible) -> SituationGraph:
    """Return the graph, or refuse one that is too large."""
    choose_method(network, limits).estimate()  # to refuse what no method takes even without a goal
    lattice = Lattice(network, limits)
    last = lattice.stages[-1]
    if lattice.size * (1 + len(last.tests) / lattice.shape[-1]) > MOST_CHOICES:
        raise too_many_situations()
    return _WorkupBuilder(lattice, divisible).graph(sums)


class _WorkupBuilder:
    """A situation's options are those of its decision, and then its tests."""

    def __init__(self, lattice: Lattice, divisible: Divisible) -> None:
        self.lattice, self._divisible = lattice, divisible
        self._chance, utility = lattice.endings(reweighted(lattice.network, {}))
        self._may_end = lattice.with_guideline(np.where(self._chance > 0, utility, 0)) > -np.inf
        self._chances = [each.before_choice for each in lattice.chances(self._chance)]
        self._levels: list[_TestingLevel] = []
        self._numbers: list[np.ndarray] = []  # for each stage, the number of the situation in each cell
        count = 1
        for turn, (stage, chance) in enumerate(zip(lattice.stages, self._chances)):
            done = lattice.tests_done(stage)
            numbers = np.full(chance.size, ABSENT)
            for level in range(stage.workup.longest + 1):
                cells = np.flatnonzero((done == level) & (chance > 0))
                numbers[cells] = count + np.arange(len(cells))
                self._levels.append(_TestingLevel(turn, cells, count))
                count += len(cells)
            self._numbers.append(numbers.reshape(chance.shape))

    def graph(self, sums: Sums) -> SituationGraph:
        first = self._entries(0).reshape(1, -1)
        start = SituationLayer(np.zeros(1, int), np.ones((1, 1), bool), _onward(np.zeros(1, int), first, 1, 1))
        layers = [start, *map(self._layer, self._levels)]
        choice_starts = np.cumsum([layer.is_allowed.size for layer in layers])
        options, last_turn = self.lattice.shape[-1], len(self.lattice.stages) - 1
        situations, choices, cells = [], [], []  # of each way to end
        for level, layer, first_choice in zip(self._levels, layers[1:], choice_starts):
            if level.turn == last_turn:
                own, option = np.divmod(np.arange(len(level.cells) * options), options)
                situations.append(level.start + own)
                choices.append(first_choice + own * layer.is_allowed.shape[1] + option)
                cells.append(level.cells[own] * options + option)
        ending_situations, ending_choices, ending_cells = map(np.concatenate, (situations, choices, cells))
        shape = (choice_starts[-1], self.lattice.size)
        ends_in = csr_array((np.ones(len(ending_cells)), (ending_choices, ending_cells)), shape)
        yields, features = self._yields(sums)
        to_strategy = partial(_strategy, self.lattice, self._chance, ending_situations, ending_cells)
        return SituationGraph(layers, ends_in @ yields, features, to_strategy)

    def _entries(self, turn: int) -> np.ndarray:
        """Return the situations in which a stage starts, with a row for each way in which the one before ends."""
        stage = self.lattice.stages[turn]
        starting = self._numbers[turn].reshape(*self.lattice.shape[: stage.observed.stop], -1)[..., NOT_DONE]
        return starting.reshape(math.prod(self.lattice.shape[: stage.observed.start]), -1)

    def _layer(self, level: _TestingLevel) -> SituationLayer:
        lattice, cells = self.lattice, level.cells
        stage, chance = lattice.stages[level.turn], self._chances[level.turn]
        options, count = lattice.shape[stage.axis], len(cells)
        width, end = options + len(stage.tests), level.start + count
        is_allowed = np.ones((count, width), bool)
        moves = []  # choices, each with a row of the situations that it leads to
        if level.turn + 1 == len(lattice.stages):
            is_allowed[:, :options] = self._may_end.reshape(-1, options)[cells]
        else:
            entries = self._entries(level.turn + 1)
            moves += [(np.arange(count) * width + at, entries[cells * options + at]) for at in range(options)]
        for at, (may_test, results) in enumerate(self._tests(level, stage), options):
            is_allowed[:, at] = may_test
            moves.append((np.flatnonzero(may_test) * width + at, results[may_test]))
        reach = max([int(targets.max(initial=ABSENT)) + 1 for _, targets in moves] + [end]) - end
        onward = csr_array((count * width, reach))
        for choices, targets in moves:
            onward = onward + _onward(choices, targets, end, count * width, reach)
        is_divisible = np.broadcast_to(self._has_seen_continuous(stage), chance.shape).ravel()[cells]
        return SituationLayer(self._rows(stage, cells), is_allowed, onward, chance.ravel()[cells], is_divisible)

    def _rows(self, stage: LatticeStage, cells: np.ndarray) -> np.ndarray:
        """Return the row of each of a stage's situations, which is the same for those that it cannot tell apart."""
        lattice = self.lattice
        if not _has_forgetting(lattice):
            return np.arange(len(cells))
        known = [*map(lattice.names.index, _inputs(lattice, stage)), *stage.tests]
        strides = [math.prod(lattice.shape[axis + 1 : stage.axis]) for axis in known]
        places = [(cells // stride % lattice.shape[axis], lattice.shape[axis]) for axis, stride in zip(known, strides)]
        return group_numbers(places, len(cells))

    def _tests(self, level: _TestingLevel, stage: LatticeStage) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield, for each test, where it may be done, and the situation that each of its results then leads to."""
        numbers = self._numbers[level.turn]
        for position, axis in enumerate(stage.tests):
            size, stride = self.lattice.shape[axis], math.prod(numbers.shape[axis + 1 :])
            place = level.cells // stride % size
            results = numbers.ravel()[level.cells[:, None] + (np.arange(size - 1) - place[:, None]) * stride]
            is_open = np.broadcast_to(self.lattice.may_test(stage, position), numbers.shape).ravel()[level.cells]
            yield is_open & (place == size - 1) & (results != ABSENT).any(1), results

    def _has_seen_continuous(self, stage: LatticeStage) -> np.ndarray:
        lattice, has_seen = self.lattice, np.zeros([1] * stage.axis, bool)
        for each in lattice.stages[: lattice.stages.index(stage) + 1]:
            observed = {axis: lattice.names[axis] for axis in each.observed}
            for axis, name in (observed | dict(zip(each.tests, each.workup.names))).items():
                if name in self._divisible:
                    by_place = np.append(self._divisible[name], False)[: lattice.shape[axis]]  # a test may not be done
                    has_seen = has_seen | by_place.reshape(-1, *[1] * (stage.axis - axis - 1))
        return has_seen

    def _yields(self, sums: Sums) -> tuple[csr_array, Features]:
        """Return what ending in each cell adds to each feature."""
        lattice, chance = self.lattice, self._chance.ravel()
        means = [lattice.endings(reweighted(lattice.network, dict(each))).utility.ravel() for each in sums.averaged]
        gains = [chance * np.where(each > -np.inf, each, 0) for each in means]
        chances, features = csr_array(chance[:, None]), Features(sums.averaged, {}, 1)
        if sums.followed:
            axes = [name for name, size in zip(lattice.names, lattice.shape) if size > 1]
            paths = OpenPaths.to_the_end(lattice.informed, sums.followed, lattice.limits, kept=axes)
            cells = paths.joint_states([paths.network.index[name] for name in axes])
            endings, features = paths.endings()
            shares = paths.weights / np.maximum(np.bincount(cells, paths.weights), TINY)[cells]
            chances = csr_array((shares * chance[cells], (cells, endings)), (len(chance), features.ending_count))
        yields = hstack([csr_array(np.reshape(gains, (-1, len(chance))).T), chances], format="csr")
        return yields, features._replace(averaged=sums.averaged)


def _onward(choices: np.ndarray, targets: np.ndarray, first: int, count: int, reach: int | None = None) -> csr_array:
    """Return the matrix that leads each of these among `count` choices to its row of situations, from `first` on."""
    rows, columns = np.nonzero(targets != ABSENT)
    shape = (count, int(targets.max()) + 1 - first if reach is None else reach)
    return csr_array((np.ones(len(rows)), (choices[rows], targets[rows, columns] - first)), shape)


def _strategy(
    lattice: Lattice,
    chance: np.ndarray,
    situations: np.ndarray,
    cells: np.ndarray,
    options: np.ndarray,
    is_reached: np.ndarray,
) -> Strategy:
    """Return the strategy that ends just in the cells which these choices lead to."""
    is_end = np.zeros(lattice.shape, bool)
    is_end.flat[cells[is_reached[situations] & (options[situations] == cells % lattice.shape[-1])]] = True
    if not _has_forgetting(lattice):
        return Strategy(flowchart=_flowchart(lattice, chance, is_end))
    # A flowchart remembers its route, so the decisions without tests stay out of it.
    policies = {}
    for stage in lattice.stages:
        if stage.decision not in lattice.network.workups:
            inputs = _inputs(lattice, stage)
            is_chosen = _projected(is_end, lattice, [*inputs, stage.decision])
            policies[stage.decision] = Policy(inputs, np.asarray(is_chosen.argmax(-1)))
    alone = Lattice(follow(lattice.network, Strategy(policies)), lattice.limits)
    flowchart = _flowchart(alone, alone.endings().chance, _projected(is_end, lattice, alone.names))
    return Strategy(policies, flowchart=flowchart)


def _flowchart(lattice: Lattice, chance: np.ndarray, is_end: np.ndarray) -> Flowchart:
    """Return the flowchart that ends in no possible cell but these."""
    return Induction.of(lattice, np.where(is_end | (chance == 0), 0.0, -np.inf), chance).flowchart()


def _has_forgetting(lattice: Lattice) -> bool:
    return not lattice.network.perfect_recall and len(lattice.stages) > 1


def _inputs(lattice: Lattice, stage: LatticeStage) -> tuple[str, ...]:
    """Return what a stage's decision observes."""
    network = lattice.network
    return network.names(network.parents[network.index[stage.decision]])


def _projected(is_end: np.ndarray, lattice: Lattice, names: Sequence[str]) -> np.ndarray:
    """Return which joint states of these variables are part of an end."""
    first = np.moveaxis(is_end, list(map(lattice.names.index, names)), range(len(names)))
    return np.asarray(first.any(tuple(range(len(names), first.ndim))))
