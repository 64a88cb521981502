"""HTML from templates, with everything escaped unless a template says otherwise.

Scripts and styles are plain files beside the templates, which put them into the page with
`script("folder/main.js")` and `style("folder/look.css")`.
"""

import posixpath
import re
from collections.abc import Callable
from functools import cache
from html import escape
from typing import Any

_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


@cache
def _environment(package: str) -> Any:
    import jinja2
    from markupsafe import Markup

    loader = jinja2.PackageLoader(package, "templates")
    environment = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    def read(name: str) -> str:
        return loader.get_source(environment, name)[0]

    def script(name: str) -> Markup:
        return Markup(f'<script type="module">\n{_bundled(name, read, set())}</script>')

    def style(*names: str) -> Markup:
        return Markup(f"<style>\n{''.join(map(read, names))}</style>")

    environment.globals.update(script=script, style=style)
    return environment


def _bundled(name: str, read: Callable[[str], str], included: set[str]) -> str:
    """A module after all that it imports, as one script: a lone page has no files to import.

    The modules then share one scope, so their top-level names must differ.
    """
    if name in included:
        return ""
    included.add(name)
    source = read(name)
    folder = posixpath.dirname(name)
    needed = [posixpath.normpath(posixpath.join(folder, path)) for path in _IMPORT.findall(source)]
    before = "".join(_bundled(module, read, included) for module in needed)
    return before + _EXPORT.sub("", _IMPORT.sub("", source))


def render(package: str, template: str, **values: Any) -> str:
    return str(_environment(package).get_template(template).render(**values))


def framed(page: str, title: str) -> str:
    """A whole page inside a notebook's own."""
    style = "width: 100%; height: 62rem; border: 0"
    return f'<iframe title="{escape(title)}" style="{style}" srcdoc="{escape(page)}"></iframe>'
