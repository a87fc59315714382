"""What the search asks of the set of all strategies."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from attrs import frozen

from influence.engine.requirements.spaces.features import Features
from influence.model.strategy import Strategy

Divisible = Mapping[str, np.ndarray]  # for each continuous node, which of its states are intervals and not atoms
NOWHERE = np.zeros(0, int)


class Restriction(NamedTuple):
    """In one `row` of the policies, an option `is_forced`, or else it is ruled out."""

    row: int
    option: int
    is_forced: bool


@frozen(eq=False)
class Contender:
    """A way to act, with its features. It has no `strategy` if it uses more than its decisions know.

    In a graph of situations, it has the option that it takes in each, and the `flow` that reaches each.
    """

    vector: np.ndarray
    strategy: Callable[[], Strategy] | None
    options: np.ndarray = NOWHERE
    flow: np.ndarray = NOWHERE


Mixture = Sequence[tuple[float, Contender]]  # with each one's share


class Disagreement(NamedTuple):
    """Where the parts of a mixture disagree most. If it `is_divisible`, a cut-off could settle all that they do."""

    row: int
    option: int
    is_divisible: bool


class StrategySpace(Protocol):
    """All strategies of one network."""

    @property
    def features(self) -> Features:
        """What the entries of its candidates' vectors mean."""

    def best(self, weights: np.ndarray, restrictions: Sequence[Restriction]) -> tuple[float, Contender | None]:
        """Return a bound on `weights` times the features of any strategy so restricted, and the best candidate."""

    def keeps(self, candidate: Contender, restriction: Restriction) -> bool:
        """Return whether a candidate obeys a restriction wherever it goes."""

    def split(self, mixture: Mixture) -> Disagreement | None:
        """Return what to branch on, or None if there is nothing."""

    def rounded(self, mixture: Mixture, qualifies: Callable[[Contender], bool]) -> Iterator[Contender]:
        """Yield strategies that act much like a mixture."""


class UnbranchedSpace:
    """The rest of a `StrategySpace` that has only its `best`, and no rows to restrict."""

    def keeps(self, candidate: Contender, restriction: Restriction) -> bool:
        return True

    def split(self, mixture: Mixture) -> Disagreement | None:
        return None

    def rounded(self, mixture: Mixture, qualifies: Callable[[Contender], bool]) -> Iterator[Contender]:
        return iter(())
