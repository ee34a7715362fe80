"""Adapters between DuckDB's Arrow batches, one row per tag, and the fit of recorded adoptions."""

import numpy as np
import pyarrow as pa
from scipy.special import bdtrc

from hashtagdb.udfs import repost_fit
from hashtagdb.udfs.arrays import Floats
from hashtagdb.udfs.arrow import build_lists, flatten_fields
from hashtagdb.udfs.hazard_statistics import Exposures, LagExposures, Model


def run_binomial_test(
    successes: pa.ChunkedArray, trials: pa.ChunkedArray, probability: pa.ChunkedArray
) -> pa.Array:
    """The probability of at least `successes` in `trials`."""
    return pa.array(bdtrc(successes.to_numpy() - 1, trials.to_numpy(), probability.to_numpy()))


def count_lag_reposts(
    sources: pa.ChunkedArray, exposures: pa.ChunkedArray, model: pa.ChunkedArray
) -> pa.StructArray:
    """Each row's adoptions and exposure by lag bin under a weak, flat prior, for `pool_kernel`."""
    shared = Model(**model[0].as_py())
    reposts = _build_reposts(sources, exposures, shared)
    _, counts = repost_fit.fit_shape(reposts, _build_flat_shape(shared))
    columns = counts, reposts.lag_exposure
    return pa.StructArray.from_arrays([*map(build_lists, columns)], ["counts", "exposures"])


def add_reposts(
    sources: pa.ChunkedArray,
    exposures: pa.ChunkedArray,
    graph_fit: pa.ChunkedArray,
    model: pa.ChunkedArray,
    pooled_kernel: pa.ChunkedArray,
) -> pa.StructArray:
    """Combine each row's two kinds of adoption. An empty `pooled_kernel` stands for a flat one."""
    shared = Model(**model[0].as_py())
    uses_counts, *lists = graph_fit.combine_chunks().flatten()
    rho, adoption_counts, lag_hazards = (
        each.flatten().fill_null(0).to_numpy().reshape(len(each), -1) for each in lists
    )
    estimates = repost_fit.combine_fits(
        _build_reposts(sources, exposures, shared),
        repost_fit.GraphFit(
            uses_counts.to_numpy(False), rho.T, adoption_counts.T, lag_hazards[:, :-1]
        ),
        shared,
        np.array(pooled_kernel[0].as_py() or _build_flat_shape(shared)),
    )
    return pa.StructArray.from_arrays(
        [pa.array(x, from_pandas=True) if x.ndim == 1 else build_lists(x) for x in estimates],
        estimates._fields,
    )


def _build_reposts(
    sources: pa.ChunkedArray, exposures: pa.ChunkedArray, model: Model
) -> repost_fit.Reposts:
    return repost_fit.build_reposts(
        Exposures(*flatten_fields(sources.combine_chunks())),
        LagExposures(*flatten_fields(exposures.combine_chunks())),
        len(sources),
        model,
    )


def _build_flat_shape(model: Model) -> Floats:
    return np.full(len(model.lag_edges), 1 / len(model.lag_edges))
