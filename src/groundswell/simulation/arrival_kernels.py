"""How soon anything can get from some nodes to all others, along paths that respect time."""

import numpy as np

from groundswell.data.timetable_kernels import Spells, spells_after
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.kernel import kernel
from groundswell.runtime.queue_kernels import SPARE, Queue, pop, push
from groundswell.runtime.signal_kernels import check_signals_at


@kernel
def find_arrivals(
    offsets: Ints, heads: Ints, spells: Spells, seeds: Ints, start: float, delay: float
) -> tuple[Floats, Ints]:
    """Each node's time, or infinity, and whom it came from. It can go on `delay` after it came."""
    times = np.full(len(offsets) - 1, np.inf)
    parents = np.full(len(times), -1, np.int32)
    room = len(heads) + len(seeds) + SPARE
    queue = Queue(np.empty(room), np.empty(room, np.int32))
    waiting = 0
    for seed in seeds:
        times[seed] = start
        waiting = push(queue, waiting, start, seed)
    turn = 0
    while waiting:
        time, node = pop(queue, waiting)
        waiting -= 1
        turn += 1
        check_signals_at(turn)
        ready = time + delay * (parents[node] >= 0)
        for arc in range(offsets[node], offsets[node + 1] if time == times[node] else 0):
            spell, end = spells_after(spells, arc, ready)
            while spell < end and spells.since[spell] == spells.until[spell]:
                spell += 1
            arrival = max(ready, spells.since[spell]) if spell < end else np.inf
            if arrival < times[heads[arc]]:
                times[heads[arc]] = arrival
                parents[heads[arc]] = node
                waiting = push(queue, waiting, arrival, heads[arc])
    return times, parents
