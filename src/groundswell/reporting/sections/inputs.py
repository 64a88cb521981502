"""The section on what was read, and on what the other sections count."""

import numpy as np
import polars as pl

from groundswell.reporting.parts import Section, Table
from groundswell.reporting.study import Study
from groundswell.results.words.numbers import counted, people
from groundswell.results.words.times import moment


def what_was_read(study: Study) -> Section:
    section = Section(is_open=True)
    if (net := study.net) is not None:
        size = f"{people(net.n_nodes)} and {counted(net.n_edges, 'edge')}"
        section.text.append(f"The network has {size}. {net.audit}")
    if (log := study.log) is None:
        return section
    start = moment(log.clock, log.span.start)
    end = moment(log.clock, log.span.end)
    section.text.append(f"Observation runs from {start} to {end}. {log.audit}")
    if study.timeline.match:
        section.text.append(str(study.timeline.match))
    frame = pl.DataFrame(_bases(study), ["what", "count", "use"], orient="row")
    section.tables.append(Table("counts", "What the counts are out of", frame, is_open=True))
    return section


def _bases(study: Study) -> list[tuple[str, int, str]]:
    timeline = study.timeline
    has_acted = np.bincount(timeline.events.node, minlength=timeline.net.n_nodes) > 0
    rows = []
    if study.net is not None:
        use = "Those of the network and the log together. Shares of people are out of these."
        rows.append(("People in the data", timeline.net.n_nodes, use))
    rows.append(("People with an event", int(has_acted.sum()), "Each counts once."))
    if study.has_parents:
        named = np.unique(timeline.parents[timeline.parents >= 0])
        if silent := int(np.count_nonzero(~has_acted[named])):
            use = "Cascades, stories and spreaders count them too. Curves and forecasts do not."
            rows.append(("People only named as a source", silent, use))
    if study.has_many_items:
        use = (
            "A person counts once for each item. Curves, shares of adoptions and forecasts use "
            "these."
        )
        rows.append(("First adoptions", len(timeline.activations), use))
    if len(timeline.events) > len(timeline.activations):
        use = "With repeats. Cascades link these, so one person can be in several."
        rows.append(("Events", len(timeline.events), use))
    return rows
