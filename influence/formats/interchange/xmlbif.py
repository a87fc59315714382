"""XMLBIF 0.3, with the decisions and utilities that aGrUM adds to it."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from influence.formats.common.drafts import EXACT, Draft, Drafts
from influence.formats.common.exporting import ExportedModel, plain_text
from influence.formats.common.importing import assemble, model_header
from influence.formats.common.notes import unapplied_findings
from influence.formats.common.states import numbered
from influence.formats.common.xml_syntax import add, line_of, numbers_at, parse, text_at, to_text
from influence.model.budget.limits import Limits
from influence.model.diagram import Model
from influence.model.errors import Faults, InfluenceError, unknown
from influence.model.nodes import CHANCE, DECISION, UTILITY

_TYPES = {CHANCE: "nature", DECISION: "decision", UTILITY: "utility"}
_KINDS = {word: kind for kind, word in _TYPES.items()} | {"chance": CHANCE}
_BROKEN_COMMENT = re.compile(rb"<!- OUTCOME are not used[^<>\n]*->")  # from pyAgrum 2.1 to 2.3.0
_AISPACE = "http://www.cs.ubc.ca/labs/lci/"


def read(data: bytes, path: Path, limits: Limits) -> Model:
    """Return the model in an XMLBIF file."""
    root = parse(_BROKEN_COMMENT.sub(b"", data), "BIF")
    for element in root.iter():
        element.tag = element.tag.upper()
        element.attrib = {key.upper(): value for key, value in element.attrib.items()}
    version = root.get("VERSION", "0.3")
    if version != "0.3":
        raise InfluenceError(f"it is XMLBIF {version}, and only 0.3 is read; save it in that version")
    networks = root.findall("NETWORK")
    if len(networks) != 1:
        raise InfluenceError(f"it holds {len(networks)} networks; keep one in each file")
    network = networks[0]
    drafts = _drafts(network, limits)
    properties = _properties(network)
    header = model_header(text_at(network, "NAME"), properties.get("comment", ""), properties.get(EXACT, ""))
    observed = [text_at(each, "NAME") for each in network.iterfind("VARIABLE") if text_at(each, "OBS")]
    notes = unapplied_findings(observed)
    if root.get("XMLNS", "").startswith(_AISPACE):
        return assemble(header, drafts, path, "perfect", "as in AIspace", rescale=True, notes=notes)
    return assemble(header, drafts, path, "limited", "as in pyAgrum", rescale=True, notes=notes)


def _drafts(network: Element, limits: Limits) -> Drafts:
    """Return the network's variables with their definitions."""
    drafts, faults = Drafts(limits), Faults()
    for element in network.iterfind("VARIABLE"):
        with faults.gather(line_of(element), text_at(element, "NAME")):
            drafts.add(_variable(element))
    faults.raise_any()
    for element in network:
        if element.tag in ("DEFINITION", "PROBABILITY"):
            name = text_at(element, "FOR")
            with faults.gather(line_of(element), name):
                _define(drafts[name], element)
    faults.raise_any()
    return drafts


def _define(draft: Draft, definition: Element) -> None:
    """Give a node its parents and, unless it is a decision, its numbers."""
    parents = tuple((given.text or "").strip() for given in definition.iterfind("GIVEN"))
    if draft.kind == DECISION:
        draft.parents = tuple(dict.fromkeys(draft.parents + parents))
        return
    if draft.numbers is not None:
        raise InfluenceError("it is defined twice; keep one definition")
    draft.numbers = numbers_at(definition, "TABLE")
    draft.parents = parents
    draft.line = line_of(definition)


def _properties(element: Element) -> dict[str, str]:
    """Return the properties written as `key = value`, and the first free text under the empty key."""
    found: dict[str, str] = {}
    for each in element.iterfind("PROPERTY"):
        text = (each.text or "").strip()
        if key := re.match(r"(\w+)\s*=\s*", text):
            found.setdefault(key[1], text[key.end() :])
        else:
            found.setdefault("", text)
    return found


def _variable(element: Element) -> Draft:
    """Return a node without its parents and numbers."""
    word, properties = element.get("TYPE", "nature").lower(), _properties(element)
    if word not in _KINDS:
        raise InfluenceError(unknown("TYPE", word, _TYPES.values()))
    outcomes = tuple((each.text or "").strip() for each in element.iterfind("OUTCOME"))
    return Draft(
        text_at(element, "NAME"),
        _KINDS[word],
        () if word == "utility" else _fast_states(properties.get("fast", "")) or outcomes,
        label=properties.get("description", properties.get("", "")),
        description=properties.get("comment", ""),
        exact=properties.get(EXACT, ""),
        line=line_of(element),
    )


def _fast_states(fast: str) -> tuple[str, ...]:
    """Return the states in aGrUM's short notation, `a{x|y}` or `a[3]`; none for its other forms."""
    if labels := re.fullmatch(r"[^{]*\{(.*\|.*)\}", fast):
        return tuple(labels[1].split("|"))
    count = re.fullmatch(r"[^[]*\[([0-9]{1,9})\]", fast)
    return numbered(int(count[1])) if count else ()


def write(model: Model) -> str:
    """Return the model as XMLBIF."""
    export = ExportedModel.of(model, "XMLBIF", name=plain_text, state=plain_text, text=plain_text)
    root = Element("BIF", VERSION="0.3")
    network = add(root, "NETWORK")
    add(network, "NAME", export.header.label)
    _add_properties(network, {"comment": export.header.description, EXACT: export.header.exact})
    for node in export.nodes:
        variable = add(network, "VARIABLE", TYPE=_TYPES[node.kind])
        add(variable, "NAME", node.name)
        _add_properties(variable, {"description": node.label, "comment": node.description, EXACT: node.exact})
        for state in node.states or ["0"]:
            add(variable, "OUTCOME", state)
    for node in export.nodes:
        if node.kind == UTILITY and not node.parents and export.nodes[0].states:
            # pyAgrum cannot solve with a utility that has no parent, so a constant is repeated along one.
            first = export.nodes[0]
            node.parents, node.numbers = (first.name,), np.full(len(first.states), node.numbers)
        definition = add(network, "DEFINITION")
        add(definition, "FOR", node.name)
        for parent in node.parents:
            add(definition, "GIVEN", parent)
        if node.kind != DECISION:
            add(definition, "TABLE", " ".join(export.cells(node)))
    return to_text(root)


def _add_properties(element: Element, properties: dict[str, str]) -> None:
    for key, value in properties.items():
        if value:
            add(element, "PROPERTY", f"{key} = {value}")
