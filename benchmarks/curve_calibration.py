"""How often curve fits, R over time, outbreak theory and the superstar test are right.

It needs `worlds.py` and the data of the shared folder. Name some parts to run only those.
"""

import argparse
from functools import partial

import numpy as np

import groundswell as gs
from benchmarks import planted_spread as planted
from benchmarks.harness import DATA, heading, row, shared
from benchmarks.kernel_cache import use_fresh_kernel_cache
from groundswell.inference.curves.null import against_steady

FIRST_SEED = 5000  # the methods were worked out on lower ones
# The worlds in which everyone adopts at one steady rate, so that any other shape is a false claim
STEADY_WORLDS = ("independent", "late_links")


def seeds(count):
    return range(FIRST_SEED, FIRST_SEED + count)


def share(flags):
    return f"{np.mean(flags):.0%}"


def fitted_outbreak(make, seed, model="sir", kind="new", population=1000, noise=None):
    random = np.random.default_rng(seed)
    days, sick, total = make(random)
    new = np.diff(total) if noise is None else noise(random, np.diff(total))
    series = {"current": (days, sick), "new": (days[1:], new), "cumulative": (days, total)}[kind]
    return gs.fit_curve(*series, model, kind=kind, population=population, rng=seed)


def _half_reported(random, counts):
    return random.binomial(counts.astype(int), 0.5)


def _scattered(random, counts):
    return random.poisson(counts * random.gamma(10, 0.1, len(counts)))


def r0(count):
    sir = shared("worlds").outbreak
    seir = partial(planted.epidemic, sigma=0.4, days=100)
    cases = {
        f"SIR, {kind}, population {'given' if population else 'fitted'}": (
            sir,
            {"kind": kind, "population": population},
        )
        for population in (1000, None)
        for kind in ("current", "new", "cumulative")
    }
    cases |= {
        "SIR, new, the first 20 days": (partial(sir, days=20), {}),
        "SIR, new, half reported": (sir, {"noise": _half_reported}),
        "SIR, new, scattered by a third": (sir, {"noise": _scattered}),
        "SEIR, new, population given": (seir, {"model": "seir"}),
        "SEIR, new, population fitted": (seir, {"model": "seir", "population": None}),
        "SEIR fitted as SIR, new": (seir, {}),
    }
    heading(
        f"R₀ of {count} outbreaks in which it is 2",
        *("Counts", "Interval holds", "Median interval", "Median R₀", "Largest", "Determined"),
    )
    for name, (make, options) in cases.items():
        fits = [fitted_outbreak(make, seed, **options) for seed in seeds(count)]
        value, low, high = np.transpose([fit.r0 for fit in fits])
        interval = f"{np.median(low):.2f} to {np.median(high):.3g}"
        values = (f"{np.median(value):.2f}", f"{value.max():.1f}")
        determined = share([fit.is_determined("r0") for fit in fits])
        row(name, share((low <= 2) & (high >= 2)), interval, *values, determined)


def shapes(count):
    module = shared("worlds")
    heading(
        f"The report's section on curves, in {count} logs of each world without influence",
        *("World", "The true rate is steady", "Said to beat a steady rate"),
    )
    for name in module.NULL:
        standings = []
        for seed in seeds(count):
            graph = module.GRAPHS[seed % len(module.GRAPHS)]
            _, log = module.as_groundswell(module.make(name, graph, seed))
            standings.append(against_steady(log, seed).standing == "above")
        row(name, "yes" if name in STEADY_WORLDS else "no", share(standings))


def renewal_coverage(seed, **options):
    """How often the table holds R where it is steady; whether `latest` does, and is above 1."""
    counts, truth = planted.renewal_counts(np.random.default_rng(seed), **options)
    found = gs.reproduction_over_time(range(len(counts)), counts, serial_interval=planted.LAGS)
    frame = found.frame.filter("determined")
    days, low, high = frame.select("time", "low", "high").to_numpy().T
    true = truth[days.astype(int)]
    is_steady = days % planted.STEADY_DAYS >= found.window - 1
    holds = (low <= true) & (true <= high)
    latest_holds = found.latest.low <= true[-1] <= found.latest.high
    return holds[is_steady].mean(), latest_holds, found.standing == "above"


def _flat_superspreading(random, days, spread=0.2):
    power = [100.0] * len(planted.LAGS)
    cases = []
    for _ in range(days):
        cases.append(random.poisson(np.dot(power[::-1][: len(planted.LAGS)], planted.LAGS)))
        power.append(random.gamma(spread * cases[-1], 1 / spread))
    return cases


FLAT = {
    "Poisson": lambda random, days: random.poisson(100, days),
    "Scattered by a third": lambda random, days: _scattered(random, np.full(days, 100)),
    "Superspreading, k = 0.2": _flat_superspreading,
}


def has_verdict(make, days, seed):
    counts = make(np.random.default_rng(seed), days)
    found = gs.reproduction_over_time(range(days), counts, serial_interval=planted.LAGS)
    return found.standing != "cannot tell"


def over_time(count):
    heading(
        f"R over time, in {5 * count} outbreaks",
        "Cases",
        "The table holds",
        "`latest` holds",
        "Its R of 1.2 is said to be above 1",
    )
    cases = {
        "Poisson offspring": {},
        "A fifth reported": {"reported": 0.2},
        "Superspreading, k = 0.2": {"spread": 0.2},
    }
    for name, options in cases.items():
        held = np.transpose([renewal_coverage(seed, **options) for seed in seeds(5 * count)])
        row(name, *map(share, held))
    lengths = (14, 21, 28, 42, 56, 90)
    heading(
        f"A verdict on an R of 1, in {5 * count} series of each length",
        *("Cases", *(f"{days} days" for days in lengths)),
    )
    for name, make in FLAT.items():
        verdicts = [
            [has_verdict(make, days, seed) for seed in seeds(5 * count)] for days in lengths
        ]
        row(name, *map(share, verdicts))


def simulated_outbreak(net, model, runs):
    """The probability and the attack rate, by the engine of `simulate`."""
    starts = np.random.default_rng(1).choice(net.nodes.to_numpy(), runs).tolist()
    sizes = np.array(
        [gs.simulate(net, model, seeds=[node], rng=run).size for run, node in enumerate(starts)]
    )
    large = sizes[sizes >= gs.ensemble(net, model, seeds=starts[:1], runs=1).outbreak_cutoff]
    return len(large) / runs, large.mean() / net.n_nodes if len(large) else 0.0


def theory(count):
    def real(name):
        return gs.read_network(DATA / "graphs" / name, direction="undirected")

    cases = {
        "Erdős–Rényi": (gs.erdos_renyi(5000, mean_degree=6, rng=1), 0.5),
        "A ring of 6 neighbours": (gs.watts_strogatz(5000, neighbours=6, p=0), 0.5),
        "A small world": (gs.watts_strogatz(5000, neighbours=6, p=0.1, rng=1), 0.5),
        "A grid": (gs.grid_network(70, 70), 0.8),
        "CA-GrQc": (real("CA-GrQc.txt"), 0.2),
        "Facebook": (real("facebook_combined.txt"), 0.03),
    }
    heading(
        f"An outbreak's probability and attack rate, against {50 * count:,} runs",
        *("Network", "β/δ", "From the degrees", "`theory.outbreak`", "`simulated`", "The runs"),
    )
    for name, (net, beta) in cases.items():
        model = gs.SIR(beta, 1)
        plain, found = (gs.theory.outbreak(given, model) for given in (net.in_degrees, net))
        pairs = [(each.probability, each.attack_rate) for each in (plain, found)]
        pairs.append(simulated_outbreak(net, model, 50 * count))
        cells = [f"{chance:.2f}, {size:.2f}" for chance, size in pairs]
        row(name, beta, *cells[:2], "yes" if found.simulated else "no", cells[2])


def superstar(count):
    def true_graph(random, direction="follows", **options):
        return gs.Network.from_edges(
            *shared("worlds").retweets(random, **options).T, direction=direction
        )

    cases = {
        f"The model, n = {n:,}, p = {p}, {repeats} repeats": partial(
            true_graph, n=n, p=p, repeats=repeats
        )
        for n, p, repeats in [
            *((2000, 0.2, repeats) for repeats in (0, 0.1, 0.5, 2)),
            (2000, 0.7, 1),
            (200, 0.3, 1),
        ]
    }
    cases["The model, 0.5 repeats, by a zealous few"] = partial(planted.retweet_network, spread=0.2)
    for repeats in (0.5, 2):
        cases[f"The model, {repeats} repeats, undirected"] = partial(
            true_graph, direction="undirected", repeats=repeats
        )
    cases |= {
        f"Choice: {choice}, {repeats} repeats": partial(
            planted.retweet_network, choice=choice, repeats=repeats
        )
        for choice, repeats in [
            *((choice, repeats) for choice in ("uniform", "two stars") for repeats in (0, 0.5)),
            ("degree", 0.5),
        ]
    }
    cases["No superstar, 0.5 repeats"] = partial(true_graph, p=0, repeats=0.5)
    heading(
        f"The superstar test, on {2 * count} graphs of each kind",
        *("Graph", "Rejected", "Attachment is closer", "Stands out", "Runner-up in range"),
    )
    for name, make in cases.items():
        facts = [
            gs.fit_superstar(make(np.random.default_rng(seed)), rng=seed, threads=1).facts
            for seed in seeds(2 * count)
        ]
        row(
            name,
            share([each.is_rejected for each in facts]),
            share([each.closer == "attachment" for each in facts]),
            share([each.stands_out for each in facts]),
            share([f.runner_up_range[0] <= f.runner_up <= f.runner_up_range[1] for f in facts]),
        )


PARTS = {part.__name__: part for part in (r0, shapes, over_time, theory, superstar)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--logs", type=int, default=60, help="per case")
    options = parser.parse_args()
    if not PARTS.keys() >= set(options.parts):
        parser.error(f"The parts are {', '.join(PARTS)}.")
    if not DATA.is_dir():
        print(f"Skipped: there is no folder {DATA}.")
        return
    use_fresh_kernel_cache()
    for name in options.parts or PARTS:
        PARTS[name](options.logs)


if __name__ == "__main__":
    main()
