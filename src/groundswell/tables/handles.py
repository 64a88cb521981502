"""Ids that differ only in case or by a leading @, as handles do."""

import polars as pl


def respelled(ids: pl.Series, known: pl.Series) -> pl.DataFrame:
    """The ids that are not `known` as written (`old`), each with its known spelling (`new`).

    An id is left out if matching it would merge two people of either side.
    """
    if ids.dtype != pl.String or not (_has_variants(ids) or _has_variants(known)):
        return pl.DataFrame(schema={"old": pl.String, "new": pl.String})
    pairs = _unmistakable(ids, "old").join(_unmistakable(known, "new"), on="handle")
    return pairs.filter(pl.col("old") != pl.col("new")).drop("handle")


def bare(ids: pl.Series) -> pl.Series:
    return ids.str.strip_prefix("@").str.to_lowercase()


def mentioned(marked: pl.Series, plain: pl.Series) -> pl.DataFrame:
    """As `respelled`, for two columns of one table of which only the first writes an @."""
    mentions = marked.filter(marked.str.starts_with("@")).unique()
    pairs = pl.DataFrame({"old": mentions, "handle": bare(mentions)})
    known = _unmistakable(plain.filter(~plain.str.starts_with("@")), "new")
    return pairs.join(known, on="handle").drop("handle")


def _has_variants(ids: pl.Series) -> bool:
    """Whether any id has a capital or a leading @."""
    return ids.dtype == pl.String and bool(ids.str.contains(r"^@|[\p{Lu}\p{Lt}]").any())


def _unmistakable(ids: pl.Series, name: str) -> pl.DataFrame:
    distinct = ids.drop_nulls().unique().cast(pl.String)
    handles = bare(distinct)
    return pl.DataFrame({name: distinct, "handle": handles}).filter(handles.is_unique())


def rewritten(ids: pl.Series, spellings: pl.DataFrame) -> pl.Series:
    if spellings.is_empty():
        return ids
    return ids.cast(pl.String).replace(spellings["old"], spellings["new"])
