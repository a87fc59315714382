"""A payoff as a sum of products: a factor that the inspector sees, times one that is hidden.

Expectations on counts are quick for such a product, whatever the size of the lot.
"""

import ast
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from influence.model.formula.parsing import Cell, Formula
from influence.model.specification.inspection import COUNTS, DEFECTIVE, UNSEEN

MOST_TERMS = 32
_LARGEST_SPLIT = 300  # nodes in a product or a quotient that is still multiplied out
_ONE, _ZERO = ast.Constant(1.0), ast.Constant(0.0)


class Term(NamedTuple):
    """`seen` times `hidden` times the count named by `times`: `remaining`, `missed` or nothing."""

    seen: Formula
    hidden: Formula
    times: str = ""

    @property
    def is_seen(self) -> bool:
        """Whether the inspector sees all of it."""
        return not (self.hidden.names or self.times)

    @property
    def is_simple(self) -> bool:
        """Whether `hidden` depends on the lot alone, and not on the sample."""
        return set(self.hidden.names) & set(COUNTS) <= {DEFECTIVE}

    @property
    def unknown(self) -> Formula:
        """All of it but `seen`."""
        return _product(self.hidden, _formula(ast.Name(self.times))) if self.times else self.hidden


def terms_of(cell: Cell) -> list[Term]:
    """Return terms that add up to the payoff."""
    return _terms(cell.tree if isinstance(cell, Formula) else ast.Constant(cell))


def sum_of(terms: list[Term]) -> Formula:
    """Return the terms as one formula again."""
    total: ast.expr = _ZERO
    for term in terms:
        total = ast.BinOp(total, ast.Add(), _product(term.seen, term.unknown).tree)
    return _formula(total)


@lru_cache(maxsize=256)  # by the identity of the tree, which a sweep meets at every point
def _terms(tree: ast.expr) -> list[Term]:
    """Return the terms of a sum. A loop takes it apart, since a long one would be too deep for recursion."""
    parts = []
    while isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Add | ast.Sub) and _is_hidden(tree):
        parts.append(ast.UnaryOp(ast.USub(), tree.right) if isinstance(tree.op, ast.Sub) else tree.right)
        tree = tree.left
    return _split(tree) + [term for part in reversed(parts) for term in _terms(part)]


def _split(tree: ast.expr) -> list[Term]:
    """Return the terms of an expression that is not a sum of hidden parts."""
    if not _is_hidden(tree):
        return [Term(_formula(tree), _formula(_ONE))]
    match tree:
        case ast.Name(id=name) if name in UNSEEN:
            return [Term(_formula(_ONE), _formula(_ONE), name)]
        case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
            return [t._replace(seen=_formula(ast.UnaryOp(tree.op, t.seen.tree))) for t in _terms(tree.operand)]
        case ast.BinOp(op=ast.Mult()) if len(list(ast.walk(tree))) < _LARGEST_SPLIT:
            left, right = _terms(tree.left), _terms(tree.right)
            if len(left) * len(right) <= MOST_TERMS:
                return [_times(first, second) for first in left for second in right]
        case ast.BinOp(op=ast.Div()) if len(list(ast.walk(tree))) < _LARGEST_SPLIT:
            divisor = tree.right
            return _changed(_terms(tree.left), divisor, lambda factor: ast.BinOp(factor, ast.Div(), divisor))
        case ast.IfExp(test=test):
            then = _changed(_terms(tree.body), test, lambda factor: ast.IfExp(test, factor, _ZERO))
            other = _changed(_terms(tree.orelse), test, lambda factor: ast.IfExp(test, _ZERO, factor))
            return then + other
    return [Term(_formula(_ONE), _formula(tree))]


def _changed(terms: list[Term], by: ast.expr, change: Callable[[ast.expr], ast.expr]) -> list[Term]:
    """Return the terms with one factor changed: the hidden one if the expression `by` is hidden, else the seen one."""
    if _is_hidden(by):
        return [term._replace(hidden=_formula(change(term.hidden.tree))) for term in terms]
    return [term._replace(seen=_formula(change(term.seen.tree))) for term in terms]


def _times(first: Term, second: Term) -> Term:
    """Return the product of two terms."""
    hidden = _product(first.unknown if second.times else first.hidden, second.hidden)
    return Term(_product(first.seen, second.seen), hidden, second.times or first.times)


def _product(first: Formula, second: Formula) -> Formula:
    if first.tree is _ONE or second.tree is _ONE:
        return second if first.tree is _ONE else first
    return _formula(ast.BinOp(first.tree, ast.Mult(), second.tree))


def _is_hidden(tree: ast.expr) -> bool:
    """Return whether the expression mentions a count that the inspector does not see."""
    return bool({DEFECTIVE, *UNSEEN} & set(_formula(tree).names))


def _formula(tree: ast.expr) -> Formula:
    """Return the expression as a formula. It is only ever evaluated, so it has no text."""
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    names = (node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called)
    return Formula("", tree, tuple(dict.fromkeys(names)))
