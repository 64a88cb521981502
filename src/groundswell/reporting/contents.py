"""The sections of the report, in order, and what each needs. A new one is one more line here."""

from collections.abc import Callable
from typing import NamedTuple

from groundswell.errors import InputError
from groundswell.reporting.parts import Section
from groundswell.reporting.sections import (
    advice,
    curves,
    forecasts,
    inputs,
    outbreak,
    parents,
    people,
    spread,
    stories,
    thresholds,
    why,
)
from groundswell.reporting.study import Study
from groundswell.results.words import obstacles as lacks
from groundswell.results.words.outbreaks import in_cases
from groundswell.runtime.progress import progress


class Entry(NamedTuple):
    heading: str
    build: Callable[[Study], Section]
    obstacles: tuple[str, ...] = ()  # the first that is not empty stands in its place


def contents(study: Study) -> list[Entry]:
    """An outbreak's own sections come early. So do those of many items, where a log has such."""

    def unless(is_met: bool, obstacle: str) -> str:
        return "" if is_met else obstacle

    log = unless(study.log is not None, lacks.LOG)
    net = unless(study.net is not None, lacks.NETWORK)
    links = log or unless(study.has_links, lacks.LINKS)
    named = log or unless(study.has_parents, lacks.PARENTS)
    many = log or unless(study.has_many_items, lacks.ITEMS)
    one = log or unless(not study.has_many_items, lacks.ONE_ITEM)
    disease = one or unless(study.is_outbreak, lacks.OUTBREAK)
    choice = log or unless(not study.is_outbreak, lacks.CHOICE)
    groups = many or unless(study.by is not None, lacks.GROUPS)
    early_forecast = []
    late_forecast = []
    if study.has_many_items:
        early_forecast.append(Entry("About to take off", forecasts.of_items))
    else:
        late_forecast.append(Entry("What happens next", forecasts.of_one, (log,)))
    return [
        Entry("The stories", stories.overview, (many,)),
        Entry("Groups compared", stories.groups, (groups,)),
        Entry(
            "Cases over time" if study.is_outbreak else "Adoption over time", spread.curve, (log,)
        ),
        Entry("R over time", outbreak.over_time, (disease,)),
        Entry("Delays", outbreak.delays, (disease, links)),
        Entry("The likely source", outbreak.source, (disease, links)),
        *early_forecast,
        Entry("Who has influence", people.influential, (many, links)),
        Entry("Lockstep", people.in_lockstep, (many,)),
        Entry("Watch it spread", spread.watch, (links,)),
        Entry("Why it spread", why.why, (log, net)),
        Entry("Thresholds", thresholds.thresholds, (choice, net)),
        Entry("Bursts", thresholds.bursts, (choice, net)),
        Entry("Exposure", why.exposure, (choice, net)),
        Entry("Cascades", spread.cascade_sizes, (links,)),
        Entry("Cores", spread.cores, (net,)),
        Entry("Top spreaders", parents.top_spreaders, (named,)),
        Entry("The superstar", parents.superstar, (choice, named)),
        Entry("Reproduction", why.reproduction, (links,)),
        Entry("Curves", curves.curves, (one,)),
        *late_forecast,
        Entry("What to do", advice.what_to_do, (log, net)),
        Entry("What was read", inputs.what_was_read),
    ]


def sections_of(study: Study) -> dict[str, Section]:
    sections = {}
    entries = contents(study)
    with progress("Writing the report", len(entries)) as show:
        for done, entry in enumerate(entries, start=1):
            sections[entry.heading] = _built(entry, study)
            show(done)
    return sections


def _built(entry: Entry, study: Study) -> Section:
    if obstacle := next(filter(None, entry.obstacles), ""):
        return Section(obstacle=obstacle)
    try:
        section = entry.build(study)
    except InputError as error:
        return Section(obstacle=str(error))
    return section.reworded(in_cases) if study.is_outbreak else section
