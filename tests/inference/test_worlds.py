"""Quick versions of the calibration in worlds that break the model."""

import pytest

from benchmarks import explain_calibration as study
from tests.support import real

pytestmark = pytest.mark.filterwarnings("ignore::groundswell.DataWarning")


@pytest.fixture(autouse=True)
def needs_worlds():
    real("ciao")


def test_no_influence_is_rarely_claimed():
    names = ("late_links", "latent", "latent_timing", "trait", "joiners", "items_taste")
    found = [study.without_influence(name, index) for index, name in enumerate(names)]
    assert sum(each["peers"] for each in found) <= 1
    assert sum(each["Cores alone"] for each in found) <= 1


def test_influence_is_found_and_named():
    names = ("delayed_ic", "simple", "count2", "sir", "half_immune")
    found = [study.with_influence(name, index) for index, name in enumerate(names)]
    assert all(each["peers"] for each in found)
    assert sum(each["named"] for each in found) >= 4
    assert sum(each["share"] for each in found) >= 4


def test_a_real_log_with_its_times_shuffled_gets_no_verdict():
    assert not study.with_times_shuffled("sydney-siege", 0)
