"""A network cut at its decisions into stages, with the few variables that carry over each cut."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from attrs import frozen

from influence.engine.inference.marginals import Marginal, marginal
from influence.engine.objective import Objective
from influence.engine.planning.requisite import ancestral_tables
from influence.engine.value_vectors.placement import Placement, Windows
from influence.model.budget import costs
from influence.model.budget.clock import GRACE_SECONDS
from influence.model.budget.limits import Limits
from influence.model.errors import ImpossibleEvidenceError
from influence.model.network import BATCH, EVIDENCE, Network, Variable
from influence.model.nodes import CHANCE, UTILITY

ROW, FUTURE, PAST = "\0row", "\0future", "\0past"
LEAST_CHANCE = 1e-150  # of anything possible, so that it never underflows to zero
WIDEST_CUT, WIDEST_CUT_WITHOUT_RECALL = 1e7, 1e6
MOST_HIDDEN = 64  # states on a cut, past which pruning costs more than it saves


@frozen
class Cut:
    """The variables before a decision that matter after it: those that every later decision knows, and the rest."""

    decision: tuple[int, ...] = ()  # empty before the first decision and after the last
    known: tuple[int, ...] = ()
    hidden: tuple[int, ...] = ()

    @property
    def variables(self) -> tuple[int, ...]:
        return (*self.decision, *self.known, *self.hidden)


@frozen(eq=False)
class Stage:
    """All between two cuts: `tables`, and what the decision at its end has newly `observed`."""

    network: Network
    start: Cut
    tables: list[int]
    observed: tuple[int, ...]
    end: Cut

    @property
    def decision(self) -> str:
        """The name of the decision at its end, which the last stage lacks."""
        return self.network.variables[self.end.decision[0]].name

    @property
    def observation_shape(self) -> list[int]:
        return [self.network.sizes[position] for position in self.observed]

    def cells(self, *groups: Iterable[int]) -> int:
        """Return the size of a table over these groups of variables."""
        return self.network.cells(chain(*groups))

    def back_project(self, vectors: np.ndarray, limits: Limits, objective: Objective) -> Marginal:
        """Turn value vectors over `end` into vectors over `start`, given each observation, with its chance.

        The axes are: the state of `start.decision` and `start.known`, the observation, the vector, the option,
        and the state of `start.hidden`.
        """
        names, start, end = self.network.names, self.start, self.end
        future = self._over_cut(FUTURE, UTILITY, vectors, end)._replace(forbids=bool(vectors.min() == -np.inf))
        given = [Variable(name, BATCH, self.network[name].size) for name in names(start.variables + end.decision)]
        network = Network.of([*given, Variable(ROW, BATCH, len(vectors)), future, *self._variables()])
        keep = [*names(start.decision + start.known), *self._copy_names(), ROW, *names(end.decision + start.hidden)]
        shape = self.cells(start.decision, start.known), self.cells(self.observed), len(vectors), -1
        log, utility = (
            each.reshape(*shape, self.cells(start.hidden)) for each in marginal(network, keep, limits, objective)
        )
        if not start.decision:
            log = _normalised(log, 1)  # all evidence lies before the first decision
        return Marginal(log, utility)

    def push_forward(self, beliefs: np.ndarray, limits: Limits, objective: Objective) -> np.ndarray:
        """Turn the joint weight of a row and `start` into that of the row, the observation and the rest of `end`."""
        given = [self.network.variables[position].at_random() for position in self.start.variables]
        rows = Variable(ROW, CHANCE, len(beliefs), (), np.ones(len(beliefs)))
        past = self._over_cut(PAST, EVIDENCE, beliefs, self.start)
        network = Network.of([*given, rows, past, *self._variables()])
        keep = [ROW, *self._copy_names(), *self.network.names(self.end.known + self.end.hidden)]
        log, gained = marginal(network, keep, limits, None if objective.is_linear else objective)
        log = log + objective.log_weight(gained)
        # However unlikely a history is, it needs a sound choice: nothing possible may underflow to zero.
        joint = np.where(log > -np.inf, np.maximum(np.exp(_normalised(log, None)), LEAST_CHANCE), 0)
        return joint.reshape(len(beliefs), self.cells(self.observed), -1)

    def _over_cut(self, name: str, kind: str, rows: np.ndarray, cut: Cut) -> Variable:
        """Return a variable whose table is `rows`, each of which runs over the states of `cut`."""
        shape = [len(rows), *(self.network.sizes[position] for position in cut.variables)]
        return Variable(name, kind, 1, (ROW, *self.network.names(cut.variables)), rows.reshape(shape))

    def _copy_names(self) -> list[str]:
        """Name a copy of each observed variable. It may lie on a cut too, and an array cannot have its axis twice."""
        return [f"\0seen {name}" for name in self.network.names(self.observed)]

    def own_variables(self) -> list[Variable]:
        """Return the variables of its tables, as parts of another network."""
        network, variables = self.network, []
        for position in self.tables:
            parents = network.names(network.parents[position])
            variables.append(network.variables[position]._replace(parents=parents, table=network.table(position)))
        return variables

    def _variables(self) -> list[Variable]:
        """Return the stage's own variables, and the copies of those that are observed."""
        network, variables = self.network, self.own_variables()
        for copy, position in zip(self._copy_names(), self.observed):
            seen = network.variables[position]
            variables.append(Variable(copy, CHANCE, seen.size, (seen.name,), np.eye(seen.size)))
        return variables


def _normalised(log: np.ndarray, axis: int | None) -> np.ndarray:
    top = log.max()
    if top == -np.inf:
        raise ImpossibleEvidenceError.plain()
    return log - top - np.log(np.exp(log - top).sum(axis, keepdims=True))


def cut_into_stages(network: Network, widest: float = WIDEST_CUT, windows: Windows | None = None) -> list[Stage] | None:
    """Return a stage for each decision and a last one after them all; None if a cut has more than `widest` states.

    The tables that have `windows` are placed within them, even if nothing depends on them.
    """
    windows = windows or {}
    tables = ancestral_tables(network, [*network.of_kind(UTILITY), *network.decisions, *windows])
    observed = _newly_observed(network)
    placement = Placement(network, tables, observed, windows)
    stages, start = [], Cut()
    for decision, (own, known, hidden) in zip(network.decisions, placement.cuts()):
        end = Cut((decision,), tuple(known), tuple(hidden))
        stages.append(Stage(network, start, own, observed[decision], end))
        if stages[-1].cells(end.variables, observed[decision]) > widest:
            return None
        start = end
    return [*stages, Stage(network, start, placement.rest(), (), Cut())]


def stages_without_recall(network: Network, objective: Objective) -> list[Stage] | None:
    """Return the stages of a limited-memory network, if value vectors can serve it, as under no risk tolerance."""
    return cut_into_stages(network, WIDEST_CUT_WITHOUT_RECALL) if objective.is_linear else None


def _newly_observed(network: Network) -> dict[int, tuple[int, ...]]:
    """Return, for each decision, the parents that it does not recall anyway."""
    known: set[int] = set()
    observed = {}
    for decision in network.decisions:
        observed[decision] = tuple(parent for parent in network.parents[decision] if parent not in known)
        if network.perfect_recall:
            known.update((*observed[decision], decision))
    return observed


def widest_names(stages: list[Stage]) -> tuple[str, ...]:
    """Return the names of the variables on both sides of the stage that has most states there."""

    def sides(stage: Stage) -> list[int]:
        return [*stage.start.variables, *stage.observed, *stage.end.hidden]

    widest = max(stages, key=lambda stage: stage.cells(sides(stage)))
    return tuple(dict.fromkeys(widest.network.printable_names(sides(widest))))


def require_time_for(stages: list[Stage], limits: Limits) -> None:
    """Refuse at once if the stages are too many for the time limit, however few their vectors."""
    seconds = len(stages) * costs.SECONDS_PER_STAGE
    if seconds > GRACE_SECONDS:
        limits.require(
            f"solving {len(stages) - 1:,} decisions in turn", seconds=seconds, remedies=["use fewer periods"]
        )


def small_set_seconds(stages: list[Stage]) -> float:
    """Return the time that solving takes if the sets of vectors stay small."""
    sets = sum(stage.cells(stage.start.decision, stage.start.known, stage.observed) for stage in stages)
    return costs.SECONDS_PER_VECTOR_SET * sets
