"""Our GEXF files as NetworkX reads them, and against the rules of GEXF 1.3."""

from datetime import UTC, datetime
from xml.etree import ElementTree

import networkx as nx
import polars as pl
import pytest

import groundswell as gs
from tests.support import edges_of, events, network

NAMESPACE = "{http://gexf.net/1.3}"
HOSTILE = ['"/><node id="x', "<![CDATA[", "&amp;", "=1+1", "007", " a\nb\t"]


def parsed(path):
    """The graph, once the parts are in the schema's order and every reference holds."""
    root = ElementTree.parse(path).getroot()
    assert (root.tag, root.get("version")) == (f"{NAMESPACE}gexf", "1.3")
    for element in root.iter():
        element.tag = element.tag.removeprefix(NAMESPACE)
    assert [part.tag for part in root] == ["meta", "graph"]
    graph = root[1]
    assert [part.tag for part in graph if part.tag != "attributes"] == ["nodes", "edges"]
    ids = [node.get("id") for node in graph.iter("node")]
    keys = [tuple(map(edge.get, ("source", "target", "kind"))) for edge in graph.iter("edge")]
    assert (len(set(ids)), len(set(keys))) == (len(ids), len(keys))
    assert {end for key in keys for end in key[:2]} <= set(ids)
    kinds = {attribute.get("type") for attribute in graph.iter("attribute")}
    assert kinds <= {"string", "long", "double", "boolean"}
    return graph


def test_hostile_ids_stay_text():
    net = gs.Network.from_edges(HOSTILE[:-1], HOSTILE[1:], direction="influences", weights=range(5))
    net.save("net.gexf")
    parsed("net.gexf")
    theirs = nx.read_gexf("net.gexf")
    assert sorted(theirs.edges(data="weight")) == sorted(net.edges().rows())
    assert gs.read_network("net.gexf").edges().equals(net.edges())
    with pytest.raises(gs.InputError, match="control characters"):
        network([("a", "\x01")]).save("net.gexf")


def test_layers_are_parallel_edges_of_different_kinds():
    rows = {"source": [1, 1, 1], "target": [2, 2, 2], "layer": ["home", "work", "work"]}
    net = gs.Network.from_frame(rows | {"x": [1, 2, 3]}, direction="undirected", keep=["x"])
    net.save("net.gexf")
    kinds = [edge.get("kind") for edge in parsed("net.gexf").iter("edge")]
    assert kinds == ["home", "work", "work (2)"]


def test_cascades_have_times_and_results():
    day = [datetime(2024, 5, number, tzinfo=UTC) for number in range(1, 5)]
    rows = [("b", day[1], HOSTILE[0]), ("c", day[0], "b"), ("d", day[3], "b")]
    gs.cascades(None, events(rows, "parent")).save("trees.gexf")
    graph = parsed("trees.gexf")
    assert (graph.get("mode"), graph.get("timeformat")) == ("dynamic", "dateTime")
    starts = {node.get("id"): node.get("start") for node in graph.iter("node")}
    assert (starts["c"], starts[HOSTILE[0]]) == ("2024-05-01T00:00:00Z", None)
    back = gs.read_network("trees.gexf")
    links = {(HOSTILE[0], "b", day[1]), ("b", "c", day[1]), ("b", "d", day[3])}
    assert set(back.edges().select("source", "target", "since").rows()) == links
    results = back.attributes.filter(node="b").select("time", "depth", "children", "cascade_size")
    assert results.row(0) == (day[1], 1, 2, 4)


def test_someone_with_several_events_has_a_node_for_each():
    log = events([("a", 1), ("b", 2), ("a", 9), ("b", 10)])
    gs.cascades(network("ab"), log, window=3).save("trees.gexf")
    parsed("trees.gexf")
    theirs = nx.read_gexf("trees.gexf")
    assert [label for _, label in theirs.nodes(data="label")] == ["a", "b", "a", "b"]
    assert list(theirs.edges(data="start")) == [("0", "1", 2), ("2", "3", 10)]


def test_cascades_without_any_link():
    gs.cascades(network("ab"), events([("a", 1), ("b", 9)]), window=3).save("trees.gexf")
    assert gs.read_network("trees.gexf").nodes.to_list() == ["a", "b"]


def test_a_network_with_a_log_and_results():
    net = network("ab bc cd")
    log = events([("b", 1), ("a", 2), ("a", 5), ("z", 7), ("c", 8)])
    results = [log, gs.activation_thresholds(net, log), {"node": ["d"], "age": [30]}]
    gs.with_results(net, results).save("net.gexf")
    parsed("net.gexf")
    back = gs.read_network("net.gexf")
    assert edges_of(back) == edges_of(net)
    assert back.attributes.select(
        "node", "events", "time", "time_2", "threshold", "age"
    ).rows() == [
        ("a", 2, 2, 2, 1, None),
        ("b", 1, 1, 1, 0, None),
        ("c", 1, 8, 8, 0.5, None),
        ("d", None, None, None, None, 30),
        ("z", 1, 7, 7, None, None),
    ]


def test_results_that_fit_no_node_are_refused():
    net = network("ab")
    log = events([("a", 1, "x"), ("a", 2, "y")], "item")
    for result, reason in [
        (gs.adoption_curve(log), "no row for each node"),
        (gs.activation_thresholds(net, log), "several rows"),
        (pl.DataFrame({"node": ["q"], "age": [1]}), "none of the results' ids"),
    ]:
        with pytest.raises(gs.InputError, match=reason):
            gs.with_results(net, [result])


def test_a_dated_edge_is_one_edge_with_its_spells():
    rows = {"source": [1, 1, 2], "target": [2, 2, 3], "since": [0, 5, None], "until": [2, None, 4]}
    net = gs.Network.from_frame(rows, direction="influences", since="since", until="until")
    net.save("net.gexf")
    spells = [
        [each.attrib for each in edge.iter("spell")] for edge in parsed("net.gexf").iter("edge")
    ]
    assert spells == [[{"start": "0", "end": "2"}, {"start": "5"}], [{"end": "4"}]]
    assert gs.read_network("net.gexf").edges().equals(net.edges())
