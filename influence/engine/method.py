"""What a solving method has to provide."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar, NamedTuple

from attrs import define

from influence.engine.objective import Objective
from influence.engine.outcome import BatchOutcome, Outcome
from influence.engine.planning.plan import EliminationPlan
from influence.engine.planning.planner import plan_decisions
from influence.engine.planning.requisite import Requisite, find_requisite
from influence.model.budget.limits import Limits
from influence.model.network import Network


@define(eq=False, slots=False)  # with slots a cached property is slow, which a small solve would feel
class Task:
    """A network to solve, with what several methods want to know of it."""

    network: Network
    objective: Objective
    limits: Limits

    @cached_property
    def requisite(self) -> Requisite:
        """What would matter under perfect recall."""
        return find_requisite(self.network, self.objective)

    @cached_property
    def plan(self) -> EliminationPlan:
        """The plan of its elimination under perfect recall."""
        return plan_decisions(self.network, self.requisite)


class CostEstimate(NamedTuple):
    """What solving will take, in bytes and seconds, and the largest table on the way.

    The figures are on the high side or, where no more can be told beforehand, a floor.
    """

    method: str
    memory: float
    seconds: float
    largest_cells: float
    largest_nodes: tuple[str, ...]
    is_floor: bool = False


class Method(ABC):
    """One way to solve one task. It is listed in `solver`."""

    # An anytime method may use all the time that it is given, and end with a bound. Any other provides `solve_batch`.
    is_anytime: ClassVar[bool]
    # Whether a task that it refuses can be given to `engine.bounds`, which knows only ordinary decisions.
    falls_back_on_bounds: ClassVar[bool] = True

    def __init__(self, task: Task) -> None:
        self.task = task

    @abstractmethod
    def applies(self) -> bool:
        """Return whether it is the way to solve this task, given that no method before it in the list is."""

    @abstractmethod
    def estimate(self) -> CostEstimate:
        """Return what `solve` will take, or raise the `LimitError` with which it would refuse at once."""

    @abstractmethod
    def solve(self) -> Outcome:
        """Return the best strategy that it finds within the limits."""

    def solve_batch(self) -> BatchOutcome:
        """Return the optimum of each member of the task's batch."""
        raise NotImplementedError
