"""What was read, dropped, merged, tied and left unused."""

from dataclasses import dataclass
from typing import Any

from groundswell.errors import listing


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


class _Audit:
    name: str

    def lines(self) -> list[str]:
        raise NotImplementedError

    def __str__(self) -> str:
        return f"{self.name}: {'; '.join(self.lines())}."


@dataclass(frozen=True)
class NetworkAudit(_Audit):
    name: str
    rows: int
    self_loops: int = 0
    repeats: int = 0
    direction: str = "undirected"
    reason: str = "as it was built"
    columns: tuple[str, str] = ("source", "target")
    weight: str | None = None
    unused_columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        first, second = self.columns
        meaning = f"{first!r} {self.direction} {second!r}"
        facts = [
            (True, f"{counted(self.rows, 'row')} read"),
            (True, f"{'undirected' if self.direction == 'undirected' else meaning}, {self.reason}"),
            (self.self_loops, f"{counted(self.self_loops, 'self-loop')} dropped"),
            (self.repeats, f"{counted(self.repeats, 'repeated edge')} merged"),
            (self.weight, f"weights from {self.weight!r}"),
            (self.unused_columns, f"not used: {listing(self.unused_columns)}"),
        ]
        return [text for shown, text in facts if shown] + list(self.notes)


@dataclass(frozen=True)
class LogAudit(_Audit):
    name: str
    rows: int
    filtered: int  # rows that `where` left out
    activations: int
    repeats: int  # later events of a node on an item
    ties: int  # activations at the same time as another on their item, the first not counted
    never_adopted: int
    before_start: int
    after_end: int
    unused_columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        facts = [
            (True, f"{counted(self.rows, 'row')} read"),
            (self.filtered, f"{self.filtered:,} left out by the filter"),
            (True, counted(self.activations, "first adoption")),
            (self.repeats, counted(self.repeats, "later event")),
            (self.never_adopted, f"{self.never_adopted:,} observed but never adopting"),
            (self.ties, f"{self.ties:,} tied in time with an earlier one, so not exposed by it"),
            (self.before_start, f"{self.before_start:,} before the start, only exposing others"),
            (self.after_end, f"{self.after_end:,} after the end, not used"),
            (self.unused_columns, f"not used: {listing(self.unused_columns)}"),
        ]
        return [text for shown, text in facts if shown] + list(self.notes)


@dataclass(frozen=True)
class Match:
    """How many of a log's ids are in the network."""

    log_ids: int
    matched: int
    only_in_log: tuple[Any, ...] = ()  # examples
    in_network: tuple[Any, ...] = ()

    @property
    def unmatched(self) -> int:
        return self.log_ids - self.matched

    @property
    def is_poor(self) -> bool:
        return 2 * self.matched < self.log_ids

    def __str__(self) -> str:
        if not self.unmatched:
            return f"All {self.log_ids:,} ids of the log are in the network."
        text = f"{self.matched:,} of the log's {self.log_ids:,} ids are in the network"
        if not self.is_poor:
            return f"{text}; the other {self.unmatched:,} are kept as people with no edges."
        return (
            f"Only {text}. The log has ids such as {listing(self.only_in_log)}, and the network "
            f"has {listing(self.in_network)}. Check that both files use the same kind of id."
        )
