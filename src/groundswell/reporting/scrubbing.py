"""Free text that may name someone: a title, a group's label, a command."""

import re
import shlex
from collections.abc import Collection, Iterable

import polars as pl

_SHORTEST_NUMBER = 5  # digits, from which a number is taken for an id
_WITHHELD = "WITHHELD"


class Scrubber:
    """It puts in no pseudonyms, since a guess at the text would then undo them."""

    def __init__(self, secrets: Iterable[pl.Series]) -> None:
        words = pl.concat(each.cast(pl.String).alias("word") for each in secrets).drop_nulls()
        words = words.str.to_lowercase().str.strip_prefix("@").unique()
        is_short_number = words.str.contains(rf"^\d{{0,{_SHORTEST_NUMBER - 1}}}$")
        self._secrets = words.filter(~is_short_number).to_frame()

    def text(self, text: str) -> str:
        """Without the ids and names that stand in it as words, in any case."""
        is_inside = pl.lit(text.lower()).str.contains(pl.col("word"), literal=True)
        found = sorted(self._secrets.filter(is_inside)["word"], key=len, reverse=True)
        if not found:
            return text
        pattern = rf"(?<![^\W_])({'|'.join(map(re.escape, found))})(?![^\W_])"
        return re.sub(pattern, _WITHHELD, text, flags=re.IGNORECASE)

    def command(self, command: str, files: Collection[str]) -> str:
        """The program, the command, the flags and the rng stay as they are."""
        try:
            words = shlex.split(command)
        except ValueError:  # a quote is not closed
            return _WITHHELD
        for place in range(2, len(words)):
            word = words[place]
            if word.endswith(tuple(files)):
                words[place] = _WITHHELD
            elif words[place - 1] != "--rng" and not re.fullmatch(r"-[-a-z]+", word):
                words[place] = self.text(word)
        return shlex.join(words)
