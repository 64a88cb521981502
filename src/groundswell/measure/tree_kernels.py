"""Linking events into trees, and measuring the trees."""

from typing import NamedTuple

import numpy as np

from groundswell.data.timetable_kernels import Spells, holds_unless_undated
from groundswell.runtime.arrays import Flags, Floats, Ints
from groundswell.runtime.kernel import filling, inline, kernel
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


@filling
def link_to_latest(
    offsets: Ints,
    sources: Ints,
    spells: Spells | None,
    nodes: Ints,
    times: Floats,
    items: Ints,
    opens_moment: Flags,
    latest: Ints,
    links: Ints,
) -> None:
    """The latest strictly earlier event by a neighbour, the smallest id among equals.

    `opens_moment` marks the events whose time differs from the last. `latest`, by node, is all -1.
    """
    for item in range(len(items) - 1):
        done = items[item]
        for event in range(items[item], items[item + 1]):
            check_signals_at(event)
            done = _catch_up(latest, nodes, times, done, event)
            prefetch_heads(offsets, sources, nodes, event, latest)
            node = np.uint32(nodes[event])
            arcs = range(offsets[node], offsets[node + np.uint32(1)])
            best = np.int32(-1)
            for arc in arcs:
                if holds_unless_undated(spells, arc, times[event]):
                    best = max(best, latest[sources[arc]])
            best = best if best >= items[item] else np.int32(-1)
            if best > items[item] and not opens_moment[best]:
                for arc in arcs:  # in ascending order of source
                    other = latest[sources[arc]]
                    is_tied = other >= items[item] and times[other] == times[best]
                    if is_tied and holds_unless_undated(spells, arc, times[event]):
                        best = other
                        break
            links[event] = best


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


@filling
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


@inline
def _is_alone(trees: Ints, at: int) -> bool:
    is_first = at == 0 or trees[at - 1] != trees[at]
    return bool(is_first and (at + 1 == len(trees) or trees[at + 1] != trees[at]))


class People(NamedTuple):
    size: Ints  # by tree: its distinct authors
    reach: Ints  # and those together with everyone who hears them
    wrote: Ints  # by node: the last tree that it was counted in, as is the next
    heard: Ints


@filling
def count_people(
    offsets: Ints,
    heads: Ints,
    spells: Spells | None,
    nodes: Ints,
    times: Floats,
    trees: Ints,
    people: People,
) -> None:
    """The members are in order of tree. An empty `people.heard` asks for the sizes alone."""
    size, reach, wrote, heard = people
    for at, node in enumerate(nodes):
        check_signals_at(at)
        tree = trees[at]
        is_new = wrote[node] != tree
        size[tree] += is_new
        wrote[node] = tree
        if not len(heard) or not (is_new or spells is not None):
            continue
        if spells is None and _is_alone(trees, at):
            reach[tree] = 1 + offsets[node + 1] - offsets[node]
            continue
        prefetch_heads(offsets, heads, nodes, at, heard)
        reach[tree] += heard[node] != tree
        heard[node] = tree
        for arc in range(offsets[node], offsets[node + 1]):
            if holds_unless_undated(spells, arc, times[at]):
                reach[tree] += heard[heads[arc]] != tree
                heard[heads[arc]] = tree
