"""The discrete diagrams, ever finer, that stand in for one with continuous nodes.

A continuous node gets intervals for states, and its table comes from its distribution function. Where more than two
such nodes would meet in a table, those that nobody sees are drawn together along one hidden node instead.
"""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
from attrs import evolve, field, frozen

from influence.model.binding.bound_model import BoundModel
from influence.model.binding.parameters import counts_up_to
from influence.model.binding.quantities import inlining
from influence.model.continuous.breakpoints import breakpoints
from influence.model.continuous.intervals import Intervals, ValueRange, intervals_between
from influence.model.continuous.pilot import Pilot
from influence.model.continuous.sample import joint_draws
from influence.model.continuous.tail_directions import Slopes, tail_directions
from influence.model.distributions.family import Tails
from influence.model.nodes import CHANCE, DECISION, Node
from influence.model.specification.definitions import FullTable
from influence.model.tables.node_values import SAMPLE, NodeValues

# Each level has twice the draws of the one before and, in a table over two continuous nodes, twice the cells.
FEWEST_INTERVALS, FEWEST_DRAWS = 12, 256
FINEST_LEVEL, FINEST_SAMPLED_LEVEL = 20, 12
MOST_CONTINUOUS_AXES = 2
UNSEEN_INTERVALS = 24  # of a node that no table has an axis for, and that nobody asks about
TALLIED_FACTOR = 8  # for one that is asked about, whose draws are only counted into its intervals
PROBES = 512
STAGGER = 5  # nodes that are alike get different intervals, or x > y would tie all along the diagonal
MOST_PHASE = 0.5  # of an interval
NARROWEST = 1e-13  # of its distance from zero, for an interval to be worth having
GIVEN_WIDTH = 1e-5  # of the spacing of the knots around it, on either side of a value that is given
NO_VALUES = np.zeros(0)

Bound = TypeVar("Bound", bound=BoundModel)
Cuts = Mapping[str, np.ndarray]


@frozen(eq=False)
class Discretiser(Generic[Bound]):
    """Makes discrete diagrams of `source`.

    Attributes:
        ranges: The evidence on continuous nodes.
        cuts: Further values at which a node's intervals must end.
        asked: The nodes whose distributions are wanted.
        focus: Further knots for some nodes, where the evidence has moved them to.
        may_sample: Whether nodes may be drawn along a hidden sample.
        needs_tails_of_total: Whether rare totals may matter more than their chances say, as under a risk tolerance.
    """

    source: Bound
    ranges: Mapping[str, ValueRange] = field(factory=dict)
    cuts: Cuts = field(factory=dict)
    asked: Collection[str] = ()
    focus: Cuts = field(factory=dict)
    may_sample: bool = True
    needs_tails_of_total: bool = False

    @cached_property
    def _pilot(self) -> Pilot:
        return Pilot(self.source)

    @cached_property
    def _seen(self) -> set[str]:
        """The nodes that evidence or a decision looks at."""
        return {*self.ranges, *(name for node in self.source.of_kind(DECISION) for name in node.parents)}

    @cached_property
    def sampled(self) -> list[str]:
        """The nodes that are drawn along the hidden sample, in topological order."""
        nodes = self.source.nodes
        unseen = {name for name, node in nodes.items() if node.is_continuous and not node.is_formula} - self._seen
        tables = [
            node
            for node in nodes.values()
            if node.kind != DECISION and (not node.is_formula or node.name in self._needed_formulas)
        ]
        sampled: set[str] = set()
        while True:
            more: set[str] = set()
            for node in tables:
                axes = self._continuous_axes(node, sampled)
                if len(axes) > MOST_CONTINUOUS_AXES or SAMPLE in axes:
                    more |= axes & unseen
            if not more or not self.may_sample:
                return [name for name in nodes if name in sampled]
            sampled |= more

    @cached_property
    def _needed_formulas(self) -> set[str]:
        """The formulas whose own tables will be built."""
        return {*self._seen, *self.asked, *(name for node in self.source.nodes.values() for name in node.parents)}

    def _continuous_axes(self, node: Node, sampled: set[str]) -> set[str]:
        """Return the continuous axes of a node's table, where a sampled node gives way to what it is drawn from."""
        nodes = self.source.nodes
        waiting = [*node.parents] if node.is_formula else [node.name, *node.parents]
        met = set(waiting)
        while waiting:
            name = waiting.pop()
            if name in sampled:
                waiting += [parent for parent in nodes[name].parents if parent not in met]
                met.update(nodes[name].parents)
        return {SAMPLE if name in sampled else name for name in met if nodes[name].is_continuous}

    @property
    def finest_level(self) -> int:
        return FINEST_SAMPLED_LEVEL if self.sampled else FINEST_LEVEL

    @cached_property
    def _breakpoints(self) -> Cuts:
        spreads = self._pilot.spreads
        tabled = [name for name in self._pilot.scores if name not in self.sampled]
        users = [node for node in self.source.nodes.values() if node.has_own_table]
        return breakpoints(self.source, users, {name: _evenly_along(spreads[name].knots, PROBES) for name in tabled})

    @cached_property
    def _directions(self) -> list[np.ndarray]:
        slopes = Slopes(self.source, self._pilot, self.sampled)
        of_total = slopes.of_utilities() if self.needs_tails_of_total else []
        return tail_directions([*slopes.of_sharp_changes(), *of_total, *slopes.of_seen(self._seen)])

    @cached_property
    def _readings(self) -> set[str]:
        """The nodes that decisions look at, and nothing else does."""
        used = {name for node in self.source.nodes.values() if node.kind != DECISION for name in node.parents}
        return self._seen - used - {*self.ranges, *self.asked}

    def at_level(self, level: int, more_cuts: Cuts | None = None, are_all_cut_offs: bool = False) -> Bound:
        """Return the diagram to solve, which may have the hidden sample among its nodes.

        If `more_cuts` `are_all_cut_offs` of a strategy to be followed, a mere reading needs no other intervals.
        """
        count = round(FEWEST_INTERVALS * 2 ** (level / 2))
        counts = {}
        if self.sampled:
            # The draws limit the accuracy, and each interval of a node that is seen costs a cell for every draw.
            counts = dict.fromkeys(self._seen, round(FEWEST_INTERVALS * 2 ** (level / 3)))
            derived = {*self.sampled, *(node.name for node in self.source.nodes.values() if node.is_formula)}
            counts |= dict.fromkeys(derived.intersection(self.asked) - self._seen, TALLIED_FACTOR * count)
        if are_all_cut_offs:
            counts |= dict.fromkeys(self._readings, 1)
        binned = self.binned(count, more_cuts, counts)
        return self._with_sample(binned, FEWEST_DRAWS * 2**level) if self.sampled else binned

    def binned(self, count: int, more_cuts: Cuts | None = None, counts: Mapping[str, int] | None = None) -> Bound:
        """Return the source with about `count` intervals for each continuous node, or as many as `counts` says."""
        nodes = dict(self.source.nodes)
        for place, name in enumerate(self._pilot.spreads):
            is_derived = nodes[name].is_formula or name in self.sampled
            is_unseen = is_derived and name not in self._seen and name not in self.asked
            own_count = min(count, UNSEEN_INTERVALS) if is_unseen else (counts or {}).get(name, count) + place % STAGGER
            intervals = self._intervals(name, own_count, (more_cuts or {}).get(name, NO_VALUES))
            nodes[name] = evolve(nodes[name], states=intervals if is_derived else self._centred(nodes[name], intervals))
        return evolve(self.source, nodes=nodes, literal_tables={})

    def shown(self, solved: Bound) -> Bound:
        """Return a diagram of `at_level` as a reader knows it: with its intervals, but the arcs of the source."""
        if not self.sampled:
            return solved
        nodes = {name: evolve(node, states=solved.nodes[name].states) for name, node in self.source.nodes.items()}
        return evolve(solved, nodes=nodes)

    def _intervals(self, name: str, count: int, more_cuts: np.ndarray) -> Intervals:
        knots, atoms, digits = self._pilot.spreads[name]
        given = self.ranges.get(name, ValueRange())
        if given.is_point:
            return _around(given.low, knots, atoms, digits)
        # Grids that all had an edge at the median would share an error, which comparing them could not reveal.
        phase = np.random.default_rng([count, *name.encode()]).uniform(-MOST_PHASE, MOST_PHASE)
        edges = np.union1d(*(_evenly_along(each, count, phase) for each in (knots, self.focus.get(name, knots))))
        edges = edges[np.diff(edges, append=np.inf) > NARROWEST * np.abs(edges)]
        ends = np.array([end for end in (given.low, given.high) if knots[0] < end < knots[-1]])
        cuts = np.concatenate([self._breakpoints.get(name, NO_VALUES), self.cuts.get(name, NO_VALUES), more_cuts, ends])
        cuts = cuts[(knots[0] < cuts) & (cuts < knots[-1])]
        return intervals_between(np.concatenate([edges, cuts]), atoms, digits)

    def _centred(self, node: Node, intervals: Intervals) -> Intervals:
        """Return the intervals of a node with no parents, each with its mean as its point, by Simpson's rule."""
        if node.parents or (node.name in self.ranges and self.ranges[node.name].is_point):
            return intervals
        edges = intervals.edges
        with np.errstate(all="ignore"):
            distribution = self._pilot.values.distribution(node)
            ends, middles = distribution.tails(edges), distribution.tails(intervals.points)
            left = Tails(ends.below[:-1], ends.above[:-1]).up_to(middles)
            right = middles.up_to(Tails(ends.below[1:], ends.above[1:]))
            lean = np.nan_to_num((right - left) / (right + left))
        points = intervals.points + np.where(intervals.is_atom, 0, lean * np.diff(edges) / 3)
        return Intervals.of(edges, points, intervals.is_atom, intervals.digits)

    def _with_sample(self, binned: Bound, count: int) -> Bound:
        levels, weights = joint_draws(len(self.sampled), count, self._directions)
        states = counts_up_to(len(weights) - 1)
        sample = Node(name=SAMPLE, kind=CHANCE, states=states, recurring=(0, 1), definition=FullTable(cells=weights))
        columns = dict(zip(self.sampled, levels.T))
        nodes = {SAMPLE: sample, **binned.nodes}
        for name, node in binned.nodes.items():
            if node.has_own_table and node.kind != DECISION:
                node = inlining(node, nodes, lambda other: other.is_formula or other.name in columns)
            if name in columns:
                parents = tuple(dict.fromkeys([SAMPLE, *node.parents]))
                node = evolve(node, parents=parents, levels=columns[name])
                if not binned.nodes[name].parents:  # found once, since several tables may need them
                    values = NodeValues(binned, binned.values, {SAMPLE: np.arange(len(weights))})
                    node = evolve(node, draws=np.asarray(values.computed(node)))
            nodes[name] = node
        return evolve(binned, nodes=nodes)


def _evenly_along(knots: np.ndarray, count: int, phase: float = 0.0) -> np.ndarray:
    """Return the edges of so many intervals with equally many knots in each. `phase` shifts the inner ones."""
    places = np.concatenate([[0], np.arange(1, count) + phase, [count]])
    return np.interp(places, np.linspace(0, count, len(knots)), knots)


def _around(value: float, knots: np.ndarray, atoms: np.ndarray, digits: int) -> Intervals:
    """Return three intervals, of which the middle one holds just `value`, and is narrow unless that is an atom."""
    if value in atoms:
        ends = np.array([np.nextafter(value, -np.inf), value])
    else:
        probes = _evenly_along(knots, UNSEEN_INTERVALS)
        spacing = np.diff(probes)[np.searchsorted(probes[1:-1], value)]
        reach = max(GIVEN_WIDTH * spacing, NARROWEST * abs(value))
        ends = np.array([value - reach, value + reach])
    # The other two are ruled out. They have the same point, so that no formula is tried where it need not hold.
    edges = np.array([np.nextafter(ends[0], -np.inf), *ends, np.nextafter(ends[1], np.inf)])
    return Intervals.of(edges, np.full(3, value), np.array([False, True, False]), digits)
