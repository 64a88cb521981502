import os
import pickle
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest
from distributed import Client, LocalCluster

import groundswell as gs
from groundswell.runtime import executors
from groundswell.runtime.runner import Workers
from tests.support import LOCAL_CLUSTER

NET = gs.preferential_attachment(2000, m=3, rng=1)
LOG = gs.simulate(NET, gs.Adoption("simple", 0.05, background=0.01), until=8, rng=1).events


def everything(**where):
    cascade, options = gs.IndependentCascade(0.1), {"rng": 1, **where}
    results = [
        gs.ensemble(NET, gs.IndependentCascade(0.4), seeds=[0], runs=5000, **options).frame,
        gs.ensemble(NET, gs.SIR(0.3, 1), seeds=[0], runs=300, times=[1, 2], **options).bands,
        gs.sweep(
            NET, [cascade, gs.Threshold(0.2), gs.LinearThreshold()], seeds=[0], **options
        ).frame,
        gs.activation_thresholds(NET, LOG, shuffles=30, **options).null,
        gs.forecast(NET, LOG, horizon=2, runs=100, **options).frame,
        gs.choose_seeds(NET, cascade, k=3, **options).frame,
        gs.choose_seeds(NET, gs.Threshold(0.3), k=2, **options).frame,
        gs.choose_blocks(NET, cascade, seeds=[5], k=2, **options).frame,
    ]
    return [frame.rows() for frame in results]


def long_job(**where):
    return gs.ensemble(
        NET, gs.SIR(0.5, 1), seeds=range(9), runs=4000, rng=1, **where
    ).sizes.tolist()


@pytest.fixture(scope="module")
def expected():
    return everything(threads=1), long_job(threads=1)


def kill_midway(executor, process):
    """When the executor is handed its third block. The list of blocks is given back."""
    submit = executor.submit
    blocks = []

    def counting(*arguments, **options):
        blocks.append(arguments)
        if len(blocks) == 3:
            os.kill(process, signal.SIGKILL)
        return submit(*arguments, **options)

    executor.submit = counting
    return blocks


def test_threads(expected):
    with ThreadPoolExecutor(3) as pool:
        assert everything(threads=2) == everything(executor=pool) == expected[0]


def test_a_process_pool_even_when_a_worker_is_killed(expected):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        assert everything(executor=pool) == expected[0]
        kill_midway(pool, pool.submit(os.getpid).result())
        with pytest.warns(UserWarning, match="lost its workers"):
            assert long_job(executor=pool) == expected[1]


def test_dask_even_when_a_worker_is_killed(expected):
    with (
        LocalCluster(n_workers=2, **LOCAL_CLUSTER) as cluster,
        Client(cluster) as client,
    ):
        assert everything(executor=client) == expected[0]
        blocks = kill_midway(client, min(client.run(os.getpid).values()))
        assert long_job(executor=client) == expected[1]
        assert len(blocks) > 3


class Remote:
    """An executor whose one worker cannot see our files."""

    parcels = 0

    def submit(self, work, name, parcel, *arguments):
        self.parcels += parcel is not None
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(work, f"{name} elsewhere", parcel, *arguments)


def test_the_network_travels_once(expected):
    remote = Remote()
    assert long_job(executor=remote) == expected[1]
    assert remote.parcels == 1
    executors._held.clear()


@pytest.mark.parametrize("threads", [1, 2])
def test_an_interrupt_ends_a_long_job(threads):
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    long_job(threads=1)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    with pytest.raises(KeyboardInterrupt):
        gs.ensemble(NET, gs.SIR(0.5, 1), seeds=range(9), runs=10**7, threads=threads)
    signal.signal(signal.SIGALRM, previous)


def test_an_interrupt_ends_the_blocks_that_threads_are_at():
    """Even if, as under Polars' handler, the signal does not cut a wait short."""
    gave_up = threading.Event()
    began = time.monotonic()

    def block(index):
        if threading.current_thread() is threading.main_thread():
            return time.sleep(0.01)
        try:
            while time.monotonic() < began + 30:
                time.sleep(0.01)
        except BaseException:
            gave_up.set()
            raise

    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.siginterrupt(signal.SIGALRM, False)
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    with pytest.raises(KeyboardInterrupt):
        Workers(threads=2).map(block, 100, "Waiting")
    signal.signal(signal.SIGALRM, previous)
    assert gave_up.wait(20)


def test_an_interrupt_in_a_kernel_that_gives_several_arrays_is_still_one():
    model = gs.IndependentCascade(0.3)
    gs.choose_blocks(NET, model, seeds=range(9), k=2, rng=1, threads=1)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    for attempt in range(6):
        signal.setitimer(signal.ITIMER_REAL, 0.05 + 0.013 * attempt)
        with pytest.raises(KeyboardInterrupt):
            while True:
                gs.choose_blocks(NET, model, seeds=range(9), k=50, rng=1, threads=1)
    signal.signal(signal.SIGALRM, previous)


def test_results_outlive_their_executor():
    net = gs.preferential_attachment(80, m=2, rng=1)
    model = gs.IndependentCascade(0.4)
    log = gs.simulate(net, model, seeds=[0], rng=1).events

    def results(**workers):
        return [
            gs.choose_seeds(net, model, k=2, rng=1, **workers),
            gs.choose_blocks(net, model, seeds=[0], k=2, rng=1, **workers),
            gs.activation_thresholds(net, log, shuffles=20, rng=1, **workers),
            gs.fit_superstar(gs.superstar_tree(200, p=0.3, rng=1), rng=1, **workers),
            gs.report(net, log, rng=1, **workers),
        ]

    with ThreadPoolExecutor(2) as executor:
        away = results(executor=executor)
    for result, expected in zip(away, results(threads=1), strict=True):
        assert pickle.loads(pickle.dumps(result)).summary() == expected.summary()
    assert away[0].spread > 2
