"""The sections on people, which take many items."""

from groundswell.inference.persons.influence import Influence, along_network, influence
from groundswell.measure.lockstep import lockstep, shows_minutes
from groundswell.reporting.parts import Figure, Section, Table
from groundswell.reporting.study import Study
from groundswell.results.provenance import provenance
from groundswell.results.words import obstacles
from groundswell.runtime.runner import Workers

_DETAILS = ("rank", "readiness_low", "readiness_high")


def influential(study: Study) -> Section:
    if study.net is not None and study.net.is_dated:
        return Section(obstacle=obstacles.DATED)
    found = _influence(study)
    section = Section(
        findings=[found.summary()],
        method=(
            "Each person has a factor on how strongly they pass things on, and one on how readily "
            "they take them up. People differ only as far as that predicts items held out of the "
            "fit. This is a rate, so it ranks people otherwise than a count of those who name them."
        ),
    )
    if found.finding != "influence differs":
        return section
    reading = "Those who clearly lie above the usual, with 95% intervals."
    about = (
        "Influence and readiness are multiples of the usual. Someone stands out if, over several "
        "items, their whole interval lies above 1. Passes on adds up their chances of setting off "
        "each follower."
    )
    ranked = found.frame.sort("stands_out", descending=True, maintain_order=True)
    section.figures.append(Figure("influence", "The strongest", reading, found.plot))
    section.tables.append(
        Table("influence", "Each person's influence", ranked, about, is_open=True, hidden=_DETAILS)
    )
    return section


def _influence(study: Study) -> Influence:
    if study.has_parents:
        threads = study.compute["threads"]
        return influence(study.net, study.timeline.log, rng=study.rng, threads=threads)
    why = study.explanation
    origin = provenance("influence", study.rng)
    return Influence(
        study.timeline, along_network(why), why, Workers(study.compute["threads"]), origin
    )


def in_lockstep(study: Study) -> Section:
    if not shows_minutes(study.timeline):
        return Section(obstacle=obstacles.NO_MINUTES)
    found = lockstep(study.timeline.log, threads=study.compute["threads"])
    section = Section(
        findings=[found.summary()],
        method=(
            "Chance keeps each account's activity and each item's timing, and allows for a shared "
            "taste."
        ),
    )
    if found.frame.is_empty():
        return section
    reading = "Each dot is a pair. The higher above what chance gives, the clearer the habit."
    about = (
        "Together counts the items that both shared within the minute, and apart their other "
        "common items. Chance is the probability of so many together, or more."
    )
    pair = ("first", "second")
    section.figures.append(Figure("lockstep", "Pairs beyond chance", reading, found.plot))
    section.tables += [
        Table("lockstep", "The pairs", found.frame, about, is_open=True, people=pair),
        Table("lockstep_occasions", "When each pair met", found.occasions, people=pair),
    ]
    return section
