"""A network by its k-core shells, with the starters of large cascades in a simulated protest."""

from scipy import stats

import groundswell as gs

net = gs.configuration_network(stats.zipfian(2, 200).rvs(3000, random_state=1), rng=1)
log = gs.simulate(net, gs.Adoption("fractional", 0.6, background=0.02), until=6, rng=1).events
gs.save_figure(gs.cascades(net, log).plot_shells(), "core_shells.png")
