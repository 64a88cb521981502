"""Linking each event to the latest earlier one that its author could have seen."""

import numpy as np

from groundswell.data.network import Network
from groundswell.data.timeline import Events, Timeline
from groundswell.measure.tree_kernels import link_to_latest
from groundswell.runtime.arrays import Floats, Ints

_USUAL_SHARE = 0.75
WINDOW_RULE = "the round figure just above three quarters of the delays between neighbours"


def latest_seen(net: Network, events: Events) -> tuple[Ints, Floats]:
    """For each event, the latest one by a neighbour (or -1), and how long ago that was."""

    def build() -> tuple[Ints, Floats]:
        arcs = net.arcs_in
        heads = arcs.heads.view(np.uint32)
        seen = link_to_latest(arcs.offsets, heads, events.node, events.time, events.offsets)
        return seen, np.where(seen >= 0, events.time - events.time[seen], np.inf)

    return net.prepared(("latest", events), build)


def choose_window(line: Timeline, window: object) -> float:
    """The window that the user gave, or else one by `WINDOW_RULE`."""
    if window is not None:
        return line.log.clock.duration(window, "window")
    delays = latest_seen(line.net, line.events)[1]
    delays = delays[np.isfinite(delays)]
    usual = (
        np.quantile(delays, _USUAL_SHARE, method="lower") if len(delays) else line.end - line.start
    )
    return line.log.clock.round_up((float(usual) or 1.0) + line.slack)
