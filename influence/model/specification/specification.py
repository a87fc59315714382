"""A whole model as plain data: parameters are still symbolic and periods are still a template."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

import numpy as np
from attrs import field, frozen

from influence.model.errors import Fault, InfluenceError, listed, unknown
from influence.model.formula.parsing import Formula
from influence.model.remedies import Ask, Use
from influence.model.specification.declarations import Criterion, Nodes, Parameter, Periods
from influence.model.specification.diagnosis import Diagnosis
from influence.model.specification.immutable import FrozenDict, frozen_array, frozen_dict, pickled_by_fields
from influence.model.specification.requirements import Requirement

if TYPE_CHECKING:
    from influence.model.specification.inspection import Inspection

FOREVER = "forever"  # as the count of periods
ENDLESS_PERIODS = 2  # that such a model is bound with: the first, and one that stands for every later one

Memory = Literal["perfect", "limited"]
_MEMORIES: dict[str, Memory] = {"perfect": "perfect", "limited": "limited"}


def memory_named(name: str) -> Memory:
    """Return the kind of memory of that name, or refuse the name."""
    if not isinstance(name, str) or name not in _MEMORIES:
        raise InfluenceError(unknown("memory", name, _MEMORIES))
    return _MEMORIES[name]


def _frozen_masks(masks: Mapping[str, np.ndarray]) -> Mapping[str, np.ndarray]:
    return FrozenDict({name: frozen_array(np.asarray(mask)) for name, mask in masks.items()})


@frozen(kw_only=True)
class Specification(Nodes):
    """All that a model's author wrote. `Model` adds what is worked out from it."""

    title: str = ""
    unit: str = ""
    memory: Memory = "perfect"
    parameters: Mapping[str, Parameter] = field(factory=dict, converter=frozen_dict)
    criteria: Mapping[str, Criterion] = field(factory=dict, converter=frozen_dict)
    periods: Periods | None = None
    accuracy: Diagnosis | None = None  # by which its strategies are judged as diagnostic tests
    inspection: "Inspection | None" = None  # if it has one, its nodes are those that this stands for
    require: tuple[Requirement, ...] = ()
    # The file that it was read from, and what its reader had to assume.
    source: str | None = field(default=None, eq=False)
    notes: tuple[str, ...] = field(default=(), eq=False)
    # Decisions that an imported file leaves in no order; perfect recall has no meaning for them.
    unordered_decisions: tuple[str, ...] = field(default=(), eq=False)
    # For each node, a mask of the rows that an imported file says cannot occur. Loading proves it.
    impossible_rows: Mapping[str, np.ndarray] = field(factory=dict, eq=False, converter=_frozen_masks)
    # The further files that it was read from, which no output may replace either.
    companions: tuple[str, ...] = field(default=(), eq=False)

    def __reduce__(self) -> tuple[object, ...]:
        return pickled_by_fields(self)

    @property
    def files(self) -> tuple[str, ...]:
        """All that it was read from, its own file first."""
        return (self.source, *self.companions) if self.source else self.companions

    @property
    def has_written_nodes(self) -> bool:
        """Whether its author wrote its nodes, so that they can be defined anew."""
        return self.inspection is None

    @property
    def is_endless(self) -> bool:
        """Whether it has periods without a last one."""
        count = self.periods.count if self.periods else None
        return isinstance(count, Formula) and count.text.strip() == FOREVER and FOREVER not in self.parameters

    @property
    def why_no_requirements(self) -> Fault | None:
        """The reason that it cannot be solved under requirements, if there is one."""
        if self.inspection:
            remedy = Ask("plan_optimize", "with limits on the risks of good and bad lots")
            return Fault("an inspection takes no requirements, and nothing else to maximise", remedies=(remedy,))
        if self.is_endless:
            return Fault("requirements and what is maximised are judged at the last period; give the periods a count")
        return None

    @property
    def why_no_recall(self) -> Fault | None:
        """The reason that it cannot have perfect recall, if there is one."""
        if not self.unordered_decisions:
            return None
        names = listed(self.unordered_decisions)
        cause = f"no path of arcs orders the decisions {names}, and perfect recall needs an order"
        return Fault(cause, self.source, remedies=("add arcs between them", Use("memory", "limited")))

    @property
    def node_groups(self) -> list[Nodes]:
        """The nodes that occur once, and then any that are repeated in periods."""
        return [self, self.periods] if self.periods else [self]
