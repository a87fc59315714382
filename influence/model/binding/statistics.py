"""What a statistic means in a diagram: a function of some sums of utilities.

The total, a criterion and a utility node are such sums. Each part of a formula that mentions none of them becomes a
utility node of its own, a probe, which counts for nothing in the total. So the engine needs to know only of sums.
"""

import ast
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from influence.model.binding.bound_model import BoundModel
from influence.model.binding.parameters import single_number
from influence.model.binding.quantities import inlining
from influence.model.binding.resolving import Resolver
from influence.model.errors import Faults, InfluenceError
from influence.model.formula.evaluation import NOT_FINITE, evaluate_utility
from influence.model.formula.parsing import Formula, names_in, parse_cell
from influence.model.formula.scope import ParameterValues
from influence.model.formula.state_arrays import is_yes_no
from influence.model.formula.syntax import FORBIDDEN, mentioned_names
from influence.model.nodes import UTILITY, Node
from influence.model.specification.definitions import Value
from influence.model.specification.requirements import TOTAL, Requirement, Statistic
from influence.model.tables.building import CHECKED_CELLS, build_table, table_cells
from influence.model.tables.node_values import is_condition

Sum = tuple[tuple[str, float], ...]  # utility nodes, each with its coefficient


class Measure(NamedTuple):
    """A number that each way of turning out has: a `formula` over `sums` and parameters, or else its one sum."""

    sums: Mapping[str, Sum]
    formula: Formula | None = None
    parameters: ParameterValues | None = None

    @property
    def only_sum(self) -> Sum:
        (only,) = self.sums.values()
        return only

    def at(self, sums: Mapping[Sum, np.ndarray]) -> np.ndarray:
        """Return its value wherever the sums have these values."""
        if self.formula is None:
            return sums[self.only_sum]
        scope = {name: sums[each] for name, each in self.sums.items()}
        values = evaluate_utility(self.formula, {**(self.parameters or {}), **scope})
        if not np.isfinite(values).all():
            raise InfluenceError(f"{self.formula.text}: {NOT_FINITE}")
        return values


class BoundStatistic(NamedTuple):
    """The mean of a `measure`: over that of an indicator, if it is `given` a condition, or in its worst `tail`."""

    written: Statistic
    measure: Measure
    given: Measure | None = None
    tail: float | None = None


class BoundRequirement(NamedTuple):
    """A requirement at given parameter values."""

    written: Requirement
    statistic: BoundStatistic
    limit: float


class StatisticBinder:
    """Binds statistics to one diagram, and gathers the `probes` that they need."""

    def __init__(self, diagram: BoundModel) -> None:
        self.diagram = diagram
        self.probes: dict[str, Node] = {}
        self._resolver = Resolver(diagram.model, diagram.values, Faults())
        utilities = diagram.of_kind(UTILITY)
        self.total: Sum = tuple((node.name, float(diagram.weights.get(node.criterion or "", 1))) for node in utilities)

    def requirement(self, written: Requirement) -> BoundRequirement:
        with _faults_of(written.text, self.diagram.model.source, written.line):
            statistic = self._statistic(written.statistic)
            limit = single_number(written.limit, self.diagram.values)
            if written.statistic.is_chance and not 0 <= limit <= 1:
                raise InfluenceError(f"a chance is from 0 to 1, not {limit:g}; write 0.1 or 10%")
        return BoundRequirement(written, statistic, limit)

    def statistic(self, written: Statistic) -> BoundStatistic:
        with _faults_of(written.text):
            return self._statistic(written)

    def _statistic(self, written: Statistic) -> BoundStatistic:
        if written.kind == "cvar":
            tail = single_number(parse_cell(written.argument), self.diagram.values)
            if not 0 < tail <= 1:
                raise InfluenceError(f"the tail is a share above 0 and up to 1, such as 20%, not {tail:g}")
            return BoundStatistic(written, Measure({TOTAL: self.total}), tail=tail)
        quantity = self._indicator(written.argument) if written.is_chance else written.argument
        if written.condition is None:
            return BoundStatistic(written, self._measure(quantity))
        given = self._measure(self._indicator(written.condition))
        return BoundStatistic(written, self._measure(f"({quantity}) if ({written.condition}) else 0"), given)

    def better_direction(self, name: str) -> int:
        """Return 1 if more of the sum of that name raises the total, -1 if it lowers it, and otherwise 0."""
        weights = dict(self.total)
        return int(np.sign(sum(weights[utility] * own for utility, own in self._sum_named(name) or ())))

    def _indicator(self, text: str) -> str:
        """Return a formula that is 1 where a condition holds, and refuse what is no condition."""
        cell = parse_cell(text)
        if isinstance(cell, Formula) and isinstance(cell.tree, ast.Name) and self._sum_named(cell.tree.id) is None:
            aliases, _ = self._resolver.resolve(Value(text=text), (), None)
            states = [self.diagram.nodes[name].states for name in aliases.values()]
            is_event = any(own and is_yes_no(own) for own in states)
        else:
            is_event = is_condition(cell)
        if not is_event:
            raise InfluenceError(f"{text} is not a condition; compare it with something, as in x > 0 or x == 'high'")
        return f"1 if ({text}) else 0"

    def _measure(self, text: str) -> Measure:
        cell = parse_cell(text)
        if FORBIDDEN in names_in(cell):
            raise InfluenceError(f"only a utility can be {FORBIDDEN}")
        sums = {name: found for name in names_in(cell) if (found := self._sum_named(name)) is not None}
        if not sums or not isinstance(cell, Formula):
            return Measure({text: self._probe(text)})
        match cell.tree:
            case ast.Name():
                return Measure(sums)
            case ast.UnaryOp(ast.USub(), ast.Name(name)):
                return Measure({text: tuple((utility, -weight) for utility, weight in sums[name])})
        tree = self._with_probes(deepcopy(cell.tree), sums)
        return Measure(sums, Formula(text, tree, mentioned_names(tree)), self.diagram.values)

    def _with_probes(self, tree: ast.expr, sums: dict[str, Sum]) -> ast.expr:
        """Return a tree with a name for each largest part that is about nodes alone, which is added to `sums`."""
        names = set(mentioned_names(tree))
        if names <= {*sums, *self.diagram.values}:
            return tree
        if names.isdisjoint(sums) and not isinstance(tree, ast.List | ast.Tuple | ast.Set):
            text = _as_text(tree)
            sums[f"\0{text}"] = self._probe(text)
            return ast.Name(f"\0{text}")
        for key, part in ast.iter_fields(tree):
            if isinstance(part, ast.expr) and key != "func":
                setattr(tree, key, self._with_probes(part, sums))
            elif isinstance(part, list):
                setattr(tree, key, [self._with_probes(one, sums) if isinstance(one, ast.expr) else one for one in part])
        return tree

    def _sum_named(self, name: str) -> Sum | None:
        """Return the sum that a name means, if it means one. A repeated utility is summed over its periods."""
        diagram, utilities = self.diagram, self.diagram.of_kind(UTILITY)
        own = tuple((node.name, 1.0) for node in utilities if name in (node.name, node.template))
        meanings = {own} if own else set()
        if name == TOTAL:
            meanings.add(self.total)
        if name in diagram.model.criteria:
            meanings.add(tuple((node.name, 1.0) for node in utilities if node.criterion == name))
        is_other = name in diagram.values or (name in diagram.nodes and not own)
        if len(meanings) + is_other > 1:
            raise InfluenceError(f"'{name}' could mean two things here; rename the node or parameter of that name")
        return meanings.pop() if meanings else None

    def _probe(self, text: str) -> Sum:
        """Return the sum that is just a formula over nodes. A small table is tried at once, to find its faults."""
        name, diagram = f"\0{text}", self.diagram
        if name not in self.probes:
            definition = Value(text=text)
            aliases, parameters = self._resolver.resolve(definition, (), None)
            node = Node(
                name=name,
                kind=UTILITY,
                definition=definition,
                aliases=aliases,
                parameters=parameters,
                has_own_table=True,
            )
            node = self.probes[name] = inlining(node, diagram.nodes, lambda other: other.is_formula)
            parents = [diagram.nodes[parent] for parent in node.parents]
            if all(parent.states for parent in parents) and table_cells(diagram, node) <= CHECKED_CELLS:
                build_table(diagram, node)
        return ((name, 1.0),)


def check_requirements(diagram: BoundModel) -> None:
    """Raise with the faults of all the model's own requirements, if they have any."""
    model, faults = diagram.model, Faults(diagram.model.source)
    if refusal := model.why_no_requirements:
        raise InfluenceError(refusal._replace(file=model.source, line=model.require[0].line))
    binder = StatisticBinder(diagram)
    for requirement in model.require:
        with faults.gather():
            binder.requirement(requirement)
    faults.raise_any()


def _as_text(tree: ast.expr) -> str:
    """Return a part of a formula as text that parses to the same, whatever its names are."""
    functions = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node not in functions:
            node.id = f"`{node.id}`"
    return ast.unparse(tree)


@contextmanager
def _faults_of(text: str, source: str | None = None, line: int | None = None) -> Iterator[None]:
    """Place each fault raised inside at the text that a user wrote, and not at a probe."""
    try:
        yield
    except InfluenceError as error:
        faults = [fault._replace(file=source if line else None, line=line, node=text) for fault in error.faults]
        raise type(error)(*faults) from None
