import os
import subprocess
import sys

PROGRAM = "import groundswell as gs; print(gs.core_numbers(gs.ring_network(9)).largest)"
NO_FOLDER = "from numba.core import caching; caching.CacheImpl._locator_classes = []; "


def started(program, folder):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder)}
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, env=environment
    )
    return done.stdout.strip(), "compiling" in done.stderr


def test_only_the_first_run_compiles_and_it_says_so(tmp_path):
    assert [started(PROGRAM, tmp_path) for _ in range(2)] == [("2", True), ("2", False)]


def test_it_works_when_no_folder_can_hold_the_cache(tmp_path):
    assert started(NO_FOLDER + PROGRAM, tmp_path) == ("2", True)
    assert not list(tmp_path.iterdir())
