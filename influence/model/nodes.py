"""A node at given parameter values: its states are spelt out and its parents resolved."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np
from attrs import evolve, field, frozen

from influence.model import tolerance
from influence.model.continuous.intervals import Intervals
from influence.model.errors import InfluenceError, unknown
from influence.model.formula import decimal_arithmetic as rounding
from influence.model.formula.numerals import read_number
from influence.model.formula.parsing import Cell
from influence.model.specification.definitions import Definition
from influence.model.specification.immutable import frozen_array, frozen_dict
from influence.model.workups.workup import Workup

CHANCE, DECISION, UTILITY = "chance", "decision", "utility"


@frozen(kw_only=True, eq=False)
class Node:
    """One node. A decision's states are its options and its parents are what it observes or may test."""

    name: str
    kind: str
    states: tuple[str, ...] = ()
    recurring: tuple[float, float] | None = None  # the start and step of states whose names are rounded, as thirds are
    parents: tuple[str, ...] = ()
    definition: Definition = field(factory=Definition)
    # Each name in the definition that means a node, and that node: `previous.wear` may be `wear_2`.
    aliases: Mapping[str, str] = field(factory=dict, converter=frozen_dict)
    parameters: tuple[str, ...] = ()
    forbids: bool = False  # whether its utility may be `forbidden`
    criterion: str | None = None
    template: str | None = None  # the name under which a repeated node is declared
    period: int | None = None
    is_formula: bool = False  # a named formula, which is a chance node that its parents determine
    is_continuous: bool = False  # it has no states until it is given intervals
    # The nodes that it mentions but that are no parents, as they are worked out from those; the earliest first.
    inlined: tuple[str, ...] = ()
    has_own_table: bool = False  # it is or mentions a formula or a continuous node, so periods do not share its table
    same_table_as: str | None = None  # but for those known to: the first of the copies that have its table
    state_cells: tuple[Cell, ...] = ()  # what its states count as, if some are the names of parameters
    # For a node that is drawn along the hidden sample: the level of each draw and, if it has no parents, the value.
    levels: np.ndarray | None = None
    draws: np.ndarray | None = None
    workup: Workup | None = None  # the tests that a decision may do
    test: str | None = None  # for a flag such as `tested.scan`, or a cost: the test that it was added for
    label: str = ""
    description: str = ""
    line: int | None = None

    @property
    def title(self) -> str:
        """What to call it in front of a reader."""
        if self.label and self.period:
            return f"{self.label} ({self.period})"
        return self.label or self.name

    @property
    def declared_name(self) -> str:
        """Its name in the model's file, which a repeated node has in every period."""
        return self.template or self.name

    @property
    def intervals(self) -> Intervals:
        """The states of a continuous node that has been discretised."""
        assert isinstance(self.states, Intervals)
        return self.states

    @property
    def is_derived(self) -> bool:
        """Whether it is continuous, and its parents determine its value."""
        return self.is_continuous and (self.is_formula or self.levels is not None)

    @property
    def arcs(self) -> tuple[str, ...]:
        """The nodes that its author made it depend on."""
        return tuple(dict.fromkeys(self.aliases.values())) if self.inlined else self.parents

    @property
    def observed(self) -> tuple[str, ...]:
        """What a decision knows without doing a test."""
        if self.workup is None:
            return self.parents
        return tuple(name for name in self.parents if name in self.workup.free or name not in self.workup.names)

    def observing(self, names: Sequence[str]) -> "Node":
        """Return a decision that observes these nodes too."""
        workup = self.workup and self.workup._replace(free=(*self.workup.free, *names))
        return evolve(self, parents=tuple(dict.fromkeys([*self.parents, *names])), workup=workup)

    @cached_property
    def numbers(self) -> np.ndarray | None:
        """Its states as numbers, if they all read as such."""
        if isinstance(self.states, Intervals):
            return self.states.points
        if not self.states or read_number(self.states[0]) is None:
            return None
        if self.recurring:
            return _evenly_spaced(*self.recurring, len(self.states))
        return _as_numbers(self.states)

    def position(self, state: object) -> int:
        """Return the position of a state, or refuse one that it does not have."""
        position = self.find(state)
        if position is None:
            what = "option" if self.kind == DECISION else "state"
            if self.numbers is not None and (number := read_number(str(state))) is not None:
                raise InfluenceError(f"unknown {what} of {self.name}, '{state}'; {self._around(self.numbers, number)}")
            raise InfluenceError(unknown(f"{what} of {self.name},", state, self.states))
        return position

    def positions(self, states: Iterable[object], what: str) -> list[int]:
        """Return the position of each state, and refuse two of `what`, such as cases, that name the same one."""
        positions = [self.position(state) for state in states]
        if len(set(positions)) < len(positions):
            raise InfluenceError(f"two {what} name the same state of {self.declared_name}; keep one")
        return positions

    def _around(self, numbers: np.ndarray, number: float) -> str:
        """Say where a number lies among the states. One that is spelt alike, as 60 and 600 are, would be no help."""
        order = self._ascending_order
        above = int(np.searchsorted(numbers, number, sorter=order))
        if 0 < above < len(order):
            return f"the nearest are {self.states[order[above - 1]]} and {self.states[order[above]]}"
        return f"choose from {self.states[order[0]]} to {self.states[order[-1]]}"

    def find(self, state: object) -> int | None:
        """Return the position of a state, by its exact name or, among numeric states, by its value."""
        if isinstance(state, bool):
            words = ("true", "yes") if state else ("false", "no")
            return next((position for position, name in enumerate(self.states) if name.casefold() in words), None)
        name = str(state)
        number = read_number(name)
        if number is None:
            return self._positions.get(name)
        if 0 <= number < len(self.states) and self.states[int(number)] == name:
            return int(number)  # a count is its own position, and a large lot needs no dictionary
        for key in (name, number):
            if key in self._positions:
                return self._positions[key]
        return self._find_nearly(number)

    def _find_nearly(self, number: float) -> int | None:
        """Return the state that has this value to 15 digits: 0.3 finds the 0.30000000000000004 of numpy's arange."""
        if self.numbers is None:
            return None
        above = int(np.searchsorted(self.numbers, number, sorter=self._ascending_order))
        neighbours = self._ascending_order[max(above - 1, 0) : above + 1]
        gaps = np.abs(self.numbers[neighbours] - number)
        if gaps.min() <= min(tolerance.FIFTEENTH_DIGIT * abs(number), tolerance.WIDEST_STATE_MATCH):
            return int(neighbours[gaps.argmin()])
        return None

    @cached_property
    def _positions(self) -> dict[str | float, int]:
        """The position of each state, by its name and by any value."""
        positions: dict[str | float, int] = {state: position for position, state in enumerate(self.states)}
        if self.numbers is not None:
            positions.update(zip(self.numbers.tolist(), range(len(self.states))))
        return positions

    @cached_property
    def _ascending_order(self) -> np.ndarray:
        return np.argsort(self.numbers if self.numbers is not None else [])


@lru_cache(maxsize=8)  # a sweep binds the same long ranges again at every point
def _as_numbers(states: tuple[str, ...]) -> np.ndarray | None:
    numbers = [read_number(state) for state in states]
    return None if None in numbers else frozen_array(np.array(numbers))


def _evenly_spaced(start: float, step: float, count: int) -> np.ndarray:
    """Return a range as multiples of its step, since adding to a negative start would lose digits near zero."""
    with np.errstate(all="ignore"):
        first_multiple = rounding.nearest_decimal(rounding.rounded(np.asarray(start / step), roundings=4))
        numbers = (first_multiple + np.arange(count)) * step
        return frozen_array(rounding.nearest_decimal(rounding.rounded(numbers, roundings=3)))
