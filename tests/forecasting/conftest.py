import pytest

from groundswell.intervention import plan, search


@pytest.fixture
def hasty_plans(monkeypatch):
    """Any choice has a gain to measure, so it need not be a good one."""
    monkeypatch.setattr(search, "_SECONDS_A_STEP", 0.02)
    monkeypatch.setattr(plan, "_SECONDS", 0.005)
