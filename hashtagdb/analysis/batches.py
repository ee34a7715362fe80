"""Tags in batches, so that memory stays bounded and small tags share their queries."""

from collections.abc import Iterator

import polars as pl

from hashtagdb.engine.session import Session

# An exposure is one exposure interval joined to one follower.
MAX_BATCH_EXPOSURE_COUNT = 4_000_000
MAX_BATCH_TAG_COUNT = 4096
_BYTES_PER_EXPOSURE = 400  # bytes of the memory limit


def split_into_batches(
    session: Session,
    tags: pl.DataFrame,
    single_tag_threshold: float = float("inf"),
    max_tags: int | None = None,
) -> Iterator[tuple[list[int], float]]:
    """Yield the keys of each batch, and the fraction of the work before it.

    `tags` has the columns tag_key and exposure_count; without rows it gives one empty batch. Tags
    with at least `single_tag_threshold` exposures come first, one per batch. The others are
    batched in key order. `max_tags` defaults to `MAX_BATCH_TAG_COUNT`.
    """
    max_exposure_count = min(
        MAX_BATCH_EXPOSURE_COUNT, session.engine.memory_bytes // _BYTES_PER_EXPOSURE
    )
    keys: list[int] = []
    finished_count, batch_count, total_count = 0, 0, max(int(tags["exposure_count"].sum()), 1)
    is_small = pl.col("exposure_count") < single_tag_threshold
    for key, exposure_count in (
        tags.sort(is_small, "tag_key").select("tag_key", "exposure_count").rows()
    ):
        is_full = batch_count + exposure_count > max_exposure_count or len(keys) == (
            max_tags or MAX_BATCH_TAG_COUNT
        )
        if keys and (is_full or (len(keys) == 1 and batch_count >= single_tag_threshold)):
            yield keys, finished_count / total_count
            keys, finished_count, batch_count = [], finished_count + batch_count, 0
        keys.append(key)
        batch_count += exposure_count
    yield keys, finished_count / total_count
