"""What one pass tells the next: which beliefs to make points of, and which mixtures of points to seek."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from influence.engine.horizons.backups import CutBounds, Edge
from influence.engine.horizons.belief_points import Link, Vectors, expected_rewards
from influence.engine.horizons.interpolation import BeliefRows, interpolation_seconds
from influence.model.budget import costs

FIRST_SUCCESSORS = 1200  # that a link's first points lead to, within the two limits below
FEWEST_NEW_POINTS, MOST_FIRST_POINTS = 16, 64
GROWTH = 0.7  # the points that a pass adds, as a share of those that there are
ROUNDS = 8  # in which they are added, each of which can go one stage deeper
MOST_ROUNDS = 40  # where beliefs branch so little that those leave most of the points to be added
LEAST_BLAME = 1e-5  # as a share of the largest
OTHER_OPTIONS = 0.1  # how much counts what follows an option that does not look best
LATE_CUTS = (2, 4, 8)  # counted from the end, where the vectors change most from one cut to the next


class CutGuide(NamedTuple):
    """What the latest pass knew at one cut: vectors from below, and the fast informed bound from above."""

    vectors: Vectors
    informed: Vectors

    def open_options(self, beliefs: BeliefRows) -> np.ndarray:
        """Return, for each belief and option, whether the option could be better than the best vector."""
        upper = expected_rewards(self.informed.by_known_state().swapaxes(0, 1), beliefs)
        return np.asarray(upper > self.vectors.scores(beliefs).max(1, keepdims=True))


Guides = Mapping[Link, list[CutGuide]]


def guides_of(links: Sequence[Link], cuts: Sequence[CutBounds], informed: Sequence[Vectors]) -> Guides:
    """Return, for each link, a guide for each cut at which it starts."""
    guides: dict[Link, list[CutGuide]] = {}
    for link, cut, own in zip(links, cuts, informed):
        guides.setdefault(link, []).append(CutGuide(cut.vectors, own))
    return guides


def interpolate(edge: Edge, guides: Guides) -> None:
    """Make up the successors of an edge's first link from the points of its second, guided by vectors found there."""
    link, following = edge
    own, ahead = guides.get(link, []), guides.get(following, [])
    sampled = sorted({max(len(ahead) - back, 0) for back in (*LATE_CUTS, len(ahead) // 2 + 1, len(ahead))})
    gains = following.points.gains([ahead[each].vectors for each in sampled] if ahead else [])
    seconds = interpolation_seconds(len(link.successors), len(following.points), following.transition.chances.shape[2])
    is_open = np.ones(link.chances.shape[:2], bool)
    if own and seconds > len(own) * costs.SECONDS_PER_BACKUP / 4:  # ruling options out costs less than it saves
        is_open = np.any([guide.open_options(link.points.beliefs) for guide in own], 0)
    link.interpolate(following, gains, is_open)


def trace_blame(path: Sequence[tuple[Edge, CutBounds, float]]) -> dict[Edge, np.ndarray]:
    """Return how much of the gap at the start each successor causes, under the upper bound's strategy.

    Each step of the `path` has an edge, the bounds before it, and a factor that discounts all that follows.
    """
    blames = {edge: np.zeros(len(edge[0].successors)) for edge, _, _ in path}
    weights = np.ones(1)
    for (link, following), cut, factor in path:
        flow = link.flow(weights, cut.hopes)
        blames[link, following] += flow * cut.blame
        weights = factor * link.spread(flow, following)
    return blames


def add_points(blames: dict[Edge, np.ndarray], guides: Guides) -> bool:
    """Make points of the successors most to blame, and of what is likely to follow them. Return whether any was new."""
    least = LEAST_BLAME * max(blame.max(initial=0) for blame in blames.values())
    arriving: dict[Link, list[Edge]] = {}
    leaving: dict[Link, list[Edge]] = {}
    for edge in blames:
        leaving.setdefault(edge[0], []).append(edge)
        arriving.setdefault(edge[1], []).append(edge)
    wanted, before = {link: _wanted(link) for link in arriving}, {link: len(link.points) for link in arriving}
    for round_number in range(MOST_ROUNDS):
        has_grown = False
        for link, edges in arriving.items():
            if round_number >= ROUNDS and len(link.points) >= before[link] + wanted[link] / 2:
                continue
            shares = _add_most_blamed({edge: blames[edge] for edge in edges}, -(-wanted[link] // ROUNDS), least)
            if len(shares):
                has_grown = True
                passed_on = _pass_on(link, shares, guides.get(link))
                for edge in leaving.get(link, ()):
                    blames[edge] = passed_on + np.pad(blames[edge], (0, len(passed_on) - len(blames[edge])))
        if not has_grown:
            return round_number > 0
    return True


def _wanted(link: Link) -> int:
    first = min(FIRST_SUCCESSORS // link.chances[0].size, MOST_FIRST_POINTS)
    return max(FEWEST_NEW_POINTS, first, int(GROWTH * len(link.points)))


def _add_most_blamed(blames: dict[Edge, np.ndarray], quota: int, least: float) -> np.ndarray:
    """Add points to the link at which these edges end, and return the blame of each that is new."""
    shares = []
    for (link, following), blame in blames.items():
        blame[following.points.rows_of(link.successors) >= 0] = 0
        rows = np.argsort(-blame, kind="stable")[:quota]
        rows = rows[blame[rows] > least]
        if len(rows):
            following.points.add(link.successors.beliefs.take(rows))
            shares.append(blame[rows])
    return np.concatenate(shares) if shares else np.zeros(0)


def _pass_on(link: Link, shares: np.ndarray, guides: list[CutGuide] | None) -> np.ndarray:
    """Take in a link's newest points, and return the blame that their `shares` pass on to each successor."""
    link.extend()
    new = slice(-len(shares), None)
    weights = np.ones(link.chances[new].shape[:2])
    if guides:
        weights *= OTHER_OPTIONS
        vectors = guides[0].vectors
        weights[np.arange(len(shares)), vectors.options[vectors.best_at(link.points.beliefs.take(new))[0]]] = 1
    arriving = (shares[:, None] * weights)[..., None] * link.chances[new]
    return np.bincount(link.reached[new].ravel(), arriving.ravel(), len(link.successors))
