import pytest
from pytest import approx

import influence
from tests.analysis.support import one_decision

REMARK = "counts as a change of advice"


def test_an_inspection_is_told_that_one_unit_counts():
    result = influence.tornado("box", "draw_cost=0:1")
    assert f"Even one more or less in Units drawn {REMARK}" in str(result)


@pytest.mark.parametrize(
    ("options", "is_told"), [([1, 2, 3], True), ([0, 5, 10], False), ("abc", False), ([0, 1], False)], ids=str
)
def test_so_is_any_quantity_that_changes_by_one(options, is_told):
    utility = [0, "x - 1", -9][: len(options)]
    result = influence.tornado(one_decision(utility, options, x={"value": 0.5, "range": [0, 2]}))
    assert result.bars[0].advice_changes
    assert (REMARK in str(result)) == is_told


def test_what_bears_on_the_choice_ranks_first():
    bars = influence.tornado("sick-sicker").bars
    assert [bar.axis.name for bar in bars[:4]] == ["slowing", "life_sick", "cost_a", "discount_rate"]
    kept = influence.solve("sick-sicker", set={"slowing": 0.8}, fix={"strategy": "B"})
    assert bars[0].loss == approx(bars[0].at_high - kept.value) and bars[3].loss == 0


def test_a_range_keeps_ends_that_have_many_digits():
    result = influence.tornado("box", {"draw_cost": (1 / 30, 1 / 3)}, plan="single", points=2)
    assert {1 / 30, 1 / 3} in [set(bar.points) for bar in result.bars] and "0.33333" in str(result)


def test_a_comparison_equals_single_solves():
    def increment(**values):
        new, old = (influence.solve("screening", set=values, fix={"programme": each}) for each in ("scan", "swab"))
        cost, effect = (new.criteria[name] - old.criteria[name] for name in ("cost", "health"))
        return new.value - old.value, cost / effect

    result = influence.tornado("screening", compare="scan,swab", measure="icer")
    assert (result.increment.net_benefit, result.increment.icer) == approx(increment())
    assert [bar.swing for bar in result.bars] == sorted((bar.swing for bar in result.bars), reverse=True)
    for bar in result.bars:
        high = bar.increments[-1]
        assert (high.net_benefit, high.icer) == approx(increment(**{bar.axis.name: bar.axis.high}))
        assert [increment(**{bar.axis.name: at})[0] for at in bar.break_even] == approx([0], abs=1e-5)


def test_an_icer_is_unbounded_where_the_effect_changes_sign():
    result = influence.tornado("sick-sicker", {"slowing": (0.5, 1.2)}, compare="B,usual", measure="icer", points=4)
    bar = result.to_dict()["parameters"][0]
    assert (bar["name"], bar["swing"], bar["at_high"]["dominance"]) == ("slowing", None, "dominated")


@pytest.mark.parametrize(
    "options, message",
    [
        ({"compare": "scan"}, "two options"),
        ({"compare": "scan,scna"}, "unknown option"),
        ({"measure": "icer"}, "compar"),
    ],
)
def test_bad_comparisons(options, message):
    with pytest.raises(influence.InfluenceError, match=message):
        influence.tornado("screening", **options)
