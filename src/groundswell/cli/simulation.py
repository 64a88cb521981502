"""The commands that run models."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import groundswell as gs
from groundswell.cli.inputs import Compute, Layout, NetworkFile
from groundswell.cli.model_flags import ModelFlags, Start
from groundswell.cli.outputs import OUTPUT, Output, check_targets, tell
from groundswell.errors import InputError
from groundswell.tables.writing import TABLE_SUFFIXES, suffix_of


def simulate(
    *,
    runs: int | None = None,
    times: list[float] | None = None,
    save_events: Annotated[Path | None, Parameter(group=OUTPUT)] = None,
    network: NetworkFile = NetworkFile(),
    model: ModelFlags = ModelFlags(),
    start: Start = Start(),
    output: Output = Output(),
    compute: Compute = Compute(),
    layout: Layout = Layout(),
) -> None:
    """Run a model on a network, once or many times. -o run.html writes a player for one run.

    Args:
        runs: Run it this many times, and give each node's probability.
        times: With --runs, give the range of each state's count at these times.
        save_events: Write who became active when, and from whom, as a log.
    """
    if runs is None and (times or compute.threads or compute.scheduler):
        raise InputError("--times, --threads and --scheduler apply to many runs. Add --runs.")
    if runs is not None and save_events is not None:
        raise InputError("--save-events writes the log of one run. Leave --runs out.")
    output.check(*([".html"] if runs is None else []))
    if save_events is not None:
        suffix_of(save_events, TABLE_SUFFIXES)
        check_targets([save_events])
    chosen, net = model.build(), network.read(layout)
    if runs is None:
        run = gs.simulate(net, chosen, rng=compute.rng, **start.options(net))
        if save_events is not None:
            run.events.save(save_events)
            tell([f"Wrote {save_events}"])
        output.give(run, net, table=run.counts.tail(1))
        return
    with compute.options() as options:
        many = gs.ensemble(net, chosen, runs=runs, times=times, **start.options(net), **options)
    likeliest = many.frame.sort("probability", descending=True, maintain_order=True)
    output.give(many, net, table=many.bands if times else likeliest)
