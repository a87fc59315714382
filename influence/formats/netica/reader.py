"""Reading Netica's DNET text format."""

import re
from collections.abc import Mapping
from pathlib import Path

from influence.formats.common.brace_syntax import SLASH_COMMENTS, Statement, list_in, parse, text_in, words
from influence.formats.common.drafts import CONTINUOUS, Draft, Drafts
from influence.formats.common.importing import assemble, model_header
from influence.formats.common.notes import unapplied_findings
from influence.formats.common.states import (
    by_position,
    intervals,
    levels_in,
    numbered,
    numbers_in,
)
from influence.formats.netica.strings import prose_in, strings_in
from influence.formats.netica.tables import NodeFields, numbers_of
from influence.model.budget.limits import Limits
from influence.model.diagram import Model
from influence.model.errors import Faults, InfluenceError, listed, unknown
from influence.model.formula.numerals import show_number
from influence.model.nodes import CHANCE, DECISION, UTILITY

_NODE = re.compile(r"(define\s+)?node\s+(\w+)\s*(?:\(([^()]*)\))?")
_KINDS = {"NATURE": CHANCE, "DECISION": DECISION, "UTILITY": UTILITY}
_BLOCK = ""  # the key under which a node's fields hold its own block


def read(data: bytes, path: Path, limits: Limits) -> Model:
    """Return the model in a DNET file."""
    net, net_name = _net_block(data)
    nodes = _nodes(net)
    _require_static(nodes)
    _require_connected(net, nodes)
    constants = {name: fields for name, fields in nodes.items() if text_in(fields, "kind") in ("CONSTANT", "ASSUME")}
    drafts, faults = Drafts(limits), Faults()
    for name, fields in nodes.items():
        if name not in constants:
            with faults.gather(fields[_BLOCK].line, name):
                draft = drafts.add(_draft(name, fields))
                draft.parents = tuple(each for each in list_in(fields, "parents") if each not in constants)
    faults.raise_any()
    for name, draft in drafts.items():
        if draft.kind != DECISION:  # a decision's table is a saved policy
            with faults.gather(draft.line, name):
                draft.numbers = numbers_of(drafts, draft, nodes[name], constants)
    faults.raise_any()
    fields = net.fields()
    header = model_header(prose_in(fields, "title") or net_name, prose_in(fields, "comment"))
    notes = unapplied_findings([name for name in drafts if {"evidence", "likelihood"} & set(nodes[name])])
    return assemble(header, drafts, path, "perfect", "as in Netica", notes=notes)


def _net_block(data: bytes) -> tuple[Statement, str]:
    """Return the file's one network, and its name."""
    items = parse(data, SLASH_COMMENTS).body or []
    if len(items) == 1 and items[0].body is not None:
        heading = re.fullmatch(r"bnet\s+(\w+)", items[0].text)
        if heading:
            return items[0], heading[1]
    raise InfluenceError("it must hold one 'bnet Name { ... };'; in Netica, save it as a .dne text file")


def _require_static(nodes: Mapping[str, NodeFields]) -> None:
    """Refuse links with time delays."""
    delayed = [name for name, fields in nodes.items() if set(list_in(fields, "delays")) - {"0"}]
    if delayed:
        raise nodes[delayed[0]]["delays"].error(
            f"the links into {listed(delayed)} have time delays, and temporal models are not read; "
            "expand the time in Netica, or write it with 'periods'"
        )


def _nodes(net: Statement) -> dict[str, NodeFields]:
    """Return each node's fields, with those that it inherits from its classes."""
    nodes: dict[str, NodeFields] = {}
    classes: dict[str, NodeFields] = {}
    for item in net.blocks():
        if not (heading := _NODE.fullmatch(item.text)):
            if re.search(r"\bnode\b", item.text):
                raise item.unexpected("'node Name {'")
            continue
        defines_class, own_name, inherited = heading.groups()
        fields: NodeFields = {}
        for name in words(inherited or ""):
            if name not in classes:
                raise item.error(unknown("class of nodes", name, classes))
            fields |= classes[name]
        group = classes if defines_class else nodes
        if own_name in group:
            raise item.error(f"another node is named {own_name} too; rename one of them")
        group[own_name] = fields | item.fields() | {_BLOCK: item}
    return nodes


def _require_connected(net: Statement, nodes: Mapping[str, NodeFields]) -> None:
    """Refuse a link that has lost its parent, which Netica keeps as a `param` block."""
    stubs = {item.text.split()[-1] for item in net.blocks() if item.text.startswith("param")}
    faults = Faults()
    for name, fields in nodes.items():
        if loose := [parent for parent in list_in(fields, "parents") if parent in stubs]:
            message = f"it has a disconnected link, from {listed(loose)}; reconnect or remove that in Netica"
            faults.add(message, fields["parents"].line, name)
    faults.raise_any()


def _draft(name: str, fields: NodeFields) -> Draft:
    """Return a node without its parents and numbers."""
    kind = text_in(fields, "kind") or "NATURE"
    if kind not in _KINDS:
        raise InfluenceError(f"it is of the kind {kind}, which is not read; connect or remove it in Netica")
    draft = Draft(name, _KINDS[kind], label=prose_in(fields, "title"), line=fields[_BLOCK].line)
    draft.description = prose_in(fields, "comment")
    continuous = text_in(fields, "discrete") == "FALSE"
    if levels := list_in(fields, "levels"):
        draft.levels = levels_in(levels)
    if draft.kind == UTILITY:
        return draft
    if continuous and len(levels) < 2 and {"probs", "functable", "equation"} & set(fields):
        raise InfluenceError(CONTINUOUS)
    draft.states = list_in(fields, "states")
    if draft.levels is not None:
        by_level = intervals(draft.levels) if continuous else tuple(map(show_number, draft.levels))
        draft.states = draft.states or by_level
        if len(draft.states) != len(by_level):
            raise InfluenceError(f"it has {len(draft.states)} states, but its levels make {len(by_level)}")
    elif not draft.states and "numstates" in fields:
        draft.states = numbered(numbers_in([text_in(fields, "numstates")])[0], "state")
    elif not draft.states and (titles := strings_in(fields, "statetitles")):
        draft.states = by_position(titles, numbered(len(titles), "state"))
    return draft
