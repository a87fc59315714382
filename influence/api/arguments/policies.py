"""The `policy` argument: a file, a dictionary with a file's keys, a strategy or a solution."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from influence.api.arguments.values import as_list
from influence.api.models import PathName
from influence.engine import Problem
from influence.model.continuous.strategies import own_positions
from influence.model.errors import InfluenceError, located
from influence.model.remedies import LeaveOut, Remedy
from influence.model.strategy import Strategy
from influence.model.strategy_checks import fitted_strategy
from influence.results.solution import Solution

PolicyLike = Strategy | Solution | Mapping[str, object] | PathName
OPTIMUM_NAMES = ("Optimum", "Best found")  # of the row that stands beside the policies


def named_strategies(problem: Problem, policies: PolicyLike | Sequence[PolicyLike] | None) -> dict[str, Strategy]:
    """Return each policy under a name for it: its file's, or else its number."""
    named: dict[str, Strategy] = {}
    listed: list[PolicyLike] = as_list(policies)
    for number, policy in enumerate(listed, 1):
        name = Path(policy).stem if isinstance(policy, str | PathLike) else f"policy {number}"
        while name in named or name in OPTIMUM_NAMES:
            name = f"{name} ({number})"
        named[name] = strategy_of(problem, policy)
    return named


def policy_files(policies: PolicyLike | Sequence[PolicyLike] | None) -> list[Path]:
    """Return the paths of those policies that are files."""
    return [Path(each) for each in as_list(policies) if isinstance(each, str | PathLike)]


def strategy_of(problem: Problem, policy: PolicyLike) -> Strategy:
    """Read a policy, and refuse it if a fixed decision would overrule it."""
    strategy = _read_strategy(problem, policy)
    with located(str(policy) if isinstance(policy, str | PathLike) else None):
        _require_fixed_choices(problem, strategy)
        if strategy.flowchart:
            from influence.model.workups.guidelines import require_feasible

            given = own_positions(strategy, problem.diagram, problem.conditions.observed)
            require_feasible(strategy.flowchart, problem.diagram, given)
    return strategy


def _require_fixed_choices(problem: Problem, strategy: Strategy) -> None:
    """Refuse a strategy that takes another option at a decision than the one that is fixed."""
    policies = strategy.policy_tables()
    for name, fixed in problem.conditions.fixed.items():
        if strategy.flowchart and name in strategy.flowchart.decisions:
            remedies: list[Remedy] = [LeaveOut("fix"), f"leave {name} out of the policy"]
            raise InfluenceError(f"the policy has a work-up for {name}, which is fixed", remedies=remedies)
        if name not in policies:
            continue
        choices = np.ravel(policies[name].given(problem.conditions.known).choices)
        others = choices[choices != fixed]
        if others.size:
            options = problem.diagram.nodes[name].states
            raise InfluenceError(
                f"the policy chooses {options[others[0]]} at {name}, which is fixed at {options[fixed]}",
                remedies=[LeaveOut("fix"), f"leave {name} out of the policy"],
            )


def _read_strategy(problem: Problem, policy: PolicyLike) -> Strategy:
    from influence.formats.native.policies import policy_from_document, read_policy

    if isinstance(policy, Solution | Strategy):
        return fitted_strategy(policy.strategy if isinstance(policy, Solution) else policy, problem.diagram)
    if isinstance(policy, Mapping):
        return policy_from_document(policy, problem.diagram, problem.limits)
    if isinstance(policy, str | PathLike):
        return read_policy(Path(policy), problem.diagram, problem.limits)
    raise InfluenceError(f"a policy is a file, a dictionary, a solution or a strategy, not {policy!r}")
