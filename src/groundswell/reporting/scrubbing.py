"""Free text that may name someone: a title, a group's label, a command."""

import re
import shlex
from collections.abc import Collection, Iterable

import polars as pl

_DISTINCTIVE = 4  # characters, from which an id is known even inside a longer word
# A column's number, a date or a length of time, in which a short id is mere coincidence
_SETTING = re.compile(r"\d{1,4}([-:.T]\d{1,4})*[a-z]?")
_WITHHELD = "WITHHELD"


class Scrubber:
    """It puts in no pseudonyms, since a guess at the text would then undo them."""

    def __init__(self, secrets: Iterable[pl.Series]) -> None:
        words = pl.concat(each.cast(pl.String).alias("word") for each in secrets).drop_nulls()
        words = words.str.to_lowercase().str.strip_prefix("@").unique()
        self._secrets = words.filter(words != "").to_frame()

    def text(self, text: str) -> str:
        """Without the ids and names that stand in it, in any case."""
        is_inside = pl.lit(text.lower()).str.contains(pl.col("word"), literal=True)
        found = sorted(self._secrets.filter(is_inside)["word"], key=len, reverse=True)
        if not found:
            return text
        return re.sub("|".join(map(_pattern_of, found)), _WITHHELD, text, flags=re.IGNORECASE)

    def command(self, command: str, files: Collection[str]) -> str:
        """The program, the command, the flags, the rng and plain settings stay as they are."""
        try:
            words = shlex.split(command)
        except ValueError:  # a quote is not closed
            return _WITHHELD
        for place in range(2, len(words)):
            word = words[place]
            if word.endswith(tuple(files)):
                words[place] = _WITHHELD
            elif words[place - 1] != "--rng" and not _is_impersonal(word):
                words[place] = self.text(word)
        return shlex.join(words)


def _is_impersonal(word: str) -> bool:
    return bool(re.fullmatch(r"-[-a-z]+", word) or _SETTING.fullmatch(word))


def _pattern_of(secret: str) -> str:
    """A short number must stand apart from other digits, and a short word from other letters."""
    if len(secret) >= _DISTINCTIVE:
        return re.escape(secret)
    alike = r"\d" if secret.isdecimal() else r"[^\W\d_]"
    return f"(?<!{alike}){re.escape(secret)}(?!{alike})"
