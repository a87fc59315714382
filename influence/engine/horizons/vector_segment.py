"""A `Segment` of a horizon with few hidden states, whose transitions are multiplied out once for all its points.

Each point takes one exact backward pass on those arrays, for as long as the sets of value vectors stay small.
"""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from influence.engine.horizons.belief_points import NOTHING_AHEAD, Vectors
from influence.engine.horizons.graph_building import graph_of_vectors
from influence.engine.horizons.transitions import StageArrays, compile_all
from influence.engine.outcome import Outcome
from influence.engine.value_vectors.pruning import prune, undominated
from influence.engine.value_vectors.stages import Stage
from influence.model.budget.limits import Limits
from influence.model.errors import LimitError

# Past any of these, belief points are quicker.
MOST_HIDDEN_STATES = 8
MOST_BRANCHES = 64  # options times observations, in one stage
MOST_VECTORS = 48

UNPRUNED_VECTORS, UNPRUNED_SUMS = 32, 256  # carrying a few needless vectors costs less than the linear programs
MOST_COMPARED = 300  # vectors that are first compared pair by pair
REMEMBERED_PASSES = 32  # a sweep comes back to its grid for the options


def suits_segment(stages: Sequence[Stage]) -> bool:
    """Return whether all that carries over each cut is a few hidden states, and nothing is forbidden."""
    return not stages[0].network.forbids and all(
        stage.cells(stage.start.known) == 1
        and stage.cells(stage.start.hidden) <= MOST_HIDDEN_STATES
        and stage.cells(stage.start.decision, stage.observed) <= MOST_BRANCHES
        for stage in stages
    )


class VectorSegment:
    """The `Segment` between the stages of two networks. It needs `suits_segment`."""

    def __init__(self, stages: list[Stage], other_stages: list[Stage], limits: Limits) -> None:
        self._stages = stages
        ends = zip(compile_all(stages, limits).steps, compile_all(other_stages, limits).steps)
        steps = [StageArrays(ours.transition, np.stack([ours.rewards, theirs.rewards], -1)) for ours, theirs in ends]
        self._pass_at = lru_cache(REMEMBERED_PASSES)(partial(_backward_pass, steps))

    def optimum(self, weights: np.ndarray) -> Outcome:
        value, strategy, _ = graph_of_vectors(self._stages, *self._pass_at(*weights), with_shortfalls=False)
        return Outcome(value, value, strategy)

    def option_values(self, weights: np.ndarray) -> np.ndarray:
        steps, sets = self._pass_at(*weights)
        first, ahead = steps[0], sets[1]
        values = first.transition.chances[0, 0, 0] @ ahead.values.T  # by observation and vector
        by_option = [values[:, ahead.options == option].max(1).sum() for option in np.unique(ahead.options)]
        return np.array(by_option) + first.rewards.item()


def _backward_pass(ends: list[StageArrays], *weights: float) -> tuple[list[StageArrays], list[Vectors]]:
    """Return the steps with the rewards of the two ends mixed, and the vectors that start each."""
    steps = [step._replace(rewards=step.rewards @ weights) for step in ends]
    sets = [NOTHING_AHEAD]
    for step in reversed(steps):
        sets.append(_back_up(step, _pruned(sets[-1].values)))
    return steps, sets[::-1]


def _back_up(step: StageArrays, ahead: np.ndarray) -> Vectors:
    """Return every option's ways of going on. None is pruned against another option's, so ties go to the first."""
    sets = []
    for sums, chances in zip(step.rewards, step.transition.chances[:, 0].swapaxes(1, 2)):
        possible = chances[chances.any((1, 2))]  # by observation, hidden state and next hidden state
        for choices in ahead @ possible.swapaxes(1, 2):
            if len(possible) > 1:
                choices = undominated(choices)
            if len(sums) * len(choices) > UNPRUNED_SUMS:
                sums, choices = _pruned(sums), _pruned(choices)
            sums = (sums[:, None] + choices).reshape(-1, sums.shape[1])
        sets.append(sums)
    options = np.repeat(np.arange(len(sets)), [len(each) for each in sets])
    return Vectors(np.zeros_like(options), options, np.concatenate(sets))


def _pruned(vectors: np.ndarray) -> np.ndarray:
    """Return few enough vectors with the same upper envelope, but for rounding."""
    kept = undominated(vectors) if len(vectors) <= MOST_COMPARED else vectors
    if len(kept) > UNPRUNED_VECTORS:
        kept, _ = prune(kept)
    if len(kept) > MOST_VECTORS:
        raise LimitError(f"an exact answer needs more than {MOST_VECTORS} value vectors")
    return kept
