"""A study in which people and items go by pseudonyms.

The inputs are rewritten before any analysis sees them, so that no sentence, figure or order of rows
can hold an id. The pseudonyms are a shuffle by the system's own randomness, and no function of the
ids or of `rng`: there is nothing to try a guess against.
"""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from groundswell.data import derived
from groundswell.data.columns import LAYER
from groundswell.data.events import EventLog, reading_of
from groundswell.data.labels import Labels
from groundswell.data.network import Network
from groundswell.errors import DataWarning
from groundswell.inference.covariates import covariate_columns, groups_by_node
from groundswell.models.node_values import NodeValues
from groundswell.reporting.scrubbing import Scrubber
from groundswell.reporting.study import Study
from groundswell.tables.roles.events import Reading

_LETTERS = "bcdfghjkmnpqrstvwxz"  # without vowels they spell no name, and without digits no id
_FEWEST_LETTERS = 3


def _shuffled_codes(kind: str, count: int) -> pl.Series:
    numbers = np.random.default_rng().permutation(count)
    base = len(_LETTERS)
    width = max(_FEWEST_LETTERS, len(np.base_repr(count, base)))
    alphabet = pl.Series(list(_LETTERS))
    letters = [alphabet.gather(numbers // base**place % base) for place in reversed(range(width))]
    return pl.select(pl.concat_str(pl.lit(f"{kind}-"), *letters).alias("pseudonym")).to_series()


def _codes_for(kind: str, ids: pl.Series) -> pl.DataFrame:
    distinct = ids.drop_nulls().unique().sort()
    return pl.DataFrame({"id": distinct, "pseudonym": _shuffled_codes(kind, len(distinct))})


def _rewritten(ids: pl.Series, codes: pl.DataFrame) -> pl.Series:
    old = codes["id"].cast(pl.String)
    return ids.cast(pl.String).replace_strict(old, codes["pseudonym"], default=None)


class Pseudonyms:
    def __init__(self, study: Study) -> None:
        self._study = study
        everyone = study.everyone
        self._people = _codes_for("person", everyone.nodes)
        self._rows = pl.DataFrame() if study.log is None else study.timeline.log.frame
        self._items = _codes_for("item", self._cells("item"))
        self._posts = _codes_for("post", self._cells("post", "parent_post"))
        self._labels: list[pl.DataFrame] = []
        secrets = [
            everyone.nodes,
            self._cells("item", "post", "parent_post", "name", "parent_name"),
        ]
        for net in (study.net, everyone):  # a name in the log hides that in the network
            if net is not None and net.names is not None:
                secrets.append(net.names)
        self.scrubber = Scrubber(secrets)

    def _cells(self, *columns: str) -> pl.Series:
        found = [self._rows[name].cast(pl.String) for name in columns if name in self._rows]
        return pl.concat([pl.Series([], dtype=pl.String), *found])

    def study(self) -> Study:
        study = self._study
        disguised = replace(
            study,
            net=None if study.net is None else self._network(study.net),
            log=None if study.log is None else self._log(),
            outbreak=study.is_outbreak,
            by=self._by(),
            **self._known(),
        )
        with warnings.catch_warnings():  # a poor match has been told of already
            warnings.simplefilter("ignore", DataWarning)
            _ = disguised.everyone
        return disguised

    def _network(self, net: Network) -> Network:
        """Without the columns of its people. Its audit keeps only the counts."""
        codes = _rewritten(net.nodes, self._people)
        labels = Labels(codes.sort())
        arcs = derived.renumbered(net.arcs, labels.find(codes), net.n_nodes)
        if LAYER in arcs.columns:
            arcs = replace(arcs, columns=self._with_layers_scrubbed(arcs.columns))
        audit = replace(
            net.audit,
            name="The network",
            columns=("source", "target"),
            reason="as it was read",
            weight=None,
            layer=None,
            unused_columns=(),
            notes=(),
            dates=(),
        )
        return Network(labels, arcs, net.directed, audit=audit)

    def _with_layers_scrubbed(self, columns: pl.DataFrame) -> pl.DataFrame:
        is_listed = columns.schema[LAYER] == pl.List
        old = (columns[LAYER].explode() if is_listed else columns[LAYER]).drop_nulls().unique()
        new = self._labels_scrubbed(old)
        if is_listed:
            return columns.with_columns(
                pl.col(LAYER).list.eval(pl.element().replace_strict(old, new))
            )
        return columns.with_columns(pl.col(LAYER).replace_strict(old, new))

    def _log(self) -> EventLog:
        """Only with the columns that analyses use."""
        log = self._study.timeline.log
        codes = dict.fromkeys(["node", "parent"], self._people) | {"item": self._items}
        codes |= dict.fromkeys(["post", "parent_post"], self._posts)
        kept = [name for name in self._rows.columns if name in (*codes, "time", "audience")]
        frame = self._rows.select(kept)
        frame = frame.with_columns(
            _rewritten(frame[name], codes[name]) for name in kept if name in codes
        )
        return EventLog(frame, *log.span, log.clock, Reading("The log", reading_of(log).filtered))

    def _by(self) -> pl.DataFrame | None:
        labels = self._study.labels
        if labels is None:
            return None
        items = self._study.timeline.items
        assert items is not None
        return pl.DataFrame(
            {"item": _rewritten(items, self._items), "group": self._labels_scrubbed(labels)}
        )

    def _known(self) -> dict[str, Any]:
        study = self._study
        nodes = self._people.select(node="pseudonym")
        known = {}
        if study.groups is not None:
            net, _ = study.both
            known["groups"] = nodes.with_columns(
                group=groups_by_node(study.groups, net, study.timeline)
            )
        if study.entry is not None:
            entry = NodeValues.of(study.entry, "entry", "entry", "time", gaps_allowed=True)
            known["entry"] = nodes.with_columns(entry=entry.aligned(study.everyone.labels))
        if study.covariates is not None:
            columns = covariate_columns(study.covariates, study.everyone)
            known["covariates"] = nodes.with_columns(
                self._covariate(number, name, values)
                for number, (name, values) in enumerate(columns.items(), start=1)
            )
        return known

    def _covariate(self, number: int, name: str, values: pl.Series) -> pl.Series:
        if values.dtype == pl.String:
            values = self._labels_scrubbed(values)
        return values.alias(name if self.scrubber.text(name) == name else f"covariate {number}")

    def _labels_scrubbed(self, labels: pl.Series) -> pl.Series:
        """A group, a category or a layer may be named after someone. It then gets a pseudonym."""
        distinct = labels.drop_nulls().unique().cast(pl.String)
        telling = [label for label in distinct if self.scrubber.text(label) != label]
        if not telling:
            return labels
        codes = _codes_for(f"label{len(self._labels) + 1}", pl.Series(telling))
        self._labels.append(codes)
        return labels.cast(pl.String).replace(codes["id"], codes["pseudonym"])

    def key(self) -> pl.DataFrame:
        people = self._people.with_columns(kind=pl.lit("person"), name=self._study.everyone.names)
        others = [("item", self._items), *(("label", codes) for codes in self._labels)]
        parts = [
            people,
            *(codes.with_columns(kind=pl.lit(kind), name=None) for kind, codes in others),
        ]
        columns = pl.col("kind", "pseudonym", "id", "name").cast(pl.String)
        return pl.concat(part.select(columns) for part in parts).sort("pseudonym")
