"""Strategies that read continuous nodes. Each has its own intervals, in its `states`."""

from collections.abc import Iterator, Mapping

import numpy as np
from attrs import evolve

from influence.model.binding.bound_model import BoundModel
from influence.model.continuous.intervals import MOST_DIGITS, Intervals, intervals_between
from influence.model.strategy import Strategy

StateNames = Mapping[str, tuple[str, ...]]


def cut_offs(strategy: Strategy) -> dict[str, np.ndarray]:
    """Return the values of each continuous node at which the strategy does something else, in some situation."""
    found: dict[str, np.ndarray] = {}
    for inputs, table in _tables(strategy):
        for axis, name in enumerate(inputs, table.ndim - len(inputs)):
            intervals = strategy.states.get(name)
            if isinstance(intervals, Intervals):
                found[name] = np.union1d(found.get(name, []), intervals.cuts[_changes_along(table, axis)])
    return {name: cuts for name, cuts in found.items() if len(cuts)}


def differ_only_in_cut_offs(one: Strategy, other: Strategy) -> bool:
    """Return whether two strategies are tables with the same choices in the same order, wherever they cut."""
    are_tables = not any(each.graph or each.flowchart for each in (one, other))
    return are_tables and list(_outlines(one)) == list(_outlines(other))


def _outlines(strategy: Strategy) -> Iterator[tuple[tuple[str, ...], object]]:
    """Yield the inputs and the entries of each table, with one for each run of intervals that are treated alike."""
    for inputs, table in _tables(strategy):
        for axis, name in enumerate(inputs, table.ndim - len(inputs)):
            if isinstance(strategy.states.get(name), Intervals):
                table = table.compress(np.append(True, _changes_along(table, axis)), axis)
        yield inputs, table.tolist()


def _changes_along(table: np.ndarray, axis: int) -> np.ndarray:
    """Return, between each two neighbours along an axis, whether any entry differs."""
    rows = np.moveaxis(table, axis, 0).reshape(table.shape[axis], -1)
    return np.asarray((rows[1:] != rows[:-1]).any(1))


def _tables(strategy: Strategy) -> Iterator[tuple[tuple[str, ...], np.ndarray]]:
    yield from ((policy.inputs, policy.choices) for policy in strategy.policies.values())
    yield from ((layer.inputs, layer.successors) for layer in strategy.graph)
    if strategy.flowchart:
        yield from (((step.node,), np.array(step.successors)) for step in strategy.flowchart.steps)


def regridded(strategy: Strategy, diagram: BoundModel) -> Strategy:
    """Return the strategy over the diagram's intervals. It is the very same if they end at all its cut-offs."""
    new = {
        name: diagram.nodes[name].states
        for name, own in strategy.states.items()
        if isinstance(own, Intervals) and name in diagram.nodes and diagram.nodes[name].states is not own
    }
    if not new:
        return strategy
    moved = _moved(strategy, dict.fromkeys(strategy.decisions, strategy.states), new)
    return evolve(moved, states={**strategy.states, **new})


def own_positions(strategy: Strategy, diagram: BoundModel, positions: Mapping[str, int]) -> dict[str, int]:
    """Return where some of the diagram's states are among the strategy's own."""
    moved = dict(positions)
    for name, at in positions.items():
        own, theirs = strategy.states.get(name), diagram.nodes[name].states
        if isinstance(own, Intervals) and isinstance(theirs, Intervals):
            moved[name] = int(own.locate(theirs.points[at]))
    return moved


def on_shared_intervals(strategy: Strategy, own: Mapping[str, StateNames]) -> Strategy:
    """Return a strategy whose decisions each have their `own` intervals, over ones that serve them all."""
    cuts: dict[str, np.ndarray] = {}
    for states in own.values():
        for name, intervals in states.items():
            assert isinstance(intervals, Intervals)
            cuts[name] = np.union1d(cuts.get(name, []), intervals.cuts)
    shared = {}
    for name, places in cuts.items():
        reach = 1 + 2 * np.abs(places).max(initial=0)
        intervals = shared[name] = intervals_between(np.append(places, [-reach, reach]), np.zeros(0), MOST_DIGITS)
        intervals.points = intervals.edges[1:]  # a middle could round into the next interval
    return evolve(_moved(strategy, own, shared), states=shared) if shared else strategy


def _moved(strategy: Strategy, old: Mapping[str, StateNames], new: StateNames) -> Strategy:
    """Return the strategy with each decision's tables taken from its `old` intervals to the `new` ones."""

    def moved(decision: str, inputs: tuple[str, ...], table: np.ndarray) -> np.ndarray:
        for axis, name in enumerate(inputs, table.ndim - len(inputs)):
            before, after = old[decision].get(name), new.get(name)
            if isinstance(before, Intervals) and isinstance(after, Intervals):
                table = table.take(before.locate(after.points), axis)
        return table

    flowchart = strategy.flowchart
    if flowchart:
        before = old[flowchart.decisions[0]]
        flowchart = flowchart.with_states(
            {name: moved(flowchart.decisions[0], (name,), np.arange(len(before[name]))) for name in new}
        )
    return Strategy(
        {
            name: evolve(each, choices=moved(name, each.inputs, each.choices))
            for name, each in strategy.policies.items()
        },
        tuple(evolve(each, successors=moved(each.decision, each.inputs, each.successors)) for each in strategy.graph),
        flowchart=flowchart,
    )
