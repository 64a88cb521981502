"""What the player draws, what it leaves out, and what was run."""

import re
from collections.abc import Collection, Mapping, Sized
from typing import Literal, TypeAlias

import polars as pl

from groundswell.results.scenes import Coverage
from groundswell.results.words.numbers import counted, people

# What an arrow rests on: a simulation, the log's parents, or a guess from times and edges
Links: TypeAlias = Literal["simulated", "named", "inferred"]

NOT_YET = "Not yet"
JOINED = "Joined"
ONLY_NAMED = "Only named as a source"
ARROWS: dict[Links, str] = {
    "simulated": "An arrow shows from whom someone first got it.",
    "named": "An arrow shows whom the log first names as someone's source.",
    "inferred": (
        "A dashed arrow shows from whom someone most likely first got it. It is a guess from the "
        "network and the times, and no proof of influence."
    ),
}
PARENT: dict[Links, str] = {"simulated": "From", "named": "From", "inferred": "Likely from"}
NO_PARENT: dict[Links, str] = {
    "simulated": "Nobody in particular",  # a seed, a case that was brought in, or a threshold
    "named": "Nobody known",
    "inferred": "Nobody known",
}
CHILDREN: dict[Links, str] = {
    "simulated": "Passed it to",
    "named": "Passed it to",
    "inferred": "Likely passed it to",
}
_LONGEST_VALUE = 300  # characters; a model may hold a number for every node
_MOST_LISTED = 12  # seeds
_ADDRESS = re.compile(r" (object )?at 0x[0-9a-f]+")


def whole(nodes: int, dated: bool) -> str:
    edges = ", with every edge that ever holds" if dated else ""
    return f"The whole network of {people(nodes)} is drawn{edges}."


def trees(coverage: Coverage, never: int) -> str:
    sentences = [_drawn(coverage)]
    left_out = _left_out(coverage, never)
    if left_out:
        sentences.append(f"Not drawn: {'; '.join(left_out)}. The counts and the curve cover all.")
    if coverage.has_doubles:
        sentences.append("Someone in several cascades is a member of each, but one person.")
    if coverage.listed < coverage.members:
        sentences.append(
            f"A search finds {coverage.listed:,} of the {coverage.members:,} members: those drawn, "
            "and the earliest of the others."
        )
    return " ".join(sentences)


def _drawn(coverage: Coverage) -> str:
    if coverage.trees == 1:
        which = "The only cascade is drawn around its starter"
    elif coverage.drawn_trees == 1:
        which = f"The largest of {coverage.trees:,} cascades is drawn around its starter"
    elif coverage.drawn_trees == coverage.trees:
        every = "Both" if coverage.trees == 2 else f"All {coverage.trees:,}"
        which = f"{every} cascades are drawn, each around its starter"
    else:
        which = (
            f"The {coverage.drawn_trees:,} largest of {coverage.trees:,} cascades are drawn, each "
            "around its starter"
        )
    if coverage.drawn == coverage.members_of_drawn:
        return f"{which}, with {counted(coverage.drawn, 'member')} in all."
    return (
        f"{which}, by a sample of {coverage.drawn:,} of the {coverage.members_of_drawn:,} members "
        "that keeps each chain back to the start."
    )


def _left_out(coverage: Coverage, never: int) -> list[str]:
    unsampled = coverage.members_of_drawn - coverage.drawn
    others = coverage.trees - coverage.drawn_trees
    their_members = counted(coverage.members - coverage.members_of_drawn, "member")
    parts = [
        (unsampled, f"{counted(unsampled, 'member')} outside the sample"),
        (others, f"{counted(others, 'other cascade')} with {their_members}"),
        (never, f"{people(never)} who never joined"),
    ]
    return [text for number, text in parts if number]


def one_item(item: object, items: int) -> str:
    return f"This is item {item} alone, of {items:,}."


def run_facts(model: object, network: str, options: Mapping[str, object]) -> dict[str, str]:
    """What was run, by heading. The `options` keep the names that they have in a call."""
    given = {name: _value(value) for name, value in options.items() if value is not None}
    return {"Model": _value(model), "Network": network, **given}


def network(name: str, edges: int, directed: bool, dated: bool, nodes: int | None = None) -> str:
    size = counted(edges, "directed edge" if directed else "undirected edge")
    if nodes is not None:
        size = f"{counted(nodes, 'node')} and {size}"
    return _of_file(name, f"{size}, with dates" if dated else size)


def cut_short(end: str, active: int) -> str:
    return f"The run stops at {end}, with {people(active)} still active."


def log(name: str, events: int) -> str:
    return _of_file(name, counted(events, "event"))


def _of_file(name: str, size: str) -> str:
    file = re.split(r"[/\\]", name)[-1]  # a forwarded page must not tell where files are kept
    return f"{file}: {size}" if "." in file else size


def _value(value: object) -> str:
    if isinstance(value, pl.DataFrame):
        text = f"a table of {counted(value.height, 'row')}"
    elif isinstance(value, Collection) and not isinstance(value, str | Mapping):
        first = [str(each) for each, _ in zip(value, range(_MOST_LISTED), strict=False)]
        text = ", ".join(first) + _more(value)
    else:
        text = _ADDRESS.sub("", str(value))
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def _more(values: Sized) -> str:
    return f" and {len(values) - _MOST_LISTED:,} more" if len(values) > _MOST_LISTED else ""
