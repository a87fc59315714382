"""Formulas, and the cells that hold a number or a formula."""

import ast
import re
from functools import lru_cache
from typing import NamedTuple

from attrs import field, frozen

from influence.model.budget.limits import MAX_FORMULA_LENGTH, MAX_LOOKUP_LENGTH, MAX_NESTING
from influence.model.errors import InfluenceError, LimitError
from influence.model.formula.numerals import NUMBER, percentage, read_number, read_percentage, spelt
from influence.model.formula.slips import require_plain_logic, require_plain_typing
from influence.model.formula.syntax import (
    FORBIDDEN,
    mentioned_names,
    require_allowed,
    syntax_tree,
    without_quoted_parts,
)

_LISTED_NUMBER = re.compile(r", ?-?[\d.]+(?:e[-+]?\d+)?(?=[,)])")


@frozen
class Formula:
    """An expression over parameters and nodes. `names` are those it mentions, in order."""

    text: str
    tree: ast.expr = field(eq=False, repr=False)
    names: tuple[str, ...] = field(eq=False, repr=False)

    @classmethod
    @lru_cache(maxsize=1024)  # an analysis binds the same model again for every chunk and point
    def parse(cls, text: str) -> "Formula":
        """Parse a formula, and refuse any syntax that is not allowed."""
        is_table = "lookup(" in text and len(_LISTED_NUMBER.sub("", text[:MAX_LOOKUP_LENGTH])) <= MAX_FORMULA_LENGTH
        if len(text) > (limit := MAX_LOOKUP_LENGTH if is_table else MAX_FORMULA_LENGTH):
            raise LimitError(f"a formula of {len(text):,} characters is over the limit of {limit:,}")
        tree, _ = syntax_tree(text.strip())
        require_allowed(tree, text)
        return cls(text.strip(), tree, mentioned_names(tree))

    @classmethod
    @lru_cache(maxsize=1024)
    def typed(cls, text: str) -> "Formula":
        """Parse what a person wrote, and refuse the slips that would be taken at their word."""
        formula = cls.parse(text)
        if "," in text or "%" in text:
            require_plain_typing(without_quoted_parts(text))
        if re.search(r"\b(and|or|not|if.*if)\b", text, re.DOTALL):
            require_plain_logic(*syntax_tree(formula.text))
        return formula

    @classmethod
    @lru_cache(maxsize=1024)
    def of(cls, tree: ast.expr) -> "Formula":
        """Return a part of another formula as a formula of its own."""
        is_short = len(list(ast.walk(tree))) <= MAX_NESTING  # unparse recurses once for each term of a sum
        return cls(ast.unparse(tree) if is_short else "a long formula", tree, mentioned_names(tree))

    def call(self) -> "FunctionCall | None":
        """Return the function and its arguments, if the whole formula is one call."""
        if not isinstance(self.tree, ast.Call):
            return None
        positional = [Formula.of(argument) for argument in self.tree.args]
        named = {str(keyword.arg): Formula.of(keyword.value) for keyword in self.tree.keywords}
        return FunctionCall(ast.unparse(self.tree.func), positional, named)

    def __str__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return Formula.parse, (self.text,)  # the tree of a long sum is too deep to pickle


class FunctionCall(NamedTuple):
    """The name of a function or a distribution, and the arguments that a formula gives it."""

    name: str
    positional: list[Formula]
    named: dict[str, Formula]


Cell = float | Formula


def parse_cell(raw: object) -> Cell:
    """Return the number, percentage or formula that a value from a document gives."""
    if isinstance(raw, Formula):
        return raw
    is_scalar = raw is not None and not isinstance(raw, bool | list | tuple | dict)
    text = spelt(raw).strip() if is_scalar else ""
    if not text:
        raise InfluenceError("a number or a formula is needed here")
    if (number := read_number(text)) is not None:
        return number
    if (number := read_percentage(text)) is not None:
        return percentage(number)
    if re.fullmatch(r"[-+]?\.?(nan|inf|infinity)", text, re.IGNORECASE) or NUMBER.fullmatch(text):
        raise InfluenceError(f"{text} is not a finite number; to rule an option out, write {FORBIDDEN}")
    return Formula.typed(text)


def names_in(*cells: Cell | None) -> tuple[str, ...]:
    """Return the names that the formulas among `cells` mention, each once."""
    return tuple(dict.fromkeys(name for cell in cells if isinstance(cell, Formula) for name in cell.names))
