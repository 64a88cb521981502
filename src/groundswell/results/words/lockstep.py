"""Accounts in lockstep. These sentences never accuse."""

import polars as pl

from groundswell.results.words.numbers import counted
from groundswell.results.words.times import duration
from groundswell.tables.clock import Clock


def summary(
    pairs: pl.DataFrame, groups: pl.DataFrame, accounts: int, window: float, clock: Clock
) -> str:
    habit = (
        f"shared the same items within {duration(clock, window)} more often than their activity "
        "and the items' timing explain"
    )
    among = f"Among {counted(accounts, 'account')}"
    if pairs.is_empty():
        return f"{among}, no pair {habit}. Accounts that met only a few times would go unnoticed."
    largest = groups.row(0, named=True)
    return (
        f"{among}, {counted(pairs.height, 'pair')} {habit}. They form "
        f"{counted(groups.height, 'group')}; the largest has {largest['size']:,} accounts, "
        f"who met on {counted(largest['items'], 'item')}. Up to one pair in twenty may be chance. "
        "This shows timing, and not intent: accounts that follow one feed, use one scheduling "
        "tool, or are always among the first, look the same."
    )
