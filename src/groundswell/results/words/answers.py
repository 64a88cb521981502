"""The sentences of a report's first screen, each with the strength of its evidence."""

from typing import Any, Literal, NamedTuple, TypeAlias

from groundswell.results.estimates import Estimate
from groundswell.results.words import times
from groundswell.results.words.explanation import ExplanationFacts
from groundswell.results.words.forecasts import about
from groundswell.results.words.numbers import counted, part, people, with_interval
from groundswell.results.words.volume import Participation, between, participation
from groundswell.tables.clock import Clock

Strength: TypeAlias = Literal[
    "counted",
    "clear association",
    "unclear evidence",
    "no evidence",
    "held in a backtest",
    "mixed in a backtest",
    "weak in a backtest",
    "failed its backtest",
    "untested",
    "from a model",
    "description only",
    "cannot tell",
]
FIRM: tuple[Strength, ...] = ("counted", "clear association", "held in a backtest")


class Answer(NamedTuple):
    sentence: str
    strength: Strength


class Largest(NamedTuple):
    """A cascade or an item."""

    size: int
    starter: str  # empty if it is not known
    is_inferred: bool = False

    def called(self, noun: str) -> str:
        return f"the largest {noun}{' that the timing suggests' * self.is_inferred}"


def _ending(sentence: str, clause: str) -> str:
    return f"{sentence.removesuffix('.')}; {clause}."


def contagion(facts: Participation, clock: Clock, largest: Largest | None) -> Answer:
    sentence = participation(facts, clock)
    if largest is not None:
        clause = (
            f"{largest.called('cascade')}, of {people(largest.size)}, began with {largest.starter}"
        )
        sentence = _ending(sentence, clause)
    return Answer(sentence, "counted")


def cases(facts: Participation, clock: Clock, largest: Largest | None) -> Answer:
    among = ""
    if facts.population is not None and facts.population > facts.adopters:
        among = f" among {people(facts.population)} ({part(facts.adopters / facts.population)})"
    when = between(facts, clock)
    if facts.earlier:
        when = f"{facts.earlier:,} before observation began and the others {when}"
    sentence = f"There were {counted(facts.adopters, 'case')}{among}, {when}."
    if largest is not None:
        clause = f"{largest.called('chain')}, of {largest.size:,}, began with {largest.starter}"
        sentence = _ending(sentence, clause)
    return Answer(sentence, "counted")


def stories(facts: Participation, clock: Clock, median: int, item: str, largest: Largest) -> Answer:
    starter = f", begun by {largest.starter}" if largest.starter else ""
    clause = (
        f"half of the items reached at most {people(median)}, and the largest ({item}{starter}) "
        f"reached {largest.size:,}"
    )
    return Answer(_ending(participation(facts, clock), clause), "counted")


def why(facts: ExplanationFacts, is_outbreak: bool) -> Answer:
    peers = "contacts" if is_outbreak else "peers"
    if facts.doubt == "thin":
        return Answer(f"The data is too thin to tell whether {peers} matter.", "cannot tell")
    if facts.doubt is not None:
        rival = "chance" if facts.doubt == "chance" else f"{peers} who are merely alike"
        sentence = f"We cannot tell whether {peers} matter: {rival} could give the same timing."
        return Answer(sentence, "unclear evidence")
    if facts.verdict == "spontaneous":
        sentence = (
            f"The timing shows no clear sign that {peers} matter, which does not rule it out."
        )
        return Answer(sentence, "no evidence")
    if is_outbreak:
        delay = f" by about {times.duration(facts.clock, facts.delay.value)}" if facts.delay else ""
        share = with_interval(facts.share, "of cases are associated with those contacts", ".0%")
        sentence = (
            f"By their timing alone, cases followed those of their contacts in the network{delay}, "
            f"and {share}."
        )
        return Answer(sentence, "clear association")
    how = "roughly in" if facts.misfits or facts.rivals else "in"
    share = with_interval(facts.share, "of adoptions are associated with peers", ".0%")
    return Answer(
        f"People adopted after their peers did, {how} the {facts.verdict} pattern, and {share}; a "
        "prompt that friends see together would look the same.",
        "clear association",
    )


_WARNINGS: dict[Strength, str] = {
    "failed its backtest": "Do not rely on the forecast, which failed on the log's own past: it",
    "mixed in a backtest": (
        "The forecast, which did not clearly beat the recent rate on the log's own past,"
    ),
    "weak in a backtest": "The forecast, which did poorly on the log's own past,",
}


def _expecting(strength: Strength, what: str) -> Answer:
    return Answer(f"{_WARNINGS.get(strength, 'The forecast')} expects {what}.", strength)


def next_of_one(row: dict[str, Any], when: str, noun: str, strength: Strength) -> Answer:
    """`row` is the forecast at its horizon."""
    total = f"about {row['median']:,} {noun} in all by {when}"
    interval = f"90% interval {row['low']:,} to {row['high']:,}"
    return _expecting(strength, f"{total} ({interval}), against {row['so_far']:,} so far")


def next_of_items(
    doubling: float, among: str, when: str, leader: tuple[str, int], strength: Strength
) -> Answer:
    """`leader` is the item that is expected to gain most, and that gain."""
    item, gain = leader
    most = f"{item} to gain most, about {people(gain)}" if gain else "none to grow at all"
    return _expecting(strength, f"{about(doubling)} of {among} to double by {when}, and {most}")


def no_advice(is_outbreak: bool) -> Answer:
    peers, act = (
        ("the network's contacts", "isolate") if is_outbreak else ("peers", "seed or block")
    )
    return Answer(
        f"Without clear evidence that {peers} matter, there is no basis for choosing whom to "
        f"{act}.",
        "cannot tell",
    )


class Gains(NamedTuple):
    length: str
    chosen: int
    added: Estimate
    prevented: Estimate
    is_new: bool  # for an item that has not begun
    is_outbreak: bool
    is_shaky: bool  # since the forecast failed
    seeds_matter: bool  # whether the choice did clearly better than one at random
    blocks_matter: bool
    is_futile: bool  # whether neither act would sway anyone but those chosen


def advice(facts: Gains) -> Answer:
    doubt = ", and the forecast right in spite of its failed backtest" * facts.is_shaky
    item = "for a new item, " if facts.is_new else ""
    opening = f"If the fitted pattern is real influence{doubt}, then {item}over the next"
    if facts.is_futile:
        acted_on = "shielded" if facts.is_outbreak else "won over or removed"
        none = f"no {facts.chosen} people that we tried would sway even one other if {acted_on}"
        return Answer(f"{opening} {facts.length}, {none}.", "from a model")
    seeds = f"{facts.chosen} {'well-placed ' * facts.seeds_matter}people"
    blocks = f"{facts.chosen} {'well-placed ' * facts.blocks_matter}people"
    if facts.is_outbreak:
        prevented = with_interval(facts.prevented, "cases", "z,.0f")
        acts = f"shielding {blocks} would prevent {prevented}"
    else:
        added = with_interval(facts.added, "adopters", "z,.0f")
        acts = (
            f"winning over {seeds} would add {added}, and removing "
            f"{blocks} would prevent {with_interval(facts.prevented, spec='z,.0f')}"
        )
    return Answer(f"{opening} {facts.length}, {acts}, themselves included.", "from a model")


def watch_these(names: str, is_outbreak: bool) -> Answer:
    if is_outbreak:
        sentence = f"Look first at {names}, who infected most"
    else:
        sentence = f"Look first at {names}, whom the most people name as their source"
    return Answer(
        f"{sentence}; what acting on anyone would change takes a network with those who were not "
        "reached.",
        "description only",
    )
