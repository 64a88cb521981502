"""The factors whose product is the background. A new one is one more `Factor` in the list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from groundswell.data.network import Network
from groundswell.inference.hazards.cohort import Cohort
from groundswell.inference.hazards.factor_kernels import Prior, Product
from groundswell.runtime.arrays import Floats, Ints, dense_ranks, offsets_of

_MOST_SCORES = 2000  # beyond these, neighbouring numbers share their mean, which is far quicker
_MOST_DEGREE_CLASSES = 23  # the last holds everyone from 1,024 up


@dataclass(frozen=True, eq=False)
class Factor:
    """Multiplies the background of each cell, or of each node, by the value of its level."""

    name: str
    levels: Ints
    prior: Prior = Prior.SHRUNK
    scores: Floats | None = None  # by level, for a factor that is exp(slope × score)

    @property
    def n_levels(self) -> int:
        return int(self.levels.max()) + 1


def cell_factors(cohort: Cohort) -> list[Factor]:
    """A course over time, a level for each community, and each community's own ups and downs."""
    cells = np.arange(cohort.n_periods * cohort.n_communities)
    period, community = np.divmod(cells, cohort.n_communities)
    return [
        Factor("period", period, Prior.FREE),
        Factor("community", community),
        Factor("local", cells, Prior.SPARSE),
    ]


def spell_factors(cohort: Cohort, of_nodes: Sequence[Factor]) -> list[Factor]:
    """Those of the nodes and, with entries, one for the time since."""
    if cohort.bands is None:
        return list(of_nodes)
    bands = np.tile(np.arange(cohort.n_bands), cohort.n_nodes)
    repeated = [replace(each, levels=each.levels.repeat(cohort.n_bands)) for each in of_nodes]
    return [*repeated, Factor("since entry", bands)]


def degree_factor(net: Network) -> Factor:
    """Classes that widen with the degree: 0, 1, 2, 3, 4-5, 6-7, 8-11, ..."""
    classes = np.floor(2 * np.log2(net.in_degrees.clip(0.5))).astype(int) + 2
    return Factor("degree", dense_ranks(classes.clip(max=_MOST_DEGREE_CLASSES - 1)))


def numeric_factor(name: str, numbers: Floats) -> Factor:
    """Changes the background by the same ratio for each unit of a node's number."""
    centred = numbers - numbers.mean()
    scores, levels = np.unique(centred, return_inverse=True)
    if len(scores) > _MOST_SCORES:
        levels = levels * _MOST_SCORES // len(scores)
        scores = np.bincount(levels, centred) / np.bincount(levels)
    return Factor(name, levels, Prior.SLOPE, scores)


def product_of(factors: Sequence[Factor], units: Ints) -> Product:
    """The factors as the kernels take them, at the cells or nodes `units`, with all values 1."""
    offsets = offsets_of(np.array([factor.n_levels for factor in factors]))
    places = np.empty((len(factors), len(units)), np.uint32)
    scores = np.zeros(offsets[-1])
    for row, factor in enumerate(factors):
        places[row] = offsets[row] + factor.levels[units]
        if factor.scores is not None:
            scores[offsets[row] : offsets[row + 1]] = factor.scores
    return Product(
        places=places,
        offsets=offsets,
        priors=np.array([factor.prior for factor in factors], np.int64),
        scores=scores,
        values=np.ones(offsets[-1]),
        tuning=np.zeros(len(factors)),
    )
