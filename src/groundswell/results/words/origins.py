"""Where an outbreak began."""

import polars as pl

from groundswell.results.words.numbers import counted, mention, people

_UNRELIABLE = 0.7  # a coverage
_LEADS = 0.25  # the probability from which one suspect is worth naming first


def summary(
    suspects: pl.DataFrame, likely: int, coverage: float, several: bool, elsewhere: int
) -> str:
    first = suspects.row(0, named=True)
    who = mention(first.get("name") or first["node"], "case" if first["case"] else "person")
    if not first["case"]:
        who += ", who is no known case"
    cases = counted(int(suspects["case"].sum()), "case")
    lead = f"The likeliest source of the {cases} is {who}"
    if first["probability"] < _LEADS:
        lead = f"No one source of the {cases} stands out. The likeliest is {who}"
    text = (
        f"{lead}, at {first['probability']:.0%}. It takes {people(likely)} to reach 90%, and in "
        f"simulated outbreaks on this network such a set held the source {coverage:.0%} of the "
        "time."
    )
    if coverage < _UNRELIABLE:
        text = f"We cannot tell where it began: the source is often not even a suspect. {text}"
    if elsewhere:
        return (
            f"There seem to be several origins, or edges are missing: {counted(elsewhere, 'case')} "
            f"cannot have been reached from the rest. What follows is about the rest. {text}"
        )
    if several:
        return (
            "There seem to be several origins, or edges are missing: the cases are more scattered "
            f"than one source explains. What follows assumes one. {text}"
        )
    return text
