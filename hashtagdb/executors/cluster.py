"""Jobs on a Dask cluster, where each worker holds the edges of some of the followers.

Dask cannot rebuild data that a client sent, so the work of a lost worker is sent again from here.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import asdict, dataclass
from math import ceil
from typing import Any

import polars as pl
from distributed import Future, KilledWorker

from hashtagdb.engine.session import Session
from hashtagdb.errors import HashtagDBError
from hashtagdb.executors import remote
from hashtagdb.executors.jobs import Job, Partition, TagJob, build_partitions
from hashtagdb.executors.local import Executor
from hashtagdb.executors.membership import ClusterWorkers

MAX_PARTITION_EDGE_COUNT = 8_000_000  # the client holds one partition at a time
MAX_ATTEMPT_COUNT = 5
PAUSE_TIMEOUT_SECONDS = 10  # a worker often resumes after it has spilled


@dataclass(frozen=True)
class WorkerFuture:
    """A partition's edges or a task's result, and the worker that has or will have it."""

    worker: str
    future: Future


class ClusterExecutor(Executor):
    def __init__(
        self, session: Session, cluster_workers: ClusterWorkers, partitions: int | None
    ) -> None:
        super().__init__(session)
        self._cluster_workers = cluster_workers
        self._requested_partition_count = partitions
        self._placements: dict[str, dict[Partition, WorkerFuture | None]] = {}
        self._placement_lock = threading.Lock()
        self._run_with_retries(lambda _workers: [])  # validate the cluster before any work

    def map_partitions(self, job: Job, partition_count: int = 1) -> pl.DataFrame:
        inputs, memory_partitions = (
            self._fetch_tables(job.inputs),
            self._split_user_keys(partition_count),
        )

        def submit_tasks(workers: list[str]) -> list[WorkerFuture]:
            placements = self._place_partitions(job.graph, workers)
            sent = {
                each: self._send_data(inputs, each)
                for each in {h.worker for h in placements.values()}
            }
            return [
                self._submit_task(
                    placement.worker,
                    remote.run_partition_job,
                    job,
                    sent[placement.worker],
                    placement.future,
                    partition.intersect_partitions(memory_partitions),
                )
                for partition, placement in placements.items()
            ]

        return pl.concat(self._run_with_retries(submit_tasks))

    def map_tags(self, job: TagJob) -> pl.DataFrame:
        inputs = self._fetch_tables(job.inputs)
        tags = self.session.count_rows("batch")

        def submit_tasks(workers: list[str]) -> list[WorkerFuture]:
            count = min(max(tags, 1), len(workers))
            return [
                self._submit_task(
                    worker,
                    remote.run_tag_job,
                    job,
                    self._send_data(_select_worker_tags(inputs, worker_index, count), worker),
                )
                for worker_index, worker in enumerate(workers[:count])
            ]

        return pl.concat(self._run_with_retries(submit_tasks))

    def _run_with_retries(
        self, submit_tasks: Callable[[list[str]], list[WorkerFuture]]
    ) -> list[pl.DataFrame]:
        """Return each task's rows. If a worker is lost, resubmit all tasks to the others."""
        for _ in range(MAX_ATTEMPT_COUNT):
            try:
                tasks = submit_tasks(self._cluster_workers.wait_for_workers(self._report_waiting))
                return [self._wait_for_rows(task) for task in tasks]
            except (CancelledError, KilledWorker, OSError) as error:
                loss = error
                if self._cluster_workers.client.status != "running":
                    break
        raise HashtagDBError(
            f"The cluster at {self._cluster_workers.address} keeps losing its workers or its"
            f" scheduler ({loss!r}). Their logs say why. If it is memory, add workers or"
            " partitions."
        ) from loss

    def _wait_for_rows(self, task: WorkerFuture) -> pl.DataFrame:
        last_running_at = time.monotonic()
        while not task.future.done():
            self.session.engine.stop_if_cancelled()
            with suppress(TimeoutError):
                task.future.exception(timeout=0.3)
            if task.future.done():
                break
            # A task that is pinned to a retired or paused worker would wait for ever.
            if task.worker not in self._cluster_workers.client.nthreads():
                raise CancelledError(f"{task.worker} has left")
            running_workers = self._cluster_workers.list_running_workers()
            if task.worker in running_workers or self._is_executing(task.worker):
                last_running_at = time.monotonic()
            elif time.monotonic() - last_running_at > PAUSE_TIMEOUT_SECONDS:
                raise CancelledError(f"{task.worker} is paused")
        return pl.DataFrame(task.future.result())

    def _is_executing(self, worker: str) -> bool:
        """Return whether `worker` is executing a task. A pause does not stop one that has begun."""
        return bool(self._cluster_workers.client.call_stack().get(worker))

    def _place_partitions(self, graph: str, workers: list[str]) -> dict[Partition, WorkerFuture]:
        """Send each partition that no running worker holds to the worker that holds the fewest."""
        with self._placement_lock:
            self.session.build_relations(graph)
            if graph not in self._placements:
                self._placements[graph] = dict.fromkeys(
                    self._balance_partitions(graph, len(workers))
                )
            placements = self._placements[graph]
            available = {
                partition: placement
                for partition, placement in placements.items()
                if placement
                and placement.worker in workers
                and placement.future.status == "finished"
            }
            for partition in [each for each in placements if each not in available]:
                partition_counts = Counter(placement.worker for placement in available.values())
                worker = min(workers, key=partition_counts.__getitem__)
                edges = self.session.query_arrow(
                    f"from {graph} where follower_key between $first_key and $last_key",
                    **asdict(partition),
                )
                placements[partition] = available[partition] = WorkerFuture(
                    worker, self._send_data(edges, worker)
                )
            return available

    def _balance_partitions(self, graph: str, worker_count: int) -> list[Partition]:
        """Return ranges of followers with about the same number of edges."""
        session = self.session
        session.bind_relation("partitioned_edges", graph)
        session.set_parameters(user_key_count=self.user_key_count)
        session.build_relations("follower_ranges")
        edges = session.query_count("select coalesce(sum(edges), 0) from follower_ranges")
        count = self._requested_partition_count or worker_count * max(
            ceil(edges / worker_count / MAX_PARTITION_EDGE_COUNT), 1
        )
        starts = session.fetch_frame("partition_starts", partitions=count)["first_key"]
        return build_partitions([0, *starts[1:], self.user_key_count])

    def _fetch_tables(self, names: tuple[str, ...]) -> remote.Tables:
        return {name: self.session.fetch_arrow(name) for name in names}

    def _send_data(self, data: object, worker: str) -> Future:
        try:
            [future] = self._cluster_workers.client.scatter([data], workers=[worker], hash=False)
        except KeyError as error:  # the scheduler's answer for a worker that it has just lost
            raise CancelledError(f"{worker} has left") from error
        return future

    def _submit_task(
        self, worker: str, function: Callable[..., Any], *arguments: object
    ) -> WorkerFuture:
        """Submit a task pinned to `worker`, or Dask would copy partitions to balance the load."""
        client = self._cluster_workers.client
        return WorkerFuture(
            worker, client.submit(function, *arguments, workers=[worker], pure=False)
        )

    def _report_waiting(self) -> None:
        self.session.engine.stop_if_cancelled()
        self.session.engine.report("Waiting for a Dask worker", None)


def _select_worker_tags(
    tables: remote.Tables, worker_index: int, worker_count: int
) -> remote.Tables:
    """Return the rows of one worker's tags, round robin. Tables without tag_index stay whole."""
    return {
        name: rows.filter(rows["tag_index"].to_numpy() % worker_count == worker_index)
        if "tag_index" in rows.column_names
        else rows
        for name, rows in tables.items()
    }
