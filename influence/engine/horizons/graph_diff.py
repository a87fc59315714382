"""Where two policy graphs choose differently, by a search over the pairs of their steps.

Inference on the network would take a table over three sets of steps at once.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from influence.engine.horizons.transitions import Transition, compile_all
from influence.engine.problems.strategy_diff import MOST_CHANGES, Change, StrategyDiff
from influence.engine.value_vectors.stages import Stage, cut_into_stages
from influence.model.budget.limits import Limits, unless_refused
from influence.model.diagram import Diagram
from influence.model.network import Network
from influence.model.strategy import GraphLayer, Strategy

FEW_STEPS = 12  # with no more in any layer, inference is quick, and puts the likeliest differences first
KEPT_CELLS = 1e5


class GraphTurn(NamedTuple):
    """A transition, the position of the layer that ends it, a stage with that layer's names, and the next turn."""

    transition: Transition
    layer: int
    stage: Stage
    following: int | None


def is_graph_of(stages: Sequence[Stage], strategy: Strategy) -> bool:
    """Return whether a strategy is a graph of just the decisions of these stages, on what each newly observes."""
    decisions = [stage.decision for stage in stages]
    if [layer.decision for layer in strategy.graph] != decisions or strategy.policies.keys() & decisions:
        return False
    return all(
        set(layer.inputs) <= set(stage.network.names(stage.observed)) for layer, stage in zip(strategy.graph, stages)
    )


def successors_by_observation(layer: GraphLayer, stage: Stage) -> np.ndarray:
    """Return the step that such a layer reaches from each step before it, after each observation of its stage."""
    count = stage.cells(stage.observed)
    seen = np.indices(stage.observation_shape).reshape(len(stage.observed), count)
    states = dict(zip(stage.network.names(stage.observed), seen))
    before = np.arange(len(layer.successors))[:, None]
    return layer.successors[(before, *(states[name] for name in layer.inputs))] + np.zeros(count, int)


def graph_turns(stages: Sequence[Stage], limits: Limits) -> list[GraphTurn] | None:
    """Return a turn for each of these stages, which end at decisions, unless their transitions do not fit."""
    if (compiled := unless_refused(compile_all, stages, limits)) is None:
        return None
    transitions = [step.transition for step in compiled.steps]
    following = [*range(1, len(stages)), None]
    return list(map(GraphTurn, transitions, range(len(stages)), stages, following))


class HorizonDiffs:
    """Compares policy graphs over the finite horizon of one network. Small transitions are kept for the next pair."""

    def __init__(self, network: Network, diagram: Diagram, limits: Limits) -> None:
        self._diagram, self._limits = diagram, limits
        self._stages = (cut_into_stages(network) or [])[:-1]
        cells = sum(each.cells(each.start.variables, each.observed, each.end.hidden) for each in self._stages)
        self._kept_turns = graph_turns(self._stages, limits) if 0 < cells <= KEPT_CELLS else None

    def between(self, strategies: Sequence[Strategy], by_inference: Callable[[], StrategyDiff]) -> StrategyDiff:
        """Return the difference of two strategies, by the search or `by_inference`, whichever suits them."""
        if not all(is_graph_of(self._stages, strategy) for strategy in strategies):
            return by_inference()
        if any(len(layer.choices) > FEW_STEPS for strategy in strategies for layer in strategy.graph):
            if turns := self._kept_turns or graph_turns(self._stages, self._limits):
                return GraphDiff(turns, self._diagram, strategies)
        elif self._kept_turns:
            return SmallGraphDiff(GraphDiff(self._kept_turns, self._diagram, strategies), by_inference)
        return by_inference()


class SmallGraphDiff(NamedTuple):
    """The `StrategyDiff` of small graphs. The search is quicker, but inference puts the likeliest changes first."""

    by_search: StrategyDiff
    by_inference: Callable[[], StrategyDiff]

    def first_decision(self) -> str | None:
        return self.by_search.first_decision()

    def changes(self) -> list[Change]:
        return self.by_inference().changes()


class GraphDiff:
    """The `StrategyDiff` of two graphs of the same stages. The earliest differences come first."""

    def __init__(self, turns: Sequence[GraphTurn], diagram: Diagram, strategies: Sequence[Strategy]) -> None:
        self._turns, self._nodes = turns, diagram.nodes
        self._layers = [[strategy.graph[turn.layer] for strategy in strategies] for turn in turns]

    def first_decision(self) -> str | None:
        return next((change.decision for change in self._changes()), None)

    def changes(self) -> list[Change]:
        return list(islice(self._changes(), MOST_CHANGES))

    def _changes(self) -> Iterator[Change]:
        """Follow both graphs while they agree, with the hidden states that are possible, and yield where they part."""
        successors = [
            [successors_by_observation(layer, turn.stage).tolist() for layer in layers]
            for turn, layers in zip(self._turns, self._layers)
        ]
        found: list[Change] = []
        met: dict[tuple[int, ...], np.ndarray] = {}
        queue = deque([((0, 0, 0, 0, 0), np.ones(1, bool))])
        while queue:
            (turn, step, other_step, option, known), states = queue.popleft()
            (transition, _, _, following), (layer, other_layer) = self._turns[turn], self._layers[turn]
            arcs = transition.chances[option, known, states].any(0)
            for seen in np.flatnonzero(arcs.any(1)).tolist():
                ours, theirs = successors[turn][0][step][seen], successors[turn][1][other_step][seen]
                choice, other_choice = int(layer.choices[ours]), int(other_layer.choices[theirs])
                if choice != other_choice:
                    if (change := self._change(turn, seen, choice, other_choice)) not in found:
                        found.append(change)
                        yield change
                elif following is not None:
                    place = following, ours, theirs, choice, int(transition.next_known[option, known, seen])
                    before = met.get(place, np.False_)
                    if (new := arcs[seen] & ~before).any():
                        met[place] = before | new
                        queue.append((place, new))

    def _change(self, turn: int, seen: int, choice: int, other_choice: int) -> Change:
        stage, inputs = self._turns[turn].stage, {name for layer in self._layers[turn] for name in layer.inputs}
        states = zip(stage.network.names(stage.observed), np.unravel_index(seen, stage.observation_shape))
        when = {name: self._nodes[name].states[state] for name, state in states if name in inputs}
        options = self._nodes[stage.decision].states
        return Change(stage.decision, when, options[choice], options[other_choice])
