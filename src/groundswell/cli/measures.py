"""The commands that measure what a log shows."""

import groundswell as gs
from groundswell.cli.inputs import Compute, EventFile, Layout, NetworkFile
from groundswell.cli.outputs import FileToWrite, Output, check_pictures, check_table, draw, write
from groundswell.errors import InputError


def adoption(
    *,
    step: str | None = None,
    volume: FileToWrite = None,
    events: EventFile = EventFile(),
    output: Output = Output(),
    layout: Layout = Layout(),
) -> None:
    """Count events and first adoptions over time.

    Args:
        step: The length of a step, such as 1d. By default a round one that suits the log.
        volume: Draw the events of each step.
    """
    output.check()
    check_pictures(volume)
    log = events.read(layout)
    result = gs.adoption_curve(log, step=step)
    output.give(result, log)
    draw(result.plot_volume, volume)


def cascades(
    *,
    window: str | None = None,
    trees: FileToWrite = None,
    cores: FileToWrite = None,
    shells: FileToWrite = None,
    network: NetworkFile = NetworkFile(),
    events: EventFile = EventFile(),
    output: Output = Output(),
    layout: Layout = Layout(),
) -> None:
    """Link events into trees. -o trees.gexf writes them for Gephi, and -o trees.html a player.

    Args:
        window: How soon an event must follow a neighbour's to be linked to it, such as 30m. By
            default the log's parents link the events, or else its delays do.
        trees: A file for the table of events, each with its cascade, parent and depth.
        cores: Draw where in the cores everyone sits, and where the starters do.
        shells: Draw the network by its k-core shells, with the starters of large cascades.
    """
    output.check(".gexf", ".html")
    check_table(trees)
    check_pictures(cores, shells)
    net = network.read_if_given(layout)
    if net is None and (cores or shells):
        raise InputError("--cores and --shells need a network. Name its file with --network.")
    log = events.read(layout)
    result = gs.cascades(net, log, window=window)
    largest = result.frame.sort("size", descending=True, maintain_order=True)
    output.give(result, net, log, table=largest.drop("reach", "core") if net is None else largest)
    write(lambda: result.trees, trees)
    draw(result.plot_cores, cores)
    draw(result.plot_shells, shells)


def thresholds(
    *,
    window: str | None = None,
    shuffles: int | None = None,
    non_adopters: FileToWrite = None,
    bursts: FileToWrite = None,
    network: NetworkFile = NetworkFile(),
    events: EventFile = EventFile(),
    output: Output = Output(),
    compute: Compute = Compute(),
    layout: Layout = Layout(),
) -> None:
    """Find the share of each adopter's neighbours who came earlier, against shuffled times.

    Args:
        window: Neighbours who came within this time count as a burst. By default it is derived
            from the log's delays.
        shuffles: How often the times are dealt out afresh. By default from 19 to 199, by size.
        non_adopters: A file for the exposure of those who never adopted.
        bursts: Draw burstiness against the threshold.
    """
    output.check()
    check_table(non_adopters)
    check_pictures(bursts)
    net = network.read(layout)
    log = events.read(layout)
    with compute.options() as options:
        result = gs.activation_thresholds(net, log, window=window, shuffles=shuffles, **options)
        output.give(result, net, log)
        write(lambda: result.non_adopters, non_adopters)
        draw(result.plot_bursts, bursts)


def exposure(
    *,
    snapshot: tuple[str, str] | None = None,
    by_item: bool = False,
    min_exposed: int = 1,
    network: NetworkFile = NetworkFile(),
    events: EventFile = EventFile(),
    output: Output = Output(),
    layout: Layout = Layout(),
) -> None:
    """Find the share who adopted, by their number of active neighbours.

    Args:
        snapshot: Two times: count the active neighbours at the first, and adoptions by the second.
        by_item: Give each item a curve of its own.
        min_exposed: End the curve at the last level that so many people held.
    """
    output.check()
    net = network.read(layout)
    log = events.read(layout)
    result = gs.exposure_curve(
        net, log, snapshot=snapshot, by_item=by_item, min_exposed=min_exposed
    )
    output.give(result, net, log)


def reproduction(
    *,
    rng: int = 0,
    network: NetworkFile = NetworkFile(),
    events: EventFile = EventFile(),
    output: Output = Output(),
    layout: Layout = Layout(),
) -> None:
    """Estimate how many others each adopter brings in. A log with parents needs no network.

    Args:
        rng: The source of randomness, for a log without parents.
    """
    output.check()
    net = network.read_if_given(layout)
    log = events.read(layout)
    output.give(gs.reproduction_number(net, log, rng=rng), net, log)
