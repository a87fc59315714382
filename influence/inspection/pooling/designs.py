"""Designs for pooled testing, and their exact figures.

Units are positive independently of each other. Tests err independently, given what each pool truly holds. A unit is
reported positive only if it is tested alone, and that test is positive.
"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from attrs import frozen

from influence.model.errors import InfluenceError

LARGEST_POOL = 10_000
FORMS = "write a pool's size such as 10, pools and sub-pools such as 25,5, or an array such as 8x12"


class Assay(NamedTuple):
    """The share of units that are positive, and the test. `sensitivities` is indexed by the size of the pool."""

    prevalence: float
    sensitivities: Sequence[float]
    specificity: float

    def all_negative(self, units: int) -> float:
        """Return the chance that none of so many units is positive."""
        return (1 - self.prevalence) ** units

    def reads_positive(self, size: int, unknown: int) -> float:
        """Return the chance that a pool tests positive, if all but `unknown` of its units are known to be negative."""
        clean = self.all_negative(unknown)
        return (1 - clean) * self.sensitivities[size] + clean * (1 - self.specificity)


class PoolOutcome(NamedTuple):
    """The tests per unit, and the chances that a positive and that a negative unit is reported positive."""

    tests_per_unit: float
    sensitivity: float
    false_alarm: float


@frozen
class NestedPools:
    """Pools of the first of `sizes`. A positive one is split into pools of the next, and at last into units.

    One size is Dorfman's two-stage design. With none, each unit is tested alone.
    """

    sizes: tuple[int, ...]

    @property
    def text(self) -> str:
        return ",".join(map(str, self.sizes)) or "1"

    @property
    def rounds(self) -> int:
        """The most tests that a unit's result waits for, one after the other."""
        return len(self.sizes) + 1

    @property
    def units(self) -> int:
        """The units that are needed to start."""
        return max(self.sizes, default=1)

    @property
    def description(self) -> str:
        """What is tested, in a few words."""
        return ", split into ".join(f"pools of {size:,}" for size in self.sizes) or "each unit alone"

    def steps(self) -> Iterator[str]:
        """Yield the tests to make, in order."""
        if not self.sizes:
            yield "Test each unit alone."
            return
        yield f"Test pools of {self.sizes[0]:,} units, keeping some of each unit back."
        for outer, inner in pairwise(self.sizes):
            yield f"Split each positive pool into {outer // inner:,} pools of {inner:,}, and test those."
        yield f"Test alone each unit of a positive pool of {self.sizes[-1]:,}."

    def outcome(self, assay: Assay) -> PoolOutcome:
        """Return its exact figures."""
        stages = (*self.sizes, 1)
        tests = sum(_all_positive(stages[:at], assay, 0) / size for at, size in enumerate(stages))
        sensitivity = math.prod(assay.sensitivities[size] for size in stages)
        return PoolOutcome(tests, sensitivity, _all_positive(stages, assay, 1))


def _all_positive(sizes: tuple[int, ...], assay: Assay, negatives: int) -> float:
    """Return the chance that nested pools all test positive, if so many units of the innermost are `negatives`."""
    chance, detected, outer_clean = 0.0, 1.0, 0.0
    for at, size in enumerate(sizes):
        clean = assay.all_negative(size - negatives)  # if this is the largest clean pool, it and those within err
        chance += (clean - outer_clean) * detected * (1 - assay.specificity) ** (len(sizes) - at)
        detected *= assay.sensitivities[size]
        outer_clean = clean
    return chance + (1 - outer_clean) * detected


@frozen
class PoolArray:
    """Units in rows and columns, each of which is a pool.

    A unit is retested where a positive row meets a positive column. If only rows or only columns are positive, all
    their units are.
    """

    sizes: tuple[int, int]  # the numbers of rows and of columns
    rounds = 2

    @property
    def text(self) -> str:
        return "x".join(map(str, self.sizes))

    @property
    def units(self) -> int:
        """The units that are needed to start."""
        return math.prod(self.sizes)

    @property
    def description(self) -> str:
        """What is tested, in a few words."""
        return f"arrays of {self.sizes[0]:,} by {self.sizes[1]:,}"

    def steps(self) -> Iterator[str]:
        """Yield the tests to make, in order."""
        rows, columns = self.sizes
        yield f"Lay out {self.units:,} units in {rows:,} rows and {columns:,} columns, keeping some of each back."
        yield "Test a pool of each row and a pool of each column."
        yield "Test alone each unit where a positive row meets a positive column."
        yield "If only rows or only columns are positive, test alone each unit in them."

    def outcome(self, assay: Assay) -> PoolOutcome:
        """Return its exact figures."""
        rows, columns = self.sizes
        by_row, by_column = _line_alone(columns, rows, assay), _line_alone(rows, columns, assay)
        both_if_positive = assay.sensitivities[rows] * assay.sensitivities[columns]
        both_if_negative = assay.reads_positive(rows, rows - 1) * assay.reads_positive(columns, columns - 1)
        if_positive = both_if_positive + by_row[0] + by_column[0]
        if_negative = both_if_negative + by_row[1] + by_column[1]
        retested = assay.prevalence * if_positive + (1 - assay.prevalence) * if_negative
        tests = 1 / rows + 1 / columns + retested
        return PoolOutcome(tests, if_positive * assay.sensitivities[1], if_negative * (1 - assay.specificity))


def _line_alone(length: int, across: int, assay: Assay) -> tuple[float, float]:
    """Return the chance that a unit's line tests positive and no line across it does: if it is positive, and if not.

    The line has `length` units, and each line across it has `across`.
    """
    missed = 1 - assay.sensitivities[across]  # by the line across a positive unit
    quiet = 1 - assay.reads_positive(across, across - 1)  # the line across a negative unit
    others_quiet = (assay.prevalence * missed + (1 - assay.prevalence) * quiet) ** (length - 1)
    and_negative = ((1 - assay.prevalence) * quiet) ** (length - 1)
    sensitivity = assay.sensitivities[length]
    if_negative = (others_quiet - and_negative) * sensitivity + and_negative * (1 - assay.specificity)
    return sensitivity * missed * others_quiet, quiet * if_negative


PoolDesign = NestedPools | PoolArray
EACH_ALONE = NestedPools(())


def parse_design(text: str) -> PoolDesign:
    """Return the design that is written as 10, as 25,5 or as 8x12."""
    compact = "".join(text.lower().replace("×", "x").split())
    if not re.fullmatch(r"[1-9]\d{0,8}(x[1-9]\d{0,8}|(,[1-9]\d{0,8})*)", compact, re.ASCII):
        raise InfluenceError(FORMS)
    sizes = [int(part) for part in re.split("[x,]", compact)]
    if max(sizes) > LARGEST_POOL:
        raise InfluenceError(f"a pool holds at most {LARGEST_POOL:,} units")
    if "x" in compact:
        if min(sizes) < 2:
            raise InfluenceError("an array needs at least two rows and two columns")
        return PoolArray((sizes[0], sizes[1]))
    for outer, inner in pairwise(sizes):
        if inner >= outer or outer % inner:
            raise InfluenceError(f"a pool of {outer} cannot be split into equal, smaller pools of {inner}")
    return NestedPools(tuple(size for size in sizes if size > 1))
