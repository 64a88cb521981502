"""Tables with a row for each person and several others in it, as tables of edges.

The others stand in a column each, as in a survey, or together in one cell.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import polars as pl

from groundswell.errors import InputError, listing
from groundswell.tables import gaps, lists, names
from groundswell.tables.cells import ids_of, require_plain
from groundswell.tables.roles.ends import text_sample
from groundswell.tables.table import Table
from groundswell.tables.text.header import is_number

_NUMBERED = re.compile(r"(?P<stem>.*?)_?\d+(_id)?")
_LETTERED = re.compile(
    r"^(?i:first|second|third|fourth|fifth|best)[ _.-]?"
    r"|[ _.-](?i:[a-h]|one|two|three|four|five)$|(?<=[a-z])[A-H]$"
)
_NOMINATION = re.compile(
    "alter|friend|nom|choice|contact|name|tie|advi[cs]|peer|neighbo|follow|partner|target|mention"
)
_MARKS = (";", "|", ",", r"\s")


def from_columns(
    table: Table, source: str | None, is_asked: bool, blank: gaps.Blank
) -> Table | None:
    """None unless there is a column for each nomination. Each question of several is a layer."""
    questions = _questions(table)
    ego = source or _ego(table, questions)
    if not is_asked:
        questions = _clear_questions(table, ego, questions)
    elif not questions or not table.has_header:
        questions = dict.fromkeys(table.others([ego]), "")
    questions.pop(ego, None)
    if not questions or (is_asked and len(questions) == 1):
        return None
    table = _without_gaps(table, ego, questions, blank)
    egos = ids_of(table, ego)
    parts = []
    for column, question in questions.items():
        alters = ids_of(table, column, blank_ok=True)
        part = alters.to_frame("alter").with_row_index("row").drop_nulls()
        parts.append(part.with_columns(layer=pl.lit(question)))
    named = pl.concat([part for part in parts if part.height] or parts, how="vertical_relaxed")
    edges = table.with_frame(table.frame.select(pl.selectors.by_name(table.others(questions))))
    alter = " / ".join(dict.fromkeys(questions.values())) or "named"
    alter += "s" * (alter in edges.frame.columns)
    edges = edges.at(named["row"]).with_columns(named["alter"].alias(alter))
    if len(set(questions.values())) > 1:
        edges = edges.with_columns(named["layer"])
    edges = edges.with_roles(source=ego, target=alter).stating(nodes=egos.unique().to_frame("node"))
    return edges.noting(f"read as nominations in {listing(questions, 3)}")


def _questions(table: Table) -> dict[str, str]:
    """Columns such as `friend1` and `friend2`, each with the word that they share."""
    matches = {name: _NUMBERED.fullmatch(names.simplified(name)) for name in table.frame.columns}
    stems = {name: match["stem"] for name, match in matches.items() if match and match["stem"]}
    counts = Counter(stems.values())
    numbered = {name: stem for name, stem in stems.items() if counts[stem] > 1 and stem != "column"}
    nominations = {name: stem for name, stem in numbered.items() if _NOMINATION.search(stem)}
    return nominations or _lettered(table) or numbered


def _lettered(table: Table) -> dict[str, str]:
    """Such as `friend_a` and `friend_b`, or `first_choice` and `second_choice`."""
    columns = filter(_LETTERED.search, table.frame.columns)
    stems = {name: names.simplified(_LETTERED.sub("", name)) for name in columns}
    counts = Counter(stems.values())
    return {
        name: stem for name, stem in stems.items() if counts[stem] > 1 and _NOMINATION.search(stem)
    }


def _ego(table: Table, questions: Collection[str]) -> str:
    people = table.named(names.NODE | names.LESSER_NODE | {"id", "nominator"}, questions)
    return (people if len(people) == 1 else table.frame.columns)[0]


def _clear_questions(table: Table, ego: str, questions: dict[str, str]) -> dict[str, str]:
    """Those whose headers and values both say that they name people."""
    if not questions or ego in questions:
        return {}
    people = set(text_sample(table, ego).drop_nulls())
    named = set(pl.concat([text_sample(table, column) for column in questions]).drop_nulls())
    is_worded = any(map(_NOMINATION.search, questions.values()))
    is_row_number = names.simplified(ego) in names.ROW_NUMBER - {"id"}
    follows_ego = table.frame.columns[1] in questions and not is_row_number
    if not is_worded and not follows_ego:
        return {}
    are_people = 2 * len(named & people) >= min(len(named), len(people)) > 0
    if len(questions) == 2 and questions == _lettered(table):  # which may be the ends of an edge
        header = names.simplified(ego)
        if not are_people or is_row_number or names.is_time(header) or names.is_step(header):
            return {}
        if all(map(is_number, people)):
            one, other = questions
            raise InputError(
                f"{table.name} could be a survey or a list of pairs. If each {ego!r} names "
                f"{one!r} and {other!r}, pass shape='adjacency-list' (--shape adjacency-list). If "
                f"those two are the ends of an edge, pass source={one!r} and target={other!r}."
            )
    if are_people and (is_worded or not any(map(is_number, named))):
        return questions
    if not follows_ego:
        return {}
    raise InputError(
        f"{table.name} looks like a survey. If {listing(questions, 3)} name people, pass "
        "shape='adjacency-list' (--shape adjacency-list). If its first two columns are the ends "
        f"of edges, pass shape='edges'. {table.describe()}"
    )


def _without_gaps(table: Table, ego: str, columns: Collection[str], blank: gaps.Blank) -> Table:
    """Few use all of their nominations, and surveys fill the rest with a word or a code."""
    words = set(gaps.words_of(blank))
    people = set(text_sample(table, ego, table.frame.height).drop_nulls())
    if blank is None or words:
        words |= names.BLANKS - people
    table = gaps.blanked(table, columns, words)
    for code in ("0", "99", "999", "9999"):
        if code in people or gaps.is_settled(blank, [code]):
            continue
        holders = [
            table.frame[name] for name in columns if gaps.is_among(table.frame[name], [code]).any()
        ]
        if holders and (code == "0" or len(holders) > 1):
            raise gaps.person_or_gap(table, holders, code)
    return table


def from_lists(table: Table, first: str, second: str, is_asked: bool) -> Table:
    """With a row for each member, if the cells of one end hold lists."""
    for end, other in ((second, first), (first, second)):
        separators = _separators(table, end, other, is_asked and end == second)
        if separators is None:
            continue
        members = lists.as_lists(table.frame[end], separators)
        edges, is_empty = lists.one_row_a_member(table, members)
        require_plain(edges, edges.frame[end], "id")
        lone = ids_of(table, other).filter(is_empty).unique().to_frame("node")
        edges = replace(edges, is_text=table.is_text or table.frame[end].dtype == pl.String)
        return edges.stating(nodes=lone).noting(f"read {end!r} as lists of people")
    return table


def _separators(table: Table, end: str, other: str, is_asked: bool) -> str | None:
    """What parts the members of an end's cells, if it holds lists. Brackets need nothing."""
    cells = table.frame[end]
    if cells.dtype == pl.List:
        return ""
    if cells.dtype != pl.String:
        return "" if is_asked else None
    sample = text_sample(table, end).drop_nulls()
    if lists.are_bracketed(sample) and not lists.are_bracketed(text_sample(table, other)):
        return "" if is_asked or not table.stated.is_literal() else None
    for mark in _MARKS:
        several = sample.filter(sample.str.contains(f"[{mark}]"))
        if len(several) and _are_lists(table, several, mark, other, is_asked):
            return mark
    return "" if is_asked else None


def _are_lists(table: Table, several: pl.Series, mark: str, other: str, is_asked: bool) -> bool:
    """`Lee, Ann` is one person, and `ann, bo` are two if they also stand alone."""
    people = text_sample(table, other).drop_nulls()
    if people.str.contains(f"[{mark}]").any():
        return False
    members = lists.as_lists(several, mark).explode().drop_nulls().unique()
    known = members.str.strip_prefix("@").is_in(people.str.strip_prefix("@").implode())
    are_people = len(members) > 1 and (
        2 * known.sum() > len(members) or members.str.starts_with("@").all()
    )
    if is_asked:
        return are_people or mark != r"\s" or table.frame.width == 2
    if mark == r"\s" and not are_people:
        return False
    if table.stated.is_literal() or not (known.any() or are_people or mark != ","):
        return False
    if are_people:
        return True
    raise InputError(
        f"In {table.name}, {listing(several.head(1))} could be one id or several. Pass "
        "shape='adjacency-list' (--shape adjacency-list) if it is a list, and shape='edges' if not."
    )
