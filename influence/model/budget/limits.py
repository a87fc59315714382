"""The sizes past which a job is refused, and how to carry on after a refusal."""

import os
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple, ParamSpec, TypeVar

from influence.model.budget.units import read_size, show_bytes, show_seconds
from influence.model.errors import InfluenceError, LimitError
from influence.model.remedies import Increase, Remedy

MAX_FILE_BYTES = 256 * 2**20
MAX_YAML_BYTES = 16 * 2**20
MAX_NODES = 50_000
MAX_NODES_IF_CONTINUOUS = 5_000  # loading draws thousands of values of each, to place the intervals
MAX_CORRELATED = 1_000  # parameters in one matrix
MAX_TESTS = 500  # that one decision may do
MAX_STATES = 1_000_000
MAX_FORMULA_LENGTH = 10_000
MAX_LOOKUP_LENGTH = 250_000  # of a formula with the plain numbers that it lists, as a table by period does
MAX_NESTING = 200
MAX_UTILITY = 1e60  # and a weight likewise, so that the square of any weighted sum is still finite
MAX_AXES = 60  # numpy arrays have at most 64
DEFAULT_SECONDS = 120.0

ProgressCallback = Callable[[str, float], None]  # given a description and the share done
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@cache
def default_memory() -> float:
    """Return half of the machine's memory, in bytes; 4 GiB where the system does not tell."""
    if not hasattr(os, "sysconf"):
        return 2.0**32
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2


class Limits(NamedTuple):
    """The bytes and seconds that one job may use, and whom it tells of its progress.

    With `may_estimate`, a job that no exact method fits is bounded or simulated, and otherwise it is refused. Only a
    question whose result can show such an answer for what it is sets that.
    """

    memory: float
    seconds: float = DEFAULT_SECONDS
    progress: ProgressCallback | None = None
    may_estimate: bool = False
    tolerance: float | None = None  # the error that continuous nodes may cause, as a share of the spread
    is_rough: bool = False  # with no tolerance, whether a coarser grid will do, as for one of many solves

    @classmethod
    def of(
        cls,
        max_memory: float | str | None = None,
        time_limit: float | None = None,
        progress: ProgressCallback | None = None,
    ) -> "Limits":
        """Make limits from a user's arguments, with defaults for those left out."""
        if time_limit is not None and not time_limit > 0:
            raise InfluenceError(f"the time limit must be a positive number of seconds, not {time_limit}")
        memory = default_memory() if max_memory is None else read_size(max_memory)
        return cls(memory, time_limit or DEFAULT_SECONDS, progress)

    def quiet(self) -> "Limits":
        """Return the limits for a part of the job, which leaves the reports of progress to the whole."""
        return self._replace(progress=None)

    def with_seconds(self, seconds: float) -> "Limits":
        return self._replace(seconds=seconds)

    def for_part(self, share: float) -> "Limits":
        """Return the `quiet` limits for a part of the job that may take this share of its time."""
        return self._replace(seconds=self.seconds * share, progress=None)

    def allows(self, memory: float = 0, seconds: float = 0) -> bool:
        return memory <= self.memory and seconds <= self.seconds

    def require(
        self, what: str, memory: float = 0, seconds: float = 0, remedies: Iterable[Remedy] = (), detail: str = ""
    ) -> None:
        """Refuse `what` if it needs more bytes or seconds than are allowed.

        `detail` is a sentence on why it is so large. Raising the limit is offered after the other `remedies`.
        """
        if memory > self.memory:
            need = f"{show_bytes(memory)} of memory, over the limit of {show_bytes(self.memory)}"
            limit = "max_memory"
        elif seconds > self.seconds:
            need = f"about {show_seconds(seconds)}, over the limit of {self.seconds:g} s"
            limit = "time_limit"
        else:
            return
        cause = ". ".join(filter(None, [f"{what} would need {need}", detail]))
        raise LimitError(cause, remedies=[*remedies, Increase(limit)])

    def __reduce__(self) -> tuple[type["Limits"], tuple[float, float, None, bool, float | None, bool]]:
        """Pickle without `progress`, which belongs to this process."""
        return Limits, (self.memory, self.seconds, None, self.may_estimate, self.tolerance, self.is_rough)


def result_or_refusal(
    job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result | LimitError:
    """Call `job`, and return its result or the error with which it was refused for its size."""
    try:
        return job(*args, **kwargs)
    except LimitError as refusal:
        return refusal.with_traceback(None)  # whose frames would keep the job's tables alive


def unless_refused(
    job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result | None:
    """Call `job`, and return its result, or None if it was refused for its size."""
    result = result_or_refusal(job, *args, **kwargs)
    return None if isinstance(result, LimitError) else result
