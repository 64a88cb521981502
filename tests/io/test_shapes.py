"""Networks in other shapes than one edge a row."""

from itertools import zip_longest

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import groundswell as gs
from tests.support import edges_of, real, written

PATH = [("a", "b"), ("b", "c")]
NUMBERED = [("1", "2"), ("2", "3")]
FAN = [("a", "b"), ("a", "c"), ("b", "c")]


def read(text, **options):
    return gs.read_network(written(text), **{"direction": "influences"} | options)


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        (",a,b,c\na,0,1,0\nb,0,0,1\nc,0,0,0\n", PATH),
        ("name;c;b;a\na;;x;\nb;x;;\nc;;;\n", PATH),
        ("id,a,b,c\na,-,1,0\nb,0,-,1\nc,NA,NA,-\n", PATH),
        ('"a" "b" "c"\n"a" 0 1 0\n"b" 0 0 1\n"c" 0 0 0\n', PATH),
        ("a,b,c,who,\n0,1,0,a,\n0,0,1,b,\n0,0,0,c,\n", PATH),
        ("a,b,c\n0,1,0\n0,0,1\n0,0,0\n", PATH),
        ("a,0,1,0\nb,0,0,1\nc,0,0,0\n", PATH),
        (",a,b,c\na,0,1,0\nb,0,0,1\n", PATH),
        (",1,2,3\n1,0,1,0\n2,0,0,1\n3,0,0,0\n", NUMBERED),
        ("id,1,2,3\n1,0,1,0\n2,0,0,1\n3,0,0,0\n", NUMBERED),
        ("  1 2 3\n1 0 1 0\n2 0 0 1\n3 0 0 0\n", NUMBERED),
        ('"","X1","X2","X3"\n"1",0,1,0\n"2",0,0,1\n"3",0,0,0\n', NUMBERED),
        ("0 1 0\n0 0 1\n0 0 0\n", [("0", "1"), ("1", "2")]),
        (
            "0.0e+00 1.0e+00 0.0e+00\n0.0e+00 0.0e+00 1.0e+00\n0.0e+00 0.0e+00 0.0e+00\n",
            [("0", "1"), ("1", "2")],
        ),
        ("person,x,y\na,1,0\nb,1,1\n", [("a", "x"), ("b", "x"), ("b", "y")]),
        ("a b c\nb c\nc\n", FAN),
        ("a: b c\nb: c\nc:\n", FAN),
        ("a,b,c\nb,c\nc\n", FAN),
        ("name,friend_1,friend_2\na,b,c\nb,c,NA\nc,,\n", FAN),
        ("age,ego,alter1,alter2\n30,a,b,c\n40,b,c,\n50,c,,\n", FAN),
        ("id,q1,q2\na,b,c\nb,c,\nc,,\n", FAN),
        ('user,follows\na,"[""b"", ""c""]"\nb,"[""c""]"\nc,[]\n', FAN),
        ("source,target\na,b; c\nb,c\nc,\n", FAN),
        ('user,friends\na,"b, c"\nb,c\nc,\n', FAN),
        ('{"user": "a", "mentions": ["b", "c"]}\n{"user": "b", "mentions": ["c"]}\n', FAN),
        ("t,i,j\n20,a,b\n20,b,c\n40,a,b\n", PATH),
        ("2021-03-01 a b\n2021-03-02 b c\n", PATH),
        ('source,target\n"Lee, Ann","Ek, Bo"\n', [("Lee, Ann", "Ek, Bo")]),
        ("u,v,x1,x2\na,b,1,5\nb,c,2,7\n", PATH),
    ],
)
def test_clear_shapes(text, edges):
    assert edges_of(read(text)) == edges


@pytest.mark.parametrize(
    ("text", "shape", "edges"),
    [
        ("0 2 0\n0 0 3\n0 0 0\n", "matrix", [("0", "1"), ("1", "2")]),
        ("who,x,y\na,0,2\nb,0,0\nc,3,0\n", "two-mode", [("a", "y"), ("c", "x")]),
        (
            "1 0 0\n1 0 1\n0 0 0\n0 0 0\n",
            "two-mode",
            [("0", "column_0"), ("1", "column_0"), ("1", "column_2")],
        ),
        ("id,q1,q2\n1,2,\n2,3,\n3,,\n", "adjacency-list", NUMBERED),
        ("name,best,next\na,b,c\nb,c,\nc,,\n", "adjacency-list", FAN),
        ("user,likes\na,x|y\nb,y\n", "adjacency-list", [("a", "x"), ("a", "y"), ("b", "y")]),
        ("100 1 2\n101 2 3\n103 1 2\n", "contacts", NUMBERED),
        ("(1, 2)\n(2, 3)\n(1, 3)\n", "edges", [("(1", "2)"), ("(1", "3)"), ("(2", "3)")]),
    ],
)
def test_one_option_settles_the_rest(text, shape, edges):
    with pytest.raises(gs.InputError, match=f"shape=.*'{shape}'"):
        read(text)
    assert edges_of(read(text, shape=shape)) == edges


@pytest.mark.parametrize("seed", range(8))
def test_every_shape_of_a_random_graph_gives_that_graph(seed):
    graph = nx.gnp_random_graph(12, 0.25, seed, directed=True)
    graph = nx.relabel_nodes(
        graph, (lambda node: f"p{node}") if seed % 2 else (lambda node: node + 1)
    )
    expected = sorted((str(first), str(second)) for first, second in graph.edges)
    named = {node: list(graph[node]) for node in graph}
    padded = zip_longest(*named.values())
    survey = pd.DataFrame(padded, columns=list(named), dtype=object).T.add_prefix("alter")
    writers = [
        lambda: nx.to_pandas_adjacency(graph).to_csv("shape"),
        lambda: (
            nx.to_pandas_adjacency(graph, dtype=int).to_excel("shape.xlsx", engine="xlsxwriter")
            or "shape.xlsx"
        ),
        lambda: nx.write_adjlist(graph, "shape"),
        lambda: survey.to_csv("shape", index_label="ego"),
        lambda: pd.Series(named, name="named").to_csv("shape", index_label="user"),
    ]
    for write in writers:
        net = gs.read_network(write() or "shape", direction="influences")
        assert (edges_of(net), net.n_nodes) == (expected, 12)
    frame = nx.to_pandas_adjacency(graph)
    assert edges_of(gs.Network.from_frame(frame, direction="influences")) == expected


@pytest.mark.parametrize("seed", range(20))
def test_sorted_edge_lists_with_small_weights_are_no_other_shape(seed):
    random = np.random.default_rng(seed)
    n = int(random.choice([6, 12, 40]))
    edges = sorted(nx.gnm_random_graph(n, 2 * n, seed, directed=True).edges)
    text = "".join(f"{first} {second} {random.integers(1, 6)}\n" for first, second in edges)
    assert read(text).edges().rows() == edges


def test_values_in_a_matrix_are_weights():
    net = read(",a,b,c\na,0,2.5,0\nb,2.5,0,1\nc,0,1,0\n", direction=None)
    assert (net.edges().rows(), net.directed) == ([("a", "b", 2.5), ("b", "c", 1)], False)


def test_the_questions_of_a_survey_are_layers():
    net = read("id,friend1,friend2,advice1,advice2\n1,2,3,2,\n2,1,,3,\n3,,,,\n")
    assert edges_of(net.layer("advice")) == NUMBERED
    assert net.layer("friend").n_edges == 3


def test_a_code_for_no_nomination_is_asked_about():
    text = "ego,alter1,alter2\n1,2,0\n2,3,0\n3,0,0\n"
    with pytest.raises(gs.InputError, match=r"'0'.*blank="):
        read(text)
    assert edges_of(read(text, blank=[0])) == NUMBERED


@pytest.mark.parametrize(
    "text",
    [
        ",1,2,3,4\nann,1,1,0,0\nbo,1,1,1,0\ncy,0,0,1,0\ndi,0,0,0,1\n",
        "person,club\nann,x\nann,y\nbo,x\nbo,y\nbo,y\nbo,z\ncy,z\ndi,w\n",
        'person,clubs\nann,"[1, 2]"\nbo,"[1, 2, 3]"\ncy,[3]\ndi,[]\n',
    ],
)
def test_a_two_mode_table_is_projected_onto_its_people(text):
    net = read(text, direction=None, project=True)
    assert net.edges().rows() == [("ann", "bo", 2), ("bo", "cy", 1)]
    assert (net.nodes.to_list(), net.directed) == (["ann", "bo", "cy", "di"], False)


def test_a_projection_against_networkx():
    graph = nx.davis_southern_women_graph()
    women = graph.graph["top"]
    rows = pl.DataFrame([(woman, event) for woman in women for event in graph[woman]], orient="row")
    ours = gs.Network.from_frame(rows, project=True).to_networkx()
    theirs = nx.bipartite.weighted_projected_graph(graph, women)
    assert nx.utils.edges_equal(ours.edges(data=True), theirs.edges(data=True))


def test_the_audit_says_when_only_position_names_the_ends():
    assert "first two columns" in str(read("u,v,age\na,b,1\nb,c,2\n").audit)


def test_a_table_of_people():
    people = written("case,name,age\nA,Ann,30\nb,Bo,NA\nz,Zed,9\n", "people.csv")
    net = read("u,v\na,b\nb,c\na,c\n", nodes=people, header=True)
    assert net.attributes.rows()[:2] == [("a", "Ann", 30), ("b", "Bo", None)]
    assert net.n_nodes == 4
    people = written("code,town,age\na,x,30\n", "people.csv")
    with pytest.raises(gs.InputError, match="node="):
        read("source,target\na,b\n", nodes=people)
    assert read("source,target\na,b\n", nodes=people, node="code").attributes["age"][0] == 30


def test_real_contacts_and_people():
    school = gs.read_network(real("primary-school/contacts.tsv.gz"), direction="undirected")
    assert (school.n_nodes, school.n_edges, school.audit.rows) == (242, 8317, 125_773)
    cases = real("measles/cases.csv")
    assert (
        gs.read_network(real("measles/edges.csv"), direction="undirected", nodes=cases).n_nodes
        == 188
    )


def test_the_options_that_a_table_of_people_asks_for_reach_it():
    edges = written("from,to\na,b\n", "edges.csv")
    people = written("b\nNA\nz\n", "people.csv")
    with pytest.raises(gs.InputError, match=r"header=.*nodes_options="):
        gs.read_network(edges, direction="follows", nodes=people)
    options = {"direction": "follows", "nodes_options": {"header": False}}
    net = gs.read_network(edges, nodes=people, blank=["NA"], **options)
    assert net.nodes.to_list() == ["a", "b", "z"]
    with pytest.raises(gs.InputError, match="Give that too"):
        gs.read_network(edges, **options)
