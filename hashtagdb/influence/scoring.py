"""Scoring the members of some tags: each trial in turn, a batch of tags at a time."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

import polars as pl

from hashtagdb.analysis.batches import split_into_batches
from hashtagdb.analysis.scope import Scope, require_duration, require_posters_in_graph
from hashtagdb.engine.session import Session
from hashtagdb.errors import HashtagDBError
from hashtagdb.executors import Executor, Job, Partition, TagJob
from hashtagdb.influence.kernels import add_kernels
from hashtagdb.influence.options import MemeOptions
from hashtagdb.spread.attribution import attribute_adoptions
from hashtagdb.spread.options import RankOptions

_KERNEL_INPUTS = {
    "te": ("bounds", "trial_posts", "posters"),
    "effective-te": ("bounds", "extent", "trial_posts", "posters", "member_links"),
}


def resolve_method(scope: Scope, options: MemeOptions) -> str:
    """Stage what the methods read, and return the method that the data allows."""
    session, method = scope.session, options.preferred_method
    has_responses = session.count_rows("responders") > 0
    uses_graph_only = method == "effective-te" and not has_responses
    if method == "followers":
        uses_graph_only = not session.count_rows("follower_totals", "is_reported")
        if uses_graph_only and not scope.contents.follows:
            raise HashtagDBError(
                "The method followers needs a follow graph or follower counts, and there are none."
                " Load them with --follows or --followers-column."
            )
    if method in ("pagerank", "diffusion") and not has_responses:
        raise HashtagDBError(
            f"The method {method} needs reposts or replies whose parent's author is known, and"
            " there are none. Load them with --parent-column or --parent-user-column."
        )
    if options.method in (None, "effective-te") and not (scope.contents.follows or has_responses):
        return "te"
    if uses_graph_only:
        session.bind_relation("edges", "filtered_follows")
        session.define_view("degrees")
        require_posters_in_graph(session)
    return method


def fetch_tag_sizes(session: Session, min_posts: int, tags: list[str] | None) -> pl.DataFrame:
    return session.fetch_frame("influence_tag_sizes", min_posts=min_posts, tags=tags)


def iterate_scored_batches(
    scope: Scope, options: MemeOptions, method: str, tags: pl.DataFrame
) -> Iterator[int]:
    """Stage `user_scores` for each trial and batch of `tags`, and yield the trial's number."""
    session, trials = scope.session, options.trial_count
    values = build_kernel_parameters(session, options, method)
    if method == "attributed":
        model = RankOptions.from_shared(options)
        adoptions = attribute_adoptions(scope, model, tags["tag_key"].to_list())
        session.register_table("attributed_adoptions", adoptions)
    for trial in range(trials):
        select_trial(session, options, trial)
        for tag_keys, done in split_into_batches(session, tags):
            session.engine.report(
                f"Scoring the users of {len(tags):,} tags", (trial + done) / trials
            )
            select_posters(scope.executor, options, method, tag_keys)
            _register_scores(scope.executor, method, values)
            yield trial


def select_trial(session: Session, options: MemeOptions, trial: int) -> None:
    session.set_parameters(sample=options.sample, seed=options.seed, trial=trial)


def select_posters(
    executor: Executor, options: MemeOptions, method: str, tag_keys: list[int]
) -> None:
    session = executor.session
    session.set_parameters(tag_keys=tag_keys, min_posts=options.get_min_posts(method))
    if method == "effective-te":
        links = executor.map_partitions(Job(_find_member_links, "audience_links", ("posters",)))
        session.register_table("member_links", links)


def build_kernel_parameters(
    session: Session, options: MemeOptions, method: str
) -> dict[str, object]:
    """The values that this method's SQL binds."""
    window = require_duration(session, "response_window", options.response_window)
    if method == "te":
        return {name: getattr(options, name) for name in ("slots", "widths", "oversample")}
    return {"response_window": window} if method == "effective-te" else {}


def _find_member_links(session: Session, partition: Partition) -> pl.DataFrame:
    return session.fetch_frame("member_links", **asdict(partition))


def _register_scores(executor: Executor, method: str, values: dict[str, object]) -> None:
    run = partial(_compute_scores, method=method, values=values)
    if inputs := _KERNEL_INPUTS.get(method):
        scores = executor.map_tags(TagJob(run, inputs, add_kernels))
    else:  # the baselines cost less than sending their inputs would
        scores = run(executor.session)
    executor.session.register_table("scores", scores)


def _compute_scores(session: Session, method: str, values: dict[str, object]) -> pl.DataFrame:
    return session.fetch_frame(f"{method.replace('-', '_')}_scores", **values)
