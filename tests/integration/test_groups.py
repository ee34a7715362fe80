"""`groups`, and the reading of a user's table."""

import numpy as np
import polars as pl
import pytest

from hashtagdb import HashtagDBError
from hashtagdb.spread.groups import read_groups
from tests.helpers import build_follows, build_posts, get_timestamp, run_cli

TABLE = pl.DataFrame(
    {"tag": ["#X", "y", "y", "lost"], "group": [*"bbéé"], "rating": [4.5, 1.5, None, 5]}
)
CLEAN = "tag,group,rating\n#X,b,4.5\ny,b,1.5\ny,é,\nlost,é,5\n"
UNTIDY = "Mine\n\nHashtag ;Group;Rating;\n#X; b;4,5;\n;;\nｙ;b;1,5\ny;é;n/a\nlost;é;5\nx;b;4.5"
LOG = build_posts(*[(user, "x", 0) for user in "abcd"], ("a", "x", 1), ("a", "y", 1), ("e", "y", 2))
# A triangle with a tail, one mutual edge, and one edge that comes too late.
EDGES = build_follows(("a", "b"), ("b", "a"), ("b", "c"), ("c", "a"), ("d", "c"), ("e", "a", 9))


def test_group_statistics_match_manual_calculation(db):
    db.load(LOG, EDGES)
    clustering = (1 + 1 + 1 / 3 + 0) / 4
    assert db.groups(TABLE).rows() == [
        pytest.approx(("b", 2, 3, 3, 3.5, (5 / 4 + 1) / 2, 2.5, clustering / 2, 5 / 12 / 2, 0)),
        ("é", 1, None, 2, 2, 1, 0, 0, 0, 1),
    ]
    assert "not posted in the period: lost" in db.last_run.notes[-1]
    assert db.groups(TABLE, since=get_timestamp(1), exclude_users="e")["users", "posts"].row(0) == (
        1,
        1,
    )


def test_clustering_equals_that_of_the_adjacency_matrix(demo_database, demo_dataset):
    users = demo_dataset[0].filter(tag="knitting_circle")["user_id"].to_numpy()
    follower, followee = demo_dataset[1].to_numpy().T
    whole = np.zeros((6000, 6000), dtype=bool)
    whole[follower, followee] = True
    among = whole[np.ix_(users, users)]
    ties = (among | among.T).astype(float)
    pairs = ties.sum(0) * (ties.sum(0) - 1)
    local = np.diag(ties @ ties @ ties) / np.maximum(pairs, 1)
    rows = demo_database.groups(
        pl.DataFrame({"tag": ["knitting_circle", "match_day"], "group": [1, 2]})
    )
    assert rows["edges", "clustering"].row(0) == pytest.approx((among.sum(), local.mean()))


def test_graph_with_mismatched_user_ids_raises_error(db):
    db.load(build_posts(("ann", "x", 0), ("bob", "x", 1)), build_follows((1, 2)))
    with pytest.raises(HashtagDBError, match="name users the same way"):
        db.groups(pl.DataFrame({"tag": ["x"], "group": ["ours"]}))


def test_edge_statistics_are_null_without_graph(db):
    db.load(LOG)
    assert db.groups(TABLE)["users", "edges", "clustering"].row(0) == (3, None, None)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        UNTIDY.encode(),
    ],
)
def test_groups_reads_equivalent_table_variants(tmp_path, data):
    (tmp_path / "groups.csv").write_bytes(data)
    assert read_groups(tmp_path / "groups.csv").equals(read_groups(TABLE))


def test_groups_reads_workbooks_and_data_frames(tmp_path):
    TABLE.write_excel(tmp_path / "g.xlsx", position="B3")
    TABLE.write_parquet(tmp_path / "g.parquet")
    for table in (tmp_path / "g.xlsx", tmp_path / "g.parquet", TABLE.to_pandas(), TABLE.to_arrow()):
        assert read_groups(table).equals(read_groups(TABLE))


@pytest.mark.parametrize(
    ("data", "expected_message"),
    [
        (b"x,b\n", "needs a header with the columns tag and group"),
        (b"tag,group\n", "no rows"),
        (b"tag,group\nx,b\ny,\n", "row 3: the group is empty"),
        (b"tag,group,rating\nx,b,4,5\n", "row 2: more cells than headings"),
        (b"tag;group;rating\nx;b;1,234\n", "cannot read the rating '1,234'"),
        (b"tag,group,rating\nx,b,4\n#X,b,5\n", "row 3: 'x' already has another rating"),
        (b'tag,group\nx,"b\ny,c\n', "row 2: a quotation mark is out of place"),
        (b"tag,group\nunknown,b\n", "None of the table's tags"),
    ],
)
def test_ambiguous_group_table_raises_error(db, tmp_path, data, expected_message):
    db.load(LOG)
    (tmp_path / "groups.csv").write_bytes(data)
    with pytest.raises(HashtagDBError, match=expected_message):
        db.groups(tmp_path / "groups.csv")


def test_groups_command_prints_groups_and_preserves_input(tmp_path):
    LOG.write_csv(tmp_path / "posts.csv")
    (tmp_path / "g.csv").write_text(CLEAN, encoding="utf-8")
    arguments = ["groups", "g.csv", "--posts", "posts.csv"]
    lines = run_cli(*arguments, cwd=tmp_path).stdout.splitlines()
    assert lines[2].split() == ["b", "2", "3", "3.0", "3.5", "1.12"]
    assert "would overwrite g.csv" in run_cli(*arguments, "-o", "g.csv", cwd=tmp_path).stderr
