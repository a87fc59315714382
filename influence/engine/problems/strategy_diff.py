"""Finding the reachable situations where two strategies choose differently.

One strategy is followed while the other is asked what it would do, so tables and policy graphs compare alike, and
no history is listed.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple, Protocol

import numpy as np

from influence.engine.inference.marginals import marginal
from influence.engine.inference.posteriors import posteriors
from influence.engine.problems.conditions import Conditions
from influence.engine.transforms import deterministic_variable, one_hot
from influence.model.budget.limits import Limits
from influence.model.diagram import Diagram
from influence.model.network import Variable
from influence.model.nodes import CHANCE, Node
from influence.model.strategy import Policy, Strategy, graph_variable

MOST_CHANGES = 6
LONGEST_HISTORY = 3
MOST_SITUATIONS = 100_000
NO_SUCH_STATE = -1
# The two agree so far, differ at this decision, differed before, or met a state that only one of the models has.
AGREE, DIFFER_NOW, DIFFERED, INCOMPARABLE = range(4)
_NEXT_AGREEMENT = np.array(
    [[AGREE, DIFFER_NOW, DIFFERED, INCOMPARABLE], [DIFFERED] * 4, [DIFFERED] * 4, [INCOMPARABLE] * 4]
)


class Change(NamedTuple):
    """A different choice. `when` is empty if it is made blind, or if only a policy graph's step tells the situation."""

    decision: str
    when: dict[str, str]
    before: str
    after: str


class StrategyDiff(Protocol):
    """Where another strategy would depart from the one that is followed."""

    def first_decision(self) -> str | None:
        """Return the first decision at which the two can disagree."""

    def changes(self) -> list[Change]:
        """Return the first disagreement along each path: the likeliest few."""


class JointDiff(NamedTuple):
    """A `StrategyDiff` from several `parts`, each of which compares some of the `decisions`."""

    decisions: Sequence[str]
    parts: Sequence[StrategyDiff]

    def first_decision(self) -> str | None:
        firsts = {part.first_decision() for part in self.parts}
        return next((name for name in self.decisions if name in firsts), None)

    def changes(self) -> list[Change]:
        changes = [change for part in self.parts for change in part.changes()]
        return sorted(changes, key=lambda change: self.decisions.index(change.decision))[:MOST_CHANGES]


class NetworkStrategyDiff:
    """A `StrategyDiff` by inference, on the network with a chain of added variables that track the agreement."""

    def __init__(
        self,
        diagram: Diagram,
        conditions: Conditions,
        limits: Limits,
        strategy: Strategy,
        other: Strategy,
        other_diagram: Diagram,
    ) -> None:
        self._nodes, self._other_nodes = diagram.nodes, other_diagram.nodes
        self._known, self._limits = conditions.known, limits
        tables = other.policy_tables()
        compared = [name for name in diagram.decisions if name in tables and name not in conditions.fixed]
        if diagram.nodes is other_diagram.nodes and not other.graph:
            # Equal tables always agree, and along a long chain nearly all are equal.
            ours = strategy.policies
            compared = [name for name in compared if not (name in ours and ours[name].is_identical_to(tables[name]))]
        self._other_policies = {name: self._translated(tables[name]) for name in compared}
        added = [*self._other_graph(other), *self._agreement_chain()]
        self._network = conditions.applied(diagram.network.replace(added), strategy)

    def first_decision(self) -> str | None:
        return next(iter(self._differing_decisions), None)

    def changes(self) -> list[Change]:
        compared = list(self._other_policies)
        previous = dict(zip(compared, ["", *compared]))
        changes: list[Change] = []
        for name in self._differing_decisions:
            if len(changes) == MOST_CHANGES:
                break
            changes += self._changes_at(name, _agreement_name(previous[name]), MOST_CHANGES - len(changes))
        return changes

    def _translated(self, policy: Policy) -> Policy:
        """Return a policy of the other strategy over this diagram's states, with NO_SUCH_STATE where it has no rule."""
        choices = policy.choices.astype(int)
        inputs, missing_axes = [], []
        for axis, name in enumerate(policy.inputs):
            if name not in self._other_nodes:  # a step of its policy graph
                inputs.append(_other_name(name))
                continue
            if name in self._nodes:
                positions = _positions_among(self._nodes[name], self._other_nodes[name])
                inputs.append(name)
            else:
                positions = np.array([NO_SUCH_STATE])
                missing_axes.append(axis)
            along_axis = positions.reshape(-1, *[1] * (choices.ndim - axis - 1))
            choices = np.where(along_axis == NO_SUCH_STATE, NO_SUCH_STATE, choices.take(positions, axis))
        return Policy(tuple(inputs), choices.squeeze(tuple(missing_axes)))

    def _other_graph(self, other: Strategy) -> Iterator[Variable]:
        """Yield a variable for the node that the other strategy's graph has reached at each decision."""
        successors = other.successor_tables()
        for layer in other.graph:
            if layer.decision in self._nodes:
                reached = self._translated(successors[layer.decision])
                name = _other_name(graph_variable(layer.decision))
                yield deterministic_variable(name, len(layer.choices), Policy(reached.inputs, reached.choices.clip(0)))

    def _agreement_chain(self) -> Iterator[Variable]:
        """Yield, for each decision, whether the two agree there, and how they have agreed up to there."""
        transition = one_hot(_NEXT_AGREEMENT, 4)
        so_far = _agreement_name("")
        yield Variable(so_far, CHANCE, 4, (), transition[AGREE, AGREE])
        for name, policy in self._other_policies.items():
            options = _positions_among(self._nodes[name], self._other_nodes[name])
            table = partial(_agreement_table, policy.choices, options)
            yield Variable(_other_name(name), CHANCE, 4, (*policy.inputs, name), table)
            yield Variable(_agreement_name(name), CHANCE, 4, (so_far, _other_name(name)), transition)
            so_far = _agreement_name(name)

    @cached_property
    def _differing_decisions(self) -> list[str]:
        chances, _ = posteriors(self._network, [_agreement_name(name) for name in self._other_policies], self._limits)
        return [name for name in self._other_policies if chances[_agreement_name(name)][DIFFER_NOW] > 0]

    def _changes_at(self, name: str, agreement_before: str, most: int) -> list[Change]:
        """Return the likeliest situations in which the two first differ at this decision."""
        policy, inputs = self._other_policies[name], self._situation_inputs(name)
        keep = [agreement_before, _other_name(name), *inputs, name]
        while_agreeing = marginal(self._network, keep, self._limits).log_probability[AGREE]
        shown = [each for each in inputs if each in self._nodes]
        if len(inputs) > LONGEST_HISTORY:
            # Of a long history, only what can turn out in more than one way says anything.
            states_met = np.nonzero((while_agreeing > -np.inf).any(0))
            shown = [each for each, states in zip(inputs, states_met) if each in self._nodes and np.ptp(states)]
        logs = while_agreeing[DIFFER_NOW]
        possible = np.flatnonzero(logs > -np.inf)
        likeliest = possible[np.argsort(-logs.ravel()[possible], kind="stable")]
        changes: list[Change] = []
        for cell in likeliest[: 10 * most]:
            *states, chosen = map(int, np.unravel_index(cell, logs.shape))
            situation = self._known | dict(zip(inputs, states))
            other_choice = policy.choices[tuple(situation.get(each, 0) for each in policy.inputs)]
            when = {each: self._nodes[each].states[situation[each]] for each in shown}
            change = Change(name, when, self._nodes[name].states[chosen], self._other_nodes[name].states[other_choice])
            if change not in changes:
                changes.append(change)
        return changes[:most]

    def _situation_inputs(self, name: str) -> list[str]:
        """Return what the other strategy looks at and, if the situations stay few, what the followed one does."""
        network = self._network
        theirs = [each for each in self._other_policies[name].inputs if network[each].size > 1]
        ours = [each for each in network[name].parents if each in self._nodes and network[each].size > 1]
        both = list(dict.fromkeys([*theirs, *ours]))
        return both if math.prod(network[each].size for each in both) <= MOST_SITUATIONS else theirs


def _positions_among(ours: Node, theirs: Node) -> np.ndarray:
    """Return where each of our states is among theirs."""
    if ours.states == theirs.states:
        return np.arange(len(ours.states))
    positions = map(theirs.find, ours.states)
    return np.array([NO_SUCH_STATE if position is None else position for position in positions])


def _agreement_table(other_choices: np.ndarray, options: np.ndarray) -> np.ndarray:
    other_choice = other_choices[..., None]
    comparison = np.where(other_choice == options, AGREE, DIFFER_NOW)
    return one_hot(np.where(other_choice == NO_SUCH_STATE, INCOMPARABLE, comparison), 4)


def _other_name(name: str) -> str:
    return "\0other strategy's " + name.removeprefix("\0")


def _agreement_name(decision: str) -> str:
    return f"\0agreement up to {decision}"
