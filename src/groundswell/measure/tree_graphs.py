"""Cascades as one graph of their events, which Gephi can play on its timeline."""

import numpy as np
import polars as pl

from groundswell.data.timeline import Timeline
from groundswell.hints import FilePath
from groundswell.measure.forests import Forest
from groundswell.tables.gexf import Growth, save_gexf

_OF_CASCADES = ("size", "reach", "depth", "virality")


def save_trees(path: FilePath, timeline: Timeline, forest: Forest, cascades: pl.DataFrame) -> None:
    """A node is an event. It has its person's id if nobody has two, and else a number."""
    people = timeline.net.labels.name(forest.node, "person")
    ids = people
    if people.has_nulls() or people.is_duplicated().any():
        ids = pl.int_range(len(people), eager=True)
    # Unix seconds become dates, which a timeline can label.
    times = timeline.clock.for_people(timeline.events.time)
    times = times.extend_constant(None, len(forest.implied_by))
    of_cascade = cascades[forest.tree]
    children = np.flatnonzero(forest.links >= 0)
    parents = forest.links[children]
    nodes = pl.DataFrame(
        {
            "node": ids,
            "person": people,
            **timeline.name_column(forest.node),
            "time": times,
            **of_cascade.select("^item$").to_dict(),
            "depth": forest.depth.astype(np.int64),
            "children": np.bincount(parents, minlength=len(ids)),
            "cascade": forest.tree.astype(np.int64),
            **{f"cascade_{name}": of_cascade[name] for name in _OF_CASCADES},
        }
    )
    nodes = nodes.with_columns(pl.selectors.integer().cast(pl.Int64))
    # A named parent may be the later one, and an edge cannot be there before both of its ends.
    ends = pl.DataFrame({"child": times.gather(children), "parent": times.gather(parents)})
    growth = Growth(times, ends.max_horizontal())
    edges = pl.DataFrame({"source": ids.gather(parents), "target": ids.gather(children)})
    shown = people.cast(pl.String).fill_null("unknown")
    labels = nodes.get_column("name", default=shown).fill_null(shown)
    save_gexf(path, edges, nodes, directed=True, growth=growth, labels=labels)
