"""The sections on how it spread."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from groundswell.errors import InputError
from groundswell.reporting.parts import Figure, Section, Table
from groundswell.reporting.study import Study
from groundswell.results.words import answers
from groundswell.results.words import cascades as words
from groundswell.results.words import volume as volume_words
from groundswell.structure.cores import core_numbers


def curve(study: Study) -> Section:
    found = study.curve
    clock = study.timeline.clock
    answer_of = answers.cases if study.is_outbreak else answers.contagion
    finding = found.summary()
    if study.is_outbreak:
        finding = answers.cases(found.facts, clock, None).sentence
        finding += f" {volume_words.pace(found.facts, clock, 'cases')}"
    once = "once for each item" if study.has_many_items else "once"
    total = f"Each person counts {once}. The steeper the line, the faster the spread."
    volume = "Peaks are the moments when most happened, whatever the cause."
    if found.frame["partial"].any():
        volume += " A hollow dot is a period that the log covers only in part."
    figures = [
        Figure("adoption", "The running total", total, found.plot),
        Figure("volume", f"New per {found.facts.period}", volume, found.plot_volume),
    ]
    about = f"One row per {found.facts.period}, up to its time. A partial one is seen only in part."
    return Section(
        findings=[finding],
        figures=figures[::-1] if study.is_outbreak else figures,
        tables=[Table("adoption", "Counts over time", found.frame, about)],
        answer=answer_of(found.facts, clock, _largest(study)),
        is_open=True,
    )


def _largest(study: Study) -> answers.Largest | None:
    """Only where the links mean something, and one cascade is the largest."""
    with suppress(InputError):  # the sections that need the links say what is wrong
        if study.are_links_real:
            row = largest_cascade(study)
            if row["size"] == 1 or (study.cascades.frame["size"] == row["size"]).sum() > 1:
                return None
            starter = study.handles.mention(row["starter"])
            return answers.Largest(row["size"], starter, is_inferred=study.linker is not None)
    return None


def largest_cascade(study: Study) -> dict[str, Any]:
    frame = study.cascades.frame
    return frame.row(frame["size"].arg_max() or 0, named=True)


def watch(study: Study) -> Section:
    section = Section(player=study.cascades.player(), is_open=True)
    if not study.are_links_real:
        section.text.append(
            "With no clear sign of influence, the links drawn here only join neighbours who acted "
            "close together in time."
        )
    return section


def cascade_sizes(study: Study) -> Section:
    found = study.cascades
    largest = largest_cascade(study)
    starter = study.handles.mention(largest["starter"])
    level = int((found.frame["size"] == largest["size"]).sum())
    finding = words.sizes(found.distribution)
    if largest["size"] > 1:
        finding += f" {words.beginning(starter, level)}"
    if not study.are_links_real:
        finding += f" {words.BY_COINCIDENCE}"
    reading = (
        "Both axes are logarithmic. A line that falls slowly means that a few cascades are huge."
    )
    reach = ", reach adds those who hear from them" * (study.net is not None)
    about = (
        f"Size counts people{reach}, and depth counts links from the starter. Virality is the mean "
        "distance between two events."
    )
    ranked = found.frame.sort("size", descending=True, maintain_order=True)
    section = Section(
        findings=[finding],
        text=[words.links(found.facts)],
        figures=[Figure("cascade_sizes", "Cascade sizes", reading, found.plot)],
        tables=[
            Table("cascades", "The cascades and their starters", ranked, about, is_open=True),
            Table("cascade_sizes", "Cascades by size", found.distribution),
        ],
        method="A cascade is a tree of events. Its size counts its people, starter included.",
    )
    if found.linker is None and not study.is_outbreak:
        section.text.append(
            "Retweets and most other reposts name the original author, and not whoever passed a "
            "post along, so their trees are flatter than the true paths."
        )
    if (by_window := found.sensitivity) is not None:
        title = "The window is a choice: how the sizes depend on it"
        section.tables.append(Table("cascade_windows", title, by_window, is_open=True))
    return section


def cores(study: Study) -> Section:
    found = core_numbers(study.everyone)
    method = (
        "The k-core is what is left when people with fewer than k neighbours are removed, over and "
        "over. Direction is ignored."
    )
    deepest_first = found.frame.sort("core", descending=True, maintain_order=True)
    table = Table("cores", "Each person's core number", deepest_first)
    if study.log is None:
        reading = "People with a high core number sit in the densely knit heart of the network."
        return Section(
            findings=[found.summary()],
            figures=[Figure("cores", "Core numbers", reading, found.plot)],
            tables=[table],
            method=method,
            is_open=True,
        )
    trees = study.cascades
    facts = trees.facts
    if trees.linker is not None:
        facts = replace(facts, standing=study.confirm(facts.standing))
    caveat = (
        "People in high cores also have more contacts, so this can show where large cascades "
        "start, but not why."
    )
    reading = "The further right a line leans, the deeper in the network its starters sit."
    if trees.linker is not None:
        reading = (
            "Starters of large cascades lean to the right even when nothing spreads, since the "
            "well connected are more often followed by coincidence."
        )
    shells = "The deeper a person's core, the nearer to the middle. A large network is sampled."
    starters = trees.starters.sort("size", descending=True, maintain_order=True)
    return Section(
        findings=[words.cores_of_starters(facts)],
        text=[found.summary(), caveat],
        figures=[
            Figure("cores", "Cores and starters", reading, trees.plot_cores),
            Figure("shells", "The network by its cores", shells, trees.plot_shells),
        ],
        tables=[table, Table("starters", "Each starter's largest cascade", starters)],
        method=method,
    )
