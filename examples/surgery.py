"""The red and blue family tree, and the superstar tree that surgery makes of it."""

import groundswell as gs

family = gs.superstar.branching_process(0.35, size=16, rng=3)
gs.save_figure(family.plot_surgery(), "surgery.png")
