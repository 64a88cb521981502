"""Whom the report would seed or block: the best of several quick rules, by simulation.

The search of `choose_seeds` takes thousands of runs. This takes a few hundred, on any network.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.forecasting.effects import Effects, effects_of
from groundswell.hints import Id
from groundswell.intervention.candidates import baselines, eligible
from groundswell.intervention.search import promises_of
from groundswell.intervention.trials import Trial
from groundswell.reporting.study import Study
from groundswell.results.estimates import Estimate, mean_of
from groundswell.runtime.arrays import Ints
from groundswell.runtime.streams import key_for
from groundswell.simulation.starts import set_up
from groundswell.simulation.state import NOBODY

CHOICES = 5
_SECONDS_A_RULE = 0.03
_FEWEST_RUNS = 6
_MOST_RUNS = 2000
_MORE_FOR_GAINS = 8  # times the runs of a rule, for each of the three futures that are compared
_FEWEST_FOR_GAINS = 16
_MOST_FOR_GAINS = 800
_RANDOM = "random"


class Pick(NamedTuple):
    nodes: list[Id]
    gain: Estimate  # in the fitted model's trial runs, which flatter the winner
    beats_random: bool  # clearly, in those runs
    rules: pl.DataFrame  # each `rule`, with its gain as a `share_of_best`


class Advice(NamedTuple):
    seeding: Pick
    blocking: Pick
    effects: Effects


def advise(study: Study) -> Advice:
    """For the log's item, or for a new one if it has several."""
    net, log = study.both
    why = study.explanation
    horizon = study.outlook.horizon
    setup = set_up(net, why.model, [], None if study.has_many_items else log, horizon)
    trial = Trial(setup, blocks=False)
    affordable = 1
    if not study.outlook.is_large:  # or the pilot alone would cost more than it can allow
        affordable = trial.affordable_runs(NOBODY, _SECONDS_A_RULE, 1, _MOST_RUNS)
    race = _Race(study, trial, max(affordable, _FEWEST_RUNS))
    seeding = race.best(trial)
    blocking = race.best(Trial(setup, blocks=True))
    futures = None if study.has_many_items else study.forecast.futures
    runs = int(np.clip(_MORE_FOR_GAINS * affordable, _FEWEST_FOR_GAINS, _MOST_FOR_GAINS))
    effects = effects_of(
        why, futures, horizon, seeding.nodes, blocking.nodes, study.rng, study.workers, runs
    )
    return Advice(seeding, blocking, effects)


class _Race:
    """Every choice meets the same chances, and none is run twice."""

    def __init__(self, study: Study, trial: Trial, runs: int) -> None:
        self._study = study
        self._runs = runs
        self._reach = trial.reach(NOBODY, key_for(study.rng, "shortlist"), runs)
        self._candidates, _ = eligible(trial.setup, None, None, CHOICES, None, None)
        self._simple = baselines(trial.setup.net, self._candidates, CHOICES, study.rng)
        (self._left_alone,) = self._sizes(trial, [NOBODY])

    def _sizes(self, trial: Trial, choices: list[Ints]) -> Ints:
        key = key_for(self._study.rng, "rules")
        return trial.compare(choices, key, self._runs, self._study.workers)

    def _proposals(self, trial: Trial) -> dict[str, Ints]:
        """A large network affords only the likeliest rule, and its null."""
        promises = list(promises_of(trial, self._reach).items())
        simple = self._simple
        if self._study.outlook.is_large:
            promises = promises[:1]
            simple = {_RANDOM: simple[_RANDOM]}
        candidates = self._candidates
        return {
            rule: candidates[np.argsort(-promise[candidates], kind="stable")[:CHOICES]]
            for rule, promise in promises
        } | simple

    def best(self, trial: Trial) -> Pick:
        proposals = self._proposals(trial)
        rules = list(proposals)
        sets = np.sort(list(proposals.values()))
        distinct, places = np.unique(sets, axis=0, return_inverse=True)
        gains = trial.sign * (self._sizes(trial, list(distinct))[places] - self._left_alone)
        means = gains.mean(axis=1)
        best = int(means.argmax())
        shares = means / means[best] if means[best] > 0 else np.full(len(means), np.nan)
        table = pl.DataFrame({"rule": rules, "share_of_best": shares}, nan_to_null=True)
        return Pick(
            nodes=trial.setup.net.labels.name(proposals[rules[best]]).to_list(),
            gain=mean_of(gains[best]),
            beats_random=mean_of(gains[best] - gains[rules.index(_RANDOM)]).sign > 0,
            rules=table.sort("share_of_best", descending=True, maintain_order=True),
        )
