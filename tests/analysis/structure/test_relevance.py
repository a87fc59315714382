"""Relevance against the same diagram with every remembered arc drawn."""

import random

import pytest

import influence
from influence.model.graph import children_of, connected, reachable


def random_structure(rng):
    builder, names = influence.Builder(memory=rng.choice(["perfect", "perfect", "limited"])), []
    for name in "abcdefghij":
        parents = [each for each in names if rng.random() < 0.2]
        if rng.random() < 0.4:
            builder.decision(name, ["x", "y"], observes=parents)
        else:
            builder.chance(name, ["x", "y"], parents=parents)
        names.append(name)
    return builder.build()


def test_memory_counts_as_arcs():
    for seed in range(400):
        rng = random.Random(seed)
        model = random_structure(rng)
        diagram = model.diagram
        node, *others = rng.sample(list(diagram.nodes), 10)
        known = others[: rng.randrange(4)]
        fix = {name: "x" for name in known if name in diagram.decisions and rng.random() < 0.5}
        parents = diagram.parents | {name: diagram.known_at(name) for name in diagram.decisions}
        parents |= dict.fromkeys(fix, ())
        causes, unknown = reachable(parents, [node]) - {node}, set(others) - set(known)
        telling = connected(parents, children_of(parents), [node], known)
        result = influence.relevance(model, node, knowing=known, fix=fix)
        found = [result.known, result.causes, result.screened, result.informative, result.irrelevant]
        wanted = [known, causes, unknown & causes - telling, unknown & telling - causes, unknown - telling - causes]
        assert list(map(sorted, found)) == list(map(sorted, wanted)), seed


@pytest.mark.parametrize(
    "evidence",
    [{"knowing": "teacher"}, {"given": {"quiz": "yes"}}, {"likelihood": {"teacher": [1, 3]}}],
    ids=lambda evidence: next(iter(evidence)),
)
def test_a_known_effect_makes_one_cause_tell_about_another(evidence):
    assert "broken_car" in influence.relevance("snow-day", "snow").irrelevant
    assert "broken_car" in influence.relevance("snow-day", "snow", **evidence).informative


def test_a_likelihood_screens_nothing_off():
    assert influence.relevance("dragon", "smoke", given={"dragon": "in"}).informative == ()
    assert influence.relevance("dragon", "smoke", likelihood={"dragon": "1,2"}).informative == ("screams", "treasure")


def test_a_formula_over_continuous_nodes_keeps_its_place_among_the_causes():
    result = influence.relevance("venture", "worth", knowing="made")
    assert {"npv", "margin", "made"} <= set(result.causes)
    assert (result.screened, result.informative) == (("hours", "speed"), ())


def test_check_counts_the_arcs_and_the_formulas_as_they_are_written():
    check = influence.check("venture")
    assert check.counts["arcs"] == influence.draw("venture").dot.count("->") == 10
    assert list(check.to_frame()["kind"]).count("formula") == check.counts["formula"] == 3
