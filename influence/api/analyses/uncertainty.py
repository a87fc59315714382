"""Asking how sure the advice is, over the distributions of the parameters."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from influence.analysis.batch.runner import Runner
from influence.api.analyses.standpoints import read_standpoint
from influence.api.arguments.keywords import checks_keywords
from influence.api.arguments.plotting import check_plot, save_plot
from influence.api.arguments.scenario import Scenario, pose
from influence.api.arguments.values import read_path, read_positive
from influence.api.goals import Requirements, read_goal
from influence.api.models import ModelLike, PathName

if TYPE_CHECKING:
    from influence.analysis.requirements.requirement_uncertainty import RequirementUncertainty
    from influence.analysis.subject.held_uncertainty import HeldUncertainty
    from influence.analysis.uncertainty.analysis import Uncertainty
    from influence.api.arguments.plan_terms import PlanLike

CHARTS = ("acceptability", "plane", "evpi-curve", "spread", "evpi")


@checks_keywords
def uncertainty(
    model: ModelLike,
    *,
    plan: "PlanLike | None" = None,
    against: "PlanLike | Sequence[PlanLike]" = (),
    draws: int | None = None,
    seed: int = 0,
    max_ratio: float | None = None,
    require: Requirements = None,
    export: PathName | None = None,
    plot: PathName | None = None,
    chart: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    **scenario: Unpack[Scenario],
) -> "Uncertainty | HeldUncertainty | RequirementUncertainty":
    """Draw the parameters from their distributions, and find how sure the advice is.

    Args:
        model: A `Model`, a path, or the name of a shipped model.
        plan: For an inspection, the sampling plan to follow: "single", "double", "sequential" or one such as "80,2".
        against: For an inspection, one or several plans in use. Without a `plan`, the best of all is followed.
        draws: The number of draws. By default 10,000, or 200 if they must be solved one by one.
        seed: The same seed gives the same numbers.
        max_ratio: Where the acceptability curve of two criteria ends.
        require: What the strategy must meet besides the model's own `require`, such as "P(total < 0) <= 10%".
        export: A .csv or .xlsx file for a row a draw: its parameters, and each criterion under each candidate strategy.
        plot: A file for the chart: .svg, .png or .pdf.
        chart: Which one: "acceptability", "plane", "evpi-curve", "spread" or "evpi". By default the first that applies.
        jobs: The number of processes to work in; -1 for one per core.
        scheduler: The address of a Dask cluster to work on.
        **scenario: `set`, `fix`, `given` and the other keywords of `Scenario`.

    Returns:
        The `strategy` that is best on average, the `evpi`, and the `samples` with their `values`. For a plan, its
        `values`, `losses` and `savings` in each draw.

    Example:
        >>> drawn = influence.uncertainty("tokens", draws=200, seed=1)
        >>> len(drawn.values), drawn.evpi > 0
        (200, True)
    """
    from influence.formats.spreadsheets.sheets import check_sheet_name
    from influence.reporting.export import export_columns

    check_plot(plot, chart, CHARTS)
    problem = pose(model, goal=read_goal(require), **scenario)
    if export is not None:
        check_sheet_name(read_path(export, "export"))
    standpoint = read_standpoint(problem, plan, against)
    if max_ratio is not None:
        standpoint.check_comparison("max_ratio")
        max_ratio = read_positive(max_ratio, "the largest ratio", "number", below=math.inf)
    with Runner(problem.limits, jobs, scheduler) as runner:
        result = standpoint.uncertainty(draws, seed, max_ratio, runner)
    save_plot(result, plot, problem.diagram.model.files, chart)
    if export is not None:
        export_columns(result.draw_columns(), read_path(export, "export"), problem)
    return result
