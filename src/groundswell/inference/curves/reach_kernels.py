"""The chance that an SIR outbreak gets so far, from the order of its infections and recoveries."""

import numpy as np

from groundswell.runtime.kernel import kernel


@kernel
def chance_to_reach(r0: float, population: float, first: int, total: int) -> float:
    """That `first` cases lead to `total` or more, themselves included."""
    chances = np.zeros(total + 1)  # by the number of current cases, just after an infection
    chances[first] = 1
    for cases in range(first, total):
        pressure = r0 * max(1 - cases / population, 0)
        infects = pressure / (1 + pressure)
        passing = 0.0
        for current in range(cases, 0, -1):
            passing = passing * (1 - infects) + chances[current]
            chances[current + 1] = passing * infects
        chances[1] = 0
    return float(chances.sum())
