"""The commands run the definitions that ship with hashtagdb, and not those stored in a file."""

import shutil

import duckdb
import polars as pl
import pytest

import hashtagdb
from hashtagdb import HashtagDBError
from tests.helpers import build_chain, build_posts, run_cli

CONDITION = """
    lower("it's") = 'yes' and likes >= 0 and user_id in (select user_id from users)
    and user_id in (select user_id from tau(hashtag('#X')))
    and post_key in (select post_key from posts join mentions using (post_key))
"""


def load_example(db):
    rows, edges = build_chain()
    rows = rows.with_columns(likes=pl.int_range(-1, 13), **{"it's": pl.lit("Yes")})
    db.load(rows, edges, keep_columns=["likes", "it's"])


@pytest.fixture(scope="module")
def example_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("example") / "study.duckdb"
    with hashtagdb.connect(path) as db:
        load_example(db)
    return path


@pytest.fixture
def example_path(example_file, tmp_path):
    return shutil.copy(example_file, tmp_path / 'a "b", c.duckdb')


def count_users(db, condition):
    return db.rank(where=condition)["users"].item()


def execute_in_plain_client(path, script):
    with duckdb.connect(path) as connection:
        connection.execute(script)


def replace_definitions(path):
    """Make each stored macro and view but `posts`, and each built-in name, raise an error."""
    body = "system.main.error('stored definition')"
    with duckdb.connect(path) as connection:
        functions = connection.execute(
            "select distinct function_name, function_type like 'table%' from duckdb_functions()"
        ).fetchall()
        views = connection.execute(
            "select view_name from duckdb_views() where not internal and view_name <> 'posts'"
        ).fetchall()
        connection.begin()
        for (name,) in views:
            connection.execute(f"create or replace view {name} as select {body}")
        for name, is_table in functions:
            definition = f"table select {body}" if is_table else body
            connection.execute(f'create or replace macro "{name}"() as {definition}')
        connection.commit()


def run_analyses(path, read_only):
    with hashtagdb.connect(path, read_only=read_only, threads=1) as db:
        if not read_only:
            db.load(build_posts(("u20", "y", 3)))
        return [
            db.info().rows(),
            db.rank(where=CONDITION, tags="#X", last="20d").rows(),
            db.explain("x", where=CONDITION, last="20d").figures,
            db.influencers("x", min_posts=1).rows(),
            db.sql("from memes(method := 'dynamic', min_posts := 1)").rows(),
            db.baselines().rows(),
        ]


@pytest.mark.parametrize("read_only", [True, False])
def test_commands_ignore_stored_macros_and_views(example_path, tmp_path, read_only):
    expected = run_analyses(shutil.copy(example_path, tmp_path / "unmodified.duckdb"), read_only)
    replace_definitions(example_path)
    assert run_analyses(example_path, read_only) == expected


def test_upgrade_ignores_stored_macros(example_path):
    execute_in_plain_client(example_path, "update _store.format set definitions = 'outdated'")
    replace_definitions(example_path)
    with hashtagdb.connect(example_path) as db:
        assert db.info()["posts"].item() == 14


def test_where_ignores_stored_posts_view(example_path):
    execute_in_plain_client(example_path, "create or replace view posts as select error('stored')")
    with hashtagdb.connect(example_path, read_only=True) as db:
        assert count_users(db, "user_id <> 'u0'") == 13


@pytest.mark.parametrize(
    ("script", "expected_message"),
    [
        ("drop table runs; create view RUNS as from read_text('*')", "main.RUNS is a view"),
        ("drop table _store.tags; create view _store.tags as select 1", "_store.tags is a view"),
        ("create view simulated_truth as select 1", "simulated_truth is a view"),
        ("alter table runs alter version set default version()", "runs has a computed default"),
        ("create or replace table runs (a int, b int as (a + 1))", "a generated column"),
        ("create or replace table runs (a int check (a > 0))", "a check constraint"),
        ("create index mine on runs (lower(command))", "runs has an index on an expression"),
    ],
)
def test_connect_refuses_table_that_evaluates_stored_sql(example_path, script, expected_message):
    execute_in_plain_client(example_path, script)
    for read_only in (True, False):
        with pytest.raises(HashtagDBError, match=expected_message):
            hashtagdb.connect(example_path, read_only=read_only)


def test_connect_refuses_trigger(example_path, tmp_path):
    path = tmp_path / "latest_storage_version.duckdb"
    execute_in_plain_client(example_path, f"export database '{tmp_path / 'export'}'")
    execute_in_plain_client(
        path,
        f"import database '{tmp_path / 'export'}';"
        " create trigger mine after insert on runs for each statement delete from _store.tags",
    )
    with pytest.raises(HashtagDBError, match="runs has a trigger"):
        hashtagdb.connect(path)


def test_user_definitions_work_in_sql_and_where(example_path):
    execute_in_plain_client(
        example_path,
        """
        create macro is_bot(id) as id = 'u1';
        create macro median(x) as 'mine';
        create view bots as select 'u2';
        create schema lists;
        create table lists.spam (id varchar default lower('U3') check (id <> ''));
        insert into lists.spam default values;
        create index by_tag on spread_results (tag);
        alter table runs add column remark varchar default 'none';
        """,
    )
    with hashtagdb.connect(example_path) as db:
        db.sql("set search_path = 'main,lists'")
        condition = "not is_bot(user_id) and user_id not in (from bots union from spam)"
        assert count_users(db, condition) == 11
        assert db.sql("select median(1), is_bot('u1') from bots, spam").row(0) == ("mine", True)


def test_where_keeps_database_selected_with_use(db):
    load_example(db)
    db.sql("attach ':memory:' as other; use other; create table bots as select 'u0'")
    assert count_users(db, "user_id not in (from bots)") == 13
    assert db.sql("select current_database()").item() == "other"


def test_failed_where_restores_search_path_of_aborted_transaction(db):
    load_example(db)
    db.sql("begin; create table uncommitted (id int)")
    with pytest.raises(HashtagDBError, match="Cannot apply where"):
        db.rank(where="user_id::int > 0")
    with pytest.raises(HashtagDBError, match="transaction is aborted"):
        db.sql("select 1")
    db.sql("rollback; create table uncommitted (id int)")
    assert db.sql("select current_database()").item() == "memory"


def test_where_refuses_transaction_older_than_latest_load(db):
    load_example(db)
    db.sql("begin; create table bots as select 'u0'")
    condition = "user_id like 'u%' and user_id not in (from bots)"
    assert count_users(db, condition) == 13
    db.load(build_posts(("other", "x", 3)))
    with pytest.raises(HashtagDBError, match="Commit or roll back"):
        count_users(db, condition)
    db.sql("commit")
    assert count_users(db, condition) == 13


def test_dropped_views_and_result_tables_are_restored(example_path):
    script = "drop view latest_memes; drop view users; drop view posts; drop table meme_results"
    execute_in_plain_client(example_path, script)
    assert "posters" in run_cli("info", example_path, check=True).stdout
    with hashtagdb.connect(example_path) as db:
        assert db.sql("from latest_memes").is_empty()
        assert db.sql("select max(likes) from posts join users using (user_id)").item() == 12
