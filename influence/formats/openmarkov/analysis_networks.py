"""Turning a decision analysis network (Díez, Luque and Bermejo, 2018) into an influence diagram with work-ups.

Its arcs into decisions give their order. What is known comes from variables that are always observed and from arcs
that reveal one. A restriction rules out pairs of states; where it leaves a variable no state, that one does not exist.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from influence.formats.common.combined_nodes import spread
from influence.formats.common.drafts import Draft, Drafts
from influence.model.errors import InfluenceError, listed
from influence.model.graph import CycleError, children_of, reachable, topological_order
from influence.model.nodes import CHANCE, DECISION, UTILITY
from influence.model.tables.node_values import NO_AND_YES
from influence.model.workups.binding import flag_name

ABSENT, UNSEEN = "does not exist", "not seen"
Link = tuple[str, str]


class Asymmetries(NamedTuple):
    """For each link, the states of its parent that reveal its child, and which pairs of their states are `allowed`."""

    always_observed: list[str]
    revealing: dict[Link, list[int]]
    allowed: dict[Link, np.ndarray]


class AnalysisNetwork:
    """Rewrites the drafts of such a network, or refuses by name what a diagram cannot say."""

    def __init__(self, drafts: Drafts, asymmetries: Asymmetries) -> None:
        self.drafts = drafts
        self.always_observed, self.revealing, self.allowed = asymmetries
        self.parents = {name: tuple(drafts[each].name for each in draft.parents) for name, draft in drafts.items()}
        self.children = children_of(self.parents)
        try:
            self.order = topological_order(self.parents)
        except CycleError as cycle:
            raise InfluenceError(f"the links form a cycle through {listed(cycle.args)}; remove one") from None
        self.seen = {*self.always_observed, *(child for _, child in self.revealing)}

    def lowered(self) -> Drafts:
        """Return the nodes, with the decisions in the order in which they are taken."""
        for name in self.seen:
            if self.drafts[name].kind != CHANCE:
                raise self.drafts[name].error("it is revealed or always observed, but is no chance node; remove that")
        for draft in self.drafts.values():
            if draft.kind != DECISION and draft.numbers is None:
                raise draft.error("in a decision analysis network, only tables and trees are read; make it one")
        decisions, tests = self._schedule()
        for test, host in tests.items():
            self._make_test(self.drafts[test], self.drafts[host])
        for name in self.order:
            if name in self.drafts and name not in tests:
                self._restrict(self.drafts[name])
        self._inform(decisions)
        for name in decisions:
            self.drafts[name] = self.drafts.pop(name)  # which moves it to the end
        return self.drafts

    # The order of the decisions.

    def _precedes(self, first: str, second: str) -> bool:
        return second in reachable(self.children, [first])

    def _schedule(self) -> tuple[list[str], dict[str, str]]:
        """Return the decisions that are in order, and for each of the others the decision whose test it is.

        A decision after which nothing can be seen loses nothing by waiting, so it goes last.
        """
        decisions = [name for name in self.order if self.drafts[name].kind == DECISION]
        early = [name for name in decisions if not self.seen.isdisjoint(reachable(self.children, [name]))]
        unordered = [pair for pair in combinations(early, 2) if not self._precedes(*pair)]
        tests = [name for name in early if any(name in pair for pair in unordered)]
        ordered = [name for name in early if name not in tests] + [name for name in decisions if name not in early]
        hosts = {}
        for test in tests:
            later = [name for name in ordered if name not in early or self._precedes(test, name)]
            if not later:
                raise self._not_a_test(test, "no decision comes after it")
            hosts[test] = later[0]
        for first, second in combinations(tests, 2):
            if hosts[first] == hosts[second] and self._precedes(first, second):
                raise self._not_a_test(first, f"it must be settled before {second}")
        return ordered, hosts

    def _not_a_test(self, decision: str, reason: str) -> InfluenceError:
        return self.drafts[decision].error(
            f"no path of links orders it among the other decisions, so it is read only as a test that may be done at "
            f"any time, but {reason}; add links that put the decisions in order"
        )

    def _make_test(self, decision: Draft, host: Draft) -> None:
        """Put a test of `host`, and its flag, in the place of a decision to look at one variable."""
        links = [link for link in self.revealing if link[0] == decision.name]
        if len(decision.states) != 2 or len(links) != 1 or len(self.revealing[links[0]]) != 1:
            raise self._not_a_test(decision.name, "it does not have two options, of which one reveals one variable")
        result, (doing,) = self.drafts[links[0][1]], self.revealing.pop(links[0])
        self._require_plain_result(decision, result, doing)
        axis = result.parents.index(decision.name)
        result.numbers = self.drafts.table(result).take(doing, axis)
        result.parents = tuple(name for name in result.parents if name != decision.name)
        flag = self.drafts.add(Draft(flag_name(result.name), states=NO_AND_YES, is_implied=True))
        for child in (self.drafts[name] for name in self.children[decision.name] if name != result.name):
            if child.kind != DECISION:
                child.numbers = self.drafts.table(child).take([1 - doing, doing], child.parents.index(decision.name))
                child.parents = tuple(flag.name if name == decision.name else name for name in child.parents)
        host.tests += (result.name,)
        del self.drafts[decision.name]

    def _require_plain_result(self, decision: Draft, result: Draft, doing: int) -> None:
        """Refuse a test unless its result is simply there to be looked at."""
        allowed = self.allowed.pop((decision.name, result.name), None)
        table = np.moveaxis(self.drafts.table(result), result.parents.index(decision.name), 0)
        is_absent_otherwise = allowed is not None and allowed[doing].all() and not allowed[1 - doing].any()
        affected = reachable(
            self.children,
            [name for name in self.children[decision.name] if self.drafts[name].kind == CHANCE and name != result.name],
        )
        if any({decision.name, result.name} & set(link) for link in self.allowed):
            reason = f"a restriction ties it or {result.name} to another variable"
        elif any(result.name in link for link in self.revealing) or result.name in self.always_observed:
            reason = f"{result.name} reveals another variable, or is revealed by one"
        elif any(self.drafts[name].kind == CHANCE for name in decision.parents) or affected & self.seen:
            reason = "it waits for a chance node, or changes what else is seen"
        elif self.children[result.name] if is_absent_otherwise else not np.array_equal(table[0], table[1]):
            reason = f"doing it changes {result.name}, or what depends on that"
        else:
            return
        raise self._not_a_test(decision.name, reason)

    # Restrictions.

    def _restrict(self, draft: Draft) -> None:
        """Apply the restrictions on a node, whose parents have theirs. One that may not exist gets a state for that."""
        restricting = [parent for parent, child in self.allowed if child == draft.name]
        axes = [*(restricting if draft.kind == DECISION else draft.parents), draft.name]
        is_allowed = np.ones([*(len(self.drafts[name].states) for name in axes[:-1]), len(draft.states) or 1], bool)
        is_absent = np.zeros(is_allowed.shape[:-1], bool)
        for parent in restricting:
            allowed = self.allowed[parent, draft.name]
            allowed = np.pad(
                allowed, [(0, len(self.drafts[parent].states) - len(allowed)), (0, 0)], constant_values=True
            )
            is_allowed &= spread(allowed, [parent, draft.name], axes)
            is_absent |= spread(np.logical_not(allowed.any(1)), [parent], axes[:-1])
        if draft.kind == DECISION:
            self._forbid(draft, tuple(restricting), is_allowed, is_absent)
            return
        for parent in draft.parents:
            is_absent |= spread(np.array(self.drafts[parent].states) == ABSENT, [parent], draft.parents)
        shape = [sum(state != ABSENT for state in self.drafts[name].states) for name in draft.parents]
        table = np.zeros(is_allowed.shape)
        table[*map(slice, shape)] = np.asarray(draft.numbers).reshape(*shape, -1)
        table[is_absent] = 0
        if table[~is_allowed].any():
            raise draft.error("its table gives a probability to a state that a restriction rules out; set that to 0")
        if draft.kind == CHANCE and is_absent.any():
            draft.states += (ABSENT,)
            table = np.concatenate([table, is_absent[..., None]], -1)
        draft.numbers = table

    def _forbid(self, decision: Draft, parents: tuple[str, ...], is_allowed: np.ndarray, is_absent: np.ndarray) -> None:
        """Add a utility that forbids the options that are ruled out."""
        if is_absent.any():
            decision.states += (ABSENT,)
            is_allowed = np.concatenate([is_allowed, is_absent[..., None]], -1)
        if not is_allowed.all():
            criterion = next((each.criterion for each in self.drafts.values() if each.criterion), None)
            numbers = np.where(is_allowed, 0, -np.inf)
            name = f"Restrictions on {decision.name}"
            self.drafts.add(Draft(name, UTILITY, (), (*parents, decision.name), numbers, criterion=criterion))

    # What is known when.

    def _inform(self, decisions: list[str]) -> None:
        """Give each decision, as its parents, what becomes known after the decision before it."""
        turns = {name: turn for turn, name in enumerate(decisions, 1)}  # from which each is known, where it exists
        turns |= {test: turns[name] for name in decisions for test in self.drafts[name].tests}
        observed: dict[str, int] = {}
        for name in self.order:
            causes = reachable(self.parents, [name]) if name in self.seen else set()
            earliest = max((turns[cause] for cause in causes.intersection(decisions)), default=0)
            if name in self.always_observed:
                observed[name] = turns[name] = earliest
                continue
            for source in (parent for parent, child in self.revealing if child == name):
                if source not in turns:
                    raise self.drafts[source].error(
                        f"it reveals {name}, but is not always known itself; this is not read"
                    )
                sight, turn = self._sight(source, name), max(earliest, turns[source])
                observed[sight] = turns[sight] = min(turn, observed.get(sight, turn))
        for turn, name in enumerate(decisions):
            decision = self.drafts[name]
            linked = [each for each in self.parents[name] if each in self.drafts and self.drafts[each].kind == CHANCE]
            if unknown := [each for each in linked if turns.get(each, turn + 1) > turn]:
                raise decision.error(
                    f"it has a link from {listed(unknown)}, which may be unknown then; remove the link"
                )
            decision.parents = tuple(sight for sight, when in observed.items() if when == turn)

    def _sight(self, source: str, name: str) -> str:
        """Return the node that shows what a link reveals: the variable itself, if hiding it would hide nothing."""
        draft, states = self.drafts[name], self.revealing[source, name]
        table = np.moveaxis(self.drafts.table(draft), draft.parents.index(source), 0)
        hidden = np.delete(table, states, 0)
        if all(np.count_nonzero(rows.reshape(-1, len(draft.states)).any(0)) <= 1 for rows in hidden):
            return name
        count = len(draft.states)
        shown = np.full((len(table), count), count)
        shown[states] = np.arange(count)
        sight = Draft(f"{name}, as {source} reveals it", CHANCE, (*draft.states, UNSEEN), (source, name))
        sight.numbers = np.eye(count + 1)[shown]
        return self.drafts.add(sight).name
