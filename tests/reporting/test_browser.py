"""The page by mouse and by keyboard. `visit` fails on any console message or request."""

from pathlib import Path

import polars as pl
import pytest

import groundswell as gs
from groundswell.reporting import result
from tests.browser import axe_faults
from tests.reporting import logs


@pytest.fixture(scope="module")
def stories(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    logs.stories_report().save(path)
    return logs.stories_report(), path


def column(table, heading):
    place = table.locator("th").all_inner_texts().index(heading)
    return table.locator(f"tbody td:nth-child({place + 1})").all_inner_texts()


def test_the_table_by_mouse(visit, stories):
    report, path = stories
    frame = report.tables["stories"]
    page = visit(path, permissions=["clipboard-read", "clipboard-write"])
    table = page.locator("#table-stories")
    depths = [str(depth) for depth in frame["depth"].sort(descending=True)]
    table.get_by_role("button", name="Depth").click()
    assert column(table, "Depth") == depths[:10]
    table.get_by_role("button", name="Next").click()
    assert column(table, "Depth") == depths[10:20]
    table.get_by_role("button", name="Depth").click()
    assert column(table, "Depth") == depths[::-1][:10]
    assert table.locator("th[aria-sort=ascending]").inner_text() == "Depth"

    table.get_by_role("combobox").select_option("false")
    assert set(column(table, "Label")) == {"false"}
    assert table.get_by_role("status").inner_text() == "Rows 1 to 10 of 20"
    table.get_by_role("button", name="Copy the people").click()
    table.get_by_text("to the clipboard").wait_for()
    copied = page.evaluate("navigator.clipboard.readText()").split("\n")
    assert set(copied) == set(frame.filter(label="false")["name"])

    table.get_by_role("searchbox").fill("nothing like this")
    assert table.get_by_role("status").inner_text() == "No row matches"


def test_every_table_saves_as_the_csv_that_the_library_writes(visit, stories):
    report, path = stories
    report.save_tables("tables")
    page = visit(path)
    page.get_by_role("button", name="Unfold everything").click()
    addresses = page.locator("a[download]").evaluate_all("links => links.map(a => a.download)")
    assert sorted(addresses) == sorted(f"{name}.csv" for name in report.tables)
    for name in ("stories", "differences"):
        with page.expect_download() as download:
            page.locator(f"#table-{name} a[download]").click()
        assert download.value.path().read_text() == Path("tables", f"{name}.csv").read_text()


@pytest.mark.parametrize(
    ("room", "name", "rows"),
    [(10**6, "cores.csv", 9000), (10**4, "cores-first-1000-of-9000-rows.csv", 1000)],
)
def test_a_long_table_saves_whole_or_is_named_as_a_part(visit, monkeypatch, room, name, rows):
    monkeypatch.setattr(result, "_HEAVIEST_PAGE", room)
    report = gs.report(gs.ring_network(9000))
    report.save("page.html")
    table = visit("page.html").locator("#table-cores")
    table.locator("summary").click()
    assert "8,000 more rows are not listed" in table.get_by_role("status").inner_text()
    link = table.get_by_role("link")
    assert ("only the first 1,000 rows" in link.inner_text()) == (rows < 9000)
    for _ in range(2):
        with table.page.expect_download() as download:
            link.press("Enter")
        assert download.value.suggested_filename == name
        assert pl.read_csv(download.value.path()).equals(report.tables["cores"].head(rows))


def test_the_table_and_a_story_by_keyboard(visit, stories):
    report, path = stories
    largest = report.tables["stories"].row(0, named=True)
    page = visit(path)
    table = page.locator("#table-stories")
    table.get_by_role("searchbox").focus()
    page.keyboard.type(largest["name"].upper())
    assert set(column(table, "Starter")) == {largest["name"]}

    def tab_to(text):
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent") == text:
                return
        pytest.fail(f"Tab never reaches {text}")

    tab_to("Size")
    page.keyboard.press("Space")
    assert table.locator("th[aria-sort=descending]").inner_text() == "Size"
    tab_to(str(largest["item"]))
    page.keyboard.press("Enter")
    dialog = page.get_by_role("dialog")
    assert f"reached {largest['size']} people" in dialog.inner_text()
    assert f"began with {largest['name']}" in dialog.inner_text()
    assert dialog.get_by_role("img").count() == 3
    assert dialog.locator("circle").count() == min(largest["size"], 80)
    assert "NaN" not in dialog.inner_html()
    assert axe_faults(page) == []
    page.keyboard.press("Escape")
    assert dialog.is_hidden()
    assert page.evaluate("document.activeElement.textContent") == str(largest["item"])


def test_the_answers_fit_the_first_screen_and_their_links_unfold_the_evidence(visit, stories):
    page = visit(stories[1], width=1280, height=720)
    answers = page.locator(".answers li")
    assert answers.count() == 4
    last = answers.last.bounding_box()
    assert last["y"] + last["height"] < 720
    figure = page.locator("#about-to-take-off img").first
    assert figure.is_hidden()
    answers.nth(2).get_by_role("link").click()
    figure.wait_for()


@pytest.mark.parametrize("kind", ["stories", "contagion"])
def test_unfolded_on_a_phone_it_fits_and_passes_axe(visit, stories, kind):
    path = stories[1] if kind == "stories" else "page.html"
    if kind == "contagion":
        net = gs.preferential_attachment(120, m=2, rng=1)
        gs.report(net, gs.simulate(net, gs.SI(1), seeds=[0], until=1, rng=1).events, rng=1).save(
            path
        )
    page = visit(path, width=380)
    page.get_by_role("button", name="Unfold everything").click()
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert axe_faults(page) == []


def test_without_scripts_the_first_rows_and_the_files_are_there(visit, stories):
    table = visit(stories[1], java_script_enabled=False).locator("#table-stories")
    assert len(column(table, "Size")) == 10
    assert table.get_by_role("link", name="Save as CSV").is_visible()
    assert table.get_by_role("searchbox").count() == 0


def test_hostile_ids_stay_text(visit):
    logs.hostile_report().save("page.html")
    page = visit("page.html")
    page.get_by_role("button", name="Unfold everything").click()
    table = page.locator("#table-stories")
    assert page.title() == logs.HOSTILE[0]
    assert set(column(table, "Item")[:5]) == set(logs.HOSTILE)
    for row in range(len(logs.HOSTILE) + 1):
        table.locator("td button").nth(row).click()
        page.keyboard.press("Escape")
    table.get_by_role("combobox").select_option(logs.HOSTILE[1])
    assert set(column(table, "Label")) == {logs.HOSTILE[1]}
    assert page.locator("img[src=x], r").count() == 0
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    with page.expect_download() as download:
        table.get_by_role("link").click()
    cells = pl.read_csv(download.value.path(), infer_schema=False)["item"]
    assert f"'{logs.HOSTILE[2]}" in cells


def test_two_thousand_stories_make_a_light_page(visit):
    log = logs.log_of(logs.stories(count=2000, mean_size=60, people=50_000))
    gs.report(None, log, by="label", rng=1).save("page.html")
    assert Path("page.html").stat().st_size < 10e6
    table = visit("page.html").locator("#table-stories")
    assert table.get_by_role("status").inner_text() == "Rows 1 to 10 of 2,000"
    table.get_by_role("button", name="Virality").click()
    table.locator("td button").first.click()
    assert table.page.get_by_role("dialog").get_by_role("img").count() == 3
