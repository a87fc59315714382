"""Finding the switches between the probes of a line, and what changes at each."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from influence.analysis.sensitivity.axes import Axis
from influence.analysis.sensitivity.line import Line, Probe
from influence.analysis.sensitivity.thresholds.brackets import Bracket, Narrowing
from influence.analysis.strategies.advice import first_decision
from influence.analysis.strategies.choices import ChoiceNames
from influence.engine import Change
from influence.model import tolerance
from influence.model.formula.numerals import significant
from influence.model.json_types import JsonObject
from influence.model.tolerance import LONG_SUM_ROUNDING


class Switch(NamedTuple):
    """A value of the parameter at which the advice changes, with the optimum there.

    `changes` apply as the parameter rises past `at`. Along steps, `at` is the first step with the new advice.
    """

    at: float
    value: float
    changes: list[Change]
    first_before: str
    first_after: str

    def to_dict(self) -> JsonObject:
        return {**self._asdict(), "changes": [change._asdict() for change in self.changes]}


class Thresholds(NamedTuple):
    """Switches in rising order. Those of the decision `unfinished`, and of later ones, are not all there."""

    switches: list[Switch]
    unfinished: str | None


class _OpenBracket(NamedTuple):
    """A bracket whose ends first disagree at `decision`."""

    decision: str
    bracket: Bracket


class ThresholdSearch:
    """Finds the switches between probes of `line` that span `axis`. `names` names the first choices."""

    def __init__(self, line: Line, axis: Axis, names: ChoiceNames) -> None:
        self._line = line
        self._axis = axis
        self._names = names
        self._narrowing = Narrowing(line, axis)
        self._first_decision = first_decision(line.problem)
        self._turns = {name: turn for turn, name in enumerate(line.problem.diagram.decisions)}

    def find_all(self, probes: Sequence[Probe], most: int) -> Thresholds:
        """Return the switches among rising probes: all of the first decision's, and others until there are `most`."""
        at_once = max(self._line.batch_size(2 * most) // 2, 1)  # a bracket is cut in two places
        found = self._differing(_between(probes))
        while True:
            found.sort(key=self._urgency)
            count = max(most, sum(self._is_first(each.decision) for each in found))
            wide = [each for each in found[:count] if not self._narrowing.is_narrow(each.bracket)][:at_once]
            if not wide:
                break
            found = [each for each in found if each not in wide]
            for whole, parts in zip(wide, self._narrowing.split([each.bracket for each in wide])):
                found += self._differing_parts(whole, parts)
        narrow = self._merged([each.bracket for each in found[:count]])
        switches = []
        for start in range(0, len(narrow), at_once):
            switches += self._switches_in(narrow[start : start + at_once])
        return Thresholds(switches, found[count].decision if found[count:] else None)

    def _differing(self, brackets: Iterable[Bracket]) -> list[_OpenBracket]:
        return [_OpenBracket(decision, each) for each in brackets if (decision := self._differing_decision(each))]

    def _differing_parts(self, whole: _OpenBracket, parts: list[Bracket]) -> list[_OpenBracket]:
        """Return the parts whose ends disagree. Mostly a single one lies between the same two strategies."""
        for part in parts:
            if self._are_alike(part.near, whole.bracket.near) and self._are_alike(part.far, whole.bracket.far):
                return [whole._replace(bracket=part), *self._differing(each for each in parts if each is not part)]
        return self._differing(parts)

    def _are_alike(self, one: Probe, other: Probe) -> bool:
        """Return whether two probes are seen at a glance to have the same strategy."""
        if not self._line.is_continuous:
            return False
        return one.strategy is other.strategy or one.strategy.is_identical_to(other.strategy)

    def _urgency(self, found: _OpenBracket) -> tuple[int, float]:
        return self._turns.get(found.decision, len(self._turns)), found.bracket.near.at

    def find_nearest(self, probes: Sequence[Probe]) -> Switch | None:
        """Return the switch closest to the first of `probes`, which may rise or fall."""
        is_falling = probes[0].at > probes[-1].at
        for bracket in self._narrowed(_between(probes)):
            rising = bracket._replace(near=bracket.far, far=bracket.near) if is_falling else bracket
            if switches := self._switches_in([rising]):
                return switches[0]
        return None

    def _narrowed(self, brackets: Iterable[Bracket]) -> Iterator[Bracket]:
        """Yield, in order, a narrow bracket around each change of strategy within `brackets`."""
        for bracket in brackets:
            # Along a linear line it is quicker to see that two values never cross than to compare the strategies.
            if not self._line.is_linear and not self._differing_decision(bracket):
                continue
            if self._narrowing.is_narrow(bracket):
                yield bracket
            else:
                yield from self._narrowed(self._narrowing.split([bracket])[0])

    def _is_first(self, decision: str) -> bool:
        return self._first_decision is not None and decision == self._first_decision.name

    def _differing_decision(self, bracket: Bracket) -> str | None:
        """Return the first decision at which the strategies of the two ends disagree, if there is one."""
        line, near, far = self._line, bracket.near, bracket.far
        if self._are_alike(near, far):
            return None
        line.runner.require_time("locating the switching points", remedies=["ask for fewer points"])
        if self._first_decision and near.first_choice != far.first_choice:
            return self._first_decision.name
        return line.diff(near, far).first_decision() or line.diff(far, near).first_decision()

    def _merged(self, brackets: list[Bracket]) -> list[Bracket]:
        """Sort brackets and join those that touch: a strategy that is best at a single point makes one switch."""
        merged: list[Bracket] = []
        for bracket in sorted(brackets, key=lambda each: each.near.at):
            start = bracket.near.at
            if merged and not self._axis.step and start - merged[-1].far.at <= self._narrowing.tolerance(start):
                merged[-1] = Bracket(merged[-1].near, bracket.far)
            else:
                merged.append(bracket)
        return merged

    def _switches_in(self, brackets: Sequence[Bracket]) -> list[Switch]:
        places = self._narrowing.best_places(brackets)
        return [switch for bracket, at in zip(brackets, places) if (switch := self._switch_in(bracket, at))]

    def _switch_in(self, bracket: Bracket, at: float) -> Switch | None:
        """Return the switch in a narrow, rising bracket, given the best estimate of its place.

        A mere tie at an end of the range is none, and nor is a choice in a situation that arises on one side alone.
        """
        below, above = bracket.near, bracket.far
        if not self._axis.step:
            at = _rounded(at, bracket)
        if self._is_tie_at(self._axis.low, at, bracket) or self._is_tie_at(self._axis.high, at, bracket):
            return None
        if self._is_tie_at(0.0, at, bracket):
            at = 0.0
        if not self._line.diff(above, below).first_decision():
            return None
        changes = self._line.diff(below, above).changes()
        if not changes:
            return None
        before, after = self._names.name(below.first_choice), self._names.name(above.first_choice)
        return Switch(at, above.value, changes, before, after)

    def _is_tie_at(self, landmark: float, at: float, bracket: Bracket) -> bool:
        """Return whether a switch found `at` is so near `landmark` that both of its strategies are best there."""
        is_near = abs(at - landmark) <= tolerance.SWITCH_AT_LANDMARK * self._axis.width
        if not (self._line.is_continuous and is_near and self._axis.covers(landmark)):
            return False
        best = self._line.probe(landmark)
        return all(
            self._line.lead(best, end) <= LONG_SUM_ROUNDING * max(abs(best.value), abs(end.value))
            for end in (bracket.near, bracket.far)
        )


def _between(probes: Sequence[Probe]) -> Iterator[Bracket]:
    """Yield a bracket for each pair of neighbours."""
    for near, far in pairwise(probes):
        yield Bracket(near, far)


def _rounded(at: float, bracket: Bracket) -> float:
    """Return a round number if the bracket cannot tell it from `at`, and else `at` without its meaningless digits."""
    round_number = significant(at, 7)
    return round_number if abs(round_number - at) <= bracket.width / 2 else significant(at, 13)
