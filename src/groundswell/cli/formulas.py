"""The commands that give what theory says."""

from typing import Annotated

from cyclopts import Parameter

import groundswell as gs
from groundswell.cli.inputs import Layout, NetworkFile
from groundswell.cli.model_flags import ModelFlags
from groundswell.cli.outputs import (
    OUTPUT,
    FileToWrite,
    Output,
    check_pictures,
    draw,
    print_values,
    tell,
)
from groundswell.cli.typed import ids, listed, number, pairs, spread_out
from groundswell.errors import InputError, check_number

Json = Annotated[bool, Parameter(group=OUTPUT)]


def tipping(
    *,
    seeds: list[str],
    json: Json = False,
    network: NetworkFile = NetworkFile(),
    layout: Layout = Layout(),
) -> None:
    """Find the exact threshold below which a cascade from these seeds reaches everyone.

    Args:
        seeds: The first adopters, by id.
        json: Print the result as JSON, for scripts.
    """
    from groundswell.results.words import runs as words

    net = network.read(layout)
    found = gs.critical_threshold(net, seeds=ids(seeds, net) or [])
    tell([net.audit, words.tipping(found)])
    print_values({"critical_threshold": float(found), "exactly": str(found)}, json)


def outbreak(
    *,
    json: Json = False,
    network: NetworkFile = NetworkFile(),
    model: ModelFlags = ModelFlags(),
    layout: Layout = Layout(),
) -> None:
    """Give R₀, the chance of an outbreak and its size: by formula, or from runs where that fails.

    Args:
        json: Print the result as JSON, for scripts.
    """
    chosen = model.build()
    net = network.read(layout)
    found = gs.theory.outbreak(net, chosen)
    tell([net.audit])
    print_values(found._asdict() | {"simulated": found.simulated}, json)


def solve(
    *,
    initial: list[str],
    times: str,
    contacts: float = 1,
    model: ModelFlags = ModelFlags(),
    output: Output = Output(),
) -> None:
    """Solve a compartment model's equations for a well-mixed population.

    Args:
        initial: The numbers, or the shares, at time 0, such as S=990 I=10.
        times: When to report them, as FIRST:LAST:STEPS or A,B,C.
        contacts: A factor on the contact rates. To compare with a network, give its mean degree.
    """
    from groundswell.models.compartments import Compartmental

    output.check()
    chosen = model.build()
    if not isinstance(chosen, Compartmental):
        raise InputError("Only a compartment model, such as sir, has equations to solve.")
    start = {state: number(word) for state, word in pairs(listed(initial), "--initial", "S=990")}
    moments = [check_number("Each of --times", time) for time in spread_out(times)]
    output.give(gs.theory.solve(chosen, initial=start, times=moments, contacts=contacts))


def branching(
    *,
    p: float,
    size: int | None = None,
    until: float | None = None,
    rng: int | None = None,
    surgery: FileToWrite = None,
    output: Output = Output(),
) -> None:
    """Run the red and blue branching process behind the superstar model.

    Args:
        p: The probability that a newborn is red.
        size: Stop at this many individuals.
        until: Stop at this time.
        rng: The same number gives the same population.
        surgery: Draw the family tree beside its surgery.
    """
    output.check()
    check_pictures(surgery)
    result = gs.superstar.branching_process(p, size=size, until=until, rng=rng)
    output.give(result)
    draw(result.plot_surgery, surgery)
