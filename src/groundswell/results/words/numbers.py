"""Numbers, counts and intervals inside a sentence."""

import math
from collections.abc import Sequence

_MOST_MORE_PLACES = 2
_LONGEST_LABEL = 80  # characters; ids can be of any length, and a sentence must not be


def figure(value: float) -> str:
    """A number for a sentence: three significant digits, and no exponent for large ones."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def part(share: float) -> str:
    """A percentage that never rounds some to none, or nearly all to all."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def telling_apart(first: float, second: float, places: int, kind: str) -> str:
    """A format of `kind` "f" or "%", with as many more places as show that two numbers differ."""
    specs = [f".{places + more}{kind}" for more in range(_MOST_MORE_PLACES + 1)]
    return next((spec for spec in specs if format(first, spec) != format(second, spec)), specs[0])


def in_a_row(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def mention(label: object, noun: str) -> str:
    """An id or a name. `noun` goes before one that is a number, which would look like a count."""
    text = str(label)[:_LONGEST_LABEL]
    return f"{noun} {text}" if text.isdigit() else repr(text)


def counted(number: int, noun: str, plural: str = "") -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def people(number: int) -> str:
    return counted(number, "person", "people")


def with_interval(
    estimate: tuple[float, float, float], words: str = "", spec: str = "", level: float = 0.95
) -> str:
    """The value, then `words`, then the interval if there is one. `spec` formats the numbers."""
    value, low, high = estimate

    def written(number: float) -> str:
        return format(number, spec) if spec else figure(number)

    text = f"{written(value)} {words}".rstrip()
    if math.isnan(low) or low == high:
        return text
    return f"{text} ({level:.0%} interval {written(low)} to {written(high)})"
