import json
import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import groundswell as gs
from groundswell.reporting.scenario import PLANTED
from groundswell.results.figures.saving import new_axes, rendered
from tests.support import events, higgs, network

MARKUP, SCRIPT = "<b>x</b>", "</script><script>throw 1</script>"


def awkward_run():
    names = [MARKUP, SCRIPT, r"$\frac$", *(f"n{k}" for k in range(117))]
    net = gs.Network.from_scipy(gs.preferential_attachment(120, m=2, rng=1).to_scipy(), nodes=names)
    return net, gs.simulate(net, gs.SI(1), seeds=[MARKUP], until=1, rng=1)


def test_the_demo_recovers_its_planted_mechanism():
    page = gs.demo("here")
    best = page.tables["mechanisms"].sort("score").row(-1, named=True)
    assert (best["mechanism"], best["threshold"]) == (
        "threshold",
        pytest.approx(PLANTED.threshold, abs=0.02),
    )
    assert "threshold pattern" in page.findings[1]
    assert all(
        words in Path("here/report.html").read_text() for words in ("simulated", "What to do")
    )
    assert page.answers["strength"].to_list()[:3] == [
        "counted",
        "clear association",
        "held in a backtest",
    ]
    assert all("(--" in remedy for remedy in page.missing.values())
    starter = page.tables["cascades"].sort("size")["starter"][-1]
    assert starter in page.answers["answer"][0]


def test_a_section_without_support_says_why_and_the_others_stay():
    page = gs.report(network("ab bc cd"), events([("a", 1), ("b", 2)]), rng=1)
    assert "too short" in page.missing["Curves"]
    assert {"thresholds", "cascades", "cores"} <= set(page.tables)
    assert "no basis for choosing" in page.answers["answer"][3]


def test_friends_who_only_share_a_timing_give_no_findings():
    random = np.random.default_rng(1)
    net = gs.planted_communities(1500, communities=15, degree_in=7, degree_out=1, rng=1)
    times = np.arange(1500) // 100 + random.exponential(1, 1500)
    log = events([(node, times[node]) for node in range(0, 1500, 2)], start=0)
    assert gs.exposure_curve(net, log).standing != "as chance"
    page = gs.report(net, log, rng=1).html
    assert "the gap is no finding" in page
    assert "no reproduction number to give" in page
    claims = ("started nearer", "started farther", "That is more", "That is less", "curve peaks")
    assert not [claim for claim in claims if claim in page]


def test_covariates_are_shown_and_named_in_the_call_that_repeats_the_report():
    net = gs.ring_network(200)
    log = gs.simulate(net, gs.Adoption("spontaneous", background=0.1), until=5, rng=1).events
    page = gs.report(net, log, covariates={"node": range(199), "age": range(199)}, rng=1)
    assert page.tables["coefficients"]["term"].to_list() == ["age", "age=(missing)"]
    assert "covariates=covariates, rng=1" in page.html


def test_either_input_alone():
    assert set(gs.report(gs.ring_network(9), None).tables) == {"cores"}
    assert "--events" in gs.report(gs.ring_network(9), None).summary()
    assert "adoption" in gs.report(None, events([("a", 1), ("b", 2)])).tables
    with pytest.raises(gs.InputError):
        gs.report(None, None)


def test_a_poor_match_heads_the_page():
    with pytest.warns(gs.DataWarning):
        page = gs.report(network("ab"), events([("a", 1), ("y", 2), ("z", 3)]))
    assert page.html.index("Only 1 of") < page.html.index("Findings")


def test_one_adopter_on_a_large_ring():
    page = gs.report(gs.ring_network(200_000), events([(5, 1)]), rng=1)
    assert "too thin" in page.summary()
    assert len(page.html) < 5e6


def test_the_report_on_higgs():
    page = gs.report(None, higgs(parent=1, where={3: "RT"}), rng=1)
    assert page.tables["top_spreaders"]["node"][0] == 88
    assert "flatter" in page.html
    assert "began with person 88" in page.summary()
    assert len(page.html) < 5e6
    assert 'download="cascades.csv.gz"' in page.html


def results():
    net, run = awkward_run()
    log, stopped = run.events, gs.simulate(net, gs.Threshold(0.4), seeds=[MARKUP])
    items = gs.EventLog.from_frame(log.frame.with_columns(item=pl.lit(r"$\frac$")))
    tree, cascade = gs.superstar_tree(200, 0.3, rng=1), gs.IndependentCascade(0.2)
    return [
        run,
        gs.why_stopped(stopped),
        gs.ensemble(net, cascade, seeds=[MARKUP], runs=1),
        gs.ensemble(net, gs.SIR(1, 1), seeds=[MARKUP], runs=20, times=[0, 1]),
        gs.sweep(net, [cascade, gs.LinearThreshold()], seeds=[MARKUP], runs=9),
        gs.phase_diagram(net, seeds=[MARKUP], steps=3),
        gs.theory.phase_diagram(),
        gs.theory.solve(gs.SIR(2, 1), initial={"S": 9, "I": 1}, times=range(5)),
        gs.core_numbers(net),
        gs.adoption_curve(log),
        gs.activation_thresholds(net, log),
        gs.cascades(net, log),
        gs.exposure_curve(net, items, by_item=True),
        gs.reproduction_number(net, log),
        gs.explain(net, log),
        gs.forecast(net, log, horizon=1, runs=20),
        gs.backtest(net, log, runs=20),
        gs.fit_curve(log, "si"),
        gs.compare_curves(log, models=["si", "sis"]),
        gs.superstar.branching_process(0.3, size=9),
        gs.fit_superstar(tree),
        gs.compare_superstars({r"$\frac$": tree, "b": tree}),
        gs.choose_seeds(net, cascade, k=2),
    ]


def test_every_result_has_a_table_a_figure_a_view_and_a_provenance():
    for original in results():
        result = pickle.loads(pickle.dumps(original))
        assert result.summary() == original.summary()
        assert result.frame.equals(original.frame)
        assert any(type(result).__name__ in part.__all__ for part in (gs, gs.theory, gs.superstar))
        assert result.frame.height
        assert MARKUP not in result._repr_html_()
        assert repr(result).startswith(f"<{type(result).__name__}: ")
        assert json.loads(result.to_json())["provenance"]["version"] == result.provenance["version"]
        ax = result.plot(new_axes())
        assert ax.get_ylabel()
        assert rendered(ax, ".svg").startswith(b"<?xml")


@pytest.mark.parametrize(
    ("suffix", "start"), [(".png", b"\x89PNG"), (".pdf", b"%PDF"), (".svg", b"<?xml")]
)
def test_figures_save_for_a_paper(suffix, start):
    gs.core_numbers(gs.ring_network(9)).save(f"figure{suffix}")
    assert Path(f"figure{suffix}").read_bytes().startswith(start)
