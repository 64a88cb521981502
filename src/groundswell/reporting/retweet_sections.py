"""The sections that a log with parents allows."""

import polars as pl

from groundswell.reporting.sections import Figure, Section
from groundswell.reporting.study import Study
from groundswell.results.words import superstar as words
from groundswell.superstar.fitting import fit_superstar
from groundswell.superstar.retweets import rank_spreaders, retweet_graph

_SHOWN = 10  # spreaders on the page
_KEPT = 1000  # and in its table


def top_spreaders(study: Study) -> Section:
    ranked = rank_spreaders(retweet_graph(study.timeline.log))
    top = ranked.head(_SHOWN)
    percentages = pl.format("{}%", (100 * pl.col("share")).round(1))
    shown = top.with_columns(share=percentages)
    if "name" in shown.columns:
        account = pl.coalesce("name", pl.col("node").cast(pl.String))
        shown = shown.select(account.alias("account"), "people", "share")
    return Section(
        findings=[words.top_spreaders(top.height, ranked.height, float(top["share"].sum()))],
        shown=shown,
        tables={"top_spreaders": ranked.head(_KEPT)},
    )


def superstar(study: Study) -> Section:
    log = study.timeline.log
    fit = fit_superstar(retweet_graph(log), **study.compute)
    names = log.names.filter(pl.col("node") == fit.facts.superstar)["name"]
    facts = fit.facts._replace(superstar=names[0]) if len(names) else fit.facts
    degrees = (
        "Both axes are logarithmic. The closer the dots lie to a line, the better that law fits."
    )
    errors = "How far each law is off for the commonest degrees. Lower is better."
    graph = "Shortest paths from the superstar. In a large graph, they lead to a random sample."
    return Section(
        findings=[words.share(facts)],
        text=[words.fit(facts)],
        figures=[
            Figure("superstar_degrees", "Degrees against both laws", degrees, fit.plot),
            Figure("superstar_errors", "Relative errors", errors, fit.plot_errors),
            Figure("superstar_graph", "The retweet graph", graph, fit.plot_graph),
        ],
        tables={
            "superstar_degrees": fit.nearest_laws.frame,
            "superstar_errors": fit.nearest_laws.errors,
        },
        method=(
            "In the superstar model each newcomer joins one account with a fixed probability, "
            "and otherwise joins others in proportion to their degree. It is fitted to the giant "
            "component of the retweet graph, and tested against graphs grown with the same top "
            "degree, in which people retweet more than once as often as they do here."
        ),
    )
