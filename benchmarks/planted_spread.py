"""Plain simulators of outbreaks and retweet graphs, which share no code with the library's."""

import numpy as np

import groundswell as gs

LAGS = np.array([0.05, 0.15, 0.25, 0.25, 0.15, 0.1, 0.05])
STEADY_DAYS = 30  # for which R keeps each value in `renewal_counts`


def epidemic(random, n=1000, beta=0.6, delta=0.3, sigma=None, days=50):
    """An SIR outbreak from 3 cases that took off, or an SEIR one if `sigma` is given.

    Gives the days, those sick on each, and the running total of those who fell sick.
    """
    moves = np.array([[-1, 1, 0, 0], [0, -1, 1, 0], [0, 0, -1, 1]])
    if sigma is None:
        moves[0] += moves[1]
    state = np.array([n - 3, 0, 3, 0])
    now = 0.0
    by_day = []
    while len(by_day) < days:
        susceptible, exposed, sick, _ = state
        rates = np.cumsum([beta * susceptible * sick / n, (sigma or 0) * exposed, delta * sick])
        now = now + random.exponential(1 / rates[-1]) if rates[-1] else days
        by_day += [state] * (min(int(now) + 1, days) - len(by_day))
        state = state + moves[np.searchsorted(rates, random.random() * rates[-1])]
    _, _, sick, recovered = np.transpose(by_day)
    if sick[-1] + recovered[-1] < n / 10:
        return epidemic(random, n, beta, delta, sigma, days)
    return np.arange(days), sick, sick + recovered


def renewal_counts(random, spread=None, reported=1.0):
    """New cases by day, and the true R, which is 1.5, then 0.8, then 1.2.

    With a `spread`, each case's offspring is negative binomial with that k.
    """
    truth = np.repeat([1.5, 0.8, 1.2], STEADY_DAYS)
    cases = np.zeros(len(truth), int)
    power = np.zeros(len(truth))
    for day, r in enumerate(truth):
        earlier = power[:day][::-1][: len(LAGS)]
        cases[day] = random.poisson(r * earlier @ LAGS[: len(earlier)]) if day else 40
        power[day] = random.gamma(spread * cases[day], 1 / spread) if spread else cases[day]
    return random.binomial(cases, reported), truth


def retweet_network(random, n=2000, p=0.2, repeats=0.5, choice="retweeted", spread=None):
    """Each newcomer retweets 1 + Poisson(`repeats`) times, or negative binomial with k `spread`.

    In the superstar model, the `choice` of another account is by how often it was "retweeted".
    The others are "uniform", by "degree", and "two stars", which gives account 1 half of them.
    """
    pairs = [(1, 0)]
    tickets = [1]
    for newcomer in range(2, n):
        zeal = random.gamma(spread, 1 / spread) if spread else 1
        count = 1 + random.poisson(repeats * zeal)
        for _ in range(count):
            if random.random() < p:
                pairs.append((newcomer, 0))
            elif choice == "two stars" and random.random() < 0.5:
                pairs.append((newcomer, 1))
            else:
                pairs.append((newcomer, tickets[random.integers(len(tickets))]))
                tickets += [pairs[-1][1]] * (choice != "uniform")
        tickets += [newcomer] * (count if choice == "degree" else 1)
    return gs.Network.from_edges(*np.transpose(pairs), direction="follows")
