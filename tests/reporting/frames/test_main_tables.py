"""Every result gives its main table as a data frame, with the numbers of its JSON."""

import inspect
import math
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import influence
from influence.model.display import Displayed
from tests.reporting.frames.results import COIN, QUESTIONS, RECORD, result_of

# The JSON of these does not hold all of the frame's figures, so each has a test of its own below.
BEYOND_JSON = {"model", "microbial", "uncertainty", "held uncertainty", "required uncertainty"}
BEYOND_JSON |= {"report", "belief report", "plan report"}
DERIVED = {"risk": ["cumulative"], "group fits": ["rate_95"], "evaluate": ["regret"]}


def numbers_in(value):
    if isinstance(value, dict | list | tuple):
        return {
            number for item in (value.values() if isinstance(value, dict) else value) for number in numbers_in(item)
        }
    return {value} if isinstance(value, int | float) and not isinstance(value, bool) else set()


def test_every_kind_of_result_is_tried():
    exported = [getattr(influence, name) for name in influence.__all__]
    kinds = {each for each in exported if inspect.isclass(each) and issubclass(each, Displayed)}
    kinds -= set(filter(inspect.isabstract, kinds))  # `LotVerdict` is only a base
    assert {type(result_of(question)) for question in QUESTIONS} == kinds, "add a question to results.py"


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_frame_has_rows_and_plain_columns(question):
    frame = result_of(question).to_frame()
    assert len(frame) and frame.columns.is_unique
    for _, column in frame.select_dtypes(exclude=["number", "bool", "boolean"]).items():
        assert all(isinstance(cell, str | tuple) for cell in column.dropna())


@pytest.mark.parametrize("question", [question for question in QUESTIONS if question not in BEYOND_JSON])
def test_each_number_of_a_frame_is_in_the_json_to_the_last_digit(question):
    result = result_of(question)
    frame = result.to_frame().drop(columns=DERIVED.get(question, []))
    cells = frame.select_dtypes("number").to_numpy(float).ravel()
    assert cells.size or question in ("models", "relevance")
    assert set(cells[np.isfinite(cells)].tolist()) <= numbers_in(result.to_dict())


@pytest.mark.parametrize(
    ("question", "row", "column", "path"),
    [
        ("query", ("oil", "wet"), "probability", "posteriors oil wet"),
        ("joint", ("wet", "closed"), "probability", "joint table 1 0"),
        ("quantity", ("score", ""), "sd", "posteriors score sd"),
        ("trace", 3, "sicker", "traces state sicker 2"),
        ("evaluate", "policy 1", "regret", "regret"),
        ("evaluate", "Optimum", "expected_utility", "optimum expected_utility"),
        ("voi", "oil", "value", "candidates 0 value"),
        ("voi of a parameter", 0, "value", "value"),
        ("study", 20, "evsi", "sizes 1 evsi"),
        ("sweep", 30, "options.yes", "points 100 options yes"),
        ("map", (30, 2), "value", "values 0 2"),
        ("tornado", "test_cost", "above.at", "parameters 0 above at"),
        ("tornado", "oil", "swing", "nodes 0 swing"),
        ("held tornado", ("draw_cost", 1), "loss", "parameters 0 points 4 loss"),
        ("frontier", "swab", "ratio", "strategies 1 ratio"),
        ("group fits", "Birch", "mean_rate", "groups 1 mean_rate"),
        ("plan optimize", "double", "regret", "double regret"),
        ("plan optimize", "5,0", "accept_bad", "against 0 accept_bad"),
        ("two plans", ("20,0", 0), "asn", "plans 1 points 0 asn"),
        ("plan design", 0.1, "accept_probability", "consumer_risk"),
        ("plan pool", "array", "tests_per_unit", "array tests_per_unit"),
        ("plan decide", 1, "expected_defective", "lots 1 expected_defective"),
        ("measured", 0, "sd", "sd"),
    ],
)
def test_a_number_is_where_its_labels_say(question, row, column, path):
    expected = result_of(question).to_dict()
    for key in path.split():
        expected = expected[int(key) if isinstance(expected, list) else key]
    assert result_of(question).to_frame().loc[row, column] == expected


def test_the_rules_of_a_solution_and_of_one_decision():
    solution = result_of("solve")
    drill = solution.policies["drill"].to_frame()
    assert drill.index.names == ["test", "result"]
    assert drill.loc[("yes", "closed"), ["choose", "probability", "values.yes"]].tolist() == pytest.approx(
        ["yes", 0.24, 77.5]
    )
    together = solution.to_frame().loc["drill"]
    assert together["when.result"].tolist() == drill.index.get_level_values("result").tolist()
    assert together["choose"].tolist() == drill["choose"].tolist()


def test_a_cut_off_is_two_columns_of_numbers():
    frame = result_of("cut-off").to_frame()
    cut_off = result_of("cut-off").to_dict()["policies"]["treat"]["rules"][0]["when"]["score"][1]
    assert frame[["when.score.low", "when.score.high"]].to_numpy().tolist() == [
        [-math.inf, cut_off],
        [cut_off, math.inf],
    ]


def test_a_work_up_has_a_row_for_each_branch():
    first = result_of("work-up").to_frame().loc[1]
    assert dict(zip(first["branches.states"], first["branches.probability"])) == pytest.approx(
        {"clear": 0.69, "shadow": 0.31}
    )


def test_a_fitted_table_has_a_row_for_each_cell():
    fever = result_of("fit").to_frame().loc["fever"].set_index(["when.sick", "state"])
    assert fever.loc[("no", "yes")].to_dict() == pytest.approx({"probability": 1 / 4, "cases": 4})
    assert fever.loc[("yes", "yes")].to_dict() == pytest.approx({"probability": 2 / 3, "cases": 3})


def test_a_frame_has_the_rows_that_the_json_leaves_out():
    model = influence.from_dict(
        {
            "chance": {"count": {"states": list(range(1200)), "table": [1 / 1200] * 1200}},
            "decisions": {"bet": {"options": ["no", "yes"], "observes": ["count"]}},
            "utilities": {"gain": {"value": "(count - 99.5) * bet"}},
        }
    )
    solution = influence.solve(model)
    assert solution.to_dict()["policies"]["bet"]["truncated"]
    assert solution.to_frame()["choose"].value_counts().to_dict() == {"yes": 1100, "no": 100}


def test_many_options_widen_only_their_own_decisions_frame():
    solution = influence.solve("box", set={"max_draws": 50})
    assert solution.to_frame().filter(like="values.").columns.tolist() == ["values.accept", "values.reject"]
    assert solution.to_frame()["value"].iloc[0] == pytest.approx(solution.value)
    assert solution.policies[next(iter(solution.policies))].to_frame().filter(like="values.").shape == (1, 51)


def test_a_frame_past_the_limits_is_refused():
    solution = influence.solve("incoming-lot", max_memory="200MB")
    with pytest.raises(influence.LimitError, match="a data frame of 251,002 rules"):
        solution.to_frame()


def test_the_draws_are_those_that_the_json_sums_up():
    result = result_of("uncertainty")
    frame = result.to_frame()
    assert frame.index.tolist() == list(range(1, 101))
    assert frame["draw_cost"].tolist() == result.samples["draw_cost"].tolist()
    assert frame.filter(like="total:").max(axis=1).mean() == pytest.approx(result.to_dict()["value"]["mean"])
    held = result_of("held uncertainty")
    means = held.to_frame().mean()
    assert [means["value"], means["loss"]] == pytest.approx([held.to_dict()[key]["mean"] for key in ("value", "loss")])


def test_a_report_and_a_model_have_the_tables_of_their_answers():
    pd.testing.assert_frame_equal(result_of("report").to_frame(), result_of("solve").to_frame())
    pd.testing.assert_frame_equal(result_of("model").to_frame(), result_of("check").to_frame())
    pd.testing.assert_frame_equal(result_of("plan report").to_frame(), influence.plan_optimize("box").to_frame())
    assert result_of("belief report").to_frame()["probability"].tolist() == pytest.approx([1 / 3, 2 / 3])


def test_a_table_goes_back_into_a_model_and_is_the_users_own_to_change():
    table = result_of("table")
    document = influence.to_dict("oil")
    states = list(table.node.states)
    frame = table.to_frame()
    document["chance"]["result"] = {"states": states, "table": frame.iloc[::-1, ::-1]}
    assert influence.solve(influence.from_dict(document)).value == pytest.approx(22.5)
    frame.iloc[0, 0] = 9
    assert table.array.max() <= 1


def test_a_users_columns_are_kept_and_codes_stay_text(tmp_path):
    file = tmp_path / "lots.csv"
    file.write_text("Lot,Mass,action,drawn,found\n007,1.5,hold,3,0\n12,,ship,4,1\n")
    frame = influence.plan_decide("box", file).to_frame()
    assert frame["Lot"].tolist() == ["007", "12"]
    assert frame["Mass"].sum() == 1.5 and frame["drawn"].tolist() == [3, 4]
    assert frame["action"].tolist() == ["hold", "ship"] and "new_action" in frame and "new_drawn" not in frame


def test_a_users_numbers_are_read_as_her_file_or_frame_has_them(tmp_path):
    file = tmp_path / "lots.csv"
    file.write_text("Mass;drawn;found\n1,125;3;0\n2,5;4;1\n")
    lots = pd.DataFrame({"Mass": [1.125, 2.5], "drawn": [3, 4], "found": [0, 1]})
    for record in (file, lots):
        pd.testing.assert_frame_equal(influence.plan_decide("box", record).to_frame().iloc[:, :3], lots)


def test_the_lots_of_several_suppliers_are_those_of_the_export(tmp_path):
    file = tmp_path / "lots.csv"
    frame = influence.plan_decide(RECORD, plan="z1.4:II,1.0", by="Vendor", export=file).to_frame()
    columns = ["Received", "Vendor", "Lot size", "drawn", "found", "action"]
    pd.testing.assert_frame_equal(frame[columns], pd.read_csv(file)[columns])


def test_a_laboratorys_count_is_its_text_and_its_range():
    rows = result_of("microbial").to_frame().to_numpy().tolist()
    assert rows == [["<10", 0, 10, "within m"], ["1500", 1500, 1500, "above m"]]


def test_set_and_probabilities_read_a_series_by_its_labels():
    values = {"black_penalty": 40, "draw_cost": 0.5}
    assert influence.solve("tokens", set=pd.Series(values)).value == influence.solve("tokens", set=values).value
    shares = pd.Series(["tails", "tails", "tails", "heads"]).value_counts(normalize=True)
    model = influence.from_dict(
        {"chance": {"coin": {"states": COIN["chance"]["coin"]["states"], "probabilities": shares}}}
    )
    assert influence.query(model).posteriors["coin"] == {"heads": 0.25, "tails": 0.75}
    with pytest.raises(influence.InfluenceError, match="draw_cost"):
        influence.solve("tokens", set=pd.Series({"draw_cost": math.nan}))


def test_only_a_frame_needs_pandas():
    script = (
        "import sys; sys.modules['pandas'] = None\n"
        "import influence; result = influence.sweep('oil', 'test_cost'); print(result.charts); result.to_frame()"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.stdout == "['sweep-test_cost']\n"
    assert "a data frame needs pandas" in ran.stderr and "influence-diagrams[pandas]" in ran.stderr


def test_the_draws_under_a_requirement_average_to_the_results_figures():
    result = result_of("required uncertainty")
    frame = result.to_frame()
    assert frame["total: recommended"].mean() == pytest.approx(result.mean.value)
    assert (frame["P(total < -50) <= 1%"] <= 0.01).mean() == pytest.approx(result.chance_of_qualifying)
