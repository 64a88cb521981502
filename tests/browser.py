"""Pages in a real Chromium. The fixture `visit` opens one, and fails on errors and requests."""

import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]
_PATIENCE = 15_000  # milliseconds


@pytest.fixture(scope="module")
def browser():
    """For one module only: Playwright's event loop would get in the way of Dask's."""
    program = shutil.which("chromium")
    if program is None:
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture
def visit(browser):
    """Opens a file as a Playwright page. Other options go to `new_context`."""
    contexts = []
    problems = []

    def open_page(path, width=1100, height=800, **options):
        address = Path(path).resolve().as_uri()
        viewport = {"width": width, "height": height}
        contexts.append(browser.new_context(viewport=viewport, offline=True, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(_PATIENCE)

        def note_request(request):
            if not request.url.startswith((address, "data:", "blob:")):
                problems.append(f"a request for {request.url}")

        page.on("request", note_request)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


def axe_faults(page):
    """The serious and critical faults that axe finds in the page as it stands."""
    found = Axe().run(page).response["violations"]
    return [
        f"{fault['id']}: {node['html'][:200]}"
        for fault in found
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"]
    ]
