"""Fitting a discrete model, a batch of tags at a time, so that memory stays bounded."""

from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import polars as pl

from hashtagdb.analysis.batches import split_into_batches
from hashtagdb.engine.session import Session
from hashtagdb.executors import Executor
from hashtagdb.spread import counting
from hashtagdb.spread.options import RankOptions

_MIN_CONCURRENT_MEMORY_BYTES = 1_500_000_000

Batch = tuple[list[int], float]


def fit_batches(executor: Executor, tags: pl.DataFrame, options: RankOptions) -> pl.DataFrame:
    """Return the rows of `fits` for `tags`, which are rows of `tag_sizes`."""
    session, engine = executor.session, executor.session.engine
    pending = deque(split_into_batches(session, tags, counting.get_block_join_threshold(executor)))

    def fit_pending_batches(thread_session: Session) -> list[pl.DataFrame]:
        thread_executor, fits = executor.copy_for_session(thread_session), []
        try:
            while batch := _pop_batch(pending):
                tag_keys, progress_fraction = batch
                engine.report(f"Fitting {len(tags):,} tags", progress_fraction)
                thread_session.set_parameters(tag_keys=tag_keys)
                counting.count_exposures(thread_executor, options)
                fits.append(thread_session.fetch_frame("fits", delta=options.delta))
        finally:
            pending.clear()  # after an error, the other thread stops too
        return fits

    # Most of a batch is single-threaded, so process two batches concurrently.
    with ExitStack() as stack:
        sessions = [session]
        if (
            len(pending) > 2
            and engine.threads > 1
            and engine.memory_bytes >= _MIN_CONCURRENT_MEMORY_BYTES
        ):
            sessions.append(stack.enter_context(session.clone()))
        with ThreadPoolExecutor(len(sessions)) as pool:
            return pl.concat(
                frame for fits in pool.map(fit_pending_batches, sessions) for frame in fits
            )


def _pop_batch(pending: deque[Batch]) -> Batch | None:
    try:
        return pending.popleft()
    except IndexError:
        return None
