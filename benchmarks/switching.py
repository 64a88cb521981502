"""The rows of docs/switching.md, each run in the peer and here on one directed graph."""

from functools import partial

import networkx as nx
import numpy as np

import groundswell as gs
from benchmarks.harness import heading, row

RUNS = 2000
ROUNDS = 4
SEEDS = [0, 1, 2]
_TOLERANCE = 4  # standard errors; the table has some twenty rows


def _graph():
    graph = nx.gnp_random_graph(40, 0.1, seed=1, directed=True)
    nx.add_cycle(graph, range(40))  # NDlib's EdgeStochastic fails on a node that hears from nobody
    random = np.random.default_rng(1)
    for _, target, values in graph.edges(data=True):
        values["share"] = random.random() / graph.in_degree(target)
    return graph


GRAPH = _graph()


def _network(weight=False):
    return gs.Network.from_networkx(GRAPH, direction="influences", weight=weight)


def _sizes(model, weight=False, **options):
    options = {"seeds": SEEDS, "runs": 10 * RUNS, "rng": 1} | options
    return gs.ensemble(_network(weight), model, **options).sizes


def _ndlib_sizes(model, every_node=None, every_edge=None, removed=(), **parameters):
    from ndlib.models.ModelConfig import Configuration

    config = Configuration()
    for name, value in parameters.items():
        config.add_model_parameter(name, value)
    for node in GRAPH if every_node else ():
        config.add_node_configuration("threshold", node, every_node)
    for edge in GRAPH.edges if every_edge else ():
        config.add_edge_configuration("threshold", edge, every_edge)
    config.add_model_initial_configuration("Infected", SEEDS)
    if removed:
        config.add_model_initial_configuration("Removed", removed)
    model.set_initial_status(config)
    start = dict(model.status)
    sizes = []
    for _ in range(RUNS):
        model.status = dict(start)
        model.actual_iteration = 0
        (trends,) = model.build_trends(model.iteration_bunch(ROUNDS + 1))
        sizes.append(len(GRAPH) - len(removed) - trends["trends"]["node_count"][0][-1])
    return sizes


def _composite(contact):
    from ndlib.models.compartments import NodeStochastic
    from ndlib.models.CompositeModel import CompositeModel

    model = CompositeModel(GRAPH)
    for status in ("Susceptible", "Infected", "Removed"):
        model.add_status(status)
    model.add_rule("Susceptible", "Infected", contact)
    model.add_rule("Infected", "Removed", NodeStochastic(0.3))
    return _ndlib_sizes(model)


def _ndlib():
    from ndlib.models import compartments, epidemics

    ours = partial(_sizes, until=ROUNDS)
    sir = gs.SIR.discrete(p_infect=0.4, p_recover=0.3)
    yield "SIRModel", ours(sir), _ndlib_sizes(epidemics.SIRModel(GRAPH), beta=0.4, gamma=0.3)
    yield (
        "SIRModel, with some removed",
        ours(sir, initial={"R": [5, 6, 7]}),
        _ndlib_sizes(epidemics.SIRModel(GRAPH), removed=[5, 6, 7], beta=0.4, gamma=0.3),
    )
    yield (
        "ThresholdModel",
        ours(gs.Threshold(fraction=0.25, ties="switch")),
        _ndlib_sizes(epidemics.ThresholdModel(GRAPH), every_node=0.25),
    )
    yield (
        "IndependentCascadesModel",
        ours(gs.IndependentCascade(0.4)),
        _ndlib_sizes(epidemics.IndependentCascadesModel(GRAPH), every_edge=0.4),
    )
    declared = ours(gs.Compartments(probabilities={"S + I -> I": 0.4, "I -> R": 0.3}))
    by_edge = compartments.EdgeStochastic(0.4, triggering_status="Infected")
    yield "CompositeModel with EdgeStochastic", declared, _composite(by_edge)
    by_node = compartments.NodeStochastic(0.4, triggering_status="Infected")
    yield "CompositeModel with NodeStochastic, which differs", declared, _composite(by_node)


def _eon():
    import EoN

    rng = np.random.default_rng(1)
    start = {"initial_infecteds": SEEDS, "rng": rng}
    yield (
        "fast_SIR",
        _sizes(gs.SIR(0.5, 1)),
        [EoN.fast_SIR(GRAPH, 0.5, 1, **start)[-1][-1] for _ in range(RUNS)],
    )
    weighted = start | {"transmission_weight": "share"}
    yield (
        "fast_SIR, with weights",
        _sizes(gs.SIR(4, 1, weighted=True), "share"),
        [EoN.fast_SIR(GRAPH, 4, 1, **weighted)[-1][-1] for _ in range(RUNS)],
    )
    runs = [
        gs.simulate(_network(), gs.SIS(0.5, 1), seeds=SEEDS, until=3, rng=run)
        for run in range(RUNS)
    ]
    yield (
        "fast_SIS, infected at the end",
        [run.counts["I"][-1] for run in runs],
        [EoN.fast_SIS(GRAPH, 0.5, 1, tmax=3, **start)[-1][-1] for _ in range(RUNS)],
    )
    alone = nx.DiGraph([("E", "I", {"rate": 2}), ("I", "R", {"rate": 1})])
    induced = nx.DiGraph([(("I", "S"), ("I", "E"), {"rate": 0.5})])
    states = dict.fromkeys(GRAPH, "S") | dict.fromkeys(SEEDS, "I")
    declared = partial(EoN.Gillespie_simple_contagion, GRAPH, alone, induced, states, ["R"])
    yield (
        "Gillespie_simple_contagion",
        _sizes(gs.Compartments({"S + I -> E": 0.5, "E -> I": 2, "I -> R": 1})),
        [declared(rng=rng)[-1][-1] for _ in range(RUNS)],
    )
    degrees = {2: 0.5, 6: 0.5}
    yield (
        "Attack_rate_cts_time",
        [round(gs.theory.outbreak(degrees, gs.SIR(1, 1)).attack_rate, 4)],
        [round(EoN.Attack_rate_cts_time(degrees, 1, 1), 4)],
    )


def _cynetdiff_sizes(make, attribute=None, **options):
    graph = GRAPH.copy()
    if attribute:
        nx.set_edge_attributes(graph, nx.get_edge_attributes(graph, "share"), attribute)
    model, _ = make(graph, rng=1, **options)
    return [model.compute_marginal_gains(SEEDS, [], 1)[0] for _ in range(10 * RUNS)]


def _cynetdiff():
    from cynetdiff.utils import networkx_to_ic_model, networkx_to_lt_model

    cascade = partial(_cynetdiff_sizes, networkx_to_ic_model)
    threshold = partial(_cynetdiff_sizes, networkx_to_lt_model)
    yield "IC, one probability", _sizes(gs.IndependentCascade(0.3)), cascade(activation_prob=0.3)
    yield "IC, no probability", _sizes(gs.IndependentCascade(0.1)), cascade()
    yield (
        "IC, activation_prob on edges",
        _sizes(gs.IndependentCascade("weight"), "share"),
        cascade("activation_prob"),
    )
    yield "LT, no attribute", _sizes(gs.LinearThreshold()), threshold()
    yield (
        "LT, influence on edges",
        _sizes(gs.LinearThreshold("weight"), "share"),
        threshold("influence"),
    )


def main():
    heading("The same model in other tools", "Peer", "Its call", "Mean here", "There", "Same")
    np.random.seed(1)  # noqa: NPY002, as NDlib draws from it
    as_documented = []
    for peer, rows in (("NDlib", _ndlib), ("EoN", _eon), ("CyNetDiff", _cynetdiff)):
        for call, ours, theirs in rows():
            error = np.sqrt(np.var(ours) / len(ours) + np.var(theirs) / len(theirs))
            same = abs(np.mean(ours) - np.mean(theirs)) <= _TOLERANCE * error
            row(
                peer,
                call,
                f"{np.mean(ours):.2f}",
                f"{np.mean(theirs):.2f}",
                "yes" if same else "no",
            )
            as_documented.append(same != call.endswith("differs"))
    return all(as_documented)
