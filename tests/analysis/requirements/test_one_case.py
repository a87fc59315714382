"""Evidence that picks out a case: the advice is that of the strategy for all cases."""

import pytest

import influence

CATCH = "P(treat | sick) >= 90%"


def clinic(**decision):
    model = influence.Builder().parameter("harm", 30).chance("sick", ["no", "yes"], table=[0.9, 0.1])
    for name, false, true in [("marker", 0.3, 0.85), ("signs", 0.2, 0.6), ("scan", 0.02, 0.9)]:
        model.chance(name, ["low", "high"], parents=["sick"], table=[[1 - false, false], [1 - true, true]])
    model.decision("treat", ["no", "yes"], **decision)
    return model.utility("outcome", value="treat * (100 * sick - harm)").build()


WORKUP = clinic(tests={"marker": {"cost": 0.2}, "signs": {"cost": 0.5}, "scan": {"cost": 12}})


def test_each_result_in_turn_leads_along_the_flowchart():
    steps = influence.solve(WORKUP, require=CATCH).flowchart.steps

    def walk(step, given):
        case = influence.solve(WORKUP, require=CATCH, given=given)
        advised = case.flowchart.next
        assert (advised.action, advised.node.name, advised.option) == (step.action, step.node.name, step.option)
        assert case.qualifies and not case.departures
        return 1 + sum(
            walk(steps[branch.step - 1], given | {step.node.name: step.node.states[state]})
            for branch in step.branches
            for state in branch.states
        )

    assert walk(steps[0], {}) > 5


def test_a_result_that_the_flowchart_would_pass_over_is_used():
    given = {"marker": "low", "signs": "low", "scan": "high"}
    assert influence.solve(WORKUP, require=CATCH, given=given | {"scan": "low"}).flowchart.next.option == "no"
    case = influence.solve(WORKUP, require=CATCH, given=given, set={"harm": 25})
    assert case.flowchart.next.option == "yes" and case.departures == ["scan"]


def test_a_given_result_counts_towards_max_tests():
    model = clinic(tests={"marker": {"cost": 0.2}, "signs": {"cost": 0.5}, "scan": {"cost": 1}}, max_tests=1)
    assert influence.solve(model, require=CATCH).flowchart.next.node.name == "scan"
    assert influence.solve(model, require=CATCH, given={"marker": "high"}).flowchart.next.option == "yes"
    with pytest.raises(influence.InfluenceError, match="may do 2 tests, counting marker, but max_tests is 1"):
        influence.solve(model, require=[CATCH, "P(treat) <= 20%"], given={"marker": "high"})


def test_an_observed_node_picks_out_a_case_in_every_question():
    model, question = clinic(observes=["marker", "signs"]), {"given": {"marker": "low", "signs": "low"}}
    case = influence.solve(model, require=CATCH, **question)
    assert case.value == 0 and case.requirements[0].value == pytest.approx(1 - 0.15 * 0.4)
    assert influence.sweep(model, {"harm": (20, 40)}, points=2, require=CATCH, **question).values.tolist() == [0, 0]
    assert influence.risk(model, require=CATCH, **question).mean == 0
    either = {"treat": {"value": "marker == 'high' or signs == 'high'"}}
    assert influence.evaluate(model, either, require=CATCH, **question).qualifies
    with pytest.raises(influence.InfluenceError, match="picks out some"):
        influence.voi(model, "sick", require=CATCH, **question)


def test_a_cut_off_is_that_for_all_cases():
    model = influence.Builder().chance("sick", ["no", "yes"], table=[0.9, 0.1])
    model.chance("score", distribution="normal(2 * sick, 1)").decision("treat", ["no", "yes"], tests=["score"])
    model = model.utility("outcome", value="treat * (160 * sick - 20)").build()
    cases = [influence.solve(model, require=CATCH, given={"score": at}, tolerance=0.01) for at in (0.7, 0.74)]
    assert [case.flowchart.next.option for case in cases] == ["no", "yes"]  # 90% of the sick are above 0.718


def test_an_earlier_choice_in_this_case_is_not_imposed_on_the_others():
    model = influence.Builder().chance("risk", ["low", "high"], table=[0.5, 0.5])
    model.decision("insure", ["no", "yes"], observes=["risk"]).decision("go", ["no", "yes"])
    model = model.utility("money", value="10 * go + insure * (1 if risk == 'high' else -1)").build()
    case = influence.solve(model, require="P(insure) <= 50%", given={"risk": "high"}, fix={"insure": "yes"})
    assert case.value == 11 and case.requirements[0].value == 0.5 and not case.departures


def test_a_report_on_one_case_offers_only_commands_that_run():
    text = str(influence.report(WORKUP, require=CATCH, given={"marker": "high"}, sections="information"))
    assert "influence voi model.json --given marker=high\n" in text + "\n"
