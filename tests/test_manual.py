"""The code in the README, the docs and the examples runs as it stands."""

import runpy
from pathlib import Path

import pytest
from matplotlib import pyplot

from docs.building.blocks import run_page
from groundswell.reporting.scenario import write_scenario
from tests.support import ROOT, checked_text, random_spells

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The code blocks of the manual of 0.1.0, which must keep running
PAGES += sorted((ROOT / "tests" / "released" / "manual").glob("*.md"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.name}")
def test_pages(page):
    """A page may use the demo's two files, and some contacts."""
    write_scenario(".", 1)
    contacts = [f"{3600 * since}\t{a}\t{b}\n" for a, b, since, _ in random_spells(1)]
    Path("contacts.tsv").write_text("".join(contacts))
    run_page(checked_text(page))
    pyplot.close("all")


@pytest.mark.parametrize(
    "script", sorted((ROOT / "examples").glob("*.py")), ids=lambda script: script.name
)
def test_examples(script):
    runpy.run_path(str(script), run_name="__main__")
    pyplot.close("all")
    assert Path(f"{script.stem}.png").stat().st_size > 10_000
