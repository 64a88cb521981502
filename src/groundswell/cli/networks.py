"""The commands on a network as such: its groups, and its way out."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import groundswell as gs
from groundswell.cli.inputs import EventFile, Layout, NetworkFile
from groundswell.cli.outputs import (
    OUTPUT,
    check_output,
    check_table,
    print_table,
    tell,
    write,
)
from groundswell.cli.typed import node_table


def communities(
    *,
    resolution: float = 1,
    output: Annotated[Path | None, Parameter(alias="-o", group=OUTPUT)] = None,
    network: NetworkFile = NetworkFile(),
    layout: Layout = Layout(),
) -> None:
    """Divide a network into densely knit groups. Direction and weights are ignored.

    Args:
        resolution: A higher one gives smaller communities.
        output: A file for each node's community, ready for --groups.
    """
    check_table(output)
    net = network.ignoring_direction().read(layout)
    found = gs.communities(net, resolution=resolution)
    tell([net.audit])
    print_table(found.group_by("community").len("nodes").sort("community"))
    write(lambda: found, output)


def export(
    *,
    output: Annotated[Path, Parameter(alias="-o", group=OUTPUT)],
    results: list[str] | None = None,
    core: int | None = None,
    giant: bool = False,
    network: NetworkFile = NetworkFile(),
    events: EventFile = EventFile(),
    layout: Layout = Layout(),
) -> None:
    """Write a network for Gephi or in another format, with the times of a log and any results.

    Args:
        output: A file that ends in .gexf, .graphml, .csv, .parquet or the like.
        results: Tables with a row for each node, as FILE or FILE:COLUMN,COLUMN.
        core: Keep only this k-core.
        giant: Keep only the largest connected part.
    """
    from groundswell.data.network import NETWORK_SUFFIXES

    check_output(output, NETWORK_SUFFIXES)
    net = network.read(layout)
    log = events.read_if_given(layout)
    tell(source.audit for source in (net, log) if source is not None)
    found: list[Any] = [] if log is None else [log]
    found += map(node_table, results or ())
    net = gs.with_results(net, found)
    if core is not None:
        net = gs.k_core(net, core)
    if giant:
        net = gs.giant_component(net)
    net.save(output)
    tell([f"Wrote {output}"])
