"""The column names that Groundswell knows. All are in `simplified` form."""

import re


def simplified(name: object) -> str:
    """A column name as it is compared: case, padding and the style of its gaps do not matter."""
    words = str(name).lower().replace("-", " ").replace(".", " ").split()
    return "_".join(words)


def _with_ids(*stems: str) -> frozenset[str]:
    endings = ("", "_id", "id", "_name", "name", "_node", "_id_str")
    return frozenset(stem + ending for stem in stems for ending in endings)


def _of_people(*stems: str) -> frozenset[str]:
    """Such as `parent_user_id` and `in_reply_to_screen_name`."""
    people = ("user", "author", "account", "screen", "case")
    return _with_ids(*(f"{stem}_{person}" for stem in stems for person in people))


def _of_posts(*stems: str) -> frozenset[str]:
    """Such as `parent_post_id` and `in_reply_to_status_id`."""
    posts = ("post", "tweet", "status", "message", "comment")
    return _with_ids(*(f"{stem}_{post}" for stem in stems for post in posts))


SOURCE = _with_ids("source", "from", "src", "sender") | {"fromnodeid"}
TARGET = _with_ids("target", "to", "dst", "receiver", "recipient") | {"tonodeid"}
FOLLOWER = _with_ids("follower", "retweeter")
FOLLOWED = _with_ids("followee", "followed", "following", "retweeted")
# Pairs of ends that count only when both are there
PAIRS = (
    ("vertex_1", "vertex_2"),
    ("vertex1", "vertex2"),
    ("node_1", "node_2"),
    ("node1", "node2"),
    ("ego", "alter"),
    ("nominator", "nominee"),
    ("truster", "trusted"),
)
WEIGHT = frozenset({"weight"})
LAYER = _with_ids("layer")
COUNT = frozenset({"count", "counts", "cases"})

HANDLE = frozenset(
    owner + handle
    for owner in ("", "user_", "author_", "account_", "from_user_")
    for handle in ("screen_name", "screenname", "handle", "username")
)
_PEOPLE = ("node", "user", "person", "account", "author", "actor", "member", "adopter", "from_user")
NODE = _with_ids(*_PEOPLE) | HANDLE
# These name the people only in a table that has none of the above.
LESSER_NODE = _with_ids(
    "case", "patient", "ego", "respondent", "participant", "customer", "poster", "sender"
)
NAME = frozenset({"name", "full_name", "display_name"})
POST = _with_ids("post", "tweet", "status", "message", "comment") - {
    "tweet",
    "status",
    "message",
    "comment",
}
TEXT = frozenset({"text", "full_text", "content", "body", "tweet", "message", "comment"})
AUDIENCE = frozenset(
    owner + count
    for owner in ("", "user_", "author_")
    for count in ("audience", "followers", "followers_count", "follower_count")
)

ITEM = _with_ids("item", "cascade", "contagion")
MAYBE_ITEM = POST | _with_ids(
    *("hashtag", "hashtags", "tag", "tags", "topic", "meme", "url", "link", "story", "article"),
    *("thread", "conversation", "root", "rumor", "rumour", "claim", "campaign", "video", "movie"),
    *("product", "innovation", "app", "disease", "outbreak", "strain", "object"),
    *("news", "petition", "paper", "song", "game", "book", "technology", "pathogen"),
)
_RELATIONS = ("parent", "in_reply_to", "reply_to", "retweeted", "reposted", "retweet_of")
PARENT_PERSON = _of_people(*_RELATIONS) | _with_ids(
    "infector", "infected_by", "recruiter", "recruited_by", "referred_by", "invited_by"
)
PARENT_POST = _of_posts(*_RELATIONS)
PARENT = _with_ids("parent") | PARENT_PERSON
_MAYBE_PARENT = _of_people("source", "original", "retweet", "quoted") | _with_ids(
    *_RELATIONS, "source", "via", "referrer", "inviter", "retweet_from", "exposed_by", "index_case"
)
# Such as `retweet_id`, `shared_from` and `in_response_to_tweet_id`, but not `retweet_count`
_CAME_FROM = re.compile(
    r"(^|_)(rt|retweet|repost|reblog|share|reshare|repl|respon|quote|forward|infect|origin|refer"
    r"|source|parent|recruit|heard)\w*(id|id_str|_from|_by|_to|_of|user|author)$"
)
HASHTAGS = frozenset({"hashtags", "tags"})

BLANKS = frozenset({"NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "<NA>", "\\N"})
STEP = frozenset({"day", "week", "month", "year", "hour", "t", "step", "round", "period", "onset"})
ROW_NUMBER = frozenset({"column_0", "unnamed:_0", "id", "edge_id", "index", "row"})

_KNOWN = SOURCE | TARGET | FOLLOWER | FOLLOWED | NODE | ITEM | PARENT | WEIGHT | COUNT
_KNOWN |= {"id", "name"}.union(*PAIRS)
_TIME = re.compile(r"(time|date|timestamp)(\d*|utc)$|^(time|date)")
_MOMENT = re.compile(r"(created|posted|published)_?(at|utc)")
_CALENDAR = re.compile(r"(epi|iso|mmwr|cdc|year)_?(week|wk)|year_?month")
_ONSET = re.compile(r"((symptoms?|illness|rash|fever|day_of|week_of)_?)?onset(_day|_week)?")
_NOT_TIME = frozenset(
    {"times", "timezone", "timeline", "lifetime", "runtime", "update", "candidate", "mandate"}
)


def is_onset(name: str) -> bool:
    return bool(_ONSET.fullmatch(name))


def is_step(name: str) -> bool:
    """Whether the name may be that of the time, in a table where none says so outright."""
    is_timed = bool(_MOMENT.fullmatch(name) or _CALENDAR.fullmatch(name))
    return name in STEP or is_timed or is_onset(name)


def is_time(name: str) -> bool:
    """Whether a word of the name is about time. "sentiment" only holds the letters."""
    if name in ("created_at", "createdat"):
        return True
    words = set(name.split("_")) - _NOT_TIME
    return "zone" not in words and any(map(_TIME.search, words))


def may_be_parent(column: str) -> bool:
    name = simplified(column)
    return name in _MAYBE_PARENT or bool(_CAME_FROM.search(name))


def is_known(name: str) -> bool:
    """Whether a cell is surely a column name.

    "sometimes" could be a user; "post_time" could not.
    """
    return name in _KNOWN or bool(re.search(r"(^|_)(time|date|timestamp|datetime)(_|$)", name))
