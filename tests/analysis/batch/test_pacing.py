"""How one time limit is shared among many solves."""

import pytest

import influence
from influence.analysis.batch.pacing import with_time_capped, with_time_shared


def test_a_search_that_is_quick_at_the_stated_values_is_capped_for_draws_but_not_for_chosen_points():
    problem = influence.solve("pump", set={"months": 30}, time_limit=100).problem
    assert problem.method().is_anytime
    assert with_time_capped(problem, 200).limits.seconds == pytest.approx(0.25)
    assert with_time_shared(problem, 200).limits.seconds == 100


def test_an_exact_method_keeps_its_time():
    problem = influence.solve("oil", time_limit=100).problem
    assert with_time_capped(problem, 200).limits.seconds == 100
