"""Made-up courses for the forecast's prior, of the kinds that public cascades lack.

Each function gives the new adopters in each of `TICKS` ticks. They share no code with the library.
"""

import numpy as np
from scipy import signal, stats

TICKS = 400
_INTERESTS = {"constant": 0.4, "waning": 0.15, "season": 0.2, "wandering": 0.125, "bursts": 0.125}


def log_uniform(random, low, high, size=None):
    return np.exp(random.uniform(np.log(low), np.log(high), size))


def _wandering(random, spread, memory):
    """A factor around 1 whose logarithm has this spread, and forgets in `memory` ticks."""
    kept = np.exp(-1 / memory)
    shocks = random.normal(size=TICKS) * spread * np.sqrt(1 - kept**2)
    return np.exp(signal.lfilter([1], [1, -kept], shocks))


def _bursts(random, count, height):
    """Sudden rises, each with a tail of its own."""
    total = np.zeros(TICKS)
    for start in random.uniform(0, TICKS, count):
        since = (np.arange(TICKS) - start).clip(0) / log_uniform(random, 1, 20)
        shape = since**2 / (1 + since) ** random.uniform(3, 5)
        total += height * random.lognormal(0, 1.2) * shape / (shape.max() + 1e-9)
    return total


def outbreak(random):
    """A renewal epidemic. A third are untidy: contact wanders, and cases are reported unevenly."""
    is_untidy = random.random() < 1 / 3
    population = log_uniform(random, 150, 1e6 if is_untidy else 1e4)
    r0 = 1 + log_uniform(random, 0.3, 4)
    shape = random.choice([1, 1, 2, 5])
    generation = log_uniform(random, 6, 20)
    lags = np.diff(stats.gamma.cdf(np.arange(TICKS + 1), shape, scale=generation / shape))
    contact = np.full(TICKS, r0)
    if is_untidy:
        contact *= _wandering(random, random.uniform(0, 0.5), 5 * generation)
    evenness = log_uniform(random, 0.3 if is_untidy else 1, 10)  # of the offspring between cases
    new = np.zeros(TICKS)
    infectious = np.zeros(TICKS)
    new[0] = infectious[0] = random.integers(1, 10)
    for tick in range(1, TICKS):
        force = contact[tick] * (infectious[:tick] @ lags[tick - 1 :: -1]) / population
        new[tick] = random.binomial(int(population - new.sum()), -np.expm1(-force))
        infectious[tick] = random.gamma(new[tick] * evenness) / evenness
    if not is_untidy:
        return new
    reported = log_uniform(random, 0.1, 1) * _wandering(random, random.uniform(0, 0.4), 3)
    return random.poisson(new * reported).astype(float)


def adoption(random):
    """People of unequal readiness, moved by outside interest and perhaps by each other."""
    people = np.full(10, int(log_uniform(random, 30, 3000)))
    readiness = random.lognormal(0, random.uniform(0, 1.5), len(people))
    readiness /= readiness.mean()
    outside = np.full(TICKS, log_uniform(random, 0.03, 1) / TICKS)
    kind = random.choice(list(_INTERESTS), p=list(_INTERESTS.values()))
    if kind == "waning":
        outside *= 3 * np.exp(-np.arange(TICKS) / log_uniform(random, 30, 300)) + 0.05
    if kind == "season":
        distances = (np.arange(TICKS) - random.uniform(50, 250)) / random.uniform(30, 120)
        outside *= 3 * np.exp(-(distances**2) / 2)
    if kind == "wandering":
        outside *= _wandering(random, random.uniform(0.2, 1), log_uniform(random, 10, 200))
    if kind == "bursts":
        outside *= 1 + _bursts(random, random.poisson(6), 3)
    contagion = log_uniform(random, 2, 25) / TICKS * (random.random() < 0.6)
    kept = np.exp(-1 / log_uniform(random, 30, 3000))
    population = people.sum()
    active = 0.0
    new = np.zeros(TICKS)
    for tick in range(TICKS):
        hazards = readiness * (outside[tick] + contagion * active / population)
        adopting = random.binomial(people, -np.expm1(-hazards))
        people -= adopting
        new[tick] = adopting.sum()
        active = active * kept + new[tick]
    return new


def stream(random):
    """Sign-ups or endemic cases: a rate that wanders a little, and never runs out."""
    rates = _wandering(random, log_uniform(random, 0.01, 0.5), log_uniform(random, 20, 400))
    return random.poisson(rates * log_uniform(random, 0.2, 3000)).astype(float)


def topic(random):
    """Many stories on one subject: large counts, and waves that follow the news."""
    rates = 1 + _bursts(random, 1 + random.poisson(5), log_uniform(random, 2, 50))
    rates *= _wandering(random, random.uniform(0.2, 1), log_uniform(random, 20, 200))
    rates *= _wandering(random, random.uniform(0.1, 0.5), 4)
    return random.poisson(rates * log_uniform(random, 0.1, 300)).astype(float)
