"""Stored runs, and when they are reused."""

import json
from dataclasses import replace
from functools import partial

import polars as pl
import pytest

import hashtagdb
from tests.helpers import build_chain, build_posts, convert_delay_to_seconds


def test_run_stores_settings_and_loads(demo_database):
    ranking = demo_database.rank(model="ipsi", seed=7, top=2)
    [run] = demo_database.sql("from runs").to_dicts()
    settings = json.loads(run["settings"])
    assert (settings["model"], settings["step"], settings["steps"]) == ("ipsi", "6h", 120)
    assert (run["seed"], run["version"], run["loads"]) == (7, hashtagdb.__version__, [1, 2])
    stored = demo_database.sql("from latest_spread")
    assert len(stored) == 10
    assert stored.head(2).equals(convert_delay_to_seconds(ranking))


def test_equal_options_reuse_run_and_mark_it_latest(demo_database):
    first = demo_database.rank()
    demo_database.rank(paper=True)
    assert demo_database.rank().equals(first)
    assert (demo_database.last_run.run_id, demo_database.last_run.reused) == (1, True)
    assert demo_database.sql("from latest_spread").equals(convert_delay_to_seconds(first))


def test_only_new_data_invalidates_stored_runs(demo_database, demo_dataset):
    demo_database.rank()
    demo_database.load(*demo_dataset)
    demo_database.rank()
    assert demo_database.last_run.reused
    demo_database.load(build_posts(("new", "barely_used", 3)))
    assert demo_database.rank(tags="barely_used")["users"].item() == 15


def test_where_reflects_changes_to_referenced_table(demo_database):
    counts = []
    for bots in (1000, 3000):
        demo_database.connection.register("bots", pl.DataFrame({"id": range(bots)}).cast(pl.String))
        counts.append(demo_database.rank(where="user_id not in (from bots)")["users"].sum())
    assert counts[0] > counts[1]


@pytest.mark.parametrize(
    ("method_name", "statement"),
    [
        ("rank", "delete from spread_results"),
        ("rank", "update spread_results set users = 218"),
        ("rank", "update runs set notes = ['edited']"),
        ("rank", """update runs set settings = json_merge_patch(settings, '{"step": "9d"}')"""),
        ("memes", "update meme_results set score = score + 1e-9"),
        ("influencers", "update influencer_results set user_id = 'edited' where rank = 2"),
    ],
)
def test_edited_run_is_not_reused(db, method_name, statement):
    db.load(*build_chain())
    arguments = {"rank": {}, "memes": {"min_posts": 1}, "influencers": {"tag": "x", "min_posts": 1}}
    compute_rows = partial(getattr(db, method_name), **arguments[method_name])
    expected_rows, expected_run = compute_rows(), db.last_run
    assert db.sql(statement).item() > 0
    for is_reused in (False, True):
        assert compute_rows().equals(expected_rows)
        assert db.last_run == replace(expected_run, run_id=db.last_run.run_id, reused=is_reused)


def test_reused_run_omits_column_added_by_user(db):
    db.load(*build_chain())
    expected = db.rank()
    db.sql("alter table spread_results add column remark varchar")
    assert db.rank().equals(expected)
    assert db.last_run.reused


def test_rank_does_not_modify_read_only_database(demo_path):
    before = demo_path.read_bytes()
    with hashtagdb.connect(demo_path, read_only=True) as db:
        ranking = db.rank()
        assert db.last_run.run_id is None
        assert db.sql("from spread()").equals(convert_delay_to_seconds(ranking))
    assert len(ranking) == 10
    assert demo_path.read_bytes() == before
