"""How many of an adopter's neighbours came before."""

from typing import NamedTuple

import numpy as np

from groundswell.data.timetable_kernels import Spells, holds_unless_undated
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.kernel import filling
from groundswell.runtime.prefetch_kernels import prefetch_heads
from groundswell.runtime.signal_kernels import check_signals_at


class Earlier(NamedTuple):
    """By activation: the neighbours who were active strictly before some moment."""

    adoption: Ints
    window: Ints
    last_exposure: Ints


@filling
def count_earlier(
    offsets: Ints,
    sources: Ints,
    spells: Spells | None,
    nodes: Ints,
    times: Floats,
    items: Ints,
    window: float,
    time_of: Floats,
    earlier: Earlier,
) -> None:
    """An item's activations may come in any order. `time_of` is infinite for each node."""
    for item in range(len(items) - 1):
        events = range(items[item], items[item + 1])
        for event in events:
            time_of[nodes[event]] = times[event]
        for event in events:
            check_signals_at(event)
            prefetch_heads(offsets, sources, nodes, event, time_of)
            time = times[event]
            count = 0
            before_window = 0
            last = -np.inf
            n_last = 0
            for arc in range(offsets[nodes[event]], offsets[nodes[event] + 1]):
                since = time_of[sources[arc]]
                counts = (since < time) & holds_unless_undated(spells, arc, time)
                count += counts
                before_window += counts & (since < time - window)
                since = since if counts else -np.inf
                n_last = n_last * (since <= last) + (counts & (since >= last))
                last = max(last, since)
            earlier.adoption[event] = count
            earlier.window[event] = before_window
            earlier.last_exposure[event] = count - n_last
        for event in events:
            time_of[nodes[event]] = np.inf
