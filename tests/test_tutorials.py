"""Each tutorial runs, and finds what its text says that it finds."""

from fractions import Fraction

import numpy as np
import pytest
from matplotlib import pyplot

from docs.building.blocks import run_page
from tests.support import ROOT, checked_text

FOLDER = ROOT / "docs" / "tutorials"


def followed(name):
    names = run_page(checked_text(FOLDER / f"{name}.md"))
    pyplot.close("all")
    return names


def test_every_tutorial_has_a_test():
    assert all(f"test_{page.stem}" in globals() for page in FOLDER.glob("*.md"))


def test_survey():
    names = followed("survey")
    why = names["why"]
    assert (why.evidence, why.verdict, names["thresholds"].standing) == ("clear", "simple", "above")
    assert why.coefficients["low"][0] < 1 < why.coefficients["high"][0]


def test_export():
    groups = followed("export")["together"].groups
    assert groups["nodes"].to_list() == [[9000, 9001, 9002, 9003]]


def test_contacts():
    names = followed("contacts")
    exposures = names["run"].changes.filter(state="E")["time"]
    assert (len(exposures) > 50, exposures.dt.weekday().max()) == (True, 5)
    baseline, *others = names["found"].frame["cases"]
    assert min(others) == others[0] < baseline / 4
    assert max(others) < baseline / 2
    closed = names["found"].runs.filter(scenario="close all for a week")["cases"]
    assert closed.median() < baseline / 4 < baseline / 2 < closed.max()


def test_budget():
    names = followed("budget")
    assert names["ours"].mean > 3 * names["usual"].mean
    spreads = dict(names["plan"].comparison.select("choice", "spread").rows())
    assert spreads["random"] > spreads["top degree"]


def test_classroom():
    names = followed("classroom")
    assert names["game"].frame["state"].to_list() == [*"AAAAABBBB"]
    assert names["tipping"] == Fraction(1, 4)
    gaps = np.abs(names["runs"].frame["mean"] - np.array(names["formula"]))
    assert names["chances"][gaps.arg_max()] == pytest.approx(0.25)
    assert names["outbreak"].size > 20
