"""Quick seeded parts of `benchmarks.forecast_calibration`."""

import numpy as np
import polars as pl
import pytest

from benchmarks import forecast_calibration as study
from benchmarks import forecast_worlds
from tests.support import real


@pytest.fixture(autouse=True)
def _needs_the_shared_folder():
    real("twitter16")


def test_real_stories_beat_the_yardstick():
    alone, covered_alone = study.compare(["twitter16"], alone=True, most=40)
    learned, covered = study.compare(["hashtags"], alone=False)
    assert alone < 1.05
    assert learned < 0.75
    assert min(*covered_alone, *covered) >= 0.78


def test_outbreaks_are_covered_with_half_of_the_naive_error():
    record = study.record(pl.concat(study.outbreak_scores(10, horizon=14).values()))
    assert record["covered"] >= 0.85
    assert record["error"] <= record["naive_error"] / 2


def test_higgs_is_covered():
    assert study.higgs_scores()["covered"].sum() >= 5


@pytest.mark.filterwarnings("ignore::groundswell.errors.DataWarning")
def test_the_largest_products_are_covered():
    assert study.site_scores("ciao", count=4)["covered"].sum() >= 3


def test_worlds_that_break_the_model_are_covered():
    names = ("waning", "trait", "unequal", "half_immune", "only_adopters")
    cases = [case for name in names for case in forecast_worlds.cases(name, 2)]
    assert np.mean([forecast_worlds.coverage(case) for case in cases]) >= 0.8


def test_the_gains_of_the_advice_hold():
    names = ("count2", "delayed_ic", "half_immune")
    cases = [case for name in names for case in forecast_worlds.cases(name, 1)]
    held = [gain["held"] for case in cases for gain in forecast_worlds.gains_of(case)]
    assert sum(held) >= 5
