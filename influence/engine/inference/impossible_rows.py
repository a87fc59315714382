"""Proof that the rows which an imported file marks as impossible cannot be reached."""

from collections.abc import Iterator

import numpy as np
from attrs import evolve

from influence.engine.inference.marginals import marginal
from influence.model.budget.limits import Limits
from influence.model.diagram import Diagram
from influence.model.errors import Faults, InfluenceError
from influence.model.network import EVIDENCE, Network, Variable
from influence.model.nodes import DECISION, UTILITY


def require_unreachable(diagram: Diagram, limits: Limits) -> None:
    """Refuse each impossible row that some choice of options reaches, other than through a forbidden cell."""
    if any(map(diagram.lacks_numbers, diagram.nodes.values())):
        return  # such a model is neither solved nor written
    faults = Faults(diagram.model.source)
    variables = list(_all_allowed_play(evolve(diagram, memory="limited").network))
    for name, rows in diagram.model.impossible_rows.items():
        with faults.gather(diagram.nodes[name].line, name):
            _require_rows_unreachable(diagram, variables, name, rows, limits)
    faults.raise_any()


def _require_rows_unreachable(
    diagram: Diagram, variables: list[Variable], name: str, rows: np.ndarray, limits: Limits
) -> None:
    all_parents = diagram.nodes[name].parents
    parents = [diagram.nodes[each] for each in all_parents if len(diagram.nodes[each].states) > 1]
    in_such_a_row = Variable("\0impossible row", EVIDENCE, 1, all_parents, rows.astype(float))
    network = Network.of([*variables, in_such_a_row])
    logs = marginal(network, [parent.name for parent in parents], limits).log_probability
    if logs.max() == -np.inf:
        return
    likeliest = np.unravel_index(logs.argmax(), logs.shape)
    row = ", ".join(f"{parent.name} = {parent.states[at]}" for parent, at in zip(parents, likeliest))
    cause = "the row is all zero or marked impossible, yet it can be reached; give it probabilities"
    raise InfluenceError(f"where {row}, {cause}" if row else cause)


def _all_allowed_play(network: Network) -> Iterator[Variable]:
    """Yield the variables with decisions taken at random, and with the evidence that nothing forbidden happens."""
    for variable in network.variables:
        if variable.kind == DECISION:
            yield variable.at_random()
        elif variable.forbids:
            yield Variable(variable.name, EVIDENCE, 1, variable.parents, np.isfinite(variable.built()).astype(float))
        elif variable.kind != UTILITY:
            yield variable
