"""A study in which people and items go by pseudonyms.

The inputs are rewritten before any analysis sees them, so that no sentence, figure or order of rows
can hold an id. The pseudonyms are a shuffle by the system's own randomness, and no function of the
ids or of `rng`: there is nothing to try a guess against.
"""

import re
import shlex
import warnings
from dataclasses import replace
from functools import cached_property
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
from groundswell.reporting.study import Study
from groundswell.tables.roles.events import Reading

_LETTERS = "bcdfghjkmnpqrstvwxz"  # without vowels they spell no name, and without digits no id
_FEWEST_LETTERS = 3
_SHORTEST_NUMBER = 5  # digits, from which a number in a label or a title is taken for an id
_WITHHELD = "withheld"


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

    def _cells(self, *columns: str) -> pl.Series:
        found = [self._rows[name].cast(pl.String) for name in columns if name in self._rows]
        return pl.concat([pl.Series([], dtype=pl.String), *found])

    @cached_property
    def key(self) -> pl.DataFrame:
        names = self._study.everyone.names
        people = self._people.with_columns(kind=pl.lit("person"), name=names)
        items = self._items.with_columns(kind=pl.lit("item"), name=None)
        columns = pl.col("kind", "pseudonym", "id", "name").cast(pl.String)
        return pl.concat([people.select(columns), items.select(columns)]).sort("pseudonym")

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
                (self._labels_scrubbed(values) if values.dtype == pl.String else values).alias(
                    self.scrubbed(name)
                )
                for name, values in columns.items()
            )
        return known

    @cached_property
    def _secrets(self) -> pl.DataFrame:
        """Each id and name in lower case, as `old`, with what stands for it."""
        named = [
            self._rows.select(old=names, pseudonym=_rewritten(self._rows[ids], self._people))
            for ids, names in (("node", "name"), ("parent", "parent_name"))
            if ids in self._rows and names in self._rows
        ]
        pairs = [self.key.select("pseudonym", old=column) for column in ("id", "name")]
        pairs.append(self._posts.select("pseudonym", old="id"))
        columns = pl.col("old", "pseudonym").cast(pl.String)
        found = pl.concat(each.select(columns) for each in [*pairs, *named]).drop_nulls()
        found = found.with_columns(pl.col("old").str.to_lowercase().str.strip_prefix("@"))
        is_short_number = pl.col("old").str.contains(rf"^\d{{0,{_SHORTEST_NUMBER - 1}}}$")
        return found.filter(~is_short_number).unique("old", keep="first")

    def _labels_scrubbed(self, labels: pl.Series) -> pl.Series:
        """A group, a category or a layer may be named after someone."""
        old = labels.drop_nulls().unique().cast(pl.String)
        new = [self.scrubbed(label) for label in old]
        return labels if new == old.to_list() else labels.cast(pl.String).replace(old, new)

    def scrubbed(self, text: str) -> str:
        """With a pseudonym for each id or name that stands in it as a word."""
        found = self._secrets.filter(pl.lit(text.lower()).str.contains(pl.col("old"), literal=True))
        if found.is_empty():
            return text
        codes = dict(found.sort(pl.col("old").str.len_chars(), descending=True).iter_rows())
        pattern = rf"(?<![^\W_])({'|'.join(map(re.escape, codes))})(?![^\W_])"
        return re.sub(
            pattern, lambda match: codes.get(match[0].lower(), _WITHHELD), text, flags=re.I
        )

    def scrubbed_command(self, command: str) -> str:
        """The program, the command and the flags stay as they are."""
        sources = [
            each.audit.name for each in (self._study.net, self._study.log) if each is not None
        ]
        words = shlex.split(command)
        for place, word in list(enumerate(words))[2:]:
            if any(word.endswith(source) for source in sources):
                words[place] = _WITHHELD
            elif not word.startswith("-"):
                words[place] = self.scrubbed(word)
        return shlex.join(words)
