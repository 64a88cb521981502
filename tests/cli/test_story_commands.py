import json
import shlex
import sys
from pathlib import Path

import polars as pl
import pytest

import groundswell as gs
from benchmarks.story_worlds import cascades_over, planted_chances, shares
from groundswell.cli.app import main


@pytest.fixture
def run(monkeypatch, capsys):
    net = gs.preferential_attachment(150, m=3, rng=1)
    net.save("net.csv")
    posts = cascades_over(planted_chances(net, 1, 1)[0], 1, items=60, starters=4)
    posts.with_columns(label=pl.col("item") % 2 == 0).write_csv("posts.csv")

    def command(line):
        monkeypatch.setattr(sys, "argv", ["groundswell", *shlex.split(line)])
        main()
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in line else printed

    return command


def test_compare(run):
    printed = run(
        "compare --events posts.csv --by label --differences d.csv -o items.csv -o tails.png"
    )
    assert "Of 60 items" in printed
    assert pl.read_csv("items.csv").height == 60
    assert "matched" in pl.read_csv("d.csv").columns


def test_influence_feeds_seeds_within_a_budget(run):
    run("influence --network net.csv --events posts.csv --rng 1 --save-network p.csv -o top.png")
    Path("costs.csv").write_text("node,cost\n" + "".join(f"{k},{1 + k % 3}\n" for k in range(150)))
    choice = "--costs costs.csv --budget 6 -o curve.png --json"
    plan = run(f"seeds --network p.csv --model ic --p weight {choice}")
    assert 5 <= plan["frame"][-1]["spent"] <= 6


def test_source(run):
    found = run("source --network net.csv --infected 0 3,4 5 --rng 1 -o suspects.png --json")
    assert sum(row["case"] for row in found["frame"]) == 4


def test_lockstep(run):
    log, ring = shares(1, count=8000, ring=5)
    log.save("shares.csv")
    found = run("lockstep --events shares.csv --window 60 --occasions when.csv -o pairs.png --json")
    assert found["groups"][0]["nodes"] == ring
    assert pl.read_csv("when.csv").height >= 60
