"""A strategy as a vector of features, in which every mean and every chance is linear."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from influence.model.binding.statistics import Measure, Sum


class Features(NamedTuple):
    """What a vector's entries mean: the mean of each `averaged` sum, and then the chance of each ending.

    An ending is a joint value of the followed sums, and `endings` has each one's value in each. There is at least one.
    """

    averaged: tuple[Sum, ...]
    endings: Mapping[Sum, np.ndarray]
    ending_count: int

    def over_endings(self, values: np.ndarray | float) -> np.ndarray:
        """Return the weights that give the mean of a number which each ending has."""
        return np.concatenate([np.zeros(len(self.averaged)), np.broadcast_to(values, self.ending_count)])

    def mean_weights(self, measure: Measure | None) -> np.ndarray:
        """Return the weights that give a measure's mean. None stands for the constant 1."""
        if measure is None:
            return self.over_endings(1.0)
        if measure.formula is None and measure.only_sum in self.averaged:
            weights = self.over_endings(0.0)
            weights[self.averaged.index(measure.only_sum)] = 1
            return weights
        return self.over_endings(measure.at(self.endings))

    def chances(self, vector: np.ndarray) -> np.ndarray:
        return vector[len(self.averaged) :]
