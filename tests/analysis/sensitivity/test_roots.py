import math

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq

from influence.analysis.sensitivity.thresholds.roots import Height, find_root


def root_and_steps(function, one, other):
    steps = []

    def counted(at):
        steps.append(at)
        return function(at)

    root = find_root(counted, Height(one, function(one)), Height(other, function(other)), lambda at: 1e-12)
    assert all(min(one, other) < at < max(one, other) for at in steps)
    return root, len(steps)


def test_a_straight_line_takes_one_step():
    assert root_and_steps(lambda x: 3 - 2 * x, 0, 4) == (1.5, 1)


@pytest.mark.parametrize("seed", range(40))
def test_a_rising_curve_has_the_root_that_scipy_finds(seed):
    random = np.random.default_rng(seed)
    a, b, c = random.uniform(0.1, 3, 3)

    def curve(x):
        return a * x**3 + math.exp(b * x) - 1 - c

    root, steps = root_and_steps(curve, *random.permutation([-2.0, 3.0]))
    assert root == approx(brentq(curve, -2, 3, xtol=1e-14), abs=1e-12)
    assert steps < 25  # halving takes 43


@pytest.mark.parametrize(
    "function",
    [
        lambda x: 1 if x > 0.3 else -1000,
        lambda x: math.inf if x > 0.3 else -1,
        lambda x: math.inf if x > 0.3 else -math.inf,
        lambda x: max(x - 0.3, 0) - 1e-14,
        lambda x: (x - 0.3) ** 9,
    ],
    ids=["jump", "forbidden", "both forbidden", "plateau", "flat"],
)
@pytest.mark.parametrize("ends", [(0, 1), (1, 0)])
def test_halving_takes_over_where_secants_fail(function, ends):
    root, steps = root_and_steps(function, *ends)
    assert root == approx(0.3, abs=2e-12)
    assert steps < 130
