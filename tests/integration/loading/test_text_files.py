"""Tables and edge lists as people save them."""

import bz2
import gzip
from datetime import date, datetime, time

import pyarrow as pa
import pytest
import xlsxwriter

from hashtagdb import HashtagDBError
from tests.helpers import fetch_mentions
from tests.integration.loading.helpers import fetch_edges, fetch_rejects

CLEAN = 'user,time,text\nzoë,2024-03-14 09:30:00,"so, ""yes"" #café"\n007,2024-03-15 00:00:00,#b\n'
MENTIONS = [("007", "b", "2024-03-15 00:00:00"), ("zoë", "café", "2024-03-14 09:30:00")]

SAVED_AS = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode("utf-16")),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "bzip2": bz2.compress(CLEAN.encode(), 1),
    "ids guarded from a spreadsheet": CLEAN.replace("007", '"=""007"""').encode(),
    "ids after an apostrophe": CLEAN.replace("007", "'007").encode(),
    "old mac line ends": CLEAN.replace("\n", "\r").encode(),
    "spaces after separators": CLEAN.replace(",", ", ").encode(),
    "more spaces after separators": CLEAN.replace(",", ",  ").encode(),
    "trailing separators": CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1).encode(),
    "undoubled quotes": CLEAN.replace('""', '"').encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "windows line ends": CLEAN.replace("\n", "\r\n").encode(),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2).encode(),
    "semicolons": CLEAN.replace(",", ";").encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "tabs without quoting": CLEAN.replace('"so, ""yes""', '"Yes" I').replace(",", "\t").encode(),
    "backslash escapes": CLEAN.replace('""', '\\"').encode(),
    "title rows": f"Export, by user\n\n{CLEAN}".encode(),
    "header style": CLEAN.replace("user,time,text", "User ID, Created_At ,TEXT").encode(),
    "empty rows": f"{CLEAN}\n,,\n  \n".replace("\n007", "\n\n007").encode(),
    "decomposed accents": CLEAN.replace("ë", "e\u0308").replace("é", "e\u0301").encode(),
    "escaped line breaks": CLEAN.replace(" #café", r"\n#café").encode(),
    "numbered by R": CLEAN.replace("\nzoë", "\n1,zoë").replace("\n007", "\n2,007").encode(),
    "python bytes": CLEAN.replace('"so', "\"b'so").replace(" #café", r"\n#caf\xc3\xa9'").encode(),
    "date and time apart": CLEAN.replace("time", "date,time").replace(" 0", ",0").encode(),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_load_is_independent_of_file_encoding_and_dialect(db, write_file, content):
    assert db.load(write_file(content))["rejected"].item() == 0
    assert fetch_mentions(db) == MENTIONS


def test_windows_1252_is_announced_and_other_encodings_have_to_be_named(db, write_file):
    assert "Windows-1252" in db.load(write_file(CLEAN.encode("cp1252")))["notes"][0][0]
    path = write_file(
        "user,time,text\na,2024-03-01,Привет из города #Москва\n".encode("cp1251"), "ru.csv"
    )
    with pytest.raises(HashtagDBError, match="--encoding"):
        db.load(path)
    db.load(path, encoding="cp1251")
    assert fetch_mentions(db)[1][1] == "москва"


def test_load_rejects_only_row_with_truncated_character(db, write_file):
    db.load(write_file(CLEAN.encode() + "c,2024-03-16,#né\n".encode()[:-2] + b"\n"))
    assert fetch_mentions(db) == MENTIONS
    assert fetch_rejects(db) == [(4, "it has bytes that are not UTF-8")]


def test_load_prefers_screen_name_to_display_name(db, write_file):
    db.load(write_file("user_name,user_screen_name,date,tag\nSam,sam_a,2024-03-01,x\n"))
    assert fetch_mentions(db)[0][0] == "sam_a"


def test_columns_without_a_header_are_named_by_number(db, write_file):
    db.load(write_file(CLEAN.partition("\n")[2]), user_column=1, time_column=2, text_column=3)
    assert fetch_mentions(db) == MENTIONS


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)])
def test_unbalanced_quotes_do_not_merge_rows(db, write_file, delimiter, order):
    texts = ['"so true #a', "plain #b", "#c he is 6'2\"", '"#d']
    rows = [("user", "time", "text"), *((str(n), "2024-03-01", t) for n, t in enumerate(texts))]
    db.load(write_file("".join(delimiter.join(row[i] for i in order) + "\n" for row in rows)))
    assert db.sql("select text from posts order by user_id")["text"].to_list() == texts


def test_load_handles_two_unbalanced_quotes_in_valid_file(db, write_file):
    db.load(write_file('user,time,text\na,2024-03-01,"so #a\nb,2024-03-02,#b 6\'2"\n'))
    assert [row[:2] for row in fetch_mentions(db)] == [("a", "a"), ("b", "b")]


def test_misquoted_row_does_not_affect_other_rows(db, write_file):
    good = '"1","2024-03-01","red, green\nand, blue, too #a"\n"3","2024-03-01","#c"\n'
    db.load(write_file(f'"user","time","text"\n"2,"2024-03-01"x,"#b\n{good}'))
    assert [row[:2] for row in fetch_mentions(db)] == [("1", "a"), ("3", "c")]
    assert fetch_rejects(db) == [(2, "a quotation mark is out of place")]


DAMAGED = (
    "A title\nuser,time,text\n"
    'a,2024-03-01,"two\nlines #x"\n\nb,soon,#x\nc,2024-03-01\n'
    ",2024-03-01,#x\n1.2E+17,2024-03-01,#x\n"
    + "".join(f"{user},2024-03-01,#x\n" for user in "defg")
)


def test_invalid_rows_are_rejected_with_line_and_reason(db, write_file):
    path = write_file(DAMAGED)
    assert db.load(path).select("added", "rejected").row(0) == (5, 4)
    assert db.sql("from rejects order by line").rows() == [
        (str(path), 6, "cannot read the time soon", "b,soon,#x"),
        (str(path), 7, "it has fewer cells than the header", "c,2024-03-01"),
        (str(path), 8, "the user is missing", ",2024-03-01,#x"),
        (str(path), 9, "the user id 1.2E+17 was rounded by a spreadsheet", "1.2E+17,2024-03-01,#x"),
    ]


def test_reject_line_numbers_are_per_file(db, write_file):
    body = DAMAGED.replace("c,2024-03-01\n", "")
    db.load([write_file(body), write_file("\n" + body.replace("d,", "z,"), "more.csv")])
    assert [line for line, _ in fetch_rejects(db)] == [6, 7, 7, 8, 8, 9]


def test_strict_load_fails_on_invalid_rows(db, write_file):
    with pytest.raises(HashtagDBError, match=r"4 of the 9 rows.*line 6: cannot read the time soon"):
        db.load(write_file(DAMAGED), strict=True)


@pytest.mark.parametrize(
    ("content", "name", "expected_message"),
    [
        (b"", "posts.csv", "is empty"),
        (b"PK\x03\x04\xff\xfe", "posts.xlsx", "not a zip file"),
        (b"\xd0\xcf\x11\xe0 cut short", "posts.xls", "Save it as CSV"),
        (b"PAR1 cut short", "posts.parquet", "as Parquet"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x81\x8d", "posts.png", "is not .* text"),
        (gzip.compress(CLEAN.encode())[:-20], "posts.csv.gz", "Cannot read"),
    ],
)
def test_unreadable_files_are_named(db, write_file, content, name, expected_message):
    with pytest.raises(HashtagDBError, match=expected_message) as raised:
        db.load(write_file(content, name))
    assert name in str(raised.value)


EDGE_LISTS = {
    "bare": "1 2\n3 2\n",
    "commas": "1,2\n3,2",
    "ragged spaces": "  1 \t2 \r\n\n3  2\n",
    "comments": "# A graph, of sorts\n1\t2\n# more\n3\t2\n",
    "header in a comment": "# Nodes: 3\n# ToNodeId\tFromNodeId\n2 1\n2 3\n",
    "header and spaces": "source target\n1 2\n3 2\n",
    "title": "Who follows whom\n\n1\t2\n3\t2\n",
    "title and commas": "Who follows whom\n1,2\n3,2\n",
    "weights": "1 2 0.5\n3 2 1\n",
    "networkx": "1 2 {'weight': 1, 'a': 2}\n3 2 {}\n",
}


@pytest.mark.parametrize("content", EDGE_LISTS.values(), ids=EDGE_LISTS)
def test_edge_lists(db, write_file, content):
    assert db.load(follows=write_file(content))["rejected"].item() == 0
    assert fetch_edges(db) == [("1", "2"), ("3", "2")]


def test_edge_list_has_no_header_if_first_names_recur(db, write_file):
    db.load(follows=write_file("Ana Lee\tBo\nCy\tAna Lee\n"))
    assert fetch_edges(db) == [("Ana Lee", "Bo"), ("Cy", "Ana Lee")]


def test_load_reads_undirected_snap_graph_and_repeated_header(db, write_file):
    summary = db.load(follows=write_file("# Undirected graph: x.txt\n1\t2\n"))
    assert summary.select("direction", "added", "duplicates").row(0) == ("both ways", 2, 0)
    db.load(follows=write_file("Source,Target\n3,4\nSource,Target\n4,5\n", "joined.csv"))
    assert (len(fetch_edges(db)), fetch_rejects(db)) == (4, [(3, "the header is repeated")])


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("fan,idol\nana,bo\ncy,bo\n", "columns are: fan, idol.*--follower-column"),
        ("0,7,8\n1,8,9\n2,9,7\n", "--follower-column, by number"),
        ("1,2,9\n2,3,9\n3,1,9\n", "no names.*--follower-column, by number"),
        ('*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Arcs\n1 2\n', "Pajek"),
        ("%%MatrixMarket matrix coordinate real symmetric\n3 3 1\n2 1 1\n", "Matrix Market"),
        ('{"user": "a", "following": ["b"]}\n', "a whole list"),
        ("% bip unweighted\n1 1\n1 2\n", "bipartite"),
        ("% asym dynamic\n1 2 +1 1646730000\n", "added and removed"),
    ],
)
def test_load_rejects_ambiguous_follows_file(db, write_file, content, expected_message):
    with pytest.raises(HashtagDBError, match=expected_message):
        db.load(follows=write_file(content))


def test_load_reads_headerless_edges_from_workbook_or_frame(db, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "b.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [1, 2])
        sheet.write_row(1, 0, [3, 2])
        book.add_worksheet("Unused")
    db.load(follows=[tmp_path / "b.xlsx", pa.table({"0": [4], "1": [5], "2": [9]})])
    assert fetch_edges(db) == [("1", "2"), ("3", "2"), ("4", "5")]


def test_load_reads_workbook(db, tmp_path):
    long_id = 1390000000000000101
    sheets = {
        "About": [["Made by", "us"]],
        "March": [
            ["Export"],
            [],
            ["User", "Time", "Text"],
            [7, datetime(2024, 3, 1, 9, 30), "#a"],
            [str(long_id), date(2024, 3, 2), "#b"],
            [long_id, date(2024, 3, 2), "#c"],
        ],
        "April": [["user", "date", "time", "tag"], ["007", date(2024, 4, 1), time(8, 15), "d"]],
    }
    with xlsxwriter.Workbook(tmp_path / "b.xlsx", {"default_date_format": "d/m/yy h:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    assert "b.xlsx/About has no user column" in db.load(tmp_path / "b.xlsx")["notes"][0][0]
    assert fetch_mentions(db) == [
        ("007", "d", "2024-04-01 08:15:00"),
        (str(long_id), "b", "2024-03-02 00:00:00"),
        ("7", "a", "2024-03-01 09:30:00"),
    ]
    assert fetch_rejects(db) == [(6, "the user id 1.39e+18 was rounded by a spreadsheet")]
