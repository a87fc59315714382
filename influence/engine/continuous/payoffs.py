"""How a strategy can turn out, where its totals are as many as the intervals and draws."""

from functools import cached_property

import numpy as np
from attrs import frozen

from influence.engine.inference.marginals import marginal
from influence.engine.objective import EXPECTED_UTILITY
from influence.engine.problems.contributions import Contributions, Payoffs
from influence.model.budget import costs
from influence.model.budget.limits import Limits, unless_refused
from influence.model.diagram import Diagram
from influence.model.distributions.family import FURTHEST_SCORE
from influence.model.network import Network, Variable
from influence.model.nodes import CHANCE, UTILITY
from influence.model.tables.building import table_cells

MOST_JOINT_CELLS = 2**22
EVEN_GROUPS, TAIL_GROUPS = 401, 200  # of equal probability, and of equal width in normal scores
OUTCOME, TOTAL = "\0outcome", "\0total"


@frozen(eq=False)
class GroupedPayoffs:
    """The `discrete` payoffs with near totals grouped, and no scenarios: one interval tells a reader nothing."""

    discrete: Payoffs
    limits: Limits

    @cached_property
    def network(self) -> Network:
        """One variable for the groups, each at its mean total; or the whole network, if it has too many scenarios."""
        network = self.discrete.network
        settling = sorted({parent for utility in network.of_kind(UTILITY) for parent in network.parents[utility]})
        joint = None
        if network.cells(settling) <= MOST_JOINT_CELLS:
            joint = unless_refused(marginal, network, network.names(settling), self.limits, EXPECTED_UTILITY)
        if joint is None:
            return network
        chances = np.exp(joint.log_probability - joint.log_probability.max())
        totals, chances = _grouped(joint.utility[chances > 0], chances[chances > 0] / chances.sum())
        outcome = Variable(OUTCOME, CHANCE, len(totals), (), chances)
        return Network.of([outcome, Variable(TOTAL, UTILITY, 1, (OUTCOME,), totals)])

    def contributions(self) -> Contributions:
        return self.discrete.contributions()._replace(scenarios=[])


def profile_memory(lowered: Diagram) -> float:
    """Return the bytes that a risk profile needs for the largest utility table of a discrete diagram."""
    cells = max((table_cells(lowered, node) for node in lowered.of_kind(UTILITY)), default=0)
    return cells * costs.BYTES_PER_PROFILED_CELL


def _grouped(totals: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and the probability of each group. None mixes losses with gains, or a likely total with any."""
    from scipy.special import ndtr

    totals, positions = np.unique(totals, return_inverse=True)
    chances = np.bincount(positions, chances)
    far_levels = ndtr(np.linspace(-FURTHEST_SCORE, FURTHEST_SCORE, TAIL_GROUPS))
    crossing = np.searchsorted(np.cumsum(chances), np.union1d(np.linspace(0, 1, EVEN_GROUPS), far_levels))
    starts = np.unique(np.concatenate([[0, np.searchsorted(totals, 0)], crossing, crossing + 1]))
    starts = starts[starts < len(totals)]
    group_chances = np.add.reduceat(chances, starts)
    is_alone = np.diff(starts, append=len(totals)) == 1
    return np.where(is_alone, totals[starts], np.add.reduceat(chances * totals, starts) / group_chances), group_chances
