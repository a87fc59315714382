"""Making the random draws that are asked for, refusing those that make no sense, and explaining one that is invalid."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from influence.analysis.batch.memory import Values
from influence.analysis.batch.points import explained
from influence.analysis.batch.runner import Runner
from influence.analysis.uncertainty.parameter_draws import Sampler, stream
from influence.engine import Problem
from influence.model.budget import costs
from influence.model.errors import InfluenceError, LimitError


def random_draws(runner: Runner, sampler: Sampler, draws: int, seed: int, is_batched: bool = False) -> Values:
    """Return so many draws of each parameter. Unless `is_batched`, room is kept for answering them one by one."""
    require_valid_request(sampler.problem, sampler.names, draws, seed)
    _reserve_draws(runner, draws, len(sampler.names), is_batched)
    return sampler.values({name: stream(seed, name).random(draws) for name in sampler.names})


def require_valid_request(problem: Problem, drawn: list[str], draws: int, seed: int) -> None:
    """Refuse a problem with nothing to draw, and arguments that make no sense for it."""
    if not drawn:
        all_are_set = any(parameter.distribution for parameter in problem.diagram.model.parameters.values())
        which = "with a distribution that is not set" if all_are_set else "with a distribution"
        raise InfluenceError(f'there is no parameter {which}; give some one, as in distribution: "beta(2, 8)"')
    for name, number, least in [("draws", draws, 2), ("the seed", seed, 0)]:
        if not isinstance(number, int | np.integer) or number < least:
            raise InfluenceError(f"{name} must be a whole number from {least}, not {number}")
    if not problem.objective.is_linear:
        raise InfluenceError("uncertainty averages expected utilities, so it takes no risk tolerance")


def _reserve_draws(runner: Runner, draws: int, parameter_count: int, is_batched: bool) -> None:
    """Refuse draws that are too many to make or to keep, before any is made."""
    bytes_per_draw = costs.BYTES_PER_DRAW + costs.BYTES_PER_SAMPLE * parameter_count
    if not is_batched:
        bytes_per_draw += costs.BYTES_PER_PIECE
    runner.reserve(f"keeping {draws:,} draws", draws * bytes_per_draw)
    runner.require_time(f"making {draws:,} draws", draws * parameter_count * costs.SECONDS_PER_SAMPLE)


@contextmanager
def explaining_draws(seed: int) -> Iterator[None]:
    """Say of a fault that a draw causes inside how to avoid it."""
    try:
        yield
    except InfluenceError as error:
        if not _is_invalid_draw(error):
            raise
        raise explained(
            error,
            f"a draw from seed {seed} makes the model invalid, and no draw is dropped or clipped; give the "
            "parameter a distribution that stays in range, such as beta for a probability or gamma for a cost",
        ) from None


def _is_invalid_draw(error: InfluenceError) -> bool:
    """Return whether a draw caused the error. The model is sound at its own values, so a node's fault is a draw's."""
    return not isinstance(error, LimitError) and any(fault.node for fault in error.faults)
