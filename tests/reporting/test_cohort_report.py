"""What the report on a cohort model tells a health economist."""

import pytest

import influence
from influence.reporting.blocks import sections
from influence.reporting.layouts.terminal import to_text

MODEL = """
unit: EUR
parameters:
  threshold: 20000
  move: {dirichlet: {stay: 90, fall: 10}}
  ratio: {value: 0.5, range: [0.2, 1], distribution: "lognormal(log(0.5), 0.1)", correlation: {price: -0.4}}
  price: {value: 500, distribution: "normal(500, 50)"}
  life: {value: 1, distribution: "uniform(0.99, 1.01)"}
  extra: {value: 9000, distribution: "normal(9000, 10)"}
criteria: {cost: {unit: EUR, weight: -1}, health: {unit: QALY, weight: threshold}}
decisions: {care: {options: [usual, drug, cure]}}
utilities: {bill: {criterion: cost, parents: [care], table: [0, price, extra]}}
periods:
  count: 2
  formulas:
    ageing: {by_period: [0.25, 1]}
    third: 1 / 3
  chance:
    state:
      states: [well, dead]
      first: {table: [1, 0]}
      probabilities: {dead: "ageing * move.fall * (care != 'cure') * (ratio if care == 'drug' else 1)", well: rest}
  utilities: {years: {criterion: health, value: "life * (state == 'well')"}}
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("cohort") / "model.yaml"
    path.write_text(MODEL, encoding="utf-8")
    return influence.load(path)


def texts(report):
    return {first.text: " ".join(to_text(rest).split()) for first, *rest in sections(report.blocks())[1:]}


@pytest.fixture(scope="module")
def report(model):
    return texts(influence.report(model))


def test_the_recommendation_has_the_icers_and_the_chance_of_being_best(report, model):
    text = report["Recommendation"]
    assert "Its ICER is 10,000 EUR per QALY over usual. The next step up, to cure, has an ICER of 170,000" in text
    assert f"It is the best in {influence.uncertainty(model).choices['drug'].value:.0%} of 10,000 draws" in text
    assert "the spread of all 5 uncertain inputs" in text


def test_the_cheapest_strategy_has_no_icer_of_its_own(model):
    text = texts(influence.report(model, set={"threshold": 5000}, sections=["recommendation"]))["Recommendation"]
    assert "It is the cheapest strategy. The next step up, to drug, has an ICER of 10,000" in text


def test_the_trade_off_has_the_tornado_against_the_comparator(report):
    assert "Incremental net benefit of drug against usual: 500 EUR." in report["The trade-off"]
    assert "ratio 0.5 0.2 1 1,100 -500 1,600 0.75" in report["The trade-off"]


def test_a_certain_start_is_no_information(report, model):
    assert "The value of information" not in report
    assert influence.voi(model).gains == []


def test_the_assumptions_have_all_that_the_draws_and_the_cycles_rest_on(report):
    for text in ("a share of dirichlet(90, 10)", "-0.4 with price", "number of periods: 2", "1 0.25 2 1 A row holds"):
        assert text in report["Assumptions"]


def test_a_formula_is_drawn_with_few_digits(model, tmp_path):
    influence.report(model, output=tmp_path / "report.md", sections=["model"])
    assert "0.333333 " in (tmp_path / "report_files/diagram.svg").read_text(encoding="utf-8")


def test_the_risk_is_said_to_be_that_of_one_case(report):
    assert report["The risk"].startswith("This is how one case, such as one patient, may turn out.")
    assert "The doubt about the average itself is under 'Uncertain parameters'." in report["The risk"]
