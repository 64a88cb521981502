"""The commands about interventions and dated networks."""

import groundswell as gs
from groundswell.cli.inputs import Compute, Layout, NetworkFile
from groundswell.cli.model_flags import ModelFlags, Start
from groundswell.cli.outputs import Output
from groundswell.cli.time_flags import Conditions, intervention
from groundswell.cli.typed import ids, number
from groundswell.errors import InputError


def scenarios(
    *,
    scenario: list[str],
    runs: int = 1000,
    level: float = 0.9,
    network: NetworkFile = NetworkFile(),
    model: ModelFlags = ModelFlags(),
    start: Start = Start(),
    conditions: Conditions = Conditions(),
    output: Output = Output(),
    compute: Compute = Compute(),
    layout: Layout = Layout(),
) -> None:
    """Run a model with and without interventions, and say what each set of them changes.

    Args:
        scenario: A name and its interventions, written as for --intervene and apart by semicolons,
            such as "closed: scale 0 at=10d". Those of --intervene hold in all, and in the baseline.
        runs: The number of runs of each.
        level: The share of the runs that a band holds.
    """
    from groundswell.results.words.scenarios import table

    output.check()
    chosen = model.build()
    net = conditions.lengthened(network.read(layout))
    given = conditions.options(net, start.options(net))
    shared = given.pop("interventions") or []
    plans = {name: shared + own for name, own in (_plan(text, net) for text in scenario)}
    if len(plans) < len(scenario):
        raise InputError("Two scenarios have the same name. Rename one.")
    plans = {"baseline": shared} | plans
    with compute.options() as options:
        result = gs.compare_scenarios(
            net, chosen, plans, runs=runs, level=level, **given, **options
        )
    output.give(result, net, table=table(result.frame))


def _plan(text: str, net: gs.Network) -> tuple[str, list[gs.Scale | gs.Move]]:
    """Without a name, it is called what was typed. A colon in an option ends no name."""
    name, colon, rest = text.partition(":")
    if not colon or "=" in name:
        name = rest = text
    return name.strip(), [intervention(part, net) for part in rest.split(";") if part.strip()]


def arrivals(
    *,
    seeds: list[str],
    at: str | None = None,
    delay: str = "0",
    network: NetworkFile = NetworkFile(),
    output: Output = Output(),
    layout: Layout = Layout(),
) -> None:
    """Find when each node of a dated network could first be reached.

    Args:
        seeds: Where it starts, by id.
        at: When. By default, at the network's first time.
        delay: How long a node that was reached waits before it passes anything on.
    """
    output.check()
    net = network.read(layout)
    output.give(gs.earliest_arrivals(net, ids(seeds, net) or [], at=at, delay=number(delay)), net)
