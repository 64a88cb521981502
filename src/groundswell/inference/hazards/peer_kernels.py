"""The peer term along each node's history."""

from typing import NamedTuple

import numpy as np

from groundswell.models.adoption import Response
from groundswell.models.course_kernels import Course, integral, strength
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.kernel import inline, kernel
from groundswell.runtime.signal_kernels import check_signals_at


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


@kernel
def peer_exposure(
    exposed: Exposed,
    response: Response,
    course: Course,
    to_the_end: Floats,
    at_activation: Floats,
    by_node: Floats,
) -> None:
    """Fill in the peer term at each activation, and add up each node's integral of it.

    Most who are exposed never adopt. They all feel the same of one activation, `to_the_end`.
    """
    for item in range(len(exposed.origins)):
        for record in range(exposed.by_item[item], exposed.by_item[item + 1]):
            check_signals_at(record)
            node = exposed.node[record]
            event = exposed.activation[record]
            first = exposed.starts[record]
            last = exposed.starts[record + 1]
            if response.tipping[node]:
                last = min(last, first + response.tipping[node])
                first += response.tipping[node] - 1
            begin, stop = at_risk(exposed, item, record)
            total = 0.0
            level = 0.0
            if event < 0 and not len(exposed.entry):
                for at in range(first, last):
                    total += to_the_end[np.uint32(exposed.sources[np.uint64(at)])]
            else:
                for at in range(first, last):
                    since = exposed.since[np.uint64(at)]
                    total += integral(course, begin - since, stop - since)
                    if event >= 0:
                        level += felt(course, stop - since, exposed.step)
            by_node[node] += total * response.weights[node]
            if event >= 0:
                at_activation[event] = level * response.weights[node]
                time = exposed.times[event]  # an item's adopters come before its other records
                to_the_end[event] = integral(course, begin - time, exposed.end - time)
