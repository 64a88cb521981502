"""Exposure curves: flat when each exposure has the same chance, rising when they add up."""

from matplotlib import pyplot

import groundswell as gs

net = gs.configuration_network([12] * 100_000, rng=1)
models = {
    "Independent cascade": gs.IndependentCascade(0.1),
    "Linear threshold": gs.LinearThreshold(),
}

_, axes = pyplot.subplots(1, 2, figsize=(10, 3.6), sharey=True, layout="constrained")
for ax, (name, model) in zip(axes, models.items(), strict=True):
    log = gs.simulate(net, model, seeds=range(3000), rng=1).events
    gs.exposure_curve(net, log, min_exposed=100).plot(ax).set_title(name)
ax.set_ylim(0, 0.3)
gs.save_figure(ax, "exposure_curve.png")
