"""Rules as they are printed, read back and followed."""

import re
from math import comb

import pytest
from pytest import approx

import influence
from influence.inspection.plans.notation import parse_plan
from influence.inspection.plans.stage_rules import rule_sentence
from influence.reporting.blocks import Table, sections
from influence.reporting.views.inspection import plan_rules
from tests.inspection.support import model_of, staged_inspection

ZERO_TOLERANCE = {
    "lot_size": 2000,
    "prior": "mixture(0.98, 0, 0.02, betabinomial(lot_size, 2, 60))",
    "sensitivity": 0.9,
    "specificity": 0.9995,
    "max_draws": 150,
    "draw_cost": 10,
    "stage_cost": 60,
    "accept": "forbidden if found > 0 else -5000 * remaining",
    "reject": {"treat": "-22000 - 200 * remaining", "destroy": -40000},
}
BLOCKS = [*map(staged_inspection, range(33)), *(staged_inspection(seed) | {"stage_cost": 0} for seed in range(11))]


def counts_in(text, most=10**4):
    counts = set()
    for low, high, more in re.findall(r"(\d+)(?: to (\d+)|( or more))?", text or ""):
        counts.update(range(int(low), (most if more else int(high or low)) + 1))
    return counts


def read_table(table):
    """For each number drawn and count, the verdict or else the units to draw next."""
    titles, rules = [column.title.lower() for column in table.columns], {}
    batch = re.search(r"Each batch is (\d+)", table.note)
    step = int(batch[1]) if batch else 1
    ends = [(drawn, row) for row in table.rows for drawn in sorted(counts_in(row[0]))[::step]]
    for (drawn, row), following in zip(ends, [*(drawn for drawn, _ in ends[1:]), 10**4]):
        for title, cell in zip(titles[1:], row[1:]):
            if sized := re.findall(r"(\d+): (\d+) more", cell):
                stated = {int(found): int(size) for found, size in sized}
            else:
                stated = dict.fromkeys(counts_in(cell, drawn), following - drawn if title == "keep drawing" else title)
            assert not any((drawn, found) in rules for found in stated)
            rules |= {(drawn, found): rule for found, rule in stated.items()}
    return ends[0][0], rules


def followed(lot, first, rules):
    """The expected utility of these rules, and the counts at which they are used."""
    orders, utility, used = {(first, found): 1.0 for found in range(first + 1)}, -lot.stage_cost, {}
    while orders:
        drawn, found = state = min(orders)
        reach = orders.pop(state)
        if not lot.possible[state]:
            continue
        rule = used[state] = rules[state]
        if isinstance(rule, str):
            payoff = lot.payoffs[lot.verdicts.index(rule), drawn, found]
            utility += reach * lot.chance[state] * (payoff - lot.draw_cost * drawn)
            continue
        utility -= reach * lot.chance[state] * lot.stage_cost
        for later in range(found, found + rule + 1):
            share = comb(drawn, found) * comb(rule, later - found) / comb(drawn + rule, later)
            orders[drawn + rule, later] = orders.get((drawn + rule, later), 0) + reach * share
    return utility, used


@pytest.mark.parametrize("batch", [None, 4])
@pytest.mark.parametrize("block", [*BLOCKS, ZERO_TOLERANCE], ids=lambda block: "")
def test_the_bench_table_earns_the_figure_shown_and_is_what_decide_follows(block, batch):
    model = model_of(block)
    result = influence.plan_optimize(model, batch=batch)
    for judged in (result.single, result.double, result.sequential):
        if judged.plan.most_draws:
            first, rules = read_table(plan_rules.bench_table(judged.plan, result.lot))
            utility, used = followed(result.lot, first, rules)
            assert utility == approx(judged.expected_utility, abs=1e-7)
            if judged is result.sequential or (judged is result.best and not batch and block["stage_cost"]):
                advice = influence.plan_decide(model, [(0, 0), *used], batch=batch).advice
                assert [each.draw_next or each.action for each in advice] == [
                    until_a_verdict(used | {(0, 0): first}, *state) for state in [(0, 0), *used]
                ]


def until_a_verdict(rules, drawn, found):
    """The table's verdict, or else the units that it draws from here whatever they show."""
    size, counts = drawn, {found}
    while len(steps := {rules[size, count] for count in counts}) == 1 and isinstance(more := steps.pop(), int):
        size += more
        counts = {count + new for count in counts for new in range(more + 1) if (size, count + new) in rules}
    return size - drawn or rules[drawn, found]


@pytest.mark.parametrize("block", [*BLOCKS, ZERO_TOLERANCE], ids=lambda block: "")
def test_a_sentence_says_what_the_table_does(block):
    result = influence.plan_optimize(model_of(block))
    for plan in (result.single.plan, result.double.plan, result.sequential.plan):
        sentence = rule_sentence(plan, result.lot)
        if not plan.most_draws or "at a time" in sentence or "in stages" in sentence:
            continue
        first, rules = read_table(plan_rules.bench_table(plan, result.lot))
        used = followed(result.lot, first, rules)[1]

        def said(pattern, sentence=sentence):
            match = re.search(pattern, sentence)
            return counts_in(match and match[1])

        assert said(r"^draw (\d+)") == {first}
        for (drawn, found), rule in used.items():
            if drawn == first:
                assert (found in said(r"accept with ([^;]*) found")) == (rule == "accept")
                assert (found in said(r"; with (.*) found")) == isinstance(rule, int)
            elif len(plan.draws) == 2:
                assert said(r"draw (\d+) more") == {drawn - first}
                assert (found in said(r"accept with ([^;]*) in all")) == (rule == "accept")
        if totals := said(r"accept with ([^;]*) in all"):
            assert max(totals) >= min(said(r"; with (.*) found"))


@pytest.mark.parametrize("block", [*BLOCKS[::8], ZERO_TOLERANCE | {"stage_cost": 0}], ids=lambda block: "")
def test_the_table_in_a_report_earns_the_figure_of_its_plan(block):
    result = influence.plan_optimize(model_of(block))
    blocks = influence.report(model_of(block), time_limit=3).blocks()
    pages = [rest for first, *rest in sections(blocks)[1:] if first.text == "At the bench"]
    assert bool(pages) == bool(result.best.plan.most_draws)
    for page in pages:
        first, rules = read_table(next(block for block in page if isinstance(block, Table)))
        assert followed(result.lot, first, rules)[0] == approx(result.best.expected_utility, abs=1e-7)


def test_a_long_bench_table_has_every_row():
    plan = parse_plan("+".join(f"5,{stage},{stage + (3 if stage < 79 else 1)}" for stage in range(80)))
    table = plan_rules.bench_table(plan)
    assert (len(table.rows), table.rows[-1][0]) == (80, "400")


def test_no_rule_promises_an_acceptance_that_cannot_come():
    result = influence.plan_optimize(model_of(ZERO_TOLERANCE))
    assert rule_sentence(result.double.plan, result.lot).endswith("draw 88 more and then choose the disposal")
    assert [row[1] for row in plan_rules.bench_table(result.double.plan, result.lot).rows] == ["0", "-"]


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("20,1,2+30,3,4", "draw 20, and accept with 0 to 1 found"),
        ("20,1,4+30,1,2", "draw 20 and accept with 0 to 1 found; with 2 to 3 found, draw 30 more and then reject"),
        ("10,0,3+10,1,3+50,2,3", "draw in stages, up to 70, until the count settles it"),
    ],
)
def test_the_sentence_of_a_typed_plan(text, sentence):
    assert rule_sentence(parse_plan(text)) == sentence


def test_json_and_the_chart_have_the_sizes_of_an_adaptive_plan():
    result = influence.plan_optimize("incoming-lot", set={"stage_cost": 100, "max_draws": 400})
    best = result.to_dict()["sequential"]
    assert (best["adaptive"], best["batch"], best["plan"]) == (True, None, None)
    stated = {(stage["drawn"], each["found"]): each["draw"] for stage in best["stages"] for each in stage["draw_next"]}
    rules = read_table(plan_rules.bench_table(result.best.plan, result.lot))[1]
    assert stated == {state: rule for state, rule in rules.items() if isinstance(rule, int)}
    assert b"Keep drawing" in plan_rules.rule_chart(result.best.plan).render("svg")
