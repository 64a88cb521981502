"""A file as people really save it gives the clean result, or a message that names the cause."""

import gzip
import io
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter

import groundswell as gs
from groundswell.io import file as source

EDGES = "source,target,weight\nZoë,José,0.5\nJosé,007,0.25\nMüller,Zoë,1.5\n007,7,2.0\n"
POSTS = "user,time\nZoë,1.5\nJosé,2.25\n007,3.0\nMüller,4.5\n"


def lines(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def saved_by(write):
    def save(text):
        stream = io.BytesIO()
        write(pl.read_csv(text.encode()), stream)
        return stream.getvalue()

    return save


def titled_workbook(frame, stream):
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Export of May")
        for at, row in enumerate([frame.columns, *frame.rows()]):
            sheet.write_row(at + 2, 0, row)


FORMS = {
    "semicolons": lambda t: t.replace(",", ";"),
    "tabs": lambda t: t.replace(",", "\t"),
    "pipes": lambda t: t.replace(",", " | "),
    "spaces": lambda t: t.replace(",", " "),
    "aligned": lines(lambda line: "".join(f"{cell:>12}" for cell in line.split(","))),
    "decimal commas": lambda t: t.replace(",", ";").replace(".", ","),
    "quoted": lines(lambda line: ", ".join(f'"{cell}"' for cell in line.split(","))),
    "trailing commas": lines(lambda line: line + ","),
    "padded header": lambda t: (
        " " + t[: t.index("\n")].upper().replace(",", " , ") + t[t.index("\n") :]
    ),
    "comments": lambda t: (
        '# from "here, today\n% two\n' + t.replace("\nJosé", "\n# a, b, c, d\nJosé")
    ),
    "commented header": lambda t: "# " + t,
    "title": lambda t: "Export of May\n\nMade by us, in 2020, for a, b\n" + t,
    "padded title": lambda t: "Export of May" + "," * t[: t.index("\n")].count(",") + "\n" + t,
    "separator hint": lambda t: "sep=;\n" + t.replace(",", ";"),
    "blank rows": lambda t: "\n" + t.replace("\n", "\n\n,\n"),
    "windows lines": lambda t: t.replace("\n", "\r\n"),
    "mac lines": lambda t: t.replace("\n", "\r"),
    "no last newline": str.strip,
    "byte-order mark": lambda t: t.encode("utf-8-sig"),
    "utf-16": lambda t: t.replace(",", "\t").encode("utf-16"),
    "bare utf-16": lambda t: t.encode("utf-16-be"),
    "code page": lambda t: t.encode("cp1252"),
    "gzip": lambda t: gzip.compress(t.encode()),
    "parquet": saved_by(pl.DataFrame.write_parquet),
    "json lines": saved_by(pl.DataFrame.write_ndjson),
    "excel": saved_by(pl.DataFrame.write_excel),
    "excel with a title": saved_by(titled_workbook),
}


def saved(content, name="data"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def edges_in(content, **options):
    return gs.read_network(saved(content), **({"direction": "influences"} | options)).edges().rows()


def posts_in(content, **options):
    return gs.read_events(saved(content), **options).frame.rows()


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_like_the_clean_file(form):
    expected = [
        ("007", "7", 2),
        ("José", "007", 0.25),
        ("Müller", "Zoë", 1.5),
        ("Zoë", "José", 0.5),
    ]
    assert edges_in(FORMS[form](EDGES)) == expected
    assert posts_in(FORMS[form](POSTS)) == [
        ("Zoë", 1.5),
        ("José", 2.25),
        ("007", 3),
        ("Müller", 4.5),
    ]


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(POSTS.encode())))
    assert len(gs.read_events("-")) == 4


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("1 2\n3 4\n", [(1, 2), (3, 4)]),
        ("a,b\nb,c\n", [("a", "b"), ("b", "c")]),
        ("x,y\n1,2\n", [(1, 2)]),
        ("x,1\n1,2\n2,3\n", [("1", "2"), ("2", "3"), ("x", "1")]),
        ("3 2\n0 1 0.5\n1 2 0.5\n", [(0, 1), (1, 2)]),
        ("1 \t2\n2\t 3\n", [(1, 2), (2, 3)]),
        ("1 2 0,5\n2 3 0,25\n", [(1, 2), (2, 3)]),
        ("1,2\n#2,3\n3,4\n", [(1, 2), (3, 4)]),
        ("Ann Lee,Bo Ek\nBo Ek,Cy Do\n", [("Ann Lee", "Bo Ek"), ("Bo Ek", "Cy Do")]),
        (",a,b\n0,5,6\n1,6,7\n", [(5, 6), (6, 7)]),
        ('source,target\n5" nail,x\nx,y\n', [('5" nail', "x"), ("x", "y")]),
        ("source,target\n#a,#b\n#b,#c\n", [("#a", "#b"), ("#b", "#c")]),
    ],
)
def test_the_top_of_a_file(text, rows):
    assert edges_in(text) == rows


def test_a_late_padded_number_turns_the_column_to_text():
    text = "".join(f"{i},{i + 1}\n" for i in range(500)) + "007,7\n"
    assert ("007", "7") in edges_in(text)


def test_a_line_of_counts_as_wide_as_the_data():
    text = "".join(f"{i} {i + 1}\n" for i in range(30))
    assert edges_in(f"31 30\n{text}") == edges_in(text)


def test_a_first_row_without_a_time_is_no_title():
    assert posts_in("ann,\nbob,2\ncy,3\n") == [("bob", 2), ("cy", 3), ("ann", None)]


def test_text_over_several_lines_may_hold_a_hash():
    text = 'user,time,text\na,1,"x\n# y"\nb,soon,z\nc,2,z\nd,3,z\n'
    with pytest.raises(gs.InputError, match="line 4: 'soon'"):
        posts_in(text)


@pytest.mark.parametrize("blank", ["", "NA"])
def test_parents_written_by_pandas_and_r(blank):
    assert posts_in(f"node,time,parent\n1,1,{blank}\n2,2,1.0\n") == [(1, 1, None), (2, 2, 1)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("source,target\n", "no rows"),
        ("# nothing\n", "no rows"),
        ("ann,bob\ncy,di\n", "header="),
        ("source,target\na,b\n\n# note\nc,\n", "line 5.*blank"),
        ("source,target\n" + "a,b\n" * 300 + "c,d,e\n", "line 302: 3 cells"),
        ('source,target\na,b\n"c,d\ne,f\n', "line 3.*quote"),
        ("source,target\na,b\nb,c\n#c,d\n", "line 4.*comment or a row"),
        ("source,target\n1.5e+18,2\n", "rounded"),
        ("source;target\n1,5E+18;2\n", "rounded"),
        ("source,target,weight\na,b,heavy\n", "line 2: 'heavy'"),
        ("source;target;weight\na;b;1,234\n", "thousands"),
        ("3 2\n0 1\n1 2\n", "numbers of nodes and edges"),
        ("1\n2\n1\n", "one column"),
        ("source,from,to\na,b,c\n", "'source', 'from'"),
        (gzip.compress(EDGES.encode() * 99)[:-20], "truncated"),
        (b"PAR1 and no more", "Parquet"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
)
def test_faults_are_named(content, cause):
    with pytest.raises(gs.InputError, match=cause):
        edges_in(content)


def test_a_missing_file_and_a_useless_option():
    with pytest.raises(gs.InputError, match="No such file"):
        gs.read_events("nowhere.csv")
    with pytest.raises(gs.InputError, match="sheet="):
        posts_in(POSTS, sheet=1)


def test_limits(monkeypatch):
    with pytest.raises(gs.InputError, match="line of more than"):
        edges_in(b"a" * (source.MAX_LINE + 9))
    monkeypatch.setattr(source, "_INFLATION_FROM", 10**6)
    with pytest.raises(gs.InputError, match="unpacks to more than"):
        edges_in(gzip.compress(b"1,2\n" * 10**6))
    monkeypatch.setattr(source, "MAX_BYTES", 10**5)
    with pytest.raises(gs.InputError, match="limit for one file"):
        edges_in(b"1,2\n" * 10**5)


@pytest.mark.filterwarnings("ignore::groundswell.errors.DataWarning")
@pytest.mark.parametrize("seed", range(6))
def test_arbitrary_bytes_give_a_result_or_an_input_error(seed):
    random, outcomes = np.random.default_rng(seed), set()
    bases = [form(text) for form in FORMS.values() for text in (EDGES, POSTS)]
    marks = list(b",;\t| \n\r\"#%{}'-.:/019aeT\0\xff")
    for _ in range(150):
        base = bases[random.integers(len(bases))]
        data = bytearray(base.encode() if isinstance(base, str) else base)
        for at in random.integers(len(data), size=random.integers(1, 9)):
            data[at] = random.choice(marks) if seed % 2 else random.integers(256)
        for read in (edges_in, posts_in):
            try:
                outcomes.add(bool(read(bytes(data[: random.integers(len(data) * 3)]))))
            except gs.InputError:
                outcomes.add("refused")
    assert outcomes >= {True, "refused"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a -> b\nb -> c\nc -> a\n", "source="),
        ("date,u,v,w\n1,a,x,1\n2,b,y,2\n", "source="),
        ("0,1\n10,20\n20,30\n30,10\n", "header="),
        ("source,target\n1,2\n2,3.0\n3,4\n", "line 3.*decimal point"),
        ("source,target\na,b # note\nb,c\n", "line 2.*comment"),
        ("source;target;weight\na;b;950\nb;c;1.200\n", "thousands"),
        ("source,target\na,b\nb,c\nTotal,2\n", "line 4.*total"),
        ("[[1, 2], [2, 3]]", "line 1.*no kind that is known"),
    ],
)
def test_what_only_looks_like_an_edge_list(text, cause):
    with pytest.raises(gs.InputError, match=cause):
        edges_in(text)


@pytest.mark.parametrize(
    "text",
    [
        '"","V1","V2"\n"1","a","b"\n"2","b","c"\n',
        "edge_id,u,v\n1,a,b\n2,b,c\n",
        "user,follower\na,b\nb,c\n",
        "source,target\na,b\nsource,target\nb,c\n",
        "source,target\na,b\nb,c\nSource: our survey\n",
    ],
)
def test_row_numbers_repeated_headers_and_footers(text):
    assert edges_in(text) == [("a", "b"), ("b", "c")]


def test_an_edge_without_a_weight_is_no_line_of_counts():
    assert edges_in("1 2\n2 3 5\n3 1 6\n") == [(1, 2), (2, 3), (3, 1)]


def test_which_column_is_the_time():
    assert posts_in("user,sentiment,day\na,0.5,1\n") == [("a", 1)]
    assert posts_in("day,who\n1,10\n") == [(10, 1)]
    assert posts_in("user,time\n0,0\n1,5\n", blank=["0"]) == [(1, 5), (0, None)]
    (_, january), (_, february) = posts_in("user,date\na,20240131\nb,20240201\n")
    assert (february - january).days == 1


def test_count_series():
    assert gs.read_counts(saved("date,cases\n11 Mar 2024,3\n12 Mar 2024,8\n"))[
        "count"
    ].to_list() == [3, 8]
    with pytest.raises(gs.InputError, match="thousands"):
        gs.read_counts(saved("day,cases\n1,950\n2,1.200\n"))


@pytest.mark.parametrize("last", ["007 7", "+7 7", "-0 7", "7 99999999999", "  7 \t 8  ", "x 7"])
def test_the_last_line_of_a_large_file_is_read_like_any_other(last):
    rows = edges_in("1000001 1000002\n" * 300_000 + last)
    assert last.split() in [list(map(str, row)) for row in rows]
