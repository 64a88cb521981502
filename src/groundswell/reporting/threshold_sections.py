"""The sections on thresholds and bursts."""

from groundswell.measure.thresholds import Thresholds, activation_thresholds
from groundswell.reporting.sections import Figure, Section
from groundswell.reporting.study import Study
from groundswell.results.words import thresholds as words
from groundswell.results.words.numbers import people
from groundswell.results.words.times import duration


def thresholds(study: Study) -> Section:
    found = study.thresholds
    is_directed = study.timeline.net.directed
    reading = (
        "Bars are what happened, and dots what the same people give with their times shuffled. "
        "Only a bar outside its whisker says something: peaks at 0, ½ and 1 come from small "
        "degrees."
    )
    title = "Thresholds on the full network" if is_directed else "Thresholds"
    section = Section(
        findings=[_against_null(study, found)],
        figures=[Figure("thresholds", title, reading, found.plot)],
        tables={
            "thresholds": found.frame,
            "thresholds_null": found.null,
            "non_adopters": found.non_adopters,
        },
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
            "The share at adoption overshoots the true threshold. For those who were exposed at "
            f"all, it averages {upper:.0%}, and the last share that did not suffice averages "
            f"{lower:.0%}."
        )
    left_out = found.non_adopters["node"].n_unique()
    if left_out:
        section.text.append(
            f"Not in these figures: {people(left_out)} who were exposed and did not adopt."
        )
    if is_directed:
        _add_mutual_ties(section, study)
    return section


def _against_null(study: Study, found: Thresholds) -> str:
    return words.against_null(study.confirm(found.standing), found.mean, found.shuffled_mean)


def _add_mutual_ties(section: Section, study: Study) -> None:
    mutual = study.timeline.net.mutual()
    if not mutual.n_edges:
        section.text.append(
            "No two people follow each other, so there is no mutual network to compare."
        )
        return
    window = study.thresholds.window
    close = activation_thresholds(mutual, study.timeline.log, window=window, **study.compute)
    finding = _against_null(study, close)
    section.text.append(f"Among mutual ties only ({mutual.n_edges:,}): {finding}")
    reading = "The same, counting only pairs who follow each other, which tend to be closer ties."
    section.figures.append(
        Figure("thresholds_mutual", "Thresholds on mutual ties", reading, close.plot)
    )
    section.tables["thresholds_mutual"] = close.frame
    section.tables["thresholds_mutual_null"] = close.null


def bursts(study: Study) -> Section:
    found = study.thresholds
    window = duration(study.timeline.clock, found.window)
    reading = (
        f"Burstiness is the part of someone's active neighbours who joined within {window} before "
        "they did. Compare each dot with its square, which is what chance gives."
    )
    standing = study.confirm(found.burst_standing)
    text = words.bursts(standing, found.burst_difference, found.shuffled_burst_difference)
    return Section(
        text=[text],
        figures=[Figure("bursts", "Burstiness by threshold", reading, found.plot_bursts)],
        tables={"bursts": found.bursts},
    )
