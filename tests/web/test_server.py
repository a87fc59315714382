import json
import re
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

import influence
from influence.formats import shipped_models
from influence.reporting.blocks import Table
from influence.reporting.layouts.html import to_page
from influence.reporting.numbers import amount
from influence.web import server
from influence.web.address import Question, entries_in
from influence.web.scene import Scene
from influence.web.tornado import POINTS, scenario_tornado
from tests.benchmarks.explored_kinds import investment, work_up
from tests.commands import run
from tests.reporting.support import Page
from tests.web.support import app_of, serving


def state(model, query="", **options):
    return app_of(model, **options).test_client().get(f"/state?{query}").json


def shares(answer):
    return {
        node["name"]: {bar["label"]: bar["share"] for bar in node["bars"]} for node in answer["nodes"] if node["bars"]
    }


@pytest.mark.parametrize("name", shipped_models())
def test_every_node_has_a_monitor_in_a_place_of_its_own(name):
    answer, diagram = state(name), influence.load(name).diagram
    assert {node["name"] for node in answer["nodes"]} == {
        n for n, node in diagram.nodes.items() if node.period in (None, 1) and not node.test
    }
    assert bool(answer["advice"]) == bool(diagram.decisions)
    assert all(sum(own.values()) == pytest.approx(1) for own in shares(answer).values())
    assert all(node["bars"] or node["value"] for node in answer["nodes"])
    boxes = list(answer["board"]["boxes"].values())
    for at, (x, y, width, height, _) in enumerate(boxes):
        assert not [o for o in boxes[:at] if -o[2] < o[0] - x < width and -o[3] < o[1] - y < height]


@pytest.mark.parametrize("name", shipped_models())
def test_a_click_is_taken_in_and_moves_no_card(name):
    before = state(name)
    node = before["nodes"][0]
    bar = max((bar for bar in node["bars"] if bar["enters"]), key=lambda bar: bar["share"])
    after = state(name, urlencode({node["entry"]: bar["enters"]}))
    assert (after["nodes"][0]["known"], after["board"]) == (True, before["board"])


def test_evidence_known_beforehand_changes_the_strategy():
    answer = state("tokens", "given.black=0")
    assert answer["value"] == "100 points"
    assert shares(answer)["sample_size"]["0"] == 1


def test_evidence_seen_along_the_way_conditions_as_query_does():
    answer = state("tokens", "given.result=negative")
    for name, posterior in influence.query("tokens", given={"result": "negative"}).posteriors.items():
        assert shares(answer)[name] == pytest.approx(posterior)
    assert answer["value"] == "70.228 points"
    assert [node["value"] for node in answer["nodes"] if node["value"]] == ["-2.5 points", "72.728 points"]
    assert "Seen along the way: Test result = negative" in answer["panel"]


def test_parameters_fixed_options_and_likelihoods_reach_the_engine():
    expected = influence.solve("oil", set={"test_cost": 3}, fix={"test": "yes"}, likelihood={"oil": [1, 2, 3]})
    answer = state("oil", "set.test_cost=3&fix.test=yes&likelihood.oil=1,2,3")
    assert answer["value"].startswith(amount(expected.value))
    assert [answer["parameters"][0][key] for key in ("value", "low", "high")] == ["3", 0, 30]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("given.black=0&given.result=positive", "impossible"),
        ("given.blak=0", "did you mean 'black'"),
        ("given.=", "unknown"),
        ("fix.verdict=maybe", "unknown option"),
        ("set.draw_cost=abc", "abc"),
        ("set.draw_cost=1/0", "finite"),
        ("set.tokens=1e9", "over the limit"),
        ("near=nowhere", "unknown node"),
        ("set.tokens=2.5", "Tokens in the box is a count, so it cannot be 2.5"),
        ("fix.sample_size=250", "choose from 0 to 25"),
        ("require=P(total", "do not match"),
        ("risk_tolerance=high", "is a number"),
        ("ignore_require=no", "either 'yes' or left out"),
    ],
)
def test_a_bad_question_is_answered_with_its_cause(query, message):
    answer = state("tokens", query)
    assert message in answer["errors"][0]
    assert "/" not in answer["errors"][0].replace("1/0", "")


def test_a_refusal_says_what_to_do_on_the_page():
    assert state("tokens", "given.verdict=accept")["errors"][0].endswith("; click an option of verdict in the diagram")
    assert state("tokens", "fix.black=0")["errors"][0].endswith("; click a state of black in the diagram")
    (impossible,) = state("tokens", "given.black=0&given.result=positive")["errors"]
    (too_large,) = state("tokens", "set.tokens=20000", max_memory="100kB")["errors"]
    assert "restart the explorer with a higher memory limit" in too_large
    assert not [word for word in ("--", "fix=", "max_memory", "influence.") if word in impossible + too_large]


def view(model, query):
    answer = app_of(model).test_client().get(f"/view?{query}").json
    return answer["errors"][0] if "errors" in answer else Page(answer["html"]).text


def test_the_risk_is_that_of_all_the_evidence():
    assert "Mean 22.5 thousand" in view("oil", "view=risk")
    # Drilling after a closed structure loses only in a dry hole, which has a chance of 0.05 in 0.24.
    assert "mean 77.5 thousand dollars; chance of a loss 21%" in view("oil", "view=risk&given.result=closed")
    assert "no utilities" in view("coins", "view=risk")
    assert "unknown view" in view("oil", "view=risks")


def test_a_continuous_result_seen_along_the_way_has_the_value_and_the_risk_of_its_test_being_fixed():
    model, query = Path(__file__).parents[1] / "cli/kinds/continuous.yaml", "given.gauge=-0.5"
    expected = influence.solve(model, fix={"test": "yes"}, given={"gauge": -0.5}).value
    assert float(state(model, query)["value"]) == pytest.approx(expected, rel=1e-3)
    assert f" {expected:.3g};" in view(model, f"{query}&view=risk")


def test_endless_periods_refuse_evidence_that_follows_a_decision(tmp_path):
    path = tmp_path / "m.yaml"
    path.write_text(shipped_models()["pump"].read_text().replace("count: months", "count: forever\n  discount: 0.05"))
    for query in ("given.reading_1=noisy", "given.reading_1=noisy&fix.inspect_1=yes"):
        assert "as it follows a decision; set a count of periods" in state(path, query)["errors"][0]
    assert state(path, "given.reading_1=noisy&fix.inspect=yes")["advice"] == "Next, Action (1): run."
    assert "a decision of period 2 stands for that of every later one" in state(path)["panel"]


@pytest.mark.parametrize("query", ["given.result=closed", "given.result=closed&fix.test=yes&require=P(total<0)<=70%25"])
def test_the_tornado_is_that_of_the_scenario_on_screen(query):
    text = view("oil", f"view=tornado&{query}")
    assert "given the evidence, with nothing moved: 77.5 thousand dollars" in text
    # Drilling after a closed structure is worth 87.5, less the cost of the test. A dry hole is not drilled.
    assert all(f"{87.5 - cost} thousand dollars" in text for cost in (0, 15, 30))
    assert "What to do next changes with Amount of oil" in text


def trials(model, query, parameter):
    """The text of the scenario's tornado, and its figure at each value of a parameter."""
    blocks = list(scenario_tornado(Scene.of(model, Question.read(entries_in(query), {}), 1)))
    (table,) = [block for block in blocks if isinstance(block, Table)]
    first = [row[0] for row in table.rows].index(parameter)
    return Page(to_page(blocks)).text, {
        at: float(figure.split()[0]) for _, at, figure, _ in table.rows[first : first + POINTS]
    }


def test_the_tornado_does_not_undo_the_test_that_gave_the_evidence():
    model = investment(6).model
    assert influence.solve(model, set={"pilot_cost": 10}).next_move.option == "no"  # whose result would be noise
    text, figures = trials(model, "given.result=90", "pilot_cost")
    assert figures["1"] - figures["10"] == pytest.approx(9, abs=0.01)
    assert "stays: pilot = yes" in text


def test_the_tornado_keeps_to_what_is_maximised():
    best = influence.solve("oil", maximize="cvar(80%)", set={"test_cost": 0}).value
    assert f"{amount(best)} thousand dollars" in view("oil", "view=tornado&maximize=cvar(80%25)")


def test_a_tornado_that_is_too_slow_for_a_report_is_tried_at_a_few_values():
    visit = work_up(12)
    assert "too long for a report" in str(influence.report(visit.model, sections="sensitivity"))
    text = view(visit.model, "view=tornado")
    assert all(amount(influence.solve(visit.model, set={"cure": end}).value) in text for end in (700, 900))


def test_a_tornado_on_coarse_grids_states_an_error_that_covers_its_rows():
    model = investment(3).model
    text, figures = trials(model, "fix.pilot=yes&given.result=150", "price")
    error = float(re.search(r"off by about (\S+),", text)[1])
    for at, figure in figures.items():
        fine = influence.solve(model, set={"price": at}, fix={"pilot": "yes"}, given={"result": 150})
        assert figure == pytest.approx(fine.value, abs=error + fine.error)


def test_the_risk_is_that_of_the_strategy_on_screen_though_more_time_would_find_a_better(monkeypatch):
    monkeypatch.setattr("influence.web.explorer.SECONDS", 0.5)
    model = work_up(14).model
    shown = float(state(model)["value"])
    assert shown < influence.solve(model).value - 0.02
    assert re.search(rf"Mean\s+{shown:.2f}", view(model, "view=risk"))


def test_a_lots_report_says_that_the_plan_would_draw_more():
    page = app_of("box").test_client().get("/report?fix.drawn=3&given.found=0").text
    assert "With 0 found in 3: draw 2 more, to 5 in all." in Page(page).text


def test_work_is_bounded_and_a_visitor_cannot_lift_the_bound():
    assert "over the limit" in state("tokens", "set.tokens=20000", max_memory="100kB")["errors"][0]
    assert "unknown key" in state("tokens", "set.tokens=20000&max_memory=9GB", max_memory="100kB")["errors"][0]
    assert "over the limit" in state("incoming-lot", "set.lot_size=30000&set.max_draws=30000")["errors"][0]


def test_a_large_model_shows_the_nodes_near_the_one_asked_for():
    nodes = {f"n{at}": {"states": ["a", "b"], "value": f"n{at - 1}"} for at in range(1, 300)}
    model = influence.from_dict({"chance": {"n0": {"states": ["a", "b"], "table": [0.25, 0.75]}, **nodes}})
    answer = state(model, "near=n290")
    assert (len(answer["nodes"]), len(answer["index"])) == (100, 300)
    assert shares(answer)["n299"]["a"] == pytest.approx(0.25)


def test_it_answers_only_to_its_own_names_and_pages():
    client = app_of("coins", ["office"]).test_client()
    for host, status in [
        ("localhost:8000", 200),
        ("[::1]:8000", 200),
        ("office", 200),
        ("other.example", 400),
        ("[::2]", 400),
    ]:
        assert client.get("/state", headers={"Host": host}).status_code == status
    assert client.get("/state", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert client.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_it_serves_nothing_but_its_model():
    client = app_of("coins").test_client()
    assert "unknown key" in client.get("/state?model=oil").json["errors"][0]
    assert {client.get(path).status_code for path in ("/coins.yaml", "/static/../server.py", "/static/")} == {404}
    assert client.post("/state").status_code == 405


def test_a_saved_file_is_read_again_and_its_fault_shown(tmp_path):
    path = shutil.copy(shipped_models()["tokens"], tmp_path / "m.yaml")
    client, text = app_of(path).test_client(), path.read_text()
    first = client.get("/state").json
    path.write_text(text.replace("uniform()", "unifrm()"))
    assert client.get("/version").json["version"] != first["version"]
    assert client.get("/state").json["errors"][0].startswith("m.yaml, line ")
    path.unlink()
    assert "cannot read it" in client.get("/report").json["errors"][0]
    path.write_text(text.replace("Tokens in a box", "Mended"))
    assert client.get("/state").json["title"] == "Mended"


def test_eight_clients_at_once_see_only_their_own_evidence():
    def visit(black):
        for _ in range(5):
            with urlopen(f"{address}state?{urlencode({'given.black': black, 'given.sample_size': 1})}") as response:
                seen = shares(json.load(response))
            assert (seen["black"][str(black)], seen["result"]["positive"]) == pytest.approx((1, black / 10))

    with serving("tokens-belief") as address, ThreadPoolExecutor(8) as pool:
        list(pool.map(visit, range(8)))


def test_the_command_listens_on_loopback_and_puts_the_scenario_in_the_address(monkeypatch):
    real, listening = server.listen, []

    def listen(*arguments):
        listening.append(real(*arguments))
        listening[0].run = listening[0].task_dispatcher.shutdown
        return listening[0]

    monkeypatch.setattr(server, "listen", listen)
    result = run("serve tokens --port 0 --fix sample_size=5 --given result=negative --json")
    address = f"http://127.0.0.1:{listening[0].effective_port}/?fix.sample_size=5&given.result=negative"
    assert (listening[0].effective_host, json.loads(result.stdout)) == ("127.0.0.1", {"address": address})


def test_a_port_in_use_and_a_bad_scenario_are_refused():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "use --port to choose another port" in run(f"serve tokens --port {taken.getsockname()[1]}").stderr
    assert "unknown parameter" in run("serve tokens --port 0 --set nothing=1").stderr


def test_each_of_many_parameters_has_a_slider():
    builder, names = influence.Builder(), [f"cost{number}" for number in range(100)]
    for name in names:
        builder.parameter(name, 1).utility(f"bill_{name}", value=f"-{name}")
    assert [each["name"] for each in state(builder.build())["parameters"]] == names


def test_the_tornado_takes_a_test_as_done_once_its_result_is_entered():
    _, figures = trials(influence.load("clinic"), "given.result=positive", "Cost of the flu test")
    totals = [figure + float(cost) for cost, figure in figures.items()]
    assert totals == pytest.approx([totals[0]] * POINTS, abs=1e-3)


def test_a_rare_option_is_no_change_of_advice():
    text = view("pump", "view=tornado&period=6&given.reading_6=noisy&fix.act_6=run")
    assert "is the same in every trial" in text and "follows each row's own strategy" in text


def test_the_tornado_of_a_lot_follows_the_advice_on_screen():
    query = "fix.drawn=3&given.found=0"
    dearer = state("box", f"{query}&set.draw_cost=2")["advice"]
    assert dearer != state("box", query)["advice"] and dearer in view("box", f"view=tornado&{query}")


def test_the_bands_of_a_score_that_is_a_test_cannot_be_entered_as_its_result():
    document = influence.to_dict(influence.load("cutoff"))
    (score,) = [node for node in state("cutoff")["nodes"] if node["name"] == "score"]
    assert all(bar["enters"] for bar in score["bars"])
    document["decisions"]["treat"] |= {"observes": [], "tests": {"score": {"cost": 1}}}
    (score,) = [node for node in state(influence.from_dict(document))["nodes"] if node["name"] == "score"]
    assert score["prompt"] == "Its exact value" and not any(bar["enters"] for bar in score["bars"])


@pytest.mark.parametrize(
    ("words", "signs"), [("0.5 to 1", ">=0.5 and <=1"), ("up to -1", "<=-1"), ("above 2", ">2"), ("2 or more", ">=2")]
)
def test_a_range_is_typed_as_its_bar_is_labelled(words, signs):
    assert state("cutoff", f"given.score={words}")["value"] == state("cutoff", f"given.score={signs}")["value"]


@pytest.mark.parametrize(
    ("model", "query", "text"),
    [
        ("cutoff", "given.score=1000", "score = 1000 is impossible"),
        ("pump", "given.reading_30=noisy", "there is no reading_30, as the periods run from 1 to 12"),
    ],
)
def test_a_refusal_names_the_entry_that_does_not_fit(model, query, text):
    assert text in state(model, query)["errors"][0]


def test_a_sure_total_has_no_spread():
    assert "Standard deviation 0 " in view("fill-weight", "view=risk&given.average=499")
