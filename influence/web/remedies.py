"""Remedies as what to click or change on the explorer's page."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from influence.engine import Problem
from influence.model.errors import ImpossibleEvidenceError, InfluenceError, listed
from influence.model.remedies import Ask, Increase, Interface, LeaveOut, Remedy, Use
from influence.reporting.views.common.scenario import conditions_text
from influence.results.next_move import decisions_behind

MOST_FAULTS = 10
# The labels of the buttons above the diagram, each of which retracts one entry.
_BUTTONS = {
    "given": "Given",
    "fix": "Fixed",
    "set": "Set",
    "likelihood": "Likelihood",
    "require": "Required",
    "maximize": "Maximised",
    "risk_tolerance": "Risk tolerance",
}
_LIMITS = {"time_limit": "time limit", "max_memory": "memory limit"}


class ExplorerPage(Interface):
    """Words remedies for a visitor, who has the page and perhaps the model's file, but no options to type."""

    def word(self, remedy: Remedy) -> str | None:
        match remedy:
            case str():
                return remedy
            case Use():
                action = _action(remedy)
                return action and f"{action} {remedy.purpose}".strip()
            case LeaveOut(keyword) if keyword in _BUTTONS:
                return f"retract any '{_BUTTONS[keyword]}' button above the diagram with a click"
            case Increase(keyword) if keyword in _LIMITS:
                return f"restart the explorer with a higher {_LIMITS[keyword]}"
            case Ask() | LeaveOut() | Increase():
                return None


def _action(use: Use) -> str | None:
    """Return what gives this argument on the page, or None if nothing does."""
    match use.keyword:
        case "fix":
            return f"click an option of {use.name or 'a decision'} in the diagram"
        case "given":
            return f"click a state of {use.name or 'a node'} in the diagram"
        case "set":
            return f"change {use.name or 'a value'} under Parameters"
        case "ignore_require":
            return "tick 'Leave out the model's own' under Requirements"
        case "memory":
            return f"write 'memory: {use.value}' in the model's file"
    return None


EXPLORER = ExplorerPage()


@contextmanager
def naming_the_evidence(problem: Problem) -> Iterator[None]:
    """Word a refusal of impossible evidence by the labels on the page, with what to click."""
    try:
        yield
    except ImpossibleEvidenceError:
        conditions = problem.conditions
        evidence = conditions_text(problem, conditions.evidence)
        cause = f"{evidence} {'are impossible together' if len(conditions.evidence) > 1 else 'is impossible'}"
        if conditions.fixed:
            cause += f" with {conditions_text(problem, conditions.fixed)}"
        remedies: list[Remedy] = ["click one of the dark buttons above the diagram to retract it"]
        if behind := decisions_behind(problem):
            cause += " under the best strategy"
            taken = problem.diagram.nodes[behind[-1]].title
            remedies.insert(0, f"first click the option that was taken for {taken}")
        if len(conditions.evidence) == 1 and not conditions.fixed:
            remedies[-1] = "enter another state"
        raise ImpossibleEvidenceError(cause, remedies=remedies) from None


def impossible_value(given: Mapping[str, object]) -> ImpossibleEvidenceError:
    """Return the refusal of evidence for which no grid can be made, so that there is no problem to name it by."""
    cause = listed(f"{name} = {value}" for name, value in given.items())
    return ImpossibleEvidenceError(f"{cause} is impossible, or too unlikely", remedies=["enter another value"])


def messages(error: InfluenceError) -> list[str]:
    """Return the faults as the page shows them, without the folders of files, which are no business of a visitor."""
    faults = [fault._replace(file=fault.file and Path(fault.file).name) for fault in error.faults[:MOST_FAULTS]]
    return [fault.describe(EXPLORER) for fault in faults]
