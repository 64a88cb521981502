"""The sections on how it spread."""

from dataclasses import replace

import polars as pl

from groundswell.measure.volume import AdoptionCurve
from groundswell.reporting.sections import Figure, Section
from groundswell.reporting.study import Study
from groundswell.results.words import cascades as words
from groundswell.results.words.numbers import counted, people
from groundswell.results.words.times import duration, moment
from groundswell.structure.cores import core_numbers


def what_was_read(study: Study) -> Section:
    text = []
    net = study.net
    log = study.log
    if net is not None:
        size = f"{people(net.n_nodes)} and {counted(net.n_edges, 'edge')}"
        text.append(f"The network has {size}. {net.audit}")
    if log is not None:
        start = moment(log.clock, log.span.start)
        end = moment(log.clock, log.span.end)
        text.append(f"The log runs from {start} to {end}. {log.audit}")
        if study.timeline.match:
            text.append(str(study.timeline.match))
    return Section(text=text)


def adoption(study: Study) -> Section:
    curve = AdoptionCurve(study.timeline)
    total = (
        "Each person counts once, when they first act. The steeper the line, the faster the spread."
    )
    volume = (
        "Peaks are the moments when most happened, whether through peers or through outside news."
    )
    return Section(
        findings=[curve.summary()],
        figures=[
            Figure("adoption", "The adoption curve", total, curve.plot),
            Figure("volume", "Volume over time", volume, curve.plot_volume),
        ],
        tables={"adoption": curve.frame},
    )


def watch(study: Study) -> Section:
    return Section(player=study.cascades.player())


def cascade_sizes(study: Study) -> Section:
    found = study.cascades
    clock = study.timeline.clock
    reading = (
        "Both axes are logarithmic. A line that falls slowly means that a few cascades are huge."
    )
    section = Section(
        findings=[words.sizes(found.distribution)],
        text=[words.links(found.facts)],
        figures=[Figure("cascade_sizes", "Cascade sizes", reading, found.plot)],
        tables={"cascades": found.frame, "cascade_sizes": found.distribution},
        method="A cascade is a tree of events. Its size counts its people, starter included.",
    )
    if found.linker is None:
        section.text.append(
            "Retweet data points at the original author, not at whoever passed a post along, so "
            "such trees are flatter than the true paths."
        )
    elif not study.has_peers:
        section.findings = []
        section.text.insert(0, f"{words.sizes(found.distribution)} {words.BY_COINCIDENCE}")
    by_window = found.sensitivity
    if by_window is None:
        return section
    section.text.append("The window is a choice. This is how the sizes depend on it:")
    windows = [duration(clock, window) for window in by_window["window"]]
    section.shown = by_window.with_columns(window=pl.Series(windows))
    section.tables["cascade_windows"] = by_window
    return section


def cores(study: Study) -> Section:
    assert study.net is not None
    found = core_numbers(study.net)
    method = (
        "The k-core is what is left when people with fewer than k neighbours are removed, over and "
        "over. Direction is ignored."
    )
    if study.log is None:
        reading = "People with a high core number sit in the densely knit heart of the network."
        return Section(
            findings=[found.summary()],
            figures=[Figure("cores", "Core numbers", reading, found.plot)],
            tables={"cores": found.frame},
            method=method,
        )
    trees = study.cascades
    facts = trees.facts
    if trees.linker is not None:
        facts = replace(facts, standing=study.confirm(facts.standing))
    caveat = (
        "People in high cores also have larger audiences, so this shows where large cascades "
        "start, not why."
    )
    reading = (
        "The orange line leans further right than the blue even when nothing spreads, since the "
        "well connected are more often followed by coincidence."
    )
    return Section(
        findings=[words.cores_of_starters(facts)],
        text=[found.summary(), caveat],
        figures=[Figure("cores", "Cores and starters", reading, trees.plot_cores)],
        tables={"cores": found.frame, "starters": trees.starters},
        method=method,
    )
