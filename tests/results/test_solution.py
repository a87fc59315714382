"""A solution as a value: it means the same in a model that lists things otherwise, and it can be stored."""

import pickle

import numpy as np
import pytest
from attrs import evolve
from pytest import approx

import influence
from tests.reference import random_diagram


def shuffled(document, seed):
    """The same diagram with each node's states or options in another order."""
    rng = np.random.default_rng(seed)
    lists = {name: ("states", node) for name, node in document["chance"].items()}
    lists |= {name: ("options", node) for name, node in document["decisions"].items()}
    orders = {name: rng.permutation(len(node[key])) for name, (key, node) in lists.items()}
    copy = {**document}
    for group in ("chance", "decisions", "utilities"):
        copy[group] = {name: dict(node) for name, node in document[group].items()}
        for name, node in copy[group].items():
            axes = list(node.get("parents", []))
            if name in lists:
                key = lists[name][0]
                node[key] = [node[key][at] for at in orders[name]]
                axes.append(name)
            if "table" in node:
                node["table"] = np.asarray(node["table"])[np.ix_(*(orders[axis] for axis in axes))]
    return copy


@pytest.mark.parametrize("memory", ["perfect", "limited"])
def test_a_solution_is_followed_by_label(memory):
    for seed in range(60):
        document = random_diagram(seed, memory)
        solution = influence.solve(influence.from_dict(document))
        followed = influence.evaluate(influence.from_dict(shuffled(document, seed)), solution)
        assert followed.expected_utility == approx(solution.expected_utility, abs=1e-9), seed


def test_a_policy_graph_is_followed_by_label():
    solution, document = influence.solve("pump"), influence.to_dict("pump")
    assert solution.strategy.graph
    document["periods"]["chance"]["reading"]["states"].reverse()
    for row in document["periods"]["chance"]["reading"]["cases"]["yes"]["table"]:
        row.reverse()
    document["periods"]["decisions"]["inspect"]["options"].reverse()
    document["periods"]["utilities"]["looking"]["table"].reverse()
    assert influence.evaluate(influence.from_dict(document), solution.strategy).expected_utility == approx(
        solution.value
    )


def order_model(first, last):
    decisions = {"order": {"options": {"from": first, "to": last}}}
    return influence.from_dict({"decisions": decisions, "utilities": {"u": {"value": "-abs(order - 3)"}}})


def test_shifted_options_keep_their_meaning_or_are_refused():
    solution = influence.solve(order_model(0, 5))
    assert influence.evaluate(order_model(2, 7), solution).expected_utility == 0
    with pytest.raises(influence.InfluenceError, match="it chooses 3, which is no option here"):
        influence.evaluate(order_model(4, 9), solution)


def test_a_state_that_the_solution_never_met_is_refused():
    solution = influence.solve("box", set={"max_draws": 8})
    with pytest.raises(influence.InfluenceError, match="it has no rule for drawn = 9, 10"):
        influence.evaluate("box", solution, set={"max_draws": 10})


@pytest.mark.parametrize(
    ("model", "scenario"),
    [
        ("tokens", {}),
        ("oil", {"risk_tolerance": 100, "likelihood": {"oil": [1, 2, 2]}, "fix": {"test": "yes"}}),
        ("pump", {"progress": lambda what, done: None}),
        ("pigs", {}),
        ("screening", {}),
        ("box", {}),
    ],
)
def test_a_solution_survives_pickling(model, scenario):
    solution = influence.solve(model, **scenario)
    fresh = pickle.loads(pickle.dumps(solution))
    assert fresh.to_dict() == solution.to_dict()
    used = pickle.loads(pickle.dumps(solution))
    assert str(used) == str(solution)


@pytest.mark.parametrize(
    "ask",
    [
        lambda: influence.query("dragon"),
        lambda: influence.evaluate("oil", {"test": {"value": "no"}}),
        lambda: influence.voi("oil", "oil"),
        lambda: influence.sweep("oil", "test_cost"),
        lambda: influence.tornado("oil"),
        lambda: influence.uncertainty("tokens", draws=50),
        lambda: influence.risk("box"),
        lambda: influence.frontier("screening"),
        lambda: influence.check("oil"),
        lambda: influence.plan_optimize("box"),
        lambda: influence.plan_assess("20,1"),
        lambda: influence.plan_design(aql=0.01, rql=0.06),
        lambda: influence.plan_decide("box", drawn=2, found=0),
    ],
)
def test_every_result_survives_pickling(ask):
    result = ask()
    content = result.to_dict()
    assert pickle.loads(pickle.dumps(result)).to_dict() == content


@pytest.mark.parametrize(
    ("changes", "guarantee", "sentence"),
    [
        ({"error": 0.0123}, "bounded", "The value is simulated, with a standard error of 0.012"),
        ({"error": 0.5, "is_approximate": True}, "approximate", "it may be off by about 0.5"),
        ({"error": 0.0, "is_approximate": True}, "approximate", "though the last few grids all gave it"),
        ({"upper_bound": 30.0, "was_cut_short": True}, "bounded", "The time limit cut the search short"),
    ],
)
def test_a_solution_says_how_sure_it_is(changes, guarantee, sentence):
    exact = influence.solve("oil")
    outcome = pickle.loads(pickle.dumps(evolve(exact.outcome, **changes)))
    solution = evolve(exact, outcome=outcome.joined_with(exact.strategy))
    content = solution.to_dict()
    assert (content["guarantee"], content["error"]) == (guarantee, changes.get("error"))
    assert content["cut_short"] == changes.get("was_cut_short", False)
    assert (content["upper_bound"] is None) == (guarantee == "approximate")
    assert sentence in str(solution)
    assert "optimal" not in str(solution)
