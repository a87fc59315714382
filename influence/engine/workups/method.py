"""The `Method`s for networks in which a decision may do tests: exact, and bounded for what is too large."""

import math
from functools import cached_property
from typing import ClassVar

import numpy as np
from attrs import evolve

from influence.engine.contraction import log_of
from influence.engine.method import CostEstimate, Method, Task
from influence.engine.outcome import BatchOutcome, Outcome
from influence.engine.workups.induction import Induction
from influence.engine.workups.lattice import Lattice
from influence.engine.workups.search import WorkupSearch, situation_count
from influence.engine.workups.shortlist import informed_bound, shortlisted
from influence.engine.workups.worlds import Worlds, world_names
from influence.model.budget import costs
from influence.model.budget.clock import GRACE_SECONDS
from influence.model.budget.limits import MAX_AXES, unless_refused
from influence.model.errors import LimitError, listed
from influence.model.network import Network
from influence.model.strategy import Strategy
from influence.model.tolerance import OPTIMALITY_GAP, exceeds

HEADROOM = 1e-3  # of the best utility, so that no loss is a mere rounding error
HUGE = np.finfo(float).max / 2
# A search is quicker than a lattice of over so many cells, of which `max_tests` lets under this share be reached.
LARGE_LATTICE, FEW_REACHED = 1e6, 0.01
SHORTLIST_SHARE = 1 / 4  # of the time limit
MOST_WORLDS = 4096
MOST_CODES = 2**62  # for the situations of a search


class WorkupInduction(Method):
    """Solves exactly on the lattice of all that can be seen."""

    is_anytime: ClassVar[bool] = False
    falls_back_on_bounds: ClassVar[bool] = False

    @cached_property
    def _lattice(self) -> Lattice:
        return Lattice(self.task.network, self.task.limits)

    def applies(self) -> bool:
        lattice = self._lattice
        if lattice.size > LARGE_LATTICE and _can_search(self.task):
            (stage,) = lattice.stages
            counts = [lattice.shape[axis] - 1 for axis in stage.tests]
            if situation_count(counts, stage.workup.most) < FEW_REACHED * situation_count(counts, len(counts)):
                return False
        return self.task.network.is_batch or unless_refused(self.estimate) is not None

    def estimate(self) -> CostEstimate:
        lattice = self._lattice
        seen = [name for stage in lattice.stages for name in stage.workup.names]
        seen += [lattice.names[axis] for stage in lattice.stages for axis in stage.observed]
        what = f"all that can be seen of {listed(dict.fromkeys(seen), 6)}"
        if len(lattice.shape) > MAX_AXES:
            cause = f"a work-up is past the limit of {MAX_AXES} tests, observations and decisions in all"
            raise LimitError(cause, remedies=["have fewer periods or decisions", "make each test a decision"])
        memory, seconds = lattice.size * costs.BYTES_PER_LATTICE_CELL, lattice.size * costs.SECONDS_PER_LATTICE_CELL
        self.task.limits.require(what, memory, seconds, ["observe less, or have fewer decisions"])
        return CostEstimate("work-up", memory, seconds, lattice.size, tuple(seen))

    def solve(self) -> Outcome:
        values, induction = self._induction()
        return Outcome(values.item(), values.item(), lambda: Strategy(flowchart=induction.flowchart()))

    def solve_batch(self) -> BatchOutcome:
        values, induction = self._induction()
        return BatchOutcome(values.ravel(), values.ravel(), lambda: Strategy(flowchart=induction.flowchart()))

    def _induction(self) -> tuple[np.ndarray, Induction]:
        """Return the optimum, and the weights from which its strategy is read."""
        self.estimate()
        lattice, tolerance = self._lattice, self.task.objective.risk_tolerance
        if tolerance is None:
            chance, weights = lattice.weights()
            induction = Induction.of(lattice, weights, chance)
            return induction.value / lattice.total(chance), induction
        chance, utility = lattice.endings(objective=self.task.objective)
        # A cell's loss is chance * expm1(its shortfall / tolerance). In logarithms that keeps all digits at any size.
        top = np.max(utility, where=chance > 0, initial=-HUGE)
        top += HEADROOM * abs(top)
        shortfall = np.where(chance > 0, top - utility, 0) / tolerance
        log_loss = log_of(chance) + shortfall + log_of(-np.expm1(-shortfall))
        induction = Induction.of(lattice, np.minimum(-log_loss, HUGE), chance, _joint_loss)
        return top - tolerance * np.logaddexp(0, -induction.value), induction


def _joint_loss(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the weight of two cells together, where a weight is minus the logarithm of a loss."""
    return -np.logaddexp(-first, -second)


class WorkupBounds(Method):
    """Searches for a good work-up and a bound or, where no search applies, solves for a shortlist of the tests."""

    is_anytime: ClassVar[bool] = True
    falls_back_on_bounds: ClassVar[bool] = False

    def applies(self) -> bool:
        return True

    def estimate(self) -> CostEstimate:
        """Return the cost of solving with no test at all, which is the least that any answer takes."""
        untested = self._exact(shortlisted(self.task.network, ()))
        return untested.estimate()._replace(method="work-up search", is_floor=True)

    def _exact(self, network: Network) -> WorkupInduction:
        return WorkupInduction(evolve(self.task, network=network))

    def solve(self) -> Outcome:
        network, objective, limits = self.task.network, self.task.objective, self.task.limits
        if _can_search(self.task):
            return WorkupSearch(Worlds(network, limits), limits).solve()
        outcome = self._best_shortlist()
        bound = informed_bound(network, limits, objective)
        return evolve(outcome, upper_bound=bound if exceeds(bound, outcome.value, OPTIMALITY_GAP) else outcome.value)

    def _best_shortlist(self) -> Outcome:
        """Add the test that gains most, one at a time, until none gains or the trials have used their share of time."""
        network, limits = self.task.network, self.task.limits
        names = dict.fromkeys(name for workup in network.workups.values() for name in workup.names)
        most_done = sum(workup.most for workup in network.workups.values())
        chosen: list[str] = []
        best = self._exact(shortlisted(network, chosen)).solve()
        seconds_left = max(limits.seconds * SHORTLIST_SHARE, GRACE_SECONDS / 2)
        while True:
            outcomes = {}
            for name in [name for name in names if name not in chosen]:
                if seconds_left <= 0:
                    break
                trial = self._exact(shortlisted(network, [*chosen, name]))
                seconds_left -= costs.SECONDS_PER_WORKUP + len(network.variables) * costs.SECONDS_PER_SHORTLISTED_NODE
                if (estimate := unless_refused(trial.estimate)) and estimate.seconds <= seconds_left:
                    seconds_left -= estimate.seconds
                    outcomes[name] = trial.solve()
            if not outcomes:
                return best
            chosen.append(max(outcomes, key=lambda name: outcomes[name].value))
            # Tests that are useless alone may gain together, so it takes a list as long as a whole work-up to tell.
            if len(chosen) > most_done and not exceeds(outcomes[chosen[-1]].value, best.value):
                return best
            best = outcomes[chosen[-1]]


def _can_search(task: Task) -> bool:
    """Return whether the task is one decision's expected utility, over few enough worlds."""
    network = task.network
    if len(network.decisions) > 1 or network.is_batch or not task.objective.is_linear:
        return False
    ((decision, workup),) = network.workups.items()
    codes = math.prod(network[name].size + 1 for name in workup.names)
    worlds = math.prod(network[name].size for name in world_names(network, network[decision]))
    return bool(workup.tests) and not workup.guideline and worlds <= MOST_WORLDS and codes * worlds <= MOST_CODES
