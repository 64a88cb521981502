"""One self-contained HTML page from a network, a log, or both."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace

from groundswell.data.events import EventLog, check_log
from groundswell.data.network import Network, check_network
from groundswell.errors import InputError, check_choice
from groundswell.hints import Duration, Executor, Frame, PerNode, Rng
from groundswell.inference.covariates import covariates_of, entry_by_node, groups_by_node
from groundswell.inference.curves.serial import SerialInterval, lag_chances, median_of
from groundswell.inference.stories.labels import labels_of
from groundswell.models.distributions import is_distribution
from groundswell.reporting.contents import sections_of
from groundswell.reporting.pseudonyms import Pseudonyms
from groundswell.reporting.result import Cover, Report
from groundswell.reporting.scrubbing import Scrubber
from groundswell.reporting.study import Compute, Study
from groundswell.results.provenance import provenance
from groundswell.runtime.runner import Workers
from groundswell.runtime.streams import settle_rng
from groundswell.tables.clock import Clock
from groundswell.tables.units import TIME_UNITS

USUAL_TITLE = "How it spread"
_NO_UNIT = "The log's times are plain numbers, and it does not say of what. --time-unit names them."
_PSEUDONYMS = (
    "People and items go by pseudonyms here. Times and the shape of the network are unchanged, and "
    "may still identify someone to a reader who knows the events."
)


def report(
    net: Network | None = None,
    log: EventLog | None = None,
    *,
    window: Duration | None = None,
    groups: PerNode | None = None,
    covariates: Frame | Sequence[str] | None = None,
    entry: PerNode | None = None,
    by: str | PerNode | None = None,
    outbreak: bool | None = None,
    serial_interval: SerialInterval | None = None,
    time_unit: str | None = None,
    pseudonyms: bool = False,
    title: str = USUAL_TITLE,
    note: str = "",
    command: str = "",
    rng: Rng = None,
    threads: int | None = None,
    executor: Executor | None = None,
) -> Report:
    """Run every analysis that the inputs allow, and put four answers first.

    The page follows the data: one contagion, many items, or an outbreak.

    Parameters
    ----------
    net : Network, optional
        Who hears from whom.
    log : EventLog, optional
        Who did it when. One of the two is needed.
    window : number, str or timedelta, optional
        As in `cascades`.
    groups, covariates, entry : mapping or frame, optional
        As in `explain`.
    by : str, mapping or frame, optional
        Each item's group, as in `compare_items`.
    outbreak : bool, optional
        Whether the log is of a disease. By default it is if a header says so, as `onset`, `case`
        and `infector` do, or if a serial interval is given.
    serial_interval : SciPy distribution or list of float, optional
        As in `reproduction_over_time`. By default it is fitted to the log's own delays.
    time_unit : str, optional
        What plain times count, such as "month". By default the header of their column says.
    pseudonyms : bool, default False
        Replace the ids and names of people and items throughout, by ones that are drawn afresh
        each time, whatever `rng` is.
    title, note : str, optional
        The page's title, and a line under it.
    command : str, optional
        Shown as the way to get the page again.
    rng : int or numpy.random.Generator, optional
        The source of randomness.
    threads, executor : optional
        Where the work is done, as in `ensemble`.

    Returns
    -------
    Report
        Its frame has `section` and `finding`.

    Examples
    --------
    >>> net = gs.preferential_attachment(60, m=2, rng=1)
    >>> log = gs.simulate(net, gs.IndependentCascade(p=0.6), seeds=[0], rng=1).events
    >>> gs.report(net, log, rng=1).save("report.html")
    """
    if net is None and log is None:
        raise InputError("A report needs a network (--network), a log (--events), or both.")
    if log is not None and time_unit is not None:
        log = _with_unit(check_log(log), time_unit)
    compute = Compute(rng=settle_rng(rng), threads=threads, executor=executor)
    study = Study(
        net, log, window, groups, covariates, entry, compute, by, outbreak, serial_interval
    )
    _check(study, time_unit)

    stated = {"window": window, "outbreak": outbreak, "time_unit": time_unit}
    stated |= {"pseudonyms": pseudonyms or None}
    given = study.known | {"by": by, "serial_interval": serial_interval}
    are_given = {name: value is not None for name, value in given.items()}
    origin = provenance("report", study.rng, **stated, **are_given)
    cover = Cover(title, [note] if note else [], "", command, _call(study, stated, given))
    key = None
    if pseudonyms:
        disguise = Pseudonyms(study)
        cover = _scrubbed(cover, disguise.scrubber, study)
        study = disguise.study()
        key = disguise.key()
    clock = Clock() if log is None else log.clock
    return Report(
        sections_of(study), _with_cautions(cover, study), study.handles, clock, key, origin
    )


def _scrubbed(cover: Cover, scrubber: Scrubber, study: Study) -> Cover:
    files = [source.audit.name for source in (study.net, study.log) if source is not None]
    call = cover.call
    if isinstance(study.by, str):
        call = call.replace(repr(study.by), repr(scrubber.text(study.by)))
    return cover._replace(
        title=USUAL_TITLE if cover.title == USUAL_TITLE else scrubber.text(cover.title),
        notes=[*map(scrubber.text, cover.notes), _PSEUDONYMS],
        command=scrubber.command(cover.command, files),
        call=call,
    )


def _with_cautions(cover: Cover, study: Study) -> Cover:
    if study.log is None:
        return cover
    if not study.log.clock.in_seconds and not study.log.clock.unit:
        cover = cover._replace(notes=[*cover.notes, _NO_UNIT])
    match = study.timeline.match
    return cover._replace(warning=str(match) if match and match.is_poor else "")


def _with_unit(log: EventLog, unit: str) -> EventLog:
    unit = str(unit).removesuffix("s")
    check_choice("time_unit", unit, TIME_UNITS)
    if log.clock.in_seconds:
        raise InputError("time_unit is for plain numbers, and the times of this log are dates.")
    named = copy(log)
    named.clock = replace(log.clock, unit=unit)
    return named


def _call(study: Study, stated: Mapping[str, object], given: Mapping[str, object]) -> str:
    """Tables and distributions stand as variables of their option's name."""
    inputs = {"net": study.net, "log": study.log}
    words = ["None" if value is None else name for name, value in inputs.items()]
    words += [f"{name}={value!r}" for name, value in stated.items() if value is not None]
    for name, value in given.items():
        if value is not None:
            words.append(f"{name}={value!r}" if isinstance(value, str) else f"{name}={name}")
    return f"groundswell.report({', '.join(words)}, rng={study.rng})"


def _check(study: Study, time_unit: str | None) -> None:
    """Faults in the inputs stop the report. Only thin data is left for a section to explain."""
    Workers(study.compute["threads"], study.compute["executor"])
    if study.net is not None:
        check_network(study.net)
    if study.log is not None:
        study.timeline.require_adopters()
    for name, value in {"window": study.window, **study.known}.items():
        if value is not None and (study.net is None or study.log is None):
            raise InputError(f"{name} applies only when there is both a network and a log.")
    if study.net is not None and study.log is not None:
        groups_by_node(study.groups, study.net, study.timeline)
        covariates_of(study.covariates, study.timeline)
        entry_by_node(study.entry, study.timeline)
    if study.window is not None:
        study.timeline.clock.duration(study.window, "window")
    of_log = {"by": study.by, "outbreak": study.outbreak or None, "time_unit": time_unit}
    for name, value in (of_log | {"serial_interval": study.serial_interval}).items():
        if value is not None and study.log is None:
            raise InputError(f"{name} applies only when there is a log.")
    if study.by is not None:
        labels_of(study.timeline.require_items("by"), study.by)
    if (study.outbreak or study.serial_interval is not None) and study.has_many_items:
        raise InputError(
            "An outbreak is one contagion, and the log holds several items. Choose one with "
            "log.select(item=...) or --where."
        )
    if study.serial_interval is not None:
        _check_serial_interval(study.serial_interval, study.is_outbreak)


def _check_serial_interval(serial_interval: SerialInterval, is_outbreak: bool) -> None:
    if not is_outbreak:
        raise InputError("A serial interval applies only to an outbreak.")
    if is_distribution(serial_interval):
        median_of(serial_interval)
    else:
        lag_chances(serial_interval, 1, 1)
