"""The engine of the bilingual game."""

import math

import numpy as np

from groundswell.errors import InputError
from groundswell.models.decisions import Bilingual
from groundswell.models.exact import switches
from groundswell.runtime.arrays import Ints
from groundswell.runtime.memory import require_memory
from groundswell.simulation.engines.base import Engine
from groundswell.simulation.engines.bilingual_kernels import LIMB, Game, respond
from groundswell.simulation.setup import Setup
from groundswell.simulation.trace import Trace

_MOVES_BEFORE_GIVING_UP = 64  # per node
_FEWEST_NODES = 1000  # that this allowance is counted for
_BYTES_A_CHANGE = 20


def _margins(model: Bilingual) -> Ints:
    """AB over B, A over AB, and A over B, as whole numbers in limbs, so that they stay exact."""
    terms = model.payoff_terms
    scale = math.lcm(*(term.denominator for row in terms.values() for term in row))
    margins = []
    for higher, lower in (("AB", "B"), ("A", "AB"), ("A", "B")):
        pairs = zip(terms[higher], terms[lower], strict=True)
        margin = [int((mine - other) * scale) for mine, other in pairs]
        if not switches(model.ties):  # between whole numbers, "more than" is "at least one more"
            margin[-1] -= 1
        margins.append(margin)
    top = max(abs(term).bit_length() for margin in margins for term in margin) // LIMB
    limbs = [[_limbs(term, top) for term in margin] for margin in margins]
    return np.array(limbs).transpose(0, 2, 1).copy()


def _limbs(number: int, top: int) -> list[int]:
    """From the lowest up. The top one carries the sign."""
    lower = [(number >> LIMB * index) % 2**LIMB for index in range(top)]
    return [*lower, number >> LIMB * top]


class BilingualEngine(Engine):
    def __init__(self, setup: Setup, model: Bilingual) -> None:
        super().__init__(setup)
        self.is_random = False
        starters = setup.starters
        offsets, heads = setup.net.arcs.unsigned
        self._game = Game(
            offsets=offsets,
            heads=heads,
            degrees=setup.net.in_degrees,
            margins=_margins(model),
            starters=starters.node,
            seeds=starters.node[starters.is_seed],
            rounds=setup.rounds,
        )

    def trace(self, key: np.uint64, run: int) -> Trace:
        n = self.setup.net.n_nodes
        room = 2 * n  # enough from seeds alone, where nobody ever moves back
        while True:
            trace = respond(self._game, self.setup.start.by_node, room)
            if trace is not None:
                return trace
            room *= 4
            require_memory(_BYTES_A_CHANGE * room, "Recording this run")
            is_endless = room > _MOVES_BEFORE_GIVING_UP * max(n, _FEWEST_NODES)
            if is_endless and self.setup.until == math.inf:
                raise InputError(
                    "From this start the nodes keep changing their minds. Say when to stop, with "
                    "until= (--until), or hold nodes on A by making them seeds."
                )
