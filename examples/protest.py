"""The analysis of the 2011 Spanish protest study, on a simulated protest."""

from matplotlib import pyplot
from scipy import stats

import groundswell as gs

net = gs.configuration_network(stats.zipfian(2, 200).rvs(20_000, random_state=1) + 1, rng=1)
log = gs.simulate(net, gs.Adoption("fractional", 0.6, background=0.02), until=10, rng=1).events
thresholds, trees = gs.activation_thresholds(net, log, rng=1), gs.cascades(net, log)

_, axes = pyplot.subplots(2, 2, figsize=(10, 7), layout="constrained")
thresholds.plot(axes[0, 0])
thresholds.plot_bursts(axes[0, 1])
trees.plot(axes[1, 0])
gs.save_figure(trees.plot_cores(axes[1, 1]), "protest.png")
