"""Adoptions and time at risk, by how people stood towards their neighbours."""

from typing import NamedTuple

import numpy as np

from groundswell.inference.hazards.peer_kernels import Exposed, at_risk
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.kernel import filling, inline
from groundswell.runtime.signal_kernels import check_signals_at

ADOPTIONS, TIME = range(2)


class Tallies(NamedTuple):
    """Each has the two rows above, and covers only those who have been exposed."""

    by_number: Floats  # of active neighbours, from 1
    by_share: Floats  # of neighbours who are active, in equal steps
    by_age: Floats  # of the latest exposure


@inline
def _add(tally: Floats, column: int, adoptions: float, time: float) -> None:
    column = min(column, tally.shape[1] - 1)
    tally[ADOPTIONS, column] += adoptions
    tally[TIME, column] += time


@inline
def tally_stretch(
    tallies: Tallies,
    ages: Floats,
    level: int,
    share: float,
    young: float,
    old: float,
    adopts: float,
) -> None:
    """A time at one level, between two ages of the latest exposure."""
    time = max(old - young, 0.0)
    _add(tallies.by_number, level - 1, adopts, time)
    _add(tallies.by_share, int(np.ceil(share * tallies.by_share.shape[1] - 1e-9)) - 1, adopts, time)
    for column in range(len(ages) - 1):
        within = min(old, ages[column + 1]) - max(young, ages[column])
        is_last = ages[column] < old <= ages[column + 1]
        _add(tallies.by_age, column, adopts * is_last, max(within, 0.0))


@filling
def tally_exposed(exposed: Exposed, degrees: Ints, ages: Floats, tallies: Tallies) -> None:
    """`ages` are the edges of the columns of `by_age`."""
    for item in range(len(exposed.origins)):
        for record in range(exposed.by_item[item], exposed.by_item[item + 1]):
            check_signals_at(record)
            begin, stop = at_risk(exposed, item, record)
            first = exposed.starts[record]
            last = exposed.starts[record + 1]
            for at in range(first, last if stop > begin else first):
                since = exposed.since[at]
                young = max(begin - since, 0.0)
                old = (exposed.since[at + 1] if at + 1 < last else stop) - since
                adopts = 1.0 * ((at + 1 == last) & (exposed.activation[record] >= 0))
                level = at + 1 - first
                share = level / degrees[exposed.node[record]]
                tally_stretch(tallies, ages, level, share, young, old, adopts)
