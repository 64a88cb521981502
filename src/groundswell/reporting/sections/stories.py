"""The sections that set many items side by side."""

from functools import partial

import numpy as np
import polars as pl

from groundswell.errors import InputError
from groundswell.forecasting.result import Forecast
from groundswell.inference.stories.comparison import ItemComparison
from groundswell.reporting.futures import MOST_STORIES
from groundswell.reporting.parts import Figure, Section, Table
from groundswell.reporting.story_views import story_views
from groundswell.reporting.study import Study
from groundswell.results.words import answers
from groundswell.results.words import stories as words
from groundswell.results.words.cascades import BY_COINCIDENCE
from groundswell.results.words.numbers import mention

_DETAILS = (
    "breadth",
    "direct_share",
    "time_to_10",
    "time_to_1000",
    "cascades",
    "young",
    "lifetime",
)


def overview(study: Study) -> Section:
    found = study.items
    predicted = _forecast(study)
    frame = found.frame.with_row_index("place")
    if predicted is not None:
        gain = pl.col("median") - pl.col("so_far")
        gains = predicted.ranking.select("item", expected_gain=gain)
        frame = frame.join(gains, on="item", how="left", maintain_order="left")
    is_listed = pl.col("place").is_in(study.outlook.listed.tolist())
    frame = frame.sort(is_listed, "size", descending=True, maintain_order=True)
    views = story_views(study, frame.head(MOST_STORIES), predicted)
    table = Table(
        "stories",
        "Each item's spread",
        frame.drop("place"),
        _about(study, predicted),
        is_open=True,
        hidden=_DETAILS,
        rows_in_page=MOST_STORIES,
        group=None if study.labels is None else found.frame.columns[1],
        stories=views,
    )
    section = Section(tables=[table], answer=_answer(study, found), is_open=True)
    section.findings = [words.overview(found.frame)]
    if frame.height > MOST_STORIES:
        section.text.append(
            f"The page has room for {MOST_STORIES:,}: the largest, and those with the most recent "
            "adopters."
        )
    if not study.has_links:
        section.text.append("Depth, virality and trees need parents (--parent), or a network.")
    elif not study.are_links_real:
        section.text.append(f"The trees are inferred from timing. {BY_COINCIDENCE}")
    elif study.linker is not None:
        section.text.append("The trees are inferred from timing, so coincidences count as links.")
    return section


def _forecast(study: Study) -> Forecast | None:
    """The forecast's own section says why there is none."""
    try:
        return study.forecast
    except InputError:
        return None


def _about(study: Study, predicted: Forecast | None) -> str:
    text = "Choose an item to see its curve, tree and forecast. Size counts people."
    if study.has_links:
        text += (
            " Depth counts links from a starter, and virality is the mean distance within the "
            "item's largest cascade, whose starter is named."
        )
    if predicted is None:
        return text
    doubt = ", which failed its backtest" * study.outlook.has_failed
    return f"{text} The expected gain is the forecast's{doubt}."


def _answer(study: Study, found: ItemComparison) -> answers.Answer:
    sizes = found.frame["size"]
    row = found.frame.row(sizes.arg_max() or 0, named=True)
    has_one_starter = study.has_links and row["cascades"] == 1
    starter = study.handles.mention(row["starter"]) if has_one_starter else ""
    median = int(np.quantile(sizes, 0.5, method="lower"))
    largest = answers.Largest(row["size"], starter)
    item = mention(row["item"], "item")
    return answers.stories(study.curve.facts, study.timeline.clock, median, item, largest)


def groups(study: Study) -> Section:
    found = study.items
    reading = (
        "A line that lies further right is a group whose items go further. Brackets count items."
    )
    measures = ["size", "depth"] if study.has_links else ["size"]
    about = (
        "The ratio of the first group's geometric mean to the second's. Matched rows compare items "
        "of the same size. Lengths of time are in the log's own unit, which is seconds for dates."
    )
    differences = found.differences.sort("clear", descending=True, maintain_order=True)
    return Section(
        findings=[words.comparison(found.facts)],
        figures=[
            Figure(f"groups_{name}", f"Items by {name}", reading, partial(found.plot_tails, name))
            for name in measures
        ],
        tables=[Table("differences", "All comparisons", differences, about, people=())],
        method=(
            "All intervals hold together with 95% confidence. Items of one starter are not taken "
            "as independent. A difference between groups does not say what causes it."
        ),
        is_open=True,
    )
