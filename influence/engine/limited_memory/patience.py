"""When branch and bound stops short of a proof. It goes by estimated time, so a busy machine answers like an idle one.

In a depth-first search the gap may stand still until the very end, so that alone says nothing. The search stops only
if, besides, so much of its tree is left that no proof can be hoped for.
"""

import math
from typing import NamedTuple

from influence.engine.bounds.search import LEAST_PROGRESS
from influence.model.tolerance import SMALL_GAP

FIRST_REVIEW_SHARE = 1 / 16  # of the time limit; each later review comes after as much time again
# Time limits. The hardest branches come first, so what is left can look hundreds of times as large as it is.
OUT_OF_REACH = 1000


class SearchReview(NamedTuple):
    """A search after so many estimated `seconds`. A proof is likely to take `seconds_to_go` more."""

    seconds: float
    value: float
    bound: float
    seconds_to_go: float

    @property
    def gap(self) -> float:
        return self.bound - self.value


class Patience:
    """Reviews one search at ever longer intervals. `most_seconds` ends it in any case, as for a short try."""

    def __init__(self, time_limit: float, most_seconds: float = math.inf) -> None:
        self.most_seconds = most_seconds
        self._time_limit = time_limit
        self._before: SearchReview | None = None

    def is_review_due(self, seconds: float) -> bool:
        due = 2 * self._before.seconds if self._before else FIRST_REVIEW_SHARE * self._time_limit
        return seconds >= min(due, self.most_seconds)

    def gives_up_at(self, now: SearchReview) -> bool:
        """Return whether to stop, by what the search has done since the last review."""
        before, self._before = self._before, now
        if now.seconds >= self.most_seconds:
            return True
        if before is None or now.value == -math.inf:
            return False
        is_stalled = now.gap >= (1 - LEAST_PROGRESS) * before.gap
        is_small = now.gap <= SMALL_GAP * abs(now.value)
        return (is_stalled or is_small) and now.seconds_to_go > OUT_OF_REACH * self._time_limit
