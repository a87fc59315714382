"""Reading HUGIN's NET language, with its classes flattened."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from attrs import evolve

from influence.formats.common.brace_syntax import Statement, list_in, parse, text_in, words
from influence.formats.common.drafts import EXACT, Draft, Drafts
from influence.formats.common.importing import assemble, model_header
from influence.formats.common.states import by_position, intervals, levels_in, numbers_in
from influence.formats.files import read_bytes
from influence.model.budget.limits import MAX_NODES, Limits
from influence.model.diagram import Model
from influence.model.errors import Faults, InfluenceError, LimitError, listed, located
from influence.model.formula.numerals import show_number
from influence.model.nodes import CHANCE, DECISION, UTILITY
from influence.model.specification.definitions import Definition

_COMMENTS = r"%[^\n]*+"
_NODE = re.compile(r"(?:(discrete|continuous)\s+)?(node|decision|utility|function)\s+([^\s()|]+)")
_POTENTIAL = re.compile(r"potential\s*\(\s*([^\s()|]+)\s*(?:\|([^()|]*))?\)")
_INSTANCE = re.compile(r"instance\s+(\w+)\s*:\s*(\w+)\s*\(([^;()]*)(?:;([^;()]*))?\)")
_BARE_INTERVALS = re.compile(rb'^( +states = \()([\[(][^"\n;]*;[^"\n]*)(?= \);\r?$)', re.MULTILINE)
_KINDS = {"node": CHANCE, "decision": DECISION, "utility": UTILITY}
_TEMPORAL = "it is a temporal clone, and dynamic networks are not read; unroll it in HUGIN, or write it with 'periods'"


class _NetClass(NamedTuple):
    """A class as its file gives it: its attributes, and the blocks of its nodes, instances and potentials."""

    path: Path
    fields: dict[str, Statement]
    blocks: list[Statement]


def read(data: bytes, path: Path, limits: Limits) -> Model:
    """Return the model in a NET or OOBN file."""
    classes = _classes(data, path)
    name = _outermost_class(classes, path)
    network = _FlattenedClasses(classes, limits)
    network.add_class(classes[name], prefix="", inputs={}, outputs={}, within=(name,))
    network.faults.raise_any()
    network.fill_tables()
    fields = classes[name].fields
    title = text_in(fields, "label") or text_in(fields, "name") or name
    header = model_header(title, text_in(fields, "HR_Desc"), text_in(fields, EXACT))
    other_files = dict.fromkeys(str(each.path) for each in classes.values() if each.path != path)
    header = evolve(header, companions=tuple(other_files))
    reason = "as in HUGIN today (old files need perfect recall)"
    return assemble(header, network.drafts, path, "limited", reason, rescale=True)


def _outermost_class(classes: Mapping[str, _NetClass], path: Path) -> str:
    """Return the class that no other has an instance of. Among several, the file's name chooses."""
    used = set()
    for name, each in classes.items():
        for item in each.blocks:
            instance = _INSTANCE.match(item.text)
            if instance and instance[2] != name:
                used.add(instance[2])
    outermost = [name for name in classes if name not in used] or list(classes)
    if path.stem in outermost:
        return path.stem
    if len(outermost) > 1:
        raise InfluenceError(
            f"the classes {listed(outermost)} are separate models; name the file after the one to read"
        )
    return outermost[0]


def _classes(data: bytes, path: Path) -> dict[str, _NetClass]:
    """Return the classes in a file. A plain network counts as one, with no name."""
    whole_file = parse(_BARE_INTERVALS.sub(_quote_states, data), _COMMENTS)
    items = list(_with_whole_instances(whole_file))
    if loose := [item for item in items if item.body is None]:
        raise loose[0].unexpected("a block in braces")
    if not any(re.match(r"class\b", item.text) for item in items):
        header = next((item.fields() for item in items if item.text == "net"), {})
        return {"": _NetClass(path, header, [item for item in items if item.text != "net"])}
    classes = {}
    for item in items:
        if not (heading := re.fullmatch(r"class\s+(\S+)", item.text)):
            raise item.unexpected("a class")
        body = item._replace(body=list(_with_whole_instances(item)))
        classes[heading[1]] = _NetClass(path, body.fields(), body.blocks())
    return classes


def _quote_states(match: re.Match[bytes]) -> bytes:
    """Quote intervals such as [0;1[, which aGrUM leaves bare although a semicolon ends a statement."""
    return match[1] + b" ".join(b'"%s"' % state for state in match[2].split())


def _with_whole_instances(block: Statement) -> Iterator[Statement]:
    """Yield a block's statements. A semicolon in an instance's heading ends none, so the halves are joined."""
    items = iter(block.body or ())
    for item in items:
        if item.body is None and re.match(r"instance\s+\w+\s*:", item.text) and (rest := next(items, None)):
            item = Statement(f"{item.text};{rest.text}", item.line, rest.body)
        yield item


class _FlattenedClasses:
    """The nodes of a class and of all the instances within it."""

    def __init__(self, classes: dict[str, _NetClass], limits: Limits) -> None:
        self.classes = classes
        self.drafts = Drafts(limits)
        self.faults = Faults()
        self.instances = 0
        self.continuous: set[str] = set()
        self.bindings: list[tuple[Draft, Path]] = []  # each bound input, under the name of the node bound to it
        self.potentials: list[tuple[Draft, Statement, dict[str, str], Path]] = []

    def add_class(
        self,
        own: _NetClass,
        prefix: str,
        inputs: Mapping[str, str],
        outputs: Mapping[str, str],
        within: tuple[str, ...],
    ) -> None:
        """Add the nodes of one instance of a class, with `prefix` before their names.

        `inputs` and `outputs` have the outer names of its bound nodes. `within` are the classes that enclose it.
        """

        def full_name(name: str) -> str:
            return inputs.get(name) or outputs.get(name) or prefix + name

        potentials = []
        for item in own.blocks:
            with self.faults.gather(item.line), located(str(own.path)):
                if node := _NODE.fullmatch(item.text):
                    category, keyword, name = node.groups()
                    with located(node=full_name(name)):
                        draft = _node(full_name(name), category, keyword, item)
                    if name in inputs:
                        self.bindings.append((draft, own.path))
                    else:
                        self.drafts.add(draft)
                        if category == "continuous":
                            self.continuous.add(draft.name)
                elif potential := _POTENTIAL.fullmatch(item.text):
                    name, parent_list = potential.groups("")
                    potentials.append((name, parent_list.split(), item))
                elif instance := _INSTANCE.fullmatch(item.text):
                    name, class_name, input_list, output_list = instance.groups("")
                    bound = {formal: full_name(actual) for formal, actual in _pairs(input_list, item)}
                    named = {formal: full_name(alias) for alias, formal in _pairs(output_list, item)}
                    inner = self._class(class_name, own.path, within)
                    _require_interface(inner, class_name, inputs=bound, outputs=named)
                    self.add_class(inner, f"{prefix}{name}.", bound, named, (*within, class_name))
                elif item.text.startswith("temporal"):
                    raise InfluenceError(_TEMPORAL)
                else:
                    raise item.unexpected("a node, a decision, a utility, an instance or a potential of one node")
        if self.faults.found:
            return
        for name, parents, item in potentials:
            with self.faults.gather(item.line, name), located(str(own.path)):
                if name not in inputs:
                    draft = self.drafts[full_name(name)]
                    draft.parents = tuple(map(full_name, parents))
                    draft.line = item.line
                    self.potentials.append((draft, item, dict(zip(parents, draft.parents)), own.path))

    def _class(self, name: str, user: Path, within: tuple[str, ...]) -> _NetClass:
        """Return a class of this file, or of the file named after it, which is how HUGIN saves each."""
        self.instances += 1
        if self.instances > MAX_NODES:
            raise LimitError(f"the file has more instances than the limit of {MAX_NODES:,}")
        if name in within:
            raise InfluenceError(f"the class {name} contains an instance of itself; remove it")
        for path in (user.with_name(f"{name[:200]}{suffix}") for suffix in (".oobn", ".net")):
            if name not in self.classes and path.is_file():
                with located(str(path)):
                    self.classes.update(_classes(read_bytes(path), path) | self.classes)
        if name not in self.classes:
            raise InfluenceError(f"the class {name} is not in this file; put {name}.oobn beside it")
        return self.classes[name]

    def fill_tables(self) -> None:
        """Give the nodes their numbers, once all are known, and raise every fault found."""
        for formal, path in self.bindings:
            with self.faults.gather(formal.line), located(str(path)):
                if len(formal.states) != len(self.drafts[formal.name].states):
                    raise InfluenceError(f"this input is bound to {formal.name}, which has other states; match them")
        filled = set()
        for draft, item, parents, path in self.potentials:
            with self.faults.gather(item.line, draft.name), located(str(path)):
                if draft.name in filled:
                    raise InfluenceError("it has a second potential; keep one")
                filled.add(draft.name)
                if draft.name in self.continuous:
                    draft.definition = self._gaussian(item.fields(), parents)
                elif draft.kind != DECISION:  # a decision's table is only a policy to start from
                    draft.numbers = self._table(draft, item.fields(), parents)
        self.faults.raise_any()

    def _gaussian(self, fields: dict[str, Statement], parents: dict[str, str]) -> Definition | None:
        """Return a continuous node's definition, or None if its potential has no data."""
        if "data" not in fields:
            return None
        from influence.formats.hugin.gaussians import gaussian

        data = fields["data"]
        with located(line=data.line):
            return gaussian({own: self.drafts[name] for own, name in parents.items()}, data.text, data.line)

    def _table(self, draft: Draft, fields: dict[str, Statement], parents: dict[str, str]) -> np.ndarray | None:
        """Return a potential's data, else the table of its expressions, or None if it has neither."""
        if "data" in fields:
            with located(line=fields["data"].line):
                return numbers_in(words(fields["data"].text))
        if not list_in(fields, "model_data"):
            return None
        from influence.formats.hugin.expressions import generate

        with located(line=fields["model_data"].line):
            return generate(self.drafts, draft, parents, list_in(fields, "model_nodes"), fields["model_data"].text)


def _pairs(text: str, item: Statement) -> list[list[str]]:
    """Return the two sides of each binding in `a = b, c = d`."""
    pairs = [[side.strip() for side in binding.split("=")] for binding in text.split(",") if binding.strip()]
    if any(len(pair) != 2 or not all(pair) for pair in pairs):
        raise item.unexpected("a list of bindings such as (input = node; alias = output)")
    return pairs


def _require_interface(inner: _NetClass, name: str, **bound: Mapping[str, str]) -> None:
    """Refuse a binding of a node that is not among the class's inputs or outputs."""
    for side, names in bound.items():
        if wrong := [each for each in names if each not in list_in(inner.fields, side)]:
            raise InfluenceError(f"{wrong[0]} is not among the {side} of the class {name}; correct the binding")


def _node(name: str, category: str | None, keyword: str, item: Statement) -> Draft:
    """Return a node without its parents and numbers."""
    fields = item.fields()
    if keyword == "function":
        raise InfluenceError("it is a function node, which HUGIN computes after inference and is not read; remove it")
    if "temporal" in fields:
        raise InfluenceError(_TEMPORAL)
    if category == "continuous" and (keyword != "node" or list_in(fields, "states")):
        raise InfluenceError("it is continuous, but only a chance node with no states can be; correct it")
    draft = Draft(name, _KINDS[keyword], label=text_in(fields, "label"), line=item.line)
    draft.description, draft.exact = text_in(fields, "HR_Desc"), text_in(fields, EXACT)
    if keyword == "utility":
        return draft
    labels, subtype = list_in(fields, "states"), text_in(fields, "subtype")
    defaults = tuple(f"state{at}" for at in range(len(labels)))
    if subtype == "boolean":
        defaults, draft.levels = ("false", "true"), np.array([0.0, 1.0])
    elif subtype in ("number", "interval") and "state_values" in fields:
        draft.levels = levels_in(list_in(fields, "state_values"))
        defaults = intervals(draft.levels) if subtype == "interval" else tuple(map(show_number, draft.levels))
    if labels and len(labels) != len(defaults):
        raise InfluenceError(f"it has {len(labels)} states, but its subtype and values make {len(defaults)}")
    draft.states = by_position(labels or defaults, defaults)
    return draft
