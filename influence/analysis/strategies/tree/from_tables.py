"""The tree of a strategy that is given by a table for each decision."""

import heapq
import math

import numpy as np

from influence.analysis.strategies.rules.state_sets import with_gaps_closed
from influence.analysis.strategies.situations import UNREACHED, SituationTable, is_reached
from influence.analysis.strategies.tree.nodes import StrategyTree, TreeBranch, TreeNode
from influence.engine import marginal
from influence.model.errors import LimitError, listed
from influence.model.nodes import DECISION, Node
from influence.model.remedies import Ask
from influence.results.rules import PolicyTable, choice_tables
from influence.results.solution import Solution

MOST_CELLS = 2_000_000
MOST_OBSERVATIONS = 40


def tree_of_tables(solution: Solution, most: int) -> StrategyTree:
    """Return the likeliest part of the tree, with branches that act alike merged. Refuse one that cannot start."""
    tables = solution.reached_policies
    if any(node.is_continuous for table in tables.values() for node in table.inputs):
        tables = choice_tables(solution.problem, solution.strategy)  # in which all decisions share a node's intervals
    events = list({node.name: node for table in tables.values() for node in (*table.inputs, table.decision)}.values())
    columns = {name: column for column, name in enumerate(tables)}
    whole = _situations(solution, list(tables.values()), [node for node in events if node.kind != DECISION])
    tree = StrategyTree({0: _node_of(whole)}, [])
    waiting = [(-1.0, 0, 0, whole)]  # likeliest first, each with its node's number and its next event
    while waiting:
        _, number, next_event, situations = heapq.heappop(waiting)
        for position, event in enumerate(events[next_event:], next_event):
            if event.kind == DECISION:
                option = situations.choices[..., columns[event.name]].max()
                tree.nodes[number].choices.append((event, event.states[option]))
                continue
            parts = list(situations.split())
            if len(parts) == 1:  # what is seen here changes no choice
                _, situations = parts[0]
                continue
            if len(tree.nodes) + len(parts) > most:
                if number == 0:
                    raise _too_many_branches([event])
                tree.nodes[number].goes_on = True
                break
            fork = _add_fork(tree, number, event, situations)
            reached = np.concatenate([states for states, _ in parts])
            for states, part in parts:
                if event.is_continuous:  # or a value that never comes, such as 0 for no test, would split a range
                    states = with_gaps_closed(event, states, np.setdiff1d(reached, states))
                end = tree.add(_node_of(part))
                share = tree.nodes[fork].share_of(tree.nodes[end].probability)
                tree.branches.append(TreeBranch(fork, end, (event,), states[:, None], share))
                heapq.heappush(waiting, (-part.probability.sum(), end, position + 1, part))
            break
    return tree


def _add_fork(tree: StrategyTree, number: int, seen: Node, situations: SituationTable) -> int:
    """Return the number of the node where `seen` is seen: this one or, if it holds choices, a new one after it."""
    fork = number
    if tree.nodes[number].choices:
        fork = tree.add(_node_of(situations))
        tree.branches.append(TreeBranch(number, fork))
    tree.nodes[fork].seen = seen
    return fork


def _node_of(situations: SituationTable) -> TreeNode:
    probability, values = situations.total()
    return TreeNode.of(probability, values.item())


def _too_many_branches(seen: list[Node]) -> LimitError:
    return LimitError(
        f"the strategy has too many branches to draw, as it looks at {listed(node.title for node in seen)}",
        remedies=[Ask("solve", "to export all of its rules")],
    )


def _situations(solution: Solution, tables: list[PolicyTable], seen: list[Node]) -> SituationTable:
    """Return every choice, with the probability and the value, for each combination of what is `seen`."""
    names = [node.name for node in seen]
    shape = [len(node.states) for node in seen]
    if len(seen) > MOST_OBSERVATIONS or math.prod(shape) * len(tables) > MOST_CELLS:
        raise _too_many_branches(seen)
    states = dict(zip(names, np.indices(shape, sparse=True)))
    for table in tables:
        states[table.decision.name] = table.choices[tuple(states[node.name] for node in table.inputs)]
    reached, probability, values = _outcomes(solution, tables[-1], names, states)
    choices = []
    known: set[str] = set()
    for table in tables:
        # A choice holds whatever is seen after it. Else two branches that choose differently, and so go on to see
        # different things, would seem never to disagree.
        known.update(node.name for node in table.inputs)
        later_axes = tuple(axis for axis, name in enumerate(names) if name not in known)
        is_faced = reached.any(later_axes, keepdims=True)
        chosen = np.where(is_faced, states[table.decision.name].astype(np.int32), UNREACHED)
        choices.append(np.broadcast_to(chosen, shape))
    shares = probability / probability.sum()
    return SituationTable(np.stack(choices, -1), shares, values[..., None], solution.problem.objective)


def _outcomes(
    solution: Solution, last: PolicyTable, names: list[str], states: dict[str, np.ndarray]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return for each combination of `names` whether it is reached, its relative probability, and its value."""
    sees_all = set(names) <= {node.name for node in last.inputs}
    if sees_all and last.values is not None and last.probability is not None:
        situation = tuple(states[node.name] for node in last.inputs)
        values = last.values[(*situation, states[last.decision.name])]
        return is_reached(last)[situation], last.probability[situation], values
    problem = solution.problem
    logs, values = marginal(problem.network(solution.strategy), names, problem.limits, problem.objective)
    return logs > -np.inf, np.exp(logs - logs.max()), values
