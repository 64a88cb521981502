"""What interventions change."""

from typing import Any

import polars as pl

from groundswell.results.estimates import Estimate
from groundswell.results.words.numbers import counted, figure

_WORTH_SAYING = 0.05  # of the runs


def scenarios(
    model: object, frame: pl.DataFrame, runs: int, unit: str, cut_short: dict[str, float]
) -> str:
    """`cut_short` is each scenario's share of runs that ended while some were infected."""
    baseline, *others = frame.rows(named=True)
    opening = (
        f"{model!r}, {counted(runs, 'run')} of each scenario. The baseline has "
        f"{figure(baseline['cases'])} cases on average, and {figure(baseline['peak'])} at its peak."
    )
    name = max(cut_short, key=cut_short.__getitem__)
    if cut_short[name] >= _WORTH_SAYING:
        opening += (
            f" The epidemic was not over at the end in {cut_short[name]:.0%} of the runs of "
            f"{name!r}, so these figures hold only up to then."
        )
    closing = "The intervals hold the error of simulation, and no doubt about the model."
    return " ".join([opening, *(_scenario(row, unit) for row in others), closing])


def table(frame: pl.DataFrame) -> pl.DataFrame:
    """With each interval beside its value, for a terminal."""
    shown = frame.select(pl.exclude("^.*_(low|high)$"))
    for name in ("averted", "peak_change", "peak_delay"):
        rows = frame.select(name, f"{name}_low", f"{name}_high").rows()
        texts = [
            None if row[0] is None else "{} ({} to {})".format(*map(figure, row)) for row in rows
        ]
        shown = shown.with_columns(pl.Series(name, texts, pl.String))
    return shown


def _scenario(row: dict[str, Any], unit: str) -> str:
    cases = _change(row, "averted", ("averts {} cases", "adds {} cases", "the cases"))
    peak = _change(
        row, "peak_change", ("raises the peak by {}", "lowers the peak by {}", "the peak")
    )
    wordings = (f"delays it by {{}} {unit}s", f"brings it forward by {{}} {unit}s", "its time")
    time = "leaves too few outbreaks to time it"
    if row["peak_delay"] is not None:
        time = _change(row, "peak_delay", wordings)
    return f"{row['scenario']!r} {cases}, {peak}, and {time}."


def _change(row: dict[str, Any], name: str, wordings: tuple[str, str, str]) -> str:
    up, down, subject = wordings
    change = Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"])
    if change.low == change.high == 0:
        return f"does not change {subject}"
    if not change.sign:
        return f"does not clearly change {subject} ({figure(change.low)} to {figure(change.high)})"
    low, high = sorted(map(abs, change[1:]))
    wording = up if change.sign > 0 else down
    return f"{wording.format(figure(abs(change.value)))} ({figure(low)} to {figure(high)})"
