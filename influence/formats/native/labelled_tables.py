"""Filling in the tables whose rows are labelled, which can be read only once every node's states are known."""

from abc import ABC, abstractmethod
from typing import TypeVar

from attrs import evolve

from influence.formats.native.definitions import LabelledTable
from influence.model.binding.parameters import parameter_values
from influence.model.binding.resolving import Resolver
from influence.model.budget.limits import Limits
from influence.model.diagram import Model
from influence.model.errors import Faults, InfluenceError, unknown
from influence.model.formula.parsing import Formula
from influence.model.specification.declarations import Chance, Nodes, Range, Utility
from influence.model.specification.definitions import Counts, Definition, FullTable, Split, Value

Group = TypeVar("Group", bound=Nodes)
Defined = TypeVar("Defined", Chance, Utility)


class TableFiller(ABC):
    """Walks a model's definitions, and puts a table in place of each that a subclass can read."""

    def __init__(self, model: Model, faults: Faults, limits: Limits) -> None:
        self.model, self.faults, self.limits = model, faults, limits
        # Faults in parameters and states are found again, and reported, when the model is checked.
        self.resolver = Resolver(model, parameter_values(model.parameters, {}, Faults()), Faults())
        self.declared = dict(model.declared()) | self.resolver.repeated

    @abstractmethod
    def table(self, name: str, definition: Definition) -> FullTable | Value | None:
        """Return the table that a definition of the node `name` stands for, or None to leave it as it is."""

    def filled(self) -> Model:
        """Return the model with the tables filled in. One that is faulty is noted, and left without numbers."""
        model = self._group(self.model)
        if model.periods is None:
            return model
        return evolve(model, periods=self._group(model.periods))

    def states(self, name: str) -> tuple[str, ...]:
        """Return the states of a node, which may be named as in `previous.wear`."""
        own = name if name in self.declared else name.removeprefix("previous.").removeprefix("last.")
        own = self.resolver.declared[own].name if own in self.resolver.declared else own
        if own not in self.declared:
            raise InfluenceError(unknown("name", name, self.declared))
        span = self.declared[own].states
        if isinstance(span, Range) and (isinstance(span.start, Formula) or isinstance(span.step, Formula)):
            raise InfluenceError(f"labelled rows need states that stay put; give {own} a plain 'from' and 'step'")
        if not (states := self.resolver.states[own]):
            raise InfluenceError(f"its table needs the states of {own}, which has none; list them")
        return states

    def _group(self, nodes: Group) -> Group:
        chance = {name: self._node(name, node) for name, node in nodes.chance.items()}
        utilities = {name: self._node(name, node) for name, node in nodes.utilities.items()}
        formulas = {name: self._node(name, node) for name, node in nodes.formulas.items()}
        return evolve(nodes, chance=chance, formulas=formulas, utilities=utilities)

    def _node(self, name: str, node: Defined) -> Defined:
        first = node.first and self._definition(name, node.first)
        return evolve(node, definition=self._definition(name, node.definition), first=first)

    def _definition(self, name: str, definition: Definition) -> Definition:
        if isinstance(definition, Split):
            cases = {state: self._definition(name, case) for state, case in definition.cases.items()}
            otherwise = definition.otherwise and self._definition(name, definition.otherwise)
            return evolve(definition, cases=cases, otherwise=otherwise)
        with self.faults.gather(definition.line, name):
            table = self.table(name, definition)
            if isinstance(table, FullTable) and isinstance(definition, LabelledTable) and definition.are_counts:
                return Counts.of(table)
            return table or definition
        return Definition(line=definition.line)
