"""What the names in a node's definition stand for, given values of its parents."""

import ast
from collections.abc import Mapping

import numpy as np

from influence.model.binding.bound_model import BoundModel
from influence.model.distributions.calls import certain, is_continuous, unchecked_distribution
from influence.model.distributions.composite import ByCase
from influence.model.distributions.family import ContinuousDistribution
from influence.model.errors import InfluenceError, listed
from influence.model.formula.evaluation import evaluate, evaluate_number, evaluate_utility
from influence.model.formula.parsing import Cell, Formula, names_in, parse_cell
from influence.model.formula.scope import Numbers, ParameterValues, Scope
from influence.model.formula.state_arrays import UNDEFINED, Text
from influence.model.nodes import Node
from influence.model.specification.definitions import Definition, Distribution, Split, Value

SAMPLE = "\0sample"  # the hidden node whose states are joint draws of many continuous nodes
NO_AND_YES = ("no", "yes")

NodeValue = np.ndarray | Text


class NodeValues:
    """The values of `parameters` and of `known` nodes, as arrays that broadcast, and all that follows from them."""

    def __init__(self, diagram: BoundModel, parameters: ParameterValues, known: Mapping[str, NodeValue]) -> None:
        self.diagram = diagram
        self.parameters = parameters
        self.known = dict(known)

    def set_states(self, node: Node, positions: np.ndarray) -> None:
        """Take a node to be in the states at these positions."""
        if node.numbers is not None:
            self.known[node.name] = node.numbers[positions]
        elif node.state_cells and all(name in self.parameters for name in names_in(*node.state_cells)):
            values = [evaluate_number(cell, self.parameters) for cell in node.state_cells]
            numbers = np.select([positions == position for position in range(len(values))], values)
            self.known[node.name] = Text(positions, node.states, numbers=numbers)
        else:
            self.known[node.name] = Text(positions, node.states)

    def scope(self, node: Node) -> Scope:
        """Return the value of every name that the node's definition uses."""
        for name in node.inlined:
            if name not in self.known:
                self.known[name] = self.computed(self.diagram.nodes[name])
        scope: dict[str, Numbers | Text] = {
            name: self.parameters[name] for name in node.parameters if name in self.parameters
        }
        if node.period:
            scope["period"] = np.float64(node.period)
        for alias, name in node.aliases.items():
            value = self.known[name]
            is_listed = isinstance(value, Text) and value.states is self.diagram.nodes[name].states
            scope[alias] = value._replace(node=alias) if isinstance(value, Text) and is_listed else value
        return scope

    def computed(self, node: Node) -> NodeValue:
        """Return the value of a named formula, or of a node that is drawn along the hidden sample."""
        if node.draws is not None:
            return node.draws[np.asarray(self.known[SAMPLE]).astype(int)]
        if node.levels is not None:
            levels = node.levels[np.asarray(self.known[SAMPLE]).astype(int)]
            with np.errstate(all="ignore"):
                distribution = self.distribution(node)
                return np.where(distribution.is_defined(), distribution.quantile(levels), np.nan)
        assert isinstance(node.definition, Value)
        cell = parse_cell(node.definition.text)
        if node.is_continuous:
            return evaluate_utility(cell, self.scope(node))  # plain arithmetic, since these values name no states
        value = evaluate(cell, self.scope(node))
        if is_condition(cell) and not isinstance(value, Text):
            return Text(np.nan_to_num(value, nan=2).astype(int), (*NO_AND_YES, UNDEFINED))
        return value

    def distribution(self, node: Node) -> ContinuousDistribution:
        """Return a continuous node's distribution, whose arguments may be out of range."""
        return self._distribution(node, node.definition, self.scope(node))

    def _distribution(self, node: Node, definition: Definition, scope: Scope) -> ContinuousDistribution:
        match definition:
            case Distribution(overflow=True):
                raise InfluenceError("a continuous node has no last state to overflow into; write upper= to bound it")
            case Distribution():
                return unchecked_distribution(definition.formula, scope)
            case Value():
                return certain(evaluate_number(parse_cell(definition.text), scope))
            case Split():
                parts = [self._distribution(node, branch, scope) for branch in definition.branches]
                return ByCase(self._case_masks(node, definition), parts)
        raise InfluenceError("each case of a continuous node needs a 'distribution' or a 'value'")

    def _case_masks(self, node: Node, split: Split) -> list[np.ndarray]:
        """Return where each branch of a split applies."""
        if split.on not in node.aliases:
            raise InfluenceError(f"{split.on} is a parameter, but a node is needed here")
        parent = self.diagram.nodes[node.aliases[split.on]]
        positions = parent.positions(split.cases, "cases")
        missing = [state for position, state in enumerate(parent.states) if position not in positions]
        if missing and not split.otherwise:
            raise InfluenceError(f"no case covers {split.on} = {listed(missing)}; add it, or add 'otherwise'")
        value = self.known[parent.name]
        if isinstance(value, Text):
            masks = [np.asarray(value.states)[value.codes] == parent.states[position] for position in positions]
        else:
            assert parent.numbers is not None
            masks = [value == parent.numbers[position] for position in positions]
        return [*masks, np.asarray(True)] if split.otherwise else masks


def is_condition(cell: Cell) -> bool:
    """Return whether a cell can only hold or not."""
    match cell:
        case Formula(tree=ast.Compare() | ast.BoolOp() | ast.UnaryOp(op=ast.Not())):
            return True
    return False


def is_continuous_definition(definition: Definition) -> bool:
    """Return whether a definition has a continuous distribution in it."""
    if isinstance(definition, Split):
        return any(map(is_continuous_definition, definition.branches))
    return isinstance(definition, Distribution) and is_continuous(definition.formula)
