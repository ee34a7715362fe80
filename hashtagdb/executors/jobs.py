"""Jobs that any DuckDB instance can run, given the tables that they read."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from hashtagdb.engine.session import Engine, Session


@dataclass(frozen=True)
class Partition:
    """The followers with keys from `first_key` to `last_key`."""

    first_key: int
    last_key: int

    def intersect_partitions(self, others: list[Partition]) -> list[Partition]:
        """Return the non-empty intersections of this partition with `others`."""
        intersections = (
            Partition(max(self.first_key, each.first_key), min(self.last_key, each.last_key))
            for each in others
        )
        return [
            partition for partition in intersections if partition.first_key <= partition.last_key
        ]


def build_partitions(bounds: list[int]) -> list[Partition]:
    return [Partition(first, end - 1) for first, end in pairwise(sorted(set(bounds)))]


@dataclass(frozen=True)
class Job:
    """Work whose rows, over any partition of the followers, are those of the whole graph.

    Attributes:
        run: Returns the rows for one partition.
        graph: The view of edges that it reads. A worker holds only its own followers' rows.
        inputs: The other temporary tables that it reads.
    """

    run: Callable[[Session, Partition], pl.DataFrame]
    graph: str
    inputs: tuple[str, ...]


@dataclass(frozen=True)
class TagJob:
    """Work that treats each tag by itself and reads no graph.

    Attributes:
        inputs: The temporary tables that `run` reads. A worker gets only its own tags' rows.
        add_udfs: Registers on a worker the UDFs that `run` calls.
    """

    run: Callable[[Session], pl.DataFrame]
    inputs: tuple[str, ...]
    add_udfs: Callable[[Engine], None]
