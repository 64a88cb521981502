"""The section on what to do."""

from functools import partial

import polars as pl

from groundswell.reporting.parts import Figure, Section, Table
from groundswell.reporting.picks import CHOICES, Pick, advise
from groundswell.reporting.study import Study
from groundswell.results.estimates import Estimate
from groundswell.results.figures.plans import rules
from groundswell.results.words import answers, obstacles
from groundswell.results.words import plans as words
from groundswell.results.words.times import duration

# The gain from which a choice is worth naming. Seeds count themselves, and must bring in one more.
_WORTH_NAMING = {"seed": CHOICES + 1, "block": 1}


def can_advise(study: Study) -> bool:
    return study.has_peers and _unreached(study) >= 2 * CHOICES


def _unreached(study: Study) -> int:
    net, _ = study.both
    if study.has_many_items:
        return net.n_nodes
    return study.timeline.net.n_nodes - len(study.timeline.activations)


def what_to_do(study: Study) -> Section:
    if not study.has_peers:
        answer = answers.no_advice(study.is_outbreak)
        remedy = "More adopters, finer times or a fuller network could bring that evidence."
        return Section(findings=[f"{answer.sentence} {remedy}"], answer=answer)
    if not can_advise(study):
        return Section(obstacle=obstacles.TOO_FEW_LEFT)
    seeding, blocking, effects = advise(study)
    is_new = study.has_many_items
    gains = answers.Gains(
        length=duration(study.timeline.clock, study.outlook.horizon),
        chosen=CHOICES,
        added=effects.added,
        prevented=effects.prevented,
        is_new=is_new,
        is_outbreak=study.is_outbreak,
        is_shaky=not is_new and study.outlook.has_failed,
        seeds_matter=_is_worth_naming("seed", seeding, effects.added),
        blocks_matter=_is_worth_naming("block", blocking, effects.prevented),
        is_futile=not _sways("block", effects.prevented)
        and (study.is_outbreak or not _sways("seed", effects.added)),
    )
    answer = answers.advice(gains)
    section = Section(
        findings=[answer.sentence],
        text=[words.doing_nothing(effects.baseline, is_new)],
        method=(
            "Quick rules each propose five people, and the set that does best in trial "
            "runs of the fitted model is chosen, with no guarantee; the seeds and block commands "
            "search longer. The gains are then measured on fresh runs, each with parameters of its "
            "own and at the pace of one of the forecast's futures, if there is a forecast of this "
            "item. Their intervals allow for a model that is somewhat wrong, and for the noise of "
            "the runs."
        ),
        answer=answer,
    )
    if not study.is_outbreak:
        _add_pick(section, study, "seed", seeding, effects.added)
    _add_pick(section, study, "block", blocking, effects.prevented)
    return section


def _sways(act: str, gain: Estimate) -> bool:
    return gain.value >= _WORTH_NAMING[act]


def _is_worth_naming(act: str, pick: Pick, gain: Estimate) -> bool:
    return pick.beats_random and _sways(act, gain)


def _add_pick(section: Section, study: Study, act: str, pick: Pick, gain: Estimate) -> None:
    title = f"Whom to {'shield' if study.is_outbreak else act}"
    is_named = _is_worth_naming(act, pick, gain)
    who = "no choice that we tried did clearly better than one at random"
    if is_named:
        who = study.handles.several(pick.nodes)
    elif pick.beats_random:
        who = "no choice that we tried would sway even one other person"
    section.findings.append(f"{title}: {who}.")
    net = study.timeline.net
    nodes = net.labels.find(pl.Series(pick.nodes))
    columns = {"node": pick.nodes, **study.timeline.name_column(nodes)}
    chosen = pl.DataFrame(columns | {"heard_by": net.arcs.degrees[nodes]})
    reading = (
        "Each rule's gain in the trial runs, as a share of the best. The nearer the others come, "
        "the less the choice matters. A rule that falls below 0 did harm."
    )
    draw = partial(rules, frame=pick.rules)
    section.figures.append(Figure(f"{act}s", f"{title}: the rules tried", reading, draw))
    section.tables += [
        Table(f"{act}s", f"{title}: the best set tried", chosen, is_open=is_named),
        Table(f"{act}_rules", f"{title}: the rules tried", pick.rules),
    ]
