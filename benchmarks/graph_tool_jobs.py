"""graph-tool's side of `benchmarks.compiled`. It runs in an interpreter without Groundswell."""

from functools import lru_cache

import graph_tool
import numpy as np
from graph_tool import dynamics, topology

from benchmarks.remote import serve


@lru_cache(1)
def _graph(name):
    with np.load(f"{name}.npz") as saved:
        graph = graph_tool.Graph(directed=str(saved["direction"]) != "undirected")
        graph.add_vertex(int(saved["n"]))
        graph.add_edge_list(saved["ends"].T)
    return graph


def version():
    return lambda: graph_tool.__version__.split()[0]


def epidemic(name, kind, p_infect, p_recover, seeds, rounds):
    """Gives the number who are not susceptible at the end. Setting up the state is not timed."""
    graph = _graph(name)
    states = graph.new_vertex_property("int32_t")
    states.a[seeds] = 1
    state = getattr(dynamics, f"{kind}State")(graph, beta=p_infect, gamma=p_recover, s=states)

    def run():
        state.iterate_sync(niter=rounds)
        return int(np.count_nonzero(state.get_state().a))

    return run


def cores(name):
    graph = _graph(name)
    return lambda: int(topology.kcore_decomposition(graph).a.sum())


if __name__ == "__main__":
    graph_tool.openmp_set_num_threads(1)
    graph_tool.seed_rng(1)
    serve(version, epidemic, cores)
