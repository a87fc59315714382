"""Whole jobs, as a new user does them: what the results must say to be of use."""

import csv
import shutil
from pathlib import Path

import pytest

import influence
from influence.reporting.numbers import rounded
from tests.commands import run, run_json
from tests.reporting.support import NAMES, named_model, svg_texts

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
TWO_TESTS = """\
parameters:
  prevalence: {label: Prevalence, value: 0.15, range: [0.01, 0.6]}
chance:
  disease: {states: [yes, no], probabilities: {yes: prevalence, no: rest}}
  ecg: {label: ECG, states: [pos, neg], parents: [disease], table: [[0.7, 0.3], [0.2, 0.8]]}
  ct:
    states: [pos, neg, none]
    parents: [disease, scan]
    table: [[[0.95, 0.05, 0], [0, 0, 1]], [[0.1, 0.9, 0], [0, 0, 1]]]
decisions:
  scan: {label: "Scan?", options: [yes, no], observes: [ecg]}
  treat: {options: [yes, no], observes: [ct]}
utilities:
  health: {value: (8 if treat else 4) if disease else (9.5 if treat else 10)}
  harm: {value: -0.05 if scan else 0}
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True))


def recommendation(model, **options):
    return str(influence.report(model, time_limit=3, **options)).partition("The model")[0]


def test_a_report_says_what_changing_the_plan_saves():
    run("init lot.yaml --inspection")
    plans = run_json("plan optimize lot.yaml --against 'n=200, Ac=5'")
    yours = plans["against"][0]
    assert (yours["n"], yours["c"]) == (200, 5)
    best, single = (plans[kind]["expected_utility"] - yours["expected_utility"] for kind in ("sequential", "single"))
    text = recommendation("lot.yaml", against="200,5")
    assert f"Changing from your plan 200,5 saves {rounded(best)} euros a lot" in text
    assert f"A simpler change saves {rounded(single)} euros a lot: draw {plans['single']['n']}," in text


def test_a_plan_that_is_best_already_is_kept():
    best = run_json("plan optimize box --set stage_cost=5")["single"]
    assert "Keep your plan" in run(f"plan optimize box --set stage_cost=5 --against {best['plan']}").stdout


def test_a_report_says_what_changing_the_policy_gains():
    text = recommendation("tokens", policy=["five-draws.yaml", {"sample_size": {"value": 10}}])
    assert "Changing from your policy five-draws gains 1.07 points." in text
    assert "policy 2 does at least as well" in text


@pytest.mark.parametrize(
    ("header", "named"),
    [
        ("Sample size,Defects found,Lot", ['--drawn-column "Sample size"', '--found-column "Defects found"']),
        ("Qty inspected,SAMPLE_QTY,found", ['--drawn-column "Qty inspected"', "--drawn-column SAMPLE_QTY"]),
        ("drawn,Qty rejected,Defect code", ['--found-column "Qty rejected"']),
        ("Lot size,Inspected by,Sample ID", ["--drawn-column HEADING", "--found-column HEADING"]),
    ],
)
def test_other_headings_point_to_their_options(header, named):
    Path("lots.csv").write_text(f"{header}\n200,1,1\n")
    refusal = run("plan fit lots.csv").stderr
    assert [each for each in named if each in refusal] == named
    assert refusal.count("-column") == len(named)


def test_the_advice_flips_in_the_readers_words():
    Path("medical.yaml").write_text(TWO_TESTS)
    # After a negative ECG, scanning gains 3.8 on the ill, loses 0.05 on the healthy, and costs 0.05.
    odds = 0.1 / 3.75 * 0.8 / 0.3
    lines = [" ".join(line.split()) for line in run("sweep medical.yaml --vary prevalence").stdout.splitlines()]
    assert f"{odds / (1 + odds):.5f} 9.7573 Scan? yes instead of no when ECG = neg" in lines
    assert "yes if ECG = pos; no if ECG = neg" in run("tornado medical.yaml").stdout
    assert "chance of a loss" not in run("risk medical.yaml").stdout.lower()


def test_switching_points_keep_the_digits_that_tell_them_apart():
    model = influence.Builder().parameter("x", 1e6).decision("d", ["a", "b"])
    model = model.utility("u", parents=["d"], table=["x", 1_000_000.25]).build()
    assert "1,000,000.25 " in str(influence.sweep(model, "x=1000000:1000001")).partition("Switching points")[2][:300]


def test_a_common_trend_is_taken_off_a_sweeps_chart():
    for model, parameter, title in [("screening", "willingness", "Gain over none"), ("oil", "test_cost", "Expected")]:
        influence.sweep(model, parameter, points=5, plot="chart.svg")
        assert any(text.startswith(title) for text in svg_texts(Path("chart.svg").read_bytes()))


def test_a_network_is_sent_on_to_query():
    assert "influence query" in (text := run("solve dragon").stdout) and "optimal" not in text


def test_unordered_decisions_remember_nothing():
    Path("pair.xdsl").write_text(
        '<smile version="1.0" id="pair"><nodes>'
        '<cpt id="c"><state id="no"/><state id="yes"/><probabilities>0.5 0.5</probabilities></cpt>'
        '<decision id="a"><state id="no"/><state id="yes"/><parents>c</parents></decision>'
        '<decision id="b"><state id="no"/><state id="yes"/></decision>'
        '<utility id="u"><parents>a b</parents><utilities>0 1 2 3</utilities></utility></nodes></smile>'
    )
    assert "Remembers" not in run("check pair.xdsl").stdout
    assert run_json("check pair.xdsl")["decisions"]["b"]["remembers"] == []


def test_every_question_warns_of_a_test_that_nobody_sees():
    Path("blind.yaml").write_text(TWO_TESTS.replace(", observes: [ct]", ""))
    for command in ("solve", "voi", "tornado", "risk"):
        assert "no decision observes it" in run_json(f"{command} blind.yaml")["warnings"][0]


@pytest.mark.parametrize("file", ["rules.csv", "rules.xlsx"])
def test_awkward_names_survive_an_export(file):
    model = named_model()
    influence.solve(model, export=file)
    assert influence.evaluate(model, file).expected_utility == pytest.approx(1)


def test_awkward_names_stay_text_in_csv():
    influence.solve(named_model(), export="rules.csv")
    with open("lots.csv", "w", encoding="utf-8", newline="") as file:
        names = [*NAMES, "@SUM(A1)", "+1+1", "-x", 'a,"b";c', "two\nlines"]
        csv.writer(file).writerows([["lot", "drawn", "found"], *([name, 1, 0] for name in names)])
    influence.plan_decide("box", "lots.csv", export="advice.csv")
    for path, column, texts in [("rules.csv", "choose", NAMES), ("advice.csv", "lot", names)]:
        with open(path, encoding="utf-8-sig", newline="") as file:
            written = [row[column] for row in csv.DictReader(file)]
        assert written == [f"'{text}" if text[0] in "=+-@" else text for text in texts]
