"""All that can have been seen in a work-up, whatever the order of seeing it, as the cells of one array.

A test has an axis with a place for each result and a last one for "not done". With the axes of the observations and
the decisions, a cell is one way for a strategy to end. One elimination gives the chance and the utility of every cell.
"""

import math
from collections.abc import Iterator
from functools import reduce
from types import EllipsisType
from typing import NamedTuple

import numpy as np

from influence.engine.inference.marginals import marginal, weighted_marginal
from influence.engine.objective import EXPECTED_UTILITY, Objective
from influence.model.budget.limits import Limits
from influence.model.errors import ImpossibleEvidenceError
from influence.model.network import BATCH, Network, Variable
from influence.model.nodes import CHANCE, DECISION
from influence.model.tolerance import TINY
from influence.model.workups.flowchart import CHOOSE, TEST, Flowchart
from influence.model.workups.workup import Workup

NOT_DONE = -1


class LatticeStage(NamedTuple):
    """One decision, with the axes of what it is the first to observe, those of its tests, and its own."""

    decision: str
    workup: Workup
    observed: range
    tests: range
    axis: int

    def untested(self, array: np.ndarray) -> np.ndarray:
        """Return the part of an array, whose last axes are its tests, in which none is done."""
        window: list[EllipsisType | int] = [..., *[NOT_DONE] * len(self.tests)]
        return array[tuple(window)]


class Endings(NamedTuple):
    """For each cell, its probability under any strategy that ends there, and the value of the total given that."""

    chance: np.ndarray
    utility: np.ndarray


class StageChances(NamedTuple):
    """The chance of each situation of a stage: before any of its tests, and before its choice."""

    before_tests: np.ndarray
    before_choice: np.ndarray


class Lattice:
    """The cells of a network under perfect recall. `names` has the variable of each axis; a batch is the first."""

    def __init__(self, network: Network, limits: Limits) -> None:
        self.network, self.limits = network, limits
        self.names = list(network.names(network.of_kind(BATCH)))
        self.stages: list[LatticeStage] = []
        for decision in (network.variables[position] for position in network.decisions):
            workup, start = decision.workup or Workup(), len(self.names)
            self.names += [name for name in decision.parents if name not in self.names and network[name].size > 1]
            middle = len(self.names)
            self.names += [_report(test.flag) for test in workup.tests]
            end = len(self.names)
            self.names.append(decision.name)
            self.stages.append(LatticeStage(decision.name, workup, range(start, middle), range(middle, end), end))
        self.informed = with_reports(network)
        self.shape = tuple(self.informed[name].size for name in self.names)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def endings(self, network: Network | None = None, objective: Objective = EXPECTED_UTILITY) -> Endings:
        """Return the endings of its network, or of one that has other utilities."""
        informed = self.informed if network is None else with_reports(network)
        logs, utility = marginal(informed, self.names, self.limits, objective)
        within_batch = tuple(range(self.network.is_batch, len(self.shape)))
        top = logs.max(within_batch, keepdims=True)
        if top.min() == -np.inf:
            raise ImpossibleEvidenceError.plain()
        chance = logs - top
        np.exp(chance, out=chance)
        chance /= self.total(chance).reshape(top.shape)
        if informed.forbids:  # what is too unlikely for a float is still forbidden
            chance[(utility == -np.inf) & (chance == 0)] = TINY
        return Endings(chance, utility)

    def weights(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each cell's chance, and that times its expected utility, both up to one factor."""
        # A decision with no table leaves the chances without its axis, and so a fraction of the size.
        blind = [Variable(stage.decision, DECISION, self.shape[stage.axis]) for stage in self.stages]
        if found := weighted_marginal(self.informed.replace(blind), self.names, self.limits):
            return found
        chance, utility = self.endings()
        return chance, chance * utility

    def total(self, chance: np.ndarray) -> np.ndarray:
        """Return the sum of the chances over the cells of any one strategy, for each member of a batch."""
        return np.asarray(self.chances(chance)[0].before_tests.sum(tuple(self.stages[0].observed)))

    def chances(self, chance: np.ndarray) -> list[StageChances]:
        """Return those of each stage, from the chance of each cell."""
        found = []
        for stage in reversed(self.stages):
            before_choice = chance[..., 0]
            before_tests = stage.untested(before_choice)
            found.append(StageChances(before_tests, before_choice))
            chance = before_tests.sum(tuple(stage.observed))
        return found[::-1]

    # What is allowed.

    def is_done(self, axis: int, ndim: int) -> np.ndarray:
        """Return where the test of an axis is done, to broadcast over the first so many axes."""
        is_done = np.arange(self.shape[axis]) < self.shape[axis] - 1
        return is_done.reshape([-1 if each == axis else 1 for each in range(ndim)])

    def tests_done(self, stage: LatticeStage) -> np.ndarray:
        """Return how many of a stage's tests are done, to broadcast over its situations."""
        return sum((self.is_done(axis, stage.axis) for axis in stage.tests), np.zeros((), np.int8))

    def _axes_of(self, name: str, stage: LatticeStage) -> list[int]:
        """Return the axes of a test in the stages up to this one."""
        stages = [each for each in self.stages if each.axis <= stage.axis]
        return [axis for each in stages for axis, test in zip(each.tests, each.workup.names) if test == name]

    def may_test(self, stage: LatticeStage, position: int) -> np.ndarray:
        """Return where one of a stage's tests has been done by no earlier stage, and those that it waits for have."""
        test, allowed = stage.workup.tests[position], np.ones([1] * stage.axis, bool)
        for name in test.after:
            done_at_each = [self.is_done(axis, stage.axis) for axis in self._axes_of(name, stage)]
            allowed = allowed & reduce(np.logical_or, done_at_each)
        for axis in self._axes_of(test.name, stage)[:-1]:
            allowed = allowed & ~self.is_done(axis, stage.axis)
        return allowed

    def with_guideline(self, weights: np.ndarray) -> np.ndarray:
        """Return the weights with minus infinity in the cells that a guideline does not lead to."""
        guideline = next((stage.workup.guideline for stage in self.stages if stage.workup.guideline), None)
        if guideline is None:
            return weights
        is_allowed = np.zeros(self.shape, bool)
        for places in self._cells_along(guideline):
            is_allowed[np.ix_(*places)] = True
        return np.where(is_allowed, weights, -np.inf)

    def _cells_along(self, guideline: Flowchart) -> Iterator[list[list[int]]]:
        """Yield the cells in which each route of a guideline can end, as the places on each axis."""
        stages = {stage.decision: stage for stage in self.stages}
        for route in guideline.routes:
            places = [list(range(size)) for size in self.shape]
            for axis in (axis for name in guideline.decisions for axis in stages[name].tests):
                places[axis] = [NOT_DONE]
            test_axes: dict[str, int] = {}
            for leg in route:
                step = guideline.steps[leg.start]
                if step.action == CHOOSE:
                    places[stages[step.node].axis] = [step.option]
                elif step.action == TEST:
                    test_axes[step.node] = self._axes_of(step.node, stages[guideline.decision_at(leg.start)])[-1]
                    places[test_axes[step.node]] = leg.states
                else:
                    axis = test_axes[step.node] if step.node in test_axes else self.names.index(step.node)
                    places[axis] = [state for state in places[axis] if state in leg.states]
            yield places


def _report(flag: str) -> str:
    """Return the name of the variable that has a test's result if its flag is set, and else says "not done"."""
    return f"\0result if {flag}"


def with_reports(network: Network) -> Network:
    """Return the network with every decision taken and every test done at random, and with what each test reports."""
    changed = []
    for decision in (network.variables[position] for position in network.of_kind(DECISION)):
        changed.append(decision.at_random())
        for test in decision.tests:
            size = network[test.name].size
            done_half_the_time = np.c_[np.eye(size), np.ones(size)] / 2
            report = Variable(_report(test.flag), CHANCE, size + 1, (test.name,), done_half_the_time)
            is_done = (np.arange(size + 1) < size).astype(int)
            if test.earlier:
                flag = Variable(test.flag, CHANCE, 2, (test.earlier, report.name), np.eye(2)[[is_done, is_done | 1]])
            else:
                flag = Variable(test.flag, CHANCE, 2, (report.name,), np.eye(2)[is_done])
            changed += [report, flag]
    return network.replace(changed)
