"""The peer term along each node's history."""

from typing import NamedTuple

import numpy as np

from groundswell.models.adoption import Response
from groundswell.models.course_kernels import Course, integral, strength
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.kernel import filling, inline
from groundswell.runtime.signal_kernels import check_signals_at

_AT_ONCE = 512  # exposures


class Exposed(NamedTuple):
    """`Histories`, and the time over which they were observed."""

    by_item: Ints
    node: Ints
    activation: Ints
    starts: Ints
    since: Floats  # by exposure
    sources: Ints  # likewise, on a network without dates
    opens: Floats  # on a dated one
    closes: Floats
    times: Floats  # of the activations
    origins: Floats  # by item
    entry: Floats  # by node, or empty
    end: float
    step: float


@inline
def felt(course: Course, age: float, step: float) -> float:
    """The strength at an adoption, which lies anywhere in the `step` before its time."""
    return integral(course, age - step, age) / step if step else strength(course, age)


@inline
def at_risk(exposed: Exposed, item: int, record: int) -> tuple[float, float]:
    """From when until when a record's node could have adopted."""
    begin = exposed.origins[item]
    if len(exposed.entry):
        begin = max(begin, exposed.entry[exposed.node[record]])
    event = exposed.activation[record]
    return begin, exposed.times[event] if event >= 0 else exposed.end


class Ages(NamedTuple):
    """Of some exposures: when their nodes' time at risk began and ended. Each becomes what it gave
    over that time, and at its end."""

    young: Floats
    old: Floats
    ends: Ints  # by record


class Terms(NamedTuple):
    at_activation: Floats
    by_record: Floats  # summed over its time at risk


def ages_for(most_exposures: int) -> Ages:
    young, old = np.empty((2, _AT_ONCE + most_exposures))
    return Ages(young, old, np.empty(_AT_ONCE, np.int64))


@inline
def _counting(exposed: Exposed, tipping: int, record: int) -> tuple[int, int]:
    """The range of a record's exposures that count."""
    first = exposed.starts[np.uint64(record)]
    last = exposed.starts[np.uint64(record + 1)]
    if tipping:
        return min(last, first + tipping - 1), min(last, first + tipping)
    return first, last


@inline
def _add_some(
    exposed: Exposed,
    response: Response,
    degrees: Ints,
    course: Course,
    item: int,
    records: range,
    ages: Ages,
    terms: Terms,
) -> int:
    """For as many of the records as `ages` has room for. Gives their number."""
    count = 0
    taken = 0
    while taken < min(len(records), _AT_ONCE) and count < _AT_ONCE:
        record = records.start + taken
        first, last = _counting(exposed, response.tipping[degrees[record]], record)
        begin, stop = at_risk(exposed, item, record)
        for since in exposed.since[first:last]:
            ages.young[np.uint64(count)] = begin - since
            ages.old[np.uint64(count)] = stop - since
            count += 1
        ages.ends[taken] = count
        taken += 1
    for at in range(count):  # loops of their own become vector code
        ages.young[at] = integral(course, ages.young[at], ages.old[at])
    for at in range(count):
        ages.old[at] = felt(course, ages.old[at], exposed.step)
    first = 0
    for row, last in enumerate(ages.ends[:taken]):
        total = 0.0
        level = 0.0
        for at in range(np.uint64(first), np.uint64(last)):
            total += ages.young[at]
            level += ages.old[at]
        first = last
        record = records.start + row
        weight = response.weights[degrees[record]]
        terms.by_record[record] = total * weight
        if exposed.activation[record] >= 0:
            terms.at_activation[exposed.activation[record]] = level * weight
    return taken


@filling
def peer_exposure(
    exposed: Exposed,
    items: Ints,
    response: Response,
    degrees: Ints,
    course: Course,
    ages: Ages,
    to_the_end: Floats,
    terms: Terms,
) -> None:
    """Fill in the peer term. `response` goes by degree, and `degrees` by record.

    Most who are exposed never adopt. They all feel the same of one activation, `to_the_end`.
    """
    for item in range(len(exposed.origins)):
        times = exposed.times[items[item] : items[item + 1]]
        whole = to_the_end[items[item] : items[item + 1]]
        origin = exposed.origins[item]
        for at in range(len(times)):
            whole[at] = integral(course, origin - times[at], exposed.end - times[at])
        record = exposed.by_item[item]
        end = exposed.by_item[item + 1]
        alike_from = end if len(exposed.entry) else record + len(times)  # the adopters come first
        while record < alike_from:
            rows = range(record, alike_from)
            record += _add_some(exposed, response, degrees, course, item, rows, ages, terms)
        for record in range(alike_from, end):
            check_signals_at(record)
            first, last = _counting(exposed, response.tipping[degrees[record]], record)
            total = 0.0
            for source in exposed.sources[first:last]:
                total += to_the_end[np.uint32(source)]
            terms.by_record[record] = total * response.weights[degrees[record]]
