"""The superstar model against preferential attachment."""

from matplotlib import pyplot

import groundswell as gs

events = {
    f"p = {p}": gs.superstar_tree(n, p, rng=1)
    for n, p in [(1000, 0.6), (8000, 0.3), (60_000, 0.45)]
}
events["p = 0"] = gs.superstar_tree(20_000, 0, rng=1)
table = gs.compare_superstars(events, rng=1)

_, axes = pyplot.subplots(2, 2, figsize=(10, 7.5), layout="constrained")
table.fits["p = 0.3"].plot_graph(axes[0, 0])
table.fits["p = 0.45"].plot(axes[0, 1])
table.fits["p = 0.45"].plot_errors(axes[1, 0])
gs.save_figure(table.plot(axes[1, 1]), "superstar.png")
