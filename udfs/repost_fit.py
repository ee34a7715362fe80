"""The delay kernel of recorded adoptions, and its sum with the kernel fitted on the graph.

A recorded adoption has no external term, so EM only splits it among its possible sources.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hashtagdb.udfs.arrays import Bools, Floats, divide_or_zero, sum_by_group
from hashtagdb.udfs.hazard_data import tabulate_lags
from hashtagdb.udfs.hazard_fit import KERNEL_PRIOR_WEIGHT, compute_median_delay
from hashtagdb.udfs.hazard_intervals import compute_count_interval
from hashtagdb.udfs.hazard_statistics import Exposures, LagExposures, Model

_CERTAIN, _UNDATED = -1, -2
_ITERATIONS = 30
_BEYOND_HORIZON_WEIGHT = 0.1  # of a source's post, against one in the last lag bin


class Reposts(NamedTuple):
    """The recorded adoptions of many tags.

    Attributes:
        fixed_counts: (tags, lag bins). The adoptions whose source is certain.
        undated_counts: (tags,). Those whose delay is unknown, which count only in the total.
        chains: (adoptions, tags × lag bins). The others' possible sources over the bin's width.
        lag_exposure: (tags, lag bins). E_j over the bin's width.
        lifetime_exposure: The same for the whole lifetime of the period's posts.
    """

    fixed_counts: Floats
    undated_counts: Floats
    chains: csr_array
    lag_exposure: Floats
    lifetime_exposure: Floats


class GraphFit(NamedTuple):
    """The fit of the adoptions without a recorded source. See the relation `repost_fits`.

    Attributes:
        uses_counts: Whether `adoption_counts` over the reposts' exposure replaces `rho`.
        rho: (3, tags). The estimate, and the ends of its interval.
        adoption_counts: (3, tags). The same for the adoptions that are attributed to followees.
        lag_hazards: (tags, lag bins). θ_j.
    """

    uses_counts: Bools
    rho: Floats
    adoption_counts: Floats
    lag_hazards: Floats


class CombinedEstimates(NamedTuple):
    """One element per tag, as in `hazard_fit.Estimates`.

    Attributes:
        lifetime_ratio: The reposts that the period's posts will have had, over those so far.
        kernel: (tags, lag bins). θ_j w_j of both kinds of adoption.
        lag_weights: (tags, lag bins + 1). Proportional to the probability that a post of that age
            is the source of a repost. The last is for the ages beyond the horizon.
    """

    rho: Floats
    rho_low: Floats
    rho_high: Floats
    relative_margin: Floats
    median_delay: Floats
    lifetime_ratio: Floats
    kernel: Floats
    lag_weights: Floats


def build_reposts(
    sources: Exposures, exposures: LagExposures, tag_count: int, model: Model
) -> Reposts:
    """In `sources`, a `user_key` of `_CERTAIN` or `_UNDATED` stands for all such adoptions."""
    lag_count = len(model.lag_edges)
    sources = Exposures._make(column[sources.lag_bin < lag_count] for column in sources)
    column, is_chain = sources.tag * lag_count + sources.lag_bin, sources.user_key >= 0
    fixed_counts = sum_by_group(
        column, sources.followees * (sources.user_key == _CERTAIN), tag_count * lag_count
    )
    adoptions, row = np.unique(
        (sources.tag << 32 | sources.user_key)[is_chain], return_inverse=True
    )
    weights = sources.followees / model.lag_widths[sources.lag_bin]
    observed, lifetime = (
        np.maximum(tabulate_lags(exposures, values, np.zeros(tag_count, np.bool_), lag_count), 0)
        / model.lag_widths
        for values in (exposures.observed, exposures.lifetime)
    )
    return Reposts(
        fixed_counts.reshape(tag_count, lag_count),
        sum_by_group(sources.tag, sources.followees * (sources.user_key == _UNDATED), tag_count),
        csr_array(
            (weights[is_chain], (row, column[is_chain])), (len(adoptions), fixed_counts.size)
        ),
        observed,
        lifetime,
    )


def fit_shape(reposts: Reposts, prior: Floats) -> tuple[Floats, Floats]:
    """(tags, lag bins) twice: the kernel's shape, and the adoptions in each bin.

    `prior` is the Dirichlet prior of the shape, in adoptions.
    """
    shape = np.tile(prior / prior.sum(), (len(reposts.fixed_counts), 1))
    for _ in range(_ITERATIONS):
        scores = reposts.chains.T @ (1 / (reposts.chains @ shape.ravel()))
        counts = reposts.fixed_counts + shape * scores.reshape(shape.shape)
        total = divide_or_zero(counts.sum(axis=1), np.vecdot(shape, reposts.lag_exposure))
        shape = (counts + prior) / (total[:, None] * reposts.lag_exposure + prior.sum())
        shape /= shape.sum(axis=1, keepdims=True)
    return shape, counts


def combine_fits(
    reposts: Reposts, graph: GraphFit, model: Model, pooled_kernel: Floats
) -> CombinedEstimates:
    """Add the hazards of the two kinds of adoption, and their margins of error in quadrature."""
    shape, counts = fit_shape(reposts, KERNEL_PRIOR_WEIGHT * pooled_kernel)
    count = counts.sum(axis=1) + reposts.undated_counts
    exposure = np.vecdot(shape, reposts.lag_exposure)
    low, high = compute_count_interval(count, count, 1.0 * (count > 0))
    allowance = model.sampling_allowance
    recorded = divide_or_zero(np.array([count, low / allowance, high * allowance]), exposure)
    modeled = np.where(
        graph.uses_counts,
        divide_or_zero(graph.adoption_counts, exposure),
        -np.log1p(-np.minimum(graph.rho, 1 - 1e-12)),
    )
    recorded /= model.sample_rate
    total = recorded[0] + modeled[0]
    below, above = np.hypot(recorded[1:] - recorded[0], modeled[1:] - modeled[0])
    rho = -np.expm1(-np.array([total, np.maximum(total - below, 0), total + above]))

    graph_kernel = graph.lag_hazards * model.lag_widths
    graph_shape = divide_or_zero(graph_kernel, graph_kernel.sum(axis=1, keepdims=True))
    kernel = recorded[0, :, None] * shape + modeled[0, :, None] * graph_shape
    weights = shape / model.lag_widths
    rho, rho_low, rho_high = np.where(exposure > 0, rho, np.nan)
    return CombinedEstimates(
        rho,
        rho_low,
        rho_high,
        np.where(total > 0, np.minimum(divide_or_zero(below, total), 1), 1),
        np.where(
            counts.any(axis=1) | (modeled[0] > 0), compute_median_delay(kernel, model), np.nan
        ),
        np.where(
            exposure > 0, divide_or_zero(np.vecdot(shape, reposts.lifetime_exposure), exposure), 1
        ),
        kernel,
        np.column_stack((weights, _BEYOND_HORIZON_WEIGHT * weights[:, -1])),
    )
