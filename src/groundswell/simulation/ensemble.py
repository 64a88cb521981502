"""Many runs, reduced as they arrive."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import polars as pl

from groundswell.data.network import Network
from groundswell.errors import InputError, check_count, check_level
from groundswell.hints import Duration, Executor, PerNode, Rng
from groundswell.models.base import Model
from groundswell.models.mixing import outbreak_from
from groundswell.results.base import Result
from groundswell.results.estimates import Estimate, difference_of, mean_of, share_of, stderr_of
from groundswell.results.figures import runs as figures
from groundswell.results.provenance import Provenance, provenance, snapshot
from groundswell.results.words import runs as words
from groundswell.runtime.arrays import Ints, sum_by
from groundswell.runtime.memory import require_memory
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import settle_rng
from groundswell.simulation import outcomes
from groundswell.simulation.engines.base import Tally
from groundswell.simulation.engines.choice import engine_for
from groundswell.simulation.setup import Setup
from groundswell.simulation.starts import (
    Initial,
    Interventions,
    Seeds,
    about_time,
    for_provenance,
    set_up,
)
from groundswell.simulation.state import key_from
from groundswell.simulation.trace import Trace
from groundswell.simulation.views import for_figure, time_column

if TYPE_CHECKING:
    from matplotlib.axes import Axes

T = TypeVar("T")
MAX_RUNS = 2**31 - 1  # a node's count of runs has 32 bits
_BYTES_A_RUN = 16
_BYTES_A_COUNT = 12
FEWEST_OUTBREAKS = 10  # that can have a band of their own
_CLEAR = 1.5  # times the cutoff: a median outbreak below that is only the tail of the die-outs


def ensemble(
    net: Network,
    model: Model,
    *,
    seeds: Seeds | None = None,
    initial: Initial | None = None,
    runs: int = 1000,
    until: Duration | None = None,
    times: Iterable[Duration] | None = None,
    interventions: Interventions | None = None,
    step: Duration | None = None,
    level: float = 0.9,
    rng: Rng = None,
    threads: int | None = None,
    executor: Executor | None = None,
) -> Ensemble:
    """Run a model many times.

    Parameters
    ----------
    net, model, seeds, initial, until, interventions, step
        As in `simulate`.
    runs : int, default 1000
        How often.
    times : list of numbers, optional
        Lengths of time from the start, at which `bands` gives the number in each state.
    level : float, default 0.9
        The share of the runs that a band holds.
    rng : int or numpy.random.Generator, optional
        The result depends on this alone, and not on where the work is done.
    threads : int, optional
        By default, all cores.
    executor : Dask client or concurrent.futures.Executor, optional
        In place of threads.

    Returns
    -------
    Ensemble
        Its frame has `node` and `probability`.

    Examples
    --------
    >>> net = gs.path_network(3)
    >>> many = gs.ensemble(net, gs.IndependentCascade(p=0.5), seeds=[0], runs=100_000, rng=1)
    >>> round(many.mean, 1), many.frame["probability"].round(1).to_list()
    (1.7, [1.0, 0.5, 0.2])
    """
    seeds = snapshot(seeds)
    times = snapshot(times)
    interventions = snapshot(interventions) or None
    setup = set_up(net, model, seeds, initial, until, times, interventions, step)
    runs = check_count("runs", runs, 1, MAX_RUNS)
    level = check_level(level)
    rng = settle_rng(rng)
    tally = run_many(setup, runs, key_from(setup.start, rng), Workers(threads, executor))
    origin = provenance(
        "ensemble",
        rng,
        model=model,
        seeds=seeds,
        initial=for_provenance(initial),
        runs=runs,
        until=until,
        times=times,
    )
    origin["parameters"] |= about_time(interventions, step)
    return Ensemble(setup, tally, level, origin, threads)


def run_many(setup: Setup, runs: int, key: np.uint64, workers: Workers) -> Tally:
    n_counts = 0 if setup.times is None else len(setup.times) * len(setup.model.states)
    require_memory(runs * (_BYTES_A_RUN + _BYTES_A_COUNT * n_counts), f"Keeping {runs:,} runs")
    engine = engine_for(setup)
    if not engine.is_random:
        return engine.tally(key, 0, 1).repeated(runs)
    engine.plan_for_many()
    blocks = workers.run(partial(engine.tally, key), runs, "Simulating", step=engine.step)
    total = next(blocks)
    sizes = [total.sizes]
    counts = [total.counts]
    for block in blocks:
        total.hits[:] += block.hits
        total.ends[:] += block.ends
        sizes.append(block.sizes)
        counts.append(block.counts)
    return total._replace(sizes=np.concatenate(sizes), counts=np.concatenate(counts))


def outbreak_cutoff(setup: Setup) -> int:
    """The size from which a run is an outbreak, with those who have been active so far."""
    so_far = len(setup.active_so_far) + setup.n_random_seeds
    return so_far + outbreak_from(setup.net.n_nodes - so_far)


class Ensemble(Result):
    """The result of `ensemble`.

    Attributes
    ----------
    frame : polars.DataFrame
        Each `node` with its `probability` of ever being active.
    sizes : numpy.ndarray
        The size of each run.
    runs : int
        Their number.
    mean : float
        Their mean.
    level : float
        The share of the runs that a band holds.
    """

    headline = (
        *("runs", "mean", "stderr", "outbreak_probability", "outbreak_size", "is_split"),
        *("bands", "outbreak_bands"),
    )

    def __init__(
        self, setup: Setup, tally: Tally, level: float, origin: Provenance, threads: int | None
    ) -> None:
        self._threads = threads
        self._setup = setup
        self._tally = tally
        self.sizes = tally.sizes
        self.runs = len(tally.sizes)
        self.mean = float(self.sizes.mean())
        self.level = level
        self.provenance = origin

    @cached_property
    def stderr(self) -> float:
        """The standard error of `mean`."""
        return stderr_of(self.sizes)

    @cached_property
    def frame(self) -> pl.DataFrame:
        probability = self._tally.hits / self.runs
        return pl.DataFrame({"node": self._setup.net.nodes, "probability": probability})

    @cached_property
    def states(self) -> pl.DataFrame:
        """Each `node` with its probability of ending in each state."""
        later = self._tally.later_ends
        shares = np.vstack([self.runs - later.sum(axis=0), later]) / self.runs
        columns = dict(zip(self._setup.model.states, shares, strict=True))
        return pl.DataFrame({"node": self._setup.net.nodes, **columns})

    @cached_property
    def bands(self) -> pl.DataFrame | None:
        """By `time` and `state`: the `mean` count, the `median`, and the band `low` to `high`.

        They are of all runs. Where those are split, see `outbreak_bands`.
        """
        return self._bands_of(self._tally.counts)

    @cached_property
    def outbreak_bands(self) -> pl.DataFrame | None:
        """`bands` given an outbreak. None without `times`, or if no run took off."""
        return self._bands_of(self._tally.counts[self.sizes >= self.outbreak_cutoff])

    def _measured(self, measure: Callable[[Setup, Trace], T]) -> list[T]:
        """Only totals were kept, so the runs are made again in full."""
        key = key_from(self._setup.start, self.provenance["rng"] or 0)
        return outcomes.measure_runs(self._setup, self.runs, key, Workers(self._threads), measure)

    @cached_property
    def incidence(self) -> pl.DataFrame | None:
        """As `bands`, of how many entered each state since the time before."""
        times = self._setup.times
        if times is None:
            return None
        return self._bands_of(np.array(self._measured(partial(outcomes.entries_by, times))))

    @cached_property
    def peaks(self) -> pl.DataFrame:
        """Each run's `size`, its `peak` of active nodes, and the `time` of that."""
        sizes, heights, times = map(np.array, zip(*self._measured(outcomes.peak_of), strict=True))
        moments = time_column(self._setup, self._setup.start.time + times)
        return pl.DataFrame({"size": sizes, "peak": heights, "time": moments})

    @cached_property
    def generations(self) -> pl.DataFrame:
        """By `generation`: its mean `cases`, the share that are `over`, their realised `r` with its
        interval from `low` to `high`, and the mean `generation_time` to those whom they infect."""
        return outcomes.generations_of(self._measured(outcomes.generation_sums))

    def by(self, attribute: str | PerNode) -> pl.DataFrame:
        """Count who was ever active in each group of nodes.

        Parameters
        ----------
        attribute : str, mapping or frame
            The name of one of the network's `attributes`, or each node's group.

        Returns
        -------
        polars.DataFrame
            Each `group` with its `nodes`, its mean `cases` and their `share`, and the band from
            `low` to `high` that holds the share in `level` of the runs.
        """
        groups = outcomes.groups_of(self._setup.net, attribute)
        nodes = groups.table["nodes"].to_numpy()
        require_memory(16 * self.runs * len(nodes), f"Keeping {len(nodes):,} groups in every run")
        cases = sum_by(groups.of_nodes, self._tally.hits) / self.runs
        tail = (1 - self.level) / 2
        low, high = np.quantile(self._measured(groups.reached), [tail, 1 - tail], axis=0) / nodes
        return groups.table.with_columns(cases=cases, share=cases / nodes, low=low, high=high)

    @property
    def is_split(self) -> bool:
        """Whether some runs died out and others took off, so that a mean describes neither."""
        outbreaks = self.sizes[self.sizes >= self.outbreak_cutoff]
        if not FEWEST_OUTBREAKS <= len(outbreaks) < self.runs:
            return False
        so_far = len(self._setup.active_so_far) + self._setup.n_random_seeds
        return bool(np.median(outbreaks) - so_far >= _CLEAR * (self.outbreak_cutoff - so_far))

    def _bands_of(self, counts: Ints) -> pl.DataFrame | None:
        times = self._setup.times
        if times is None or not len(counts):
            return None
        states = self._setup.model.states
        tail = (1 - self.level) / 2
        low, median, high = np.quantile(counts, [tail, 0.5, 1 - tail], axis=0).reshape(3, -1)
        return pl.DataFrame(
            {
                "time": time_column(
                    self._setup, np.repeat(self._setup.start.time + times, len(states))
                ),
                "state": states * len(times),
                "mean": counts.mean(axis=0).ravel(),
                "median": median,
                "low": low,
                "high": high,
            }
        )

    @property
    def outbreak_cutoff(self) -> int:
        """The size from which a run is an outbreak: n^(2/3) nodes beyond those at the start."""
        return outbreak_cutoff(self._setup)

    def outbreaks(self, cutoff: int | None = None) -> tuple[Estimate, Estimate]:
        """Tell the runs that took off from those that died out.

        Parameters
        ----------
        cutoff : int, optional
            The size from which a run is an outbreak. By default, `outbreak_cutoff`.

        Returns
        -------
        probability, size : Estimate
            The share of the runs that are outbreaks, and their mean size.
        """
        least = self.outbreak_cutoff if cutoff is None else check_count("cutoff", cutoff)
        large = self.sizes[self.sizes >= least]
        return share_of(len(large), self.runs), mean_of(large)

    @property
    def outbreak_probability(self) -> float:
        """The share of the runs that are outbreaks."""
        return float(np.mean(self.sizes >= self.outbreak_cutoff))

    @property
    def outbreak_size(self) -> float:
        """Their mean size."""
        _, size = self.outbreaks()
        return size.value

    def difference(self, other: Ensemble) -> Estimate:
        """Compare two scenarios. With the same `rng` they are compared run by run.

        Parameters
        ----------
        other : Ensemble
            The scenario to subtract.

        Returns
        -------
        Estimate
            This scenario's mean size minus the other's.
        """
        if self.provenance["rng"] != other.provenance["rng"]:
            return difference_of(self.sizes, other.sizes)
        if self.runs != other.runs:
            raise InputError(
                "Scenarios with the same rng are compared run by run: match their runs."
            )
        return mean_of(self.sizes - other.sizes)

    def summary(self) -> str:
        outbreaks = None
        if 0 < self.outbreak_probability < 1:
            probability, size = self.outbreaks()
            outbreaks = words.Outbreaks(self.outbreak_cutoff, probability, size, self.is_split)
        nodes = self._setup.net.n_nodes
        return words.ensemble(
            self._setup.model, self.runs, nodes, self.mean, self.stderr, outbreaks
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        chance = self.outbreak_probability if self.is_split else None
        bands = self.outbreak_bands if self.is_split else self.bands
        if bands is None:
            mean = self.outbreak_size if self.is_split else self.mean
            return figures.sizes(ax, self.sizes, mean, chance)
        return figures.bands(ax, *for_figure(self._setup, bands), chance)
