"""The demo: a protest with a planted mechanism, reported on as if it were real data."""

import re
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import polars as pl

from groundswell.data.network import Network
from groundswell.errors import InputError
from groundswell.hints import FilePath, Rng
from groundswell.io.readers import read_events, read_network
from groundswell.models.adoption import Adoption
from groundswell.reporting.page import report
from groundswell.reporting.result import Report
from groundswell.runtime.streams import generator_for, settle_rng
from groundswell.simulation.run import simulate
from groundswell.structure.generators import planted_communities, preferential_attachment
from groundswell.tables.durations import DAY
from groundswell.tables.writing import make_folder, write_table

PEOPLE = 5000
DAYS = 12
# Rates are per day. On day 6 the protest is on the news, and many join unprompted.
PLANTED = Adoption("threshold", 0.3, threshold=0.25, background={0: 0.006, 6: 0.04, 7: 0.006})
_FIRST_DAY = datetime(2024, 5, 1, tzinfo=UTC)
_OWN_FILES = {
    "follows.csv": rb"\Afollower,followee\n(user\d{4},user\d{4}\n){40}",
    "posts.csv": rb"\Auser,time\n(user\d{4},2024-05-.*\n){20}",
    "report.html": rb"<title>A simulated protest",
}
_NOTE = (
    "This data is simulated, and describes no real people. The planted rule: people join much "
    f"faster once {PLANTED.threshold:.0%} of those they follow have, and a news story on the "
    "seventh day brings in many at once."
)


def demo(folder: FilePath = "groundswell-demo", *, rng: Rng = 1) -> Report:
    """Simulate a protest, and report on it as if it were real.

    Parameters
    ----------
    folder : str or path, default "groundswell-demo"
        Where to write `follows.csv`, `posts.csv` and their `report.html`.
    rng : int or numpy.random.Generator, default 1
        Another number gives another protest.

    Returns
    -------
    Report

    Examples
    --------
    >>> gs.demo().title  # doctest: +SKIP
    'A simulated protest'
    """
    rng = settle_rng(rng)
    _refuse_others_files(folder)
    follows, posts = write_scenario(folder, rng)
    inputs = f"--network {follows.name} --events {posts.name}"
    page = report(
        read_network(follows),
        read_events(posts),
        title="A simulated protest",
        note=_NOTE,
        command=f"groundswell report {inputs} --rng {rng} -o report-again.html",
        rng=rng,
    )
    page.save(Path(folder, "report.html"))
    return page


def _refuse_others_files(folder: FilePath) -> None:
    for name, mark in _OWN_FILES.items():
        path = Path(folder, name)
        if not path.is_file():
            continue
        with path.open("rb") as old:
            beginning = old.read(1000)
        if not re.search(mark, beginning):
            raise InputError(
                f"{path} is not the demo's own, and would be lost. Choose another folder."
            )


def write_scenario(folder: FilePath, rng: int) -> tuple[Path, Path]:
    make_folder(folder)
    follows = Path(folder, "follows.csv")
    posts = Path(folder, "posts.csv")
    net = _followers(rng)
    write_table(follows, net.edges().select(follower=_handle("target"), followee=_handle("source")))
    write_table(posts, _posts(net, rng))
    return follows, posts


def _handle(column: str) -> pl.Expr:
    return "user" + pl.col(column).cast(pl.String).str.zfill(4)


def _followers(rng: int) -> Network:
    """Friends in towns, who mostly follow each other back, and a few accounts that many follow."""
    random = generator_for(rng, "followers")
    friends = planted_communities(PEOPLE, communities=20, degree_in=7, degree_out=1, rng=rng).arcs
    follows_back = random.random(len(friends.heads)) < 0.8
    fame = preferential_attachment(PEOPLE, m=3, rng=rng).edges()
    shuffled = random.permutation(PEOPLE)
    followers = np.append(friends.tails()[follows_back], shuffled[fame["target"]])
    followed = np.append(friends.heads[follows_back], shuffled[fame["source"]])
    return Network.from_edges(followers, followed, direction="follows")


def _posts(net: Network, rng: int) -> pl.DataFrame:
    """Everyone's first post, and for some a second one a little later."""
    random = generator_for(rng, "posts")
    first = simulate(net, PLANTED, until=DAYS, rng=rng).events.frame.select("node", "time")
    again = first.filter(random.random(first.height) < 0.4)
    again = again.with_columns(pl.col("time") + random.exponential(1.0, again.height))
    posts = pl.concat([first, again]).filter(pl.col("time") <= DAYS).sort("time")
    seconds = (pl.col("time") * DAY).cast(pl.Int64)
    return posts.select(user=_handle("node"), time=_FIRST_DAY + pl.duration(seconds=seconds))
