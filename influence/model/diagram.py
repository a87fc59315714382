"""A model, and the diagram that it gives at some parameter values. Each keeps what has been worked out from it.

The two refer to each other, so they share this module. Their plain data is in `Specification` and `BoundModel`, which
are all that the rest of this package works on.
"""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from influence.model.binding.bound_model import BoundModel
from influence.model.binding.checks import check_values, ordered_nodes
from influence.model.binding.discounting import check_discount
from influence.model.binding.parameters import batch_size_of, parameter_values, shape_parameters
from influence.model.binding.quantities import with_quantities
from influence.model.binding.resolving import Resolver
from influence.model.display import Displayed
from influence.model.errors import Fault, Faults, InfluenceError
from influence.model.formula.scope import ParameterValues
from influence.model.network import Network
from influence.model.nodes import DECISION
from influence.model.remedies import Ask
from influence.model.specification.diagnosis import Diagnosis, with_diagnosis_formulas
from influence.model.specification.dirichlet import with_counts_as_parameters
from influence.model.specification.specification import Memory, Specification, memory_named
from influence.model.tables.building import Tables, check_tables
from influence.model.tables.lowering import build_network


@frozen(kw_only=True)
class Model(Specification, Displayed):
    """An influence diagram or, with only chance nodes, a Bayesian network. It cannot be edited."""

    @cached_property
    def diagram(self) -> "Diagram":
        """The model at its own parameter values. Raises with every fault that it has."""
        return bind(self)

    @cached_property
    def with_drawn_counts(self) -> "Model":
        """The same model with a parameter for each uncertain cell of its `counts`, so that those can be drawn."""
        nodes = self.diagram.nodes
        states = {alias: nodes[name].states for node in nodes.values() for alias, name in node.aliases.items()}
        states |= {node.declared_name: node.states for node in nodes.values()}
        return with_counts_as_parameters(self, states)

    def with_accuracy(self, diagnosis: Diagnosis) -> "Model":
        """Return it with this condition and choice to judge its strategies by, or refuse ones that do not fit it."""
        if self.inspection or self.is_endless:
            remedy = Ask("plan_assess", "for the risks of a plan") if self.inspection else "set a count of periods"
            cause = "sensitivity and specificity are not found for an inspection, or for periods without end"
            raise InfluenceError(Fault(cause, self.source, diagnosis.line), remedies=[remedy])
        bind(with_diagnosis_formulas(self, diagnosis))
        return evolve(self, accuracy=diagnosis)

    def checked(self) -> "Model":
        """Return itself, once it is known to have no fault. It may still lack numbers."""
        diagram = self.diagram
        is_complete = not any(map(diagram.lacks_numbers, diagram.nodes.values()))
        if is_complete and diagram.has_continuous_nodes:
            from influence.model.continuous.discretising import Discretiser

            coarse, faults = Discretiser(diagram).at_level(0), Faults(self.source)
            check_tables(coarse.tables, coarse.nodes.values(), faults)
            faults.raise_any()
        elif is_complete and not self.unordered_decisions:
            _ = diagram.network
        if self.require:
            from influence.model.binding.statistics import check_requirements

            check_requirements(diagram)
        return self


@frozen(kw_only=True, eq=False)
class Diagram(BoundModel):
    """A model at given parameter values, with its tables and its network."""

    model: Model

    @cached_property
    def tables(self) -> Tables:
        """Called with a node, it returns that node's table."""
        return Tables(evolve(self))  # a copy, since a cycle would keep large tables until the garbage collector ran

    @cached_property
    def network(self) -> Network:
        """The same diagram as sizes and numbered arcs, which is all that the engine sees."""
        return build_network(self.tables, self.weights)

    def has_same_states(self, other: "Diagram") -> bool:
        """Return whether both have the same nodes with the same states, so that positions mean the same."""
        ours, theirs = ({name: node.states for name, node in each.nodes.items()} for each in (self, other))
        return ours == theirs

    def unweighted(self) -> "Diagram":
        """Return it with a weight of 1 on each criterion, so that every utility is in its own unit."""
        criteria = {name: evolve(each, weight=1.0) for name, each in self.model.criteria.items()}
        return evolve(self, model=evolve(self.model, criteria=criteria))

    def weighted_network(self, weights: ParameterValues) -> Network:
        """Return the network with other weights for the criteria. A criterion left out counts for nothing."""
        return build_network(self.tables, weights)


def bind(
    model: Model,
    settings: Mapping[str, object] | None = None,
    memory: Memory | None = None,
    faults: Faults | None = None,
) -> Diagram:
    """Return the diagram at `settings`, where an array makes a batch, or raise with every fault that it has.

    `faults` may hold some that a reader found.
    """
    faults = faults or Faults(model.source)
    memory = memory_named(memory or model.memory)
    if settings and not settings.keys() <= model.parameters.keys():  # the others may be cells of counts
        model = model.with_drawn_counts
    values = parameter_values(model.parameters, settings or {}, faults)
    check_values(model, values, faults, are_own=not settings)

    changed = None
    if settings and memory == model.memory and not faults.found:
        changed = _changed_parameters(values, model.diagram.values)
    if changed is not None and changed.isdisjoint(shape_parameters(model) | _behind_formulas(model.diagram)):
        # The nodes are those of the model's own diagram, and so are most of the tables.
        diagram = evolve(model.diagram, values=values, batch_size=batch_size_of(values))
        unchecked = [node for node in diagram.nodes.values() if not changed.isdisjoint(node.parameters)]
    else:
        diagram = _new_diagram(model, values, memory, faults)
        unchecked = list(diagram.nodes.values())

    if not settings:  # the model holds on to this diagram, so it may keep no table of formulas
        diagram.tables.room = 0
    check_discount(diagram, faults)
    check_tables(diagram.tables, unchecked, faults)
    faults.raise_any()
    return diagram


def _changed_parameters(values: ParameterValues, own: ParameterValues) -> set[str]:
    return {name for name, value in values.items() if np.ndim(value) or value != own[name]}


def _behind_formulas(diagram: Diagram) -> set[str]:
    """Return the parameters that bear on a named formula, whose states are its values."""
    return {name for node in diagram.nodes.values() if node.is_formula for name in node.parameters}


def _new_diagram(model: Model, values: ParameterValues, memory: Memory, faults: Faults) -> Diagram:
    nodes = ordered_nodes(Resolver(model, values, faults).nodes(memory), memory, faults)
    diagram = Diagram(
        model=model,
        nodes=nodes,
        decisions=tuple(name for name, node in nodes.items() if node.kind == DECISION),
        memory=memory,
        values=values,
        batch_size=batch_size_of(values),
    )
    resolved = with_quantities(diagram, faults)
    return diagram if resolved is diagram.nodes else evolve(diagram, nodes=resolved)
