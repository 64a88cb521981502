"""What interventions change, run by run on shared randomness."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from groundswell.data.network import Network
from groundswell.errors import InputError, check_count, check_level
from groundswell.hints import Duration, Executor, Rng
from groundswell.models.base import Model
from groundswell.models.interventions import interventions_of
from groundswell.results.base import Result
from groundswell.results.estimates import Estimate, mean_of
from groundswell.results.figures import scenarios as figures
from groundswell.results.provenance import Provenance, provenance, snapshot
from groundswell.results.words import scenarios as words
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.memory import require_memory
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import settle_rng
from groundswell.simulation.engines.legs import needs_legs
from groundswell.simulation.engines.passage import Passing
from groundswell.simulation.ensemble import FEWEST_OUTBREAKS, MAX_RUNS, outbreak_cutoff
from groundswell.simulation.outcomes import Peak, infected_states, measure_runs, peak_of
from groundswell.simulation.setup import Setup
from groundswell.simulation.starts import Initial, Interventions, Seeds, for_provenance, set_up
from groundswell.simulation.state import key_from
from groundswell.simulation.trace import Trace
from groundswell.tables.durations import DAY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BASELINE = "baseline"
_POINTS = 200  # of a curve
_PILOT_RUNS = 20  # that show how long the curves must be
_BYTES_A_RUN = 8 * _POINTS + 400


def compare_scenarios(
    net: Network,
    model: Model,
    scenarios: Mapping[str, Interventions] | Interventions,
    *,
    seeds: Seeds | None = None,
    initial: Initial | None = None,
    runs: int = 1000,
    until: Duration | None = None,
    step: Duration | None = None,
    level: float = 0.9,
    rng: Rng = None,
    threads: int | None = None,
    executor: Executor | None = None,
) -> Scenarios:
    """Run a model with and without interventions, and say what each set of them changes.

    Every scenario meets the same chances as the baseline, and is compared with it run by run.

    Parameters
    ----------
    net, model : Network, Model
        As in `simulate`.
    scenarios : mapping of str to list of Scale and Move
        The interventions of each scenario, by its name, or just one such list. They are compared
        with the one called "baseline", which by default has none.
    seeds, initial, runs, until, step, level, rng, threads, executor : optional
        As in `ensemble`.

    Returns
    -------
    Scenarios
        Its frame has a row for each, with the cases averted and the change in the peak.

    Examples
    --------
    >>> net = gs.path_network(10)
    >>> cut = {"cut": [gs.Scale(0, nodes=[4])]}
    >>> found = gs.compare_scenarios(net, gs.SI(1), cut, seeds=[0], runs=100, rng=1)
    >>> found.frame.select("scenario", "cases", "averted").rows()
    [('baseline', 10.0, None), ('cut', 4.0, 6.0)]
    """
    given = scenarios if isinstance(scenarios, Mapping) else {"intervention": scenarios}
    plans = {_BASELINE: ()} | {str(name): interventions_of(each) for name, each in given.items()}
    if len(plans) < 2:
        raise InputError("Give at least one scenario besides the baseline.")
    seeds = snapshot(seeds)
    initial = snapshot(initial)
    runs = check_count("runs", runs, 2, MAX_RUNS)
    level = check_level(level)
    require_memory(_BYTES_A_RUN * runs * len(plans), f"Keeping {runs:,} runs of each scenario")
    setups = [
        set_up(net, model, seeds, initial, until, None, each, step) for each in plans.values()
    ]
    rng = settle_rng(rng)
    key = key_from(setups[0].start, rng)
    workers = Workers(threads, executor)
    grid = _grid(setups, min(runs, _PILOT_RUNS), key, workers)
    courses = [measure_runs(each, runs, key, workers, partial(_course, grid)) for each in setups]
    start = for_provenance(initial)
    options = {"seeds": seeds, "initial": start, "runs": runs, "until": until, "step": step}
    origin = provenance("compare_scenarios", rng, model=model, scenarios=plans, **options)
    are_paired = isinstance(model, Passing) or not any(map(needs_legs, setups))
    by_name = dict(zip(plans, courses, strict=True))
    return Scenarios(setups[0], by_name, are_paired, grid, level, origin)


class _Course(NamedTuple):
    peak: Peak
    active: Ints  # at each time of the grid
    is_cut_short: bool


def _course(grid: Floats, setup: Setup, trace: Trace) -> _Course:
    active = trace.counts(setup, grid)[:, setup.model.is_active].sum(axis=1)
    recovers = setup.until < math.inf and not setup.model.adopts_once
    is_cut_short = recovers and bool(infected_states(setup.model)[trace.final_states(setup)].any())
    return _Course(peak_of(setup, trace), active, is_cut_short)


def _last_case(setup: Setup, trace: Trace) -> float:
    is_active = setup.model.is_active
    return float(trace.time[is_active[trace.before] != is_active[trace.after]].max(initial=0))


def _grid(setups: list[Setup], runs: int, key: np.uint64, workers: Workers) -> Floats:
    last = max(max(measure_runs(each, runs, key, workers, _last_case)) for each in setups)
    grid = np.linspace(0, min(1.05 * last or 1, setups[0].until), _POINTS)
    return np.unique(grid.round() if setups[0].model.in_rounds else grid)


class Scenarios(Result):
    """The result of `compare_scenarios`. Its intervals are those of the means, at 95%.

    They hold the error of having only so many runs, and no doubt about the model.

    Attributes
    ----------
    frame : polars.DataFrame
        Each `scenario` with the means of its `cases`, of its `peak` of active nodes and of that
        peak's time, `peak_after` the start. Beside each stands its change from the baseline with a
        `_low` and a `_high`: `averted`, `peak_change` and `peak_delay`. The peak's time is of the
        runs that took off in the baseline, if any did.
    runs : polars.DataFrame
        Each `scenario` and `run` with its `cases`, `peak` and `peak_after`, and whether it was
        `cut_short`, as some were still infected at its end.
    curves : polars.DataFrame
        By `scenario` and `time`: the `median` number of active nodes, and the band from `low` to
        `high` that holds `level` of the runs. They are of the runs that took off in the baseline.
    unit : str
        Of `peak_after` and `peak_delay`: "day" with dates, and else "round" or "time unit".
    level : float
        The share of the runs that a band holds.
    """

    headline = ("unit", "level", "curves")

    def __init__(
        self,
        setup: Setup,
        courses: dict[str, list[_Course]],
        are_paired: bool,
        grid: Floats,
        level: float,
        origin: Provenance,
    ) -> None:
        self._setup = setup
        self.level = level
        self.provenance = origin
        dial = setup.start.dial
        self.unit = "round" if setup.model.in_rounds and not dial.is_set else "time unit"
        self._per_unit = dial.unit
        if dial.clock.in_seconds:
            self.unit = "day"
            self._per_unit /= DAY
        self.runs = pl.concat(self._runs_of(name, own) for name, own in courses.items())
        self._baseline = self.runs.filter(scenario=_BASELINE)
        self._are_paired = are_paired
        self._elapsed = grid * self._per_unit
        by_scenario = self.runs.partition_by("scenario")
        self.frame = pl.DataFrame([self._row(own) for own in by_scenario]).fill_nan(None)
        self._shown = self._took_off(self._baseline).to_numpy() | (not are_paired)
        self.curves = pl.concat(self._curve(name, own, grid) for name, own in courses.items())

    def _runs_of(self, name: str, courses: list[_Course]) -> pl.DataFrame:
        cases, peaks, times = map(np.array, zip(*(each.peak for each in courses), strict=True))
        columns = {"cases": cases, "peak": peaks, "peak_after": times * self._per_unit}
        columns["cut_short"] = np.array([each.is_cut_short for each in courses])
        return pl.DataFrame({"scenario": name, "run": np.arange(len(cases)), **columns})

    def _took_off(self, runs: pl.DataFrame) -> pl.Series:
        """All runs, if too few take off in the baseline to be told apart."""
        cutoff = outbreak_cutoff(self._setup)
        if (self._baseline["cases"] >= cutoff).sum() < FEWEST_OUTBREAKS:
            return runs["cases"] >= 0
        return runs["cases"] >= cutoff

    def _row(self, own: pl.DataFrame) -> dict[str, object]:
        baseline = self._baseline
        timed = self._took_off(baseline)
        if not self._are_paired:  # then a run may have died out by its own luck
            timed &= self._took_off(own)
        outcomes = {
            ("cases", "averted"): (own["cases"], baseline["cases"] - own["cases"]),
            ("peak", "peak_change"): (own["peak"], own["peak"] - baseline["peak"]),
            ("peak_after", "peak_delay"): (
                own["peak_after"].filter(timed),
                (own["peak_after"] - baseline["peak_after"]).filter(timed),
            ),
        }
        row: dict[str, object] = {"scenario": own["scenario"][0]}
        for (name, change), (values, changes) in outcomes.items():
            is_known = row["scenario"] != _BASELINE and len(changes) > 1
            estimate = mean_of(changes.to_numpy()) if is_known else Estimate(*[math.nan] * 3)
            row[name] = mean_of(values.to_numpy()).value
            row |= dict(zip((change, f"{change}_low", f"{change}_high"), estimate, strict=True))
        return row

    def _curve(self, name: str, courses: list[_Course], grid: Floats) -> pl.DataFrame:
        active = np.array([each.active for each in courses])[self._shown]
        tail = (1 - self.level) / 2
        median, low, high = np.quantile(active, [0.5, tail, 1 - tail], axis=0)
        start = self._setup.start
        times = start.dial.column(start.time + grid, self._setup.model.in_rounds)
        columns = {"time": times, "median": median, "low": low, "high": high}
        return pl.DataFrame({"scenario": name, **columns})

    def summary(self) -> str:
        setup = self._setup
        by_scenario = self.runs.group_by("scenario", maintain_order=True)
        cut_short = dict(by_scenario.agg(pl.mean("cut_short")).rows())
        return words.scenarios(setup.model, self.frame, self._baseline.height, self.unit, cut_short)

    def plot(self, ax: Axes | None = None) -> Axes:
        curves = self.curves.with_columns(time=np.tile(self._elapsed, self.frame.height))
        share = float(self._shown.mean())
        active = self._setup.model.active
        return figures.scenarios(ax, curves, self.frame, self.unit, active, share)
