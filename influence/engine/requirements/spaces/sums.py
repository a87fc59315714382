"""Sums of utilities, which every statistic is a function of."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from influence.engine.inference.marginals import network_value
from influence.model.binding.statistics import BoundStatistic, Sum
from influence.model.budget.limits import Limits
from influence.model.network import Network
from influence.model.nodes import UTILITY
from influence.model.tolerance import TRUSTED_DIGITS

# For each binary exponent, the power of ten that makes whole numbers of the digits that are trusted.
_REACH = 600
_SCALES = 10.0 ** (TRUSTED_DIGITS - np.ceil(np.arange(-_REACH, _REACH) * np.log10(2)))


class Sums(NamedTuple):
    """The sums of utilities of which only the mean matters, and those that have to be followed value by value."""

    averaged: tuple[Sum, ...]
    followed: tuple[Sum, ...]

    @classmethod
    def needed_by(cls, statistics: Iterable[BoundStatistic], followed: Iterable[Sum] = ()) -> "Sums":
        """Return the sums that these statistics are functions of, with those that are to be `followed` anyway."""
        averaged, followed = [], list(followed)
        for statistic in statistics:
            for measure in filter(None, [statistic.measure, statistic.given]):
                if measure.formula is None and statistic.tail is None:
                    averaged.append(measure.only_sum)
                else:
                    followed += measure.sums.values()
        averaged = [each for each in averaged if each not in followed]
        return cls(tuple(dict.fromkeys(averaged)), tuple(dict.fromkeys(followed)))


def added(sums: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Return running sums with their last digits rounded off, so that the order of the terms makes no difference."""
    if not sums.any():
        return sums + gains
    _, exponents = np.frexp(np.maximum(np.abs(sums), np.abs(gains)))
    scale = _SCALES.take(exponents + _REACH, mode="clip")
    return np.rint((sums + gains) * scale) / scale + 0.0  # which turns -0.0 into 0.0


def reweighted(network: Network, coefficients: Mapping[str, float]) -> Network:
    """Return the network with each utility times its coefficient, or 0 if it has none. What is forbidden stays so."""
    variables = []
    for variable in network.variables:
        if variable.kind != UTILITY:
            variables.append(variable)
        elif coefficients.get(variable.name) or variable.forbids:
            table = variable.built()
            scaled = coefficients.get(variable.name, 0.0) * np.where(table > -np.inf, table, 0)
            variables.append(variable._replace(table=np.where(table > -np.inf, scaled, table)))
    return Network.of(variables, network.perfect_recall)


def means_of(network: Network, sums: Sequence[Sum], limits: Limits) -> list[float]:
    """Return the mean of each sum in a network that has no decisions left."""
    return [network_value(reweighted(network, dict(each)), limits) for each in sums]
