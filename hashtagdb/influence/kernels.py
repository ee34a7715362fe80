"""The UDFs that score users, for a user's connection and for a cluster's workers."""

import pyarrow as pa

from hashtagdb.engine.session import Engine
lazy from hashtagdb.udfs import influence_arrow  # SciPy is slow to import

_POSTS = "struct(poster integer, time bigint)[]"
_LINKS = "struct(source integer, target integer)[]"
_BINS = "struct(slots integer, widths integer[], oversample integer)"
_TIMESCALE = 'struct(period bigint, spacing bigint, "window" bigint)'
_ESTIMATES = (
    "struct(bits double, p_value double, responses bigint, expected double, window_us bigint)[]"
)


def add_kernels(engine: Engine) -> None:
    stop = engine.stop_if_cancelled

    def sum_entropies(posts: pa.ChunkedArray, bins: pa.ChunkedArray) -> pa.Array:
        return influence_arrow.compute_te_totals(posts, bins, engine.threads, stop)

    def list_pair_entropies(
        posts: pa.ChunkedArray, bins: pa.ChunkedArray, top: pa.ChunkedArray
    ) -> pa.Array:
        return influence_arrow.compute_te_pairs(posts, bins, top, stop)

    def estimate_users(
        posts: pa.ChunkedArray, links: pa.ChunkedArray, scale: pa.ChunkedArray
    ) -> pa.Array:
        return influence_arrow.compute_effective_te(
            posts, links, scale, False, engine.threads, stop
        )

    def estimate_links(
        posts: pa.ChunkedArray, links: pa.ChunkedArray, scale: pa.ChunkedArray
    ) -> pa.Array:
        return influence_arrow.compute_effective_te(posts, links, scale, True, engine.threads, stop)

    def rank_nodes(sizes: pa.ChunkedArray, links: pa.ChunkedArray) -> pa.Array:
        return influence_arrow.compute_pageranks(sizes, links, stop)

    pairs = "struct(source integer, target integer, bits double)[]"
    engine.add_udf("te", sum_entropies, [_POSTS, _BINS], "struct(bits double)[]")
    engine.add_udf("te_pairs", list_pair_entropies, [_POSTS, _BINS, "bigint"], pairs)
    engine.add_udf("effective_te", estimate_users, [_POSTS, _LINKS, _TIMESCALE], _ESTIMATES)
    engine.add_udf("effective_te_pairs", estimate_links, [_POSTS, _LINKS, _TIMESCALE], _ESTIMATES)
    engine.add_udf("pagerank", rank_nodes, ["bigint", _LINKS], "struct(rank double)[]")
