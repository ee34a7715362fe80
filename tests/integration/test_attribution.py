"""Tracing adoptions to their sources."""

import polars as pl
import pytest

from hashtagdb.analysis import batches
from hashtagdb.analysis.scope import open_scope
from hashtagdb.spread.attribution import attribute_adoptions
from hashtagdb.spread.options import RankOptions
from tests.helpers import build_follows, get_timestamp


def fetch_credits(db, **given):
    """The adoptions traced to each user, by tag and user id."""
    options = RankOptions.from_arguments(**given)
    tags, users = db.sql("from _store.tags"), db.sql("from _store.users")
    with open_scope(db._engine, options) as scope:
        rows = attribute_adoptions(scope, options, tags["tag_key"].to_list())
    assert rows.columns == ["tag_key", "user_key", "adoptions", "descendants"]
    return rows.join(tags, on="tag_key").join(users, on="user_key")


@pytest.mark.parametrize(
    ("options", "spreading_count"),
    [
        ({}, 4),
        ({"model": "ipsi+"}, 4),
        ({"model": "ipsi"}, 2),  # its network share of the other two is under 5%
        ({"model": "ipsi+s", "step": "1d", "lookback": 2}, 4),
    ],
)
def test_attributed_adoptions_sum_to_network_share(demo_database, options, spreading_count):
    traced = fetch_credits(demo_database, **options).group_by("tag").agg(pl.col("adoptions").sum())
    is_spreading = pl.col("verdict").is_in(["viral", "broadcast"])
    spread = demo_database.rank(**options).filter(is_spreading).join(traced, "tag", "left")
    assert len(spread) == spreading_count
    assert spread["adoptions"].fill_null(0).to_list() == pytest.approx(
        (spread["network_share"] * spread["users"]).to_list(), rel=1e-6
    )


def test_batching_changes_no_credit(demo_database, monkeypatch):
    together = fetch_credits(demo_database)
    monkeypatch.setattr(batches, "MAX_BATCH_EXPOSURE_COUNT", 5_000)
    assert (
        fetch_credits(demo_database).sort("tag", "user_id").equals(together.sort("tag", "user_id"))
    )


def test_recorded_parent_takes_precedence_over_followees(db):
    rows = [("ann", 0, None), ("bob", 0.1, None), ("cy", 0.2, "bob"), ("di", 0.3, None)]
    db.load(
        pl.DataFrame(
            [(user, "x", get_timestamp(days), parent) for user, days, parent in rows],
            schema=["user", "tag", "time", "source"],
            orient="row",
        ),
        build_follows(("cy", "ann"), ("di", "ann"), *[(f"idle{i}", "ed") for i in range(500)]),
        parent_user_column="source",
    )
    traced = dict(fetch_credits(db, step="1h", lookback=24).select("user_id", "adoptions").rows())
    assert traced == {"bob": 1, "ann": pytest.approx(1)}
