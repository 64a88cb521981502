import subprocess
import sys
from pathlib import Path

import pytest

import groundswell as gs
from groundswell.runtime import memory

GB = 10**9


@pytest.mark.parametrize(
    ("membership", "folder", "limit", "used", "cached"),
    [
        ("0::/pod/app", "pod", "memory.max", "memory.current", "inactive_file"),
        (
            "4:memory:/docker/1",
            "memory",
            "memory.limit_in_bytes",
            "memory.usage_in_bytes",
            "total_inactive_file",
        ),
    ],
)
def test_a_container_with_less_memory_than_its_host(
    membership, folder, limit, used, cached, monkeypatch
):
    Path("own").write_text(f"1:cpu:/x\n{membership}\n")
    Path("pod/app").mkdir(parents=True)
    Path("pod/app/memory.max").write_text("max\n")
    Path(folder).mkdir(exist_ok=True)
    for name, text in {
        limit: GB,
        used: GB - 100,
        "memory.stat": f"anon 1\n{cached} {GB // 5}",
    }.items():
        Path(folder, name).write_text(f"{text}\n")
    monkeypatch.setattr(memory, "_OWN_GROUPS", Path("own"))
    monkeypatch.setattr(memory, "_GROUPS", Path())
    assert memory.free_memory() == GB // 5 + 100
    with pytest.raises(gs.InputError, match=r"0\.2 GB is free"):
        gs.ring_network(10**7)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces it")
def test_a_limit_on_the_address_space():
    code = (
        "import resource; from groundswell.runtime.memory import free_memory; "
        f"resource.setrlimit(resource.RLIMIT_AS, ({GB}, {GB})); assert 0 < free_memory() < {GB}"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
