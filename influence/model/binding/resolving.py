"""Unrolling the periods, and working out what each name in a definition means."""

from collections.abc import Hashable
from typing import NamedTuple

from influence.model.binding.parameters import recurring_range, single_number, state_cells, state_names
from influence.model.budget.limits import MAX_NODES
from influence.model.errors import Faults, InfluenceError, LimitError, unknown
from influence.model.formula.evaluation import CONSTANTS
from influence.model.formula.parsing import Cell, names_in
from influence.model.formula.scope import ParameterValues
from influence.model.formula.syntax import FORBIDDEN
from influence.model.nodes import CHANCE, DECISION, UTILITY, Node
from influence.model.specification.declarations import Chance, Decision, Declaration, Utility
from influence.model.specification.definitions import Definition, FullTable
from influence.model.specification.specification import ENDLESS_PERIODS, Memory, Specification
from influence.model.workups.binding import WorkupBinder, with_flags

MOST_STATES_SUGGESTED = 100
MOST_EXPLAINED = 50  # the search for a near miss reads every name, so doing it for every fault would be quadratic


class Occurrence(NamedTuple):
    """A declared node, or its copy in one period. `name` is as declared, without the period."""

    name: str
    declaration: Declaration
    period: int | None


class Resolver:
    """Turns a model's declarations into nodes at given parameter values, noting each fault in `faults`.

    `declared` is keyed by full names, such as `wear_2`; `repeated` and `states` by names as declared.
    """

    def __init__(self, model: Specification, values: ParameterValues, faults: Faults) -> None:
        self.model = model
        self.values = values
        self.faults = faults
        self.rows = {each.share.row for each in model.parameters.values() if each.share and not each.share.node}
        self.repeated = dict(with_flags(model.periods)) if model.periods else {}
        self.period_count = self._period_count()
        self.declared: dict[str, Occurrence] = {}
        self.states: dict[str, tuple[str, ...]] = {}
        self.recurring: dict[str, tuple[float, float] | None] = {}
        self.state_cells: dict[str, tuple[Cell, ...]] = {}
        self.explanations: dict[Hashable, str] = {}
        self.mentioned: dict[int, tuple[Definition, tuple[str, ...]]] = {}
        for name, node in with_flags(model):
            self._declare(name, node, None)
        if model.periods:
            repeated = with_flags(model.periods)
            for period in range(1, self.period_count + 1):
                for name, node in repeated:
                    self._declare(name, node, period)

    def _period_count(self) -> int:
        """Return the number of periods, or 1 in place of a faulty one so that their nodes are still checked."""
        periods = self.model.periods
        if not periods:
            return 0
        if self.model.is_endless:
            return ENDLESS_PERIODS
        with self.faults.gather(periods.line, "periods"):
            count = single_number(periods.count, self.values)
            if count < 1 or count % 1:
                raise InfluenceError(f"count must be a whole number from 1, not {count:g}")
            total = len(self.model.declared()) + count * max(len(self.repeated), 1)
            if total > MAX_NODES:
                raise LimitError(f"{total:,.15g} nodes are over the limit of {MAX_NODES:,}; lower the count")
            return int(count)
        return 1

    def _declare(self, name: str, node: Declaration, period: int | None) -> None:
        """Record a node's occurrence and, the first time, its states."""
        full_name = f"{name}_{period}" if period else name
        if any(each in self.declared or each in self.values or each in self.rows for each in (name, full_name)):
            self.faults.add("another node or a parameter has this name too; rename one of them", node.line, name)
        self.declared.setdefault(full_name, Occurrence(name, node, period))
        if name not in self.states:
            self.states[name] = ()
            with self.faults.gather(node.line, name):
                self.states[name] = state_names(node.states, self.values)
                self.recurring[name] = recurring_range(node.states, self.values)
                if cells := state_cells(node.states, self.values):
                    self.state_cells[name] = cells

    def nodes(self, memory: Memory) -> dict[str, Node]:
        """Return every node by its full name. One whose definition is faulty is left without numbers."""
        nodes = {full_name: self._node(full_name, *occurrence) for full_name, occurrence in self.declared.items()}
        decisions = {name: node for name, (_, node, _) in self.declared.items() if isinstance(node, Decision)}
        if not any(decision.tests for decision in decisions.values()):
            return nodes
        return WorkupBinder(self.model, self.values, memory, self._full_name, self.faults).bound(nodes, decisions)

    def _node(self, full_name: str, name: str, node: Declaration, period: int | None) -> Node:
        if isinstance(node, Decision):
            kind = DECISION
            observed = [each for each in node.observes if period != 1 or not self._is_previous(each)]
            definition = Definition(tuple(observed), line=node.line)
        else:
            kind = CHANCE if isinstance(node, Chance) else UTILITY
            definition = node.first if node.first and period == 1 else node.definition
        try:
            aliases, others = self.resolve(definition, self.states[name], period)
        except InfluenceError as error:
            self.faults.note(error, definition.line or node.line, name)
            aliases, others = {}, ()
            definition = Definition(line=node.line)
        return Node(
            name=full_name,
            kind=kind,
            states=self.states[name],
            recurring=self.recurring.get(name),
            state_cells=self.state_cells.get(name, ()),
            parents=tuple(dict.fromkeys(aliases.values())),
            definition=definition,
            aliases=aliases,
            parameters=tuple(other for other in others if other != FORBIDDEN),
            forbids=FORBIDDEN in others,
            criterion=node.criterion if isinstance(node, Utility) else None,
            template=name if period else None,
            period=period,
            label=node.label,
            description=node.description,
            line=node.line,
        )

    def resolve(
        self, definition: Definition, states: tuple[str, ...], period: int | None
    ) -> tuple[dict[str, str], tuple[str, ...]]:
        """Return the node meant by each name that means one, and the other names: parameters and reserved words."""
        aliases: dict[str, str] = {}
        others: list[str] = []
        complaints: list[str] = []
        for name in self._mentions(definition, states):
            full_name = self._full_name(name, period)
            is_node = full_name in self.declared
            must_be_node = name in definition.parents
            if _is_reserved(name, period) and (is_node or name in self.values) and not must_be_node:
                complaints.append(f"'{name}' has a meaning of its own here; rename the node or parameter of that name")
            elif self.model.is_endless and self._tells_periods_apart(name, full_name, period):
                complaints.append(f"with no last period all periods are alike, so nothing can mention {name}")
            elif is_node:
                aliases[name] = full_name
                if isinstance(self.declared[full_name].declaration, Utility):
                    complaints.append(f"{name} is a utility, and nothing can depend on one; utilities simply add up")
            elif not must_be_node and (name in self.values or name in CONSTANTS or _is_reserved(name, period)):
                others.append(name)
            else:
                complaints.append(self._explain(name, must_be_node, states, period))
        if complaints:
            raise InfluenceError(*complaints)
        if self.state_cells:
            meant = [self.declared[full].name for alias, full in aliases.items() if alias not in definition.parents]
            others += names_in(*(cell for name in meant for cell in self.state_cells.get(name, ())))
        return aliases, tuple(others)

    def _mentions(self, definition: Definition, states: tuple[str, ...]) -> tuple[str, ...]:
        """Return each name in a definition once. A table of formulas is read once for all periods."""
        if not isinstance(definition, FullTable):
            return tuple(dict.fromkeys(definition.mentions(states)))
        if id(definition) not in self.mentioned:  # the table is kept too, so that no other takes its id
            self.mentioned[id(definition)] = definition, tuple(dict.fromkeys(definition.mentions(states)))
        return self.mentioned[id(definition)][1]

    def _tells_periods_apart(self, name: str, full_name: str, period: int | None) -> bool:
        """Return whether a name is `period`, or means a node of one period in particular, such as `last.wear`."""
        if full_name not in self.declared:
            return name == "period" and period is not None
        return bool(self.declared[full_name].period) and name not in self.repeated and not self._is_previous(name)

    def _is_previous(self, name: str) -> bool:
        return name.startswith("previous.") and name.removeprefix("previous.") in self.repeated

    def _full_name(self, name: str, period: int | None) -> str:
        """Return the node that a name means in this period: `previous.wear` is `wear_2` in period 3."""
        prefix, _, base = name.partition(".")
        if period and name in self.repeated:
            return f"{name}_{period}"
        if period and prefix == "previous" and base in self.repeated:
            return f"{base}_{period - 1}"
        if prefix == "last" and base in self.repeated:
            return f"{base}_{self.period_count}"
        return name

    def _explain(self, name: str, must_be_node: bool, states: tuple[str, ...], period: int | None) -> str:
        """Return why a name means nothing, which is worked out once for all periods after the first."""
        states = states[:MOST_STATES_SUGGESTED]
        key = (name, states, must_be_node, min(period or 0, 2))
        if key not in self.explanations:
            if len(self.explanations) < MOST_EXPLAINED:
                self.explanations[key] = self._likely_cause(name, must_be_node, states, period)
            else:
                self.explanations[key] = f"unknown name '{name}'"
        return self.explanations[key]

    def _likely_cause(self, name: str, must_be_node: bool, states: tuple[str, ...], period: int | None) -> str:
        base = name.removeprefix("previous.")
        if period == 1 and base in self.repeated:
            return f"period 1 has no {name}; give this node a 'first' definition"
        if not period and base in self.repeated:
            return f"{base} is repeated in every period; outside them write last.{base} or {base}_1"
        if name.startswith("tested.") and (test := name.removeprefix("tested.")) in self.states:
            return f"no decision can test {test}; list it under the 'tests' of one"
        if name in self.values:
            return f"{name} is a parameter, but a node is needed here"
        if not must_be_node and any(name in own for own in self.states.values()):
            return f"unknown name '{name}'; in a formula, put a state in quotes: '{name}'"
        previous = [f"previous.{each}" for each in self.repeated] if period else []
        return unknown("name", name, [*self.states, *self.values, *previous, *states])


def _is_reserved(name: str, period: int | None) -> bool:
    return name == FORBIDDEN or (name == "period" and period is not None)
