"""The column names that Groundswell knows. All are in `table.simplified` form."""

import re


def _with_ids(*stems: str) -> frozenset[str]:
    endings = ("", "_id", "id", "_name", "name", "_node")
    return frozenset(stem + ending for stem in stems for ending in endings)


SOURCE = _with_ids("source", "from", "src") | {"fromnodeid"}
TARGET = _with_ids("target", "to", "dst") | {"tonodeid"}
FOLLOWER = _with_ids("follower", "retweeter")
FOLLOWED = _with_ids("followee", "followed", "following", "retweeted")
NODE = _with_ids("node", "user", "person", "account", "author", "actor", "member", "adopter") | {
    "id",
    "screen_name",
}
ITEM = frozenset({"item"})
PARENT = frozenset({"parent"})
WEIGHT = frozenset({"weight"})
COUNT = frozenset({"count", "counts", "cases"})
BLANKS = frozenset({"NA", "N/A", "#N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "\\N"})

_KNOWN = SOURCE | TARGET | FOLLOWER | FOLLOWED | NODE | ITEM | PARENT | WEIGHT | COUNT
# "updates" and "times_named" hold the letters, but not the meaning.
_TIME = re.compile(r"(?<!up)(?<!candi)date|time(?!s(?!t)|_?zone)|^created_at$")


def is_time(name: str) -> bool:
    return bool(_TIME.search(name))


def is_known(name: str) -> bool:
    """Whether a cell is surely a column name.

    "sometimes" could be a user; "post_time" could not.
    """
    return name in _KNOWN or bool(re.search(r"(^|_)(time|date|timestamp|datetime)(_|$)", name))
