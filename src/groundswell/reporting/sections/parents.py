"""The sections that a log with parents allows."""

from contextlib import suppress

import polars as pl

from groundswell.errors import InputError
from groundswell.reporting.parts import Figure, Section, Table
from groundswell.reporting.study import Study
from groundswell.results.words import answers, obstacles
from groundswell.results.words import superstar as words
from groundswell.superstar.comparison import SuperstarTable
from groundswell.superstar.fitting import SuperstarFit, fit_superstar
from groundswell.superstar.retweets import rank_spreaders, retweet_graph

_TOP = 10
_NAMED = 3
_EVENTS = 12  # of many items, whose fits are set side by side
_SMALLEST_EVENT = 50  # people; fewer show no law of degrees
_FEWEST_PEOPLE = 20  # for a log's one graph
_DETAILS = ("edges", "error_superstar", "error_attachment")
_METHOD = (
    "In the superstar model each newcomer joins one account with a fixed probability, and "
    "otherwise joins others in proportion to their degree. It is fitted to the giant component of "
    "the retweet graph, and tested against graphs grown with the same top degree, in which people "
    "retweet more than once as often as they do here."
)


def _has_sources(study: Study) -> bool:
    events = study.timeline.events
    parents = study.timeline.parents
    is_observed = events.time >= study.timeline.start
    return bool((is_observed & (parents >= 0) & (parents != events.node)).any())


def top_spreaders(study: Study) -> Section:
    if not _has_sources(study):
        return Section(obstacle=obstacles.ONLY_THEMSELVES)
    ranked = rank_spreaders(study.retweets)
    facts = words.Spreaders(
        first=study.handles.mention(ranked["node"][0]),
        level=int((ranked["people"] == ranked["people"][0]).sum()) - 1,
        most=ranked["people"][0],
        top=min(_TOP, ranked.height),
        share=float(ranked["share"].head(_TOP).sum()),
        sources=ranked.height,
        pairs=int(ranked["people"].sum()),
        has_many_items=study.has_many_items,
    )
    about = (
        "People counts only those who name them directly, in the period of observation, while a "
        "cascade counts everyone further down too. Share is of all pairs."
    )
    # Of several who are level, none is named before the others.
    next_best = ranked["people"].slice(_NAMED, 1).sum()
    leaders = ranked.filter(pl.col("people") > next_best)["node"]
    names = study.handles.several(leaders) if len(leaders) else ""
    return Section(
        findings=[words.top_spreaders(facts)],
        tables=[Table("top_spreaders", "Who is named most", ranked, about, is_open=True)],
        answer=answers.watch_these(names, study.is_outbreak) if names else None,
    )


def _is_in_pieces(fit: SuperstarFit) -> bool:
    return 2 * fit.facts.n < fit.facts.n_all


def _fits_by_item(study: Study) -> dict[str, SuperstarFit]:
    items = study.items.frame.filter(pl.col("size") >= _SMALLEST_EVENT)
    fits = {}
    for item in items.sort("size", descending=True, maintain_order=True)["item"].head(_EVENTS):
        with suppress(InputError):  # it has too few links to fit
            graph = retweet_graph(study.timeline.log, item=item)
            fits[str(item)] = fit_superstar(graph, **study.compute)
    return {item: fit for item, fit in fits.items() if not _is_in_pieces(fit)}


def _across_items(study: Study, fits: dict[str, SuperstarFit]) -> Section:
    found = SuperstarTable(fits, study.rng)
    errors = "How far each law is off for the commonest degrees, item by item. Lower is better."
    about = "N counts the connected people, and p is the share of them that the superstar drew."
    frame = found.frame.rename({"event": "item"})
    return Section(
        findings=[words.across([fit.facts for fit in fits.values()])],
        figures=[Figure("superstar_errors", "Relative errors", errors, found.plot_errors)],
        tables=[
            Table(
                "superstars",
                "The fits",
                frame,
                about,
                is_open=True,
                people=("superstar",),
                hidden=_DETAILS,
            ),
            Table("superstar_errors", "Relative errors", found.errors),
        ],
        method=_METHOD,
    )


def superstar(study: Study) -> Section:
    if study.has_many_items and len(fits := _fits_by_item(study)) > 1:
        return _across_items(study, fits)
    if not _has_sources(study) or study.retweets.n_nodes < _FEWEST_PEOPLE:
        return Section(obstacle=obstacles.NO_DEGREES)
    fit = fit_superstar(study.retweets, **study.compute)
    facts = fit.facts
    if _is_in_pieces(fit):
        return Section(obstacle=obstacles.in_pieces(facts.n, facts.n_all))
    degrees = (
        "Both axes are logarithmic. The closer the dots lie to a line, the better that law fits."
    )
    errors = "How far each law is off for the commonest degrees. Lower is better."
    paths = "Shortest paths from the superstar. In a large graph, they lead to a random sample."
    base = (
        "This share is of people, and counts a tie in either direction. That of the top spreaders "
        "is of pairs, and counts only being named."
    )
    return Section(
        findings=[words.share(facts, study.handles.mention(facts.superstar))],
        text=[base, words.fit(facts)],
        figures=[
            Figure("superstar_degrees", "Degrees against both laws", degrees, fit.plot),
            Figure("superstar_errors", "Relative errors", errors, fit.plot_errors),
            Figure("superstar_graph", "The retweet graph", paths, fit.plot_graph),
        ],
        tables=[
            Table("superstar_degrees", "Degrees against both laws", fit.nearest_laws.frame),
            Table("superstar_errors", "Relative errors", fit.nearest_laws.errors),
        ],
        method=_METHOD,
    )
