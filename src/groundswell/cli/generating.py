"""The command that makes networks."""

import inspect
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

import groundswell as gs
from groundswell.cli.outputs import OUTPUT, check_output, tell
from groundswell.cli.typed import flags, listed, number
from groundswell.errors import InputError

Kind = Literal[
    "erdos-renyi",
    "preferential-attachment",
    "watts-strogatz",
    "planted-communities",
    "configuration",
    "superstar-tree",
    "path",
    "ring",
    "grid",
    "tree",
]


def generate(
    kind: Kind,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o", group=OUTPUT)],
    n: Annotated[int | None, Parameter(alias="-n")] = None,
    mean_degree: float | None = None,
    p: float | None = None,
    m: int | None = None,
    neighbours: int | None = None,
    communities: int | None = None,
    degree_in: float | None = None,
    degree_out: float | None = None,
    degrees: list[str] | None = None,
    rows: int | None = None,
    columns: int | None = None,
    degree: int | None = None,
    depth: int | None = None,
    rng: int | None = None,
) -> None:
    """Make a random network or a lattice, to try things on.

    Args:
        kind: The kind of network.
        output: A file that ends in .csv, .parquet, .graphml, .gexf or the like.
        n: The number of nodes.
        mean_degree: erdos-renyi: the expected degree.
        p: erdos-renyi: in its place, the probability of an edge. watts-strogatz: that an edge is
            moved. superstar-tree: of joining the superstar.
        m: preferential-attachment: how many nodes each newcomer joins.
        neighbours: watts-strogatz, ring, grid: of each node.
        communities: planted-communities: how many.
        degree_in: planted-communities: the mean degree inside a node's community.
        degree_out: planted-communities: the mean degree out of it.
        degrees: configuration: one for each node.
        rows: grid: its height.
        columns: grid: its width.
        degree: tree: the neighbours of each node.
        depth: tree: the distance from the root at which it is cut.
        rng: The same number gives the same network.
    """
    given = {name: value for name, value in locals().items() if value is not None}
    from groundswell.data.network import NETWORK_SUFFIXES
    from groundswell.runtime.streams import settle_rng

    del given["kind"], given["output"]
    check_output(output, NETWORK_SUFFIXES)
    name = kind.replace("-", "_")
    maker = getattr(gs, name if hasattr(gs, name) else f"{name}_network")
    parameters = inspect.signature(maker).parameters
    _check_flags(kind, given, dict(parameters))
    if degrees is not None:
        given["degrees"] = [number(word) for word in listed(degrees)]
    if "rng" in parameters:
        given["rng"] = settle_rng(rng)
    net = maker(**given)
    net.save(output)
    print(net)
    if "rng" in given:
        tell([f"--rng {given['rng']} gives this network again."])
    tell([f"Wrote {output}"])


def _check_flags(kind: str, given: dict[str, Any], known: dict[str, inspect.Parameter]) -> None:
    extra = [name for name in given if name not in known]
    if extra:
        raise InputError(f"{kind} has no {flags(extra)}. It takes {flags(known)}.")
    needed = [name for name, parameter in known.items() if parameter.default is parameter.empty]
    missing = [name for name in needed if name not in given]
    if missing:
        raise InputError(f"{kind} needs {flags(missing)}.")
