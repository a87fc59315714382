"""A few periods cut into stages so that those of one period can follow themselves."""

from functools import partial
from typing import NamedTuple

from attrs import evolve

from influence.engine.horizons.induction import observing_what_matters
from influence.engine.value_vectors.stages import Cut, Stage, cut_into_stages
from influence.model.diagram import Diagram
from influence.model.errors import InfluenceError, LimitError
from influence.model.network import Network, Variable
from influence.model.nodes import DECISION, Node
from influence.model.strategy import graph_variable

PERIODS_WRITTEN_OUT = 5  # so that the cut in period 3 is shaped by periods that are all alike


class Cycle(NamedTuple):
    """The stages up to the first decision of period 2, those from there to the next period's, and those after them."""

    opening: list[Stage]
    repeated: list[Stage]
    next_round: list[Stage]

    @property
    def stages(self) -> list[Stage]:
        """Those up to the end of the first round."""
        return [*self.opening, *self.repeated]

    @property
    def deciding_stages(self) -> list[Stage]:
        """Those that end in the decisions up to those of period 2."""
        return self.stages[:-1]

    @property
    def loop_start(self) -> int:
        """The position in `stages` to which the last leads back."""
        return len(self.opening)

    @property
    def hides_nothing(self) -> bool:
        return not any(stage.end.hidden for stage in self.stages)


def _period_start(period: int) -> str:
    """Return the name of the decision with one option that marks a period in which nothing is left to decide."""
    return f"\0start of period {period}"


def is_marker(decision: str) -> bool:
    """Return whether a decision is only there to mark the start of a period."""
    return decision.startswith("\0")


def find_cycle(network: Network, diagram: Diagram) -> Cycle:
    """Return the cycle of a network of `diagram`, whose periods are written out."""
    if not any(diagram.nodes[name].period for name in network.names(network.decisions)):
        network = network.replace(
            Variable(_period_start(period + 1), DECISION) for period in range(diagram.period_count)
        )
    owners = _owners(network, diagram)
    periods = [owner.period or 0 for owner in owners]
    turns = [periods[decision] for decision in network.decisions]
    starts = [turns.index(period) for period in range(2, diagram.period_count + 1)]
    # A table comes after the first decision of the period before its own, and before that of the next.
    ends = [starts[0], *starts, len(turns)]
    tables = [position for position, variable in enumerate(network.variables) if variable.table is not None]
    windows = {
        each: range(ends[periods[each] - 1] if periods[each] > 1 else 0, ends[periods[each]] + 1) for each in tables
    }
    stages = cut_into_stages(network, windows=windows)
    if stages is None:
        raise LimitError("too many states carry over from one period to the next; merge states, or remove arcs")

    in_order = partial(_in_order_of, network, owners)
    first, second, third = (start + 1 for start in starts[:3])
    opening_end, last = stages[first - 1], stages[second - 1]
    end = Cut(
        last.end.decision,
        in_order(last.end.known, opening_end.end.known),
        in_order(last.end.hidden, opening_end.end.hidden),
    )
    closing = evolve(last, end=end, observed=in_order(last.observed, opening_end.observed))
    cycle = Cycle(stages[:first], [*stages[first : second - 1], closing], stages[second:third])
    if cycle.hides_nothing:
        return cycle._replace(
            opening=[*map(observing_what_matters, cycle.opening)],
            repeated=[*map(observing_what_matters, cycle.repeated)],
        )
    return cycle


def _in_order_of(
    network: Network, owners: list[Node], ours: tuple[int, ...], theirs: tuple[int, ...]
) -> tuple[int, ...]:
    """Return `ours`, which are variables of period 3, in the order of their counterparts in period 2."""

    def name_and_lag(position: int, period: int) -> tuple[str, int]:
        """Return what a variable is called by someone in this period."""
        name, owner = network.variables[position].name, owners[position]
        return (name.replace(owner.name, owner.template or ""), owner.period - period) if owner.period else (name, 0)

    by_key = {name_and_lag(each, 3): each for each in ours}
    counterparts = [by_key.get(name_and_lag(each, 2)) for each in theirs]
    sizes = [None if each is None else network.sizes[each] for each in counterparts]
    if len(ours) != len(theirs) or sizes != [network.sizes[each] for each in theirs]:
        raise InfluenceError(
            "with no last period, every period from the second on must be alike in what is known and decided; "
            "treat them all alike, or set a count of periods"
        )
    return tuple(each for each in counterparts if each is not None)


def _owners(network: Network, diagram: Diagram) -> list[Node]:
    """Return the node that each variable is, or was added for."""
    nodes = dict(diagram.nodes)
    nodes |= {graph_variable(name): diagram.nodes[name] for name in diagram.decisions}
    for period in range(1, diagram.period_count + 1):
        nodes[_period_start(period)] = Node(name=_period_start(period), kind=DECISION, period=period)
    owners = [Node(name="", kind="")] * len(network.variables)  # evidence belongs to no period
    for position in reversed(range(len(owners))):
        name, children = network.variables[position].name, network.children[position]
        if name in nodes:
            owners[position] = nodes[name]
        elif children:  # a link of a noisy-OR
            owners[position] = owners[children[0]]
    return owners
