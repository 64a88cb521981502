"""What the player is given to show, against the tables of the same run or log."""

import json
import re
from collections import Counter

import numpy as np
import polars as pl
import pytest

import groundswell as gs
from groundswell.results.scenes import without_cycles
from tests.support import events, heard_by, network, random_network, random_rows


def scene_of(player):
    return json.loads(re.search('"application/json">(.*)</script>', player.fragment)[1])


def people_of(player):
    lists = scene_of(player)["people"]
    people = [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    for person in people:
        person["from"] = None if person["parent"] < 0 else people[person["parent"]]["node"]
    return people


@pytest.mark.parametrize("n", [60, 3000, 30_000])
def test_a_run_ends_in_its_true_state_and_names_its_true_parents(n):
    run = gs.simulate(gs.preferential_attachment(n, m=3, rng=1), gs.SIR(2, 1), seeds=[5, 9], rng=1)
    player = run.player()
    scene = scene_of(player)
    assert scene["counts"][0] == [n - 2, 2, 0]
    assert scene["counts"][-1] == list(run.counts.row(-1)[1:])
    parents = dict(run.events.frame.select(pl.col("node", "parent").cast(str)).rows())
    for person in people_of(player):
        assert person["from"] == parents.get(person["node"])
        assert person["history"][-1:] == ([2] if person["node"] in parents else [])
    drawn = len(scene["points"])
    if n > 60:
        assert f"{run.size - drawn:,} members outside the sample" in player.caption
        assert f"{n - run.size:,} people who never joined" in player.caption
        late = np.quantile(scene["people"]["stop"][:drawn], 0.9)
        assert scene["counts"][int(late)][0] < n / 2  # the sample is not just the beginning


def test_a_long_run_with_reinfection_keeps_its_last_state():
    run = gs.simulate(
        gs.erdos_renyi(900, mean_degree=6, rng=1), gs.SIS(2, 2), seeds=[0, 1, 2], until=60, rng=1
    )
    player = run.player()
    final = {str(node): state for node, state in run.frame.rows()}
    assert run.changes.height > 100_000
    assert all("SI"[each["history"][-1]] == final[each["node"]] for each in people_of(player))
    assert len(player.html) < 1.5e6


def test_a_continued_run_keeps_the_chain_back_to_the_first_seed():
    net = gs.path_network(5)
    first = gs.simulate(net, gs.IndependentCascade(1), seeds=[0], until=2)
    people = people_of(gs.simulate(net, gs.IndependentCascade(1), initial=first).player())
    assert [person["from"] for person in people] == [None, "0", "1", "2", "3"]
    assert [person["time"] for person in people] == [f"round {k}" for k in range(5)]


def test_the_immune_never_joined():
    run = gs.simulate(gs.path_network(3), gs.SIR(9, 0.01), initial={0: "I", 2: "R"}, rng=1)
    assert [person["time"] is None for person in people_of(run.player())] == [False, False, True]


@pytest.mark.parametrize("n", [25, 500])
@pytest.mark.parametrize("seed", range(4))
def test_repeat_posts_are_no_new_people_and_exposure_is_by_item(n, seed):
    net = random_network(seed, n, 4 * n)
    rows = random_rows(seed, n, 5 * n)
    found = gs.cascades(net, events(rows, "item"), window=3)
    player = found.player(item=1)
    first = {}
    for node, time, _ in sorted((row for row in rows if row[2] == 1), key=lambda row: -row[1]):
        first[node] = time
    assert scene_of(player)["counts"][-1] == [n - len(first), len(first)]
    joined = [person for person in people_of(player) if person["time"]]
    assert len(joined) == (len(first) if n == 25 else found.frame.filter(item=1)["size"].sum())
    heard = heard_by(net)
    for person in joined:
        sources = heard[int(person["node"])]
        time = int(person["time"].split()[-1])
        assert person["neighbours"] == len(sources)
        assert person["before"] == sum(first.get(source, np.inf) < time for source in sources)
        assert person["from"] is None or int(person["from"]) in sources


def test_a_source_without_a_post_is_not_counted_as_joining():
    rows = [("b", 1, "a"), ("b", 2, "a"), ("b", 3, "b"), ("c", 4, "b")]
    player = gs.cascades(None, events(rows, "parent")).player()
    assert scene_of(player)["counts"] == [[1, 1, 1], [0, 2, 1]]
    assert [(each["node"], each["from"]) for each in people_of(player)] == [
        ("a", None),
        ("b", "a"),
        ("c", "b"),
    ]


def test_a_small_network_shows_its_largest_item_and_says_so():
    log = events([("a", 1, "x"), ("a", 1, "y"), ("b", 2, "y")], "item")
    found = gs.cascades(network("ab bc"), log, window=5)
    assert found.player().caption.startswith("This is item y alone, of 2.")
    assert "a guess" in found.player().caption
    with pytest.raises(gs.InputError, match="no item 'z'"):
        found.player(item="z")


def test_the_caption_accounts_for_every_member():
    rows = [(f"{tree}-{k}", k + 1, f"root {tree}") for tree in range(30) for k in range(tree + 1)]
    player = gs.cascades(None, events(rows, "parent")).player()
    people = people_of(player)
    drawn = Counter(each["from"] for each in people[: len(scene_of(player)["points"])])
    assert drawn == {None: 12} | {f"root {tree}": tree + 1 for tree in range(18, 30)}
    assert "12 largest of 30 cascades" in player.caption
    assert f"18 other cascades with {sum(range(2, 20))} members" in player.caption
    assert len(people) == len(rows) + 30


def test_rings_of_parents_are_opened():
    assert without_cycles(np.array([1, 2, 0, 0, -1, 4, 6])).tolist() == [-1, -1, -1, 0, -1, 4, -1]


def test_the_page_of_a_run_says_what_was_run(tmp_path):
    gs.ring_network(20).save(tmp_path / "ring.csv")
    net = gs.read_network(tmp_path / "ring.csv")
    player = gs.simulate(net, gs.SIR(0.5, 0.25), seeds=[3, 4], until=9, rng=7).player()
    assert {name: player.facts[name] for name in ("Model", "Network", "seeds", "until", "rng")} == {
        "Model": "SIR(beta=0.5, delta=0.25)",
        "Network": "ring.csv: 20 nodes and 20 undirected edges",
        "seeds": "3, 4",
        "until": "9",
        "rng": "7",
    }
    assert all(fact in player.html for fact in player.facts.values())
    assert str(tmp_path) not in player.html


@pytest.mark.parametrize("direction", ["follows", "undirected"])
def test_exposure_on_a_dated_network_is_that_of_the_thresholds(direction):
    random = np.random.default_rng(1)
    first, second, since = random.integers([[30], [30], [12]], size=(3, 400))
    ties = {"source": first, "target": second, "since": since, "until": since + 3}
    net = gs.Network.from_frame(ties, direction=direction, since="since", until="until")
    log = events(list(enumerate(random.integers(14, size=25).tolist())))
    shown = [each for each in people_of(gs.cascades(net, log, window=3).player()) if each["time"]]
    expected = gs.activation_thresholds(net, log).frame.sort("node").select("k_in", "k_a")
    assert [(each["neighbours"], each["before"]) for each in shown] == expected.rows()


def test_a_dated_run_has_dates_and_the_contacts_of_the_moment():
    times = ["2024-09-02T09:00", "2024-09-02T10:00", "2024-09-02T11:00"]
    rows = {"time": times, "first": ["a", "b", "a"], "second": ["b", "c", "c"]}
    net = gs.Network.from_frame(rows, direction="undirected", time="time", duration="1m")
    _, b, c = people_of(gs.simulate(net, gs.SI("100/s"), seeds=["a"], rng=1).player())
    assert (c["from"], c["neighbours"], c["before"]) == ("b", 1, 1)
    assert b["time"].startswith("2 Sep 2024, 09:00")


def test_a_run_that_is_cut_short_says_so():
    def caption(**options):
        run = gs.simulate(gs.path_network(3), gs.SIR(100, duration=5), seeds=[0], rng=1, **options)
        return run.player().caption

    assert caption(until=2).startswith("The run stops at time 2, with 3 people still active.")
    assert "stops" not in caption(until=50) + caption()


def test_a_dated_network_is_said_to_be_one():
    rows = {"t": [0, 10], "i": ["a", "b"], "j": ["b", "c"]}
    net = gs.Network.from_frame(rows, direction="undirected", time="t", duration=2)
    player = gs.simulate(net, gs.SIR(100, duration=50), seeds=["a"], rng=1).player()
    assert player.facts["Network"].endswith("with dates")
    assert "stops at time 12," in player.caption
    assert "every edge that ever holds" in player.caption


def test_people_whom_only_the_log_names_are_not_put_down_to_the_network():
    log = events([("a", 1, None), ("x", 2, "y")], "parent")
    assert gs.cascades(network("ab"), log).player().facts["Network"] == "1 undirected edge"


@pytest.mark.parametrize(
    "model", [gs.IndependentCascade(0.5), gs.SIR.discrete(p_infect=0.5, p_recover=0.1)]
)
def test_in_rounds_exposure_counts_the_contacts_of_the_whole_round(model):
    rows = np.random.default_rng(1).integers([60, 30, 30], size=(600, 3)).tolist()
    contacts = pl.DataFrame([[0, 0, 1], *rows], ["t", "i", "j"], orient="row")
    net = gs.Network.from_frame(contacts, direction="undirected", time="t", duration=1)
    people = people_of(gs.simulate(net, model, seeds=[0, 1], step=5, rng=1).player())
    reached = [each for each in people if each["from"] is not None]
    assert len(reached) > 20
    for each in reached:
        node = int(each["node"])
        end = int(each["time"].removeprefix("time "))
        met = {i + j - node for t, i, j in contacts.rows() if end - 5 <= t < end and node in (i, j)}
        assert each["neighbours"] == len(met - {node})
        assert each["before"] > 0
