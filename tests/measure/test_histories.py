"""Items are swept a few at a time."""

import tracemalloc

import numpy as np
import pytest

import groundswell as gs
from groundswell.measure import histories


def test_batches_change_nothing(monkeypatch):
    net = gs.erdos_renyi(60, mean_degree=6, rng=1)
    columns = np.random.default_rng(1).integers([60, 9, 12], size=(300, 3)).T
    log = gs.EventLog.from_frame(dict(zip(("node", "time", "item"), columns, strict=True)))

    def frames():
        curves = [gs.exposure_curve(net, log, by_item=each) for each in (False, True)]
        return [each.frame for each in (gs.activation_thresholds(net, log, rng=1), *curves)]

    whole = frames()
    monkeypatch.setattr(histories, "_EXPOSURES_AT_ONCE", 200)
    assert all(one.equals(other) for one, other in zip(whole, frames(), strict=True))


@pytest.mark.parametrize("analysis", [gs.activation_thresholds, gs.exposure_curve])
def test_a_hub_in_many_items(analysis):
    n = 10_000
    net = gs.Network.from_edges(np.arange(1, n + 1), np.zeros(n, int), direction="follows")
    rows = {"node": [0] * n + list(range(1, n + 1)), "time": [0] * n + [1] * n}
    log = gs.EventLog.from_frame(rows | {"item": list(range(n)) * 2})
    tracemalloc.start()
    try:
        assert analysis(net, log).frame.height
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 400e6
