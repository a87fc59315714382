"""All strategies of a network as a layered graph of situations, on which the best by any weights is a rollback.

Each situation belongs to a row of a policy. Where several share a row, the rollback lets each choose for itself, and so
gives a bound and perhaps no strategy. A choice is an option in a situation; they are numbered layer by layer.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from influence.engine.requirements.spaces.features import Features
from influence.engine.requirements.spaces.protocol import NOWHERE, Contender, Disagreement, Mixture, Restriction
from influence.model.errors import LimitError
from influence.model.strategy import Strategy
from influence.model.tolerance import ROUNDING

TIE = ROUNDING / 100  # as a share of the value
MOST_CHOICES = 2_000_000
NONE_DIVISIBLE = np.zeros(1, bool)
StrategyMaker = Callable[[np.ndarray, np.ndarray], Strategy]  # from each situation's option, and whether it is reached


def too_many_situations() -> LimitError:
    """Return the refusal of a search that no more time or memory would allow."""
    remedies = ["have fewer periods or tests", "state the goal without the distribution of the total"]
    return LimitError("there are too many situations to search them one by one", remedies=remedies)


class SituationLayer(NamedTuple):
    """Situations that have equally many options. The first layer has one situation with one option: the start.

    Attributes:
        rows: The row of each situation, counted within the layer.
        is_allowed: For each situation and option, whether it avoids what is forbidden.
        onward: For each choice, the weight of each situation that it leads to, counted from the next layer's first.
        importance: What the flow into each situation is multiplied by to make a probability.
        is_divisible: Whether each situation has seen a continuous node in an interval, which could be divided.
        seen: In an ordinary diagram, the position of what each situation has just seen among all that it might.
    """

    rows: np.ndarray
    is_allowed: np.ndarray
    onward: csr_array
    importance: np.ndarray | float = 1.0
    is_divisible: np.ndarray = NONE_DIVISIBLE
    seen: np.ndarray = NOWHERE


class SituationGraph:
    """A `StrategySpace`. `yields` holds what each choice adds to each feature, for a unit of flow."""

    def __init__(
        self, layers: Sequence[SituationLayer], yields: csr_array, features: Features, to_strategy: StrategyMaker
    ) -> None:
        self.features, self.layers, self._to_strategy = features, layers, to_strategy
        self._yields, self._yields_by_feature = yields, yields.T.tocsr()
        self._inward = [layer.onward.T.tocsr() for layer in layers]
        self._starts = [0, *accumulate(len(layer.rows) for layer in layers)]
        self.choice_starts = [0, *accumulate(layer.is_allowed.size for layer in layers)]
        self._penalties = np.where(np.concatenate([layer.is_allowed.ravel() for layer in layers]), 0, -np.inf)

        def by_situation(values: Sequence[np.ndarray | float]) -> np.ndarray:
            return np.concatenate([np.broadcast_to(each, len(layer.rows)) for each, layer in zip(values, layers)])

        row_starts = [0, *accumulate(int(layer.rows.max(initial=-1)) + 1 for layer in layers)]
        self._rows = by_situation([start + layer.rows for start, layer in zip(row_starts, layers)])
        self._widths = by_situation([layer.is_allowed.shape[1] for layer in layers])
        self._importance = by_situation([layer.importance for layer in layers])
        self._is_divisible = by_situation([layer.is_divisible for layer in layers])
        self._first_choices = np.cumsum(self._widths) - self._widths
        self._row_count = row_starts[-1]
        self._members = np.argsort(self._rows, kind="stable")
        self._member_starts = np.searchsorted(self._rows[self._members], np.arange(self._row_count + 1))
        row_widths = self._widths[self._members[self._member_starts[:-1]]]
        self._first_cells = np.cumsum(row_widths) - row_widths  # a cell is an option in a row
        self._cell_count = int(row_widths.sum())
        self._is_exact = self._row_count == len(self._rows)  # so that every rollback gives a strategy
        self._ruled_out: dict[Restriction, np.ndarray] = {}

    def gains(self, weights: np.ndarray) -> np.ndarray:
        """Return what each choice adds to `weights` times the features, or minus infinity if it is not allowed."""
        return self._yields @ weights + self._penalties

    def vector(self, made: np.ndarray) -> np.ndarray:
        """Return the features of a strategy, from the flow through each choice."""
        return self._yields_by_feature @ made

    def best(self, weights: np.ndarray, restrictions: Sequence[Restriction]) -> tuple[float, Contender | None]:
        gains = self.gains(weights)
        if restrictions:
            gains[np.concatenate([self._choices_against(each) for each in restrictions])] = -np.inf
        values, options = np.zeros(len(self._rows)), np.zeros(len(self._rows), np.int32)
        for at in reversed(range(len(self.layers))):
            layer, start, end = self.layers[at], self._starts[at], self._starts[at + 1]
            own = gains[self.choice_starts[at] : self.choice_starts[at + 1]]
            own = (own + layer.onward @ values[end : end + layer.onward.shape[1]]).reshape(layer.is_allowed.shape)
            highest = values[start:end] = own.max(1)
            # Of options that differ by rounding the first is taken, so that like situations choose alike.
            options[start:end] = (own >= (highest - TIE * np.abs(highest))[:, None]).argmax(1)
        return float(values[0]), self._candidate(options) if values[0] > -np.inf else None

    def _situations_in(self, row: int) -> np.ndarray:
        return self._members[self._member_starts[row] : self._member_starts[row + 1]]

    def _choices_against(self, restriction: Restriction) -> np.ndarray:
        if restriction not in self._ruled_out:
            situations = self._situations_in(restriction.row)
            is_named = np.arange(self._widths[situations[0]]) == restriction.option
            options = np.flatnonzero(is_named != restriction.is_forced)
            self._ruled_out[restriction] = (self._first_choices[situations, None] + options).ravel()
        return self._ruled_out[restriction]

    def _candidate(self, options: np.ndarray) -> Contender:
        """Follow an option for each situation from the start."""
        flow, made = np.zeros(len(self._rows)), np.zeros(len(self._penalties))
        flow[0] = 1
        chosen = self._first_choices + options
        for at, inward in enumerate(self._inward):
            start, end = self._starts[at], self._starts[at + 1]
            made[chosen[start:end]] = flow[start:end]
            flow[end : end + inward.shape[0]] += inward @ made[self.choice_starts[at] : self.choice_starts[at + 1]]
        is_reached = flow > 0
        is_strategy = not self._penalties[chosen[is_reached]].any()
        if is_strategy and not self._is_exact:
            by_row = np.zeros(self._row_count, int)
            by_row[self._rows[is_reached]] = options[is_reached]
            is_strategy = bool((by_row[self._rows] == options)[is_reached].all())
        strategy = partial(self._to_strategy, options, is_reached) if is_strategy else None
        return Contender(self.vector(made), strategy, options, flow)

    def keeps(self, candidate: Contender, restriction: Restriction) -> bool:
        situations = self._situations_in(restriction.row)
        options = candidate.options[situations[candidate.flow[situations] > 0]]
        return bool(((options == restriction.option) == restriction.is_forced).all())

    def _cell_chances(self, mixture: Mixture) -> np.ndarray:
        """Return how likely a mixture is to take each option in each row. A part with no share counts a little."""
        chances = np.zeros(self._cell_count)
        for share, each in mixture:
            cells = self._first_cells[self._rows] + each.options
            chances += np.bincount(cells, max(share, ROUNDING) * each.flow * self._importance, self._cell_count)
        return chances

    def _likeliest_options(self, chances: np.ndarray) -> np.ndarray:
        """Return the first option of each row that has the highest chance."""
        widths = np.diff(self._first_cells, append=self._cell_count)
        is_highest = chances == np.repeat(np.maximum.reduceat(chances, self._first_cells), widths)
        cells = np.where(is_highest, np.arange(self._cell_count), self._cell_count)
        return np.minimum.reduceat(cells, self._first_cells) - self._first_cells

    def split(self, mixture: Mixture) -> Disagreement | None:
        chances = self._cell_chances(mixture)
        options = self._likeliest_options(chances)
        chances[self._first_cells + options] = 0
        dissent = np.add.reduceat(chances, self._first_cells)
        if not dissent.any():
            return None
        whole = np.where(self._is_divisible, 0, dissent) if self._is_exact else dissent
        row = int((whole if whole.any() else dissent).argmax())
        return Disagreement(row, int(options[row]), not whole.any())

    def rounded(self, mixture: Mixture, qualifies: Callable[[Contender], bool]) -> Iterator[Contender]:
        if not self._is_exact:
            yield self._candidate(self._likeliest_options(self._cell_chances(mixture))[self._rows])
            return
        for _, good in mixture:
            if qualifies(good):
                yield good
                others = [each for _, each in mixture if not qualifies(each)]
                yield from (self._spliced(good, other, qualifies) for other in others)

    def _spliced(self, good: Contender, other: Contender, qualifies: Callable[[Contender], bool]) -> Contender:
        """Return a strategy that qualifies, and acts like `other` in a run of the situations where they part ways."""
        parting = np.flatnonzero((good.flow > 0) & (other.flow > 0) & (good.options != other.options))
        shared = np.where(good.flow > 0, good.options, other.options)
        best, low, high = good, 0, len(parting)
        while high - low > 1:
            middle = (low + high) // 2
            options = shared.copy()
            options[parting[:middle]] = other.options[parting[:middle]]
            candidate = self._candidate(options)
            if qualifies(candidate):
                best, low = candidate, middle
            else:
                high = middle
        return best
