"""Rates as users give them: plain numbers, numbers with a unit, or one for each layer."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from groundswell.errors import InputError, check_number, check_probability
from groundswell.hints import Id
from groundswell.tables.durations import seconds_in

Rate: TypeAlias = float | str | Mapping[Id | None, float | str]


class PerSecond(float):
    """A rate that was given with a unit."""

    def __mul__(self, factor: float) -> "PerSecond":
        return PerSecond(float(self) * factor)


class ByLayer(dict[Id | None, float]):
    def __mul__(self, factor: float) -> "ByLayer":
        return ByLayer({layer: rate * factor for layer, rate in self.items()})


def has_rate_unit(value: object) -> bool:
    return isinstance(value, str) and "/" in value


def one_rate(name: str, value: Any, as_probability: bool = False) -> float:
    """From a number, or from text such as "0.5/d" or "1/2h"."""
    if as_probability:
        return check_probability(name, value)
    if isinstance(value, PerSecond):
        return value
    if not has_rate_unit(value):
        return check_number(name, value)
    amount, _, per = map(str.strip, value.partition("/"))
    seconds = seconds_in(per) or seconds_in(f"1{per}")
    try:
        return PerSecond(check_number(name, float(amount)) / seconds)  # type: ignore[operator]
    except (ValueError, TypeError):
        raise InputError(
            f"{name} must be a number, or one with a unit such as '0.5/d' or '3/h', not {value!r}."
        ) from None


def rate_of(name: str, value: Any, as_probability: bool = False) -> float | ByLayer:
    if not isinstance(value, Mapping):
        return one_rate(name, value, as_probability)
    if not value:
        raise InputError(f"{name} names no layer.")
    return ByLayer(
        (layer, one_rate(f"{name} in {layer!r}", rate, as_probability))
        for layer, rate in value.items()
    )
