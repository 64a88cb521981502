"""What an epidemiologist asks of a run: its peak, its incidence, its generations, its groups."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import polars as pl

from groundswell.data.network import Network
from groundswell.errors import check_choice
from groundswell.hints import PerNode
from groundswell.models.base import Model
from groundswell.models.compartments import Compartmental
from groundswell.models.node_values import NodeValues
from groundswell.results.estimates import Z
from groundswell.runtime.arrays import Flags, Floats, Ints, plain, sum_by
from groundswell.runtime.runner import Workers
from groundswell.simulation.engines.base import Engine
from groundswell.simulation.engines.choice import engine_for
from groundswell.simulation.outcome_kernels import Cases, find_cases, find_peak
from groundswell.simulation.setup import Setup
from groundswell.simulation.trace import Trace

T = TypeVar("T")
_KINDS = Trace.with_room(0)


@dataclass(frozen=True, eq=False)
class _Replay(Generic[T]):
    engine: Engine
    key: np.uint64
    measure: Callable[[Setup, Trace], T]

    def __call__(self, run: int) -> T:
        return self.measure(*self.engine.played(self.key, run))


def measure_runs(
    setup: Setup, runs: int, key: np.uint64, workers: Workers, measure: Callable[[Setup, Trace], T]
) -> list[T]:
    """`measure` of each run in full. It must pickle."""
    return workers.map(_Replay(engine_for(setup), key, measure), runs, "Simulating")


def _for_kernels(trace: Trace) -> Trace:
    return Trace(*(plain(own, like.dtype) for own, like in zip(trace, _KINDS, strict=True)))


class Peak(NamedTuple):
    size: int
    height: int
    time: float  # from the start


def peak_of(setup: Setup, trace: Trace) -> Peak:
    peak = find_peak(_for_kernels(trace), setup.model.is_active, len(setup.active_at_start))
    return Peak(len(trace.reached(setup)), *peak)


def entries_by(times: Floats, setup: Setup, trace: Trace) -> Ints:
    """By time and state: how many entered it up to then, since the time before."""
    n_states = len(setup.model.states)
    cells = np.searchsorted(times, trace.time * (1 - 1e-12)) * n_states + trace.after
    return np.bincount(cells, minlength=(len(times) + 1) * n_states).reshape(-1, n_states)[:-1]


def infected_states(model: Model) -> Flags:
    """The active ones, and those that lead there by themselves."""
    is_infected = model.is_active.copy()
    for _ in model.states if isinstance(model, Compartmental) else ():
        is_infected[1:] |= model.own_rates[1:, is_infected].any(axis=1)  # type: ignore[attr-defined]
    return is_infected


def cases_of(setup: Setup, trace: Trace) -> Cases:
    is_infected = infected_states(setup.model)
    first = setup.starters.at(is_infected[setup.starters.state])
    since = first.since - setup.start.time
    return find_cases(_for_kernels(trace), is_infected, first.node, since, setup.net.n_nodes)


def generation_times(setup: Setup, cases: Cases) -> Floats:
    """From the source's infection to each case's own, and NaN where that is not known."""
    is_known = cases.source >= 0
    if (infected_states(setup.model) != setup.model.is_active).any():
        is_known &= cases.generation > 1  # a seed skips the latent time
    return np.where(is_known, cases.time - cases.time[cases.source], np.nan) * setup.start.dial.unit


def offspring_of(cases: Cases) -> Ints:
    return np.bincount(cases.source + 1, minlength=len(cases.node) + 1)[1:]


def generation_sums(setup: Setup, trace: Trace) -> Floats:
    """By generation: its cases, those that are over, their offspring, and the number and the sum
    of the generation times to those."""
    cases = cases_of(setup, trace)
    lags = generation_times(setup, cases)
    is_known = ~np.isnan(lags)
    size = int(cases.generation.max(initial=-1)) + 1
    own = [np.ones(len(lags)), cases.is_over, offspring_of(cases)]
    passed_on = [np.ones(is_known.sum()), lags[is_known]]
    sums = [sum_by(cases.generation, values, size) for values in own]
    sums += [sum_by(cases.generation[is_known] - 1, values, size) for values in passed_on]
    return np.column_stack(sums)


def generations_of(by_run: list[Floats]) -> pl.DataFrame:
    """From each run's `generation_sums`. One run gives no interval."""
    generation = np.concatenate([np.arange(len(sums)) for sums in by_run])
    sums = np.concatenate(by_run)
    cases, over, offspring, timed, lags = (sum_by(generation, column) for column in sums.T)
    r = offspring / cases
    scatter = sum_by(generation, (sums[:, 2] - r[generation] * sums[:, 0]) ** 2)
    n_runs = np.bincount(generation)
    with np.errstate(invalid="ignore", divide="ignore"):
        margin = np.where(n_runs > 1, Z * np.sqrt(scatter * n_runs / (n_runs - 1)) / cases, np.nan)
        columns = {
            "generation": np.arange(len(cases)),
            "cases": cases / len(by_run),
            "over": over / cases,
            "r": r,
            "low": (r - margin).clip(0),
            "high": r + margin,
            "generation_time": lags / timed,
        }
    return pl.DataFrame(columns, nan_to_null=True)


class Groups(NamedTuple):
    table: pl.DataFrame  # the attribute's values, and how many `nodes` have each
    of_nodes: Ints

    def reached(self, setup: Setup, trace: Trace) -> Ints:
        return np.bincount(self.of_nodes[trace.reached(setup)], minlength=self.table.height)


def groups_of(net: Network, attribute: str | PerNode) -> Groups:
    if isinstance(attribute, str):
        check_choice("An attribute of the nodes", attribute, net.node_columns.columns)
        values = net.node_columns[attribute]
    else:
        values = NodeValues.of(attribute, "attribute", gaps_allowed=True).aligned(net.labels)
    ranks = values.rank("dense")
    of_nodes = plain(ranks.fill_null(ranks.n_unique()), np.int64) - 1
    _, firsts, sizes = np.unique(of_nodes, return_index=True, return_counts=True)
    return Groups(pl.DataFrame({"group": values.gather(firsts), "nodes": sizes}), of_nodes)
