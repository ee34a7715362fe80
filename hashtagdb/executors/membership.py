"""The connection to a Dask scheduler, and its running workers with matching code."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module

from distributed import Client

from hashtagdb import build
from hashtagdb.errors import HashtagDBError

CONNECT_TIMEOUT_SECONDS = 4
WORKER_TIMEOUT_SECONDS = 60  # a batch queue may be slow to start one


class ClusterWorkers:
    """The workers of one cluster, which may come and go."""

    def __init__(self, client: Client, address: str) -> None:
        self.client = client
        self.address = address
        self._checked: set[str] = set()

    def wait_for_workers(self, on_wait: Callable[[], None]) -> list[str]:
        """Wait for at least one running worker, and return the addresses of all of them."""
        deadline = time.monotonic() + WORKER_TIMEOUT_SECONDS
        while not (workers := self.list_running_workers()):
            if time.monotonic() > deadline:
                raise HashtagDBError(
                    f"The scheduler at {self.address} has had no running worker for"
                    f" {WORKER_TIMEOUT_SECONDS} s. Dask pauses a worker that is short of"
                    f" memory. Start more with: dask worker {self.address}"
                )
            on_wait()
            time.sleep(0.1)
        if unchecked_workers := [*{*workers} - self._checked]:
            self._require_matching_code(unchecked_workers)
        return workers

    def list_running_workers(self) -> list[str]:
        """Return the addresses of the workers that accept data: not paused, and not closing."""
        addresses = self.client.nthreads()  # raises if the scheduler is lost, unlike the next call
        workers = self.client.scheduler_info().get("workers", {})
        return sorted(
            each for each in addresses if workers.get(each, {}).get("status") == "running"
        )

    def _require_matching_code(self, workers: list[str]) -> None:
        # A lambda travels as its code, so it also runs where hashtagdb is missing or older.
        labels = self.client.run(
            lambda: import_module("hashtagdb.build").label(), workers=workers, on_error="return"
        )
        for worker, label in labels.items():
            if isinstance(label, OSError):
                raise label  # the worker has just gone
            if label != build.label():
                has = f"version {label}" if isinstance(label, str) else f"no usable one ({label})"
                raise HashtagDBError(
                    f"This is hashtagdb version {build.label()}, but the worker {worker} has {has}."
                    " Install the same version on the scheduler and all workers, and restart them."
                )
        self._checked.update(labels)


@contextmanager
def connect_to_cluster(address: str) -> Iterator[ClusterWorkers]:
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HashtagDBError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Give the address that"
            " `dask scheduler` prints, such as tcp://host:8786."
        ) from error
    try:
        yield ClusterWorkers(client, address)
    finally:
        client.close()
