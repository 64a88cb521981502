"""Settings for the tests, and for the examples in the docstrings."""

import os
from pathlib import Path

import pytest

from benchmarks.kernel_cache import use_fresh_kernel_cache

use_fresh_kernel_cache()
os.environ["MPLBACKEND"] = "agg"

pytest_plugins = ["tests.browser"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch, doctest_namespace):
    import groundswell

    monkeypatch.chdir(tmp_path)
    doctest_namespace.update(gs=groundswell, Path=Path)
