"""When people came to be at risk, and bands of the time since."""

from dataclasses import dataclass

import numpy as np

from groundswell.runtime.arrays import Floats, Ints

# Quantiles of the adopters' waits. They crowd at the top, where a fading interest has its tail.
_BAND_SHARES = (0.15, 0.3, 0.45, 0.6, 0.72, 0.82, 0.9, 0.95, 0.98)
_BAND_SHARES_WITH_ITEMS = (0.1, 0.3, 0.6)  # as every kind of item multiplies the work


@dataclass(frozen=True, eq=False)
class Bands:
    entry: Floats  # by node, on the log's clock
    waits: Floats  # the time since entry at which each band begins; the last never ends

    @classmethod
    def of(cls, entry: Floats, waited: Floats, has_items: bool) -> "Bands":
        """`waited` is the time from entry to adoption, of those whose entry is known."""
        shares = _BAND_SHARES_WITH_ITEMS if has_items else _BAND_SHARES
        inner = np.quantile(waited, shares, method="lower") if len(waited) else waited
        return cls(entry, np.unique([0.0, *inner]))

    def edges(self, nodes: Ints | slice = slice(None)) -> Floats:
        """By node: the times at which its bands begin, and infinity."""
        edges: Floats = self.entry[nodes, None] + np.append(self.waits, np.inf)
        return edges

    def band_at(self, nodes: Ints, times: Floats) -> Ints:
        """A time on an edge belongs to the band that ends there."""
        bands: Ints = (self.edges(nodes)[:, 1:] < times[:, None]).sum(axis=1)
        return bands


def time_in_period(origins: Floats, youngest: float, oldest: float, times: Floats) -> Floats:
    """Up to each of `times`: how long items with these sorted `origins` spent between two ages."""
    running = np.append(0, np.cumsum(origins - origins[0]))

    def spent_beyond(age: float) -> Floats:
        reached = np.searchsorted(origins, times - age)
        spent: Floats = reached * (times - age - origins[0]) - running[reached]
        return spent

    return spent_beyond(youngest) - spent_beyond(oldest)
