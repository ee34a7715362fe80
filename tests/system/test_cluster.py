"""Ranking on a real Dask scheduler and worker processes, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import polars as pl
import pyarrow as pa
import pytest
from distributed import Client, Status
from polars.testing import assert_frame_equal

import hashtagdb
from hashtagdb import HashtagDBError, build
from hashtagdb.analysis import batches
from hashtagdb.executors import membership
from hashtagdb.spread import counting, fitting, join_strategies, staging
from tests.helpers import convert_delay_to_seconds, run_subprocess

# Sockets of Dask's own are closed only when they are collected.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


class LocalCluster:
    def __init__(self, directory):
        self.directory, self.processes, self.workers = directory, [], []
        file = directory / "scheduler.json"
        self._start_process("scheduler", "--port", "0", "--scheduler-file", file)
        deadline = time.monotonic() + 120
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline, "The scheduler did not start"
            time.sleep(0.1)
        self.address = json.loads(file.read_text())["address"]

    def add_workers(self, count, *options):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        for _ in range(count):
            arguments = (self.address, "--no-nanny", "--nthreads", "1", *options)
            self.workers.append(self._start_process("worker", *arguments))
        with self.client() as client:
            client.wait_for_workers(len(self.workers), timeout=120)

    def client(self):
        return Client(self.address, set_as_default=False)

    def _start_process(self, role, *arguments):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", role, *loopback, *arguments],
            cwd=self.directory,
            env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.directory)},
            stderr=subprocess.DEVNULL,
        )
        self.processes.append(process)
        return process


@contextmanager
def start_cluster(directory):
    cluster = LocalCluster(directory)
    try:
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with start_cluster(tmp_path_factory.mktemp("cluster")) as started:
        started.add_workers(2)
        yield started


@pytest.fixture
def read_only_database(demo_path):
    """Read-only, so that no run can be answered from an earlier one."""
    with hashtagdb.connect(demo_path, read_only=True) as db:
        yield db


@pytest.mark.parametrize(
    ("options", "partitions"),
    [
        ({}, None),
        ({}, 1),
        ({"model": "ipsi+s", "since": "2024-03-10", "exclude_users": ["1", "2"]}, 7),
        ({"model": "ipsi", "paper": True}, 3),
    ],
    ids=str,
)
def test_cluster_ranking_matches_local_ranking(cluster, read_only_database, options, partitions):
    ranking = read_only_database.rank(**options, scheduler=cluster.address, partitions=partitions)
    assert len(ranking) >= 8
    assert ranking.equals(read_only_database.rank(**options))


@pytest.mark.parametrize("model", ["continuous", "ipsi+"])
def test_huge_tags_are_split_and_sampled_alike(cluster, read_only_database, monkeypatch, model):
    monkeypatch.setattr(fitting, "MAX_TESTED_LINKS", 300)
    monkeypatch.setattr(fitting, "MAX_ADOPTERS", 1000)
    expected = read_only_database.rank(model, min_users=800)
    monkeypatch.setattr(counting, "get_block_join_threshold", lambda executor: 1)
    monkeypatch.setattr(join_strategies, "BLOCK_USER_COUNT", 2000)
    monkeypatch.delattr(join_strategies, "run_hash_join")
    assert read_only_database.rank(model, min_users=800, scheduler=cluster.address).equals(expected)


def test_cluster_hub_aggregation_matches_local_ranking(cluster, read_only_database, monkeypatch):
    expected = read_only_database.rank("ipsi+")
    monkeypatch.setattr(staging, "MIN_HUB_FOLLOWER_COUNT", 30)
    monkeypatch.setattr(counting, "MIN_AVOIDED_SHARE", 0.01)
    monkeypatch.delattr(join_strategies, "run_hash_join")
    assert read_only_database.rank("ipsi+", scheduler=cluster.address, partitions=3).equals(
        expected
    )


def test_cluster_handles_inferred_graph_and_empty_partitions(cluster, db):
    posts = pl.DataFrame(
        {
            "user": [f"u{i % 12}" for i in range(90)],
            "time": [f"2024-03-{1 + i // 4:02} 1{i % 4}:00" for i in range(90)],
            "tag": [f"t{i * 7 % 5}" for i in range(90)],
            "source": [f"u{i * 5 % 7}" for i in range(90)],
        }
    )
    db.load(posts, parent_user_column="source")
    ranking = db.rank(min_users=2, scheduler=cluster.address, partitions=15)
    db.sql("delete from runs")
    assert ranking.equals(db.rank(min_users=2))
    assert not db.last_run.reused


@pytest.mark.parametrize(
    "options", [{}, {"method": "te", "sample": 0.5, "trials": 2}, {"min_users": 10**6}], ids=str
)
def test_memes_equal_one_machines(cluster, read_only_database, options):
    ranking = read_only_database.memes(
        min_posts=1, **options, scheduler=cluster.address, partitions=3
    )
    assert_frame_equal(
        ranking, read_only_database.memes(min_posts=1, **options), rel_tol=1e-12, abs_tol=0
    )


def test_cli_and_sql_accept_scheduler(cluster, demo_path, tmp_path):
    output = tmp_path / "ranking.parquet"
    run_subprocess("rank", demo_path, "--scheduler", cluster.address, "-o", output, check=True)
    with hashtagdb.connect(demo_path) as db:
        db.sql("delete from runs")
        assert db.sql("from spread(scheduler := ?)", [cluster.address]).equals(
            convert_delay_to_seconds(pl.read_parquet(output))
        )


@pytest.mark.parametrize(
    ("options", "edge_filter"),
    [({}, "followee in (select user_id from mentions)"), ({"paper": True}, "true")],
    ids=["continuous", "paper"],
)
def test_edges_are_partitioned_across_workers(
    cluster, demo_path, monkeypatch, options, edge_filter
):
    monkeypatch.setattr(batches, "MAX_BATCH_TAG_COUNT", 6)
    monkeypatch.setattr(fitting, "MAX_BATCH_TAGS", 6)
    held = {}

    def edges_of(dask_worker):
        tables = (each for each in dask_worker.data.values() if isinstance(each, pa.Table))
        return sum(len(each) for each in tables if each.column_names[0] == "followee_key")

    def look(_activity, done):
        if done:
            held.update(client.run(edges_of))

    with cluster.client() as client, hashtagdb.connect(demo_path, on_progress=look) as db:
        db.rank(**options, scheduler=cluster.address, partitions=4)
        edges = db.sql(f"select count(*) from follows where {edge_filter}").item()
    assert sum(held.values()) == edges
    assert all(0.4 < count / edges < 0.6 for count in held.values())


def test_ranking_is_unchanged_after_worker_is_killed(cluster, demo_path, monkeypatch):
    victim = cluster.workers[0]

    def kill(_activity, done):
        if done:
            victim.kill()

    with hashtagdb.connect(demo_path, read_only=True) as db:
        expected = db.rank()
    monkeypatch.setattr(fitting, "MAX_BATCH_TAGS", 3)
    with hashtagdb.connect(demo_path, on_progress=kill) as db:
        assert db.rank(scheduler=cluster.address).equals(expected)
    assert victim.wait(timeout=5) == -9
    cluster.add_workers(1)


def test_cluster_tolerates_worker_exit_before_data_transfer(cluster, demo_path, monkeypatch):
    victim, scatter = cluster.workers[0], Client.scatter

    def too_late(client, *arguments, **options):
        victim.kill()
        deadline = time.monotonic() + 60
        while len(client.nthreads()) == len(cluster.workers):
            assert time.monotonic() < deadline, "The scheduler did not notice"
            time.sleep(0.05)
        return scatter(client, *arguments, **options)

    monkeypatch.setattr(Client, "scatter", too_late)
    with hashtagdb.connect(demo_path, read_only=True) as db:
        expected = db.rank()
    with hashtagdb.connect(demo_path) as db:
        assert db.rank(scheduler=cluster.address).equals(expected)
    assert victim.wait(timeout=5) == -9
    cluster.add_workers(1)


def set_worker_status(client, address, status_name):
    def set_status(dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = False  # or the monitor resumes it
        dask_worker.status = Status[status_name]

    client.run(set_status, workers=[address])
    deadline = time.monotonic() + 60
    while client.scheduler_info()["workers"][address]["status"] != status_name:
        assert time.monotonic() < deadline, "The scheduler did not notice"
        time.sleep(0.05)


@pytest.mark.parametrize("is_paused_at_start", [True, False])
def test_rank_completes_with_paused_worker(
    cluster, read_only_database, monkeypatch, is_paused_at_start
):
    monkeypatch.setattr("hashtagdb.executors.cluster.PAUSE_TIMEOUT_SECONDS", 0.2)
    submit = Client.submit

    def pause_and_submit(client, *arguments, **options):
        set_worker_status(client, address, "paused")
        return submit(client, *arguments, **options)

    with cluster.client() as client:
        address = max(client.nthreads())
        if is_paused_at_start:
            set_worker_status(client, address, "paused")
        monkeypatch.setattr(Client, "submit", pause_and_submit)
        try:
            ranking = read_only_database.rank(paper=True, scheduler=cluster.address)
        finally:
            set_worker_status(client, address, "running")
    assert ranking.equals(read_only_database.rank(paper=True))


@pytest.mark.parametrize("changed_file", ["errors.py", "sql/schema/tables.sql", "udfs/em.py"])
def test_code_digest_ignores_line_endings_links_and_cli(tmp_path, monkeypatch, changed_file):
    directory = shutil.copytree(hashtagdb.__path__[0], tmp_path / "hashtagdb")  # follows links
    for path in [*directory.rglob("*.py"), *directory.rglob("*.sql")]:
        path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8", newline="\r\n")
    (directory / "cli" / "main.py").write_text("")
    expected = build.compute_code_digest()
    monkeypatch.setattr(hashtagdb, "__path__", [str(directory)])
    assert build.compute_code_digest.__wrapped__() == expected
    (directory / changed_file).write_text("")
    assert build.compute_code_digest.__wrapped__() != expected


def test_unusable_cluster_raises_error(tmp_path, demo_database, monkeypatch):
    monkeypatch.setattr(membership, "WORKER_TIMEOUT_SECONDS", 0.3)
    with start_cluster(tmp_path) as cluster:
        with pytest.raises(HashtagDBError, match="has had no running worker"):
            demo_database.rank(scheduler=cluster.address)
        cluster.add_workers(1, "--preload", "import hashtagdb; hashtagdb.__version__ = '0.0.1'")
        with pytest.raises(HashtagDBError, match=r"worker tcp://\S+ has version 0\.0\.1"):
            demo_database.memes(scheduler=cluster.address)


def test_error_names_unreachable_scheduler(demo_database, monkeypatch):
    monkeypatch.setattr(membership, "CONNECT_TIMEOUT_SECONDS", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(HashtagDBError, match=f"Cannot reach a Dask scheduler at {address}"):
            demo_database.rank(scheduler=address)
    with pytest.raises(HashtagDBError, match="Cannot reach a Dask scheduler at ftp:"):
        demo_database.rank(scheduler="ftp://127.0.0.1:1")
    with pytest.raises(HashtagDBError, match="Give scheduler too"):
        demo_database.rank(partitions=2)
