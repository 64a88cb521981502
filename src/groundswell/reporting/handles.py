"""People as a reader knows them: by their names where they have any, and else by their ids."""

import polars as pl

from groundswell.data.columns import rows_at
from groundswell.data.network import Network
from groundswell.hints import Id
from groundswell.results.words.numbers import in_a_row, mention


class Handles:
    def __init__(self, net: Network, noun: str) -> None:
        self._labels = net.labels
        self._noun = noun
        self.has_names = net.names is not None
        self._names = None
        if net.names is not None:
            people = pl.DataFrame({"id": net.nodes, "name": net.names})
            with_id = pl.format("{} ({})", "name", "id")
            name = pl.col("name").cast(pl.String)
            self._names = people.select(pl.when(name.is_unique()).then(name).otherwise(with_id))

    def of(self, ids: pl.Series) -> pl.Series:
        """A name that two people share is followed by the id."""
        text = ids.cast(pl.String)
        if self._names is None:
            return text
        names = rows_at(self._names, self._labels.find(ids)).to_series()
        return names.fill_null(text).alias(ids.name)

    def mention(self, node: Id | None) -> str:
        if node is None:
            return "someone who is not in the data"
        return mention(self.of(pl.Series([node])).item(), self._noun)

    def several(self, nodes: pl.Series | list[Id]) -> str:
        return in_a_row([self.mention(node) for node in nodes])
