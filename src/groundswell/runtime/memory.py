"""Refusing work that the memory of the machine, or of the container, cannot hold."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from groundswell.errors import InputError

_TRIFLE = 2**27  # bytes; requests this small are granted without asking the system
_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


class _Controller(NamedTuple):
    """Where one version of Linux's control groups accounts for memory."""

    folder: str
    limit: str
    used: str
    reclaimable: str  # the line of memory.stat for cached files, which give way when asked


_CONTROLLERS = {
    "": _Controller("", "memory.max", "memory.current", "inactive_file"),
    "memory": _Controller(
        "memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"
    ),
}


def free_memory() -> int:
    """The least of what the machine has free, and of what the limits on this process leave."""
    import psutil

    rooms = [psutil.virtual_memory().available, *_room_in_groups()]
    if psutil.LINUX:
        process = psutil.Process()
        limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if limit != psutil.RLIM_INFINITY:
            rooms.append(limit - process.memory_info().vms)
    return max(0, int(min(rooms)))


def _room_in_groups() -> Iterator[int]:
    """For each control group around this process that has a limit."""
    memberships = _OWN_GROUPS.read_text() if _OWN_GROUPS.exists() else ""
    for kind, path in re.findall(r"(?m)^\d+:(memory|):/(.*)$", memberships):
        controller = _CONTROLLERS[kind]
        for group in (Path(path), *Path(path).parents):
            with contextlib.suppress(OSError, ValueError):  # no such group here, or no limit
                yield _room_in(_GROUPS / controller.folder / group, controller)


def _room_in(group: Path, controller: _Controller) -> int:
    limit = int((group / controller.limit).read_text())
    used = int((group / controller.used).read_text())
    counts = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
    return limit - used + int(counts.get(controller.reclaimable, 0))


def require_memory(size: float, purpose: str) -> None:
    """Refuse an allocation of `size` bytes that cannot be held."""
    if size <= _TRIFLE:
        return
    free = free_memory()
    if size > free:
        raise InputError(
            f"{purpose} needs about {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is "
            "free. Ask for less, or use a larger machine."
        )
