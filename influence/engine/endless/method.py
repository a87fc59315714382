"""The `Method` for periods without end."""

from collections.abc import Iterator
from typing import ClassVar

from influence.engine.endless.controller import start_value, trimmed
from influence.engine.endless.cycle import Cycle, is_marker
from influence.engine.endless.dead_ends import without_dead_ends
from influence.engine.endless.long_run import long_run_value
from influence.engine.endless.rules import stationary_graph, stationary_tables
from influence.engine.endless.search import Found, PolicyIteration
from influence.engine.horizons.transitions import StageArrays, compile_all, require_room_for
from influence.engine.method import CostEstimate, Method
from influence.engine.outcome import Outcome
from influence.engine.value_vectors.effort import Effort
from influence.engine.value_vectors.stages import widest_names
from influence.model.budget import costs
from influence.model.budget.limits import Limits
from influence.model.errors import LimitError
from influence.model.strategy import NO_STRATEGY

PENALTIES = (1e2, 1e6, 1e10)  # that stand for what is forbidden, as multiples of all that can be gained
MILD_FACTOR = 0.95


class StationaryPolicyIteration(Method):
    """Finds the rule that serves in every period of a cycle, if each period counts `factor` times the one before."""

    is_anytime: ClassVar[bool] = True

    def __init__(self, cycle: Cycle, factor: float, limits: Limits) -> None:
        self._cycle, self._factor, self._limits = cycle, factor, limits

    def applies(self) -> bool:
        return True

    def estimate(self) -> CostEstimate:
        stages = self._cycle.stages
        cells = require_room_for(stages, self._limits)
        memory, seconds = cells * costs.BYTES_PER_BELIEF_CELL, cells * costs.SECONDS_PER_TRANSITION_CELL
        seconds += costs.SECONDS_PER_ENDLESS_RULE
        return CostEstimate("policy iteration", memory, seconds, cells, widest_names(stages), is_floor=True)

    def solve(self) -> Outcome:
        cycle, factor, loop_start = self._cycle, self._factor, self._cycle.loop_start
        if all(is_marker(stage.decision) for stage in cycle.stages):
            value = long_run_value(cycle, factor, self._limits)
            return Outcome(value, value, NO_STRATEGY)
        steps, memory, seconds = compile_all(cycle.stages, self._limits)
        steps, effort = without_dead_ends(steps, loop_start), Effort(self._limits, memory, seconds)
        for value, bound, slack, layers in self._attempts(steps, effort):
            reached, is_doomed = trimmed(steps, layers, loop_start)
            if is_doomed:
                continue
            strategy = stationary_tables(cycle, layers) if cycle.hides_nothing else stationary_graph(cycle, reached)
            if bound - value <= slack:
                return Outcome(value, value, strategy)
            return Outcome(value, bound, strategy, was_cut_short=effort.was_cut_short)
        remedies = ["allow an option in every situation", "set a count of periods"]
        raise LimitError("no rule was found that avoids every forbidden cell", remedies=remedies)

    def _attempts(self, steps: list[StageArrays], effort: Effort) -> Iterator[Found]:
        """Yield controllers that shun what is forbidden ever more strongly."""
        factor, loop_start = self._factor, self._cycle.loop_start
        for penalty in PENALTIES:
            found = PolicyIteration(steps, loop_start, factor, penalty, effort).run()
            yield found
        if factor < MILD_FACTOR and not self._cycle.hides_nothing:
            # A steep discount makes light of a penalty that comes late enough, but what is safe is so at any discount.
            layers = PolicyIteration(steps, loop_start, MILD_FACTOR, PENALTIES[1], effort).run().layers
            yield found._replace(value=start_value(steps, layers, loop_start, factor), layers=layers)
