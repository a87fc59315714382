"""Answering one question on ever finer diagrams, until the answers agree well enough."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from influence.model import tolerance
from influence.model.budget.clock import Deadline
from influence.model.budget.limits import Limits, result_or_refusal
from influence.model.diagram import Diagram
from influence.model.errors import ImpossibleEvidenceError, LimitError

# What the distance to each coarser answer is multiplied by, the nearest first. The grids share no edges, so it takes
# several chance agreements to hide an error. The factors cover an error that falls only as the width of an interval.
ERROR_FACTORS = (2.5, 1.5, 0.75, 0.4)
FIRST_FULL_LEVEL = 3  # the first with enough coarser ones to be compared with
FIRST_TRUSTED_LEVEL = 6  # coarser ones may all miss the same feature, so it is reached if that is quick
QUICK_SECONDS = 0.01
LAST_IMPOSSIBLE_LEVEL = 10  # narrow evidence can fall between the points of a coarser one
TIME_SHARE = 1 / 8  # of the time limit, for one level
# Where no tolerance is given: the one aimed at, and the most seconds for one level.
USUAL_TOLERANCE, USUAL_SECONDS = 1e-4, 1.0
ROUGH_TOLERANCE, ROUGH_SECONDS = 2e-3, 0.1


class GridFigures(NamedTuple):
    """The numbers that answer a question on one diagram, and for each the spread that its error is measured by."""

    values: np.ndarray
    spreads: np.ndarray


class Inquiry(Protocol):
    """A question that can be put to each of the diagrams."""

    def seconds(self, diagram: Diagram) -> float:
        """Return an estimate of the time that an answer takes, or refuse one that is past the limits."""

    def answer(self, diagram: Diagram) -> GridFigures:
        """Return the figures, which are the same ones for each diagram."""


class Refined(NamedTuple):
    """The finest diagram that was answered, and the figures of the last few, of which its own come last."""

    level: int
    diagram: Diagram
    history: list[np.ndarray]
    was_cut_short: bool = False

    @property
    def errors(self) -> np.ndarray:
        """How far each of its own figures may be off."""
        return estimated_errors(self.history[-1], self.history[:-1])


def estimated_errors(values: np.ndarray, coarser: list[np.ndarray]) -> np.ndarray:
    """Return how far each value may be off, from its distances to those of the levels just before."""
    with np.errstate(invalid="ignore"):
        distances = [factor * np.abs(values - each) for factor, each in zip(ERROR_FACTORS, reversed(coarser))]
    errors = np.max(distances, axis=0) + tolerance.LONG_SUM_ROUNDING * np.abs(values)
    return np.nan_to_num(errors, nan=0.0, posinf=0.0)  # which is that of a forbidden option


def refine(inquiry: Inquiry, diagram_at: Callable[[int], Diagram], finest_level: int, limits: Limits) -> Refined:
    """Return the first answer whose errors are within the tolerance, or the finest that the limits allow."""
    limits.require("the coarsest grids", seconds=inquiry.seconds(diagram_at(FIRST_FULL_LEVEL)) / TIME_SHARE)
    allowed_seconds = limits.seconds * TIME_SHARE
    if limits.tolerance is None:
        allowed_seconds = min(allowed_seconds, ROUGH_SECONDS if limits.is_rough else USUAL_SECONDS)
    deadline = Deadline(limits.seconds / 2)
    history: list[np.ndarray] = []
    refined = None
    for level in range(finest_level + 1):
        diagram = diagram_at(level)
        seconds = result_or_refusal(inquiry.seconds, diagram)
        if refined and (isinstance(seconds, LimitError) or seconds > allowed_seconds):
            break
        if refined and deadline.has_passed:
            return refined._replace(was_cut_short=True)
        try:
            figures = result_or_refusal(inquiry.answer, diagram)
        except ImpossibleEvidenceError:
            if level >= LAST_IMPOSSIBLE_LEVEL:
                raise
            history, refined = [], None
            continue
        if isinstance(figures, LimitError):
            if refined:
                break
            raise figures
        history.append(figures.values)
        if len(history) > FIRST_FULL_LEVEL:
            refined = Refined(level, diagram, history[-1 - len(ERROR_FACTORS) :])
            is_quick = not isinstance(seconds, LimitError) and seconds < QUICK_SECONDS
            if (level >= FIRST_TRUSTED_LEVEL or not is_quick) and _is_within_tolerance(figures, history[:-1], limits):
                break
    if refined is None:
        raise ImpossibleEvidenceError("the evidence is too unlikely for what it implies to be found")
    return refined


def _is_within_tolerance(figures: GridFigures, coarser: list[np.ndarray], limits: Limits) -> bool:
    allowed = (limits.tolerance or (ROUGH_TOLERANCE if limits.is_rough else USUAL_TOLERANCE)) * figures.spreads
    rounding = 2 * tolerance.LONG_SUM_ROUNDING * np.abs(figures.values)
    return bool((estimated_errors(figures.values, coarser) <= allowed + rounding).all())
