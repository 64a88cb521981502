"""The command that forecasts."""

from dataclasses import replace
from typing import Any, Literal

import groundswell as gs
from groundswell.cli.curves import _series
from groundswell.cli.inputs import Compute, EventFile, File, Layout, NetworkFile
from groundswell.cli.outputs import Output
from groundswell.cli.time_flags import intervention
from groundswell.cli.typed import node_values
from groundswell.errors import InputError

_SHOWN_TIMES = 11  # of a forecast, counted back from its last


def forecast(
    *,
    horizon: str | None = None,
    history: File | None = None,
    history_end: str | None = None,
    size: float | None = None,
    only: str | None = None,
    intervene: list[str] | None = None,
    backtest: bool = False,
    cut: list[str] | None = None,
    cuts: int | None = None,
    level: float = 0.9,
    counts: File | None = None,
    count: str | None = None,
    kind: Literal["current", "new", "cumulative"] | None = None,
    groups: str | None = None,
    runs: int | None = None,
    network: NetworkFile = NetworkFile(),
    events: EventFile = EventFile(),
    output: Output = Output(),
    compute: Compute = Compute(),
    layout: Layout = Layout(),
) -> None:
    """Continue every item of a log (--events), or a series of counts (--counts).

    A network and a history of past items are used if they are given.

    Args:
        horizon: How far ahead, such as 2d, or a number in the log's unit.
        history: A log of past items to learn from, with the same columns as --events.
        history_end: When observation of the history ended. By default, at its last event.
        size: Give the chance of passing this many adopters.
        only: The one item to forecast. The others may serve as its history.
        intervene: What will be done, as for simulate, such as "scale 0 at=6h nodes=ann". A length
            counts from the log's end.
        backtest: Instead, forecast the rest of the log from a cut, and score that.
        cut: The time of the cut, or several. By default, 70% of the way through.
        cuts: This many cuts, spread evenly from 40% of the way through.
        level: The share of outcomes that the interval should hold.
        counts: A table of times and counts, in place of a log.
        count: Its column of counts.
        kind: Whether the counts are of current cases, new ones, or all so far.
        groups: Each node's community, as FILE or FILE:COLUMN.
        runs: The number of futures to simulate on the network.
    """
    is_backtest = backtest or cut is not None or cuts is not None
    if horizon is None and not is_backtest:
        raise InputError("Give either --horizon, such as 2d, or --backtest.")
    if is_backtest and (size is not None or intervene):
        raise InputError("--size and --intervene apply to a forecast, and not to a backtest.")
    if history is None and history_end is not None:
        raise InputError("--history-end goes with --history.")
    output.check()
    net = network.read_if_given(layout)
    if intervene and net is None:
        raise InputError("--intervene needs a network. Name its file with --network.")
    planned = [intervention(text, net) for text in intervene] if intervene and net else None
    log = past = None
    if counts is None:
        if count is not None:
            raise InputError("--count names a column of --counts.")
        log = events.read(layout)
        data: tuple[Any, Any] = (net, log)
    else:
        if net is not None or history is not None or events.start is not None:
            raise InputError("--network, --history and --start go with a log, and not --counts.")
        if kind is None:
            raise InputError("Say what was counted, with --kind current, new or cumulative.")
        data = _series(counts, count, events, layout)
    if history is not None:
        past = replace(events, events=[history], start=None, end=history_end).read(layout)

    with compute.options() as options:
        options |= {"horizon": horizon, "history": past, "level": level, "item": only}
        options |= {"kind": kind, "groups": node_values(groups), "runs": runs}
        result: gs.Forecast | gs.Backtest
        if is_backtest:
            result = gs.backtest(*data, cut=cut, cuts=cuts, **options)
        else:
            result = gs.forecast(*data, size=size, interventions=planned, **options)
    output.give(result, net, log, past, table=_with_dates(_shown(result)))


def _shown(result: "gs.Forecast | gs.Backtest") -> Any:
    """One course over time, or else a row for each item and cut."""
    if result.frame.columns[0] != "time":
        return result.ranking if isinstance(result, gs.Forecast) else result.scores
    stride = result.frame.height // _SHOWN_TIMES + 1
    return result.frame.reverse().gather_every(stride).reverse()


def _with_dates(table: Any) -> Any:
    """Unix times are shown as dates, as in the sentences above the table."""
    from groundswell.tables.clock import Clock

    for name in {"cut", "time"}.intersection(table.columns):
        clock = Clock.of(table[name])
        times = clock.for_people(clock.numbers(table[name]))
        if clock.in_seconds:
            times = times.dt.round("1s")
        table = table.with_columns(times.alias(name))
    return table
