"""The decision tree with every option, rolled back from its leaves."""

import math
from typing import NamedTuple

import numpy as np

from influence.engine import Objective, first_best, marginal
from influence.model.errors import InfluenceError, LimitError
from influence.model.nodes import CHANCE, DECISION, UTILITY, Node
from influence.model.remedies import Use
from influence.model.tolerance import exceeds
from influence.results.solution import Solution

MOST_PATHS = 200_000


class RolledBack(NamedTuple):
    """A point of the tree with its value, which is minus infinity if it is forbidden. A leaf has no `event`."""

    value: float
    event: Node | None = None
    forks: tuple["Fork", ...] = ()

    @property
    def leaf_count(self) -> int:
        return sum(fork.rest.leaf_count for fork in self.forks) or 1


class Fork(NamedTuple):
    """A state of a chance event with its `probability`, or an option, which may be the best."""

    state: int
    rest: RolledBack
    probability: float | None = None
    is_best: bool = False


def rolled_back_tree(solution: Solution, most_leaves: int, with_outcomes: bool) -> RolledBack:
    """Return the tree of all decisions and of what is seen before them, or refuse one that is too large.

    `with_outcomes` adds the chance events that utilities depend on and that no decision sees.
    """
    problem = solution.problem
    if problem.repeats_forever:
        raise InfluenceError("with no last period the decision tree has no end", remedies=[Use("strategy", True)])
    if problem.network().workups:
        cause = "a decision tree would have a branch for every order of the tests"
        raise InfluenceError(cause, remedies=[Use("strategy", True)])
    if problem.diagram.memory == "limited" and len(problem.open_decisions) > 1:
        cause = "a decision tree remembers all that has happened, and this model has limited memory"
        raise InfluenceError(cause, remedies=[Use("memory", "perfect"), Use("strategy", True)])
    too_large = LimitError(f"the decision tree has over {most_leaves:,} leaves", remedies=[Use("strategy", True)])
    events = _events(solution, with_outcomes)
    if math.prod(len(event.states) for event in events) > MOST_PATHS:
        raise too_large
    names = [event.name for event in events]
    logs, values = marginal(problem.network().at_random(), names, problem.limits, problem.objective)
    if np.count_nonzero(logs > -np.inf) > most_leaves * (len(events) + 1):
        raise too_large
    tree = _roll_back(events, logs, values, problem.objective)
    if tree.leaf_count > most_leaves:
        raise too_large
    size = np.abs(values[np.isfinite(values)]).max()
    if exceeds(size + abs(tree.value - solution.value), size + (solution.error or 0)):
        cause = "the recommended strategy is not the one that rolling a tree back gives"
        raise InfluenceError(cause, remedies=[Use("strategy", True)])
    return tree


def _events(solution: Solution, with_outcomes: bool) -> list[Node]:
    """Return the nodes of the tree's levels in the order of time. What is given or fixed has no level."""
    problem = solution.problem
    diagram, network = problem.diagram, problem.network()
    names = [name for decision in diagram.decisions for name in (*diagram.nodes[decision].parents, decision)]
    if with_outcomes:
        causes = {name for utility in diagram.of_kind(UTILITY) for name in utility.parents}
        names += [node.name for node in diagram.of_kind(CHANCE) if node.name in causes and not node.is_continuous]
    known = problem.conditions.known
    return [diagram.nodes[name] for name in dict.fromkeys(names) if name in network.index and name not in known]


def _roll_back(events: list[Node], logs: np.ndarray, values: np.ndarray, objective: Objective) -> RolledBack:
    """Return the tree of `events`, given the log-probability and the value of each path through them."""
    if not events:
        return RolledBack(float(values))
    event, *later = events
    state_logs = np.logaddexp.reduce(logs.reshape(len(logs), -1), axis=1)
    states = np.flatnonzero(state_logs > -np.inf).tolist()
    parts = [_roll_back(later, logs[state], values[state], objective) for state in states]
    worths = np.array([part.value for part in parts])
    if event.kind == DECISION:
        if worths.max() == -np.inf:
            return RolledBack(-math.inf)
        best = int(first_best(worths, np.where(np.isfinite(worths), np.abs(worths), 0)))
        forks = (Fork(state, part, is_best=state == states[best]) for state, part in zip(states, parts))
        return RolledBack(parts[best].value, event, tuple(forks))
    if len(parts) == 1:
        return parts[0]
    shares = np.exp(state_logs[states] - np.logaddexp.reduce(state_logs))
    value = -math.inf if worths.min() == -np.inf else objective.mean(shares, worths).item()
    if not any(part.forks for part in parts) and not exceeds(worths.max(), worths.min()):
        return RolledBack(value)  # it makes no difference how this turns out
    return RolledBack(value, event, tuple(map(Fork, states, parts, shares.tolist())))
