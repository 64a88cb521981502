"""The pairs and groups of accounts that meet more often than chance gives."""

from functools import partial

import numpy as np
import polars as pl

from groundswell.data.network import from_pairs
from groundswell.data.timeline import Events
from groundswell.errors import InputError
from groundswell.measure.coincidence_kernels import (
    Shares,
    unlikely_companions,
    unlikely_pairs,
    weigh_pairs,
    windows_of,
)
from groundswell.runtime.arrays import Floats, Ints, offsets_of, plain
from groundswell.runtime.runner import Workers
from groundswell.structure.components import components_of

FALSE_DISCOVERIES = 0.05
_FALSE_MEMBERS = 0.01  # the chance that any group gains a member who does not belong
_MOST_DISCOVERIES = 10**6  # a pair that would count only after so many others is not looked at
_MOST_MEETINGS = 3e10  # that are walked through, which takes some minutes
_MOST_REGULARS = 200  # of a group; more are a crowd, and only their own pairs count
_MOST_GROUPS_GROWN = 1000
_FEWEST_OCCASIONS = 3
_RATE_ROUNDS = 30


def shares_of(events: Events, n_accounts: int, window: float) -> Shares:
    items = events.items()
    sizes = np.diff(events.offsets)
    degrees = np.bincount(events.node, minlength=n_accounts)
    levels, activity = np.unique(degrees, return_inverse=True)
    window_start, window_end = windows_of(events.time, events.offsets, window)
    return Shares(
        account=events.node,
        item=items,
        window_start=window_start,
        window_end=window_end,
        rivals=(sizes - 1.0)[items],
        offsets=offsets_of(degrees),
        by_account=np.argsort(events.node, kind="stable").astype(np.int32),
        activity=activity.astype(np.int32),
        rates=_rates(levels, sizes),
    )


def _rates(degrees: Ints, sizes: Ints) -> Floats:
    """Those at which accounts get so many items. They can share a popular one only once."""
    distinct, counts = np.unique(sizes, return_counts=True)
    rates: Floats = degrees / sizes.sum()
    for _ in range(_RATE_ROUNDS):
        reached = -np.expm1(-np.outer(rates, distinct)) @ counts
        rates *= degrees / np.maximum(reached, 1e-300)
    return rates


def count_tests(shares: Shares) -> int:
    """The pairs of accounts that could meet twice."""
    active = int(np.count_nonzero(np.diff(shares.offsets) > 1))
    return active * (active - 1) // 2


def beyond_chance(shares: Shares, workers: Workers) -> pl.DataFrame:
    """By Benjamini and Hochberg's rule, over every pair that could have met."""
    _refuse_crowds(shares)
    tests = max(count_tests(shares), 1)
    cutoff = FALSE_DISCOVERIES * min(_MOST_DISCOVERIES / tests, 1)
    n_accounts = len(shares.activity)
    blocks = list(workers.run(partial(unlikely_pairs, shares, cutoff), n_accounts, "Pairing"))
    counts, seconds = map(np.concatenate, zip(*blocks, strict=True))
    pairs = _weighed(shares, np.repeat(np.arange(n_accounts), counts), seconds).sort("chance")
    limits = FALSE_DISCOVERIES * np.arange(1, pairs.height + 1) / tests
    passing = np.flatnonzero(pairs["chance"].to_numpy() <= limits)
    return pairs.head(passing.max(initial=-1) + 1).with_columns(basis=pl.lit("pair"))


def _refuse_crowds(shares: Shares) -> None:
    crowds = (shares.window_end - shares.window_start)[shares.by_account].astype(np.int64)
    firsts = shares.offsets[:-1][np.diff(shares.offsets) > 0]
    meetings = crowds.sum() - np.maximum.reduceat(crowds, firsts).sum()
    if meetings > _MOST_MEETINGS:
        raise InputError(
            f"Within this window accounts meet {meetings:,} times, and the limit is "
            f"{_MOST_MEETINGS:,.0f}. Give a shorter window."
        )


def _weighed(shares: Shares, firsts: Ints, seconds: Ints) -> pl.DataFrame:
    ends = {"first": plain(firsts, np.int32), "second": plain(seconds, np.int32)}
    together, apart, expected, chances = weigh_pairs(shares, *ends.values())
    found = {"together": together, "expected": expected, "apart": apart, "chance": chances}
    return pl.DataFrame(ends | found)


def with_groups(pairs: pl.DataFrame) -> pl.DataFrame:
    """Pairs that have an account in common are in one `group`. The largest is number 1."""
    if pairs.is_empty():
        return pairs.with_columns(group=pl.lit(None, pl.Int64))
    _, ends = np.unique(pairs.select("first", "second").to_numpy().T, return_inverse=True)
    firsts, seconds = ends.reshape(2, -1)
    parts = components_of(from_pairs(int(ends.max()) + 1, firsts, seconds))
    return pairs.with_columns(group=parts[firsts].astype(np.int64) + 1)


def grown(shares: Shares, pairs: pl.DataFrame) -> pl.DataFrame:
    """With the pairs among those who turn up when their group does.

    A busy account meets any one other often, but seldom on just the occasions of a whole group.
    """
    groups = with_groups(pairs).filter(pl.col("group") <= _MOST_GROUPS_GROWN).partition_by("group")
    cutoff = _FALSE_MEMBERS / (len(shares.activity) * max(len(groups), 1))
    found = [pairs]
    for group in groups:
        members = np.unique(group.select("first", "second").to_numpy())
        anchors, present = _occasions(shares, members)
        if len(anchors) < _FEWEST_OCCASIONS:
            continue
        taken = present - 2  # apart from the anchor's own place, and one that is left open
        regulars = np.sort(unlikely_companions(shares, anchors, taken, cutoff))
        if len(regulars) <= _MOST_REGULARS:
            firsts, seconds = regulars[np.array(np.triu_indices(len(regulars), 1))]
            among = _weighed(shares, firsts, seconds).filter(
                pl.col("together") >= _FEWEST_OCCASIONS
            )
            found.append(among.with_columns(basis=pl.lit("group")))
    return pl.concat(found).unique(["first", "second"], keep="first", maintain_order=True)


def _occasions(shares: Shares, members: Ints) -> tuple[Ints, Ints]:
    """For each item on which members met: the share with most of them around it, and how many."""
    spans = [shares.by_account[shares.offsets[one] : shares.offsets[one + 1]] for one in members]
    own = np.sort(np.concatenate(spans))
    present = own.searchsorted(shares.window_end[own]) - own.searchsorted(shares.window_start[own])
    frame = pl.DataFrame({"share": own, "item": shares.item[own], "present": present})
    often = frame.filter(pl.col("present") >= max(2, present.max() / 2))
    best = often.sort("present", "share").unique("item", keep="last").sort("share")
    return plain(best["share"], np.int32), plain(best["present"], np.int32)
