"""The value of a study and of a group of parameters, against closed forms and sums over every outcome."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

import influence
from influence import InfluenceError
from influence.analysis.information.study_data import count_quantiles

DRAWS = 8192


def adoption(gain, **distributions):
    parameters = {name: {"value": 0.5, "distribution": text} for name, text in distributions.items()}
    decisions, utilities = {"adopt": {"options": ["no", "yes"]}}, {"net": {"value": f"({gain}) * adopt"}}
    return influence.from_dict({"parameters": parameters, "decisions": decisions, "utilities": utilities})


def normal_loss(mean, sd):
    """What it gains to see a normal quantity before taking the better of it and 0."""
    return sd * stats.norm.pdf(mean / sd) - abs(mean) * stats.norm.sf(abs(mean) / sd)


def gain_over_outcomes(chances, means):
    return chances @ np.maximum(means, 0) - max(chances @ means, 0)


def assert_near(found, error, expected):
    assert found == pytest.approx(expected, abs=4 * error + 1e-3 * expected)
    assert error < 0.05 * expected


NORMALS = adoption("a - b + c", a="normal(1, 1)", b="normal(0, 2)", c="normal(0, 3)")
DRUG = adoption("5000 * p - 1900", p="beta(4, 6)")


@pytest.mark.parametrize("seed", range(3))
def test_the_evsi_of_normal_data_has_its_closed_form_and_rises_to_the_partial_evpi(seed):
    random = np.random.default_rng(seed)
    mean, sd, noise = random.uniform([-1, 1, 2], [1, 3, 5])
    model = adoption("a + b", a=f"normal({mean}, {sd})", b="normal(0, 4)")
    sizes = [2, 10, 50, 10**9]
    result = influence.study(model, data=f"normal(a, {noise} / sqrt(n))", sizes=sizes, draws=DRAWS, seed=seed)
    for size in result.sizes:
        assert_near(size.evsi, size.error, normal_loss(mean, sd**2 / np.sqrt(sd**2 + noise**2 / size.n)))
    assert all(smaller.evsi < larger.evsi for smaller, larger in pairwise(result.sizes))
    assert result.sizes[-1].evsi == pytest.approx(result.evppi, rel=1e-3)


@pytest.mark.parametrize("draws", [None, 256])
def test_the_error_allows_for_a_long_tail(draws):
    spread = 2
    price = 2 * np.exp(spread**2 / 2)
    model = adoption(f"x - {price}", x=f"lognormal(0, {spread})")
    score = np.log(price) / spread
    true = price / 2 * stats.norm.sf(score - spread) - price * stats.norm.sf(score)
    results = [influence.voi(model, "x", draws=draws, seed=seed) for seed in range(24)]
    misses = [abs(each.value - true) / each.error for each in results]
    assert 0.5 < np.sqrt(np.mean(np.square(misses))) < 2.2 and max(misses) < 5


def test_binomial_data_and_the_best_size():
    options = {"data": "binomial(n, p)", "sizes": "5,20,80", "population": 2000, "draws": DRAWS}
    result = influence.study(DRUG, cost="20000 + 1500 * n", **options)
    for size in result.sizes:
        found = np.arange(size.n + 1)
        means = 5000 * (4 + found) / (10 + size.n) - 1900
        assert_near(size.evsi, size.error, gain_over_outcomes(stats.betabinom.pmf(found, size.n, 4, 6), means))
        assert size.net == pytest.approx(2000 * size.evsi - 20000 - 1500 * size.n)
    assert result.best == 20
    too_dear = influence.study(DRUG, cost=1e6, **options)
    assert too_dear.best == 0 and "No study of these sizes pays" in str(too_dear)


def test_poisson_data_with_a_prior_that_is_not_conjugate_and_a_payoff_that_turns_twice():
    model = adoption("0.3 - (rate - 1.5) ** 2", rate="triangular(0, 1, 3)")
    (size,) = influence.study(model, data="poisson(n * rate)", sizes=20, draws=DRAWS).sizes
    rates = stats.triang.ppf((np.arange(4000) + 0.5) / 4000, 1 / 3, 0, 3)
    joint = stats.poisson.pmf(np.arange(130)[:, None], 20 * rates) / 4000
    assert_near(size.evsi, size.error, np.maximum(joint @ (0.3 - (rates - 1.5) ** 2), 0).sum())


def test_two_arms_are_seen_together():
    (size,) = influence.study(NORMALS, data=["normal(a, 3 / n)", "normal(b, 3 / n)"], sizes=3, draws=DRAWS).sizes
    assert_near(size.evsi, size.error, normal_loss(1, np.sqrt(1 / 2 + 16 / 5)))


def test_evidence_weighs_the_draws():
    document = influence.to_dict(DRUG) | {"chance": {"first": {"states": ["no", "yes"], "table": ["1 - p", "p"]}}}
    options = {"data": "binomial(n, p)", "sizes": 10, "draws": DRAWS, "given": {"first": "yes"}}
    (size,) = influence.study(influence.from_dict(document), **options).sizes
    means = 5000 * (5 + np.arange(11)) / 21 - 1900
    assert_near(size.evsi, size.error, gain_over_outcomes(stats.betabinom.pmf(np.arange(11), 10, 5, 6), means))


@pytest.mark.parametrize(("names", "sd"), [(["b"], 2), (["a", "b"], 5**0.5), (["a", "b", "c"], 14**0.5)])
def test_a_group_of_parameters_has_its_closed_form(names, sd):
    result = influence.voi(NORMALS, names, draws=DRAWS)
    assert_near(result.value, result.error, normal_loss(1, sd))


def test_parameters_that_tell_nothing_alone_may_tell_much_together():
    model = adoption("a * b + c", a="normal(0, 1)", b="normal(0, 1)", c="normal(0, 1)")
    together = influence.voi(model, ["a", "b"], draws=DRAWS)
    assert_near(together.value, together.error, 1 / np.pi)
    alone = influence.voi(model, "a", draws=DRAWS)
    assert alone.value < 0.02 and alone.value < 3 * alone.error


def screening(disease=(3, 9), well=(2, 9)):
    test = {"states": ["positive", "negative"], "parents": ["disease"], "counts": [[4, 1], list(well)]}
    document = {
        "chance": {"disease": {"states": ["sick", "well"], "counts": list(disease)}, "test": test},
        "decisions": {"treat": {"options": ["no", "yes"], "observes": ["test"]}},
        "utilities": {"outcome": {"parents": ["disease", "treat"], "table": [[3, 8], [10, 7]]}},
    }
    return influence.from_dict(document)


@pytest.mark.parametrize(
    ("subject", "row", "counts"), [("disease", "disease", (3, 9)), ("test[disease=well]", "well", (2, 9))]
)
def test_more_cases_are_worth_the_mean_gain_of_fitting_again(subject, row, counts):
    (size,) = influence.study(screening(), data=f"cases(n, {subject})", sizes=20).sizes
    found = np.arange(21)
    values = [influence.solve(screening(**{row: (counts[0] + each, counts[1] + 20 - each)})).value for each in found]
    expected = stats.betabinom.pmf(found, 20, *counts) @ values - influence.solve(screening()).value
    assert size.evsi == pytest.approx(expected, abs=4 * size.error) and size.error < 0.3 * expected


def test_very_many_more_cases_are_worth_the_evpi():
    result = influence.study(screening(), sizes=10**7, draws=DRAWS)
    assert_near(result.sizes[0].evsi, result.sizes[0].error, 0.05214)


def test_more_cases_tell_about_a_fitted_parameter_as_its_own_cases_did():
    document = influence.to_dict(NORMALS)
    document["parameters"]["b"]["cases"] = 30
    (size,) = influence.study(influence.from_dict(document), sizes=30).sizes
    assert_near(size.evsi, size.error, normal_loss(1, 2**0.5))


def test_a_range_of_sizes_keeps_its_ends():
    sizes = [size.n for size in influence.study(DRUG, data="normal(p, 1 / n)", sizes="7:1234", draws=64).sizes]
    assert (sizes[0], sizes[-1], len(sizes)) == (7, 1234, 20)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": ()}, "no counts"),
        ({"data": "binomial(n, q)"}, "unknown name 'q'"),
        ({"data": "binomial(n, 0.4)"}, "would tell nothing"),
        ({"data": "binomial(n, 3 * p)"}, "the chance must be from 0 to 1"),
        ({"data": "binomial(p)"}, "write it as binomial"),
        ({"data": "gamma(n, p)"}, "unknown kind of data"),
        ({"set": {"p": 0.3}}, "would tell nothing"),
        ({"fix": {"adopt": "no"}}, "no decision is open"),
        ({"sizes": "1,000"}, "gives no sizes"),
        ({"sizes": "50:5"}, "gives no sizes"),
        ({"sizes": "1:1000000:1"}, "over the limit"),
        ({"cost": "-300 * n"}, "an amount from 0"),
        ({"population": 0}, "positive"),
    ],
)
def test_a_study_that_makes_no_sense_is_refused(options, message):
    with pytest.raises(InfluenceError, match=message):
        influence.study(DRUG, **{"data": "binomial(n, p)", "sizes": 5, "draws": 64} | options)


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["disease", "test[disease=sick]"], {}, "only the one or the other"),
        (["disease"], {"draws": 100}, "without drawing"),
        (["test[disease=sik]"], {}, r"did you mean 'test\[disease=sick\]'"),
        (["test[disease=sick]"], {"risk_tolerance": 5}, "no risk tolerance"),
    ],
)
def test_voi_refuses_what_it_would_not_use(names, options, message):
    with pytest.raises(InfluenceError, match=message):
        influence.voi(screening(), names, **options)


def test_the_report_has_a_section_on_the_study_with_its_chart():
    report = influence.report(DRUG, data="binomial(n, p)", sizes=[5, 20, 80], cost="10 + n", sections="study")
    assert "The best size is 20" in str(report) and "below that of perfect information" in report.to_html()
    with pytest.raises(InfluenceError, match="with no risk tolerance or other aim"):
        influence.report(DRUG, data="binomial(n, p)", maximize="cvar(20%)")


def test_the_usual_draws_are_fewer_where_the_rivals_take_long_to_value(monkeypatch):
    usual = influence.study(screening(), sizes=50)
    monkeypatch.setattr("influence.analysis.information.valued_draws.VALUING_SHARE", 1e-5)
    hurried = influence.study(screening(), sizes=50)
    assert 256 <= hurried.draws.count < usual.draws.count / 4
    assert hurried.evppi == pytest.approx(usual.evppi, abs=3 * hurried.perfect.error)
    assert influence.study(screening(), sizes=50, draws=DRAWS).draws.count == DRAWS


def test_strategies_beyond_the_candidates_still_count():
    """Eight decisions apart have 256 strategies, and each gains as if it stood alone."""
    parts = range(8)
    document = {
        "parameters": {f"p{at}": {"value": 0, "distribution": "normal(0.2, 1)"} for at in parts},
        "decisions": {f"d{at}": {"options": ["no", "yes"]} for at in parts},
        "utilities": {f"u{at}": {"value": f"p{at} * d{at}"} for at in parts},
    }
    data = [f"normal(p{at}, 1 / n)" for at in parts]
    result = influence.study(influence.from_dict(document), data=data, sizes=1, draws=4096)
    assert_near(result.sizes[0].evsi, result.sizes[0].error, 8 * normal_loss(0.2, 0.5**0.5))
    assert_near(result.evppi, result.perfect.error, 8 * normal_loss(0.2, 1))


@pytest.mark.parametrize("cost", [15, 40, 130])
def test_a_strategy_that_is_best_only_in_a_tail_is_found_where_draws_go_one_by_one(cost):
    """A machine with no last period is serviced never, when it is worn, or always."""
    wearing = {"parents": ["previous.wear"], "table": [["1 - p", "p"], [0, 1]]}
    wear = {"states": ["good", "worn"], "first": {"value": "good"}, "split": "previous.service"}
    periods = {
        "count": "forever",
        "discount": "10%",
        "chance": {"wear": wear | {"cases": {"yes": {"value": "good"}, "no": wearing}}},
        "decisions": {"service": {"options": ["no", "yes"], "observes": ["wear"]}},
        "utilities": {"profit": {"value": f"(100 if wear == 'good' else 70) - {cost} * service"}},
    }
    model = influence.from_dict({"parameters": {"p": {"value": 0.3, "distribution": "beta(3, 7)"}}, "periods": periods})
    (size,) = influence.study(model, data="binomial(n, p)", sizes=100, seed=1).sizes

    p = stats.beta.ppf((np.arange(2000) + 0.5) / 2000, 3, 7)
    never = (110 + p * 770) / (0.1 + p)
    when_worn = (110 + p * (70 - cost)) / (0.1 + p - p / 1.1)
    values = np.stack([never, when_worn, np.full_like(p, 11 * (100 - cost))], -1) / len(p)
    expected = (stats.binom.pmf(np.arange(101)[:, None], 100, p) @ values).max(1).sum() - values.sum(0).max()
    assert size.evsi == pytest.approx(expected, abs=3 * size.error)
    assert 0 < size.error < 0.3 and size.chance_of_change > 0


@pytest.mark.parametrize("size", [0, 1, 7, 300, 10**6])
def test_simulated_counts_are_the_exact_quantiles(size):
    random = np.random.default_rng(size)
    levels, chances = random.random((2, 250)), np.append([0, 1], random.beta(0.3, 0.3, 248))
    assert (count_quantiles(stats.binom, levels, size, chances) == stats.binom.ppf(levels, size, chances)).all()
    assert (count_quantiles(stats.poisson, levels, size * chances) == stats.poisson.ppf(levels, size * chances)).all()
