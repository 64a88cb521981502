"""The sections that only an outbreak has."""

from functools import partial

import numpy as np
import polars as pl

from groundswell.data.events import EventLog
from groundswell.inference.curves.incidence import incidence_of
from groundswell.inference.curves.renewal import reproduction_over_time
from groundswell.inference.curves.serial import SerialInterval
from groundswell.inference.hazards.sources import Delays
from groundswell.inference.origins.finding import find_source
from groundswell.reporting.parts import Figure, Section, Table
from groundswell.reporting.sections.spread import largest_cascade
from groundswell.reporting.study import Study
from groundswell.results.estimates import mean_of
from groundswell.results.figures.renewal import delays as draw_delays
from groundswell.results.words import obstacles
from groundswell.results.words import outbreaks as words
from groundswell.runtime.arrays import Floats
from groundswell.tables.durations import DAY

_FEWEST_DELAYS = 10  # that give a law to go by
_USUAL_WINDOW = 7  # steps
_FEWEST_WINDOWS = 3  # in the length of a series
_LEAST_SPREAD = 0.05  # of the mean delay, since a gamma law must have some
_MOST_TRACED = 2000  # cases; later ones say next to nothing about the source


def _gaps(study: Study) -> Floats:
    """From each source to whoever it infected, where links are recorded or follow a delay."""
    if not study.has_links or not (study.linker is None or isinstance(study.linker, Delays)):
        return np.empty(0)
    events = study.timeline.events
    links = study.cascades.forest.links[: len(events)]
    cases = np.flatnonzero((links >= 0) & (links < len(events)))
    cases = cases[events.node[cases] != events.node[links[cases]]]
    return np.asarray(events.time[cases] - events.time[links[cases]])


def delays(study: Study) -> Section:
    every_gap = _gaps(study)
    gaps = every_gap[every_gap >= 0]
    if len(gaps) < 2:
        return Section(obstacle=obstacles.NO_DELAYS)
    clock = study.timeline.clock
    is_inferred = study.linker is not None
    shortest, median, longest = np.quantile(gaps, [0.05, 0.5, 0.95], method="inverted_cdf")
    fitted = study.explanation.delay if is_inferred else None
    mean = fitted or mean_of(gaps)
    backwards = len(every_gap) - len(gaps)
    facts = words.DelayFacts(len(gaps), backwards, mean, median, (shortest, longest), is_inferred)
    lengths, counts = np.unique(gaps, return_counts=True)
    frame = pl.DataFrame({"delay": lengths, "cases": counts})
    reading = "The serial interval: from a case's time to that of each case that it caused."
    draw = partial(draw_delays, frame=frame, clock=clock)
    section = Section(
        findings=[words.delays(facts, clock)],
        text=["While an outbreak goes on, long delays have had less time to show than short ones."],
        figures=[Figure("delays", "Delays between cases", reading, draw)],
        tables=[Table("delays", "Cases by delay", frame)],
    )
    if study.net is not None and not is_inferred:
        section.text.append(
            "Any delay under 'Why it spread' is fitted without these links, and is a check on them."
        )
    return section


def _own_serial_interval(study: Study) -> SerialInterval | None:
    """The gamma law with the mean and the variance of the log's delays."""
    gaps = _gaps(study) / (DAY if study.timeline.clock.in_seconds else 1)
    gaps = gaps[gaps >= 0]
    if len(gaps) < _FEWEST_DELAYS or not gaps.any():
        return None
    from scipy import stats

    shape = 1 / max(gaps.std(ddof=1) / gaps.mean(), _LEAST_SPREAD) ** 2
    return stats.gamma(shape, scale=gaps.mean() / shape)


def over_time(study: Study) -> Section:
    is_given = study.serial_interval is not None
    serial_interval = study.serial_interval if is_given else _own_serial_interval(study)
    if serial_interval is None:
        return Section(obstacle=obstacles.NO_SERIAL_INTERVAL)
    log = study.timeline.log
    steps = len(incidence_of(log, serial_interval, None).counts)
    window = int(np.clip(steps // _FEWEST_WINDOWS, 1, _USUAL_WINDOW))
    found = reproduction_over_time(log, serial_interval=serial_interval, window=window)
    estimates = pl.when("determined").then(pl.col("mean", "low", "high"))
    reading = (
        "Above the dashed line the outbreak grows. Where the line is dotted or absent, R is not "
        "determined."
    )
    about = "The cases are those in the window that ends at each time."
    origin = "the one given" if is_given else "a gamma law fitted to the log's own delays"
    return Section(
        findings=[found.summary()],
        figures=[Figure("r_over_time", "R over time", reading, found.plot)],
        tables=[
            Table("r_over_time", "R in each window", found.frame.with_columns(estimates), about)
        ],
        method=(
            "R is the new cases in a window, over the earlier cases that could have caused them "
            f"(Cori and others, 2013). The serial interval is {origin}, and is taken as exact."
        ),
        is_open=True,
    )


def source(study: Study) -> Section:
    section = Section()
    if study.has_parents and study.linker is None:
        chains = study.cascades.frame
        largest = largest_cascade(study)
        first = study.handles.mention(largest["starter"])
        total = int(chains["size"].sum())
        section.findings.append(words.roots(chains.height, first, largest["size"], total))
    if study.net is None:
        section.text.append("With a network (--network), the suspects would get probabilities.")
    elif not study.net.is_dated:
        _add_suspects(section, study)
    elif section.findings:
        section.text.append(f"The suspects have no probabilities. {obstacles.DATED}")
    else:
        section.obstacle = obstacles.DATED
    return section


def _add_suspects(section: Section, study: Study) -> None:
    timeline = study.timeline
    cases = timeline.without_repeats().columns
    earliest = EventLog(cases.head(_MOST_TRACED), clock=timeline.clock)
    found = find_source(timeline.net, earliest, rng=study.rng, threads=study.compute["threads"])
    finding = found.summary()
    if section.findings:
        finding = f"The network and the times give a second opinion on those. {finding}"
    if cases.height > _MOST_TRACED:
        finding += f" To keep the report quick, this goes by the first {_MOST_TRACED:,} cases."
    section.findings.append(finding)
    reading = "These hold if there was one source, and it spread along this network."
    section.figures.append(Figure("source", "The likeliest sources", reading, found.plot))
    suspects = found.frame.filter(pl.col("probability") > 0)
    section.tables.append(Table("source", "The suspects", suspects, is_open=True))
    section.method = (
        "Outbreaks of the same size are simulated on the network, under many laws of spread. The "
        "clues that point to their sources are then weighed for the real one."
    )
