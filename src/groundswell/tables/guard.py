"""No output may replace an input, however the paths are spelled."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from groundswell.errors import InputError


class _Identity(NamedTuple):
    """A file under any of its names. The time tells it from a later one with the same number."""

    device: int
    number: int
    changed: int

    @classmethod
    def of(cls, status: os.stat_result) -> "_Identity":
        return cls(status.st_dev, status.st_ino, status.st_mtime_ns)


@dataclass
class _Command:
    inputs: set[_Identity] = field(default_factory=set)
    reserved: list[Path] = field(default_factory=list)


_command: ContextVar[_Command | None] = ContextVar("command", default=None)
_ever_read: set[_Identity] = set()


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """Within this, writing to a file that was read is refused."""
    token = _command.set(_Command())
    try:
        yield
    finally:
        _command.reset(token)


def resolved(path: Path) -> Path:
    """Where a write to `path` would land, even if it passes through folders yet to be made."""
    return Path(os.path.realpath(path.expanduser()))


def refuse_inputs(outputs: Iterable[Path]) -> None:
    """For files whose names we choose. A program is guarded as a command is."""
    command = _command.get()
    inputs = _ever_read if command is None else command.inputs
    for path in outputs:
        final = resolved(path)
        if final.exists() and _Identity.of(final.stat()) in inputs:
            raise InputError(
                f"{path} is an input, and inputs are never overwritten. Choose another name."
            )


def refuse_input_of_command(output: Path) -> None:
    """For a file that the user names. In a program, saving over what was read is meant."""
    if _command.get() is not None:
        refuse_inputs([output])


def reserve_output(path: Path) -> None:
    """Name an output ahead of the work, so that reading it is refused at once."""
    command = _command.get()
    if command is None:
        return
    if resolved(path) in map(resolved, command.reserved):
        raise InputError(f"{path} is named twice. Give each output a name of its own.")
    command.reserved.append(path)


def note_input(status: os.stat_result) -> None:
    command = _command.get()
    if command is None:
        _ever_read.add(_Identity.of(status))
        return
    command.inputs.add(_Identity.of(status))
    refuse_inputs(command.reserved)
