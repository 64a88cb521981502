"""Why a report lacks a section, and what would bring it."""

LOG = "This needs a log of who did it when (--events)."
NETWORK = "This needs a network of who hears from whom, with those who held out (--network)."
LINKS = (
    "This needs to know who passed it to whom: a network (--network), or a column that names each "
    "event's source (--parent)."
)
PARENTS = "This needs a column that names each event's source (--parent)."
ITEMS = (
    "This is for logs of many items, such as stories or products, and this log was read as one. "
    "If a column tells them apart, name it (--item)."
)
ONE_ITEM = (
    "This is for one contagion, and the log holds many items. Report on one of them alone "
    "(--where COLUMN=ITEM)."
)
GROUPS = "This needs a column that sorts the items into groups, such as true and false (--by)."
OUTBREAK = (
    "This is for a disease, and the log was not taken for one. If it is, say so (--outbreak)."
)
CHOICE = (
    "This is for things that people choose to take up, and the log was taken for a disease. If it "
    "is none, say so (--no-outbreak)."
)
NO_MINUTES = (
    "Acting in lockstep means acting within a minute, and these times do not show minutes. The "
    "lockstep command takes another span (--window)."
)
TOO_FEW_LEFT = (
    "Hardly anyone in the data is still unreached, so there is nobody to choose among. It takes a "
    "network with those who were not reached."
)
ONLY_THEMSELVES = (
    "No event in the period names anyone else as its source. Check the column (--parent)."
)
NO_DELAYS = (
    "Fewer than two delays from one case to the next are known. They take a column of infectors "
    "(--parent) or a clear delay along the network, and no fixed --window."
)
DATED = (
    "This needs edges that last, and the network's have dates. Reading it without them would bring "
    "this (--no-dates)."
)
NO_CURVE = "The log is too short to fit a curve to. More distinct times would bring this."
NO_COURSE = (
    "The log is too short to forecast from: that takes at least five people, at more than one time."
)
NO_DEGREES = (
    "Too few people are connected by passing things on to show a law of degrees. A longer "
    "collection on one topic would bring this."
)
NO_SERIAL_INTERVAL = (
    "R needs the time from one case to the next, and fewer than ten such delays are known. Give it "
    "(--serial-mean and --serial-sd), or a column of infectors (--parent)."
)


def in_pieces(largest: int, people: int) -> str:
    return (
        f"The model is for one connected event, and the largest connected group here holds only "
        f"{largest:,} of the {people:,} people who passed something on or were passed on. A longer "
        "collection on one topic would bring this."
    )
