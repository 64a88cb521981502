"""A run as the plain arrays that its tables, figures and player are made from."""

import numpy as np
import polars as pl

from groundswell.data.network import Network
from groundswell.errors import InputError
from groundswell.models.base import Model
from groundswell.results.figures.layout import MOST_IN_NETWORK
from groundswell.results.figures.runs import Drawing, States
from groundswell.results.words import runs as words
from groundswell.results.words.times import axis_label
from groundswell.runtime.arrays import Floats, Ints
from groundswell.simulation.setup import Setup
from groundswell.simulation.trajectory import Trajectory
from groundswell.structure.scenes import drawing_of, is_small
from groundswell.tables.durations import DAY


def legend_of(model: Model) -> States:
    return States(model.states, model.active, model.in_rounds)


def for_figure(setup: Setup, frame: pl.DataFrame) -> tuple[pl.DataFrame, States]:
    """Seconds are shown as dates if they have any, and else as days."""
    dial = setup.start.dial
    legend = legend_of(setup.model)
    if dial.is_set:
        times = dial.clock.for_people(dial.clock.numbers(frame["time"]))
        return frame.with_columns(time=times), legend._replace(label=axis_label(dial.clock))
    if dial.clock.in_seconds:
        return frame.with_columns(pl.col("time") / DAY), legend._replace(label="Days")
    return frame, legend


def elapsed(setup: Setup, time: float) -> str:
    """A time of the run, in a sentence."""
    dial = setup.start.dial
    clock = dial.clock if dial.is_set or dial.clock.in_seconds else None
    return words.elapsed(clock, time * dial.unit, setup.model.in_rounds)


def time_column(setup: Setup, times: Floats) -> pl.Series:
    return setup.start.dial.column(times, setup.model.in_rounds)


def states_at(run: Trajectory, time: float) -> Ints:
    """Every node's state at a time on the run's clock."""
    on_the_clock = run.trace._replace(time=run.setup.start.time + run.trace.time)
    return on_the_clock.until(time).final_states(run.setup)


def snapshots(run: Trajectory, most: int, nodes: Ints | None = None) -> dict[float, Ints]:
    """The states at even steps from the start to the last change, of `nodes` or of everyone."""
    last = run.last_change
    if run.setup.model.in_rounds:
        moments = np.linspace(0, last, min(most, int(last) + 1)).round()
    else:
        moments = np.unique(np.linspace(0, last, most))
    shown = slice(None) if nodes is None else nodes
    times = (run.setup.start.time + moments).tolist()
    return {time: states_at(run, time)[shown] for time in times}


def drawing_if_small(net: Network) -> Drawing:
    if not is_small(net):
        raise InputError(
            f"Only a network of up to {MOST_IN_NETWORK} nodes and a few thousand edges can be "
            "drawn. For a larger one, use the run's player."
        )
    return drawing_of(net)


def along(net: Network) -> Ints:
    """The nodes of a path from end to end, and those of any other network in order of id."""
    from scipy.sparse.csgraph import depth_first_order

    degrees = net.contacts.degrees
    if degrees.max() <= 2:
        end = int(degrees.argmin())
        order = depth_first_order(net.contacts.pattern(), end, return_predecessors=False)
        if len(order) == net.n_nodes:
            return order
    return np.arange(net.n_nodes)
