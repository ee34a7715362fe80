"""Join strategy selection and exposure counts for a batch of tags under a discrete model."""

from functools import partial
from math import ceil

from hashtagdb.executors import Executor, Job
from hashtagdb.spread import join_strategies
from hashtagdb.spread.options import RankOptions

MAX_PARTITION_EXPOSURE_COUNT = 14_000_000
MIN_BLOCK_JOIN_EXPOSURE_COUNT = 1_000_000
MIN_AVOIDED_SHARE = 0.4  # of the exposures, for hub aggregation to outweigh its lookups
_BYTES_PER_EXPOSURE = 300


def get_block_join_threshold(executor: Executor) -> int:
    """Return the exposure count from which a tag gets a batch of its own and the block join."""
    return max(2 * executor.user_key_count, MIN_BLOCK_JOIN_EXPOSURE_COUNT)


def count_exposures(executor: Executor, options: RankOptions) -> None:
    """Register `exposure_transitions`, the input of `cells`, for the current batch."""
    session, user_key_count = executor.session, executor.user_key_count
    cost = session.fetch_row("cost_estimate")
    exposure_count, partition_count = cost["exposure_count"], 1
    allows_block_join = cost["tag_count"] == 1 and options.model != "ipsi+s"
    if cost["avoided_exposure_count"] > MIN_AVOIDED_SHARE * exposure_count:
        strategy: join_strategies.JoinStrategy = join_strategies.run_hub_aggregation
        exposure_count -= cost["avoided_exposure_count"]
    elif allows_block_join and exposure_count >= get_block_join_threshold(executor):
        strategy = join_strategies.run_block_join
        partition_count = ceil(user_key_count / join_strategies.BLOCK_USER_COUNT)
    else:
        strategy = join_strategies.run_hash_join
    max_exposure_count = min(
        MAX_PARTITION_EXPOSURE_COUNT, session.engine.memory_bytes // _BYTES_PER_EXPOSURE
    )
    partition_count = max(partition_count, ceil(exposure_count / max_exposure_count))
    dimensions = join_strategies.BatchDimensions(
        cost["tag_count"], cost["step_count"], user_key_count, options.model == "ipsi"
    )
    job = Job(partial(strategy, dimensions), "edges", join_strategies.INPUTS)
    session.register_table("exposure_transitions", executor.map_partitions(job, partition_count))
