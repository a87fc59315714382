"""Telling from the formulas whether every strategy's expected total is a linear function of some parameters.

The optimum is then convex in them, and the strategy that is best at their means is best on average.
"""

import ast
from collections.abc import Collection, Iterator, Mapping

from influence.model.binding.bound_model import BoundModel
from influence.model.formula.parsing import Cell, Formula, names_in, parse_cell
from influence.model.formula.syntax import mentioned_names
from influence.model.graph import topological_order
from influence.model.nodes import UTILITY, Node
from influence.model.specification.definitions import Computed, Definition, Split, formulas_in

CONSTANT, LINEAR, CURVED = 0, 1, 2  # the degree of a formula; all that is not linear counts as curved


def is_linear_in(diagram: BoundModel, settings: Mapping[str, object], names: Collection[str]) -> bool:
    """Return whether these parameters bear on nothing but utilities, and on those linearly, all together."""
    model = diagram.model
    degrees = _parameter_degrees(diagram, settings, names)
    seen: set[int] = set()
    for node in diagram.nodes.values():
        if id(node.definition) in seen and not node.inlined:  # another period's copy
            continue
        seen.add(id(node.definition))
        if node.kind != UTILITY or node.forbids:
            if _moves(node, degrees):
                return False
            continue
        if any(_moves(diagram.nodes[name], degrees) for name in node.parents):
            return False
        if node.period and model.periods and _degree_of(model.periods.rate_of(node.criterion), degrees):
            return False
        weight = _degree_of(model.criteria[node.criterion].weight, degrees) if node.criterion else CONSTANT
        if any(weight + _degree_of(cell, degrees) > LINEAR for cell in _cells(node.definition)):
            return False
    return True


def _moves(node: Node, degrees: Mapping[str, int]) -> bool:
    """Return whether a node's table, or what its states count as, depends on the parameters."""
    in_states = any(_degree_of(cell, degrees) for cell in node.state_cells)
    return in_states or any(degrees.get(name) for name in node.parameters)


def _parameter_degrees(diagram: BoundModel, settings: Mapping[str, object], names: Collection[str]) -> dict[str, int]:
    cells = {name: parameter.value for name, parameter in diagram.model.parameters.items()}
    cells |= {
        name: parse_cell(setting) if isinstance(setting, str | Formula) else 0.0 for name, setting in settings.items()
    }
    uses = {name: [used for used in names_in(cell) if used in cells] for name, cell in cells.items()}
    degrees: dict[str, int] = {}
    for name in topological_order(uses):
        degrees[name] = LINEAR if name in names else _degree_of(cells[name], degrees)
    return degrees


def _cells(definition: Definition) -> Iterator[Cell]:
    """Yield the cells of a utility, or a number in place of a table that has only those."""
    if isinstance(definition, Split):
        for branch in definition.branches:
            yield from _cells(branch)
    elif isinstance(definition, Computed):
        yield parse_cell(definition.text)
    else:
        yield 0.0
        yield from formulas_in(definition, ())


def _degree_of(cell: Cell, degrees: Mapping[str, int]) -> int:
    if not isinstance(cell, Formula) or not any(degrees.get(name) for name in cell.names):
        return CONSTANT
    return _degree(cell.tree, degrees)


def _degree(tree: ast.expr, degrees: Mapping[str, int]) -> int:
    highest = CONSTANT
    while isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Add | ast.Sub):  # too deep to recurse, if long
        highest, tree = max(highest, _degree(tree.right, degrees)), tree.left
    match tree:
        case ast.Name(id=name):
            own = degrees.get(name, CONSTANT)
        case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
            own = _degree(tree.operand, degrees)
        case ast.BinOp(op=ast.Mult()):
            own = _degree(tree.left, degrees) + _degree(tree.right, degrees)
        case ast.BinOp(op=ast.Div()) if not _degree(tree.right, degrees):
            own = _degree(tree.left, degrees)
        case ast.IfExp() if not _degree(tree.test, degrees):
            own = max(_degree(tree.body, degrees), _degree(tree.orelse, degrees))
        case _:
            own = CURVED if any(degrees.get(name) for name in mentioned_names(tree)) else CONSTANT
    return max(highest, own)
