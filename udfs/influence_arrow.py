"""Adapters between DuckDB's Arrow batches, one row per tag, and the influence kernels.

Users are numbered from 0 within their tag. Each adapter returns one list of structs per row.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hashtagdb.udfs import effective_entropy as effective
from hashtagdb.udfs import entropy
from hashtagdb.udfs.arrays import Ints
from hashtagdb.udfs.pagerank import compute_pagerank

CancellationCheck = Callable[[], None]
Fields = dict[str, NDArray[Any]]
Pairs = tuple[Ints, Ints]


def compute_te_totals(
    posts: pa.ChunkedArray,
    options: pa.ChunkedArray,
    threads: int,
    stop_if_cancelled: CancellationCheck,
) -> pa.Array:
    def score_users(tag_posts: Pairs, bins: dict[str, Any]) -> Fields:
        return {
            "bits": entropy.compute_total_entropies(
                *tag_posts, entropy.Bins(**bins), threads, stop_if_cancelled
            )
        }

    return _build_struct_lists(
        map(score_users, _split_pairs(posts), options.to_pylist(), strict=True)
    )


def compute_te_pairs(
    posts: pa.ChunkedArray,
    options: pa.ChunkedArray,
    top: pa.ChunkedArray,
    stop_if_cancelled: CancellationCheck,
) -> pa.Array:
    def score_pairs(tag_posts: Pairs, bins: dict[str, Any], count: int) -> Fields:
        pairs = entropy.find_strongest_pairs(
            *tag_posts, entropy.Bins(**bins), count, stop_if_cancelled
        )
        return dict(zip(("source", "target", "bits"), pairs, strict=True))

    return _build_struct_lists(
        map(score_pairs, _split_pairs(posts), options.to_pylist(), top.to_pylist(), strict=True)
    )


def compute_effective_te(
    posts: pa.ChunkedArray,
    links: pa.ChunkedArray,
    options: pa.ChunkedArray,
    is_per_link: bool,
    threads: int,
    stop_if_cancelled: CancellationCheck,
) -> pa.Array:
    """Return one struct per link if `is_per_link`, or else per user, pooled over their links."""

    def estimate_tag(tag_posts: Pairs, tag_links: Pairs, scale: dict[str, Any]) -> Fields:
        stop_if_cancelled()
        timescale = effective.Timescale(**scale)
        responses = effective.count_responses(
            *tag_posts, *tag_links, timescale, is_per_link, stop_if_cancelled
        )
        return {
            "bits": effective.compute_effective_bits(responses),
            "p_value": effective.compute_p_values(responses),
            "responses": responses.observed.astype(np.int64),
            "expected": responses.trials * responses.probability,
            "window_us": np.full(len(responses.trials), responses.window),
        }

    with ThreadPoolExecutor(threads) as pool:
        return _build_struct_lists(
            pool.map(estimate_tag, _split_pairs(posts), _split_pairs(links), options.to_pylist())
        )


def compute_pageranks(
    sizes: pa.ChunkedArray, links: pa.ChunkedArray, stop_if_cancelled: CancellationCheck
) -> pa.Array:
    def score_users(size: int, tag_links: Pairs) -> Fields:
        stop_if_cancelled()
        return {"rank": compute_pagerank(size, *tag_links)}

    return _build_struct_lists(
        map(score_users, sizes.to_pylist(), _split_pairs(links), strict=True)
    )


def _split_pairs(lists: pa.ChunkedArray) -> Iterator[Pairs]:
    """Return each row of `lists`, a list of structs with two integers, as two arrays."""
    rows = lists.combine_chunks()
    bounds = rows.offsets.to_numpy()[1:-1] - rows.offsets[0].as_py()
    first, second = (
        np.split(field.to_numpy().astype(np.int64, copy=False), bounds)
        for field in rows.flatten().flatten()
    )
    return zip(first, second, strict=True)


def _build_struct_lists(results: Iterator[Fields]) -> pa.Array:
    """Return one list of structs for each of `results`. NaN becomes null."""
    rows = list(results)
    names = list(rows[0])
    offsets = np.cumsum([0, *(len(row[names[0]]) for row in rows)])
    fields = [pa.array(np.concatenate([r[name] for r in rows]), from_pandas=True) for name in names]
    return pa.LargeListArray.from_arrays(offsets, pa.StructArray.from_arrays(fields, names))
