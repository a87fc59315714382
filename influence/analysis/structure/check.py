"""Checking a model for the faults that loading does not look for, and describing it and the cost of solving it."""

from collections import Counter
from functools import cached_property
from itertools import islice

from attrs import frozen

from influence.analysis.structure.formula_warnings import suspicions
from influence.analysis.structure.knowledge import decision_knowledge
from influence.engine import CostEstimate, Problem
from influence.model.budget import costs
from influence.model.budget.limits import unless_refused
from influence.model.display import Displayed
from influence.model.distributions.calls import continuous_distribution
from influence.model.errors import Faults, InfluenceError, LimitError, listed
from influence.model.json_types import JsonObject
from influence.model.nodes import CHANCE, DECISION, UTILITY, Node
from influence.model.remedies import COMMAND_LINE
from influence.model.specification.definitions import (
    Computed,
    Counts,
    Distribution,
    FullTable,
    NoisyOr,
    Probabilities,
    Split,
    Value,
)
from influence.model.tables.building import build_table, is_checked_on_loading, table_cells, trials

MOST_LISTED = 1000
MOST_STATES = 50

_FORMS: dict[type, str] = {
    FullTable: "table",
    Counts: "counts",
    Probabilities: "probabilities",
    Distribution: "distribution",
    Value: "value",
    Split: "split",
    NoisyOr: "noisy_or",
    Computed: "computed",
}


def kind_of(node: Node) -> str:
    """Return what its author calls the node, since to the engine a named formula is a chance node."""
    return "formula" if node.is_formula else node.kind


def form_of(node: Node) -> str:
    """Return the key under which the node's numbers are written, or nothing if it has none."""
    return "formula" if node.is_formula else _FORMS.get(type(node.definition), "")


@frozen(eq=False, repr=False)
class ModelCheck(Displayed):
    """The description of a model that has no faults, as `influence.check` returns it.

    Attributes:
        counts: The number of chance, decision and utility nodes, of named formulas if there are any, and of arcs.
        estimate: The `method`, `seconds` and `memory` that solving will take, or None if it cannot be solved.
        obstacles: Why it cannot be solved as it stands.
        unchecked: The nodes whose tables are past the limits, so that their numbers were not checked.
        warnings: Signs that the model may not say what its author meant.
    """

    problem: Problem
    estimate: CostEstimate | None
    obstacles: tuple[str, ...]
    unchecked: tuple[str, ...]
    is_too_large: bool = False  # the obstacle is only its size, so that `solve` will try for bounds

    @classmethod
    def of(cls, problem: Problem) -> "ModelCheck":
        """Describe the problem's model, or refuse it with all of its faults."""
        faults = Faults(problem.diagram.model.source)
        _check_distributions(problem, faults)
        unchecked = _check_large_tables(problem, faults)
        faults.raise_any()
        try:
            estimate = problem.estimate()
        except InfluenceError as error:
            obstacles = [fault._replace(file=None).describe(COMMAND_LINE) for fault in error.faults]
            return cls(problem, None, tuple(dict.fromkeys(obstacles)), unchecked, isinstance(error, LimitError))
        return cls(problem, estimate, (), unchecked)

    @property
    def counts(self) -> dict[str, int]:
        """The number of nodes of each kind, and of arcs."""
        nodes = self.problem.diagram.nodes.values()
        kinds = Counter(map(kind_of, nodes))
        counts: dict[str, int] = {kind: kinds[kind] for kind in (CHANCE, DECISION, UTILITY)}
        if kinds["formula"]:
            counts["formula"] = kinds["formula"]
        counts["arcs"] = sum(len(node.arcs) for node in nodes)
        return counts

    @cached_property
    def warnings(self) -> list[str]:
        """Signs that the model may not say what its author meant, and the tables that were not checked."""
        found = [*self.problem.warnings, *suspicions(self.problem.diagram)]
        if self.unchecked:
            found.append(f"the table of {listed(self.unchecked)} is past the limits, so its numbers were not checked")
        return found

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence check`."""
        diagram = self.problem.diagram
        return {
            "ok": True,
            "faults": [],
            "title": diagram.model.title,
            "memory": diagram.memory,
            "counts": self.counts,
            "parameters": {name: float(value) for name, value in islice(diagram.values.items(), MOST_LISTED)},
            "nodes": {node.name: _node_json(node) for node in islice(diagram.nodes.values(), MOST_LISTED)},
            "decisions": {
                decision.name: {"observes": list(decision.parents), "remembers": remembers, "remembered_count": count}
                for decision, remembers, count in islice(decision_knowledge(diagram), MOST_LISTED)
            },
            "truncated": max(len(diagram.nodes), len(diagram.values)) > MOST_LISTED,
            "estimate": _estimate_json(self.estimate) if self.estimate else None,
            "obstacles": list(self.obstacles[:MOST_LISTED]),
            "unchecked": list(self.unchecked),
            "notes": list(diagram.model.notes),
            "warnings": self.warnings,
        }

    def __repr__(self) -> str:
        return f"ModelCheck(counts={self.counts!r})"


def _node_json(node: Node) -> JsonObject:
    return {
        "kind": kind_of(node),
        "label": node.label,
        "continuous": node.is_continuous,
        "state_count": None if node.is_continuous else len(node.states),
        "states": [] if node.is_continuous else list(node.states[:MOST_STATES]),
        "parents": list(node.arcs),
        "form": form_of(node) or None,
    }


def _estimate_json(estimate: CostEstimate) -> JsonObject:
    return {key: value for key, value in estimate._asdict().items() if key != "is_floor"}


def _check_distributions(problem: Problem, faults: Faults) -> None:
    """Note each parameter whose distribution is undefined at the values that are set."""
    for name, parameter in problem.diagram.model.parameters.items():
        if parameter.distribution and name not in problem.settings:
            with faults.gather(parameter.line, name):
                continuous_distribution(parameter.distribution, problem.diagram.values)


def _check_large_tables(problem: Problem, faults: Faults) -> tuple[str, ...]:
    """Note the faults of the tables that loading left out, and return the nodes that are past the limits."""
    diagram, limits = problem.diagram, problem.limits
    large = [
        node for node in trials(diagram) if problem.uses_table_of(node) and not is_checked_on_loading(diagram, node)
    ]
    cells_left = limits.seconds / costs.SECONDS_PER_FORMULA_CELL
    unchecked = []
    for done, node in enumerate(large):
        if limits.progress:
            limits.progress("Checking large tables", done / len(large))
        cells = unless_refused(_check_table, problem, node, cells_left, faults)
        if cells is None:
            unchecked.append(node.declared_name)
        else:
            cells_left -= cells
    return tuple(dict.fromkeys(unchecked))


def _check_table(problem: Problem, node: Node, most_cells: float, faults: Faults) -> float | None:
    """Note the faults of the node's table and return its number of cells, or return None if it has too many."""
    cells = table_cells(problem.diagram, node)
    if cells > most_cells:
        return None
    with faults.gather():
        build_table(problem.diagram, node, problem.limits)
    return cells
