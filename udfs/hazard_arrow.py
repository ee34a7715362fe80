"""Adapters between DuckDB's Arrow batches, one row per tag, and the continuous-time model."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from hashtagdb.udfs import broadcast, hazard_data, hazard_fit, hazard_held_out, hazard_statistics
from hashtagdb.udfs.arrow import build_lists, count_elements, flatten_fields, split_into_chunks
from hashtagdb.udfs.hazard_data import Observations
from hashtagdb.udfs.hazard_statistics import Model, Statistics

Stop = Callable[[], None]

_LISTS = (
    hazard_statistics.Adopters,
    hazard_statistics.Exposures,
    hazard_statistics.InterestChanges,
    hazard_statistics.LagExposures,
    hazard_statistics.Strata,
)
_PARAMETERS_PER_TAG = 30  # a tag without adoptions costs about as much as this many do


def fit_hazards(
    statistics: pa.ChunkedArray,
    model: pa.ChunkedArray,
    pooled_kernel: pa.ChunkedArray,
    has_spread: pa.ChunkedArray,
    threads: int,
    stop: Stop,
) -> pa.StructArray:
    """Fit each row's statistics. All rows have the same `model` and `pooled_kernel`."""
    shared, pooled = Model(**model[0].as_py()), np.array(pooled_kernel[0].as_py())

    def fit_chunk(rows: slice, data: Observations) -> pa.StructArray:
        estimates, (rates, factors, kernel) = hazard_fit.fit_tags(
            data, shared, pooled, has_spread.to_numpy()[rows], stop
        )
        hazards = kernel / shared.lag_widths
        fields = {name: pa.array(x, from_pandas=True) for name, x in estimates._asdict().items()}
        return pa.StructArray.from_arrays(
            [
                *fields.values(),
                # The last element is for the ages beyond the horizon.
                build_lists(np.column_stack((hazards, hazards[:, -1] * data.has_open_tail))),
                build_lists(factors),
                pa.ListArray.from_arrays(
                    np.append(data.first_bins, len(rates)),
                    pa.StructArray.from_arrays([data.bin_start, rates], ["tick", "rate"]),
                ),
            ],
            [*fields, "lag_hazards", "factors", "external_rates"],
        )

    return pa.concat_arrays(_map_chunks(fit_chunk, statistics, shared, threads))


def count_lag_adoptions(
    statistics: pa.ChunkedArray, model: pa.ChunkedArray, threads: int, stop: Stop
) -> pa.StructArray:
    """Each row's adoptions and exposure by lag bin, for `pool_kernel`."""

    def count_chunk(_rows: slice, data: Observations) -> pa.StructArray:
        columns = hazard_fit.count_lag_adoptions(data, stop), data.lag_exposure
        return pa.StructArray.from_arrays([*map(build_lists, columns)], ["counts", "exposures"])

    shared = Model(**model[0].as_py())
    return pa.concat_arrays(_map_chunks(count_chunk, statistics, shared, threads))


def score_hazards(
    statistics: pa.ChunkedArray,
    model: pa.ChunkedArray,
    factors: pa.ChunkedArray,
    lag_hazards: pa.ChunkedArray,
    threads: int,
) -> pa.StructArray:
    """Each row's log-likelihood under the `factors` and `lag_hazards` of another fit."""
    shared = Model(**model[0].as_py())

    def score_chunk(rows: slice, data: Observations) -> pa.StructArray:
        kernel = np.stack(lag_hazards[rows].to_numpy())[:, :-1] * shared.lag_widths
        scores = hazard_held_out.score_parameters(data, np.stack(factors[rows].to_numpy()), kernel)
        return pa.StructArray.from_arrays(scores, ["log_likelihood", "outside_log_likelihood"])

    return pa.concat_arrays(_map_chunks(score_chunk, statistics, shared, threads))


def pool_kernel(tags: pa.ChunkedArray) -> pa.ListArray:
    """One kernel shape for each row's list of the results of `count_lag_adoptions`."""
    shapes = (
        hazard_fit.pool_kernel(*(np.array([tag[name] for tag in row]) for name in row[0]))
        for row in tags.to_pylist()
    )
    return pa.array(shapes, pa.list_(pa.float64()))


def run_broadcast_test(
    adopters: pa.ChunkedArray,
    responses: pa.ChunkedArray,
    poster_follower_counts: pa.ChunkedArray,
    stop: Stop,
) -> pa.Array:
    """The broadcast test of each row's adopters, and their responses to possible broadcasters."""
    adopter_lists, response_lists = adopters.combine_chunks(), responses.combine_chunks()
    results = []
    for row, poster_follower_count in enumerate(poster_follower_counts.to_pylist()):
        stop()
        _, *columns = flatten_fields(adopter_lists[row : row + 1])
        user_keys, link_counts, activity = (each[np.argsort(columns[0])] for each in columns)
        _, sources, followers, users = flatten_fields(response_lists[row : row + 1])
        source_keys, first, source = np.unique(sources, return_index=True, return_inverse=True)
        adopter = np.searchsorted(user_keys, users)
        is_reached = np.zeros((len(source_keys), len(user_keys)), np.bool_)
        is_reached[source, adopter] = True
        p_value, weights = broadcast.compute_broadcast(
            broadcast.Audiences(
                is_reached, followers[first], poster_follower_count, link_counts, activity
            )
        )
        # Whole weights keep the sums in SQL exact, whatever their order.
        pairs = zip(source_keys, np.rint(weights), strict=True)
        listed = [{"source_key": key, "weight": weight} for key, weight in pairs]
        results.append({"p_value": p_value, "sources": listed})
    return pa.array(results)


def _map_chunks(
    function: Callable[[slice, Observations], pa.StructArray],
    statistics: pa.ChunkedArray,
    model: Model,
    threads: int,
) -> list[pa.StructArray]:
    """Call `function` on runs of rows that fit in the cache, on several threads."""
    fields = statistics.combine_chunks().flatten()
    lists, scalars = fields[: len(_LISTS)], fields[len(_LISTS) :]

    def run_chunk(rows: slice) -> pa.StructArray:
        tables = (kind(*flatten_fields(x[rows])) for kind, x in zip(_LISTS, lists, strict=True))
        chunk = Statistics._make([*tables, *(each[rows].to_numpy() for each in scalars)])
        return function(rows, hazard_data.build_observations(chunk, model))

    with ThreadPoolExecutor(threads) as pool:
        chunks = split_into_chunks((count_elements(lists[0]) + _PARAMETERS_PER_TAG) // 3)
        return list(pool.map(run_chunk, chunks))
