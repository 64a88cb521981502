"""Accounts that share the same items at the same moments, found one account at a time."""

import math
from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.kernel import inline, kernel

_FEWEST_TOGETHER = 2  # once is always chance
_PRECISION = 1e-6  # of a tail's sum


class Shares(NamedTuple):
    """Each account's first share of each item, in order of item and time."""

    account: Ints
    item: Ints
    window_start: Ints  # the shares from here up to `window_end` lie within the window of this one
    window_end: Ints
    rivals: Floats  # the number of other shares of its item
    offsets: Ints  # by account, into `by_account`
    by_account: Ints
    activity: Ints  # by account: its class
    rates: Floats  # by class: its chance of being any one sharer


class Expected(NamedTuple):
    """How often an account would share the items of some shares: within their windows, and all."""

    near: float
    total: float


class Ceiling(NamedTuple):
    """What an account that shared every item of some shares could expect."""

    items: int
    near: float  # its mean chance of falling within the window


@kernel
def _own(shares: Shares, account: int) -> Ints:
    return shares.by_account[shares.offsets[account] : shares.offsets[account + 1]]


@inline
def _crowd(shares: Shares, share: int) -> int:
    others: int = shares.window_end[share] - shares.window_start[share] - 1
    return others


@inline
def _expected(shares: Shares, anchors: Ints, taken: Ints, rate: float) -> Expected:
    """`taken` is empty, or has for each anchor the places in its window that a group fills."""
    near = 0.0
    total = 0.0
    for at, share in enumerate(anchors):
        filled = taken[at] if len(taken) else 0
        places = shares.rivals[share] - filled
        if places:
            chance = -math.expm1(-rate * places)
            near += chance * (_crowd(shares, share) - filled) / places
            total += chance
    return Expected(near, total)


@inline
def _ceiling(shares: Shares, anchors: Ints, taken: Ints) -> Ceiling:
    near = 0.0
    for at, share in enumerate(anchors):
        filled = taken[at] if len(taken) else 0
        near += (_crowd(shares, share) - filled) / max(shares.rivals[share] - filled, 1)
    return Ceiling(len(anchors), near / len(anchors))


@inline
def _meetings(shares: Shares, anchors: Ints, other: int) -> tuple[int, int]:
    """The anchors' items that `other` shared within their windows, and outside them."""
    theirs = shares.by_account[shares.offsets[other] : shares.offsets[other + 1]]
    together = 0
    apart = 0
    at = 0
    for share in anchors:
        while at < len(theirs) and shares.item[theirs[at]] < shares.item[share]:
            at += 1
        if at < len(theirs) and shares.item[theirs[at]] == shares.item[share]:
            is_near = shares.window_start[share] <= theirs[at] < shares.window_end[share]
            together += is_near
            apart += not is_near
    return together, apart


@inline
def _mean(apart: int, expected: Expected) -> float:
    """A pair's taste for the same items multiplies what is expected.

    It has an exponential prior, and is learned from the items that they shared apart. It never
    counts as below 1: two who are always quick are seldom apart.
    """
    return expected.near * max((1 + apart) / (1 + expected.total - expected.near), 1.0)


@inline
def _chance_by_taste(together: int, apart: int, expected: Expected) -> float:
    """Doubt about the taste makes the count negative binomial."""
    shape = 1 + apart
    odds = _mean(apart, expected) / (_mean(apart, expected) + shape)
    if together * (1 - odds) <= shape * odds or odds <= 0:
        return 1.0
    ways = math.lgamma(together + shape) - math.lgamma(shape) - math.lgamma(together + 1)
    term = math.exp(ways + together * math.log(odds) + shape * math.log1p(-odds))
    total = term
    while term > _PRECISION * total:
        term *= odds * (together + shape) / (together + 1)
        together += 1
        total += term
    return min(total, 1.0)


@inline
def _chance_at_ceiling(together: int, ceiling: Ceiling) -> float:
    """From one above the mean, unequal chances have a lighter tail than their binomial has."""
    items, near = ceiling
    if together < items * near + 1:
        return 1.0
    ways = math.lgamma(items + 1) - math.lgamma(together + 1) - math.lgamma(items - together + 1)
    term = math.exp(ways + together * math.log(near) + (items - together) * math.log1p(-near))
    total = term
    while term > _PRECISION * total:
        term *= near / (1 - near) * (items - together) / (together + 1)
        together += 1
        total += term
    return total


@kernel
def _chance(together: int, apart: int, expected: Expected, ceiling: Ceiling) -> float:
    """Of so many meetings or more. No taste can do more than make a pair share every item."""
    return min(_chance_by_taste(together, apart, expected), _chance_at_ceiling(together, ceiling))


@kernel
def weigh_pairs(shares: Shares, firsts: Ints, seconds: Ints) -> tuple[Ints, Ints, Floats, Floats]:
    """Their meetings, items shared apart, expected meetings, and chance.

    Each pair is seen from both sides, and the side with the higher chance counts.
    """
    together = np.zeros(len(firsts), np.int64)
    apart = np.zeros(len(firsts), np.int64)
    means = np.zeros(len(firsts))
    chances = np.full(len(firsts), -1.0)
    for at in range(len(firsts)):
        together[at], apart[at] = _meetings(shares, _own(shares, firsts[at]), seconds[at])
        for one, other in ((firsts[at], seconds[at]), (seconds[at], firsts[at])):
            rate = shares.rates[shares.activity[other]]
            expected = _expected(shares, _own(shares, one), firsts[:0], rate)
            ceiling = _ceiling(shares, _own(shares, one), firsts[:0])
            chance = _chance(together[at], apart[at], expected, ceiling)
            if chance > chances[at]:
                chances[at] = chance
                means[at] = _mean(apart[at], expected)
    return together, apart, means, chances


class _Work(NamedTuple):
    counts: Ints  # by account
    met: Ints
    near: Floats  # by class of activity, or -1 if it is not yet known
    total: Floats


@kernel
def _work_for(shares: Shares) -> _Work:
    n = len(shares.activity)
    classes = len(shares.rates)
    return _Work(np.zeros(n, np.int32), np.empty(n, np.int32), np.empty(classes), np.empty(classes))


@inline
def _companions(
    shares: Shares, anchors: Ints, taken: Ints, above: int, cutoff: float, work: _Work
) -> int:
    """Put in `work.met` the accounts after `above` whose chance is under `cutoff`, and count them.

    Whoever meets the anchors twice does so outside the most crowded window too, so that one is
    never walked through.
    """
    skipped = anchors[0]
    for share in anchors:
        if _crowd(shares, share) > _crowd(shares, skipped):
            skipped = share
    n_met = 0
    for share in anchors:
        if share == skipped:
            continue
        for other in shares.account[shares.window_start[share] : shares.window_end[share]]:
            if other > above:
                work.met[n_met] = other
                n_met += not work.counts[other]
                work.counts[other] += 1

    for level in range(len(work.near)):
        work.near[level] = -1
    ceiling = _ceiling(shares, anchors, taken)
    n_kept = 0
    for other in work.met[:n_met]:
        at_most = work.counts[other] + 1
        work.counts[other] = 0
        level = shares.activity[other]
        if work.near[level] < 0:
            rate = shares.rates[level]
            work.near[level], work.total[level] = _expected(shares, anchors, taken, rate)
        expected = Expected(work.near[level], work.total[level])
        least_for_each = min(expected.near / (1 + expected.total), ceiling.near)
        if math.pow(least_for_each, 1.0 * at_most) > cutoff:
            continue
        together, apart = _meetings(shares, anchors, other)
        if together >= _FEWEST_TOGETHER and _chance(together, apart, expected, ceiling) <= cutoff:
            work.met[n_kept] = other
            n_kept += 1
    return n_kept


@kernel
def unlikely_pairs(shares: Shares, cutoff: float, first: int, count: int) -> tuple[Ints, Ints]:
    """For some accounts: how many later ones keep them company, and which."""
    work = _work_for(shares)
    counts = np.zeros(count, np.int64)
    seconds = np.empty(count, np.int32)
    filled = 0
    for account in range(first, first + count):
        anchors = _own(shares, account)
        if len(anchors) < _FEWEST_TOGETHER:
            continue
        found = _companions(shares, anchors, anchors[:0], account, cutoff, work)
        if filled + found > len(seconds):
            seconds = np.concatenate((seconds[:filled], np.empty(filled + 2 * found, np.int32)))
        for at in range(found):
            seconds[filled + at] = work.met[at]
        filled += found
        counts[account - first] = found
    return counts, seconds[:filled]


@kernel
def unlikely_companions(shares: Shares, anchors: Ints, taken: Ints, cutoff: float) -> Ints:
    """The accounts that keep company with some shares, which are in order of item."""
    work = _work_for(shares)
    return work.met[: _companions(shares, anchors, taken, -1, cutoff, work)].copy()


@kernel
def windows_of(times: Floats, offsets: Ints, window: float) -> tuple[Ints, Ints]:
    """For each share, the first of its item within `window`, and the one after the last."""
    starts = np.empty(len(times), np.int32)
    ends = np.empty(len(times), np.int32)
    for item in range(len(offsets) - 1):
        start = offsets[item]
        end = start
        for share in range(offsets[item], offsets[item + 1]):
            while times[share] - times[start] > window:
                start += 1
            while end < offsets[item + 1] and times[end] - times[share] <= window:
                end += 1
            starts[share] = start
            ends[share] = end
    return starts, ends
