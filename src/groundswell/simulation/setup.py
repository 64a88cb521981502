"""A model on a network, where it starts and when it stops: all that an engine needs."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from groundswell.data.network import Network, cut_out
from groundswell.models.base import Model
from groundswell.models.compartments import Compartmental
from groundswell.models.interventions import Intervention, Move
from groundswell.runtime.arrays import Floats, Ints, flags_at
from groundswell.simulation.state import NOBODY, Records, State, moved, seeded

_ENDLESS = 2**62  # rounds


@dataclass(frozen=True, eq=False)
class Setup:
    """`until` and `times` are lengths of time from the start."""

    net: Network
    model: Model
    start: State
    until: float = math.inf
    times: Floats | None = None
    has_random_seed: bool = False  # each run adds one seed, drawn from all nodes, removed or not
    n_random_seeds: int = 0  # and so many from those in the first state
    # An empty tuple runs a baseline on the draws that it would have with interventions.
    interventions: tuple[Intervention, ...] | None = None

    @property
    def has_moves(self) -> bool:
        return any(isinstance(each, Move) for each in self.interventions or ())

    @cached_property
    def adopts_once(self) -> bool:
        """Whether the model does, and nobody is or was moved back."""
        if not isinstance(self.model, Compartmental) or not self.model.adopts_once:
            return self.model.adopts_once
        return not self.has_moves and len(self.active_so_far) == len(self.starters.node)

    @property
    def rounds(self) -> int:
        return int(min(self.until, _ENDLESS))

    @property
    def has_drawn_start(self) -> bool:
        return self.has_random_seed or self.start.is_outdated

    @cached_property
    def starters(self) -> Records:
        """Of the nodes that do not start in the first state."""
        records = self.start.records
        return records if records.state.all() else records.at(records.state != 0)

    @property
    def active_at_start(self) -> Ints:
        active: Ints = self.starters.node[self.model.is_active[self.starters.state]]
        return active

    @cached_property
    def active_so_far(self) -> Ints:
        """The nodes that are active at the start, or were so in the run that this one continues."""
        records = self.start.records
        active: Ints = records.node[records.activated < np.inf]
        return active

    @property
    def node_places(self) -> Ints:
        """What each node's draws are keyed by, if that is not its index. See `Cut`."""
        return NOBODY if self.net.cut is None else self.net.cut.node_places

    @property
    def arc_places(self) -> Ints:
        return NOBODY if self.net.cut is None else self.net.cut.arc_places

    @property
    def n_places(self) -> int:
        return self.net.n_nodes if self.net.cut is None else self.net.cut.whole.n_nodes

    def starting_counts(self) -> Ints:
        counts = np.bincount(self.starters.state, minlength=len(self.model.states))
        counts[0] = self.net.n_nodes - len(self.starters.node)
        return counts

    def seeded(self, seeds: Ints) -> "Setup":
        return replace(self, start=seeded(self.start, self.model, seeds))

    def without(self, nodes: Ints) -> "Setup":
        net = cut_out(self.net, nodes)
        is_kept = ~flags_at(nodes, self.net.n_nodes)
        new_index = np.where(is_kept, np.cumsum(is_kept, dtype=np.int32) - 1, -1)
        return replace(self, net=net, start=moved(self.start, net.labels, new_index))
