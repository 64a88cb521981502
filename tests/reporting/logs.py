"""Logs with a known story, for the report's tests."""

from datetime import datetime, timedelta
from functools import cache

import numpy as np
import polars as pl

import groundswell as gs

HOSTILE = [
    "</script><script>throw 1</script>",
    '<img src=x onerror="throw 2">',
    '=HYPERLINK("x")',
    "<r><t>rich</t></r>",
    "$\\frac$ {{ 7*7 }} \x01",
]


def stories(count=30, mean_size=25, people=400, seed=1):
    """Trees with parents, post ids and handles. False stories are chains, and true ones stars."""
    random = np.random.default_rng(seed)
    rows = []
    for story in range(count):
        size = min(3 + random.geometric(1 / mean_size), people)
        members = 7_000_000_000 + random.choice(people, size, replace=False)
        minutes = random.uniform(0, 20_000) + np.sort(random.exponential(300, size))
        is_false = story % 2
        for place, (member, minute) in enumerate(zip(members.tolist(), minutes, strict=True)):
            parent = int(members[place - 1 if is_false else 0]) if place else None
            rows.append(
                {
                    "node": member,
                    "time": datetime(2024, 3, 1) + timedelta(seconds=int(60 * minute)),
                    "item": 1_440_000_000_000_000_000 + story,
                    "parent": parent,
                    "post": 1_550_000_000_000_000_000 + len(rows),
                    "name": f"handle_{member % 1000:03}",
                    "label": "false" if is_false else "true",
                }
            )
    return pl.DataFrame(rows, infer_schema_length=None)


def log_of(frame):
    return gs.EventLog.from_frame(frame, name="name", keep=["label"])


def hostile_stories():
    """The five largest stories, their starters and one group have the worst ids and names."""
    frame = stories(count=20).cast({"node": str, "parent": str, "item": str})
    largest = frame["item"].value_counts().sort("count", "item")["item"].tail(len(HOSTILE))
    starters = frame.filter(pl.col("parent").is_null())["node"].unique(maintain_order=True)
    people = dict(zip(starters, HOSTILE, strict=False))
    return frame.with_columns(
        pl.col("item").replace(largest, HOSTILE),
        pl.col("node", "parent").replace(people),
        pl.col("label").replace("true", HOSTILE[1]),
        name=pl.col("node").replace_strict(people, default=pl.col("name")),
    )


@cache
def stories_report():
    return gs.report(None, log_of(stories(40)), by="label", rng=1)


@cache
def hostile_report():
    return gs.report(None, log_of(hostile_stories()), by="label", title=HOSTILE[0], rng=1)


def outbreak(seed=3):
    """Each case infects two, and from day 30 on a half, after six days on average."""
    random = np.random.default_rng(seed)
    cases = [("index", 0.0, None)]
    for case, day, _ in cases:  # the list grows as it is read
        count = 3 if case == "index" else random.poisson(2 if day < 30 else 0.5)
        for delay in random.gamma(9, 6 / 9, count):
            cases.append((f"c{len(cases)}", day + delay, case))
    frame = pl.DataFrame(cases, ["case", "onset", "infector"], orient="row")
    onset = datetime(2020, 2, 1) + pl.duration(days=pl.col("onset").floor())
    return frame.with_columns(onset=onset.dt.date())
