"""A peer rate for each layer of the network."""

from dataclasses import replace

import numpy as np

from groundswell.inference.hazards.likelihood import ROUGH, HazardFit, Likelihood
from groundswell.inference.hazards.peers import Exposure, Peers
from groundswell.runtime.arrays import Floats

_REFITS = 4  # of the background, between which the layers' rates are brought to rest
_ROUNDS = 30
_PSEUDO_COUNT = 0.25  # adoptions: a layer along which nothing passed keeps a small rate


def with_layers(likelihood: Likelihood, peers: Peers, fit: HazardFit) -> HazardFit:
    """An additive fit, with the weights of the layers fitted too. They average 1 by exposure."""
    layers = peers.by_layer(fit.kernel)
    weights = np.ones(len(layers.by_node))
    for _ in range(_REFITS):
        totals = layers.by_node @ likelihood.open_chances(fit, _weighted(layers, weights))
        if not totals.any():
            return fit
        rates = fit.rate * weights
        backgrounds = likelihood.backgrounds(fit)
        mean_rate = max(rates @ totals, _PSEUDO_COUNT) / totals.sum()
        for _ in range(_ROUNDS):
            hazards = backgrounds + rates @ layers.at_adoption
            passed = rates * (layers.at_adoption @ _pull(hazards, likelihood.cohort.step))
            rates = (passed + _PSEUDO_COUNT) / (totals + _PSEUDO_COUNT / mean_rate)
        weights = rates * totals.sum() / (rates @ totals)
        kernel = replace(fit.kernel, layers=tuple(weights.tolist()))
        fit = likelihood.refit(replace(fit, kernel=kernel), _weighted(layers, weights), ROUGH)
    return fit


def layer_errors(likelihood: Likelihood, peers: Peers, fit: HazardFit) -> Floats:
    """The standard error of each layer's rate, with the background's level left free."""
    layers = peers.by_layer(fit.kernel)
    backgrounds = likelihood.backgrounds(fit)
    hazards = backgrounds + fit.rate * (fit.kernel.layers @ layers.at_adoption)
    slopes = np.vstack([layers.at_adoption, backgrounds]) / hazards
    scales = np.linalg.norm(slopes, axis=1).clip(1e-300)
    correlations = (slopes / scales[:, None]) @ (slopes / scales[:, None]).T
    inflation = np.diag(np.linalg.inv(correlations + 1e-9 * np.eye(len(scales))))
    # A layer along which hardly anything could pass is known no better than to one adoption.
    errors = np.where(slopes.any(axis=1), np.sqrt(inflation) / scales, 0)[:-1]
    least: Floats = 1 / layers.by_node.sum(axis=1).clip(1e-300)
    return least.clip(errors)


def _weighted(layers: Exposure, weights: Floats) -> Exposure:
    return Exposure(weights @ layers.at_adoption, weights @ layers.by_node)


def _pull(hazards: Floats, step: float) -> Floats:
    """The slope of each adoption's log-likelihood in its hazard."""
    return -step / np.expm1(-hazards * step) if step else 1 / hazards
