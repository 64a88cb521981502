"""Fitting the superstar model to a graph."""

from __future__ import annotations

from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from groundswell.data.network import Network, check_network, subset
from groundswell.errors import InputError, check_count, check_level
from groundswell.hints import Executor, Id, Rng
from groundswell.results.base import Result
from groundswell.results.estimates import Estimate, share_of
from groundswell.results.figures import superstar as figures
from groundswell.results.figures.layout import MOST_IN_TREES
from groundswell.results.provenance import Provenance, provenance
from groundswell.results.words import superstar as words
from groundswell.runtime.arrays import Flags, Ints
from groundswell.runtime.runner import Later, Workers
from groundswell.runtime.streams import generator_for, settle_rng
from groundswell.structure.components import components_of
from groundswell.superstar.degree_laws import DegreeLaws
from groundswell.superstar.repeats import ObservedRepeats, PoissonRepeats, Repeats, Size
from groundswell.superstar.testing import Grown, Observed, grow_for_comparison, misfit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# For up to so many edges. With these, a p-value is a multiple of 0.005, 0.01 or 0.025.
_USUAL_RUNS = ((1_000_000, 199), (3_000_000, 99), (np.inf, 39))
_FEWEST_RUNS = 19  # the fewest that can reject at 5%
_FEWEST_NODES = 5
_SIGNIFICANT = 0.05
_FAR_OFF = 0.25  # a mean error at the commonest degrees


def fit_superstar(
    net: Network,
    *,
    superstar: Id | None = None,
    level: float = 0.95,
    runs: int | None = None,
    rng: Rng = None,
    threads: int | None = None,
    executor: Executor | None = None,
) -> SuperstarFit:
    """Fit the superstar model to a graph, and test the fit.

    Parameters
    ----------
    net : Network
        Its giant component is fitted, or that of a named superstar. Which way the arrows point
        plays no part, but they show how many accounts each person retweeted.
    superstar : id, optional
        By default, the node of highest degree.
    level : float, default 0.95
        The coverage of the intervals.
    runs : int, optional
        The number of graphs that the test of fit grows. Their newcomers have the observed repeats.
        By default 199, or 99 above a million edges and 39 above three million.
    rng, threads, executor : optional
        As in `ensemble`.

    Returns
    -------
    SuperstarFit
        Its frame has `degree`, `nodes`, `observed`, `superstar` and `attachment`.

    References
    ----------
    Bhamidi, Steele and Zaman (2015). Twitter event networks and the superstar model.

    Examples
    --------
    >>> fit = gs.fit_superstar(gs.superstar_tree(10_000, 0.4, rng=1), rng=1)
    >>> fit.superstar, round(fit.p, 1)
    (0, 0.4)
    """
    component, members = _component(check_network(net), superstar)
    rng = settle_rng(rng)
    level = check_level(level)
    if runs is None:
        runs = next(count for edges, count in _USUAL_RUNS if component.n_edges <= edges)
    runs = check_count("runs", runs, _FEWEST_RUNS)
    degrees = component.arcs.degrees
    top = int(degrees.argmax() if superstar is None else _find(component, superstar))
    size = Size.of(np.delete(degrees, top), int(degrees[top]))
    repeats: Repeats = PoissonRepeats()
    if net.directed and size.extra_edges:
        arrows = subset(Network(net.labels, net.arcs.bare(), directed=True), members)
        repeats = ObservedRepeats.of(arrows.arcs, top, size.extra_edges)
    observed = Observed(size, repeats, superstar is not None)
    grow = partial(grow_for_comparison, observed, rng)
    grown = Later(grow, runs, "Growing graphs", Workers(threads, executor))
    origin = provenance("fit_superstar", rng, superstar=superstar, level=level, runs=runs)
    return SuperstarFit(component, net.n_nodes, top, observed, level, grown, origin)


def _find(net: Network, superstar: Id) -> int:
    return int(net.labels.require([superstar], "superstar")[0])


def _component(net: Network, superstar: Id | None) -> tuple[Network, Flags]:
    """Without direction, and which nodes are in it."""
    component = Network(net.labels, net.contacts, directed=False)
    parts = components_of(component)
    part = 0 if superstar is None else parts[_find(net, superstar)]
    if parts.any():
        component = subset(component, parts == part)
    if component.n_nodes < _FEWEST_NODES:
        raise InputError(
            f"The graph is too small to fit: its component has {component.n_nodes} nodes, and at "
            f"least {_FEWEST_NODES} are needed."
        )
    return component, parts == part


class SuperstarFit(Result):
    """The result of `fit_superstar`.

    Attributes
    ----------
    frame : polars.DataFrame
        By `degree`: the `nodes` other than the superstar, their `observed` share, and that under
        the `superstar` law and under preferential `attachment`. Both are the laws of a tree.
    with_repeats : DegreeLaws
        `frame`, `errors` and `log_likelihood_difference` again, under laws that allow for the
        `extra_edges`. For a tree they are the same.
    net : Network
        The component that was fitted.
    superstar : id
        Who it is.
    degree, runner_up : int
        Its degree D, and the largest of the others.
    n, n_edges, extra_edges : int
        The component's size, and its edges beyond those of a tree.
    p : float
        The share who joined it, (D - 1)/(n - 2). For a tree it is the unbiased estimate of p.
        With repeats it is above the model's p, the chance for one retweet.
    interval : tuple of float
        The exact interval of that share.
    """

    headline = (
        *("superstar", "n", "n_edges", "degree", "p", "interval", "extra_edges", "errors"),
        *("log_likelihood_difference", "runner_up", "runner_up_range", "p_value", "stands_out"),
    )

    def __init__(
        self,
        net: Network,
        n_all: int,
        top: int,
        observed: Observed,
        level: float,
        grown: Later[Grown],
        origin: Provenance,
    ) -> None:
        self._top = top
        self._n_all = n_all
        self._others = np.delete(net.arcs.degrees, top)
        self._repeats = observed.repeats
        self._level = level
        self._grown = grown
        self.net = net
        self.superstar: Id = net.nodes[top]
        self.degree = int(net.arcs.degrees[top])
        self.runner_up = int(self._others.max())
        self.n = net.n_nodes
        self.n_edges = net.n_edges
        self.extra_edges = observed.size.extra_edges
        share = share_of(self.degree - 1, self.n - 2, level)
        self.p = share.value
        self.interval = (share.low, share.high)
        tree = observed.size._replace(extra_edges=0)
        self._as_a_tree = DegreeLaws(self._others, tree, PoissonRepeats())
        self.with_repeats = DegreeLaws(self._others, observed.size, observed.repeats)
        self.provenance = origin

    @cached_property
    def frame(self) -> pl.DataFrame:
        return self._as_a_tree.frame

    @property
    def errors(self) -> pl.DataFrame:
        """`|observed - predicted| / predicted` under each law of `frame`, at degrees 1 to 4."""
        return self._as_a_tree.errors

    @property
    def log_likelihood_difference(self) -> float:
        """Positive when the others' degrees favour the superstar law of `frame`."""
        return self._as_a_tree.log_likelihood_difference

    @cached_property
    def nearest_laws(self) -> DegreeLaws:
        """The laws `with_repeats`, unless those of a tree have smaller errors.

        `closer`, the summary and the figures use these.
        """
        return min(self.with_repeats, self._as_a_tree, key=lambda laws: laws.least_error)

    @property
    def closer(self) -> words.Closer:
        """Either "superstar" or "attachment" if likelihood and errors agree, and else "mixed"."""
        return self.nearest_laws.closer

    @property
    def neither_fits(self) -> bool:
        """Whether the model is rejected, and both laws are off by over 25% at degrees 1 to 4."""
        return self.nearest_laws.least_error > _FAR_OFF and self.is_rejected

    @property
    def p_value(self) -> float:
        """Of the test of fit. It is exact for a tree, and a parametric bootstrap with repeats."""
        observed = misfit(self._others, self.degree, self._repeats)
        as_bad = sum(graph.misfit >= observed - 1e-9 for graph in self._grown.values)
        return (1 + as_bad) / (1 + self._grown.total)

    @property
    def is_rejected(self) -> bool:
        """Whether that test rejects the model at 5%."""
        return self.p_value <= _SIGNIFICANT

    @property
    def runner_up_range(self) -> tuple[int, int]:
        """Where the largest degree of the others lies in the model's own graphs."""
        degrees = [graph.runner_up for graph in self._grown.values]
        tails = [(1 - self._level) / 2, (1 + self._level) / 2]
        low, high = np.quantile(degrees, tails, method="nearest")
        return int(low), int(high)

    @property
    def stands_out(self) -> bool:
        """Whether the superstar is larger than the top node of 95% of plain attachment graphs."""
        plain_tops = [graph.plain_top for graph in self._grown.values]
        return bool(self.degree > np.quantile(plain_tops, 1 - _SIGNIFICANT))

    @property
    def facts(self) -> words.SuperstarFacts:
        """Everything that the summary says, as values."""
        laws = self.nearest_laws
        errors = laws.errors.mean()
        return words.SuperstarFacts(
            superstar=self.superstar,
            n=self.n,
            n_all=self._n_all,
            share=Estimate(self.p, *self.interval),
            level=self._level,
            stands_out=self.stands_out,
            closer=self.closer,
            neither_fits=self.neither_fits,
            laws_have_repeats=laws is self.with_repeats,
            superstar_error=errors["superstar"][0],
            attachment_error=errors["attachment"][0],
            log_likelihood_difference=laws.log_likelihood_difference,
            is_rejected=self.is_rejected,
            p_value=self.p_value,
            runner_up=self.runner_up,
            runner_up_range=self.runner_up_range,
            extra_edge_share=self.extra_edges / self.n_edges,
        )

    def summary(self) -> str:
        return words.summary(self.facts)

    def plot(self, ax: Axes | None = None) -> Axes:
        observed = self.frame.filter(pl.col("nodes") > 0)
        return figures.degrees(ax, observed, self.nearest_laws.tails, self.n)

    def plot_errors(self, ax: Axes | None = None) -> Axes:
        """Draw the relative errors of both laws at degrees 1 to 4.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return figures.errors(ax, self.nearest_laws.errors)

    def plot_graph(self, ax: Axes | None = None) -> Axes:
        """Draw the shortest paths from the superstar, to everyone or to a random sample.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return figures.graph(ax, _sampled_paths(self.net, self._top))


def _sampled_paths(net: Network, root: int) -> Ints:
    """A tree of shortest paths that a picture can hold, as each member's link to an earlier one."""
    from scipy.sparse.csgraph import breadth_first_order

    order, parents = breadth_first_order(net.arcs.pattern(), root)
    parents[root] = root
    is_kept = generator_for(0, "sample").random(net.n_nodes) < MOST_IN_TREES / 2 / net.n_nodes
    is_kept[root] = True
    added: Ints = np.flatnonzero(is_kept)
    while len(added):
        above = np.unique(parents[added])
        added = above[~is_kept[above]]
        is_kept[added] = True
    shown = order[is_kept[order]][: 2 * MOST_IN_TREES]
    place = np.zeros(net.n_nodes, int)
    place[shown] = np.arange(len(shown))
    return np.append(-1, place[parents[shown[1:]]])
