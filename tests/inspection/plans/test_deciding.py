"""The advice for lots whose results are in."""

import csv

import numpy as np
import pytest
from pytest import approx

import influence
from influence.formats.spreadsheets.sheets import write_sheet
from tests.commands import run, run_json


def test_one_result():
    advice = run_json("plan decide box --drawn 5 --found 0")
    weights = (1 - np.arange(11) / 10) ** 5
    assert advice["conforming_probability"] == approx(weights[:2].sum() / weights.sum())
    assert advice["posterior"]["0"] == approx(1 / weights.sum())
    assert (advice["action"], advice["draw_next"]) == ("keep drawing", 2)
    assert [lot["action"] for lot in advice["lots"]] == ["keep drawing"]
    assert run_json("plan decide box --drawn 0 --found 0")["values"]["keep drawing"] == approx(9.495197178693774)


def test_advice_is_the_optimal_policy_s():
    plan = influence.plan_optimize("box").sequential.plan
    results = [(drawn, found) for drawn in plan.draws for found in range(drawn + 1)]
    names = {-1: "keep drawing", 0: "accept", 1: "reject"}
    expected = [names[int(plan.actions(drawn - 1, found))] for drawn, found in results]
    assert [each.action for each in influence.plan_decide("box", results).advice] == expected


def test_advice_by_a_given_plan():
    advice = influence.plan_decide("box", [(2, 0), (2, 2), (4, 0), (4, 1), (10, 1), (10, 2)], plan="4,0,2+6,1,2").advice
    go = "keep drawing"
    assert [each[2:4] for each in advice] == [
        (go, 2),
        ("reject", 0),
        ("accept", 0),
        (go, 6),
        ("accept", 0),
        ("reject", 0),
    ]


def test_a_file_of_lots_keeps_its_columns(tmp_path):
    lots, output = tmp_path / "today.xlsx", tmp_path / "advice.csv"
    write_sheet(
        lots, ["Lot", "Action", "drawn", "found"], [["007", "=1+1", 300, 0], ["008", "x", 300, 9], ["9", "", 300, 40]]
    )
    influence.plan_decide("food-safety", lots, export=output)
    header, *rows = csv.reader(output.read_text().splitlines())
    assert header[:5] == ["Lot", "Action", "drawn", "found", "new_action"]
    assert [row[:5] for row in rows] == [
        ["007", "'=1+1", "300", "0", "accept"],
        ["008", "x", "300", "9", "treat"],
        ["9", "", "300", "40", "destroy"],
    ]
    assert "would be lost" in run(f"plan decide food-safety {lots} --export {lots}").stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("box --drawn 3 --found 4", "4 found are more than the 3 drawn"),
        ("incoming-lot --drawn 6000 --found 4", "more than the lot of 5,000 holds"),
        ("box --drawn 30 --found 4", "--set max_draws=30"),
        ("box --drawn 3", "both drawn and found"),
        ("box --drawn 3 --found 1 --given defective=0", "impossible"),
    ],
)
def test_impossible_results_name_the_cause(line, words):
    result = run(f"plan decide {line}")
    assert (result.exit_code, words in result.stderr) == (1, True), result.stderr


def test_it_says_how_far_off_a_verdict_and_an_acceptance_are():
    def advice(drawn, found):
        return influence.plan_decide("box", drawn=drawn, found=found, plan="2,#,4+2,#,4+3,0,4+3,3,4").advice[0]

    assert (advice(0, 0).draw_next, advice(0, 0).draw_to_accept) == (4, 7)
    assert (advice(2, 1).draw_next, advice(2, 1).draw_to_accept) == (5, 8)
    assert (advice(7, 0).draw_next, advice(7, 0).draw_to_accept) == (0, None)


@pytest.mark.parametrize(
    ("drawn", "found", "action", "more"),
    [(40, 0, "keep drawing", 10), (60, 1, "accept", 0), (60, 2, "keep drawing", 90), (60, 4, "reject", 0)],
)
@pytest.mark.parametrize("prefix", ["", "skiplot:5,25%,"])
def test_a_count_within_a_stage_gets_a_verdict_that_is_beyond_doubt(prefix, drawn, found, action, more):
    result = run_json(f"plan decide incoming-lot --drawn {drawn} --found {found} --plan {prefix}50,1,4+100,3,4")
    assert (result["action"], result["lots"][0]["draw_next"]) == (action, more)
