"""Single runs, ensembles, sweeps and the well-mixed equations."""

from fractions import Fraction
from typing import NamedTuple

import polars as pl

from groundswell.results.estimates import Estimate
from groundswell.results.words.numbers import counted, figure
from groundswell.results.words.times import duration
from groundswell.runtime.arrays import Floats
from groundswell.tables.clock import Clock


class Outbreaks(NamedTuple):
    cutoff: int
    probability: Estimate
    size: Estimate
    is_split: bool


def elapsed(clock: Clock | None, length: float, in_rounds: bool) -> str:
    """`clock` is that of a dated network or a model with units."""
    if clock is not None:
        return duration(clock, length)
    return counted(int(length), "round") if in_rounds else f"time {length:.4g}"


def arrivals(clock: Clock, times: Floats, nodes: int) -> str:
    reached = f"{len(times):,} of {counted(nodes, 'node')} can be reached"
    if not len(times) or times[-1] == times[0]:
        return f"{reached}."
    half, whole = (duration(clock, time - times[0]) for time in times[[len(times) // 2, -1]])
    return f"{reached}: half of them within {half}, and the last after {whole}."


def run(model: object, size: int, nodes: int, at_start: int, when: str) -> str:
    return (
        f"{model!r} reached {size:,} of {counted(nodes, 'node')} from {at_start:,} at the start; "
        f"the last change came after {when}."
    )


def _error(stderr: float) -> str:
    """Two significant digits, and no exponent for large ones."""
    return f"{stderr:,.0f}" if stderr >= 10 else f"{stderr:.2g}"


def ensemble(
    model: object, runs: int, nodes: int, mean: float, stderr: float, outbreaks: Outbreaks | None
) -> str:
    """`outbreaks` is None unless some runs took off and others did not."""
    opening = f"{model!r}, {counted(runs, 'run')}:"
    if not stderr > 0:
        return f"{opening} each reached {mean:,.0f} of {counted(nodes, 'node')}."
    if outbreaks is not None and outbreaks.is_split:
        return (
            f"{opening} some took off and some died out. {_outbreaks(outbreaks)} The mean of all "
            f"runs, {figure(mean)} ± {_error(stderr)} (standard error) of "
            f"{counted(nodes, 'node')}, mixes the two."
        )
    text = (
        f"{opening} mean size {figure(mean)} ± {_error(stderr)} (standard error) of "
        f"{counted(nodes, 'node')}."
    )
    return text if outbreaks is None else f"{text} {_outbreaks(outbreaks)}"


def _outbreaks(outbreaks: Outbreaks) -> str:
    return (
        f"An outbreak, of {outbreaks.cutoff:,} or more, has probability "
        f"{outbreaks.probability} and mean size {outbreaks.size}."
    )


def sweep(frame: pl.DataFrame) -> str:
    means = frame["mean"].to_numpy()
    return (
        f"{counted(len(means), 'model')}, with mean sizes from {means.min():,.1f} to "
        f"{means.max():,.1f}."
    )


def blockage(clusters: pl.DataFrame, nearest: pl.DataFrame) -> str:
    if clusters.is_empty():
        return "The cascade is complete: everyone with a neighbour adopted."
    text = (
        f"The cascade was stopped by {counted(clusters.height, 'cluster')}. The largest has "
        f"{counted(clusters['size'][0], 'node')}, each with at least {clusters['density'][0]:.0%} "
        "of its neighbours inside."
    )
    missing = nearest["missing"][0]
    if missing is None:
        return text
    return f"{text} Nearest to tipping is {nearest['node'][0]!r}, {missing:g} short."


def simulated_phases(won: int, games: int) -> str:
    return f"A takes most of the network in {won:,} of {games:,} games."


def tipping(threshold: Fraction) -> str:
    if not threshold:
        return "No threshold lets it reach everyone: to some people no path leads from these seeds."
    return f"Below a threshold of {threshold} it reaches everyone who hears from anyone."


def path_phases(b: float) -> str:
    return (
        f"On the infinite path with b = {b:g}, A takes over directly when a and c both exceed b, "
        "and by way of AB when c is below b and a exceeds b + c."
    )


def well_mixed(model: object, cases: float, end: float, peak: float, peak_time: float) -> str:
    return (
        f"{model!r}, well mixed: {figure(cases)} cases by time {end:g}, with a peak of "
        f"{figure(peak)} at time {figure(peak_time)}."
    )
