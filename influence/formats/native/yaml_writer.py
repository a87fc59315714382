"""Writing a model as YAML, tidily enough to go on editing by hand."""

import os
import re
from collections.abc import Iterator
from itertools import product

import yaml

from influence.formats.native.writer import to_document
from influence.model.budget.limits import MAX_YAML_BYTES
from influence.model.budget.units import show_bytes
from influence.model.diagram import Diagram, Model
from influence.model.errors import LimitError
from influence.model.json_types import Json, JsonObject


class _PlainDumper(yaml.CSafeDumper):
    """Writes no aliases, and no quotes around `yes` or `010`, since our reader never retypes a scalar."""

    def ignore_aliases(self, data: object) -> bool:
        return True


_PlainDumper.yaml_implicit_resolvers = {}
for _number in (int, float):
    _PlainDumper.add_representer(_number, lambda dumper, number: dumper.represent_str(repr(number)))


def write(model: Model) -> str:
    """Return the model as YAML, with a comment beside each row of a table that names its parents' states."""
    document = to_document(model)
    # PyYAML writes no comments, so each row ends in a marker that is then swapped for one.
    marker = f"row{os.urandom(6).hex()}_"
    comments: list[str] = []
    for row, comment in _rows_with_comments(document, model.diagram):
        row.append(f"{marker}{len(comments)}")
        comments.append(comment)
    text = yaml.dump(
        document, Dumper=_PlainDumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110
    )
    text = re.sub(rf",\s+{marker}(\d+)\]", lambda match: f"]  # {comments[int(match[1])]}", text)
    if len(text.encode()) > MAX_YAML_BYTES:
        raise LimitError(f"as YAML it would be over the limit of {show_bytes(MAX_YAML_BYTES)}; write JSON")
    return text


def _rows_with_comments(document: JsonObject, diagram: Diagram) -> Iterator[tuple[list[Json], str]]:
    """Yield each innermost list of the document's nested tables, and the states that it is for."""
    for table, parents in _tables(document):
        rows = [table]
        depth = 0
        while isinstance(rows[0][0], list):
            rows = [row for outer in rows for row in outer if isinstance(row, list)]
            depth += 1
        names = parents[:depth]
        if not names or not all(name in diagram.nodes for name in names):
            continue
        labels = [[f"{name} = {state}" for state in diagram.nodes[name].states] for name in names]
        for row, states in zip(rows, product(*labels)):
            yield row, "".join(filter(str.isprintable, ", ".join(states)))


def _tables(document: JsonObject) -> Iterator[tuple[list[Json], list[str]]]:
    """Yield the table and the parents of each node outside the periods that has both."""
    for group in (document.get("chance"), document.get("utilities")):
        if isinstance(group, dict):
            for entry in group.values():
                if "table" in entry and "parents" in entry and isinstance(entry["table"], list):
                    yield entry["table"], entry["parents"]
