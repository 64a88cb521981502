"""Made-up exports of each platform, with the fields and the sizes of line that real ones have."""

import json
import random
from datetime import UTC, datetime

_PEOPLE = 200_000
_FIRST_SECOND = 1_700_000_000
_TEXT = "Voilà, a made-up post of a usual length, with a link https://example.org/a/b and #news. "
_LINK = "https://example.org/images/1234567890/abcdefgh_normal.jpg"


def _stamp(number, pattern="%Y-%m-%dT%H:%M:%S.000Z"):
    return datetime.fromtimestamp(_FIRST_SECOND + number // 10, UTC).strftime(pattern)


def _author(number):
    return number * 2_654_435_761 % 1_000_003 % _PEOPLE


def _earlier(number):
    return max(0, number - 1 - int(random.expovariate(0.001)))


def _filler(prefix, count):
    """Fields that no analysis needs."""
    values = (False, None, 17, "default", None, _LINK, 0, True, "C0DEED", [])
    return {f"{prefix}_field_{index}": values[index % len(values)] for index in range(count)}


def _tweet(number):
    author = _author(number)
    user = {"id": author, "id_str": str(author), "screen_name": f"user{author}"}
    user |= {"description": _TEXT, "followers_count": author} | _filler("profile", 36)
    tags = [{"text": "news", "indices": [80, 85]}]
    return {
        "created_at": _stamp(number, "%a %b %d %H:%M:%S +0000 %Y"),
        "id": 10**18 + number,
        "id_str": str(10**18 + number),
        "text": _TEXT,
        "in_reply_to_status_id_str": None,
        "in_reply_to_user_id_str": None,
        "user": user,
        "entities": {"hashtags": tags, "urls": [{"url": _LINK, "indices": [48, 71]}]},
    } | _filler("tweet", 18)


def twitter_v1(number):
    original = {"retweeted_status": _tweet(_earlier(number) // 3 * 3)} if number % 3 else {}
    return _tweet(number) | original


def _tweet_v2(number):
    tweet = {"id": str(10**18 + number), "author_id": str(_author(number)), "text": _TEXT}
    tweet |= {"created_at": _stamp(number), "conversation_id": tweet["id"], "lang": "en"}
    tweet["entities"] = {"hashtags": [{"start": 80, "end": 85, "tag": "news"}]}
    tweet["public_metrics"] = _filler("count", 4)
    tweet["context_annotations"] = [{"domain": _filler("a", 3), "entity": _filler("b", 3)}] * 3
    if number % 3:
        original = str(10**18 + _earlier(number) // 3 * 3)
        tweet["referenced_tweets"] = [{"type": "retweeted", "id": original}]
    return tweet


def twitter_v2(page):
    tweets = [_tweet_v2(number) for number in range(100 * page, 100 * page + 100)]
    named = {ref["id"] for tweet in tweets for ref in tweet.get("referenced_tweets", ())}
    originals = [_tweet_v2(int(original) - 10**18) for original in sorted(named)]
    users = [
        {"id": author, "username": f"user{author}", "description": _TEXT}
        | {"public_metrics": {"followers_count": int(author)} | _filler("count", 3)}
        | _filler("profile", 8)
        for author in sorted({tweet["author_id"] for tweet in tweets + originals})
    ]
    return {"data": tweets, "includes": {"users": users, "tweets": originals}, "meta": {}}


def _did(number):
    return f"did:plc:{_author(number):024x}"


def jetstream(number):
    """Likes are most of the stream."""
    kind = {0: "post", 5: "repost"}.get(number % 10, "like")
    record = {"$type": f"app.bsky.feed.{kind}", "createdAt": _stamp(number)}
    original = _earlier(number) // 10 * 10
    uri = f"at://{_did(original)}/app.bsky.feed.post/{original:013x}"
    subject = {"subject": {"cid": "b" * 59, "uri": uri}}
    record |= {"text": _TEXT, "langs": ["en"]} if kind == "post" else subject
    commit = {"rev": "3l3qo2vutsw2b", "operation": "create", "collection": record["$type"]}
    commit |= {"rkey": f"{number:013x}", "record": record, "cid": "b" * 59}
    microseconds = _FIRST_SECOND * 10**6 + number * 10**5
    return {"did": _did(number), "time_us": microseconds, "kind": "commit", "commit": commit}


def _status(number):
    author = _author(number)
    account = {"id": str(author), "acct": f"user{author}@example.org", "followers_count": author}
    return {
        "id": str(10**17 + number),
        "created_at": _stamp(number),
        "in_reply_to_id": None,
        "in_reply_to_account_id": None,
        "content": _TEXT * 3,
        "reblog": None,
        "account": account | {"note": _TEXT} | _filler("profile", 20),
        "tags": [{"name": "news", "url": _LINK}],
    } | _filler("status", 16)


def mastodon(number):
    return _status(number) | {"reblog": _status(_earlier(number) // 3 * 3) if number % 3 else None}


def reddit(number):
    author = _author(number)
    post = {"id": f"{number:x}", "author": f"user{author}", "author_fullname": f"t2_{author:x}"}
    post |= {"created_utc": _FIRST_SECOND + number // 10, "subreddit": "news"}
    first = number // 20 * 20
    if number == first:
        return post | {"title": _TEXT, "selftext": _TEXT} | _filler("submission", 80)
    parent = random.randrange(first, number)
    post["parent_id"] = f"t{3 if parent == first else 1}_{parent:x}"
    return post | {"link_id": f"t3_{first:x}", "body": _TEXT * 2} | _filler("comment", 40)


PLATFORMS = {
    "Twitter v1.1": twitter_v1,
    "Twitter v2, pages": twitter_v2,
    "Bluesky Jetstream": jetstream,
    "Mastodon": mastodon,
    "Reddit": reddit,
}


def write_export(path, record_of, size):
    """Lines of JSON, until the file holds `size` bytes."""
    random.seed(1)
    with path.open("w") as stream:
        number = 0
        while size > 0:
            size -= stream.write(json.dumps(record_of(number), separators=(",", ":")) + "\n")
            number += 1
    return path
