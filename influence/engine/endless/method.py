"""The `Method` for periods without end."""

from typing import ClassVar

from influence.engine.endless.cycle import Cycle
from influence.engine.endless.search import solve_endless
from influence.engine.horizons.transitions import require_room_for
from influence.engine.method import CostEstimate, Method
from influence.engine.outcome import Outcome
from influence.engine.value_vectors.stages import widest_names
from influence.model.budget import costs
from influence.model.budget.limits import Limits


class StationaryPolicyIteration(Method):
    """Finds the rule that serves in every period of a cycle."""

    is_anytime: ClassVar[bool] = True

    def __init__(self, cycle: Cycle, factor: float, limits: Limits) -> None:
        self._cycle, self._factor, self._limits = cycle, factor, limits

    def applies(self) -> bool:
        return True

    def estimate(self) -> CostEstimate:
        stages = [*self._cycle.opening, *self._cycle.repeated]
        cells = require_room_for(stages, self._limits)
        memory, seconds = cells * costs.BYTES_PER_BELIEF_CELL, cells * costs.SECONDS_PER_TRANSITION_CELL
        seconds += costs.SECONDS_PER_ENDLESS_RULE
        return CostEstimate("policy iteration", memory, seconds, cells, widest_names(stages), is_floor=True)

    def solve(self) -> Outcome:
        return solve_endless(self._cycle, self._factor, self._limits)
