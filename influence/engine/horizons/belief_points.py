"""The beliefs at which values are backed up, and where each option and observation leads from them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from influence.engine.horizons.interpolation import BeliefRows, Mixtures, find_mixtures
from influence.engine.horizons.transitions import DOOMED, Transition
from influence.model.tolerance import ROUNDING

MOST_CORNERS = 128
IGNORED_BITS = 9  # two beliefs are the same if each chance agrees but for so many bits, which is within 2e-13
NEARNESS = 1e-4  # how much a mixture prefers near points, where the values alone leave a choice
CHUNK_CELLS = 500_000


class Vectors(NamedTuple):
    """Ways of going on, in order of known state. Each starts with an option, and has a value in each hidden state."""

    known: np.ndarray
    options: np.ndarray
    values: np.ndarray

    @classmethod
    def zeros(cls, known: int, states: int) -> "Vectors":
        """Return a vector that is worth nothing for each known state."""
        return cls(np.arange(known), np.zeros(known, int), np.zeros((known, states)))

    @property
    def known_count(self) -> int:
        return int(self.known[-1]) + 1

    def by_known_state(self) -> np.ndarray:
        """Return the values by known state, vector and hidden state. Each known state must have as many vectors."""
        return self.values.reshape(self.known_count, -1, self.values.shape[1])

    def scaled(self, factor: float) -> "Vectors":
        return self._replace(values=factor * self.values)

    def scores(self, beliefs: BeliefRows) -> np.ndarray:
        """Return each vector's value at each belief, or minus infinity if it is for another known state."""
        scores = beliefs.chances @ self.values.T
        if self.known_count > 1:
            scores[beliefs.known[:, None] != self.known] = -np.inf
        return scores

    def best_at(self, beliefs: BeliefRows) -> tuple[np.ndarray, np.ndarray]:
        """Return the best vector at each belief, and its value."""
        best = np.empty(len(beliefs.known), int)
        for rows in self._chunks(beliefs):
            best[rows] = self.scores(beliefs.take(rows)).argmax(1)
        return best, np.vecdot(beliefs.chances, self.values[best])

    def first_best_at(self, beliefs: BeliefRows) -> np.ndarray:
        """Return the first of the vectors that are best at each belief, up to rounding."""
        best, value = self.best_at(beliefs)
        slack = ROUNDING * np.vecdot(beliefs.chances, np.abs(self.values[best]))
        for rows in self._chunks(beliefs):
            best[rows] = (self.scores(beliefs.take(rows)) >= (value - slack)[rows, None]).argmax(1)
        return best

    def _chunks(self, beliefs: BeliefRows) -> list[slice]:
        size = max(CHUNK_CELLS // len(self.known), 1)
        return [slice(start, start + size) for start in range(0, len(beliefs.known), size)]

    def expected_best(self, transition: Transition, beliefs: BeliefRows) -> np.ndarray:
        """Return, for each belief and option, the expected value of the best vector after the transition."""
        joint, known = _propagate_all(transition, beliefs)
        _, values = self.best_at(BeliefRows(known.ravel(), joint.reshape(known.size, -1)))
        return np.asarray(values.reshape(known.shape).sum(-1))


NOTHING_AHEAD = Vectors.zeros(1, 1)


def _keys(beliefs: BeliefRows) -> list[bytes]:
    bits = (np.ascontiguousarray(beliefs.chances).view(np.int64) + (1 << IGNORED_BITS - 1)) >> IGNORED_BITS
    rows = np.column_stack([beliefs.known, bits])
    keys: list[bytes] = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel().tolist()
    return keys


class BeliefSet:
    """Distinct beliefs at a cut, in the order in which they were added."""

    def __init__(self, states: int) -> None:
        self.beliefs = BeliefRows(np.zeros(0, int), np.zeros((0, states)))
        self._rows: dict[bytes, int] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, beliefs: BeliefRows) -> np.ndarray:
        """Add those that are new, and return the row of each."""
        before = len(self)
        rows = np.array([self._rows.setdefault(key, len(self._rows)) for key in _keys(beliefs)], int)
        distinct, first = np.unique(rows, return_index=True)
        new = beliefs.take(first[distinct >= before])
        self.beliefs = BeliefRows(*map(np.concatenate, zip(self.beliefs, new)))
        return rows

    def rows_of(self, other: "BeliefSet") -> np.ndarray:
        """Return the row of each belief of `other`, or -1."""
        rows, shared = np.full(len(other), -1), list(self._rows.keys() & other._rows.keys())
        rows[[other._rows[key] for key in shared]] = [self._rows[key] for key in shared]
        return rows


class Points(BeliefSet):
    """The points that all cuts before one transition share. If it `has_corners`, those come first."""

    def __init__(self, known: int, states: int) -> None:
        super().__init__(states)
        self.corner_count = known * states
        self.has_corners = states == 1 or self.corner_count <= MOST_CORNERS
        if self.has_corners:
            self.add(BeliefRows(np.repeat(np.arange(known), states), np.tile(np.eye(states), (known, 1))))
        else:
            uniform = np.full((known, states), 1 / states)  # every known state needs a point
            self.add(BeliefRows(np.arange(known), uniform))

    def gains(self, samples: list[Vectors]) -> np.ndarray:
        """Return how far each point's value is likely to be below that of its corners, to judge by these vectors."""
        known, chances = self.beliefs
        gains = NEARNESS * (1 - np.vecdot(chances, chances))
        for vectors in samples:
            values = np.where(vectors.values > DOOMED, vectors.values, np.nan)
            corners = np.full((known.max() + 1, chances.shape[1]), np.nan)
            np.fmax.at(corners, vectors.known, values)
            own = vectors.best_at(self.beliefs)[1]
            below = np.where(own > DOOMED, np.vecdot(chances, np.nan_to_num(corners)[known]) - own, 0).clip(min=0)
            if below.max() > 0:
                gains += below / below.max()
        return gains


def propagate(transition: Transition, beliefs: BeliefRows, options: np.ndarray) -> np.ndarray:
    """Return the joint chance of each observation and next hidden state, after each belief and its option."""
    observations, next_states = transition.chances.shape[3:]
    joint = np.empty((len(beliefs.known), observations * next_states))
    for chances, rows in blocks(transition, beliefs.known, options):
        joint[rows] = beliefs.chances[rows] @ chances
    return joint.reshape(-1, observations, next_states)


def plan_values(transition: Transition, known: np.ndarray, options: np.ndarray, ahead: np.ndarray) -> np.ndarray:
    """Return the value in each hidden state of what lies `ahead` of each row, by observation and next hidden state."""
    values = np.empty((len(known), transition.chances.shape[2]))
    ahead = ahead.reshape(len(known), -1)
    for chances, rows in blocks(transition, known, options):
        values[rows] = ahead[rows] @ chances.T
    return values


def blocks(transition: Transition, known: np.ndarray, options: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the matrix of each option and known state that occurs, with the rows in which it does."""
    option_count, known_count, states = transition.chances.shape[:3]
    matrices = transition.chances.reshape(option_count * known_count, states, -1)
    numbers = options * known_count + known
    for number in set(numbers.tolist()):
        yield matrices[number], numbers == number


def _propagate_all(transition: Transition, beliefs: BeliefRows) -> tuple[np.ndarray, np.ndarray]:
    """Return what `propagate` gives for every option, and the next known states, both by belief and option."""
    options, _, states, observations, next_states = transition.chances.shape
    joint = np.empty((len(beliefs.known), options, observations * next_states))
    for known in set(beliefs.known.tolist()):
        rows = beliefs.known == known
        joint[rows] = (beliefs.chances[rows] @ transition.chances[:, known].reshape(options, states, -1)).swapaxes(0, 1)
    return joint.reshape(-1, options, observations, next_states), transition.next_known[:, beliefs.known].swapaxes(0, 1)


class Link:
    """A transition with the points before it, where it leads from them, and how later points make up each such belief.

    `chances` and `reached` have the axes point, option and observation; `reached` is a row of `successors`.
    """

    def __init__(self, transition: Transition) -> None:
        options, known, states, observations, next_states = transition.chances.shape
        self.transition = transition
        self.points = Points(known, states)
        self.successors = BeliefSet(next_states)
        self.chances = np.zeros((0, options, observations))
        self.reached = np.zeros((0, options, observations), int)
        self.mixtures: dict[Link, Mixtures] = {}  # by the link that follows
        # After what cannot happen, a way of going on is still needed: that for someone who knew nothing before.
        self._unexpected = transition.chances.sum(2)
        self._unexpected[self._unexpected.sum(-1) == 0] = 1
        self.extend()

    def extend(self) -> None:
        """Take in the points that have been added."""
        new = self.points.beliefs.take(slice(len(self.chances), None))
        joint, known = _propagate_all(self.transition, new)
        chances = joint.sum(-1)
        joint = np.where(chances[..., None] > 0, joint, self._unexpected[:, new.known].swapaxes(0, 1))
        joint /= joint.sum(-1, keepdims=True)
        reached = self.successors.add(BeliefRows(known.ravel(), joint.reshape(known.size, -1)))
        self.chances = np.concatenate([self.chances, chances])
        self.reached = np.concatenate([self.reached, reached.reshape(chances.shape)])

    def interpolate(self, following: "Link", gains: np.ndarray, is_open: np.ndarray) -> None:
        """Find anew the mixtures of the following link's points, given their gains.

        A successor is left to the corners unless an option that `is_open` at some point can lead to it.
        """
        same = following.points.rows_of(self.successors)
        is_wanted = np.zeros(len(same), bool)
        is_wanted[self.reached[is_open]] = True
        points = following.points.beliefs
        self.mixtures[following] = find_mixtures(self.successors.beliefs, points, gains, same, is_wanted)

    def immediate(self, rewards: np.ndarray) -> np.ndarray:
        """Return the expected reward of each point and option."""
        return expected_rewards(rewards, self.points.beliefs)

    def ahead(self, values: np.ndarray) -> np.ndarray:
        """Return the expectation, for each point and option, of the successors' values."""
        return np.asarray(np.einsum("pao,pao->pa", self.chances, values[self.reached]))

    def flow(self, weights: np.ndarray, options: np.ndarray) -> np.ndarray:
        """Return the weight that reaches each successor from points with these weights, each taking its option."""
        rows = np.arange(len(options))
        arriving = weights[:, None] * self.chances[rows, options]
        return np.bincount(self.reached[rows, options].ravel(), arriving.ravel(), len(self.successors))

    def spread(self, flow: np.ndarray, following: "Link") -> np.ndarray:
        """Return the weight of each following point, if the successors pass their `flow` on to their mixtures."""
        rows, points = np.flatnonzero(flow), following.points
        members, weights = self.mixtures[following]
        totals = np.bincount(
            members[rows].ravel(), (flow[rows, None] * weights[rows]).ravel(), len(points) + points.corner_count
        )
        if points.has_corners:
            totals[: points.corner_count] += totals[len(points) :]
        return totals[: len(points)]


def expected_rewards(rewards: np.ndarray, beliefs: BeliefRows) -> np.ndarray:
    """Return the expected reward of each belief and option."""
    if rewards.shape[1] == 1:
        return np.asarray(beliefs.chances @ rewards[:, 0].T)
    return np.vecdot(beliefs.chances[:, None], rewards.swapaxes(0, 1)[beliefs.known])
