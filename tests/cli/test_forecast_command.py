import json
import shlex
import sys

import polars as pl
import pytest

import groundswell as gs
from groundswell.cli.app import main
from tests.forecasting.test_items import stories, until


@pytest.fixture
def forecast(monkeypatch, capsys):
    def command(flags):
        line = f"groundswell forecast {flags} --rng 1 --json -o figure.png"
        monkeypatch.setattr(sys, "argv", shlex.split(line))
        main()
        return json.loads(capsys.readouterr().out)

    return command


def test_items_with_a_history(forecast):
    past = stories(20, 0)
    new = stories(3, 1, first=100)
    past.write_csv("past.csv")
    new.write_csv("new.csv")
    flags = "--events new.csv --start 0 --end 5 --history past.csv --history-end 30"
    found = forecast(f"{flags} --horizon 15 --size 500")
    expected = gs.forecast(
        None, until(new, 5), horizon=15, history=until(past, 30), size=500, rng=1
    )
    assert found["past_items"] == 20
    assert found["frame"] == expected.frame.to_dicts()


def test_a_backtest_of_counts(forecast):
    cases = [1, 3, 8, 21, 40, 52, 44, 27, 13, 6]
    pl.DataFrame({"day": range(10), "cases": cases}).write_csv("cases.csv")
    found = forecast("--counts cases.csv --kind new --cut 4 6")
    assert found["score"] == gs.backtest(range(10), cases, kind="new", cut=[4, 6]).score


def test_unix_times_are_shown_as_dates(monkeypatch, capsys):
    times = [1_700_000_000 + 7 * index**2 for index in range(100)]
    pl.DataFrame({"node": range(100), "time": times}).write_csv("log.csv")
    monkeypatch.setattr(sys, "argv", shlex.split("groundswell forecast --events log.csv --cuts 2"))
    main()
    shown = capsys.readouterr().out
    assert "2023-11-15 05:50:" in shown
    assert "1,700," not in shown
