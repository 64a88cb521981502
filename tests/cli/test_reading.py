"""The flags that read files, and the guard on inputs."""

import inspect
import json
import sys
from dataclasses import fields
from pathlib import Path

import pytest
import xlsxwriter

import groundswell as gs
from groundswell.cli.app import main
from groundswell.cli.inputs import EventFile, Layout, NetworkFile
from tests.support import written

LOG = "user,time\n" + "".join(f"u{at},{at // 3}\n" for at in range(6))


@pytest.fixture
def run(monkeypatch, capsys):
    def command(line):
        monkeypatch.setattr(sys, "argv", ["groundswell", *line.split()])
        main()
        return capsys.readouterr()

    return command


@pytest.mark.parametrize(
    ("read", "flags"), [(gs.read_network, NetworkFile), (gs.read_events, EventFile)]
)
def test_every_option_is_a_flag(read, flags):
    known = {field.name for field in fields(flags) + fields(Layout)}
    renamed = {"node_column": "node", "network_keep": "keep", "nodes_sheet": "nodes_options"}
    renamed |= {f"edge_{name}": name for name in ("since", "until", "time_format")}
    renamed |= {f"contact_{name}": name for name in ("time", "duration")}
    options = set(inspect.signature(read).parameters) - {"path", "options"}
    assert options <= {renamed.get(name, name) for name in known}


def test_flags_settle_the_questions(run):
    written("from,to\n1,-1\n2,3\n", "edges.csv")
    for flag, nodes in (("--blank=-1", 3), ("--blank -1", 3), ("--no-blank", 4)):
        assert (
            len(json.loads(run(f"cores --network edges.csv {flag} --json").out)["frame"]) == nodes
        )
    written("user,time,hashtag,who\n1,1,x,ann\n", "a.csv")
    written("user,time,hashtag,who\n2,2,y,bo\n", "b.csv")
    told = run("report --events ./a.csv ./b.csv --no-item --keep hashtag --name who").err
    assert "2 rows read" in told
    assert "not used" not in told
    assert "--events a.csv b.csv" in Path("report.html").read_text()


@pytest.mark.parametrize("folder", ["~/in", "in/new/..", "link", "out/../in"])
@pytest.mark.parametrize(
    ("flag", "name"), [("--tables", "adoption.csv"), ("--figures", "volume.pdf")]
)
def test_an_input_is_never_overwritten(run, flag, name, folder, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    Path("in").mkdir()
    Path("link").symlink_to("in")
    written(LOG, f"in/{name}")
    other = "--figures" if flag == "--tables" else "--tables"
    with pytest.raises(SystemExit):
        run(f"report --events in/{name} {flag} {folder} {other} elsewhere")
    assert sorted(map(str, Path().rglob("*"))) == ["in", f"in/{name}", "link"]
    assert Path("in", name).read_text() == LOG


def test_nor_by_a_folder_of_tables_in_a_program():
    page = gs.report(log=gs.read_events(written(LOG, "adoption.csv")))
    with pytest.raises(gs.InputError, match="is an input"):
        page.save_tables(".")


def test_one_workbook_holds_the_edges_and_the_people(run):
    with xlsxwriter.Workbook("study.xlsx") as book:
        book.add_worksheet("people").write_column(0, 0, ["id", "a", "z"])
        ties = book.add_worksheet("ties")
        ties.write_row(0, 0, ["from", "to"])
        ties.write_row(1, 0, ["a", "b"])
    files = "--network study.xlsx --sheet ties --nodes study.xlsx --nodes-sheet people"
    assert len(json.loads(run(f"cores {files} --json").out)["frame"]) == 3
