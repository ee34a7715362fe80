"""Fitting the continuous-time model, a batch of tags at a time, so that memory stays bounded."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import polars as pl

from hashtagdb.analysis.batches import split_into_batches
from hashtagdb.engine.session import Session
from hashtagdb.executors import Executor, Job, Partition
from hashtagdb.spread.continuous_udfs import start_importing_kernels

MAX_ADOPTERS = 20_000  # a tag with more is fitted on a sample of the users
MAX_TESTED_LINKS = 100_000
MAX_BATCH_TAGS = 50_000
ALL_USERS = 1 << 30  # the draw_limit of a sample that holds every user
_ATTRIBUTION_INPUTS = ("fitted_adoptions", "fitted_exposures", "fitted_chains", "direct_credits")
_POOLED_KERNEL_QUERIES = {
    "delay_kernel": "pooled_kernel",
    "repost_kernel": "pooled_repost_kernel",
}


@dataclass(frozen=True)
class ContinuousModel:
    """The steps of a fit. They need `staging.set_model_parameters` and `staging.bind_graph`."""

    executor: Executor
    seed: int
    sample_rate: float
    fold: int = 0  # 1 swaps the two halves of the users, so that its samples are disjoint from 0's

    @property
    def session(self) -> Session:
        return self.executor.session

    def fetch_tag_samples(self, tag_keys: list[int] | None = None) -> pl.DataFrame:
        """Set the model's parameters, and return `tag_samples` for all tags or for `tag_keys`."""
        start_importing_kernels()
        session = self.session
        session.execute("set variable _hashtagdb_seed = $seed", seed=self.seed)
        session.execute("set variable _hashtagdb_fold = $fold", fold=self.fold)
        session.execute_file("statements/continuous_macros")
        step_us = session.query_count("select epoch_us(step_interval) from settings")
        session.set_parameters(
            step_us=step_us,
            sample_rate=self.sample_rate,
            min_tag_key=min(tag_keys or [0]),
            max_tag_key=max(tag_keys or [2**31 - 1]),
            max_adopters=MAX_ADOPTERS,
            max_links=MAX_TESTED_LINKS,
        )
        samples = session.fetch_frame("tag_samples")
        return samples if tag_keys is None else samples.filter(pl.col("tag_key").is_in(tag_keys))

    def select_tags(self, tags: pl.DataFrame) -> None:
        """Restrict `user_activity` and `model_edges` to these rows of `tag_samples`."""
        self.session.register_table("fitted_tags", tags)

    def fit_tags(
        self, tags: pl.DataFrame, settings: Mapping[str, Any] | None = None
    ) -> dict[str, list[float]]:
        """Build `tag_tests`, `tag_fits`, `repost_fits` and `tag_estimates`, after `select_tags`.

        Returns:
            The shapes `delay_kernel` and `repost_kernel`, towards which the fits were shrunk. They
            are those in the `settings` of an earlier run, or else pooled over `tags`.
        """
        session = self.session
        for is_first in self._iterate_batches(
            tags, f"Counting the exposures of {len(tags):,} tags"
        ):
            for name in ("source_weights", "tag_tests", "fit_inputs", "repost_inputs"):
                session.append_rows(name, is_first)
        session.engine.report(f"Fitting {len(tags):,} tags", None)
        kernels = {
            name: (settings or {}).get(name) or session.fetch_row(query)[name] or []
            for name, query in _POOLED_KERNEL_QUERIES.items()
        }
        session.set_parameters(**kernels)
        # Later updates of tag_tests and user_activity must not affect the fits.
        session.build_relations("tag_estimates")
        return kernels

    def retest_sampled_tags(self) -> None:
        """After `fit_tags`, repeat the timing test of tags whose sample held too few links.

        This replaces `model_edges` and the relations of the last batch.
        """
        session = self.session
        tags = session.fetch_frame("retested_tags")
        if tags.is_empty():
            return
        session.engine.report(f"Testing {len(tags):,} large tag(s)", None)
        session.execute_file("statements/restrict_posters", draw_limit=tags["draw_limit"].max())
        session.drop_relations(["model_edges"])
        session.set_parameters(follower_limit=0)  # so sample_posts holds only the sampled users
        for draw_limit in sorted({*tags["draw_limit"]}):
            session.set_parameters(draw_limit=draw_limit, edge_limit=draw_limit)
            for tag_keys, _ in split_into_batches(session, tags.filter(draw_limit=draw_limit)):
                _select_batch(Executor(session), tag_keys, edge_limit=draw_limit)
                session.execute_file("statements/update_timing_tests")

    def count_all_exposures(self, tags: pl.DataFrame) -> None:
        """Replace the sampled `fitted_*` relations by those of all users."""
        unsampled_tags = tags.with_columns(
            exposure_count=pl.col("exposure_count") * (ALL_USERS // pl.col("draw_limit")),
            draw_limit=ALL_USERS,
        )
        for _ in self._iterate_batches(
            unsampled_tags, f"Tracing the adoptions of {len(tags):,} tag(s)"
        ):
            pass

    def _iterate_batches(self, tags: pl.DataFrame, activity: str) -> Iterator[bool]:
        """Select each batch in turn, and yield whether it is the first. There is at least one."""
        session, is_first = self.session, True
        total_count, finished_count = max(int(tags["exposure_count"].sum()), 1), 0
        for draw_limit, uses_graph in sorted({*tags["draw_limit", "uses_graph"].rows()}) or [
            (ALL_USERS, True)
        ]:
            edge_limit = draw_limit * uses_graph
            session.set_parameters(
                draw_limit=draw_limit,
                edge_limit=edge_limit,
                follower_limit=edge_limit,
                stratum_limit=edge_limit,
            )
            sampled = tags.filter(draw_limit=draw_limit, uses_graph=uses_graph)
            exposure_count = int(sampled["exposure_count"].sum())
            for tag_keys, fraction in split_into_batches(session, sampled, max_tags=MAX_BATCH_TAGS):
                session.engine.report(
                    activity, (finished_count + fraction * exposure_count) / total_count
                )
                _select_batch(self.executor, tag_keys, edge_limit)
                for name in _ATTRIBUTION_INPUTS:
                    session.append_rows(name, is_first)
                yield is_first
                is_first = False
            finished_count += exposure_count


def _select_batch(executor: Executor, tag_keys: list[int], edge_limit: int) -> None:
    """Make `tag_keys` the current batch, and gather its `adopter_edges` with `executor`."""
    executor.session.set_parameters(tag_keys=tag_keys)
    inputs = ("sample_adopters", "tag_posters")
    job = Job(partial(_find_adopter_edges, edge_limit), "model_edges", inputs)
    executor.session.register_table("adopter_edges", executor.map_partitions(job))


def _find_adopter_edges(edge_limit: int, session: Session, partition: Partition) -> pl.DataFrame:
    return session.fetch_frame(
        "partition_adopter_edges", edge_limit=edge_limit, **asdict(partition)
    )
