"""Seeds for IC and LT within a budget, from reverse-reachable sets."""

import numpy as np

from groundswell.intervention.plan import Choice
from groundswell.intervention.purse import Purse, proposals, swaps
from groundswell.intervention.reach import LEVELLED, Sampling
from groundswell.intervention.reach_sets import Sample
from groundswell.results.words import plans as words
from groundswell.runtime.arrays import Ints

_TRIES = (2, 30)  # of openings, and of swaps in a round: at least and at most
_BUDGET = 3e7  # entries, over all of them
_MOST_ROUNDS = 4


def select_within(sampling: Sampling, purse: Purse, candidates: Ints) -> Choice:
    """Double two independent samples until each one's choice does nearly as well on the other."""
    one = sampling.sample("sets", 0)
    other = sampling.sample("sets", 1)
    total = sampling.first_size
    while True:
        one.grow_to(total)
        other.grow_to(total)
        chosen = _best_within(one, purse, candidates)
        rival = _best_within(other, purse, candidates)
        gains = other.gains(chosen)
        regret = one.gains(chosen).sum() - one.gains(rival).sum()
        regret += other.gains(rival).sum() - gains.sum()
        is_done = regret <= LEVELLED * gains.sum()
        if is_done or sampling.is_full(one, other):
            break
        total *= 2
    method = words.by_sampling(2 * total, was_cut_short=not is_done)
    return Choice(chosen, method, gains / total * sampling.total_value)


def rough_within(sampling: Sampling, purse: Purse, candidates: Ints) -> Ints:
    """From one small sample, by gain per price."""
    sample = sampling.sample("sets")
    sample.grow_to(sampling.first_size)
    return sample.filler(purse, candidates)(candidates[:0], candidates, purse.prices)


def _best_within(sample: Sample, purse: Purse, candidates: Ints) -> Ints:
    fill = sample.filler(purse, candidates)
    tries = int(np.clip(_BUDGET // (sample.n_entries + len(purse.costs)), *_TRIES))
    openings = candidates[np.argsort(-sample.counts[candidates], kind="stable")[:tries]]

    def covered(choice: Ints) -> int:
        return int(sample.gains(choice).sum())

    best = max(proposals(fill, purse, candidates, openings), key=covered)
    for _ in range(_MOST_ROUNDS):
        varied = max([best, *swaps(fill, purse, candidates, best, tries)], key=covered)
        if varied is best:
            break
        best = varied
    return best
