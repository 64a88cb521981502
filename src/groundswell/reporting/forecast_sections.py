"""The section on what comes next."""

import numpy as np

from groundswell.errors import InputError
from groundswell.forecasting.backtesting import backtest
from groundswell.forecasting.outlook import forecast
from groundswell.hints import Id
from groundswell.measure.steps import usual_horizon
from groundswell.reporting.sections import Figure, Section
from groundswell.reporting.study import Study

# In nodes and arcs. Beyond this, the backtest would outlast all the other steps together.
_LARGEST_FOR_BACKTEST = 2_000_000


def outlook(study: Study) -> Section:
    timeline = study.timeline
    if (
        study.net is not None
        and np.diff(timeline.activations.offsets).max() == timeline.net.n_nodes
    ):
        raise InputError(
            "Everyone in the data has already adopted, so it cannot say who else might."
        )
    item = timeline.largest_item()
    predicted = study.forecast
    finding = predicted.summary()
    if item is not None:
        finding = f"For the largest item, {item!r}: {finding}"
    reading = "For courses like this one, nine outcomes in ten have fallen within the band."
    section = Section(
        findings=[finding],
        figures=[Figure("forecast", "The forecast", reading, predicted.plot)],
        tables={"forecast": predicted.frame},
        method=(
            "Several forecasters are weighed by how they did on the log's own past and on other "
            "items. The backtest hides the last 30% of the log and forecasts it."
        ),
    )
    _add_backtest(section, study, item)
    if item is not None:
        _add_ranking(section, study)
    return section


def _add_ranking(section: Section, study: Study) -> None:
    horizon = usual_horizon(study.timeline)
    predicted = forecast(None, study.timeline.log, horizon=horizon, rng=study.rng)
    reading = "The items that are expected to gain most, each from where it stands now."
    section.text.append(predicted.summary())
    section.figures.append(Figure("rising", "What is still rising", reading, predicted.plot))
    section.tables["rising"] = predicted.ranking


def _add_backtest(section: Section, study: Study, item: Id | None) -> None:
    if study.net is not None and study.size > _LARGEST_FOR_BACKTEST:
        section.text.append(
            "On a network this large the backtest is left to: groundswell forecast --backtest."
        )
        return
    try:
        test = backtest(
            study.net, study.timeline.log, item=item, groups=study.groups, **study.compute
        )
    except InputError as error:
        section.text.append(f"There is no backtest. {error}")
        return
    reading = (
        "The same method, given only the earlier part. The black line is what really happened."
    )
    section.text.append(test.summary())
    section.figures.append(Figure("backtest", "How it would have done", reading, test.plot))
    section.tables["backtest"] = test.frame
