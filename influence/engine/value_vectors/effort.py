"""How much work the gap between a strategy and its upper bound is worth."""

import math

import numpy as np

from influence.engine.horizons.transitions import DOOMED
from influence.model.budget.clock import Deadline
from influence.model.budget.limits import Limits
from influence.model.errors import LimitError
from influence.model.tolerance import NEGLIGIBLE_GAP, SMALL_GAP

SMALL_GAP_TIME_SHARE = 1 / 6  # of the time limit, which is all that closing a small gap is worth
LAST_PASSES = 3  # that may try to close a negligible gap
LONG_PASS_SECONDS = 1.0  # such a pass is made only if the one before has halved that gap


class OutOfTimeError(LimitError):
    """A job that the clock, and no estimate, has ended."""


def seconds_worth_spending(limits: Limits, value: float, bound: float) -> float:
    """Return the time that a search may take in all, with the bounds as they are."""
    is_small = bound - value <= SMALL_GAP * abs(bound) < math.inf
    return limits.seconds * (SMALL_GAP_TIME_SHARE if is_small else 1)


def largest_term(vectors: np.ndarray) -> float:
    """Return the size of the best values in any state. A value near zero may be what is left of such terms."""
    best = vectors.max(0)
    return float(np.abs(best).max(initial=0, where=best > DOOMED))


class Effort:
    """Decides whether another pass is worth its cost: by estimates, so a busy machine answers like an idle one."""

    def __init__(self, limits: Limits, memory: float, seconds: float) -> None:
        self.limits, self.deadline = limits, Deadline(limits.seconds)
        self.memory = memory  # held throughout
        self.seconds = seconds  # spent so far
        self.was_cut_short = False
        self._last_passes, self._gap = LAST_PASSES, math.inf

    def allows(self, cost: tuple[float, float], value: float, bound: float, most_seconds: float = math.inf) -> bool:
        """Return whether to make a pass of this cost, in bytes and seconds, with the bounds as they are."""
        memory, seconds = cost
        most_seconds = min(seconds_worth_spending(self.limits, value, bound), most_seconds)
        if self.memory + memory > self.limits.memory or self.seconds + seconds > most_seconds:
            return False
        if bound - value <= NEGLIGIBLE_GAP * abs(bound):
            if seconds > LONG_PASS_SECONDS and bound - value > self._gap / 2:
                return False
            self._last_passes -= 1
        self._gap = bound - value
        if self.limits.progress:
            self.limits.progress("Narrowing the gap", self.seconds / self.limits.seconds)
        return self._last_passes >= 0

    def is_out_of_time(self) -> bool:
        self.was_cut_short = self.was_cut_short or self.deadline.has_passed
        return self.was_cut_short
