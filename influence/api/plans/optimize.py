"""The best plans for an inspection."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from influence.api.arguments.keywords import checks_keywords, given_keywords
from influence.api.arguments.lots import RecordsLike
from influence.api.arguments.plan_terms import (
    USUAL_ALPHA,
    USUAL_BETA,
    PlanLike,
    listed_plans,
    plan_for,
    read_batch,
    read_lots_per_year,
    risk_points,
)
from influence.api.arguments.plotting import check_plot, check_report, save_plot
from influence.api.arguments.scenario import Scenario, pose
from influence.api.arguments.values import Rate
from influence.api.models import ModelLike, PathName
from influence.api.plans.groups import RecordOptions, plan_groups, save_groups
from influence.inspection.counts_problem import CountsProblem
from influence.inspection.open_lot import require_open_lot
from influence.inspection.plans.comparison import PlanComparison
from influence.model.errors import InfluenceError, listed
from influence.model.remedies import Ask, LeaveOut, Remedy, Use
from influence.model.specification.requirements import NO_GOAL

if TYPE_CHECKING:
    from influence.analysis.suppliers.group_plans import GroupPlans


@checks_keywords
def plan_optimize(
    model: ModelLike,
    *,
    against: PlanLike | Sequence[PlanLike] = (),
    lots_per_year: int | None = None,
    batch: int | None = None,
    aql: Rate | None = None,
    rql: Rate | None = None,
    alpha: Rate | None = None,
    beta: Rate | None = None,
    records: RecordsLike | None = None,
    by: str | Sequence[str] = (),
    drawn_column: str = "drawn",
    found_column: str = "found",
    date_column: str | None = None,
    lot_size_column: str | None = None,
    whole_record: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
    export: PathName | None = None,
    report: PathName | None = None,
    plot: PathName | None = None,
    chart: str | None = None,
    **scenario: Unpack[Scenario],
) -> "PlanComparison | GroupPlans":
    """Find the best single, double and sequential plans for an inspection, and compare them with no test.

    Args:
        model: The inspection: a file, a shipped name or a model.
        against: A plan in use, or several: text such as "89,2", a pair `(n, c)`, or a plan from another result.
        lots_per_year: The lots that come in a year, for yearly figures. With `records` it counts all groups' lots,
            and by default the dates tell.
        batch: The units in each stage of the best sequential plan. By default each stage has its best size.
        aql: The defect rate at which `alpha` holds, in place of all good lots. It makes 5% the default.
        rql: The defect rate at which `beta` holds, in place of all bad lots. It makes 10% the default.
        alpha: Also find the best single plan that rejects at most this share of good lots.
        beta: Likewise, for the share of bad lots that it accepts.
        records: A file or a data frame of past lots. Each group of them then gets its own prior, lot sizes and plan.
        by: The headings of the columns that divide the lots into groups, such as "Vendor,Material".
        drawn_column: The heading of the column of sample sizes.
        found_column: The heading of the column of positives.
        date_column: The heading of the column of dates. By default, the first that holds dates.
        lot_size_column: The heading of the column of lot sizes, if it is not "lot_size".
        whole_record: Whether to fit all the lots, even if the process has changed.
        jobs: The number of processes among which to share the groups; -1 for one per core.
        scheduler: The address of a Dask cluster to work on.
        export: A .csv or .xlsx file for the groups' plans.
        report: A file for the groups' plans as a report, in any format that `report` writes.
        plot: An .svg, .png or .pdf file for a chart.
        chart: What to plot: "value" (the default), "rule", "oc", "asn" or "aoq". With `records`, the savings.
        **scenario: See `Scenario`.

    Returns:
        The plans side by side, each with its expected utility, mean draws, risks and regret. With `records`,
        `GroupPlans`: each group's best plan and what it saves.

    Example:
        >>> plans = influence.plan_optimize("box", against=(5, 0))
        >>> plans.single.plan.text, plans.best.plan.name
        ('8,0', 'sequential')
    """
    problem = require_open_lot(pose(model, goal=NO_GOAL, **scenario))
    options = RecordOptions(by, drawn_column, found_column, date_column, lot_size_column, whole_record, jobs, scheduler)
    if records is not None:
        if idle := given_keywords(aql=aql, rql=rql, alpha=alpha, beta=beta, chart=chart):
            raise InfluenceError("the groups' plans are compared by cost alone", remedies=[LeaveOut(idle[0])])
        check_plot(plot)
        check_report(report)
        groups = plan_groups(
            problem, records, options, listed_plans(against), read_batch(batch), read_lots_per_year(lots_per_year)
        )
        save_groups(groups, export, plot, report)
        return groups
    if idle := [*options.given(), *given_keywords(export=export, report=report)]:
        remedies: list[Remedy] = [Use("records", "FILE"), LeaveOut(idle[0])]
        if idle == ["report"]:
            remedies = [Use("records", "FILE"), Ask("report", "for the report on one inspection")]
        raise InfluenceError(f"there is no record of lots for {listed(idle)}", remedies=remedies)
    check_plot(plot, chart, ("value", "rule", "oc", "asn", "aoq"))
    result = compare_plans(problem, against, lots_per_year, batch, aql=aql, rql=rql, alpha=alpha, beta=beta)
    save_plot(result, plot, problem.diagram.model.files, chart)
    return result


def compare_plans(
    problem: CountsProblem,
    against: PlanLike | Sequence[PlanLike],
    lots_per_year: int | None,
    batch: int | None,
    *,
    aql: Rate | None,
    rql: Rate | None,
    alpha: Rate | None,
    beta: Rate | None,
) -> PlanComparison:
    """Compare the plans for one inspection, from the keywords that `plan_optimize` and `report` share."""
    risks = None
    if any(each is not None for each in (aql, rql, alpha, beta)):
        if alpha is None:
            alpha = 1.0 if aql is None else USUAL_ALPHA
        if beta is None:
            beta = 1.0 if rql is None else USUAL_BETA
        risks = risk_points(aql, rql, alpha, beta)
    plans = [plan_for(problem.lot, each, batch) for each in listed_plans(against)]
    return PlanComparison.of(problem, plans, read_batch(batch), risks, read_lots_per_year(lots_per_year))
