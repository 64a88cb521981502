"""Each link's rate as one for all, times its tail's influence and its head's readiness.

Either has a gamma prior around a factor for the person's degree. How far it shrinks them is chosen
on items that are held out.
"""

import math
from typing import NamedTuple

import numpy as np

from groundswell.inference.hazards.validation import Gain
from groundswell.inference.persons.contact_kernels import credit, sum_along
from groundswell.inference.persons.contacts import Contacts
from groundswell.runtime.arrays import Flags, Floats, Ints, sum_by
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import generator_for

_FOLDS = 4
_SHAPES = (256.0, 16.0, 5.0, 2.0, 0.8, 0.3, 0.1)  # of the prior, from the firmest on
_DEGREE_SHAPE = 10.0
_ROUNDS = 12  # of a fit that starts from a near one
_LEAST_GAIN = 5.0  # in held-out log-likelihood


class Shapes(NamedTuple):
    """Of the priors. With an infinite one, everyone is alike."""

    influence: float = math.inf
    readiness: float = math.inf


class Strengths(NamedTuple):
    shapes: Shapes
    rate: float
    influence: Floats  # by node, as is the next
    readiness: Floats

    def rates(self, contacts: Contacts) -> Floats:
        rates: Floats = (self.rate * self.influence).take(contacts.tails)
        if self.shapes.readiness < math.inf:
            rates *= self.readiness.take(contacts.heads)
        return rates


class Sample:
    """Some of the items."""

    def __init__(self, contacts: Contacts, items: Flags, n_nodes: int) -> None:
        self.contacts = contacts
        self.items = items
        is_explained = ~np.isnan(contacts.touches.background)
        self.adoptions = np.flatnonzero(items[contacts.item] & is_explained)
        self.exposure, _ = contacts.exposures(items, np.zeros(len(contacts.tails)))
        self.alike = Strengths(Shapes(), contacts.rate, np.ones(n_nodes), np.ones(n_nodes))
        self._ends = (contacts.tails, contacts.heads)
        self._classes = [_degree_classes(ends, n_nodes) for ends in self._ends]

    def fit(self, shapes: Shapes, start: Strengths, rounds: int = _ROUNDS) -> Strengths:
        """By expectation and maximisation."""
        contacts = self.contacts
        found = start._replace(shapes=shapes)
        for _ in range(rounds):
            rates = found.rates(contacts)
            credits, _ = credit(contacts.touches, self.adoptions, rates)
            expected = max(rates @ self.exposure, 1e-300)
            found = found._replace(rate=found.rate * credits.sum() / expected)
            for side, shape in enumerate(shapes):
                if shape < math.inf:
                    found = self._with_side(found, side, credits)
        return found

    def _with_side(self, found: Strengths, side: int, credits: Floats) -> Strengths:
        """`credits` are by touch."""
        factors = found.rate * (found.influence if side else found.readiness)
        classes = self._classes[side]
        counts = sum_by(self.contacts.ends_of_touches[side], credits, len(factors))
        expected = np.zeros(len(factors))
        sum_along(self._ends[side], self._ends[1 - side], factors, self.exposure, expected)
        shape = found.shapes[side]
        # A class's mean leans on each member no more than the prior lets them differ.
        weights = shape / (shape + expected)
        weighed = weights * expected + 1e-300
        by_class = sum_by(classes, weights * counts) + _DEGREE_SHAPE
        by_class /= sum_by(classes, weighed) + _DEGREE_SHAPE
        values = (shape + counts) / ((shape / by_class).take(classes) + expected)
        usual = float(values @ weighed / weighed.sum())
        found = found._replace(rate=found.rate * usual)
        values /= usual
        return found._replace(readiness=values) if side else found._replace(influence=values)

    def scores(self, strengths: Strengths) -> Floats:
        """By item. The background's own survival is left out, being the same for all strengths."""
        contacts = self.contacts
        rates = strengths.rates(contacts)
        _, densities = credit(contacts.touches, self.adoptions, rates)
        _, expected = contacts.exposures(self.items, rates)
        adopting = sum_by(contacts.item[self.adoptions], densities, len(self.items))
        return adopting - sum_by(contacts.item, expected, len(self.items))


class Appeal(NamedTuple):
    """Of the gamma law of a factor on each item's rates."""

    mean: float
    variation: float  # its standard deviation over its mean


def appeal_of(sample: Sample, strengths: Strengths) -> Appeal:
    """Catchy items reach most people, so a rate over all exposures is above an average item's."""
    from scipy.optimize import minimize
    from scipy.special import gammaln

    contacts = sample.contacts
    rates = strengths.rates(contacts)
    credits, _ = credit(contacts.touches, sample.adoptions, rates)
    counts = sum_by(contacts.item[contacts.touches.source], credits, len(sample.items))
    expected = sum_by(contacts.item, contacts.exposures(sample.items, rates)[1], len(counts))

    def loss(logs: Floats) -> float:
        mean, shape = np.exp(logs)
        ways = gammaln(counts + shape) - gammaln(shape) + counts * np.log(mean / shape)
        return -float((ways - (counts + shape) * np.log1p(expected * mean / shape)).sum())

    mean, shape = np.exp(minimize(loss, np.array([0.0, 2.0]), bounds=[(-5, 1), (-2, 9)]).x)
    return Appeal(float(mean), float(shape**-0.5))


def _degree_classes(ends: Ints, n_nodes: int) -> Ints:
    return np.log2(1 + np.bincount(ends, minlength=n_nodes)).astype(int)


class _Trial(NamedTuple):
    fits: list[Strengths]  # by fold
    scores: Floats  # by item, from the fit without it


def _gain(one: _Trial, other: _Trial) -> Gain:
    differences = one.scores - other.scores
    stderr = differences.std(ddof=1) * math.sqrt(len(differences))
    return Gain(float(differences.sum()), float(stderr))


class Learning:
    """Readiness may differ first, and then influence. Each does only if that clearly predicts."""

    def __init__(self, contacts: Contacts, n_nodes: int, rng: int, workers: Workers) -> None:
        n_items = int(contacts.item.max()) + 1
        folds = generator_for(rng, "items").permutation(n_items) % _FOLDS
        self._workers = workers
        self._splits = [
            (Sample(contacts, folds != fold, n_nodes), Sample(contacts, folds == fold, n_nodes))
            for fold in range(min(_FOLDS, n_items))
        ]
        self.everything = Sample(contacts, np.ones(n_items, bool), n_nodes)
        one_rate = self._trial(Shapes(), [self.everything.alike] * len(self._splits))
        by_readiness = self._tuned(one_rate, "readiness") if contacts.heads.any() else one_rate
        before = by_readiness if _gain(by_readiness, one_rate).value > 0 else one_rate
        by_both = self._tuned(before, "influence")

        chosen = one_rate
        if _gain(by_both, before).is_clear(_LEAST_GAIN):
            chosen = by_both
        elif _gain(by_readiness, one_rate).is_clear(_LEAST_GAIN):
            chosen = by_readiness
        self.gain = _gain(by_both if chosen is one_rate else chosen, one_rate)
        start = chosen.fits[0]
        self.strengths = self.everything.fit(start.shapes, start, 3 * _ROUNDS)

    def _trial(self, shapes: Shapes, starts: list[Strengths]) -> _Trial:
        def held_out(fold: int) -> tuple[Strengths, Floats]:
            training, testing = self._splits[fold]
            fit = training.fit(shapes, starts[fold])
            return fit, testing.scores(fit)

        fits, scores = zip(*self._workers.map(held_out, len(starts), "Learning"), strict=True)
        return _Trial(list(fits), np.sum(scores, axis=0))

    def _tuned(self, start: _Trial, side: str) -> _Trial:
        """The prior is loosened for as long as that predicts better."""
        best = None
        for shape in _SHAPES:
            fits = (best or start).fits
            trial = self._trial(fits[0].shapes._replace(**{side: shape}), fits)
            if best is not None and trial.scores.sum() < best.scores.sum():
                break
            best = trial
        assert best is not None
        return best
