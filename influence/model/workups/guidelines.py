"""Work-ups that a user states, and what makes any flowchart one that can be followed."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from influence.model.binding.bound_model import BoundModel
from influence.model.errors import InfluenceError, listed, located
from influence.model.nodes import Node
from influence.model.remedies import Use
from influence.model.specification.definitions import Definition, Split
from influence.model.workups.flowchart import CHOOSE, END, SEE, TEST, Flowchart, Route, StepTable
from influence.model.workups.workup import Workup


class StatedRule(NamedTuple):
    """A policy as a node, with the option that it chooses for each combination of that one's parents."""

    node: Node
    choices: np.ndarray


def findings(diagram: BoundModel, decision: str) -> set[str]:
    """Return the tests that may have been done by the time of a decision, and the flags of the earlier ones."""
    names = set(diagram.workups.get(decision, Workup()).names)
    if diagram.memory == "perfect":
        for earlier, workup in diagram.workups.items():
            if diagram.knows(decision, earlier):
                names.update(name for test in workup.tests for name in (test.name, test.flag))
    return names


def guideline(diagram: BoundModel, rules: Mapping[str, StatedRule]) -> Flowchart:
    """Return the flowchart of some decisions' rules.

    A `split` on a test does that test. A formula does those that it mentions, from the left, until its value is sure.
    """
    ordered = [rules[name] for name in diagram.decisions if name in rules]
    table = StepTable()

    def begin(turn: int, known: dict[str, int]) -> int:
        return END if turn == len(ordered) else follow(turn, ordered[turn].node.definition, known)

    def follow(turn: int, definition: Definition, known: dict[str, int]) -> int:
        rule = ordered[turn]
        tests = rule.node.workup.tests if rule.node.workup else ()
        while isinstance(definition, Split) and (name := rule.node.aliases[definition.on]) in known:
            definition = _case(definition, diagram.nodes[name], known[name])
        wanted = _next_input(rule, definition, known, diagram)
        if wanted is None:
            option = int(rule.choices[tuple(known.get(name, 0) for name in rule.node.parents)])
            flags = {test.flag: int(test.name in known) for test in tests}
            recalled = known | flags | {rule.node.name: option} if diagram.memory == "perfect" else {}
            return table.choose(rule.node.name, option, begin(turn + 1, recalled))
        states = range(len(diagram.nodes[wanted].states))
        action = TEST if any(test.name == wanted for test in tests) else SEE
        return table.fork(action, wanted, [follow(turn, definition, known | {wanted: state}) for state in states])

    return table.flowchart(begin(0, {}))


def _case(split: Split, node: Node, state: int) -> Definition:
    """Return the branch of a split, which has been checked, for one state of its node."""
    branch = next((case for name, case in split.cases.items() if node.position(name) == state), split.otherwise)
    assert branch is not None
    return branch


def _next_input(rule: StatedRule, definition: Definition, known: Mapping[str, int], diagram: BoundModel) -> str | None:
    """Return the node that a part of a rule looks at next, or None if its choice is settled."""
    node = rule.node
    if isinstance(definition, Split):
        return node.aliases[definition.on]
    unknown = [name for name in node.parents if name not in known]
    choices = rule.choices[*[known.get(name, slice(None)) for name in node.parents], ...]
    mentioned = [node.aliases[alias] for alias in definition.mentions(node.states) if alias in node.aliases]
    inputs = [each for name in mentioned for each in (diagram.nodes[name].parents if name in node.inlined else [name])]
    # What is known anyway costs nothing, and may spare a test.
    inputs.sort(key=lambda name: not diagram.knows(node.name, name))
    return next((name for name in inputs if name in unknown and np.ptp(choices, unknown.index(name)).any()), None)


def require_feasible(flowchart: Flowchart, diagram: BoundModel, given: Mapping[str, int]) -> None:
    """Refuse a flowchart that breaks the order or the number of tests, or that reads a result which it may not have."""
    for decision in flowchart.decisions:
        for test in diagram.workups.get(decision, Workup()).tests:
            earlier = diagram.nodes[test.earlier].parents[0] if test.earlier else decision
            if earlier not in flowchart.decisions:
                raise InfluenceError(f"{earlier} may do {test.name} before {decision} does; add it to the policy")
    in_order = [name for name in diagram.decisions if name in flowchart.decisions]
    for route in flowchart.routes:
        steps = [flowchart.steps[leg.start] for leg in route]
        if [step.node for step in steps if step.action == CHOOSE] != in_order:
            raise InfluenceError(f"every way through the steps must choose for {listed(in_order)}, once and in order")
        _require_feasible_route(route, flowchart, diagram, set(given))
    if excess := excess_tests(flowchart, diagram, given):
        raise InfluenceError(f"the policy {excess}; leave one out")
    if diagram.memory == "limited":
        _require_no_recall(flowchart)


def excess_tests(flowchart: Flowchart, diagram: BoundModel, given: Mapping[str, int]) -> str | None:
    """Return how a flowchart can go past a `max_tests` once the `given` tests count as done, if it can."""
    rest = flowchart.given(given)
    for route in rest.routes:
        counts = Counter(rest.decision_at(leg.start) for leg in route if rest.steps[leg.start].action == TEST)
        for decision, count in counts.items():
            workup = diagram.workups[decision]
            used = workup.counted(given)
            if count + len(used) > workup.most:
                counting = f" counting {listed(used)}," if used else ""
                return f"may do {count + len(used)} tests,{counting} but max_tests is {workup.most} for {decision}"
    return None


def _require_no_recall(flowchart: Flowchart) -> None:
    """Refuse a flowchart in which what comes after a decision depends on the way there."""
    for decision, following in pairwise(flowchart.decisions):
        if len({step.successors for step in flowchart.steps if (step.action, step.node) == (CHOOSE, decision)}) > 1:
            raise InfluenceError(
                f"under limited memory {following} cannot recall the steps up to {decision}",
                remedies=["give it a rule over what it observes", Use("memory", "perfect")],
            )


def _require_feasible_route(route: Route, flowchart: Flowchart, diagram: BoundModel, given: set[str]) -> None:
    done = set(given)
    for leg in route:
        step = flowchart.steps[leg.start]
        decision = diagram.nodes[flowchart.decision_at(leg.start)]
        with located(node=decision.name):
            if step.action == CHOOSE:
                if diagram.memory == "limited":
                    done = set(given)
            elif step.action == TEST:
                _require_allowed_test(step.node, decision, done, given)
                done.add(step.node)
            elif step.node not in done and not diagram.knows(decision.name, step.node):
                raise InfluenceError(
                    f"the policy reads {step.node} where it may not have been done; give the work-up that does it, "
                    "and read it only where that one has"
                )


def _require_allowed_test(name: str, decision: Node, done: set[str], given: set[str]) -> None:
    tests = {test.name: test for test in (decision.workup or Workup()).tests}
    if name not in tests:
        raise InfluenceError(f"the policy does {name}, which is not among the tests of this decision")
    if name in done and name not in given:
        raise InfluenceError(f"the policy does {name} twice; the second time, see it instead")
    if missing := [each for each in tests[name].after if each not in done]:
        raise InfluenceError(f"the policy does {name} without {listed(missing)}, which must come first; split on that")
