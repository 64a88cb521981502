"""The command that explains."""

import groundswell as gs
from groundswell.cli.inputs import EventFile, Layout, NetworkFile
from groundswell.cli.outputs import Output, print_table, tell
from groundswell.cli.typed import node_table, node_values


def explain(
    *,
    covariates: str | None = None,
    entry: str | None = None,
    groups: str | None = None,
    rng: int | None = None,
    threads: int | None = None,
    network: NetworkFile = NetworkFile(),
    events: EventFile = EventFile(),
    output: Output = Output(),
    layout: Layout = Layout(),
) -> None:
    """Tell whether peers matter, and in which way.

    Args:
        covariates: A table of people and their traits, as FILE or FILE:COLUMN,COLUMN.
        entry: The time from which each node is at risk, as FILE or FILE:COLUMN.
        groups: Each node's community, as FILE or FILE:COLUMN. By default they are detected.
        rng: The same number gives the same result.
        threads: By default, all cores.
    """
    output.check()
    net = network.read(layout)
    log = events.read(layout)
    result = gs.explain(
        net,
        log,
        covariates=node_table(covariates),
        entry=node_values(entry),
        groups=node_values(groups),
        rng=rng,
        threads=threads,
    )
    output.give(result, net, log)
    if not output.json:
        for table in (result.layers, result.coefficients):
            if table is not None and table.height:
                print_table(table)
        if log.clock.in_seconds:
            tell(["In these tables, times are in seconds and rates per second."])
