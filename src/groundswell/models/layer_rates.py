"""A peer rate for each layer of a network."""

from collections.abc import Mapping

import numpy as np

from groundswell.data.layers import arcs_by_layer
from groundswell.data.network import Network, prepared
from groundswell.errors import InputError, listing
from groundswell.hints import Id
from groundswell.runtime.arrays import Flags, Floats


def layer_members(net: Network) -> dict[Id | None, Flags]:
    """For each layer, which arcs it holds. Arcs that are in none stand under None."""

    def find() -> dict[Id | None, Flags]:
        keys = net.arcs.keys()
        layers = arcs_by_layer(net.arcs).items()
        members: dict[Id | None, Flags] = {
            name: np.isin(keys, arcs.keys()) for name, arcs in layers
        }
        is_in_any = np.any(list(members.values()), axis=0)
        if members and not is_in_any.all():
            members[None] = ~is_in_any
        return members

    return prepared(net, "layer members", find)


def rates_by_arc(net: Network, rates: Mapping[Id | None, float]) -> Floats:
    """A pair that is in several layers has the sum of their rates."""
    members = layer_members(net)
    if not members:
        raise InputError("A rate for each layer needs a network with layers. Read it with layer=.")
    by_name = {str(name): rate for name, rate in rates.items()}
    missing = [name for name in members if str(name) not in by_name]
    if missing:
        raise InputError(f"rate has no value for the layers {listing(missing)}. Give each one.")
    total = np.zeros(len(net.arcs.heads))
    for name, is_member in members.items():
        total += by_name[str(name)] * is_member
    return total
