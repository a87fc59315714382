"""Reading GeNIe's XDSL."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from influence.formats.common.combined_nodes import Rule, flatten_utilities, noisy_max, spread
from influence.formats.common.drafts import EXACT, Draft, Drafts
from influence.formats.common.importing import assemble, model_header
from influence.formats.common.states import certain
from influence.formats.common.xml_syntax import line_of, numbers_at, parse, text_at
from influence.formats.genie.padding import unpad
from influence.model.budget.limits import Limits
from influence.model.diagram import Model
from influence.model.errors import Faults, InfluenceError, listed, unknown
from influence.model.nodes import CHANCE, DECISION, UTILITY

_KINDS = {
    **dict.fromkeys(["cpt", "deterministic", "truthtable", "noisymax", "equation"], CHANCE),
    **dict.fromkeys(["utility", "mau", "maux"], UTILITY),
    "decision": DECISION,
}
_EXACT = f"property[@id='{EXACT}']"


def read(data: bytes, path: Path, limits: Limits) -> Model:
    """Return the model in an XDSL file."""
    root = parse(data, "smile")
    elements = root.findall("nodes/*")
    _require_static(elements)
    shown = {node.get("id"): node for node in root.iterfind("extensions/genie//node")}
    drafts, faults = Drafts(limits), Faults()
    for element in elements:
        with faults.gather(line_of(element), element.get("id")):
            if element.tag not in _KINDS:
                raise InfluenceError(f"<{element.tag}> nodes are not read; change its type to a general table in GeNIe")
            drafts.add(_draft(element, shown))
    faults.raise_any()
    rules = _fill_tables(drafts, elements)
    notes = flatten_utilities(drafts, rules) + _follow_agrum(root, drafts) + _ignored_domains(elements)
    unpad(drafts)
    return assemble(_header(root), drafts, path, "perfect", "as in GeNIe", notes=notes)


def _require_static(elements: list[Element]) -> None:
    """Refuse a dynamic network."""
    temporal = [each for each in elements if each.get("dynamic") in ("plate", "terminal", "init", "anchor")]
    if temporal:
        raise _draft(temporal[0], {}).error(
            f"it is one of {len(temporal)} nodes of a temporal plate, and those are not read; "
            "unroll the network in GeNIe, or write it with 'periods'"
        )


def _fill_tables(drafts: Drafts, elements: list[Element]) -> dict[str, Rule]:
    """Give the nodes their numbers. Return the rules of the utilities that combine others."""
    rules: dict[str, Rule] = {}
    faults = Faults()
    for element, draft in zip(elements, drafts.values()):
        with faults.gather(draft.line, draft.name):
            if element.tag in ("mau", "maux"):
                rules[draft.name] = _rule(drafts, draft, element)
            elif element.tag == "equation":
                _equation(drafts, draft, element, elements)
            elif element.tag == "noisymax":
                _noisy_max(drafts, draft, element)
            elif element.tag in ("deterministic", "truthtable"):
                draft.numbers = _deterministic(drafts, draft, text_at(element, "resultingstates").split())
            else:
                draft.numbers = numbers_at(element, "utilities" if draft.kind == UTILITY else "probabilities")
    faults.raise_any()
    return rules


def _equation(drafts: Drafts, draft: Draft, element: Element, elements: list[Element]) -> None:
    from influence.formats.genie.equations import define_equation

    for parent in (each for each in elements if each.get("id") in draft.parents):
        if parent.find("intervals") is not None or parent.find("pointvalues") is not None:
            raise InfluenceError(f"its parent {parent.get('id')} has numeric outcomes, which are not read; name them")
    define_equation(drafts, draft, element)


def _ignored_domains(elements: list[Element]) -> list[str]:
    """Return a note on the equation nodes that have bounds or intervals."""
    parts = ("definition[@lower]", "definition[@upper]", "discretization")
    names = [each.get("id", "") for each in elements if any(each.find(part) is not None for part in parts)]
    return [f"The bounds and intervals of {listed(names)} are not used: their equations hold in full."] if names else []


def _header(root: Element) -> Model:
    """Return the model's title and description. Without a comment, the text boxes describe it."""
    title = description = ""
    for genie in root.iterfind("extensions/genie"):
        title = genie.get("name", "")
        captions = [text_at(box, "caption") for box in genie.iterfind("textbox")]
        description = _prose(text_at(genie, "comment") or "\n\n".join(captions))
    return model_header(title, description, text_at(root, f"properties/{_EXACT}"))


def _follow_agrum(root: Element, drafts: Drafts) -> list[str]:
    """Reverse the parents in a file from aGrUM, which has the first fastest and not the last. Return notes on it."""
    app = next((genie.get("app", "") for genie in root.iterfind("extensions/genie")), "")
    if not app.startswith("aGrUM") or all(len(draft.parents) < 2 for draft in drafts.values()):
        return []
    if [int(part) for part in re.findall("[0-9]{1,9}", app)] > [3, 3, 1]:
        raise InfluenceError(f"the order in which {app} writes XDSL tables is not known; save it there as BIFXML")
    for draft in drafts.values():
        draft.parents = draft.parents[::-1]
    return [f"Its tables are read in the order of {app}, which wrote it; GeNIe would read them otherwise."]


def _draft(element: Element, shown: Mapping[str | None, Element]) -> Draft:
    """Return a node without its numbers. A state that is an interval or a number need have no name."""
    display = shown.get(element.get("id"), Element("node"))
    return Draft(
        element.get("id", ""),
        _KINDS.get(element.tag, CHANCE),
        tuple(state.get("id") or f"State{at}" for at, state in enumerate(element.iterfind("state"))),
        tuple(text_at(element, "parents").split()),
        label=text_at(display, "name"),
        description=_prose(text_at(display, "comment")),
        exact=text_at(element, _EXACT),
        line=line_of(element),
    )


def _prose(text: str) -> str:
    return text.replace("\\n", "\n")


def _deterministic(drafts: Drafts, draft: Draft, results: list[str]) -> np.ndarray | None:
    """Return the rows of a node that has one resulting state in each, or None if it lists none."""
    positions = {state: at for at, state in enumerate(draft.states)}
    if wrong := [state for state in results if state not in positions]:
        raise InfluenceError(unknown("resulting state", wrong[0], draft.states))
    drafts.reserve(draft, len(results) * len(draft.states))
    return certain([positions[state] for state in results], len(draft.states)) if results else None


def _noisy_max(drafts: Drafts, draft: Draft, element: Element) -> None:
    """Define a noisy-MAX node. Each parent's rows run from strongest to weakest, in the order of `strengths`."""
    sizes = [len(drafts[name].states) for name in draft.parents]
    parameters, strengths = numbers_at(element, "parameters"), numbers_at(element, "strengths")
    if parameters is None or not all(sizes) or parameters.size != (sum(sizes) + 1) * len(draft.states):
        raise InfluenceError("its parameters must be a distribution for each state of each parent, then the leak")
    ends = np.cumsum(sizes, dtype=int)
    *causes, leak = np.split(parameters.reshape(-1, len(draft.states)), ends)
    if strengths is not None:
        orders = np.split(strengths, ends)
        if [sorted(order) for order in orders] != [list(range(size)) for size in [*sizes, 0]]:
            raise InfluenceError("its strengths must list each state of each parent once, counting from 0")
        causes = [rows[np.argsort(order)] for rows, order in zip(causes, orders)]
    noisy_max(drafts, draft, causes, leak, first_wins=True)


def _rule(drafts: Drafts, draft: Draft, element: Element) -> Rule:
    """Return the rule of a MAU node, which has weights or an expression for each case of its discrete parents."""
    if len(set(draft.parents)) < len(draft.parents):
        raise InfluenceError("a parent is listed twice; list each once")
    parts = [name for name in draft.parents if drafts[name].kind == UTILITY]
    sizes = {name: len(drafts[name].states) for name in draft.parents if drafts[name].kind != UTILITY}
    cases = math.prod(sizes.values())
    in_each = f" in each of the {cases} cases of {listed(sizes)}" if sizes else ""
    if expressions := [(each.text or "").strip() for each in element.iter("expression")]:
        if len(expressions) != cases:
            raise InfluenceError(f"it has {len(expressions)} expressions; give one{in_each}")
        return partial(_computed, expressions, sizes)
    weights = numbers_at(element, "weights")
    if weights is None:
        weights = np.empty(0)
    if len(weights) != len(parts) * cases:
        raise InfluenceError(f"it has {len(weights)} weights for {len(parts)} parents{in_each}; give one for each")
    if not len(weights) or not sizes:
        return weights.tolist()
    by_case = weights.reshape(*sizes.values(), len(parts))
    by_part = {part: by_case[..., at] for at, part in enumerate(parts)}
    return partial(_weighted, by_part, list(sizes))


def _weighted(
    weights: Mapping[str, np.ndarray], discrete: Sequence[str], axes: tuple[str, ...], parts: Mapping[str, np.ndarray]
) -> np.ndarray:
    """Return the sum of `parts`, with weights that depend on the `discrete` parents."""
    return np.asarray(sum(spread(weights[name], discrete, axes) * values for name, values in parts.items()))


def _computed(
    expressions: Sequence[str], sizes: Mapping[str, int], axes: tuple[str, ...], parts: Mapping[str, np.ndarray]
) -> np.ndarray:
    """Return the value of the expression that applies in each case of the discrete parents."""
    from influence.formats.common.expression_syntax import GENIE, parse_one
    from influence.formats.common.expressions import ExpressionScope

    scope = ExpressionScope(GENIE)
    for name, values in parts.items():
        scope.add_number(name, values)
    cases = spread(np.arange(len(expressions)).reshape(tuple(sizes.values())), list(sizes), axes)
    result = np.zeros(())
    for case, expression in enumerate(expressions):
        result = np.where(cases == case, scope.number(parse_one(expression, GENIE)), result)
    return result
