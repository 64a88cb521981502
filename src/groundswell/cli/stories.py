"""The commands on stories and people."""

from dataclasses import replace

import groundswell as gs
from groundswell.cli.inputs import EventFile, Layout, NetworkFile
from groundswell.cli.outputs import (
    FileToWrite,
    Output,
    check_output,
    check_table,
    print_table,
    tell,
    write,
)
from groundswell.cli.typed import ids
from groundswell.errors import InputError


def compare(
    *,
    by: str | None = None,
    window: str | None = None,
    differences: FileToWrite = None,
    network: NetworkFile = NetworkFile(),
    events: EventFile = EventFile(),
    output: Output = Output(),
    layout: Layout = Layout(),
) -> None:
    """Measure how each item spread, and compare groups of items.

    Args:
        by: The column that gives each item's group, such as label.
        window: Without parents: how soon an event must follow a neighbour's to be linked to it.
        differences: A file for the table of differences between the groups.
    """
    output.check()
    check_table(differences)
    if differences is not None and by is None:
        raise InputError("--differences needs groups. Name their column with --by.")
    net = network.read_if_given(layout)
    if by is not None:
        events = replace(events, keep=[*(events.keep or ()), by])
    log = events.read(layout)
    result = gs.compare_items(log, by=by, net=net, window=window)
    shown = result.frame.sort("size", descending=True, maintain_order=True)
    output.give(result, net, log, table=shown.drop("time_to_10", "time_to_1000", "start"))
    if by is not None and not output.json and result.differences["clear"].any():
        print_table(result.differences.filter("clear").drop("clear"))
    write(lambda: result.differences, differences)


def influence(
    *,
    save_network: FileToWrite = None,
    rng: int | None = None,
    threads: int | None = None,
    network: NetworkFile = NetworkFile(),
    events: EventFile = EventFile(),
    output: Output = Output(),
    layout: Layout = Layout(),
) -> None:
    """Learn from many items who passes things on. A log with parents needs no network.

    Args:
        save_network: A file for each arc's chance, ready for seeds --model ic --p weight.
        rng: The same number gives the same result.
        threads: By default, all cores.
    """
    from groundswell.data.network import NETWORK_SUFFIXES

    output.check()
    check_output(save_network, NETWORK_SUFFIXES)
    net = network.read_if_given(layout)
    log = events.read(layout)
    result = gs.influence(net, log, rng=rng, threads=threads)
    output.give(result, net, log, table=result.frame.drop("readiness_low", "readiness_high"))
    if save_network is not None:
        result.network.save(save_network)
        tell([f"Wrote {save_network}"])


def source(
    *,
    infected: list[str] | None = None,
    seen: float | None = None,
    rng: int | None = None,
    threads: int | None = None,
    network: NetworkFile = NetworkFile(),
    events: EventFile = EventFile(),
    output: Output = Output(),
    layout: Layout = Layout(),
) -> None:
    """Rank the likely origins of an outbreak.

    Args:
        infected: The cases, by id. Or give --events, where a blank time is one that is unknown.
        seen: The share of all cases that are known. By default it is inferred.
        rng: The same number gives the same result.
        threads: By default, all cores.
    """
    output.check()
    net = network.read(layout)
    log = events.read_if_given(layout)
    cases = ids(infected, net) if log is None else log
    if cases is None or (log is not None and infected is not None):
        raise InputError("Name the cases with --infected, or with --events, but not both.")
    output.give(gs.find_source(net, cases, seen=seen, rng=rng, threads=threads), net, log)


def lockstep(
    *,
    window: str | None = None,
    occasions: FileToWrite = None,
    threads: int | None = None,
    events: EventFile = EventFile(),
    output: Output = Output(),
    layout: Layout = Layout(),
) -> None:
    """Find accounts that share the same items at the same moments, more often than by chance.

    Args:
        window: How close two shares must be to count as together. By default 1m.
        occasions: A file for the evidence: each item that a pair shared together, and when.
        threads: By default, all cores.
    """
    output.check()
    check_table(occasions)
    log = events.read(layout)
    result = gs.lockstep(log, window=window, threads=threads)
    output.give(result, log)
    write(lambda: result.occasions, occasions)
