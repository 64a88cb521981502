from pathlib import Path

from groundswell.results.pages import _bundled
from tests.browser import axe_faults

MODULES = {
    "a/main.js": 'import {\n  two,\n} from "./two.js";\nimport { one } from "../one.js";\n'
    "document.title = one + two;\n",
    "a/two.js": 'import { one } from "../one.js";\nexport const two = one + 1;\n',
    "one.js": "export const one = 1;\n",
}


def test_modules_become_one_script_and_axe_finds_a_planted_fault(visit):
    script = _bundled("a/main.js", MODULES.get, set())
    page = f'<html lang="en"><script type="module">{script}</script><button></button></html>'
    Path("page.html").write_text(page)
    opened = visit("page.html")
    assert opened.title() == "3"
    assert axe_faults(opened) == ["button-name: <button></button>"]
