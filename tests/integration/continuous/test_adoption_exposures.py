"""The stored macro `adoption_exposures`, against a literal count of IN(v,t,Δ)."""

import json
import os
import subprocess
from datetime import timedelta

import duckdb
import pytest

import hashtagdb
from tests.integration.continuous.capture import capture_fit
from tests.integration.continuous.datasets import DATASET_OPTIONS, TAGS, generate_dataset
from tests.integration.continuous.reference import ReferenceTag
from tests.system.test_storage import OLD_DUCKDB

COLUMNS = "user_id, epoch(adopted_at)::bigint as at, epoch(lookback)::bigint as delta, followees"


def count_expected_rows(dataset, tag, lookback_seconds):
    reference, options = ReferenceTag(dataset, tag), dataset.options
    rows = []
    for user, tick in reference.first_ticks.items():
        if tick < 0:
            continue
        post_ticks = reference.find_latest_posts(user, tick, repeat_delay=0).values()
        ages = [(tick - post_tick) * options.tick_length for post_tick in post_ticks]
        adopted_at = int(dataset.get_timestamp(tick + options.since_tick).timestamp())
        rows += [
            (user, adopted_at, seconds, sum(age < timedelta(seconds=seconds) for age in ages))
            for seconds in lookback_seconds
        ]
    return sorted(rows)


def assert_rows_match(rows, dataset, tag):
    assert any(row[3] for row in rows)
    assert sorted(rows) == count_expected_rows(dataset, tag, {row[2] for row in rows})


@pytest.fixture(scope="module")
def dataset():
    return generate_dataset(DATASET_OPTIONS["dates"], seed=2)


@pytest.fixture(scope="module")
def database_path(tmp_path_factory, dataset):
    path = tmp_path_factory.mktemp("adoption_exposures") / "dataset.duckdb"
    with hashtagdb.connect(path) as db:
        dataset.load_into(db)
    return path


@pytest.mark.parametrize("name", DATASET_OPTIONS)
def test_macro_matches_literal_count(db, name):
    dataset = generate_dataset(DATASET_OPTIONS[name], seed=2)
    dataset.load_into(db)
    since = f"'{dataset.since}'" if dataset.since else "null"
    rows = db.sql(f"select {COLUMNS} from adoption_exposures('#X', since := {since})").rows()
    assert_rows_match(rows, dataset, "x")


def test_macro_has_lookbacks_of_model(db, dataset):
    dataset.load_into(db)
    lag_edges = capture_fit(db).model[0].as_py()["lag_edges"]
    lookbacks = db.sql("select distinct epoch(lookback) / 86400 from adoption_exposures('x')")
    assert sorted(lookbacks.to_series()) == lag_edges


def test_macro_excludes_adoptions_from_until_on(db, dataset):
    dataset.load_into(db)
    until = dataset.get_timestamp(15)
    rows = db.sql(f"select {COLUMNS} from adoption_exposures('x', until := '{until}')").rows()
    expected = count_expected_rows(dataset, "x", {row[2] for row in rows})
    assert rows
    assert sorted(rows) == [row for row in expected if row[1] < until.timestamp()]


def test_macro_runs_in_plain_connection_in_other_time_zone(database_path, dataset):
    with duckdb.connect(database_path, read_only=True) as connection:
        connection.execute("set timezone = 'Asia/Kathmandu'")
        rows = connection.sql(f"select {COLUMNS} from adoption_exposures('x')").fetchall()
    assert_rows_match(rows, dataset, "x")


def test_lateral_call_counts_each_tag_separately(database_path, dataset):
    with hashtagdb.connect(database_path, read_only=True) as db:
        rows = db.sql(f"select tags.tag, {COLUMNS} from tags, adoption_exposures(tags.tag)")
    for tag in TAGS:
        assert_rows_match(rows.filter(tag=tag).drop("tag").rows(), dataset, tag)


@pytest.mark.skipif(
    not OLD_DUCKDB.exists() and "CI" not in os.environ, reason="`make test` installs DuckDB 1.4"
)
def test_macro_runs_in_duckdb_1_4_shell(database_path, dataset):
    query = f"select {COLUMNS} from adoption_exposures('x')"
    shell = [OLD_DUCKDB, "-readonly", "-json", "-init", os.devnull, database_path, query]
    rows = json.loads(subprocess.check_output(shell, env={"TZ": "Asia/Kathmandu"}))
    assert_rows_match([tuple(row.values()) for row in rows], dataset, "x")
