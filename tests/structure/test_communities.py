import networkx as nx
import numpy as np
import pytest

import groundswell as gs


@pytest.mark.parametrize("count", [5, 20])
def test_planted_communities_are_found_and_modularity_is_no_worse_than_networkx(count):
    net = gs.planted_communities(2000, communities=count, degree_in=7, degree_out=1.5, rng=1)
    found, graph = gs.communities(net), net.to_networkx()
    parts = found.group_by("community").agg("node")["node"].to_list()
    assert sum(np.bincount(np.array(part) // (2000 // count)).max() for part in parts) > 1950
    theirs = nx.community.louvain_communities(graph, seed=1)
    assert nx.community.modularity(graph, parts) >= nx.community.modularity(graph, theirs) - 1e-3
