"""One run, in full."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from groundswell.data.events import EventLog
from groundswell.data.network import Network
from groundswell.errors import InputError, check_positive
from groundswell.hints import Duration, FilePath, Moment, PerNode, Rng
from groundswell.models.base import Model
from groundswell.results.base import Result
from groundswell.results.figures import runs as figures
from groundswell.results.player import Player
from groundswell.results.provenance import Provenance, provenance, snapshot
from groundswell.results.words import runs as words
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.memory import require_memory
from groundswell.runtime.streams import settle_rng
from groundswell.simulation import outcomes, views
from groundswell.simulation.scenes import player_of_run
from groundswell.simulation.starts import (
    Initial,
    Interventions,
    Seeds,
    about_time,
    for_provenance,
    set_up,
)
from groundswell.simulation.state import State, key_from
from groundswell.simulation.trajectory import Trajectory, advance
from groundswell.tables.roles.events import Reading
from groundswell.tables.writing import suffix_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def simulate(
    net: Network,
    model: Model,
    *,
    seeds: Seeds | None = None,
    initial: Initial | None = None,
    until: Duration | None = None,
    interventions: Interventions | None = None,
    step: Duration | None = None,
    rng: Rng = None,
) -> Run:
    """Run a model once.

    Parameters
    ----------
    net : Network
        Who can pass things to whom.
    model : Model
        How they do.
    seeds : list of ids or RandomSeeds, optional
        The first adopters.
    initial : mapping, frame, Run, State or EventLog, optional
        Any other start: ``{node: state}``, ``{state: [nodes]}``, or a frame of nodes and states. An
        earlier run, its `state` or its `events` is continued, with its clock and all that it has
        drawn. The adopters of any other log start active, unless the model lets them recover; then
        who still is so is drawn from the time since each one's last event.
    until : number, timedelta or str, optional
        How long the run lasts. By default, until nothing more can happen. On a dated network it
        starts at the first time, and by default ends at the last.
    interventions : list of Scale and Move, optional
        What is done while it goes on.
    step : number, timedelta or str, optional
        On a dated network, the length of a round. By default it is 1, or with dates the longest of
        a day, an hour, a minute and a second that they all fall on.
    rng : int or numpy.random.Generator, optional
        The same number gives the same run.

    Returns
    -------
    Run
        Its frame has `node` and `state`.

    Examples
    --------
    >>> run = gs.simulate(gs.path_network(3), gs.Coordination(a=2, b=1), seeds=[0])
    >>> run.size
    3
    >>> run.events.frame.rows()  # node, time, parent
    [(0, 0, None), (1, 1, 0), (2, 2, 1)]
    """
    seeds = snapshot(seeds)
    interventions = snapshot(interventions) or None
    setup = set_up(net, model, seeds, initial, until, None, interventions, step)
    rng = settle_rng(rng)
    start = for_provenance(initial)
    origin = provenance("simulate", rng, model=model, seeds=seeds, initial=start, until=until)
    origin["parameters"] |= about_time(interventions, step)
    return Run(advance(setup, key_from(setup.start, rng)), origin)


class Run(Result):
    """The result of `simulate`. Its times are on the clock of any run that it continues.

    Attributes
    ----------
    frame : polars.DataFrame
        Every `node` with its `state` at the end.
    size : int
        The nodes that were ever active, seeds and those of an earlier run included.
    """

    headline = ("size", "counts")
    suffixes = (*Result.suffixes, ".html")

    def __init__(self, trajectory: Trajectory, origin: Provenance) -> None:
        self.trajectory = trajectory
        self._setup = trajectory.setup
        self._trace = trajectory.trace
        self.size = self._trace.count_reached(self._setup)
        self.provenance = origin

    @property
    def state(self) -> State:
        """Where the run ends, for another to take up."""
        return self.trajectory.state

    def _names(self, states: Ints) -> pl.Series:
        return pl.Series("state", self._setup.model.states).gather(states)

    def _times(self, from_start: Floats) -> pl.Series:
        return views.time_column(self._setup, self._setup.start.time + from_start)

    def states_at(self, time: Moment) -> pl.DataFrame:
        """Give every node's state at one moment.

        Parameters
        ----------
        time : number, date or str
            On the run's clock.

        Returns
        -------
        polars.DataFrame
            The columns `node` and `state`.
        """
        start = self._setup.start
        own_time = start.dial.time_of(time, "time")
        if start.time and own_time < start.time:
            raise InputError(
                f"This run goes on from time {start.moment}. Ask the earlier run for {time}."
            )
        states = views.states_at(self.trajectory, own_time)
        return pl.DataFrame([self._setup.net.nodes, self._names(states)])

    @cached_property
    def frame(self) -> pl.DataFrame:
        return self.states_at(math.inf)

    @cached_property
    def changes(self) -> pl.DataFrame:
        """Every change of state after the start: `node`, `time`, `state` and `parent`."""
        trace = self._trace
        labels = self._setup.net.labels
        return pl.DataFrame(
            [
                labels.name(trace.node),
                self._times(trace.time),
                self._names(trace.after),
                labels.name(trace.parent, "parent"),
            ]
        )

    @cached_property
    def events(self) -> EventLog:
        """Who became active when, and from whom: a log like one read from a file.

        Of the runs that this one continues, it holds each node's first activation.
        """
        setup = self._setup
        trace = self._trace
        start = setup.start
        earlier = start.records.at(start.records.activated < np.inf)
        activates = trace.activates(setup)
        nodes = np.append(earlier.node, trace.node[activates])
        moments = np.append(earlier.activated, start.time + trace.time[activates])
        parents = np.append(earlier.parent, trace.parent[activates])
        times = views.time_column(setup, moments)
        labels = setup.net.labels
        dial = start.dial
        clock = replace(dial.clock, dtype=times.dtype)
        return EventLog(
            pl.DataFrame([labels.name(nodes), times, labels.name(parents, "parent")]),
            start=dial.zero,
            end=dial.numbers(start.time + setup.until) if setup.until < math.inf else None,
            clock=clock,
            reading=Reading("the run"),
            run=self.trajectory,
        )

    @cached_property
    def counts(self) -> pl.DataFrame:
        """By `time`, the number of nodes in each state: at the start and after each change."""
        times = np.unique(np.append(0.0, self._trace.time))
        by_state = self._trace.counts(self._setup, times).T
        columns = dict(zip(self._setup.model.states, by_state, strict=True))
        return pl.DataFrame({"time": self._times(times), **columns})

    def incidence(self, every: Duration) -> pl.DataFrame:
        """Count the new cases, and whatever else is new, period by period.

        Parameters
        ----------
        every : number, timedelta or str
            The length of a period.

        Returns
        -------
        polars.DataFrame
            By the `time` at which each period ends, how many entered each state in it.
        """
        setup = self._setup
        length = check_positive("every", setup.start.dial.length(every, "every"))
        last = self.trajectory.last_change if setup.until == math.inf else setup.until
        n_periods = max(math.ceil(last / length - 1e-9), 1)
        require_memory(16 * n_periods * len(setup.model.states), f"Counting {n_periods:,} periods")
        ends = (length * np.arange(1, n_periods + 1)).clip(max=setup.until)
        entries = outcomes.entries_by(ends, setup, self._trace).T
        columns = dict(zip(setup.model.states, entries, strict=True))
        return pl.DataFrame({"time": self._times(ends), **columns})

    @property
    def peak(self) -> int:
        """The most nodes that were active at once."""
        return outcomes.peak_of(self._setup, self._trace).height

    @property
    def peak_time(self) -> Any:
        """When that first was."""
        return self._times(np.array([outcomes.peak_of(self._setup, self._trace).time]))[0]

    @cached_property
    def infections(self) -> pl.DataFrame:
        """Each case: `node`, `time`, `parent`, `generation`, `generation_time` and `offspring`."""
        cases = outcomes.cases_of(self._setup, self._trace)
        labels = self._setup.net.labels
        parents = np.where(cases.source >= 0, cases.node[cases.source], -1)
        columns = {
            "node": labels.name(cases.node),
            "time": self._times(cases.time),
            "parent": labels.name(parents),
            "generation": cases.generation,
            "generation_time": outcomes.generation_times(self._setup, cases),
            "offspring": outcomes.offspring_of(cases),
        }
        return pl.DataFrame(columns, nan_to_null=True)

    @cached_property
    def generations(self) -> pl.DataFrame:
        """By `generation`: `cases`, the share that are `over`, their `r` and `generation_time`."""
        sums = outcomes.generation_sums(self._setup, self._trace)
        return outcomes.generations_of([sums]).drop("low", "high").cast({"cases": pl.Int64})

    def by(self, attribute: str | PerNode) -> pl.DataFrame:
        """Count who was ever active in each group of nodes.

        Parameters
        ----------
        attribute : str, mapping or frame
            The name of one of the network's `attributes`, or each node's group.

        Returns
        -------
        polars.DataFrame
            Each `group` with its `nodes`, its `cases` and their `share`.
        """
        groups = outcomes.groups_of(self._setup.net, attribute)
        table = groups.table.with_columns(cases=groups.reached(self._setup, self._trace))
        return table.with_columns(share=pl.col("cases") / pl.col("nodes"))

    def player(self) -> Player:
        """Make an animation of the run.

        Returns
        -------
        Player
            It shows itself in a notebook, and can be saved as a page.
        """
        return player_of_run(self.trajectory, self.provenance, self.summary())

    def save(self, path: FilePath) -> None:
        """Write the final states, the figure, JSON or the player.

        Parameters
        ----------
        path : str or path
            As for any result, or a file that ends in `.html` for the player.
        """
        if suffix_of(path, self.suffixes) == ".html":
            self.player().save(path)
        else:
            super().save(path)

    def summary(self) -> str:
        setup = self._setup
        began = 0 if setup.start.dial.is_set else setup.start.time  # else it is said as a moment
        return words.run(
            model=setup.model,
            size=self.size,
            nodes=setup.net.n_nodes,
            at_start=len(setup.active_at_start),
            when=views.elapsed(setup, began + self.trajectory.last_change),
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        return figures.counts(ax, *views.for_figure(self._setup, self.counts))

    def plot_network(self, ax: Axes | None = None, *, time: Moment = math.inf) -> Axes:
        """Draw a small network, coloured by state.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        time : float, optional
            On the run's clock. By default, its end.

        Returns
        -------
        matplotlib.axes.Axes
        """
        drawing = views.drawing_if_small(self._setup.net)
        states = views.states_at(self.trajectory, self._setup.start.dial.time_of(time, "time"))
        return figures.network(ax, drawing, states, views.legend_of(self._setup.model))

    def plot_rounds(self) -> Axes:
        """Draw a small network round by round, in a figure of its own.

        Returns
        -------
        matplotlib.axes.Axes
            The last panel.
        """
        drawing = views.drawing_if_small(self._setup.net)
        panels = views.snapshots(self.trajectory, figures.MOST_PANELS)
        return figures.rounds(drawing, panels, views.legend_of(self._setup.model))

    def plot_strip(self, ax: Axes | None = None) -> Axes:
        """Draw a path's history, with the nodes from left to right and time downwards.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.

        Returns
        -------
        matplotlib.axes.Axes
        """
        net = self._setup.net
        places = np.arange(0, net.n_nodes, net.n_nodes // figures.MOST_COLUMNS + 1)
        rows = views.snapshots(self.trajectory, figures.MOST_ROWS, views.along(net)[places])
        return figures.strip(ax, places, rows, views.legend_of(self._setup.model))
