"""Formulas that are sound, but probably not what was meant. `check` warns of them."""

import ast
from collections.abc import Iterator

import numpy as np

from influence.model.diagram import Diagram
from influence.model.errors import InfluenceError, listed
from influence.model.formula.evaluation import CONSTANTS, evaluate, evaluate_condition, evaluate_parameter
from influence.model.formula.numerals import show_number
from influence.model.formula.parsing import Formula
from influence.model.formula.state_arrays import Text, is_yes_no
from influence.model.formula.syntax import branches
from influence.model.nodes import Node
from influence.model.specification.definitions import Value, cells_with_lines

MOST_STATES_SHOWN = 8


def suspicions(diagram: Diagram) -> list[str]:
    """Return a warning, with its place, for each doubtful formula in the diagram."""
    warnings = []
    for node in diagram.nodes.values():
        if (node.period or 0) > 2:  # later periods repeat the second
            continue
        checker = _FormulaChecker(diagram, node)
        name = node.declared_name
        for cell, line in dict.fromkeys(cells_with_lines(node.definition, node.states)):
            if isinstance(cell, Formula):
                place = f"{name} (line {line})" if line else name
                warnings += [f"{place}: {warning}" for warning in checker.warnings(cell)]
        if _could_be_a_copy(node, diagram):
            warnings.append(
                f"{node.name}: its value is read as its own state, not as the node of that name; rename one"
            )
    return list(dict.fromkeys(warnings))


def _could_be_a_copy(node: Node, diagram: Diagram) -> bool:
    """Return whether a node's value names both one of its states and a node whose states it could take on."""
    if not isinstance(node.definition, Value) or node.definition.text not in node.states:
        return False
    namesake = diagram.nodes.get(node.definition.text)
    if namesake is None or namesake is node or not namesake.states:
        return False
    return set(namesake.states) <= set(node.states)


class _FormulaChecker:
    """Checks the formulas of one node. `parents` are those that have states, by the names that it gives them."""

    def __init__(self, diagram: Diagram, node: Node) -> None:
        self.values = diagram.values
        parents = {alias: diagram.nodes[name] for alias, name in node.aliases.items()}
        self.parents = {
            alias: parent for alias, parent in parents.items() if parent.states and not parent.is_continuous
        }

    def warnings(self, formula: Formula) -> Iterator[str]:
        """Yield a sentence for each doubtful part of a formula."""
        for name in formula.names:
            if name in self.parents and (twins := _same_valued_states(self.parents[name])):
                yield f"it reads {name} by value, so its states {twins} are the same; rename them, or use 'split'"
        for part in ast.walk(formula.tree):
            if isinstance(part, ast.BoolOp) and any(isinstance(side, ast.Compare) for side in part.values):
                yield from self._lone_numbers(part)
                yield from self._constant_condition(part)
            elif isinstance(part, ast.Compare):
                for left, op, right in zip([part.left, *part.comparators], part.ops, part.comparators):
                    try:
                        yield from self._idle_comparison(left, op, right)
                    except InfluenceError:  # it lies in a branch that is never taken
                        continue

    def _lone_numbers(self, logic: ast.BoolOp) -> Iterator[str]:
        """Warn of a number that is used as a condition, as `b` is in `a == 1 or b`."""
        for name in [side.id for side in logic.values if isinstance(side, ast.Name)]:
            numbers = self.parents[name].numbers if name in self.parents else self.values.get(name)
            if numbers is not None and not np.isin(numbers, [0, 1]).all():
                word = type(logic.op).__name__.lower()
                yield f"{name} stands alone beside '{word}', where any number but 0 is true; give it its own comparison"

    def _constant_condition(self, logic: ast.BoolOp) -> Iterator[str]:
        """Warn that `n != 1 or n != 2` always holds, and that `n == 1 and n == 2` never does."""
        formula = Formula.of(logic)
        if len(formula.names) != 1 or formula.names[0] not in self.parents:
            return
        name = formula.names[0]
        node = self.parents[name]
        value = Text(np.arange(len(node.states)), node.states, name) if node.numbers is None else node.numbers
        try:
            truths = evaluate_condition(formula, {name: value})
        except InfluenceError:  # it lies in a branch that is never taken
            return
        if isinstance(logic.op, ast.Or) and truths.all():
            yield f"'{formula}' holds for every state of {name}; was 'and' meant?"
        elif isinstance(logic.op, ast.And) and not truths.any():
            yield f"'{formula}' holds for no state of {name}; was 'or' meant?"

    def _idle_comparison(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> Iterator[str]:
        """Warn of a comparison with a fixed value that no state of a parent equals or passes."""
        for side, other in [(left, right), (right, left)]:
            if not isinstance(side, ast.Name) or side.id not in self.parents:
                continue
            node = self.parents[side.id]
            states = listed(node.states, MOST_STATES_SHOWN)
            if isinstance(op, ast.Eq | ast.NotEq | ast.In | ast.NotIn):
                items = other.elts if isinstance(other, ast.List | ast.Tuple | ast.Set) else [other]
                for item in (branch for each in items for branch in branches(each)):
                    if absent := self._absent_value(node, item):
                        yield f"it compares {side.id} with {absent}, which is none of its states ({states})"
            elif node.numbers is not None and not Formula.of(other).names:
                test = Formula.of(ast.Compare(left, [op], [right]))
                if not evaluate_condition(test, {side.id: node.numbers}).any():
                    number = show_number(float(evaluate_parameter(Formula.of(other), {})))
                    yield f"it compares {side.id} with {number}, which no state passes ({states})"

    def _absent_value(self, node: Node, tree: ast.expr) -> str:
        """Return the value of `tree` as text if it is fixed and no state of `node`, or else an empty text."""
        formula = Formula.of(tree)
        if not all(name in self.values or name in CONSTANTS for name in formula.names):
            return ""
        value = evaluate(formula, self.values)
        if isinstance(value, Text):
            state = value.states[int(value.codes)]
            return f"'{state}'" if node.find(state) is None else ""
        number = float(value)
        is_state = number in (0, 1) if is_yes_no(node.states) else node.find(show_number(number)) is not None
        return "" if is_state else show_number(number)


def _same_valued_states(node: Node) -> str:
    """Return two states that are one number, as in "1.1 and 1.10", or else an empty text."""
    if node.numbers is None or (np.diff(node.numbers) > 0).all():
        return ""
    order = np.argsort(node.numbers, kind="stable")
    twins = np.flatnonzero(np.diff(node.numbers[order]) == 0)
    if not len(twins):
        return ""
    first, second = order[twins[0] : twins[0] + 2]
    return f"{node.states[first]} and {node.states[second]}"
