"""The search under requirements, against a list of every strategy."""

import numpy as np
import pytest

import influence
from influence.model.errors import UnattainableError
from tests.engine.requirements.listing import all_strategies, listed_workup, random_diagram, random_goal


def check_against_the_list(document, listed, seed, decision, is_proved=True):
    model, random = influence.from_dict(document), np.random.default_rng(seed)
    for _ in range(3 if len(listed.chances) else 0):
        keywords, best = random_goal(listed, random, decision)
        try:
            solution = influence.solve(model, **keywords)
        except UnattainableError:
            assert best is None, keywords
        except influence.LimitError:
            assert not is_proved, keywords
        else:
            assert solution.qualifies and solution.value - 1e-7 <= best <= solution.upper_bound + 1e-7, keywords
            assert solution.guarantee == "optimal" or not is_proved, keywords


@pytest.mark.parametrize("seed", [*range(24), 46, 55, 103, 179, 191, 256])  # the last have degenerate programs
def test_a_diagram_gets_the_best_strategy_that_qualifies(seed):
    document = random_diagram(seed)
    check_against_the_list(document, all_strategies(document), seed, list(document["decisions"])[-1])


@pytest.mark.parametrize("seed", range(16))
def test_a_workup_gets_the_best_strategy_that_qualifies(seed):
    check_against_the_list(*listed_workup(seed), seed, "care")


@pytest.mark.parametrize("seed", range(10))
def test_beside_a_workup_a_decision_with_limited_memory_uses_only_what_it_observes(seed):
    check_against_the_list(*listed_workup(seed, "limited"), seed, "care")


def test_the_best_attainable_is_the_same_under_a_risk_tolerance():
    with pytest.raises(UnattainableError, match=r"the best attainable is 0\.2 "):
        influence.solve("oil", require="P(total > 100) >= 90%", risk_tolerance=30)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("limit", ["diagram_graph.FEW_HISTORIES", "diagram_graph.MOST_TABLE_ROWS"])
def test_the_forms_for_long_histories_give_the_same(seed, limit, monkeypatch):
    monkeypatch.setattr(f"influence.engine.requirements.spaces.{limit}", 0)
    document = random_diagram(seed, "limited" if "FEW" in limit else "perfect")
    check_against_the_list(document, all_strategies(document), seed, list(document["decisions"])[-1])


@pytest.mark.parametrize("seed", range(8))
def test_with_too_many_situations_the_bounds_are_true(seed, monkeypatch):
    monkeypatch.setattr("influence.engine.requirements.spaces.diagram_graph.MOST_CHOICES", 0)
    document = random_diagram(seed)
    check_against_the_list(document, all_strategies(document), seed, list(document["decisions"])[-1], is_proved=False)


@pytest.fixture
def too_many_histories(monkeypatch):
    from influence.engine.requirements import optimum

    def refuse(*_):
        raise influence.LimitError("too large")

    build = optimum.diagram_graph
    monkeypatch.setattr(optimum, "SolverSpace", refuse)
    monkeypatch.setattr(optimum, "diagram_graph", lambda *job: refuse() if job[0].perfect_recall else build(*job))
    monkeypatch.setattr("influence.engine.requirements.spaces.diagram_graph.FEW_HISTORIES", 0)


@pytest.mark.parametrize("seed", range(24))
def test_without_histories_the_strategy_qualifies_and_the_bound_allows_for_recall(seed, too_many_histories):
    document = random_diagram(seed, "perfect")
    check_against_the_list(document, all_strategies(document), seed, list(document["decisions"])[-1], False)


def test_a_strategy_that_recalls_is_found_by_beliefs(request):
    question = {"model": "pump", "set": {"months": 5}, "maximize": "cvar(25%)"}
    exact, forgetful = influence.solve(**question), influence.solve(**question, memory="limited")
    request.getfixturevalue("too_many_histories")
    found = influence.solve(**question)
    assert exact.guarantee == forgetful.guarantee == "optimal" and forgetful.value < exact.value - 1
    assert found.value == pytest.approx(exact.value, rel=1e-3) and found.upper_bound >= exact.value - 1e-9


def test_a_search_that_runs_out_of_time_is_bounded(clock):
    question = {"model": "tests/cases/constraints/pigs-long.yaml", "require": "P(last.health == 'healthy') >= 70%"}
    best = influence.solve(**question)
    clock.tick = 5
    hurried = influence.solve(**question)
    assert (best.guarantee, hurried.guarantee, hurried.cut_short) == ("optimal", "bounded", True)
    assert hurried.qualifies and hurried.value <= best.value + 1e-9 < hurried.upper_bound


def test_a_node_that_only_a_requirement_mentions_is_not_taken_for_an_unseen_test():
    model = influence.Builder().decision("drug", ["no", "yes"]).decision("later", ["no", "yes"])
    model = model.chance("rash", ["no", "yes"], parents=["drug"], table=[[1, 0], [0.8, 0.2]])
    model = model.utility("gain", value="drug + later").build()
    assert influence.solve(model).warnings and not influence.solve(model, require="P(rash) <= 10%").warnings


def test_a_total_with_too_many_values_is_refused_with_a_remedy_that_helps(monkeypatch):
    monkeypatch.setattr("influence.engine.requirements.spaces.diagram_graph.MOST_CHOICES", 0)
    monkeypatch.setattr("influence.engine.requirements.spaces.solver_space.MOST_TALLY_BYTES", 0)
    with pytest.raises(influence.LimitError, match="without the distribution of the total"):
        influence.solve("pigs", maximize="cvar(20%)", memory="limited")
