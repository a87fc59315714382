"""Asking what it is worth to know more before deciding."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from influence.analysis.batch.runner import Runner
from influence.api.analyses.posing import plotted, posed
from influence.api.arguments.keywords import checks_keywords
from influence.api.arguments.scenario import Scenario
from influence.api.arguments.values import read_names
from influence.api.goals import Requirements, read_goal
from influence.api.models import ModelLike, PathName
from influence.model.errors import InfluenceError
from influence.model.remedies import LeaveOut

if TYPE_CHECKING:
    from influence.analysis.information.parameter_information import ParameterInformation
    from influence.analysis.information.value_of_information import ValueOfInformation


@checks_keywords
def voi(
    model: ModelLike,
    nodes: str | Sequence[str] = (),
    *,
    before: str | None = None,
    draws: int | None = None,
    seed: int | None = None,
    require: Requirements = None,
    risk_tolerance: float | None = None,
    plot: PathName | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    **scenario: Unpack[Scenario],
) -> "ValueOfInformation | ParameterInformation":
    """Find the value of information: what it is worth to see some nodes, or know some parameters, before a decision.

    Args:
        model: A `Model`, a path, or the name of a shipped model.
        nodes: The chance nodes, or else the parameters, that are learnt together. By default, each node alone.
        before: The decision that would see them. By default, the first.
        draws: For parameters, the number of draws. By default 32,768, or as few as 256 if each is slow.
        seed: For parameters, the seed of the draws. By default, 0.
        require: What the strategy must meet besides the model's own `require`, such as "P(total < 0) <= 10%".
        risk_tolerance: Be averse to risk, with the utility `-exp(-total / risk_tolerance)`.
        plot: A file for the chart: .svg, .png or .pdf.
        jobs: The number of processes to work in; -1 for one per core.
        scheduler: The address of a Dask cluster to work on.
        **scenario: `set`, `fix`, `given` and the other keywords of `Scenario`.

    Returns:
        The `gains` from seeing them, over the `uninformed` optimum. For parameters, their `value` and its `error`.

    Example:
        >>> round(influence.voi("oil", "oil", before="test").value, 2)
        32.5
    """
    from influence.analysis.information.value_of_information import ValueOfInformation, names_parameters

    problem, names = posed(model, plot, risk_tolerance, scenario, read_goal(require)), read_names(nodes)
    with Runner(problem.limits, jobs, scheduler) as runner:
        if names_parameters(problem, names):
            from influence.analysis.information.parameter_information import ParameterInformation

            if before not in (None, *problem.open_decisions[:1]):
                raise InfluenceError("parameters are learnt before the first decision", remedies=[LeaveOut("before")])
            return plotted(ParameterInformation.of(problem, names, draws, seed or 0, runner), problem, plot)
        if draws is not None or seed is not None:
            unused = LeaveOut("seed" if draws is None else "draws")
            raise InfluenceError("nodes are valued without drawing anything", remedies=[unused, "name some parameters"])
        return plotted(ValueOfInformation.of(problem, names, before, runner), problem, plot)
