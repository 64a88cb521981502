"""The platforms' exports at 2 GB, against plain loops over `json.loads`."""

import json
import resource
import sys
import tempfile
from pathlib import Path

import groundswell as gs
from benchmarks.exports import PLATFORMS, write_export
from benchmarks.harness import heading, row, span, timed
from benchmarks.scaling import child

SIZE = 2 * 10**9


def _twitter_v1(record):
    original = record.get("retweeted_status")
    user = record["user"]
    author = (user["id_str"], user["screen_name"], user["followers_count"])
    tags = [tag["text"] for tag in record["entities"]["hashtags"]]
    parent = original["id_str"] if original else record["in_reply_to_status_id_str"]
    yield record["id_str"], *author, record["created_at"], parent, tags
    if original:
        yield from _twitter_v1(original)


def _twitter_v2(page):
    users = {user["id"]: user for user in page["includes"]["users"]}
    for tweet in page["data"] + page["includes"]["tweets"]:
        user = users[tweet["author_id"]]
        author = (user["id"], user["username"], user["public_metrics"]["followers_count"])
        tags = [tag["tag"] for tag in tweet["entities"]["hashtags"]]
        parent = tweet.get("referenced_tweets", [{}])[0].get("id")
        yield tweet["id"], *author, tweet["created_at"], parent, tags


def _jetstream(event):
    commit = event["commit"]
    if commit["collection"] in ("app.bsky.feed.post", "app.bsky.feed.repost"):
        post = f"at://{event['did']}/{commit['collection']}/{commit['rkey']}"
        yield post, event["did"], event["time_us"], commit["record"].get("subject", {}).get("uri")


def _mastodon(status):
    original = status["reblog"]
    account = status["account"]
    author = (account["id"], account["acct"], account["followers_count"])
    tags = [tag["name"] for tag in status["tags"]]
    parent = original["id"] if original else status["in_reply_to_id"]
    yield status["id"], *author, status["created_at"], parent, tags
    if original:
        yield from _mastodon(original)


def _reddit(thing):
    author = (thing["author_fullname"], thing["author"])
    yield thing["id"], *author, thing["created_utc"], thing.get("parent_id"), thing.get("link_id")


_POSTS_IN = {
    "Twitter v1.1": _twitter_v1,
    "Twitter v2, pages": _twitter_v2,
    "Bluesky Jetstream": _jetstream,
    "Mastodon": _mastodon,
    "Reddit": _reddit,
}


def _keeping_posts(path, posts_in):
    """It leaves the times as text, and the parents as ids of posts."""
    posts = {}
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            for post, *fields in posts_in(json.loads(line)):
                posts[post] = fields
    return len(posts)


def _keeping_nothing(path):
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            json.loads(line)


def _compare(platform, path):
    """In a process of its own, so that the peak of memory is that of this file."""
    ours, n_events = timed(lambda: len(gs.read_events(path)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    bare, _ = timed(lambda: _keeping_nothing(path))
    keeping, n_posts = timed(lambda: _keeping_posts(path, _POSTS_IN[platform]))
    assert n_posts == n_events
    loops = [f"{span(seconds)}, {seconds / ours:.1f}×" for seconds in (keeping, bare)]
    row(platform, f"{n_events:,}", span(ours), f"{peak / 1e9:.2f} GB", *loops)


def main():
    loops = ("A loop that keeps each post's fields", "A loop that keeps nothing")
    heading("Exports of 2 GB", "Platform", "Events", "Groundswell", "Peak memory", *loops)
    with tempfile.TemporaryDirectory() as folder:
        for platform, record_of in PLATFORMS.items():
            path = write_export(Path(folder, "export.jsonl"), record_of, SIZE)
            child(folder, "-m", "benchmarks.reading", platform, str(path))
    return True


if __name__ == "__main__":
    _compare(sys.argv[1], Path(sys.argv[2]))
