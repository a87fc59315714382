"""Merged rules and strategy trees against the whole joint table."""

from collections import defaultdict
from functools import cache

import numpy as np
import pytest

import influence
from influence.analysis.strategies.margins import closest_call
from influence.analysis.strategies.rules.rulebook import clause_figures, rulebook
from influence.analysis.strategies.tree.unfolding import strategy_tree
from influence.engine import Objective
from influence.reporting.figures.strategy_tree import branch_label
from influence.results.rules import choice_tables, with_reached_values
from tests.reference import Joint, random_diagram


def optional_test(seed):
    """See two signs, test or not, and act. Which results can come depends on the first choice."""
    rng = np.random.default_rng(seed)

    def chance(parents, size, table=None):
        table = rng.dirichlet(np.ones(size), [3] * len(parents)) if table is None else table
        return {"states": [f"s{at}" for at in range(size)], "parents": parents, "table": table}

    results = [[[0, 0, 1]] * 3, [[share, 1 - share, 0] for share in rng.random(3)]]
    nodes = {"cause": chance([], 3), "a": chance(["cause"], 3), "b": chance(["cause"], 2)}
    return {
        "memory": "limited" if seed % 4 == 1 else "perfect",
        "chance": nodes | {"result": chance(["test", "cause"], 3, results)},
        "decisions": {
            "test": {"options": ["s0", "s1"], "observes": ["a", "b"]},
            "act": {"options": ["s0", "s1", "s2"], "observes": ["result"]},
        },
        "utilities": {
            "fee": {"parents": ["test"], "table": [0, -rng.random()]},
            "gain": {"parents": ["act", "cause"], "table": 10 * np.eye(3) + rng.random((3, 3))},
        },
    }


@cache
def solved(seed):
    document = optional_test(seed) if seed % 2 else random_diagram(seed, "perfect" if seed % 4 else "limited")
    tolerance = 7.0 if seed % 3 == 0 else None
    solution, joint = influence.solve(influence.from_dict(document), risk_tolerance=tolerance), Joint(document)
    policies = {name: (each.inputs, each.choices) for name, each in solution.strategy.policies.items()}
    return solution, joint, joint.following(policies), tolerance


def within(joint, probability, name, positions):
    return probability * joint.spread(np.isin(np.arange(len(joint.states[name])), positions), [name])


def test_each_rule_has_the_choice_probability_and_value_of_the_situations_that_it_is_first_to_fit():
    merged = 0
    for seed in range(80):
        solution, joint, whole, tolerance = solved(seed)
        for rules in rulebook(solution, 1000):
            clauses, left = rules.passages[0].clauses, whole
            for clause, figures in zip(clauses, clause_figures(rules.table, clauses, Objective(tolerance))):
                part = left
                for node, states in clause.conditions:
                    part = within(joint, part, node.name, states)
                left = left - part
                assert within(joint, part, rules.name, [clause.choice]).sum() == pytest.approx(part.sum())
                assert figures.probability == pytest.approx(part.sum())
                assert figures.values[clause.choice] == pytest.approx(joint.worth(part, tolerance), abs=1e-9)
            assert not left.any()
            merged += len(clauses) < rules.table.reached_count
    assert merged > 30


def test_a_pass_for_each_decision_gives_the_figures_of_the_one_for_all():
    for solution in [*(solved(seed)[0] for seed in range(30)), influence.solve("pump", given={"wear_1": "good"})]:
        bare = choice_tables(solution.problem, solution.strategy)
        for name, table in with_reached_values(bare, solution.problem, solution.strategy, solution.outcome).items():
            expected = solution.policies[name]
            reached = expected.status == 0
            np.testing.assert_array_equal(table.status == 0, reached)
            np.testing.assert_allclose(table.probability, expected.probability, atol=1e-12)
            np.testing.assert_allclose(table.values[reached], expected.values[reached], atol=1e-9)


def test_every_point_of_a_tree_has_the_right_choices_probability_and_value():
    branching = 0
    for seed in range(80):
        solution, joint, whole, tolerance = solved(seed)
        tree = strategy_tree(solution, 1000)
        leaving = defaultdict(list)
        for branch in tree.branches:
            leaving[branch.start].append(branch)
        waiting = [(0, whole, [])]
        while waiting:
            at, part, decided = waiting.pop()
            point = tree.nodes[at]
            assert point.probability == pytest.approx(part.sum())
            assert point.value == pytest.approx(joint.worth(part, tolerance), abs=1e-9)
            for node, option in point.choices:
                assert within(joint, part, node.name, [node.position(option)]).sum() == pytest.approx(part.sum())
            decided = decided + [node.name for node, _ in point.choices]
            assert leaving[at] or decided == list(solution.policies)
            assert not point.seen or sum(branch.probability for branch in leaving[at]) == pytest.approx(1)
            for branch in leaving[at]:
                states = (
                    [at for at, state in enumerate(point.seen.states) if state in branch_label(tree, branch)]
                    if point.seen
                    else []
                )
                waiting.append((branch.end, within(joint, part, point.seen.name, states) if states else part, decided))
        branching += len(tree.nodes) > 1
    assert branching > 20


def test_equal_branches_are_merged():
    tree = strategy_tree(influence.solve("oil"), 100)
    assert [branch_label(tree, branch) for branch in tree.branches] == ["", "closed or open", "diffuse"]
    assert [branch.probability for branch in tree.branches[1:]] == pytest.approx([0.59, 0.41])


def test_decisions_with_different_cut_offs_on_one_measurement_share_a_tree():
    results = [[[0, 0, 1], [0, 0, 1]], [[0.9, 0.1, 0], [0.1, 0.9, 0]]]
    builder = influence.Builder().chance("sick", ["no", "yes"], table=[0.9, 0.1])
    builder.chance("score", distribution="normal(2 * sick, 1)").decision("test", ["no", "yes"], observes=["score"])
    builder.chance("result", ["neg", "pos", "none"], parents=["test", "sick"], table=results)
    builder.decision("treat", ["no", "yes"], observes=["result"]).utility("fee", parents=["test"], table=[0, -3])
    builder.utility("outcome", parents=["sick", "treat"], table=[[0, -20], [-200, -60]])
    solution = influence.solve(builder.build())
    tree = strategy_tree(solution, 100)
    first = [branch for branch in tree.branches if branch.start == 0]
    rules = solution.policies["test"].rules()
    assert closest_call(solution.policies["test"]) is None
    assert [branch_label(tree, branch) for branch in first] == [rule.when["score"] for rule in rules]
    assert [branch.probability for branch in first] == pytest.approx([rule.probability for rule in rules])


def test_a_policy_graph_conserves_probability_and_value():
    solution = influence.solve("pump")
    tree = strategy_tree(solution, 1000)
    assert solution.strategy.graph
    assert tree.nodes[0].value == pytest.approx(solution.value)
    inflow = defaultdict(float, {0: 1.0})
    for branch in tree.branches:
        inflow[branch.end] += tree.nodes[branch.start].probability * (branch.probability or 1)
    assert dict(inflow) == pytest.approx({at: point.probability for at, point in tree.nodes.items()})
    ends = [point for at, point in tree.nodes.items() if at not in {branch.start for branch in tree.branches}]
    assert {point.choices[-1][0].name for point in ends} == {"act_12"}
    assert sum(point.probability * point.value for point in ends) == pytest.approx(solution.value)


def test_a_tree_that_cannot_even_start_is_refused():
    with pytest.raises(influence.LimitError, match="too many branches to draw, as it looks at Test result"):
        strategy_tree(influence.solve("oil"), 2)


def test_what_is_cut_off_is_marked():
    tree = strategy_tree(influence.solve("pump"), 12)
    assert len(tree.nodes) <= 12
    assert any(point.goes_on for point in tree.nodes.values())


def test_a_value_that_never_comes_does_not_split_a_range():
    reading = {"split": "test", "cases": {"no": {"value": 0}, "yes": {"distribution": "normal(gain, 1)"}}}
    model = influence.from_dict(
        {
            "chance": {"gain": {"distribution": "normal(-1, 2)"}, "reading": reading},
            "decisions": {"test": {"options": ["no", "yes"]}, "go": {"options": ["no", "yes"], "observes": "reading"}},
            "utilities": {"worth": {"value": "gain * go"}},
        }
    )
    tree = strategy_tree(influence.solve(model), 10)
    # The posterior mean is (4 * reading - 1) / 5.
    assert [branch_label(tree, branch) for branch in tree.branches if branch.inputs] == ["up to 0.25", "above 0.25"]
