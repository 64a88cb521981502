import numpy as np
import pytest

from groundswell.runtime.calendar_kernels import book, clear, new_calendar, take
from groundswell.runtime.kernel import kernel


@kernel
def _drain(calendar, records, nodes, waits, at_first):
    """Some bookings are made at once, and then three after each that is taken."""
    order = np.full(len(nodes), -1)
    clear(calendar)
    time = 0.0
    made = 0
    for turn in range(len(nodes)):
        while made < min(at_first + 3 * turn, len(nodes)):
            book(calendar, records[nodes[made]], nodes[made], time + waits[made])
            made += 1
        time, order[turn] = take(calendar, np.inf, records)
        if order[turn] < 0:
            break
    return order[order >= 0]


@pytest.mark.parametrize("n", [3, 2000])
@pytest.mark.parametrize("spread", [1, 8])
def test_the_earliest_of_the_latest_bookings_comes_first(n, spread):
    random = np.random.default_rng(n)
    nodes = random.integers(n, size=12_000)
    waits = random.lognormal(0, spread, len(nodes)) + 1e3 * (random.random(len(nodes)) < 0.5)
    found = _drain(new_calendar(n, 1000), np.zeros(n, [("stamp", "u4")]), nodes, waits, 1000)
    due = np.full(n, np.inf)
    time = 0
    made = 0
    for turn, node in enumerate(found):
        while made < min(1000 + 3 * turn, len(nodes)):
            due[nodes[made]] = time + waits[made]
            made += 1
        time = due[node]
        assert time == due.min()
        due[node] = np.inf
    assert due.min() == np.inf
