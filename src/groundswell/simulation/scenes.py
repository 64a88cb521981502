"""What the player shows of a run."""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from groundswell.results.player import Legend, Player, player
from groundswell.results.provenance import Provenance
from groundswell.results.scenes import Changes, Scene, without_cycles
from groundswell.results.words import player as words
from groundswell.results.words.times import moment as moment_in_words
from groundswell.runtime.arrays import Floats, Ints
from groundswell.simulation.setup import Setup
from groundswell.simulation.trajectory import Trajectory
from groundswell.simulation.views import elapsed, legend_of
from groundswell.structure.scenes import details_of, drawing_of, is_small


def player_of_run(run: Trajectory, origin: Provenance, summary: str) -> Player:
    net = run.setup.net
    model = run.setup.model
    states = legend_of(model)
    network = words.network(net.audit.name, net.n_edges, net.directed, net.is_dated, net.n_nodes)
    options = origin["parameters"] | {"model": None, "rng": origin["rng"]}
    facts = words.run_facts(model, network, options) | {"Outcome": summary}
    dial = run.setup.start.dial
    moment = partial(_moment, run.setup) if dial.is_set or model.is_dated else states.moment
    legend = Legend(states.colours, moment, "simulated", net.is_dated, _ending(run, moment))
    return player(_scene(run), legend, facts)


def _ending(run: Trajectory, moment: Callable[[float], str]) -> str:
    """The slider ends at the last change, which must not pass for the end of the spread."""
    setup = run.setup
    active = int(setup.model.is_active[run.trace.final_states(setup)].sum())
    if setup.until == np.inf or setup.model.adopts_once or not active:
        return ""
    return words.cut_short(moment(setup.start.time + setup.until), active)


def _moment(setup: Setup, time: float) -> str:
    dial = setup.start.dial
    return moment_in_words(dial.clock, dial.numbers(time)) if dial.is_set else elapsed(setup, time)


def _scene(run: Trajectory) -> Scene:
    net = run.setup.net
    starters = run.setup.starters
    began = run.setup.start.time
    trace = run.trace._replace(time=began + run.trace.time)
    nodes = np.arange(net.n_nodes)
    joined, links = _joinings(run)
    # The change of node 0 to the first state is none, but it puts the start on the slider.
    changes = Changes(
        dot=np.concatenate([[0], starters.node, trace.node]),
        time=np.append(np.full(1 + len(starters.node), began), trace.time),
        state=np.concatenate([[0], starters.state, trace.after]),
    )
    dial = run.setup.start.dial
    timetables = net.arcs.timetables
    on_network = joined * dial.unit + (0 if timetables is None else dial.on(timetables, 0))
    dots = pl.DataFrame({"node": nodes, "time": on_network}).with_columns(item=0)
    return Scene(
        nodes=nodes,
        times=joined,
        links=links,
        changes=changes,
        counts=partial(trace.counts, run.setup),
        never=int((joined == np.inf).sum()),
        drawing=drawing_of(net) if is_small(net) else None,
        details=partial(details_of, net, dots, step=dial.unit if run.setup.model.in_rounds else 0),
    )


def _joinings(run: Trajectory) -> tuple[Floats, Ints]:
    """When each node first got it from someone or turned active, and from whom.

    Other changes, such as a vaccination, are no part of the spread.
    """
    setup = run.setup
    trace = run.trace
    times = np.full(setup.net.n_nodes, np.inf)
    links = np.full(setup.net.n_nodes, -1)
    joins = np.flatnonzero((trace.parent >= 0) | trace.activates(setup))
    nodes, firsts = np.unique(trace.node[joins], return_index=True)
    times[nodes] = setup.start.time + trace.time[joins[firsts]]
    links[nodes] = trace.parent[joins[firsts]]

    records = setup.start.records
    incubating = records.at(records.infector >= 0)
    times[incubating.node] = incubating.since
    links[incubating.node] = incubating.infector
    earlier = records.at(records.activated < np.inf)
    times[earlier.node] = earlier.activated
    links[earlier.node] = earlier.parent

    sources = links[links >= 0]
    times[sources[times[sources] == np.inf]] = setup.start.time  # such as a first sceptic
    return times, without_cycles(links)
