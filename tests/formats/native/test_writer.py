import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import influence
from influence.formats import model_text
from influence.formats.native import json_file, reader
from influence.model.budget.limits import Limits
from tests.formats.support import AWKWARD, SAMPLES

CASES = SAMPLES.parent.parent / "cases"
TEXT = st.sampled_from(AWKWARD) | st.text(
    st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=150
)
CHANCE = st.floats(0, 1) | st.sampled_from(["10%", "p", "1 - p", "min(p, 0.5)"])
AMOUNT = st.floats(-1e60, 1e60) | st.sampled_from(["forbidden", "p * 2", "1 if p > 0 else 0"])


def through(model, suffix):
    read = json_file.read if suffix == ".json" else reader.read
    return read(model_text(model, suffix).encode(), SAMPLES / f"copy{suffix}", Limits.of())


@st.composite
def models(draw):
    """Every form of definition, under any names."""
    root, tree, gate, act, pay, a, b = draw(
        st.lists(TEXT.filter(lambda text: text not in ("p", "n", "forbidden")), min_size=7, max_size=7, unique=True)
    )
    described = st.fixed_dictionaries({}, optional={"label": TEXT, "description": TEXT})
    leaves = st.sampled_from([{"value": a}, {"table": ["p", "1 - p"]}, {"distribution": "uniform()"}])
    cause = {"effect": b, "leak": draw(CHANCE), "causes": {tree: {a: draw(CHANCE)}}}
    return influence.from_dict(
        {
            "title": draw(TEXT),
            "memory": draw(st.sampled_from(["perfect", "limited"])),
            "parameters": {"p": {"value": 0.25, "range": [0, 1], "distribution": "beta(1, 3)", **draw(described)}},
            "criteria": {a: {"unit": b, "weight": draw(st.sampled_from([0, 1, "p"]))}},
            "chance": {
                root: {"states": [a, b], "probabilities": {a: draw(CHANCE), b: "rest"}, **draw(described)},
                tree: {"states": [a, b], "split": root, "cases": {b: draw(leaves)}, "otherwise": draw(leaves)},
                gate: {"states": [a, b], "noisy_or": cause},
                "n": {"states": {"from": 0, "to": 4, "step": 2}, "distribution": "poisson(p)", "overflow": "last"},
            },
            "decisions": {act: {"options": [a, b], "observes": [gate], **draw(described)}},
            "utilities": {
                pay: {"criterion": a, "parents": [act, root], "table": [[draw(AMOUNT), 0], [1, draw(AMOUNT)]]}
            },
        }
    )


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(models())
def test_write_then_read_gives_the_same_model(model):
    assert through(model, ".yaml") == through(model, ".json") == influence.from_dict(influence.to_dict(model)) == model


@pytest.mark.parametrize("path", sorted(CASES.glob("[me]*/*.yaml")), ids=lambda path: path.stem)
def test_the_reference_models_survive(path):
    model = influence.load(path)
    assert through(model, ".yaml") == through(model, ".json") == model


def test_structure_without_numbers_survives():
    model = influence.from_dict({"chance": {"a": {}, "b": {"parents": ["a"]}}, "decisions": {"d": {}}})
    assert through(model, ".yaml") == model
