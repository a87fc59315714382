"""The value of lotteries, against decimal arithmetic."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
from pytest import approx

from influence.engine import Objective


@pytest.mark.parametrize("tolerance", [1e-3, 1, 100, 1e9, 1e18])
def test_a_certain_equivalent_keeps_its_digits_at_any_tolerance(tolerance):
    random = np.random.default_rng(0)
    weights, values = random.random((4, 6)), random.uniform(-50, 50, (4, 6))
    with localcontext(prec=60):
        scale = Decimal(tolerance)
        losses = [[(-Decimal(value) / scale).exp() for value in row] for row in values]
        exact = [[Decimal(weight) for weight in row] for row in weights]
        wanted = [float(-scale * (np.dot(own, row) / sum(own)).ln()) for own, row in zip(exact, losses)]
    assert Objective(tolerance).mean(weights, values, axis=1) == approx(wanted, rel=1e-12)


@pytest.mark.parametrize("tolerance", [None, 10])
def test_only_values_with_weight_count(tolerance):
    weights = np.array([[2, 2, 2, 0], [0, 0, 1, 0]])
    values = np.array([[5, 5, 5, 5], [np.nan, -np.inf, -np.inf, 5]])
    assert Objective(tolerance).mean(weights, values) == approx([5, 5, -np.inf, np.nan], nan_ok=True)
