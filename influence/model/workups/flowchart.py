"""A strategy as numbered steps: do a test, look at what is known anyway, or choose an option."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from attrs import frozen

Action = Literal["test", "see", "choose"]
TEST: Action = "test"
SEE: Action = "see"
CHOOSE: Action = "choose"
END = -1  # the successor of the last choice
IMPOSSIBLE = -2  # that of a state that cannot occur, while a flowchart is built


class ChartStep(NamedTuple):
    """`successors` has the next step for each state of `node` or, after choosing an `option` for it, just one."""

    action: Action
    node: str
    successors: tuple[int, ...]
    option: int = 0

    @property
    def is_last(self) -> bool:
        return self.successors == (END,)

    @property
    def branches(self) -> dict[int, list[int]]:
        """The states that lead to each next step."""
        states: dict[int, list[int]] = {}
        for state, successor in enumerate(self.successors):
            states.setdefault(successor, []).append(state)
        return states

    def renumbered(self, numbers: Mapping[int, int]) -> "ChartStep":
        return ChartStep(self.action, self.node, tuple([numbers[each] for each in self.successors]), self.option)


class Leg(NamedTuple):
    """Going from one step to the next, as happens in these `states` of its node."""

    start: int
    end: int
    states: list[int]


Route = tuple[Leg, ...]  # from the first step to the end


@frozen(slots=False)
class Flowchart:
    """What to do up to and at some decisions. It starts at step 0, and every step leads to later ones.

    No two steps go on alike, and they are in a standard order, so that equal strategies are equal flowcharts.
    """

    steps: tuple[ChartStep, ...]

    @cached_property
    def decisions(self) -> tuple[str, ...]:
        """The decisions that it covers, in order. Every route passes through each of them."""
        return tuple(dict.fromkeys(step.node for step in self.steps if step.action == CHOOSE))

    def decision_at(self, number: int) -> str:
        """Return the decision that a step makes or leads up to."""
        step = self.steps[number]
        while step.action != CHOOSE:
            step = self.steps[step.successors[0]]
        return step.node

    @cached_property
    def routes(self) -> list[Route]:
        """Every way through it."""
        onward: dict[int, list[Route]] = {END: [()]}
        for number in reversed(range(len(self.steps))):
            legs = [Leg(number, end, states) for end, states in self.steps[number].branches.items()]
            onward[number] = [(leg, *rest) for leg in legs for rest in onward[leg.end]]
        return onward[0]

    @cached_property
    def _branches(self) -> dict[int, "Flowchart"]:
        return {end: _starting_at(self.steps, end) for end in self.steps[0].branches}

    def after_seeing(self, name: str, state: int) -> "Flowchart":
        """Return the rest of it if it starts by seeing this node, and otherwise itself. Equal rests are one object."""
        first = self.steps[0]
        return self._branches[first.successors[state]] if (first.action, first.node) == (SEE, name) else self

    def given(self, states: Mapping[str, int]) -> "Flowchart":
        """Return what is left of it once these nodes are known to be in these states."""
        if not any(step.node in states for step in self.steps):
            return self

        def settled(step: ChartStep) -> ChartStep:
            return ChartStep(SEE, step.node, (step.successors[states[step.node]],))

        return self._with_looks_changed(states, settled)

    def always_seen(self, states: Mapping[str, int]) -> frozenset[str]:
        """Return the nodes that it looks at on every route that fits these states."""
        onward = {END: frozenset[str]()}
        for number, step in reversed(list(enumerate(self.steps))):
            is_known = step.node in states and step.action != CHOOSE
            ends = [step.successors[states[step.node]]] if is_known else step.branches
            onward[number] = frozenset.intersection(*(onward[end] for end in ends)) | {step.node}
        return onward[0]

    def with_states(self, origins: Mapping[str, np.ndarray]) -> "Flowchart":
        """Return it over new states of some nodes. `origins` holds, for each new state, the old one that it acts as."""

        def moved(step: ChartStep) -> ChartStep:
            return step._replace(successors=tuple(np.take(step.successors, origins[step.node]).tolist()))

        return self._with_looks_changed(origins, moved)

    def _with_looks_changed(self, nodes: Container[str], change: Callable[[ChartStep], ChartStep]) -> "Flowchart":
        """Return it with a change to each step that tests or sees one of these nodes."""
        return self.rebuilt(lambda step: change(step) if step.node in nodes and step.action != CHOOSE else step)

    def rebuilt(self, change: Callable[[ChartStep], ChartStep]) -> "Flowchart":
        """Return it with each step changed, and with what has become alike or out of reach tidied away."""
        table, numbers = StepTable(), {END: END}
        for number in reversed(range(len(self.steps))):
            numbers[number] = table.add(change(self.steps[number]).renumbered(numbers))
        return table.flowchart(numbers[0])


class StepTable:
    """Builds a flowchart from the end backwards. Each method returns a step's number, the same for equal steps."""

    def __init__(self) -> None:
        self._numbers: dict[ChartStep, int] = {}

    def add(self, step: ChartStep) -> int:
        """Add a step, unless it only sees something that changes nothing."""
        if step.action == SEE and len(set(step.successors)) == 1:
            return step.successors[0]
        return self._numbers.setdefault(step, len(self._numbers))

    def choose(self, decision: str, option: int, successor: int = END) -> int:
        return self.add(ChartStep(CHOOSE, decision, (successor,), option))

    def fork(self, action: Action, node: str, successors: Sequence[int]) -> int:
        """Add a step that looks at a node. A state whose successor is IMPOSSIBLE goes with the one before it."""
        previous = next((each for each in successors if each != IMPOSSIBLE), END)
        filled = []
        for successor in successors:
            previous = previous if successor == IMPOSSIBLE else successor
            filled.append(previous)
        return self.add(ChartStep(action, node, tuple(filled)))

    def flowchart(self, start: int) -> Flowchart:
        """Return the flowchart that starts at this step."""
        return _starting_at(list(self._numbers), start)


def _starting_at(steps: Sequence[ChartStep], start: int) -> Flowchart:
    """Return the steps that can be reached, in the standard order: branch by branch, but the last choices last."""
    met = {END}

    def last_first(number: int) -> Iterator[int]:
        if number not in met:
            met.add(number)
            for successor in reversed(dict.fromkeys(steps[number].successors)):
                yield from last_first(successor)
            yield number

    order = list(last_first(start))[::-1]
    order.sort(key=lambda number: steps[number].is_last)
    renumbered = {END: END} | {old: new for new, old in enumerate(order)}
    return Flowchart(tuple(steps[old].renumbered(renumbered) for old in order))
