"""The parts of a model as its author declared them: parameters, criteria, nodes and periods."""

from collections.abc import Mapping
from typing import ClassVar

from attrs import field, frozen

from influence.model.formula.parsing import Cell, Formula
from influence.model.specification.definitions import Definition
from influence.model.specification.immutable import frozen_dict


@frozen(kw_only=True)
class Described:
    """A part of a model, with its words for a reader and the line on which it is declared."""

    label: str = ""
    description: str = ""
    line: int | None = field(default=None, eq=False)


@frozen
class RowShare:
    """One of a `row` of probabilities that have a Dirichlet distribution. `node` has the row among its `counts`."""

    row: str
    count: float
    node: str | None = None


@frozen(kw_only=True)
class Parameter(Described):
    """A named number. `range` serves sensitivity analysis, and `distribution` uncertainty analysis."""

    value: Cell
    range: tuple[Cell, Cell] | None = None
    distribution: Formula | None = None
    correlations: Mapping[str, float] = field(factory=dict, converter=frozen_dict)  # with other parameters
    share: RowShare | None = None
    cases: float | None = None  # the number of cases to which its distribution was fitted


@frozen(kw_only=True)
class Criterion(Described):
    """One measure of an outcome, such as cost, and its weight in the total utility."""

    unit: str = ""
    weight: Cell = 1.0


@frozen
class Range:
    """Evenly spaced numeric states, both ends included."""

    start: Cell
    stop: Cell
    step: Cell = 1.0

    @property
    def cells(self) -> tuple[Cell, Cell, Cell]:
        return self.start, self.stop, self.step


States = tuple[str, ...] | Range


@frozen(kw_only=True)
class Chance(Described):
    """A chance node. `first` stands in for `definition` in period 1. A continuous one has no states."""

    states: States = ()
    definition: Definition = field(factory=Definition)
    first: Definition | None = None


@frozen(kw_only=True)
class OptionalTest:
    """The terms on which a chance node may be looked at: its cost, and the tests that must have been done."""

    cost: Cell | None = None
    after: tuple[str, ...] = ()
    line: int | None = field(default=None, eq=False)


@frozen(kw_only=True)
class Decision(Described):
    """A decision node, the nodes that are known when it is taken, and those that it may look at in any order."""

    options: States = ()
    observes: tuple[str, ...] = ()
    tests: Mapping[str, OptionalTest] = field(factory=dict, converter=frozen_dict)
    max_tests: Cell | None = None

    @property
    def states(self) -> States:
        """Its options."""
        return self.options


@frozen(kw_only=True)
class Utility(Described):
    """A utility node. `first` stands in for `definition` in period 1."""

    definition: Definition = field(factory=Definition)
    first: Definition | None = None
    criterion: str | None = None

    states: ClassVar[States] = ()


Declaration = Chance | Decision | Utility


@frozen(kw_only=True)
class Nodes(Described):
    """A group of nodes, by kind and name."""

    chance: Mapping[str, Chance] = field(factory=dict, converter=frozen_dict)
    decisions: Mapping[str, Decision] = field(factory=dict, converter=frozen_dict)
    utilities: Mapping[str, Utility] = field(factory=dict, converter=frozen_dict)
    # A named formula is declared like a chance node that has a `Value` and no states.
    formulas: Mapping[str, Chance] = field(factory=dict, converter=frozen_dict)

    def declared(self) -> list[tuple[str, Declaration]]:
        """Return every node with its name."""
        return [*self.chance.items(), *self.formulas.items(), *self.decisions.items(), *self.utilities.items()]


@frozen(kw_only=True)
class Periods(Nodes):
    """Nodes that are repeated in each of `count` periods. `discount` is a rate, or one for each criterion.

    The utilities named in `half_cycle` count half in the first period and in the last.
    """

    count: Cell
    discount: Cell | Mapping[str, Cell] | None = None
    half_cycle: tuple[str, ...] = ()

    def rate_of(self, criterion: str | None) -> Cell:
        """Return the rate at which the utilities of a criterion are discounted."""
        if isinstance(self.discount, Mapping):
            return self.discount.get(criterion or "", 0.0)
        return 0.0 if self.discount is None else self.discount
