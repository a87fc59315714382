"""An upper bound from letting tests be repeated, at a surcharge: a Lagrangian relaxation of "each at most once".

With repeats, a situation is no more than a belief and a number of tests left. Its value is convex in the belief, so
interpolating on a grid errs upwards. Each test that is still on offer refunds its surcharge, which keeps the bound
true for any surcharges that are not negative; they are then tuned to make it low.
"""

from typing import TYPE_CHECKING

import numpy as np

from influence.engine.workups.worlds import Worlds

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_POINTS = 8000
MOST_LEVELS = 28
MOST_ENTRIES = 2_000_000  # of the transitions between points
MOST_TRIALS = 60  # of surcharges
SHARES = (1.0, 0.5, 0.0)  # of the tuned surcharges: late in a work-up few tests will follow, and less is better


class BeliefGrid:
    """Unnormalised beliefs whose largest entry is 1. The levels of the others crowd towards 0, where testing stops."""

    def __init__(self, world_count: int, level_count: int) -> None:
        self.levels = np.linspace(0, 1, level_count) ** 3
        places = np.indices([level_count] * world_count).reshape(world_count, -1).T
        is_point = places.max(1) == level_count - 1
        self.points = self.levels[places[is_point]]
        self._point_at = np.maximum(np.cumsum(is_point) - 1, 0)  # any other corner has no weight
        self._strides = level_count ** np.arange(world_count)[::-1]

    def split(self, beliefs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return for each belief the points of its simplex in Kuhn's triangulation, and the weights that sum to it."""
        scales = beliefs.max(1, keepdims=True)
        scaled = np.divide(beliefs, scales, out=np.ones(beliefs.shape), where=scales > 0)
        below = np.minimum(np.searchsorted(self.levels, scaled, "right") - 1, len(self.levels) - 2)
        fractions = (scaled - self.levels[below]) / np.diff(self.levels)[below]
        order = np.argsort(-fractions, 1)
        corners = (below @ self._strides)[:, None] + np.cumsum(self._strides[order], 1)
        weights = -np.diff(np.take_along_axis(fractions, order, 1), append=0)
        return self._point_at[corners], weights * scales


class RepetitionBound:
    """The bound for the worlds of one work-up. Worlds that the tests and the payoffs treat alike count as one."""

    def __init__(self, worlds: Worlds, kinds: np.ndarray, grid: BeliefGrid, starts: np.ndarray) -> None:
        self._grid, self._most = grid, worlds.workup.longest
        firsts = np.unique(kinds, return_index=True)[1]
        self._merging = np.eye(len(firsts))[kinds]
        self._stopping = (grid.points @ worlds.hopeful_payoffs()[firsts]).max(1)
        self._prices = worlds.least_prices()[:, None]
        self._transitions = self._transitions_of([each[:, firsts] for each in worlds.likelihoods])
        surcharges = self._tuned(starts @ self._merging)
        self._relaxations = [(share * surcharges, self._values(share * surcharges)[0]) for share in SHARES]

    @classmethod
    def of(cls, worlds: Worlds, starts: np.ndarray) -> "RepetitionBound | None":
        """Return it, tuned for these beliefs, or None if there are too many kinds of world for any grid."""
        traits = np.vstack([*worlds.likelihoods, worlds.hopeful_payoffs().T])
        kinds = np.ravel(np.unique(traits.T, axis=0, return_inverse=True)[1])
        count = int(kinds.max()) + 1
        most = min(MOST_POINTS, MOST_ENTRIES // (count * sum(map(len, worlds.likelihoods))))
        levels = [each for each in range(2, MOST_LEVELS + 1) if each**count - (each - 1) ** count <= most]
        is_finite = np.isfinite(traits).all() and np.isfinite(worlds.least_prices()).all()
        return cls(worlds, kinds, BeliefGrid(count, levels[-1]), starts) if levels and is_finite else None

    def __call__(self, beliefs: np.ndarray, done: np.ndarray, depth: int) -> np.ndarray:
        """Return the most that each situation is worth, apart from the price of the `depth` tests that are done."""
        beliefs = beliefs @ self._merging
        points, weights = self._grid.split(beliefs)
        sets, which = np.unique(done, return_inverse=True)
        is_left = 1 - (sets[:, None] >> np.arange(len(self._prices)) & 1)
        bounds = [
            (values[self._most - depth][points] * weights + beliefs * (is_left @ surcharges)[which]).sum(1)
            for surcharges, values in self._relaxations
        ]
        return np.min(bounds, axis=0)

    def _transitions_of(self, likelihoods: list[np.ndarray]) -> "csr_array":
        """Return the weights of the points that follow, with a row for each test and point."""
        from scipy.sparse import csr_array, vstack

        points, blocks = self._grid.points, []
        for results in likelihoods:
            ends, weights = self._grid.split((points[:, None] * results).reshape(-1, points.shape[1]))
            firsts = np.arange(len(points) + 1) * results.size
            blocks.append(csr_array((weights.ravel(), ends.ravel(), firsts), shape=(len(points), len(points))))
        return csr_array(vstack(blocks))

    def _values(self, surcharges: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Return each point's value for each number of tests left, and its best test, which is -1 to stop."""
        charges = (self._prices - surcharges) @ self._grid.points.T
        values, tests = [self._stopping], []
        for _ in range(self._most):
            testing = charges + (self._transitions @ values[-1]).reshape(charges.shape)
            values.append(np.maximum(self._stopping, testing.max(0)))
            tests.append(np.where(values[-1] > self._stopping, testing.argmax(0), -1))
        return values, tests

    def _tuned(self, starts: np.ndarray) -> np.ndarray:
        """Return a surcharge for each test and world. The slope in each is 1 less the times that it is paid."""
        from scipy.optimize import minimize

        points, weights = self._grid.split(starts)
        start, prior = np.bincount(points.ravel(), weights.ravel(), len(self._stopping)), starts.sum(0)
        shape = len(self._prices), len(prior)
        # In these units a step of 1 matters about as much in any world, and whatever the unit of utility.
        unit = (np.abs(self._prices).mean() or np.ptp(self._stopping) / 100 or 1.0) / np.sqrt(prior)

        def bound_and_slopes(scaled: np.ndarray) -> tuple[float, np.ndarray]:
            surcharges = scaled.reshape(shape) * unit
            values, tests = self._values(surcharges)
            mass, paid = start, np.zeros((shape[0], len(start)))
            for test in reversed(tests):
                testing = mass * (test == np.arange(shape[0])[:, None])
                paid += testing
                mass = testing.ravel() @ self._transitions
            gain = start @ (values[-1] - self._stopping) + surcharges.sum(0) @ prior
            return gain / unit.min(), np.ravel((prior - paid @ self._grid.points) * unit / unit.min())

        size = shape[0] * shape[1]
        found = minimize(
            bound_and_slopes, np.zeros(size), jac=True, bounds=[(0, None)] * size, options={"maxfun": MOST_TRIALS}
        )
        return np.maximum(found.x.reshape(shape), 0) * unit
