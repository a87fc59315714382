"""Two easier problems on either side of any work-up: one with few of its tests, and one that knows more than all."""

from collections.abc import Collection

from influence.engine.elimination.method import Elimination
from influence.engine.method import Task
from influence.engine.objective import Objective
from influence.engine.workups.worlds import world_names
from influence.model.budget.limits import Limits, unless_refused
from influence.model.graph import reachable
from influence.model.network import Network, Variable
from influence.model.nodes import DECISION, UTILITY
from influence.model.workups.flowchart import TEST


def shortlisted(network: Network, names: Collection[str]) -> Network:
    """Return the network with no tests on offer but these, those that they wait for, and those of a guideline."""
    changed = []
    for decision, workup in network.workups.items():
        stated = [step.node for step in workup.guideline.steps if step.action == TEST] if workup.guideline else []
        waiting_for = {test.name: test.after for test in workup.tests}
        kept = reachable(waiting_for, waiting_for.keys() & {*names, *stated})
        tests = tuple(test for test in workup.tests if test.name in kept)
        changed.append(network[decision]._replace(workup=workup._replace(tests=tests)))
    return network.replace(changed)


def informed_bound(network: Network, limits: Limits, objective: Objective) -> float:
    """Return the optimum if each decision has perfect information about its tests' causes, and sets their flags.

    If even that is past the limits, it is the sum of each utility's greatest value.
    """
    variables: list[Variable] = []
    for variable in network.variables:
        if variable.workup:
            variables.append(variable._replace(parents=world_names(network, variable), workup=None))
            variables += [Variable(test.flag, DECISION, 2, (variable.name,)) for test in variable.tests]
        else:
            variables.append(variable)
    flags = {test.flag for workup in network.workups.values() for test in workup.tests}
    relaxed = Network.of(each for each in variables if each.kind == DECISION or each.name not in flags)
    outcome = unless_refused(Elimination(Task(relaxed, objective, limits)).solve)
    if outcome is None:
        return float(sum(network.table(position).max() for position in network.of_kind(UTILITY)))
    return outcome.value
