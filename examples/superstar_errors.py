"""The errors of the superstar's law and of preferential attachment's, across eight events."""

import groundswell as gs

shares = (0.1, 0.2, 0.28, 0.35, 0.42, 0.5, 0.58, 0.65)
events = {f"p = {p}": gs.superstar_tree(5000, p, rng=number) for number, p in enumerate(shares)}
gs.save_figure(gs.compare_superstars(events, rng=1).plot_errors(), "superstar_errors.png")
