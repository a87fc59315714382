"""A flowchart with its figures: how often each step is reached and each test is done, and what the tests cost."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from influence.engine import EXPECTED_UTILITY, ROUTE, Problem, marginal, network_value
from influence.model.continuous.intervals import Intervals
from influence.model.json_types import Json, JsonObject
from influence.model.network import Network
from influence.model.nodes import UTILITY, Node
from influence.model.strategy import Strategy
from influence.model.workups.flowchart import CHOOSE, END, TEST, Action, Flowchart

MOST_STEPS = 5000  # in the JSON


class FlowchartBranch(NamedTuple):
    """The positions of the `states` that lead to a `step`, and their probability once the fork is reached."""

    states: list[int]
    step: int
    probability: float | None


class FlowchartStep(NamedTuple):
    """A numbered step, how often it is reached, and the value of the whole total once it is.

    It does a test, sees a node that is known anyway, or chooses an `option`. The last choice has no `branches`.
    """

    number: int
    action: Action
    node: Node
    option: str | None
    probability: float
    value: float | None
    branches: list[FlowchartBranch]

    def to_dict(self) -> JsonObject:
        """Return its JSON. For a continuous node, the `states` of a branch are ranges."""
        branches: list[Json] = [
            {"states": self._states_json(each.states), "step": each.step, "probability": each.probability}
            for each in self.branches
        ]
        return {
            "step": self.number,
            "action": self.action,
            "node": self.node.name,
            "option": self.option,
            "probability": self.probability,
            "value": self.value,
            "branches": branches,
        }

    def _states_json(self, positions: list[int]) -> Json:
        states = self.node.states
        if self.action == CHOOSE:
            return []
        if not isinstance(states, Intervals):
            return [states[position] for position in positions]
        return [list(states.span(*run)) for run in _runs(positions)]


def state_names(node: Node, positions: list[int]) -> list[str]:
    """Return the name of each of some states or, for a continuous node, of each range that they make up."""
    if isinstance(node.states, Intervals):
        return [node.states.text(*run) for run in _runs(positions)]
    return [node.states[position] for position in positions]


def _runs(positions: list[int]) -> list[tuple[int, int]]:
    """Return the first and the last of each run of neighbours."""
    runs = np.split(positions, np.flatnonzero(np.diff(positions) > 1) + 1)
    return [(int(run[0]), int(run[-1])) for run in runs]


@frozen(eq=False, repr=False)
class FlowchartFigures:
    """The work-up of a strategy, from where the evidence leaves off.

    Attributes:
        steps: Numbered from 1, where it starts. The first says what to do next.
        tests: The probability that each test is done, among those that are still on offer.
    """

    problem: Problem
    strategy: Strategy
    steps: list[FlowchartStep]
    tests: dict[str, float]

    @classmethod
    def of(cls, problem: Problem, strategy: Strategy) -> "FlowchartFigures":
        """Find the figures of a whole strategy that has a flowchart."""
        assert strategy.flowchart is not None
        flowchart, network = strategy.flowchart.given(problem.conditions.known), problem.network(strategy)
        routes = marginal(network, [ROUTE], problem.limits, problem.objective)
        steps = _with_figures(flowchart, problem, routes.posterior(), routes.utility)
        tests = {name: 0.0 for name in problem.diagram.tests if name not in problem.conditions.observed}
        for step in steps:
            if step.action == TEST:
                tests[step.node.name] = min(tests[step.node.name] + step.probability, 1.0)
        return cls(problem, strategy, steps, tests)

    @property
    def next(self) -> FlowchartStep:
        """What to do now."""
        return self.steps[0]

    @property
    def done(self) -> list[str]:
        """The tests whose results are given. Their `cost`s are in the total, but not in the `expected_cost`."""
        return [name for name in self.problem.diagram.tests if name not in self.tests]

    @property
    def expected_tests(self) -> float:
        """The mean number of tests that are done."""
        return sum(self.tests.values())

    @cached_property
    def expected_cost(self) -> float | None:
        """The mean of the sum of their `cost`s, or None if no test has one."""
        costs = [node for node in self.problem.diagram.of_kind(UTILITY) if node.test]
        to_come = {node.name for node in costs if node.test in self.tests}
        return 0.0 - self._mean(self.problem.network(self.strategy), to_come) if costs else None

    @cached_property
    def side_effects(self) -> dict[str, float]:
        """The mean of each utility that mentions a `tested` node, in the unit of its criterion."""
        diagram = self.problem.diagram
        network = evolve(self.problem, diagram=diagram.unweighted()).network(self.strategy)
        return {
            node.name: self._mean(network, {node.name})
            for node in diagram.of_kind(UTILITY)
            if not node.test and any(diagram.nodes[parent].test for parent in node.parents)
        }

    def _mean(self, network: Network, utilities: set[str]) -> float:
        kept = [each for each in network.variables if each.kind != UTILITY or each.name in utilities]
        return network_value(Network.of(kept), self.problem.limits, EXPECTED_UTILITY)

    def testing_json(self) -> JsonObject:
        """Return the JSON of how much is tested."""
        return {
            "tests": dict(self.tests),
            "expected_tests": self.expected_tests,
            "expected_cost": self.expected_cost,
            "side_effects": dict(self.side_effects),
        }

    def to_dict(self) -> JsonObject:
        """Return its part of the JSON of `influence solve`."""
        return {
            "next": {"action": self.next.action, "node": self.next.node.name, "option": self.next.option},
            **self.testing_json(),
            "step_count": len(self.steps),
            "truncated": len(self.steps) > MOST_STEPS,
            "steps": [step.to_dict() for step in self.steps[:MOST_STEPS]],
        }

    def __repr__(self) -> str:
        return f"FlowchartFigures(steps={len(self.steps)}, expected_tests={self.expected_tests!r})"


def _with_figures(
    flowchart: Flowchart, problem: Problem, chances: np.ndarray, values: np.ndarray
) -> list[FlowchartStep]:
    """Return the steps, given the probability and the value of each route."""
    routes_along: dict[tuple[int, int], list[int]] = defaultdict(list)
    for row, route in enumerate(flowchart.routes):
        for leg in route:
            routes_along[leg.start, leg.end].append(row)
    steps = []
    for number, step in enumerate(flowchart.steps):
        node = problem.diagram.nodes[step.node]
        rows = [row for end in step.branches for row in routes_along[number, end]]
        chance, value = float(chances[rows].sum()), None
        if chance:
            value = problem.objective.mean(chances[rows], values[rows]).item()
        branches = [
            FlowchartBranch(
                states, end + 1, min(float(chances[routes_along[number, end]].sum()) / chance, 1.0) if chance else None
            )
            for end, states in step.branches.items()
            if end != END
        ]
        option = node.states[step.option] if step.action == CHOOSE else None
        steps.append(FlowchartStep(number + 1, step.action, node, option, min(chance, 1.0), value, branches))
    return steps
