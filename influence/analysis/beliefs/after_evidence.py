"""What the evidence has changed in a Bayesian network."""

from typing import NamedTuple

import numpy as np
from attrs import evolve

from influence.analysis.beliefs.bands import banded
from influence.engine import Problem
from influence.model.continuous.quantity import Quantity
from influence.model.nodes import CHANCE, Node
from influence.model.tolerance import BELIEF_CHANGE_DECIMALS, PROBABILITY_ROUNDING, without_rounding
from influence.results.beliefs import Beliefs


class BeliefChange(NamedTuple):
    """A node's posterior, and its prior. With no evidence they are the same."""

    node: Node
    prior: np.ndarray
    posterior: np.ndarray

    @property
    def size(self) -> float:
        """The sum over the states of how far their probabilities have moved."""
        return round(float(abs(self.prior - self.posterior).sum()), BELIEF_CHANGE_DECIMALS)

    @property
    def likeliest(self) -> np.ndarray:
        """The positions of the states that share the highest posterior."""
        highest = self.posterior.max()
        return np.flatnonzero(without_rounding(self.posterior - highest, highest, PROBABILITY_ROUNDING) == 0)

    @property
    def most_risen(self) -> int:
        """The position of the state whose probability the evidence has raised most."""
        return int(np.argmax(self.posterior - self.prior))

    @property
    def rise(self) -> float:
        """How far that state's probability has risen."""
        return round(float((self.posterior - self.prior).max()), BELIEF_CHANGE_DECIMALS)

    def bands(self) -> list[tuple[str, list[float]]]:
        """Return each band's label, with its prior and its posterior."""
        return banded(self.node, [self.prior, self.posterior])


class EvidenceEffect(NamedTuple):
    """The beliefs about every chance node that is not observed. `changes` has those that moved most first."""

    beliefs: Beliefs
    changes: list[BeliefChange]

    @classmethod
    def of(cls, problem: Problem) -> "EvidenceEffect":
        """Find the beliefs with the evidence and without it."""
        conditions = problem.conditions
        nodes = [
            node for node in problem.diagram.of_kind(CHANCE) if node.states and node.name not in conditions.observed
        ]
        names = [node.name for node in nodes]
        beliefs = priors = Beliefs.of(problem, names)
        if conditions.evidence:
            priors = Beliefs.of(problem.under(conditions.without_evidence()), names)
        changes = [_change(node, priors.about(node.name), beliefs.about(node.name)) for node in nodes]
        return cls(beliefs, sorted(changes, key=lambda change: -change.size))

    @property
    def risen(self) -> list[BeliefChange]:
        """The nodes that the evidence moves, the one with the state that rose most first."""
        return sorted((change for change in self.changes if change.rise), key=lambda change: -change.rise)


def _change(node: Node, prior: np.ndarray | Quantity, posterior: np.ndarray | Quantity) -> BeliefChange:
    """Return the change in a node's belief. A continuous node gets a few round ranges for states."""
    if isinstance(prior, np.ndarray) and isinstance(posterior, np.ndarray):
        return BeliefChange(node, prior, posterior)
    labels, chances = zip(*banded(node, [prior, posterior]))
    return BeliefChange(evolve(node, states=labels), *np.transpose(chances))
