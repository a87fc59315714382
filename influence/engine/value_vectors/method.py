"""When and how a network with perfect recall is solved by value vectors."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from attrs import evolve

from influence.engine.elimination.method import Elimination, evaluation_cost
from influence.engine.horizons.transitions import require_room_for
from influence.engine.method import CostEstimate, Method, Task
from influence.engine.outcome import Outcome
from influence.engine.segment import Segment
from influence.engine.value_vectors.effort import OutOfTimeError
from influence.engine.value_vectors.stages import (
    MOST_HIDDEN,
    Stage,
    cut_into_stages,
    require_time_for,
    small_set_seconds,
    widest_names,
)
from influence.model.budget import costs
from influence.model.budget.clock import Deadline
from influence.model.budget.limits import Limits, result_or_refusal, unless_refused
from influence.model.errors import LimitError, listed
from influence.model.network import Network
from influence.model.remedies import Increase

if TYPE_CHECKING:
    from influence.engine.horizons.point_based import PointSearch

FEW_POLICY_CELLS = 2e5
WIDEST_CUT_OF_SETS = 4096
SET_TIMES = 2  # the points first get so many times what small sets would take
BRIEF_SECONDS = 1.0  # and then this, before tables have their turn
EXACT_TIME_SHARE = 1 / 4
PROOF_TIME_SHARE = 1 / 40


class ValueVectors(Method):
    """The `Method` for many histories, with few enough states hidden from one decision to the next.

    It keeps the vectors that are best at some belief points or, where they stay small, whole sets.
    """

    is_anytime: ClassVar[bool] = True

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._sets_ran_out_of_time = False

    @cached_property
    def _stages(self) -> list[Stage]:
        """Empty if some cut is too wide."""
        return cut_into_stages(self.task.network) or []

    @property
    def _table_seconds(self) -> float:
        """What elimination would take for the policies alone."""
        return self.task.requisite.policy_cells * costs.SECONDS_PER_POLICY_CELL

    @property
    def _tables_fit(self) -> bool:
        return self._table_seconds < self.task.limits.seconds

    @cached_property
    def _can_eliminate(self) -> bool:
        return self._tables_fit and unless_refused(Elimination(self.task).estimate) is not None

    @cached_property
    def _suits_sets(self) -> bool:
        for stage in self._stages:
            is_wide = stage.cells(stage.end.variables, stage.observed) > WIDEST_CUT_OF_SETS
            if is_wide or stage.cells(stage.end.hidden) > MOST_HIDDEN:
                return False
        return small_set_seconds(self._stages) < self._table_seconds

    @cached_property
    def _point_cells(self) -> float | None:
        """The largest table that the points need, or None if they cannot be used."""
        if not self.task.objective.is_linear:
            return None
        return unless_refused(require_room_for, self._stages, self.task.limits)

    def applies(self) -> bool:
        network = self.task.network
        if self.task.requisite.policy_cells < FEW_POLICY_CELLS or not network.perfect_recall or network.is_batch:
            return False
        fewest_set_seconds = costs.SECONDS_PER_VECTOR_SET * len(network.decisions)
        if self._table_seconds <= fewest_set_seconds and self._can_eliminate:
            return False  # as would be found below, but cutting a long chain into stages takes as long as solving it
        if not self._stages:
            return False
        return self._suits_sets or (self._point_cells is not None and not self._can_eliminate)

    def estimate(self) -> CostEstimate:
        require_time_for(self._stages, self.task.limits)
        if cells := self._point_cells:
            seconds = cells * costs.SECONDS_PER_TRANSITION_CELL + len(self._stages) * costs.SECONDS_PER_STAGE
            memory = cells * costs.BYTES_PER_TRANSITION_CELL
            return CostEstimate("value vectors", memory, seconds, cells, widest_names(self._stages), is_floor=True)
        floor = evaluation_cost(self.task)
        seconds = floor.seconds + small_set_seconds(self._stages)
        return floor._replace(method="value vectors", seconds=seconds, is_floor=True)

    def solve(self) -> Outcome:
        from influence.engine.horizons.point_based import PointSearch
        from influence.engine.value_vectors.refinement import solve_by_vectors

        objective, limits = self.task.objective, self.task.limits
        self.estimate()  # which refuses what cannot be done in time
        if not self._suits_sets:
            return self._by_points_alone()
        search = unless_refused(PointSearch, self._stages, limits) if self._point_cells else None
        outcome = unless_refused(self._by_turns, search) if search else None
        if outcome is None and self._tables_fit:
            outcome = self._by_sets_or_tables(limits)
        outcome = outcome or solve_by_vectors(self._stages, limits, objective)
        return evolve(outcome, was_cut_short=True) if self._sets_ran_out_of_time and not outcome.is_optimal else outcome

    def segment_to(self, other: Network) -> Segment | None:
        """Return the segment to a network that differs in its utilities alone, if the stages suit one."""
        from influence.engine.horizons.vector_segment import VectorSegment, suits_segment

        if not suits_segment(self._stages):
            return None
        return VectorSegment(self._stages, [evolve(stage, network=other) for stage in self._stages], self.task.limits)

    def _by_turns(self, search: "PointSearch") -> Outcome:
        """Let the points and the exact methods take turns, since either may be done long before the other."""
        limits = self.task.limits.with_seconds(self.task.limits.seconds * EXACT_TIME_SHARE)
        turns: list[tuple[float, Callable[[Limits], Outcome | None]]] = [
            (SET_TIMES * small_set_seconds(self._stages), self._by_sets)
        ]
        if self._tables_fit:
            turns.append((min(BRIEF_SECONDS, self._table_seconds), self._by_sets_or_tables))
        for seconds, exact_method in turns:
            outcome = search.run(seconds)
            if outcome.is_optimal or outcome.was_cut_short:
                return outcome
            if exact := exact_method(limits):
                return exact
        return search.run()

    def _by_points_alone(self) -> Outcome:
        from influence.engine.horizons.point_based import PointSearch

        limits = self.task.limits
        if limits.may_estimate:
            return PointSearch(self._stages, limits).run()
        # Only a proof will do, and one that does not come soon seldom comes at all.
        search = unless_refused(PointSearch, self._stages, limits.with_seconds(limits.seconds * PROOF_TIME_SHARE))
        outcome = search.run() if search else None
        if outcome is None or not outcome.is_optimal:
            cause = f"too many states stay hidden, in {listed(widest_names(self._stages))}, to prove an exact answer"
            raise LimitError(cause, remedies=["merge states", Increase("time_limit")])
        return outcome

    def _by_sets(self, limits: Limits, slowdown: float = 1) -> Outcome | None:
        """Return the optimum by whole sets, unless they grow too large or run out of time."""
        from influence.engine.value_vectors.refinement import exact_vectors

        deadline = Deadline(limits.seconds)
        outcome = result_or_refusal(exact_vectors, self._stages, limits, self.task.objective, slowdown)
        if isinstance(outcome, OutOfTimeError) or deadline.has_passed:
            self._sets_ran_out_of_time = True
        return outcome if isinstance(outcome, Outcome) else None

    def _by_sets_or_tables(self, limits: Limits) -> Outcome | None:
        """Return the optimum by whole sets within `limits` or else by tables, unless both are too large."""
        # Nobody can tell beforehand how large the sets will grow, so they may grow until tables would be as quick.
        slowdown = self._table_seconds / small_set_seconds(self._stages) / 10
        return self._by_sets(limits, slowdown) or unless_refused(Elimination(self.task).solve)
