"""Reference values, real data, and small random inputs."""

import json
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import groundswell as gs

ROOT = Path(__file__).parent.parent
REFERENCE = json.loads((ROOT / "tests" / "reference.json").read_text())
SMALL_GRAPHS = REFERENCE["small_graphs"]["graphs"]
TIES = {"strict": "stay", "low": "stay", "either": "stay", "weak": "switch", "high": "switch"}


# For Dask clusters in tests: reachable from this machine only, with the dashboard off
LOCAL_CLUSTER = {
    "threads_per_worker": 1,
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
}


def real(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the real data set {name} is not at hand")
    return path


def real_study(name, **options):
    files = {"sydney-siege": ("follows.csv", "posts.csv"), "ciao": ("trust.csv", "ratings.csv.gz")}
    edges, events = files.get(name, ("edges.csv", "adoptions.csv"))
    net = gs.read_network(real(name) / edges, direction="follows")
    return net, gs.read_events(real(name) / events, **{"item": False} | options)


def higgs(**options):
    return gs.read_events(real("higgs/higgs-activity_time.txt.gz"), node=0, time=2, **options)


def network(edges, direction="undirected", **options):
    """From pairs or triples, or from text such as "ab bc"."""
    first, second, *weights = zip(
        *(edges.split() if isinstance(edges, str) else edges), strict=True
    )
    options |= {"weights": weights[0]} if weights else {}
    return gs.Network.from_edges(first, second, direction=direction, **options)


def events(rows, *more, **options):
    columns = dict(zip(("node", "time", *more), map(list, zip(*rows, strict=True)), strict=True))
    return gs.EventLog.from_frame(columns, **options)


def log_of_times(times, **options):
    """One adopter at each."""
    return gs.EventLog.from_frame({"node": range(len(times)), "time": times}, **options)


def small_graph(name):
    """The network, and the IC and LT models that its reference values are for."""
    graph = SMALL_GRAPHS[name]
    net = network(graph["edges"], "influences" if graph["directed"] else "undirected")
    ic = gs.IndependentCascade(graph.get("ic_probability", "weight"))
    return net, {
        "IC": ic,
        "LT": gs.LinearThreshold("weight" if graph["directed"] else "1/in-degree"),
    }


def example_study(**options):
    example = REFERENCE["event_log"]
    return network(example["follows"], "follows"), events(example["posts"], **options)


def random_network(seed, n=25, edges=50, directed=None, weighted=False):
    random = np.random.default_rng(seed)
    directed = seed % 2 if directed is None else directed
    weights = {"weights": random.integers(1, 5, edges), "combine": "max"} if weighted else {}
    direction = "influences" if directed else "undirected"
    pairs = random.integers(n, size=(2, edges))
    return gs.Network.from_edges(*pairs, direction=direction, nodes=range(n), **weights)


def random_rows(seed, n=25, rows=60):
    """Events (node, time, item) with many ties and repeats."""
    return np.random.default_rng(seed).integers([n, 15, 3], size=(rows, 3)).tolist()


def heard_by(net):
    """For each node, the nodes that it hears from and the weights of their edges."""
    heard = {node: {} for node in net.nodes}
    for source, target, *weight in net.edges().rows():
        heard[target][source] = weight[0] if weight else 1
        if not net.directed:
            heard[source][target] = heard[target][source]
    return heard


def as_float(text):
    return None if text is None else float(Fraction(text))


def agrees(shares, probabilities, runs, sigmas=4.5):
    """Whether observed shares are within sampling error of exact probabilities."""
    exact = np.asarray(probabilities, float)
    error = np.sqrt((exact * (1 - exact)).clip(0) / runs)
    return bool((np.abs(np.asarray(shares) - exact) <= sigmas * error + 1e-9).all())


def size_law(many):
    return np.bincount(many.sizes, minlength=many.frame.height + 1) / many.runs


def written(content, name="data"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def edges_of(net):
    """The pairs as text, in order."""
    return sorted((str(source), str(target)) for source, target, *_ in net.edges().rows())


def checked_text(page):
    """Of a page of the manual, whose links must lead somewhere."""
    text = page.read_text()
    for target in re.findall(r"\]\(([^)#:]+)[)#]", text):
        assert (page.parent / target).exists(), target
    return text


def dated(rows, direction="undirected", **options):
    """From rows of (first, second, since, until), and perhaps a layer."""
    names = ("first", "second", "since", "until", "layer")
    columns = dict(zip(names, map(list, zip(*rows, strict=True)), strict=False))
    return gs.Network.from_frame(columns, direction=direction, **options)


def random_spells(seed, n=12, rows=60):
    """Rows for `dated`, at whole times from 0 to about 20. They overlap, touch and repeat."""
    first, second, since, length = (
        np.random.default_rng(seed).integers([n, n, 18, 6], size=(rows, 4)).T
    )
    table = np.column_stack([first, second, since, since + length + 1])
    return table[first != second].tolist()


def holding(rows, time, directed):
    """The arcs that such rows give at one moment."""
    arcs = {(a, b) for a, b, since, until in rows if since <= time < until}
    return arcs if directed else arcs | {(b, a) for a, b in arcs}
