"""The commands that run models."""

from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

import groundswell as gs
from groundswell.cli.inputs import Compute, Layout, NetworkFile
from groundswell.cli.model_flags import ModelFlags, Start
from groundswell.cli.outputs import OUTPUT, Output, check_output, check_pictures, draw, tell
from groundswell.cli.time_flags import Conditions
from groundswell.cli.typed import (
    file_and_column,
    ids,
    listed,
    node_values,
    number,
    pairs,
    spread_out,
)
from groundswell.errors import InputError
from groundswell.tables.writing import TABLE_SUFFIXES

if TYPE_CHECKING:
    import polars as pl


def simulate(
    *,
    runs: int | None = None,
    times: list[str] | None = None,
    save_events: Annotated[Path | None, Parameter(group=OUTPUT)] = None,
    rounds: Annotated[Path | None, Parameter(group=OUTPUT)] = None,
    strip: Annotated[Path | None, Parameter(group=OUTPUT)] = None,
    why: bool = False,
    show: Literal["incidence", "peaks", "generations"] | None = None,
    by: str | None = None,
    network: NetworkFile = NetworkFile(),
    model: ModelFlags = ModelFlags(),
    start: Start = Start(),
    conditions: Conditions = Conditions(),
    output: Output = Output(),
    compute: Compute = Compute(),
    layout: Layout = Layout(),
) -> None:
    """Run a model on a network, once or many times. -o run.html writes a player for one run.

    Args:
        runs: Run it this many times, and give each node's probability.
        times: With --runs, give the range of each state's count at these times.
        save_events: Write who became active when, and from whom, as a log.
        rounds: Draw a small network round by round.
        strip: Draw a path's history as a strip.
        why: For threshold and coordination, give the clusters that stopped the cascade.
        show: Give this table instead. Incidence needs --runs and --times, and peaks --runs.
        by: Give the cases in each group instead: an attribute in --nodes, or FILE:COLUMN.
    """
    if show and by:
        raise InputError("Give --show or --by, not both.")
    if (show == "incidence" and not times) or (show == "peaks" and runs is None):
        raise InputError("--show peaks needs --runs, and --show incidence --runs and --times.")
    if runs is None and (times or compute.threads or compute.scheduler):
        raise InputError("--times, --threads and --scheduler apply to many runs. Add --runs.")
    if runs is not None and (save_events or rounds or strip or why):
        raise InputError(
            "--save-events, --rounds, --strip and --why apply to one run. Leave --runs out."
        )
    check_pictures(rounds, strip)
    has_player = runs is None and not why
    output.check(*([".html"] if has_player else []))
    check_output(save_events, TABLE_SUFFIXES)
    chosen = model.build()
    net = conditions.lengthened(network.read(layout))
    given = conditions.options(net, start.options(net))
    if runs is None:
        run = gs.simulate(net, chosen, rng=compute.rng, **given)
        if save_events is not None:
            run.events.save(save_events)
            tell([f"Wrote {save_events}"])
        draw(run.plot_rounds, rounds)
        draw(run.plot_strip, strip)
        if why:
            output.give(gs.why_stopped(run), net)
        else:
            asked = _asked_for(run, net, show, by)
            table = run.counts.tail(1) if asked is None else asked
            output.give(run, net, table=table, written=asked)
        return
    moments = [number(word) for word in listed(times)] if times else None
    with compute.options() as options:
        many = gs.ensemble(net, chosen, runs=runs, times=moments, **given, **options)
    likeliest = many.frame.sort("probability", descending=True, maintain_order=True)
    asked = _asked_for(many, net, show, by) if show or by else _bands(many)
    output.give(many, net, table=likeliest if asked is None else asked, written=asked)


def _asked_for(
    result: "gs.Run | gs.Ensemble", net: gs.Network, show: str | None, by: str | None
) -> "pl.DataFrame | None":
    if by is None:
        return None if show is None else getattr(result, show)
    is_file = by not in net.attributes.columns and Path(file_and_column(by)[0]).exists()
    groups = node_values(by) if is_file else None
    return result.by(by if groups is None else groups)


def _bands(many: gs.Ensemble) -> "pl.DataFrame | None":
    """Those of all runs, and beside them those given an outbreak if the runs are split."""
    if many.bands is None or many.outbreak_bands is None or not many.is_split:
        return many.bands
    given = many.outbreak_bands.drop("time", "state")
    return many.bands.hstack(given.rename(lambda name: f"outbreak_{name}"))


def sweep(
    *,
    vary: list[str],
    runs: int = 1000,
    network: NetworkFile = NetworkFile(),
    model: ModelFlags = ModelFlags(),
    start: Start = Start(),
    conditions: Conditions = Conditions(),
    output: Output = Output(),
    compute: Compute = Compute(),
    layout: Layout = Layout(),
) -> None:
    """Run a model over a range of its parameters.

    Args:
        vary: NAME=FIRST:LAST:STEPS or NAME=A,B,C, such as p=0:0.2:11. Several are crossed.
        runs: The number of runs for each model.
    """
    output.check()
    ranges = {
        name.replace("-", "_"): spread_out(text)
        for name, text in pairs(vary, "--vary", "p=0:0.2:11")
    }
    if len(ranges) < len(vary):
        raise InputError("--vary names a parameter twice. List its values once, as NAME=A,B,C.")
    models = [
        model.build(**dict(zip(ranges, values, strict=True)))
        for values in product(*ranges.values())
    ]
    net = conditions.lengthened(network.read(layout))
    given = conditions.options(net, start.options(net))
    with compute.options() as options:
        result = gs.sweep(net, models, runs=runs, **given, **options)
    output.give(
        result, net, table=result.frame.select(*result.varied, "mean", "stderr", "^outbreak.*$")
    )


def phase(
    *,
    b: str = "1",
    a_max: str = "3",
    c_max: str = "2",
    steps: int = 30,
    ties: Literal["stay", "switch"] = "stay",
    seeds: list[str] | None = None,
    network: NetworkFile = NetworkFile(),
    output: Output = Output(),
    compute: Compute = Compute(),
    layout: Layout = Layout(),
) -> None:
    """Draw the bilingual game's (a, c) diagram: exact for the path, or simulated on --network.

    Args:
        b: The payoff of B.
        a_max: The largest payoff of A.
        c_max: The largest cost of playing both.
        steps: The number of values of each.
        ties: What an indifferent node does.
        seeds: With --network, the nodes that are held on A.
    """
    output = output if output.output or output.json else Output(output=[Path("phase.png")])
    output.check()
    grid: dict[str, Any] = {
        "b": number(b),
        "a_max": number(a_max),
        "c_max": number(c_max),
        "steps": steps,
        "ties": ties,
    }
    net = network.read_if_given(layout)
    needs_network = seeds or compute != Compute() or layout != Layout()
    if compute.rng is not None or (net is None and needs_network):
        raise InputError(
            "The game has no chance in it, and flags for seeds, speed and files need --network."
        )
    if net is None:
        exact = gs.theory.phase_diagram(**grid)
        output.give(exact, table=exact.frame["outcome"].value_counts(sort=True, name="games"))
        return
    if not seeds:
        raise InputError("Say who is held on A, with --seeds.")
    with compute.options() as options:
        del options["rng"]
        result = gs.phase_diagram(net, seeds=ids(seeds, net) or [], **grid, **options)
    output.give(result, net)
