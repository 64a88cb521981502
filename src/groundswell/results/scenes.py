"""What a player could show, and the part of it that a page has room for."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.errors import InputError
from groundswell.results.figures import layout
from groundswell.results.figures.runs import Drawing
from groundswell.runtime.arrays import Flags, Floats, Ints, flags_at

_MOST_TREES = 12  # that one picture can keep apart
_MOST_LISTED = 10_000  # dots that a search can find; each adds some 60 bytes to the page


class Changes(NamedTuple):
    """Which dot took which state when. One dot's changes are in order of time."""

    dot: Ints
    time: Floats
    state: Ints


class Scene(NamedTuple):
    """A dot is a person or, where people can be in several trees, a person in one tree."""

    nodes: Ints  # whom each stands for, or -1 for someone unknown
    times: Floats  # when each joined: infinite for never, and minus infinity for unknown
    links: Ints  # the dot that each came from, or -1
    changes: Changes
    counts: Callable[[Floats], Ints]  # by time, the people in each state, drawn or not
    never: int  # people who never joined
    drawing: Drawing | None  # of the whole network, whose nodes the dots must then be
    # For some of the dots: `node`, `name`, `item`, and how many of its `neighbours` came `before`
    details: Callable[[Ints], pl.DataFrame]


class Coverage(NamedTuple):
    """How much of the trees is drawn."""

    trees: int
    members: int
    drawn_trees: int
    members_of_drawn: int
    drawn: int
    listed: int
    has_doubles: bool  # whether anyone is in several trees


class View(NamedTuple):
    listed: Ints  # the dots in the page, beginning with those that are drawn
    positions: Floats  # of those
    edges: Ints  # of the network, if it is drawn
    coverage: Coverage | None  # None for the whole network


def view_of(scene: Scene) -> View:
    if scene.drawing is not None:
        everyone = np.arange(len(scene.times))
        return View(everyone, scene.drawing.positions, scene.drawing.edges, None)
    has_joined = scene.times < np.inf
    if not has_joined.any():
        raise InputError("Nothing spread, so there is nothing to show.")
    order = in_turn(scene.links, scene.times)[: has_joined.sum()]
    tree = _trees_of(scene.links)
    sizes = np.bincount(tree[has_joined])
    largest = np.argsort(-sizes, kind="stable")[:_MOST_TREES]
    largest = largest[sizes[largest] >= min(sizes.max(), 2)]
    share = min(1, layout.MOST_IN_TREES / sizes[largest].sum())
    is_drawn = np.zeros(len(tree), bool)
    for index in largest:
        _sample(np.flatnonzero(tree == index), share, scene.links, is_drawn)
    drawn = order[is_drawn[order]]
    listed = np.append(drawn, order[~is_drawn[order]])[:_MOST_LISTED]
    people = scene.nodes[order]
    people = people[people >= 0]
    coverage = Coverage(
        trees=int(np.count_nonzero(sizes)),
        members=len(order),
        drawn_trees=len(largest),
        members_of_drawn=int(sizes[largest].sum()),
        drawn=len(drawn),
        listed=len(listed),
        has_doubles=bool(flags_at(people, scene.nodes.max() + 1).sum() < len(people)),
    )
    links = places_of(drawn, len(tree))[scene.links[drawn]]
    return View(listed, layout.forest_layout(links), np.empty((0, 2), int), coverage)


def places_of(listed: Ints, n_dots: int) -> Ints:
    """Each dot's place among those listed, or -1. A link of -1 stays so."""
    places = np.full(n_dots + 1, -1)
    places[listed] = np.arange(len(listed))
    return places


def in_turn(links: Ints, times: Floats) -> Ints:
    """The dots in order of time, but each after the one that it links to, even a later one."""
    linked = np.flatnonzero(links >= 0)
    if (times[links[linked]] < times[linked]).all():
        return np.argsort(times, kind="stable")
    above = links.copy()
    latest = times.copy()
    depth = (links >= 0).astype(np.int64)
    for _ in range(len(links).bit_length()):  # each round doubles the distance climbed
        latest[linked] = np.maximum(latest[linked], latest[above[linked]])
        depth[linked] += depth[above[linked]]
        above[linked] = above[above[linked]]
        linked = linked[above[linked] >= 0]
    return np.lexsort((depth, latest))


def without_cycles(links: Ints) -> Ints:
    """Those who name each other in a ring, which only parents from a file can do, name nobody."""
    above = np.append(links, -1)
    for _ in range(len(links).bit_length()):
        above = above[above]
    return np.where(flags_at(above, len(above))[:-1], -1, links)


def _trees_of(links: Ints) -> Ints:
    """The root of each dot."""
    above = np.where(links < 0, np.arange(len(links)), links)
    for _ in range(len(links).bit_length()):
        above = above[above]
    return above


def _sample(members: Ints, share: float, links: Ints, is_drawn: Flags) -> None:
    """Mark a share of a tree: members at random, each with its chain back to the root.

    Its earliest members alone would leave the picture still while most of the spread happens.
    """
    room = max(2, int(share * len(members)))
    for member in np.random.default_rng(0).permutation(members)[:room]:
        chain = []
        while member >= 0 and not is_drawn[member]:
            chain.append(member)
            member = links[member]
        from_the_top = chain[::-1][:room]
        is_drawn[from_the_top] = True
        room -= len(from_the_top)
        if not room:
            return
