"""Many items side by side."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from groundswell.errors import listing
from groundswell.results.words.numbers import counted, figure, mention, people
from groundswell.results.words.times import duration
from groundswell.tables.clock import Clock

NAMES = {
    "size": "size",
    "depth": "depth",
    "breadth": "breadth",
    "virality": "structural virality",
    "direct_share": "share straight from the starter",
    "lifetime": "lifetime",
    "time_to_10": "time to 10 people",
    "time_to_100": "time to 100 people",
    "time_to_1000": "time to 1,000 people",
}
_MOST_SAID = 3  # differences of one kind


@dataclass(frozen=True)
class StoryFacts:
    items: pl.DataFrame
    differences: pl.DataFrame | None
    unlabelled: int
    uncompared: list[object]  # groups that are too small
    age: float | None  # at which items are compared, if that cuts them short
    has_shapes: bool
    are_links_inferred: bool
    clock: Clock


def summary(facts: StoryFacts) -> str:
    sentences = [overview(facts.items)]
    if facts.differences is not None:
        sentences.append(comparison(facts))
    if not facts.has_shapes:
        sentences.append("Depth, breadth and virality need parents, or a network.")
    if facts.are_links_inferred:
        sentences.append("The trees are inferred from timing, so coincidences count as links.")
    return " ".join(sentences)


def comparison(facts: StoryFacts) -> str:
    assert facts.differences is not None
    sentences = [*_scope(facts), _groups(facts.differences)]
    if facts.uncompared and facts.differences.height:
        sentences.append(f"Too few items to compare: {listing(facts.uncompared)}.")
    return " ".join(sentences)


def overview(items: pl.DataFrame) -> str:
    largest = items.row(items["size"].arg_max() or 0, named=True)
    return (
        f"Of {counted(items.height, 'item')}, half reached at most "
        f"{people(items['size'].sort()[(items.height - 1) // 2])}, and the largest, "
        f"{mention(largest['item'], 'item')}, reached {largest['size']:,}."
    )


def _groups(differences: pl.DataFrame) -> str:
    if differences.is_empty():
        return "The groups have too few items, from different starters, to be compared."
    clear = differences.filter("clear")
    allowing = f"Allowing for {counted(differences.height, 'comparison')}"
    if clear.is_empty():
        return f"{allowing}, no two groups clearly differ, as they are or at matched size."
    raw = clear.filter(matched=False)
    matched = clear.filter(matched=True)
    text = f"{allowing}, " + (_listed(raw) if raw.height else "no two groups clearly differ.")
    if matched.height:
        return f"{text} Among items of the same size, {_listed(matched)}"
    if differences["matched"].any():
        return f"{text} Among items of the same size, no difference is clear."
    return f"{text} Too few items are of like size to tell whether size explains that."


def _listed(differences: pl.DataFrame) -> str:
    strength = pl.col("ratio").log().abs() / (pl.col("high") / pl.col("low")).log()
    ranked = differences.sort(strength, descending=True, maintain_order=True)
    said = [_difference(row) for row in ranked.head(_MOST_SAID).rows(named=True)]
    if ranked.height > _MOST_SAID:
        said.append(f"and {counted(ranked.height - _MOST_SAID, 'more difference')} stand out")
    return f"{'; '.join(said)}."


def _difference(row: dict[str, Any]) -> str:
    """From the side of the group that has more, since "0.108 times" is hard to picture."""
    more, less = row["first"], row["second"]
    ratio, low, high = row["ratio"], row["low"], row["high"]
    if ratio < 1:
        more, less = less, more
        ratio, low, high = 1 / ratio, 1 / high, 1 / low
    return (
        f"{more!r} has {figure(ratio)} times the {NAMES[row['measure']]} of {less!r} "
        f"({figure(low)} to {figure(high)})"
    )


def _scope(facts: StoryFacts) -> list[str]:
    sentences = []
    if facts.age is not None:
        sentences.append(
            f"So that all have had as long, what follows counts only each item's first "
            f"{duration(facts.clock, facts.age)}, and slow items look smaller than they end up."
        )
    left_out = {"too young": int(facts.items["young"].sum()), "unlabelled": facts.unlabelled}
    counts = [f"{count:,} {reason}" for reason, count in left_out.items() if count]
    return sentences + [f"Left out: {' and '.join(counts)}."] * bool(counts)
