from pathlib import Path

import numpy as np
import polars as pl
import pytest

import groundswell as gs
from groundswell.tables.guard import guarding_inputs
from groundswell.tables.writing import replacing
from tests.support import events, network, random_network, random_rows

AWKWARD = [
    "=1+1",
    "@ann",
    "'=x",
    "-a",
    "#tag",
    "%b",
    'say "hi", ok',
    "two\nlines",
    "007",
    "NA",
    "é",
    "<b>x</b>",
]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".csv.gz", ".parquet", ".jsonl", ".graphml"])
@pytest.mark.parametrize("seed", range(4))
def test_networks_read_back_the_same(seed, suffix):
    net = random_network(seed, n=12, edges=9, weighted=seed > 1)
    named = gs.Network.from_scipy(net.to_scipy(), nodes=AWKWARD, direction=net.audit.direction)
    for original in (net, named):
        original.save(f"net{suffix}")
        back = gs.read_network(f"net{suffix}")
        assert back.edges().equals(original.edges())
        assert (back.nodes.to_list(), back.directed) == (
            original.nodes.to_list(),
            original.directed,
        )


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".jsonl"])
def test_logs_read_back_the_same(suffix):
    times = ["2020-01-01T10:00:00.25Z", "2020-01-02T00:00Z", None]
    log = events(
        [(name, times[i % 3], i % 2, AWKWARD[i - 1]) for i, name in enumerate(AWKWARD)],
        "item",
        "parent",
        blank=[],
    )
    log.save(f"log{suffix}")
    assert gs.read_events(f"log{suffix}").frame.equals(log.frame)


def test_a_write_says_what_the_format_loses():
    with pytest.warns(gs.DataWarning, match="end=9"):
        events([("a", 1)], end=9).save("log.csv")


def test_no_cell_starts_a_formula():
    gs.core_numbers(network([(name, "+x") for name in AWKWARD])).save("cores.csv")
    assert not pl.read_csv("cores.csv")["node"].str.contains("^[-=+@]").any()


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(fault):
    Path("old.csv").write_text("kept")
    with pytest.raises((KeyboardInterrupt, gs.InputError)), replacing("old.csv") as draft:
        draft.write_text("half")
        raise fault
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("old.csv", "kept")]


@pytest.mark.parametrize("seed", range(5))
def test_row_order_and_names_change_nothing(seed):
    random, rows = np.random.default_rng(seed), random_rows(seed)
    edges = random_network(seed, edges=80, directed=True).edges().rows()

    def results(name, order):
        net = network([(name(a), name(b)) for a, b in order(edges)], "influences")
        log = events([(name(node), time, item) for node, time, item in order(rows)], "item")
        run = gs.ensemble(net, gs.IndependentCascade(0.3), seeds=[name(edges[0][0])], rng=1)
        thresholds = gs.activation_thresholds(net, log, rng=1, shuffles=9)
        frames = (
            thresholds.frame.drop("node"),
            thresholds.null,
            gs.cascades(net, log).frame.drop("starter"),
        )
        return run.mean, *(frame.rows() for frame in frames)

    assert results(int, list) == results(
        "n{:02}".format, lambda items: random.permutation(items).tolist()
    )


def test_a_command_may_read_what_it_wrote_but_not_write_what_it_read():
    with guarding_inputs():
        gs.path_network(3).save("net.csv")
        net = gs.read_network("net.csv")
        with pytest.raises(gs.InputError, match="is an input"):
            net.save("./net.csv")
