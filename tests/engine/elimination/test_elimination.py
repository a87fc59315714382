import numpy as np
import pytest
from pytest import approx

import influence
from influence.engine.planning.cost import plan_cost
from influence.engine.planning.planner import plan_decisions
from influence.engine.planning.requisite import find_requisite
from influence.model.strategy import Policy, Strategy
from influence.results.batch_solution import BatchSolution
from tests.benchmarks import families
from tests.reference import Joint, plain_elimination, random_diagram, random_evidence


def tables(strategy):
    return {name: (policy.inputs, policy.choices) for name, policy in strategy.policies.items()}


@pytest.mark.parametrize("risk_tolerance", [None, 7.0])
@pytest.mark.parametrize("forbidden", [False, True])
def test_matches_brute_force_and_earns_what_it_claims(forbidden, risk_tolerance):
    solved = 0
    for seed in range(300):
        document = random_diagram(seed, forbidden=forbidden)
        evidence = random_evidence(document, seed) if seed % 2 else {}
        joint, model = Joint(document, **evidence), influence.from_dict(document)
        best = joint.best_with_recall(risk_tolerance) if joint.evidence_probability() else None
        if best in (None, -np.inf):
            with pytest.raises(influence.InfluenceError, match="forbidden" if best else "impossible"):
                influence.solve(model, risk_tolerance=risk_tolerance, **evidence)
            continue
        solution = influence.solve(model, risk_tolerance=risk_tolerance, **evidence)
        assert solution.value == approx(best, abs=1e-9), seed
        assert joint.worth(joint.following(tables(solution.strategy)), risk_tolerance) == approx(best, abs=1e-9), seed
        assert solution.problem.value_of(solution.strategy) == approx(best, abs=1e-9), seed
        for name, policy in solution.strategy.policies.items():
            assert set(policy.inputs) <= set(model.diagram.known_at(name))
        solved += 1
    assert solved > 150


@pytest.mark.parametrize("name", sorted(set(families.SUITE) - {"tangle-large", "inspection-large", "observed-long"}))
def test_matches_plain_elimination_on_the_benchmark(name):
    document = families.SUITE[name](1)
    solution = influence.solve(influence.from_dict(document))
    assert solution.value == approx(plain_elimination(document), rel=1e-11)
    assert solution.problem.value_of(solution.strategy) == approx(solution.value, rel=1e-11)


def test_searched_orders_are_as_right_as_the_plain_one(monkeypatch):
    monkeypatch.setattr("influence.engine.planning.planner.UNSEARCHED_CELLS_PER_VARIABLE", 0)
    monkeypatch.setattr("influence.engine.planning.planner.SEARCH_SHARE", 1e4)
    monkeypatch.setattr("influence.engine.planning.planner.MOST_SEARCH_WORK", 1000)
    for seed in range(300):
        document = random_diagram(seed, decisions=4, chance=8)
        joint, solution = Joint(document), influence.solve(influence.from_dict(document))
        assert solution.value == approx(joint.best_with_recall(), abs=1e-9), seed
        assert joint.worth(joint.following(tables(solution.strategy))) == approx(solution.value, abs=1e-9), seed


@pytest.mark.parametrize("risk_tolerance", [None, 300.0])
@pytest.mark.parametrize(
    "document", [families.hidden_state(6, 3, 2, 2), families.diagnosis(10, 20, 6), families.tangle(50, 3, 9, 2)]
)
def test_slicing_fits_in_less_memory_and_changes_nothing(document, risk_tolerance):
    model = influence.from_dict(document)
    whole = influence.solve(model, risk_tolerance=risk_tolerance)
    network = model.diagram.network
    memory = plan_cost(plan_decisions(network, find_requisite(network)), 1).memory / 3
    sliced = influence.solve(model, max_memory=memory, risk_tolerance=risk_tolerance)
    assert sliced.problem.estimate().memory <= memory
    assert sliced.value == approx(whole.value, rel=1e-12)
    assert whole.problem.value_of(sliced.strategy) == approx(whole.value, rel=1e-12)


def test_a_job_that_no_slicing_saves_is_refused_with_its_need_and_its_nodes():
    with pytest.raises(influence.LimitError, match=r"would need .*GiB of memory.*a, b, c, for tangled.*max_memory"):
        influence.solve(
            influence.from_dict(
                {
                    "chance": {name: {"states": {"from": 1, "to": 999}, "distribution": "uniform()"} for name in "abc"},
                    "utilities": {"tangled": {"value": "a * b % c"}},
                }
            ),
            max_memory="1GB",
        )


def test_a_batch_equals_a_loop():
    problem = influence.solve("tokens").problem
    costs = np.linspace(0.01, 2, 9)
    assert BatchSolution.of(problem.at({"draw_cost": costs})).values == approx(
        [problem.at({"draw_cost": c}).optimum().value for c in costs]
    )


def test_policies_range_only_over_what_matters():
    solution = influence.solve(influence.from_dict(families.observed_state(150, 1, 3, 2)))
    assert [policy.inputs for policy in solution.strategy.policies.values()] == [(f"x{t}_0",) for t in range(150)]


def bet(*values):
    builder = influence.Builder().decision("act", ["first", "second", "third"][: len(values[0])])
    for number, row in enumerate(values):
        builder.utility(f"u{number}", parents=["act"], table=row)
    return influence.solve(builder.build()).policies["act"].rules()[0]


def test_a_tie_hidden_by_rounding_goes_to_the_first_option():
    rule = bet([0, 0.1], [0, 0.2], [0, -0.3])
    assert (rule.choose, rule.ties) == ("first", ["first", "second"])


def test_a_huge_penalty_elsewhere_makes_no_tie():
    rule = bet([1, 1.001, -1e15])
    assert (rule.choose, rule.ties) == ("second", [])


def test_tiny_utilities_make_no_tie():
    assert bet([1e-12, 2e-12]).choose == "second"


def test_a_utility_that_could_overflow_a_sum_is_refused():
    with pytest.raises(influence.InfluenceError, match=r"act = second, -1e\+308 is past the limit"):
        bet([0, -1e308], [0, -1e308])


@pytest.mark.parametrize("memory", ["perfect", "limited"])
def test_decisions_that_a_policy_leaves_out_are_optimised(memory):
    for seed in range(150):
        document, rng = random_diagram(seed, memory), np.random.default_rng(seed)
        model, joint = influence.from_dict(document), Joint(document)
        name = str(rng.choice(list(document["decisions"])))
        inputs = model.diagram.known_at(name)[: rng.integers(3)]
        choices = np.asarray(rng.integers(len(joint.states[name]), size=[len(joint.states[each]) for each in inputs]))
        # To brute force, the policy forbids every other option.
        joint.utility = np.where(joint.rule(name, inputs, choices) > 0, joint.utility, -np.inf)
        if memory == "perfect" or joint.strategy_count() <= 300:
            best = joint.best_with_recall() if memory == "perfect" else joint.best_without_recall()
            result = influence.evaluate(model, Strategy({name: Policy(inputs, choices)}))
            assert result.expected_utility == approx(best, abs=1e-9), seed
