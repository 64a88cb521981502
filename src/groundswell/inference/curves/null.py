"""The null of a curve fit: nobody passes anything on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from groundswell.data.events import EventLog
from groundswell.inference.curves.comparison import CurveComparison, compare_curves
from groundswell.models.epidemics import Epidemic
from groundswell.results.estimates import Standing

_CLEARLY_BEHIND = 6  # in AIC: odds of 20 to 1


@dataclass(frozen=True, repr=False, eq=False)
class Steady(Epidemic):
    """Everyone adopts on their own, at one rate."""

    STATES = ("S", "I")
    RATES = ("rate",)
    rate: float

    @staticmethod
    def _declare(given: Mapping[str, Any]) -> dict[str, Any]:
        return {"S -> I": given["rate"]}


class Shape(NamedTuple):
    ranked: CurveComparison
    standing: Standing  # of the best curve, against `Steady`


def against_steady(log: EventLog, rng: int) -> Shape:
    ranked = compare_curves(log, models=[Steady, "si", "sir"], rng=rng)
    behind = ranked.frame.filter(model=Steady.__name__)["behind"].item()
    return Shape(ranked, "above" if behind >= _CLEARLY_BEHIND else "as chance")
