"""Look-ups in many short tables at once."""

import numpy as np

from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.draw_kernels import first_above
from groundswell.runtime.kernel import kernel


@kernel
def running_totals(
    offsets: Ints, times: Floats, totals: Floats, step: float, items: Ints, moments: Floats
) -> Floats:
    """The total of `items[row]` at each of `moments[row]`.

    What was recorded at a time is spread evenly over the `step` before it, or the time since the
    last record if that is shorter.
    """
    found = np.zeros(moments.shape)
    for row in range(len(items)):
        first = offsets[items[row]]
        own_times = times[first : offsets[items[row] + 1]]
        for column in range(moments.shape[1]):
            moment = moments[row, column]
            passed = first_above(own_times, 0, len(own_times), moment)
            total = totals[first + passed - 1] if passed else 0.0
            if passed < len(own_times) and own_times[passed] - moment < step:
                gap = own_times[passed] - own_times[passed - 1] if passed else step
                begun = 1 - (own_times[passed] - moment) / min(step, gap)
                total += begun * (totals[first + passed] - total)
            found[row, column] = total
    return found


@kernel
def interpolate_rows(wanted: Floats, across: Floats, values: Floats) -> Floats:
    """`numpy.interp` for each row. An array with a single row serves for all."""
    lengths = (len(wanted), len(across), len(values))
    n_rows = max(lengths) if min(lengths) else 0
    found = np.empty((n_rows, wanted.shape[1]))
    for row in range(n_rows):
        own_across = across[row % len(across)]
        own_values = values[row % len(values)]
        for column in range(wanted.shape[1]):
            point = wanted[row % len(wanted), column]
            right = first_above(own_across, 0, len(own_across), point)
            if right == 0 or right == len(own_across):
                found[row, column] = own_values[max(right - 1, 0)]
                continue
            left = right - 1
            share = (point - own_across[left]) / (own_across[right] - own_across[left])
            found[row, column] = own_values[left] + share * (own_values[right] - own_values[left])
    return found
