"""Where did it begin?"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.columns import name_column
from groundswell.data.events import EventLog
from groundswell.data.network import Network, require_lasting
from groundswell.errors import InputError, check_number
from groundswell.hints import Id, Nodes, Rng
from groundswell.inference.origins.clues import Outbreak
from groundswell.inference.origins.records import Record, record_of
from groundswell.inference.origins.rehearsals import Lesson, Stage, most_alike
from groundswell.inference.origins.weighing import chances_of, share_held, weights_of
from groundswell.results.base import Result
from groundswell.results.figures import origins as figures
from groundswell.results.provenance import Provenance, provenance
from groundswell.results.words import origins as words
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import generator_for, settle_rng

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LEVEL = 0.9
_LESSONS = (60, 600)  # at least and at most
_BUDGET = 4e7  # in arcs of the cases, over all lessons
_CASE_COST = 150  # in arcs
_REHEARSED = 3  # for each lesson
_HELD_OUT = 4  # one lesson in so many checks the weights from the others
_SCATTERED = 0.98  # the quantile of one origin's scatter from which there seem to be several
_LEAST_SEEN = 0.2  # with less, the source is seldom even a suspect


def find_source(
    net: Network,
    infected: Nodes | EventLog,
    *,
    seen: float | None = None,
    rng: Rng = None,
    threads: int | None = None,
) -> Origin:
    """Rank the likely origins of an outbreak.

    Outbreaks of the same size are simulated on this network, under many laws of spread. The clues
    that point to their sources are then weighed for the real one.

    Parameters
    ----------
    net : Network
        Who can infect whom. Weights are ignored.
    infected : list of ids or EventLog
        The cases. In a log, a blank time is that of a case whose time is unknown, and whoever has
        a parent is not the source.
    seen : float, optional
        The share of all cases that are in `infected`, from 0.2 up. By default it is taken from the
        look of the outbreak, between 0.4 and 1.
    rng : int or numpy.random.Generator, optional
        The source of randomness.
    threads : int, optional
        All cores by default.

    Returns
    -------
    Origin
        Its frame has `node`, `probability` and `case`.

    References
    ----------
    Antulov-Fantulin, Lančić, Šmuc, Štefančić and Šikić (2015). Identification of patient zero in
    static and temporal networks.

    Examples
    --------
    >>> found = gs.find_source(gs.path_network(60), range(20, 31), rng=1)
    >>> 23 <= found.frame["node"][0] <= 27
    True
    """
    rng = settle_rng(rng)
    if seen is not None:
        seen = check_number("seen", seen, _LEAST_SEEN, 1)
    record = record_of(require_lasting(net, "find_source"), infected, rng)
    outbreak = Outbreak(net, record.cases)
    stage = Stage(net, record.cases, seen, record.reachable, rng)
    lessons = _lessons(stage, outbreak, Workers(threads))
    return Origin(net, record, outbreak, lessons, provenance("find_source", rng, seen=seen))


def _lessons(stage: Stage, outbreak: Outbreak, workers: Workers) -> list[Lesson]:
    nodes = stage.real.nodes
    cost = stage.net.arcs.degrees[nodes].sum() + _CASE_COST * len(nodes) + stage.net.n_nodes // 20
    count = int(np.clip(_BUDGET // cost, *_LESSONS))
    tried = workers.map(stage.rehearse, _REHEARSED * count, "Simulating outbreaks")
    rehearsals = [each for each in tried if each is not None]
    if len(rehearsals) < _LESSONS[0]:
        raise InputError(
            f"Hardly any one node can reach {len(nodes):,} cases along this network, so they have "
            "several origins, or edges are missing. Check the direction."
        )
    alike = most_alike(rehearsals, outbreak.look, count)
    return workers.map(lambda index: stage.lesson(alike[index]), len(alike), "Weighing clues")


class Origin(Result):
    """The result of `find_source`.

    Attributes
    ----------
    frame : polars.DataFrame
        Each suspect `node` and any `name`, with its `probability`, the likeliest first. One who is
        not a known `case` would have gone unseen.
    likely : list of ids
        The fewest suspects who together have 90% of the probability.
    coverage : float
        How often such a set held the source, in simulated outbreaks that were held out.
    several : bool
        Whether the cases are more scattered than one origin explains. The probabilities then
        point to one of the origins at best.
    elsewhere : int
        The cases that are left out, since they lie in other parts of the network than most do.
    """

    headline = ("likely", "coverage", "several", "elsewhere")

    def __init__(
        self,
        net: Network,
        record: Record,
        outbreak: Outbreak,
        lessons: list[Lesson],
        origin: Provenance,
    ) -> None:
        self.provenance = origin
        random = generator_for(origin["rng"] or 0, "rivals")
        others = [each for index, each in enumerate(lessons) if index % _HELD_OUT]
        self.coverage = share_held(lessons[::_HELD_OUT], weights_of(others, random), LEVEL)
        usual = np.quantile([each.scatter for each in lessons], _SCATTERED, axis=0, method="higher")
        self.elsewhere = record.elsewhere
        self.several = bool(self.elsewhere or (np.array(outbreak.scatter) > usual).any())

        possible = ~np.isin(outbreak.suspects, record.ruled_out)
        if len(record.ruled_out) and np.count_nonzero(possible & outbreak.is_case) == 1:
            possible &= outbreak.is_case  # the parents lead to one root
        chances = np.zeros(len(possible))
        chances[possible] = chances_of(outbreak.clues()[possible] @ weights_of(lessons, random))
        order = np.lexsort((outbreak.suspects, -chances))
        nodes = outbreak.suspects[order]
        columns = {"node": net.labels.name(nodes), **name_column(net.names, nodes)}
        self.frame = pl.DataFrame(columns).with_columns(
            probability=chances[order], case=outbreak.is_case[order]
        )
        needed = int(np.searchsorted(np.cumsum(chances[order]), LEVEL)) + 1
        self.likely: list[Id] = self.frame["node"].head(needed).to_list()

    def summary(self) -> str:
        likely = len(self.likely)
        return words.summary(self.frame, likely, self.coverage, self.several, self.elsewhere)

    def plot(self, ax: Axes | None = None) -> Axes:
        return figures.suspects(ax, self.frame)
