"""An inspection: a lot, a test and payoffs, and the diagram that it stands for."""

from collections.abc import Mapping
from functools import partial
from typing import TypedDict

import numpy as np
from attrs import field, frozen

from influence.model.budget.limits import MAX_STATES, MAX_UTILITY
from influence.model.distributions.discrete import hypergeometric
from influence.model.distributions.lot_sampling import counts_scope, sampling_of
from influence.model.errors import Faults, InfluenceError
from influence.model.formula.evaluation import NOT_FINITE, evaluate_condition, evaluate_utility
from influence.model.formula.numerals import rate_complaint, show_number
from influence.model.formula.parsing import Cell, Formula, names_in
from influence.model.formula.scope import ParameterValues, Scope, numbers_in
from influence.model.specification.declarations import Chance, Decision, Parameter, Range, Utility
from influence.model.specification.definitions import Computed, Definition, Distribution, Split, Value
from influence.model.specification.immutable import frozen_dict
from influence.model.tolerance import ROUNDING

DEFECTIVE, DRAWN, FOUND, VERDICT, PAYOFF, SAMPLING = "defective", "drawn", "found", "verdict", "payoff", "sampling"
ACCEPT, REJECT = "accept", "reject"
UNSEEN = ("remaining", "missed")  # counts that are no nodes
COUNTS = (DEFECTIVE, DRAWN, FOUND, *UNSEEN)
# The keys that are parameters, each with its label and its default.
NUMBERS: dict[str, tuple[str, Cell | None]] = {
    "lot_size": ("Units in the lot", None),
    "sensitivity": ("Chance that a defective unit tests positive", 1.0),
    "specificity": ("Chance that a good unit tests negative", 1.0),
    "max_draws": ("Most units to draw", Formula.parse("lot_size")),
    "draw_cost": ("Cost of drawing and testing a unit", None),
    "stage_cost": ("Cost of each batch drawn", 0.0),
}
_SAMPLING_PARAMETERS = ("lot_size", "sensitivity", "specificity")


class NodesByKind(TypedDict):
    """The keywords that give a model its nodes."""

    chance: Mapping[str, Chance]
    decisions: Mapping[str, Decision]
    utilities: Mapping[str, Utility]


@frozen(kw_only=True)
class Inspection:
    """A model's `inspection` block.

    `payoffs` has `accept`, then each disposal. `keys` are the model's parameters that are written in this block.
    """

    payoffs: Mapping[str, Cell] = field(converter=frozen_dict)
    replacement: bool = False
    conforming: Formula | None = None
    keys: tuple[str, ...] = ()
    lines: Mapping[str, int | None] = field(factory=dict, eq=False, converter=frozen_dict)

    def nodes(self, prior: Definition) -> NodesByKind:
        """Return the nodes that it stands for. `prior` defines the number of defective units."""
        lot = Range(0.0, Formula.parse("lot_size"))
        sample = Range(0.0, Formula.parse("max_draws"))
        cases = {name: self._payoff(name) for name in self.payoffs}
        cost = Value(text="-draw_cost * drawn - (stage_cost if drawn > 0 else 0)")
        return {
            "chance": {
                DEFECTIVE: Chance(label="Defective units in the lot", states=lot, definition=prior, line=prior.line),
                FOUND: Chance(label="Positives found", states=sample, definition=self._found()),
            },
            "decisions": {
                DRAWN: Decision(label="Units drawn", options=sample),
                VERDICT: Decision(label="Verdict", options=tuple(self.payoffs), observes=(DRAWN, FOUND)),
            },
            "utilities": {
                SAMPLING: Utility(label="Cost of sampling", definition=cost),
                PAYOFF: Utility(label="Payoff", definition=Split(on=VERDICT, cases=cases)),
            },
        }

    def _found(self) -> Definition:
        """Return the definition of the number of positives in the sample."""
        if self.replacement:
            rate = "defective / lot_size * sensitivity + (1 - defective / lot_size) * (1 - specificity)"
            return Distribution(formula=Formula.parse(f"binomial(drawn, min({rate}, 1))"))
        text = "the positives that the test gives in a sample drawn without replacement"
        return Computed(text=text, names=(DEFECTIVE, DRAWN, *_SAMPLING_PARAMETERS, "max_draws"), compute=_found_rows)

    def _payoff(self, name: str) -> Definition:
        """Return the definition of one verdict's payoff."""
        cell = self.payoffs[name]
        line = self.lines.get(name)
        text = cell.text if isinstance(cell, Formula) else show_number(cell)
        names = [each for each in names_in(cell) if each not in UNSEEN]
        if _uses_unseen_counts(cell):
            names += [DEFECTIVE, DRAWN, FOUND, *_SAMPLING_PARAMETERS]
        return Computed(text=text, names=tuple(dict.fromkeys(names)), compute=partial(_payoff_rows, cell), line=line)

    def check(self, parameters: Mapping[str, Parameter], values: ParameterValues, faults: Faults) -> None:
        """Refuse wrong numbers at once, since they set the states of its nodes."""
        if any(np.ndim(value) for value in values.values()):
            raise InfluenceError("an inspection takes one value of each parameter at a time")
        lot_size = float(values["lot_size"])
        for name in NUMBERS:
            if not np.isfinite(values[name]):  # it has its own fault already
                continue
            if complaint := self._complaint(name, float(values[name]), lot_size):
                faults.add(complaint, parameters[name].line, name)
                if name == "lot_size":  # other numbers may follow from it
                    break
        faults.raise_any()
        scope = {**values, **counts_scope(np.arange(round(lot_size) + 1), 0, 0)}
        for name, cell in self.payoffs.items():
            with faults.gather(self.lines.get(name), name):
                require_finite(evaluate_utility(cell, scope), scope)
        if self.conforming:
            with faults.gather(self.lines.get("conforming"), "conforming"):
                require_finite(evaluate_condition(self.conforming, scope), scope)
        faults.raise_any()

    def _complaint(self, name: str, value: float, lot_size: float) -> str:
        """Return what is wrong with the value of one of its `NUMBERS`, or an empty text."""
        if name in ("sensitivity", "specificity"):
            return rate_complaint(value)
        if name in ("draw_cost", "stage_cost"):
            return _cost_complaint(value)
        least = 1 if name == "lot_size" else 0
        if abs(value - round(value)) > ROUNDING * abs(value) or not least <= value < MAX_STATES:
            return f"it must be a whole number from {least} to {MAX_STATES - 1:,}, not {show_number(value)}"
        if round(value) > np.rint(lot_size) >= 1 and not self.replacement:
            return f"{value:,.0f} draws are more than the lot of {lot_size:,.0f} holds; lower max_draws"
        return ""


def _cost_complaint(value: float) -> str:
    if value > MAX_UTILITY:
        return f"{value:g} is past the limit of {MAX_UTILITY:g}; use a larger unit"
    if value < 0:
        return f"a cost is subtracted, so write it as {-value:g}, not {value:g}"
    return ""


def require_finite(result: np.ndarray, scope: Scope) -> np.ndarray:
    """Return `result`, or refuse a NaN in it by naming the counts in `scope` at which it occurs."""
    wrong = np.isnan(result)
    if wrong.any():
        names = [name for name in (DEFECTIVE, DRAWN, FOUND) if name in scope]
        wrong, *counts = np.broadcast_arrays(wrong, *(numbers_in(scope, name) for name in names))
        first = wrong.argmax()
        place = ", ".join(f"{name} = {count.flat[first]:.0f}" for name, count in zip(names, counts))
        raise InfluenceError(f"where {place}, {NOT_FINITE}")
    return result


def _uses_unseen_counts(cell: Cell) -> bool:
    return any(name in UNSEEN for name in names_in(cell))


def _found_rows(scope: Scope) -> np.ndarray:
    """Return P(found | defective, drawn), for a sample drawn without replacement."""
    sampling = sampling_of(scope, replacement=False)
    lots, lot_positions = _distinct_counts(scope, DEFECTIVE)
    samples, sample_positions = _distinct_counts(scope, DRAWN)
    max_draws = round(float(numbers_in(scope, "max_draws")))
    table = np.zeros((len(lots), len(samples), max_draws + 1))
    for position, drawn in enumerate(samples.tolist()):
        table[:, position, : drawn + 1] = sampling.found(lots, drawn)
    return table[lot_positions, sample_positions]


def _payoff_rows(cell: Cell, scope: Scope) -> np.ndarray:
    """Return the payoff, averaged over the counts that are no nodes. It is 0 where the counts cannot go together."""
    if not _uses_unseen_counts(cell):
        payoffs = evaluate_utility(cell, scope)
        if FOUND in scope and DRAWN in scope:
            payoffs = np.where(numbers_in(scope, FOUND) <= numbers_in(scope, DRAWN), payoffs, 0.0)
        return payoffs[..., None]
    lots, lot_positions = _distinct_counts(scope, DEFECTIVE)
    samples, sample_positions = _distinct_counts(scope, DRAWN)
    found = numbers_in(scope, FOUND).astype(int)
    table = np.zeros((len(lots), len(samples), max(samples[-1], found.max()) + 1))
    for position, drawn in enumerate(samples.tolist()):
        table[:, position, : drawn + 1] = _expected_payoffs(cell, scope, lots, drawn)
    return table[lot_positions, sample_positions, found][..., None]


def _expected_payoffs(cell: Cell, scope: Scope, lots: np.ndarray, drawn: int) -> np.ndarray:
    """Return the mean payoff after so many draws, by the lot's defective units and the positives found."""
    sampling = sampling_of(scope, replacement=False)
    chance = np.zeros((len(lots), drawn + 1))
    total = np.zeros_like(chance)
    for held in range(min(drawn, lots[-1]) + 1):  # the axes are defective, missed and found
        missed = np.arange(held + 1)[:, None]
        counts = counts_scope(lots[:, None, None], drawn, np.arange(drawn + 1), held, missed)
        weights = hypergeometric(held, sampling.lot_size, counts[DEFECTIVE], drawn) * sampling.results(held, drawn)
        payoffs = np.where(weights > 0, evaluate_utility(cell, {**scope, **counts}), 0)
        chance += weights.sum(1)
        total += (weights * payoffs).sum(1)
    return np.divide(total, chance, out=np.zeros_like(total), where=chance > 0)


def _distinct_counts(scope: Scope, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct values of a count, and the position among them of each value in `scope`."""
    counts = numbers_in(scope, name)
    distinct = np.unique(counts).astype(int)
    return distinct, np.asarray(np.searchsorted(distinct, counts))
