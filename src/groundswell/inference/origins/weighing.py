"""The weight of each clue, by a conditional logit over the suspects of each rehearsal."""

import numpy as np

from groundswell.inference.origins.rehearsals import Lesson
from groundswell.runtime.arrays import Floats, group_of_each, offsets_of

_MOST_RIVALS = 150  # of a source; the others are sampled, which leaves the weights unbiased
_RIDGE = 1.0  # on clues in units of their spread
_CAUTION = 0.9  # on all weights, since a real outbreak follows none of the rehearsed laws
_MOST_STEPS = 30
_SETTLED = 0.01  # in log-likelihood


def chances_of(scores: Floats) -> Floats:
    weights: Floats = np.exp(scores - scores.max())
    return weights / float(weights.sum())


def weights_of(lessons: list[Lesson], random: np.random.Generator) -> Floats:
    """By Newton's method, with steps halved where they overshoot."""
    usable = [_thinned(lesson, random) for lesson in lessons if lesson.source >= 0]
    if not usable:
        return np.zeros(lessons[0].clues.shape[1])
    clues = np.concatenate([each.clues - each.clues[0] for each in usable])
    offsets = np.concatenate([each.offsets - each.offsets[0] for each in usable])
    starts = offsets_of(np.array([len(each.offsets) for each in usable]))
    lesson_of = group_of_each(starts)
    scales = clues.std(axis=0).clip(1e-9)
    clues /= scales

    def judge(weights: Floats) -> tuple[float, Floats]:
        scores = clues @ weights + offsets
        tops = np.maximum.reduceat(scores, starts[:-1])
        odds = np.exp(scores - tops[lesson_of])
        totals = np.add.reduceat(odds, starts[:-1])
        loss = (tops + np.log(totals)).sum() + _RIDGE * weights @ weights / 2
        return float(loss), odds / totals[lesson_of]

    weights = np.zeros(clues.shape[1])
    loss, chances = judge(weights)
    for _ in range(_MOST_STEPS):
        weighted = clues * chances[:, None]
        means = np.add.reduceat(weighted, starts[:-1])
        curvature = weighted.T @ clues - means.T @ means + _RIDGE * np.eye(len(weights))
        step = np.linalg.solve(curvature, means.sum(axis=0) + _RIDGE * weights)
        while (tried := judge(weights - step))[0] > loss + _SETTLED:
            step /= 2
        weights = weights - step
        if loss - tried[0] < _SETTLED:
            break
        loss, chances = tried
    unscaled: Floats = _CAUTION * weights / scales
    return unscaled


def _thinned(lesson: Lesson, random: np.random.Generator) -> Lesson:
    """With the source first."""
    rivals = np.delete(np.arange(len(lesson.offsets)), lesson.source)
    rows = np.append(lesson.source, random.permutation(rivals)[:_MOST_RIVALS])
    return lesson._replace(clues=lesson.clues[rows], offsets=lesson.offsets[rows], source=0)


def share_held(lessons: list[Lesson], weights: Floats, level: float) -> float:
    """Of the sources, by the smallest set of suspects that has `level` of the probability."""
    held = 0
    for lesson in lessons:
        if lesson.source >= 0:
            chances = chances_of(lesson.clues @ weights + lesson.offsets)
            held += chances[chances > chances[lesson.source]].sum() < level
    return held / len(lessons)
