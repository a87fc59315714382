"""The second pass of a risk profile: carrying the distribution of the running total through a series of steps.

The state is a table with a row for each state of the open variables, and a column for each value of the total so far.
Each row is the distribution of the total, given that state. A step makes each new row as a mixture of old rows, each
shifted by the utility gained on the way:

    new[row, total] = sum of weight * old[origin, total - shift], over the paths (origin, shift, weight) into the row

The totals are exact while they are few. After that they are rounded to evenly spaced bins, with a bound on the error.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from influence.model.budget import costs
from influence.model.budget.limits import Limits
from influence.model.tolerance import ROUNDING, TINY, without_rounding

MOST_TOTALS = 2**16
FEWEST_BINS = 2**8
MOST_SUMS_PER_TOTAL = 64  # more sums than this for each total that may be kept are binned without being sorted
BLOCK_CELLS = 2**18  # the size of a temporary array
DENSE_CELLS = 2**15  # a larger matrix of weights is stored as a sparse one
# Finer bins are not worth a longer wait, or more memory.
AMPLE_SECONDS = 8.0
AMPLE_MEMORY = 2.0**30
REMEDIES = ("merge states", "remove arcs")


class ConvolutionStep(NamedTuple):
    """How `row_count` new rows are made from the old ones.

    A part is an old row that is shifted, and is worked out once however many paths use it. Part `i` is row
    `part_origins[i]` shifted by `shifts[part_shifts[i]]`. The shifts ascend, and the parts are sorted by shift.
    Path `j` adds part `path_parts[j]`, times `path_weights[j]`, to new row `path_rows[j]`.
    """

    shifts: np.ndarray
    part_shifts: np.ndarray
    part_origins: np.ndarray
    path_rows: np.ndarray
    path_parts: np.ndarray
    path_weights: np.ndarray
    row_count: int

    @classmethod
    def of(cls, rows: np.ndarray, origins: np.ndarray, gains: np.ndarray, weights: np.ndarray) -> "ConvolutionStep":
        """Make a step from each path's new row, old row, utility gained, and probability given the new row."""
        shifts, path_shifts = np.unique(gains, return_inverse=True)
        origin_count = origins.max() + 1
        part_keys, path_parts = np.unique(path_shifts * origin_count + origins, return_inverse=True)
        part_shifts, part_origins = np.divmod(part_keys, origin_count)
        return cls(shifts, part_shifts, part_origins, rows, path_parts, weights, int(rows.max()) + 1)

    @property
    def part_count(self) -> int:
        return len(self.part_shifts)

    def mix(self, parts: np.ndarray) -> np.ndarray:
        """Return the new rows, given the distribution of each part."""
        shape = self.row_count, self.part_count
        if math.prod(shape) <= DENSE_CELLS:
            cells = self.path_rows * self.part_count + self.path_parts
            return np.bincount(cells, self.path_weights, math.prod(shape)).reshape(shape) @ parts
        from scipy.sparse import csr_array

        return csr_array((self.path_weights, (self.path_rows, self.path_parts)), shape) @ parts


class _NewTotals(NamedTuple):
    """The totals after a step, in ascending order, and the most by which binning moved a sum to get to its total.

    `columns` takes positions among the step's shifts. It returns, for each of them, the new column of each old total.
    """

    totals: np.ndarray
    columns: Callable[[np.ndarray], np.ndarray]
    error: float


def add_utilities(totals: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Return the sums, with 0 where they cancel: what is left of 0.3 - 0.1 - 0.2 must not count as a loss."""
    return without_rounding(totals + gains, totals)


def convolve_utilities(steps: list[ConvolutionStep], limits: Limits) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the totals, their probabilities, and the most by which binning may have moved an outcome.

    The first step starts from one row whose total is 0, and the last step must end in one row.
    """
    most_totals = affordable_totals(steps, limits)
    totals: np.ndarray = np.zeros(1)
    table: np.ndarray = np.ones((1, 1))
    error = 0.0
    for done, step in enumerate(steps):
        new = None if error else _exact_totals(totals, table, step, most_totals)
        if new is None:
            new = _binned_totals(totals, step.shifts, most_totals)
        error += new.error
        table = _new_rows(table, step, new)
        totals = new.totals
        occurs = table.any(axis=0)
        if not occurs.all():
            totals, table = totals[occurs], table[:, occurs]
        if limits.progress:
            limits.progress("Adding up", done / len(steps))
    return totals, table[0], error


def affordable_totals(steps: list[ConvolutionStep], limits: Limits) -> int:
    """Return how many distinct totals may be kept, or refuse the steps if even the fewest bins pass the limits."""
    # There are at most as many totals as ways to combine the shifts so far. The cap keeps exp from overflowing.
    shifts = np.array([len(step.shifts) for step in steps], float)
    combinations = np.exp(np.cumsum(np.log(shifts)).clip(max=40))
    old_combinations = np.append(1, combinations[:-1])
    shifts_rows = old_combinations > 1  # from a single total, a path is one number and not a row of them
    parts = shifts_rows * np.array([step.part_count for step in steps], float)
    paths = shifts_rows * np.array([len(step.path_parts) for step in steps], float)
    rows = np.array([step.row_count for step in steps], float)
    mixed_cells = paths + 3 * rows  # a new row is made, scanned for totals that never occur, and copied
    seconds_per_total = costs.SECONDS_PER_SHIFTED_CELL * parts + costs.SECONDS_PER_MIXED_CELL * mixed_cells
    bytes_per_total = costs.BYTES_PER_SHIFTED_CELL * parts + costs.BYTES_PER_MIXED_CELL * rows
    ample = Limits(min(AMPLE_MEMORY, limits.memory), min(AMPLE_SECONDS, limits.seconds))
    most = MOST_TOTALS
    while True:
        totals = np.minimum(combinations, most)
        sorted_sums = np.minimum(shifts * np.minimum(old_combinations, most), MOST_SUMS_PER_TOTAL * most)
        seconds = float(seconds_per_total @ totals)
        memory = float(np.maximum(bytes_per_total * totals, costs.BYTES_PER_SORTED_SUM * sorted_sums).max())
        if ample.allows(memory, seconds) or most <= FEWEST_BINS:
            limits.require("the risk profile", memory, seconds, REMEDIES)
            return most
        most //= 2


def _new_rows(table: np.ndarray, step: ConvolutionStep, new: _NewTotals) -> np.ndarray:
    """Return the distribution of each of the step's new rows over the new totals."""
    if table.shape[1] > 1:
        return step.mix(_shifted_parts(table, step, new))
    # From a single total each path leads to one cell, where a part would be a whole row of zeros around it.
    width, parts = len(new.totals), step.path_parts
    cells = step.path_rows * width + new.columns(step.part_shifts[parts])[:, 0]
    chances = step.path_weights * table[step.part_origins[parts], 0]
    return np.bincount(cells, chances, step.row_count * width).reshape(-1, width)


def _shifted_parts(table: np.ndarray, step: ConvolutionStep, new: _NewTotals) -> np.ndarray:
    """Return the distribution of each of the step's parts over the new totals."""
    width = len(new.totals)
    parts = np.empty((step.part_count, width))
    for block in _blocks(step.part_count, width):
        old_rows = table[step.part_origins[block]]
        row_starts = width * np.arange(len(old_rows))
        cells = row_starts[:, None] + new.columns(step.part_shifts[block])
        # Several old totals may land in one bin, so their probabilities are summed and not assigned.
        summed = np.bincount(cells.ravel(), old_rows.ravel(), len(old_rows) * width)
        parts[block] = summed.reshape(-1, width)
    return parts


def _exact_totals(totals: np.ndarray, table: np.ndarray, step: ConvolutionStep, most: int) -> _NewTotals | None:
    """Return the distinct sums of a total and a shift that can occur, or None if there are more than `most`."""
    if len(step.shifts) * len(totals) > MOST_SUMS_PER_TOTAL * most:
        return None
    occurs = _occurring_pairs(table, step)
    shifts = step.shifts[:, None]
    sums = add_utilities(totals, shifts)[occurs]
    term_sizes = np.maximum(np.abs(totals), np.abs(shifts))[occurs]
    order = np.argsort(sums, kind="stable")
    sums, term_sizes = sums[order], term_sizes[order]
    # Neighbours that differ only by the rounding of their terms are one total.
    is_apart = np.diff(sums) > ROUNDING * np.minimum(term_sizes[1:], term_sizes[:-1])
    starts_total = np.append(True, is_apart)
    if np.count_nonzero(starts_total) > most:
        return None
    ranks = np.empty(len(sums), int)
    ranks[order] = np.cumsum(starts_total) - 1
    columns = np.zeros(occurs.shape, int)  # a pair that never occurs adds probability 0 to the first column
    columns[occurs] = ranks
    return _NewTotals(sums[starts_total], lambda positions: columns[positions], 0.0)


def _occurring_pairs(table: np.ndarray, step: ConvolutionStep) -> np.ndarray:
    """Return, for each shift and each old total, whether some part applies that shift to that total."""
    width = table.shape[1]
    occurs = np.zeros((len(step.shifts), width), bool)
    for block in _blocks(step.part_count, width):
        shifts, first_parts = np.unique(step.part_shifts[block], return_index=True)
        is_possible = table[step.part_origins[block]] > 0
        occurs[shifts] |= np.logical_or.reduceat(is_possible, first_parts)
    return occurs


def _binned_totals(totals: np.ndarray, shifts: np.ndarray, most: int) -> _NewTotals:
    """Return at most `most` evenly spaced bins that cover every sum of a total and a shift."""
    span = max(np.ptp(totals) + np.ptp(shifts), TINY)  # never 0, which has no logarithm
    intervals = most - 3  # one fewer than the bins, and rounding may add one at each end
    # A power of two, so that the totals of earlier bins stay on the new ones until these have to widen.
    width = 2.0 ** math.ceil(math.log2(span / intervals))
    total_bins = np.rint(totals / width)
    shift_bins = np.rint(shifts / width)
    error = np.abs(total_bins * width - totals).max() + np.abs(shift_bins * width - shifts).max()
    columns = (total_bins - total_bins[0]).astype(int)
    offsets = (shift_bins - shift_bins[0]).astype(int)
    bins = total_bins[0] + shift_bins[0] + np.arange(columns[-1] + offsets[-1] + 1)
    return _NewTotals(bins * width, lambda positions: offsets[positions, None] + columns, float(error))


def _blocks(rows: int, width: int) -> Iterator[slice]:
    """Yield slices that cut `rows` rows of this `width` into blocks of about BLOCK_CELLS."""
    size = max(BLOCK_CELLS // width, 1)
    for start in range(0, rows, size):
        yield slice(start, start + size)
