"""The view of what bears on a node."""

from collections.abc import Iterator

from influence.analysis.structure.relevance import Relevance
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.views.common.scenario import opening
from influence.reporting.views.registry import view

MOST_NODES = 40


@view.register
def show(result: Relevance) -> Iterator[Block]:
    """Yield the whole answer of `influence relevance`."""
    diagram = result.problem.diagram
    yield from opening(result.problem)
    yield Paragraph(f"What bears on {result.node.name}, from the arcs alone", "lead")
    groups = _nodes_by_bearing(result)
    rows: list[list[Entry]] = []
    for bearing, names in groups.items():
        rows += [[name, bearing, diagram.nodes[name].label] for name in names[:MOST_NODES]]
        if len(names) > MOST_NODES:
            rows.append([f"{len(names) - MOST_NODES:,} more", bearing, ""])
    notes = []
    if diagram.decisions:
        notes.append("A decision that is not fixed may depend on all that it knows.")
    if any(len(names) > MOST_NODES for names in groups.values()):
        notes.append("--json lists every node.")
    columns = [Column("Node"), Column("Bearing"), Column("Label")]
    yield Table(columns, rows, note=" ".join(notes)).filled()


def _nodes_by_bearing(result: Relevance) -> dict[str, list[str]]:
    """Return the other nodes under the words for how they bear on the node, the closest first."""
    known, causes, screened = set(result.known), set(result.causes), set(result.screened)
    parents = set(result.node.arcs)
    unknown_causes = [name for name in result.causes if name not in known]
    return {
        "direct cause": [name for name in unknown_causes if name in parents],
        "indirect cause": [name for name in unknown_causes if name not in parents and name not in screened],
        "cause, but tells nothing beyond what is known": list(result.screened),
        "known cause": [name for name in result.known if name in causes],
        "known": [name for name in result.known if name not in causes],
        "no cause, but tells something about it": list(result.informative),
        "irrelevant": list(result.irrelevant),
    }
