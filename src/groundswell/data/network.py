"""The network that things spread through."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from groundswell.data import dating, derived
from groundswell.data.arcs import Arcs, check_size, pack
from groundswell.data.building import build
from groundswell.data.columns import (
    LAYER_COMBINE,
    NO_COLUMNS,
    one_row_a_listing,
    rows_moved,
    rows_where,
)
from groundswell.data.labels import Labels, number_ids
from groundswell.data.layers import arcs_of_layer, layer_names, with_own_weights
from groundswell.data.merging import Combine, Pairs, both_ways
from groundswell.data.projection import projected, require_sides_apart
from groundswell.errors import InputError, check_choice
from groundswell.hints import Column, Duration, FilePath, Frame, Id, Moment, Nodes
from groundswell.results.audits import NetworkAudit
from groundswell.results.words.numbers import counted
from groundswell.runtime.arrays import Flags, Ints, flags_at
from groundswell.runtime.watching import watching_methods
from groundswell.tables import graphs, saved
from groundswell.tables.clock import Clock
from groundswell.tables.frames import as_list, as_table
from groundswell.tables.gexf import save_gexf
from groundswell.tables.graphml import save_graphml
from groundswell.tables.roles.edges import Asked, edge_columns
from groundswell.tables.roles.spells import Dating
from groundswell.tables.table import Direction, Shape, Table, always
from groundswell.tables.writing import TABLE_SUFFIXES, suffix_of

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array, sparray, spmatrix

T = TypeVar("T")
NETWORK_SUFFIXES = (*TABLE_SUFFIXES, ".graphml", ".gexf")
_MOST_PREPARED = 12  # enough for one report; each may be as large as the network


@watching_methods
class Network:
    """Who can pass things to whom. A network never changes; its methods return new ones.

    Make one with `read_network`, a generator, or one of the `from_` methods. Columns on its edges
    and nodes follow every subset, reversal, merge and save.

    Attributes
    ----------
    directed : bool
        Whether some edges run one way only.
    audit : NetworkAudit
        What was read, dropped, merged and left unused.

    Examples
    --------
    >>> net = gs.Network.from_edges(["ann", "bob"], ["bob", "cy"], direction="follows")
    >>> net
    Network(3 nodes, 2 edges, directed)
    >>> net.edges().rows()  # in the direction of spread
    [('bob', 'ann'), ('cy', 'bob')]
    """

    def __init__(
        self,
        labels: Labels,
        arcs: Arcs,
        directed: bool,
        node_columns: pl.DataFrame = NO_COLUMNS,
        audit: NetworkAudit | None = None,
        cut: Cut | None = None,
    ) -> None:
        self.labels = labels
        self.arcs = arcs
        self.directed = directed
        self.node_columns = node_columns
        direction = "influences" if directed else "undirected"
        self.audit = audit or NetworkAudit("the network", self.n_edges, direction=direction)
        self.cut = cut
        self._prepared: dict[Hashable, Any] = {}

    @classmethod
    def from_frame(
        cls,
        frame: Frame | Table,
        *,
        direction: Direction | None = None,
        source: Column | None = None,
        target: Column | None = None,
        weight: Column | bool | None = None,
        combine: Combine | None = None,
        layer: Column | bool | None = None,
        since: Column | bool | None = None,
        until: Column | bool | None = None,
        time: Column | None = None,
        duration: Duration | None = None,
        time_format: str | None = None,
        keep: Column | Iterable[Column] = (),
        shape: Shape | None = None,
        project: bool = False,
        blank: Collection[object] | None = None,
        nodes: Frame | Table | Iterable[Id] | None = None,
        node: Column | None = None,
    ) -> Network:
        """Make a network from a frame with one edge a row, or of another shape.

        Parameters
        ----------
        frame : Polars or pandas frame, or mapping of columns
            The edges.
        direction, source, target, weight, combine, layer, keep : optional
            As in `read_network`.
        since, until, time, duration, time_format, shape, project, blank, nodes, node : optional
            Likewise.

        Returns
        -------
        Network
        """
        asked = Asked(
            direction, source, target, weight, layer, as_list(keep), shape, blank, nodes, node
        )
        asked = asked._replace(dating=Dating(since, until, time, duration, time_format))
        edges = edge_columns(as_table(frame), asked)
        if project:
            edges = projected(edges)
        else:
            require_sides_apart(edges)
        parts = build(edges, combine)
        directed = parts.audit.direction != "undirected"
        return cls(parts.labels, parts.arcs, directed, parts.node_columns, parts.audit)

    @classmethod
    def from_edges(
        cls,
        first: Iterable[Id],
        second: Iterable[Id],
        *,
        direction: Direction | None = None,
        weights: Iterable[float] | None = None,
        nodes: Frame | Iterable[Id] | None = None,
        combine: Combine | None = None,
    ) -> Network:
        """Make a network from two sequences of ids.

        Parameters
        ----------
        first, second : sequence of ids
            The two ends of each edge.
        weights : sequence of float, optional
            The weight of each edge.
        direction, nodes, combine : optional
            As in `read_network`.

        Returns
        -------
        Network
        """
        columns: dict[str, Iterable[Any]] = {"first": first, "second": second}
        if weights is not None:
            columns["weight"] = weights
        table = as_table(columns, "the edge list").stating(is_literal=always)
        return cls.from_frame(table, direction=direction, nodes=nodes, combine=combine)

    @classmethod
    def from_networkx(
        cls,
        graph: nx.Graph[Any],
        *,
        direction: Direction | None = None,
        weight: str | bool | None = None,
        combine: Combine | None = None,
        layer: str | bool | None = None,
        keep: str | Iterable[str] = (),
    ) -> Network:
        """Make a network from a NetworkX graph.

        Parameters
        ----------
        graph : networkx.Graph
            Of any kind. A directed one needs `direction`, to say what its arrows mean.
        direction, weight, combine, layer, keep : optional
            As in `read_network`, with attributes in place of columns.

        Returns
        -------
        Network
        """
        table = graphs.networkx_table(graph, graphs.attributes_asked(weight, layer, keep))
        return cls.from_frame(
            table, direction=direction, weight=weight, combine=combine, layer=layer
        )

    @classmethod
    def from_igraph(
        cls,
        graph: graphs.IGraph,
        *,
        direction: Direction | None = None,
        weight: str | bool | None = None,
        combine: Combine | None = None,
        layer: str | bool | None = None,
        keep: str | Iterable[str] = (),
    ) -> Network:
        """Make a network from an igraph graph.

        Parameters
        ----------
        graph : igraph.Graph
            Its vertices' names or labels are the ids, if those are unique.
        direction, weight, combine, layer, keep : optional
            As in `read_network`, with attributes in place of columns.

        Returns
        -------
        Network
        """
        table = graphs.igraph_table(graph, graphs.attributes_asked(weight, layer, keep))
        return cls.from_frame(
            table, direction=direction, weight=weight, combine=combine, layer=layer
        )

    @classmethod
    def from_scipy(
        cls,
        matrix: sparray[Any, Any] | spmatrix[Any] | ArrayLike,
        *,
        direction: Direction | None = None,
        nodes: Iterable[Id] | None = None,
    ) -> Network:
        """Make a network from a square matrix.

        Parameters
        ----------
        matrix : sparse or dense array
            Each entry is an edge from its row (first) to its column (second).
        direction : {"follows", "influences", "undirected"}, optional
            As in `read_network`.
        nodes : sequence of ids, optional
            The id of each row. By default, its position.

        Returns
        -------
        Network
        """
        check_size(graphs.square_size(matrix), 0)
        return cls.from_frame(graphs.matrix_table(matrix, nodes), direction=direction)

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.labels)

    @property
    def n_edges(self) -> int:
        """The number of edges. An undirected edge counts once."""
        return len(self.arcs.heads) // (1 if self.directed else 2)

    @property
    def nodes(self) -> pl.Series:
        """The ids, in ascending order."""
        return self.labels.ids.clone()

    @property
    def attributes(self) -> pl.DataFrame:
        """One row a node: `node`, and the attributes that it was given."""
        return pl.DataFrame([self.nodes, *self.node_columns])

    @property
    def names(self) -> pl.Series | None:
        """The attribute `name`, if there is one. It is shown wherever people are."""
        if "name" not in self.node_columns.columns:
            return None
        return self.node_columns["name"].cast(pl.String)

    @property
    def layers(self) -> list[Id]:
        """The names of the layers, in ascending order. Most networks have none."""
        return layer_names(self.arcs)

    def layer(self, name: Id) -> Network:
        """Keep the edges of one layer, with the weights that they have in it.

        Parameters
        ----------
        name : str or int
            One of `layers`.

        Returns
        -------
        Network
            On the same nodes.
        """
        return with_arcs(self, arcs_of_layer(self.arcs, name))

    @property
    def is_dated(self) -> bool:
        """Whether its edges hold only at certain times."""
        return self.arcs.timetables is not None

    def at(self, time: Moment) -> Network:
        """Keep the edges of a dated network that hold at one moment.

        Parameters
        ----------
        time : number, date or str
            A time like the network's own, or with dates a length from its first, such as "2d".

        Returns
        -------
        Network
            One without dates, on the same nodes.
        """
        return with_arcs(self, dating.arcs_at(self.arcs, time))

    def aggregated(self) -> Network:
        """Let every edge of a dated network last.

        Returns
        -------
        Network
            One without dates. If it had no weights and all its edges end, the weight is the time
            for which an edge holds.
        """
        return with_arcs(self, dating.aggregated(self.arcs))

    def repeated(self, n: int, *, every: Duration | None = None) -> Network:
        """Play the contacts of a dated network several times in a row.

        Parameters
        ----------
        n : int
            How many times in all.
        every : number, timedelta or str, optional
            The time from one start to the next, such as "7d". By default each starts as the last
            ends, which leaves out the night that follows a recorded day.

        Returns
        -------
        Network
        """
        arcs = dating.repeated(self.arcs, n, every)
        return Network(self.labels, arcs, self.directed, self.node_columns, self.audit)

    @cached_property
    def arcs_in(self) -> Arcs:
        """For each node, the nodes that can pass things to it. There are no columns."""
        return derived.transposed(self.arcs, self.in_degrees) if self.directed else self.arcs.bare()

    @cached_property
    def contacts(self) -> Arcs:
        """For each node, its neighbours in either direction. There are no columns."""
        return derived.united(self.arcs, self.arcs_in) if self.directed else self.arcs.bare()

    @cached_property
    def in_degrees(self) -> Ints:
        """How many nodes each node hears from, in the order of `nodes`."""
        if not self.directed:
            return self.arcs.degrees
        degrees = np.zeros(self.n_nodes, np.int32)
        np.add.at(degrees, self.arcs.heads, np.int32(1))
        return degrees

    def degrees(self) -> pl.DataFrame:
        """Count each node's neighbours.

        Returns
        -------
        polars.DataFrame
            `node`, how many it hears from (`k_in`), and how many it can pass things to (`k_out`).
        """
        k_in = self.in_degrees.astype(np.int64)
        k_out = self.arcs.degrees.astype(np.int64)
        return pl.DataFrame({"node": self.nodes, "k_in": k_in, "k_out": k_out})

    def edges(self) -> pl.DataFrame:
        """List the edges.

        Returns
        -------
        polars.DataFrame
            `source`, `target`, any `weight` and `layer`, and the kept columns. Things spread from
            source to target, and back if the network is undirected. A pair has a row for each of
            its layers, with its weight there, and for each different value in the kept columns. In
            a dated network it has one for each spell, with `since` and `until`.
        """
        listings = self._listed(self._each_edge_once)
        return listings.drop(LAYER_COMBINE, strict=False)

    @property
    def _each_edge_once(self) -> Arcs:
        arcs = self.arcs
        return arcs if self.directed else arcs.where(arcs.tails() < arcs.heads)

    def _listed(self, arcs: Arcs) -> pl.DataFrame:
        sources = self.labels.name(arcs.tails(), "source")
        targets = self.labels.name(arcs.heads, "target")
        listings = one_row_a_listing(pl.DataFrame([sources, targets, *arcs.columns]))
        return dating.with_spells(with_own_weights(listings), arcs.timetables)

    def mutual(self, *, combine: Combine | None = None) -> Network:
        """Keep only the edges that run both ways.

        Parameters
        ----------
        combine : {"sum", "mean", "min", "max"}, optional
            How to merge the weights of the two directions. Without it, the weights are left behind
            if any two differ.

        Returns
        -------
        Network
            An undirected one, on the same nodes.
        """
        if not self.directed:
            return self
        arcs = derived.returned(self.arcs)
        return self._both_ways(dating.while_returned(arcs) if self.is_dated else arcs, combine)

    def undirected(self, *, combine: Combine | None = None) -> Network:
        """Let every edge run both ways.

        Parameters
        ----------
        combine : {"sum", "mean", "min", "max"}, optional
            As in `mutual`.

        Returns
        -------
        Network
            An undirected one, on the same nodes.
        """
        return self._both_ways(self.arcs, combine) if self.directed else self

    def _both_ways(self, arcs: Arcs, combine: Combine | None) -> Network:
        if combine is not None:
            check_choice("combine", combine, get_args(Combine))
        return Network(self.labels, derived.with_reverses(arcs, combine), False, self.node_columns)

    def reversed(self) -> Network:
        """Turn every edge around.

        Returns
        -------
        Network
        """
        arcs = self.arcs.reversed() if self.arcs.columns.width else self.arcs_in
        return Network(self.labels, arcs, self.directed, self.node_columns)

    def without(self, nodes: Nodes) -> Network:
        """Remove nodes and their edges.

        Under one `rng`, those who are left meet the same chances as in this network, so that the
        two can be compared run by run.

        Parameters
        ----------
        nodes : list of ids
            Those to remove.

        Returns
        -------
        Network
        """
        return cut_out(self, self.labels.require(nodes, "node"))

    def to_scipy(self) -> csr_array[np.float64]:
        """Give the adjacency matrix, with any weights.

        Returns
        -------
        scipy.sparse.csr_array
            In the order of `nodes`. Things spread from row to column.
        """
        matrix: csr_array[np.float64] = self.arcs.to_scipy()
        return matrix

    def to_networkx(self) -> nx.Graph[Any]:
        """Give a NetworkX graph, with the columns as attributes.

        Returns
        -------
        networkx.Graph
            If directed, its arrows point the way things spread. It is a multigraph if `edges`
            lists a pair more than once.
        """
        return graphs.to_networkx(self.attributes, self.edges(), self.directed)

    def save(self, path: FilePath) -> None:
        """Write the network in a form that `read_network` reads back the same, with no options.

        Parameters
        ----------
        path : str or path
            A file that ends in `.csv`, `.tsv`, `.csv.gz`, `.parquet`, `.jsonl` or `.graphml`, or
            in `.gexf` for Gephi.
        """
        suffix = suffix_of(path, NETWORK_SUFFIXES)
        if suffix == ".gexf":
            once = self._listed(self._each_edge_once)
            save_gexf(path, once, self.attributes, self.directed, dated=self.is_dated)
            return
        if suffix == ".graphml":
            once = self._listed(self._each_edge_once)
            save_graphml(path, once, self.attributes, self.directed)
            return
        # An edge list has no place for a lone node, but a self-loop is read as exactly that.
        lone = self.nodes.filter(self.in_degrees + self.arcs.degrees == 0)
        loops = pl.DataFrame({"source": lone, "target": lone})
        if self.arcs.weights is not None:
            loops = loops.with_columns(weight=0.0)
        rows = pl.concat([self._listed(self.arcs), loops], how="diagonal")
        saved.save_edge_list(path, rows, self.attributes, self.directed)

    def __reduce__(self) -> tuple[Any, ...]:
        """What was derived from the network stays behind."""
        parts = (self.labels, self.arcs, self.directed, self.node_columns, self.audit, self.cut)
        return Network, parts

    def __repr__(self) -> str:
        facts = [counted(self.n_nodes, "node"), counted(self.n_edges, "edge")]
        facts.append("directed" if self.directed else "undirected")
        if "weight" in self.arcs.columns.columns:
            facts.append("weighted")
        if self.is_dated:
            facts.append("dated")
        return f"Network({', '.join(facts)})"


@dataclass(frozen=True, eq=False)
class Cut:
    """Where a network's nodes and arcs stood before others were removed.

    Simulations key their draws by these places, so that a removal changes nobody else's luck.
    """

    whole: Network
    kept: Flags

    @cached_property
    def node_places(self) -> Ints:
        return np.flatnonzero(self.kept).astype(np.int32)

    @cached_property
    def arc_places(self) -> Ints:
        return np.flatnonzero(self.whole.arcs.joins(self.kept)).astype(np.int32)


def from_pairs(n: int, first: Ints, second: Ints) -> Network:
    """The undirected network on the nodes 0 to n - 1, without self-loops or repeats."""
    check_size(n, 2 * len(first))
    keys = pack(first, second)[first != second]
    return Network(Labels(n), Arcs.from_keys(n, both_ways(Pairs(keys)).keys), directed=False)


def with_arcs(net: Network, arcs: Arcs) -> Network:
    return Network(net.labels, arcs, net.directed, net.node_columns)


def on_clock(net: Network, clock: Clock) -> Network:
    """With any dates as the numbers of a log's clock."""
    timetables = net.arcs.timetables
    if timetables is None or timetables.clock == clock:
        return net
    arcs = net.arcs.dated_by(timetables.on(clock))
    return Network(net.labels, arcs, net.directed, net.node_columns, net.audit, net.cut)


def require_lasting(net: Network, purpose: str) -> Network:
    if check_network(net).is_dated:
        raise InputError(
            f"{purpose} needs edges that last, and these have dates. Take net.at(time) or "
            "net.aggregated(), or read the network with since=False (--no-dates)."
        )
    return net


def subset(net: Network, kept: Flags, cut: Cut | None = None) -> Network:
    """The part of the network on the nodes where `kept` is true."""
    labels = Labels(net.labels.ids.filter(kept))
    arcs = derived.among(net.arcs, kept)
    return Network(labels, arcs, net.directed, rows_where(net.node_columns, kept), cut=cut)


def cut_out(net: Network, indices: Ints) -> Network:
    """Without the nodes at `indices`, and remembering where the others stood."""
    kept = ~flags_at(indices, net.n_nodes)
    if net.cut is None:
        return subset(net, kept, Cut(net, kept))
    whole = net.cut.whole
    return subset(net, kept, Cut(whole, flags_at(net.cut.node_places[kept], whole.n_nodes)))


def including(net: Network, ids: pl.Series) -> Network:
    """With `ids` added as nodes that have no edges."""
    labels, (new_index, _) = number_ids([net.labels.ids, ids])
    arcs = derived.renumbered(net.arcs, new_index, len(labels))
    node_columns = rows_moved(net.node_columns, new_index, len(labels))
    return Network(labels, arcs, net.directed, node_columns, net.audit)


def with_names(net: Network, names: pl.DataFrame) -> Network:
    """With the `name` of each `node` in `names`, which takes the place of any that it had."""
    given = rows_moved(names.select("name"), net.labels.find(names["node"]), net.n_nodes)["name"]
    merged = given if net.names is None else given.fill_null(net.names)
    columns = pl.DataFrame(net.node_columns.to_dict() | {"name": merged})
    return Network(net.labels, net.arcs, net.directed, columns, net.audit, net.cut)


def prepared(net: Network, key: Hashable, derive: Callable[[], T]) -> T:
    """What `derive` makes from the network, kept for the next caller with the same key."""
    store = net._prepared
    found: T | None = store.get(key)
    if found is None:
        found = derive()
        for old in list(store)[: 1 - _MOST_PREPARED]:
            store.pop(old, None)
        store[key] = found
    return found


def check_network(net: object) -> Network:
    if not isinstance(net, Network):
        raise InputError(
            f"Expected a Network, not a {type(net).__name__}. Make one with read_network, or with "
            "Network.from_frame, from_networkx, from_igraph or from_scipy."
        )
    return net
