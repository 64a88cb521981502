"""Tables with one row a time."""

from dataclasses import replace

import polars as pl

from groundswell.hints import Column
from groundswell.tables import names
from groundswell.tables.calendars import with_joined_dates
from groundswell.tables.cells import numbers_of
from groundswell.tables.table import Table
from groundswell.tables.times import times_of


def count_series(
    table: Table, time: Column | None, count: Column | None, time_format: str | None
) -> tuple[pl.Series, pl.Series]:
    """The times, and the counts under their own header."""
    count = None if count is None else table.column(count, "count")
    if time is None:
        table = with_joined_dates(table)
    counts = table.find("count", count, names.COUNT.__contains__)
    times = table.find_time(time, [counts])
    if (times is None or counts is None) and len(table.others(())) != 2:
        raise table.missing("time" if times is None else "count")
    times = times or table.others([counts])[0]
    counts = counts or table.others([times])[0]
    whole_numbers = replace(table, points_may_group=table.is_text)
    return times_of(table, times, time_format), numbers_of(whole_numbers, counts).alias(counts)
