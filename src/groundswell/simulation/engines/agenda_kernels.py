"""When interventions begin and end, and whom a `Move` takes."""

from typing import NamedTuple

import numpy as np

from groundswell.runtime.arrays import Bits, Flags, Floats, Ints
from groundswell.runtime.draw_kernels import below, draw, uniform
from groundswell.runtime.kernel import inline, kernel

STATE, ABOVE, BELOW = range(3)  # of a trigger
_MOVES = -2  # the counter of their stream within a run
_SLACK = 1e-9  # three times 0.1 must count as 0.3
_FEW = 6  # if one in this many is wanted, drawing blindly beats listing them all


class Windows(NamedTuple):
    """The times in which interventions hold, those of scales first. What waits for its trigger
    begins or ends at infinity."""

    begins: Floats
    ends: Floats
    done: Ints  # how many of a move's times have passed


class Moves(NamedTuple):
    before: Ints
    after: Ints
    counts: Ints  # or -1 for a share
    shares: Floats
    every: Floats  # or infinity
    is_ordered: Flags  # whether the first of its pool go first
    pool_offsets: Ints  # an empty pool stands for all nodes
    pools: Ints


class Agenda(NamedTuple):
    planned: Windows
    lasting: Floats  # by window: how long it holds once it is triggered
    triggers: Floats  # by window: its opener and its closer, with a state of -1 for none
    n_scaling: int  # windows
    moves: Moves
    in_rounds: bool


@inline
def _is_met(trigger: Floats, counts: Ints) -> bool:
    count = counts[int(trigger[STATE])]
    return bool(trigger[STATE] >= 0 and (count > trigger[ABOVE] or count < trigger[BELOW]))


@kernel
def pull_triggers(
    agenda: Agenda, windows: Windows, counts: Ints, now: float, limits: Floats
) -> bool:
    """Open and close what is due. Says whether a scale was among them.

    `limits` receives, by state, the counts above and below which this must be asked again.
    """
    limits[0].fill(np.inf)
    limits[1].fill(-np.inf)
    has_scaled = False
    for window in range(len(agenda.triggers)):
        opener = agenda.triggers[window, 0]
        closer = agenda.triggers[window, 1]
        is_pulled = False
        if (
            windows.begins[window] == np.inf
            and now < windows.ends[window]
            and _is_met(opener, counts)
        ):
            windows.begins[window] = now
            windows.ends[window] = min(windows.ends[window], now + agenda.lasting[window])
            is_pulled = True
        is_open = windows.begins[window] <= now < windows.ends[window]
        if is_open and _is_met(closer, counts):
            windows.ends[window] = now
            is_pulled = True
        has_scaled |= is_pulled and window < agenda.n_scaling
        armed = closer if is_open else opener
        is_waiting = is_open or windows.begins[window] == np.inf
        if is_waiting and now < windows.ends[window] and armed[STATE] >= 0:
            state = int(armed[STATE])
            limits[0, state] = min(limits[0, state], armed[ABOVE])
            limits[1, state] = max(limits[1, state], armed[BELOW])
    return has_scaled


@inline
def _time_of(agenda: Agenda, windows: Windows, move: int) -> float:
    """When it is next done, or infinity."""
    window = agenda.n_scaling + move
    done = windows.done[window]
    time = windows.begins[window] + (done * agenda.moves.every[move] if done else 0.0)
    if not time * (1 + _SLACK) < windows.ends[window]:
        return np.inf
    return max(float(np.ceil(time - _SLACK)) if agenda.in_rounds else float(time), 0.0)


@kernel
def next_due(
    agenda: Agenda, windows: Windows, now: float, is_idle: Flags
) -> tuple[float, int, bool]:
    """The next time at which something must be done, and the move then, or -1.

    The flag says whether all that is left are moves that are idle.
    """
    first = np.inf
    chosen = -1
    all_idle = True
    for move in range(len(agenda.moves.before)):
        time = _time_of(agenda, windows, move)
        all_idle &= time == np.inf or is_idle[move]
        if time < first:
            first = time
            chosen = move
    for window, begin in enumerate(windows.begins):  # from then on, its closer is watched
        if agenda.triggers[window, 1, STATE] >= 0 and now < begin < np.inf:
            all_idle = False
            first, chosen = (begin, -1) if begin < first else (first, chosen)
    return first, chosen, all_idle


@inline
def _list_eligible(pool: Ints, states: Ints, before: int, most: int, found: Ints) -> int:
    count = 0
    for at in range(len(pool) or len(states)):
        node = pool[at] if len(pool) else at
        found[np.uint64(count)] = node
        count += states[np.uint64(node)] == before
        if count == most:
            break
    return count


@inline
def _draw_blindly(stream: Bits, states: Ints, before: int, taken: Ints) -> None:
    tries = 0
    count = 0
    while count < len(taken):
        tries += 1
        node = below(stream, tries, len(states))
        if states[node] == before:
            states[node] = before + 1  # until all are drawn
            taken[count] = node
            count += 1
    for node in taken:
        states[node] = before


@kernel
def choose_moved(
    agenda: Agenda, windows: Windows, move: int, run: Bits, states: Ints, counts: Ints, found: Ints
) -> tuple[int, bool]:
    """Do a move's next turn: gives how many of `found` it takes, and whether it is idle, as nobody
    could have been."""
    moves = agenda.moves
    window = agenda.n_scaling + move
    stream = draw(draw(draw(run, _MOVES), move), windows.done[window])
    windows.done[window] += 1
    before = moves.before[move]
    pool = moves.pools[moves.pool_offsets[move] : moves.pool_offsets[move + 1]]
    wanted = moves.counts[move]
    is_listed = len(pool) > 0
    eligible = counts[before]
    if is_listed:
        most = wanted if moves.is_ordered[move] else -1
        eligible = _list_eligible(pool, states, before, most, found)
    if wanted < 0:
        wanted = int(moves.shares[move] * eligible + _SLACK + uniform(stream, 0) * (1 - 2 * _SLACK))
    wanted = min(wanted, eligible)
    if not wanted or moves.is_ordered[move]:
        return wanted, not eligible
    if not is_listed and wanted * _FEW < eligible:
        _draw_blindly(stream, states, before, found[:wanted])
        return wanted, False
    if not is_listed:
        _list_eligible(pool, states, before, eligible, found)
    for at in range(wanted if wanted < eligible else 0):
        other = at + below(stream, at + 1, eligible - at)
        found[at], found[other] = found[other], found[at]
    return wanted, False
