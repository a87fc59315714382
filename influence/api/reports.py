"""The report on a decision, a sampling plan or a Bayesian network."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Unpack

from attrs import evolve

from influence.api.arguments.keywords import checks_keywords
from influence.api.arguments.policies import PolicyLike, named_strategies
from influence.api.arguments.scenario import Scenario, pose
from influence.api.arguments.values import Rate, read_names
from influence.api.diagnosis import with_diagnosis
from influence.api.goals import Requirements, read_goal
from influence.api.models import ModelLike, PathName
from influence.api.plans.report import PlanRequest
from influence.api.report_origin import origin_of
from influence.api.studies import Sizes, study, typed_design
from influence.engine import Problem
from influence.inspection.open_lot import has_plans
from influence.model.errors import InfluenceError
from influence.model.remedies import Ask
from influence.model.strategy import Strategy
from influence.reporting.report import Report, report_kind

if TYPE_CHECKING:
    from influence.analysis.report.contents import ReportContents
    from influence.api.arguments.plan_terms import PlanLike


@checks_keywords
def report(
    model: ModelLike,
    output: PathName | None = None,
    *,
    policy: PolicyLike | Sequence[PolicyLike] | None = None,
    plan: "PlanLike | None" = None,
    against: "PlanLike | Sequence[PlanLike]" = (),
    lots_per_year: int | None = None,
    batch: int | None = None,
    aql: Rate | None = None,
    rql: Rate | None = None,
    alpha: Rate | None = None,
    beta: Rate | None = None,
    data: str | Sequence[str] = (),
    sizes: Sizes = (),
    population: float | None = None,
    cost: float | str | None = None,
    sections: str | Sequence[str] = (),
    require: Requirements = None,
    maximize: str | None = None,
    condition: str | None = None,
    choice: str | None = None,
    risk_tolerance: float | None = None,
    **scenario: Unpack[Scenario],
) -> Report:
    """Make the decision report or, for a Bayesian network, the belief report.

    Args:
        model: A model, its file, or the name of a shipped one.
        output: An .html, .docx, .md or .xlsx file to write it to.
        policy: One or several policies in use, to set beside the recommended one.
        plan: For an inspection, the sampling plan to report on: "single", "double", "sequential" or one such as "80,2".
            By default it is the best of all or, given risk limits, the best single plan within them.
        against: For an inspection, one or several sampling plans in use.
        lots_per_year: The lots that come in a year, for yearly figures.
        batch: The units in each stage of a sequential plan. By default each stage has its best size.
        aql: The defect rate at which `alpha` holds, in place of all good lots. It makes 5% the default.
        rql: The defect rate at which `beta` holds, in place of all bad lots. It makes 10% the default.
        alpha: The largest share of good lots that the plan may reject.
        beta: The largest share of bad lots that it may accept.
        data: What a further study would give, as for `study`. This or any of the next three adds a section on it.
        sizes: The sizes of that study.
        population: The number of decisions that would gain from it.
        cost: What it costs.
        sections: The sections to write, such as "recommendation,risk". By default all that apply.
        require: What the strategy must meet besides the model's own `require`, such as "P(total < 0) <= 10%".
        maximize: What to maximise in place of the expected total, such as "cvar(20%)".
        condition: What is to be found, such as "disease == 'yes'", for the sensitivity and specificity of a strategy.
        choice: What counts as finding it, such as "treat == 'yes'". Both stand in for the model's `accuracy`.
        risk_tolerance: Maximise the certain equivalent at this tolerance, in place of the expected utility.
        **scenario: See `Scenario`.

    Returns:
        The report, which shows itself in a notebook, and has `save` and `to_html`.

    Example:
        >>> report = influence.report("used-car", "report.md")
        >>> "Recommendation" in str(report)
        True
    """
    from influence.analysis.report.contents import BeliefContents, DecisionContents

    if output is not None:
        report_kind(output)
    judged = with_diagnosis(model, condition, choice)
    goal = read_goal(require, maximize)
    problem = pose(judged, risk_tolerance=risk_tolerance, goal=goal, **scenario)
    request = PlanRequest(plan, against, lots_per_year, batch, aql, rql, alpha, beta)
    policies = named_strategies(problem, policy)
    named = [word for flag, text in (("--condition", condition), ("--choice", choice)) if text for word in (flag, text)]
    origin = origin_of(model, problem.diagram, scenario, policy, [*request.options(), *named])
    valued = None
    if read_names(data) or read_names(sizes) or population is not None or cost is not None:
        if risk_tolerance is not None or goal.maximizes:
            cause = "a study is valued by the best expected total, with no risk tolerance or other aim"
            raise InfluenceError(cause, remedies=["leave those out", Ask("study", "apart")])
        valued = study(model, data=data, sizes=sizes, population=population, cost=cost, require=require, **scenario)
    contents = _contents(problem, request, policies)
    if valued:
        if not isinstance(contents, DecisionContents):
            raise InfluenceError("only a report on a strategy has a section on a study", remedies=[Ask("study")])
        contents = evolve(contents, study=valued)
        origin = evolve(origin, extras=(*origin.extras, *typed_design(valued.design)))
    if not isinstance(contents, BeliefContents | DecisionContents):
        origin = evolve(origin, plan_options=request.analysis_options())
    if keys := _read_sections(sections, contents):
        origin = evolve(origin, sections=keys, extras=(*origin.extras, "--sections", ",".join(keys)))
    result = Report(contents, origin)
    if output is not None:
        result.save(output)
    return result


def _contents(problem: Problem, request: PlanRequest, policies: Mapping[str, Strategy]) -> "ReportContents":
    """Return what the report holds. It is about a sampling plan if one is asked for, or if the plans can be found."""
    from influence.analysis.report.contents import report_contents
    from influence.analysis.report.left_out import content_or_reason

    if request.is_given:
        return request.contents(problem, policies)
    if not has_plans(problem):
        return report_contents(problem, policies)
    planned = content_or_reason(lambda: request.contents(problem, policies))
    return report_contents(problem, policies, planned) if isinstance(planned, InfluenceError) else planned


def _read_sections(sections: str | Sequence[str], contents: "ReportContents") -> tuple[str, ...]:
    """Return the keys of the sections that were asked for, or refuse one that such a report does not have."""
    from influence.reporting.views.report.sections import section_keys

    keys = [word.strip().lower() for text in read_names(sections) for word in text.split(",")]
    known = section_keys(contents)
    for key in keys:
        if key not in known:
            raise InfluenceError(f"this report has no section '{key}'; it has {', '.join(known)}")
    return tuple(dict.fromkeys(keys))
