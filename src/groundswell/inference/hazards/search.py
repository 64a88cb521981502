"""The search for each mechanism's tipping point, its course over time, and who is immune."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from groundswell.inference.hazards.cohort import Cohort
from groundswell.inference.hazards.likelihood import ROUGH, HazardFit, Likelihood
from groundswell.inference.hazards.peers import NO_PEERS, PeerKernel, Peers
from groundswell.models.adoption import USUAL_DELAY_SHAPE, Mechanism
from groundswell.runtime.arrays import Floats

_FIRST_THRESHOLDS = np.arange(0.02, 1, 0.08).round(2).tolist()
_THRESHOLD_MOVES = (0.04, 0.02, 0.01)
_COUNTS = (2, 3, 4, 5, 6, 8)
_MEAN_MOVES = (0.5, 0.25, 0.125)  # as powers of the ratio between the first means that are tried
_DELAY_RATIO = 2.0  # between the first delays that are tried; a hump cannot hide between them
_MOST_FIRST_DELAYS = 9
_SHAPE_MOVES = (1.5, 1.5, 1.25, 1.25, 1.1)  # as ratios
_MEAN_WITH_SHAPE = 1.03  # the ratio by which the best mean may move when the shape has
_SHAPES = (1.5, 12.0)  # a lower one has hardly a hump, and at the top the delays vary by a tenth
_IMMUNE_STEPS = (0.4, 0.6, 0.75, 0.85, 0.93)  # as parts of the share who have not adopted
_WORTH_TESTING = 3.0  # in log-likelihood: what a refinement must gain to be cross-validated
_WORTH_TUNING = 0.8  # of the best gain so far: a first delay that gains less is no near miss


class KernelSearch:
    """Rough fits of one mechanism. `tried` holds them all, for those who want the runners-up."""

    def __init__(self, likelihood: Likelihood, peers: Peers, mechanism: Mechanism) -> None:
        self._likelihood = likelihood
        self._peers = peers
        self.tried: dict[PeerKernel, HazardFit] = {}
        self.lasting = self._best_of(_first_kernels(mechanism), None)
        self.lasting = self._with_tipping_tuned(self.lasting)

    def finalists(self) -> list[HazardFit]:
        """The best lasting fit, and then each refinement that beats it, the boldest last."""
        refined = [self.with_immune()]
        if self.lasting.kernel != NO_PEERS:
            refined.append(self.fading())
        if self.lasting.kernel.is_additive:
            delayed = self.delayed(to_beat=refined[-1].score)
            if delayed.score > refined[-1].score + _WORTH_TESTING:
                refined.append(delayed)
        least = self.lasting.score + _WORTH_TESTING
        return [self.lasting, *(fit for fit in refined if fit.score > least)]

    def fading(self) -> HazardFit:
        fades = first_fades(self._likelihood.cohort)
        best = self._varied(self.lasting, "mean", fades)
        if best.score < self.lasting.score + _WORTH_TESTING / 2:
            return best
        return self._with_tipping_tuned(self._with_mean_tuned(best, fades[0] / fades[1]))

    def delayed(self, to_beat: float) -> HazardFit:
        kernels = first_delayed(self._likelihood.cohort, self.lasting.kernel)
        if not kernels:
            return self.lasting
        best = self._best_of(kernels, None)
        floor = self._best_of([NO_PEERS], None).score
        del self.tried[NO_PEERS]
        if best.score - floor < _WORTH_TUNING * (to_beat - floor):
            return best
        best = self._with_mean_tuned(best, _DELAY_RATIO)
        for ratio in _SHAPE_MOVES:
            shapes = np.clip([best.kernel.shape / ratio, best.kernel.shape * ratio], *_SHAPES)
            best = self._scaled(self._varied(best, "shape", shapes), _MEAN_WITH_SHAPE)
        return best

    def with_immune(self) -> HazardFit:
        most = 1 - float(self._likelihood.has_adopted.mean())
        best = self.lasting
        exposure = self._peers.exposure(best.kernel)
        for part in _IMMUNE_STEPS if most else ():
            fit = self._likelihood.refit(replace(best, immune=part * most), exposure, ROUGH)
            if fit.score <= best.score:
                break
            best = fit
        return best

    def _with_mean_tuned(self, best: HazardFit, ratio: float) -> HazardFit:
        for power in _MEAN_MOVES:
            best = self._scaled(best, ratio**power)
        return best

    def _scaled(self, best: HazardFit, ratio: float) -> HazardFit:
        mean = best.kernel.mean
        if mean is None:
            return best
        return self._varied(best, "mean", [float(f"{x:.6g}") for x in (mean / ratio, mean * ratio)])

    def _with_tipping_tuned(self, best: HazardFit) -> HazardFit:
        count = best.kernel.count
        if count is not None:
            nearby = [replace(best.kernel, count=max(count + move, _COUNTS[0])) for move in (-1, 1)]
            return self._best_of(nearby, best)
        for move in _THRESHOLD_MOVES:
            threshold = best.kernel.threshold
            if threshold is not None:
                shares = (round(threshold - move, 2), round(threshold + move, 2))
                best = self._varied(best, "threshold", [x for x in shares if 0 < x <= 1])
        return best

    def _varied(self, best: HazardFit, field: str, values: Iterable[float]) -> HazardFit:
        changes: list[dict[str, Any]] = [{field: float(value)} for value in values]
        return self._best_of([replace(best.kernel, **change) for change in changes], best)

    def _best_of(self, kernels: list[PeerKernel], best: HazardFit | None) -> HazardFit:
        """Each fit starts from the one before, which is usually near."""
        latest = best
        for kernel in kernels:
            if kernel not in self.tried:
                exposure = self._peers.exposure(kernel)
                self.tried[kernel] = self._likelihood.fit(kernel, exposure, latest, ROUGH)
            latest = self.tried[kernel]
            if best is None or latest.score > best.score:
                best = latest
        assert best is not None
        return best


def first_fades(cohort: Cohort) -> Floats:
    span = float(cohort.edges.max())
    shortest = cohort.step / 4 or span / 4**6
    count = 6 if cohort.step < span / 50 else 4
    return np.geomspace(span, min(shortest, span / 4), count)


def first_delayed(cohort: Cohort, lasting: PeerKernel) -> list[PeerKernel]:
    means = float(cohort.edges.max()) / _DELAY_RATIO ** np.arange(1, _MOST_FIRST_DELAYS + 1)
    first = replace(lasting, shape=USUAL_DELAY_SHAPE)
    return [replace(first, mean=float(mean)) for mean in means if mean > cohort.step]


def _first_kernels(mechanism: Mechanism) -> list[PeerKernel]:
    if mechanism == "threshold":
        return [PeerKernel(mechanism, threshold=share) for share in _FIRST_THRESHOLDS]
    if mechanism == "count":
        return [PeerKernel(mechanism, count=count) for count in _COUNTS]
    return [PeerKernel(mechanism)]
