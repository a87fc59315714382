"""Networks in which a flowchart is followed, or in which some tests have been done already."""

from collections.abc import Collection, Iterator

import numpy as np

from influence.model.network import EVIDENCE, Network, Variable
from influence.model.nodes import CHANCE
from influence.model.workups.flowchart import CHOOSE, TEST, Flowchart
from influence.model.workups.workup import Workup

ROUTE = "\0route"


def with_tests_done(network: Network, done: Collection[str]) -> Network:
    """Return the network in which these tests are done, and their costs in the total. Other names are passed over."""
    changed = []
    for decision, workup in network.workups.items():
        tests = [test for test in workup.tests if test.name in done]
        if tests:
            changed += [Variable(test.flag, CHANCE, 2, (), np.array([0.0, 1.0])) for test in tests]
            changed.append(network[decision]._replace(workup=workup.once_done(done)))
    return network.replace(changed) if changed else network


def follow_flowchart(network: Network, flowchart: Flowchart) -> Network:
    """Turn the flowchart's decisions into chance variables or, while others are open, leave it for the solver to keep.

    The route taken is one variable that favours none, and evidence ties it to each node that is looked at. So the
    tables grow with the number of routes, and not with the combinations of all results.
    """
    decisions = [network.variables[position] for position in network.decisions]
    covered = [decision for decision in decisions if decision.name in flowchart.decisions]
    if len(covered) < len(decisions):
        return network.replace(each._replace(workup=Workup(each.tests, len(each.tests), flowchart)) for each in covered)
    return network.replace([*_route_variables(network, flowchart), *_outcome_variables(covered, flowchart)])


def _route_variables(network: Network, flowchart: Flowchart) -> Iterator[Variable]:
    """Yield the route, and for each node the evidence that its state is one that the route allows."""
    count = len(flowchart.routes)
    allowed: dict[str, np.ndarray] = {}
    for step in flowchart.steps:
        if step.action != CHOOSE and step.node not in allowed:
            allowed[step.node] = np.ones((count, network[step.node].size))
    for row, route in enumerate(flowchart.routes):
        for leg in route:
            step = flowchart.steps[leg.start]
            if step.action != CHOOSE:
                states = allowed[step.node][row]  # of which an earlier step may have ruled some out
                kept = states[leg.states]
                states[:] = 0
                states[leg.states] = kept
    yield Variable(ROUTE, CHANCE, count, (), np.full(count, 1 / count))
    # Exactly one route fits in any case, so with this the evidence as a whole is certain.
    yield Variable(f"{ROUTE} taken", EVIDENCE, 1, (ROUTE,), np.full(count, float(count)))
    for name, table in allowed.items():
        yield Variable(f"{ROUTE} at {name}", EVIDENCE, 1, (ROUTE, name), table)


def _outcome_variables(decisions: list[Variable], flowchart: Flowchart) -> Iterator[Variable]:
    """Yield each decision and each of its flags as a function of the route."""
    count = len(flowchart.routes)
    options = {name: np.zeros(count, int) for name in flowchart.decisions}
    done: dict[str, list[frozenset[str]]] = {name: [] for name in flowchart.decisions}
    for row, route in enumerate(flowchart.routes):
        tests = []
        for leg in route:
            step = flowchart.steps[leg.start]
            if step.action == TEST:
                tests.append(step.node)
            elif step.action == CHOOSE:
                options[step.node][row] = step.option
                done[step.node].append(frozenset(tests))
    for decision in decisions:
        chosen = options[decision.name][:, None] == np.arange(decision.size)
        yield Variable(decision.name, CHANCE, decision.size, (ROUTE,), chosen.astype(float))
        for test in decision.tests:
            is_done = [int(test.name in tests) for tests in done[decision.name]]
            yield Variable(test.flag, CHANCE, 2, (ROUTE,), np.eye(2)[is_done])
