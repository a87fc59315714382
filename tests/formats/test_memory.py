"""Loading a model keeps to the limit of memory, or is refused before it passes it."""

import json
import tracemalloc

import numpy as np
import pytest

import influence

LIMIT = 2 * 2**20
COIN = {"states": ["a", "b"], "table": [0.5, 0.5]}


def wide_table(parents):
    chance = {f"p{number}": COIN for number in range(parents)}
    child = {"states": ["a", "b"], "parents": list(chance), "table": np.full([2] * (parents + 1), 0.5)}
    return influence.from_dict({"chance": chance | {"child": child}})


def refusal_within_limit(path, **scenario):
    tracemalloc.start()
    try:
        with pytest.raises(influence.LimitError, match=r"over the limit of 2 MiB.*raise max_memory") as refusal:
            influence.query(path, max_memory=LIMIT, **scenario)
        assert tracemalloc.get_traced_memory()[1] < LIMIT
    finally:
        tracemalloc.stop()
    assert path.name in str(refusal.value)
    return str(refusal.value)


@pytest.fixture(autouse=True, scope="module")
def imports_done(tmp_path_factory):
    path = tmp_path_factory.mktemp("first") / "first.xdsl"
    influence.save(wide_table(1), path)
    influence.query(path)


@pytest.mark.parametrize("suffix", [".yaml", ".json", ".net", ".xdsl", ".bifxml"])
def test_a_large_file_is_refused_unread(suffix, tmp_path):
    path = tmp_path / f"m{suffix}"
    influence.save(wide_table(14), path)
    assert "reading its" in refusal_within_limit(path)
    assert len(influence.load(path, max_memory="200MB").chance) == 15


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"decisions": {"d": {"options": {"from": 1, "to": 900_000}}}}, "900,000 states"),
        ({"periods": {"count": 20_000, "chance": {"x": COIN}}}, "20,000 nodes"),
        ({"periods": {"count": 100, "chance": {"x": {"distribution": "normal(0, 1)"}}}}, "100 nodes"),
    ],
)
def test_a_small_file_may_stand_for_too_much(document, cause, tmp_path):
    path = tmp_path / "m.json"
    path.write_text(json.dumps(document))
    assert cause in refusal_within_limit(path)


def test_a_setting_may_make_a_model_too_large(tmp_path):
    path = tmp_path / "m.json"
    path.write_text(json.dumps({"parameters": {"n": 2}, "periods": {"count": "n", "chance": {"x": COIN}}}))
    assert "20,000 nodes" in refusal_within_limit(path, set={"n": 20_000})


def test_tables_that_each_fit_are_counted_together(tmp_path):
    states = "".join(f'<state id="s{number}"/>' for number in range(200))
    results = " ".join(f"s{number}" for number in range(200))
    nodes = f'<decision id="d">{states}</decision>' + "".join(
        f'<deterministic id="{name}">{states}<parents>d</parents><resultingstates>{results}</resultingstates>'
        "</deterministic>"
        for name in "abcefgh"
    )
    path = tmp_path / "m.xdsl"
    path.write_text(f"<smile><nodes>{nodes}</nodes></smile>")
    assert "its tables as far as that of b" in refusal_within_limit(path)


def test_a_large_table_beside_the_model_is_refused_unread(tmp_path):
    (tmp_path / "u.csv").write_text("d,value\n" + "".join(f"{number},1\n" for number in range(5000)))
    path = tmp_path / "m.yaml"
    path.write_text("decisions: {d: {options: {from: 0, to: 4999}}}\nutilities: {u: {table: u.csv}}")
    with pytest.raises(influence.LimitError, match=r"reading u\.csv would need"):
        influence.load(path, max_memory=LIMIT)
