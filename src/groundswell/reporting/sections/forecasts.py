"""The sections on what comes next. A failed backtest goes before the forecast that it undoes."""

import polars as pl

from groundswell.errors import InputError
from groundswell.reporting.futures import Outlook
from groundswell.reporting.parts import Figure, Section, Table
from groundswell.reporting.study import Study
from groundswell.results.words import answers
from groundswell.results.words.answers import Strength
from groundswell.results.words.forecasts import about
from groundswell.results.words.numbers import mention
from groundswell.results.words.times import moment

_POOR_COVERAGE = 0.5  # of the times checked, for a 90% interval
_SIZEABLE = 10  # people, from which an item's doubling is news
_ENOUGH_ITEMS = 10  # of that size, to be counted apart
_METHOD = (
    "Several forecasters are weighed by how they did on the log's own past and on other items. The "
    "backtest hides the last 30% of the log and forecasts it. A second check forecasts each course "
    "from several points of its own past."
)


def of_one(study: Study) -> Section:
    predicted = study.forecast
    reading = "The band is meant to hold nine outcomes in ten. The backtest shows whether it did."
    row = predicted.ranking.row(0, named=True)
    noun = "cases" if study.is_outbreak else "adopters"
    section = Section(
        findings=[predicted.summary()],
        figures=[Figure("forecast", "The forecast", reading, predicted.plot)],
        tables=[Table("forecast", f"The forecast of {noun} in all", predicted.frame)],
        method=_METHOD,
        answer=answers.next_of_one(row, _when(study), noun, strength_of(study.outlook)),
    )
    if study.is_everyone_counted:
        section.findings.append(
            "Everyone in the network is counted already, so this goes by the curve alone, and "
            "holds only if there are others whom it could reach."
        )
    if study.outlook.leaves_model_out:
        section.findings.append(
            "To keep the report quick on a network this large, this goes by the curve and the "
            "number of people alone. The forecast command also runs the fitted model."
        )
    _add_backtest(section, study.outlook, "The black line is what really happened.")
    return section


def of_items(study: Study) -> Section:
    predicted = study.forecast
    ranking = predicted.ranking
    first = ranking.row(0, named=True)
    leader = (mention(first["item"], "item"), first["median"] - first["so_far"])
    n_items = study.timeline.events.n_items
    finding = predicted.summary()
    among = f"the {n_items:,} items"
    if ranking.height < n_items:
        among = f"the {ranking.height:,} largest or liveliest items"
        finding += f" These are {among} of {n_items:,}; the forecast command takes them all."
    sizeable = ranking.filter(pl.col("so_far") >= _SIZEABLE)
    doubling = float(ranking["doubling"].sum())
    if _ENOUGH_ITEMS <= sizeable.height < ranking.height:
        among = f"the {sizeable.height:,} listed items with at least {_SIZEABLE} people"
        doubling = float(sizeable["doubling"].sum())
        finding += f" Small items double easily; of {among}, expect {about(doubling)} to."
    reading = "The items that are expected to gain most, each from where it stands now."
    meaning = (
        f"People with an event on each item: so far, and by {_when(study)} with a 90% interval. An "
        "item has failed if forecasts from its own past would have missed."
    )
    section = Section(
        findings=[finding],
        figures=[Figure("rising", "What is still rising", reading, predicted.plot)],
        tables=[Table("rising", "Expected to gain most", ranking, meaning, is_open=True)],
        method=_METHOD,
        answer=answers.next_of_items(
            doubling, among, _when(study), leader, strength_of(study.outlook)
        ),
    )
    _add_backtest(section, study.outlook, "A dot on the line is a forecast that came true.")
    return section


def _when(study: Study) -> str:
    return moment(study.timeline.clock, study.forecast.moments[-1])


def strength_of(outlook: Outlook) -> Strength:
    test = outlook.test
    if outlook.has_failed:
        return "failed its backtest"
    if isinstance(test, InputError):
        return "untested"
    defeats = (test.score > test.naive_score, test.error > test.naive_error)
    if all(defeats) or test.coverage < _POOR_COVERAGE:
        return "weak in a backtest"
    return "mixed in a backtest" if any(defeats) else "held in a backtest"


def _add_backtest(section: Section, outlook: Outlook, reading: str) -> None:
    test = outlook.test
    if isinstance(test, InputError):
        section.findings.append("The log is too short for a backtest, so this is untested.")
        return
    verdict = test.summary()
    if outlook.is_tested_on_a_sample:
        verdict += " To keep the report quick, that is a random sample of the items."
    reading = f"The same method, given only the earlier part. {reading}"
    figure = Figure("backtest", "How it would have done", reading, test.plot)
    meaning = "Naive is what continuing the recent rate gives."
    rows = test.scores if "item" in test.scores.columns else test.frame
    section.tables.append(Table("backtest", "The backtest", rows, meaning))
    if test.failed:
        section.findings.insert(0, f"Do not rely on the forecast below. {verdict}")
        section.figures.insert(0, figure)
        return
    section.figures.append(figure)
    if outlook.has_failed:
        section.text.append(f"One other backtest went better, which does not undo that. {verdict}")
    elif strength_of(outlook) == "weak in a backtest":
        section.findings.insert(0, f"Take the forecast below with care: it did poorly. {verdict}")
    elif strength_of(outlook) == "mixed in a backtest":
        section.findings.append(f"Its backtest was mixed. {verdict}")
    else:
        section.text.append(verdict)
