"""The fast informed bound of periods without end."""

import numpy as np

from influence.engine.horizons.backups import informed_bounds
from influence.engine.horizons.belief_points import Vectors
from influence.engine.horizons.transitions import StageArrays
from influence.model.tolerance import ROUNDING


def endless_informed_bounds(steps: list[StageArrays], loop_start: int, factor: float, rounds: int) -> list[Vectors]:
    """Return the bound at the start of each step, and last that at the end of the loop.

    After so many `rounds`, the values are raised by the most that all further ones could add.
    """
    loop, (_, known, states) = steps[loop_start:], steps[loop_start].rewards.shape
    head = informed_bounds(loop, Vectors.zeros(known, states))[0]
    for _ in range(rounds):
        old, head = head, informed_bounds(loop, head.scaled(factor))[0]
        gains = head.values - old.values
        if np.ptp(gains) <= ROUNDING * np.abs(head.values).max():
            break
    head = head._replace(values=head.values + gains.max() * factor / (1 - factor))
    bounds = informed_bounds(loop, head.scaled(factor))
    return [*informed_bounds(steps[:loop_start], bounds[0])[:-1], *bounds]
