"""What a node's monitor shows: a bar for each band of states, or a utility's expectation."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from attrs import evolve

from influence.analysis.beliefs.bands import band_ranges, banded
from influence.engine import Problem, network_value
from influence.model.continuous.intervals import ValueRange
from influence.model.network import Network
from influence.model.nodes import UTILITY, Node
from influence.model.strategy import Strategy
from influence.results.beliefs import Beliefs


class Monitor(NamedTuple):
    """A utility has its expectation in place of bars. `known` is true of evidence and of a fixed decision."""

    bars: list[tuple[str, float]]
    expectation: float | None = None
    known: bool = False
    unit: str = ""  # of the expectation, which is that of the utility's own criterion
    is_cost: bool = False  # whether the expectation is shown as a cost, with its sign turned
    ranges: Sequence[ValueRange | None] = ()  # the numbers that each bar stands for, if it is a range


def monitors(problem: Problem, strategy: Strategy, nodes: Iterable[Node]) -> dict[str, Monitor]:
    """Return each node's monitor by its name, when the decisions follow `strategy`."""
    named = {node.name: node for node in nodes}
    utilities = [node for node in named.values() if node.kind == UTILITY]
    beliefs = Beliefs.of(problem.roughly(), [name for name, node in named.items() if node.states], strategy)
    known = {*problem.conditions.evidence, *problem.conditions.fixed}
    found = dict.fromkeys(named, Monitor([]))  # which is all for a formula with too many values to list
    for name in beliefs.arrays:
        bars = [(label, chance) for label, (chance,) in banded(named[name], [beliefs.about(name)])]
        found[name] = Monitor(bars, known=name in known, ranges=band_ranges(named[name], beliefs.about(name)))
    return found | _utility_monitors(problem, strategy, utilities) if utilities else found


def _utility_monitors(problem: Problem, strategy: Strategy, utilities: list[Node]) -> dict[str, Monitor]:
    """Return each utility's expectation, in the unit of its own criterion."""
    model = problem.diagram.model
    if model.criteria:
        problem = evolve(problem, diagram=problem.diagram.unweighted())
    variables = problem.network(strategy).variables
    found = {}
    for node in utilities:
        alone = Network.of(each for each in variables if each.kind != UTILITY or each.name == node.name)
        unit = model.criteria[node.criterion].unit if node.criterion else model.unit
        found[node.name] = Monitor([], network_value(alone, problem.limits), unit=unit)
    return found
