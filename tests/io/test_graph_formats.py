import json
from pathlib import Path

import networkx as nx
import pytest

import groundswell as gs
from tests.support import real, real_study

WEIGHTED = [(1, 2, 0.5), (2, 3, 2.0)]


def read(text, **options):
    Path("graph").write_text(text)
    return gs.read_network("graph", **options)


@pytest.mark.parametrize(
    ("name", "direction", "nodes", "edges"),
    [
        ("formats/lesmis.gml", None, 77, 254),
        ("formats/lesmis.graphml", None, 77, 254),
        ("formats/lesmis.net", None, 77, 254),
        ("formats/us-airports.gexf", None, 235, 1297),
        ("formats/out.arenas-email", None, 1133, 5451),
        ("formats/rt-twitter-copen.mtx", "undirected", 761, 1029),
        ("graphs/NetHEPT.txt", "influences", 15233, 32213),
        ("graphs/CA-GrQc.txt", None, 5242, 14484),
        ("graphs/facebook_combined.txt", "undirected", 4039, 88234),
        ("graphs/congress.edgelist", "influences", 475, 13289),
        ("retweets/rt_barackobama.edges", "undirected", 9631, 9772),
        ("retweets/rt_tlot.xlsx", "undirected", 3665, 4474),
    ],
)
def test_real_files(name, direction, nodes, edges):
    net = gs.read_network(real(name), direction=direction)
    assert (net.n_nodes, net.n_edges) == (nodes, edges)


def test_real_logs():
    net, log = real_study("ciao", item="product")
    assert (net.n_edges, len(log)) == (111_781, 284_086)
    assert len(gs.read_events(real("higgs/higgs-activity_time.txt.gz"), node=0, time=2)) == 563_069


def test_one_graph_in_three_formats_has_the_same_names():
    gml, graphml, pajek = (
        gs.read_network(real(f"formats/lesmis.{end}")) for end in ("gml", "graphml", "net")
    )
    assert gml.edges()[:, :2].equals(graphml.edges()[:, :2])
    assert gml.edges()[:, :2].equals(pajek.edges()[:, :2])
    assert "Valjean" in gml.nodes


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gml, nx.write_gexf, nx.write_pajek])
def test_graph_files_keep_weights_lone_nodes_and_their_word_on_direction(write):
    for graph in (nx.Graph(), nx.DiGraph()):
        graph.add_weighted_edges_from(WEIGHTED)
        graph.add_node(9)
        write(graph, "graph")
        if graph.is_directed():
            with pytest.raises(gs.InputError, match="direction"):
                gs.read_network("graph")
        net = gs.read_network("graph", direction="influences" if graph.is_directed() else None)
        assert (net.edges().rows(), net.nodes.to_list()) == (WEIGHTED, [1, 2, 3, 9])


@pytest.mark.parametrize(
    "text",
    [
        "% sym posweighted\n% 2 3 3\n1 2 0.5\n2 3 2\n",
        "%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 2\n2 1 0.5\n3 2 2\n",
        "Source,Target,Type,Id,Label,Weight\n1,2,Undirected,0,,0.5\n2,3,Undirected,1,,2\n",
        "# Undirected graph: x.txt\n# FromNodeId\tToNodeId\tWeight\n1\t2\t0.5\n2\t3\t2\n",
        "1 2 {'weight': 0.5}\n2 1 {'weight': 0.5}\n2 3 {'a': 1, 'weight': 2}\n3 2 {'weight': 2}\n",
        '*Vertices 3\n1 "x"\n2 "x"\n3 "y"\n*Edges\n1 2 0.5\n2 3 2\n',
    ],
)
def test_formats_that_say_they_are_undirected(text):
    net = read(text)
    assert (net.edges().rows(), net.directed) == (WEIGHTED, False)


@pytest.mark.parametrize(
    "text",
    [
        "*Vertices 3\n*Arcs\n1 2\n*Edgeslist\n2 3\n",
        "Source,Target,Type\n1,2,Directed\n2,3,Undirected\n",
    ],
)
def test_a_mix_of_arcs_and_edges(text):
    assert read(text, direction="influences").edges().rows() == [(1, 2), (2, 3), (3, 2)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("% bip unweighted\n1 1\n1 2\n", "bipartite"),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 5\n2 1\n", "declares 5"),
        (
            "%%MatrixMarket matrix coordinate pattern general\n9999999999 9999999999 1\n2 1\n",
            "memory|limit",
        ),
        ("*Vertices 9999999999\n", "memory|limit"),
        ("<?xml version='1.0'?><graphml><graph>", "GraphML"),
        ("graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "GML"),
    ],
)
def test_faults_are_named(text, cause):
    with pytest.raises(gs.InputError, match=cause):
        read(text)


GEXF = '<gexf xmlns="http://www.gexf.net/1.2draft"><graph defaultedgetype="{}">{}</graph></gexf>'
GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{}</graphml>'
PAJEK_PATH = '*Vertices 3\n1 "1"\n2 "2"\n3 "3"\n*Edges\n1 2 0.5\n2 3 2\n'


@pytest.mark.parametrize(
    "text",
    [
        f"*Partition p.clu\n*Vertices 3\n1\n1\n2\n*Network a.net\n{PAJEK_PATH}\n*Vector v\n"
        "*Vertices 3\n.5\n1\n2\n",
        "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ] edge [ source 1 target 2 value 5e-1 ] "
        "edge [ source 2 target 3 value 2 ] ]",
        GRAPHML.format(
            '<key id="w" for="edge" attr.name="weight" attr.type="double"><default>2</default>'
            "</key>"
            '<graph edgedefault="undirected"><node id="1"><graph edgedefault="undirected">'
            '<node id="2"/>'
            '<node id="3"/><edge source="2" target="3"/></graph></node>'
            '<edge source="1" target="2"><data key="w">0.5</data></edge></graph>'
        ),
        GEXF.format(
            "directed",
            '<edges><edge source="1" target="2" weight=".5" type="mutual"/>'
            '<edge source="2" target="3" weight="2" type="undirected"/></edges>',
        ),
        "nodedef>name VARCHAR,note VARCHAR\n1,'a, b'\n2,\"c, d\"\n3,\n"
        "edgedef>node1 VARCHAR,node2 VARCHAR,weight DOUBLE,directed BOOLEAN\n1,2,0.5,false\n"
        "'2','3',2,false\n",
        '{"directed": false, "nodes": [{"name": 1}, {"name": 2}, {"name": 3}],\n'
        '"links": [{"source": 0, "target": 1, "value": 0.5}, '
        '{"source": 1, "target": 2, "value": 2}]}',
        "% sym signed\n1 2 0.5\n2 3 2\n",
    ],
)
def test_graph_files_as_their_programs_write_them(text):
    net = read(text, direction="influences")
    assert (net.edges().rows(), net.directed, net.n_nodes) == (WEIGHTED, False, 3)


@pytest.mark.parametrize("edges", ["links", "edges"])
def test_node_link_json_from_networkx(edges):
    graph = nx.DiGraph([("a", "b"), ("b", "c")])
    graph.add_node("z", age=7)
    net = read(
        json.dumps(nx.node_link_data(graph, edges=edges), indent=1),
        direction="influences",
        keep="age",
    )
    assert nx.utils.graphs_equal(net.to_networkx(), graph)


def test_a_project_of_several_networks_and_relations():
    text = f"*Network one\n{PAJEK_PATH}*Network two\n*Vertices 2\n"
    text += '*Arcs :1 "likes"\n1 2\n*Arcs :2 "asks"\n2 1\n'
    with pytest.raises(gs.InputError, match=r"'one', 'two'.*sheet="):
        read(text)
    assert read(text, sheet="two", direction="influences").edges().rows() == [
        (1, 2, "likes"),
        (2, 1, "asks"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "*Vertices 2\n*Edges\n1 2 [1-5]\n",
        "% sym dynamic\n1 2 1 100\n1 2 -1 200\n",
    ],
)
def test_edges_that_come_and_go_are_asked_about(text):
    with pytest.raises(gs.InputError, match=r"dynamic.*shape='edges'"):
        read(text)
    assert read(text, shape="edges").edges().rows() == [(1, 2)]


@pytest.mark.parametrize(
    "text",
    [
        "% bip unweighted\n1 1\n2 1\n3 2\n",
        "%%MatrixMarket matrix coordinate pattern general\n3 2 3\n1 1\n2 1\n3 2\n",
    ],
)
def test_two_sides_with_the_same_ids(text):
    with pytest.raises(gs.InputError, match=r"bipartite.*project=True"):
        read(text, direction="undirected")
    net = read(text, project=True)
    assert (net.edges().rows(), net.n_nodes) == ([(1, 2, 1)], 3)


def test_a_skew_symmetric_matrix():
    text = "%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 1 3\n"
    assert read(text, direction="influences").edges().rows() == [(1, 2, -3), (2, 1, 3)]
