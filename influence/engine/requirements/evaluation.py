"""A goal on a discrete diagram, and its figures under a whole strategy. They owe nothing to the search."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve

from influence.engine.inference.marginals import network_value
from influence.engine.objective import Objective
from influence.engine.requirements.gauges import statistic_value
from influence.engine.requirements.spaces.paths import OpenPaths
from influence.engine.requirements.spaces.sums import Sums, means_of, reweighted
from influence.model.binding.statistics import BoundRequirement, BoundStatistic, StatisticBinder, Sum
from influence.model.budget.limits import Limits
from influence.model.diagram import Diagram
from influence.model.network import Network
from influence.model.specification.requirements import Goal


class BoundGoal(NamedTuple):
    """A goal at given parameter values. In `probed`, every criterion has the weight 1, and the probes are added."""

    requirements: Sequence[BoundRequirement]
    maximizes: BoundStatistic | None
    sign: int
    total: Sum
    probed: Diagram

    @classmethod
    def of(cls, goal: Goal, diagram: Diagram) -> "BoundGoal":
        binder = StatisticBinder(diagram)
        requirements = [binder.requirement(each) for each in goal.requirements]
        maximizes = binder.statistic(goal.maximizes) if goal.maximizes else None
        probed = evolve(diagram.unweighted(), nodes={**diagram.nodes, **binder.probes})
        return cls(requirements, maximizes, goal.sign, binder.total, probed)

    @property
    def statistics(self) -> list[BoundStatistic]:
        """Those of the requirements, and then any that is maximised."""
        return [each.statistic for each in self.requirements] + ([self.maximizes] if self.maximizes else [])

    def sums(self, objective: Objective) -> Sums:
        """Return the sums that a search needs: those of the statistics, and the total."""
        sums = Sums.needed_by(self.statistics, [] if objective.is_linear else [self.total])
        if self.total in (*sums.followed, *sums.averaged):
            return sums
        return sums._replace(averaged=(*sums.averaged, self.total))


def goal_figures(goal: BoundGoal, network: Network, limits: Limits, objective: Objective) -> np.ndarray:
    """Return each requirement's statistic, NaN if its condition never holds, and then the value that is maximised."""
    value = network_value(reweighted(network, dict(goal.total)), limits, objective)
    if value == -math.inf:
        return np.array([*(math.nan for _ in goal.requirements), value])
    values = statistic_values(goal.statistics, network, limits)
    if goal.maximizes is None:
        return np.append(values, value)
    return np.append(values[:-1], -math.inf if math.isnan(values[-1]) else goal.sign * values[-1])


def statistic_values(statistics: Sequence[BoundStatistic], network: Network, limits: Limits) -> np.ndarray:
    """Return each statistic in a network that has no decisions left."""
    sums = Sums.needed_by(statistics)
    paths = OpenPaths.to_the_end(network, sums.followed, limits)
    endings, features = paths.endings()
    chances = np.bincount(endings, paths.weights) / paths.weights.sum()
    vector = np.concatenate([means_of(network, sums.averaged, limits), chances])
    features = features._replace(averaged=sums.averaged)
    return np.array([statistic_value(each, features, vector) for each in statistics], float)


def grain(statistic: BoundStatistic, network: Network) -> float:
    """Return a size that the rounding of a statistic near zero is in proportion to: that of its smallest term."""
    if statistic.written.is_chance:
        return 0.0
    return smallest_term({name: weight for each in statistic.measure.sums.values() for name, weight in each}, network)


def smallest_term(coefficients: Mapping[str, float], network: Network) -> float:
    """Return the least size of any cell of these utilities that is not 0."""
    sizes = [abs(weight) * np.abs(network[name].built()) for name, weight in coefficients.items() if weight]
    least = min((float(np.min(each, where=each > 0, initial=math.inf)) for each in sizes), default=math.inf)
    return least if least < math.inf else 0.0


def allowance(requirement: BoundRequirement, network: Network, share: float) -> float:
    """Return by how much a requirement may be missed through rounding, at this share of its size."""
    return share * (abs(requirement.limit) + grain(requirement.statistic, network))
