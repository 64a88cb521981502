"""Logs simulated from a fit, with the real log's starters."""

import numpy as np

from groundswell.data.timeline import Events
from groundswell.inference.hazards.fitted_model import backgrounds_of, model_of
from groundswell.inference.hazards.likelihood import HazardFit, Likelihood
from groundswell.runtime.arrays import flags_at, offsets_of
from groundswell.runtime.streams import key_for
from groundswell.simulation.dials import Dial
from groundswell.simulation.engines.base import Engine
from groundswell.simulation.engines.choice import engine_for
from groundswell.simulation.setup import Setup
from groundswell.simulation.state import Records, State

_MOST_ITEMS = 100  # each costs a pass over all nodes
_NODE_BUDGET = 5e6  # nodes times items


def largest_items(likelihood: Likelihood) -> Likelihood:
    """Of as many as can be simulated again and again."""
    cohort = likelihood.cohort
    count = int(np.clip(_NODE_BUDGET // cohort.n_nodes, 1, _MOST_ITEMS))
    if cohort.events.n_items <= count:
        return likelihood
    largest = np.argsort(-np.diff(cohort.events.offsets), kind="stable")[:count]
    return likelihood.with_cohort(cohort.of_items(flags_at(largest, cohort.events.n_items)))


class Replicas:
    def __init__(self, likelihood: Likelihood, fit: HazardFit, rng: int) -> None:
        self._likelihood = likelihood
        self._rng = rng
        cohort = likelihood.cohort
        self._starters = cohort.events.where(~cohort.explained)
        backgrounds = backgrounds_of(likelihood, fit, list(range(cohort.events.n_items)))
        self._models = [model_of(likelihood, fit, background) for background in backgrounds]

    def _engine(self, item: int) -> Engine:
        cohort = self._likelihood.cohort
        net = cohort.timeline.net
        model = self._models[item]
        own = slice(*self._starters.offsets[item : item + 2])
        order = np.argsort(self._starters.node[own])
        nodes = self._starters.node[own][order]
        since = self._starters.time[own][order] - cohort.origins[item]
        records = Records.entering(model, nodes, np.ones_like(nodes), since)
        dial = Dial(cohort.timeline.clock, cohort.origins[item], is_set=True)
        start = State(net.labels, model.states, model.in_rounds, records, dial=dial)
        return engine_for(Setup(net, model, start, cohort.timeline.end - cohort.origins[item]))

    def __getitem__(self, index: int) -> Likelihood:
        cohort = self._likelihood.cohort
        starters = self._starters
        nodes = [starters.node]
        times = [starters.time]
        items = [starters.items()]
        for item, origin in enumerate(cohort.origins):
            trace = self._engine(item).trace(key_for(self._rng, "replicas", item), index)
            nodes.append(trace.node)
            times.append(np.minimum(origin + trace.time, cohort.timeline.end))
            items.append(np.full(len(trace.node), item))
        node, time, item_of = map(np.concatenate, (nodes, times, items))
        order = np.lexsort((time, item_of))
        offsets = offsets_of(np.bincount(item_of, minlength=starters.n_items))
        return self._likelihood.with_events(Events(node[order], time[order], offsets))
