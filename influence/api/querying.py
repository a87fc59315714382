"""Asking what to believe."""

from collections.abc import Sequence
from typing import Unpack

from influence.api.arguments.keywords import checks_keywords
from influence.api.arguments.policies import PolicyLike, policy_files, strategy_of
from influence.api.arguments.scenario import Scenario, pose
from influence.api.arguments.values import read_names, read_positive
from influence.api.models import ModelLike, PathName
from influence.model.errors import InfluenceError
from influence.model.nodes import CHANCE, DECISION
from influence.model.remedies import LeaveOut
from influence.model.specification.requirements import NO_GOAL
from influence.model.strategy import NO_STRATEGY
from influence.results.beliefs import Beliefs

LARGEST_PER = 1e300  # so that the counts and their totals are finite


@checks_keywords
def query(
    model: ModelLike,
    nodes: str | Sequence[str] = (),
    *,
    joint: bool = False,
    per: float | None = None,
    explain: bool = False,
    policy: PolicyLike | None = None,
    plot: PathName | None = None,
    exact: bool = False,
    **scenario: Unpack[Scenario],
) -> Beliefs:
    """Find what to believe about some nodes, given the evidence.

    Args:
        model: A `Model`, a path, or the name of a shipped model.
        nodes: The chance nodes or decisions to ask about. By default, all of them.
        joint: Also find their joint distribution.
        per: Show the joint distribution as counts out of this many.
        explain: Show Bayes' rule at work.
        policy: A file, a dictionary with a policy file's keys, a `Solution` or a `Strategy`, for the decisions to
            follow. By default they do what is best without the evidence.
        plot: A file for the trace of one repeated node, or the density of a continuous one: .svg, .png or .pdf.
        exact: Refuse a network that is too large for exact figures, rather than sample it.
        **scenario: `set`, `fix`, `given` and the other keywords of `Scenario`.

    Returns:
        The `posteriors` by node and state, the `quantities` that are continuous, the `traces` of repeated nodes,
        and the `evidence_probability`.

    Example:
        >>> beliefs = influence.query("oil", "oil", fix={"test": "yes"}, given={"result": "closed"})
        >>> round(beliefs.posteriors["oil"]["dry"], 4)
        0.2083
    """
    problem = pose(model, may_estimate=not exact, goal=NO_GOAL, in_hindsight=True, **scenario)
    diagram = problem.diagram
    if per is not None:
        read_positive(per, "per", "count, such as 100", below=LARGEST_PER)
    if named := read_names(nodes):
        asked = [node for name in named for node in diagram.every(name, CHANCE, DECISION)]
    else:
        asked = [node for node in diagram.of_kind(CHANCE, DECISION) if node.states or not node.is_formula]
    names = list(dict.fromkeys(node.name for node in asked))
    partial = NO_STRATEGY if policy is None else strategy_of(problem, policy)
    beliefs = Beliefs.of(problem, names, partial, joint=joint or per is not None, per=per, explain=explain)
    if plot is not None:
        _save_chart(beliefs, plot, policy_files(policy))
    return beliefs


def _save_chart(beliefs: Beliefs, plot: PathName, policies: Sequence[PathName]) -> None:
    from influence.api.arguments.plotting import check_plot, save_plot
    from influence.reporting.blocks import Figure

    check_plot(plot)
    if sum(isinstance(block, Figure) for block in beliefs.blocks()) != 1:
        cause = "the plot is the trace of one repeated node, or the density of one continuous node that is uncertain"
        raise InfluenceError(cause, remedies=["name just one such node", LeaveOut("plot")])
    save_plot(beliefs, plot, [*beliefs.problem.diagram.model.files, *policies])
