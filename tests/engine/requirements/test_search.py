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


@pytest.mark.parametrize("seed", range(8))
def test_a_strategy_without_recall_has_a_bound_that_allows_for_it(seed, monkeypatch):
    from influence.engine.requirements import optimum

    def refuse(solver):
        raise influence.LimitError("too large")

    monkeypatch.setattr(optimum._GoalSolver, "solve", refuse)
    monkeypatch.setattr("influence.engine.requirements.spaces.diagram_graph.FEW_HISTORIES", 0)
    document = random_diagram(seed, "perfect")
    check_against_the_list(document, all_strategies(document), seed, list(document["decisions"])[-1], False)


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
