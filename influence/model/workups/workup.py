"""The tests that may be done before one decision, at given parameter values."""

from collections.abc import Collection
from typing import NamedTuple

from influence.model.workups.flowchart import Flowchart


class AvailableTest(NamedTuple):
    """The names of a test's nodes: its result, the `flag` that says whether it has been done by now, and its `cost`.

    `earlier` is the flag of the same test at the last decision before this one that could do it.
    """

    name: str
    flag: str
    cost: str | None = None
    after: tuple[str, ...] = ()
    earlier: str | None = None


class Workup(NamedTuple):
    """Tests of which up to `most` may be done, in any order. A solver has to keep to the `guideline`, if any."""

    tests: tuple[AvailableTest, ...] = ()
    most: int = 0
    guideline: Flowchart | None = None
    free: tuple[str, ...] = ()  # what the decision has been given to see, to find the value of that information

    @property
    def names(self) -> list[str]:
        return [test.name for test in self.tests]

    @property
    def longest(self) -> int:
        """The number of tests in the longest work-up that is allowed."""
        return min(self.most, len(self.tests))

    def counted(self, done: Collection[str]) -> list[str]:
        """Return those of the tests `done` that count towards its `most`: the ones that no earlier decision lists."""
        return [test.name for test in self.tests if test.name in done and test.earlier is None]

    def once_done(self, done: Collection[str]) -> "Workup":
        """Return what is left of it once these tests have been done."""
        left = [test for test in self.tests if test.name not in done]
        tests = tuple(test._replace(after=tuple(name for name in test.after if name not in done)) for test in left)
        return self._replace(tests=tests, most=max(self.most - len(self.counted(done)), 0))
