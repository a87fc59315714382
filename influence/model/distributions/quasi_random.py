"""Quasi-random points, which fill a cube far more evenly than random ones.

They are Niederreiter's sequence in base 2, a relative of Sobol's that needs no table, under a random linear scrambling
and shift. scipy has Sobol points, but importing `scipy.stats` takes longer than solving most models.
A polynomial over the bits 0 and 1 is held as an integer, whose lowest bit is its constant term.
"""

import itertools
from functools import lru_cache

import numpy as np

DIGITS = 30  # binary ones, of each coordinate


def quasi_random_points(dimensions: int, count: int, random: np.random.Generator) -> np.ndarray:
    """Return `count` points inside the unit cube, one to a row. They are most even if `count` is a power of 2."""
    doublings = (count - 1).bit_length()
    scrambling = np.tril(random.integers(2, size=(dimensions, DIGITS, DIGITS)), -1) + np.eye(DIGITS, dtype=int)
    digits = scrambling @ _generating_matrices(dimensions)[..., :doublings] % 2
    columns = 2 ** np.arange(DIGITS)[::-1] @ digits
    points = random.integers(2**DIGITS, size=(1, dimensions))
    for column in columns.T:
        points = np.concatenate([points, points ^ column])
    return (points[:count] + 0.5) / 2**DIGITS


@lru_cache(maxsize=4)
def _generating_matrices(dimensions: int) -> np.ndarray:
    """Return a matrix of bits for each coordinate, which takes the digits of a point's number to its own."""
    polynomials = itertools.islice(filter(_is_irreducible, itertools.count(2)), dimensions)
    rows = np.array([_generating_rows(polynomial) for polynomial in polynomials])
    return rows[..., None] >> np.arange(DIGITS)[::-1] & 1


def _generating_rows(polynomial: int) -> list[int]:
    """Return the series of x ** k / polynomial ** j, for j from 1 up and each k below the degree, from the highest."""
    degree = polynomial.bit_length() - 1
    series = 1 << (DIGITS + degree - 1)
    rows: list[int] = []
    while len(rows) < DIGITS:
        series, _ = _divide(series, polynomial)
        rows += [series >> shift for shift in range(degree)]
    return rows[:DIGITS]


def _is_irreducible(polynomial: int) -> bool:
    """Return whether no polynomial of up to half its degree divides it."""
    half_degree = (polynomial.bit_length() - 1) // 2
    return all(_divide(polynomial, factor)[1] for factor in range(2, 2 << half_degree))


def _divide(dividend: int, divisor: int) -> tuple[int, int]:
    """Return the quotient and the remainder of two polynomials."""
    quotient = 0
    while (shift := dividend.bit_length() - divisor.bit_length()) >= 0:
        dividend ^= divisor << shift
        quotient |= 1 << shift
    return quotient, dividend
