import csv
import hashlib
import re
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from attrs import evolve

import influence
from influence.engine import Outcome
from influence.formats import shipped_models
from influence.reporting.blocks import Figure, Heading, Paragraph, Table, sections
from influence.reporting.layouts.html import to_page
from influence.reporting.layouts.terminal import to_text
from influence.reporting.views.results.recommendation import recommendation
from tests.commands import run
from tests.reference import random_diagram, random_evidence
from tests.reporting.support import AWKWARD, Page, svg_texts

CASES = Path(__file__).parents[1] / "cases"


def parts(model, **options):
    """Each section's blocks by its title."""
    return {first.text: rest for first, *rest in sections(influence.report(model, **options).blocks())[1:]}


def advised(model, **options):
    return " ".join(block.text for block in recommendation(influence.solve(model, **options))).replace("\n", " ")


@pytest.fixture(scope="module")
def tokens():
    return parts("tokens", policy=CASES / "policies/five-draws.yaml")


def test_the_sections_come_in_order(tokens):
    assert list(tokens) == [
        *("Recommendation", "The model", "The strategy", "What a result would tell you", "The risk"),
        *("The value of information", "When the advice would change", "Uncertain parameters", "Assumptions"),
    ]


def test_each_section_has_its_figures(tokens):
    expected = {
        "The strategy": ["negative accept 13.56% 70.2 -2.5", "five-draws 6.288 1.073"],
        "What a result would tell you": ["0 9.09% 67.05% 0.00%"],
        "The risk": ["Mean 7.36 6.29"],
        "The value of information": ["Number of black tokens before deciding on Sample size would add 5.37 points"],
        "When the advice would change": ["until 0.46456"],
        "Uncertain parameters": ["EVPI"],
        "Assumptions": ["(1 - black / tokens) ** sample_size", "uniform(30, 90)", influence.__version__],
    }
    for title, texts in expected.items():
        assert not [text for text in texts if text not in " ".join(to_text(tokens[title]).split())]
    assert all(block.alt for blocks in tokens.values() for block in blocks if isinstance(block, Figure))
    (tree,) = [block for block in tokens["Assumptions"] if isinstance(block, Figure)]
    assert {"verdict", "accept", "clean_value - black_penalty * black"} <= set(svg_texts(tree.render("svg")))


@pytest.mark.parametrize(
    ("model", "options", "sentence"),
    [
        (
            "tokens",
            {},
            "Sample size: choose 10. Verdict: if Test result is negative, choose accept; if positive, choose",
        ),
        ("tokens", {}, "worth 7.36 points. The next best, 5 for Sample size, is worth 1.07 points less."),
        ("tokens", {"fix": {"sample_size": 5}}, "no strategy with the fixed choices does better"),
        (
            "oil",
            {"fix": {"test": "yes"}},
            "closest call is when Test result is diffuse: there, yes for Drilling is worth 30.5",
        ),
        ("oil", {"set": {"test_cost": 12.5}}, "is just as good"),
        ("oil", {"risk_tolerance": 100}, "as good as a sure"),
        ("pigs", {}, "if the other rules stay as they are"),
        ("pigs-recall", {}, "Test in month 2 is positive, choose yes; otherwise choose no."),
        ("box", {}, "no single-sample plan does better"),
        ("pump", {}, "Action, in periods 2 to 10: if Reading is ok or none, choose run;"),
        ("box", {}, "if Positives found is 0, choose accept; if 1 to 8, choose reject."),
    ],
)
def test_the_recommendation_is_in_plain_sentences(model, options, sentence):
    assert sentence in advised(model, **options)


def test_a_bounded_answer_is_not_called_optimal():
    solution = influence.solve("tokens")
    bounded = evolve(solution, outcome=Outcome(solution.value, solution.value + 1, solution.strategy))
    text = to_text(recommendation(bounded))
    assert "optimal" not in text
    assert "No strategy is worth more than 8.3608 points: the gap is at most 1 points." in text


def test_a_network_gets_a_belief_report():
    found = parts("tokens-belief", given={"sample_size": 25, "result": "negative"})
    assert list(found) == ["What to believe", "The model", "Assumptions"]
    assert "the chance of '0' rose from 9.1% to 93%." in found["What to believe"][0].text


def test_an_inspection_gets_its_plans_and_a_page_for_the_bench():
    blocks = influence.report("box", against="3,0", time_limit=5).blocks()
    assert Heading("At the bench", own_page=True) in blocks
    assert "Yours: 3,0" in to_text(blocks)
    names = [block.name for block in blocks if isinstance(block, Figure)]
    assert {"plan-rule", "plan-oc", "plan-asn", "plan-aoq"} <= set(names)
    assert len(set(names)) == len(names)


def test_plans_do_not_apply_once_the_sample_is_fixed():
    assert "plan optimize" not in str(influence.report("box", fix={"drawn": 5}, time_limit=5))


def test_what_would_cost_too_much_is_named_with_its_command():
    left_out = parts("pump", set={"months": 9}, time_limit=50)["Left out"]
    commands = [block.text for block in left_out if block.role == "code"]
    assert any(command.startswith("influence uncertainty pump --set months=9") for command in commands)


def test_the_pump_has_its_uncertain_parameter_by_default():
    sections = parts("pump")
    assert "Uncertain parameters" in sections and "Left out" not in sections


def test_any_diagram_gets_a_report():
    reported = 0
    for seed in range(40):
        document = random_diagram(seed, "limited" if seed % 3 == 0 else "perfect", forbidden=seed % 2)
        options = random_evidence(document, seed) | {"risk_tolerance": 5 if seed % 5 == 0 else None}
        model = influence.from_dict(document)
        try:
            influence.solve(model, **options)
        except influence.InfluenceError as error:
            assert "impossible" in str(error) or "forbidden" in str(error)
            continue
        report = influence.report(model, **options)
        reported += 1
        text = to_text(report.blocks())
        assert "Left out" not in text
        assert not {"nan", "inf", "-inf", "nan%"} & set(text.split())
    assert reported >= 30


def test_its_own_command_keeps_the_tolerance():
    assert "--tolerance 1%" in str(influence.report("cutoff", tolerance="1%"))


def test_its_own_command_gives_the_same_bytes(tmp_path, monkeypatch):
    (tmp_path / "private").mkdir()
    source = shutil.copy(shipped_models()["oil"], tmp_path / "private/my well.yaml")
    influence.report(
        source, tmp_path / "a.html", set={"test_cost": 5}, likelihood={"oil": [1, 2, 3]}, risk_tolerance=400
    )
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    *_, digest, command = Page(page).texts["pre"]
    assert digest == f"{hashlib.sha256(source.read_bytes()).hexdigest()}  my well.yaml"
    assert "private" not in page
    monkeypatch.chdir(source.parent)
    assert run(command.removeprefix("influence ")).exit_code == 0
    assert Path("a.html").read_text(encoding="utf-8") == page


def test_a_model_changed_in_python_is_not_passed_off_as_its_file():
    model = influence.load("coins")
    assert "influence report coins" in str(influence.report(model))
    assert "The model came from Python" in str(influence.report(evolve(model, title="Other coins")))


def test_awkward_names_in_every_format(tmp_path):
    names = set(influence.load(AWKWARD).diagram.nodes["switch"].states)
    report = influence.report(AWKWARD, tmp_path / "r.xlsx")
    cells = [cell for sheet in openpyxl.load_workbook(tmp_path / "r.xlsx") for row in sheet for cell in row]
    assert names <= {cell.value for cell in cells if cell.data_type == "s"}
    page = Page(report.to_html())
    assert names <= set(page.texts["td"])
    assert names <= set(svg_texts(page.images[0][0]))


def test_a_large_model_gives_a_bounded_page():
    chain = {
        f"n{at}": {"states": ["a", "b"], "parents": [f"n{at - 1}"], "table": [[0.9, 0.1], [0.2, 0.8]]}
        for at in range(1, 400)
    }
    model = influence.from_dict({"chance": {"n0": {"states": ["a", "b"], "table": [0.5, 0.5]}, **chain}})
    html = influence.report(model, given={"n300": "b"}).to_html()
    page = Page(html)
    assert len(html) < 200_000
    assert "n300" in svg_texts(page.images[0][0])
    assert page.texts["td"][0] in ("n299", "n301")
    assert re.search(r"3[89]\d more nodes are left out", page.text)


def test_a_large_policy_is_abridged_and_written_whole_beside_the_report(tmp_path):
    seen = {name: {"states": {"from": 1, "to": 110}, "distribution": "uniform()"} for name in "ab"}
    utility = {"parents": ["a", "b", "act"], "table": np.random.default_rng(0).random((110, 110, 2))}
    decisions = {"act": {"options": ["=no", "yes"], "observes": ["a", "b"]}}
    model = influence.from_dict({"chance": seen, "decisions": decisions, "utilities": {"u": utility}})
    blocks = influence.report(model).blocks(rules="big_files/rules.csv")
    assert max(len(block.rows) for block in blocks if isinstance(block, Table)) <= 24
    assert Paragraph("Every rule is in big_files/rules.csv, beside this report.", "note") in blocks
    assert len(to_page(blocks)) < 300_000
    influence.report(model, tmp_path / "big.xlsx")
    rules = tmp_path / "big_files/rules.csv"
    assert len(list(csv.reader(rules.read_text().splitlines()))) == 12_101
    assert influence.evaluate(model, rules).regret == 0
    with pytest.raises(influence.InfluenceError, match="is an input"):
        influence.report(model, tmp_path / "big.xlsx", policy=rules)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("coins -o r.pdf", "print the HTML from a browser"),
        ("coins -o missing/r.md", "cannot write it"),
        ("model.yaml -o link.html", "is an input"),
        ("oil -o r.html --against 5,0", "plans need a file with 'inspection'"),
        ("box -o r.html --against five", "five"),
        ("tokens -o r.html --given result=negative", "--fix sample_size"),
        ("tokens-belief -o r.html --given black=0 --given result=positive", "impossible"),
        ("coins -o taken.md", "cannot write it"),
    ],
)
def test_a_refusal_leaves_every_file_as_it_was(tmp_path, monkeypatch, line, message):
    monkeypatch.chdir(tmp_path)
    shutil.copy(shipped_models()["coins"], "model.yaml")
    Path("link.html").symlink_to("model.yaml")
    for name in ("r.html", "taken_files"):
        Path(name).write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run(f"report {line}")
    assert (result.exit_code, message in result.stderr) == (1, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
