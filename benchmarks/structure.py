"""Reading, structure and measurement, against rustworkx, pandas, NetworKit and plain Polars."""

import gzip
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import groundswell as gs
from benchmarks.harness import (
    Race,
    heading,
    is_wanted,
    made_up_study,
    row,
    run_races,
    shuffled,
    span,
    timed,
)

LINES, NODES = 5_000_000, 1_000_000


def _edge_list(path, prefix):
    ends = pl.DataFrame(np.random.default_rng(1).integers(NODES, size=(LINES, 2)), ["a", "b"])
    ends = ends.filter(pl.col("a") != pl.col("b")).select(
        (prefix + pl.col(name).cast(pl.String)).alias(name) for name in "ab"
    )
    ends.write_csv(path, include_header=False, separator=" ")
    return path


def _with_pandas(path, text):
    import pandas as pd
    from scipy import sparse

    pd.set_option("mode.max_threads", 1)
    ends = pd.read_csv(path, sep=" ", header=None)
    ends = (
        pd.factorize(pd.concat([ends[0], ends[1]]))[0].reshape(2, -1) if text else ends.to_numpy().T
    )
    return sparse.csr_array((np.ones(ends.shape[1], bool), tuple(ends)), (ends.max() + 1,) * 2).nnz


def _reading(folder):
    import rustworkx

    for kind, prefix in (("integer", ""), ("text", "user")):
        path, text = _edge_list(folder / kind, prefix), bool(prefix)
        yield Race(
            f"Read 5,000,000 lines, {kind} ids",
            lambda path=path: gs.read_network(path, direction="influences").n_edges,
            {
                "pandas + SciPy": lambda path=path, text=text: _with_pandas(path, text),
                "rustworkx": lambda path=path, text=text: rustworkx.PyDiGraph.read_edge_list(
                    str(path), labels=text
                ).num_edges(),
            },
            lambda ours, theirs: 0 <= theirs - ours < 100,  # rustworkx keeps repeats
            2,
        )


def _structure():
    import networkit

    networkit.setNumberOfThreads(1)
    net = shuffled(
        gs.configuration_network(
            np.random.default_rng(1).zipf(2.2, NODES).clip(max=3000) + 2, rng=1
        )
    )
    graph = networkit.GraphFromCoo(
        tuple(net.edges().to_numpy().T.astype(np.uint64).copy()), n=net.n_nodes
    )
    yield Race(
        "Core numbers, power law on 1,000,000 nodes",
        lambda: gs.core_numbers(gs.Network(net.labels, net.arcs, False)).frame[
            "core"
        ],  # a copy that has kept nothing
        {"NetworKit": lambda: networkit.centrality.CoreDecomposition(graph).run()},
        lambda ours, theirs: ours.to_list() == theirs.scores(),
        3,
    )
    makers = networkit.generators
    for name, ours, theirs, target in [
        (
            "Superstar tree, 5,000,000 nodes",
            lambda: gs.superstar_tree(5 * NODES, 0.3),
            lambda: makers.BarabasiAlbertGenerator(1, 5 * NODES),
            4,
        ),
        (
            "Preferential attachment, 1,000,000 nodes",
            lambda: gs.preferential_attachment(NODES, m=5),
            lambda: makers.BarabasiAlbertGenerator(5, NODES),
            None,
        ),
        (
            "Erdős–Rényi, 1,000,000 nodes",
            lambda: gs.erdos_renyi(NODES, p=1e-5),
            lambda: makers.ErdosRenyiGenerator(NODES, 1e-5),
            None,
        ),
        (
            "Small world, 1,000,000 nodes",
            lambda: gs.watts_strogatz(NODES, neighbours=10, p=0.1),
            lambda: makers.WattsStrogatzGenerator(NODES, 5, 0.1),
            None,
        ),
    ]:
        peer = {"NetworKit": lambda theirs=theirs: theirs().generate().numberOfEdges()}
        yield Race(
            name, ours, peer, lambda ours, theirs: abs(ours.n_edges / theirs - 1) < 0.01, target
        )


def _measuring():
    net, log = made_up_study(100_000)
    edges, first = net.edges().lazy(), log.frame.lazy().group_by("node").agg(pl.col("time").min())

    def fresh():
        return gs.Network(net.labels, net.arcs, True), log

    def earlier(events):
        seen = edges.join(events, left_on="source", right_on="node").select(
            node="target", seen="time"
        )
        return seen.join(events, on="node", how="left").filter(
            pl.col("seen") < pl.col("time").fill_null(np.inf)
        )

    def with_levels():
        levels = earlier(first).group_by("node").agg(pl.col("seen").sort()).explode("seen")
        levels = levels.with_columns(k=pl.int_range(1, pl.len() + 1).over("node"))
        return (
            levels.unique(["node", "seen"], keep="last")
            .group_by("k")
            .len()
            .sort("k")
            .collect()["len"]
            .to_list()
        )

    yield Race(
        "Thresholds, 100,000 nodes",
        lambda: gs.activation_thresholds(*fresh(), window=1).frame["k_a"].sum(),
        {
            "Polars, k_a alone": lambda: (
                earlier(first).drop_nulls().group_by("node").len().collect()["len"].sum()
            )
        },
    )
    yield Race(
        "Exposure curve, 100,000 nodes",
        lambda: gs.exposure_curve(*fresh()).frame["exposed"].to_list()[1:],
        {"Polars": with_levels},
    )
    links = (
        earlier(log.frame.lazy())
        .filter(pl.col("time") - pl.col("seen") < 1)
        .group_by("node", "time")
        .agg(pl.col("seen").max())
    )
    yield Race(
        "Cascades, 100,000 nodes",
        lambda: gs.cascades(*fresh(), window=1).frame.height,
        {"Polars, links alone": lambda: len(log) - links.collect().height},
    )


def _messy_forms(folder):
    heading(
        "Forms of the 5,000,000-line file, with integer ids",
        "Form",
        "Time",
        "Against the clean file",
    )
    clean, base = (folder / "integer").read_bytes(), None
    forms = {
        "clean": lambda: clean,
        "semicolons, Windows line ends, a title and a header": lambda: (
            b"My export\n\nFrom;To\n" + clean.replace(b" ", b";")
        ).replace(b"\n", b"\r\n"),
        "padded with runs of spaces": lambda: (
            b"  " + clean.replace(b" ", b"     ").replace(b"\n", b"\n  ")
        ),
        "quoted": lambda: b'"' + clean.replace(b" ", b'","').replace(b"\n", b'"\n"')[:-1],
        "comments and blank rows throughout": lambda: clean.replace(b"000\n", b"000\n# a note\n\n"),
        "UTF-16": lambda: clean.replace(b" ", b"\t").decode().encode("utf-16"),
        "gzip": lambda: gzip.compress(clean, 1),
    }
    for name, make in forms.items():
        (folder / "form").write_bytes(make())
        seconds = min(
            timed(lambda: gs.read_network(folder / "form", direction="influences"))[0]
            for _ in range(3)
        )
        base = base or seconds
        row(name, span(seconds), f"{seconds / base:.1f}×")


def main():
    with tempfile.TemporaryDirectory() as name:
        races = (
            race for group in (_reading(Path(name)), _structure(), _measuring()) for race in group
        )
        agreed = run_races("Reading, structure and measurement", races)[1]
        if is_wanted("forms"):
            _messy_forms(Path(name))
    return agreed
