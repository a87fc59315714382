"""The report on a decision, a sampling plan or a Bayesian network."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Unpack

from attrs import evolve

from influence.api.analyses.studies import study
from influence.api.arguments.keywords import checks_keywords
from influence.api.arguments.policies import PolicyLike, named_strategies
from influence.api.arguments.scenario import Scenario, pose
from influence.api.arguments.study_design import Sizes, typed_design
from influence.api.arguments.values import Rate, read_names
from influence.api.diagnosis import with_diagnosis
from influence.api.goals import Requirements, read_goal
from influence.api.models import ModelLike, PathName
from influence.api.plans.report import PlanRequest
from influence.api.report_origin import origin_of
from influence.engine import Problem
from influence.inspection.open_lot import has_plans
from influence.model.errors import InfluenceError
from influence.model.nodes import DECISION, UTILITY
from influence.model.remedies import Ask
from influence.model.strategy import Strategy
from influence.reporting.origin import Origin
from influence.reporting.report import Report, report_kind

if TYPE_CHECKING:
    from influence.analysis.information.study import Study
    from influence.analysis.report.plan_contents import PlanContents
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
    if output is not None:
        report_kind(output)
    judged = with_diagnosis(model, condition, choice, scenario.get("max_memory"))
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
        if request.is_given or has_plans(problem):
            raise InfluenceError("only a report on a strategy has a section on a study", remedies=[Ask("study")])
        valued = study(model, data=data, sizes=sizes, population=population, cost=cost, require=require, **scenario)
        origin = origin.with_extras(*typed_design(valued.design))
    if keys := _section_keys(sections):
        origin = evolve(origin.with_extras("--sections", ",".join(keys)), sections=keys)
    result = _report_on(problem, policies, request, valued, origin)
    if output is not None:
        result.save(output)
    return result


def _section_keys(sections: str | Sequence[str]) -> tuple[str, ...]:
    """Return the keys of the sections that were asked for, each once."""
    keys = [word.strip().lower() for text in read_names(sections) for word in text.split(",")]
    return tuple(dict.fromkeys(keys))


def _report_on(
    problem: Problem, policies: Mapping[str, Strategy], request: PlanRequest, valued: "Study | None", origin: Origin
) -> Report:
    """Return the kind of report that suits the problem. If plans were not asked for, it can do without them."""
    from influence.analysis.report.contents import BeliefContents, DecisionContents
    from influence.analysis.report.left_out import content_or_reason
    from influence.reporting.views.report.sections import BELIEF_SECTIONS, DECISION_SECTIONS

    if request.is_given:
        return _plan_report(request.contents(problem, policies), request, origin)
    if not problem.diagram.of_kind(DECISION, UTILITY):
        return Report.of(BeliefContents.of(problem), BELIEF_SECTIONS, origin)
    plans_refusal = None
    if has_plans(problem):
        planned = content_or_reason(lambda: request.contents(problem, policies))
        if not isinstance(planned, InfluenceError):
            return _plan_report(planned, request, origin)
        plans_refusal = planned
    contents = evolve(DecisionContents.of(problem, policies), plans_refusal=plans_refusal, study=valued)
    return Report.of(contents, DECISION_SECTIONS, origin)


def _plan_report(contents: "PlanContents", request: PlanRequest, origin: Origin) -> Report:
    from influence.reporting.views.report.sampling_plans import PLAN_SECTIONS

    if contents.is_limited or contents.overrules or request.batch:  # of which another command knows nothing
        request = request._replace(plan=contents.course.plan.text or request.plan)
    return Report.of(contents, PLAN_SECTIONS, evolve(origin, plan_options=request.analysis_options()))
