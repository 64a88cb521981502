"""A peer rate for each layer of a network."""

from collections.abc import Mapping

import numpy as np

from groundswell.data.layers import arcs_by_layer, layer_number
from groundswell.data.network import Network, prepared
from groundswell.errors import InputError, listing
from groundswell.hints import Id
from groundswell.models.compartments import Compartmental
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


def rates_by_layer(net: Network, rates: Mapping[Id | None, float]) -> Floats:
    """In the order of `net.layers`, and last for the edges that are in none."""
    members = layer_members(net)
    if not members:
        raise InputError("A rate for each layer needs a network with layers. Read it with layer=.")
    by_name = {str(name): rate for name, rate in rates.items()}
    missing = [name for name in members if str(name) not in by_name]
    if missing:
        raise InputError(f"rate has no value for the layers {listing(missing)}. Give each one.")
    return np.array([by_name.get(str(name), 0) for name in [*net.layers, None]], float)


def rates_by_arc(net: Network, rates: Mapping[Id | None, float]) -> Floats:
    """A pair that is in several layers has the sum of their rates."""
    total = np.zeros(len(net.arcs.heads))
    for rate, is_member in zip(
        rates_by_layer(net, rates), layer_members(net).values(), strict=False
    ):
        total += rate * is_member
    return total


def contact_rates_by_layer(net: Network, model: Compartmental) -> Floats:
    """By the contact's state, the state, and the layer as in `rates_by_layer`."""
    index = model.states.index
    rates = np.zeros((*model.contact_rates.shape, len(net.layers) + 1))
    for at, (before, contact, after, value) in enumerate(model.transitions):
        by_layer = model.layer_rates.get(at)
        for name in by_layer or ():
            if name is not None:
                layer_number((net if net.cut is None else net.cut.whole).arcs, name)
        if contact is not None:
            own = value if by_layer is None else rates_by_layer(net, by_layer)
            rates[index(contact), index(before), index(after)] += own
    totals: Floats = rates.sum(axis=2)
    shares = model.contact_rates / model.contact_rates.sum(axis=2, keepdims=True).clip(1e-300)
    if not np.allclose(rates, shares[..., None] * totals[:, :, None], atol=0):
        raise InputError(
            "The outcomes of one contact must have the same proportions in every layer. Let it "
            "lead to one state, and branch from there with After(..., chance=)."
        )
    return totals
