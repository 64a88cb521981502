"""A coordination cascade, round by round, and the cluster that stops it."""

import groundswell as gs

edges = [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (3, 4), (4, 5), (4, 6), (5, 6), (5, 7), (6, 7)]
net = gs.Network.from_edges(*zip(*edges, strict=True), direction="undirected")
run = gs.simulate(net, gs.Coordination(a=1, b=1), seeds=[0, 1])

print(gs.why_stopped(run).summary())
print("It would be complete below a threshold of", gs.critical_threshold(net, seeds=[0, 1]))
gs.save_figure(run.plot_rounds(), "threshold_rounds.png")
