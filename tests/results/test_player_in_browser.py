from itertools import pairwise
from pathlib import Path

import pytest
from playwright.sync_api import expect

import groundswell as gs
from tests.browser import axe_faults
from tests.support import events, network

MARKUP = "<b>x</b>"
SCRIPT = "</script><script>alert(1)</script><!--"
LINE = [MARKUP, SCRIPT, "cy", "di", "ed"]


def line_run():
    """It passes down the line, a person a round. Nobody reaches y and z."""
    net = network([*pairwise(LINE), ("y", "z")])
    return gs.simulate(net, gs.IndependentCascade(1), seeds=[MARKUP], rng=1)


@pytest.fixture
def page(visit):
    line_run().save("run.html")
    return visit("run.html")


def now(page):
    return " ".join(page.locator(".gs-now").text_content().split())


def pinned(page):
    return page.locator(".gs-card header b").inner_text()


def card(page):
    headings = page.locator(".gs-card dt").all_inner_texts()
    return dict(zip(headings, page.locator(".gs-card dd").all_inner_texts(), strict=True))


def pieces(page, selector):
    return page.locator(selector).first.get_attribute("d").count("M")


def place_of(page, node):
    return page.evaluate(
        """node => {
            const scene = JSON.parse(document.querySelector("script").textContent);
            const point = new DOMPoint(...scene.points[scene.people.node.indexOf(node)]);
            const at = point.matrixTransform(document.querySelector(".gs-picture").getScreenCTM());
            return [at.x, at.y];
        }""",
        node,
    )


def test_stepping_moves_the_picture_the_counts_and_the_curve(page):
    assert now(page) == "round 4 inactive: 2active: 5"
    page.get_by_role("button", name="Step back").click()
    page.get_by_role("button", name="Step back").click()
    assert now(page) == "round 2 inactive: 4active: 3"
    assert pieces(page, "[data-state=active]") == 3
    assert pieces(page, ".gs-heads") == 2
    assert page.locator(".gs-cursor").get_attribute("d").startswith("M500,")
    page.get_by_role("button", name="Step forward").click()
    assert now(page).startswith("round 3")
    page.locator(".gs-curve svg").click(position={"x": 5, "y": 20})
    assert now(page).startswith("round 0")


def test_it_plays_at_the_chosen_speed_and_stops_at_the_end(page):
    page.clock.install(time=0)
    page.clock.pause_at(10)
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(750)
    page.get_by_role("button", name="Pause").click()
    page.clock.run_for(5000)
    assert now(page).startswith("round 1")
    page.get_by_label("Speed").select_option("4")
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(750)
    assert now(page).startswith("round 4")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_a_click_pins_a_person_with_the_chain_back_to_the_start(page):
    page.mouse.click(*place_of(page, "di"))
    assert pinned(page) == "di"
    assert card(page) == {
        "State now": "active",
        "Joined": "round 3",
        "From": "cy",
        "Exposure": "1 of the 2 whom they heard from at the time had joined before",
        "Chain back to the start": f"← cy← {SCRIPT}← {MARKUP}",
        "Passed it to": "ed",
    }
    assert pieces(page, ".gs-chain") == 4  # three links and a ring
    page.get_by_role("button", name=SCRIPT).click()
    page.get_by_role("button", name="Go to that moment").click()
    assert (pinned(page), now(page)[:7]) == (SCRIPT, "round 1")
    assert not page.locator("b:text-is('x')").count()
    page.mouse.click(*place_of(page, "z"))
    assert card(page)["Joined"] == "Never"
    page.get_by_role("button", name="Unpin").click()
    assert card(page) == {}


def test_everything_works_by_keyboard(page):
    press = page.keyboard.press
    press("Tab")
    visited = []
    for key in ("ArrowRight", "ArrowRight", "ArrowDown", "ArrowDown", "ArrowUp", "ArrowLeft"):
        press(key)
        visited.append(pinned(page))
    assert visited == [MARKUP, SCRIPT, "cy", "di", "cy", SCRIPT]
    for key in ("Home", ".", ".", ",", "Escape"):
        press(key)
    assert (now(page)[:7], card(page)) == ("round 1", {})
    press("Space")
    expect(page.locator(".gs-clock")).to_have_text("round 2")
    press("End")

    press("Tab")
    page.keyboard.type("@ED")
    press("Enter")
    assert pinned(page) == "ed"
    for key in ("Tab", "Tab", "Enter"):  # past Unpin, to the source
        press(key)
    assert page.locator(":focus").inner_text() == pinned(page) == "di"

    page.get_by_role("button", name="Play").focus()
    for key in ("Tab", "Enter", "Tab", "Tab", "ArrowLeft"):
        press(key)
    assert page.locator(":focus").get_attribute("aria-valuetext") == "round 2"


def test_search_finds_names_ids_and_those_who_are_not_drawn(visit):
    rows = [(f"u{k}", k, "u0" if k else None, f"Name {k}") for k in range(3000)]
    gs.cascades(None, events(rows, "parent", "name", name="name")).player().save("log.html")
    page = visit("log.html")
    search = page.get_by_label("Find a person")
    is_drawn = set()
    for k in range(1, 9):
        search.fill(f"u{k}")
        page.locator(".gs-matches button").first.click()
        assert (pinned(page), card(page)["From"]) == (f"Name {k}", "Name 0")
        is_drawn.add("In the picture" not in card(page))
    assert is_drawn == {True, False}
    search.fill("name 0")
    search.press("Enter")
    assert card(page)["Passed it to"].endswith("and 2,991 more")
    search.fill("nobody")
    assert page.locator(".gs-matches").inner_text() == "No match among the 3,000 in this player."


def test_the_controls_and_the_picture_agree_after_back(page):
    page.get_by_label("Time", exact=True).fill("1")
    page.get_by_label("Speed").select_option("2")
    page.goto("data:text/html,elsewhere")
    page.go_back()
    stop = int(page.get_by_label("Time", exact=True).input_value())
    assert now(page).startswith(f"round {stop}")
    assert pieces(page, "[data-state=active]") == stop + 1


@pytest.mark.parametrize(("scheme", "width"), [("light", 1100), ("dark", 360)])
def test_states_differ_in_shape_and_axe_finds_no_fault(visit, scheme, width):
    net = gs.preferential_attachment(80, m=2, rng=1)
    gs.simulate(net, gs.SEIR(2, 1, 1), seeds=[0], until=3, rng=1).save("run.html")
    page = visit("run.html", width=width, color_scheme=scheme)
    marks = page.locator(".gs-key path:last-child").all()
    lines = page.locator(".gs-key path:first-child").all()
    assert len({mark.get_attribute("d") for mark in marks}) == 4
    assert len({line.get_attribute("stroke-dasharray") for line in lines}) == 4
    page.get_by_label("Find a person").fill("1")
    page.keyboard.press("Enter")
    page.get_by_label("Find a person").fill("2")
    assert axe_faults(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_two_players_in_one_page_keep_apart(visit):
    fragment = line_run().player().fragment
    page = f'<!doctype html><meta charset="utf-8">{fragment}<details>{fragment}</details>'
    Path("two.html").write_text(page, encoding="utf-8")
    opened = visit("two.html")
    opened.get_by_role("button", name="Step back").first.click()
    assert opened.locator(".gs-clock").all_text_contents() == ["round 3", "round 4"]


def test_a_card_tells_the_vaccinated_from_the_recovered(visit):
    plan = [gs.Move("S", "R", at=1, nodes=["b"]), gs.Move("S", "I", at=2, nodes=["y"])]
    model = gs.SIR(0, duration=3)
    gs.simulate(network("ab yz"), model, seeds=["a"], interventions=plan, rng=1).save("run.html")
    page = visit("run.html")
    page.mouse.click(*place_of(page, "b"))
    assert (card(page)["Joined"], card(page)["Changes"]) == ("Never", "R by time 1")
    page.mouse.click(*place_of(page, "y"))
    assert card(page)["Changes"] == "I by time 2; R by time 5"
    assert card(page)["From"] == "Nobody in particular"
