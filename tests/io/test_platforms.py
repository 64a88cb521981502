"""One made-up story, as each platform would export it.

Ann posts with a hashtag. Bo reposts that, Cy answers Ann, and Di answers Cy.
"""

import csv
import gzip
import io
import json
import sys
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import pytest

import groundswell as gs
from benchmarks import exports
from groundswell.cli.app import main
from groundswell.io import file
from tests.support import edges_of, real, written

NAMES = {1: "ann", 2: "bo", 3: "cy", 4: "di"}
PARENTS = {1: None, 2: 1, 3: 1, 4: 3}
KINDS = {1: "post", 2: "repost", 3: "reply", 4: "reply"}
BASE = 1_400_000_000_000_000_000


def moment(number):
    return datetime(2024, 5, 1, 12, number, tzinfo=UTC)


def iso(number):
    return f"{moment(number):%Y-%m-%dT%H:%M:%S}.000Z"


def tweet_v1(number):
    user = {"id": number, "id_str": str(number), "screen_name": NAMES[number]}
    tweet = {"created_at": f"{moment(number):%a %b %d %H:%M:%S +0000 %Y}", "text": "x"}
    tweet |= {
        "id": BASE + number,
        "id_str": str(BASE + number),
        "user": user | {"followers_count": 10 * number},
    }
    tweet["entities"] = {"hashtags": []}
    if number == 1:
        tweet["extended_tweet"] = {"entities": {"hashtags": [{"text": "News"}]}}
    if KINDS[number] == "repost":
        tweet["retweeted_status"] = tweet_v1(PARENTS[number])
    if KINDS[number] == "reply":
        tweet["in_reply_to_status_id_str"] = str(BASE + PARENTS[number])
        tweet["in_reply_to_user_id_str"] = str(PARENTS[number])
    return tweet


def twitter_v1():
    notices = [
        {"limit": {"track": 7, "timestamp_ms": "1"}},
        {"delete": {"status": {"id_str": "9"}}},
    ]
    return [*notices, *map(tweet_v1, (2, 3, 2, 4))]


def user_v2(number):
    return {
        "id": str(number),
        "username": NAMES[number],
        "public_metrics": {"followers_count": 10 * number},
    }


def tweet_v2(number, flattened=False):
    tweet = {"id": str(BASE + number), "author_id": str(number), "created_at": iso(number)}
    tweet["conversation_id"] = str(BASE + (2 if number == 2 else 1))
    if number == 1:
        tweet["entities"] = {"hashtags": [{"start": 0, "end": 5, "tag": "News"}]}
    else:
        reference = {
            "type": "retweeted" if number == 2 else "replied_to",
            "id": str(BASE + PARENTS[number]),
        }
        tweet["referenced_tweets"] = [
            reference | (tweet_v2(PARENTS[number], True) if flattened else {})
        ]
    return tweet | ({"author": user_v2(number)} if flattened else {})


def twitter_pages():
    includes = {"users": list(map(user_v2, NAMES)), "tweets": [tweet_v2(1), tweet_v2(3)]}
    page = {"data": [tweet_v2(4), tweet_v2(3)], "includes": includes, "meta": {}}
    streamed = {"data": tweet_v2(2), "includes": includes}
    return [page, {"title": "Too Many Requests"}, streamed, {"meta": {"result_count": 0}}]


def twitter_flattened():
    return [tweet_v2(number, True) for number in (4, 3, 2)]


def twarc_csv():
    stream = io.StringIO()
    writer = csv.writer(stream)
    header = "id conversation_id referenced_tweets.replied_to.id referenced_tweets.retweeted.id"
    header += (
        " author_id created_at text entities.hashtags author.id author.created_at author.username"
    )
    writer.writerow([*header.split(), "author.public_metrics.followers_count"])
    for number, kind in KINDS.items():
        parents = [BASE + PARENTS[number] if kind == each else "" for each in ("reply", "repost")]
        own = [
            number,
            iso(number),
            'a,\n"b"',
            '["#News"]' * (number == 1),
            number,
            iso(0),
            NAMES[number],
        ]
        writer.writerow(
            [BASE + number, tweet_v2(number)["conversation_id"], *parents, *own, 10 * number]
        )
    return stream.getvalue()


def uri(number):
    return f"at://did:plc:{number}/app.bsky.feed.{'repost' if number == 2 else 'post'}/k{number}"


def record(number):
    fields = {"$type": uri(number).split("/")[3], "createdAt": iso(number)}
    if number == 1:
        return fields | {
            "facets": [{"features": [{"$type": "app.bsky.richtext.facet#tag", "tag": "News"}]}]
        }
    parent = {"uri": uri(PARENTS[number]), "cid": "c"}
    return fields | (
        {"subject": parent}
        if number == 2
        else {"reply": {"parent": parent, "root": {"uri": uri(1)}}}
    )


def jetstream():
    def event(number, **fields):
        return {
            "did": f"did:plc:{number}",
            "time_us": int(moment(number).timestamp()) * 10**6,
        } | fields

    def commit(number, operation="create", **fields):
        usual = {
            "operation": operation,
            "collection": record(number)["$type"],
            "rkey": f"k{number}",
        }
        return event(number, kind="commit", commit=usual | fields)

    return [
        commit(4, collection="app.bsky.feed.like", record=record(2)),
        commit(4, collection="com.example.game", record={"subject": 7, "tags": {}}),
        *(commit(number, record=record(number)) for number in NAMES),
        commit(3, "delete"),
        event(1, kind="account", account={"active": True}),
        *(
            event(number, kind="identity", identity={"handle": name})
            for number, name in NAMES.items()
        ),
    ]


def bluesky_feed():
    def author(number):
        return {"did": f"did:plc:{number}", "handle": NAMES[number]}

    def view(number):
        return {
            "uri": uri(number),
            "author": author(number),
            "record": record(number),
            "indexedAt": iso(number),
        }

    gone = {"$type": "app.bsky.feed.defs#notFoundPost", "uri": uri(1), "notFound": True}
    reason = {"$type": "app.bsky.feed.defs#reasonRepost", "by": author(2), "indexedAt": iso(2)}
    entries = [
        {"post": view(4), "reply": {"parent": view(3), "root": gone}},
        {"post": view(1), "reason": reason},
    ]
    return [{"feed": entries, "cursor": "x"}, {"posts": [view(3)]}]


def status(number):
    account = {
        "id": str(number),
        "username": "x",
        "acct": NAMES[number],
        "followers_count": 10 * number,
    }
    is_reply = KINDS[number] == "reply"
    return {
        "id": str(BASE + number),
        "created_at": iso(number),
        "in_reply_to_id": str(BASE + PARENTS[number]) if is_reply else None,
        "in_reply_to_account_id": str(PARENTS[number]) if is_reply else None,
        "reblog": status(1) if number == 2 else None,
        "account": account,
        "tags": [{"name": "news"}] * (number == 1),
    }


def mastodon():
    streamed = {"stream": ["public"], "event": "update", "payload": json.dumps(status(4))}
    favourite = {
        "id": "9",
        "type": "favourite",
        "created_at": iso(9),
        "account": status(4)["account"],
    }
    return [[status(2), status(3)], {"event": "delete", "payload": "77"}, favourite, streamed]


def reddit():
    def thing(number, **fields):
        seconds = int(moment(number).timestamp())
        usual = {
            "id": "k1" if number == 3 else f"k{number}",
            "author": NAMES[number],
            "subreddit": "news",
        }
        return (
            usual
            | {
                "author_fullname": f"t2_{number}",
                "created_utc": seconds if number < 4 else str(seconds),
            }
            | fields
        )

    crosspost = thing(2, crosspost_parent="t3_k1", crosspost_parent_list=[thing(1)])
    return [
        thing(1, title="x"),
        crosspost,
        thing(3, parent_id="t3_k1", link_id="t3_k1"),
        thing(4, parent_id="t1_k1", link_id="t3_k1"),
    ]


def message(number):
    seconds = str(int(moment(number).timestamp()))
    usual = {
        "id": number,
        "type": "message",
        "date": "2024-05-01T15:00:00",
        "date_unixtime": seconds,
    }
    usual |= {"from": NAMES[number], "from_id": f"user{number}", "text": "x"}
    if number == 1:
        return usual | {
            "text": ["see ", {"type": "hashtag", "text": "#News"}],
            "reply_to_message_id": 9,
        }
    return usual | (
        {"forwarded_from": "ann"} if number == 2 else {"reply_to_message_id": PARENTS[number]}
    )


def telegram():
    service = {"id": 9, "type": "service", "date": "2024-05-01T14:00:00", "actor_id": "user9"}
    return [
        {
            "name": "News",
            "type": "public_supergroup",
            "id": 77,
            "messages": [service, *map(message, NAMES)],
        }
    ]


def telegram_account():
    other = {
        "name": "Empty",
        "id": 78,
        "messages": [{"id": 1, "type": "service", "date": "2024-05-01T14:00:00"}],
    }
    return [{"about": "Here is the data you requested.", "chats": {"list": [other, *telegram()]}}]


JSON = [
    twitter_v1,
    twitter_pages,
    twitter_flattened,
    jetstream,
    bluesky_feed,
    mastodon,
    reddit,
    telegram,
    telegram_account,
]


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def flat(records):
    return [
        each for record in records for each in (record if isinstance(record, list) else [record])
    ]


FORMS = {
    "lines": as_lines,
    "indented": lambda records: "\n".join(json.dumps(record, indent=1) for record in records),
    "an array": lambda records: json.dumps(flat(records), separators=(",", ":")),
    "an indented array": lambda records: json.dumps(flat(records), indent=2).replace("\n", "\r\n"),
    "backwards": lambda records: as_lines(records[::-1]),
    "packed": lambda records: gzip.compress(as_lines(records).encode("utf-8-sig")),
    "fenced": lambda records: f"```json\n{as_lines(records)}```\n",
    "sorted keys": lambda records: json.dumps(flat(records), indent=1, sort_keys=True),
    "utf-16": lambda records: as_lines(records).encode("utf-16"),
}


def export(platform):
    return written(platform() if platform is twarc_csv else as_lines(platform()), "export")


def assert_tells_the_story(log):
    assert log.frame.select("name", "time", "kind").rows() == [
        (name, moment(number), KINDS[number]) for number, name in NAMES.items()
    ]
    found = gs.cascades(None, log).frame
    assert found.select("name", "size", "depth").rows() == [("ann", 4, 2)]
    assert log.frame["audience"].to_list() in ([10, 20, 30, 40], [None] * 4)


@pytest.mark.parametrize("platform", [*JSON, twarc_csv])
def test_each_platform(platform):
    path = export(platform)
    log = gs.read_events(path)
    assert_tells_the_story(log)
    assert log.frame["thread"][0] == log.frame["thread"][3]
    assert len(gs.read_events(path, where={"kind": ["post", "reply"]})) == 3
    assert gs.read_events(path, item="thread").has_items
    if platform is not reddit:
        assert gs.read_events(path, item="hashtags").frame["item"][0] == "news"
        assert gs.read_events(path, where={"hashtags": "#NEWS"}).frame["name"][0] == "ann"
    assert gs.read_network(path).edges().equals(log.network().edges())
    log.save("log.csv")
    assert gs.read_events("log.csv").frame.equals(log.frame)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("platform", JSON)
def test_each_form_in_small_pieces(platform, form, monkeypatch):
    monkeypatch.setattr(file, "_PIECE", 150)
    assert_tells_the_story(gs.read_events(written(FORMS[form](platform()))))


@pytest.mark.parametrize("platform", [twitter_v1, jetstream, mastodon, reddit, telegram])
def test_the_report_names_people(platform, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["groundswell", "report", "--events", export(platform)])
    main()
    page = Path("report.html").read_text()
    assert ">ann<" in page
    assert '"cy"' in page


def test_several_files_are_one_log():
    written(as_lines(reddit()[:2]), "RS_1")
    written(as_lines(reddit()[1:]), "RC_1")
    assert_tells_the_story(gs.read_events("R?_*"))
    assert_tells_the_story(gs.read_events(["RC_1", "RS_1"]))
    with pytest.raises(gs.InputError, match="different kinds"):
        gs.read_events(["RS_1", export(mastodon)])


def test_a_deleted_author_is_not_one_person():
    things = [thing | {"author": "[deleted]", "author_fullname": None} for thing in reddit()[2:]]
    log = gs.read_events(written(as_lines([reddit()[0], *things])))
    assert gs.cascades(None, log).frame.select("size", "depth").rows() == [(3, 2)]


def test_an_account_is_one_person_in_old_and_new_dumps():
    old = reddit()[3] | {"author": "ann", "author_fullname": None}
    assert set(gs.read_events(written(as_lines([reddit()[0], old]))).frame["node"]) == {"t2_1"}


def test_comments_on_a_missing_submission_are_one_cascade():
    comments = [thing | {"parent_id": "t3_k1"} for thing in reddit()[2:]]
    found = gs.cascades(None, gs.read_events(written(as_lines(comments))))
    assert found.frame.select("starter", "size").rows() == [(None, 3)]


def test_named_columns_make_it_a_plain_table():
    log = gs.read_events(written(as_lines(reddit()[:1])), node="author", time="created_utc")
    assert log.frame["node"].to_list() == ["ann"]


def test_an_export_meets_a_network_of_handles():
    net = gs.Network.from_edges(["@Bo", "cy", "di"], ["Ann", "Ann", "cy"], direction="follows")
    found = gs.activation_thresholds(net, gs.read_events(export(twitter_v1)))
    assert (found.match.respelled, found.frame["k_a"].sum()) == (4, 3)


def test_servers_of_mastodon_are_not_mixed():
    other = status(3) | {"account": {"id": "1", "acct": "someone@elsewhere"}}
    with pytest.raises(gs.InputError, match="one server"):
        gs.read_events(written(as_lines([status(1), other])))


def test_half_an_emoji_does_no_harm():
    tweets = [tweet | {"text": "\ud83d \\ud83d 😀"} for tweet in twitter_v1()]
    assert_tells_the_story(gs.read_events(written(as_lines(tweets))))


@pytest.mark.parametrize("platform", [*JSON[:7], lambda: [{"user": "a", "time": 1}] * 3])
@pytest.mark.parametrize(
    "damage", ['{"id": "1", "a', '{"id": nope}', "<html>", '{"what": 1}', "7", '{"a":' * 5000 + "1"]
)
def test_a_bad_line_is_named(platform, damage, monkeypatch):
    monkeypatch.setattr(file, "_PIECE", 150)
    good = as_lines(platform())
    for rest in ("", f"\n{good}"):
        with pytest.raises(gs.InputError, match=f"line {good.count(chr(10)) + 2}:"):
            gs.read_events(written(f"{good}\n{damage}{rest}"))


@pytest.mark.parametrize("form", ["indented", "an indented array"])
def test_a_truncated_document_names_its_last_line(form, monkeypatch):
    monkeypatch.setattr(file, "_PIECE", 150)
    text = FORMS[form](telegram())[:-90].rstrip()
    with pytest.raises(gs.InputError, match=f"line {text.count(chr(10)) + 1}:.*breaks off"):
        gs.read_events(written(text))


@pytest.mark.parametrize(
    "text", ['{"a": {"b": 1}, "c": 2, "d": 3}', '{\n "a": [1]\n}', "[[1]]", "{}", "[]"]
)
@pytest.mark.parametrize("read", [gs.read_events, gs.read_network])
def test_unknown_json_is_named(read, text):
    with pytest.raises(gs.InputError, match="line 1"):
        read(written(text))


@pytest.mark.parametrize("platform", exports.PLATFORMS)
def test_the_benchmarks_exports_are_whole_trees(platform, tmp_path):
    log = gs.read_events(
        exports.write_export(tmp_path / "export", exports.PLATFORMS[platform], 300_000)
    )
    assert log.frame["parent"].count() == log.frame["parent_post"].count() > 0


def test_a_real_page():
    log = gs.read_events(real("formats/twitter-v2.jsonl"))
    (page,) = map(json.loads, real("formats/twitter-v2.jsonl").read_text().splitlines())
    tweets = {tweet["id"]: tweet for tweet in page["data"] + page["includes"]["tweets"]}
    collected = log.frame.filter(pl.col("post").is_in([int(tweet["id"]) for tweet in page["data"]]))
    assert (len(log), collected["node"].n_unique()) == (len(tweets), 98)
    retweets = [
        tweet
        for tweet in page["data"]
        if tweet.get("referenced_tweets", [{}])[0].get("type") == "retweeted"
    ]
    expected = {
        (tweets[tweet["referenced_tweets"][0]["id"]]["author_id"], tweet["author_id"])
        for tweet in retweets
    }
    only_reposts = gs.read_events(real("formats/twitter-v2.jsonl"), where={"kind": "repost"})
    assert len(only_reposts) == 67
    assert set(edges_of(only_reposts.network())) == {
        pair for pair in expected if pair[0] != pair[1]
    }


@pytest.mark.parametrize("record", [tweet_v1(1) | {"id_str": None}, tweet_v2(1, True), status(1)])
def test_a_rounded_id_is_refused(record):
    with pytest.raises(gs.InputError, match="line 1"):
        gs.read_events(written(as_lines([record | {"id": 1.4e18}])))
