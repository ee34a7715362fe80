"""What `info` counts, and what it warns of."""

import polars as pl
import pytest

from tests.helpers import build_follows, build_posts, get_timestamp


def fetch_warnings(db):
    return db.info()["warnings"].item().to_list()


def test_counts(db):
    assert db.info().select("posts", "first_mention", "default_step").row(0) == (0, None, None)
    db.load(
        build_posts(("a", "x", 0), ("b", "x, y", 1), ("c", "", 2)),
        build_follows(("a", "d"), ("b", "d")),
    )
    assert db.info().row(0, named=True) == {
        **{"posts": 3, "mentions": 3, "tags": 2, "follows": 2},
        **{"users": 4, "posters": 3, "posters_in_graph": 2},
        **{
            "first_mention": get_timestamp(0),
            "last_mention": get_timestamp(1),
            "stray_mentions": 0,
        },
        **{"default_step": "1d", "rejects": 0, "loads": 2, "runs": 0, "format_version": 2},
        "warnings": [],
    }


@pytest.mark.parametrize(
    ("poster", "member", "words"),
    [
        ("17", "ana", "handles and the other ids: posts name users like '17'"),
        ("@Ana", "ana", "letter case or an @"),
        ("bo", "ana", "cover the same accounts"),
    ],
)
def test_info_reports_posters_missing_from_graph(db, poster, member, words):
    db.load(build_posts((poster, "x", 0)), build_follows((member, "zed")))
    [warning] = fetch_warnings(db)
    assert "Only 0 of the 1 posters" in warning
    assert words in warning


def test_info_reports_outlier_dates(demo_database):
    assert fetch_warnings(demo_database) == []
    demo_database.load(build_posts(("1", "x", -4000)))
    assert fetch_warnings(demo_database)[0].startswith("1 mention(s) are dated far")


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("evidence", ["reposts", "quick adoptions"])
def test_info_reports_reversed_graph(db, demo_dataset, evidence, reverse):
    if evidence == "reposts":
        table = build_posts(*((n, "x", n) for n in range(40))).with_columns(
            parent_user=pl.col("user") + 1
        )
        db.load(table, build_follows(*((n, n + 1) for n in range(40))), reverse=reverse)
    else:
        spreading = demo_dataset[0].filter(pl.col("tag").str.starts_with("spread"))
        db.load(spreading.select(spreading.columns[:3]), demo_dataset[1], reverse=reverse)
    assert [f"{evidence} run against" in each for each in fetch_warnings(db)] == [True] * reverse
