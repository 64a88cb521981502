"""Where an outbreak began."""

import polars as pl

from groundswell.results.words.numbers import counted, people

_LEADS = 0.25  # the probability from which one suspect is worth naming first


def summary(suspects: pl.DataFrame, likely: int, coverage: float, several: bool) -> str:
    first = suspects.row(0, named=True)
    who = repr(first.get("name") or first["node"])
    if not first["case"]:
        who += ", who is no known case"
    cases = counted(int(suspects["case"].sum()), "case")
    lead = f"The likeliest source of these {cases} is {who}"
    if first["probability"] < _LEADS:
        lead = f"No one source of these {cases} stands out. The likeliest is {who}"
    text = (
        f"{lead}, at {first['probability']:.0%}. It takes {people(likely)} to reach 90%, and in "
        f"simulated outbreaks on this network such a set held the source {coverage:.0%} of the "
        "time."
    )
    if several:
        return (
            "There seem to be several origins, or edges are missing: the cases are more scattered "
            f"than one source explains. What follows assumes one. {text}"
        )
    return text
