"""What the writers of other tools' files share: plain tables, the arcs that keep the meaning, and legal names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from urllib.parse import quote, urlencode

import numpy as np
from attrs import frozen

from influence.formats.common.drafts import Draft
from influence.model.binding.discounting import utility_weight
from influence.model.budget import costs
from influence.model.budget.limits import MAX_FILE_BYTES
from influence.model.continuous.binning import with_listed_states, written_nodes
from influence.model.diagram import Diagram, Model
from influence.model.errors import Fault, InfluenceError, LimitError, listed
from influence.model.formula.numerals import show_number
from influence.model.nodes import DECISION, Node
from influence.model.tables.building import build_table, table_cells

MAX_ENTRIES = MAX_FILE_BYTES // costs.BYTES_PER_WRITTEN_ENTRY  # numbers and arcs, so that the file can be read again
Spelling = Callable[[str], str]


@frozen
class ExportedModel:
    """A model's nodes, parents first and spelt as a format allows. `header` has the title and the description."""

    header: Draft
    nodes: list[Draft]

    @classmethod
    def of(cls, model: Model, target: str, name: Spelling, state: Spelling, text: Spelling) -> "ExportedModel":
        """Prepare a model for the format called `target`.

        `name`, `state` and `text` give the nearest spelling that the format can hold. The exact ones go in `exact`.
        """
        if model.is_endless:
            raise InfluenceError(
                f"{target} spells out every period, so it needs a last one; set a count, or write YAML"
            )
        if model.diagram.workups:
            raise InfluenceError(f"{target} has no tests in any order; write YAML or JSON")
        diagram = with_listed_states(model.diagram)
        _ = diagram.network  # refuses a model that lacks numbers or an order of decisions
        _require_small(diagram, target)
        written = written_nodes(diagram)
        names = _distinct([node.name for node in written], name)
        nodes = []
        for node in written:
            states = _distinct(node.states, state)
            draft = Draft(names[node.name], node.kind, tuple(states.values()))
            if node.kind == DECISION:
                parents = diagram.known_at(node.name)
            else:
                parents = node.parents
                draft.numbers = _table(diagram, node, target)
            draft.parents = tuple(names[parent] for parent in parents)
            originals = {("state", spelt): own for own, spelt in states.items()}
            originals["name", draft.name] = node.name
            label = node.title if node.label or draft.name != node.name else ""
            _describe(draft, label, node.description, text, originals)
            nodes.append(draft)
        header = Draft("")
        _describe(header, model.title or model.label, model.description, text, {("unit", ""): model.unit})
        return cls(header, nodes)

    @staticmethod
    def cells(node: Draft) -> list[str]:
        """Return a node's numbers as text, with its own states fastest."""
        assert node.numbers is not None
        return list(map(show_number, node.numbers.ravel().tolist()))

    def positions(self) -> Iterator[tuple[int, int]]:
        """Yield a place on the screen for each node, to the right of its parents."""
        columns: dict[str, int] = {}
        heights: Counter[int] = Counter()
        for node in self.nodes:
            column = max((columns[parent] + 1 for parent in node.parents), default=0)
            columns[node.name] = column
            yield 40 + 180 * column, 40 + 100 * heights[column] + 50 * (column % 2)
            heights[column] += 1


def plain_text(text: str) -> str:
    """Return the text without control characters, which XML cannot hold, and outer spaces, which readers drop."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]", " ", text).strip()


def identifier(text: str) -> str:
    """Return the nearest name that is a letter followed by letters, digits and underscores."""
    letters = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    word = re.sub(r"\W+", "_", letters, flags=re.ASCII)
    word = word if word == text else word.strip("_")
    return word if word[:1].isalpha() else f"x{word}"


def _distinct(originals: Iterable[str], spell: Spelling) -> dict[str, str]:
    """Return a spelling of each that no other has. One that needs no change keeps its own."""
    spelt = {original: spell(original) or "x" for original in originals}
    taken = {written for original, written in spelt.items() if written == original}
    tried: Counter[str] = Counter()
    for original, base in spelt.items():
        while spelt[original] != original and spelt[original] in taken:
            tried[base] += 1
            spelt[original] = f"{base}_{tried[base] + 1}"
        taken.add(spelt[original])
    return spelt


def _describe(
    draft: Draft, label: str, description: str, text: Spelling, originals: dict[tuple[str, str], str]
) -> None:
    """Give a draft its texts, and record in `exact` whatever is not written as it was.

    `originals` has its other texts, by their field and their written form.
    """
    draft.label = text(label)
    draft.description = text(description)
    originals = originals | {("label", draft.label): label, ("description", draft.description): description}
    changed = {f"{field}.{written}": own for (field, written), own in originals.items() if written != own}
    draft.exact = urlencode(changed, quote_via=quote)


def _require_small(diagram: Diagram, target: str) -> None:
    """Refuse a model whose tables and arcs would make a file too large to read again."""
    entries = {node.name: table_cells(diagram, node) for node in written_nodes(diagram) if node.kind != DECISION}
    arcs = [len(diagram.nodes[name].parents) + 1 for name in diagram.decisions]
    if diagram.memory == "perfect":
        arcs = list(accumulate(arcs))  # each decision also knows all that earlier ones knew
    entries.update(zip(diagram.decisions, arcs))
    if (total := sum(entries.values())) > MAX_ENTRIES:
        largest = sorted(entries, key=entries.__getitem__, reverse=True)[:3]
        raise LimitError(
            f"{target} spells out every table and arc, which makes {min(total, 1e300):.3g} entries, over the limit "
            f"of {MAX_ENTRIES:,}; most belong to {listed(largest)}. Write YAML instead."
        )


def _table(diagram: Diagram, node: Node, target: str) -> np.ndarray:
    """Return a node's numbers; a utility's are multiplied by the weight of its criterion, and discounted."""
    table = build_table(diagram, node)
    if table.min() == -np.inf:
        message = f"{target} cannot express 'forbidden'; put a large penalty in its place, or write YAML or JSON"
        raise InfluenceError(Fault(message, diagram.model.source, node.line, node.declared_name))
    weight = utility_weight(diagram, node, diagram.weights)
    return table if weight is None else table * weight
