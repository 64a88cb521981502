import json
import shlex
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from distributed import LocalCluster

import groundswell as gs
from groundswell.cli.app import main
from tests.support import LOCAL_CLUSTER

NET = "--network net.csv"
BOTH = f"{NET} --events log.csv"


@pytest.fixture(autouse=True)
def files(_in_an_empty_folder):
    net = gs.preferential_attachment(300, m=2, rng=1)
    net.save("net.csv")
    gs.path_network(7).save("path.csv")
    gs.simulate(net, gs.SI(0.4), seeds=[0], until=3, rng=1).events.frame.write_csv("log.csv")
    Path("arrows.csv").write_text("source,target\n[red]a,b\n")
    Path("empty.csv").write_text("")


@pytest.fixture
def run(monkeypatch, capsys):
    def command(line):
        monkeypatch.setattr(sys, "argv", ["groundswell", *shlex.split(line)])
        main()
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in line else printed

    return command


@pytest.mark.parametrize(
    ("flags", "model"),
    [
        ("ic --p 0.3", gs.IndependentCascade(0.3)),
        ("ic --p 1/in-degree", gs.IndependentCascade("1/in-degree")),
        ("lt", gs.LinearThreshold()),
        ("threshold --fraction 1/3 --ties switch", gs.Threshold(1 / 3, ties="switch")),
        ("coordination --a 3 --b 1", gs.Coordination(3, 1)),
        ("bilingual --a 3 --b 2 --c 1", gs.Bilingual(3, 2, 1)),
        ("si --beta 1", gs.SI(1)),
        ("sis --beta 1 --delta 1", gs.SIS(1, 1)),
        ("sir --p-infect 0.4 --p-recover 0.5", gs.SIR.discrete(p_infect=0.4, p_recover=0.5)),
        ("seir --beta 1 --sigma 2 --delta 1", gs.SEIR(1, 2, 1)),
        ("seiz --beta 1 --b 1 --rho 1 --epsilon 1 --p 0.5 --l 0.5", gs.SEIZ(1, 1, 1, 1, 0.5, 0.5)),
        ("compartments --rates 'S + I -> I: 1' 'I -> R: 2'", gs.SIR(1, 2)),
        ("adoption --mechanism simple --rate 1", gs.Adoption("simple", 1)),
    ],
)
def test_every_model_gives_what_the_library_gives(run, flags, model):
    found = run(f"simulate {NET} --model {flags} --seeds 0,1 2 --until 3 --rng 1 --json -o run.svg")
    assert (
        found["size"]
        == gs.simulate(gs.read_network("net.csv"), model, seeds=[0, 1, 2], until=3, rng=1).size
    )
    assert "<svg" in Path("run.svg").read_text()


def test_pictures_the_log_and_the_reason_of_one_run(run):
    start = "simulate --network path.csv --seeds 0"
    run(
        f"{start} --model bilingual --a 5 --b 3 --c 1 --rounds r.png --strip s.png --save-events "
        "e.csv -o p.html"
    )
    assert len(gs.read_events("e.csv")) == 7
    assert all(Path(name).stat().st_size > 3000 for name in ("r.png", "s.png", "p.html"))
    assert "stopped by 1 cluster" in run(f"{start} --model threshold --fraction 0.5 --why")


def test_per_node_files(run):
    Path("levels.csv").write_text(
        "node;level\n" + "".join(f"{n};0,{4 + n // 3}\n" for n in range(7))
    )
    Path("start.csv").write_text("node,state\n3,R\n")
    start = "simulate --network path.csv --seeds 0 --json"
    assert run(f"{start} --model threshold --fraction levels.csv")["size"] == 3
    assert run(f"{start} --model sir --beta 1 --delta 0 --initial start.csv --runs 5")["mean"] == 3


def test_sweep_and_phase(run):
    rows = run(
        "sweep --network path.csv --model threshold --vary fraction=0.3:0.6:4 --seeds 0 --json"
    )["frame"]
    assert [row["mean"] for row in rows] == [7, 7, 1, 1]
    assert "direct conquest" in run("phase")
    assert Path("phase.png").exists()
    assert len(run("phase --network path.csv --seeds 0 --steps 4 --json")["frame"]) == 16


def test_the_report_with_its_tables_and_its_command(run):
    found = run(
        f"report --network {Path('net.csv').resolve()} --events log.csv --tables t --figures f "
        "--json"
    )
    assert (
        "--network net.csv --events log.csv --json --rng "
        f"{found['provenance']['rng']} -o report-again.html" in Path("report.html").read_text()
    )
    assert pl.read_csv("t/thresholds.csv").height == len(gs.read_events("log.csv"))
    assert Path("f/thresholds.pdf").exists()


def test_covariates_and_entry_from_a_table_of_people(run):
    rows = [f"{node},{node % 50},{'ab'[node % 2]},0" for node in range(300)]
    Path("people.csv").write_text("\n".join(["node,age,town,joined", *rows]))
    given = "--covariates people.csv:age,town --entry people.csv:joined"
    found = run(f"explain {BOTH} {given} --rng 1 --json")
    assert [row["term"] for row in found["coefficients"]] == ["age", "town=b"]


def test_the_analyses(run):
    adopters = len(gs.read_events("log.csv"))
    assert run(f"explain {BOTH} --rng 1 --json")["verdict"] == "simple"
    assert run(f"forecast {BOTH} --horizon 1 --json")["frame"][0]["median"] == adopters
    assert "recent rate" in run(f"forecast {BOTH} --backtest")
    assert run("fit --events log.csv --model si --json")["relative_error"] < 0.1
    assert run("cores --network arrows.csv --json")["largest"] == 1
    assert [row["n"] for row in run("superstar net.csv path.csv --json")["frame"]] == [300, 7]
    assert (
        run("superstar log.csv --parent parent --graph g.png --json")["frame"][0]["n"] == adopters
    )


def test_fit_to_counts(run):
    gs.theory.solve(gs.SIR(0.9, 0.3), initial={"S": 999, "I": 1}, times=range(1, 30)).save(
        "flu.csv"
    )
    flags = "--count I --kind current --model sir --population 1000 --initial I=1 --start 0"
    assert run(f"fit --counts flu.csv {flags} --json")["r0"][0] == pytest.approx(3, rel=1e-3)


def test_r_over_time(run):
    rows = "".join(f"2024-03-{day:02},{2**day}\n" for day in range(1, 21))
    Path("cases.csv").write_text(f"date,cases\n{rows}")
    doubling = run("rt --counts cases.csv --serial-interval 0,1 --window 3d --json -o r.png")
    assert doubling["latest"][0] == pytest.approx(4, rel=1e-3)
    assert "R was" in run("rt --events log.csv --serial-mean 0.4 --serial-sd 0.3")
    with pytest.raises(SystemExit, match="2"):
        run("rt --counts cases.csv --serial-mean 3")


def test_split_runs_are_also_given_as_outbreaks(run):
    flags = "--model sir --beta 1 --delta 1 --seeds 200 --runs 200 --times 99 --rng 1"
    run(f"simulate {NET} {flags} -o bands.csv")
    end = pl.read_csv("bands.csv").row(-1, named=True)
    assert end["low"] < 10 < 100 < end["outbreak_low"]


def test_seeds_and_blocks(run):
    assert run("seeds --network path.csv --model ic --p 0.9 -k 1 --rng 1 --json -o s.png")[
        "nodes"
    ] == [3]
    assert run("block --network path.csv --model ic --p 0.9 --seeds 0 --exclude 1 --k 1 --json")[
        "nodes"
    ] == [2]
    assert "top degree" in run(f"seeds {BOTH} --k 1 --until 1")


def test_a_scheduler(run):
    line = f"simulate {NET} --model ic --p 0.3 --top-seeds 2 --runs 500 --rng 1 --json"
    with LocalCluster(n_workers=1, **LOCAL_CLUSTER) as cluster:
        assert run(f"{line} --scheduler {cluster.scheduler_address}") == run(line)


def test_markup_in_ids_is_printed_as_it_is(run):
    assert "[red]a" in run(
        "simulate --network arrows.csv --direction follows --model ic --p 1 --seeds b --runs 2"
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"simulate {NET} --model ic --p 0.1 --seeds nobody", "Unknown seed: 'nobody'"),
        (f"simulate {NET} --model ic --p 0.1 --beta 1 --seeds 0", "no --beta"),
        (f"simulate {NET} --model sir --beta 1 --seeds 0", "(--delta) or duration="),
        (f"simulate {NET} --model lt --seeds 0 --times 1", "--runs"),
        (f"simulate {NET} --model lt --seeds 0 --nonsense", "--nonsense"),
        ("report --network arrows.csv", "--direction"),
        ("report --events log.csv --time when", "no column 'when'"),
        ("report --events empty.csv", "empty"),
        ("report --events log.csv --direction follows", "--network"),
        (f"cores {NET} -o ./net.csv", "never overwritten"),
        ("cores --network=net.csv --output=net.csv", "never overwritten"),
        (f"cores {NET} -o cores.docx", ".parquet"),
        (f"cores {NET} -o no/where.csv", "no folder"),
        ("fit --counts log.csv", "--kind"),
        (f"simulate {NET} --model lt --seeds 0 --save-events z.csv -o z.csv", "named twice"),
        (f"sweep {NET} --model ic --seeds 0 --vary p=0,1 p=0.5", "twice"),
        (f"simulate {NET} --model threshold --seeds 0 --fraction 20%", "'20%'"),
        ("cores net.csv", "--network"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(run, capsys, line, cause):
    before = Path("net.csv").read_bytes()
    with pytest.raises(SystemExit, match="2"):
        run(line)
    assert cause in capsys.readouterr().err
    assert Path("net.csv").read_bytes() == before


def test_help_imports_nothing_heavy():
    listed = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "groundswell", "--help"],
        capture_output=True,
        text=True,
    )
    assert "superstar" in listed.stdout
    assert not any(
        f" {name}\n" in listed.stderr for name in ("numpy", "polars", "numba", "matplotlib")
    )


def test_the_demo_leaves_the_users_files_alone(run):
    Path("follows.csv").write_text("follower,followee\nann,bob\n")
    with pytest.raises(SystemExit, match="2"):
        run("demo -o .")
    assert "ann" in Path("follows.csv").read_text()


def test_bands_are_written_and_flags_can_be_varied(run):
    run(f"simulate {NET} --model lt --seeds 0 --runs 9 --times 1,2 -o bands.csv")
    assert pl.read_csv("bands.csv")["time"].to_list() == [1, 1, 2, 2]
    Path("w.csv").write_text("source,target,weight\na,b,9\nb,c,1\n")
    flags = (
        "--direction undirected --model threshold --fraction 0.6 --seeds a --vary "
        "weighted=True,False"
    )
    assert [row["mean"] for row in run(f"sweep --network w.csv {flags} --json")["frame"]] == [3, 1]


def test_a_command_may_replace_its_own_outputs(run):
    for _ in range(2):
        run(f"simulate {NET} --model ic --p 0.9 --seeds 0 --rng 1 --save-events e.csv")
    assert len(gs.read_events("e.csv")) > 1
