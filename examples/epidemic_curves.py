"""SIR, SIS and SEIZ: on a sparse network (top), and in a well-mixed population (bottom)."""

import numpy as np
from matplotlib import pyplot

import groundswell as gs

net, times = gs.erdos_renyi(2000, mean_degree=10, rng=1), np.linspace(0, 40, 81)
starts = {
    gs.SIR(beta=0.06, delta=0.2): {"I": range(10)},
    gs.SIS(beta=0.06, delta=0.2): {"I": range(10)},
    gs.SEIZ(beta=0.08, b=0.05, rho=0.03, epsilon=0.05, p=0.3, l=0.6): {
        "I": range(5),
        "Z": range(5, 15),
    },
}

_, axes = pyplot.subplots(2, 3, figsize=(13, 7), layout="constrained")
for (top, bottom), (model, initial) in zip(axes.T, starts.items(), strict=True):
    gs.ensemble(net, model, initial=initial, times=times, runs=200, rng=1).plot(top)
    counts = {state: len(nodes) for state, nodes in initial.items()}
    counts["S"] = net.n_nodes - sum(counts.values())
    gs.theory.solve(model, initial=counts, times=times, contacts=10).plot(bottom)
gs.save_figure(top, "epidemic_curves.png")
