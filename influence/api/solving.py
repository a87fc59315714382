"""Solving a model, and judging given policies."""

from collections.abc import Sequence
from typing import Unpack

from attrs import evolve

from influence.api.arguments.keywords import checks_keywords
from influence.api.arguments.policies import PolicyLike, named_strategies
from influence.api.arguments.scenario import Scenario, pose
from influence.api.arguments.values import read_path
from influence.api.diagnosis import with_diagnosis
from influence.api.goals import Requirements, read_goal
from influence.api.models import ModelLike, PathName
from influence.engine import Problem
from influence.model.errors import InfluenceError, LimitError
from influence.model.remedies import Increase, LeaveOut, Remedy
from influence.results.comparison import Comparison
from influence.results.solution import Solution


@checks_keywords
def solve(
    model: ModelLike,
    *,
    require: Requirements = None,
    maximize: str | None = None,
    risk_tolerance: float | None = None,
    export: PathName | None = None,
    all_rules: bool = False,
    condition: str | None = None,
    choice: str | None = None,
    exact: bool = False,
    **scenario: Unpack[Scenario],
) -> Solution:
    """Find the best strategy, and what it is worth.

    In a model with periods, a result may be given without the decisions before it. The strategy is then the best from
    the start, and is taken to have been followed so far: its `next_move` and its figures are given that result.

    Args:
        model: A `Model`, a path, or the name of a shipped model.
        require: What the strategy must meet besides the model's own `require`, such as "P(total < 0) <= 10%".
        maximize: What to maximise in place of the expected total, such as "cvar(20%)".
        risk_tolerance: Be averse to risk, with the utility `-exp(-total / risk_tolerance)`.
        export: A .csv or .xlsx file for all of the rules, which `evaluate` reads back.
        all_rules: When the result is shown, list also the situations that the strategy never reaches.
        condition: What is to be found, such as "disease == 'yes'", for the sensitivity and specificity of a strategy.
        choice: What counts as finding it, such as "treat == 'yes'". Both stand in for the model's `accuracy`.
        exact: Refuse the model unless a strategy can be proved optimal within the limits.
        **scenario: `set`, `fix`, `given` and the other keywords of `Scenario`.

    Returns:
        The strategy, with its `expected_utility`, its `policies` by decision, and the `guarantee` that it has.

    Example:
        >>> solution = influence.solve("oil", set={"test_cost": 5})
        >>> round(solution.expected_utility, 2), solution.guarantee
        (27.5, 'optimal')
        >>> solution.policies["test"].rules()[0].choose
        'yes'
    """
    model = with_diagnosis(model, condition, choice, scenario.get("max_memory"))
    goal = read_goal(require, maximize)
    solution = _solved(pose(model, risk_tolerance=risk_tolerance, goal=goal, may_estimate=not exact, **scenario))
    if exact and solution.guarantee != "optimal":
        raise _not_exact(solution)
    if export is not None:
        from influence.reporting.export import export_rules

        export_rules(solution.from_start, read_path(export, "export"))
    return evolve(solution, shows_all_rules=True) if all_rules else solution


def _solved(problem: Problem) -> Solution:
    """Solve, refusing late evidence unless it is a period's result, whose history would be too long to enter."""
    if not problem.conditions.evidence:
        return Solution.of(problem)
    from influence.results.underway import solve_underway

    nodes = problem.diagram.nodes
    results = [name for name in problem.conditions.evidence if nodes[name].period and problem.can_see(name)]
    problem.conditions.without_evidence_on(results).require_early_evidence(problem.diagram)
    return solve_underway(problem)


def _not_exact(solution: Solution) -> LimitError:
    if solution.guarantee == "approximate":
        return LimitError("this model can be solved only approximately", remedies=[LeaveOut("exact")])
    remedies: list[Remedy] = [Increase("time_limit"), LeaveOut("exact")]
    return LimitError("no strategy was proved optimal within the limits", remedies=remedies)


@checks_keywords
def evaluate(
    model: ModelLike,
    policy: PolicyLike | Sequence[PolicyLike],
    *,
    require: Requirements = None,
    maximize: str | None = None,
    risk_tolerance: float | None = None,
    condition: str | None = None,
    choice: str | None = None,
    exact: bool = False,
    **scenario: Unpack[Scenario],
) -> Comparison:
    """Set one or several policies beside the optimum.

    Args:
        model: A `Model`, a path, or the name of a shipped model.
        policy: A file, a dictionary with a policy file's keys, a `Solution` or a `Strategy`; or a list of them.
        require: What the strategy must meet besides the model's own `require`, such as "P(total < 0) <= 10%".
        maximize: What to maximise in place of the expected total, such as "cvar(20%)".
        risk_tolerance: Be averse to risk, with the utility `-exp(-total / risk_tolerance)`.
        condition: What is to be found, such as "disease == 'yes'", for the sensitivity and specificity of a strategy.
        choice: What counts as finding it, such as "treat == 'yes'". Both stand in for the model's `accuracy`.
        exact: Refuse a policy that is too large to be valued exactly, rather than simulate it.
        **scenario: `set`, `fix`, `given` and the other keywords of `Scenario`.

    Returns:
        The `candidates` and the `optimum`, with the `expected_utility` and `regret` of the first policy.

    Example:
        >>> never_test = {"test": {"value": "no"}}
        >>> round(influence.evaluate("oil", never_test).regret, 2)
        2.5
    """
    model = with_diagnosis(model, condition, choice, scenario.get("max_memory"))
    goal = read_goal(require, maximize)
    problem = pose(model, risk_tolerance=risk_tolerance, goal=goal, may_estimate=not exact, **scenario)
    strategies = named_strategies(problem, policy)
    if not strategies:
        raise InfluenceError("give at least one policy to evaluate")
    return Comparison.of(problem, strategies)
