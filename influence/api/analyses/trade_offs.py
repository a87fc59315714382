"""Asking what the best on average risks, and what it trades for what."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from influence.api.analyses.posing import plotted, posed
from influence.api.analyses.standpoints import names_plans
from influence.api.arguments.keywords import checks_keywords
from influence.api.arguments.policies import PolicyLike, named_strategies, policy_files
from influence.api.arguments.scenario import Scenario
from influence.api.arguments.values import Rate, read_rate
from influence.api.goals import Requirements, read_goal, read_statistic
from influence.api.models import ModelLike, PathName

if TYPE_CHECKING:
    from influence.analysis.cost_effectiveness.frontier import Frontier
    from influence.analysis.cost_effectiveness.versus_frontier import VersusFrontier
    from influence.analysis.risk.profile import Risk
    from influence.api.arguments.plan_terms import PlanLike


@checks_keywords
def risk(
    model: ModelLike,
    policy: PolicyLike | Sequence[PolicyLike] | None = None,
    *,
    plan: "PlanLike | None" = None,
    against: "PlanLike | Sequence[PlanLike]" = (),
    tail: Rate = 0.05,
    require: Requirements = None,
    maximize: str | None = None,
    risk_tolerance: float | None = None,
    plot: PathName | None = None,
    **scenario: Unpack[Scenario],
) -> "Risk":
    """Find the distribution of the total utility, under the optimum and under each policy given.

    Args:
        model: A `Model`, a path, or the name of a shipped model.
        policy: A file, a dictionary with a policy file's keys, a `Solution` or a `Strategy`; or a list of them.
        plan: For an inspection, the sampling plan to follow: "single", "double", "sequential" or one such as "80,2".
        against: For an inspection, one or several plans in use. Without a `plan`, the best of all is followed.
        tail: The share of worst outcomes that the CVaR averages, like 0.05 or "5%".
        require: What the strategy must meet besides the model's own `require`, such as "P(total < 0) <= 10%".
        maximize: What to maximise in place of the expected total, such as "cvar(20%)".
        risk_tolerance: Be averse to risk, with the utility `-exp(-total / risk_tolerance)`.
        plot: A file for the chart: .svg, .png or .pdf.
        **scenario: `set`, `fix`, `given` and the other keywords of `Scenario`.

    Returns:
        The `profiles` of the strategies, with the `mean`, `sd` and `cvar` of the first.

    Example:
        >>> outcome = influence.risk("oil", tail="25%")
        >>> round(outcome.mean, 2), round(outcome.cvar, 2)
        (22.5, -66.0)
    """
    from influence.analysis.risk.profile import Risk

    problem = posed(model, plot, risk_tolerance, scenario, read_goal(require, maximize))
    policies, share = named_strategies(problem, policy), read_rate(tail, "tail")
    if names_plans(plan, against):
        from influence.api.arguments.subjects import read_subject

        result = Risk.of_subject(read_subject(problem, plan, against, policies), share)
    else:
        result = Risk.of(problem, policies, share)
    return plotted(result, problem, plot, policy_files(policy))


@checks_keywords
def frontier(
    model: ModelLike,
    *,
    versus: str | None = None,
    require: Requirements = None,
    plot: PathName | None = None,
    **scenario: Unpack[Scenario],
) -> "Frontier | VersusFrontier":
    """Find the efficient strategies between two criteria, or between the expected total and another statistic.

    Args:
        model: A `Model`, a path, or the name of a shipped model.
        versus: The left side of a requirement, such as "cvar(20%)", to set the expected total against.
        require: What the strategy must meet besides the model's own `require`, such as "P(total < 0) <= 10%".
        plot: A file for the chart: .svg, .png or .pdf.
        **scenario: `set`, `fix`, `given` and the other keywords of `Scenario`.

    Returns:
        The efficient `strategies`, each with the ratio at which it takes over, and the `others`. With `versus`, the
        efficient `points`, each with that `value` and its `expected_utility`.

    Example:
        >>> len(influence.frontier("screening").strategies)
        3
    """
    from influence.analysis.cost_effectiveness.frontier import Frontier

    problem = posed(model, plot, None, scenario, read_goal(require))
    problem.require_all_cases()
    if versus is not None:
        from influence.analysis.cost_effectiveness.versus_frontier import VersusFrontier

        statistic = read_statistic(versus, "versus")
        return plotted(VersusFrontier.of(problem, statistic), problem, plot)
    return plotted(Frontier.of(problem), problem, plot)
