"""Each command with each kind of model and of scenario: it works, or it is refused for a reason that is true."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

import influence
from influence.reporting.numbers import rounded
from tests.commands import run, run_json
from tests.web.support import app_of

FOLDER = Path(__file__).parent / "kinds"


class Kind(NamedTuple):
    """`hidden` is a chance node that no decision influences, and `late` one that the first decision does."""

    file: str
    hidden: str
    state: str
    decision: str
    option: str
    late: str


KINDS = {
    "network": Kind("network.yaml", "lot", "bad", "", "", ""),
    "diagram": Kind("diagram.yaml", "lot", "bad", "test", "yes", "gauge=fail"),
    "limited": Kind("diagram.yaml --memory limited", "lot", "bad", "test", "yes", "gauge=fail"),
    "forbidden": Kind("diagram.yaml --set strict=1", "lot", "bad", "test", "yes", "gauge=fail"),
    "periods": Kind("periods.yaml", "wear_1", "worn", "service_1", "yes", "wear_2=worn"),
    "inspection": Kind("inspection.yaml", "defective", "1", "drawn", "2", "found=1"),
    "continuous": Kind("continuous.yaml", "lot", "bad", "test", "yes", "gauge=1.5"),
    "workup": Kind("workup.yaml", "lot", "bad", "test", "yes", "gauge=fail"),
    "required": Kind("required.yaml", "lot", "bad", "test", "yes", "gauge=fail"),
    "imported": Kind("imported.xdsl", "lot", "bad", "test", "yes", "gauge=fail"),
}
COMMANDS = {
    "solve": "--export rules.csv",
    "query": "",
    "evaluate": "--policy policy.json",
    "voi": "",
    "sweep": "--vary {vary} --points 2",
    "tornado": "--points 2",
    "uncertainty": "--draws 4 --export draws.csv",
    "study": "--data 'normal(x, 1 / n)' --sizes 5 --draws 16",
    "risk": "",
    "frontier": "",
    "report": "-o report.xlsx --time-limit 2",
    "draw": "",
    "check": "",
    "relevance": "{hidden}",
    "table": "{hidden}",
    "plan optimize": "",
    "plan decide": "--drawn 2 --found 0",
    "convert": "copy.net",
}
SCENARIOS = {
    "plain": "",
    "given": "--given {hidden}={state}",
    "likelihood": "--likelihood {hidden}={weights}",
    "fixed": "--fix {decision}={option}",
    "late": "--given {late}",
    "fixed and late": "--fix {decision}={option} --given {late}",
}
FROM_THE_ARCS = ("check", "relevance")
AFTERWARDS = ("query", "draw")


def refusal(command, kind, scenario):
    """What the error must say, or None where the pairing must work."""
    if command == "convert":
        if scenario != "plain":
            return "a model file cannot hold"
        return {"forbidden": "forbidden", "workup": "no tests in any order", "required": "requirements"}.get(kind)
    if (
        kind == "required"
        and command in ("voi", "study", "tornado", "uncertainty", "frontier")
        and scenario == "fixed and late"
    ):
        return "picks out some"
    if (kind, command) == ("required", "frontier") and scenario != "late":
        return "changes with the weights"
    if command.startswith("plan"):
        if kind != "inspection":
            return "plans need a file with 'inspection'"
        return None if scenario in ("plain", "given", "likelihood") else "a plan settles the draws"
    if (kind, command) == ("imported", "study"):
        return "unknown name 'x'"
    if kind == "network" and command in ("study", "voi", "sweep", "tornado", "uncertainty", "risk"):
        return "no utilities"
    if (kind, command) == ("network", "evaluate"):
        return "unknown decision 'test'; there is none"
    if (command, kind) == ("table", "limited"):
        return "leave out --memory"
    if command == "table" and scenario != "plain":
        return "would change nothing"
    if (command, scenario) == ("relevance", "given"):
        return "is known, so nothing can tell more"
    if command == "frontier" and kind in ("network", "periods", "inspection", "imported"):
        return "criteria"
    if (kind, command) == ("imported", "uncertainty"):
        return "no parameter"
    if scenario == "late" and command not in (*FROM_THE_ARCS, *AFTERWARDS) and (command, kind) != ("solve", "periods"):
        return "cannot be known before every decision"
    return None


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = shutil.copytree(FOLDER, tmp_path_factory.mktemp("pairings"), dirs_exist_ok=True)
    assert run(f"convert {path}/diagram.yaml {path}/imported.xdsl").exit_code == 0
    return path


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("command", COMMANDS)
def test_it_works_or_says_why_not(command, kind, folder, monkeypatch):
    monkeypatch.chdir(folder)
    own = KINDS[kind]
    Path("policy.json").write_text(json.dumps({own.decision or "test": {"value": own.option}}))
    words = own._asdict() | {"weights": "1,2,3,4" if kind == "inspection" else "1,2"}
    words["vary"] = "lot[bad]=0.1:0.2" if kind == "imported" else "x"
    wrong = []
    for at, (scenario, options) in enumerate(SCENARIOS.items()):
        if kind == "network" and ("{decision}" in options or "{late}" in options):
            continue
        reason = refusal(command, kind, scenario)
        # Both layouts for the plain question; they take turns at the rest.
        for layout in ["", "--json"][at % 2 :][: 1 if at else 2]:
            line = f"{command} {own.file} {COMMANDS[command]} {options} {layout}".format(**words)
            result = run(line)
            if bool(result.exit_code) != bool(reason) or (reason and reason not in result.stderr):
                wrong.append(f"{line}: {result.stderr or 'it works'}")
            elif not reason:
                assert result.stdout and "nan" not in result.stdout.lower().split()
                if layout and command != "draw":
                    assert {"notes", "warnings"} <= json.loads(result.stdout).keys()
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("kind", KINDS)
def test_a_node_is_fitted_afresh_in_every_kind_that_has_its_own_tables(kind, folder, monkeypatch):
    monkeypatch.chdir(folder)
    own = KINDS[kind]
    Path("cases.csv").write_text("lot,wear_1,wear_2,service_1,defective\nbad,worn,worn,no,1\n")
    result = run(f"fit {own.file.split()[0]} cases.csv --node {own.hidden.removesuffix('_1')} -o fitted.yaml --json")
    if kind == "inspection":
        assert "no tables to fit" in result.stderr
    else:
        assert json.loads(result.stdout)["output"] == "fitted.yaml"
        assert (
            "counts" in Path("fitted.yaml").read_text() and result.exit_code == run("query fitted.yaml").exit_code == 0
        )


@pytest.mark.parametrize("kind", KINDS)
def test_the_explorer_takes_every_scenario(kind, folder):
    own = KINDS[kind]
    options = {"memory": "limited"} if kind == "limited" else {}
    client = app_of(folder / own.file.split()[0], **options).test_client()
    queries = ["", f"given.{own.hidden}={own.state}"]
    queries += [f"given.{own.late}", f"fix.{own.decision}={own.option}&given.{own.late}"] * bool(own.late)
    for query in queries:
        state = client.get(f"/state?{query}" + "&set.strict=1" * (kind == "forbidden")).json
        assert "errors" not in state and state["nodes"] and state["value"]


def test_a_named_formula_is_not_counted_as_a_chance_node():
    checked = run_json(f"check {FOLDER}/continuous.yaml")
    assert checked["counts"] == {"chance": 2, "decision": 2, "utility": 2, "formula": 1, "arcs": 7}
    assert checked["nodes"]["worth"]["kind"] == "formula"
    assert "2 utility nodes, 1 named formula and 7 arcs" in run(f"check {FOLDER}/continuous.yaml").stdout


@pytest.mark.parametrize("kind", ["workup", "continuous"])
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_an_export_keeps_the_rules_beside_a_flowchart(kind, suffix, tmp_path):
    model = influence.to_dict(influence.load(FOLDER / f"{kind}.yaml"))
    model["chance"]["mark"] = {"states": ["no", "yes"], "parents": ["lot"], "table": [[0.9, 0.1], [0.2, 0.8]]}
    model["chance"]["supplier"] = {"states": ["usual", "new"], "table": [0.5, 0.5]}
    model["decisions"]["ship"]["tests"] = {"mark": {}}
    model["decisions"]["test"]["observes"] = ["supplier"]
    model["utilities"] = {"outcome": model["utilities"]["outcome"]}
    model["utilities"]["fee"] = {"criterion": "cost", "value": "(0.1 if supplier == 'usual' else 90) * test"}
    model = influence.from_dict(model | {"memory": "limited"})
    solution = influence.solve(model, export=tmp_path / f"steps.{suffix}")
    assert [rule.choose for rule in solution.policies["test"].rules()] == ["yes", "no"]
    again = influence.evaluate(model, tmp_path / f"steps.{suffix}")
    assert again.expected_utility == pytest.approx(solution.expected_utility, abs=solution.error or 1e-9)


def test_a_parameter_that_cannot_be_read_has_one_fault(tmp_path):
    (tmp_path / "m.yaml").write_text("parameters:\n  p: 0,5\n  q: 2 * p\nutilities:\n  u: {value: q}")
    assert run(f"check {tmp_path}/m.yaml").stderr.count("Error:") == 1


def test_information_is_valued_before_a_workup_and_before_a_single_period(tmp_path):
    assert "Value of seeing lot before deciding on ship" in run(f"voi {FOLDER}/workup.yaml lot --before ship").stdout
    once = (FOLDER / "periods.yaml").read_text().replace("count: 2", "count: 1").replace(", observes: [wear]", "")
    (tmp_path / "once.yaml").write_text(once.replace("(25 if service else 0)", "service * (2 * (wear == 'good') - 1)"))
    assert "With the information" in run(f"voi {tmp_path}/once.yaml wear --before service").stdout


def test_two_routes_to_one_amount_read_alike_in_a_sentence():
    assert rounded(75.25000000000001) == rounded(75.25) == rounded(75.24999999999999)
