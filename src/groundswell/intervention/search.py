"""Choosing by simulation, for any model. It comes with no guarantee."""

import math

import numpy as np

from groundswell.data.network import prepared
from groundswell.intervention.candidates import baselines
from groundswell.intervention.plan import Choice
from groundswell.intervention.purse import Limit, Purse, stepwise
from groundswell.intervention.spending import FILLS, by_filling
from groundswell.intervention.trials import Trial
from groundswell.results.words import plans as words
from groundswell.runtime.arrays import Floats, Ints, flags_at
from groundswell.runtime.progress import progress
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import key_for
from groundswell.simulation.setup import Setup
from groundswell.simulation.state import NOBODY

_HALVINGS = 5
_SHORTLIST = 2**_HALVINGS
_SECONDS_A_STEP = 0.5
_FEWEST_RUNS = 2
_MOST_RUNS = 4000  # in a first round; more would tell apart only what does not matter
_FEWEST_FINAL_RUNS = 32
_NEARBY = 3  # steps


class Search:
    """Adds one node at a time. Each round drops half of a shortlist, and doubles the runs."""

    def __init__(self, trial: Trial, usual: Ints, share: float, rng: int, workers: Workers) -> None:
        """`usual` is a choice of about the final size. A step gets `share` of the usual time."""
        self._trial = trial
        self._rng = rng
        self._workers = workers
        seconds = share * _SECONDS_A_STEP / (_HALVINGS * _SHORTLIST)
        costliest = NOBODY if trial.blocks else usual
        self._runs = trial.affordable_runs(costliest, seconds, _FEWEST_RUNS, _MOST_RUNS)

    def choose(self, candidates: Ints, k: int) -> Ints:
        chosen = NOBODY
        with progress("Searching", k) as show:
            for step in range(k):
                best = self.best(chosen, candidates[~np.isin(candidates, chosen)], None)
                chosen = np.append(chosen, best).astype(np.int32)
                show(step + 1)
        return chosen

    def best(self, chosen: Ints, candidates: Ints, prices: Floats | None) -> int:
        trial = self._trial
        reach = trial.reach(chosen, key_for(self._rng, "shortlist"), 4 * self._runs)
        options = _shortlist(trial, candidates, reach, prices)
        totals = np.zeros(len(options))
        stage = 0
        while len(options) > 1:
            choices = [np.append(chosen, option) for option in options]
            choices += [] if prices is None else [chosen]
            key = key_for(self._rng, "search", len(chosen) * _HALVINGS + stage)
            sizes = trial.compare(choices, key, self._runs * 2**stage, self._workers)
            gains = trial.sign * sizes.mean(axis=1) * 2**stage
            totals += gains if prices is None else (gains[:-1] - gains[-1]) / prices[options]
            survivors = (len(options) + 1) // 2 if trial.is_random else 1
            kept = np.sort(np.argsort(-totals, kind="stable")[:survivors])
            options = options[kept]
            totals = totals[kept]
            stage += 1
        return int(options[0])


def _shortlist(trial: Trial, candidates: Ints, reach: Floats, prices: Floats | None) -> Ints:
    """The best by each promise in turn. Earlier ones win ties, which decides where none helps."""
    promises = list(promises_of(trial, reach).values())
    if trial.worth is not None:
        promises += [promise * _worth_nearby(trial.setup, trial.worth) for promise in promises]
    if prices is not None:
        promises = [promise / prices for promise in promises]
    rankings = [
        np.argsort(-promise[candidates], kind="stable")[:_SHORTLIST] for promise in promises
    ]
    in_turn = np.column_stack(rankings).ravel().tolist()
    return np.asarray(candidates[list(dict.fromkeys(in_turn))[:_SHORTLIST]])


def promises_of(trial: Trial, reach: Floats) -> dict[str, Floats]:
    """Rough scores of what choosing each node would do. `reach` is its chance of being reached."""
    return (_block_promises if trial.blocks else _seed_promises)(trial.setup, reach)


def _worth_nearby(setup: Setup, worth: Floats) -> Floats:
    adjacency = prepared(setup.net, "pattern", setup.net.arcs.pattern)
    for _ in range(_NEARBY):
        worth = (worth + adjacency @ worth) / (1 + setup.net.arcs.degrees)
    return worth


def _block_promises(setup: Setup, reach: Floats) -> dict[str, Floats]:
    adjacency = prepared(setup.net, "pattern", setup.net.arcs.pattern)
    is_source = flags_at(setup.active_at_start, setup.net.n_nodes).astype(float)
    passed_on = reach * (1 + adjacency @ (reach - is_source).clip(0))
    sources_heard = adjacency.T @ is_source
    return {"next to adopters": passed_on * (1 + sources_heard), "likely to pass it on": passed_on}


def _seed_promises(setup: Setup, reach: Floats) -> dict[str, Floats]:
    adjacency = prepared(setup.net, "pattern", setup.net.arcs.pattern)
    degrees = setup.net.in_degrees.clip(1)
    waiting = 1 - reach
    # Behaviour that needs several active neighbours spreads from nodes with followers in common.
    nearly_tipped = waiting * (adjacency.T @ reach) / degrees
    return {
        "followers near tipping": waiting * (adjacency @ nearly_tipped),
        "followers not reached": waiting * (1 + adjacency @ waiting),
        "followers who hear few": waiting * (adjacency @ (waiting / degrees)),
    }


def by_search(trial: Trial, candidates: Ints, limit: Limit, rng: int, workers: Workers) -> Choice:
    if isinstance(limit, Purse):
        search = Search(trial, limit.in_turn(candidates), 2 / FILLS, rng, workers)
        fill = stepwise(limit, search.best)
        nodes = by_filling(trial, fill, limit, candidates, NOBODY, rng, workers)
    else:
        nodes = Search(trial, candidates[:limit], 1, rng, workers).choose(candidates, limit)
    return or_better_baseline(
        trial, Choice(nodes, words.BY_SEARCH), candidates, limit, rng, workers
    )


def or_better_baseline(
    trial: Trial, choice: Choice, candidates: Ints, limit: Limit, rng: int, workers: Workers
) -> Choice:
    """One node at a time can miss what only many do together, and then a baseline may win."""
    rules = baselines(trial.setup.net, candidates, limit, rng)
    rivals = [choice, *(Choice(nodes, name) for name, nodes in rules.items())]
    seconds = _SECONDS_A_STEP / len(rivals)
    runs = trial.affordable_runs(choice.nodes, seconds, _FEWEST_FINAL_RUNS, 4 * _MOST_RUNS)
    sizes = trial.compare([rival.nodes for rival in rivals], key_for(rng, "final"), runs, workers)
    surplus = trial.sign * (sizes - sizes[0])
    cautious_surplus = surplus.mean(axis=1) - surplus.std(axis=1) / math.sqrt(sizes.shape[1])
    return rivals[int(cautious_surplus.argmax())]
