"""Database files: ours, other people's, locked ones, and old and plain clients."""

import gc
import gzip
import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest

import hashtagdb
from hashtagdb import HashtagDBError, LockedError
from hashtagdb.engine import definitions
from tests.helpers import build_posts, fetch_mentions, run_subprocess

OLD_DUCKDB = Path(sys.prefix, "duckdb-1.4", "bin", "duckdb")  # installed by `make test`
PLAIN_QUERIES = [
    "select count(*), sum(posts), sum(followers) from users",
    "select count(*) from posts join mentions using (post_key)",
    "select count(*) from follows",
    "select tag, verdict, rho from latest_spread",
    "select hashtag('#Spread_Fast'), settings ->> 'step' from runs",
    "select tag, sum(t) from tags, tau(tag, step := interval 1 day) group by all order by all",
    "select sum(t * followees) from exposure('spread_fast', step := '1mo')",
    "select sum(t * followees) from exposure('#拡散希望', lookback := 3)",
    "from cells('spread_slowly', step := '7d')",
]

FORMAT_2_COLUMNS = "network_share_low, network_share_high, median_delay, reproduction_number"


@pytest.fixture
def format_1_path(tmp_path):
    path = tmp_path / "old.duckdb"
    compressed_path = Path(__file__).parents[1] / "files" / "format-1.duckdb.gz"
    path.write_bytes(gzip.decompress(compressed_path.read_bytes()))
    return path


def read_tables(path):
    """The rows of every table, by its qualified name."""
    with duckdb.connect(path, read_only=True) as connection:
        names = connection.sql("select schema_name || '.' || table_name from duckdb_tables()")
        return {name: connection.sql(f"from {name}").fetchall() for (name,) in names.fetchall()}


def read_schema(path):
    """The definitions of the tables, views and macros."""
    query = """
        select table_name, sql from duckdb_tables()
        union all select view_name, sql from duckdb_views() where not internal
        union all select function_name, macro_definition from duckdb_functions() where not internal
    """
    with duckdb.connect(path, read_only=True) as connection:
        return sorted(connection.sql(query).fetchall())


@contextmanager
def lock_in_subprocess(path, read_only):
    script = f"import duckdb, sys; c = duckdb.connect(sys.argv[1], {read_only}); print(); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-u", "-c", script, path], **pipes) as holder:
        holder.stdout.readline()
        yield
        holder.communicate(b"\n")


@pytest.mark.skipif(
    not OLD_DUCKDB.exists() and "CI" not in os.environ, reason="`make test` installs DuckDB 1.4"
)
def test_duckdb_1_4_results_match_in_other_time_zone(demo_database, demo_path):
    demo_database.rank()
    queries = [
        f"select string_agg(answer::varchar) from ({each}) as answer" for each in PLAIN_QUERIES
    ]
    expected = [demo_database.connection.execute(query).fetchone()[0] for query in queries]
    demo_database.close()

    def old_answer(query):
        shell = [OLD_DUCKDB, "-readonly", "-json", "-init", os.devnull, demo_path, query]
        [row] = json.loads(subprocess.check_output(shell, env={"TZ": "Asia/Kathmandu"}))
        return row.popitem()[1]

    assert old_answer("select version()").startswith("v1.4.")
    assert old_answer("select current_setting('TimeZone')") == "Asia/Kathmandu"
    assert [old_answer(query) for query in queries] == expected


@pytest.mark.parametrize("read_only", [True, False])
def test_format_1_file_opens_without_data_loss(format_1_path, read_only):
    with hashtagdb.connect(format_1_path, read_only=read_only) as db:
        assert fetch_mentions(db) == [
            ("a", "bold", "2024-03-01 00:00:00"),
            ("a", "x", "2024-03-01 00:00:00"),
            ("b", "bold", "2024-03-02 00:00:00"),
            ("b", "x", "2024-03-02 00:00:00"),
        ]
        details = "select post_id, handle, lang, parent_id, likes from posts order by all"
        assert db.sql(details).rows() == [("1", "Ay", "en", None, 5), ("2", "Be", "de", "1", 0)]
        assert db.sql("select follower, followee, year(since) from follows").rows() == [
            ("b", "a", 2023)
        ]
        assert db.sql("select hashtag('𝐁𝐨𝐥𝐝'), line from rejects").rows() == [("bold", 4)]
        assert set(db.sql("from latest_spread")["tag"]) == {"x", "bold"}
        columns = ["rank", "tag", "users", "posts"]
        ranking = db.rank(min_users=1)
        assert ranking[columns].equals(db.sql("from latest_spread")[columns])


@pytest.mark.parametrize("read_only", [True, False])
def test_influencers_macro_has_descendants_on_format_1(format_1_path, read_only):
    with hashtagdb.connect(format_1_path, read_only=read_only) as db:
        rows = db.sql("select user_id, descendants from influencers('x')").rows()
    assert rows == [("a", 1), ("b", 0)]


def test_migration_preserves_rows_and_adds_null_columns(format_1_path):
    expected = read_tables(format_1_path)
    expected["main.spread_results"] = [row + (None,) * 4 for row in expected["main.spread_results"]]
    expected["main.influencer_results"] = [
        (*row, None) for row in expected["main.influencer_results"]
    ]
    for table in ("_store.posts", "_store.post_sightings", "_store.extent"):
        expected[table] = [row + (None,) * 2 for row in expected[table]]
    expected["_store.loads"] = [(*row, None) for row in expected["_store.loads"]]
    with hashtagdb.connect(format_1_path) as db:
        assert db.sql(f"select {FORMAT_2_COLUMNS} from latest_spread").rows() == [(None,) * 4] * 2
    actual = read_tables(format_1_path)
    assert sorted(row[1:3] for row in actual.pop("_store.handles")) == [("a", "Ay"), ("b", "Be")]
    [(old_version, _, old_flag)] = expected.pop("_store.format")
    [(new_version, _, new_flag)] = actual.pop("_store.format")
    assert (old_version, new_version, new_flag) == (1, 2, old_flag)
    assert actual == expected


def test_migration_separates_earlier_contents_of_reused_path(format_1_path):
    with duckdb.connect(format_1_path) as connection:
        connection.execute("update _store.posts set load_id = 1 where post_id = '1'")
    with hashtagdb.connect(format_1_path) as db:
        assert db.sql("select number from sources where name = 'posts.csv'").height == 2
        db.load(unload=1)
        assert db.sql("select post_id, handle from posts").rows() == [("1", "Ay")]


def test_compact_completes_deletion_stored_by_format_1(format_1_path):
    with duckdb.connect(format_1_path) as connection:
        connection.execute("insert into _store.deletions values ('follows', null, 'a')")
    with hashtagdb.connect(format_1_path) as db:
        db.compact()
        assert db.sql("select user_id, text, parent_id from posts").rows() == [("b", None, None)]
        assert db.sql("select user_id, followees from users").rows() == [("b", 0)]


def test_migrated_file_has_schema_of_new_file(format_1_path, tmp_path):
    hashtagdb.connect(format_1_path).close()
    hashtagdb.connect(tmp_path / "new.duckdb").close()
    # The view `posts` has a column for the extra column that the old file's load kept.
    migrated, new = (
        [row for row in read_schema(path) if not row[1].startswith("CREATE VIEW posts ")]
        for path in (format_1_path, tmp_path / "new.duckdb")
    )
    assert migrated == new


def test_migrated_file_stores_new_run_beside_old_runs(format_1_path):
    with hashtagdb.connect(format_1_path) as db:
        ranking = db.rank(min_users=1)
        assert db.last_run.run_id == 4
        assert ranking.drop("median_delay").equals(
            db.sql("from latest_spread").drop("median_delay")
        )
        assert db.sql("select count(*) from spread_results where run_id = 1").item() == 2


@pytest.mark.skipif(
    not OLD_DUCKDB.exists() and "CI" not in os.environ, reason="`make test` installs DuckDB 1.4"
)
@pytest.mark.parametrize("is_compacted", [False, True])
def test_duckdb_1_4_opens_migrated_file(format_1_path, is_compacted):
    with hashtagdb.connect(format_1_path) as db:
        if is_compacted:
            db.compact()
    query = (
        "select tag, median_delay, max(followees) as followees"
        " from latest_spread, adoption_exposures('x') group by all order by tag"
    )
    shell = [OLD_DUCKDB, "-readonly", "-json", "-init", os.devnull, format_1_path, query]
    assert json.loads(subprocess.check_output(shell)) == [
        {"tag": tag, "median_delay": None, "followees": 1} for tag in ("bold", "x")
    ]


@pytest.mark.parametrize("error_type", [KeyboardInterrupt, duckdb.IOException])
def test_failed_migration_leaves_format_1_intact(format_1_path, monkeypatch, error_type):
    expected = read_tables(format_1_path), read_schema(format_1_path)

    def raise_error(connection, _catalog):
        connection.execute(f"select {FORMAT_2_COLUMNS} from spread_results")
        raise error_type("injected after the tables were altered")

    with monkeypatch.context() as patcher:
        patcher.setattr(definitions, "store_posts_view", raise_error)
        with pytest.raises((KeyboardInterrupt, LockedError), match="injected"):
            hashtagdb.connect(format_1_path)
    assert (read_tables(format_1_path), read_schema(format_1_path)) == expected
    with hashtagdb.connect(format_1_path) as db:
        assert db.sql("select format_version from _store.format").item() == 2


@pytest.mark.parametrize(
    ("paused_function", "expected_version"),
    [("store_posts_view", 1), ("create_shipped_definitions", 2)],
    ids=["before_commit", "before_checkpoint"],
)
def test_kill_during_migration_leaves_file_usable(
    format_1_path, tmp_path, paused_function, expected_version
):
    reference_path = shutil.copy(format_1_path, tmp_path / "reference.duckdb")
    expected = {1: (read_tables(reference_path), read_schema(reference_path))}
    hashtagdb.connect(reference_path).close()
    expected[2] = read_tables(reference_path), read_schema(reference_path)
    script = (
        "import sys, hashtagdb; from hashtagdb.engine import definitions;"
        f" definitions.{paused_function} = lambda *_: input('paused\\n');"
        " hashtagdb.connect(sys.argv[1])"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, format_1_path], **pipes) as process:
        assert process.stdout.readline().strip() == b"paused"
        process.kill()
        process.wait()
    assert (read_tables(format_1_path), read_schema(format_1_path)) == expected[expected_version]
    hashtagdb.connect(format_1_path).close()
    assert read_tables(format_1_path) == expected[2][0]
    with hashtagdb.connect(format_1_path) as db:
        assert db.sql("select count(*) from tau('x'), latest_spread").item() == 4


def test_read_only_format_1_file_is_analyzed_without_change(format_1_path):
    def analyze_file(read_only):
        with hashtagdb.connect(format_1_path, read_only=read_only) as db:
            return (
                db.rank(min_users=1).rows(),
                db.sql("from spread(min_users := 1)").rows(),
                db.explain("x", min_users=1).figures,
                db.sql(
                    "select user_id, epoch(lookback), followees from adoption_exposures('x')"
                    " order by all"
                ).rows(),
            )

    original_bytes = format_1_path.read_bytes()
    results = analyze_file(read_only=True)
    assert format_1_path.read_bytes() == original_bytes
    assert list(format_1_path.parent.iterdir()) == [format_1_path]
    assert results[3] == [("a", 86400, 0), ("a", 172800, 0), ("b", 86400, 0), ("b", 172800, 1)]
    assert results == analyze_file(read_only=False)


def test_outdated_macros_are_renewed_and_users_tables_kept(demo_path):
    with duckdb.connect(demo_path) as plain:
        plain.execute("drop macro table tau; update _store.format set definitions = 'older'")
        plain.execute("create table mine as select 1")
    with hashtagdb.connect(demo_path) as db:
        assert len(db.sql("from tau('spread_fast'), mine")) == 327


def create_newer_database(path):
    hashtagdb.connect(path).close()
    with duckdb.connect(path) as plain:
        plain.execute("update _store.format set format_version = 99")


def create_foreign_database(path):
    with duckdb.connect(path) as plain:
        plain.execute("create table posts as select 1")


@pytest.mark.parametrize(
    ("make", "expected_message"),
    [
        (create_newer_database, r"newer hashtagdb \(format version 99.*Upgrade"),
        (create_foreign_database, "not a hashtagdb database, and was left as it is"),
        (lambda path: path.write_text("user,tag,time\n"), "not a hashtagdb database"),
    ],
)
def test_connect_rejects_other_files_without_modifying_them(tmp_path, make, expected_message):
    make(path := tmp_path / "theirs.duckdb")
    before = path.read_bytes()
    with pytest.raises(HashtagDBError, match=expected_message):
        hashtagdb.connect(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_connect_rejects_invalid_paths(tmp_path):
    with pytest.raises(HashtagDBError, match="no database at"):
        hashtagdb.connect(tmp_path / "missing.duckdb", read_only=True)
    with pytest.raises(HashtagDBError, match="Cannot create"):
        hashtagdb.connect(tmp_path / "no" / "folder.duckdb")
    with pytest.raises(HashtagDBError, match="Cannot open"):
        hashtagdb.connect(tmp_path)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["it's new.db", "posts.duckdb", "main.duckdb", "odd.csv"])
def test_data_persists_under_any_file_name(tmp_path, name):
    (tmp_path / name).touch()
    with hashtagdb.connect(tmp_path / name) as db:
        db.load(build_posts(("a", "x", 0)))
    with hashtagdb.connect(tmp_path / name) as db:
        assert len(db.sql("from tau('x')")) == db.info()["posts"].item() == 1


def test_file_open_in_other_process_raises_locked_error(demo_path):
    with (
        lock_in_subprocess(demo_path, read_only=False),
        pytest.raises(LockedError, match=r"locked by another process \(PID \d+\)"),
    ):
        hashtagdb.connect(demo_path)


def test_cli_ranks_with_concurrent_reader(demo_path):
    with lock_in_subprocess(demo_path, read_only=True):
        result = run_subprocess("rank", demo_path)
    assert "spread_fast" in result.stdout
    assert "not stored" in result.stderr


def test_garbage_collected_database_releases_file(demo_path):
    hashtagdb.connect(demo_path).rank()
    gc.collect()
    assert run_subprocess("info", demo_path).returncode == 0


def test_views_work_when_attached_under_another_name(demo_path):
    with duckdb.connect() as plain:
        plain.execute(f"attach '{demo_path}' as other (read_only)")
        assert plain.execute("select count(*) from other.mentions").fetchall() == [(6523,)]
        plain.execute("use other")
        assert plain.execute("select count(*) from tau('spread_fast')").fetchall() == [(327,)]
