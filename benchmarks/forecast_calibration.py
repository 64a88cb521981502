"""How often forecasts hold, and how they score, on items that the prior has not seen.

It needs the folder `shared` beside the repository, with the data sets, `forecast_tasks.py` and
`worlds.py`. Name some parts to run only those.
"""

import argparse
import time
import warnings
from functools import partial
from unittest import mock

import numpy as np
import polars as pl

import groundswell as gs
from benchmarks.forecast_examples import DAY, HOUR, largest_items, read_items
from benchmarks.forecast_prior import fit_prior, gather_examples
from benchmarks.forecast_worlds import ONE_THREAD, gains, shared, worlds
from benchmarks.harness import DATA, heading, row, span
from benchmarks.kernel_cache import use_fresh_kernel_cache

RECORD = ("Forecasts", "Covered", "Error in log growth", "Naive", "Error in adopters", "Naive")
OUTBREAK_CUTS = {"before": -6, "near": 0, "after": 6}  # in days from the peak


def record(scores):
    """The share covered, and the mean errors beside the naive ones: in log growth, in adopters."""
    truth, ours, naive = (
        (pl.col(name) - pl.col("so_far")) for name in ("actual", "median", "naive")
    )
    return scores.select(
        covered=pl.col("covered").mean(),
        log_error=(ours.log1p() - truth.log1p()).abs().mean(),
        naive_log_error=(naive.log1p() - truth.log1p()).abs().mean(),
        error=(ours - truth).abs().mean(),
        naive_error=(naive - truth).abs().mean(),
    ).row(0, named=True)


def show_record(label, scores):
    covered, *errors = record(scores).values()
    written = map(format, errors, (".2f", ".2f", ",.0f", ",.0f"))
    row(label, scores.height, f"{covered:.0%}", *written)


def stacked(tests):
    return pl.concat([test.scores.drop("cut") for test in tests], how="vertical_relaxed")


def halves(name):
    """Those that the prior was fitted to, and the others."""
    frame = shared("forecast_tasks").read(name)
    return [frame.filter(pl.col("item").rank("dense") % 2 == half) for half in (0, 1)]


def compare(names, alone, **options):
    return shared("forecast_tasks").compare(
        {name: halves(name) for name in names}, alone, **options
    )


def tasks():
    for label, alone in (("Alone", True), ("With a history", False)):
        print(f"\n{label}")
        ratio, covered = compare(shared("forecast_tasks").TASKS, alone)
        coverage = f"covers {covered.mean():.0%}, and {covered.min():.0%} at worst"
        print(f"{ratio:.2f} of the yardstick; {coverage}")


def unseen_sources():
    examples = gather_examples(DATA)
    for name in shared("forecast_tasks").TASKS:
        print(f"\nAlone, with the prior fitted to no item of {name}")
        prior = fit_prior(examples.where(examples.sources != name))
        with mock.patch("groundswell.forecasting.outlook.shipped_prior", return_value=prior):
            ratio, covered = compare([name], alone=True)
        print(f"{ratio:.2f} of the yardstick; covers {covered.mean():.0%}")


def site_scores(name, count=None):
    """The largest items, each cut at 70% of its time."""
    edges, direction = {
        "ciao": ("trust.csv", "follows"),
        "christianity": ("edges.csv.gz", "undirected"),
    }[name]
    net = gs.read_network(DATA / name / edges, direction=direction)
    frame = read_items(DATA, name)
    logs = [
        gs.EventLog.from_frame(frame.filter(item=item)) for item in largest_items(frame)[:count]
    ]
    return stacked(gs.backtest(net, log, **ONE_THREAD) for log in logs)


def sites():
    heading("The 15 largest items, with the network", "Data", *RECORD)
    for name in ("ciao", "christianity"):
        show_record(name, site_scores(name))


def outbreak_scores(count, horizon):
    """By cut."""
    tests = {name: [] for name in OUTBREAK_CUTS}
    for index in range(count):
        days, ill, totals = shared("worlds").outbreak(np.random.default_rng([7, index]), days=100)
        onsets = days.repeat(np.diff(totals, prepend=0).astype(int))
        log = gs.EventLog.from_frame({"node": range(len(onsets)), "time": onsets}, end=99)
        for name, offset in OUTBREAK_CUTS.items():
            cut = int(ill.argmax()) + offset
            tests[name].append(gs.backtest(None, log, cut=cut, horizon=horizon, **ONE_THREAD))
    return {name: stacked(each) for name, each in tests.items()}


def outbreaks():
    heading("Stochastic SIR among 1,000, with no network", "Cut", *RECORD)
    for horizon in (7, 14, 28):
        scores = outbreak_scores(100, horizon)
        for name, each in scores.items():
            show_record(f"{name} the peak, {horizon} days ahead", each)
        show_record(f"all, {horizon} days ahead", pl.concat(scores.values()))


def higgs_scores():
    log = gs.read_events(DATA / "higgs/higgs-activity_time.txt.gz", node=0, time=2)
    # The log is five seconds short of a week.
    log = log.select(end=log.start + 7 * DAY)
    cuts = [log.start + hour * HOUR for hour in range(84, 145, 12)]
    return gs.backtest(None, log, cut=cuts, horizon="1d", **ONE_THREAD).scores


def other_data():
    heading("Data of which the prior has seen nothing", "Data", *RECORD)
    show_record("higgs, a day ahead every 12 hours from hour 84", higgs_scores())
    posts = pl.read_csv(DATA / "sydney-siege/posts.csv", try_parse_dates=True)
    age = (pl.col("time") - pl.col("time").min().over("thread")).dt.total_seconds()
    threads = gs.EventLog.from_frame(posts.select("user", item="thread", time=age))
    test = gs.backtest(None, threads, cut=[HOUR // 4, HOUR], horizon=6 * HOUR, **ONE_THREAD)
    show_record("sydney-siege, 6 hours ahead from 15 and 60 minutes", test.scores)
    cases = gs.read_events(DATA / "measles/cases.csv", node="case", time="onset")
    test = gs.backtest(
        None,
        cases,
        cut=[f"1861-11-{day}" for day in (12, 19, 26)] + ["1861-12-03", "1861-12-10"],
        horizon="7d",
        **ONE_THREAD,
    )
    show_record("measles, a week ahead every week", test.scores)


def made_up_items(count, random, size=400):
    """Stories with heavy-tailed delays, each observed for a week from time 0."""
    sizes = 20 + random.lognormal(np.log(size) - 0.5, 1, count).astype(int)
    delays = random.lognormal(np.log(HOUR) + random.normal(size=count).repeat(sizes), 2)
    frame = pl.DataFrame({"item": np.arange(count).repeat(sizes), "time": delays})
    return frame.with_columns(node=random.integers(10**6, size=frame.height))


def speed():
    random = np.random.default_rng(1)
    one = gs.EventLog.from_frame({"node": range(5000), "time": random.lognormal(size=5000)})
    jobs = {"one item of 5,000 events": lambda: gs.forecast(None, one, horizon=10, **ONE_THREAD)}
    for count in (1000, 10_000):
        past = gs.EventLog.from_frame(made_up_items(count, random), start=0, end=7 * DAY)
        log = gs.EventLog.from_frame(made_up_items(count, random), start=0, end=6 * HOUR)
        jobs[f"{count:,} items with {count:,} past ones"] = lambda log=log, past=past: gs.forecast(
            None, log, horizon=DAY, history=past, **ONE_THREAD
        )
    heading("Time of a forecast and its summary, on one thread", "Job", "Processor time")
    for label, job in jobs.items():
        job().summary()
        began = time.process_time()
        job().summary()
        row(label, span(time.process_time() - began))


PARTS = {
    part.__name__: part
    for part in (tasks, unseen_sources, sites, outbreaks, other_data, speed, worlds, gains)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--logs", type=int, default=40, help="of each world")
    options = parser.parse_args()
    names = options.parts or list(PARTS)
    if not PARTS.keys() >= set(names):
        parser.error(f"The parts are {', '.join(PARTS)}.")
    parts = PARTS | {part.__name__: partial(part, options.logs) for part in (worlds, gains)}
    if not DATA.is_dir():
        print(f"Skipped: there is no folder {DATA}.")
        return
    use_fresh_kernel_cache()
    warnings.simplefilter("ignore", gs.DataWarning)  # many raters are not in their site's network
    for name in names:
        parts[name]()


if __name__ == "__main__":
    main()
