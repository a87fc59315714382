"""The error that is stated for a continuous model, against closed forms."""

import numpy as np
import pytest
from scipy import special

import influence
from tests.engine.continuous.closed_forms import KINDS, capped_loss, document, gain

CASES_OF_EACH_KIND = 6


def solved(content, **scenario):
    return influence.solve(influence.from_dict(content), **scenario)


def test_the_true_error_is_within_the_stated_one():
    ratios = []
    for number, kind in enumerate(KINDS):
        for seed in range(CASES_OF_EACH_KIND):
            content, optimum, given = kind(np.random.default_rng([number, seed]))
            solution = solved(content, given=given, tolerance=1e-2)
            assert solution.guarantee == "approximate"
            ratios.append(abs(solution.value - optimum) / solution.error)
    assert np.mean(np.array(ratios) <= 1) >= 0.95
    assert max(ratios) <= 3
    assert np.median(ratios) > 0.02  # an error that is far too large would say nothing


@pytest.mark.parametrize("tolerance", [None, 1e-6])
def test_refinement_reaches_the_tolerance(tolerance):
    solution = solved(document({"x": "normal(0, 1)"}, "x ** 2"), tolerance=tolerance)
    assert abs(solution.value - 1) <= solution.error <= (tolerance or 1e-4) * 2**0.5


def test_a_short_time_limit_gives_a_larger_error_that_still_holds():
    content = document({"x": "normal(0, 1)", "y": "normal(1, 1)"}, "x > y")
    solution = solved(content, time_limit=0.05)
    assert solution.error > 1e-4
    assert abs(solution.value - special.ndtr(-(0.5**0.5))) <= solution.error


def test_twenty_nodes_in_one_formula_make_no_table():
    chance = {f"x{number}": "normal(1, 1)" for number in range(20)}
    solution = solved(document(chance, f"max({' + '.join(chance)} - 22, 0)"), max_memory="200MB", tolerance=3e-3)
    assert abs(solution.value - gain(-2, 20**0.5)) <= solution.error < 0.01


@pytest.mark.parametrize(
    ("distribution", "utility", "expected"),
    [
        ("normal(0, 1)", "1e6 * (abs(x - 0.3) < 1e-6)", 2 * np.exp(-0.045) / (2 * np.pi) ** 0.5),
        ("uniform(0, 10)", "floor(x)", 4.5),
        ("mixture(0.9, 0, 0.1, uniform(10, 20))", "x + 100 * (x == 0) + 1000 * (x > 0)", 1.5 + 90 + 100),
        ("mixture(1 - 1e-7, normal(0, 1), 1e-7, normal(1e9, 1e7))", "x", 100),
        ("normal(3, 0)", "x * (x >= 3)", 3),
        ("normal(0, 1, lower=0)", "x", (2 / np.pi) ** 0.5),
        ("beta(0.5, 0.5)", "log(1 - x)", -np.log(4)),
    ],
)
def test_windows_steps_atoms_and_bounds(distribution, utility, expected):
    solution = solved(document({"x": distribution}, utility))
    assert abs(solution.value - expected) <= solution.error + 1e-9 * abs(expected)
    assert solution.value == pytest.approx(expected, rel=1e-3)


def test_a_rare_part_of_a_mixture_is_found_among_many_nodes():
    chance = {"a": "normal(0, 1)", "b": "normal(0, 1)", "c": "mixture(1 - 1e-7, 0, 1e-7, normal(1e9, 1e7))"}
    solution = solved(document(chance, "a + b + c"))
    assert abs(solution.value - 100) <= solution.error < 50


def test_an_option_that_is_barely_best_is_within_the_error():
    content = document({"x": "normal(0, 1)"}, "go * (x ** 2 - 0.99999)", observes=[])
    solution = solved(content)
    assert abs(solution.value - 1e-5) <= solution.error


def test_a_gain_beyond_every_grid_is_within_the_error():
    solution = solved(document({"x": "normal(0, 1)"}, "go * (x - 10)", observes=["x"]))
    assert abs(solution.value - gain(-10, 1)) <= solution.error < 1e-9


def test_a_risk_tolerance_gives_the_certain_equivalent_of_a_normal():
    solution = solved(document({"x": "normal(10, 3)"}, "x"), risk_tolerance=4)
    assert abs(solution.value - (10 - 9 / 8)) <= solution.error < 1e-3
    assert solution.expected_utility == pytest.approx(10)


FOUR_NORMALS = {f"x{number}": "normal(0, 1)" for number in range(4)}


@pytest.mark.parametrize("utility", ["x0 + x1 + x2 + x3", "x0 + x1 + x2 + x3 if go else -100"])
def test_a_small_risk_tolerance_finds_the_far_tail_of_many_nodes(utility):
    solution = solved(document(FOUR_NORMALS, utility, observes=[]), risk_tolerance=0.4, tolerance=1e-2)
    assert abs(solution.value + 2 / 0.4) <= solution.error < 0.05


def test_a_requirement_finds_a_rare_total_of_many_nodes():
    content = document(FOUR_NORMALS, "x0 + x1 + x2")
    content["utilities"]["other"] = {"value": "x1 + x2 + x3"}
    solution = solved(content, require="P(total < -16) <= 1%", tolerance=1e-2)
    (requirement,) = solution.to_dict()["requirements"]
    chance = special.ndtr(-16 / 10**0.5)
    assert abs(requirement["value"] - chance) <= requirement["error"] < chance


@pytest.mark.parametrize(
    ("utility", "expected"),
    [
        ("lookup(x0 + x1 + x2 + x3, -100, 0, 10, 1)", special.ndtr(-5)),
        ("normcdf(5 * (x0 + x1 + x2 + x3 - 10))", special.ndtr(-10 / np.hypot(2, 0.2))),
        ("exp(2 * (x0 + x1 + x2 + x3))", np.exp(8)),
        ("lookup(x0, -100, 0, 0.3, 1, 0.3001, 0)", special.ndtr(0.3001) - special.ndtr(0.3)),
    ],
)
def test_a_lookup_or_a_steep_function_is_followed_to_where_it_matters(utility, expected):
    solution = solved(document(FOUR_NORMALS, utility), time_limit=2)
    assert abs(solution.value - expected) <= solution.error + 1e-9 * expected
    assert solution.error < expected / 2


def test_a_policy_that_looks_a_score_up_has_its_cut_off():
    content = influence.from_dict(document({"x": "normal(0, 1)"}, "go * x", observes=["x"]))
    (policy,) = influence.evaluate(content, policy={"go": {"value": "lookup(x, -99, 0, 1.5, 1)"}}).to_dict()["policies"]
    assert policy["expected_utility"] == pytest.approx(np.exp(-(1.5**2) / 2) / (2 * np.pi) ** 0.5, rel=1e-3)


def test_a_policy_cannot_hide_a_curved_boundary_in_a_named_formula():
    content = document({"x": "normal(0, 1)", "y": "normal(0, 1)"}, "go * (x + y)", observes=["x", "y"])
    model = influence.from_dict(content | {"formulas": {"high": "x + y > 0"}})
    with pytest.raises(influence.InfluenceError, match="weighs x, y together"):
        influence.evaluate(model, policy={"go": {"value": "high"}})


@pytest.mark.parametrize("seed", [0, 1, 5])
def test_the_error_under_a_requirement_holds_without_counting_the_noise_of_the_search(seed):
    content, optimum, requirement = capped_loss(np.random.default_rng(seed))
    solution = solved(content, require=requirement, time_limit=2)
    assert abs(solution.value - optimum) <= solution.error < 0.008 * optimum


def test_rare_evidence_on_a_formula_of_many_nodes_is_possible():
    content = document(FOUR_NORMALS, "x0") | {"formulas": {"total_load": "x0 + x1 + x2 + x3"}}
    solution = solved(content, given={"total_load": ">9"}, time_limit=2)
    expected = np.exp(-(4.5**2) / 2) / (2 * np.pi) ** 0.5 / special.ndtr(-4.5) / 2
    assert abs(solution.value - expected) <= solution.error < 0.5


def test_a_gain_that_only_a_rare_reading_of_many_nodes_shows_is_found():
    chance = FOUR_NORMALS | {"y": "normal(x0 + x1 + x2 + x3, 0.2)"}
    solution = solved(document(chance, "go * (x0 + x1 + x2 + x3 - 8)", observes=["y"]), time_limit=2)
    expected = gain(-8, 4 / np.hypot(2, 0.2))
    assert abs(solution.value - expected) <= solution.error < expected
