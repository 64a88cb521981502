"""The errors that Groundswell raises, and the checks that every layer uses to raise them."""

import math
from collections.abc import Collection, Iterable
from itertools import islice
from numbers import Integral, Real
from typing import Any

_LONGEST_QUOTE = 80  # characters; a cell can be of any length, and a message must not be


class GroundswellError(Exception):
    """Base of every error that Groundswell raises on purpose."""


class InputError(GroundswellError, ValueError):
    """The data or an option cannot be used as given. The message names the cause and the cure."""


class DataWarning(UserWarning):
    """The work goes on, but something about the data deserves a look."""


def listing(values: Iterable[object], most: int = 8) -> str:
    """The first few values, quoted, for a message."""
    shown = [repr(value)[:_LONGEST_QUOTE] for value in islice(values, most + 1)]
    if len(shown) > most:
        shown[most] = "..."
    return ", ".join(shown)


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if not len(choices):
        raise InputError(f"{name} cannot be {value!r}, as there are none to choose from.")
    if value not in list(choices):
        raise InputError(f"{name} must be one of {listing(choices, 20)}, not {value!r}.")


def check_number(name: str, value: Any, low: float = 0, high: float = math.inf) -> float:
    """`value` as a float, which must be finite and lie in [low, high]."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}.")
    if value < low or not value <= high:
        span = f"at least {low:,}" if high == math.inf else f"between {low:,} and {high:,}"
        raise InputError(f"{name} must be {span}, not {value}.")
    return float(value)


def check_positive(name: str, value: Any) -> float:
    if check_number(name, value, -math.inf) <= 0:
        raise InputError(f"{name} must be positive, not {value}.")
    return float(value)


def check_probability(name: str, value: Any) -> float:
    return check_number(name, value, 0, 1)


def check_level(level: Any) -> float:
    """The coverage of an interval."""
    if check_probability("level", level) in (0, 1):
        raise InputError(f"level must lie strictly between 0 and 1, such as 0.9, not {level}.")
    return float(level)


def check_count(name: str, value: Any, low: int = 0, high: float = math.inf) -> int:
    check_number(name, value, low, high)
    if not isinstance(value, Integral) and value != int(value):
        raise InputError(f"{name} must be a whole number, not {value}.")
    return int(value)
