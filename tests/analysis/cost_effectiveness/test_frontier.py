from itertools import pairwise, product

import numpy as np
import pytest
from pytest import approx

import influence
from influence import InfluenceError
from tests.analysis.support import CASES, solvable
from tests.benchmarks.timing import peak_memory
from tests.reference import Joint

CRITERIA = {"cost": {"weight": -1}, "health": {"weight": 2}}


def corners(points):
    """From the cheapest, always to the point with the lowest ratio; of equals, the furthest."""
    chain = [min(points, key=lambda point: (point[0], -point[1]))]
    while ahead := [point for point in points if point[1] > chain[-1][1] + 1e-7]:
        cost, effect = chain[-1]
        chain.append(min(ahead, key=lambda point: (round((point[0] - cost) / (point[1] - effect), 6), -point[1])))
    return chain


def test_equals_the_hull_of_every_strategy():
    sizes = []
    for seed, document, evidence, joint in solvable(range(45), memory="limited"):
        if len(document["utilities"]) < 2:
            continue
        parts = [dict(list(document["utilities"].items())[start::2]) for start in (0, 1)]
        joints = [Joint({**document, "utilities": part}, **evidence) for part in parts]
        rules = [[(name, each) for each in joint.policies_of(name)] for name in document["decisions"]]
        points = [
            tuple(round(each.worth(joint.following(dict(own))), 11) for each in joints) for own in product(*rules)
        ]
        utilities = {
            name: {**node, "criterion": key} for key, part in zip(CRITERIA, parts) for name, node in part.items()
        }
        model = influence.from_dict({**document, "criteria": CRITERIA, "utilities": utilities})
        result, wanted = influence.frontier(model, **evidence), corners(points)
        assert np.array([list(each.criteria.values()) for each in result.strategies]) == approx(
            np.array(wanted), abs=1e-8
        ), seed
        ratios = [(b[0] - a[0]) / (b[1] - a[1]) for a, b in pairwise(wanted)]
        assert [each.ratio for each in result.strategies[1:]] == approx(ratios, rel=1e-6), seed
        cost, health = result.strategies[result.best].criteria.values()
        assert 2 * health - cost == approx(influence.solve(model, **evidence).value), seed
        sizes.append(len(wanted))
    assert max(sizes) > 2


def test_ratios_are_where_a_sweep_of_the_willingness_switches():
    ratios = [each.ratio for each in influence.frontier("screening").strategies[1:]]
    switches = influence.sweep("screening", "willingness=1:100000").switches
    assert len(ratios) == 2 and ratios == approx([each.at for each in switches], rel=1e-9)


def test_options_off_the_frontier_say_why():
    (herb,) = influence.frontier(CASES / "edges/two-criteria.yaml").others
    assert (herb.choices, herb.status) == ({"therapy": "herb"}, "extendedly dominated")
    (survey,) = influence.frontier("screening").others
    assert (survey.choices["programme"], survey.status) == ("survey", "dominated")


def test_the_cost_may_be_listed_second_and_the_effect_may_be_a_harm():
    def frontier(criteria):
        utilities = {
            "bill": {"criterion": "money", "parents": ["d"], "table": [0, 10, 40]},
            "harm": {
                "criterion": "other",
                "parents": ["d"],
                "table": [5, 3, 2] if criteria["other"] < 0 else [0, 2, 3],
            },
        }
        weights = {name: {"weight": weight} for name, weight in criteria.items()}
        model = {"criteria": weights, "decisions": {"d": {"options": ["a", "b", "c"]}}, "utilities": utilities}
        return [each.ratio for each in influence.frontier(influence.from_dict(model)).strategies]

    assert frontier({"other": 7, "money": -1}) == frontier({"money": -1, "other": -7}) == [None, 5, 30]


def test_two_criteria_are_needed():
    with pytest.raises(InfluenceError, match="needs two criteria"):
        influence.frontier("oil")


def test_a_long_frontier_keeps_no_tables_for_each_point():
    builder = influence.Builder().criterion("cost", weight=-1).criterion("health", weight=1)
    builder.chance("noise", list(range(400)), table=[1 / 400] * 400).decision("dose", list(range(60)))
    builder.utility("gain", value="sqrt(dose * noise)", criterion="health")
    model = builder.utility("price", value="dose", criterion="cost").build()
    assert len(influence.frontier(model).strategies) == 60
    assert peak_memory(lambda: influence.frontier(model, max_memory="4MB")) < 4 * 2**20


def test_each_step_along_a_frontier_of_work_ups_is_described():
    result = influence.frontier("chest-pain")
    best = result.strategies[result.best]
    beliefs = influence.query("chest-pain", "care").posteriors["care"]
    assert best.options == pytest.approx(dict(beliefs))
    step = f"tests Angiogram in 17% of cases instead of 11%, and chooses discharge in {beliefs['discharge']:.0%}"
    assert step in str(result)
    assert f"Above all, it {step}" in str(influence.report("chest-pain", sections="recommendation"))
