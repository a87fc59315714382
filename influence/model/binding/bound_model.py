"""A model at given parameter values, as plain data: periods are unrolled, and no table is built yet."""

from collections.abc import Hashable, Mapping
from functools import cached_property

import numpy as np
from attrs import field, frozen

from influence.model.errors import InfluenceError, unknown
from influence.model.formula.evaluation import evaluate_number
from influence.model.formula.scope import ParameterValues
from influence.model.nodes import DECISION, UTILITY, Node
from influence.model.specification.immutable import frozen_dict, pickled_by_fields
from influence.model.specification.specification import Memory, Specification
from influence.model.workups.workup import Workup


@frozen(kw_only=True, eq=False)
class BoundModel:
    """A model's nodes, in topological order, and its parameters' values. `Diagram` adds the tables."""

    model: Specification
    nodes: Mapping[str, Node] = field(converter=frozen_dict)
    decisions: tuple[str, ...]
    memory: Memory
    values: ParameterValues = field(converter=frozen_dict)
    batch_size: int | None = None
    # The checked tables of plain numbers. They depend on the nodes alone, so copies of a diagram share them.
    literal_tables: dict[Hashable, np.ndarray] = field(factory=dict, repr=False)

    def __reduce__(self) -> tuple[object, ...]:
        return pickled_by_fields(self, "literal_tables")

    def node(self, name: str, *kinds: str) -> Node:
        """Return the node of that name, which must be of one of `kinds` if any are given."""
        node = self.nodes.get(name)
        if node is None:
            candidates = self.of_kind(*kinds)
            if any(other.template == name for other in candidates):
                raise InfluenceError(f"{name} is repeated in every period; name one, such as {name}_1")
            template, _, period = name.rpartition("_")
            if period.isdecimal() and any(other.template == template for other in candidates):
                cause = f"there is no {name}, as the periods run from 1 to {self.period_count}"
                raise InfluenceError(cause, remedies=["leave out what is entered for it", "keep more periods"])
            what = DECISION if kinds == (DECISION,) else "node"
            raise InfluenceError(unknown(what, name, [other.name for other in candidates]))
        if kinds and node.kind not in kinds:
            raise InfluenceError(f"{name} is a {node.kind} node, but a {' or '.join(kinds)} node is needed here")
        return node

    def every(self, name: str, *kinds: str) -> list[Node]:
        """Return the node of that name or, for a repeated one, its copy in every period."""
        if name not in self.nodes:
            copies = [node for node in self.of_kind(*kinds) if node.template == name]
            if copies:
                return sorted(copies, key=lambda node: node.period or 0)
        return [self.node(name, *kinds)]

    def of_kind(self, *kinds: str) -> list[Node]:
        """Return the nodes of these kinds, or all nodes if no kind is given."""
        return [node for node in self.nodes.values() if not kinds or node.kind in kinds]

    @property
    def parents(self) -> dict[str, tuple[str, ...]]:
        return {name: node.parents for name, node in self.nodes.items()}

    @cached_property
    def weights(self) -> dict[str, np.ndarray]:
        """The weight of each criterion in the total."""
        return {name: evaluate_number(each.weight, self.values) for name, each in self.model.criteria.items()}

    @cached_property
    def period_count(self) -> int:
        """The number of periods that are unrolled."""
        return max((node.period or 0 for node in self.nodes.values()), default=0)

    @cached_property
    def has_continuous_nodes(self) -> bool:
        return any(node.is_continuous for node in self.nodes.values())

    @cached_property
    def workups(self) -> dict[str, Workup]:
        """The tests of each decision that may do some."""
        return {name: workup for name in self.decisions if (workup := self.nodes[name].workup)}

    @cached_property
    def tests(self) -> tuple[str, ...]:
        """The nodes that some decision may test."""
        return tuple(dict.fromkeys(name for workup in self.workups.values() for name in workup.names))

    def known_at(self, decision: str) -> tuple[str, ...]:
        """Return all that a decision knows without doing a test, in the order in which it became known."""
        if self.memory == "limited":
            return self.nodes[decision].observed
        history: list[str] = []
        for earlier in self.decisions[: self.decisions.index(decision)]:
            history += [*self.nodes[earlier].observed, earlier]
        return tuple(dict.fromkeys([*history, *self.nodes[decision].observed]))

    def knows(self, decision: str, name: str) -> bool:
        """Return whether `name` is among `known_at(decision)`, without listing a long history."""
        if self.memory == "limited":
            return name in self.nodes[decision].observed
        return name in self._first_known and self._first_known[name] < self._first_known[decision]

    @cached_property
    def _first_known(self) -> dict[str, int]:
        """The turn of the first decision to know each node."""
        turns: dict[str, int] = {}
        for turn, decision in enumerate(self.decisions):
            for name in self.nodes[decision].observed:
                turns.setdefault(name, turn)
            turns.setdefault(decision, turn + 1)
        return turns

    def is_batched(self, node: Node) -> bool:
        """Return whether a node's table has a leading batch axis."""
        return self.batch_size is not None and any(np.ndim(self.values.get(name, 0)) for name in node.parameters)

    def lacks_numbers(self, node: Node) -> bool:
        """Return whether a node is still without the states or the definition that its kind needs."""
        if node.kind != UTILITY and not (node.states or node.is_continuous or node.is_formula):
            return True
        return node.kind != DECISION and not node.definition.is_complete
