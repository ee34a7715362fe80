"""The parameters and bindings that the relations of all spread models depend on."""

from collections.abc import Iterator

import polars as pl

from hashtagdb.analysis.batches import split_into_batches
from hashtagdb.analysis.scope import Scope, require_duration, require_posters_in_graph
from hashtagdb.engine.session import Session
from hashtagdb.errors import HashtagDBError
from hashtagdb.spread.options import RankOptions

MIN_HUB_FOLLOWER_COUNT = 20_000
NO_EDGES = (
    "There is no follow graph, and no reposts, replies or quotes to infer one from. Spread can only"
    " be seen along edges: load them with --follows, as a table of follower and followee."
)


def set_model_parameters(session: Session, options: RankOptions) -> None:
    """Set the parameters of `settings`: the step and the model."""
    session.set_parameters(
        step=require_duration(session, "step", options.step),
        model="ipsi+" if options.is_continuous else options.model,
        lookback=options.lookback,
        paper=options.paper,
    )
    session.build_relations("settings")  # raises if an option is invalid


def bind_graph(scope: Scope) -> bool:
    """Bind `edges` to the loaded or the inferred graph. Return whether an edge or repost exists."""
    session = scope.session
    session.set_parameters(min_followers=MIN_HUB_FOLLOWER_COUNT)
    session.bind_relation(
        "edges", "filtered_follows" if scope.contents.follows else "inferred_edges"
    )
    _build_degrees(session)
    inferred_edge_count = session.count_rows("inferred_edges")
    has_reposts = session.count_rows("export_properties", "has_reposts")
    return bool(scope.contents.follows or inferred_edge_count or has_reposts)


def require_graph(scope: Scope) -> None:
    if not bind_graph(scope):
        raise HashtagDBError(NO_EDGES)
    if scope.contents.follows:
        require_posters_in_graph(scope.session)


def fetch_tag_sizes(session: Session) -> pl.DataFrame:
    """Return `tag_sizes` for all tags. It needs `bind_graph`."""
    session.set_parameters(only_tag=None)
    session.build_relations("tag_sizes")
    return session.query_frame("select * exclude (aggregated_hubs) from tag_sizes")


def iterate_batches(session: Session, tags: pl.DataFrame, activity: str) -> Iterator[list[int]]:
    """Make each batch of `tags`, rows of `tag_sizes`, the current one and yield its keys."""
    for tag_keys, progress_fraction in split_into_batches(session, tags):
        session.engine.report(activity, progress_fraction)
        session.set_parameters(tag_keys=tag_keys)
        yield tag_keys


def _build_degrees(session: Session) -> None:
    """Build `degrees` with an array for its grouping by user key, which is twice as fast."""
    array_bits = (session.engine.memory_bytes // session.engine.threads // 256).bit_length() - 1
    session.execute("set session perfect_ht_threshold = $bits", bits=min(array_bits, 23))
    session.build_relations("degrees")
    session.execute("reset session perfect_ht_threshold")
