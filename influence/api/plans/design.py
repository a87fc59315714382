"""The smallest plan within given risks."""

from functools import partial

from attrs import evolve

from influence.api.arguments.keywords import checks_keywords, given_keywords
from influence.api.arguments.limits import read_limits
from influence.api.arguments.plan_terms import (
    PLAN_CHARTS,
    USUAL_ALPHA,
    USUAL_BETA,
    design_for,
    process_for,
    process_of,
    require_telling,
    risk_points,
)
from influence.api.arguments.plotting import check_plot, check_report, save_plot, save_report
from influence.api.arguments.qualities import Numbers, read_assay, read_defect_rate, read_log_concentration
from influence.api.arguments.values import Rate, read_rate
from influence.api.models import PathName
from influence.formats.spreadsheets.lot_records import whole_number
from influence.inspection.operating_curves.assessment import Assessment
from influence.inspection.operating_curves.design import Design
from influence.inspection.operating_curves.process import Process
from influence.inspection.operating_curves.risk_points import RiskPoints
from influence.inspection.plans.procedure import Procedure
from influence.inspection.procedures.microbial import MicrobialAssay
from influence.inspection.procedures.microbial_design import smallest_microbial_plan
from influence.model.budget.limits import Limits, ProgressCallback
from influence.model.errors import InfluenceError, listed, unknown
from influence.model.remedies import LeaveOut, Use

MICROBIAL_BETA, USUAL_PERCENTILE = 0.05, 0.99
_IDLE_ALPHA = "alpha is the risk of rejecting a lot at the AQL"


@checks_keywords
def plan_design(
    *,
    rql: Rate | None = None,
    aql: Rate | None = None,
    alpha: Rate | None = None,
    beta: Rate | None = None,
    zero: bool = False,
    wald: bool = False,
    variables: bool = False,
    sigma: str | None = None,
    two_sided: bool = False,
    limits: Numbers = (),
    grams: float | str | None = None,
    sd: float | str | None = None,
    objective: float | str | None = None,
    percentile: Rate | None = None,
    accept: int | None = None,
    model: str | None = None,
    lot_size: int | None = None,
    sensitivity: Rate | None = None,
    specificity: Rate | None = None,
    plot: PathName | None = None,
    chart: str | None = None,
    report: PathName | None = None,
    max_memory: float | str | None = None,
    time_limit: float | None = None,
    progress: ProgressCallback | None = None,
) -> Design:
    """Find the smallest plan that keeps within given risks. It needs no costs and no prior.

    Args:
        rql: The defect rate of a rejectable lot, written 0.06 or "6%". For a microbiological plan, both
            this and `aql` are mean log10 concentrations.
        aql: The defect rate of an acceptable lot.
        alpha: The producer's risk, of rejecting a lot at the AQL. By default, 5%.
        beta: The consumer's risk, of accepting a lot at the RQL. By default 10%, or 5% for a microbiological plan.
        zero: Whether to find a plan that accepts no positive. It needs no AQL.
        wald: Whether to give Wald's sequential test in place of a single plan.
        variables: Whether to find a plan that measures units.
        sigma: For that plan, whether the standard deviation is "known" or "unknown" (the default).
        two_sided: Whether that plan has both a lower and an upper limit.
        limits: m, or m and M, in cfu/g, for a microbiological plan of two or three classes.
        grams: The size of a unit, for a plan for presence or absence.
        sd: For those plans, the standard deviation of the log10 concentration within a lot.
        objective: A performance objective in log10 cfu/g, in place of `rql`.
        percentile: The share of a lot's units that must meet the objective. By default, 99%.
        accept: The c of a microbiological plan. By default, 0 or else the least that keeps the producer's risk.
        model: "binomial", "hypergeometric" or "poisson". By default the second with a lot size, and else the first.
        lot_size: The units in the lot.
        sensitivity: The chance that a defective unit tests positive. By default, 1.
        specificity: The chance that a good unit tests negative. By default, 1.
        plot: An .svg, .png or .pdf file for a chart.
        chart: What to plot: "oc" (the default), "asn", "aoq", "ati" or "rule".
        report: A file for all of it as a report, in any format that `report` writes.
        max_memory: The most memory to use, in bytes or like "2GB".
        time_limit: The most seconds to spend.
        progress: A function that is called with a description of the job and the share of it that is done.

    Returns:
        The plan, with the risks that it really has.

    Example:
        >>> design = influence.plan_design(aql="1%", rql="6%")
        >>> design.n, design.c
        (110, 3)
    """
    check_plot(plot, chart, PLAN_CHARTS)
    check_report(report)
    process = process_of(model, lot_size, sensitivity, specificity)
    budget = read_limits(max_memory, time_limit, progress)
    assay = read_assay(limits, grams, sd)
    kinds = {"zero": zero, "wald": wald, "variables": variables, "sd": assay is not None}
    if not variables:
        _refuse_without("a variables plan", Use("variables", True), sigma=sigma, two_sided=two_sided or None)
    if assay is None:
        remedy = Use("grams", 25, purpose="or give limits")
        _refuse_without("a microbiological plan", remedy, objective=objective, percentile=percentile, accept=accept)
    if len(chosen := [name for name, is_chosen in kinds.items() if is_chosen]) > 1 and (assay or variables):
        raise InfluenceError("these are two kinds of plan", remedies=[LeaveOut(name) for name in chosen])
    if assay:
        rejectable, target = _rejectable_mean(assay, rql, objective, percentile)
        risks = _concentration_risks(aql, rejectable, alpha, beta)
        require_telling(process.sampling)
        number = None if accept is None else whole_number(accept, "accept")
        result = _design_of(smallest_microbial_plan(assay, process, risks, number), process, model, risks, budget)
        result = evolve(result, objective=target)
    else:
        if rql is None:
            raise InfluenceError("the rejectable quality is missing", remedies=[Use("rql", "RATE")])
        read_quality = read_rate if wald else partial(read_defect_rate, process=process)
        risks = risk_points(
            aql, rql, USUAL_ALPHA if alpha is None else alpha, USUAL_BETA if beta is None else beta, read_quality
        )
        if zero and alpha is not None and aql is None and process.sampling.specificity == 1:
            raise InfluenceError(_IDLE_ALPHA, remedies=[Use("aql"), LeaveOut("alpha")])
        if variables:
            from influence.inspection.procedures.variables_design import smallest_variables_plan  # which imports scipy

            plan = smallest_variables_plan(risks, _is_known(sigma), two_sided, process.lot_size)
            result = _design_of(plan, process, model, risks, budget)
        else:
            result = design_for(process, risks, budget, zero, wald)
    save_plot(result, plot, chart=chart)
    save_report(result, report, f"Sampling plan {result.plan.name}")
    return result


def _refuse_without(kind: str, remedy: Use, **arguments: object) -> None:
    """Refuse arguments that only a kind of plan takes which was not asked for."""
    if given := given_keywords(**arguments):
        raise InfluenceError(f"only {kind} has {listed(given)}", remedies=[remedy, *map(LeaveOut, given)])


def _is_known(sigma: str | None) -> bool:
    if sigma not in (None, "known", "unknown"):
        raise InfluenceError(unknown("sigma", sigma, ("known", "unknown")))
    return sigma == "known"


def _rejectable_mean(
    assay: MicrobialAssay, rql: Rate | None, objective: Rate | None, percentile: Rate | None
) -> tuple[float, tuple[float, float] | None]:
    """Return the mean log concentration that is to be rejected, and any objective and percentile that give it."""
    if rql is not None:
        if objective is not None or percentile is not None:
            raise InfluenceError("an objective takes the place of the RQL", remedies=[LeaveOut("rql")])
        return read_log_concentration(rql, "rql"), None
    if objective is None:
        raise InfluenceError("the quality to reject is missing", remedies=[Use("objective", "LOG"), Use("rql", "LOG")])
    share = USUAL_PERCENTILE if percentile is None else read_rate(percentile, "percentile")
    if not 0 < share < 1:
        raise InfluenceError("percentile: a lognormal lot has units on both sides of any limit; give one such as 99%")
    level = read_log_concentration(objective, "objective")
    return assay.mean_for(level, share), (level, share)


def _concentration_risks(aql: Rate | None, rejectable: float, alpha: Rate | None, beta: Rate | None) -> RiskPoints:
    """Return risk points whose qualities are mean log concentrations."""
    risks = risk_points(None, None, USUAL_ALPHA if alpha is None else alpha, MICROBIAL_BETA if beta is None else beta)
    if aql is None:
        if alpha is not None:
            raise InfluenceError(_IDLE_ALPHA, remedies=[Use("aql"), LeaveOut("alpha")])
        return risks._replace(rql=rejectable)
    acceptable = read_log_concentration(aql, "aql")
    if acceptable >= rejectable:
        raise InfluenceError(f"the acceptable mean (AQL) must be below the rejectable one, {rejectable:.4g}")
    return risks._replace(aql=acceptable, rql=rejectable)


def _design_of(plan: Procedure, process: Process, model: str | None, risks: RiskPoints, limits: Limits) -> Design:
    """Return a plan that measures units, with the risks that it really has."""
    qualities = [each for each in (risks.aql, risks.rql) if each is not None]
    return Design(Assessment(plan, process_for(plan, process, model), limits, qualities), risks)
