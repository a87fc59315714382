"""How a plan treats lots of each quality."""

from collections.abc import Sequence
from functools import partial
from typing import Unpack

from influence.api.arguments.keywords import checks_keywords
from influence.api.arguments.plan_terms import (
    OPTIMISED,
    PLAN_CHARTS,
    PlanLike,
    listed_plans,
    plan_for,
    process_for,
    process_of,
    read_lots_per_year,
    read_plan,
    refuse_idle_batch,
)
from influence.api.arguments.plotting import check_plot, check_report, save_plot, save_report
from influence.api.arguments.qualities import Numbers, read_assay, read_log_concentration, read_rates, split_numbers
from influence.api.arguments.scenario import Scenario, read_scenario
from influence.api.arguments.values import Rate, read_rate
from influence.api.models import ModelLike, PathName
from influence.api.plans.idle_changes import refuse_changes_without_model, refuse_idle_changes
from influence.formats.spreadsheets.rows import Entry
from influence.formats.spreadsheets.sheets import write_sheet
from influence.inspection.counts_problem import CountsProblem
from influence.inspection.open_lot import require_open_lot
from influence.inspection.operating_curves.assessment import Assessment
from influence.inspection.operating_curves.process import Process
from influence.inspection.plans.procedure import AnyPlan, procedure_of
from influence.inspection.procedures.microbial import MicrobialPlan
from influence.model.errors import InfluenceError
from influence.model.remedies import Ask, LeaveOut
from influence.model.specification.requirements import NO_GOAL


@checks_keywords
def plan_assess(
    plan: PlanLike | Sequence[PlanLike],
    *,
    model: str | None = None,
    lot_size: int | None = None,
    at: Numbers = (),
    sensitivity: Rate | None = None,
    specificity: Rate | None = None,
    curtail: bool = False,
    marginal: Rate | None = None,
    limits: Numbers = (),
    grams: float | str | None = None,
    sd: float | str | None = None,
    lots_per_year: int | None = None,
    inspection: ModelLike | None = None,
    batch: int | None = None,
    plot: PathName | None = None,
    chart: str | None = None,
    export: PathName | None = None,
    report: PathName | None = None,
    **scenario: Unpack[Scenario],
) -> Assessment:
    """Show how a plan treats lots of each quality: its OC, ASN, AOQ and ATI curves.

    Args:
        plan: Text such as "89,2" or "z1.4:II,1.0", a pair `(n, c)`, or a plan from another result; or a list of
            those. With an `inspection` it may be "single", "double" or "sequential", for the best of that kind.
        model: "binomial", "hypergeometric" or "poisson". By default the second with a lot size, and else the first.
        lot_size: The units in the lot.
        at: A defect rate for the table, or several, each written 0.01, "1%" or "500ppm". For a microbiological
            plan, a mean log10 concentration.
        sensitivity: The chance that a defective unit tests positive. By default, 1.
        specificity: The chance that a good unit tests negative. By default, 1.
        curtail: Whether to stop drawing as soon as the rejection number is reached.
        marginal: The share of marginal units, which makes n,c a three-class plan.
        limits: m, or m and M, in cfu/g, which make n,c a microbiological plan of two or three classes.
        grams: The size of a unit, which makes n,c a plan for presence or absence.
        sd: For those plans, the standard deviation of the log10 concentration within a lot.
        lots_per_year: The lots that come in a year, for a scheme's chance of discontinuation.
        inspection: An inspection that lends its lot size and its test.
        batch: The units in each stage of the best sequential plan. By default each stage has its best size.
        plot: An .svg, .png or .pdf file for a chart.
        chart: What to plot: "oc" (the default), "asn", "aoq", "ati" or "rule".
        export: A .csv or .xlsx file for the curves.
        report: A file for all of it as a report, in any format that `report` writes.
        **scenario: See `Scenario`.

    Returns:
        The plan's figures at each rate, its curves, its quality levels and its AOQL. Further plans are its `others`.

    Example:
        >>> result = influence.plan_assess("89,2", at=["1%", "5%"])
        >>> result.points.accept_probability.round(3).tolist()
        [0.94, 0.172]
    """
    check_plot(plot, chart, PLAN_CHARTS)
    check_report(report)
    checked = read_scenario(scenario)
    problem = None if inspection is None else require_open_lot(checked.pose(inspection, goal=NO_GOAL))
    given = listed_plans(plan)
    if not given:
        raise InfluenceError("there is no plan to assess; give one, such as 89,2")
    refuse_idle_batch("sequential" if "sequential" in given else given[0], batch)
    if problem is None:
        refuse_changes_without_model(checked)
    elif not any(each in OPTIMISED for each in given):
        overrides = {"lot_size": lot_size, "sensitivity": sensitivity, "specificity": specificity}
        lent = [name for name, value in overrides.items() if value is None]
        refuse_idle_changes(problem, given, checked, lent)
    process = process_of(model, lot_size, sensitivity, specificity, problem.lot.sampling if problem else None)
    plans = [_read(each, process, problem, batch) for each in given]
    if assay := read_assay(limits, grams, sd):
        plans = [MicrobialPlan.of(each, assay) for each in plans]
    assess = partial(
        Assessment,
        limits=checked.limits,
        at=_qualities(at, plans, process),
        curtail=curtail,
        marginal=None if marginal is None else read_rate(marginal, "marginal"),
        lots_per_year=read_lots_per_year(lots_per_year),
        in_ppm=any(word.lower().endswith("ppm") for word in split_numbers(at)),
    )
    counts_positives = any(procedure_of(each).own_model is None for each in plans)
    assessments = [assess(each, process_for(each, process, None if counts_positives else model)) for each in plans]
    for each in assessments:
        each.require_curves()
    result = Assessment.together(assessments)
    if lots_per_year is not None and not any(each.procedure.can_be_discontinued for each in result.plans):
        raise InfluenceError(
            "the lots in a year bear only on a standard scheme's chance of discontinuation",
            remedies=[LeaveOut("lots_per_year"), Ask("plan_optimize", "for a plan's yearly cost")],
        )
    files = problem.diagram.model.files if problem else ()
    save_plot(result, plot, files, chart)
    save_report(result, report, "Sampling plans" if result.others else f"Sampling plan {result.plan.name}", files)
    if export is not None:
        write_sheet(export, *_table(result, is_at_points=bool(split_numbers(at))), files)
    return result


def _read(plan: PlanLike, process: Process, problem: CountsProblem | None, batch: int | None) -> AnyPlan:
    """Return a plan as it is given or, with an inspection, the best of a kind."""
    if problem is None:
        return read_plan(plan, process, process.lot_size)
    if plan in OPTIMISED:
        return plan_for(problem.lot, plan, batch)
    # A test of Wald's is drawn up for the inspection's own test, whichever it is then assessed under.
    own_test = problem.lot.sampling._replace(lot_size=process.sampling.lot_size)
    return read_plan(plan, Process(process.model, own_test), max(problem.lot.most, 1))


def _qualities(at: Numbers, plans: list[AnyPlan], process: Process) -> list[float]:
    """Return the qualities for the table, in the terms of these plans."""
    in_logs = [procedure_of(each).is_about_concentration for each in plans]
    if all(in_logs):
        return [read_log_concentration(word, "at") for word in split_numbers(at)]
    if any(in_logs):
        raise InfluenceError("a microbiological plan is about concentrations, so assess it apart from the others")
    return read_rates(at, "at", process)


def _table(result: Assessment, is_at_points: bool) -> tuple[list[str], list[list[Entry]]]:
    """Return the header and the rows to export: the points or else the curves, after each plan's name if several."""
    rows: list[dict[str, Entry]] = []
    for each in result.plans:
        name = {"plan": each.plan.name} if result.others else {}
        rows += [{**name, **point} for point in (each.listed_points() if is_at_points else each.curves.points())]
    header = list(dict.fromkeys(key for row in rows for key in row))
    return header, [[row.get(key) for key in header] for row in rows]
