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
from groundswell.runtime.arrays import Floats, Ints
from groundswell.runtime.streams import key_for
from groundswell.simulation.starts import set_up
from groundswell.simulation.state import NOBODY

CHOICES = 5
_SECONDS_A_RULE = 0.05
_FEWEST_RUNS = 6
_MOST_RUNS = 2000
_SECONDS_FOR_GAINS = 0.3  # of each of the three futures that are compared
_FEWEST_FOR_GAINS = 20
_MOST_FOR_GAINS = 800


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
    runs = trial.affordable_runs(NOBODY, _SECONDS_A_RULE, _FEWEST_RUNS, _MOST_RUNS)
    reach = trial.reach(NOBODY, key_for(study.rng, "shortlist"), runs)
    candidates, _ = eligible(setup, None, None, CHOICES, None, None)
    simple = baselines(setup.net, candidates, CHOICES, study.rng)

    def pick(trial: Trial) -> Pick:
        promising = {
            rule: candidates[_highest(promise[candidates])]
            for rule, promise in promises_of(trial, reach).items()
        }
        return _best(trial, promising | simple, runs, study)

    seeding = pick(trial)
    blocking = pick(Trial(setup, blocks=True))
    effects = effects_of(
        why,
        None if study.has_many_items else study.forecast.futures,
        horizon,
        seeding.nodes,
        blocking.nodes,
        study.rng,
        study.workers,
        trial.affordable_runs(NOBODY, _SECONDS_FOR_GAINS, _FEWEST_FOR_GAINS, _MOST_FOR_GAINS),
    )
    return Advice(seeding, blocking, effects)


def _highest(promise: Floats) -> Ints:
    return np.argsort(-promise, kind="stable")[:CHOICES]


def _best(trial: Trial, rules: dict[str, Ints], runs: int, study: Study) -> Pick:
    choices = list(rules.values())
    sizes = trial.compare([NOBODY, *choices], key_for(study.rng, "rules"), runs, study.workers)
    gains = trial.sign * (sizes[1:] - sizes[0])
    means = gains.mean(axis=1)
    best = int(means.argmax())
    shares = means / means[best] if means[best] > 0 else np.full(len(means), np.nan)
    table = pl.DataFrame({"rule": list(rules), "share_of_best": shares}, nan_to_null=True)
    return Pick(
        nodes=trial.setup.net.labels.name(choices[best]).to_list(),
        gain=mean_of(gains[best]),
        beats_random=mean_of(gains[best] - gains[list(rules).index("random")]).sign > 0,
        rules=table.sort("share_of_best", descending=True, maintain_order=True),
    )
