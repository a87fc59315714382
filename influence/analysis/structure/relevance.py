"""Which nodes bear on a node, by d-separation: from the arcs alone, whatever the numbers."""

from collections.abc import Sequence

from attrs import frozen

from influence.engine import Problem
from influence.model.display import Displayed
from influence.model.errors import InfluenceError
from influence.model.graph import children_of, connected, reachable
from influence.model.json_types import JsonObject
from influence.model.nodes import DECISION, Node


@frozen(eq=False, repr=False)
class Relevance(Displayed):
    """How every other node bears on one `node`, as `influence.relevance` returns it.

    Attributes:
        known: The nodes that are taken as known.
        causes: The node's ancestors.
        screened: The unknown causes that tell nothing about it beyond what is known.
        informative: The unknown nodes that are no causes, but are d-connected to it given what is known.
        irrelevant: The unknown nodes that are no causes, and are d-separated from it by what is known.
    """

    problem: Problem
    node: Node
    known: tuple[str, ...]
    causes: tuple[str, ...]
    screened: tuple[str, ...]
    informative: tuple[str, ...]
    irrelevant: tuple[str, ...]

    @classmethod
    def of(cls, problem: Problem, node: Node, knowing: Sequence[str]) -> "Relevance":
        """Sort the other nodes, given the problem's conditions and that those of `knowing` are known too."""
        conditions = problem.conditions
        known = dict.fromkeys([*conditions.fixed, *conditions.observed, *knowing])
        if node.name in known:
            raise InfluenceError(f"{node.name} is known, so nothing can tell more about it; ask about another node")
        # A likelihood is the report of a witness: a known child of its node.
        witnesses = {_added_name(name, "witness"): (name,) for name in conditions.evidence if name not in known}
        parents = _parents_with_memory(problem) | witnesses
        ancestors = reachable(parents, [node.name])
        d_connected = connected(parents, children_of(parents), [node.name], known | witnesses)
        others = [name for name in problem.diagram.nodes if name != node.name]
        unknown = [name for name in others if name not in known]
        return cls(
            problem,
            node,
            known=tuple(known),
            causes=tuple(name for name in others if name in ancestors),
            screened=tuple(name for name in unknown if name in ancestors and name not in d_connected),
            informative=tuple(name for name in unknown if name not in ancestors and name in d_connected),
            irrelevant=tuple(name for name in unknown if name not in ancestors and name not in d_connected),
        )

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence relevance`."""
        return {
            "node": self.node.name,
            "known": list(self.known),
            "causes": list(self.causes),
            "screened": list(self.screened),
            "informative": list(self.informative),
            "irrelevant": list(self.irrelevant),
            "notes": list(self.problem.diagram.model.notes),
        }

    def __repr__(self) -> str:
        return f"Relevance(node={self.node.name!r})"


def _parents_with_memory(problem: Problem) -> dict[str, tuple[str, ...]]:
    """Return each node's parents, where an open decision depends on all that it knows and a fixed one on nothing.

    Under perfect recall a chain of added nodes carries the history, which would take quadratically many arcs.
    """
    diagram = problem.diagram
    parents = {name: node.arcs for name, node in diagram.nodes.items()}
    if diagram.memory == "perfect":
        past: tuple[str, ...] = ()
        for decision in diagram.of_kind(DECISION):
            memory = _added_name(decision.name, "memory")
            parents[memory] = (*past, *decision.parents)
            parents[decision.name] = (memory,)
            past = (memory, decision.name)
    return parents | dict.fromkeys(problem.conditions.fixed, ())


def _added_name(name: str, role: str) -> str:
    """Return a name that no node of a model can have, for a node that is added beside `name`."""
    return f"\0{name} {role}"
