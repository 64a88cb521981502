"""The best of several whole choices, by simulation."""

import math
from itertools import islice

import numpy as np

from groundswell.intervention.purse import Purse
from groundswell.intervention.trials import Trial
from groundswell.runtime.arrays import Ints
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import key_for

_SECONDS_A_ROUND = 0.2
_FEWEST_RUNS = 32
_MOST_RUNS = 20_000
_MOST_ENUMERATED = 1500  # choices
_MOST_CANDIDATES = 64  # for enumerating
_RUNS_FOR_EACH = 100  # that a first round must afford


def winner(trial: Trial, choices: list[Ints], rng: int, workers: Workers) -> Ints:
    """Each round drops the worse half. Earlier choices win ties."""
    affordable = trial.affordable_runs(choices[0], _SECONDS_A_ROUND, 1, 10**9)
    totals = np.zeros(len(choices))
    stage = 0
    while len(choices) > 1:
        runs = int(np.clip(affordable // len(choices), _FEWEST_RUNS, _MOST_RUNS))
        sizes = trial.compare(choices, key_for(rng, "race", stage), runs, workers)
        totals += trial.sign * sizes.mean(axis=1) * runs
        survivors = math.ceil(len(choices) / 2) if trial.is_random else 1
        kept = np.sort(np.argsort(-totals, kind="stable")[:survivors])
        choices = [choices[index] for index in kept]
        totals = totals[kept]
        stage += 1
    return choices[0]


def every_choice(trial: Trial, purse: Purse, candidates: Ints) -> list[Ints] | None:
    """Unless there are too many to try."""
    if len(candidates) > _MOST_CANDIDATES:
        return None
    choices = list(islice(purse.full_choices(candidates), _MOST_ENUMERATED + 1))
    if len(choices) > _MOST_ENUMERATED:
        return None
    if not trial.is_random:
        return choices
    affordable = trial.affordable_runs(choices[0], _SECONDS_A_ROUND, 1, 10**9)
    return choices if _RUNS_FOR_EACH * len(choices) <= affordable else None
