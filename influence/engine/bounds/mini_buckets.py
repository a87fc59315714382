"""An upper bound by elimination on a sum of small tables, in mini-buckets.

The total utility is a sum of terms. Each step replaces some by others whose expectation is no lower under any strategy,
until only a number is left. Decisions are taken to recall everything, so the bound holds under limited memory too.
"""

import math
from collections.abc import Collection
from functools import reduce

import numpy as np

from influence.engine.bounds.allowance import Allowance
from influence.engine.bounds.averaging import PLAN_CELLS_PER_RESULT_CELL, Averaging
from influence.engine.bounds.terms import ValueTerm, union
from influence.engine.sampling.histories import Histories
from influence.model.budget import costs
from influence.model.budget.limits import Limits
from influence.model.errors import LimitError
from influence.model.network import EVIDENCE, Network
from influence.model.nodes import UTILITY


class MiniBuckets:
    """A bound on the expected utility of a network, by terms of up to `most_cells`.

    The `typical` histories only steer each step to where it loses least: the bound is true whatever they are.
    """

    def __init__(
        self, network: Network, most_cells: float, typical: Histories, limits: Limits, allowance: Allowance
    ) -> None:
        self._network, self._typical, self._limits, self._allowance = network, typical, limits, allowance
        self._evidence = network.of_kind(EVIDENCE)
        self._ancestors: list[int] = []
        self._most_cells = most_cells

    def bound(self, largest_loss: float) -> float:
        """Return the bound, or refuse it once the allowance or the memory runs out.

        No cell of a utility counts as more than `largest_loss` below its highest, and a forbidden one as just that.
        """
        network = self._network
        self._limits.require("the bound", len(network.variables) ** 2 / 16)  # a bit for each earlier variable
        self._ancestors = _ancestors_with_recall(network)
        terms = [_raised(network, utility, largest_loss) for utility in network.of_kind(UTILITY)]
        for decision in reversed(network.decisions):
            terms = self._decided(terms, decision)
            self._limits.require("the bound", costs.BYTES_PER_TERM_CELL * sum(term.table.size for term in terms))
        return sum(self._expectation(term) for term in self._merged(terms, 0))

    def _decided(self, terms: list[ValueTerm], decision: int) -> list[ValueTerm]:
        """Return terms that the decision does not influence. Each mini-bucket of them gets its own best option."""
        network = self._network
        self._spend(costs.SECONDS_PER_BLANKET * len(terms))
        terms = self._regressed(terms, decision)
        others = [term for term in terms if decision not in term.variables]
        mini_buckets = self._merged([term for term in terms if decision in term.variables], self._most_cells)
        known = {decision}
        for earlier in network.decisions[: network.decisions.index(decision) + 1]:
            known.update(network.families[earlier])
        self._spend(costs.SECONDS_PER_ANCESTOR * len(known))
        averaged = [self._averaged(term, known) for term in mini_buckets]
        matched = self._matched(self._merged(averaged, self._most_cells), decision)
        return [*others, *(term.maximised(decision) for term in matched)]

    def _regressed(self, terms: list[ValueTerm], decision: int | None) -> list[ValueTerm]:
        """Return terms free of the decision's descendants, each replaced by its parents, from the last to the first.

        With no decision, that is done to all variables that the evidence says nothing about.
        """
        network = self._network
        done, waiting = [], list(terms)
        effects: dict[int, ValueTerm] = {}  # what was split off, gathered by its variable
        while waiting or effects:
            term = waiting.pop() if waiting else effects.pop(max(effects))
            last = self._last_variables(term, decision)
            if not last:
                done.append(term)
                continue
            variable = min(last, key=lambda at: network.cells({*term.variables, *network.parents[at]} - {at}))
            family = network.families[variable]
            added_cells = network.cells(set(family).difference(term.variables)) / network.sizes[variable]
            if term.table.size * added_cells > self._most_cells:
                for dropped, effect in self._least_missed(term, family):
                    self._spend_on(term.table.size)
                    term = term.maximised(dropped, effect)
                    own = ValueTerm((dropped,), effect)
                    effects[dropped] = effects[dropped].plus(own) if dropped in effects else own
                    if term.table.size * added_cells <= self._most_cells:
                        break
            cells = term.table.size * added_cells + network.cells(family)
            self._limits.require("the bound", costs.BYTES_PER_TERM_CELL * cells)
            self._spend(costs.SECONDS_PER_BLANKET * len(last))
            self._spend_on(term.table.size + cells)
            waiting.append(term.summed_with(ValueTerm(family, network.table(variable)), variable))
        return done

    def _last_variables(self, term: ValueTerm, decision: int | None) -> list[int]:
        """Return the decision's descendants in the term that influence neither the rest of it nor the evidence."""
        causes = 0
        for variable in (*term.variables, *self._evidence):
            causes |= self._ancestors[variable]
        last = [at for at in term.variables if not causes >> at & 1]
        return last if decision is None else [at for at in last if self._ancestors[at] >> decision & 1]

    def _least_missed(self, term: ValueTerm, kept: Collection[int]) -> list[tuple[int, np.ndarray]]:
        """Return the variables that the term can do without, each with its mean effect, by how little that loses.

        A term is no more than a variable's mean effect plus the most that the rest of it can be over that variable.
        """
        effects, losses = {}, {}
        droppable = [variable for variable in term.variables if variable not in kept]
        for variable, entries in zip(droppable, term.in_each_state(droppable, self._typical)):
            effects[variable] = entries.mean(1)
            rest = entries - effects[variable][:, None]
            losses[variable] = rest.max(0).mean() / math.log(len(entries))
        self._spend(costs.SECONDS_PER_TERM * len(droppable))
        return [(variable, effects[variable]) for variable in sorted(droppable, key=losses.__getitem__)]

    def _merged(self, terms: list[ValueTerm], most_cells: float) -> list[ValueTerm]:
        """Return the terms added up in groups. Each joins the group that it enlarges least, while that stays small."""
        groups: list[list[ValueTerm]] = []
        scopes: list[set[int]] = []
        cells = self._network.cells
        for term in sorted(terms, key=lambda each: -each.table.size):
            self._spend(costs.SECONDS_PER_BLANKET * len(scopes))
            growth = {
                at: cells(set(term.variables) - scope)
                for at, scope in enumerate(scopes)
                if cells(scope.union(term.variables)) <= max(most_cells, cells(scope))
            }
            if growth:
                best = min(growth, key=growth.__getitem__)
                groups[best].append(term)
                scopes[best].update(term.variables)
            else:
                groups.append([term])
                scopes.append(set(term.variables))
        self._limits.require("the bound", costs.BYTES_PER_TERM_CELL * sum(map(cells, scopes)))
        return [reduce(self._sum, reversed(group)) for group in groups]

    def _sum(self, first: ValueTerm, second: ValueTerm) -> ValueTerm:
        self._spend_on(2 * self._network.cells(union([first, second])))
        return first.plus(second)

    def _averaging(self, term: ValueTerm, known: set[int]) -> Averaging:
        mask = 0
        for variable in (*term.variables, *self._evidence):
            mask |= self._ancestors[variable] | 1 << variable
        past = {at for at in range(mask.bit_length()) if mask >> at & 1}
        self._spend(costs.SECONDS_PER_ANCESTOR * len(past))
        return Averaging(self._network, past, past - known - set(self._evidence), self._limits, self._allowance)

    def _averaged(self, term: ValueTerm, known: set[int]) -> ValueTerm:
        if known.issuperset(term.variables):
            return term
        averaging = self._averaging(term, known)
        whole = averaging.wholly(term, self._most_cells, PLAN_CELLS_PER_RESULT_CELL * self._most_cells)
        return whole or averaging.partly(term, self._most_cells)

    def _matched(self, terms: list[ValueTerm], decision: int) -> list[ValueTerm]:
        """Move amounts among mini-buckets, with no change to their sum, so that they tend to favour the same option."""
        if len(terms) < 2:
            return terms
        shared = set(terms[0].variables).intersection(*(term.variables for term in terms))
        self._spend_on(6 * sum(term.table.size for term in terms))
        self._spend(costs.SECONDS_PER_TERM * sum(len(term.variables) for term in terms))
        means = [term.mean(shared, self._typical) for term in terms]
        whole = reduce(ValueTerm.plus, means)
        rests = [term.plus(mean.times(-1)) for term, mean in zip(terms, means)]
        # The more a mini-bucket's preference varies, the more of the common preference it takes to outweigh that.
        spreads = np.array([rest.in_each_state([decision], self._typical)[0].std(0).mean() for rest in rests])
        shares = spreads / spreads.sum() if spreads.any() else np.full(len(terms), 1 / len(terms))
        return [rest.plus(whole.times(share)) for rest, share in zip(rests, shares)]

    def _expectation(self, term: ValueTerm) -> float:
        """Return no less than the expectation, given the evidence, of a term that no decision influences."""
        exact = self._averaging(term, set()).wholly(term, 1, PLAN_CELLS_PER_RESULT_CELL * self._most_cells)
        parts = [exact] if exact else self._regressed([term], None)
        return sum(float(self._averaged(part, set()).table.max()) for part in parts)

    def _spend_on(self, cells: float) -> None:
        self._spend(costs.SECONDS_PER_TERM + costs.SECONDS_PER_TERM_CELL * cells)

    def _spend(self, seconds: float) -> None:
        if not self._allowance.covers(seconds):
            raise LimitError("a tighter bound would pass the time limit")
        self._allowance.spend(seconds)


def _ancestors_with_recall(network: Network) -> list[int]:
    """Return each variable's ancestors as a mask of bits, with an arc from each decision to the next."""
    before = dict(zip(network.decisions[1:], network.decisions))
    masks: list[int] = []
    for position, parents in enumerate(network.parents):
        mask = 0
        for parent in (*parents, before[position]) if position in before else parents:
            mask |= masks[parent] | 1 << parent
        masks.append(mask)
    return masks


def _raised(network: Network, utility: int, largest_loss: float) -> ValueTerm:
    table = network.table(utility)
    highest = np.nan_to_num(table.max(), neginf=0)
    return ValueTerm(network.parents[utility], np.asarray(np.maximum(table, highest - largest_loss)))
