"""Progress and Ctrl-C, as a user meets them on a terminal."""

import os
import pickle
import select
import subprocess
import sys
import time

import pytest

import groundswell as gs

pty = pytest.importorskip("pty")

# Each compiles first, and then says when the long part begins.
ENDLESS_KERNEL = """
from groundswell.runtime.kernel import inline
from groundswell.runtime.progress import progress
from groundswell.runtime.signal_kernels import check_signals_at
import numba

@inline
def count(end):
    turn = 0
    while turn != end:
        check_signals_at(turn)
        turn += 1

spin = numba.njit(lambda end: count(end), nogil=True)
spin(1)
print("begun", flush=True)
with progress("Spinning"):
    spin(-1)
"""
MANY_RUNS = """
import groundswell as gs
net, model = gs.ring_network(200_000), gs.IndependentCascade(1)
gs.ensemble(net, model, seeds=[0], runs=2)
print("begun", flush=True)
gs.ensemble(net, model, seeds=[0], runs=10**7, threads=2)
"""
COMMAND = """
import os, sys
import groundswell as gs
from groundswell.cli.app import main
os.chdir({folder!r})
net = gs.ring_network(50_000)
net.save("ring.csv")
gs.ensemble(net, gs.IndependentCascade(1), seeds=[0], runs=2)
print("begun", flush=True)
sys.argv[1:] = "simulate --network ring.csv --model ic --p 1 --seeds 0 --runs 10000000".split()
main()
"""
# Opening the terminal in a new session makes it the one whose Ctrl-C counts.
TAKE_TERMINAL = """
import os, signal
os.close(os.open(os.ttyname(0), os.O_RDWR))
signal.signal(signal.SIGINT, signal.default_int_handler)
"""
SHOW_CURSOR = "\x1b[?25h"
HIDE_CURSOR = "\x1b[?25l"


class Terminal:
    def __init__(self, program):
        self.screen = ""
        self._ours, theirs = pty.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-c", TAKE_TERMINAL + program],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env=os.environ | {"TERM": "xterm"},
            start_new_session=True,
        )
        os.close(theirs)

    def wait_for(self, text, seconds=120):
        end = time.monotonic() + seconds
        while text not in self.screen:
            assert time.monotonic() < end, self.screen
            if select.select([self._ours], [], [], 0.1)[0]:
                self.screen += os.read(self._ours, 4096).decode(errors="replace")

    def press_ctrl_c(self):
        os.write(self._ours, b"\x03")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        os.close(self._ours)


@pytest.mark.skipif(sys.platform != "linux", reason="how a session takes its terminal")
@pytest.mark.parametrize(
    ("program", "label", "last_word"),
    [
        (ENDLESS_KERNEL, "Spinning", "KeyboardInterrupt"),
        (MANY_RUNS, "ensemble: ", "KeyboardInterrupt"),
        (COMMAND, "ensemble: ", "Interrupted."),
    ],
    ids=["one kernel", "many runs", "command"],
)
def test_endless_work_shows_progress_and_stops_at_ctrl_c(program, label, last_word, tmp_path):
    with Terminal(program.format(folder=str(tmp_path))) as terminal:
        terminal.wait_for("begun")
        terminal.screen = ""
        terminal.wait_for(label, seconds=20)
        terminal.press_ctrl_c()
        terminal.wait_for(last_word, seconds=20)
        assert terminal.screen.rindex(SHOW_CURSOR) > terminal.screen.rfind(HIDE_CURSOR)


def test_nothing_is_drawn_without_a_terminal():
    program = (
        "import time; from groundswell.runtime.progress import progress\n"
        "with progress('Waiting'): time.sleep(1.3)"
    )
    assert not subprocess.run([sys.executable, "-c", program], capture_output=True).stderr


def test_watched_functions_can_go_to_workers():
    for function in (gs.simulate, gs.theory.outbreak, gs.Network.from_edges):
        assert pickle.loads(pickle.dumps(function)) == function
