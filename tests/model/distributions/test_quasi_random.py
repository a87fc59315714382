"""Quasi-random points, against the evenness that their theory promises."""

import numpy as np
import pytest

from influence.model.distributions.quasi_random import quasi_random_points

DEGREES = [1, 1, 2, 3, 3, 4, 4, 4]  # of the first irreducible polynomials


@pytest.mark.parametrize("seed", range(3))
def test_each_box_of_a_net_has_its_share_of_the_points(seed):
    random = np.random.default_rng(seed)
    points = quasi_random_points(len(DEGREES), 2**12, random)
    for _ in range(200):
        halvings = np.zeros(len(DEGREES), int)
        for axis in random.integers(len(DEGREES), size=12):
            if halvings.sum() + DEGREES[axis] <= 12:
                halvings[axis] += DEGREES[axis]
        boxes = np.ravel_multi_index((points * 2**halvings).astype(int).T, 2**halvings)
        assert set(np.bincount(boxes)) == {2 ** (12 - halvings.sum())}


def test_each_of_many_coordinates_is_stratified():
    points = quasi_random_points(300, 256, np.random.default_rng(0))
    assert (np.sort((points * 256).astype(int), axis=0) == np.arange(256)[:, None]).all()


def test_a_mean_is_unbiased_and_far_closer_than_by_chance():
    means = [(2 * quasi_random_points(3, 1024, np.random.default_rng(seed))).prod(1).mean() for seed in range(50)]
    assert abs(np.mean(means) - 1) < 3 * np.std(means) / 50**0.5
    assert 0 < np.std(means) < 0.1 * ((4 / 3) ** 3 - 1) ** 0.5 / 32
