"""Saying why no strategy qualifies: which requirement cannot be met, and how near to it one can come."""

import math
from collections.abc import Sequence

import numpy as np

from influence.engine.problems.problem import Problem
from influence.model.budget.limits import unless_refused
from influence.model.errors import Fault, UnattainableError, listed
from influence.model.remedies import LeaveOut
from influence.model.specification.requirements import Goal, Requirement


def unattainable(goal: Goal, plain: Problem) -> UnattainableError:
    """Return the error for a goal that no strategy of `plain` meets.

    It names each requirement that cannot be met alone or, failing that, the first that those before it rule out.
    """
    requirements = goal.requirements
    plain = plain.within(plain.limits.for_part(1 / max(len(requirements), 1)))
    if faults := [fault for each in requirements if (fault := _shortfall(plain, each, ()))]:
        return UnattainableError(*faults)
    for count in range(1, len(requirements)):
        if fault := _shortfall(plain, requirements[count], requirements[:count]):
            return UnattainableError(fault)
    if goal.maximizes and goal.maximizes.condition:
        return UnattainableError(f"{goal.maximizes.condition} holds under no strategy that qualifies")
    return UnattainableError("no strategy meets all the requirements; ease one of them")


def _shortfall(plain: Problem, requirement: Requirement, others: Sequence[Requirement]) -> Fault | None:
    """Return the fault that a requirement cannot be met together with these others, if it cannot."""
    best = unless_refused(plain.with_goal(Goal(tuple(others), requirement.statistic, requirement.sign)).optimum)
    if best is None or best.value == -math.inf:
        return None
    (attainment,) = plain.with_goal(Goal((requirement,))).attainments(best.strategy)
    if attainment.is_met or attainment.value is None:
        return None
    who = "strategy with the fixed choices" if plain.conditions.fixed else "strategy"
    beside = f" together with {listed(each.text for each in others)}" if others else ""
    found = "attainable" if best.is_optimal else "that was found"
    about = "about " if best.is_approximate else ""
    figure = _shown_apart(attainment.value, attainment.limit, 3 if best.is_approximate else 6)
    if requirement.statistic.is_chance:
        figure += f" ({_shown_apart(100 * attainment.value, 100 * attainment.limit, 4)}%)"
    cause = f"no {who} meets {requirement.text}{beside}: the best {found} is {about}{figure}"
    source = plain.diagram.model.source if requirement.line else None
    remedies = ("ease the limit", LeaveOut("fix")) if plain.conditions.fixed else ("ease the limit",)
    return Fault(cause, source, requirement.line, remedies=remedies)


def _shown_apart(value: float, limit: float, digits: int) -> str:
    """Return a value with at least so many digits, and enough to tell it from the limit."""
    digits = next((each for each in range(digits, 15) if f"{value:.{each}g}" != f"{limit:.{each}g}"), 15)
    return np.format_float_positional(value, digits, fractional=False, trim="-")
