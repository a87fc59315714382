"""What the analyses say of a strategy: its first choice, a summary of its rules, and how sure its value is."""

from typing import NamedTuple

import numpy as np

from influence.analysis.batch.answers import object_array
from influence.analysis.batch.points import batch_length
from influence.analysis.strategies.choices import Choice
from influence.analysis.strategies.flowchart_wording import flowchart_text, opening_choice
from influence.analysis.strategies.rule_wording import rule_choice
from influence.analysis.strategies.situations import UNREACHED, rows_as_bytes
from influence.engine import Problem, marginal
from influence.model.errors import InfluenceError, listed
from influence.model.json_types import Json, JsonObject
from influence.model.network import BATCH_NAME
from influence.model.nodes import UTILITY, Node
from influence.model.remedies import Ask
from influence.model.strategy import Policy
from influence.model.workups.flowchart import Flowchart
from influence.results.batch_solution import BatchSolution
from influence.results.rules import REACHED, UNKNOWN, PolicyTable, Rule
from influence.results.solution import Solution

MOST_RULES = 200
MOST_DECISIONS = 4
NO_CHOICE = Choice("")


class BestChoices(NamedTuple):
    """At each point of a batch: the optimum, its upper bound, and the `Choice` of the first decision."""

    values: np.ndarray
    upper_bounds: np.ndarray
    choices: np.ndarray


def first_decision(problem: Problem) -> Node | None:
    """Return the first decision that is not fixed, if there is one."""
    names = problem.open_decisions
    return problem.diagram.nodes[names[0]] if names else None


def require_utilities(problem: Problem) -> None:
    """Refuse a model that has no value to analyse."""
    if not problem.diagram.of_kind(UTILITY):
        raise InfluenceError(
            "this model has no utilities, so there is no value to analyse", remedies=["add some", Ask("query")]
        )


def guarantee(problem: Problem, gap: float, error: float = 0.0) -> JsonObject:
    """Return what every result's JSON says of its figures.

    `gap` is the most by which an optimum may fall short, and `error` the largest away from the stated values.
    """
    content: JsonObject = {
        "unit": problem.diagram.model.unit,
        "risk_tolerance": None if problem.objective.is_varied else problem.objective.risk_tolerance,
        "guarantee": "bounded" if gap > 0 else "optimal",
        "gap": float(gap),
    }
    if goal := problem.goal:
        content["required"] = [each.text for each in goal.requirements]
        content["maximized"] = goal.maximizes.text if goal.maximizes else None
    if problem.error is not None:
        content |= {"guarantee": "approximate", "error": max(problem.error, error)}
    return content


def best_choices(problem: Problem) -> BestChoices:
    """Optimise each point of a batch."""
    solution = BatchSolution.of(problem)
    return BestChoices(solution.values, solution.upper_bounds, first_choices(solution))


def first_choices(solution: Solution | BatchSolution) -> np.ndarray:
    """Return the `Choice` of the first decision at each point."""
    problem, count = solution.problem, batch_length(solution.problem)
    decision = first_decision(problem)
    if decision is None:
        return object_array([NO_CHOICE] * count)
    if (flowchart := solution.strategy.flowchart) and decision.name in flowchart.decisions:
        return object_array(_openings(flowchart, problem, count))
    policy = solution.strategy.policy_tables()[decision.name]
    inputs = [problem.diagram.nodes[name] for name in policy.inputs if name != BATCH_NAME]
    if any(node.is_continuous and node.name not in problem.conditions.known for node in inputs):
        # Its cut-offs move with every parameter, so they would make each point a choice of its own.
        return object_array([Choice(f"depends on {listed(node.title for node in inputs)}")] * count)
    shape = [len(node.states) for node in inputs]
    choices = np.broadcast_to(_batch_first(policy), (count, *shape))
    if not inputs:
        taken, which = np.unique(choices, return_inverse=True)
        return object_array([Choice(decision.states[option]) for option in taken])[which]

    rules = np.where(_is_possible(solution, inputs), choices.astype(int), UNREACHED)
    distinct, which = _distinct_rows(rules.reshape(count, -1))
    return object_array([rule_choice(decision, inputs, rule.reshape(shape)) for rule in distinct])[which]


def _openings(flowchart: Flowchart, problem: Problem, count: int) -> list[Choice]:
    """Return how the flowchart of each point starts. Points that go on alike share one, which is worded once."""
    parts = [flowchart.after_seeing(BATCH_NAME, point) for point in range(count)]
    distinct, known = {id(part): part for part in parts}, problem.conditions.known
    openings = {key: opening_choice(part.given(known), problem.diagram) for key, part in distinct.items()}
    return [openings[id(part)] for part in parts]


def _batch_first(policy: Policy) -> np.ndarray:
    """Return the policy's choices with the batch as the first axis, of length 1 if all points choose alike."""
    if BATCH_NAME in policy.inputs:
        return np.moveaxis(policy.choices, policy.inputs.index(BATCH_NAME), 0)
    return policy.choices[None]


def _is_possible(solution: Solution | BatchSolution, nodes: list[Node]) -> np.ndarray:
    """Return which states of `nodes` can occur together, at each point if the problem is a batch."""
    problem, names = solution.problem, [node.name for node in nodes]
    if problem.diagram.batch_size:
        names.insert(0, BATCH_NAME)
    return marginal(problem.network(solution.strategy), names, problem.limits).log_probability > -np.inf


def _distinct_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows, and each row's position among them."""
    _, firsts, which = np.unique(rows_as_bytes(table), return_index=True, return_inverse=True)
    return table[firsts], which


def summary(solution: Solution) -> dict[str, str]:
    """Return in words what each of the first few open decisions does in the situations that the strategy reaches."""
    tables = [table for table in solution.reached_policies.values() if not table.fixed][:MOST_DECISIONS]
    texts = {table.decision.name: _table_text(table) for table in tables}
    if flowchart := solution.strategy.flowchart:
        problem = solution.problem
        texts[flowchart.decisions[0]] = flowchart_text(flowchart.given(problem.conditions.known), problem.diagram)
    return texts


def _table_text(table: PolicyTable) -> str:
    choices = table.choices.astype(int)
    if table.status is not None:
        choices = np.where(table.status, UNREACHED, choices)
    return rule_choice(table.decision, table.inputs, choices).text


def reached_rules(solution: Solution) -> JsonObject:
    """Return each decision's choices without their values, in the situations that the strategy reaches."""
    listing: JsonObject = {}
    for name, table in solution.policies.items():
        rules: list[Json] = [{"when": rule.when, "choose": rule.choose, "step": rule.step} for rule in _reached(table)]
        is_truncated = len(rules) == MOST_RULES and table.rule_count > MOST_RULES
        listing[name] = {"rules": rules, "truncated": is_truncated}
    if solution.strategy.flowchart and solution.flowchart:
        listing[solution.strategy.flowchart.decisions[0]] = {"flowchart": solution.flowchart.to_dict()}
    return listing


def _reached(table: PolicyTable) -> list[Rule]:
    return [rule for rule in table.rules(MOST_RULES) if rule.status in (REACHED, UNKNOWN)]


def first_ties(solution: Solution) -> list[str]:
    """Return the options of the first decision that are equally good in every situation it meets, if several are."""
    decision = first_decision(solution.problem)
    table = solution.policy_of(decision.name) if decision else None
    rules = _reached(table) if table else []
    if not rules:
        return []
    tied = [option for option in rules[0].ties if all(option in rule.ties for rule in rules)]
    return tied if len(tied) > 1 else []
