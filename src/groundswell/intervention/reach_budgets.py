"""Seeds for IC and LT within a budget, from reverse-reachable sets."""

import numpy as np

from groundswell.intervention.coverage import Coverage
from groundswell.intervention.plan import Choice
from groundswell.intervention.purse import Filler, Purse, proposals, swaps
from groundswell.intervention.sampling import Sampling, regret
from groundswell.results.words import plans as words
from groundswell.runtime.arrays import Floats, Ints

_LEVELLED = 0.006  # as in `reach`, but lower: the search flatters its choice more than greed does
_FEWEST_ENTRIES = 1_000_000  # the halves only try greed, and may agree where the search would not
_TRIES = (2, 30)  # of openings, and of swaps in a round: at least and at most
_BUDGET = 3e7  # entries, over all of them
_MOST_ROUNDS = 4


def select_within(sampling: Sampling, purse: Purse, candidates: Ints) -> Choice:
    """Grow a sample until each half's greedy choice does nearly as well on the other."""
    sample = sampling.sample("sets")
    worth_a_look = 0
    for _ in sampling.growing(sample):
        is_full = sampling.is_full(sample)
        size = sample.n_entries + sample.n_sets
        if size < max(worth_a_look, _FEWEST_ENTRIES) and not is_full:
            continue
        worth_a_look = size * 3 // 2
        coverage = Coverage(sample, candidates)
        one, other = (_greedy(coverage, purse, half) for half in (0, 1))
        is_done = regret(coverage, one, other) <= _LEVELLED * coverage.covered(one)
        if is_done or is_full:
            break
    tries = int(np.clip(_BUDGET // (sample.n_entries + len(purse.costs)), *_TRIES))
    chosen = _best_within(coverage, purse, tries)
    method = words.by_sampling(sample.n_sets, was_cut_short=not is_done)
    return Choice(chosen, method, sampling.fresh_gains(chosen, sample.n_sets))


def rough_within(sampling: Sampling, purse: Purse, candidates: Ints) -> Ints:
    """From one small sample, by gain per price."""
    sample = sampling.sample("sets")
    for _ in sampling.growing(sample):
        if sampling.is_full(sample) or 2 * (sample.n_entries + sample.n_sets) > _FEWEST_ENTRIES:
            break
    return _greedy(Coverage(sample, candidates), purse, None)


def _greedy(coverage: Coverage, purse: Purse, half: int | None) -> Ints:
    return _filler(coverage, purse, half)(coverage.listed[:0], coverage.listed, purse.prices)


def _filler(coverage: Coverage, purse: Purse, half: int | None) -> Filler:
    def fill(beginning: Ints, among: Ints, prices: Floats) -> Ints:
        offers = coverage.offers(among, prices[among], purse.costs[among])
        added = coverage.buy(offers, purse.left_after(beginning), beginning, half)
        chosen = np.append(beginning, added).astype(np.int32)
        return chosen if len(chosen) else among[:1]  # if nobody covers anything

    return fill


def _best_within(coverage: Coverage, purse: Purse, tries: int) -> Ints:
    candidates = coverage.listed
    fill = _filler(coverage, purse, None)
    openings = candidates[np.argsort(-coverage.counts[candidates], kind="stable")[:tries]]
    best = max(proposals(fill, purse, candidates, openings), key=coverage.covered)
    for _ in range(_MOST_ROUNDS):
        varied = max([best, *swaps(fill, purse, candidates, best, tries)], key=coverage.covered)
        if varied is best:
            break
        best = varied
    return best
