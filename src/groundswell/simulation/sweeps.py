"""Many models on one network."""

from __future__ import annotations

import math
from collections.abc import Iterable
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from groundswell.data.network import Network
from groundswell.errors import InputError, check_count
from groundswell.hints import Duration, Executor, Rng
from groundswell.models.base import Model, check_model
from groundswell.models.waits import shown
from groundswell.results.base import Result
from groundswell.results.estimates import mean_of, stderr_of
from groundswell.results.figures import runs as figures
from groundswell.results.provenance import Provenance, provenance, snapshot
from groundswell.results.words import runs as words
from groundswell.runtime.arrays import Ints
from groundswell.runtime.memory import require_memory
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import settle_rng
from groundswell.simulation.engines.base import Engine
from groundswell.simulation.engines.choice import engine_for
from groundswell.simulation.engines.word_kernels import WORD
from groundswell.simulation.ensemble import MAX_RUNS, outbreak_cutoff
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

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def sweep(
    net: Network,
    models: Iterable[Model],
    *,
    seeds: Seeds | None = None,
    initial: Initial | None = None,
    runs: int = 1000,
    until: Duration | None = None,
    interventions: Interventions | None = None,
    step: Duration | None = None,
    rng: Rng = None,
    threads: int | None = None,
    executor: Executor | None = None,
) -> Sweep:
    """Run each of several models many times, as `ensemble` would under the same `rng`.

    Parameters
    ----------
    net : Network
        Who can pass things to whom.
    models : list of Model
        One for each row.
    seeds, initial, runs, until, interventions, step, rng, threads, executor : optional
        As in `ensemble`.

    Returns
    -------
    Sweep
        Its frame has `model`, the parameters, `mean`, `stderr`, `outbreak_probability`,
        `outbreak_size`, and for each state `final_` and its name.

    Examples
    --------
    >>> models = [gs.Threshold(fraction=q) for q in (0.4, 0.5)]
    >>> gs.sweep(gs.path_network(5), models, seeds=[0]).frame.select("fraction", "mean").rows()
    [(0.4, 5.0), (0.5, 1.0)]
    """
    models = [check_model(model) for model in models] if isinstance(models, Iterable) else []
    if not models:
        raise InputError("sweep needs a list of at least one model.")
    seeds = snapshot(seeds)
    initial = snapshot(initial)
    runs = check_count("runs", runs, 1, MAX_RUNS)
    rng = settle_rng(rng)
    require_memory(8 * runs * len(models), f"Keeping {runs:,} runs of {len(models):,} models")
    interventions = snapshot(interventions) or None
    given = (seeds, initial, until, None, interventions, step)
    setups = [set_up(net, model, *given) for model in models]
    job = _Job(setups, runs, key_from(setups[0].start, rng))
    sizes = np.empty((len(models), runs), np.int64)
    ends = [np.zeros(len(model.states) - 1, np.int64) for model in models]
    workers = Workers(threads, executor)
    total = job.stride * len(models)
    for block in workers.run(job, total, "Sweeping", step=WORD, longest=job.stride):
        for part in block:
            sizes[part.model, part.first : part.first + len(part.sizes)] = part.sizes
            ends[part.model] += part.ends
    outcomes = [_outcome(*each) for each in zip(setups, sizes, ends, strict=True)]
    start = for_provenance(initial)
    origin = provenance("sweep", rng, seeds=seeds, initial=start, runs=runs, until=until)
    origin["parameters"] |= about_time(interventions, step)
    return Sweep(_as_frame(map(_parameters, models)), _as_frame(outcomes), origin)


class _Part(NamedTuple):
    model: int
    first: int  # run
    sizes: Ints
    ends: Ints  # by state but the first, over all nodes and runs


class _Job:
    """The runs of all models laid end to end, so that the network travels only once."""

    def __init__(self, setups: list[Setup], runs: int, key: np.uint64) -> None:
        self.stride = math.ceil(runs / WORD) * WORD
        self._setups = setups
        self._runs = runs
        self._key = key
        self._latest: dict[int, Engine] = {}

    def _engine(self, model: int) -> Engine:
        engine = self._latest.get(model)
        if engine is None:
            engine = engine_for(self._setups[model])
            engine.plan_for_many()
            self._latest = {model: engine}
        return engine

    def __call__(self, first: int, count: int) -> list[_Part]:
        parts = []
        for model in range(first // self.stride, math.ceil((first + count) / self.stride)):
            offset = model * self.stride
            low = max(first - offset, 0)
            high = min(first + count - offset, self._runs)
            engine = self._engine(model)
            if engine.is_random and high > low:
                tally = engine.tally(self._key, low, high - low)
            elif not engine.is_random and low == 0:
                tally = engine.tally(self._key, 0, 1).repeated(self._runs)
            else:
                continue
            ends = tally.later_ends.sum(axis=1, dtype=np.int64)
            parts.append(_Part(model, low, tally.sizes, ends))
        return parts


def _parameters(model: Model) -> dict[str, object]:
    row: dict[str, object] = {"model": type(model).__name__}
    for name, value in model.settings.items():
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        row[name] = float(value) if is_number else _as_text(value)  # type: ignore[arg-type]
    return row


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else shown(value)


def _outcome(setup: Setup, sizes: Ints, ends: Ints) -> dict[str, object]:
    outbreaks = sizes[sizes >= outbreak_cutoff(setup)]
    row: dict[str, object] = {
        "mean": float(sizes.mean()),
        "stderr": stderr_of(sizes),
        "outbreak_probability": len(outbreaks) / len(sizes),
        "outbreak_size": mean_of(outbreaks).value,
    }
    later = ends / len(sizes)
    final = [setup.net.n_nodes - later.sum(), *later]
    for state, count in zip(setup.model.states, final, strict=True):
        row[f"final_{state}"] = float(count)
    return row


def _as_frame(rows: Iterable[dict[str, object]]) -> pl.DataFrame:
    return pl.DataFrame(list(rows), infer_schema_length=None, strict=False)


class Sweep(Result):
    """The result of `sweep`.

    Attributes
    ----------
    frame : polars.DataFrame
        One row a model: its parameters, the mean size, outbreaks, and the mean number that end in
        each state.
    varied : list of str
        The parameters that differ between the models.
    """

    def __init__(
        self, parameters: pl.DataFrame, outcomes: pl.DataFrame, origin: Provenance
    ) -> None:
        self.varied = [column.name for column in parameters if column.n_unique() > 1]
        self.frame = parameters.hstack(outcomes).fill_nan(None)
        self.provenance = origin

    def summary(self) -> str:
        return words.sweep(self.frame)

    def plot(self, ax: Axes | None = None) -> Axes:
        return figures.sweep(ax, self.frame, self.varied)
