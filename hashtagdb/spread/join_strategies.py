"""Three ways to compute `exposure_transitions` for one partition of the followers."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace

import polars as pl

from hashtagdb.engine.session import Session
from hashtagdb.executors import Partition

BLOCK_USER_COUNT = 1 << 20  # the largest key range that DuckDB joins by array lookup
INPUTS = (
    "bounds",
    "settings",
    "edge_exceptions",
    "exposure_intervals",
    "adoption_events",
    "hubs",
    "hub_intervals",
)


@dataclass(frozen=True)
class BatchDimensions:
    """The properties of a batch that determine its blocks and the types of its sort keys."""

    tag_count: int
    step_count: int
    user_key_count: int
    is_k_monotonic: bool


JoinStrategy = Callable[[BatchDimensions, Session, Partition], pl.DataFrame]


def run_hash_join(
    dimensions: BatchDimensions, session: Session, partition: Partition
) -> pl.DataFrame:
    """Join every exposure interval to every follower in `partition`."""
    _set_sort_keys(session, partition, dimensions)
    return session.fetch_frame("hash_join_transitions", **asdict(partition))


def run_block_join(
    dimensions: BatchDimensions, session: Session, partition: Partition
) -> pl.DataFrame:
    """Join the intervals of a single tag in blocks of `BLOCK_USER_COUNT` followees."""
    _set_sort_keys(session, partition, dimensions)
    session.set_parameters(**asdict(partition))
    session.execute_file("statements/block_exposures")
    blocks = " union all ".join(
        f"from block_exposures({first_key}, {first_key + BLOCK_USER_COUNT - 1}, "
        f"{partition.first_key}, {partition.last_key})"
        for first_key in range(0, dimensions.user_key_count, BLOCK_USER_COUNT)
    )
    session.register_view("partition_exposures", blocks)
    return session.fetch_frame("block_join_transitions")


def run_hub_aggregation(
    dimensions: BatchDimensions, session: Session, partition: Partition
) -> pl.DataFrame:
    """Add each hub's intervals once per follower group, and join only the other intervals."""
    session.set_parameters(tag_count=dimensions.tag_count, **asdict(partition))
    index_count = dimensions.tag_count + session.count_rows("follower_groups")
    group_dimensions = replace(dimensions, tag_count=index_count, is_k_monotonic=False)
    _set_sort_keys(session, partition, group_dimensions)
    return session.fetch_frame("hub_aggregation_transitions")


def _set_sort_keys(session: Session, partition: Partition, dimensions: BatchDimensions) -> None:
    """Set the variables that `events` reads. DuckDB sorts keys of up to 6 bytes a third faster."""
    key_range = partition.last_key - partition.first_key
    user_bits = key_range.bit_length() if dimensions.tag_count > 1 else 31
    sort_key_type = "uinteger" if dimensions.tag_count << user_bits <= 1 << 32 else "bigint"
    event_key_type = "smallint" if 4 * (dimensions.step_count + 2) < 1 << 15 else "integer"
    session.execute(
        f"set variable _hashtagdb_user_bits = {user_bits};"
        f"set variable _hashtagdb_sort_key = 0::{sort_key_type};"
        f"set variable _hashtagdb_event_key = 0::{event_key_type};"
        f"set variable _hashtagdb_k_only_rises = {dimensions.is_k_monotonic}"
    )
