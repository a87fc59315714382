"""When and how a network without recall is solved."""

from typing import ClassVar

from influence.engine.elimination.method import evaluation_cost
from influence.engine.limited_memory.cost import branching_seconds
from influence.engine.limited_memory.reduction import recall_adds_nothing
from influence.engine.method import CostEstimate, Method
from influence.engine.outcome import Outcome
from influence.engine.value_vectors.stages import small_set_seconds, stages_without_recall


class LimitedMemorySearch(Method):
    """The `Method` for decisions that would do better if they could recall the past."""

    is_anytime: ClassVar[bool] = True

    def applies(self) -> bool:
        network = self.task.network
        return not network.perfect_recall and not recall_adds_nothing(network, self.task.requisite)

    def estimate(self) -> CostEstimate:
        network, floor = self.task.network, evaluation_cost(self.task)
        searching = branching_seconds(network, floor)
        if stages := stages_without_recall(network, self.task.objective):
            searching = small_set_seconds(stages)
        name = "a search over limited-memory strategies"
        return floor._replace(method=name, seconds=floor.seconds + searching, is_floor=True)

    def solve(self) -> Outcome:
        from influence.engine.limited_memory.search import solve_without_recall

        return solve_without_recall(self.task)
