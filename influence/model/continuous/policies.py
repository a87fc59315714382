"""Policies that a user states over continuous nodes, such as `score > 1.5`."""

import ast

from influence.model.binding.bound_model import BoundModel
from influence.model.continuous.breakpoints import breakpoints, switches
from influence.model.continuous.discretising import PROBES, Bound, Discretiser
from influence.model.errors import InfluenceError, listed, located
from influence.model.nodes import Node

INTERVALS = 8  # besides those that the cut-offs make


def with_cut_offs(diagram: Bound, rules: list[Node]) -> Bound:
    """Return the diagram with intervals that end wherever one of the rules changes its choice."""
    read = {name for rule in rules for name in rule.parents if diagram.nodes[name].is_continuous}
    if not read:
        return diagram
    for rule in rules:
        with located(diagram.model.source, rule.line, rule.name):
            for node in [rule, *(diagram.nodes[name] for name in rule.inlined)]:
                _require_one_quantity_at_a_time(node, diagram)
    discretiser = Discretiser(diagram, asked=read)
    finely_binned = discretiser.binned(PROBES).nodes
    probes = {name: finely_binned[name].intervals.edges for name in read}
    return discretiser.binned(INTERVALS, breakpoints(diagram, rules, probes))


def _require_one_quantity_at_a_time(node: Node, diagram: BoundModel) -> None:
    """Refuse a comparison whose boundary is a curve, which no intervals could follow."""
    for switch, part in switches(node, diagram.nodes):
        continuous = [name for name in part.parents if diagram.nodes[name].is_continuous]
        if len(continuous) > 1 and not isinstance(switch.tree, ast.BoolOp):
            raise InfluenceError(
                f"{switch} weighs {listed(continuous)} together; name what is compared under 'formulas', "
                "have the decision observe it, and put a cut-off on that"
            )
