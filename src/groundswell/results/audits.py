"""What was read, dropped, merged, tied and left unused."""

from dataclasses import dataclass

from groundswell.errors import listing
from groundswell.hints import Id
from groundswell.results.words.numbers import counted


def _sentence(name: str, clauses: list[tuple[object, str]], notes: tuple[str, ...]) -> str:
    """Of the clauses whose first part is true, and the notes."""
    said = [text for applies, text in clauses if applies]
    return f"{name}: {'; '.join([*said, *notes])}."


@dataclass(frozen=True)
class NetworkAudit:
    """What became of the rows of a network. Printing it gives a sentence.

    Attributes
    ----------
    name : str
        The file or object that was read.
    rows, self_loops, repeats : int
        The rows read, and those among them that were dropped or merged.
    direction, reason : str
        What an arrow means, and how that is known.
    columns : tuple of str
        The two columns of ends.
    weight, layer : str or None
        The columns of weights and of layers.
    unused_columns, notes : tuple of str
        What was left aside, and anything else that the reader did.
    dates : tuple of str
        The columns that say when the edges hold.

    Examples
    --------
    >>> gs.Network.from_edges([1, 1, 2], [2, 2, 2], direction="follows").audit.self_loops
    1
    """

    name: str
    rows: int
    self_loops: int = 0
    repeats: int = 0
    direction: str = "undirected"
    reason: str = "as it was built"
    columns: tuple[str, str] = ("source", "target")
    weight: str | None = None
    layer: str | None = None
    unused_columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()

    def __str__(self) -> str:
        first, second = self.columns
        merged = f"{counted(self.repeats, 'repeated edge')} merged"
        if self.dates:
            merged = f"{counted(self.repeats, 'row')} joined to a spell that it touches"
        meaning = "undirected"
        if self.direction != "undirected":
            meaning = f"{first!r} {self.direction} {second!r}"
        clauses: list[tuple[object, str]] = [
            (True, f"{counted(self.rows, 'row')} read"),
            (True, f"{meaning}, {self.reason}"),
            (self.self_loops, f"{counted(self.self_loops, 'self-loop')} dropped"),
            (self.dates, f"dates from {listing(self.dates)}"),
            (self.repeats, merged),
            (self.weight, f"weights from {self.weight!r}"),
            (self.layer, f"layers from {self.layer!r}"),
            (self.unused_columns, f"not used: {listing(self.unused_columns)}"),
        ]
        return _sentence(self.name, clauses, self.notes)


@dataclass(frozen=True)
class LogAudit:
    """What became of the rows of a log. Printing it gives a sentence.

    Attributes
    ----------
    name : str
        The file or object that was read.
    rows, filtered : int
        The rows read, and those among them that `where` left out.
    activations, repeats : int
        First and later events of a node on an item.
    ties : int
        Activations at the same time as an earlier one on their item.
    never_adopted : int
        People who were observed, but have no time.
    before_start, after_end : int
        Events outside the period of observation.
    against_clock : int
        Events that come before the event that they name as their parent. They stay linked.
    unused_columns, notes : tuple of str
        What was left aside, and anything else that the reader did.

    Examples
    --------
    >>> gs.EventLog.from_frame({"node": ["a", "b", "a"], "time": [1, 2, 3]}).audit.repeats
    1
    """

    name: str
    rows: int
    filtered: int
    activations: int
    repeats: int
    ties: int
    never_adopted: int
    before_start: int
    after_end: int
    against_clock: int = 0
    unused_columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        clauses: list[tuple[object, str]] = [
            (True, f"{counted(self.rows, 'row')} read"),
            (self.filtered, f"{self.filtered:,} left out by the filter"),
            (True, counted(self.activations, "first adoption")),
            (self.repeats, counted(self.repeats, "later event")),
            (self.never_adopted, f"{self.never_adopted:,} observed but never adopting"),
            (self.ties, f"{self.ties:,} tied in time with an earlier one, so not exposed by it"),
            (self.before_start, f"{self.before_start:,} before the start, only exposing others"),
            (self.after_end, f"{self.after_end:,} after the end, not used"),
            (self.against_clock, f"{self.against_clock:,} earlier than their parent, yet linked"),
            (self.unused_columns, f"not used: {listing(self.unused_columns)}"),
        ]
        return _sentence(self.name, clauses, self.notes)


@dataclass(frozen=True)
class Match:
    """How many of a log's ids are in the network. Printing it gives a sentence.

    Attributes
    ----------
    log_ids, matched : int
        The log's distinct ids, and those among them that the network has.
    only_in_log, in_network : tuple
        A few examples of each.
    respelled : int
        The ids that match only when case and a leading @ are ignored, or only by their names.

    Examples
    --------
    >>> log = gs.EventLog.from_frame({"node": [0, 1, 9], "time": [0, 1, 2]})
    >>> gs.cascades(gs.path_network(3), log).match.unmatched
    1
    """

    log_ids: int
    matched: int
    only_in_log: tuple[Id, ...] = ()
    in_network: tuple[Id, ...] = ()
    respelled: int = 0

    @property
    def unmatched(self) -> int:
        """The ids that only the log has."""
        return self.log_ids - self.matched

    @property
    def is_poor(self) -> bool:
        """Whether fewer than half of the ids match."""
        return 2 * self.matched < self.log_ids

    def __str__(self) -> str:
        if not self.respelled:
            return self._coverage
        ids = counted(self.respelled, "id")
        return f"{self._coverage} {ids} matched by handle, without regard to case or a leading @."

    @property
    def _coverage(self) -> str:
        if not self.unmatched:
            return f"All {self.log_ids:,} ids of the log are in the network."
        found = f"of the log's {self.log_ids:,} ids are in the network"
        if not self.is_poor:
            return (
                f"{self.matched:,} {found}; the other {self.unmatched:,} are kept as people with "
                "no edges."
            )
        few = f"Only {self.matched:,}" if self.matched else "None"
        return (
            f"{few} {found}. The log has ids such as {listing(self.only_in_log)}, and the network "
            f"has {listing(self.in_network)}. Check that both files use the same kind of id."
        )
