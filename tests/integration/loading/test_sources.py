"""Which rows belong to which source: reused paths, copies and concurrent loads."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

import hashtagdb
from hashtagdb import HashtagDBError
from tests.helpers import build_follows, build_posts
from tests.integration.loading.helpers import fetch_edges, fetch_rejects


def build_daily_export(day_number):
    return f"user,tag,time\nana,x,2024-03-0{day_number} 10:00\n"


def get_post_times(db):
    query = "select strftime(posted_at, '%d %H') from posts order by all"
    return db.sql(query).to_series().to_list()


def test_replace_on_reused_path_keeps_earlier_contents(db, write_file):
    for day_number in (1, 2, 3):
        db.load(path := write_file(build_daily_export(day_number)))
    summary = db.load(path, timezone="Asia/Seoul", replace=True)
    assert "source(s) 1, 2" in summary["notes"][0][0]
    assert get_post_times(db) == ["01 10", "02 10", "03 01"]

    write_file(build_daily_export(4))
    with pytest.raises(HashtagDBError, match="To keep the earlier content, repeat those options"):
        db.load(path)
    with pytest.raises(HashtagDBError, match=r"sources 1, 2, 4, so --replace is ambiguous"):
        db.load(path, replace=True)
    db.load(path, unload=path)
    assert get_post_times(db) == ["04 10"]


def test_replace_of_changed_file_removes_its_only_earlier_content(db, write_file):
    db.load(write_file(build_daily_export(1)))
    db.load(write_file(build_daily_export(2)), replace=True)
    assert get_post_times(db) == ["02 10"]


def test_follows_file_is_one_source_only_while_it_keeps_its_edges(db, write_file):
    for rows in ("a,b", "a,b\na,c", "a,c\na,d"):
        db.load(follows=write_file(f"follower,followee\n{rows}\n"))
    assert db.sql("select number from sources order by all")["number"].to_list() == [1, 2]
    db.load(unload=2)
    assert fetch_edges(db) == [("a", "b"), ("a", "c")]


@pytest.mark.parametrize("corrected_row", ["cy,x,2024-03-02\n", ""])
def test_corrected_or_removed_row_leaves_rejects(db, write_file, corrected_row):
    content = "user,tag,time\nana,x,2024-03-01\nben,x,2024-03-01\n"
    db.load(write_file(content + "cy,x,2024-03-02,surplus\n"))
    assert len(fetch_rejects(db)) == 1
    db.load(write_file(content + corrected_row))
    assert fetch_rejects(db) == []


def test_rejects_of_earlier_content_stay_when_path_is_reused(db, write_file):
    db.load(write_file(build_daily_export(1) + "ben,x,never\n"))
    db.load(write_file(build_daily_export(2)))
    assert db.sql("select raw from rejects").rows() == [("ben,x,never",)]


def test_identical_files_are_separate_sources(db, write_file):
    first, second = (write_file(build_daily_export(1), name) for name in ("a.csv", "b.csv"))
    db.load([first, second])
    db.load(second, replace=True)
    db.load(unload=second)
    assert get_post_times(db) == ["01 10"]
    db.load(second)
    db.load(unload=first)
    assert get_post_times(db) == ["01 10"]


@pytest.mark.parametrize("removal", ["unload", "replace"])
def test_latest_views_are_empty_after_removal_but_not_after_addition(db, removal):
    def count_latest_rows():
        names = ("spread", "memes", "influencers")
        return [len(db.sql(f"from latest_{name}")) for name in names]

    table = build_posts(("a", "x", 0), ("b", "x", 1))
    db.load(table, build_follows(("b", "a")))
    db.rank(min_users=1)
    db.memes(method="dynamic", min_users=1, min_posts=1)
    db.influencers("x", method="dynamic", min_posts=1)
    db.load(build_posts(("c", "x", 2)))
    assert count_latest_rows() == [1, 1, 2]
    db.load(**{"unload": {"unload": 3}, "replace": {"posts": table, "replace": True}}[removal])
    assert count_latest_rows() == [0, 0, 0]
    db.rank(min_users=1)
    assert count_latest_rows() == [1, 0, 0]


def test_concurrent_loads_get_separate_source_numbers(tmp_path):
    has_started, may_resume = threading.Event(), threading.Event()

    def pause_load(_activity, _fraction):
        has_started.set()
        may_resume.wait()

    with (
        hashtagdb.connect(tmp_path / "db.duckdb", on_progress=pause_load) as paused_db,
        hashtagdb.connect(tmp_path / "db.duckdb") as db,
        ThreadPoolExecutor(2) as pool,
    ):
        first_load = pool.submit(paused_db.load, build_posts(("a", "first", 0)))
        has_started.wait()
        second_load = pool.submit(db.load, build_posts(("b", "second", 0)))
        wait([second_load], timeout=1)  # it would finish here if it did not wait for the first
        may_resume.set()
        first_load.result(), second_load.result()
        db.load(unload=1)
        assert db.sql("select tag from tags").rows() == [("second",)]
