"""Best-first search over what has been seen, for work-ups whose lattice is too large.

Each situation has a lower bound, from the best strategy among the situations so far, and an upper bound: no test is
worth more than perfect information. A test whose upper bound is no better than stopping is never tried. Each round
opens the situations that the gap at the start owes most to, as AO* does one at a time. All values are weighted by
the chance of the situation, so those of a test's results simply add up.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from influence.engine.outcome import Outcome
from influence.engine.ties import first_best, term_sizes
from influence.engine.workups.repetition import RepetitionBound
from influence.engine.workups.worlds import Worlds
from influence.model import tolerance
from influence.model.budget import costs
from influence.model.budget.clock import GRACE_SECONDS, Deadline
from influence.model.budget.limits import Limits
from influence.model.strategy import Strategy
from influence.model.workups.flowchart import IMPOSSIBLE, SEE, TEST, Flowchart, StepTable

FEWEST_OPENED = 200  # in a round
GROWTH = 0.25  # of the situations opened so far, in a round
AIM = 0.1  # the share of the gap that a round works on
TIME_SHARE = 1 / 4  # of the time limit: the gap falls ever more slowly
FEW_SITUATIONS = 100_000  # which are all searched sooner than a better bound is found
NO_INTEGERS = np.zeros(0, np.int32)


class _Situations(NamedTuple):
    """For each situation: a code for what has been seen, a bit for each test done, and the chance of each world."""

    codes: np.ndarray
    done: np.ndarray
    beliefs: np.ndarray


class _Layer:
    """The situations after one number of tests, and the arcs, each a test, that lead on from those that are open.

    An arc's results are the `ends` from its place in `firsts` up to the next one's.
    """

    def __init__(self, world_count: int) -> None:
        self.situations = _Situations(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((0, world_count)))
        self.stopping = self.unopened = self.lower = self.upper = np.zeros(0)  # `unopened` bounds what has no arc yet
        self.starts = self.tests = self.firsts = self.ends = NO_INTEGERS
        self.arc_lower = self.arc_upper = np.zeros(0)
        self.by_code = NO_INTEGERS  # the positions of the situations, in the order of their codes

    def take_in(self, reached: _Situations) -> tuple[np.ndarray, _Situations]:
        """Add the situations that it lacks. Return the position of each that was reached, and those that are new."""
        codes, firsts, which = np.unique(reached.codes, return_index=True, return_inverse=True)
        places = np.searchsorted(self.situations.codes[self.by_code], codes)
        positions = np.concatenate([self.by_code, [-1]])[places]
        is_new = np.append(self.situations.codes, -1)[positions] != codes
        positions[is_new] = len(self.by_code) + np.arange(is_new.sum())
        self.by_code = np.insert(self.by_code, places[is_new], positions[is_new])
        new = _Situations(*(each[firsts[is_new]] for each in reached))
        self.situations = _Situations(*map(np.concatenate, zip(self.situations, new)))
        return positions[which], new

    def best_arcs(self) -> np.ndarray:
        """Return each situation's first best arc or, if stopping is as good, the number of arcs."""
        least = self.lower - tolerance.ROUNDING * term_sizes(self.lower)
        arcs = np.flatnonzero((self.arc_lower >= least[self.starts]) & (self.stopping < least)[self.starts])
        best = np.full(len(self.lower), len(self.starts))
        np.minimum.at(best, self.starts[arcs], arcs)
        return best

    def gaps(self, at: np.ndarray | slice) -> np.ndarray:
        """Return the distance between the bounds, which is finite even while all that was found is forbidden."""
        lower, upper = self.lower[at], self.upper[at]
        return np.subtract(upper, lower, out=np.where(upper > -np.inf, 1.0, 0.0), where=lower > -np.inf)

    def back_up(self, following: "_Layer") -> None:
        """Find its bounds from those of the next layer."""
        self.lower, self.upper = self.stopping.copy(), np.maximum(self.stopping, self.unopened)
        if len(self.starts):
            self.arc_lower = np.add.reduceat(following.lower[self.ends], self.firsts)
            self.arc_upper = np.add.reduceat(following.upper[self.ends], self.firsts)
            np.maximum.at(self.lower, self.starts, self.arc_lower)
            np.maximum.at(self.upper, self.starts, self.arc_upper)

    def results(self, arcs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the situations that some arcs lead to, and for each the position of its arc among those."""
        counts = np.concatenate([self.firsts, [len(self.ends)]])[arcs + 1] - self.firsts[arcs]
        owners = np.repeat(np.arange(len(arcs)), counts)
        return self.ends[np.arange(len(owners)) + (self.firsts[arcs] - np.cumsum(counts) + counts)[owners]], owners


def situation_count(result_counts: list[int], most: int) -> float:
    """Return in how many ways up to `most` tests can have turned out."""
    ways = np.ones(1)  # for each number of tests
    for count in result_counts:
        ways = np.convolve(ways, [1, count])[: most + 1]
    return float(ways.sum())


class WorkupSearch:
    """The search for one decision's work-up. It starts from a situation for each combination of its observations."""

    def __init__(self, worlds: Worlds, limits: Limits) -> None:
        self.worlds, self.limits = worlds, limits
        bits = {name: 1 << position for position, name in enumerate(worlds.workup.names)}
        self.needs = [sum(bits[name] for name in test.after) for test in worlds.workup.tests]
        self.most = worlds.workup.longest
        self.layers = [_Layer(len(worlds.prior)) for _ in range(self.most + 2)]
        seen = np.array([worlds.states[name] for name in worlds.observed], int).reshape(-1, len(worlds.prior))
        self.observations, which = np.unique(seen.T, axis=0, return_inverse=True)
        count = len(self.observations)
        self.strides = count * np.cumprod([1, *(len(each) + 1 for each in worlds.likelihoods[:-1])], dtype=np.int64)
        beliefs = worlds.prior * (np.ravel(which) == np.arange(count)[:, None])
        is_small = count * situation_count(list(map(len, worlds.likelihoods)), self.most) <= FEW_SITUATIONS
        self.repetition = None if is_small else RepetitionBound.of(worlds, beliefs)
        self._add(0, _Situations(np.arange(count), np.zeros(count, np.int64), beliefs))

    def solve(self) -> Outcome:
        """Search until the bounds meet, or until the limits are used up."""
        deadline, opened, work = Deadline(max(self.limits.seconds * TIME_SHARE, GRACE_SECONDS)), 0, 0
        bytes_each = costs.BYTES_PER_SEARCHED_RESULT + 8 * len(self.worlds.prior)
        results_each = sum(map(len, self.worlds.likelihoods))
        while True:
            for layer, following in zip(self.layers[-2::-1], self.layers[:0:-1]):
                layer.back_up(following)
            lower, upper = float(self.layers[0].lower.sum()), float(self.layers[0].upper.sum())
            is_proved = not tolerance.exceeds(upper, lower, tolerance.OPTIMALITY_GAP)
            results = sum(len(layer.ends) for layer in self.layers)
            work += results
            room = int((self.limits.memory / 2 / bytes_each - results) / results_each)
            share = work * costs.SECONDS_PER_SEARCHED_RESULT / deadline.seconds
            if is_proved or room < 1 or share > 1 or deadline.has_passed:
                strategy = Strategy(flowchart=self._flowchart())
                return Outcome(lower, lower if is_proved else upper, strategy, was_cut_short=deadline.has_passed)
            if self.limits.progress:
                self.limits.progress("searching the work-ups", share)
            for depth, chosen in enumerate(self._most_promising(min(FEWEST_OPENED + int(GROWTH * opened), room))):
                self._open(depth, chosen)
                opened += len(chosen)

    def _most_promising(self, count: int) -> list[np.ndarray]:
        """Return in each layer the situations to open: so many of the most pressing, and the best strategy's ends."""
        pressures = list(self._pressures())
        positive = np.concatenate([each[each > 0] for each in pressures])
        least = np.partition(positive, -count)[-count] if len(positive) > count else tolerance.TINY
        return [np.flatnonzero(each >= least) for each in pressures]

    def _pressures(self) -> Iterator[np.ndarray]:
        """Yield, layer by layer, how far each unopened situation's upper bound must fall for the round's aim."""
        needed = AIM * self.layers[0].gaps(slice(None))
        is_followed = np.ones(len(needed), bool)
        for layer, following in zip(self.layers[: self.most], self.layers[1:]):
            yield np.where(layer.unopened > layer.stopping, np.where(is_followed, np.inf, needed), 0)
            with np.errstate(invalid="ignore"):  # what is forbidden at best has no excess
                excess = layer.arc_upper - (layer.upper - needed)[layer.starts]
            arcs = np.flatnonzero(excess > 0)
            ends, owners = layer.results(arcs)
            gaps = following.gaps(ends)
            needed = np.zeros(len(following.lower))
            arc_gaps = np.bincount(owners, gaps + tolerance.TINY)
            np.maximum.at(needed, ends, excess[arcs][owners] * gaps / arc_gaps[owners])
            is_best = is_followed[layer.starts] & (layer.arc_lower == layer.lower[layer.starts])
            best_arcs = np.flatnonzero(is_best)
            first_arcs = best_arcs[np.unique(layer.starts[best_arcs], return_index=True)[1]]
            is_followed = np.zeros(len(needed), bool)
            is_followed[layer.results(first_arcs)[0]] = True

    def _test_bounds(self, done: np.ndarray, beliefs: np.ndarray) -> Iterator[np.ndarray]:
        """Yield for each test the most that doing it next could be worth, or minus infinity where it is not allowed."""
        sets, which = np.unique(done, return_inverse=True)
        informed, chances = self.worlds.perfect_information(beliefs, done), beliefs.sum(1)
        for test, needs in enumerate(self.needs):
            is_allowed = (sets >> test & 1 == 0) & (sets & needs == needs)
            price = np.where(is_allowed, self.worlds.price(sets | 1 << test, is_hopeful=True), -np.inf)
            yield informed + chances * price[which]

    def _open(self, depth: int, chosen: np.ndarray) -> None:
        """Give these situations an arc for each test that may be better than stopping."""
        layer = self.layers[depth]
        if not len(chosen):
            return
        codes, done, beliefs = (each[chosen] for each in layer.situations)
        layer.unopened[chosen] = -np.inf
        starts, tests, counts, reached = [], [], [], []
        for test, bound in enumerate(self._test_bounds(done, beliefs)):
            at = np.flatnonzero(bound > layer.stopping[chosen])
            after = beliefs[at, None] * self.worlds.likelihoods[test]
            arcs, results = np.nonzero(after.any(2))
            starts.append(chosen[at])
            tests.append(np.full(len(at), test))
            counts.append(np.bincount(arcs, minlength=len(at)))
            reached.append(
                (codes[at][arcs] + (results + 1) * self.strides[test], done[at][arcs] | 1 << test, after[arcs, results])
            )
        count = np.concatenate(counts)
        ends = self._add(depth + 1, _Situations(*map(np.concatenate, zip(*reached))))
        layer.starts = np.concatenate([layer.starts, *starts], dtype=np.int32)
        layer.tests = np.concatenate([layer.tests, *tests], dtype=np.int32)
        layer.firsts = np.concatenate([layer.firsts, len(layer.ends) + np.cumsum(count) - count], dtype=np.int32)
        layer.ends = np.concatenate([layer.ends, ends], dtype=np.int32)

    def _add(self, depth: int, reached: _Situations) -> np.ndarray:
        """Return the position of each situation in a layer, to which the new ones are added with their bounds."""
        layer = self.layers[depth]
        positions, new = layer.take_in(reached)
        sets, set_of = np.unique(new.done, return_inverse=True)
        best_option = self.worlds.option_values(new.beliefs, new.done).max(1)
        price = new.beliefs.sum(1) * self.worlds.price(sets)[set_of]
        layer.stopping = np.append(layer.stopping, best_option + price)
        unopened = np.full(len(new.done), -np.inf)
        for bound in self._test_bounds(new.done, new.beliefs) if depth < self.most else ():
            np.maximum(unopened, bound, out=unopened)
        if self.repetition and depth < self.most:
            repeating = price + self.repetition(new.beliefs, new.done, depth)
            np.minimum(unopened, repeating, out=unopened, where=price > -np.inf)
        layer.unopened = np.append(layer.unopened, unopened)
        return positions

    def _flowchart(self) -> Flowchart:
        """Return the strategy of the lower bounds."""
        table, worlds = StepTable(), self.worlds
        best_arcs = [layer.best_arcs() for layer in self.layers]

        def testing(depth: int, at: int) -> int:
            layer, arc = self.layers[depth], best_arcs[depth][at]
            _, done, beliefs = (each[at : at + 1] for each in layer.situations)
            if arc == len(layer.starts):
                values = worlds.option_values(beliefs, done)[0]
                return table.choose(worlds.decision.name, int(first_best(values, term_sizes(values))))
            test, ends = layer.tests[arc], iter(layer.ends[layer.firsts[arc] :])
            is_possible = (beliefs * worlds.likelihoods[test]).any(1)
            successors = [testing(depth + 1, next(ends)) if each else IMPOSSIBLE for each in is_possible]
            return table.fork(TEST, worlds.workup.names[test], successors)

        def observing(starts: np.ndarray, column: int) -> int:
            if column == len(worlds.observed):
                return testing(0, starts.item())
            name = worlds.observed[column]
            parts = [starts[self.observations[starts, column] == state] for state in range(worlds.size_of(name))]
            return table.fork(SEE, name, [observing(part, column + 1) if len(part) else IMPOSSIBLE for part in parts])

        return table.flowchart(observing(np.arange(len(self.observations)), 0))
