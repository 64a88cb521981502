"""HTML from templates, with everything escaped unless a template says otherwise."""

from functools import cache
from typing import Any


@cache
def _environment(package: str) -> Any:
    import jinja2

    loader = jinja2.PackageLoader(package, "templates")
    options: dict[str, Any] = {"trim_blocks": True, "lstrip_blocks": True}
    return jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, **options
    )


def render(package: str, template: str, **values: Any) -> str:
    return str(_environment(package).get_template(template).render(**values))
