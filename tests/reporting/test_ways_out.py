"""The workbook, pseudonyms, and the command that repeats a report."""

import base64
import gzip
import html
import re
import shlex
import sys
import zipfile
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import groundswell as gs
from groundswell.cli.app import main
from groundswell.reporting.scrubbing import Scrubber
from groundswell.tables import workbook
from tests.reporting import logs
from tests.support import events


@pytest.fixture
def run(monkeypatch):
    def command(line):
        monkeypatch.setattr(sys, "argv", shlex.split(line))
        main()

    return command


def command_in(path):
    return html.unescape(re.search("<pre>(.*?)</pre>", Path(path).read_text(), re.S)[1])


def all_text(path):
    """With what is packed inside: a page's figures and files, or a workbook's sheets."""
    if Path(path).suffix == ".xlsx":
        with zipfile.ZipFile(path) as book:
            return "".join(book.read(name).decode() for name in book.namelist())
    text = Path(path).read_text()
    return html.unescape(re.sub(r"(gzip;)?base64,([\w+/=]+)", unpacked, text))


def unpacked(match):
    content = base64.b64decode(match[2])
    return (gzip.decompress(content) if match[1] else content).decode()


def test_the_workbook_has_every_table_and_hostile_ids_stay_text():
    page = logs.hostile_report()
    page.save_workbook("all.xlsx")
    sheets = pl.read_excel("all.xlsx", sheet_id=0, drop_empty_rows=False, raise_if_empty=False)
    assert list(sheets) == ["contents", *page.tables]
    for name, frame in page.tables.items():
        assert sheets[name].shape == frame.shape
    for column in ("item", "starter", "label", "size"):
        assert sheets["stories"][column].equals(page.tables["stories"][column])
    assert not re.search("<f>|<hyperlink", all_text("all.xlsx"))


def test_a_workbook_keeps_long_numbers_old_dates_and_every_row(monkeypatch):
    monkeypatch.setattr(workbook, "_MOST_ROWS", 2)
    columns = {"n": [2**62 + 1] * 3, "when": [datetime(1861, 11, 2)] * 3, "x": [np.inf, np.nan, 1]}
    workbook.write_workbook(
        "a.xlsx", [workbook.Sheet("t", pl.DataFrame(columns, strict=False), "")]
    )
    sheets = pl.read_excel("a.xlsx", sheet_id=0)
    assert sheets["t"].row(0) == (str(2**62 + 1), "1861-11-02 00:00:00", "inf")
    assert sheets["t (2)"].height == 1


def test_with_pseudonyms_no_file_holds_an_id_or_a_name(run):
    rows = logs.stories(20).with_columns(pl.col("label").replace("true", "by handle_007"))
    rows = rows.with_columns(handle_008=pl.lit("secret-tag"))
    assert {"handle_007", "handle_008"} <= set(rows["name"])
    Path("handle_009").mkdir()
    rows.write_csv("handle_009/handle_010.csv")
    follows = rows.select(
        follower="node", followee="parent", layer=pl.lit("handle_007")
    ).drop_nulls()
    follows.write_csv("7000000011.csv")
    run(
        "groundswell report --events handle_009/handle_010.csv --network 7000000011.csv --by label "
        "--name name --where handle_008=secret-tag --title 'On @Handle_007' --pseudonyms --rng 1 "
        "-o handle_012.html --workbook all.xlsx --tables t --pseudonym-key key.csv"
    )
    secret = re.compile(r"handle_\d|7000000\d{3}|1[45]{2}0000000000000|secret-tag", re.I)
    for path in ["handle_012.html", "all.xlsx", *Path("t").iterdir()]:
        assert not secret.findall(all_text(path)), path

    key = pl.read_csv("key.csv", infer_schema=False)
    told = pl.read_csv("t/stories.csv").join(key, left_on="item", right_on="pseudonym")
    sizes = rows.group_by(pl.col("item").cast(str)).len()
    assert dict(told.select("id", "size").rows()) == dict(sizes.rows())


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ("Retweets of 88, in 1988", "Retweets of WITHHELD, in 1988"),
        ("user88", "userWITHHELD"),
        ("u7000000011", "uWITHHELD"),
        ("#TeamAliceSmith", "#TeamWITHHELD"),
        ("Art's start, art2", "WITHHELD's start, WITHHELD2"),
    ],
)
def test_free_text_loses_short_ids_and_those_inside_words(text, scrubbed):
    scrubber = Scrubber([pl.Series([88, 7000000011]), pl.Series(["@alicesmith", "art"])])
    assert scrubber.text(text) == scrubbed


def test_a_command_keeps_settings_that_only_look_like_short_ids():
    scrubber = Scrubber([pl.Series([2, 30, 88, 2024, 12345])])
    settings = "groundswell report --time 2 --window 30m --start 2024-02-30"
    assert scrubber.command(f"{settings} --where user=88 --by 12345", ["a.csv"]) == (
        f"{settings} --where user=WITHHELD --by WITHHELD"
    )


def test_groups_that_are_named_by_short_ids_get_pseudonyms():
    rows = [(70 + person, item + person, item) for item in range(6) for person in range(3)]
    page = gs.report(
        None, events(rows, "item"), by={item: 70 + item % 2 for item in range(6)}, pseudonyms=True
    )
    labels = page.key.filter(kind="label")
    assert set(labels["id"]) == {"70", "71"}
    assert set(page.tables["stories"]["group"]) == set(labels["pseudonym"])


def test_pseudonyms_follow_neither_the_ids_nor_rng():
    net = gs.ring_network(2000)
    first, second = (gs.report(net, pseudonyms=True, rng=1) for _ in range(2))
    assert abs(np.corrcoef(first.key["id"].cast(int), np.arange(2000))[0, 1]) < 0.15
    assert (first.key["id"] == second.key["id"]).sum() < 20
    assert first.tables["cores"]["node"].is_sorted()


def test_pseudonyms_keep_what_is_known_of_each_person():
    net = gs.erdos_renyi(600, mean_degree=4, rng=1)
    random = np.random.default_rng(1)
    is_keen = np.arange(600) < 300
    times = random.exponential(np.where(is_keen, 5, 20))
    adopters = np.flatnonzero(times < 10)
    log = gs.EventLog.from_frame({"node": adopters, "time": times[adopters]}, start=0)
    known = {
        "covariates": {"node": range(600), "keen": is_keen},
        "groups": {node: node % 2 for node in range(600)},
        "entry": dict.fromkeys(range(0, 600, 7), 0.5),
    }
    plain, disguised = (gs.report(net, log, **known, pseudonyms=on, rng=1) for on in (False, True))
    ratios = [page.tables["coefficients"]["ratio"].item() for page in (plain, disguised)]
    assert ratios[1] == pytest.approx(ratios[0], rel=0.02)
    assert plain.tables["adoption"].equals(disguised.tables["adoption"])


@pytest.mark.parametrize(
    ("here", "typed", "there"),
    [
        (".", "--events 'my data/log.csv' --network nets/a.csv", "."),
        (".", "--events={root}/my\\ data/*.csv -o nets/report.html --tables t --title=-x", "."),
        ("nets", "--events '../my data/log.csv' --network a.csv --groups g.csv:town", "."),
        ("nets", "--events '{root}/my data/log.csv' --output=report-again.html", "my data"),
    ],
)
def test_the_repeat_command_runs_and_overwrites_nothing(run, monkeypatch, here, typed, there):
    root = Path.cwd()
    files = {
        "my data/log.csv": "node,time\na,1\nb,2\n",
        "nets/a.csv": "follower,followee\na,b\nb,a\n",
        "nets/g.csv": "node,town,age\na,x,1\nb,y,2\n",
    }
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    monkeypatch.chdir(here)
    run(f"groundswell report {typed.format(root=root)}")
    (page,) = root.rglob("*.html")
    assert str(root) not in page.read_text()
    before = {path: path.stat().st_mtime_ns for path in root.rglob("*.*")}

    monkeypatch.chdir(root / there)
    run(command_in(page))
    assert {path: path.stat().st_mtime_ns for path in before} == before
    (again,) = set(root.rglob("*.html")) - {page}
    first, second = (path.read_text().partition('id="again"')[0] for path in (page, again))
    assert first == second
