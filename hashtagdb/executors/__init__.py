"""Where the heavy queries run: in this process, or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from hashtagdb.engine.session import Session
from hashtagdb.errors import HashtagDBError
from hashtagdb.executors.jobs import Job, Partition, TagJob
from hashtagdb.executors.local import Executor
lazy from hashtagdb.executors import cluster, membership  # Dask is slow to import

__all__ = ["Executor", "Job", "Partition", "TagJob", "open_executor"]


@contextmanager
def open_executor(
    session: Session, scheduler: str | None, partitions: int | None
) -> Iterator[Executor]:
    if scheduler is None:
        yield Executor(session)
        return
    if find_spec("distributed") is None:
        raise HashtagDBError(
            "scheduler needs the cluster extra. In your clone of hashtagdb, run:\n"
            '    pip install ".[cluster]"\n'
            'or, anywhere: pip install "dask[distributed]"'
        )
    with membership.connect_to_cluster(scheduler) as cluster_workers:
        yield cluster.ClusterExecutor(session, cluster_workers, partitions)
