"""Each command gives what its call does."""

import io
import json
import shlex
import sys
from contextlib import redirect_stderr
from pathlib import Path

import polars as pl
import pytest

import groundswell as gs
from groundswell.cli.app import main

BOTH = "--network net.csv --events log.csv"


@pytest.fixture
def study():
    net = gs.preferential_attachment(200, m=2, rng=1)
    run = gs.simulate(net, gs.Adoption("simple", 0.4, background=0.02), until=4, rng=1)
    net.save("net.csv")
    run.events.frame.drop("parent").write_csv("log.csv")
    run.events.frame.write_csv("parents.csv")
    return net, gs.read_events("log.csv")


@pytest.fixture
def run(study, monkeypatch, capsys):
    def command(line):
        monkeypatch.setattr(sys, "argv", ["groundswell", *shlex.split(line)])
        main()
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in line else printed

    return command


def same(printed, result):
    return printed["frame"] == json.loads(result.to_json())["frame"]


def test_cascades(run, study):
    files = "-o t.gexf -o t.html --trees t.csv --shells s.png --cores c.png"
    found = gs.cascades(*study, window=0.5)
    assert same(run(f"cascades {BOTH} --window 0.5 {files} --json"), found)
    assert pl.read_csv("t.csv").height == gs.read_network("t.gexf").n_nodes == found.trees.height
    assert all(Path(name).stat().st_size > 10_000 for name in ("t.html", "s.png", "c.png"))
    assert "reach" not in run("cascades --events parents.csv").partition("\n\n")[2]
    with pytest.raises(SystemExit):
        run("cascades --events parents.csv --shells s.png")


def test_thresholds(run, study):
    flags = "--window 1 --shuffles 19 --rng 1 --non-adopters n.csv --bursts b.png --json"
    found = gs.activation_thresholds(*study, window=1, shuffles=19, rng=1)
    printed = run(f"thresholds {BOTH} {flags}")
    assert same(printed, found)
    assert printed["summary"] == found.summary()
    assert pl.read_csv("n.csv").height == found.non_adopters.height


def test_exposure(run, study):
    found = gs.exposure_curve(*study, snapshot=(2, 3), min_exposed=5)
    assert same(run(f"exposure {BOTH} --snapshot 2 3 --min-exposed 5 --json"), found)


def test_adoption_and_reproduction(run, study):
    curve = gs.adoption_curve(study[1], step=0.5)
    assert same(run("adoption --events log.csv --step 0.5 --volume v.png --json"), curve)
    number = gs.reproduction_number(None, gs.read_events("parents.csv"))
    assert same(run("reproduction --events parents.csv --json"), number)


def test_tipping_and_outbreak(run):
    gs.ring_network(30).save("ring.csv")
    assert run("tipping --network ring.csv --seeds 0") == "critical_threshold: 0.5\nexactly: 1/2\n"
    found = run("outbreak --network net.csv --model sir --beta 1 --delta 3 --json")
    assert found["transmissibility"] == pytest.approx(0.25, abs=1e-3)


def test_tipping_says_when_no_threshold_will_do(run):
    gs.Network.from_edges([0, 2], [1, 3], direction="undirected").save("apart.csv")
    with redirect_stderr(io.StringIO()) as remarks:
        run("tipping --network apart.csv --seeds 0")
    assert "No threshold" in remarks.getvalue()


def test_results_of_other_commands_are_exported(run, study):
    run("communities --network net.csv -o groups.csv")
    run(f"export {BOTH} --results groups.csv --core 2 --giant -o all.gexf")
    people = gs.read_network("all.gexf").attributes
    assert people["community"].to_list() == gs.communities(study[0])["community"].to_list()
    assert people["time"].count() == study[1].frame.height


@pytest.mark.parametrize(
    ("flags", "net"),
    [
        (
            "erdos-renyi -n 50 --mean-degree 3 --rng 1",
            lambda: gs.erdos_renyi(50, mean_degree=3, rng=1),
        ),
        (
            "configuration --degrees 2,2,3,3 --rng 1",
            lambda: gs.configuration_network([2, 2, 3, 3], rng=1),
        ),
        ("superstar-tree -n 9 --p 1", lambda: gs.superstar_tree(9, 1)),
        ("grid --rows 2 --columns 3", lambda: gs.grid_network(2, 3)),
    ],
)
def test_generate(run, flags, net):
    run(f"generate {flags} -o made.csv")
    assert gs.read_network("made.csv").edges().equals(net().edges())


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("generate ring -n 5 --m 2 -o x.csv", "ring has no --m"),
        ("generate tree --degree 3 -o x.csv", "tree needs --depth"),
        ("solve --model sir --beta 1/d --delta 1/d --initial S=9 I=1 --times 0,9", "no unit"),
        ("solve --model ic --p 0.1 --initial S=1 --times 0,1", "compartment model"),
        ("solve --model sir --beta 1 --delta 1 --initial S=x --times 0,1", "'x'"),
        ("solve --model sir --beta 1 --delta 1 --initial S=1 --times 0,x", "times"),
    ],
)
def test_wrong_flags_are_named(run, capsys, line, reason):
    with pytest.raises(SystemExit):
        run(line)
    assert reason in capsys.readouterr().err


def test_solve_and_branching(run):
    exact = gs.theory.solve(gs.SIR(2, 1), initial={"S": 990, "I": 10}, times=[0, 0.5, 1])
    flags = "--model sir --beta 2 --delta 1 --initial S=990 I=10 --times 0:1:3"
    assert same(run(f"solve {flags} --json"), exact)
    family = gs.superstar.branching_process(0.3, size=9, rng=1)
    assert same(run("branching --p 0.3 --size 9 --rng 1 --surgery s.png --json"), family)
