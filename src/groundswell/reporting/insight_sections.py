"""The sections on why it spread."""

from dataclasses import replace

from groundswell.inference.reproduction import Reproduction
from groundswell.measure.exposure import ENOUGH_EXPOSED, exposure_curve
from groundswell.reporting.sections import Figure, Section
from groundswell.reporting.study import Study
from groundswell.results.words import explanation as words
from groundswell.results.words import exposure as exposure_words


def why(study: Study) -> Section:
    found = study.explanation
    reading = (
        "Each dot shows how much better a kind of peer influence predicts people who were held "
        "out of the fit. One above the dashed line must still beat the placebos."
    )
    section = Section(
        findings=[words.verdict(found.facts), *found.cautions],
        text=words.qualifications(found.facts),
        figures=[Figure("mechanisms", "Which mechanism predicts best", reading, found.plot)],
        tables={"mechanisms": found.frame},
        method=(
            "The rate of adopting is a background, which varies with time, community, number of "
            "contacts and any covariates, plus a peer term. Each mechanism is scored on people "
            "left out of its fit. The best must then beat the same fit on placebos: logs with the "
            "same adopters, whose times are dealt out afresh among like people."
        ),
    )
    if found.evidence != "none" and found.facts.doubt != "thin":
        reading = (
            "In a placebo nobody can have followed anybody. Only the distance from its whisker up "
            "to the line is evidence."
        )
        section.figures.append(Figure("placebos", "Against placebos", reading, found.plot_placebos))
        section.tables["placebos"] = found.placebos
    if study.has_peers:
        section.tables["likely_parents"] = found.parents
    if study.has_peers and found.layers is not None:
        if not found.facts.is_too_coarse:
            section.text.append(words.layers(found.layers))
        section.tables["layers"] = found.layers
    if found.coefficients.height:
        section.text.append(words.ratios(found.facts))
        section.shown = found.coefficients
        section.tables["coefficients"] = found.coefficients
    return section


def exposure(study: Study) -> Section:
    curve = exposure_curve(*study.both, min_exposed=ENOUGH_EXPOSED)
    reading = (
        "Only a difference from the dashed line says something, since the same people adopt in "
        "both. The band is a 95% interval."
    )
    facts = replace(curve.facts, standing=study.confirm(curve.standing))
    return Section(
        text=[exposure_words.summary(facts)],
        figures=[Figure("exposure", "The exposure curve", reading, curve.plot)],
        tables={"exposure": curve.frame, "exposure_null": curve.null},
        method=(
            "Of all who ever had exactly k active neighbours, non-adopters included, the share "
            f"who adopted before having more. The curve ends where fewer than {ENOUGH_EXPOSED} "
            "people are left."
        ),
    )


def reproduction(study: Study) -> Section:
    has_parents = study.timeline.log.has_parents
    found = Reproduction(study.timeline, None if has_parents else study.explanation)
    if found.obstacle:
        return Section(text=[found.summary()])
    reading = (
        "Above the dashed line, each generation is larger than the last. Late cases count for less."
    )
    return Section(
        text=[found.summary()],
        figures=[Figure("generations", "Reproduction by generation", reading, found.plot)],
        tables={"generations": found.frame},
    )
