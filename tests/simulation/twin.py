"""A slow and obvious simulation of compartment models in time, by thinning.

Every arc tries at one high rate throughout, and each try is accepted by the rate at that moment.
"""

import heapq
import math

import numpy as np


def twin_run(n, arcs, contacts, stays, seeds, until, random, *, ceiling, factor, moves=()):
    """The final states and who was ever in "I".

    `contacts` maps (state, contact's state) to a list of (new state, rate). `stays` maps a state to
    a function that draws (length, new state). `factor(tail, head, time, age)` multiplies the rates.
    `moves` are (time, nodes, before, after).
    """
    states = ["S"] * n
    infected = [0.0] * n
    turns = [0] * n
    ever = set()
    events = [(time, 1, ("move", *rest)) for time, *rest in moves]
    for arc in arcs:
        tries = random.uniform(0, until, random.poisson(ceiling * until))
        events += [(time, 0, ("try", *arc)) for time in tries]
    heapq.heapify(events)

    def enter(node, state, time):
        infected[node] = time if states[node] == "S" else infected[node]
        states[node] = state
        turns[node] += 1
        if state == "I":
            ever.add(node)
        if state in stays:
            length, after = stays[state](random)
            heapq.heappush(events, (time + length, 0, ("own", node, turns[node], after)))

    for seed in seeds:
        enter(seed, "I", 0.0)
    while events and events[0][0] <= until:
        time, _, (kind, *rest) = heapq.heappop(events)
        if kind == "own" and turns[rest[0]] == rest[1]:
            enter(rest[0], rest[2], time)
        elif kind == "move":
            for node in [node for node in rest[0] if states[node] == rest[1]]:
                enter(node, rest[2], time)
        elif kind == "try" and (states[rest[1]], states[rest[0]]) in contacts:
            tail, head = rest
            drawn = random.uniform(0, ceiling)
            for after, rate in contacts[states[head], states[tail]]:
                drawn -= rate * factor(tail, head, time, time - infected[tail])
                if drawn < 0:
                    enter(head, after, time)
                    break
    return states, ever


def alike(one, other, runs, other_runs, sigmas=4.5):
    """Whether two sets of observed shares are within sampling error of each other."""
    one, other = np.asarray(one), np.asarray(other)
    pooled = (one * runs + other * other_runs) / (runs + other_runs)
    error = np.sqrt((pooled * (1 - pooled)).clip(0) * (1 / runs + 1 / other_runs))
    return bool((np.abs(one - other) <= sigmas * error + 1e-9).all())


def same_mean(one, other, sigmas=4.5):
    error = math.sqrt(np.var(one) / len(one) + np.var(other) / len(other))
    return abs(np.mean(one) - np.mean(other)) <= sigmas * error + 1e-9


def same_law(one, other):
    """Of two ensembles: each node's chance of ever being active, and of ending in each state."""
    shares = [np.hstack([each.frame[:, 1:], each.states[:, 1:]]) for each in (one, other)]
    return alike(*shares, one.runs, other.runs)
