"""A sampling plan as a value, whether it was typed, designed from risks or found by optimising."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from attrs import frozen

from influence.model.errors import InfluenceError
from influence.model.json_types import JsonObject
from influence.model.remedies import LeaveOut, Use

GO_ON, ACCEPTS, REJECTS = -1, 0, 1
MOST_DRAWS = 1_000_000
MOST_LISTED_STAGES = 2000

Span = tuple[int, int]  # the first and the last of a range of counts


class Arrival(NamedTuple):
    """The counts at the end of a stage.

    `reach` is the share of the orders of those results that get so far. It is the same for every lot, so the
    chance of arriving is `reach` times the chance of the count in one sample of that size.
    """

    stage: int
    drawn: int
    found: np.ndarray
    reach: np.ndarray
    actions: np.ndarray
    further: np.ndarray  # the units that a lot draws next, or 0 if it stops

    def next_draws(self) -> dict[int, int]:
        """Return, for each count with which a lot can arrive and go on, the units that it draws next."""
        going = (self.reach > 0) & (self.actions == GO_ON)
        return dict(zip(self.found[going].tolist(), self.further[going].tolist()))


@frozen(eq=False)
class Plan:
    """A rule for drawing units from a lot in stages, and accepting or rejecting it by the positives found.

    Attributes:
        name: What the plan is called in results.
        text: The plan as it is typed, or None if it cannot be.
        draws: The units drawn in all by the end of each stage; `most_draws` is the last.
        accept: For each stage, the most positives with which a lot is accepted, or -1.
        reject: For each stage, the fewest positives with which a lot is rejected.
        table: The actions as [stage, found], if the rule is not those two thresholds.
        targets: The next stage as [stage, found], if the count chooses it.
        counts_defects: Whether it counts defects, of which there may be more than units drawn.
    """

    name: str
    draws: np.ndarray
    accept: np.ndarray
    reject: np.ndarray
    table: np.ndarray | None = None
    targets: np.ndarray | None = None
    counts_defects: bool = False

    @classmethod
    def single(cls, n: int, c: int, name: str = "") -> "Plan":
        """Return the plan that draws `n` units and accepts up to `c` positives."""
        return cls(name or f"{n},{c}", np.array([n]), np.array([c]), np.array([c + 1]))

    @classmethod
    def from_table(
        cls,
        name: str,
        draws: np.ndarray,
        table: np.ndarray,
        chance: np.ndarray,
        negligible: float,
        targets: np.ndarray | None = None,
    ) -> "Plan":
        """Return the plan with this table, or with thresholds if they differ only on counts of `negligible` chance.

        `chance` is P(found), by stage.
        """
        arrivals = list(cls(name, draws, draws, draws, table, targets).arrivals())
        stages = arrivals[-1].stage + 1  # no lot gets further
        draws, table, chance = draws[:stages], table[:stages], chance[:stages]
        if targets is not None:
            targets = np.minimum(targets[:stages], stages - 1)
        met = np.zeros(table.shape, bool)
        for each in arrivals:
            met[each.stage, each.found] = each.reach * chance[each.stage, each.found] > negligible
        accept, reject = _nearest_thresholds(table, chance > 0, met)
        agrees = _threshold_actions(np.arange(table.shape[1]), accept, reject) == table
        return cls(name, draws, accept[:, 0], reject[:, 0], None if agrees[met].all() else table, targets)

    @property
    def is_threshold(self) -> bool:
        """Whether the acceptance and rejection numbers are the whole rule."""
        return self.table is None

    @property
    def is_adaptive(self) -> bool:
        """Whether the size of a stage depends on the count so far."""
        return self.targets is not None

    @property
    def is_unit_by_unit(self) -> bool:
        """Whether it decides after every unit."""
        return self.most_draws == len(self.draws) and not self.is_adaptive

    @property
    def is_evenly_spaced(self) -> bool:
        """Whether all stages have one size, but for a last one that is cut short."""
        sizes = np.diff(self.draws, prepend=0)
        return not self.is_adaptive and bool((sizes[:-1] == sizes[0]).all() and sizes[-1] <= sizes[0])

    @property
    def most_draws(self) -> int:
        return int(self.draws[-1])

    @property
    def acceptance_number(self) -> int | None:
        """The c of a plan that can be written n,c, and None for any other."""
        return int(self.accept[0]) if len(self.draws) == 1 and self.is_threshold else None

    @property
    def text(self) -> str | None:
        """The plan as it is typed, if it can be."""
        if self.is_adaptive or not self.is_threshold:
            return None
        if len(self.draws) == 1:
            return f"{self.draws[0]},{self.accept[0]}".replace("-1", "#")
        stages = zip(np.diff(self.draws, prepend=0), self.accept, self.reject)
        return "+".join(f"{size},{accept},{reject}" for size, accept, reject in stages).replace("-1", "#")

    def require_within(self, lot_size: int | None) -> None:
        """Refuse a plan that may draw more units than the lot holds."""
        if lot_size and (most := self.most_draws) > lot_size:
            raise InfluenceError(
                f"the plan {self.name} draws up to {most:,} units, more than the lot of {lot_size:,} holds"
            )

    def actions(self, stage: int, found: np.ndarray | int) -> np.ndarray:
        """Return ACCEPTS, GO_ON or REJECTS for each of these counts at the end of a stage."""
        if self.table is not None:
            return self.table[stage, np.minimum(found, self.draws[stage])]
        return _threshold_actions(found, self.accept[stage], self.reject[stage])

    def step(self, drawn: int, found: int) -> tuple[int, int]:
        """Return the action after any number of draws, and the units from there to the end of the next stage.

        Where no stage ends, there is a verdict only if the count leaves no doubt of it.
        """
        ended = int(np.searchsorted(self.draws, drawn, "right"))  # the stages that are complete
        action = GO_ON
        if ended and drawn == self.draws[ended - 1]:
            action = int(self.actions(ended - 1, found))
        elif self.is_threshold and not self.is_adaptive:
            if ended and found <= self.accept[ended - 1] and found < self.reject[:ended].min():
                action = ACCEPTS
            elif ended < len(self.draws) and found >= self.reject[ended]:
                action = REJECTS
        has_next = action == GO_ON and ended < len(self.draws)
        return action, int(self.draws[ended]) - drawn if has_next else 0

    def target(self, stage: int, found: np.ndarray) -> np.ndarray:
        """Return the stage to whose end a lot draws, if it goes on with each of these counts."""
        if self.targets is None:
            return np.full(len(found), min(stage + 1, len(self.draws) - 1))
        return self.targets[stage, np.minimum(found, self.draws[stage])]

    def arrivals(self, widest: int = MOST_DRAWS) -> Iterator[Arrival]:
        """Yield each stage that a lot can reach, with the counts up to `widest`."""
        found = np.arange(min(widest, self.draws[0]) + 1)
        # A row for the lots that are bound for this stage, and one for each later stage that some are bound for.
        reach, before = np.ones((1, len(found))), int(self.draws[0])
        for stage in range(len(self.draws)):
            drawn = int(self.draws[stage])
            for size in range(before + 1, drawn + 1):
                found, reach = _with_draw(found, reach, size, widest)
            actions = self.actions(stage, found)
            goes = actions == GO_ON
            targets = self.target(stage, found)
            yield Arrival(stage, drawn, found, reach[0], actions, np.where(goes, self.draws[targets] - drawn, 0))
            if self.targets is None:
                reach = np.where(goes, reach, 0)
                going = reach[0].nonzero()[0]
            else:
                reach = _bound_for(targets - stage - 1, np.where(goes, reach[0], 0), reach[1:])
                going = reach.sum(0).nonzero()[0]
            if not len(going):
                return
            kept = slice(going[0], going[-1] + 1)
            found, reach, before = found[kept], reach[:, kept], drawn

    def curtailed(self) -> "Plan":
        """Return the same plan, stopped at the very unit that makes the count reach a stage's rejection number."""
        if self.is_adaptive:
            raise InfluenceError(
                "this plan sizes each stage by the count, so it cannot be curtailed",
                remedies=[Use("batch"), LeaveOut("curtail")],
            )
        if self.most_draws <= len(self.draws):
            return self
        if not self.is_threshold:
            raise InfluenceError(
                "this plan has no rejection number at which to curtail it", remedies=[LeaveOut("curtail")]
            )
        draws = np.arange(1, self.most_draws + 1)
        stage = np.searchsorted(self.draws, draws)
        accept = np.where(draws == self.draws[stage], self.accept[stage], -1)
        return Plan(self.name, draws, accept, self.reject[stage], counts_defects=self.counts_defects)

    def to_dict(self) -> JsonObject:
        """Return the plan's rule as JSON."""
        stages = [self._stage_json(stage) for stage in range(min(len(self.draws), MOST_LISTED_STAGES))]
        if self.is_adaptive:
            for listed, arrival in zip(stages, self.arrivals()):
                listed["draw_next"] = [{"found": found, "draw": size} for found, size in arrival.next_draws().items()]
        return {
            "threshold": self.is_threshold,
            "adaptive": self.is_adaptive,
            "most_draws": self.most_draws,
            "stages": stages,
            "truncated": len(stages) < len(self.draws),
        }

    def _stage_json(self, stage: int) -> JsonObject:
        drawn = int(self.draws[stage])
        if not self.is_threshold:
            return {"drawn": drawn, **self.spans(stage)}
        accept, reject = int(self.accept[stage]), int(self.reject[stage])
        return {
            "drawn": drawn,
            "accept": accept if accept >= 0 else None,
            "reject": reject if reject <= drawn or self.counts_defects else None,
        }

    def spans(self, stage: int) -> dict[str, list[Span]]:
        """Return, for each action, the ranges of counts that lead to it."""
        highest = self.reject[stage] if self.counts_defects else self.draws[stage]
        actions = self.actions(stage, np.arange(highest + 1))
        names = {"accept_at": ACCEPTS, "go_on_at": GO_ON, "reject_at": REJECTS}
        return {name: spans_of(actions == action) for name, action in names.items()}


def spans_of(chosen: np.ndarray) -> list[Span]:
    """Return the first and the last position of each run of true values."""
    padded = np.concatenate([[False], chosen, [False]])
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return [(low, high - 1) for low, high in zip(edges[::2], edges[1::2])]


def _with_draw(found: np.ndarray, reach: np.ndarray, size: int, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the counts up to `limit`, and their reach, once one more unit brings the draws to `size`."""
    counts = np.arange(found[0], min(found[-1] + 1, limit) + 1)
    grown = np.zeros((len(reach), len(counts)))
    grown[:, : len(found)] = reach * (size - found)
    grown[:, 1:] += reach[:, : len(counts) - 1] * counts[1:]
    return counts, grown / size


def _bound_for(rows: np.ndarray, going: np.ndarray, under_way: np.ndarray) -> np.ndarray:
    """Return `under_way`, with the reach of each count that is `going` on added in the row of its target."""
    counts = going.nonzero()[0]
    reach = np.zeros((max(len(under_way), rows[counts].max(initial=0) + 1), len(going)))
    reach[: len(under_way)] = under_way
    reach[rows[counts], counts] += going[counts]
    return reach


def _threshold_actions(found: np.ndarray | int, accept: np.ndarray, reject: np.ndarray) -> np.ndarray:
    """Return what acceptance and rejection numbers do with these counts."""
    return np.where(found <= accept, ACCEPTS, np.where(found >= reject, REJECTS, GO_ON))


def _nearest_thresholds(table: np.ndarray, possible: np.ndarray, met: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return columns of the acceptance and rejection numbers that come nearest to a table of actions.

    The counts that lots meet come first. One that is merely possible follows the table as far as a threshold can.
    """
    counts = np.arange(table.shape[1])

    def last(among: np.ndarray) -> np.ndarray:
        return np.where(among, counts, -1).max(1, keepdims=True)

    def before_first(among: np.ndarray) -> np.ndarray:
        return ~np.logical_or.accumulate(among, axis=1)

    def last_accepted(among: np.ndarray) -> np.ndarray:
        return last(among & before_first(among & (table != ACCEPTS)))

    accept = np.maximum(last_accepted(possible), last_accepted(met))
    last_kept = np.maximum(accept, last(met & (table != REJECTS)))
    may_reject = (counts > last_kept) & ((table == REJECTS) | ~possible)
    reject = last(before_first(may_reject)) + 1
    reject[-1] = accept[-1] + 1
    return accept, reject
