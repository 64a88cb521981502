"""What the user knows about each person, as factors of the background."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
import polars as pl

from groundswell.data.neighbourhoods import first_edge_times
from groundswell.data.network import Network
from groundswell.data.timeline import Timeline
from groundswell.errors import InputError, listing
from groundswell.hints import Frame, PerNode
from groundswell.inference.covariate_checks import refuse_outcome, repeated_columns
from groundswell.inference.hazards.factor_kernels import Prior
from groundswell.inference.hazards.factors import Factor, numeric_factor
from groundswell.models.background import LONG_AGO
from groundswell.models.node_values import NodeValues
from groundswell.runtime.arrays import Floats, Ints
from groundswell.tables.frames import as_list, as_table, is_frame, is_pandas_frame, is_pandas_series
from groundswell.tables.names import BLANKS, LESSER_NODE, NODE
from groundswell.tables.roles.nodes import node_attributes

_MOST_CATEGORIES = 100
_MISSING = "(missing)"


class Term(NamedTuple):
    """One row of the table of coefficients."""

    name: str
    factor: Factor
    level: int | None = None  # set against level 0; None for a slope

    @property
    def column(self) -> Floats:
        """By node."""
        if self.factor.scores is None:
            return np.asarray(self.factor.levels == self.level, float)
        return self.factor.scores[self.factor.levels]


class Covariates(NamedTuple):
    factors: list[Factor]
    terms: list[Term]
    gaps: dict[str, int]  # by column: how many people have no value


def groups_by_node(groups: PerNode | None, net: Network, timeline: Timeline) -> Ints | None:
    """Everyone in the network needs a group. Those who are only in the log share one."""
    if groups is None:
        return None
    values = NodeValues.of(groups, "groups", "group", "community")
    values.require_all(net.labels)
    ranks = values.aligned(timeline.net.labels).rank("dense").fill_null(0)
    return ranks.to_numpy().astype(np.int32)


def _entry_by_first_edge(timeline: Timeline) -> Floats | None:
    """On a growing network, newcomers gain neighbours and start to adopt, both by joining.

    A first edge is not taken for joining if most adoptions come before it.
    """
    if not timeline.net.is_dated:
        return None
    firsts = first_edge_times(timeline.net)
    is_late = (firsts > timeline.start) & (firsts < np.inf)
    events = timeline.activations
    of_late = events.where(is_late[events.node])
    if 2 * np.count_nonzero(of_late.time > firsts[of_late.node]) <= len(of_late):
        return None
    return np.where(is_late, firsts, LONG_AGO)


def entry_by_node(entry: PerNode | None, timeline: Timeline) -> Floats | None:
    """On the log's clock. Whoever has no entry was always there."""
    if entry is None:
        return _entry_by_first_edge(timeline)
    given = NodeValues.of(entry, "entry", "entry", "time", gaps_allowed=True)
    times = _aligned(given, timeline.net)
    entries = np.full(len(times), LONG_AGO)
    entries[times.is_not_null().to_numpy()] = timeline.clock.read(times.drop_nulls(), "entry")
    return entries


def _aligned(given: NodeValues, net: Network) -> pl.Series:
    values = given.aligned(net.labels)
    if not given.values.count():
        raise InputError(f"{given.name} is blank for everyone.")
    if not values.count():
        raise InputError(
            f"{given.name} has no value for anyone in the network. It has the ids "
            f"{listing(given.ids, 3)}, and the network {listing(net.nodes, 3)}."
        )
    return values


def covariates_of(given: Frame | Sequence[str] | None, timeline: Timeline) -> Covariates:
    found = Covariates([], [], {})
    for name, values in covariate_columns(given, timeline.net).items():
        values = _with_blanks_as_gaps(values)
        if values.null_count():
            found.gaps[name] = values.null_count()
        if values.n_unique() < 2:
            raise InputError(f"The covariate {name!r} is the same for everyone. Leave it out.")
        refuse_outcome(name, values, timeline)
        if values.dtype.is_numeric() or values.dtype == pl.Boolean:
            terms = _numeric_terms(name, values.cast(pl.Float64))
        elif values.dtype == pl.String:
            terms = _categorical_terms(name, values)
        else:
            raise InputError(
                f"The covariate {name!r} must hold numbers or categories, not {values.dtype}. "
                "If it is when people joined, give it as entry= (--entry)."
            )
        found.terms.extend(terms)
    repeats = repeated_columns([term.column for term in found.terms])
    for term in [found.terms[index] for index in repeats]:
        if not term.name.endswith(_MISSING):
            raise InputError(
                f"The covariate {term.name!r} follows from those before it, so their ratios cannot "
                "be told apart. Leave one out."
            )
        found.terms.remove(term)  # the same people have a gap in an earlier column
    found.factors.extend(dict.fromkeys(term.factor for term in found.terms))
    return found


def _with_blanks_as_gaps(values: pl.Series) -> pl.Series:
    """Numbers among which "NA" stands have come as text."""
    if values.dtype != pl.String or not values.is_in(BLANKS).any():
        return values
    given = values.set(values.is_in(BLANKS).fill_null(False), None)
    numbers = given.cast(pl.Float64, strict=False)
    return numbers if numbers.count() == given.count() else values


def covariate_columns(given: Frame | Sequence[str] | None, net: Network) -> dict[str, pl.Series]:
    """In the order of the nodes."""
    if given is None:
        return {}
    if is_pandas_series(given):
        given = cast(Any, given).rename_axis("node").to_frame()
    if not is_frame(given) and not isinstance(given, dict):
        known = net.attributes.columns[1:]
        unknown = [name for name in as_list(given) if name not in known]
        if unknown:
            raise InputError(
                f"covariates must be a frame with a node column, or name attributes of the "
                f"network's nodes. It has no {listing(unknown)}, only: {listing(known) or 'none'}."
            )
        return {name: net.attributes[name] for name in as_list(given)}
    people = _people(given)
    if people.width < 2:
        raise InputError("covariates needs a column besides that of the nodes.")
    columns = {}
    for name in people.columns[1:]:
        pairs = people.select("node", value=pl.nth(people.get_column_index(name)))
        values = NodeValues.of(pairs, f"The covariate {name!r}", gaps_allowed=True)
        columns[name] = _aligned(values, net)
    return columns


def _people(given: Any) -> pl.DataFrame:
    table = as_table(given, "covariates")
    ids = table.find("node", None, (NODE | LESSER_NODE).__contains__, [])
    if ids is None:
        raise InputError(f"covariates needs a column called node. {table.describe()}")
    people = node_attributes(table, ids)
    if not is_pandas_frame(given):
        return people
    categories = {str(name) for name in cast(Any, given).select_dtypes("category").columns}
    return people.cast(dict.fromkeys(categories & set(people.columns[1:]), pl.String))


def _numeric_terms(name: str, values: pl.Series) -> list[Term]:
    """People with a gap get the mean, and a factor of their own."""
    if values.is_infinite().any():
        raise InputError(f"The covariate {name!r} must be finite. Leave unknown values blank.")
    terms = []
    if values.drop_nulls().n_unique() > 1:
        numbers = values.fill_null(strategy="mean").to_numpy()
        terms.append(Term(name, numeric_factor(f"slope of {name}", numbers)))
    if values.null_count():
        levels = values.is_null().to_numpy().astype(np.int32)
        terms.append(Term(f"{name}={_MISSING}", Factor(f"gap in {name}", levels, Prior.WEAK), 1))
    return terms


def _categorical_terms(name: str, values: pl.Series) -> list[Term]:
    """Each category is set against the commonest."""
    counts = values.drop_nulls().alias("value").value_counts()
    ranked = counts.sort("count", "value", descending=[True, False])["value"]
    if len(ranked) > _MOST_CATEGORIES:
        raise InputError(
            f"The covariate {name!r} has {len(ranked):,} categories, such as {listing(ranked, 3)}, "
            f"and the limit is {_MOST_CATEGORIES}. If they are communities, give them as groups=."
        )
    values = values.fill_null(_MISSING)
    categories = list(dict.fromkeys([ranked[0], *values.unique().sort()]))
    levels = values.cast(pl.Enum(categories)).to_physical().to_numpy().astype(np.int32)
    factor = Factor(f"category of {name}", levels, Prior.WEAK)
    return [Term(f"{name}={each}", factor, level) for level, each in enumerate(categories) if level]
