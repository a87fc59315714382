import math
from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binom

import influence
from influence import InfluenceError, LimitError
from influence.engine import tables_in_plan_order
from tests.analysis.support import CASES, following, solvable
from tests.benchmarks import families, features
from tests.benchmarks.explored_kinds import investment
from tests.benchmarks.families import tangle
from tests.benchmarks.timing import peak_memory
from tests.reference import Joint, random_diagram


def enumerated(joint, strategy):
    probability = following(joint, strategy)
    values, which = np.unique(joint.utility[probability > 0].round(9), return_inverse=True)
    return values, np.bincount(which, probability[probability > 0])


def worst_mean(values, chances, tail):
    left, total = tail, 0.0
    for value, chance in zip(values, chances):
        total, left = total + value * min(chance, left), max(left - chance, 0)
    return total / tail


@pytest.mark.parametrize("memory, forbidden", [("perfect", False), ("perfect", True), ("limited", False)])
@pytest.mark.parametrize("planned", [False, True])
def test_equals_the_joint_table(memory, forbidden, planned, monkeypatch):
    if planned:
        monkeypatch.setattr("influence.analysis.risk.forward_pass.table_order", tables_in_plan_order)
        monkeypatch.setattr("influence.analysis.risk.convolution.DENSE_CELLS", 4)
    for seed, document, evidence, joint in solvable(range(25), memory=memory, forbidden=forbidden, chance=7):
        result = influence.risk(influence.from_dict(document), tail=0.2, **evidence)
        profile = result.profiles[0]
        values, chances = enumerated(joint, profile.solution.strategy)
        assert profile.outcomes.totals == approx(values, abs=1e-8), seed
        assert profile.outcomes.probabilities == approx(chances), seed
        assert profile.outcomes.probabilities.sum() == approx(1, abs=1e-14)
        mean = profile.outcomes.totals @ profile.outcomes.probabilities
        assert [mean, result.mean] == approx([profile.solution.expected_utility] * 2, abs=1e-10), seed
        assert result.sd == approx(math.sqrt(chances @ (values - mean) ** 2), abs=1e-7), seed
        assert result.cvar == approx(worst_mean(values, chances, 0.2), abs=1e-8), seed
        assert profile.chance_of_loss == approx(chances[values < 0].sum()), seed
        assert profile.quantile(0.3) == approx(values[np.cumsum(chances) >= 0.3][0], abs=1e-8), seed
        assert sum(share.mean for share in profile.sources.shares) == approx(mean, abs=1e-9), seed
        if len(profile.sources.scenarios) < 10:
            assert sum(each.contribution for each in profile.sources.scenarios) == approx(mean, abs=1e-9), seed


def chain(periods, utility, keep=0.5):
    return influence.from_dict(
        {
            "periods": {
                "count": periods,
                "chance": {
                    "up": {
                        "states": [0, 1],
                        "first": {"table": [0.5, 0.5]},
                        "parents": ["previous.up"],
                        "table": [[keep, 1 - keep], [1 - keep, keep]],
                    }
                },
                "utilities": {"pay": {"value": utility}},
            }
        }
    )


def test_a_long_chain_is_binomial():
    profile = influence.risk(chain(400, "0.1 * up")).profiles[0]
    assert profile.outcomes.error == 0
    assert profile.outcomes.totals == approx(0.1 * np.arange(401))
    assert profile.outcomes.probabilities == approx(binom.pmf(np.arange(401), 400, 0.5), rel=1e-9, abs=0)
    assert [(each.node, each.when, round(each.probability)) for each in profile.sources.scenarios] == [
        ("pay", {"up": "1"}, 200)
    ]


def test_binning_stays_within_its_stated_bound(monkeypatch):
    model = chain(13, "up * sqrt(period + 0.3) - 1.2", keep=0.8)
    exact = influence.risk(model).profiles[0]
    monkeypatch.setattr("influence.analysis.risk.convolution.MOST_TOTALS", 256)
    result = influence.risk(model)
    binned = result.profiles[0]
    assert exact.outcomes.error == 0 and len(binned.outcomes.totals) <= 256 < len(exact.outcomes.totals)
    assert 0 < (error := binned.outcomes.error) < exact.outcomes.sd / 5
    assert binned.outcomes[2:6] == approx(exact.outcomes[2:6])
    assert binned.cvar == approx(exact.cvar, abs=error)
    for level in np.linspace(0.001, 1, 200):
        assert binned.quantile(level) == approx(exact.quantile(level), abs=error)
    low, high = binned.chance_of_loss_bounds
    assert low <= exact.chance_of_loss <= high
    assert "moves a quantile or the CVaR by" in str(result)


def test_policies_beside_a_policy_graph():
    result = influence.risk(CASES / "models/pump.yaml", CASES / "policies/every-third.yaml", set={"months": 20})
    assert [each.name for each in result.profiles] == ["every-third", "Optimum"]
    assert result.profiles[1].solution.strategy.graph
    for each in result.profiles:
        assert each.outcomes.error == 0
        assert each.outcomes.totals @ each.outcomes.probabilities == approx(each.solution.expected_utility)


def test_a_tangled_diagram_is_followed_or_refused():
    model = influence.from_dict(tangle(30, 2, 6))
    profile = influence.risk(model, time_limit=1).profiles[0]
    assert profile.outcomes.mean == approx(profile.solution.expected_utility)
    with pytest.raises(LimitError, match=r"risk profile.*max_memory"):
        influence.risk(chain(30, "up * sqrt(period)"), max_memory=8000)


def test_rounding_is_no_loss():
    model = influence.from_dict({"utilities": {"a": {"value": 0.3}, "b": {"value": -0.1}, "c": {"value": -0.2}}})
    assert influence.risk(model).profiles[0].chance_of_loss == 0


def test_evidence_too_rare_for_a_float():
    document = influence.to_dict(chain(3, "up"))
    alarm = {"states": ["off", "on"], "parents": ["up_1"], "table": [[1, 1e-200], [1, 2e-200]]}
    document["chance"] = {f"alarm{number}": alarm for number in range(4)}
    result = influence.risk(influence.from_dict(document), given=dict.fromkeys(document["chance"], "on"))
    assert result.mean == approx(1 + 16 / 17)


@pytest.mark.parametrize("tail", [0, -0.1, 5, math.nan])
def test_a_tail_must_be_a_probability(tail):
    with pytest.raises(InfluenceError, match="tail"):
        influence.risk("oil", tail=tail)


@pytest.mark.parametrize("tolerance", [1e-300, 1e-3, 0.3, 40, 1e7, 1e15, 1e300])
def test_any_risk_tolerance_against_every_strategy(tolerance):
    def certain_equivalent(joint, probability):
        values, chances = joint.utility[probability > 0], probability[probability > 0] / probability.sum()
        if tolerance > 1e6:  # the series, whose next term is below rounding
            return chances @ values - chances @ (values - chances @ values) ** 2 / 2 / tolerance
        return values.min() - tolerance * math.log(chances @ np.exp((values.min() - values) / tolerance))

    documents = {seed: random_diagram(seed, memory="limited", decisions=2) for seed in range(16)}
    small = {seed: document for seed, document in documents.items() if Joint(document).strategy_count() <= 100}
    assert len(small) >= 8
    for seed, document in small.items():
        joint = Joint(document)
        rules = [[(name, each) for each in joint.policies_of(name)] for name in document["decisions"]]
        wanted = max(certain_equivalent(joint, joint.following(dict(each))) for each in product(*rules))
        solution = influence.solve(influence.from_dict(document), risk_tolerance=tolerance)
        assert solution.certain_equivalent == approx(wanted, abs=1e-9), seed
        assert certain_equivalent(joint, following(joint, solution.strategy)) == approx(wanted, abs=1e-9), seed
        # With recall there are more strategies, so the check is that the one found earns its claim and no less.
        recalling = influence.solve(influence.from_dict(document), risk_tolerance=tolerance, memory="perfect")
        assert certain_equivalent(joint, following(joint, recalling.strategy)) == approx(recalling.value, abs=1e-9)
        assert recalling.value >= wanted - 1e-9, seed


def test_a_profile_too_wide_to_carry_is_refused_before_the_forward_pass(monkeypatch):
    monkeypatch.setattr("influence.analysis.risk.forward_pass._Paths.take_in", lambda *_: pytest.fail("the pass began"))
    with pytest.raises(LimitError, match="It has to follow"):
        influence.risk(influence.from_dict(families.diagnosis(24, 60, 12)), max_memory="8GB")


def test_a_profile_on_a_grid_keeps_within_the_memory_that_its_solve_fits():
    model = influence.from_dict(features.project(4))
    found = []
    assert peak_memory(lambda: found.append(influence.risk(model, max_memory="100MB"))) < 100 * 2**20
    assert found[0].sd == approx(5.5595, rel=0.002)


def test_one_large_table_gets_fine_bins():
    chance = {name: {"states": {"from": 1, "to": 300}, "distribution": "uniform()"} for name in "ab"}
    model = influence.from_dict({"chance": chance, "utilities": {"u": {"value": "300 * a + b"}}})
    (profile,) = influence.risk(model, max_memory="100MB").profiles
    assert profile.outcomes.error <= 1


def test_an_option_with_which_nothing_qualifies_is_named():
    # A test is a loss unless oil is then struck, which is so in at most half of the cases.
    assert "was found with yes." in str(influence.risk("oil", require="P(total < 0) <= 45%"))
    assert "was found with" not in str(influence.risk("oil"))


def test_the_option_that_the_optimum_takes_has_the_optimums_figures():
    risk = influence.risk(investment(4).model, require="P(total < -pilot_cost) <= 10%")
    assert [each.outcomes.mean for each in risk.options if each.name == "yes"] == [risk.mean]
