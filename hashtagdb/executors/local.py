"""The executor that runs jobs in this process."""

import copy
from math import ceil, log2
from typing import Self

import polars as pl

from hashtagdb.engine.session import Session
from hashtagdb.executors.jobs import Job, Partition, TagJob, build_partitions


class Executor:
    """Runs jobs on the session that holds their inputs. `ClusterExecutor` sends them to workers."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.user_key_count = session.query_count(
            "select coalesce(max(user_key), 0) + 1 from _store.users"
        )

    def copy_for_session(self, session: Session) -> Self:
        """Return a copy of this executor for another thread, which uses `session`."""
        executor_copy = copy.copy(self)
        executor_copy.session = session
        return executor_copy

    def map_partitions(self, job: Job, partition_count: int = 1) -> pl.DataFrame:
        """Return the rows of `job` for all followers, in about `partition_count` partitions."""
        return pl.concat(
            job.run(self.session, partition) for partition in self._split_user_keys(partition_count)
        )

    def map_tags(self, job: TagJob) -> pl.DataFrame:
        """Return the rows of `job` for all tags of the batch."""
        return job.run(self.session)

    def _split_user_keys(self, count: int) -> list[Partition]:
        """Return about `count` partitions whose width is a power of two, like stored blocks."""
        max_width = ceil(self.user_key_count / count)
        width = max_width if count == 1 else 1 << round(log2(max_width))
        return build_partitions([*range(0, self.user_key_count, width), self.user_key_count])
