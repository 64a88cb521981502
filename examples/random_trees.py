"""The chance that an epidemic on a random tree dies out: exact, and simulated."""

import numpy as np
from matplotlib import pyplot

import groundswell as gs

_, ax = pyplot.subplots(figsize=(5.2, 3.5), layout="constrained")
for d in (2, 3, 10):
    trees = [gs.theory.RandomTree(d=d, q=q) for q in np.linspace(0, 1, 201)]
    (line,) = ax.plot([t.q for t in trees], [t.extinction for t in trees], label=f"d = {d}")
    died = [1 - t.simulate(runs=2000, rng=1)["alive"].mean() for t in trees[::10]]
    ax.plot([t.q for t in trees[::10]], died, ".", color=line.get_color())
ax.set(xlabel="Chance of infecting a contact, q", ylabel="Probability of extinction")
ax.legend()
gs.save_figure(ax, "random_trees.png")
