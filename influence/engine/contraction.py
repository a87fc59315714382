"""Sums and products of arrays over some axes, as fast as numpy allows. Operands have one rank, and broadcast."""

import math
from collections.abc import Callable

import numpy as np

SMALL_CELLS = 1200  # below which setting up a matrix product costs more than it saves
FEW_DOTS = 500  # a dot product has a fixed cost too, but up to this many are still faster
CACHED_CELLS = 16_000  # as many as stay in the processor's cache
MOST_DOTTED_CELLS = 16 * CACHED_CELLS  # a dot product along a strided axis is slow once it misses the cache
LONG_RUN = 32
Axes = tuple[int, ...]
vecdot: Callable[..., np.ndarray] = np.vecdot  # numpy's annotations lack its `axis` and `keepdims`


def contract(left: np.ndarray, right: np.ndarray, axes: Axes) -> np.ndarray:
    """Return `(left * right).sum(axes, keepdims=True)`, without the full product where that is large."""
    if not axes:
        return left * right
    if left.size < right.size:
        left, right = right, left
    is_dot_product = len(axes) == 1 and left.shape[axes[0]] == right.shape[axes[0]]
    depth = left.shape[axes[0]] if is_dot_product and left.size <= MOST_DOTTED_CELLS else 0
    if left.size <= max(SMALL_CELLS, FEW_DOTS * depth):
        cells = math.prod(map(max, left.shape, right.shape)) if left.size * right.size > 4 * SMALL_CELLS else 1
        if cells <= FEW_DOTS * depth:
            return vecdot(left, right, axis=axes[0], keepdims=True)
        if cells <= SMALL_CELLS:
            return np.add.reduce(left * right, axes, keepdims=True)
    return _matrix_product(left, right, axes)


def total(array: np.ndarray, axes: Axes) -> np.ndarray:
    """Return `array.sum(axes, keepdims=True)`. numpy is slow at that along a short axis that lies inside others."""
    if not axes:
        return array
    if array.size <= SMALL_CELLS or (len(axes) == 1 and array.strides[axes[0]] >= 64 * array.itemsize):
        return np.add.reduce(array, axes, keepdims=True)
    shape = [1] * array.ndim
    for axis in axes:
        shape[axis] = array.shape[axis]
    return _matrix_product(array, np.ones(shape), axes)


def log_of(table: np.ndarray) -> np.ndarray:
    """Return the logarithms, with minus infinity and no warning for a zero."""
    return np.log(table, out=np.full(table.shape, -np.inf), where=table > 0)


def log_sum(logs: np.ndarray, axes: Axes) -> tuple[np.ndarray, np.ndarray]:
    """Return the logarithm of the sum of terms that are given by their logarithms, and each term's share of it."""
    top = np.maximum.reduce(logs, axes, keepdims=True, initial=-1e300)
    terms = np.exp(logs - top)
    whole = total(terms, axes)
    terms /= np.maximum(whole, 1)  # the largest term is 1, unless all are 0
    return log_of(whole) + top, terms


def layers(array: np.ndarray, axis: int) -> list[np.ndarray]:
    """Return a view for each position along `axis`, which counts from the end."""
    before = (slice(None),) * (array.ndim + axis)
    return [array[*before, at : at + 1] for at in range(array.shape[axis])]


def _matrix_product(large: np.ndarray, small: np.ndarray, axes: Axes) -> np.ndarray:
    """Contract two arrays as a stack of matrix products, with `small` giving the rows and `large` the columns."""
    rank, lengths, others, strides = large.ndim, large.shape, small.shape, large.strides
    shared: list[int] = []  # in both and kept: the stack
    inner: list[int] = []  # in both and summed
    own: list[int] = []  # in `large` alone: the columns
    new: list[int] = []  # in `small` alone: the rows
    unused: list[int] = []
    batch = depth = 1
    shape = list(lengths)
    for axis in axes:
        if lengths[axis] != others[axis]:
            return contract(_sum_unshared(large, small, axes), _sum_unshared(small, large, axes), axes)
        shape[axis] = 1
    # A large array is taken as it lies in memory, so that it is seldom copied. Any other is put in the order
    # of the axes, which is near that of elimination: the steps after this one then work on long runs.
    is_large = large.size > CACHED_CELLS
    for axis in sorted(range(rank), key=strides.__getitem__, reverse=True) if is_large else range(rank):
        length, other = lengths[axis], others[axis]
        if other == 1 and length == 1:
            unused.append(axis)
        elif other == 1:
            own.append(axis)
        elif length == 1:
            new.append(axis)
            shape[axis] = other
        elif shape[axis] == 1:
            inner.append(axis)
            depth *= length
        else:
            shared.append(axis)
            batch *= length
    columns = None
    if is_large:
        view = large.transpose(shared + own + inner + new + unused)
        if view.flags.c_contiguous:
            columns = view.reshape(batch, -1, depth).swapaxes(1, 2)
        else:
            own = _longest_run_last(own, lengths, strides)
    elif own and new and own[0] < new[0]:
        large, small, own, new = small, large, new, own
    order = shared + new + inner + own + unused
    rows = small.transpose(order).reshape(batch, -1, depth)
    if columns is None:
        columns = large.transpose(order).reshape(batch, depth, -1)
    if depth > LONG_RUN and large.size > 16 * CACHED_CELLS and batch == 1:
        product = _by_rows(rows[0], columns[0])
    else:
        product = rows * columns if depth == 1 else rows @ columns
    original_order = sorted(range(rank), key=order.__getitem__)
    return product.reshape([shape[axis] for axis in order]).transpose(original_order)


def _by_rows(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Return `rows @ matrix`. With only two rows, reading the matrix for each costs less than BLAS repacking it."""
    used = np.flatnonzero(rows.any(1))  # a row of zeros is common: the payoff of doing nothing
    if len(used) > 2:
        return rows @ matrix
    product = np.zeros((len(rows), matrix.shape[1]))
    for row in used:
        np.matmul(rows[row], matrix, out=product[row])
    return product


def _sum_unshared(array: np.ndarray, other: np.ndarray, axes: Axes) -> np.ndarray:
    """Return `array` summed over those of `axes` that `other` lacks."""
    lone = tuple([axis for axis in axes if other.shape[axis] < array.shape[axis]])
    return total(array, lone) if lone else array


def _longest_run_last(axes: list[int], lengths: Axes, strides: Axes) -> list[int]:
    """Reorder `axes` so that the longest run of evenly spaced cells comes last, which makes a copy fast."""
    start, cells, longest = 0, 1, (0, 0, 0)
    for at, axis in enumerate(axes):
        if at and strides[axes[at - 1]] != strides[axis] * lengths[axis]:
            start, cells = at, 1
        cells *= lengths[axis]
        longest = max(longest, (min(cells, LONG_RUN), start, at + 1))
    _, start, end = longest
    return axes[:start] + axes[end:] + axes[start:end]
