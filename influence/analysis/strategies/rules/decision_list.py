"""A decision's cases as a short decision list: rules in order, of which the first that fits is followed.

The shortest list is NP-hard to find, so a few are made by sequential covering and the shortest is kept.
Situations that never arise may fall under any rule, which is what keeps the conditions short.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from influence.analysis.strategies.rules.cases import Cases
from influence.analysis.strategies.rules.state_sets import name_count, states_text, with_gaps_closed
from influence.model.nodes import Node

FEW_RULES = 12  # up to so many, other ways to put them are tried
FEW_CASES = 200
MOST_NAMES = 2000  # of states, in all the conditions of a list
MOST_CELLS_READ = 5_000_000  # cases times inputs, summed over the rules
MOST_OPTIONS_TRIED = 3

Box = dict[int, np.ndarray]  # for some columns of the cases, the states that are let through


class Clause(NamedTuple):
    """A choice, and for some inputs the states in which it is made. With no conditions it always fits."""

    conditions: tuple[tuple[Node, np.ndarray], ...]
    choice: int

    @property
    def when(self) -> str:
        """The conditions in words."""
        texts = [f"{node.title} is {states_text(node, states)}" for node, states in self.conditions]
        has_alternatives = any(name_count(node, states) > 1 for node, states in self.conditions)
        return (", and " if has_alternatives else " and ").join(texts)

    def fits(self, cases: Cases) -> np.ndarray:
        """Return which of the cases meet the conditions."""
        names = [node.name for node in cases.inputs]
        return _inside(cases.states, {names.index(node.name): states for node, states in self.conditions})


def decision_list(cases: Cases, most: int) -> list[Clause] | None:
    """Return at most `most` rules that give every case its choice, or None if none so short is found."""
    reduced = cases.reduced()
    if len(reduced.inputs) <= 1:
        clauses = _by_one_input(reduced)
        return clauses if len(clauses) <= most and length(clauses) <= MOST_NAMES else None
    has_many_cases = len(reduced.choices) > FEW_CASES
    first = _cover(reduced, most, _commonest(reduced.choices)[0] if has_many_cases else None)
    if first is None or length(first) > MOST_NAMES:
        return None
    if len(first) > FEW_RULES or has_many_cases:
        return first
    views = [reduced]
    varying = cases.varying()
    if len(varying.choices) <= FEW_CASES and len(varying.inputs) > len(reduced.inputs):
        views.append(varying)
    others = [_cover(view, len(first), last) for view in views for last in _commonest(view.choices)]
    return min([*filter(None, others), first], key=length)


def length(clauses: list[Clause]) -> int:
    """Return how much there is to read: the number of rules, conditions and names of states."""
    return len(clauses) + sum(1 + name_count(*condition) for clause in clauses for condition in clause.conditions)


def first_fitting(clauses: list[Clause], cases: Cases) -> np.ndarray:
    """Return for each case the position of the rule that it falls under."""
    return np.argmax([clause.fits(cases) for clause in clauses], axis=0)


def _by_one_input(cases: Cases) -> list[Clause]:
    """Return a rule for each option, in the order of the states. These exclude each other."""
    if not cases.inputs:
        return [Clause((), int(cases.choices[0]))]
    (node,) = cases.inputs
    states = cases.states[:, 0]
    clauses = []
    for choice in dict.fromkeys(cases.choices[np.argsort(states)].tolist()):
        is_chosen = cases.choices == choice
        clauses.append(Clause(((node, with_gaps_closed(node, states[is_chosen], states[~is_chosen])),), choice))
    return clauses


def _cover(cases: Cases, most: int, last: int | None = None) -> list[Clause] | None:
    """Take the rule that settles most cases for its length, again and again. The option `last` is left to the end."""
    clauses: list[Clause] = []
    cells_read = 0
    while len(clauses) < most:
        if (cases.choices == cases.choices[0]).all():
            return [*clauses, Clause((), int(cases.choices[0]))]
        cells_read += cases.states.size
        if cells_read >= MOST_CELLS_READ:
            break
        candidates = list(_candidates(cases, last))
        choice, box = candidates[np.argmax([_inside(cases.states, box).sum() / len(box) for _, box in candidates])]
        clauses.append(Clause(tuple((cases.inputs[column], box[column]) for column in sorted(box)), choice))
        is_left = ~_inside(cases.states, box)
        cases = cases._replace(states=cases.states[is_left], choices=cases.choices[is_left])
    return None


def _candidates(cases: Cases, last: int | None) -> Iterator[tuple[int, Box]]:
    """Yield options, each with a box that holds none but its own cases."""
    for choice in _commonest(cases.choices[cases.choices != last]):
        ours, theirs = cases.states[cases.choices == choice], cases.states[cases.choices != choice]
        for seed in sorted({0, len(ours) // 2, len(ours) - 1}):
            box = _separating(ours[seed], theirs)
            for column in box:
                rest = {other: states for other, states in box.items() if other != column}
                wanted, barred = ours[_inside(ours, rest), column], theirs[_inside(theirs, rest), column]
                box[column] = with_gaps_closed(cases.inputs[column], wanted, barred)
            yield choice, box


def _commonest(choices: np.ndarray) -> list[int]:
    options, counts = np.unique(choices, return_counts=True)
    return options[np.argsort(-counts, kind="stable")][:MOST_OPTIONS_TRIED].tolist()


def _separating(case: np.ndarray, others: np.ndarray) -> Box:
    """Return a few of a case's states, which together tell it from all the `others`."""
    differs = others != case
    columns = []
    alike = differs
    while len(alike):
        columns.append(int(alike.sum(0).argmax()))
        alike = alike[~alike[:, columns[-1]]]
    for column in columns[:-1]:
        rest = [other for other in columns if other != column]
        if differs[:, rest].any(1).all():
            columns = rest
    return {column: case[[column]] for column in columns}


def _inside(states: np.ndarray, box: Box) -> np.ndarray:
    is_inside = np.ones(len(states), bool)
    for column, allowed in box.items():
        is_inside &= states[:, column] == allowed[0] if len(allowed) == 1 else np.isin(states[:, column], allowed)
    return is_inside
