"""Adapters between DuckDB's Arrow batches, one list per tag, and the kernels."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hashtagdb.udfs import em, held_out
from hashtagdb.udfs.arrays import Floats, Ints, find_indexes, iterate_run_slices
from hashtagdb.udfs.likelihood import Cells
lazy from hashtagdb.udfs import timing  # SciPy is slow to import

# A kernel processes tags in chunks of about this many elements. A chunk fits in the CPU cache, and
# a long call can be cancelled between chunks.
CHUNK_ELEMENT_COUNT = 30_000

CELLS_TYPE = "struct(t bigint, k bigint, posted double, silent double)[]"
FIT_TYPE = (
    "struct(rho double, rho_low double, rho_high double, epsilon double, network_share double,"
    " log_likelihood double, iterations integer, converged boolean)"
)


def em_fit(
    cells: pa.ChunkedArray,
    delta: pa.ChunkedArray,
    paper: pa.ChunkedArray,
    stop_if_cancelled: Callable[[], None],
) -> pa.StructArray:
    """Fit each row's list of cells. Under `paper`, all steps share one ε."""
    if not len(cells):  # every list was null
        return pa.array([], pa.null())
    deltas, papers = delta.to_numpy(), paper.to_numpy()
    if not np.all((deltas > 0) & (deltas < 1)):
        raise ValueError("em_fit needs a delta between 0 and 1, both excluded")
    lists, fits = cells.combine_chunks(), []
    for rows in split_into_chunks(count_elements(lists), deltas, papers):
        stop_if_cancelled()
        chunk, is_paper = lists[rows], bool(papers[rows.start])
        tag, t, k, posted, silent = flatten_fields(chunk)
        if not np.all((t == t) & (k >= 0) & (posted >= 0) & (silent >= 0)):
            raise ValueError("em_fit needs cells with t, and with k, posted and silent from 0 up")
        chunk_cells = Cells.from_counts(len(chunk), tag, t * (not is_paper), k, posted, silent)
        fits.append(em.fit_tags(chunk_cells, deltas[rows.start], intervals=not is_paper))
    columns = (pa.array(np.concatenate(x), from_pandas=True) for x in zip(*fits, strict=True))
    return pa.StructArray.from_arrays(list(columns), em.Fit._fields)


def fit_cells(cells: pa.ChunkedArray, delta: pa.ChunkedArray) -> pa.ListArray:
    """The fitted probabilities of each row's cells, which are sorted by t and k and not empty."""
    lists = cells.combine_chunks()
    probabilities = em.compute_cell_probabilities(
        Cells.from_counts(len(lists), *flatten_fields(lists)), delta[0].as_py()
    )
    offsets = np.concatenate(([0], np.cumsum(count_elements(lists))))
    return pa.ListArray.from_arrays(
        offsets,
        pa.StructArray.from_arrays(probabilities, ["network_probability", "post_probability"]),
    )


def score_cells(cells: pa.ChunkedArray, delta: pa.ChunkedArray) -> pa.DoubleArray:
    """The held-out log-likelihood of each row's list of cells."""
    tag, t, k, posted, silent = flatten_fields(cells.combine_chunks())
    scores = held_out.compute_log_likelihood(
        len(cells), tag, t, k, posted, silent, delta[0].as_py()
    )
    return pa.array(scores)


def run_timing_test(
    adopters: pa.ChunkedArray,
    links: pa.ChunkedArray,
    threads: int,
    stop_if_cancelled: Callable[[], None],
) -> pa.DoubleArray:
    """Test each row's adopters, with their times, against the links between their user keys."""
    adopter_lists, link_lists = adopters.combine_chunks(), links.combine_chunks()

    def test_chunk(rows: slice) -> Floats:
        stop_if_cancelled()
        tag, user_key, time = flatten_fields(adopter_lists[rows])
        time_order = np.lexsort((user_key, time, tag))
        link_tag, *ends = flatten_fields(link_lists[rows])
        keys = (tag << 32 | user_key)[time_order]
        followee, follower = find_indexes(keys, (link_tag << 32) + np.array(ends))
        tag_count = rows.stop - rows.start
        return timing.compute_p_values(
            timing.Adoptions.from_links(tag_count, tag, time[time_order], followee, follower)
        )

    chunks = split_into_chunks(count_elements(adopter_lists) + count_elements(link_lists))
    with ThreadPoolExecutor(threads) as pool:
        return pa.array(np.concatenate(list(pool.map(test_chunk, chunks))))


def count_elements(lists: pa.ListArray) -> Ints:
    return np.asarray(pc.list_value_length(lists), dtype=np.int64)


def flatten_fields(lists: pa.ListArray) -> list[NDArray[Any]]:
    """The index of each element's list, and then the elements' fields, widened to 64 bits."""
    fields = (field.to_numpy(False) for field in lists.flatten().flatten())
    dtypes = {"i": np.int64, "f": np.float64, "b": np.bool_}
    return [
        np.repeat(np.arange(len(lists)), count_elements(lists)),
        *(field.astype(dtypes[field.dtype.kind], copy=False) for field in fields),
    ]


def build_lists(table: Floats) -> pa.ListArray:
    """One list for each row of `table`."""
    offsets = np.arange(len(table) + 1) * table.shape[1]
    return pa.ListArray.from_arrays(offsets, table.ravel())


def split_into_chunks(sizes: Ints, *options: Ints) -> Iterator[slice]:
    """Return slices of rows with equal `options` whose `sizes` sum to about CHUNK_ELEMENT_COUNT."""
    return iterate_run_slices(np.cumsum(sizes) // CHUNK_ELEMENT_COUNT, *options)
