"""A page for each public name, from its docstring."""

import inspect
from collections import defaultdict
from pathlib import Path

import groundswell as gs

# By the folder that defines a name
_TOPICS = {
    "io": "Reading",
    "data": "Networks and logs",
    "structure": "Structure and generators",
    "measure": "What a log shows",
    "inference": "Cascades, causes and curves",
    "forecasting": "Forecasts",
    "intervention": "Seeding and blocking",
    "models": "Models",
    "simulation": "Simulation",
    "theory": "Theory",
    "superstar": "The superstar model",
    "reporting": "The report",
    "results": "Results in general",
    "errors": "Errors",
}


def write(folder: Path) -> None:
    folder.mkdir()
    by_topic = defaultdict(list)
    for part in (gs, gs.theory, gs.superstar):
        for name in part.__all__:
            thing = getattr(part, name)
            if not inspect.ismodule(thing):
                path = f"{part.__name__}.{name}".removeprefix("groundswell.")
                defined_in = inspect.unwrap(thing).__module__.split(".")[1]
                by_topic[_TOPICS[defined_in]].append(path)
                (folder / f"{_page_of(path)}.rst").write_text(_page(path, thing), "utf-8")
    sections = [_section(topic, by_topic[topic]) for topic in _TOPICS.values()]
    opening = "Examples assume ``import groundswell as gs``.\n\n.. currentmodule:: groundswell\n\n"
    (folder / "index.rst").write_text(
        _heading("Python", "=") + opening + "".join(sections), "utf-8"
    )


def _page_of(path: str) -> str:
    """Some file systems cannot tell `Cascades` from `cascades`."""
    return f"{path}-class" if path.rpartition(".")[2][0].isupper() else path


def _heading(text: str, rule: str) -> str:
    return f"{text}\n{rule * len(text)}\n\n"


def _page(path: str, thing: object) -> str:
    module, _, name = f"groundswell.{path}".rpartition(".")
    top = f"{_heading(path, '=')}.. currentmodule:: {module}\n\n"
    if not inspect.isclass(thing):
        return f"{top}.. autofunction:: {name}\n"
    # Users make models and their like. All else is made for them, so its arguments are hidden.
    is_made_by_users = "Parameters\n---" in inspect.getdoc(thing)
    inherited = ":inherited-members: tuple, BaseException, Model"
    signature = "" if is_made_by_users else "()"
    return f"{top}.. autoclass:: {name}{signature}\n   :members:\n   {inherited}\n"


def _section(topic: str, paths: list[str]) -> str:
    paths = sorted(paths, key=lambda path: (_page_of(path) != path, path))
    table = "".join(f"   {path}\n" for path in paths)
    pages = "".join(f"   {_page_of(path)}\n" for path in paths)
    summary = f".. autosummary::\n   :signatures: none\n\n{table}\n"
    return f"{_heading(topic, '-')}{summary}.. toctree::\n   :hidden:\n\n{pages}\n"
