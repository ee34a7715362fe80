"""Limits on memory and threads change no result."""

import numpy as np
import polars as pl
import pytest

import hashtagdb
from hashtagdb import HashtagDBError
from hashtagdb.simulation import cascades
from hashtagdb.simulation.cascades import TagPosts
from tests.helpers import run_subprocess


def test_cli_passes_limits_to_duckdb(demo_path):
    query = "select current_setting('threads'), current_setting('memory_limit')"
    limits = ("--threads", "1", "--memory-limit", "1GiB", "--format", "csv")
    result = run_subprocess("sql", demo_path, query, *limits, check=True)
    assert result.stdout.endswith("1,1.0 GiB\n")


@pytest.mark.parametrize(
    "limit", [{"threads": 0}, {"threads": "all"}, {"memory_limit": "4"}, {"memory_limit": "1MB"}]
)
def test_invalid_limit_fails_before_file_creation(limit, tmp_path):
    with pytest.raises(HashtagDBError, match=f"{next(iter(limit))} must be"):
        hashtagdb.connect(tmp_path / "new.duckdb", **limit)
    assert not any(tmp_path.iterdir())


def test_ranking_is_unchanged_when_exposures_exceed_memory_limit(tmp_path):
    """Over two million exposures, where 250 MB holds fewer."""
    rng = np.random.default_rng(0)
    follows = pl.DataFrame(rng.integers(20_000, size=(600_000, 2)), ["follower", "followee"])
    uses = TagPosts(rng.integers(20_000, size=100_000), rng.uniform(0, 30, 100_000))
    with hashtagdb.connect(tmp_path / "dense.duckdb") as db:
        db.load(cascades.build_posts({"everywhere": uses}), follows)
        expected = db.rank("ipsi+s")
    with hashtagdb.connect(tmp_path / "dense.duckdb", memory_limit="250MB", threads=8) as db:
        assert db.sql("select current_setting('threads')").item() == 1
        db.sql("delete from runs")
        assert db.rank("ipsi+s").equals(expected)


def test_aggregation_spills_above_memory_limit(tmp_path):
    """As a load of this many mentions has. The groups fit, but not their doubled hash table."""
    with (
        hashtagdb.connect(tmp_path / "tight.duckdb", memory_limit="250MB") as db,
        db._engine.session() as session,
    ):
        session.execute("create temp table numbers as from range(10_000_000)")
        assert (
            session.query_count("create temp table kept as select distinct * from numbers") == 10**7
        )
