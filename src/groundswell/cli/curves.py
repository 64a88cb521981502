"""The commands that study a series of counts."""

from typing import Any, Literal, cast

import groundswell as gs
from groundswell.cli.inputs import EventFile, File, Layout
from groundswell.cli.outputs import Output
from groundswell.cli.typed import declared, listed, number, pairs
from groundswell.errors import InputError, check_positive


def fit(
    *,
    counts: File | None = None,
    count: str | None = None,
    kind: Literal["current", "new", "cumulative"] | None = None,
    model: list[str] | None = None,
    rates: list[str] | None = None,
    population: float | None = None,
    initial: list[str] | None = None,
    reported: str | None = None,
    rng: int | None = None,
    events: EventFile = EventFile(),
    output: Output = Output(),
    layout: Layout = Layout(),
) -> None:
    """Fit epidemic curves to a series of counts (--counts) or to a log (--events).

    With --counts, --time names the column of times, and --start is when the counts in --initial
    held.

    Args:
        counts: A table of times and counts.
        count: Its column of counts.
        kind: Whether the counts are of current cases, new ones, or all so far.
        model: Any of si, sis, sir, seir and seiz. Several are compared; by default, all.
        rates: The transitions of your own model, such as "S + I -> I" "I -> R".
        population: The number of people. By default it is fitted.
        initial: Head counts at the start, such as I=1. By default they are fitted.
        reported: The share of the cases that the counts hold, or "unknown".
        rng: The same number gives the same result.
    """
    output.check()
    given = {state: number(word) for state, word in pairs(initial, "--initial", "I=1")}
    options: dict[str, Any] = {
        "kind": kind,
        "population": population,
        "initial": given or None,
        "reported": reported if reported in (None, "unknown") else number(reported),
        "rng": rng,
    }
    log = None
    if counts is None:
        log = _log(count, events, layout)
        data: tuple[Any, Any] = (log, None)
    else:
        if kind is None:
            raise InputError("Say what was counted, with --kind current, new or cumulative.")
        data = _series(counts, count, events, layout)
        options["start"] = events.start
    models: list[str | gs.Compartments] = [*listed(model or [])]
    if rates:
        models.append(gs.Compartments(declared(rates, 1.0)))
    if len(models) == 1:
        output.give(gs.fit_curve(*data, models[0], **options), log)
        return
    if models:
        options["models"] = models
    output.give(gs.compare_curves(*data, **options), log)


def rt(
    *,
    counts: File | None = None,
    count: str | None = None,
    kind: Literal["new", "cumulative"] | None = None,
    serial_mean: float | None = None,
    serial_sd: float | None = None,
    serial_interval: list[str] | None = None,
    window: str = "7",
    step: str | None = None,
    events: EventFile = EventFile(),
    output: Output = Output(),
    layout: Layout = Layout(),
) -> None:
    """Estimate the reproduction number over time, from new cases (--counts) or a log (--events).

    With --counts, --time names the column of times.

    Args:
        counts: A table of times in even steps, and of the new cases at each.
        count: Its column of counts.
        kind: Whether the counts are new, or a running total. It is asked for if they look like one.
        serial_mean: The mean of a gamma serial interval; in days, if the times are dates.
        serial_sd: Its standard deviation.
        serial_interval: In place of those two, the chances of a lag of 1, 2, ... steps.
        window: A number of steps, or a duration such as 2w.
        step: In which a log is counted, such as 6h.
    """
    output.check()
    options: dict[str, Any] = {
        "serial_interval": serial_interval_of(serial_interval, serial_mean, serial_sd),
        "window": number(window),
        "step": step,
        "kind": kind,
    }
    if counts is None:
        log = _log(count, events, layout)
        output.give(gs.reproduction_over_time(log, **options), log)
        return
    if events.start is not None:
        raise InputError("--start applies to a log, and not to --counts.")
    output.give(gs.reproduction_over_time(*_series(counts, count, events, layout), **options))


def serial_interval_of(chances: list[str] | None, mean: float | None, sd: float | None) -> Any:
    if chances and mean is None and sd is None:
        return [number(word) for word in listed(chances)]
    if chances or mean is None or sd is None:
        raise InputError(
            "Give the serial interval with --serial-mean and --serial-sd, or as the chances of "
            "its lags with --serial-interval."
        )
    from scipy import stats

    shape = (check_positive("--serial-mean", mean) / check_positive("--serial-sd", sd)) ** 2
    return stats.gamma(shape, scale=mean / shape)


def _log(count: str | None, events: EventFile, layout: Layout) -> gs.EventLog:
    if events.events is None or count is not None:
        raise InputError("Give a series with --counts (and --count), or a log with --events.")
    return events.read(layout)


def _series(path: str, count: str | None, flags: EventFile, layout: Layout) -> tuple[Any, Any]:
    """The times and the counts."""
    if flags != EventFile(time=flags.time, time_format=flags.time_format, start=flags.start):
        raise InputError(
            "With --counts, only --time, --time-format and --start apply from the log's flags."
        )
    if layout.blanks is not None:
        raise InputError("--blank and --no-blank do not apply to --counts. Leave them out.")
    from groundswell.io.file import FileOptions
    from groundswell.io.formats import read_table
    from groundswell.tables.roles.counts import count_series

    # Unlike `read_counts`, this keeps the header, which may say that the counts are a total.
    table = read_table(path, [flags.time, count], cast(FileOptions, layout.options()))
    return count_series(table, flags.time, count, flags.time_format)
