"""The bilingual game on a path: one that stops, one that never does, and the phase diagram."""

from matplotlib import pyplot

import groundswell as gs

_, axes = pyplot.subplots(1, 3, figsize=(13, 3.8), layout="constrained")
for ax, (a, b, c) in zip(axes, [(3, 2, 1), (5, 3, 1)], strict=False):
    game = gs.Bilingual(a, b, c)
    gs.simulate(gs.path_network(15), game, seeds=[7]).plot_strip(ax)
    ax.set_title(f"({a}, {b}, {c}): {gs.theory.path_outcome(game)}", loc="right")
gs.save_figure(gs.theory.phase_diagram().plot(axes[2]), "bilingual.png")
