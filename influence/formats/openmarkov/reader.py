"""Reading OpenMarkov's ProbModelXML, in its versions 0.2 and 1.0."""

import html
import math
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
from attrs import evolve

from influence.formats.common.combined_nodes import Rule, flatten_utilities
from influence.formats.common.drafts import CONTINUOUS, Draft, Drafts
from influence.formats.common.importing import assemble
from influence.formats.common.xml_syntax import line_of, numbers_at, parse, text_at
from influence.formats.openmarkov.analysis_networks import AnalysisNetwork, Asymmetries
from influence.formats.openmarkov.criteria import read_criteria
from influence.formats.openmarkov.potentials import define, listed_in, mentioned_in, values_of
from influence.model.budget.limits import Limits
from influence.model.diagram import Model
from influence.model.errors import Fault, Faults, InfluenceError, listed, unknown
from influence.model.graph import children_of, reachable
from influence.model.nodes import CHANCE, DECISION, UTILITY
from influence.model.specification.specification import Memory

_MEMORIES: dict[str, Memory] = {
    "BayesianNetwork": "perfect",
    "InfluenceDiagram": "perfect",
    "LIMID": "limited",
    "DAN": "perfect",
}
_OTHER_TYPES = {"MID": "a Markov influence diagram, which is temporal"}


def read(data: bytes, path: Path, limits: Limits) -> Model:
    """Return the model in a ProbModelXML file."""
    root = parse(data, "ProbModelXML")
    if (net := root.find("ProbNet")) is None:
        raise InfluenceError("it holds no <ProbNet>; check that it is the right file")
    if (kind := net.get("type", "")) not in _MEMORIES:
        what = f"{kind} ({_OTHER_TYPES[kind]})" if kind in _OTHER_TYPES else kind or "not given"
        message = f"its type is {what}, and only {listed(_MEMORIES)} are read; rebuild it as one of those"
        raise InfluenceError(Fault(message, line=line_of(net)))
    drafts, faults = Drafts(limits), Faults()
    for element in net.iterfind("Variables/Variable"):
        with faults.gather(line_of(element), element.get("name")):
            drafts.add(_variable(element))
    faults.raise_any()
    always_observed = [each.get("name", "") for each in net.iterfind("Variables/Variable[AlwaysObserved]")]
    asymmetries = Asymmetries(always_observed, {}, {}) if kind == "DAN" else None
    _add_links(drafts, net, asymmetries, faults)
    potentials = [*net.iterfind("Potentials/Potential"), *root.iterfind("Policies/Potential")]
    rules, imposed = _fill_tables(drafts, potentials, faults)
    header, notes = read_criteria(drafts, root)
    notes += flatten_utilities(drafts, rules)
    if asymmetries:
        if imposed:
            raise drafts[imposed[0]].error("a policy is imposed on it, which is not read in a DAN; remove the policy")
        drafts = AnalysisNetwork(drafts, asymmetries).lowered()
    if imposed:
        if kind == "InfluenceDiagram":
            _remember(drafts, imposed)
        notes.append(f"The file imposes a policy on {listed(imposed)}, which is followed, not optimised.")
    if root.find("Evidence//Finding") is not None:
        notes.append("The findings saved in the file are not applied; give them as evidence, or fix the decisions.")
    header = evolve(header, description=_comment(net))
    reason = f"as in OpenMarkov for the type {kind}"
    return assemble(header, drafts, path, _MEMORIES[kind], reason, in_order=kind == "DAN", notes=notes)


def _comment(element: Element) -> str:
    """Return an element's comment, which is HTML, as plain text."""
    without_tags = re.sub(r"<[^<>]*>", "", text_at(element, "Comment"))
    return " ".join(html.unescape(without_tags).split())


def _variable(element: Element) -> Draft:
    """Return a node without its parents and numbers."""
    if (role := element.get("role", CHANCE)) not in (CHANCE, DECISION, UTILITY):
        raise InfluenceError(unknown("role", role, [CHANCE, DECISION, UTILITY]))
    if "timeSlice" in element.attrib:
        raise InfluenceError("it belongs to a time slice, and temporal models are not read; write it with 'periods'")
    if role != UTILITY and element.get("type") == "numeric":
        raise InfluenceError(CONTINUOUS)
    return Draft(
        element.get("name", ""),
        role,
        () if role == UTILITY else tuple(state.get("name", "") for state in element.iterfind("States/State")),
        description=_comment(element),
        criterion=next((each.get("name") for each in element.iterfind("Criterion")), None),
        line=line_of(element),
    )


def _add_links(drafts: Drafts, net: Element, asymmetries: Asymmetries | None, faults: Faults) -> None:
    """Give the nodes their parents, and add to the `asymmetries` of a decision analysis network."""
    for link in net.iterfind("Links/Link"):
        with faults.gather(line_of(link)):
            ends = [drafts[each.get("name", "")] for each in link.iterfind("Variable")]
            if len(ends) != 2 or ends[0] is ends[1] or link.get("directed") in ("false", "0"):
                raise InfluenceError("a link must be directed, from one variable to another")
            if asymmetries:
                _add_asymmetries(link, ends[0], ends[1], asymmetries)
            elif link.find("Potential") is not None or link.find("RevelationCondition") is not None:
                raise ends[1].error(f"its link from {ends[0].name} has a restriction, as in a DAN; remove that")
            if ends[0].name not in ends[1].parents:
                ends[1].parents += (ends[0].name,)
    faults.raise_any()


def _add_asymmetries(link: Element, parent: Draft, child: Draft, asymmetries: Asymmetries) -> None:
    """Add the states of a link's parent that reveal its child, and the pairs of states that the link allows."""
    for condition in link.iterfind("RevelationCondition/*"):
        if (state := condition.get("name", "")) not in parent.states:
            raise parent.error(f"where it reveals {child.name}, {unknown('state', state, parent.states)}")
        asymmetries.revealing.setdefault((parent.name, child.name), []).append(parent.states.index(state))
    if (potential := link.find("Potential")) is not None:
        names, values = listed_in(potential), numbers_at(potential, "Values")
        shape = len(parent.states), len(child.states)
        if values is None or sorted(names) != sorted([parent.name, child.name]) or values.size != math.prod(shape):
            raise child.error(f"the restriction from {parent.name} needs a 0 or 1 for each pair of their states")
        table = values.reshape(shape, order="F" if names[0] == parent.name else "C")
        asymmetries.allowed[parent.name, child.name] = table > 0


def _fill_tables(drafts: Drafts, potentials: list[Element], faults: Faults) -> tuple[dict[str, Rule], list[str]]:
    """Give the nodes their tables. Return the rules of the utilities, and the decisions that have a policy."""
    rules: dict[str, Rule] = {}
    imposed, filled = [], set()
    for potential in potentials:
        owners = listed_in(potential)
        with faults.gather(line_of(potential), next(iter(owners), None)):
            if not owners:
                raise InfluenceError("this potential names no variable; remove it")
            draft = drafts[owners[0]]
            if draft.name in filled:
                raise InfluenceError("it has a second potential; keep one")
            filled.add(draft.name)
            own = [drafts[name].name for name in mentioned_in(potential) if name != draft.name]
            draft.parents, draft.line = tuple(dict.fromkeys([*own, *draft.parents])), line_of(potential)
            if draft.kind == DECISION:
                draft.kind = CHANCE
                imposed.append(draft.name)
            if draft.kind == CHANCE:
                define(drafts, draft, potential)
            else:
                rules[draft.name] = _rule(drafts, draft, potential)
    faults.raise_any()
    return rules, imposed


def _rule(drafts: Drafts, draft: Draft, potential: Element) -> Rule:
    """Return a utility's rule. As in OpenMarkov, a sum or a product is of all its parents, whichever it lists."""
    parts = [name for name in draft.parents if drafts[name].kind == UTILITY]
    kind = potential.get("type")
    if kind in ("Sum", "Product") and len(parts) == len(draft.parents):
        return [1.0] * len(parts) if kind == "Sum" else _product
    mentioned = set(mentioned_in(potential))
    if kind != "Uniform" and (unused := [name for name in parts if name not in mentioned]):
        raise InfluenceError(
            f"its potential leaves out the utility {unused[0]}, which would then count for nothing; "
            "make it a sum or a product, or remove the link"
        )
    return partial(values_of, drafts, draft, potential)


def _product(axes: tuple[str, ...], parts: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.asarray(math.prod(parts.values(), start=1.0))


def _remember(drafts: Drafts, imposed: list[str]) -> None:
    """Let later decisions know each imposed one, which has become a chance node, and all that it saw."""
    children = children_of({name: [each for each in draft.parents if each in drafts] for name, draft in drafts.items()})
    for name in imposed:
        for later in (drafts[each] for each in reachable(children, [name])):
            if later.kind == DECISION:
                later.parents = tuple(dict.fromkeys([*later.parents, *drafts[name].parents, name]))
