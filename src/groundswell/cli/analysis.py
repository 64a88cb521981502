"""The commands that study a network and a log."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import groundswell as gs
from groundswell.cli.inputs import Compute, EventFile, File, Layout, NetworkFile
from groundswell.cli.outputs import (
    OUTPUT,
    Output,
    check_output,
    check_pictures,
    draw,
    printable,
    tell,
)
from groundswell.cli.repeating import repeat_command
from groundswell.cli.typed import node_table, node_values
from groundswell.errors import InputError
from groundswell.runtime.streams import settle_rng
from groundswell.tables.guard import refuse_inputs


def demo(
    *,
    output: Annotated[Path, Parameter(alias="-o")] = Path("groundswell-demo"),
    rng: int = 1,
    json: bool = False,
) -> None:
    """Simulate a protest, and report on it.

    Args:
        output: The folder for follows.csv, posts.csv and report.html.
        rng: Another number gives another protest.
        json: Print the findings as JSON.
    """
    page = gs.demo(output, rng=rng)
    print(page.to_json() if json else f"This data is simulated.\n{page.summary()}")
    tell([f"Wrote follows.csv and posts.csv. Open {output / 'report.html'} in a browser."])


def report(
    *,
    output: Annotated[Path, Parameter(alias="-o", group=OUTPUT)] = Path("report.html"),
    tables: Annotated[Path | None, Parameter(group=OUTPUT)] = None,
    figures: Annotated[Path | None, Parameter(group=OUTPUT)] = None,
    workbook: Annotated[Path | None, Parameter(group=OUTPUT)] = None,
    pseudonyms: Annotated[bool, Parameter(group=OUTPUT)] = False,
    pseudonym_key: Annotated[Path | None, Parameter(group=OUTPUT)] = None,
    json: Annotated[bool, Parameter(group=OUTPUT)] = False,
    title: str = "How it spread",
    by: str | None = None,
    outbreak: Annotated[bool | None, Parameter(negative="--no-outbreak")] = None,
    serial_mean: float | None = None,
    serial_sd: float | None = None,
    serial_interval: list[str] | None = None,
    time_unit: str | None = None,
    window: str | None = None,
    groups: str | None = None,
    covariates: str | None = None,
    entry: str | None = None,
    network: NetworkFile = NetworkFile(),
    events: EventFile = EventFile(),
    compute: Compute = Compute(),
    layout: Layout = Layout(),
) -> None:
    """Write an HTML report from a network, a log, or both.

    Args:
        output: The page to write.
        tables: A folder for the numbers behind the page, as CSV files.
        figures: A folder for the figures, as PDF files.
        workbook: An .xlsx file for all the tables.
        pseudonyms: Replace the ids and names of people and items in all that is written.
        pseudonym_key: A table of who is behind each pseudonym. Keep it to yourself.
        json: Print the findings as JSON.
        title: The page's title.
        by: The column that gives each item's group, such as label.
        outbreak: Whether the log is of a disease. By default its headers say.
        serial_mean: The mean of a gamma serial interval; in days, if the times are dates.
        serial_sd: Its standard deviation.
        serial_interval: In place of those two, the chances of a lag of 1, 2, ... steps.
        time_unit: What plain times count, such as month. By default their header says.
        window: How soon an event must follow a neighbour's to be linked to it, such as 30m.
        groups: Each node's community, as FILE or FILE:COLUMN. By default they are detected.
        covariates: A table of people and their traits, as FILE or FILE:COLUMN,COLUMN.
        entry: The time from which each node is at risk, as FILE or FILE:COLUMN.
    """
    from groundswell.cli.curves import serial_interval_of
    from groundswell.tables.writing import TABLE_SUFFIXES, write_table

    check_output(output, (".html", ".htm"))
    check_output(workbook, (".xlsx",))
    check_output(pseudonym_key, TABLE_SUFFIXES)
    if pseudonym_key is not None and not pseudonyms:
        raise InputError("--pseudonym-key applies only with --pseudonyms.")
    net = network.read_if_given(layout)
    if by is not None and by not in (events.keep or ()):
        events = replace(events, keep=[*(events.keep or ()), by])
    log = events.read_if_given(layout)
    tell(source.audit for source in (net, log) if source is not None)
    rng = settle_rng(compute.rng)
    given: dict[str, Any] = {"window": window, "groups": node_values(groups), "title": title}
    given |= {"covariates": node_table(covariates), "entry": node_values(entry)}
    given |= {"by": by, "outbreak": outbreak, "time_unit": time_unit, "pseudonyms": pseudonyms}
    if (serial_interval, serial_mean, serial_sd) != (None, None, None):
        given["serial_interval"] = serial_interval_of(serial_interval, serial_mean, serial_sd)
    command = repeat_command(sys.argv[2:], rng, output, pseudonyms)
    with replace(compute, rng=rng).options() as options:
        page = gs.report(net, log, command=command, **given, **options)
    refuse_inputs(Path(tables, f"{name}.csv") for name in page.tables if tables is not None)
    refuse_inputs(Path(figures, f"{name}.pdf") for name in page.figures if figures is not None)
    if tables is not None:
        page.save_tables(tables)
    if figures is not None:
        page.save_figures(figures)
    page.save(output)
    if workbook is not None:
        page.save_workbook(workbook)
    if pseudonym_key is not None and page.key is not None:
        write_table(pseudonym_key, page.key)
    print(page.to_json() if json else printable(page.summary()))
    written = (output, tables, figures, workbook, pseudonym_key)
    tell(f"Wrote {path}" for path in written if path is not None)


def cores(
    *, network: NetworkFile = NetworkFile(), output: Output = Output(), layout: Layout = Layout()
) -> None:
    """Give each node's core number. Direction and weights are ignored."""
    output.check()
    net = network.ignoring_direction().read(layout)
    result = gs.core_numbers(net)
    output.give(result, net, table=result.sizes.reverse())


def superstar(
    *files: File,
    name: str | None = None,
    graph: Annotated[Path | None, Parameter(group=OUTPUT)] = None,
    errors: Annotated[Path | None, Parameter(group=OUTPUT)] = None,
    network: NetworkFile = NetworkFile(),
    events: EventFile = EventFile(),
    output: Output = Output(),
    compute: Compute = Compute(),
    layout: Layout = Layout(),
) -> None:
    """Fit the superstar model to retweet graphs, and compare them in one table.

    Each file is a table of edges. With the log's flags it is a log with parents, and each item is
    an event.

    Args:
        files: One file for each event.
        name: The superstar's id. By default it is the node of highest degree.
        graph: For one event, draw the graph with its superstar marked.
        errors: Draw the relative errors of both laws, for each event.
    """
    output.check()
    check_pictures(graph, errors)
    paths = [*files, *filter(None, [network.network]), *(events.events or ())]
    are_logs = events != EventFile()
    if not paths or (are_logs and network != NetworkFile()):
        raise InputError(
            "Name one or more files: tables of edges, or with --parent, logs; not a mix."
        )
    names = [Path(path).name for path in paths]
    graphs: dict[str, gs.Network] = {}
    for path, short in zip(paths, names, strict=True):
        label = short if names.count(short) == 1 else path
        if are_logs:
            graphs |= _retweet_graphs(label, replace(events, events=[path]).read(layout))
        else:
            graphs[label] = replace(network.ignoring_direction(), network=path).read(layout)
            tell([graphs[label].audit])
    if len(graphs) > 1 and graph:
        raise InputError("--graph draws one event. Give one file.")
    with compute.options() as options:
        result = gs.compare_superstars(graphs, superstar=name, **options)
    first = next(iter(result.fits.values()))
    draw(first.plot_graph, graph)
    draw(result.plot_errors if len(graphs) > 1 else first.plot_errors, errors)
    shown = result.frame.select("event", "n", "degree", "runner_up", "p", "closer", "p_value")
    output.give(result, table=shown)


def _retweet_graphs(label: str, log: "gs.EventLog") -> "dict[str, gs.Network]":
    tell([log.audit])
    if not log.has_items:
        return {label: gs.retweet_graph(log)}
    items = log.frame["item"].drop_nulls().unique(maintain_order=True)
    return {f"{label}: {item}": gs.retweet_graph(log, item=item) for item in items}
