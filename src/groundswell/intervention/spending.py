"""Seeds or blocks within a budget."""

from groundswell.intervention.plan import Choice
from groundswell.intervention.purse import Filler, Limit, Purse, distinct, proposals, swaps
from groundswell.intervention.races import every_choice, winner
from groundswell.intervention.trials import Trial
from groundswell.results.words import plans as words
from groundswell.runtime.arrays import Ints
from groundswell.runtime.runner import Workers

_SWAPS = 3
FILLS = 3 + _SWAPS  # that `by_filling` makes, at most


def by_enumeration(
    trial: Trial, limit: Limit, candidates: Ints, rng: int, workers: Workers
) -> Choice | None:
    """The best of all ways to spend a budget, unless there are too many to try."""
    choices = every_choice(trial, limit, candidates) if isinstance(limit, Purse) else None
    if choices is None:
        return None
    return Choice(winner(trial, choices, rng, workers), words.BY_ENUMERATION)


def by_filling(
    trial: Trial,
    fill: Filler,
    purse: Purse,
    candidates: Ints,
    rival: Ints,
    rng: int,
    workers: Workers,
) -> Ints:
    """Fill the purse in a few ways, set them against `rival`, and vary the best."""
    choices = proposals(fill, purse, candidates, candidates[:0])
    if len(rival) and purse.left_after(rival) >= 0:
        choices.insert(0, rival)
    best = winner(trial, choices, rng, workers)
    varied = distinct([best, *swaps(fill, purse, candidates, best, _SWAPS)])
    return winner(trial, varied, rng, workers)
