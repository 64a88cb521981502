"""The sections on thresholds and bursts."""

from groundswell.measure.thresholds import Thresholds, activation_thresholds
from groundswell.reporting.parts import Figure, Section, Table
from groundswell.reporting.study import Study
from groundswell.results.words import nulls
from groundswell.results.words import thresholds as words
from groundswell.results.words.numbers import counted, people
from groundswell.results.words.times import duration

_ABOUT = (
    "Of the people whom someone hears from, so many were active before they adopted. The threshold "
    "is that share, and the lower bound the last share that did not suffice."
)


def thresholds(study: Study) -> Section:
    found = study.thresholds
    is_directed = study.timeline.net.directed
    reading = (
        "Bars are what happened, and dots what the same people give with their times shuffled. "
        "Only a bar outside its whisker says something: peaks at 0, ½ and 1 come from small "
        "degrees."
    )
    title = "Thresholds on the full network" if is_directed else "Thresholds"
    is_at_odds = study.has_peers and found.standing in ("as chance", "below")
    section = Section(
        findings=[_against_null(study, found), *[nulls.BLUNTER] * is_at_odds],
        text=[f"That is over {_base(found)}."],
        figures=[Figure("thresholds", title, reading, found.plot)],
        tables=[
            Table("thresholds", "Each adopter's threshold", found.frame, _ABOUT),
            Table("thresholds_null", "The thresholds beside shuffled times", found.null),
        ],
        method=(
            "A threshold is the share of the people someone hears from who had acted strictly "
            "before they first did. The null model deals the times out afresh among adopters of "
            f"like degree, {found.shuffles} times. Beating it does not show influence: friends "
            "are alike in many ways."
        ),
    )
    if found.bounds is not None and study.has_peers:
        lower, upper = found.bounds
        section.text.append(
            "The share at adoption overshoots any true threshold. Over only those who had an "
            f"active neighbour, it averages {upper:.0%}, and the last share that did not suffice "
            f"averages {lower:.0%}."
        )
    _add_non_adopters(section, study)
    if is_directed:
        _add_mutual_ties(section, study)
    return section


def _base(found: Thresholds) -> str:
    total = counted(found.frame.height, "first adoption")
    defined = found.frame["threshold"].count()
    if defined == found.frame.height:
        return f"all {total} in the period of observation"
    return f"the {defined:,} of {total} by people who hear from anyone"


def _against_null(study: Study, found: Thresholds) -> str:
    return words.against_null(study.confirm(found.standing), found.mean, found.shuffled_mean)


def _add_non_adopters(section: Section, study: Study) -> None:
    if study.has_many_items:  # a row for each item that each person passed over is too many
        section.text.append("Not in these figures: items that a person saw and did not adopt.")
        return
    held_out = study.thresholds.non_adopters
    section.tables.append(Table("non_adopters", "Those who were exposed and held out", held_out))
    if held_out.height:
        section.text.append(
            f"Not in these figures: {people(held_out.height)} who had an active neighbour and did "
            "not adopt."
        )


def _add_mutual_ties(section: Section, study: Study) -> None:
    mutual = study.timeline.net.mutual()
    if not mutual.n_edges:
        section.text.append(
            "No two people follow each other, so there is no mutual network to compare."
        )
        return
    window = study.thresholds.window
    close = activation_thresholds(mutual, study.timeline.log, window=window, **study.compute)
    section.text.append(
        f"The same for only the {counted(mutual.n_edges, 'mutual tie')}, over {_base(close)} "
        f"along them. {_against_null(study, close)}"
    )
    reading = "The same, counting only pairs who follow each other, which tend to be closer ties."
    section.figures.append(
        Figure("thresholds_mutual", "Thresholds on mutual ties", reading, close.plot)
    )
    section.tables += [
        Table("thresholds_mutual", "Each adopter's threshold on mutual ties", close.frame, _ABOUT),
        Table("thresholds_mutual_null", "Those beside shuffled times", close.null),
    ]


def bursts(study: Study) -> Section:
    found = study.thresholds
    window = duration(study.timeline.clock, found.window)
    meaning = (
        f"Burstiness is the part of someone's active neighbours who joined within {window} before "
        "they did."
    )
    reading = "Compare each dot with its square, which is what chance gives."
    standing = study.confirm(found.burst_standing)
    finding = words.bursts(standing, found.burst_difference, found.shuffled_burst_difference)
    return Section(
        findings=[f"{finding} {meaning}"],
        figures=[Figure("bursts", "Burstiness by threshold", reading, found.plot_bursts)],
        tables=[Table("bursts", "Burstiness by threshold", found.bursts)],
    )
