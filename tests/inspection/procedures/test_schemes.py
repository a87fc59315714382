"""Schemes, against a clerk who follows their rules lot by lot."""

import csv
from collections import Counter

import numpy as np
import pytest
from pytest import approx

import influence
from tests.commands import run, run_json

Z14 = {"normal": (125, 3, 4), "tightened": (125, 2, 3), "reduced": (50, 1, 4)}  # level II, AQL 1.0, lots of 3,000
HOUSINGS = {
    "lot_size": 3000,
    "prior": "betabinomial(lot_size, 2, 130)",
    "max_draws": 20,
    "draw_cost": 1.2,
    "stage_cost": 30,
    "accept": "-40 * remaining",
    "reject": "-0.6 * (lot_size - drawn)",
}


class Z14Clerk:
    """Keeps the verdicts since the last switch, as the standard's text has it."""

    def __init__(self, may_reduce=True):
        self.severity, self.verdicts, self.may_reduce, self.discontinued = "normal", [], may_reduce, False

    def inspect(self, sample):
        n, accept, reject = Z14[self.severity]
        found, before = sample(n), self.severity
        self.verdicts.append(found < reject)
        if before == "normal" and self.verdicts[-5:].count(False) == 2:
            self.severity = "tightened"
        elif before == "normal" and self.may_reduce and self.verdicts[-10:] == [True] * 10:
            self.severity = "reduced"
        elif (before == "tightened" and self.verdicts[-5:] == [True] * 5) or (before == "reduced" and found > accept):
            self.severity = "normal"
        elif before == "tightened" and not self.discontinued:
            self.discontinued = self.verdicts.count(False) == 5
        if self.severity != before:
            self.verdicts = []
        return before, n, found, found < reject


class SkipLotClerk:
    def __init__(self, random):
        self.random, self.run = random, 0

    def inspect(self, sample):
        severity = "skipping" if self.run >= 5 else "normal"
        if severity == "skipping" and self.random.random() >= 0.25:
            return severity, 0, 0, True
        found = sample(125)
        self.run = self.run + 1 if found <= 3 else 0
        return severity, 125, found, found <= 3


def clerk_for(plan, random):
    return SkipLotClerk(random) if plan.startswith("skip") else Z14Clerk("no-reduced" not in plan)


def agrees(exact, simulated):
    """Whether a mean is within four standard errors, taken from batches since neighbouring lots are dependent."""
    batches = np.reshape(simulated, (40, -1)).mean(1)
    return abs(batches.mean() - exact) <= 4 * batches.std(ddof=1) / 40**0.5 + 2e-4 * abs(exact) + 1e-9


PLANS = ["z1.4:II,1.0", "z1.4:II,1.0,no-reduced", "skiplot:5,25%,125,3"]


@pytest.mark.parametrize("defective", [30, 51])
@pytest.mark.parametrize("plan", PLANS)
def test_curves_and_shares_agree_with_a_simulation(plan, defective):
    random = np.random.default_rng(1)
    clerk = clerk_for(plan, random)
    lots = [clerk.inspect(lambda n: random.hypergeometric(defective, 3000 - defective, n)) for _ in range(40_000)]
    severity, drawn, found, accepted = map(np.array, zip(*lots))
    (point,) = influence.plan_assess(plan, lot_size=3000, at=defective / 3000).to_dict()["points"]
    assert agrees(point["accept_probability"], accepted) and agrees(point["asn"], drawn)
    assert agrees(point["aoq"], accepted * (defective - found) / 3000)
    assert agrees(point["ati"], np.where(accepted, drawn, 3000))
    assert all(agrees(point[f"share_{name}"], severity == name) for name in Counter(severity.tolist()))


@pytest.mark.parametrize("plan", PLANS)
def test_the_cost_agrees_with_a_simulation(plan):
    random = np.random.default_rng(2)
    clerk, utilities, accepts = clerk_for(plan, random), [], []
    for defective in random.binomial(3000, random.beta(2, 130, 40_000)).tolist():
        _, n, found, accepted = clerk.inspect(lambda n, bad=defective: random.hypergeometric(bad, 3000 - bad, n))
        payoff = -40 * (defective - found) if accepted else -0.6 * (3000 - n)
        utilities.append(payoff - 1.2 * n - (30 if n else 0))
        accepts.append(accepted)
    (judged,) = influence.plan_optimize(influence.from_dict({"inspection": HOUSINGS}), against=plan).against
    assert agrees(judged.expected_utility, utilities) and agrees(judged.figures.accept_probability, accepts)


def test_discontinuation_agrees_with_a_simulation():
    random, stopped = np.random.default_rng(3), []
    for _ in range(4000):
        clerk = Z14Clerk()
        for _ in range(25):
            clerk.inspect(lambda n: random.binomial(n, 0.02))
        stopped.append(clerk.discontinued)
    (point,) = run_json("plan assess z1.4:II,1 --lot-size 3000 --model binomial --at 2% --lots-per-year 25")["points"]
    assert agrees(point["discontinuation_probability"], stopped)


def test_discontinuation_takes_seven_rejections():
    def chance(lots):
        result = influence.plan_assess("z1.4:II,1.0", lot_size=3000, at=1, lots_per_year=lots)
        return result.to_dict()["points"][0]["discontinuation_probability"]

    assert (chance(6), chance(7)) == (0, 1)


def test_the_look_up():
    result = run_json("plan assess 'Z1.4: ii, 1%' --lot-size 3000 --model binomial --at 0%,1%")
    assert (result["plan"]["name"], result["code_letter"]) == ("z1.4:II,1.0", "K")
    assert {name: (each["n"], each["accept"], each["reject"]) for name, each in result["severities"].items()} == Z14
    assert [each["asn"] for each in result["points"]] == approx([50, 90.11487325007991])


def test_a_sample_as_large_as_the_lot_is_full_inspection():
    result = influence.plan_assess("z1.4:II,0.10,no-reduced", lot_size=60, at=[0, 1 / 60])
    assert result.points.asn.tolist() == approx([60, 60])
    assert result.points.accept_probability.tolist() == approx([1, 0], abs=1e-12)
    assert "every unit is inspected" in str(result)


@pytest.mark.parametrize("plan", PLANS)
def test_decide_follows_the_clerk_through_a_dated_record(plan, tmp_path):
    random = np.random.default_rng(4)
    clerk = clerk_for(plan, random)
    lots = [clerk.inspect(lambda n: random.binomial(n, 0.014)) for _ in range(600)]
    rows = [f"{np.datetime64(18_000 + day, 'D')},{n},{found}" for day, (_, n, found, _) in enumerate(lots)]
    (tmp_path / "lots.csv").write_text("\n".join(["received,drawn,found", *random.permutation(rows)]))
    result = run_json(f"plan decide {tmp_path}/lots.csv --plan {plan} --lot-size 3000")
    assert [(lot["severity"], lot["action"] != "reject") for lot in result["lots"]] == [
        (lot[0], lot[3]) for lot in lots
    ]
    assert result["severity"] == clerk.inspect(lambda n: 0)[0]
    assert {lot[0] for lot in lots} == set(result["severities"])


def decide(lots, **options):
    return influence.plan_decide(lots, plan="z1.4:II,1.0", lot_size=3000, **options)


def test_between_the_numbers_on_reduced_a_lot_is_accepted_and_normal_returns():
    result = decide([(50, 2)], start="reduced")
    assert (result.action, result.severity, result.plan.name) == ("accept", "normal", "125,3")


def test_reduced_inspection_that_was_not_taken_up_counts_as_normal():
    assert decide([(125, 0)] * 12 + [(125, 3)]).severity == "reduced"
    result = decide([(125, 0)] * 12 + [(125, 4), (125, 4)])
    assert result.severity == "tightened" and "lot 11" in result.warnings[0]


def test_discontinuation_and_a_lot_under_way():
    assert "Acceptance is discontinued until" in str(decide([(125, 9)] * 7))
    assert not decide([(125, 9)] * 6).series[0].is_discontinued
    last = decide([(125, 0), (100, 1)]).series[0].lots[-1]
    assert (last.action, last.draw_next) == ("keep drawing", 25)
    with pytest.raises(influence.InfluenceError, match="lot 1: 1 found in 100 gives no verdict"):
        decide([(100, 1), (125, 0)])


def test_each_supplier_and_each_lot_size_has_its_own_plan(tmp_path):
    (tmp_path / "lots.csv").write_text(
        "Vendor,Lot size,drawn,found\nA,3000,125,4\nB,500,50,1\nA,5000,200,6\nB,500,50,0"
    )
    line = f"plan decide {tmp_path}/lots.csv --plan z1.4:II,1.0"
    assert "use --by Vendor" in run(line).stderr
    groups = run_json(f"{line} --by Vendor --export {tmp_path}/out.csv")["groups"]
    assert [(each["severity"], each["today"]["plan"]) for each in groups] == [
        ("tightened", "200,3"),
        ("normal", "50,1"),
    ]
    with open(tmp_path / "out.csv", encoding="utf-8-sig") as file:
        assert [row["action"] for row in csv.DictReader(file)] == ["reject", "reject", "accept", "accept"]
    assert "draw 200, and accept with 0 to 3 found" in run(f"{line} --by Vendor").stdout


def test_a_discontinuation_names_its_group(tmp_path):
    (tmp_path / "lots.csv").write_text("Vendor,drawn,found\n" + "V10,125,9\n" * 7 + "V9,125,0")
    result = decide(tmp_path / "lots.csv", by="Vendor")
    assert [each.labels for each in result.series] == [("V9",), ("V10",)]
    assert "acceptance at line 8 (V10)" in result.warnings[0]


def test_an_aql_above_ten_counts_defects():
    # Code letter C at AQL 100: 5 units with up to 10 defects on normal, and 8 on tightened.
    result = influence.plan_decide([(5, 10), (5, 11), (5, 14), (5, 8), (5, 9)], plan="z1.4:II,100", lot_size=20)
    assert [lot.action for lot in result.series[0].lots] == ["accept", "reject", "reject", "accept", "reject"]
    assert "tightened inspection; draw 5, and accept with 0 to 8" in str(result)
    with pytest.raises(influence.InfluenceError, match="more than the 125 drawn"):
        decide([(125, 126)])


def test_sizes_under_a_doubtful_heading_are_asked_about_and_all_faults_come_at_once(tmp_path):
    (tmp_path / "lots.csv").write_text("Vendor,Qty,drawn,found\nA,500,9,0\nB,500,8,0\nA,500,50,0\nB,500,50,0")
    line = f"plan decide {tmp_path}/lots.csv --plan z1.4:II,1.0 --by Vendor"
    assert "use --lot-size-column Qty" in run(line).stderr
    assert run(f"{line} --lot-size-column qty").stderr.count("the scheme draws 50") == 2


def test_a_scheme_from_another_result_is_looked_up_again_for_the_lot():
    scheme = influence.plan_assess("z1.4:II,1.0", lot_size=3000).plan
    assert influence.plan_assess(scheme, lot_size=500).plan.code_letter == "H"


def test_the_report_gives_a_scheme_s_yearly_cost(tmp_path):
    model = influence.from_dict({"inspection": HOUSINGS | {"lot_size": 200}})
    (judged,) = influence.plan_optimize(model, against="z1.4:II,1.0").against
    influence.report(model, tmp_path / "report.md", against="z1.4:II,1.0", lots_per_year=100_000)
    assert f"{-100_000 * judged.expected_utility:,.0f}" in (tmp_path / "report.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("drawn", [24, 25])
def test_a_test_of_wald_s_within_a_scheme_allows_for_the_inspection_s_errors(drawn):
    wald = "wald:1%,10%,0.05,0.1"
    actions = [
        influence.plan_decide("incoming-lot", drawn=drawn, found=0, plan=plan).action
        for plan in (wald, f"skiplot:5,25%,{wald}")
    ]
    assert actions == ["keep drawing" if drawn == 24 else "accept"] * 2  # a test with no errors accepts at 24
