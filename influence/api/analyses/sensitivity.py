"""Asking how the value and the advice change with each input."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from influence.analysis.batch.runner import Runner
from influence.api.analyses.posing import plotted, posed
from influence.api.analyses.standpoints import read_standpoint
from influence.api.arguments.keywords import checks_keywords
from influence.api.arguments.scenario import Scenario
from influence.api.arguments.values import as_list
from influence.api.goals import Requirements, read_goal
from influence.api.models import ModelLike, PathName
from influence.model.errors import InfluenceError
from influence.model.remedies import Use

if TYPE_CHECKING:
    from influence.analysis.cost_effectiveness.incremental_tornado import IncrementalTornado
    from influence.analysis.requirements.requirement_tornado import RequirementTornado
    from influence.analysis.sensitivity.axes import Vary
    from influence.analysis.sensitivity.sweep import ChoiceMap, Sweep
    from influence.analysis.sensitivity.tornado import Tornado
    from influence.analysis.subject.held_tornado import HeldTornado
    from influence.api.arguments.plan_terms import PlanLike


@checks_keywords
def sweep(
    model: ModelLike,
    vary: "Vary",
    *,
    points: int | None = None,
    require: Requirements = None,
    maximize: str | None = None,
    risk_tolerance: float | None = None,
    plot: PathName | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    **scenario: Unpack[Scenario],
) -> "Sweep | ChoiceMap":
    """Vary one or two inputs, and find where the advice changes.

    Args:
        model: A `Model`, a path, or the name of a shipped model.
        vary: One or two parameters or table cells, as "name=low:high", "name=low:high:step" or `{name: (low, high)}`. A
            name alone takes the range in the model.
        points: The number of grid points along each range.
        require: What the strategy must meet besides the model's own `require`, such as "P(total < 0) <= 10%".
        maximize: What to maximise in place of the expected total, such as "cvar(20%)".
        risk_tolerance: Be averse to risk, with the utility `-exp(-total / risk_tolerance)`.
        plot: A file for the chart: .svg, .png or .pdf.
        jobs: The number of processes to work in; -1 for one per core.
        scheduler: The address of a Dask cluster to work on.
        **scenario: `set`, `fix`, `given` and the other keywords of `Scenario`.

    Returns:
        For one input a `Sweep`, with the `switches` of advice and the `values` along a `grid`. For two, a `ChoiceMap`.

    Example:
        >>> [switch.at for switch in influence.sweep("oil", {"test_cost": (0, 30)}).switches]
        [12.5]
    """
    from influence.analysis.sensitivity.sweep import sweep as swept

    problem = posed(model, plot, risk_tolerance, scenario, read_goal(require, maximize))
    with Runner(problem.limits, jobs, scheduler) as runner:
        return plotted(swept(problem, vary, points, runner), problem, plot)


@checks_keywords
def tornado(
    model: ModelLike,
    vary: "Vary | None" = None,
    *,
    compare: str | Sequence[str] | None = None,
    measure: str | None = None,
    plan: "PlanLike | None" = None,
    against: "PlanLike | Sequence[PlanLike]" = (),
    points: int | None = None,
    require: Requirements = None,
    risk_tolerance: float | None = None,
    plot: PathName | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    **scenario: Unpack[Scenario],
) -> "Tornado | IncrementalTornado | HeldTornado | RequirementTornado":
    """Rank the parameters and the chance nodes by how much each bears on the choice.

    Args:
        model: A `Model`, a path, or the name of a shipped model.
        vary: Parameters or table cells to add to those that have a range in the model, as "name=low:high",
            "name=low:high:step" or `{name: (low, high)}`.
        compare: Two options of the first decision, as "new,old": show what the first has over the second.
        measure: What a comparison is ranked by: "net-benefit", which is the default, or "icer".
        plan: For an inspection, the sampling plan to follow: "single", "double", "sequential" or one such as "80,2".
        against: For an inspection, one or several plans in use. Without a `plan`, the best of all is followed.
        points: The number of grid points along each range.
        require: What the strategy must meet besides the model's own `require`, such as "P(total < 0) <= 10%".
        risk_tolerance: Be averse to risk, with the utility `-exp(-total / risk_tolerance)`.
        plot: A file for the chart: .svg, .png or .pdf.
        jobs: The number of processes to work in; -1 for one per core.
        scheduler: The address of a Dask cluster to work on.
        **scenario: `set`, `fix`, `given` and the other keywords of `Scenario`.

    Returns:
        The `bars` about the `value` of the model as it is, and those of the chance `nodes`. For a
        plan, the `bars` have what keeping it loses and what it saves across each range. For a comparison, they have
        the `increments` along it.

    Example:
        >>> bars = influence.tornado("oil", {"test_cost": (0, 30)}).bars
        >>> bars[0].swing >= bars[-1].swing > 0
        True
    """
    problem = posed(model, plot, risk_tolerance, scenario, read_goal(require))
    standpoint = read_standpoint(problem, plan, against)
    if compare is None and measure is not None:
        raise InfluenceError("a measure is that of a comparison", remedies=[Use("compare", "NEW,OLD")])
    with Runner(problem.limits, jobs, scheduler) as runner:
        if compare is None:
            return plotted(standpoint.tornado(vary, points, runner), problem, plot)
        from influence.analysis.cost_effectiveness.incremental_tornado import IncrementalTornado

        standpoint.check_comparison("compare")
        options = [each.strip() for each in compare.split(",")] if isinstance(compare, str) else as_list(compare)
        return plotted(IncrementalTornado.of(problem, options, measure, vary, points, runner), problem, plot)
