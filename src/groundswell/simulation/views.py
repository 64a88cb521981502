"""A run as the plain arrays that its tables, figures and player are made from."""

import numpy as np
import polars as pl

from groundswell.data.network import Network
from groundswell.errors import InputError
from groundswell.models.base import Model
from groundswell.results.figures.layout import MOST_IN_NETWORK
from groundswell.results.figures.runs import Drawing, States
from groundswell.runtime.arrays import Floats, Ints
from groundswell.simulation.setup import Setup
from groundswell.simulation.trajectory import Trajectory
from groundswell.structure.scenes import drawing_of, is_small


def legend_of(model: Model) -> States:
    return States(model.states, model.active, model.in_rounds)


def time_column(setup: Setup, times: Floats) -> pl.Series:
    are_rounds = setup.model.in_rounds and (times == np.floor(times)).all()
    return pl.Series("time", times.astype(np.int64) if are_rounds else times)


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
