"""Forecasts, and the gains of the report's advice, in worlds that break the model's assumptions."""

import numpy as np
import polars as pl

import groundswell as gs
from benchmarks.harness import heading, row, shared
from groundswell.reporting.picks import advise
from groundswell.reporting.sections.advice import can_advise
from groundswell.reporting.study import Compute, Study

ONE_THREAD = {"rng": 1, "threads": 1}
FIRST_SEED = 1000  # the lower ones were used for tuning


def cases(name, count):
    """Spread over the graphs. Each world begins with another."""
    worlds = shared("worlds")
    first = list(worlds.NULL | worlds.INFLUENCE).index(name)
    for index in range(count):
        graph = worlds.GRAPHS[(first + index) % len(worlds.GRAPHS)]
        yield worlds.make(name, graph, FIRST_SEED + index)


def coverage(case):
    """The share of its items whose interval holds."""
    net, log = shared("worlds").as_groundswell(case)
    frame = gs.forecast(net, log, horizon=3, runs=300, **ONE_THREAD).frame.filter(time=13)
    truth = case.future
    if "item" in frame.columns:
        truth = np.isfinite(case.times).sum(axis=1)[frame["item"].to_numpy()]
    return np.mean((frame["low"].to_numpy() <= truth) & (truth <= frame["high"].to_numpy()))


def worlds(count):
    module = shared("worlds")
    heading(f"Worlds, with the network: {count} logs each", "World", "Covered")
    shares = []
    for name in module.NULL | module.INFLUENCE:
        shares.append(np.mean([coverage(case) for case in cases(name, count)]))
        row(name, f"{shares[-1]:.0%}")
    row("all", f"{np.mean(shares):.1%}")


def gains_of(case):
    """A row each for seeds and blocks, or none if the report gives no advice."""
    worlds = shared("worlds")
    net, log = worlds.as_groundswell(case)
    unknown = dict.fromkeys(("window", "groups", "covariates", "entry"))
    study = Study(net, log, **unknown, compute=Compute(executor=None, **ONE_THREAD))
    if not can_advise(study):
        return []
    seeding, blocking, effects = advise(study)
    rows = []
    for act, plan, gain in (
        ("seeds", seeding, effects.added),
        ("blocks", blocking, effects.prevented),
    ):
        truth, _ = worlds.true_effect(case, horizon=study.outlook.horizon, **{act: plan.nodes})
        held = gain.low <= truth <= gain.high
        held_alone = plan.gain.low <= truth <= plan.gain.high
        rows.append({"act": act, "truth": truth, "held": held, "alone": held_alone})
        rows[-1] |= gain._asdict()
    return rows


def show_gains(label, gains):
    held = [gains.filter(act=act)["held"].sum() for act in ("seeds", "blocks")]
    error = (gains["value"] / gains["truth"]).median()
    width = (gains["high"] / gains["low"].clip(1)).median()
    row(label, gains.height // 2, *held, f"{error:.2f}", f"{width:.1f}", gains["alone"].sum())


def gains(count):
    heading(
        f"The gains of the advice, in {count} logs of each world",
        *("World", "Advised", "Seeds' held", "Blocks' held", "Over the truth", "High over low"),
        "Held with the runs' noise alone, of both",
    )
    everything = []
    for name in shared("worlds").INFLUENCE:
        rows = [each for case in cases(name, count) for each in gains_of(case)]
        everything += rows
        if rows:
            show_gains(name, pl.DataFrame(rows))
    show_gains("all", pl.DataFrame(everything))
