"""The sections on why it spread."""

from dataclasses import replace

from groundswell.inference.reproduction import Reproduction
from groundswell.measure.exposure import ENOUGH_EXPOSED, exposure_curve
from groundswell.reporting.parts import Figure, Section, Table
from groundswell.reporting.study import Study
from groundswell.results.words import answers, nulls
from groundswell.results.words import explanation as words
from groundswell.results.words import exposure as exposure_words
from groundswell.results.words import reproduction as reproduction_words
from groundswell.results.words.numbers import counted

_REMEDIES = {
    "no influence": "A column that names each event's source would bring one (--parent).",
    "missing links": "Finer times, a fuller network or named sources (--parent) would bring one.",
    "too short": "A longer period of observation would bring one.",
}


def why(study: Study) -> Section:
    found = study.explanation
    reading = (
        "Each dot shows how much better a kind of peer influence predicts people who were held "
        "out of the fit. One above the dashed line must still beat the placebos."
    )
    about = (
        "Score and gain are log-likelihoods of people held out. These shares are before any "
        "placebo is taken off, so they are no findings."
    )
    section = Section(
        findings=[words.verdict(found.facts), *found.cautions],
        text=[*_scope(study), *words.qualifications(found.facts)],
        figures=[Figure("mechanisms", "Which mechanism predicts best", reading, found.plot)],
        tables=[Table("mechanisms", "The mechanisms", found.frame, about + _rates(study))],
        method=(
            "The rate of adopting is a background, which varies with time, community, number of "
            "contacts and any covariates, plus a peer term. Each mechanism is scored on people "
            "left out of its fit. The best must then beat the same fit on placebos: logs with the "
            "same adopters, whose times are dealt out afresh among like people."
        ),
        answer=answers.why(found.facts, study.is_outbreak),
    )
    if found.evidence != "none" and found.facts.doubt != "thin":
        reading = (
            "In a placebo nobody can have followed anybody. Only the distance from its whisker up "
            "to the line is evidence."
        )
        section.figures.append(Figure("placebos", "Against placebos", reading, found.plot_placebos))
        section.tables.append(Table("placebos", "The placebos", found.placebos))
    if study.has_parents:
        named = study.timeline.columns["parent"].count()
        section.findings.append(
            f"The log itself names a source for {named:,} of its "
            f"{counted(len(study.timeline.events), 'event')}. This test does not look at those, "
            "but only at the network and the times."
        )
    if study.has_peers:
        title = "Each adopter's likeliest source, from timing"
        section.tables.append(Table("likely_parents", title, found.parents))
    if study.has_peers and found.layers is not None:
        if not found.facts.is_too_coarse:
            section.text.append(words.layers(found.layers))
        section.tables.append(Table("layers", "Rates by layer", found.layers, _rates(study)))
    if found.coefficients.height:
        section.text.append(words.ratios(found.facts))
        section.tables.append(Table("coefficients", "Covariates", found.coefficients, is_open=True))
    return section


def _rates(study: Study) -> str:
    clock = study.timeline.clock
    return f" Rates are per {'second' if clock.in_seconds else clock.unit or 'time unit'}."


def _scope(study: Study) -> list[str]:
    """What its shares are out of, and what it does not look at."""
    explained = study.explanation.facts.adoptions
    total = len(study.timeline.activations)
    sentences = []
    if study.is_outbreak:
        sentences.append("Here, to adopt is to fall ill, and peers are contacts in the network.")
    if explained < total:
        opened = "their item" if study.has_many_items else "the log"
        sentences.append(
            f"The test covers {explained:,} of the {counted(total, 'first adoption')}. The rest "
            f"opened {opened}, or came before the person was at risk, and only expose others."
        )
    return [" ".join(sentences)] if sentences else []


def exposure(study: Study) -> Section:
    curve = exposure_curve(*study.both, min_exposed=ENOUGH_EXPOSED)
    reading = (
        "Only a difference from the dashed line says something, since the same people adopt in "
        "both. The band is a 95% interval."
    )
    facts = replace(curve.facts, standing=study.confirm(curve.standing))
    is_at_odds = study.has_peers and facts.standing in ("as chance", "below")
    return Section(
        findings=[exposure_words.summary(facts), *[nulls.BLUNTER] * is_at_odds],
        text=["Here a person counts once for each item."] * study.has_many_items,
        figures=[Figure("exposure", "The exposure curve", reading, curve.plot)],
        tables=[
            Table("exposure", "The chance of adopting, by active neighbours", curve.frame),
            Table("exposure_null", "The same with shuffled times", curve.null),
        ],
        method=(
            "Of all who ever had exactly k active neighbours, non-adopters included, the share "
            f"who adopted before having more. The curve ends where fewer than {ENOUGH_EXPOSED} "
            "people are left. Stickiness is its peak, and persistence the part of the box around "
            "it that lies under it."
        ),
    )


def reproduction(study: Study) -> Section:
    found = Reproduction(study.timeline, None if study.has_parents else study.explanation)
    if found.obstacle:
        # Earlier events may be in the log only because they were passed on, which inflates a bound.
        bounds = found.frame.clear() if study.curve.facts.earlier else found.frame
        finding = reproduction_words.summary(bounds, found.obstacle, not study.has_parents)
        return Section(findings=[finding, _REMEDIES[found.obstacle]])
    reading = (
        "Above the dashed line, each generation is larger than the last. Late cases count for less."
    )
    return Section(
        findings=[found.summary()],
        text=[reproduction_words.BESIDE_R_OVER_TIME] * study.is_outbreak,
        figures=[Figure("generations", "Reproduction by generation", reading, found.plot)],
        tables=[Table("generations", "The generations", found.frame)],
        method=(
            "This counts those who followed directly, and only each person's first event on an "
            "item. Its starters are whoever has no source by that count, so they can differ from "
            "those of the cascades."
        ),
    )
