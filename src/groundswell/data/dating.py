"""What follows from the dates of a network's arcs."""

from dataclasses import replace

import numpy as np
import polars as pl

from groundswell.data.arcs import Arcs, flipped
from groundswell.data.columns import TIMETABLE, rows_at
from groundswell.data.listings import ARC, listings_of, with_listings
from groundswell.data.ties import ties_of
from groundswell.data.timetables import Timetables
from groundswell.errors import InputError, check_count
from groundswell.hints import Duration, Moment
from groundswell.runtime.arrays import plain
from groundswell.runtime.memory import require_memory

_BYTES_A_SPELL = 64  # while they are repeated


def timetables_of(arcs: Arcs) -> Timetables:
    if arcs.timetables is None:
        raise InputError(
            "The network has no dates. Name their columns when you read it, with since= and "
            "until=, or with time= and duration=."
        )
    return arcs.timetables


def with_spells(listings: pl.DataFrame, timetables: Timetables | None) -> pl.DataFrame:
    """A row for each spell, with `since` and `until` in place of the timetable."""
    if timetables is None:
        return listings
    owners, spells = timetables.rows(listings[TIMETABLE].to_numpy())
    return rows_at(listings.drop(TIMETABLE), owners).hstack(timetables.columns(spells))


def arcs_at(arcs: Arcs, time: Moment) -> Arcs:
    from groundswell.data.timetable_kernels import hold_at

    timetables = timetables_of(arcs)
    moment = timetables.clock.moment_from(timetables.span[0], time, "time")
    rows = listings_of(arcs)
    holding = hold_at(timetables.of(plain(rows[TIMETABLE], np.int32)), moment)
    return with_listings(arcs, rows.filter(holding).drop(TIMETABLE))


def aggregated(arcs: Arcs) -> Arcs:
    """Arcs that have no weights get the time for which they hold, if all of them end."""
    from groundswell.data.timetable_kernels import total_times

    timetables_of(arcs)
    rows = listings_of(arcs).drop(TIMETABLE)
    ties = ties_of(arcs)
    assert ties.timetables is not None and ties.timetable is not None
    totals = total_times(ties.timetables.of(ties.timetable), 0.0)
    if arcs.weights is None and np.isfinite(totals).all():
        rows = rows.with_columns(weight=totals[ties.of_listings])
    return with_listings(arcs, rows)


def repeated(arcs: Arcs, times: int, every: Duration | None) -> Arcs:
    timetables = timetables_of(arcs)
    times = check_count("The number of repeats", times, 1)
    if np.isinf(timetables.since).any() or np.isinf(timetables.until).any():
        raise InputError("Only a network whose edges all have a start and an end can be repeated.")
    first, last = timetables.span
    period = last - first if every is None else timetables.clock.duration(every, "every")
    if not last - first <= period < np.inf:
        raise InputError(
            f"every must be at least as long as the network lasts, which is {last - first:,.10g} "
            f"{'seconds' if timetables.clock.in_seconds else 'time units'}, but it is {every!r}."
        )
    spells = times * len(timetables.since)
    require_memory(_BYTES_A_SPELL * spells, f"A network of {spells:,} spells")
    return replace(arcs, timetables=timetables.repeated(times, period))


def while_returned(arcs: Arcs) -> Arcs:
    """Of arcs whose reverses are all there: each for the times at which that holds too."""
    from groundswell.data.timetable_kernels import common_spells

    own = timetables_of(arcs)
    united = arcs.dates_only
    rows = listings_of(arcs)
    keys = arcs.keys()
    back = np.searchsorted(keys, flipped(keys))[rows[ARC].to_numpy()]
    own_numbers = plain(rows[TIMETABLE], np.int32)
    theirs = timetables_of(united)
    their_numbers = united.spells.timetable[back]
    room = own.counts(own_numbers).sum() + theirs.counts(their_numbers).sum() + 1
    offsets, since, until = common_spells(own.of(own_numbers), theirs.of(their_numbers), int(room))
    rows = rows.filter(np.diff(offsets) > 0)
    rows = rows.with_columns(pl.Series(TIMETABLE, np.arange(rows.height, dtype=np.int32)))
    common = Timetables(np.unique(offsets), since, until, own.clock)
    return with_listings(arcs.dated_by(common), rows)
