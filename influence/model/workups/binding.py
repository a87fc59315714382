"""Turning a decision's `tests` into nodes: a flag `tested.NAME` for each, and a utility for its cost.

A flag is a child of its decision. Its table is that of doing no test, until a flowchart is followed in its place.
"""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from attrs import evolve

from influence.model.binding.parameters import single_number
from influence.model.budget.limits import MAX_TESTS
from influence.model.errors import Faults, InfluenceError, LimitError, unknown
from influence.model.formula.parsing import Cell, Formula, names_in
from influence.model.formula.scope import ParameterValues, Scope
from influence.model.formula.state_arrays import Text
from influence.model.graph import CycleError, topological_order
from influence.model.nodes import CHANCE, UTILITY, Node
from influence.model.specification.declarations import Chance, Decision, Declaration, Nodes
from influence.model.specification.definitions import Computed, Value
from influence.model.specification.specification import Memory, Specification
from influence.model.tables.node_values import NO_AND_YES
from influence.model.workups.workup import AvailableTest, Workup


def flag_name(test: str) -> str:
    return f"tested.{test}"


def with_flags(group: Nodes) -> list[tuple[str, Declaration]]:
    """Return a group's nodes and then its flags, so that formulas can mention those."""
    flags = {
        flag_name(name): Chance(states=NO_AND_YES, line=test.line)
        for decision in group.decisions.values()
        for name, test in decision.tests.items()
    }
    return [*group.declared(), *flags.items()]


class WorkupBinder:
    """Gives each decision its work-up. `full_name` returns the node that a name means in a period."""

    def __init__(
        self,
        model: Specification,
        values: ParameterValues,
        memory: Memory,
        full_name: Callable[[str, int | None], str],
        faults: Faults,
    ) -> None:
        self.model, self.values, self.memory, self.full_name, self.faults = model, values, memory, full_name, faults
        self.nodes: dict[str, Node] = {}
        self.flags: dict[str, str] = {}  # each test's latest

    def bound(self, nodes: Mapping[str, Node], decisions: Mapping[str, Decision]) -> dict[str, Node]:
        """Return `nodes` with all that the tests of these decisions add. The decisions are in the order taken."""
        self.nodes = dict(nodes)
        last_to_list = {
            self.full_name(flag_name(test), nodes[name].period): name
            for name, decision in decisions.items()
            for test in decision.tests
        }
        observed: set[str] = set()
        for name, decision in decisions.items():
            node = nodes[name]
            if self.memory == "limited":
                observed.clear()
            observed.update(node.parents)
            if decision.tests:
                with self.faults.gather(decision.line, node.declared_name):
                    self._check(node, decision)
                    self._add_workup(node, decision, observed, last_to_list)
        return self.nodes

    def _check(self, node: Node, decision: Decision) -> None:
        if self.model.is_endless:
            raise InfluenceError("tests in any order need a last period; set a count, or make each test a decision")
        if len(decision.tests) > MAX_TESTS:
            raise LimitError(f"{len(decision.tests):,} tests are over the limit of {MAX_TESTS}; offer fewer")
        formulas = {name for group in self.model.node_groups for name in group.formulas}
        for name, test in decision.tests.items():
            with self.faults.gather(test.line, node.declared_name):
                result = self.nodes.get(self.full_name(name, node.period))
                if result is None:
                    results = [each.name for each in self.nodes.values() if each.kind == CHANCE and not each.test]
                    raise InfluenceError(unknown("chance node", name, results))
                if result.kind != CHANCE or name.startswith(flag_name("")):
                    raise InfluenceError(f"{name} is no test's result; each key of 'tests' is a chance node")
                if name in formulas and not result.parents:
                    raise InfluenceError(f"{name} is not uncertain, so there is nothing to test")
                if missing := [each for each in test.after if each not in decision.tests]:
                    raise InfluenceError(f"in 'after' of {name}, {unknown('test', missing[0], decision.tests)}")
                self._check_cost(name, test.cost)
        tests = decision.tests
        waiting_for = {name: [each for each in test.after if each in tests] for name, test in tests.items()}
        try:
            topological_order(waiting_for)
        except CycleError as cycle:
            loop = " after ".join([cycle.args[0], *reversed(cycle.args)])
            raise InfluenceError(f"its tests wait for each other, {loop}; remove one 'after'") from None

    def _check_cost(self, test: str, cost: Cell | None) -> None:
        if cost is not None and self.model.criteria:
            raise InfluenceError(
                f"in a model with criteria the cost of {test} is a utility, such as "
                f"{{criterion: {next(iter(self.model.criteria))}, value: 20 * {flag_name(test)}}}; remove 'cost'"
            )
        for name in names_in(cost):
            if name in self.nodes:
                raise InfluenceError(f"a cost cannot depend on the node {name}; write a utility with {flag_name(test)}")
            if name not in self.values:
                raise InfluenceError(unknown("parameter", name, self.values))

    def _most(self, decision: Decision) -> int:
        if decision.max_tests is None:
            return len(decision.tests)
        most = single_number(decision.max_tests, self.values)
        if most < 0 or most % 1:
            raise InfluenceError(f"max_tests must be a whole number from 0, not {most:g}")
        return int(most)

    def _add_workup(self, node: Node, decision: Decision, observed: set[str], last_to_list: Mapping[str, str]) -> None:
        """Add a decision's flags and costs. Of several decisions that list a test, the last has the plain flag."""
        results = {name: self.full_name(name, node.period) for name in decision.tests}
        tests = []
        for name, declared in decision.tests.items():
            result = results[name]
            if result not in self.nodes:
                continue
            flag = self.nodes[self.full_name(flag_name(name), node.period)]
            if last_to_list[flag.name] != node.name:
                flag = evolve(flag, name=f"{flag.name}.at.{node.name}", template=None)
            earlier = self.flags.get(result) if self.memory == "perfect" else None
            self._add_flag(flag, node, self.nodes[result], earlier, is_known=result in observed)
            if result not in observed:
                awaited = [results[each] for each in dict.fromkeys(declared.after) if each in results]
                after = tuple(each for each in awaited if each not in observed)
                test = AvailableTest(result, flag.name, None, after, earlier)
                tests.append(test if declared.cost is None else self._with_cost(test, declared.cost))
        workup = Workup(tuple(tests), self._most(decision))
        self.nodes[node.name] = evolve(node, parents=(*node.parents, *workup.names), workup=workup)

    def _add_flag(self, flag: Node, decision: Node, result: Node, earlier: str | None, is_known: bool) -> None:
        aliases = {"decision": decision.name} | ({"earlier": earlier} if earlier else {})
        text = f"yes if {result.title} has been done by the time of {decision.title}"
        self.flags[result.name] = flag.name
        self.nodes[flag.name] = evolve(
            flag,
            parents=tuple(aliases.values()),
            aliases=aliases,
            definition=Computed(text=text, names=tuple(aliases), compute=partial(_with_no_tests, is_known)),
            label=f"{result.label} done" if result.label else "",
            test=result.name,
            has_own_table=True,
        )

    def _with_cost(self, test: AvailableTest, cost: Cell) -> AvailableTest:
        """Add the utility for a test's cost, and return the test with that one's name."""
        flag, result = self.nodes[test.flag], self.nodes[test.name]
        flags = [test.flag, test.earlier] if test.earlier else [test.flag]
        amount = f"({cost.text})" if isinstance(cost, Formula) else repr(cost).removesuffix(".0")
        is_bought = " and not ".join(f"`{name}`" for name in flags)
        name = test.flag.replace("tested", "cost", 1)
        if name in self.nodes or name in self.values:
            raise InfluenceError(f"{name} is the name of the cost of {test.name}; rename the node or parameter")
        self.nodes[name] = Node(
            name=name,
            kind=UTILITY,
            parents=tuple(flags),
            aliases=dict(zip(flags, flags)),
            definition=Value(text=f"-{amount} if {is_bought} else 0"),
            parameters=names_in(cost),
            template=flag.template and flag.template.replace("tested", "cost", 1),
            period=flag.period,
            label=f"Cost of {result.label or result.declared_name}",
            test=test.name,
            has_own_table=True,
            line=flag.line,
        )
        return test._replace(cost=name)


def _with_no_tests(is_known: bool, scope: Scope) -> np.ndarray:
    """Return a flag's rows if its decision does no test."""
    earlier = scope.get("earlier")
    return np.eye(2)[np.maximum(earlier.codes if isinstance(earlier, Text) else 0, int(is_known))]
