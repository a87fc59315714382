"""From a diagram's nodes and tables to the network that the engine works on."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from influence.model.binding.bound_model import BoundModel
from influence.model.binding.discounting import utility_weight
from influence.model.errors import Faults
from influence.model.formula.scope import Numbers, ParameterValues
from influence.model.network import BATCH, BATCH_NAME, Network, StateFunction, TableSource, Variable
from influence.model.nodes import DECISION, UTILITY, Node
from influence.model.remedies import Remedy, Use
from influence.model.specification.definitions import NoisyOr
from influence.model.tables.building import Tables, one_cause
from influence.model.tables.rows import is_function

WIDEST_NOISY_OR = 4  # with more causes it becomes a chain, since its table doubles with each


def build_network(tables: Tables, weights: ParameterValues) -> Network:
    """Return the network of the diagram that has these tables, with these `weights` for its criteria."""
    diagram = tables.diagram
    _require_complete(diagram)
    variables = [Variable(BATCH_NAME, BATCH, diagram.batch_size)] if diagram.batch_size else []
    for node in diagram.nodes.values():
        if node.is_formula and not node.states:  # it is only a part of the tables that mention it
            continue
        if node.kind == DECISION:
            variables.append(Variable(node.name, DECISION, len(node.states), node.observed, workup=node.workup))
        elif isinstance(node.definition, NoisyOr) and len(node.definition.causes) > WIDEST_NOISY_OR:
            variables += _noisy_or_chain(tables, node, node.definition)
        elif (weight := utility_weight(diagram, node, weights)) is not None:
            variables.append(_weighted(_variable(tables, node), weight))
        else:
            variables.append(_variable(tables, node))
    return Network.of(variables, diagram.memory == "perfect")


def _require_complete(diagram: BoundModel) -> None:
    """Refuse a diagram that lacks numbers, or an order of decisions that it needs."""
    faults = Faults(diagram.model.source)
    for node in filter(diagram.lacks_numbers, diagram.nodes.values()):
        faults.add("it has no numbers yet", node.line, node.declared_name, _ways_to_complete(node))
    for node in diagram.nodes.values():
        if node.is_continuous and not node.states:
            faults.add("it is continuous, and only discrete nodes can be used here", node.line, node.name)
    if diagram.memory == "perfect" and (refusal := diagram.model.why_no_recall):
        faults.found.append(refusal)
    faults.raise_any()


def _ways_to_complete(node: Node) -> list[Remedy]:
    if node.kind == UTILITY:
        return ["give it a table or a value"]
    if node.kind == DECISION:
        return ["list its options"]
    if not node.states:
        return ["list its states"]
    remedies: list[Remedy] = ["give it a table or a value, probabilities or a distribution"]
    if not node.parents:
        remedies.append(Use("given", "STATE", name=node.name, purpose="to say which state holds"))
    return remedies


def _variable(tables: Tables, node: Node) -> Variable:
    """Return a chance or utility node as a variable. A table of formulas is built only when it is read."""
    table: TableSource = tables(node) if node.definition.is_literal else partial(tables, node)
    if node.kind != UTILITY and not node.is_continuous and is_function(node.definition):
        table = StateFunction(partial(tables.positions, node), partial(tables, node))
    parents = (BATCH_NAME, *node.parents) if tables.diagram.is_batched(node) else node.parents
    return Variable(node.name, node.kind, len(node.states) or 1, parents, table, node.forbids)


def _weighted(utility: Variable, weight: Numbers) -> Variable:
    """Return a utility times a weight, which may vary along the batch."""
    parents = utility.parents
    if np.ndim(weight):
        own_parents = [name for name in parents if name != BATCH_NAME]
        weight = np.reshape(weight, [-1] + [1] * len(own_parents))
        parents = (BATCH_NAME, *own_parents)
    return utility._replace(parents=parents, table=partial(_weighted_table, utility, weight))


def _weighted_table(utility: Variable, weight: Numbers) -> np.ndarray:
    """Return a utility's table times a weight. What is forbidden stays so, whatever the weight."""
    table = utility.built()
    if not utility.forbids:
        return np.asarray(table * weight)
    forbidden = table == -np.inf
    return np.where(forbidden, -np.inf, np.where(forbidden, 0, table) * weight)


def _noisy_or_chain(tables: Tables, node: Node, gate: NoisyOr) -> Iterator[Variable]:
    """Yield one variable per cause: whether the leak or any cause so far has brought the effect about."""
    previous = None
    for count, cause in enumerate(gate.causes, 1):
        if previous is None:
            link = _variable(tables, one_cause(node, cause, gate.leak))
        else:
            alone = _variable(tables, one_cause(node, cause, leak=0.0))
            table = partial(_link_table, alone, node.position(gate.effect))
            link = alone._replace(parents=(*alone.parents, previous), table=table)
        name = node.name if count == len(gate.causes) else f"\0{node.name} by cause {count}"
        yield link._replace(name=name)
        previous = name


def _link_table(cause: Variable, effect: int) -> np.ndarray:
    """Return a cause's table with an axis for the previous link, whose effect is passed on for certain."""
    table = np.repeat(cause.built()[..., None, :], 2, axis=-2)
    table[..., effect, :] = np.eye(2)[effect]
    return table
