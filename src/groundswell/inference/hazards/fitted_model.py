"""A fit as a model like any other."""

import numpy as np
import polars as pl

from groundswell.inference.hazards.likelihood import HazardFit, Likelihood
from groundswell.models.adoption import USUAL_DELAY_SHAPE, Adoption
from groundswell.models.background import Background, Entries
from groundswell.models.layer_rates import layer_members
from groundswell.models.node_values import NodeValues
from groundswell.runtime.arrays import Floats, Ints


def busiest_item(likelihood: Likelihood) -> int:
    """The largest item of the kind with the most adoptions."""
    cohort = likelihood.cohort
    sizes = np.bincount(cohort.events.items()[cohort.explained], minlength=len(cohort.kind))
    kind = np.bincount(cohort.kind, sizes).argmax()
    return int(np.where(cohort.kind == kind, sizes, -1).argmax())


def backgrounds_of(likelihood: Likelihood, fit: HazardFit, items: list[int]) -> list[Background]:
    """Each one's time 0 is its item's start."""
    cohort = likelihood.cohort

    def by_node(values: Floats | Ints) -> NodeValues:
        return NodeValues("The fitted model", cohort.timeline.net.nodes, pl.Series(values))

    rates = likelihood.rates(fit).reshape(len(cohort.edges), -1, cohort.n_communities)
    readiness = likelihood.readiness(fit)
    groups = by_node(cohort.community)
    factors = by_node(readiness[:, 0])
    backgrounds = []
    for item in items:
        edges = cohort.edges[cohort.kind[item]]
        is_used = np.diff(edges) > 0
        own = np.ascontiguousarray(rates[cohort.kind[item], is_used].T)
        entries = None
        if cohort.bands is not None:
            times = by_node(cohort.bands.entry - cohort.origins[item])
            entries = Entries(times, cohort.bands.waits, readiness[0] / readiness[0, 0])
        backgrounds.append(Background(edges[:-1][is_used], own, groups, factors, entries))
    return backgrounds


def model_of(likelihood: Likelihood, fit: HazardFit, background: Background) -> Adoption:
    cohort = likelihood.cohort
    kernel = fit.kernel
    layers = layer_members(cohort.timeline.net) if kernel.layers else {}
    by_layer = {name: fit.rate * weight for name, weight in zip(layers, kernel.layers, strict=True)}
    return Adoption(
        kernel.mechanism,
        by_layer or fit.rate,
        background=background,
        threshold=kernel.threshold,
        count=kernel.count,
        fade=kernel.fade,
        delay=kernel.delay,
        delay_shape=kernel.shape if kernel.delay else USUAL_DELAY_SHAPE,
        immune=fit.immune,
        step=cohort.step or None,
        observed=float(cohort.edges.max()),
        in_seconds=cohort.timeline.clock.in_seconds,
    )
