"""The commands that choose seeds and blocks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated

from cyclopts import Group, Parameter

import groundswell as gs
from groundswell.cli.inputs import Compute, EventFile, Layout, NetworkFile
from groundswell.cli.model_flags import ModelFlags, Start
from groundswell.cli.outputs import Output, print_table, tell
from groundswell.cli.typed import ids, node_values
from groundswell.errors import InputError
from groundswell.runtime.streams import settle_rng

_DETAILS = (
    "With --events it starts from the log's last state and, unless --model is given, uses the "
    "model that explain fits. -o plot.png draws spread against k, or against spending."
)


@Parameter(name="*", group=Group("Choice", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class Choice:
    k: Annotated[int | None, Parameter(alias="-k")] = None
    """How many nodes to choose."""
    costs: str | None = None
    """What each candidate costs, as FILE or FILE:COLUMN."""
    budget: float | None = None
    """With --costs, and in place of -k: how much may be spent."""
    values: str | None = None
    """What it is worth to reach each node, as FILE or FILE:COLUMN."""
    candidates: list[str] | None = None
    """Choose only among these ids."""
    exclude: list[str] | None = None
    """Never choose these ids."""


def _command(blocks: bool, purpose: str) -> Callable[..., None]:
    def command(
        *,
        choice: Choice = Choice(),
        network: NetworkFile = NetworkFile(),
        events: EventFile = EventFile(),
        model: ModelFlags = ModelFlags(),
        start: Start = Start(),
        output: Output = Output(),
        compute: Compute = Compute(),
        layout: Layout = Layout(),
    ) -> None:
        output.check()
        net = network.read(layout)
        log = events.read_if_given(layout)
        beginning = start.options(net)
        if log is not None:
            if start.initial is not None:
                raise InputError("Start from --events or from --initial, not both.")
            beginning["initial"] = log
        compute = replace(compute, rng=settle_rng(compute.rng))
        if log is not None and model == ModelFlags():
            why = gs.explain(net, log, rng=compute.rng, threads=compute.threads)
            tell([why.summary()])
            chosen: gs.Model = why.model
        else:
            chosen = model.build()
        choose = gs.choose_blocks if blocks else gs.choose_seeds
        with compute.options() as options:
            plan = choose(
                net,
                chosen,
                k=choice.k,
                costs=node_values(choice.costs),
                budget=choice.budget,
                values=node_values(choice.values),
                candidates=ids(choice.candidates, net),
                exclude=ids(choice.exclude, net),
                **beginning,
                **options,
            )
        output.give(plan, net, log)
        if not output.json:
            print_table(plan.comparison)

    command.__doc__ = f"{purpose}\n\n{_DETAILS}"
    return command


seeds = _command(blocks=False, purpose="Choose whom to seed. --seeds are those already committed.")
block = _command(
    blocks=True, purpose="Choose whom to block. With no seeds and no log, the start is random."
)
