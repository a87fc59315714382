"""A plan's rule as ranges of counts and as a sentence, for whoever has to follow it."""

from typing import NamedTuple

import numpy as np

from influence.inspection.lots.lot import Lot
from influence.inspection.plans.plan import ACCEPTS, GO_ON, REJECTS, Arrival, Plan, Span, spans_of


class StageRule(NamedTuple):
    """The counts that lead to accepting, to going on and to each disposal. Those above `top` are treated like it."""

    accept: list[Span]
    go_on: list[Span]
    disposals: list[list[Span]]
    top: int


def stage_rule(plan: Plan, arrival: Arrival, lot: Lot | None) -> StageRule:
    """Return the rule at the end of a stage. Without a `lot`, the only disposal is to reject."""
    stage, drawn = arrival.stage, arrival.drawn
    # Counts above the rejection number are all alike, unless they call for different disposals.
    has_choice = lot is not None and len(lot.verdicts) > 2 and drawn <= lot.most
    top = drawn
    if plan.is_threshold:
        top = int(min(drawn, max(plan.reject[stage], arrival.found[-1] if has_choice else 0)))
    counts = np.arange(top + 1)
    actions = plan.actions(stage, counts)
    if lot and has_choice:
        nearest_possible = np.maximum.accumulate(np.where(lot.possible[drawn, counts], counts, 0))
        actions = np.where(actions == REJECTS, lot.best_disposal(drawn, nearest_possible), actions)
    arriving = spans_of(np.bincount(arrival.found, arrival.reach) > 0)

    def spans_for(action: int) -> list[Span]:
        spans = spans_of(actions == action)
        if plan.is_unit_by_unit and plan.is_threshold:
            return spans  # numbers that stay the same let stages share a row
        return _overlapping(spans, arriving)

    disposals = range(1, len(lot.verdicts)) if lot else [REJECTS]
    return StageRule(spans_for(ACCEPTS), spans_for(GO_ON), [spans_for(each) for each in disposals], top)


def _overlapping(spans: list[Span], others: list[Span]) -> list[Span]:
    """Return the spans that share a count with any of the others."""
    return [(first, last) for first, last in spans if any(first <= high and low <= last for low, high in others)]


def span_text(spans: list[Span], last: int = -1) -> str:
    """Return ranges of counts in words. One that runs up to `last` is open."""
    phrases = []
    for low, high in spans:
        if high == last:
            phrases.append(f"{low:,} or more")
        elif low == high:
            phrases.append(f"{low:,}")
        else:
            phrases.append(f"{low:,} to {high:,}")
    return ", or ".join(phrases)


def rule_sentence(plan: Plan, lot: Lot | None = None) -> str:
    """Return what to do, as the end of a sentence. A lot that is neither accepted nor drawn on is rejected."""
    if not plan.most_draws:
        disposal = lot.verdicts[lot.best_disposal(0, 0)] if lot else "reject"
        return f"{'accept' if plan.spans(0)['accept_at'] else disposal} every lot untested"
    first, rules = int(plan.draws[0]), plan.spans(0)
    accepts, again = span_text(rules["accept_at"]), span_text(rules["go_on_at"])
    if not again:
        return f"draw {first:,}, and " + (f"accept with {accepts} found" if accepts else "never accept")
    start = f"draw {first:,} and accept with {accepts} found" if accepts else f"draw {first:,}"
    if plan.is_adaptive:
        return f"{start}; with {again} found, draw on as the count calls for, up to {plan.most_draws:,} in all"
    if len(plan.draws) == 2:
        return f"{start}; with {again} found, draw {plan.most_draws - first:,} more {_second_verdict(plan, lot)}"
    step = "in stages"
    if plan.is_evenly_spaced:
        step = "one at a time" if first == 1 else f"{first:,} at a time"
    return f"draw {step}, up to {plan.most_draws:,}, until the count settles it"


def _second_verdict(plan: Plan, lot: Lot | None) -> str:
    """Return how a double plan ends, on the counts that its second sample can give."""
    size = plan.most_draws - int(plan.draws[0])
    totals = [(low, high + size) for low, high in plan.spans(0)["go_on_at"]]
    if accepts := _overlapping(plan.spans(1)["accept_at"], totals):
        return f"and accept with {span_text(accepts)} in all"
    return "and then choose the disposal" if lot and len(lot.verdicts) > 2 else "and then reject"
