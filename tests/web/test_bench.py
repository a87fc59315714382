"""The explorer as it is used at the bench and in a meeting, in headless Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import influence
from influence.formats import shipped_models
from tests.reporting.support import Page
from tests.web.support import DESK, PHONE, row, serving, settle, visiting

SCREENS = pytest.mark.parametrize("screen", [PHONE, DESK], ids=["phone", "desk"])
PLACES = "(all) => all.map((each) => JSON.stringify(each.getBoundingClientRect()))"


@contextmanager
def exploring(browser, model, query="", screen=DESK, **scenario):
    with serving(model, **scenario) as address, visiting(browser, address + query, **screen) as page:
        settle(page)
        yield page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def type_in(page, name, text):
    box = page.get_by_label(name, exact=True).and_(page.locator(":not([type=range])"))
    box.fill(text)
    box.press("Enter")


def card(page, name):
    return page.locator(f'.node[data-name="{name}"]')


def findings(count):
    """A tree of findings, whose labels are not their names."""
    chance = {"n0": {"label": "Disease", "states": ["absent", "present"], "table": [0.9, 0.1]}}
    for at in range(1, count):
        table = [[0.9, 0.1], [0.2, 0.8]]
        parents = [f"n{(at - 1) // 4}"]
        chance[f"n{at}"] = {"label": f"Finding {at} of the liver", "states": ["absent", "present"]}
        chance[f"n{at}"] |= {"parents": parents, "table": table}
    return influence.from_dict({"chance": chance})


def test_the_next_decision_of_a_period_stays_in_view_on_a_phone(browser):
    with exploring(browser, "pump", screen=PHONE, set={"months": 60}) as page:
        type_in(page, "Period of 60", "30")
        row(page, "reading_30", "noisy").click()
        expect(page.locator("#advice")).to_have_text("Next, Action (30): repair.")
        card(page, "work_30").scroll_into_view_if_needed()
        expect(page.locator("#advice")).to_be_in_viewport(ratio=0.999)
        row(page, "act_30", "repair").click()
        expect(page.locator("#advice")).to_have_text("Next, Inspection (31): yes.")
        button(page, "Show").click()
        expect(card(page, "inspect_31")).to_be_in_viewport()


def test_a_work_up_goes_one_result_at_a_time(browser):
    with exploring(browser, "chest-pain", screen=PHONE) as page:
        given = {}
        while (step := influence.solve("chest-pain", given=given).flowchart.next).action == "test":
            expect(page.locator("#advice")).to_contain_text(f"test {step.node.title}.")
            button(page, "Show").click()
            expect(page.locator(".awaited")).to_be_in_viewport()
            page.locator(".awaited .state").last.click()
            given[step.node.name] = step.node.states[-1]
        assert len(given) > 1
        expect(page.locator("#advice")).to_contain_text(f"Do no more tests: choose {step.option}")


def test_a_lot_is_judged_under_the_sequential_plan(browser):
    with exploring(browser, "box") as page:
        for drawn, found, advice in [(3, 0, "draw 2 more, to 5 in all"), (3, 3, "reject"), (20, 0, "accept")]:
            type_in(page, "Enter Units drawn", str(drawn))
            type_in(page, "Enter Positives found", str(found))
            expect(page.locator("#advice")).to_have_text(f"With {found} found in {drawn}: {advice}.")
        type_in(page, "Enter Units drawn", "250")
        expect(page.get_by_role("alert")).to_contain_text("choose from 0 to 25")


@pytest.mark.parametrize("count", [70, 130])
def test_a_large_model_is_searched_by_label_zoomed_and_fitted(browser, count):
    with exploring(browser, findings(count)) as page:
        room = page.locator("#viewport").bounding_box()
        middle = {"x": room["x"] + room["width"] / 2, "y": room["y"] + room["height"] / 2}
        assert page.evaluate("({x, y}) => Boolean(document.elementFromPoint(x, y).closest('.node'))", middle)
        expect(page.locator("#titles option")).to_have_count(count)
        expect(card(page, "n69")).not_to_be_in_viewport()
        for typed, name in [(f"Finding {count - 1} of the liver", f"n{count - 1}"), ("LIVER 57", "n57")]:
            type_in(page, "Find a node", typed)
            expect(card(page, name)).to_be_in_viewport(ratio=0.999)
        width = card(page, "n57").bounding_box()["width"]
        button(page, "Zoom in").click()
        assert card(page, "n57").bounding_box()["width"] == pytest.approx(1.25 * width, abs=1)
        expect(card(page, "n57")).to_be_in_viewport(ratio=0.999)

        button(page, "Fit to screen").click()
        expect(page.locator("#board")).to_be_in_viewport(ratio=0.999)
        row(page, "n0", "present").click()  # which is too small to be meant
        assert card(page, "n0").bounding_box()["width"] > 200
        expect(page.locator(".chip")).to_have_count(0)
        type_in(page, "Find a node", "kidney")
        expect(page.get_by_role("alert")).to_contain_text("No node is called 'kidney'")


def test_a_phone_has_a_map_that_is_fitted_zoomed_and_pinched(browser):
    with exploring(browser, findings(70), screen=PHONE | {"has_touch": True}) as page:
        button(page, "Map").tap()
        expect(page.locator("#arcs")).to_be_in_viewport(ratio=0.999)
        row(page, "n0", "present").tap()  # which is too small to be meant
        expect(card(page, "n0")).to_be_in_viewport(ratio=0.999)
        button(page, "Zoom out").tap()
        before = card(page, "n0").bounding_box()
        x, y = before["x"] + before["width"] / 2, before["y"] + before["height"] / 2
        screen = page.context.new_cdp_session(page)
        for kind, gaps in [("touchStart", [-40, 40]), ("touchMove", [-60, 60]), ("touchEnd", [])]:
            fingers = [{"x": x + gap, "y": y} for gap in gaps]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        after = card(page, "n0").bounding_box()
        assert after["width"] == pytest.approx(1.5 * before["width"], abs=1)
        assert after["x"] + after["width"] / 2 == pytest.approx(x, abs=2)
        expect(page.locator(".chip")).to_have_count(0)
        button(page, "List").tap()
        expect(page.locator("#arcs")).to_be_hidden()


@pytest.mark.parametrize(
    ("model", "first", "second"),
    [("pump", "Cost of a repair", "Cost of a new pump"), ("box", "Units in the lot", "Enter Units drawn")],
)
def test_an_update_leaves_the_box_in_use_alone(browser, model, first, second):
    with exploring(browser, model) as page:
        held = []
        page.route("**/state?*", lambda route: held.append(route), times=1)
        with page.expect_request("**/state?*"):
            type_in(page, first, "50")
        box = page.get_by_label(second, exact=True).first
        box.select_text()
        page.keyboard.type("1")
        held[0].continue_()
        settle(page)
        page.keyboard.type("5")
        expect(box).to_be_focused()
        expect(box).to_have_value("15")
        page.keyboard.press("Enter")
        expect(page.locator(".chip")).to_contain_text(["= 50", "= 15"])


@SCREENS
@pytest.mark.parametrize(
    ("model", "node", "state"), [("oil", "oil", "wet"), ("box", "found", "3"), ("cutoff", "score", "0 to 1")]
)
def test_nothing_moves_under_the_pointer_so_a_second_click_retracts(browser, screen, model, node, state):
    with exploring(browser, model, screen=screen) as page:
        target = row(page, node, state)
        target.scroll_into_view_if_needed()
        box, before = target.bounding_box(), page.locator(".node").evaluate_all(PLACES)
        for chips in (1, 0):
            page.mouse.click(box["x"] + 20, box["y"] + 10)
            expect(page.locator(".chip")).to_have_count(chips)
            expect(target).to_have_attribute("aria-pressed", "true" if chips else "false")
            assert page.locator(".node").evaluate_all(PLACES) == before


def test_the_scenario_at_the_start_is_kept_and_back_undoes_a_change(browser):
    with exploring(browser, "pump", set={"months": 30}, fix={"inspect_1": "yes"}) as page:
        slider = page.get_by_role("slider", name="Months to plan for")
        expect(slider).to_have_attribute("max", "60")
        for months in (31, 32, 33):
            slider.press("ArrowRight")
            expect(page.locator("#last")).to_have_text(str(months))
        row(page, "reading_1", "noisy").click()
        expect(page.locator(".chip")).to_have_count(3)
        for chips, months in [(2, "33"), (1, "30")]:
            page.go_back()
            expect(page.locator(".chip")).to_have_count(chips)
            expect(slider).to_have_value(months)
        page.go_forward()
        expect(slider).to_have_value("33")
        button(page, "Clear all").click()
        expect(page.locator(".chip")).to_have_count(0)
        page.reload()
        expect(page.locator("#last")).to_have_text("30")
        expect(page.locator(".chip")).to_have_count(0)


def test_a_report_names_the_evidence_that_it_leaves_out(browser):
    with exploring(browser, "oil", "?given.result=closed") as page:
        with page.expect_download() as download:
            button(page, "Download report").click()
        text = Page(download.value.path().read_text(encoding="utf-8")).text
        assert "left out of this report: Test result = closed" in text
        assert "given the evidence: 77.5 thousand dollars" in text


def test_a_refusal_names_the_evidence_and_what_to_click(browser, tmp_path):
    path = shutil.copy(shipped_models()["tokens"], tmp_path / "m.yaml")
    with exploring(browser, path, "?set.draw_cost=2") as page:
        alert = page.get_by_role("alert")
        row(page, "result", "positive").click()
        expect(alert).to_contain_text("Test result = positive is impossible under the best strategy; first click")
        expect(alert).to_contain_text("the option that was taken for Sample size")
        type_in(page, "Tokens in the box", "2.5")
        expect(alert).to_contain_text("type a whole number")
        page.keyboard.press("Tab")
        expect(page.get_by_role("textbox", name="Tokens in the box")).to_have_value("10")

        lines = shipped_models()["pump"].read_text().replace("[0.8, 0.2, 0]", "[0.8, 0.3, 0]").splitlines()
        path.write_text("\n".join(lines))
        line = next(number for number, text in enumerate(lines, 1) if "[0.8, 0.3, 0]" in text)
        expect(alert).to_contain_text(f"m.yaml, line {line}: ")


@SCREENS
def test_no_name_is_cut_off_and_the_focus_is_never_hidden(browser, screen):
    states = [
        "no",
        "Moderate inflammation with fibrosis",
        "Build the sea wall on the north shore, " * 3,
        "重度の炎症" * 4,
    ]
    node = {"label": "What the second biopsy of the left lobe showed, as read by two pathologists", "states": states}
    model = influence.from_dict({"chance": {name: node | {"distribution": "uniform()"} for name in "abcd"}})
    with exploring(browser, model, screen=screen) as page:
        spills = "(each) => each.scrollWidth > each.clientWidth + 1 || each.scrollHeight > each.clientHeight + 1"
        assert page.locator(".node, .node h3, .label").evaluate_all(f"(all) => all.filter({spills}).length") == 0
        page.locator(".state").last.focus()
        for _ in range(15):
            page.keyboard.press("Shift+Tab")
            assert page.evaluate(
                """() => {
                    const { left, top, height } = document.activeElement.getBoundingClientRect();
                    return document.activeElement.contains(document.elementFromPoint(left + 15, top + height / 2));
                }"""
            )


def test_the_risk_and_the_tornado_follow_the_scenario(browser):
    with exploring(browser, "oil") as page:
        analysis = page.locator("#analysis")
        button(page, "Risk").click()
        expect(analysis).to_contain_text("Mean 22.5 thousand")
        page.get_by_role("textbox").first.fill("5")
        page.keyboard.press("Enter")
        expect(analysis).to_contain_text("Mean 27.5 thousand")
        button(page, "Tornado").click()
        expect(analysis).to_contain_text("with nothing moved: 27.5 thousand")
        expect(analysis.locator("img")).to_be_visible()


def test_a_continuous_node_takes_a_value_and_a_requirement_changes_the_advice(browser):
    with exploring(browser, "cutoff") as page:
        for score, treat in [("3", "yes"), ("<0", "no")]:
            type_in(page, "Enter Score", score)
            expect(page.locator("#advice")).to_have_text(f"Next, Treat: {treat}.")
    with exploring(browser, "oil") as page:
        page.get_by_role("heading", name="Requirements").click()
        for box, cap in [("Add a requirement", "50%"), ("Requirement 1", "10%")]:
            type_in(page, box, f"P(total < 0) <= {cap}")
            value = influence.solve("oil", require=f"P(total < 0) <= {cap}").value
            expect(page.locator("#value")).to_have_text(f"{value:g} thousand dollars")
            expect(page.locator("#panel")).to_contain_text(f"P(total < 0) <= {cap}")
        expect(page.get_by_label("Add a requirement")).to_have_value("")
        type_in(page, "Requirement 1", "")
        expect(page.locator("#value")).to_have_text("22.5 thousand dollars")
        type_in(page, "Add a requirement", "P(total < 0 <= 10%")
        expect(page.locator("#errors")).to_contain_text("That was not entered")
        expect(page.get_by_label("Add a requirement")).to_have_value("P(total < 0 <= 10%")


def test_a_pinned_scenario_stands_beside_the_next_and_the_theme_follows_the_reader(browser):
    with exploring(browser, "oil", screen=PHONE | {"color_scheme": "dark"}) as page:
        assert page.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]") < 40
        button(page, "Pin").click()
        row(page, "oil", "wet").click()
        expect(page.locator("#pinned")).to_have_text("Pinned: 22.5 thousand dollars")
        assert row(page, "oil", "dry").evaluate("(row) => parseFloat(row.style.getPropertyValue('--pinned'))") == 50
        button(page, "Compare").click()
        page.reload()
        expect(page.locator("#analysis")).to_contain_text("27.5 thousand dollars higher than pinned")
        expect(page.get_by_role("row", name="= wet 30.00% 100%")).to_be_visible()
