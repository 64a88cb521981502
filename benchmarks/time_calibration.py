"""How often findings on dated networks, and intervals about interventions, are right."""

import math

import numpy as np

import groundswell as gs
from benchmarks.harness import heading, row

N = 1000
LOGS = 20


def _growing(random):
    """People join over time, and an edge holds once both have."""
    joined = random.uniform(0, 50, N)
    a, b = random.integers(N, size=(2, 8 * N))
    edges = {"a": a, "b": b, "since": np.maximum(joined[a], joined[b])}
    return gs.Network.from_frame(edges, direction="follows", nodes=range(N)), joined


def _log(times, end):
    adopters = np.flatnonzero(times < end)
    return gs.EventLog.from_frame({"node": adopters, "time": times[adopters]}, start=0, end=end)


def joiners(random):
    net, joined = _growing(random)
    return net, _log(joined + random.exponential(50, N), 60)


def links_after_adoption(random):
    times = np.sort(random.uniform(0, 250, N))
    late = np.arange(9, N).repeat(2)
    a, b = random.integers(N, size=(2, 3 * N))
    edges = {
        "a": np.append(late, a),
        "b": np.append(late - random.integers(1, 9, len(late)), b),
        "since": np.append(times[late] + 0.01, np.zeros(len(a))),
    }
    return gs.Network.from_frame(edges, direction="follows", nodes=range(N)), _log(times, 100)


def _changing(random):
    a, b = random.integers(N, size=(2, 20 * N))
    since = random.uniform(-20, 60, len(a))
    edges = {"a": a, "b": b, "since": since.clip(0), "until": (since + 20).clip(0.1)}
    return gs.Network.from_frame(edges, direction="follows", nodes=range(N))


def unprompted(random):
    return _changing(random), _log(random.exponential(100, N), 60)


def influenced(random):
    net = _changing(random)
    model = gs.Adoption("simple", 0.012, background=0.002)
    return net, gs.simulate(net, model, until=60, rng=random).events


def _explanations():
    heading(f"A peer verdict, in {LOGS} logs", "World", "With the dates", "Without them")
    for world in (joiners, links_after_adoption, unprompted, influenced):
        found = np.zeros(2, int)
        for rng in range(100, 100 + LOGS):
            net, log = world(np.random.default_rng(rng))
            for at, own in enumerate((net, net.aggregated())):
                found[at] += gs.explain(own, log, rng=rng, threads=1).verdict != "spontaneous"
        row(world.__name__.replace("_", " "), *found)


def _forecasts():
    heading(f"Forecasts under interventions, {LOGS} logs", "Plan", "Outcome held", "Effect held")
    model = gs.Adoption("simple", 0.06, background=0.002)
    for plan in (gs.Scale(0.2, at=9), gs.Move("inactive", "active", at=8, count=200)):
        held = np.zeros(2, int)
        for rng in range(100, 100 + LOGS):
            net = gs.erdos_renyi(2 * N, mean_degree=8, rng=rng)
            past = gs.simulate(net, model, until=8, rng=rng)
            options = {"initial": past, "until": 3, "runs": 20, "rng": rng, "threads": 1}
            acted = gs.ensemble(net, model, interventions=plan, **options)
            change = acted.mean - gs.ensemble(net, model, **options).mean
            found = gs.forecast(net, past.events, horizon=3, interventions=plan, rng=rng, threads=1)
            held[0] += found.frame["low"][-1] <= acted.sizes[0] <= found.frame["high"][-1]
            held[1] += found.effect.low <= change <= found.effect.high
        row(f"`{plan}`", *held)


def _scenarios():
    truth = math.exp(-1) - math.exp(-2)
    held = 0
    for rng in range(200):
        options = {"seeds": [0], "until": 2, "runs": 100, "rng": rng, "threads": 1}
        found = gs.compare_scenarios(gs.path_network(2), gs.SI(1), gs.Scale(0.5), **options)
        held += found.frame["averted_low"][1] <= truth <= found.frame["averted_high"][1]
    print(f"\nThe interval of the cases averted held the exact value in {held} of 200 comparisons.")


if __name__ == "__main__":
    _explanations()
    _forecasts()
    _scenarios()
