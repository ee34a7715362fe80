"""What runs on a Dask worker: a job's SQL, in a DuckDB of its own that holds only its inputs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl
import pyarrow as pa
from distributed import get_worker

from hashtagdb.engine import resources, storage
from hashtagdb.engine.session import Engine, Session
from hashtagdb.executors.jobs import Job, Partition, TagJob

Tables = dict[str, pa.Table]

# One task has all of a worker's threads and its share of memory, so the next must wait.
_TASK_LOCK = threading.Lock()


def run_partition_job(
    job: Job, inputs: Tables, edges: pa.Table, partitions: list[Partition]
) -> pa.Table:
    with _open_worker_session(inputs) as session:
        session.cursor.register("worker_edges", edges)  # not copied, as every job reads it again
        session.register_view(job.graph, "from worker_edges")
        return pl.concat(job.run(session, partition) for partition in partitions).to_arrow()


def run_tag_job(job: TagJob, inputs: Tables) -> pa.Table:
    with _open_worker_session(inputs) as session:
        job.add_udfs(session.engine)
        return job.run(session).to_arrow()


@contextmanager
def _open_worker_session(inputs: Tables) -> Iterator[Session]:
    worker = get_worker()
    # Dask restarts a worker that nears its limit, so DuckDB must spill well before that.
    memory = worker.memory_manager.memory_limit
    with _TASK_LOCK, storage.open_database(None, read_only=False) as connection:
        connection.execute("set temp_directory = ?", [worker.local_directory])
        resources.apply_limits(
            connection, f"{memory // 2}B" if memory else None, worker.state.nthreads
        )
        with Engine(connection, read_only=False, on_progress=None).session() as session:
            for name, rows in inputs.items():
                session.register_table(name, rows)
            yield session
