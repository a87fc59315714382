"""Finding where a node's definition jumps or bends as a continuous parent moves.

A switch is a part of a formula that is constant between such places: a comparison, or a rounding.
"""

import ast
import math
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from itertools import combinations

import numpy as np
from attrs import evolve

from influence.model.binding.bound_model import BoundModel
from influence.model.binding.quantities import inlining
from influence.model.formula.evaluation import evaluate_number
from influence.model.formula.numerals import significant
from influence.model.formula.parsing import Formula
from influence.model.nodes import Node
from influence.model.specification.definitions import Definition, formulas_in
from influence.model.tables.node_values import NodeValues

MOST_ROWS = 2000  # joint states of the discrete nodes in a switch
MOST_BREAKPOINTS = 4000  # of one switch; more are left to the refinement of the grid
MOST_EXTREME_ARGUMENTS = 8
SECTIONS, ROUNDS = 32, 11  # which narrow a bracket to the last digit
UNDEFINED_VALUE = -1e300  # stands for NaN, which is not equal to itself

# Given positions among the joint states of the discrete nodes, and values of the continuous one.
SwitchValues = Callable[[np.ndarray, np.ndarray], np.ndarray]


def switches(node: Node, nodes: Mapping[str, Node]) -> Iterator[tuple[Formula, Node]]:
    """Yield each switch in a node's definition, inner ones first, with a node that has just the parents behind it."""
    if not any(nodes[name].is_continuous for name in node.parents):
        return
    for formula in formulas_in(node.definition, node.states):
        for switch in _switches_in(formula):
            yield switch, behind(switch, node, nodes)


def behind(part: Formula, node: Node, nodes: Mapping[str, Node]) -> Node:
    """Return the node with only the parents that one part of its definition depends on."""
    aliases = {name: node.aliases[name] for name in part.names if name in node.aliases}
    bare = evolve(node, aliases=aliases, definition=Definition())
    return inlining(bare, nodes, lambda other: other.name not in node.parents)


@lru_cache(maxsize=256)
def _switches_in(formula: Formula) -> list[Formula]:
    trees = [switch for part in ast.walk(formula.tree) for switch in _own_switches(part)]
    return [Formula.of(tree) for tree in reversed(trees)]


def _own_switches(tree: ast.AST) -> Iterator[ast.expr]:
    match tree:
        case ast.Compare():
            for left, relation, right in zip([tree.left, *tree.comparators], tree.ops, tree.comparators):
                yield ast.Compare(left, [relation], [right])
        case ast.BoolOp() | ast.Call(func=ast.Name(id="floor" | "ceil" | "round")):
            yield tree
        case ast.BinOp(op=ast.FloorDiv() | ast.Mod()):
            yield ast.BinOp(tree.left, ast.FloorDiv(), tree.right)
        case ast.Call(func=ast.Name(id="abs"), args=[argument]):
            yield ast.Compare(argument, [ast.Lt()], [ast.Constant(0.0)])
        case ast.Call(func=ast.Name(id="min" | "max")):
            for left, right in combinations(tree.args[:MOST_EXTREME_ARGUMENTS], 2):
                yield ast.Compare(left, [ast.Lt()], [right])
        case ast.Call(func=ast.Name(id="lookup")):
            for key in tree.args[1::2]:
                yield ast.Compare(tree.args[0], [ast.Lt()], [key])


def breakpoints(diagram: BoundModel, users: list[Node], probes: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Return the values of each continuous node at which a switch of the `users` flips, where it has no other such.

    The search is between the node's ascending `probes`.
    """
    found = {name: np.zeros(0) for name in probes}
    for user in users:
        for switch, part in switches(user, diagram.nodes):
            continuous = [name for name in part.parents if diagram.nodes[name].is_continuous]
            others = [diagram.nodes[name] for name in part.parents if name not in continuous]
            rows = math.prod(len(other.states) for other in others)
            if len(continuous) == 1 and continuous[0] in probes and 0 < rows <= MOST_ROWS:
                name = continuous[0]
                values = partial(_switch_values, diagram, switch, part, name, others)
                # What is found becomes a probe, so that the bend in abs(x - 3) < 0.001 reveals the narrow window.
                found[name] = np.union1d(found[name], _flips(values, rows, np.union1d(probes[name], found[name])))
    return found


def _switch_values(
    diagram: BoundModel, switch: Formula, part: Node, name: str, others: list[Node], rows: np.ndarray, at: np.ndarray
) -> np.ndarray:
    values = NodeValues(diagram, diagram.values, {name: at})
    if others:
        for other, positions in zip(others, np.unravel_index(rows, [len(other.states) for other in others])):
            values.set_states(other, positions[:, None])
    numbers = np.nan_to_num(evaluate_number(switch, values.scope(part)), nan=UNDEFINED_VALUE)
    return np.broadcast_to(numbers, (len(rows), at.shape[1]))


def _flips(values: SwitchValues, row_count: int, probes: np.ndarray) -> np.ndarray:
    """Return a place between each two neighbouring probes at which the switch changes, in each row."""
    rows, before = np.nonzero(np.diff(values(np.arange(row_count), probes[None])))
    if not 0 < len(rows) <= MOST_BREAKPOINTS:
        return np.zeros(0)
    low, high = probes[before], probes[before + 1]
    first_width, each = high - low, np.arange(len(rows))
    for _ in range(ROUNDS):
        sections = np.linspace(low, high, SECTIONS + 1, axis=1)
        changed = (np.diff(values(rows, sections)) != 0).argmax(1)
        low, high = sections[each, changed], sections[each, changed + 1]
    high = np.where(np.abs(high) < first_width * SECTIONS ** (1.0 - ROUNDS), 0.0, high)
    return np.array([significant(place, 15) for place in high.tolist()])
