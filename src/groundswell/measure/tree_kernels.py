"""Linking events into trees, and measuring the trees."""

from typing import NamedTuple

import numpy as np

from groundswell.data.timetable_kernels import Spells, holds
from groundswell.runtime.arrays import Flags, Floats, Ints
from groundswell.runtime.kernel import inline, kernel
from groundswell.runtime.prefetch_kernels import prefetch_heads
from groundswell.runtime.signal_kernels import check_signals_at


class Named(NamedTuple):
    """Events in order of item and time, with the parents that they name."""

    nodes: Ints
    parents: Ints  # or -1
    times: Floats
    items: Ints  # where each item's events start


@inline
def _catch_up(latest: Ints, nodes: Ints, times: Floats, done: int, event: int) -> int:
    """Note the events that are strictly earlier than `event`. Gives the first that is not."""
    while times[done] < times[event]:
        latest[nodes[done]] = done
        done += 1
    return done


@inline
def _holds(spells: Spells | None, arc: int, time: float) -> bool:
    if spells is None:  # known when compiling, so a network without dates pays nothing
        return True
    return holds(spells, arc, time, time)


@kernel
def link_to_latest(
    offsets: Ints, sources: Ints, spells: Spells | None, nodes: Ints, times: Floats, items: Ints
) -> Ints:
    """The latest strictly earlier event by a neighbour, the smallest id among equals; else -1."""
    links = np.full(len(nodes), -1, np.int32)
    latest = np.full(len(offsets) - 1, -1, np.int32)
    for item in range(len(items) - 1):
        done = items[item]
        for event in range(items[item], items[item + 1]):
            check_signals_at(event)
            done = _catch_up(latest, nodes, times, done, event)
            prefetch_heads(offsets, sources, nodes, event, latest)
            first = offsets[nodes[event]]
            heard = sources[first : offsets[nodes[event] + 1]]
            best = -1
            for step, source in enumerate(heard):
                if _holds(spells, first + step, times[event]):
                    best = max(best, latest[source])
            if best < items[item]:
                continue
            if best > items[item] and times[best - 1] == times[best]:
                for step, source in enumerate(heard):  # in ascending order
                    is_tied = latest[source] >= items[item] and times[latest[source]] == times[best]
                    if is_tied and _holds(spells, first + step, times[event]):
                        best = latest[source]
                        break
            links[event] = best
    return links


@kernel
def link_to_people(n: int, events: Named, has_repeats: Flags) -> Ints:
    """Each event's link to an event of its parent, or -1.

    Where people repeat, that is the parent's latest which is not later. Elsewhere it is the only
    one, whatever its time.
    """
    nodes, parents, times, items = events
    links = np.full(len(nodes), -1, np.int32)
    latest = np.full(n, -1, np.int32)
    own_latest = np.full(n, -1, np.int32)
    for item in range(len(items) - 1):
        first = items[item]
        end = items[item + 1]
        done = first
        for event in range(first, end):
            while done < end and (times[done] <= times[event] or not has_repeats[item]):
                latest[nodes[done]] = done
                done += 1
            parent = parents[event]
            if parent >= 0:
                link = own_latest[parent] if parent == nodes[event] else latest[parent]
                links[event] = link if link >= first else -1
            own_latest[nodes[event]] = event
    return links


@kernel
def break_cycles(links: Ints) -> None:
    """Cut the link of the earliest event in each cycle."""
    visitor = np.full(len(links), -1, np.int32)
    for start in range(len(links)):
        event = start
        while event >= 0 and visitor[event] < 0:
            visitor[event] = start
            event = links[event]
        if event < 0 or visitor[event] != start:
            continue
        earliest = event
        member = links[event]
        while member != event:
            earliest = min(earliest, member)
            member = links[member]
        links[earliest] = -1


class Shapes(NamedTuple):
    tree: Ints  # by member, and known for the roots from the start
    depth: Ints
    below: Ints  # the people in its subtree
    deepest: Ints  # by tree
    distances: Floats  # by tree: summed over its pairs


@inline
def _parents_first(links: Ints, tree: Ints, order: Ints) -> int:
    """Order those that are no roots so that each follows its link, and find their trees."""
    count = 0
    for start in range(len(links)):
        member = start
        steps = 0
        while tree[member] < 0:
            member = links[member]
            steps += 1
        own_tree = tree[member]
        member = start
        for step in range(steps):
            order[count + steps - 1 - step] = member
            tree[member] = own_tree
            member = links[member]
        count += steps
    return count


@kernel
def shape_trees(links: Ints, nodes: Ints, roots: Ints, order: Ints, shapes: Shapes) -> None:
    """A member that links to one by the same person counts as part of that one."""
    tree, depth, below, deepest, distances = shapes
    count = _parents_first(links, tree, order)
    for at in range(count):
        member = order[at]
        below[member] = nodes[member] != nodes[links[member]]
        depth[member] = depth[links[member]] + below[member]
        if depth[member] > deepest[tree[member]]:
            deepest[tree[member]] = depth[member]
    for at in range(count - 1, -1, -1):
        below[links[order[at]]] += below[order[at]]
    for at in range(count):
        member = order[at]
        # An edge lies on the paths between the members below it and all the others.
        if depth[member] > depth[links[member]]:
            total = below[roots[tree[member]]]
            distances[tree[member]] += below[member] * (total - below[member])


@kernel
def count_people(
    offsets: Ints,
    heads: Ints,
    spells: Spells | None,
    nodes: Ints,
    times: Floats,
    tree: Ints,
    n_trees: int,
    with_reach: bool,
) -> tuple[Ints, Ints]:
    """For each tree, its distinct authors, and those together with everyone who hears them."""
    previous = np.empty(len(nodes), np.int32)
    last = np.full(n_trees, -1, np.int32)
    for event in range(len(nodes)):
        previous[event] = last[tree[event]]
        last[tree[event]] = event
    size = np.zeros(n_trees, np.int64)
    reach = np.zeros(n_trees, np.int64)
    wrote = np.full(len(offsets), -1, np.int32)
    heard = np.full(len(offsets), -1, np.int32)
    for at in range(n_trees):
        check_signals_at(at)
        event = last[at]
        if previous[event] < 0 and spells is None:
            size[at] = 1
            reach[at] = 1 + offsets[nodes[event] + 1] - offsets[nodes[event]]
            continue
        while event >= 0:
            node = nodes[event]
            time = times[event]
            event = previous[event]
            if node < 0:  # the unknown author of a missing post
                size[at] += 1
                reach[at] += 1
                continue
            if wrote[node] == at and spells is None:
                continue
            size[at] += wrote[node] != at
            reach[at] += heard[node] != at
            wrote[node] = at
            heard[node] = at
            if not with_reach:
                continue
            for step, other in enumerate(heads[offsets[node] : offsets[node + 1]]):
                if _holds(spells, offsets[node] + step, time):
                    reach[at] += heard[other] != at
                    heard[other] = at
    return size, reach
