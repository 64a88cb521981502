import json
import shlex
import sys
from pathlib import Path

import pytest
from scipy import stats

import groundswell as gs
from groundswell.cli.app import main
from tests.support import random_spells

CONTACTS = "--network contacts.csv --direction undirected --contact-time t --contact-duration 1h"
CONTACTS += " --edge-time-format unix --nodes people.csv"


@pytest.fixture
def run(monkeypatch, capsys):
    rows = [
        f"{3600 * since},{a},{b},{'hw'[a % 2]}" for a, b, since, _ in random_spells(1, rows=200)
    ]
    Path("contacts.csv").write_text("\n".join(["t,i,j,layer", *rows]))
    Path("people.csv").write_text(
        "\n".join(["node,class", *(f"{k},{'AB'[k % 2]}" for k in range(12))])
    )

    def command(line):
        monkeypatch.setattr(sys, "argv", ["groundswell", *shlex.split(line)])
        main()
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in line else printed

    return command


def contacts():
    options = {"time": "t", "duration": "1h", "time_format": "unix", "nodes": "people.csv"}
    return gs.read_network("contacts.csv", direction="undirected", **options)


def test_scenarios_are_the_library_s(run):
    found = run(
        f"scenarios {CONTACTS} --repeat 5 --repeat-every 1d --model seir --beta h=0.2/h,w=0.5/h "
        "--latent 'gamma(4, scale=2)h' --duration 1d --random-seeds 1 --runs 50 --rng 1 --json "
        "--scenario 'closed: scale 0 at=1d layer=w; move S R at=I>2 count=1 every=6h by=degree' "
        "'scale 0.5 where=class:A' -o scenarios.png"
    )
    latent = gs.After(stats.gamma(4, scale=2), unit="h")
    model = gs.SEIR({"h": "0.2/h", "w": "0.5/h"}, latent=latent, duration="1d")
    jabs = gs.Move("S", "R", at=gs.When("I", above=2), count=1, every="6h", by="degree")
    plans = {
        "closed": [gs.Scale(0, at="1d", layer="w"), jabs],
        "scale 0.5 where=class:A": [gs.Scale(0.5, nodes=range(0, 12, 2))],
    }
    net = contacts().repeated(5, every="1d")
    same = gs.compare_scenarios(net, model, plans, seeds=gs.RandomSeeds(count=1), runs=50, rng=1)
    assert found["frame"] == json.loads(same.to_json())["frame"]
    assert Path("scenarios.png").exists()


def test_declared_durations_and_outcomes(run):
    rates = "'S + I -> E: 9/h' 'E -> I: after 1h chance=0.6' 'E -> R: after 2h,3h chance=0.4'"
    start = f"simulate {CONTACTS} --model compartments --rates {rates} --seeds 0 --rng 1"
    assert "share" in run(f"{start} --by class -o run.html")
    assert "1 Jan 1970" in Path("run.html").read_text()
    assert "generation_time" in run(f"{start} --runs 20 --show generations")
    assert "1970-01-01 06:00" in run(
        f"{start} --runs 20 --times 6h 12h --show incidence -o bands.png"
    )


def test_a_sweep_under_an_intervention(run):
    found = run(
        f"sweep {CONTACTS} --model sir --beta 9/h --vary duration=1h,1d --seeds 0 --runs 9 --json "
        "--intervene 'scale 0'"
    )
    assert [row["mean"] for row in found["frame"]] == [1, 1]


def test_arrivals(run):
    found = run(f"arrivals {CONTACTS} --seeds 0 --at 9h --delay 1h --json -o arrivals.png")
    assert found["size"] == gs.earliest_arrivals(contacts(), [0], at="9h", delay="1h").size


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--duration 'norm(5, 1)d'", "negative values"),
        ("--duration 'print(1)'", "Cannot read the distribution"),
        ("--duration 1d --intervene scale 0", "in quotes"),
        ("--duration 1d --intervene 'scale 0 when=3'", "An option of scale"),
        ("--duration 1d --intervene 'scale 0 where=class:C'", "'A', 'B'"),
    ],
)
def test_bad_flags(run, capsys, flags, cause):
    with pytest.raises(SystemExit):
        run(f"simulate {CONTACTS} --model sir --beta 1/h --seeds 0 {flags}")
    assert cause in capsys.readouterr().err
