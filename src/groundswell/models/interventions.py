"""What is done to a run while it goes on."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, TypeAlias

from groundswell.errors import InputError, check_count, check_number, check_probability
from groundswell.hints import Duration, Id, Moment, Nodes
from groundswell.tables.durations import seconds_in
from groundswell.tables.frames import as_list, is_frame

_MOST_SHOWN = 5  # nodes


class _Plain:
    """Shown by what was given."""

    def __repr__(self) -> str:
        given = []
        for field in sorted(fields(self), key=lambda field: bool(field.kw_only)):  # type: ignore[arg-type]
            value = getattr(self, field.name)
            text = repr(list(value) if isinstance(value, tuple) else value)
            if isinstance(value, tuple) and len(value) > _MOST_SHOWN:
                text = f"<{len(value):,}>"
            if value is not None:
                given.append(f"{field.name}={text}" if field.kw_only else text)
        return f"{type(self).__name__}({', '.join(given)})"


@dataclass(frozen=True, repr=False)
class When(_Plain):
    """The first moment at which a state has more members than `above`, or fewer than `below`.

    Parameters
    ----------
    state : str
        One of the model's.
    above, below : number, optional
        A number of nodes or, between 0 and 1, a share of them. Give one.

    Examples
    --------
    >>> lockdown = gs.Scale(0, at=gs.When("I", above=9))
    >>> gs.simulate(gs.path_network(50), gs.SI(1), seeds=[0], interventions=[lockdown]).size
    10
    """

    state: str
    _: KW_ONLY
    above: float | None = None
    below: float | None = None

    def __post_init__(self) -> None:
        if (self.above is None) == (self.below is None):
            raise InputError("When needs either above= or below=, such as When('I', above=100).")
        check_number("The level of When", self.below if self.above is None else self.above)


@dataclass(frozen=True, repr=False, kw_only=True)
class _Scheduled(_Plain):
    at: Moment | Duration | When | None = None
    until: Moment | Duration | When | None = None
    lasting: Duration | None = None
    every: Duration | None = None
    nodes: Nodes | None = None

    def __post_init__(self) -> None:
        if self.nodes is not None:
            nodes: Any = self.nodes
            if is_frame(nodes):
                nodes = nodes["node"] if "node" in nodes.columns else nodes[nodes.columns[0]]
            object.__setattr__(self, "nodes", tuple(as_list(nodes)))
        opener, closer = self.at, self.until
        if isinstance(opener, When) and isinstance(closer, When) and opener.state == closer.state:
            above, below = opener.above or 0, closer.below or 0
            if 0 < above < below and (above < 1) == (below < 1):
                raise InputError(f"{self!r} would end the moment it begins. Lower below=.")

    @property
    def has_units(self) -> bool:
        """Whether any of its times is a length with a unit."""
        times = (self.at, self.until, self.lasting, self.every)
        return any(seconds_in(time) is not None for time in times)

    @property
    def is_triggered(self) -> bool:
        """Whether it begins or ends with a `When`."""
        return isinstance(self.at, When) or isinstance(self.until, When)


@dataclass(frozen=True, repr=False)
class Scale(_Scheduled):
    """Multiply contact rates for a while. Where several hold at once, they multiply.

    In a model of rounds it multiplies the chance of a contact.

    Parameters
    ----------
    factor : float
        0 stops all contact, and 0.5 halves it.
    at, until : number, date, str or When, optional
        From when and up to when, on the run's clock. With dates, a length such as "10d" counts from
        the clock's start. By default, throughout.
    lasting : number, timedelta or str, optional
        How long it holds, each time.
    every : number, timedelta or str, optional
        With `lasting`: it begins again after so long, as weekends do.
    layer : str, int or list, optional
        Only the edges of these layers.
    nodes : list of ids, optional
        Only the edges from or to these nodes.

    Examples
    --------
    >>> pause = gs.Scale(0, at=0.5, until=2)
    >>> net = gs.path_network(2)
    >>> many = gs.ensemble(net, gs.SI(1), seeds=[0], until=2.5, interventions=[pause], rng=1)
    >>> round(many.mean, 1)
    1.6
    """

    factor: float
    _: KW_ONLY
    layer: Id | Iterable[Id] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("The factor of Scale", self.factor)
        if self.layer is not None and not isinstance(self.layer, str | int):
            object.__setattr__(self, "layer", tuple(as_list(self.layer)))
        if self.every is not None and (self.lasting is None or self.is_triggered):
            raise InputError("A Scale with every= needs lasting=, and times in place of When.")


@dataclass(frozen=True, repr=False)
class Move(_Scheduled):
    """Change the state of some nodes: vaccinate them, isolate them, or bring in new cases.

    It takes only nodes that are in the state `before` at that moment, and by default all of them.

    Parameters
    ----------
    before, after : str
        Two of the model's states.
    at : number, date, str or When, optional
        On the run's clock, as in `Scale`. By default, at the start.
    every : number, timedelta or str, optional
        It is done again after so long.
    until, lasting : optional
        With `every`: up to when, or for how long.
    nodes : list of ids, optional
        Those who may be taken.
    count : int, optional
        How many to take each time, or as many as are left.
    share : float, optional
        In place of `count`. A fraction of a node is taken by chance.
    by : str, optional
        Who goes first: those with the highest "degree", or the highest value of a node attribute.
        By default they are drawn at random.

    Examples
    --------
    >>> jabs = gs.Move("S", "R", at=1, every=1, count=2, by="degree")
    >>> net = gs.path_network(9)
    >>> run = gs.simulate(net, gs.SIR(0, 0), seeds=[0], until=3, interventions=[jabs])
    >>> run.counts["R"].to_list()
    [0, 2, 4, 6]
    """

    before: str
    after: str
    _: KW_ONLY
    count: int | None = None
    share: float | None = None
    by: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.before == self.after:
            raise InputError(f"Move needs two different states, not {self.before!r} twice.")
        if self.count is not None and self.share is not None:
            raise InputError("Give Move a count or a share, not both.")
        if self.count is not None:
            check_count("count", self.count, 0, 2**62)
        if self.share is not None:
            check_probability("share", self.share)
        if self.every is None and (self.until is not None or self.lasting is not None):
            raise InputError(
                "A Move happens once, unless every= repeats it, so it takes no until= or lasting=. "
                "To undo it later, add a Move back."
            )

    @property
    def takes_some(self) -> bool:
        """Whether it could ever take anyone."""
        return self.count != 0 and self.share != 0 and (self.nodes is None or bool(self.nodes))


Intervention: TypeAlias = Scale | Move


def interventions_of(given: object) -> tuple[Intervention, ...]:
    found = (given,) if isinstance(given, Scale | Move) else tuple(as_list(given))
    for each in found:
        if not isinstance(each, Scale | Move):
            raise InputError(f"interventions must be a list of Scale and Move, not {each!r}.")
    return found


@dataclass(frozen=True, repr=False, kw_only=True)
class RandomSeeds(_Plain):
    """As `seeds`: nodes that each run draws afresh, from those in the first state.

    Parameters
    ----------
    count : int, optional
        How many.
    share : float, optional
        In its place, a share of all nodes. It is rounded, and any share above 0 gives at least one.

    Examples
    --------
    >>> gs.simulate(gs.ring_network(100), gs.SI(0), seeds=gs.RandomSeeds(share=0.05)).size
    5
    """

    count: int | None = None
    share: float | None = None

    def __post_init__(self) -> None:
        if (self.count is None) == (self.share is None):
            raise InputError("RandomSeeds needs either count= or share=.")
        if self.count is not None:
            check_count("count", self.count)
        if self.share is not None:
            check_probability("share", self.share)

    def among(self, n_nodes: int) -> int:
        """Give their number.

        Parameters
        ----------
        n_nodes : int
            The size of the network.

        Returns
        -------
        int
        """
        return max(round(self.share * n_nodes), 1) if self.share else int(self.count or 0)
